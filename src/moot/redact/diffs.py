"""A candidate as seats may see it: masked, sealed, less what is hidden, and with a diff."""

from collections.abc import Mapping
from dataclasses import dataclass

from moot.redact.code_options import CodeOption, text_of
from moot.redact.comments import without_comments
from moot.redact.pleading import added_prose, is_written, without_empty_hunks
from moot.redact.sealing import Sealer, listed
from moot.redact.secrets import in_a_copy
from moot.redact.snapshot import Snapshot
from moot.redact.views import Span, blanked, rewritten, with_lines
from moot.repo.file_types import is_generated
from moot.repo.store import Store
from moot.repo.types import EXECUTABLE, LINK, Candidate, Change, File
from moot.text import decode, one_line, plural

_COMMENT_MARKS = ("#", "//", "///", "/**/", "/***/", "--", "<!---->", '"' * 6)


@dataclass
class Redacted:
    """`removed` are the passages that were sealed, and the other lists hold paths.

    Seats get nothing of the `hidden` and the `held_back`, and the `unread` less their new prose.
    """

    option: CodeOption
    hidden: list[str]
    held_back: list[str]
    unread: list[str]
    removed: list[str]


def redacted(candidate: Candidate, store: Store, snapshot: Snapshot, sealer: Sealer) -> Redacted:
    """Git compares the files as seats read them. The counts are of the true files."""
    true, unnamed = store.files(candidate.tree.id, candidate.paths), snapshot.state.aliases.hidden
    hidden, held_back, removed = list[str](), list[str](), list[str]()
    changes: list[Change] = []
    files: dict[str, File] = {}
    before, after = dict[str, str](), dict[str, str]()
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
        files[path] = file = _masked(file._replace(path=path), change, snapshot)
        new = "" if file.data is None else text_of(file)
        if old is not None and new is not None and not is_generated(path):
            before[path], after[path] = in_a_copy(old), new
    unread = _own_prose(before, after, snapshot) if snapshot.state.aliases.spellings else {}
    shown = {}
    for path, file in files.items():
        if file.data and (text := text_of(file)):
            left = blanked(text, unread.get(path, ()))
            spans = sealer.in_change(path, left, before.get(path, ""))
            removed += (f"{candidate.name}:{said}" for said in listed(path, left, spans))
            shown[path] = blanked(left, spans, path)
            files[path] = file._replace(data=rewritten(file.data, text, shown[path]))
    hunks = _hunks(store, before, {path: shown.get(path, "") for path in after})
    whole = _hunks(store, before, {path: after[path] for path in unread})
    for path in unread:
        hunks[path] = without_empty_hunks(hunks[path]) or "Only comments or notes, not shown."

    def diffs(of: Mapping[str, str]) -> dict[str, str]:
        return {c.path: _diff(c, files.get(c.path), of.get(c.path), snapshot) for c in changes}

    option = CodeOption(
        name=candidate.name,
        files=tuple(files[path] for path in sorted(files)),
        changes=tuple(changes),
        diffs=diffs(hunks),
        full_diffs={path: diff for path, diff in diffs(whole).items() if path in unread},
    )
    return Redacted(option, hidden, held_back, list(unread), removed)


def _masked(file: File, change: Change, snapshot: Snapshot) -> File:
    """It also loses what the base's version lost."""
    if file.data is None:
        return file
    if file.mode == LINK:
        return file._replace(data=snapshot.state.aliases.hidden(decode(file.data) or "").encode())
    data = snapshot.exported(file.path, file.data, new=True)
    seen = text_of(file._replace(data=data)) or ""
    left = with_lines(seen, snapshot.sealed_lines(change.paths[0]))
    return file._replace(data=rewritten(data, seen, left))


def _own_prose(
    before: Mapping[str, str], after: Mapping[str, str], snapshot: Snapshot
) -> dict[str, list[Span]]:
    """None in a pinned file, and none if the change is nothing else."""
    code = {p: without_comments(p, text) for p, text in after.items() if not is_written(p)}
    if all(_bare(code[path]) == _bare(without_comments(path, before[path])) for path in code):
        return {}
    whole, unpinned = "\n".join(code.values()), (p for p in after if not snapshot.is_pinned(p))
    return {p: spans for p in unpinned if (spans := added_prose(p, after[p], before[p], whole))}


def _bare(code: str) -> list[str]:
    """Less the marks that its comments leave."""
    return [word for word in code.split() if word not in _COMMENT_MARKS]


def _hunks(store: Store, before: Mapping[str, str], after: Mapping[str, str]) -> dict[str, str]:
    sides = ([File(path, side[path].encode()) for path in after] for side in (before, after))
    trees = (store.with_files(None, files) for files in sides)
    return dict.fromkeys(after, "") | store.diff(*trees) if after else {}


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
