"""`moot review`: debate the tagged items of a review."""

import shlex
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from moot.cli.accept import Bundle
from moot.cli.asking import borrowing
from moot.cli.common import Json, Yes, confirm, interactive, output, text, warn
from moot.cli.reopen import MODEL_FLAGS
from moot.errors import Stopped
from moot.text import listing, one_line, plural, shortened

if TYPE_CHECKING:
    from moot.decisions.review import Item, Reviewed

_STATES = {
    "proposed": "Proposed",
    "decided": "Skipped, already decided",
    "yours": "Yours to decide",
    "held": "Not debated",
    "queued": "Next in line",
    "planned": "Would be debated",
    "waiting": "Waiting",
    "stopped": "Stopped",
    "failed": "Failed",
}


@borrowing("repo", "files", "exhibits", "exclude", *MODEL_FLAGS, "seed", "clerk", "force")
def review(
    file: Annotated[Path, typer.Argument(help="A review in Markdown.")],
    run_id: Annotated[
        str | None, text("--run-id", "ID", "Calls with one ID share the cap on debates.")
    ] = None,
    max_debates: Annotated[int, text("--max-debates", "N", "The cap.")] = 2,
    plan: Annotated[
        str | None, text("--plan", "NAME", "Default: the plan whose folder holds the review.")
    ] = None,
    both_ways: Annotated[
        bool, typer.Option("--both-ways", help="Run each debate again with the sides swapped.")
    ] = False,
    bundle: Bundle = False,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Show what would become of each item only.")
    ] = False,
    yes: Yes = False,
    as_json: Json = False,
    **flags: Any,
) -> None:
    """Debate a review's tagged items, and propose their records."""
    flags |= {"plan": plan, "both_ways": both_ways or None, "bundle": bundle, "dry_run": dry_run}
    may_ask = interactive() and not (yes or as_json or dry_run)
    while True:
        reviewed = _carry_out(file, may_ask, run_id=run_id, max_debates=max_debates, **flags)
        warn(reviewed.warnings)
        output(reviewed, _lines(reviewed), as_json)
        if not (may_ask and _at_the_cap(reviewed) and confirm("\nDebate one more?")):
            raise typer.Exit(reviewed.exit_code)
        run_id, max_debates = reviewed.run_id, reviewed.debates + 1


def _carry_out(file: Path, may_ask: bool, **flags: Any) -> "Reviewed":
    from moot.cli.live import Watcher
    from moot.decisions import review as api
    from moot.run.loop import run_loop

    watcher = Watcher(ask_cost=may_ask and "budget" not in flags)
    try:
        return run_loop(api.review(file, progress=watcher, **flags))
    except KeyboardInterrupt:
        raise Stopped("Interrupted. Run it again to go on.", code="interrupted") from None
    finally:
        watcher.close()


def _at_the_cap(reviewed: "Reviewed") -> bool:
    states = {item.state for item in reviewed.items}
    return reviewed.status == "stopped" and "held" in states and "stopped" not in states


def _lines(reviewed: "Reviewed") -> Iterator[str]:
    if not reviewed.items:
        yield f"{reviewed.review} has no open list item tagged [orchestrator:decision]."
        return
    for item in reviewed.items:
        yield f"{reviewed.review}:{item.line}: {shortened(one_line(item.question), 300)}"
        yield from (f"  {one_line(line)}" for line in _about(item))
        yield ""
    yield (
        f"Pipeline run {reviewed.run_id}: {plural(reviewed.debates, 'debate')}, "
        f"of at most {reviewed.max_debates}."
    )
    if _at_the_cap(reviewed):
        more = reviewed.debates + sum(item.state == "held" for item in reviewed.items)
        flags = f"--run-id {shlex.quote(reviewed.run_id)} --max-debates {more}"
        yield f"More is the user's call. If they agree, run this again with {flags}"
    elif reviewed.exit_code:
        yield "To go on, run the same command again."


def _about(item: "Item") -> Iterator[str]:
    state = _STATES[item.state] + (f": {item.chosen}" if item.chosen else "")
    yield f"{state.rstrip('.')}. {item.reason or ''}"
    if item.state == "yours":
        yield from (f"- {o.name}: {o.description}".removesuffix(": ") for o in item.options)
    for label, path in (("Debate", item.folder), ("Record", item.record)):
        if path:
            yield f"{label}: {path}"
    if item.state == "proposed":
        yield f"To accept it: moot accept {item.run}"
    elif item.state == "yours" and item.run:
        yield f"To put your choice on record: moot accept {item.run} --choose OPTION"
    elif item.waiting:
        yield f"Fill {listing(item.waiting)}. To see how: moot seats {item.run}"
