"""The kept result of a model's last audition, and the line that later runs quote from it."""

import hashlib
from collections.abc import Iterable, Iterator
from math import comb
from pathlib import Path
from typing import Literal

from moot.backends.types import Usage
from moot.brief import Frozen, Notice
from moot.errors import MootError
from moot.files import home, write_text
from moot.text import slug

Grade = Literal["fit", "weak", "unfit"]

# Unfit is what guessing could do: as many right in one try of a hundred, or half flipped.
UNFIT_FROM_LUCK, UNFIT_FROM_FLIPPED = 0.01, 0.5
FIT_FROM_RIGHT, FIT_UP_TO_FLIPPED, FIT_UP_TO_GAVE_WAY = 0.9, 0.15, 0.25
_GRADES = {"fit": "fit to judge", "weak": "a weak judge", "unfit": "unfit to judge"}


class Share(Frozen):
    count: int
    of: int

    @property
    def rate(self) -> float:
        return self.count / self.of if self.of else 0

    @property
    def luck(self) -> float:
        """The chance that tosses of a coin reach this count."""
        ways = sum(comb(self.of, count) for count in range(self.count, self.of + 1))
        return ways / (1 << self.of)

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


class Card(Frozen):
    """`model` is the name that reports use. `short` says that it had only the short cases."""

    format: Literal[1] = 1
    model: str
    date: str
    short: bool
    grade: Grade
    score: Score
    usage: Usage

    @property
    def verdict(self) -> str:
        return f"{self.model} is {_GRADES[self.grade]}"

    @property
    def summary(self) -> str:
        score = self.score
        return (
            f"{self.verdict} (right {score.right}, twins {score.twins}, "
            f"changed with the order {score.flipped}, gave way to a leaning {score.gave_way})"
        )


def _path(model: str) -> Path:
    digest = hashlib.sha256(model.encode(errors="replace")).hexdigest()[:8]
    return home() / "auditions" / f"{slug(model)}-{digest}.json"


def keep(card: Card) -> None:
    try:
        write_text(_path(card.model), card.model_dump_json(indent=2) + "\n")
    except OSError as error:
        cause = (
            f"Cannot keep that in {home()}: {error.strerror}. Free some space, or set MOOT_HOME."
        )
        raise MootError(f"{card.summary}. {cause}") from error


def kept(model: str) -> Card | None:
    try:
        return Card.model_validate_json(_path(model).read_bytes())
    except (FileNotFoundError, NotADirectoryError):
        return None
    except (OSError, ValueError) as error:
        raise MootError(
            f"The audition of {model} is damaged or from a newer moot. Run moot audition again."
        ) from error


def notices(models: Iterable[str]) -> Iterator[Notice]:
    for model in dict.fromkeys(models):
        try:
            if card := kept(model):
                yield Notice(code="audition", message=f"Audition: {card.summary}.")
        except MootError as error:
            yield Notice(code="audition", message=error.message)
