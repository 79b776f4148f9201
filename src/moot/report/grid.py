"""The matrix as a grid that a person can read: equal columns joined, the telling rows first."""

import re
from collections.abc import Mapping, Sequence
from string import ascii_letters

from moot.compare.types import BASE, Matrix, Row, Status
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
_NAMES_IN_HEADING = 30
_ERROR = re.compile(r"(?im)^(?:E +)?((?:[\w.]*(?:error|exception)\b|assert|expected\b).*)")


def columns(matrix: Matrix) -> dict[str, tuple[str, ...]]:
    """The base, then a lettered column for each set of candidates with the very same results."""
    alike: dict[tuple[object, ...], list[str]] = {}
    differing = [row.results for row in matrix.tests if row.differs]
    for group in matrix.groups:
        for name in group:
            key = (group, name in matrix.out, *(results.get(name) for results in differing))
            alike.setdefault(key, []).append(name)
    letters = ascii_letters.swapcase()
    return {"base": (BASE,)} | {letters[n]: tuple(names) for n, names in enumerate(alike.values())}


def grid(rows: Sequence[Row], trees: Columns, most: int) -> Grid:
    """At most `most` rows. Tests with the same results share rows, so that every kind shows."""
    firsts = [names[0] for names in trees.values()]
    kinds: dict[tuple[str, tuple[Status | None, ...]], list[Row]] = {}
    for row in rows:
        kinds.setdefault((row.by, tuple(map(row.results.get, firsts))), []).append(row)
    ranked = [kinds[kind] for kind in sorted(kinds, key=lambda kind: _rank(*kind))]
    each = len(rows) if len(rows) <= most else max(1, min(10, most // len(ranked)))
    room = min(_MESSAGE, _ALL_MESSAGES // (most * sum(map(len, trees.values()))))
    shown = (
        GridRow(
            test=row.id,
            by=row.by,
            cells=tuple(_cell(row, names, room) for names in trees.values()),
            alike=tuple(other.id for other in kind[each:]) if number == each else (),
        )
        for kind in ranked[:most]
        for number, row in enumerate(kind[:each], 1)
    )
    more = tuple(row.id for kind in ranked[most:] for row in kind)
    return Grid(columns=dict(trees), rows=tuple(shown), more=more)


def _rank(by: str, statuses: tuple[Status | None, ...]) -> tuple[bool, bool, bool, bool]:
    """First what one candidate passes and another does not, and of those the base's own tests."""
    tones = {SIGNS[status][1] for status in statuses[1:]}
    return not {"good", "bad"} <= tones, not tones & {"bad", "doubt"}, by != BASE, "bad" in tones


def _cell(row: Row, names: Sequence[str], room: int) -> Cell:
    messages: dict[str, tuple[str, ...]] = {}
    for name in names:
        if message := row.messages.get(name, "").strip():
            message = shortened(message if len(message) <= room else gist(message), room)
            messages[message] = (*messages.get(message, ()), name)
    return Cell(status=row.results.get(names[0]), messages=messages)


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
    return {text: at for text, at in found.items() if at != heads[:1]} or found


def is_lettered(trees: Columns) -> bool:
    """Whether the names are too many or too long to head their columns."""
    names = [name for group in list(trees.values())[1:] for name in group]
    return len(names) >= len(trees) or sum(len(name) + 2 for name in names) > _NAMES_IN_HEADING


def headings(trees: Columns) -> list[str]:
    names = [one_line(group[0]) for group in trees.values()]
    return list(trees) if is_lettered(trees) else ["base", *names[1:]]


def whose(row: GridRow) -> str:
    return "" if row.by == BASE else f"(from {row.by})"


def used(shown: Grid) -> list[Status | None]:
    statuses = {cell.status for row in shown.rows for cell in row.cells}
    return [status for status in SIGNS if status in statuses]


def legend(shown: Grid) -> str:
    return ", ".join(f"{SIGNS[status][0]} {SIGNS[status][2]}" for status in used(shown))
