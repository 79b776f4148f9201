"""What is left for seats once the tests have spoken. If they name a winner, one looks for flaws."""

from dataclasses import dataclass
from typing import Annotated, Any, TypeVar

from moot.brief import Brief, Frozen, Option
from moot.compare.types import Matrix
from moot.evidence.checks import CheckedEvidence, holds
from moot.panel.panel import Panel
from moot.panel.reply import Full, Items, Proof, Reply, Words, asked_as
from moot.panel.seat import FOR_RULING, InformedSeat
from moot.protocols.basis import VerdictBasis
from moot.protocols.procedure import Verdict

B = TypeVar("B", bound=Brief[Any])
SEAT = "inspector"
NOTHING = Option(name="Merge nothing", description="Keep the base as it is.")


def remaining(brief: B, matrix: Matrix | None, protocol: str) -> B:
    """The options that the tests left. A lone one is held against merging nothing, which a pick's
    seats can always choose."""
    left = brief.without(matrix.out) if matrix else brief
    if matrix and len(left.options) == 1 and protocol != "pick":
        return left.model_copy(update={"options": (*left.options, NOTHING)})
    return left


def seats(brief: Brief[Any], matrix: Matrix | None, *, small: bool) -> list[str] | None:
    """Those that sit in the protocol's place, or None if the protocol runs.

    A small model cannot tell whether a lone candidate does the task, so nobody is asked.
    """
    if not matrix or len(brief.without(matrix.out).options) > 1:
        return None
    return [SEAT] if matrix.winner else [] if small else None


class FlawReply(Reply):
    text: Annotated[str, Words(60, small=24), asked_as("what_goes_wrong")]
    evidence: Proof = ()
    fatal: Annotated[bool, Full()] = False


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
    """It is `fatal` only if its evidence holds."""

    text: str
    checks: tuple[CheckedEvidence, ...] = ()
    fatal: bool = False


def by_tests(matrix: Matrix | None, lacks: str = "") -> Verdict[Any]:
    if matrix and matrix.winner:
        return Verdict("winner", matrix.winner, None, VerdictBasis("measured", lacks=lacks))
    return Verdict("undecided", None, None)


async def inspect(
    brief: Brief[Any], matrix: Matrix | None, panel: Panel
) -> tuple[Verdict[Any], tuple[Flaw, ...]]:
    """The tests' verdict stands unless the seat proves a fatal flaw."""
    if not (matrix and matrix.winner):
        return by_tests(matrix), ()
    context, winner = panel.context(brief), matrix.winner
    answer = await panel.ask(
        Inspector(name=SEAT, bench=0, context=context, options=brief.options, winner=winner)
    )
    if not answer:
        return by_tests(matrix), ()
    flaws = [
        answer.filed(Flaw, flaw, fatal=flaw.fatal and holds(answer.checked(flaw.evidence)))
        for flaw in answer.reply.flaws
    ]
    flaws.sort(key=lambda flaw: (not flaw.fatal, not holds(flaw.checks)))
    if flaws and flaws[0].fatal:
        return Verdict("none-ready", None, None), tuple(flaws)
    return by_tests(matrix, answer.reply.lacks), tuple(flaws)
