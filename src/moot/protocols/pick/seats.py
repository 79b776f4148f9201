"""The advocate, the judge and the examiner: what each may see, and what each replies."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Annotated

from pydantic import Discriminator, Tag

from moot.brief import Criterion, Option
from moot.evidence.checks import Evidence, Experiment, Reference
from moot.panel.reply import (
    Ask,
    Each,
    ForExperiments,
    Full,
    Items,
    Mark,
    OneOf,
    Proof,
    Reply,
    Words,
    asked_as,
)
from moot.panel.seat import FOR_RULING, InformedSeat
from moot.protocols.basis import AskedBasis, StatedBasis
from moot.protocols.pick.types import Case, Severity, Status


class ClaimReply(Reply):
    text: Annotated[str, Words(45, small=24), asked_as("why_it_works")]
    evidence: Proof = ()


class AttackReply(Reply):
    text: Annotated[str, Words(60, small=24), asked_as("what_goes_wrong")]
    evidence: Proof = ()
    severity: Severity


class NewOption(Reply):
    name: Annotated[str, Words(6)]
    description: Annotated[str, Words(70)]


class Plea(Reply):
    claims: Annotated[tuple[ClaimReply, ...], Items(1, 5)]
    weakest_point: Annotated[str, Words(50, small=16)]
    attacks: Annotated[
        dict[str, Annotated[tuple[AttackReply, ...], Items(0, 5, small_least=1)]], Each("rivals")
    ]
    new_option: Annotated[
        NewOption | None, Full(), Ask("null, unless every option fails a stated requirement.")
    ] = None


@dataclass(frozen=True, kw_only=True)
class Advocate(InformedSeat[Plea]):
    template = "advocate.md.j2"
    reply_type = Plea

    options: tuple[Option, ...]
    criteria: tuple[Criterion, ...]
    own: str

    def names(self) -> Mapping[str, Sequence[str]]:
        return {"rivals": [option.name for option in self.options if option.name != self.own]}

    def subjects(self, reply: Plea) -> Iterable[tuple[Sequence[str], Sequence[Evidence]]]:
        yield from (([self.own], claim.evidence) for claim in reply.claims)
        for rival, attacks in reply.attacks.items():
            yield from (([rival], attack.evidence) for attack in attacks)


Hits = Annotated[tuple[Annotated[str, OneOf("options")], ...], Items(0, 6)]


class RulingReply(Reply):
    reason: Annotated[str, Words(40), Full()] = ""
    evidence_supports_it: bool
    said: Annotated[Status, asked_as("ruling")]
    severity: Severity
    hits: Annotated[Hits, Full()] = ()


class FlawReply(AttackReply):
    hits: Annotated[Hits, Items(1, 6)]


class ScoreReply(Reply):
    rests_on: Annotated[tuple[Annotated[str, OneOf("ids")], ...], Items(0, 12), Full()] = ()
    marks: Annotated[dict[str, Mark], Each("criteria")]


class BallotReply(Reply):
    rulings: Annotated[dict[str, RulingReply], Each("attacks")] = {}
    unsupported_claims: Annotated[
        tuple[Annotated[str, OneOf("claims")], ...], Items(0, 30), Full()
    ] = ()
    missed_flaws: Annotated[tuple[FlawReply, ...], Items(0, 3), Full()] = ()
    deciding_reason: Annotated[str, Words(60, small=26)]
    decided_by: Annotated[tuple[Annotated[str, OneOf("ids")], ...], Items(0, 3), Full()] = ()
    scores: Annotated[dict[str, ScoreReply], Each("options")]
    footing: AskedBasis = StatedBasis()


@dataclass(frozen=True, kw_only=True)
class Judge(InformedSeat[BallotReply]):
    """`options`, `cases` and the attacks within each case are all in this judge's order."""

    template = "judge.md.j2"
    reply_type = BallotReply
    dossier_tokens = FOR_RULING

    options: tuple[Option, ...]
    criteria: tuple[Criterion, ...]
    cases: tuple[Case, ...]

    def names(self) -> Mapping[str, Sequence[str]]:
        claims = [claim.id for case in self.cases for claim in case.claims]
        attacks = [attack.id for case in self.cases for attack in case.attacks]
        return {
            "options": [option.name for option in self.options],
            "criteria": [criterion.name for criterion in self.criteria],
            "claims": claims,
            "attacks": attacks,
            "ids": claims + attacks,
        }

    def subjects(self, reply: BallotReply) -> Iterable[tuple[Sequence[str], Sequence[Evidence]]]:
        return [(flaw.hits[:1], flaw.evidence) for flaw in reply.missed_flaws]


class MarksReply(Reply):
    best_point: Annotated[str, Words(20, may_be_empty=True), Full()] = ""
    marks: Annotated[dict[str, Mark], Each("criteria")]


Scores = Annotated[
    Annotated[dict[str, MarksReply], Each("options"), Tag("marks")]
    | Annotated[str, OneOf("options"), ForExperiments(), Tag("name")],
    Discriminator(lambda given: "name" if isinstance(given, str) else "marks"),
]
"""Marks for each option, or the name of the one that a measurement shows to be best."""


class Opinion(Reply):
    flaws: Annotated[
        dict[str, Annotated[tuple[AttackReply, ...], Items(0, 2, small_least=1)]], Each("options")
    ]
    deciding_reason: Annotated[str, Words(60, small=26)]
    evidence: Proof = ()
    scores: Scores
    footing: AskedBasis = StatedBasis()
    new_option: Annotated[NewOption | None, Full()] = None


@dataclass(frozen=True, kw_only=True)
class Examiner(InformedSeat[Opinion]):
    """Advocate and judge in one. `options` are in its own order."""

    template = "examiner.md.j2"
    reply_type = Opinion

    options: tuple[Option, ...]
    criteria: tuple[Criterion, ...]

    def names(self) -> Mapping[str, Sequence[str]]:
        return {
            "options": [option.name for option in self.options],
            "criteria": [criterion.name for criterion in self.criteria],
        }

    def faults(self, reply: Opinion) -> Iterable[str]:
        measured = any(isinstance(piece, Experiment | Reference) for piece in reply.evidence)
        if isinstance(reply.scores, str) and not measured:
            yield "scores: give marks, since your evidence holds no measurement"

    def shortcomings(self, reply: Opinion) -> Iterable[str]:
        if not reply.evidence:
            yield "evidence: give what your reason rests on. A quote from the brief counts."
