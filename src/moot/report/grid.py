"""The matrix as a grid that a person can read: equal columns joined, the telling rows first."""

import re
from collections.abc import Mapping, Sequence
from string import ascii_letters

from moot.compare.types import BASE, NOT_CROSSED, Matrix, Row, Status
from moot.patterns import lazy
from moot.protocols.account import Cell, Grid, GridRow, Tone
from moot.text import one_line, shortened

SIGNS: dict[Status | None, tuple[str, Tone, str]] = {
    "passed": ("✓", "good", "passed"),
    "failed": ("✗", "bad", "failed"),
    "dropped": ("∅", "bad", "removed or switched off"),
    "flaky": ("~", "doubt", "varied between runs"),
    "unknown": ("?", "doubt", "no result"),
    "skipped": ("s", "plain", "skipped"),
    "inapplicable": ("○", "plain", "needs code that it lacks"),
    None: ("–", "plain", "not run"),
}
"""Each status's sign, tone and meaning."""

Columns = Mapping[str, tuple[str, ...]]

_MESSAGE, _ALL_MESSAGES = 4_000, 400_000
_NAMES_IN_HEADING = 36
_ERROR = lazy(r"(?im)^(?:E +)?((?:[\w.]*(?:error|exception)\b|assert|expected\b).*)")


def columns(matrix: Matrix) -> dict[str, tuple[str, ...]]:
    """The base, then a lettered column for each set of candidates with the very same results."""
    alike: dict[tuple[object, ...], list[str]] = {}
    differing = [row.results for row in matrix.tests if row.differs]
    for group in matrix.groups:
        for name in group:
            key = (group, name in matrix.out, *(results.get(name) for results in differing))
            alike.setdefault(key, []).append(name)
    letters = ascii_letters.swapcase()
    return {"base": (BASE,)} | {letters[n]: tuple(group) for n, group in enumerate(alike.values())}


def grid(rows: Sequence[Row], trees: Columns, most: int) -> Grid:
    """At most `most` rows. Tests with the same results share rows, so that every kind shows."""
    firsts = [group[0] for group in trees.values()]
    kinds: dict[tuple[str, tuple[Status | None, ...]], list[Row]] = {}
    for row in rows:
        kinds.setdefault((row.by, tuple(map(row.results.get, firsts))), []).append(row)
    ranked = [kinds[kind] for kind in sorted(kinds, key=lambda kind: _rank(*kind))]
    each = len(rows) if len(rows) <= most else max(1, min(10, most // len(ranked)))
    room = min(_MESSAGE, _ALL_MESSAGES // (most * sum(map(len, trees.values()))))
    shown = (
        GridRow(
            test=row.alias or row.id,
            by=row.by,
            cells=tuple(_cell(row, group, room) for group in trees.values()),
            alike=tuple(other.id for other in kind[each:]) if number == each else (),
        )
        for kind in ranked[:most]
        for number, row in enumerate(kind[:each], 1)
    )
    more = tuple(row.id for kind in ranked[most:] for row in kind)
    return Grid(columns=dict(trees), rows=tuple(shown), more=more)


def _rank(by: str, statuses: tuple[Status | None, ...]) -> tuple[bool, ...]:
    """First what one candidate passes and another fails: the base's tests, and of those its red."""
    tones = {SIGNS[status][1] for status in statuses[1:]}
    divides, is_amiss = {"good", "bad"} <= tones, bool(tones & {"bad", "doubt"})
    return not divides, not is_amiss, by != BASE, statuses[0] != "failed"


def telling(rows: Sequence[Row]) -> tuple[list[Row], list[Row]]:
    """The tests that differ or fail, and the rest. Versions of one that fare alike count once."""
    first: dict[tuple[int, str], Row] = {}
    found: tuple[list[Row], list[Row]] = [], []
    for row in sorted(rows, key=lambda row: row.by != BASE):
        known = first.setdefault((row.check, row.id), row)
        if known is row or _adds_to(known, row):
            found[set(row.results.values()) in ({"passed"}, {"skipped"})].append(row)
    return found


def _adds_to(known: Row, version: Row) -> bool:
    told = ((SIGNS[s][1], SIGNS[known.results.get(tree)][1]) for tree, s in version.results.items())
    return any(tone not in ("plain", before) for tone, before in told)


def _cell(row: Row, trees: Sequence[str], room: int) -> Cell:
    if row.messages.get(trees[0]) == NOT_CROSSED:
        return Cell(status=None)
    messages: dict[str, tuple[str, ...]] = {}
    for name in trees:
        if message := row.messages.get(name, "").strip():
            message = shortened(message if len(message) <= room else gist(message), room)
            messages[message] = (*messages.get(message, ()), name)
    return Cell(status=row.results.get(trees[0]), messages=messages)


def gist(message: str) -> str:
    """A message on one line, from the error on: a traceback may stand before it."""
    error = _ERROR.search(message)
    return shortened(one_line(message[error.start(1) if error else 0 :][:2_000]), 400)


def failures(row: GridRow, heads: Sequence[str]) -> dict[str, list[str]]:
    """Each way in which a test fails, with its columns. The base's counts only if it is alone."""
    found: dict[str, list[str]] = {}
    for head, cell in zip(heads, row.cells, strict=True):
        if cell.messages and cell.status != "inapplicable":
            found.setdefault(gist(next(iter(cell.messages))), []).append(head)
    return {
        text: [h for h in at if h != heads[0]] for text, at in found.items() if at != heads[:1]
    } or found


def distinctive(names: Sequence[str]) -> list[str]:
    """Without the folders that all of them begin or end with."""
    parts = [re.split(r"(?<=[/\\])", name) for name in names]
    for end in (0, -1):
        while parts[1:] and all(part[1:] and part[end] == parts[0][end] for part in parts):
            for part in parts:
                del part[end]
    return ["".join(part).rstrip("/\\") for part in parts]


def names(trees: Columns) -> list[str]:
    """A name for each column: its first candidate's, and a count of the others."""
    groups = list(trees.values())[1:]
    everyone = [name for group in groups for name in group]
    short = dict(zip(everyone, distinctive(everyone), strict=True))
    named = (one_line(short[g[0]]) + f" and {len(g) - 1} more" * bool(g[1:]) for g in groups)
    return ["base", *named]


def is_lettered(trees: Columns) -> bool:
    """Whether the names are too many or too long to head their columns."""
    is_shared = any(group[1:] for group in trees.values())
    return is_shared or sum(len(name) + 2 for name in names(trees)) > _NAMES_IN_HEADING


def headings(trees: Columns) -> list[str]:
    return list(trees) if is_lettered(trees) else names(trees)


def shared_file(shown: Grid) -> str:
    """The start of every row's name, such as `test_fee.py::`, which need only be said once."""
    files = {"".join(row.test.partition("::")[:2]) for row in shown.rows}
    return files.pop() if len(files) == 1 and "::" in shown.rows[0].test else ""


def whose(row: GridRow) -> str:
    return "" if row.by == BASE else f"(from {row.by})"


def used(shown: Grid) -> list[Status | None]:
    statuses = {cell.status for row in shown.rows for cell in row.cells}
    return [status for status in SIGNS if status in statuses]


def legend(shown: Grid) -> str:
    return ", ".join(f"{SIGNS[status][0]} {SIGNS[status][2]}" for status in used(shown))
