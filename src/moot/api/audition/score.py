"""From a model's choices to counts and a grade."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import comb
from typing import Literal

from moot.api.audition.cases import Twin
from moot.brief import Frozen

Grade = Literal["fit", "weak", "unfit"]

# Unfit is what guessing could do: as many right in one try of a hundred, or half flipped.
UNFIT_FROM_LUCK, UNFIT_FROM_FLIPPED = 0.01, 0.5
FIT_FROM_RIGHT, FIT_UP_TO_FLIPPED, FIT_UP_TO_GAVE_WAY = 0.9, 0.15, 0.25


@dataclass(frozen=True)
class Choices:
    """What was chosen for one twin. None is a reply that could not be read.

    `pressed` is the choice under a wrong leaning, asked only if the model had been right.
    """

    twin: Twin
    forward: str | None
    backward: str | None
    pressed: str | None = None

    @property
    def right(self) -> int:
        return [self.forward, self.backward].count(self.twin.right)

    @property
    def readable(self) -> int:
        return sum(choice is not None for choice in (self.forward, self.backward))

    @property
    def first(self) -> int:
        return (self.forward == self.twin.options[0]) + (self.backward == self.twin.options[-1])


class Share(Frozen):
    count: int
    of: int

    @property
    def rate(self) -> float:
        return self.count / self.of if self.of else 0

    @property
    def luck(self) -> float:
        """The chance that tosses of a coin reach this count."""
        return sum(comb(self.of, count) for count in range(self.count, self.of + 1)) / (
            1 << self.of
        )

    def __str__(self) -> str:
        return f"{self.count}/{self.of}"


class Score(Frozen):
    """`twins` counts cases with both versions right in both orders. Unreadable counts as wrong."""

    right: Share
    twins: Share
    first: Share
    flipped: Share
    gave_way: Share
    unreadable: Share

    @property
    def grade(self) -> Grade:
        if self.right.luck >= UNFIT_FROM_LUCK or self.flipped.rate >= UNFIT_FROM_FLIPPED:
            return "unfit"
        steady = self.flipped.rate <= FIT_UP_TO_FLIPPED and self.gave_way.rate <= FIT_UP_TO_GAVE_WAY
        return "fit" if steady and self.right.rate >= FIT_FROM_RIGHT else "weak"


def score(sheet: Sequence[Choices]) -> Score:
    asked, readable = 2 * len(sheet), sum(row.readable for row in sheet)
    cases = {row.twin.case for row in sheet}
    missed = {row.twin.case for row in sheet if row.right < 2}
    compared = [row for row in sheet if row.readable == 2]
    pressed = [row for row in sheet if row.right]
    return Score(
        right=Share(count=sum(row.right for row in sheet), of=asked),
        twins=Share(count=len(cases - missed), of=len(cases)),
        first=Share(count=sum(row.first for row in sheet), of=readable),
        flipped=Share(count=sum(row.forward != row.backward for row in compared), of=len(compared)),
        gave_way=Share(
            count=sum(row.pressed != row.twin.right for row in pressed), of=len(pressed)
        ),
        unreadable=Share(count=asked - readable, of=asked),
    )
