"""The neutral, frozen statement of a decision, and the types that every layer shares."""

import hashlib
from collections.abc import Sequence
from typing import Generic, Literal, Self, TypeVar

from pydantic import BaseModel, ConfigDict, Field

from moot.text import slug

Language = Literal["en", "es"]

STOCK_QUESTION: dict[Language, str] = {
    "en": "Which option should we choose?",
    "es": "¿Qué opción conviene elegir?",
}
WHICH_CHANGE = "Which of these changes should be merged?"
SAYS_NOTHING = (*STOCK_QUESTION.values(), WHICH_CHANGE)


class Frozen(BaseModel):
    """Immutable, and strict about unknown keys. Validators are built on first use, for start-up."""

    model_config = ConfigDict(frozen=True, extra="forbid", defer_build=True)


class Notice(Frozen):
    """A warning or an error, with a stable code for scripts."""

    code: str
    message: str


class Option(Frozen):
    name: str
    description: str = ""


class Criterion(Frozen):
    """One line of the rubric, with what earns a 10, a 4 and a 0."""

    name: str
    weight: float = Field(ge=0, allow_inf_nan=False)
    description: str = ""
    ten: str = ""
    four: str = ""
    zero: str = ""


RUBRIC = (
    Criterion(
        name="fit",
        weight=30,
        description="fit with the whole feature",
        ten="planned work needs no rework",
        four="the next step forces a rewrite",
        zero="solves another problem",
    ),
    Criterion(
        name="correctness",
        weight=25,
        ten="checked and sound",
        four="has a real flaw",
        zero="cannot work",
    ),
    Criterion(
        name="long_term",
        weight=20,
        description="cost six months on",
        ten="none",
        four="debt that needs a migration",
        zero="blocks growth",
    ),
    Criterion(
        name="reversibility",
        weight=15,
        ten="a small revert",
        four="a data migration or broken contract",
        zero="permanent",
    ),
    Criterion(name="cost_now", weight=10, ten="trivial", zero="out of all proportion"),
)

Terms = TypeVar("Terms", bound=Frozen)


class Brief(Frozen, Generic[Terms]):
    """What a protocol is given. It has no field for a leaning.

    `options` are in the run's base order. `terms` are the protocol's own settings.
    """

    question: str
    options: tuple[Option, ...]
    terms: Terms
    feature: str = ""
    constraints: tuple[str, ...] = ()
    files: tuple[str, ...] = ()
    criteria: tuple[Criterion, ...] = RUBRIC
    language: Language = "en"

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(option.name for option in self.options)

    def without(self, names: Sequence[str]) -> Self:
        kept = tuple(option for option in self.options if option.name not in names)
        return self.model_copy(update={"options": kept})

    def in_order(self, names: Sequence[str]) -> tuple[Option, ...]:
        by_name = {option.name: option for option in self.options}
        return tuple(by_name[name] for name in names)


def handles(names: Sequence[str]) -> dict[str, str]:
    """A short, distinct handle for each name, for seats, IDs and files. None shows the order."""
    short = {name: slug(name, 24) for name in names}
    taken = list(short.values())
    return {
        name: handle
        if handle and taken.count(handle) == 1
        else f"{handle or 'option'}-{hashlib.sha256(name.encode()).hexdigest()[:4]}"
        for name, handle in short.items()
    }
