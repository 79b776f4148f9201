"""A run beside the one that it follows up, and beside earlier tries at its question."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Literal

from moot.brief import Frozen
from moot.protocols.account import Point, Points, Section, Table, points
from moot.text import listing, plural

SHOWN = 8


class EarlierRun(Frozen):
    """An earlier run on the same options. `said` is its headline, with no leaning in it."""

    format: Literal[1] = 1
    run: str
    protocol: str
    created: str
    question: str
    outcome: str
    winner: str | None
    said: str = ""

    def __str__(self) -> str:
        came_to = f"{self.winner} came first." if self.winner else f"it ended {self.outcome}."
        return f"{self.protocol} {self.run} of {self.created[:10]}: {self.said or came_to}"


class Earlier(Frozen):
    """What the parent came to. It is sealed until its follow-up has finished.

    With `of_run`, the run was reopened and not a record. `added` is what the follow-up changed.
    """

    record: str
    run: str
    chosen: str
    outcome: str | None = None
    winner: str | None = None
    models: tuple[str, ...] = ()
    positions: dict[str, str] = {}
    of_run: bool = False
    added: tuple[str, ...] = ()


class Shift(Frozen):
    """A vote, mark or ruling. `then` or `now` is None if only the other run has it."""

    what: str
    then: str | None
    now: str | None


class Comparison(Frozen):
    """`outcome`, `winner` and `models` are the earlier run's. `chosen` is what the record chose."""

    record: str
    run: str
    chosen: str
    outcome: str | None
    winner: str | None
    models: tuple[str, ...]
    changed: tuple[Shift, ...]
    unchanged: int
    of_run: bool = False
    added: tuple[str, ...] = ()


def compare(earlier: Earlier, positions: Mapping[str, str]) -> Comparison:
    names = dict.fromkeys([*positions, *earlier.positions])
    pairs = [Shift(what=n, then=earlier.positions.get(n), now=positions.get(n)) for n in names]
    changed = sorted((pair for pair in pairs if pair.then != pair.now), key=_weight)
    return Comparison(
        **earlier.model_dump(exclude={"positions"}),
        changed=tuple(changed),
        unchanged=len(pairs) - len(changed),
    )


def _weight(shift: Shift) -> tuple[int, int]:
    """Votes and rulings that turned, then new rulings, then marks by how far they moved."""
    if shift.then is None or shift.now is None:
        return (1 if shift.then is None else 3), 0
    if shift.then.isdecimal() and shift.now.isdecimal():
        return 2, -abs(int(shift.then) - int(shift.now))
    return 0, 0


def sections(
    comparison: Comparison, outcome: str, winner: str | None, models: tuple[str, ...]
) -> Iterator[Section]:
    """The other arguments are the new run's."""
    added = (Point(text=text) for text in comparison.added)
    said = (*_findings(comparison, outcome, winner, models), *added)
    parent = f"run {comparison.run}" if comparison.of_run else comparison.record
    yield Section(title=f"Since {parent}", block=Points(points=said))
    rows = tuple((s.what, s.then or "–", s.now or "–") for s in comparison.changed)
    for title, part in (("What changed", rows[:SHOWN]), ("What else changed", rows[SHOWN:])):
        if part:
            table = Table(columns=("", "Then", "Now"), rows=part)
            is_first = title == "What changed" and not comparison.of_run
            yield Section(title=title, block=table, summary=is_first)


def earlier_tries(tries: Sequence[EarlierRun], question: str) -> list[Section]:
    # Running the tests again is no second throw of the dice.
    tries = [one for one in tries if one.protocol != "compare"]
    made = [
        Point(text=str(one), notes=() if one.question == question else (one.question,))
        for one in tries[-3:]
    ]
    more = f", the last 3 of {len(tries)}" if tries[3:] else ""
    return points(f"Earlier runs on these options{more}", made)


def _findings(
    then: Comparison, outcome: str, winner: str | None, models: tuple[str, ...]
) -> Iterator[Point]:
    counted = f"{len(then.changed)} of {plural(len(then.changed) + then.unchanged, 'position')}"
    moved = f"{counted} changed."
    who = "That run" if then.of_run else "The record"
    if not then.chosen:
        now = f"chose {winner}" if winner else f"ended {outcome}"
        yield Point(label="compared", text=f"That run ended {then.outcome}, and this one {now}.")
    elif winner == then.chosen:
        yield Point(label="upheld", text=f"{who} chose {winner} too. {moved}", tone="good")
    elif winner:
        text = f"{who} chose {then.chosen}, and this run {winner}. {moved}"
        overruled = winner == then.winner
        yield Point(label="still opposed" if overruled else "overturned", text=text, tone="bad")
    else:
        text = f"{who} chose {then.chosen}. The outcome was {then.outcome}, and is {outcome}."
        yield Point(label="compared", text=f"{text} {moved}")
    if then.models and set(then.models) != set(models):
        text = f"The first run was on {listing(then.models)}, which alone could explain a change."
        yield Point(label="other model", text=text, tone="doubt")
