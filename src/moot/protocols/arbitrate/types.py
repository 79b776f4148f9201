"""What an arbitration finds."""

from typing import Annotated, Literal

from moot.brief import Frozen, Option
from moot.evidence.checks import CheckedEvidence, holds
from moot.panel.reply import Each, Full, Items, Mark, OneOf, Reply, Words, asked_as
from moot.protocols.arbitrate.terms import ArbitrateTerms as ArbitrateTerms
from moot.protocols.arbitrate.terms import Contract, Expert
from moot.protocols.basis import StatedBasis
from moot.protocols.weighing import Shift

Confidence = Literal["low", "medium", "high"]
Kind = Literal["fact", "value"]
Move = Literal["cannot", "add proof", "amend", "stand firm"]
Obstacle = Literal["needs an experiment", "no such artifact", "no access"]
Deferral = Literal["too-close", "order-dependent", "all-ruled-out", "unproven", "unconfirmed"]

Note = Annotated[str, Words(35, small=16)]
ClaimId = Annotated[str, OneOf("claims")]


class Proposal(Option):
    """A listed option, an expert's own proposal, or the lead's synthesis of `parts`.

    `also` keeps the other names and wordings of one that was proposed more than once.
    """

    origin: Literal["listed", "expert", "synthesis"]
    also: tuple[Option, ...] = ()
    parts: tuple[str, ...] = ()


class Submission(Frozen):
    """An expert's blind report. Its claims are in the ledger, and `cases` are by criterion.

    `unconfirmed` is the part of `checked` that the journal does not show it to have seen.
    `changed` lists files that changed while a host's agent held the seat.
    """

    expert: str
    proposal: str
    plan: str
    cases: dict[str, str]
    marks: dict[str, int]
    assumptions: tuple[str, ...]
    trade_offs: tuple[str, ...]
    failure_modes: tuple[str, ...]
    reversibility: str
    checked: tuple[str, ...]
    unconfirmed: tuple[str, ...]
    missing_proof: str
    question: str
    changed: tuple[str, ...] = ()


class Defence(Frozen):
    """An expert's one answer in cross-examination, with the claim as it stood before.

    `obstacle` classes the failure, should the claim prove a blocker.
    """

    move: Move
    reason: str
    checks: tuple[CheckedEvidence, ...]
    obstacle: Obstacle
    of_fact: bool
    first_text: str
    first_checks: tuple[CheckedEvidence, ...]
    first_proved: bool


class Statement(Frozen):
    """A claim in one expert's words. `confidence` is `stated`, as far as the evidence allows.

    `beside_the_point` is the lead's finding that the evidence, though real, does not show it.
    """

    expert: str
    text: str
    checks: tuple[CheckedEvidence, ...] = ()
    stated: Confidence
    confidence: Confidence = "low"
    assumptions: tuple[str, ...] = ()
    beside_the_point: bool = False
    defence: Defence | None = None

    @property
    def proved(self) -> bool:
        return holds(self.checks) and not self.beside_the_point

    @property
    def verified(self) -> bool:
        return self.proved and all(check.status == "verified" for check in self.checks)


class Blocker(Frozen):
    """`tried` is where both proofs looked, and so where the next one must not."""

    obstacle: Obstacle
    tried: tuple[str, ...]


class Entry(Frozen):
    """One claim of the ledger, in every wording that it was made in, the best proved first.

    `dissent` has the IDs of the claims that conflict with it.
    """

    id: str
    statements: tuple[Statement, ...]
    dissent: tuple[str, ...] = ()
    blocker: Blocker | None = None

    @property
    def best(self) -> Statement:
        return self.statements[0]

    @property
    def experts(self) -> tuple[str, ...]:
        return tuple(sorted({statement.expert for statement in self.statements}))


class Conflict(Frozen):
    """Two claims that cannot both stand. `decided_for` is the one that evidence already proves."""

    id: str
    claims: tuple[str, str]
    about: str
    kind: Kind
    constraint: str | None
    material: bool
    decided_for: str | None = None

    @property
    def examined(self) -> bool:
        return self.material and not self.decided_for

    def other(self, claim: str) -> str:
        return self.claims[claim == self.claims[0]]


class Resolution(Frozen):
    """The lead on a conflict of fact. `upheld` is the claim that it `said`, if that is proved.

    With `both`, it found that the two claims can be true together.
    """

    conflict: str
    said: str | None
    upheld: str | None = None
    reason: str = ""
    both: bool = False


class Breach(Frozen):
    """The lead's view that a proposal breaks a hard constraint. It `stands` only on evidence."""

    proposal: str
    constraint: str
    reason: str
    claims: tuple[str, ...] = ()
    checks: tuple[CheckedEvidence, ...] = ()
    stands: bool = False


class Score(Reply):
    claims_for: Annotated[tuple[ClaimId, ...], Items(0, 6), Full()] = ()
    claims_against: Annotated[tuple[ClaimId, ...], Items(0, 6), Full()] = ()
    weakness: Annotated[Note, Full(), asked_as("main_weakness")] = ""
    marks: Annotated[dict[str, Mark], Each("criteria")]


class Ruling(Frozen):
    """One of the lead's two rulings. `scores` are in the order in which it saw the proposals."""

    seat: str
    scores: dict[str, Score]
    findings: tuple[Resolution, ...] = ()
    breaches: tuple[Breach, ...] = ()
    beside_the_point: tuple[str, ...] = ()
    decisive: tuple[str, ...] = ()
    reason: str = ""
    defers: bool = False
    next_proof: str = ""
    footing: StatedBasis = StatedBasis()


class Count(Frozen):
    """One ruling, weighed. It has a `choice` or a `deferral`. `finalists` are the best two left."""

    seat: str
    totals: dict[str, float]
    ruled_out: tuple[str, ...]
    finalists: tuple[str, ...]
    choice: str | None
    deferral: Deferral | None


class Reversal(Frozen):
    """Had `seat` done what `instead` says, the result would be `winner`."""

    seat: str
    instead: str
    winner: str | None


class ArbitrateDetail(Frozen):
    """`withheld` has the files kept from each expert, and `waves` the experts that sat together.

    `unanswered` lists the experts whose seat in the cross-examination failed. `tested` is
    the test that a first pair of rulings asked for, if it was run before `rulings` were made.
    """

    contract: Contract
    experts: tuple[Expert, ...]
    withheld: dict[str, tuple[str, ...]]
    waves: tuple[tuple[str, ...], ...]
    submissions: tuple[Submission, ...]
    proposals: tuple[Proposal, ...]
    ledger: tuple[Entry, ...]
    conflicts: tuple[Conflict, ...]
    unanswered: tuple[str, ...]
    rulings: tuple[Ruling, ...]
    counts: tuple[Count, ...]
    averages: dict[str, float]
    deferral: Deferral | None
    weight_shift: Shift | None
    mark_shift: Reversal | None
    reversals: tuple[Reversal, ...]
    tested: str = ""
