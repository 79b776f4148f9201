"""Reply types, and the limits that annotate their fields.

A reply type is static. What varies by seat (names, their order, the tier) is a `Form`. One
annotation gives both the JSON schema that the model sees and the validation that code applies:

    class Ballot(Reply):
        reason: Annotated[str, Words(40), Ask("One sentence.")]
        marks: Annotated[dict[str, Mark], Each("options")]

Limits apply only when a reply first arrives. A journalled reply is read without a form, so it
still opens after a limit has changed.
"""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Annotated, Any, TypeVar

from pydantic import BaseModel, ConfigDict, Field, GetCoreSchemaHandler
from pydantic.fields import FieldInfo
from pydantic_core import core_schema

from moot.brief import Frozen
from moot.evidence.checks import Evidence, Offer
from moot.text import fold, printable

T = TypeVar("T")
WORD_MARKS = {"cannot work": 0, "poor": 3, "fair": 5, "good": 8, "excellent": 10}
"""Small models mark only 0 or 10 when given numbers, so they are given words."""


class Reply(Frozen):
    """A seat's typed reply, or a part of one. Fields that a model adds are dropped."""

    model_config = ConfigDict(extra="ignore", validate_by_name=True)


def asked_as(name: str) -> Any:
    """A model writes better under a name that says what to write. Results keep the short one."""
    return Field(validation_alias=name)


def asked_fields(reply: type[BaseModel]) -> dict[str, FieldInfo]:
    """By the names that a model writes."""
    return {str(f.validation_alias or name): f for name, f in reply.model_fields.items()}


def found_in(value: object, kind: type[T]) -> Iterator[T]:
    """Each part of this type, at any depth of a reply or a result."""
    if isinstance(value, kind):
        yield value
    elif isinstance(value, BaseModel):
        yield from found_in(dict(value), kind)
    elif isinstance(value, dict | tuple):
        for part in value.values() if isinstance(value, dict) else value:
            yield from found_in(part, kind)


@dataclass(frozen=True)
class Form:
    """`names` holds each set of names or IDs that the reply refers to, in the seat's order."""

    names: Mapping[str, Sequence[str]]
    offer: Offer = field(default_factory=Offer)

    @property
    def small(self) -> bool:
        return self.offer.small


@dataclass(frozen=True)
class Ask:
    """The field's description in the schema."""

    text: str


@dataclass(frozen=True)
class Full:
    """A small model is not asked for this field, which therefore needs a default."""


@dataclass(frozen=True)
class ForCode:
    """Asked only where some options exist as code. The field needs a default."""


@dataclass(frozen=True)
class ForExperiments:
    """Asked only where the seat may run commands. A field that has it needs a default."""


class Limit:
    """An annotation that validates a field against the seat's form."""

    def check(self, value: Any, form: Form) -> Any:
        raise NotImplementedError

    def __get_pydantic_core_schema__(
        self, source: Any, handler: GetCoreSchemaHandler
    ) -> core_schema.CoreSchema:
        return core_schema.with_info_after_validator_function(self._validate, handler(source))

    def _validate(self, value: Any, info: core_schema.ValidationInfo) -> Any:
        return self.check(value, info.context) if isinstance(info.context, Form) else value


@dataclass(frozen=True)
class Words(Limit):
    """Text of at most `most` words. A small model is held to about `small`."""

    most: int
    small: int = 20
    may_be_empty: bool = False

    def characters(self, form: Form) -> int:
        return min(self.most, self.small) * 7 if form.small else self.most * 10

    def check(self, value: str, form: Form) -> str:
        text = printable(value).strip()
        if form.small and len(value) == self.characters(form):
            text = _whole_sentences(text, self.most)
        words = len(text.split())
        if not words and not self.may_be_empty:
            raise ValueError("must not be empty")
        if words > self.most:
            raise ValueError(f"has {words} words, and the limit is {self.most}")
        if len(text) > self.most * 40:
            raise ValueError(f"has {len(text)} characters, and the limit is {self.most * 10}")
        return text


def _whole_sentences(text: str, most: int) -> str:
    """A grammar stops a small model at the cap, in mid-word. Keep what it finished."""
    text = " ".join(text.split()[:most])
    if ended := re.match(r".{20,}[.!?](?= |$)", text):
        return ended[0]
    return text.rsplit(" ", 1)[0] + "…"


@dataclass(frozen=True)
class Items(Limit):
    """A tuple of `least` to `most` items.

    A small model is asked for at most `small`. Given the choice it writes none, which
    `small_least` prevents.
    """

    least: int
    most: int
    small: int = 1
    small_least: int = 0

    def check(self, value: tuple[Any, ...], form: Form) -> tuple[Any, ...]:
        if not self.least <= len(value) <= self.most:
            raise ValueError(f"has {len(value)} items, and needs {self.least} to {self.most}")
        return value


def _known(name: str, names: Sequence[str]) -> str:
    for known in (name, *(n for n in names if fold(n) == fold(name))):
        if known in names:
            return known
    raise ValueError(f"{name!r} is not one of {list(names)}")


@dataclass(frozen=True)
class OneOf(Limit):
    """One of the form's names under `key`. With none there, the field is left out of the schema."""

    key: str

    def check(self, value: str, form: Form) -> str:
        return _known(value, form.names[self.key])


@dataclass(frozen=True)
class Each(Limit):
    """A dict with exactly one entry for each of the form's names under `key`, in their order."""

    key: str

    def check(self, value: dict[str, Any], form: Form) -> dict[str, Any]:
        names = form.names[self.key]
        given = {_known(name, names): item for name, item in value.items()}
        if missing := [name for name in names if name not in given]:
            raise ValueError(f"lacks an entry for {missing}")
        return {name: given[name] for name in names}


def unanswered(reply: Reply, sets: Mapping[str, Sequence[str]]) -> Iterator[str]:
    """A `OneOf` or `Each` field may be left out only where the seat has no names for it."""
    for (name, asked), (_, value) in zip(asked_fields(type(reply)).items(), reply, strict=True):
        for limit in asked.metadata:
            if isinstance(limit, OneOf | Each) and not value and (names := sets.get(limit.key)):
                fault = "must be one of" if isinstance(limit, OneOf) else "lacks an entry for"
                yield f"{name}: {fault} {list(names)}"


@dataclass(frozen=True)
class Scale(Limit):
    """A whole number from 0 to 10. `"9"` is read as 9; `"N/A"` goes back for repair."""

    def __get_pydantic_core_schema__(
        self, source: Any, handler: GetCoreSchemaHandler
    ) -> core_schema.CoreSchema:
        number = core_schema.int_schema(ge=0, le=10)
        return core_schema.with_info_before_validator_function(self._validate, number)

    def check(self, value: Any, form: Form) -> Any:
        if isinstance(value, bool):
            raise ValueError("must be a whole number from 0 to 10")
        return WORD_MARKS.get(value, value) if form.small and isinstance(value, str) else value


Mark = Annotated[int, Scale()]
Proof = Annotated[tuple[Evidence, ...], Items(0, 3, small_least=1)]
"""The evidence for one claim. The panel checks every piece: see `Answer.checked`."""
