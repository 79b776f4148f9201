"""A candidate as seats may see it: masked, less what is hidden, and with a diff."""

from moot.redact.code_options import CodeOption, text_of
from moot.redact.snapshot import Snapshot
from moot.repo.file_types import is_generated
from moot.repo.store import Store
from moot.repo.types import EXECUTABLE, LINK, Candidate, Change, File
from moot.text import decode, one_line, plural


def code_option(candidate: Candidate, store: Store, snapshot: Snapshot) -> CodeOption:
    """Git compares the files as seats read them. The counts are of the true files."""
    true = store.files(candidate.tree.id, candidate.paths)
    changes = tuple(
        change
        for change in candidate.changes
        if not any(snapshot.hides(path, true[path].data or b"") for path in change.paths)
    )
    files = {path: _masked(true[path], snapshot) for change in changes for path in change.paths}
    before, after = [], []
    for change in changes:
        old = "" if change.status == "added" else snapshot.text(change.paths[0])
        new = "" if change.status == "deleted" else text_of(files[change.path])
        if old is not None and new is not None and not is_generated(change.path):
            before.append(File(change.path, old.encode()))
            after.append(File(change.path, new.encode()))
    shown = {file.path for file in after}
    hunks = store.diff(store.with_files(None, before), store.with_files(None, after))
    diffs = {
        c.path: _diff(
            c, files[c.path], hunks.get(c.path, "") if c.path in shown else None, snapshot
        )
        for c in changes
    }
    in_order = tuple(files[path] for path in sorted(files))
    return CodeOption(name=candidate.name, files=in_order, changes=changes, diffs=diffs)


def _masked(file: File, snapshot: Snapshot) -> File:
    if file.data is None or file.mode == LINK:
        return file
    return file._replace(data=snapshot.exported(file.path, file.data, new=True))


def _diff(change: Change, file: File, hunks: str | None, snapshot: Snapshot) -> str:
    """`hunks` are None if they cannot be shown."""
    said = {"added": "new", "deleted": "deleted", "renamed": f"renamed from {change.old_path}"}
    notes = [said[change.status]] if change.status in said else []
    if file.data is not None:
        if file.mode == LINK:
            notes.append(f"a link to {one_line(decode(file.data) or '')}")
        elif text_of(file) is None:
            notes.append(f"binary, {plural(len(file.data), 'byte')}")
        elif hunks is None:
            notes.append(f"not shown, +{change.added:,} −{change.removed:,}")
        if (file.mode == EXECUTABLE) != (change.paths[0] in snapshot.state.executable):
            notes.append("executable" if file.mode == EXECUTABLE else "not executable")
    if not (notes or hunks):
        notes.append("line ends, encoding or masked text only")
    heading = f"=== {file.path} ({', '.join(notes)})" if notes else f"=== {file.path}"
    return f"{heading}\n{hunks}" if hunks else heading
