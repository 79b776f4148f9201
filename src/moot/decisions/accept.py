"""A person decides, and the decision is written into the repository."""

import shlex
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Literal

from moot.brief import Frozen, Notice
from moot.decisions import recording
from moot.decisions.after_land import after_land
from moot.decisions.landing import Landing, confirmed, debates_of
from moot.decisions.recording import Choice
from moot.errors import InputError
from moot.records.changes import Change, apply, locked
from moot.records.check import check_records
from moot.records.checkout import inside, read_page
from moot.records.folder import load_records, on_disk, project_root, resolve
from moot.records.names import BUNDLE_SUFFIX, bundle_path, is_document
from moot.records.reader import parse_record
from moot.records.stamp import read_stamp, with_plain_ids
from moot.records.vocabulary import CLOSED, Status
from moot.records.writer import plan_record, plan_status
from moot.repo import git
from moot.run import archive
from moot.run.store import Run, elsewhere, find
from moot.settings import Settings, load_settings


class Written(Frozen):
    """A bundle's `diff` is left empty."""

    path: str
    created: bool
    diff: str


class Accepted(Frozen):
    """`files` is empty if all this was on record already. With `dry_run`, none was written."""

    format: Literal[1] = 1
    run: str | None
    record: str
    title: str
    status: Status
    chosen: str | None
    against_verdict: bool = False
    dry_run: bool = False
    files: tuple[Written, ...] = ()
    warnings: tuple[Notice, ...] = ()


def accept(
    run: str | Path,
    *,
    choose: str | None = None,
    because: str = "",
    framing: str = "",
    counter: str = "",
    title: str = "",
    supersedes: str | Path | Sequence[str | Path] | None = None,
    bundle: bool = False,
    proposed: bool = False,
    dry_run: bool = False,
    repo: str | Path | None = None,
) -> Accepted:
    """Write a run's decision record. `run` may also be a bundle, or a proposed record's path."""
    choice = Choice(option=choose, because=because, framing=framing, counter=counter, title=title)
    if is_record(run):
        if choice != Choice() or supersedes or bundle or proposed:
            raise InputError("A record can only be accepted as it stands. Give its run instead.")
        return _accept_record(project_root(repo), str(run), dry_run)
    stored = find(run, repo)
    if run == "last" and (other := elsewhere(stored, repo)):
        raise InputError(
            f"No run is about this repository. The last is about {other}. "
            f"To accept it there: moot accept {stored.header.id}"
        )
    result, root = archive.finished(stored, "accept"), root_of(stored, repo)
    settings, landing = load_settings(root), Landing.of(root, result)
    decision = recording.decision(stored, result, choice, proposed=proposed, bundle=bundle)
    decision = landing.referred_to(decision) if landing else decision
    decision = decision.model_copy(update={"accepted_by": git.author(root)})
    named = [supersedes] if isinstance(supersedes, str | Path) else supersedes or ()
    replaced = [*_argued_again(root, stored, settings), *map(str, filter(None, named))]
    with locked(root):
        changes = plan_record(root, decision, folder=settings.records, supersedes=replaced)
        record, is_new = changes[0].path, changes[0].before is None
        if landing and is_new:
            changes += landing.changes(record, decision, list(debates_of(changes[1:])))
        elif not is_new:
            changes += confirmed(root, changes)
        if bundle and not inside(root, bundle_path(record)).exists():
            whole = with_plain_ids(archive.export(stored.header.id if stored.folder else run))
            changes.append(Change(path=bundle_path(record), before=None, after=whole))
        if not dry_run:
            apply(root, changes)
    notices = landing.notices if landing else []
    if is_new:
        notices += on_disk(root, settings.records).read(())[1]
    elif choice != Choice(option=choose):
        message = f"{record} was written earlier, so its text stays. Add your words by hand."
        notices.append(Notice(code="already-recorded", message=message))
    accepted = _finish(root, settings, changes, notices, dry_run)
    return accepted.model_copy(update={"against_verdict": decision.against_verdict})


def is_record(name: str | Path) -> bool:
    return is_document(str(name))


def root_of(run: Run, repo: str | Path | None) -> Path:
    """The repository that the run was about. A bundle names none, whatever its text says."""
    own = run.header.root if run.folder else None
    if repo is None and own and not Path(own).is_dir():
        raise InputError(f"The run's repository, {own}, is gone. Name its new place with --repo.")
    return project_root(repo or own)


def _argued_again(root: Path, run: Run, settings: Settings) -> list[str]:
    """The record that was reopened or given as the brief. The new one takes its place."""
    source = (run.sealed.earlier and run.sealed.earlier.record) or next(iter(run.header.hide), None)
    records = load_records(root, settings.records)[0] if source else ()
    return [r.path for r in records if r.path == source and r.status not in CLOSED]


def _accept_record(root: Path, wanted: str, dry_run: bool) -> Accepted:
    settings = load_settings(root)
    with locked(root):
        path = resolve(root, wanted, on_disk(root, settings.records))
        if (status := parse_record(read_page(root, path), path).status) in CLOSED:
            again = f"moot reopen {shlex.quote(path)}"
            raise InputError(f"{path} is {status}. To argue it again: {again}")
        changes = plan_status(root, path, "accepted", settings.records, by=git.author(root))
        changes += confirmed(root, changes)
        if not dry_run:
            apply(root, changes)
    return _finish(root, settings, changes, [], dry_run)


def _finish(
    root: Path, settings: Settings, changes: Sequence[Change], notices: list[Notice], dry_run: bool
) -> Accepted:
    path, text = changes[0].path, changes[0].after
    record, stamp = parse_record(text, path), read_stamp(text, path)
    made = [change for change in changes if change.after != change.before]
    if made and not dry_run:
        notices += _stale_already(root, settings, path) if stamp and stamp.premises else ()
        notices += (notice for notice in settings.notices if "after_land" in notice.message)
        notices += after_land(root, settings.after_land, path)
    return Accepted(
        run=stamp.run if stamp else None,
        record=path,
        title=record.title,
        status=record.status,
        chosen=stamp.chosen if stamp else None,
        dry_run=dry_run,
        files=tuple(map(_written, made)),
        warnings=tuple(notices),
    )


def _written(change: Change) -> Written:
    diff = "" if change.path.endswith(BUNDLE_SUFFIX) else change.diff()
    return Written(path=change.path, created=change.before is None, diff=diff)


def _stale_already(root: Path, settings: Settings, path: str) -> Iterator[Notice]:
    for record in check_records(root, settings.records, exclude=settings.exclude, only=path).stale:
        first = record.premises[0]
        message = f"The code has moved since the run ({first.place}: {first.reason})."
        yield Notice(code="stale", message=f"{message} To see how: moot adr check")
