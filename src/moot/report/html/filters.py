"""What the page's templates compute."""

import json
import textwrap
from collections.abc import Mapping
from dataclasses import dataclass
from statistics import mean

from moot.evidence.checks import CheckedEvidence, Experiment
from moot.evidence.measurement import Figure
from moot.protocols.account import Marks
from moot.text import printable


def exact(text: str) -> str:
    """With control characters spelled out, so that a reader sees all that a model saw."""
    hidden = (character for character in set(text) if not printable(character))
    return text.translate({ord(character): ascii(character)[1:-1] for character in hidden})


def indented(reply: str) -> str:
    try:
        return json.dumps(json.loads(reply), indent=2, ensure_ascii=False)
    except (ValueError, RecursionError):
        return reply


def numbered(check: CheckedEvidence) -> list[tuple[int, str]]:
    lines = textwrap.dedent(check.text.expandtabs(4)).split("\n")
    return list(enumerate(lines, check.start or 1))


@dataclass(frozen=True)
class Dot:
    """One seat's mark. `lift` parts it from equal marks, in dots above the line."""

    seat: str
    mark: int
    lift: float


@dataclass(frozen=True)
class Spread:
    mean: float
    low: int
    high: int
    dots: tuple[Dot, ...]


def spread(by_seat: Mapping[str, int]) -> Spread:
    marks = list(by_seat.values())
    dots = (
        Dot(seat, mark, (marks.count(mark) - 1) / 2 - marks[:at].count(mark))
        for at, (seat, mark) in enumerate(by_seat.items())
    )
    return Spread(mean(marks), min(marks), max(marks), tuple(dots))


def markers(marks: Marks) -> list[str]:
    """The seats that gave marks."""
    given = (by_seat for criteria in marks.marks.values() for by_seat in criteria.values())
    return list(dict.fromkeys(seat for by_seat in given for seat in by_seat))


@dataclass(frozen=True)
class Bar:
    """`middle`, `low` and `high` are percentages of the chart's largest value."""

    label: str
    said: str
    middle: float
    low: float
    high: float


def charts(check: CheckedEvidence) -> list[tuple[str, list[Bar]]]:
    """One figure on several trees or, on one tree, the figures that share a unit."""
    groups: dict[str, list[tuple[str, Figure]]] = {}
    assert isinstance(check.evidence, Experiment)
    for tree in check.measured:
        for figure in check.evidence.telling(tree, check.measured):
            title, label = (
                (figure.name, tree.tree) if check.measured[1:] else (figure.unit, figure.name)
            )
            groups.setdefault(title, []).append((label, figure))

    def bars(group: list[tuple[str, Figure]], top: float) -> list[Bar]:
        return [
            Bar(
                label,
                str(f),
                *(round(100 * v / top, 1) for v in (f.middle, min(f.values), max(f.values))),
            )
            for label, f in group
        ]

    values = {title: [v for _, f in group for v in f.values] for title, group in groups.items()}
    drawn = (t for t in groups if groups[t][1:] and min(values[t]) >= 0 and len(set(values[t])) > 1)
    return [(title, bars(groups[title], max(values[title]))) for title in drawn][:4]
