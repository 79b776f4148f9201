"""What a follow-up takes from the record or the run that it reopens."""

import shlex
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any, cast

from moot.brief import Brief, Notice, Option
from moot.decisions.accept import root_of
from moot.decisions.apply import proposed_patches, saved_patch
from moot.decisions.candidates import found_again
from moot.decisions.landing import cited
from moot.decisions.recording import REVIEW_ITEM, Rerun, considered, settled
from moot.dossier import pins
from moot.errors import InputError, MootError
from moot.panel.experiments import Experiments
from moot.protocols.comparison import Earlier
from moot.protocols.pick.types import PickTerms
from moot.protocols.registry import COMPARE, procedure
from moot.records import amend
from moot.records.checkout import inside, read_page
from moot.records.names import bundle_path
from moot.records.reader import parse_record
from moot.records.stamp import Stamp, read_stamp
from moot.redact.secrets import mask
from moot.redact.snapshot import Snapshot
from moot.redact.types import EXHIBIT, Exhibit
from moot.run import archive, upgrade
from moot.run.prepare import Setup
from moot.run.store import Run, find
from moot.settings import validated
from moot.text import listing

_ROWS = f"{EXHIBIT}plan-rows.md"


@dataclass(frozen=True, kw_only=True)
class Parent:
    """`brief` lacks the options that exist as code: `setup` names those, to be read afresh.

    `proposed` are options that seats brought, and `lost` exhibits that are no longer to be had.
    `patches` has, by its name, what saves each patch that an examiner brought.
    """

    protocol: str
    brief: Brief[Any]
    earlier: Earlier
    leaning: str | None
    setup: Setup
    models: Setup = field(default_factory=Setup)
    proposed: tuple[Option, ...] = ()
    patches: Mapping[str, Callable[[], Path]] = field(default_factory=dict)
    exhibits: tuple[Exhibit, ...] = ()
    lost: tuple[str, ...] = ()
    exclude: tuple[str, ...] = ()
    hidden: tuple[str, ...] = ()
    notices: tuple[Notice, ...] = ()
    review_item: str | None = None


def of_record(root: Path, path: str, drop: Sequence[str], *, has_check: bool) -> Parent:
    """Anyone can write a record, so it never says where code is sent, or that any is run."""
    stamp = _stamp(root, path)
    rerun = validated(Rerun, upgrade.rerun(stamp.rerun), f"The moot comment of {path}")
    terms = procedure(stamp.protocol).terms
    kind: type[Brief[Any]] = Brief[terms]  # type: ignore[valid-type]
    brief = validated(kind, rerun.brief, f"The brief in {path}")
    brief, notices = _still_there(brief, rerun.plan, root)
    setup = Setup(repo=root, seed=stamp.seed)
    if rerun.candidates:
        brief = brief.without([name for name in rerun.candidates if name in brief.names])
        if own := _own_run(root, stamp):
            setup = of_run(own, root).setup
        else:
            setup |= cast(Setup, found_again(root, rerun, drop, has_check=has_check))
    kept = _exhibits(root, path, stamp) if rerun.exhibits else ()
    then = rerun.model_dump(include={"outcome", "winner", "models", "positions"})
    return Parent(
        protocol=stamp.protocol,
        brief=brief,
        earlier=Earlier(record=path, run=stamp.run, chosen=stamp.chosen, **then),
        leaning=stamp.chosen,
        setup=setup,
        exhibits=(*kept, *_unamended(root, rerun)),
        lost=tuple(name for name in rerun.exhibits if all(e.path != name for e in kept)),
        exclude=rerun.exclude,
        hidden=tuple(_giveaways(root, path)),
        notices=notices,
        review_item=rerun.review_item,
    )


def of_run(run: Run, repo: str | Path | None) -> Parent:
    """A run of the user's own passes on its models and what it could run. A bundle does not."""
    result, header = archive.finished(run, "reopen"), run.header
    root = root_of(run, repo) if header.root or repo or not run.folder else None
    setup, models, brief = Setup(repo=root, seed=header.seed), Setup(), result.brief
    if run.folder:
        execution = Experiments(run.journal).execution
        code = run.candidates.options if run.candidates else ()
        folders = {option.typed: option.tree.checkout for option in code if option.is_worktree}
        setup |= cast(Setup, run.sealed.code | {"folders": folders})
        setup["checks"] = execution.checks
        setup |= Setup(experiments=execution.experiments or None, sandbox=execution.sandbox)
        setup |= Setup(carry=execution.carry, jobs=execution.jobs)
        chosen = {"model", "judge_models", "base_url", "api_key_env"}
        models = cast(Setup, header.models.model_dump(include=chosen))
        brief = brief.without(list(run.sealed.rivals.values()))
    if header.protocol == COMPARE:
        # It goes to a quick pick, on the user's own model.
        brief, models = brief.model_copy(update={"terms": PickTerms(quick=True)}), Setup()
    brief, notices = _still_there(brief, None, root) if root else (brief, ())
    recorded, account = archive.on_record(run), result.account()
    record = recorded.path if recorded else run.sealed.earlier.record if run.sealed.earlier else ""
    earlier = Earlier(
        record=record,
        run=header.id,
        chosen=settled(result) or "",
        outcome=result.outcome,
        winner=settled(result),
        models=result.models,
        positions=account.positions if account else {},
        of_run=True,
    )
    brought = considered(result, account).values() if account else ()
    return Parent(
        protocol="pick" if header.protocol == COMPARE else header.protocol,
        brief=brief,
        earlier=earlier,
        leaning=result.leaning,
        setup=setup,
        models=models,
        proposed=(*brought, *getattr(result.detail, "new_options", ())),
        patches={
            name: partial(saved_patch, run, patch)
            for name, patch in (proposed_patches(result) if run.candidates else {}).items()
        },
        exhibits=header.exhibits,
        exclude=header.exclude,
        hidden=(*header.hide, *(_giveaways(root, record) if root and record else ())),
        notices=notices,
        review_item=run.journal.get(REVIEW_ITEM),
    )


def _stamp(root: Path, path: str) -> Stamp:
    text = read_page(root, path)
    try:
        stamp = read_stamp(text, path)
    except InputError as error:
        raise InputError(f"Cannot reopen {path}. {error.message}") from None
    if stamp is None or not stamp.rerun:
        raise InputError(
            f"moot did not write {path}, so there is no run to repeat. "
            f"To argue it, with its outcome sealed: moot pick --brief {shlex.quote(path)}"
        )
    if parse_record(text, path).status == "superseded":
        raise InputError(f"{path} is superseded. Reopen the record that replaced it.")
    return stamp


def _own_run(root: Path, stamp: Stamp) -> Run | None:
    """The run behind a record, if the user made it in this very checkout."""
    with suppress(MootError):
        run = find(stamp.run) if stamp.run.isalnum() else None
        if run and run.folder and (run.header.id, run.header.root) == (stamp.run, str(root)):
            return run
    return None


def _still_there(
    brief: Brief[Any], plan: str | None, root: Path
) -> tuple[Brief[Any], tuple[Notice, ...]]:
    """A pinned file that has gone may be the very reason to reopen, so it is no error."""
    if not brief.files and not plan:
        return brief, ()
    snapshot = Snapshot.take(root)
    today = {pin: _pin_today(snapshot, pin) for pin in brief.files}
    gone = [pin for pin, now in today.items() if not now]
    update: dict[str, Any] = {"files": tuple(filter(None, today.values()))}
    if plan and plan not in snapshot.state.files:
        gone.append(plan)
        update["terms"] = brief.terms.model_copy(update={"plan": None})
    notice = Notice(code="pin-gone", message=f"Pinned in the first run, and gone: {listing(gone)}.")
    return brief.model_copy(update=update), (notice,) if gone else ()


def _pin_today(snapshot: Snapshot, pin: str) -> str | None:
    """A range that its file no longer reaches gives way to the whole file."""
    for candidate in filter(None, (pin, pin.rpartition(":")[0])):
        with suppress(InputError):
            pins.resolve(snapshot, [candidate])
            return candidate
    return None


def _exhibits(root: Path, path: str, stamp: Stamp) -> tuple[Exhibit, ...]:
    for source in (inside(root, bundle_path(path)), stamp.run if stamp.run.isalnum() else None):
        with suppress(MootError):
            if source and (first := find(source)).header.id == stamp.run:
                return tuple(e for e in first.header.exhibits if e.path != _ROWS)
    return ()


def _giveaways(root: Path, path: str) -> Iterator[str]:
    """The record, those that it superseded, and the files of their debates."""
    chain = [path]
    for record in chain:
        yield from (record, bundle_path(record))
        with suppress(InputError, OSError):
            if not (stamp := read_stamp(read_page(root, record), record)):
                continue
            chain += (old for old in stamp.supersedes if old not in chain)
            if isinstance(papers := stamp.rerun.get("papers"), str):
                yield cited(papers).path
                yield from (f"{papers}/{file.name}" for file in inside(root, papers).iterdir())


def _unamended(root: Path, rerun: Rerun) -> Iterator[Exhibit]:
    """A table row that cites the decision is hidden whole, so it is given again as it was."""
    if not (rerun.papers and rerun.plan and inside(root, rerun.plan).is_file()):
        return
    text = read_page(root, rerun.plan)
    now = set(text.split("\n"))
    before = amend.without(text, rerun.plan, cited(rerun.papers)).split("\n")
    if rows := [row for row in before if row not in now]:
        yield Exhibit(path=_ROWS, text=mask("\n".join([f"More rows of {rerun.plan}:", *rows])))
