"""Code rules options out by the checks. If one is left, a seat only looks for its flaws."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated, Any

from moot.brief import Brief, Frozen, Option
from moot.compare.types import BASE
from moot.evidence.checks import CheckedEvidence, holds
from moot.panel.experiments import CheckResult
from moot.panel.panel import Panel
from moot.panel.reply import Full, Items, Proof, Reply, Words
from moot.panel.seat import FOR_RULING, Answer, InformedSeat
from moot.protocols.basis import VerdictBasis
from moot.protocols.procedure import Verdict

SEAT = "inspector"


def ruled_out(checks: Sequence[CheckResult], names: Sequence[str]) -> tuple[str, ...]:
    """Those that fail a check which another passes. None, if that would leave no option."""
    failing = {
        tree
        for check in checks
        for tree, output in check.outputs.items()
        if not output.passed and passing(check)
    }
    out = tuple(name for name in names if name in failing)
    return out if len(out) < len(names) else ()


def passing(check: CheckResult) -> list[str]:
    return [tree for tree, output in check.outputs.items() if output.passed and tree != BASE]


class FlawReply(Reply):
    what_goes_wrong: Annotated[str, Words(60, small=24)]
    evidence: Proof = ()


class InspectionReply(Reply):
    flaws: Annotated[tuple[FlawReply, ...], Items(0, 3)] = ()
    lacks: Annotated[str, Words(50, may_be_empty=True), Full()] = ""


@dataclass(frozen=True, kw_only=True)
class Inspector(InformedSeat[InspectionReply]):
    template = "inspector.md.j2"
    reply_type = InspectionReply
    dossier_tokens = FOR_RULING

    options: tuple[Option, ...]
    winner: str


class Flaw(Frozen):
    text: str
    checks: tuple[CheckedEvidence, ...] = ()


async def inspect(
    brief: Brief[Any], winner: str, panel: Panel
) -> tuple[Verdict[Any], tuple[Flaw, ...]]:
    """The verdict stands whatever the seat says, and if it fails."""
    context = panel.context(brief)
    seat = Inspector(name=SEAT, bench=0, context=context, options=brief.options, winner=winner)
    answer = await panel.ask(seat)
    if not isinstance(answer, Answer):
        return Verdict("winner", winner, None, VerdictBasis("measured")), ()
    flaws = (
        Flaw(text=f.what_goes_wrong, checks=answer.checked(f.evidence)) for f in answer.reply.flaws
    )
    verdict: Verdict[Any] = Verdict(
        "winner", winner, None, VerdictBasis("measured", lacks=answer.reply.lacks)
    )
    return verdict, tuple(sorted(flaws, key=lambda flaw: not holds(flaw.checks)))
