"""The proposer, before and in the round: what it may see, and what it replies."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Annotated, Any

from moot.brief import Language, Option
from moot.panel.reply import Each, Full, Items, OneOf, Proof, Reply, Words, asked_as
from moot.panel.seat import FOR_RULING, Answer, InformedSeat, R
from moot.protocols.basis import AskedBasis, StatedBasis
from moot.protocols.consult.tally import finding_id
from moot.protocols.consult.types import Domain, Finding, Proposed, StanceReply
from moot.text import one_line

LEAST_FINDINGS = 3
NEITHER = "Neither"

Reason = Annotated[str, Words(35), asked_as("reason_for_choice")]
Chosen = Annotated[str, OneOf("options"), asked_as("choice")]


class FindingReply(Reply):
    area: Annotated[str, Words(4)]
    claim: Annotated[str, Words(35, small=20)]
    evidence: Proof = ()
    favours: Annotated[str, OneOf("sides")]


class Proposal(Reply):
    findings: Annotated[tuple[FindingReply, ...], Items(LEAST_FINDINGS, 6)]
    reason: Reason
    option: Chosen
    none_works: Annotated[bool, Full()] = False
    footing: AskedBasis = StatedBasis()

    @property
    def thin(self) -> bool:
        """A finding given twice counts once."""
        return len({finding_id(f.area, f.claim) for f in self.findings}) < LEAST_FINDINGS


@dataclass(frozen=True, kw_only=True)
class _Expert(InformedSeat[R]):
    options: tuple[Option, ...]
    own: str
    domain: Domain
    language: Language


@dataclass(frozen=True, kw_only=True)
class Proposer(_Expert[Proposal]):
    template = "proposer.md.j2"
    reply_type = Proposal

    def names(self) -> Mapping[str, Sequence[str]]:
        options = [option.name for option in self.options]
        return {"options": options, "sides": list(dict.fromkeys([*options, NEITHER]))}

    def shortcomings(self, reply: Proposal) -> Iterable[str]:
        if reply.thin:
            yield f"findings: repeats itself, and needs {LEAST_FINDINGS} different findings"

    def as_reviewer(self, name: str, findings: tuple[Finding, ...]) -> "Reviewer":
        same: dict[str, Any] = vars(self) | {"name": name}
        return Reviewer(**same, findings=findings)

    def proposed(self, answer: Answer[Proposal]) -> Iterator[Proposed]:
        for found in answer.reply.findings:
            yield Proposed(
                by=self.own,
                area=one_line(found.area),
                claim=one_line(found.claim),
                favours=found.favours if found.favours in self.names()["options"] else None,
                checks=answer.checked(found.evidence),
            )


class Review(Reply):
    stances: Annotated[dict[str, StanceReply], Each("findings")] = {}
    reason: Reason
    option: Chosen
    none_works: Annotated[bool, Full()] = False
    footing: AskedBasis = StatedBasis()


@dataclass(frozen=True, kw_only=True)
class Reviewer(_Expert[Review]):
    """A proposer in the round. It sees the others' findings, and never what they would choose."""

    template = "review.md.j2"
    reply_type = Review
    dossier_tokens = FOR_RULING

    findings: tuple[Finding, ...]

    def names(self) -> Mapping[str, Sequence[str]]:
        asked = [f.id for f in self.findings if self.own not in f.by and f.status != "rejected"]
        return {"options": [option.name for option in self.options], "findings": asked}
