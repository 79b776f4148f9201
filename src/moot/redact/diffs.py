"""A candidate as seats may see it: masked, sealed, less what is hidden, and with a diff."""

from dataclasses import dataclass, field

from moot.redact.code_options import CodeOption, text_of
from moot.redact.sealing import Sealer, listed
from moot.redact.secrets import in_a_copy
from moot.redact.snapshot import Snapshot
from moot.redact.views import blanked, rewritten, with_lines
from moot.repo.file_types import is_generated
from moot.repo.store import Store
from moot.repo.types import EXECUTABLE, LINK, Candidate, Change, File
from moot.text import decode, one_line, plural


@dataclass
class Redacted:
    """`hidden` and `held_back` are true paths, and `removed` the passages that were sealed."""

    option: CodeOption
    hidden: list[str] = field(default_factory=list)
    held_back: list[str] = field(default_factory=list)
    removed: list[str] = field(default_factory=list)


def redacted(candidate: Candidate, store: Store, snapshot: Snapshot, sealer: Sealer) -> Redacted:
    """Git compares the files as seats read them. The counts are of the true files."""
    true, unnamed = store.files(candidate.tree.id, candidate.paths), snapshot.state.aliases.hidden
    hidden, held_back, removed = list[str](), list[str](), list[str]()
    changes: list[Change] = []
    files: dict[str, File] = {}
    before, after = [], []
    for change in candidate.changes:
        file = true[change.path]
        if any(snapshot.hides(path, true[path].data or b"") for path in change.paths):
            hidden += change.paths
            continue
        path = change.path if change.path in snapshot.state.files else unnamed(change.path)
        changes.append(change.model_copy(update={"path": path}))
        files |= {change.old_path: true[change.old_path]} if change.old_path else {}
        if file.path in candidate.tree.untracked and snapshot.holds_back(
            file.path, file.data or b""
        ):
            held_back.append(file.path)
            continue
        old = "" if change.status == "added" else snapshot.text(change.paths[0])
        old = old and in_a_copy(old)
        file, passages = _sealed(file._replace(path=path), change, old or "", snapshot, sealer)
        files[path], new = file, "" if file.data is None else text_of(file)
        removed += (f"{candidate.name}:{passage}" for passage in passages)
        if old is not None and new is not None and not is_generated(path):
            before.append(File(path, old.encode()))
            after.append(File(path, new.encode()))
    hunks = {file.path: "" for file in after}
    hunks |= store.diff(store.with_files(None, before), store.with_files(None, after))
    diffs = {c.path: _diff(c, files.get(c.path), hunks.get(c.path), snapshot) for c in changes}
    in_order = tuple(files[path] for path in sorted(files))
    option = CodeOption(name=candidate.name, files=in_order, changes=tuple(changes), diffs=diffs)
    return Redacted(option, hidden, held_back, removed)


def _sealed(
    file: File, change: Change, old: str, snapshot: Snapshot, sealer: Sealer
) -> tuple[File, list[str]]:
    """It loses what the base's version lost, and what its own lines prefer."""
    if file.data is None:
        return file, []
    if file.mode == LINK:
        return file._replace(
            data=snapshot.state.aliases.hidden(decode(file.data) or "").encode()
        ), []
    masked = file._replace(data=(data := snapshot.exported(file.path, file.data, new=True)))
    if not (seen := text_of(masked)):
        return masked, []
    text = with_lines(seen, snapshot.sealed_lines(change.paths[0]))
    spans = sealer.in_change(file.path, text, old)
    shown = blanked(text, spans, file.path)
    return file._replace(data=rewritten(data, seen, shown)), listed(file.path, text, spans)


def _diff(change: Change, file: File | None, hunks: str | None, snapshot: Snapshot) -> str:
    """`file` is None if it is held back, and `hunks` if they cannot be shown."""
    said = {"added": "new", "deleted": "deleted", "renamed": f"renamed from {change.old_path}"}
    notes = [said[change.status]] if change.status in said else []
    if file is None:
        notes.append("untracked and not code, so not shown")
    elif file.data is not None:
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
    heading = f"=== {change.path} ({', '.join(notes)})" if notes else f"=== {change.path}"
    return f"{heading}\n{hunks}" if hunks else heading
