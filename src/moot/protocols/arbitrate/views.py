"""Proposals, claims and conflicts as a seat gets them. No type here has a field for an author."""

from collections.abc import Iterable, Sequence

from moot.brief import Frozen
from moot.evidence.checks import CheckedEvidence
from moot.protocols.arbitrate.terms import Expert
from moot.protocols.arbitrate.types import (
    Blocker,
    Confidence,
    Conflict,
    Entry,
    Kind,
    Move,
    Proposal,
    Statement,
    Submission,
)
from moot.redact.exhibits import withholds


class ProposalView(Frozen):
    """What its proposers wrote is pooled and sorted. Their own marks are left out."""

    name: str
    wordings: tuple[str, ...]
    parts: tuple[str, ...]
    cautions: tuple[str, ...]


class Wording(Frozen):
    """`withheld` counts the pieces of evidence that lie in files kept from the reader."""

    text: str
    checks: tuple[CheckedEvidence, ...]
    withheld: int = 0
    amended_from: str = ""


class Answered(Frozen):
    move: Move
    reason: str


class ClaimView(Frozen):
    id: str
    wordings: tuple[Wording, ...]
    confidence: Confidence
    assumptions: tuple[str, ...]
    answers: tuple[Answered, ...]
    blocker: Blocker | None


class ConflictView(Frozen):
    """`heads` counts the experts on each side, for a conflict of value alone."""

    id: str
    claims: tuple[str, str]
    kind: Kind
    material: bool
    heads: tuple[int, int] | None


class Challenge(Frozen):
    """An expert's own claim, and the claims that oppose it."""

    id: str
    own: Wording
    beside_the_point: bool
    opposing: tuple[Wording, ...]


def proposal_view(proposal: Proposal, submissions: Sequence[Submission]) -> ProposalView:
    backing = [s for s in submissions if s.proposal == proposal.name]
    wordings = [proposal.description, *sorted(s.plan for s in backing)]
    return ProposalView(
        name=proposal.name,
        wordings=tuple(dict.fromkeys(filter(None, wordings))),
        parts=proposal.parts,
        cautions=tuple(sorted({caution for s in backing for caution in _cautions(s)})),
    )


def _cautions(submission: Submission) -> Iterable[str]:
    for label, texts in (
        ("Assumes", submission.assumptions),
        ("Gives up", submission.trade_offs),
        ("Fails if", submission.failure_modes),
        ("To undo", [submission.reversibility]),
        ("Unproven", [submission.missing_proof]),
    ):
        yield from (f"{label}: {text}" for text in texts if text)


def _wording(statement: Statement, globs: Sequence[str] = ()) -> Wording:
    hidden = withholds(globs)
    checks = tuple(check for check in statement.checks if not (check.path and hidden(check.path)))
    amended = statement.defence if statement.defence and statement.defence.move == "amend" else None
    return Wording(
        text=statement.text,
        checks=checks,
        withheld=len(statement.checks) - len(checks),
        amended_from=amended.first_text if amended else "",
    )


def claim_view(entry: Entry) -> ClaimView:
    """Equal statements show once, so that repeating a claim adds nothing to it."""
    defences = (s.defence for s in entry.statements if s.defence)
    return ClaimView(
        id=entry.id,
        wordings=tuple(dict.fromkeys(map(_wording, entry.statements))),
        confidence=entry.best.confidence,
        assumptions=tuple(sorted({a for s in entry.statements for a in s.assumptions})),
        answers=tuple(dict.fromkeys(Answered(move=d.move, reason=d.reason) for d in defences)),
        blocker=entry.blocker,
    )


def conflict_view(conflict: Conflict, ledger: Sequence[Entry], step: int) -> ConflictView:
    first, second = conflict.claims[::step]
    heads = {entry.id: len(entry.experts) for entry in ledger}
    return ConflictView(
        id=conflict.id,
        claims=(first, second),
        kind=conflict.kind,
        material=conflict.material,
        heads=(heads[first], heads[second]) if conflict.kind == "value" else None,
    )


def challenges(
    expert: Expert, ledger: Sequence[Entry], conflicts: Sequence[Conflict]
) -> tuple[Challenge, ...]:
    """What one expert must answer. Files withheld from it stay withheld."""
    by_id, found = {entry.id: entry for entry in ledger}, []
    for entry in ledger:
        own = next((s for s in entry.statements if s.expert == expert.name), None)
        rivals = [c.other(entry.id) for c in conflicts if c.examined and entry.id in c.claims]
        if own and rivals:
            found.append(
                Challenge(
                    id=entry.id,
                    own=_wording(own, expert.withheld),
                    beside_the_point=own.beside_the_point,
                    opposing=tuple(_wording(by_id[i].best, expert.withheld) for i in rivals),
                )
            )
    return tuple(found)
