"""What every report shows of candidates, whoever chose between them: standings, tests and diffs."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import accumulate
from typing import Any, NamedTuple, TypeVar

from pydantic import BaseModel

from moot.compare.types import Matrix
from moot.evidence.checks import Experiment, Kind
from moot.protocols.account import Account, Diff, Entrant, Section, Standings, Tone, diffs
from moot.report import grid
from moot.result import AnyResult, Patch
from moot.sandbox.types import Output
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
    matrix = result.matrix or Matrix()
    if not (result.has_verdict and (result.candidates or matrix.groups)):
        return account
    untested = tuple((n,) for n in result.brief.names if not any(n in g for g in matrix.groups))
    matrix = matrix.model_copy(update={"groups": matrix.groups + untested})
    field = Field(matrix, result.winner, result.candidates, account.lost)
    account = renamed(account, field.short)
    first = [section for section in account.sections if section.leads]
    rest = [section for section in account.sections if not section.leads]
    shown = (*field.standings(), *field.grids(room.rows))
    sections = (*first, *shown, *rest, *field.diffs(room.diffs))
    return account.model_copy(update={"sections": sections})


def short_names(names: Sequence[str]) -> dict[str, str]:
    """Long names, without the folders that all of them begin or end with."""
    if max(map(len, names), default=0) <= _LONG_NAME:
        return {}
    pairs = zip(names, grid.distinctive(names), strict=True)
    return {name: short for name, short in pairs if short != name}


def renamed(part: Part, short: Mapping[str, str]) -> Part:
    """Any part of an account, with short names in place of the long ones."""
    names = "|".join(map(re.escape, sorted(short, key=len, reverse=True)))
    pattern = re.compile(rf"(?<![\w/`-])(?:{names})(?![\w/\[-])")

    def within(value: Any) -> Any:
        match value:
            case str():
                return pattern.sub(lambda found: short[found[0]], value)
            case tuple():
                return tuple(map(within, value))
            case dict():
                return {within(key): within(inner) for key, inner in value.items()}
            case Experiment():
                return value.model_copy(update={"question": within(value.question)})
            case Output() | Kind():
                return value  # What was run and what it printed stay word for word.
            case BaseModel():
                return value.model_copy(update=within(dict(value)))
        return value

    return within(part) if short else part


@dataclass(frozen=True)
class Field:
    """The candidates of a run. `lost` says why seats passed one over, where the tests do not."""

    matrix: Matrix
    winner: str | None = None
    patches: Sequence[Patch] = ()
    lost: Mapping[str, str] = field(default_factory=dict)

    @cached_property
    def _columns(self) -> dict[str, tuple[str, ...]]:
        ranked = [self.winner, *self.lost]

        def rank(name: str) -> tuple[str, int]:
            """Those that are out come last, by name."""
            place = ranked.index(name) if name in ranked else len(ranked)
            return name if name in self.matrix.out else "", place

        groups = [tuple(sorted(group, key=rank)) for group in self.matrix.groups]
        groups.sort(key=lambda group: rank(group[0]))
        return grid.columns(self.matrix.model_copy(update={"groups": groups}))

    @cached_property
    def short(self) -> dict[str, str]:
        return short_names([name for group in self.matrix.groups for name in group])

    def standings(self) -> Iterator[Section]:
        lettered = bool(self.matrix.tests) and grid.is_lettered(renamed(self._columns, self.short))
        columns = list(self._columns.items())[1:]
        groups = {letter: self._entrants(names) for letter, names in columns}
        if not lettered:  # With no column to stand under, all that lost for one reason join.
            everyone = self._entrants([name for _, names in columns for name in names])
            groups = {str(place): (one,) for place, one in enumerate(everyone)}
        title = "Candidates"
        for name, short in list(self.short.items())[:1]:
            title += f", in {'*'.join(name.rsplit(short, 1))}"
        if groups:
            block = Standings(groups=groups, lettered=lettered)
            yield Section(title=title, block=renamed(block, self.short))

    def _entrants(self, names: Sequence[str]) -> tuple[Entrant, ...]:
        alike: dict[tuple[str, Tone, str], dict[str, str]] = {}
        sizes = {patch.name: _size(patch) for patch in self.patches}
        for name in names:
            # The verdict has said why the winner won.
            reason = "" if name == self.winner else self.matrix.reasons.get(name, "")
            text = self.lost.get(name) or reason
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
        telling, rest = grid.telling(self.matrix.tests)
        if telling:
            what = "differ" if all(row.differs for row in telling) else "differ or fail"
            told, of = (len({(r.check, r.id) for r in rows}) for rows in (telling, telling + rest))
            title = f"Tests that {what}" + f": {told:,} of {of:,}" * (of > 1)
            block = grid.grid(telling, self._columns, most)
            yield Section(title=title, block=renamed(block, self.short))
        if rest:
            block = grid.grid(rest, self._columns, most).model_copy(update={"folded": True})
            title = f"{plural(len(rest), 'test')} with the same result everywhere"
            yield Section(title=title, block=renamed(block, self.short), summary=False)

    def diffs(self, room: int) -> Iterator[Section]:
        """Each candidate's, and how each differs from the first. They share the `room`."""
        order = [name for names in self._columns.values() for name in names]
        patches = sorted(
            self.patches, key=lambda p: (p is not self.patches[0], order.index(p.name))
        )
        if not patches:
            return
        first, each = self.patches[0], room // (2 * len(patches))
        own = (
            Diff(
                name=self.short.get(patch.name, patch.name),
                note=f"{plural(len(patch.changes), 'file')}, {_size(patch)}",
                files=_within(_hunks(patch), each * (1 + (patch is first))),
                is_open=patch is first,
            )
            for patch in patches
        )
        yield diffs("The changes", own)
        if patches[1:]:
            others = (self._versus(first, patch, each) for patch in patches[1:])
            which = "winner" if first.name == self.winner else "first"
            legend = f"A line with − is in {first.name}, and one with + is in the other instead."
            yield diffs(f"How each differs from the {which}", others, renamed(legend, self.short))

    def _versus(self, first: Patch, other: Patch, room: int) -> Diff:
        said = [f"Differs in {some(list(other.versus), 4)}."] if other.versus else []
        for who, has, lacks in (("it", other, first), (first.name, first, other)):
            if only := [path for path in has.diffs if path not in lacks.diffs]:
                said.append(f"Only {who} changes {some(only, 4)}.")
        name, note = renamed(
            (other.name, " ".join(said) or "No difference in the files that may be shown."),
            self.short,
        )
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
