"""What a council is told, and what it finds."""

from collections.abc import Callable
from itertools import combinations
from typing import Annotated, Literal, Self

from pydantic import Field, field_validator, model_validator

from moot.brief import Frozen, Option
from moot.evidence.checks import CheckedEvidence
from moot.panel.reply import Full, Reply, Words, asked_as
from moot.protocols.council.roles import KINDS, SEATS, Role, read_role, same
from moot.text import did_you_mean, fold, listing, one_line

Outcome = Literal["converged", "split", "reframe", "needs-context"]
Stance = Literal["recommends", "offers", "rejects-frame", "needs-context"]
_Text = Annotated[str, Field(max_length=10_000)]


class CouncilTerms(Frozen):
    """With no `kind`, it is detected. Each of `roles` is a known name or `name: priority`."""

    kind: str | None = None
    roles: tuple[_Text, ...] = ()
    stakes: _Text = ""
    negotiable: tuple[_Text, ...] = Field((), max_length=200)
    ruled_out: tuple[_Text, ...] = Field((), max_length=200)
    advisors: int = SEATS

    @field_validator("kind")
    @classmethod
    def _known_kind(cls, kind: str | None) -> str | None:
        if kind is None or fold(kind) in KINDS:
            return kind and fold(kind)
        hint = did_you_mean(fold(kind), KINDS) or f" Give {listing(KINDS, 'or')}."
        raise ValueError(f'there is no kind "{one_line(kind)[:60]}".{hint}')

    @field_validator("roles")
    @classmethod
    def _distinct_roles(cls, roles: tuple[str, ...]) -> tuple[str, ...]:
        if len(roles) > SEATS:
            raise ValueError(f"there are {len(roles)}, and a council seats {SEATS}. Drop some")
        for one, other in combinations([read_role(role) for role in roles], 2):
            if same(one, other):
                raise ValueError(
                    f'"{one.name}" and "{other.name}" are the same role. '
                    "Give roles whose priorities conflict"
                )
        return roles

    @field_validator("negotiable", "ruled_out")
    @classmethod
    def _lines(cls, items: tuple[str, ...]) -> tuple[str, ...]:
        return tuple(dict.fromkeys(filter(None, map(one_line, items))))

    @field_validator("advisors")
    @classmethod
    def _one_or_all(cls, advisors: int) -> int:
        if advisors not in (1, SEATS):
            raise ValueError(f"a council seats {SEATS}, or 1 for a single opinion, not {advisors}")
        return advisors

    @model_validator(mode="after")
    def _a_seat_for_each_role(self) -> Self:
        if len(self.roles) > self.advisors:
            raise ValueError(f"a single advisor takes one role, not {len(self.roles)}. Give one")
        return self

    def sealed(self, clean: Callable[[str], str]) -> Self:
        """Advisors read the frame, and people say what they favour when they state the stakes."""
        frame = {
            "stakes": clean(self.stakes),
            "negotiable": [*map(clean, self.negotiable)],
            "ruled_out": [*map(clean, self.ruled_out)],
        }
        return self.model_validate(dict(self) | frame)


class Context(Frozen):
    """What the advisors had to go on: paths, subjects of commits, and what was ruled out."""

    source: tuple[str, ...] = ()
    tests: tuple[str, ...] = ()
    conventions: tuple[str, ...] = ()
    decisions: tuple[str, ...] = ()
    commits: tuple[str, ...] = ()
    ruled_out: tuple[str, ...] = ()
    documents: tuple[str, ...] = ()

    @property
    def empty(self) -> bool:
        return not any(found for _, found in self)


class Opinion(Frozen):
    """One advisor's reply.

    `choice` names the option that it recommends or offers. `instead` is the offered option's
    description, the better question, or the context that it lacks.
    """

    role: Role
    model: str
    order: tuple[str, ...]
    stance: Stance
    choice: str | None = None
    instead: str = ""
    reason: str
    argument: str
    checks: tuple[CheckedEvidence, ...] = ()
    against: str
    reconsider_if: str = ""


class Synthesis(Reply):
    """The limits add up to under 250 words."""

    all_missed: Annotated[str, Words(55, small=24), asked_as("what_all_missed")]
    on_the_choice: Annotated[str, Words(35), asked_as("why_the_choice_is_real_or_false")]
    false_choice: bool
    trade_off: Annotated[str, Words(45, may_be_empty=True), Full()] = ""
    reason: Annotated[str, Words(30), asked_as("main_reason")]
    advice: Annotated[str, Words(50, small=24)]
    departs: Annotated[bool, asked_as("departs_from_all_advisors")]


class CouncilDetail(Frozen):
    """`roles` are all that were to be seated, and `failed` names those that gave no opinion.

    `backing` maps each option that has any to the roles behind it. With nothing to go on, nobody
    is seated. `synthesis` is None then, and if its seat failed.
    """

    kind: str
    roles: tuple[Role, ...]
    context: Context
    opinions: tuple[Opinion, ...] = ()
    failed: tuple[str, ...] = ()
    backing: dict[str, tuple[str, ...]] = {}
    new_options: tuple[Option, ...] = ()
    synthesis: Synthesis | None = None
