"""An option's edits as seats may see them: masked, less what is hidden, and with a diff."""

import difflib
from collections.abc import Iterator, Sequence

from moot.redact.code_options import LINK, ChangedFile
from moot.redact.snapshot import Snapshot
from moot.repo.changes import Edit
from moot.repo.file_types import is_generated
from moot.text import decode, one_line, plural

_CONTEXT_LINES = 6
_MOST_LINES_COMPARED = 20_000


def changed_files(edits: Sequence[Edit], snapshot: Snapshot) -> Iterator[ChangedFile]:
    moved = {edit.renamed_from for edit in edits}
    for edit in edits:
        if snapshot.hides(edit.path, edit.data or b"") or (
            edit.renamed_from and snapshot.hides(edit.renamed_from)
        ):
            continue
        plain = edit.data is not None and edit.mode != LINK
        data = snapshot.exported(edit.path, edit.data or b"", new=True) if plain else edit.data
        file = ChangedFile(path=edit.path, data=data, mode=edit.mode)
        is_old_name = data is None and edit.path in moved
        yield file.model_copy(update={"diff": "" if is_old_name else _diff(file, edit, snapshot)})


def _diff(file: ChangedFile, edit: Edit, snapshot: Snapshot) -> str:
    source, state = edit.renamed_from or edit.path, snapshot.state
    before, after = snapshot.text(source), file.text
    existed = before is not None or source in state.unreadable or source in state.links
    notes = [f"renamed from {source}"] if edit.renamed_from else [] if existed else ["new"]
    lines: list[str] = []
    if file.data is None:
        notes = ["deleted"]
    elif file.mode == LINK:
        notes.append(f"a link to {one_line(decode(file.data) or '')}")
    elif after is None:
        notes.append(f"binary, {plural(len(file.data), 'byte')}")
    elif is_generated(file.path) or (existed and before is None):
        notes.append("not shown")
    else:
        lines = _hunks(before or "", after)
    if file.data is not None and (file.mode == "100755") != (source in state.executable):
        notes.append("executable" if file.mode == "100755" else "not executable")
    if not (notes or lines):
        notes.append("line ends, encoding or masked text only")
    said = f" ({', '.join(notes)})" if notes else ""
    return "\n".join([f"=== {file.path}{said}", *lines])


def _hunks(before: str, after: str) -> list[str]:
    """A unified diff's lines, without the two that name the files."""
    old, new = (text.removesuffix("\n").split("\n") if text else [] for text in (before, after))
    # difflib is quadratic, so what both start and end with is kept from it.
    same = next((n for n, (a, b) in enumerate(zip(old, new, strict=False)) if a != b), 0)
    tails = zip(reversed(old[same:]), reversed(new[same:]), strict=False)
    tail = next((n for n, (a, b) in enumerate(tails) if a != b), 0)
    start, tail = max(0, same - _CONTEXT_LINES), max(0, tail - _CONTEXT_LINES)
    old, new = old[start : len(old) - tail], new[start : len(new) - tail]
    if len(old) + len(new) > _MOST_LINES_COMPARED:
        return [*(f"-{line}" for line in old), *(f"+{line}" for line in new)]
    lines = []
    for group in difflib.SequenceMatcher(None, old, new).get_grouped_opcodes(_CONTEXT_LINES):
        lines.append(f"@@ line {start + group[0][3] + 1}")
        for how, old_from, old_to, new_from, new_to in group:
            sign = " " if how == "equal" else "-"
            lines += (sign + line for line in old[old_from:old_to])
            lines += (f"+{line}" for line in new[new_from:new_to] if how != "equal")
    return lines
