"""Seats may call a hard constraint by its ID, which a reader of the summary has never seen."""

import re
from collections.abc import Iterable, Mapping

from moot.protocols.account import Point, Points, Section


class Glossary:
    """Explains each ID once, under the first point that uses it."""

    def __init__(self, constraints: Mapping[str, str]) -> None:
        self._unexplained = dict(constraints)

    def points(self, made: Iterable[Point]) -> tuple[Point, ...]:
        return tuple(map(self._point, made))

    def section(self, section: Section) -> Section:
        if not section.summary or not isinstance(section.block, Points):
            return section
        block = Points(points=self.points(section.block.points))
        return section.model_copy(update={"block": block})

    def sentence(self, text: str) -> str:
        return " ".join((text, *self._meanings(text)))

    def _point(self, point: Point) -> Point:
        meanings = self._meanings(" ".join((point.text, *point.notes)))
        return point.model_copy(update={"notes": (*point.notes, *meanings)})

    def _meanings(self, text: str) -> list[str]:
        words = set(re.findall(r"\w+", text))
        used = [name for name in self._unexplained if name in words]
        return [f"{name} is “{self._unexplained.pop(name).rstrip('.')}”." for name in used]
