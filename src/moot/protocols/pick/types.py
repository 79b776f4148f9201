"""What a pick is told, and what it finds."""

from typing import Literal

from pydantic import Field

from moot.brief import Frozen, Option
from moot.evidence.checks import CheckedEvidence
from moot.evidence.measurement import Script
from moot.protocols.basis import StatedBasis
from moot.protocols.weighing import Shift
from moot.sandbox.types import Output

Severity = Literal["FATAL", "MAJOR", "MINOR"]
Status = Literal["stands", "unproven", "fails"]
WentOn = Literal["seat-failed", "differed", "evidence-failed", "order"]


class PickTerms(Frozen):
    """moot sets `candidates`, the number of options that exist as code. `max_options` limits the
    others."""

    max_options: int = Field(4, ge=2, le=6)
    quick: bool = False
    candidates: int = Field(0, ge=0)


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

    `checks` are the evidence under its `reason`, from the statements in `decided_by`. An
    examiner whose experiment decided gives no marks, and names the option in `measured_best`.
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
    measured_best: str | None = None
    decided_by: tuple[str, ...] = ()
    best_points: dict[str, str] = {}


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


class Requirement(Claim):
    """What a seat holds that the task requires.

    Its probes and tests show `met_by` and `unmet_by`. `said_unmet_by` rests on the seat's reading.
    """

    met_by: tuple[str, ...] = ()
    unmet_by: tuple[str, ...] = ()
    said_unmet_by: tuple[str, ...] = ()


class Review(Frozen):
    """The short ballot on candidates. `ranking` has those that the seat would merge, best first.

    `flaws` has an entry for each candidate that has the flaw. `checks` are under its `reason`.
    """

    seat: str
    model: str
    order: tuple[str, ...]
    ranking: tuple[str, ...]
    requirements: tuple[Requirement, ...] = ()
    flaws: tuple[Attack, ...] = ()
    merits: dict[str, str] = {}
    reason: str = ""
    checks: tuple[CheckedEvidence, ...] = ()
    footing: StatedBasis = StatedBasis()


class Finding(Frozen):
    """An unmet requirement or a flaw. It is `shown` if checked evidence backs it."""

    text: str
    kind: Literal["unmet", "major", "minor"]
    found_by: tuple[str, ...]
    shown: bool
    checks: tuple[CheckedEvidence, ...] = ()


class Assessment(Frozen):
    """All the reviews on one option. `findings` come gravest first."""

    name: str
    would_merge: tuple[str, ...]
    findings: tuple[Finding, ...]
    best_point: str = ""


class ProbeResult(Frozen):
    """A script that a seat cited and moot confirmed. `groups` are the trees that printed alike."""

    id: str
    question: str
    script: Script
    outputs: dict[str, Output]
    groups: tuple[tuple[str, ...], ...]


class Trial(Frozen):
    """A probe or one of the asker's checks on a proposed patch, and on the tree that it amends."""

    question: str
    passed: bool
    passed_before: bool
    output: Output


class ProposedPatch(Frozen):
    """An examiner's new option: `diff` is a unified diff against `amends`, a candidate or the base.

    It gets no vote.
    """

    name: str
    description: str
    seat: str
    amends: str
    diff: str
    trials: tuple[Trial, ...] = ()


Settled = Literal[
    "same-choice",  # The deciding seats put one candidate first.
    "alike",  # Their first choices behave alike.
    "more-support",  # The judges differed, and all the ballots together favour one.
    "both-sound",  # The judges differed, and both choices meet every requirement that was tested.
    "none-ready",
    "undecided",
    "shortlist",  # The full pick went on with the `finalists`.
]
Tiebreak = Literal["flaws", "ranks", "size", "content"]


class Selection(Frozen):
    """The examiners' round among candidates. `judges` sat on the `finalists`, if any did.

    `alike` are the others that no probe or test tells from the winner. `tiebreak` is what chose it
    among equals: lighter flaws, higher ranks, the smaller change, or a digest of its content.
    `assessments` come best first.
    """

    settled: Settled
    examiners: tuple[Review, ...] = ()
    judges: tuple[Review, ...] = ()
    finalists: tuple[str, ...] = ()
    alike: tuple[str, ...] = ()
    tiebreak: Tiebreak | None = None
    assessments: tuple[Assessment, ...] = ()
    probes: tuple[ProbeResult, ...] = ()
    patches: tuple[ProposedPatch, ...] = ()


class PickDetail(Frozen):
    """`ballots` are those of the three judges, and `order_checks` those of any further ones.

    `leader` has two votes. It is the winner only if it also passed the order check.

    Where a quick pick's examiners agreed there are no `cases`, and the ballots are theirs. Where it
    went on, their ballots are in `examined`, and `went_on` says why.

    Among candidates, the examiners' round is in `selection`. The other fields are then empty,
    unless it made the shortlist for a full pick.
    """

    cases: tuple[Case, ...] = ()
    ballots: tuple[Ballot, ...] = ()
    order_checks: tuple[Ballot, ...] = ()
    counts: tuple[Count, ...] = ()
    votes: dict[str, int] = {}
    leader: str | None = None
    averages: dict[str, float] = {}
    undefended: tuple[str, ...] = ()
    failed_judges: tuple[str, ...] = ()
    all_fatal: bool = False
    new_options: tuple[Option, ...] = ()
    weight_shift: Shift | None = None
    reversals: tuple[Reversal, ...] = ()
    examined: tuple[Ballot, ...] = ()
    went_on: WentOn | None = None
    selection: Selection | None = None

    @property
    def seated(self) -> int:
        """How many were to vote in the first round."""
        return 3 if self.cases else 2
