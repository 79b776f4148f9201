"""The seat that reviews candidates, as an examiner or a judge, and its reply as a `Review`."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Annotated, Literal

from moot.brief import Criterion, Option
from moot.compare.types import BASE
from moot.evidence.checks import Evidence
from moot.panel.reply import ForExperiments, Full, Items, OneOf, Proof, Reply, Words, asked_as
from moot.panel.seat import Answer, InformedSeat
from moot.protocols.basis import AskedBasis, StatedBasis
from moot.protocols.pick.types import Assessment, Attack, ProbeResult, Requirement, Review

MOST_OPTIONS = 30
FOR_EXAMINING, FOR_JUDGING = 3_000, 1_500
"""Tokens of dossier. The diffs show much of the code already."""

Names = Annotated[tuple[Annotated[str, OneOf("options")], ...], Items(0, MOST_OPTIONS)]


class RequirementReply(Reply):
    requirement: Annotated[str, Words(40)]
    evidence: Proof = ()
    evidence_shows: Literal["met", "broken"] = "met"
    also_broken_by: Names = ()


class FlawReply(Reply):
    options: Annotated[Names, Items(1, MOST_OPTIONS)]
    text: Annotated[str, Words(50), asked_as("what_goes_wrong")]
    severity: Literal["MAJOR", "MINOR"]
    evidence: Proof = ()


class MeritReply(Reply):
    options: Annotated[Names, Items(1, MOST_OPTIONS)]
    best_point: Annotated[str, Words(25)]


class PatchReply(Reply):
    description: Annotated[str, Words(70)]
    amends: Annotated[str, OneOf("trees")]
    files: Annotated[tuple[Annotated[str, Words(20)], ...], Items(1, 12)]


class ReviewReply(Reply):
    requirements: Annotated[tuple[RequirementReply, ...], Items(0, 6), Full()] = ()
    would_merge: Annotated[Names, Items(0, MOST_OPTIONS, small_least=1)]
    flaws: Annotated[tuple[FlawReply, ...], Items(0, 5), Full()] = ()
    merits: Annotated[tuple[MeritReply, ...], Items(0, 3), Full()] = ()
    deciding_reason: Annotated[str, Words(70, small=26)]
    evidence: Proof = ()
    footing: AskedBasis = StatedBasis()
    patch: Annotated[PatchReply | None, Full(), ForExperiments()] = None


@dataclass(frozen=True, kw_only=True)
class Reviewer(InformedSeat[ReviewReply]):
    """`options` are in its own order. `criteria` are the asker's own, if there are any.

    A judge of the `final` gets what the examiners found, and nothing of how they ranked.
    """

    template = "reviewer.md.j2"
    reply_type = ReviewReply

    options: tuple[Option, ...]
    criteria: tuple[Criterion, ...] = ()
    final: bool = False
    requirements: tuple[str, ...] = ()
    findings: tuple[Assessment, ...] = ()
    probes: tuple[ProbeResult, ...] = ()

    @property
    def dossier_tokens(self) -> int:
        return FOR_JUDGING if self.final else FOR_EXAMINING

    def names(self) -> Mapping[str, Sequence[str]]:
        options = [option.name for option in self.options]
        code = {option.name for option in self.context.code}
        trees = [] if self.final else [*(name for name in options if name in code), BASE]
        return {"options": options, "trees": trees}

    def faults(self, reply: ReviewReply) -> Iterable[str]:
        if len(set(reply.would_merge)) < len(reply.would_merge):
            yield "would_merge: names an option twice"

    def shortcomings(self, reply: ReviewReply) -> Iterable[str]:
        if not reply.evidence:
            yield "evidence: give what your reason rests on."

    def subjects(self, reply: ReviewReply) -> Iterable[tuple[Sequence[str], Sequence[Evidence]]]:
        return [(flaw.options, flaw.evidence) for flaw in reply.flaws]

    def edited(self, reply: ReviewReply) -> tuple[str, Sequence[str]] | None:
        return (reply.patch.amends, reply.patch.files) if reply.patch else None


def file_review(seat: Reviewer, answer: Answer[ReviewReply]) -> Review:
    reply, order = answer.reply, tuple(option.name for option in seat.options)
    flaws = (
        answer.filed(Attack, flaw, about=name, id=f"{seat.name}.flaw.{number}", target=name)
        for number, flaw in enumerate(reply.flaws, 1)
        for name in dict.fromkeys(flaw.options)
    )
    return Review(
        seat=seat.name,
        model=answer.model,
        order=order,
        ranking=reply.would_merge,
        requirements=tuple(
            _requirement(f"{seat.name}.requirement.{number}", stated, answer, order)
            for number, stated in enumerate(reply.requirements, 1)
        ),
        flaws=tuple(flaws),
        merits={name: merit.best_point for merit in reply.merits for name in merit.options},
        reason=reply.deciding_reason,
        checks=answer.checked(reply.evidence),
        footing=reply.footing,
    )


def _requirement(
    label: str, stated: RequirementReply, answer: Answer[ReviewReply], names: Sequence[str]
) -> Requirement:
    """Code reads from the results who meets it. A run that moot stopped counts for nobody."""
    checks = answer.checked(stated.evidence)
    results = [
        tree
        for check in checks
        if check.status == "verified" and not check.detached
        for tree in check.measured
        if not tree.output.stopped
    ]
    unmet = {tree.tree for tree in results if tree.holds == (stated.evidence_shows == "broken")}
    met = {tree.tree for tree in results} - unmet
    trees = (*sorted(names), BASE)
    return Requirement(
        id=label,
        text=stated.requirement,
        checks=checks,
        met_by=tuple(tree for tree in trees if tree in met),
        unmet_by=tuple(tree for tree in trees if tree in unmet),
        said_unmet_by=tuple(sorted(set(stated.also_broken_by) - unmet)),
    )
