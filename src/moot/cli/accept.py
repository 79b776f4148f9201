"""`moot accept`: a person decides, and the record is written."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from moot.cli.common import Home, Json, Repo, interactive, output, tell, text, warn
from moot.text import one_line

if TYPE_CHECKING:
    from moot.decisions.accept import Accepted

Bundle = Annotated[
    bool, typer.Option("--bundle", help="Also write the whole run, beside the record.")
]


def accept(
    run: Annotated[
        str,
        typer.Argument(metavar="RUN", help="A run, a bundle, or the path of a proposed record."),
    ],
    choose: Annotated[
        str | None,
        text(
            "--choose", "OPTION", "An option, `synthesis`, or your own words. Default: the verdict."
        ),
    ] = None,
    because: Annotated[str | None, text("--because", "TEXT", "Your own reason.")] = None,
    framing: Annotated[
        str | None, text("--framing", "ROLE|TEXT", "After a council: what weighed most.")
    ] = None,
    counter: Annotated[
        str | None, text("--counter", "TEXT", "After a council: the objection that you accept.")
    ] = None,
    title: Annotated[str | None, text("--title", "TEXT", "The record's title.")] = None,
    supersedes: Annotated[
        list[str] | None, text("--supersedes", "RECORD", "A record that this replaces. Repeatable.")
    ] = None,
    bundle: Bundle = False,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Show the diff only.")] = False,
    repo: Repo = None,
    home: Home = None,
    as_json: Json = False,
) -> None:
    """Decide, and write the decision record."""
    from moot.decisions import accept as api

    said = {"choose": choose, "framing": framing, "counter": counter}
    if interactive() and not as_json and not api.is_record(run):
        said = _asked(run, repo, choose, framing, counter)
    words = said | {"because": because, "title": title}
    given: dict[str, Any] = {name: value for name, value in words.items() if value is not None}
    accepted = api.accept(
        run, supersedes=supersedes, bundle=bundle, dry_run=dry_run, repo=repo, **given
    )
    warn(accepted.warnings)
    output(accepted, _lines(accepted), as_json)


def _asked(
    run: str, repo: Path | None, choose: str | None, framing: str | None, counter: str | None
) -> dict[str, str | None]:
    """Ask for what the run left to the user, and the flags did not say."""
    from moot.decisions import recording
    from moot.run import archive
    from moot.run.store import find

    result = archive.finished(find(run, repo), "accept")
    if choose is None and not recording.settled(result) and (names := recording.choices(result)):
        choose = _menu("Your choice, or your own words", names)
    if result.protocol == "council" and (account := result.account()):
        name = recording.chosen(result, choose, reasoned=True)
        roles = list(recording.framings(account))
        objections = recording.objections(account, name)
        framing = framing or _menu("The framing that weighed most, or your own words", roles)
        counter = counter or _menu("The counter-argument that you accept, or your own", objections)
    return {"choose": choose, "framing": framing, "counter": counter}


def _menu(question: str, entries: Sequence[str]) -> str:
    tell(*(f"  {number}. {one_line(entry)}" for number, entry in enumerate(entries, 1)))
    typed: str = typer.prompt(question, err=True).strip()
    numbered = {str(number): entry for number, entry in enumerate(entries, 1)}
    return numbered.get(typed, typed)


def _lines(accepted: "Accepted") -> Iterator[str]:
    if not accepted.files:
        yield f"On record already, so nothing was changed: {accepted.record}"
    elif accepted.dry_run:
        for file in accepted.files:
            yield file.diff.removesuffix("\n") or f"Would also write {file.path}"
    else:
        against = ", against the verdict" if accepted.against_verdict else ""
        yield f"Accepted{against}: {accepted.title}"
        yield from (f"  {'wrote  ' if f.created else 'changed'} {f.path}" for f in accepted.files)
        yield "Nothing is committed."
