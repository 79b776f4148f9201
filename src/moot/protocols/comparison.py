"""A reopened run beside the run whose record it reopens."""

from collections.abc import Iterator, Mapping

from moot.brief import Frozen
from moot.protocols.account import Point, Points, Section, Table
from moot.text import listing, plural

SHOWN = 8


class Earlier(Frozen):
    """What a recorded run came to. It is sealed until the run that reopens it has finished."""

    record: str
    run: str
    chosen: str
    outcome: str | None = None
    winner: str | None = None
    models: tuple[str, ...] = ()
    positions: dict[str, str] = {}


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
    said = tuple(_findings(comparison, outcome, winner, models))
    yield Section(title=f"Since {comparison.record}", block=Points(points=said))
    rows = tuple((s.what, s.then or "–", s.now or "–") for s in comparison.changed)
    for title, part in (("What changed", rows[:SHOWN]), ("What else changed", rows[SHOWN:])):
        if part:
            table = Table(columns=("", "Then", "Now"), rows=part)
            yield Section(title=title, block=table, summary=title == "What changed")


def _findings(
    then: Comparison, outcome: str, winner: str | None, models: tuple[str, ...]
) -> Iterator[Point]:
    counted = f"{len(then.changed)} of {plural(len(then.changed) + then.unchanged, 'position')}"
    moved = f"{counted} changed."
    if winner == then.chosen:
        yield Point(label="upheld", text=f"The record chose {winner} too. {moved}", tone="good")
    elif winner:
        text = f"The record chose {then.chosen}, and this run {winner}. {moved}"
        overruled = winner == then.winner
        yield Point(label="still opposed" if overruled else "overturned", text=text, tone="bad")
    else:
        text = f"The record chose {then.chosen}. The outcome was {then.outcome}, and is {outcome}."
        yield Point(label="compared", text=f"{text} {moved}")
    if then.models and set(then.models) != set(models):
        text = f"The first run was on {listing(then.models)}, which alone could explain a change."
        yield Point(label="other model", text=text, tone="doubt")
