"""An address for each point of the page, and links from the names that refer to one."""

import re
from collections.abc import Iterable, Sequence

from markupsafe import Markup

from moot.patterns import lazy
from moot.protocols.account import Diff, Diffs, Grid, GridRow, Point, Section
from moot.text import printable, slug

_CODE = lazy(r"(?<!`)`([^`\n]+)`(?!`)")
_SCORE = lazy(r"\b(\d{1,3}(?:–\d{1,3}){1,5})\b")


class Addresses:
    """A point that seats name, such as `C3`, has that name for its address. Others are numbered."""

    def __init__(self, sections: Sequence[Section], seats: Iterable[str]) -> None:
        self._targets = {seat: f"seat-{slug(seat, 80)}" for seat in seats}
        self._places: dict[int, str] = {}
        for number, point in enumerate((p for section in sections for p in section.points), 1):
            self._places[id(point)] = f"point-{number}"
            if point.id and point.id not in self._targets and slug(point.id):
                name = point.id if point.id.isalnum() else slug(point.id, 200)
                self._places[id(point)] = self._targets[point.id] = name
        grids = [section.block for section in sections if isinstance(section.block, Grid)]
        rows = [row for grid in grids for row in grid.rows]
        self._places |= {id(row): f"test-{number}" for number, row in enumerate(rows, 1)}
        diffs = [d for s in sections if isinstance(s.block, Diffs) for d in s.block.diffs]
        self._places |= {id(diff): f"diff-{number}" for number, diff in enumerate(diffs, 1)}
        self._diffs = {diff.name: self.of(diff) for diff in reversed(diffs)}
        names = "|".join(map(re.escape, sorted(self._targets, key=len, reverse=True))) or "(?!)"
        self._names = re.compile(rf"(?<![\w./-])({names})(?![\w/-]|\.\w)")

    def of(self, part: Point | GridRow | Diff) -> str:
        return self._places[id(part)]

    def of_diff(self, candidate: str) -> str:
        return self._diffs.get(candidate, "")

    def of_seat(self, seat: str) -> str:
        return self._targets[seat]

    def prose(self, text: str) -> Markup:
        """Escaped, with `code` as code and names as links. No other markup is read."""
        code, pieces = Markup("<code>{}</code>"), enumerate(_CODE.split(printable(text)))
        return Markup().join(code.format(p) if i % 2 else self._linked(p) for i, p in pieces)

    def _linked(self, text: str) -> Markup:
        link, pieces = Markup('<a href="#{}">{}</a>'), enumerate(self._names.split(text))
        # A seat's name that is a plain word, such as `judge`, is too common to link.
        return Markup().join(
            link.format(self._targets[p], p) if i % 2 and not p.isalpha() else _scored(p)
            for i, p in pieces
        )


def _scored(text: str) -> Markup:
    """A line may break after a dash, but not within a score such as 2–0."""
    score, pieces = Markup('<span class="score">{}</span>'), enumerate(_SCORE.split(text))
    return Markup().join(score.format(p) if i % 2 else p for i, p in pieces)
