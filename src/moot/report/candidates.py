"""What every report shows of candidates, whoever chose between them: standings, tests and diffs."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, TypeVar

from pydantic import BaseModel

from moot.compare.types import Matrix
from moot.protocols.account import Entrant, Section, Standings, Tone
from moot.report import grid
from moot.text import plural

Part = TypeVar("Part")
_LONG_NAME = 20


def short_names(names: Sequence[str]) -> dict[str, str]:
    """Long names, without the folders that all of them begin or end with."""
    if not names[1:] or max(map(len, names)) <= _LONG_NAME:
        return {}
    parts = [re.split(r"(?<=[/\\])", name) for name in names]
    for end in (0, -1):
        while all(part[1:] and part[end] == parts[0][end] for part in parts):
            for part in parts:
                del part[end]
    kept = ("".join(part).rstrip("/\\") for part in parts)
    return {name: short for name, short in zip(names, kept, strict=True) if short != name}


@dataclass(frozen=True)
class Field:
    """The candidates of a run. `lost` says why seats passed one over, where the tests do not."""

    matrix: Matrix
    winner: str | None = None
    sizes: Mapping[str, str] = field(default_factory=dict)
    lost: Mapping[str, str] = field(default_factory=dict)

    @cached_property
    def _columns(self) -> dict[str, tuple[str, ...]]:
        groups = sorted(self.matrix.groups, key=lambda group: self.winner not in group)
        return grid.columns(self.matrix.model_copy(update={"groups": groups}))

    @cached_property
    def _short(self) -> dict[str, str]:
        return short_names([name for group in self.matrix.groups for name in group])

    def shortened(self, part: Part) -> Part:
        """Any part of an account, with the short names in place of the long ones."""
        if not self._short:
            return part
        names = "|".join(map(re.escape, sorted(self._short, key=len, reverse=True)))
        pattern = re.compile(rf"(?<![\w/-])(?:{names})(?![\w/-])")

        def renamed(value: Any) -> Any:
            match value:
                case str():
                    return pattern.sub(lambda found: self._short[found[0]], value)
                case tuple():
                    return tuple(map(renamed, value))
                case dict():
                    return {renamed(key): renamed(inner) for key, inner in value.items()}
                case BaseModel():
                    return value.model_copy(update=renamed(dict(value)))
            return value

        made: Part = renamed(part)
        return made

    def standings(self) -> Iterator[Section]:
        groups = {key: self._entrants(names) for key, names in list(self._columns.items())[1:]}
        lettered = bool(self.matrix.tests) and grid.is_lettered(self.shortened(self._columns))
        title = "Candidates"
        for name, short in list(self._short.items())[:1]:
            title += f", in {'*'.join(name.rsplit(short, 1))}"
        if groups:
            yield Section(title=title, block=Standings(groups=groups, lettered=lettered))

    def _entrants(self, names: Sequence[str]) -> tuple[Entrant, ...]:
        alike: dict[tuple[str, Tone, str], dict[str, str]] = {}
        for name in sorted(names, key=lambda name: name != self.winner):
            text = self.lost.get(name) or self.matrix.reasons.get(name, "")
            alike.setdefault((*self._place(name), text), {})[name] = self.sizes.get(name, "")
        return tuple(
            Entrant(sizes=sizes, label=label, tone=tone, text=text)
            for (label, tone, text), sizes in alike.items()
        )

    def _place(self, name: str) -> tuple[str, Tone]:
        if name == self.winner:
            return "winner", "good"
        return ("out", "bad") if name in self.matrix.out else ("", "plain")

    def grids(self, most: int) -> Iterator[Section]:
        """The tests that differ, then the rest. Each grid has at most `most` rows."""
        tests = self.matrix.tests
        telling = [row for row in tests if row.differs or "passed" not in row.results.values()]
        telling = [row for row in telling if set(row.results.values()) != {"skipped"}]
        if telling:
            what = "differ" if all(row.differs for row in telling) else "differ or fail"
            title = f"Tests that {what}: {len(telling):,} of {len(tests):,}"
            yield Section(title=title, block=grid.grid(telling, self._columns, most))
        shown = set(map(id, telling))
        if rest := [row for row in tests if id(row) not in shown]:
            block = grid.grid(rest, self._columns, most).model_copy(update={"folded": True})
            title = f"{plural(len(rest), 'test')} with the same result everywhere"
            yield Section(title=title, block=block, summary=False)
