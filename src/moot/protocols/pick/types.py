"""What a pick is told, and what it finds."""

from typing import Literal

from pydantic import Field

from moot.brief import Frozen, Option
from moot.evidence.checks import CheckedEvidence
from moot.protocols.basis import StatedBasis
from moot.protocols.weighing import Shift

Severity = Literal["FATAL", "MAJOR", "MINOR"]
Status = Literal["stands", "unproven", "fails"]
WentOn = Literal["seat-failed", "differed", "evidence-failed", "order"]


class PickTerms(Frozen):
    max_options: int = Field(4, ge=2, le=6)
    quick: bool = False


class Claim(Frozen):
    id: str
    text: str
    checks: tuple[CheckedEvidence, ...] = ()


class Attack(Claim):
    """`severity` is the advocate's own view. Only a judge's counts."""

    target: str
    severity: Severity


class Case(Frozen):
    """An advocate's report, as the judges get it."""

    option: str
    claims: tuple[Claim, ...]
    weakest_point: str
    attacks: tuple[Attack, ...]


class Ruling(Frozen):
    """A judge on one attack, or on a flaw of its own.

    `said` is the judge's word. `status` is what counts, once the evidence is taken into account.
    """

    attack: str
    said: Status
    status: Status
    severity: Severity
    hits: tuple[str, ...]
    reason: str = ""


class Ballot(Frozen):
    """`marks[option][criterion]`. `flaws` are those that the judge added.

    `checks` are the evidence under its `reason`.
    """

    judge: str
    model: str
    order: tuple[str, ...]
    rulings: tuple[Ruling, ...]
    marks: dict[str, dict[str, int]]
    reason: str = ""
    flaws: tuple[Attack, ...] = ()
    unsupported_claims: tuple[str, ...] = ()
    rests_on: dict[str, tuple[str, ...]] = {}
    checks: tuple[CheckedEvidence, ...] = ()
    footing: StatedBasis = StatedBasis()


class Count(Frozen):
    """One ballot, counted. `vote` is None for an exact tie."""

    judge: str
    totals: dict[str, float]
    fatal: tuple[str, ...]
    vote: str | None


class Reversal(Frozen):
    """With this one ruling the other way, the result becomes `winner`."""

    judge: str
    attack: str
    fatal: bool
    winner: str | None


class PickDetail(Frozen):
    """`ballots` are those of the three judges, and `order_checks` those of any further ones.

    `leader` has two votes. It is the winner only if it also passed the order check.

    Where a quick pick's examiners agreed there are no `cases`, and the ballots are theirs. Where it
    went on, their ballots are in `examined`, and `went_on` says why.
    """

    cases: tuple[Case, ...]
    ballots: tuple[Ballot, ...]
    order_checks: tuple[Ballot, ...]
    counts: tuple[Count, ...]
    votes: dict[str, int]
    leader: str | None
    averages: dict[str, float]
    undefended: tuple[str, ...]
    failed_judges: tuple[str, ...]
    all_fatal: bool
    new_options: tuple[Option, ...]
    weight_shift: Shift | None
    reversals: tuple[Reversal, ...]
    examined: tuple[Ballot, ...] = ()
    went_on: WentOn | None = None

    @property
    def seated(self) -> int:
        """How many were to vote in the first round."""
        return 3 if self.cases else 2
