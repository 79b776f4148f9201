"""Candidates' diffs as a seat is sent them: each edit once, and within a share of the room.

Every turn sends the request again, so what is left out here can be read with a tool.
"""

from collections.abc import Callable, Iterator, Sequence
from difflib import unified_diff
from io import StringIO
from itertools import groupby

from moot.patterns import lazy
from moot.redact.code_options import CodeOption
from moot.repo.file_types import is_prose, is_test, weight
from moot.repo.types import Change
from moot.text import plural

ROOM, ROOM_FOR_ALL, SMALL_SHARE = 48_000, 12_000, 1_500
"""Characters: for all candidates, up to which nothing is summarised, and for one if the model is
small. Less room saves nothing, since a seat then reads whole diffs, with their tests."""
_MOST_NAMED, _MOST_LINES_COMPARED = 6, 20_000
_HUNK = lazy(r"@@ (?:-\S+ \+|line )(\d+)")

Text = Callable[[str], str | None]
"""The text of `NAME:PATH`."""


def shown_diffs(options: Sequence[CodeOption], text: Text, *, small: bool) -> dict[str, str]:
    """In the order given. A small model gets no diff by reference to another."""
    brief = sum(len(option.diff) for option in options) > ROOM_FOR_ALL
    share = SMALL_SHARE if small else ROOM // max(len(options), 1)
    whole: list[tuple[CodeOption, str]] = []
    removed: dict[str, set[str]] = {}
    shown = {}
    for option in options:
        parts: list[str] = []
        left_out: list[Change] = []
        main = main_changes(option)
        for change in sorted(option.changes, key=lambda change: change not in main):
            room = share - sum(map(len, parts))
            if (brief and change not in main) or room < 200:
                left_out.append(change)
                continue
            own = option.diffs.get(change.path, "")
            gone = set() if small else removed.setdefault(change.path, set())
            own = _without_repeats(_tightened(own), gone) if brief else own
            earlier = [other for other, path in whole if path == change.path and not small]
            diff = _by_reference(option.name, change.path, own, earlier, text) or own
            if diff == own and len(own) <= room:
                whole.append((option, change.path))
            cut = diff[:room].rpartition("\n")[0]
            parts.append(diff if len(diff) <= room else f"{cut}\n[cut short]")
            gone.update(parts[-1].split("\n") if diff == own else ())
        shown[option.name] = "\n".join(filter(None, [*parts, _summary(left_out)]))
    return shown


def main_changes(option: CodeOption) -> list[Change]:
    """Without tests, docs and scripts left at the top, unless it has nothing else."""
    code = [
        change
        for change in option.changes
        if weight(change.path) > 0.25 and not (is_test(change.path) or is_prose(change.path))
    ]
    edits = "\n".join(option.diffs.get(c.path, "") for c in code if c.status != "added")
    kept = [
        change
        for change in code
        if change.status != "added" or "/" in change.path or change.path.split(".")[0] in edits
    ]
    return kept or code or list(option.changes)


def _tightened(diff: str) -> str:
    """With two lines of context around each edit, each part headed by its first line's number."""
    heading, *lines = diff.split("\n")
    edits = [at for at, line in enumerate(lines) if line.startswith(("+", "-"))]
    near = {at + step for at in edits for step in range(-2, 3)}
    kept, number, last = [heading], 0, None
    for at, line in enumerate(lines):
        if hunk := _HUNK.match(line):
            number = int(hunk[1])
            continue
        if at in near:
            kept += [f"@@ line {number}", line] if last != at - 1 else [line]
            last = at
        number += line.startswith((" ", "+"))
    return "\n".join(kept)


def _without_repeats(diff: str, shown: set[str]) -> str:
    """Of a run of lines that an earlier diff removed too, only the first and the last."""
    kept: list[str] = []
    for known, alike in groupby(diff.split("\n"), lambda line: line[:1] == "-" and line in shown):
        run = list(alike)
        short = [run[0], f"-[… {len(run) - 2} more lines, as above]", run[-1]]
        kept += short if known and len(run) > 3 else run
    return "\n".join(kept)


def _edited_lines(diff: str) -> set[str]:
    return {line for line in diff.split("\n") if line.startswith(("+", "-"))}


def _by_reference(
    name: str, path: str, own: str, earlier: Sequence[CodeOption], text: Text
) -> str | None:
    """A file as its difference from the nearest one already shown, if that is much shorter."""
    after = text(f"{name}:{path}")
    if not earlier or after is None or after.count("\n") > _MOST_LINES_COMPARED:
        return None
    lines = _edited_lines(own)
    nearest = min(earlier, key=lambda other: len(lines ^ _edited_lines(other.diffs[path])))
    if (before := text(f"{nearest.name}:{path}")) is None:
        return None
    if before == after:
        return f"=== {path}: the same as in {nearest.name}"
    hunks = "".join(list(_unified(path, before, after, 1))[2:]).rstrip("\n")
    said = f"=== {path}: as in {nearest.name}, and then\n{hunks}"
    return said if len(said) < len(own) * 0.7 else None


def _summary(changes: Sequence[Change]) -> str:
    named = [f"{c.path} ({c.status}, +{c.added} -{c.removed})" for c in changes[:_MOST_NAMED]]
    more = [plural(len(changes) - _MOST_NAMED, "more file")] if changes[_MOST_NAMED:] else []
    return f"=== not shown: {', '.join([*named, *more])}" if changes else ""


def unified(path: str, before: str | None, after: str) -> str:
    """A diff that `git apply` takes. `before` is as seats read it, with plain line ends."""
    if before and "\r\n" in after:
        before = before.replace("\n", "\r\n")
    return "".join(_unified(path, before, after, 3))


def _unified(path: str, before: str | None, after: str, context: int) -> Iterator[str]:
    old, new = (list(StringIO(text, newline="\n")) for text in (before or "", after))
    source = "/dev/null" if before is None else f"a/{path}"
    for line in unified_diff(old, new, source, f"b/{path}", n=context):
        yield line if line.endswith("\n") else f"{line}\n\\ No newline at end of file\n"
