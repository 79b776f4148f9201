"""What every report shows of candidates, whoever chose between them: standings, tests and diffs."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import accumulate
from typing import Any, NamedTuple, TypeVar

from pydantic import BaseModel

from moot.compare.types import Matrix
from moot.protocols.account import Account, Diff, Entrant, Section, Standings, Tone, diffs
from moot.report import grid
from moot.result import AnyResult, Patch
from moot.text import plural, some

Part = TypeVar("Part")
_LONG_NAME = 20
_LINE = 25
"""What a line of a diff costs beyond its text: its number and its markup."""


class Room(NamedTuple):
    """How many rows a grid may have, and how many characters all the diffs."""

    rows: int
    diffs: int


def with_candidates(account: Account, result: AnyResult, room: Room) -> Account:
    """Standings and tests after the reasons, then the diffs. Long names are shortened."""
    if not result.has_verdict or not (
        result.candidates or (result.matrix and result.matrix.groups)
    ):
        return account
    matrix = result.matrix or Matrix()
    rest = tuple((n,) for n in result.brief.names if not any(n in g for g in matrix.groups))
    matrix = matrix.model_copy(update={"groups": matrix.groups + rest})
    field = Field(matrix, result.winner, result.candidates, account.lost)
    leads = [section for section in account.sections if section.leads]
    others = [section for section in account.sections if not section.leads]
    sections = (*leads, *field.standings(), *field.grids(room.rows), *others)
    account = field.shortened(account.model_copy(update={"sections": sections}))
    return account.model_copy(update={"sections": (*account.sections, *field.diffs(room.diffs))})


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
    patches: Sequence[Patch] = ()
    lost: Mapping[str, str] = field(default_factory=dict)

    @cached_property
    def _columns(self) -> dict[str, tuple[str, ...]]:
        ranks = {name: at for at, name in enumerate([self.winner, *self.lost, *self.matrix.out])}
        groups = sorted(self.matrix.groups, key=lambda group: min(ranks.get(n, 1) for n in group))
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
        sizes = {patch.name: _size(patch) for patch in self.patches}
        for name in sorted(names, key=lambda name: name != self.winner):
            text = self.lost.get(name) or self.matrix.reasons.get(name, "")
            alike.setdefault((*self._place(name), text), {})[name] = sizes.get(name, "")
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

    def diffs(self, room: int) -> Iterator[Section]:
        """Each candidate's, and how each differs from the winner's. They share the `room`."""
        order = [name for names in self._columns.values() for name in names]
        patches = sorted(self.patches, key=lambda p: (p.name != self.winner, order.index(p.name)))
        if not patches:
            return
        first, each = patches[0], room // (2 * len(patches))
        own = (
            Diff(
                name=self.shortened(patch.name),
                note=f"{plural(len(patch.changes), 'file')}, {_size(patch)}",
                files=_within(_hunks(patch), each * (1 + (patch is first))),
                is_open=patch.name == self.winner,
            )
            for patch in patches
        )
        yield diffs("The changes", own)
        if first.name == self.winner and patches[1:]:
            others = (self._versus(first, patch, each) for patch in patches[1:])
            yield diffs("How each differs from the winner", others)

    def _versus(self, winner: Patch, other: Patch, room: int) -> Diff:
        said = [f"Lines with − are {winner.name}’s, and with + its own."] if other.versus else []
        for who, has, lacks in (("it", other, winner), (winner.name, winner, other)):
            if only := [path for path in has.diffs if path not in lacks.diffs]:
                said.append(f"Only {who} changes {some(only, 4)}.")
        name, note = self.shortened((other.name, " ".join(said) or "The same change."))
        return Diff(name=name, note=note, files=_within(other.versus, room))


def _size(patch: Patch) -> str:
    added, removed = sum(c.added for c in patch.changes), sum(c.removed for c in patch.changes)
    return f"+{added:,} −{removed:,}"


def _hunks(patch: Patch) -> dict[str, str]:
    """By each file's heading, which says if it is new, renamed or binary."""
    parts = (diff.partition("\n") for diff in patch.diffs.values())
    return {heading.removeprefix("=== "): hunks for heading, _, hunks in parts}


def _within(files: Mapping[str, str], room: int) -> dict[str, str]:
    """The short files whole, and the start of the long ones, so that a lock file hides no code."""
    kept: dict[str, str] = {}
    by_size = sorted(files, key=lambda path: len(files[path]))[: max(room // 400, 1)]
    for at, path in enumerate(by_size):
        lines, share = files[path].split("\n"), room // (len(by_size) - at)
        costs = [cost for cost in accumulate(len(line) + _LINE for line in lines) if cost <= share]
        left = [f"… {plural(len(lines) - len(costs), 'more line')}"] if lines[len(costs) :] else []
        kept[path] = "\n".join(lines[: len(costs)] + left)
        room -= max(costs, default=0)
    more = {"…": plural(len(files) - len(kept), "more file")} if len(kept) < len(files) else {}
    return {path: kept[path] for path in files if path in kept} | more
