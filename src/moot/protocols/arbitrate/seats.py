"""The expert, in its submission and under cross-examination, the lead, and the tester."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Annotated

from moot.brief import Option
from moot.panel.reply import Ask, Each, Full, Items, Mark, OneOf, Proof, Reply, Words, asked_as
from moot.panel.seat import FOR_RULING, InformedSeat
from moot.protocols.arbitrate.terms import Contract
from moot.protocols.arbitrate.types import ClaimId, Confidence, Kind, Move, Note, Obstacle, Score
from moot.protocols.arbitrate.views import Challenge, ClaimView, ConflictView, ProposalView
from moot.protocols.basis import AskedBasis, StatedBasis
from moot.text import fold

OWN, NEITHER, BOTH = "a proposal of my own", "neither", "both"

Notes = Annotated[tuple[Note, ...], Items(0, 3), Full()]
ProposalNames = Annotated[tuple[Annotated[str, OneOf("proposals")], ...], Items(2, 6)]


class ClaimReply(Reply):
    text: Annotated[str, Words(45, small=24), asked_as("what_is_true")]
    evidence: Proof = ()
    assumptions: Notes = ()
    stated: Annotated[Confidence, asked_as("confidence")]


class CaseReply(Reply):
    case: Annotated[str, Words(35), Full()] = ""
    mark: Mark


class SubmissionReply(Reply):
    claims: Annotated[tuple[ClaimReply, ...], Items(1, 6, small=2)]
    option: Annotated[str, OneOf("choices")] = ""
    plan: Annotated[str, Words(90, small=24), asked_as("what_to_do")]
    short_title: Annotated[str, Words(8, small=6)]
    criteria: Annotated[dict[str, CaseReply], Each("criteria")]
    assumptions: Notes = ()
    trade_offs: Notes = ()
    failure_modes: Annotated[tuple[Note, ...], Items(1, 3)]
    reversibility: Annotated[Note, Full()] = ""
    files_checked: Annotated[tuple[Annotated[str, Words(20)], ...], Items(0, 12), Full()] = ()
    missing_proof: Annotated[str, Words(40, may_be_empty=True), Full()] = ""
    question: Annotated[Note, asked_as("decisive_question")]


@dataclass(frozen=True, kw_only=True)
class Submitter(InformedSeat[SubmissionReply]):
    """`options` are the contract's, in this expert's order."""

    template = "expert.md.j2"
    reply_type = SubmissionReply

    contract: Contract
    expertise: str
    options: tuple[Option, ...]

    def names(self) -> Mapping[str, Sequence[str]]:
        listed = [option.name for option in self.options]
        return {
            "choices": [*listed, OWN] if listed and not self.contract.closed else listed,
            "criteria": [criterion.name for criterion in self.contract.criteria],
        }


class ConflictReply(Reply):
    claim: ClaimId
    opposing_claim: ClaimId
    about: Annotated[Note, asked_as("what_is_disputed")]
    kind: Kind
    constraint: Annotated[Annotated[str, OneOf("constraints")] | None, Full()] = None
    could_change_the_result: bool
    evidence_decides_for: Annotated[ClaimId | None, Full()] = None


class SynthesisReply(Reply):
    parts: ProposalNames
    description: Annotated[str, Words(90)]
    name: Annotated[str, Words(8)]


class SortingReply(Reply):
    beside_the_point: Annotated[tuple[ClaimId, ...], Items(0, 36), Full()] = ()
    duplicates: Annotated[
        tuple[Annotated[tuple[ClaimId, ...], Items(2, 6)], ...], Items(0, 12), Full()
    ] = ()
    conflicts: Annotated[tuple[ConflictReply, ...], Items(0, 8)]
    same_proposals: Annotated[tuple[ProposalNames, ...], Items(0, 3), Full()] = ()
    synthesis: Annotated[
        SynthesisReply | None, Full(), Ask("null, unless your instructions call for one.")
    ] = None


@dataclass(frozen=True, kw_only=True)
class Sorter(InformedSeat[SortingReply]):
    template = "sorter.md.j2"
    reply_type = SortingReply
    dossier_tokens = FOR_RULING

    contract: Contract
    proposals: tuple[ProposalView, ...]
    claims: tuple[ClaimView, ...]

    def names(self) -> Mapping[str, Sequence[str]]:
        return {
            "claims": [claim.id for claim in self.claims],
            "constraints": list(self.contract.constraints),
            "proposals": [proposal.name for proposal in self.proposals],
        }

    def shortcomings(self, reply: SortingReply) -> Iterable[str]:
        if not reply.synthesis or self.contract.closed:
            return
        if fold(reply.synthesis.name) in (fold(proposal.name) for proposal in self.proposals):
            yield "synthesis.name: a proposal already has this name"
        if len(set(reply.synthesis.parts)) < 2:
            yield "synthesis.parts: needs two different proposals"


class DefenceReply(Reply):
    reason: Annotated[str, Words(60, small=24)]
    move: Move
    amended_claim: Annotated[str, Words(45, may_be_empty=True), Full()] = ""
    evidence: Proof = ()
    obstacle: Obstacle | None = None
    confidence: Confidence


class DefencesReply(Reply):
    answers: Annotated[dict[str, DefenceReply], Each("own")]


@dataclass(frozen=True, kw_only=True)
class Witness(InformedSeat[DefencesReply]):
    """An expert under cross-examination. It has no field for an author, a proposal or a mark."""

    template = "witness.md.j2"
    reply_type = DefencesReply
    dossier_tokens = FOR_RULING

    proof: str
    expertise: str
    challenges: tuple[Challenge, ...]

    def names(self) -> Mapping[str, Sequence[str]]:
        return {"own": [challenge.id for challenge in self.challenges]}


class TestReply(Reply):
    claims: Annotated[tuple[ClaimReply, ...], Items(1, 3)]


@dataclass(frozen=True, kw_only=True)
class Tester(InformedSeat[TestReply]):
    """It runs the test that the lead asked for, and is not told how the lead ruled."""

    template = "tester.md.j2"
    reply_type = TestReply

    proposals: tuple[ProposalView, ...]
    test: str


class ResolutionReply(Reply):
    reason: Annotated[str, Words(40), Full()] = ""
    evidence_upholds: Annotated[str, OneOf("sides")]


class BreachReply(Reply):
    proposal: Annotated[str, OneOf("proposals")]
    reason: Annotated[str, Words(45, small=20), asked_as("how_it_breaks_it")]
    claims: Annotated[tuple[ClaimId, ...], Items(0, 3, small_least=1)] = ()
    evidence: Annotated[Proof, Full()] = ()


class RulingReply(Reply):
    beside_the_point: Annotated[tuple[ClaimId, ...], Items(0, 36), Full()] = ()
    findings: Annotated[dict[str, ResolutionReply], Each("disputes")] = {}
    breaches: Annotated[
        dict[str, Annotated[tuple[BreachReply, ...], Items(0, 6)]], Each("constraints")
    ] = {}
    decisive: Annotated[
        tuple[ClaimId, ...], Items(0, 3, small_least=1), asked_as("decisive_claims")
    ] = ()
    reason: Annotated[str, Words(60, small=26), asked_as("deciding_reason")]
    scores: Annotated[dict[str, Score], Each("proposals")]
    defers: Annotated[bool, Full(), asked_as("must_defer")] = False
    next_proof: Annotated[str, Words(50, small=20), asked_as("cheapest_test")]
    footing: AskedBasis = StatedBasis()


@dataclass(frozen=True, kw_only=True)
class Lead(InformedSeat[RulingReply]):
    """`proposals`, `claims` and `conflicts` are all in this ruling's order."""

    template = "lead.md.j2"
    reply_type = RulingReply
    dossier_tokens = FOR_RULING

    contract: Contract
    proposals: tuple[ProposalView, ...]
    claims: tuple[ClaimView, ...]
    conflicts: tuple[ConflictView, ...]

    @property
    def _disputes(self) -> dict[str, tuple[str, str]]:
        return {c.id: c.claims for c in self.conflicts if c.kind == "fact" and c.material}

    def names(self) -> Mapping[str, Sequence[str]]:
        sides = (claim for pair in self._disputes.values() for claim in pair)
        return {
            "proposals": [proposal.name for proposal in self.proposals],
            "criteria": [criterion.name for criterion in self.contract.criteria],
            "constraints": list(self.contract.constraints),
            "claims": [claim.id for claim in self.claims],
            "disputes": list(self._disputes),
            "sides": [NEITHER, BOTH, *dict.fromkeys(sides)],
        }

    def faults(self, reply: RulingReply) -> Iterable[str]:
        for conflict, finding in reply.findings.items():
            sides = [*self._disputes[conflict], NEITHER, BOTH]
            if finding.evidence_upholds not in sides:
                yield f"findings.{conflict}.evidence_upholds: must be one of {sides}"
