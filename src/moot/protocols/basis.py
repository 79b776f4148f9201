"""What a verdict rests on: what deciding seats say of it, and what code makes of that."""

from collections.abc import Sequence
from typing import Annotated, Literal, NamedTuple

from moot.compare.types import BASE
from moot.evidence.checks import CheckedEvidence
from moot.panel.reply import ForCode, Full, Reply, Words

Basis = Literal["measured", "quoted", "unmeasured", "close"]


class StatedBasis(Reply):
    """A part of a deciding seat's reply. The `footing` macro in parts.md.j2 explains it."""

    rests_on: Literal["fact", "estimate", "trade-off"] = "fact"
    turns_on: Annotated[str, Words(50, may_be_empty=True)] = ""
    lacks: Annotated[str, Words(50, may_be_empty=True), ForCode()] = ""


AskedBasis = Annotated[StatedBasis, Full()]
"""The type of a reply's `footing` field, whose default is `StatedBasis()`."""


class Support(NamedTuple):
    """One deciding seat's footing, and the evidence under its deciding point."""

    footing: StatedBasis
    checks: Sequence[CheckedEvidence]


class VerdictBasis(NamedTuple):
    """`turns_on` is the test that would settle it, or what would tip it."""

    basis: Basis | None = None
    turns_on: str = ""
    lacks: str = ""


def sets_apart(check: CheckedEvidence, winner: str | None, rivals: Sequence[str] | None) -> bool:
    """Whether a result tells the winner from one of the `rivals`, and in the winner's favour.

    With `rivals` unknown, any other candidate will do. An option in words has no tree, so a result
    need not tell it from anything.
    """
    shown = {tree.tree for tree in check.measured if tree.holds}
    lacking = {tree.tree for tree in check.measured} - shown
    candidates = {*shown, *lacking, *dict(check.untrue_of)} - {BASE}
    if not candidates or (winner and winner not in candidates):
        return True
    if not winner:
        return bool(shown & candidates and lacking & candidates)
    if rivals is None:
        rivals = sorted(candidates - {winner}) or [BASE]
    if check.subject in rivals and check.subject in candidates:
        return check.subject in shown and winner in lacking
    in_words = set(rivals) - candidates - {BASE}
    return winner in shown and bool(in_words or lacking & set(rivals))


def verdict_basis(
    supports: Sequence[Support], winner: str | None = None, rivals: Sequence[str] | None = None
) -> VerdictBasis:
    """A seat's word can lower the basis. Only checked evidence can raise it.

    `rivals` are the runners-up, where the protocol has any.
    """

    def saying(kind: str) -> list[StatedBasis]:
        return [support.footing for support in supports if support.footing.rests_on == kind]

    def of(basis: Basis, footings: Sequence[StatedBasis] = ()) -> VerdictBasis:
        turns_on = next((footing.turns_on for footing in footings if footing.turns_on), "")
        lacks = next((s.footing.lacks for s in supports if s.footing.lacks), "")
        return VerdictBasis(basis, turns_on, lacks)

    sound = [
        check
        for footing, checks in supports
        for check in checks
        if footing.rests_on == "fact" and check.status == "verified" and not check.detached
        if not check.measured or sets_apart(check, winner, rivals)
    ]
    trade_offs, estimates = saying("trade-off"), saying("estimate")
    if len(trade_offs) * 2 > len(supports):
        return of("close", trade_offs)
    if any(check.measured for check in sound):
        return of("measured")
    if estimates:
        return of("unmeasured", estimates)
    if trade_offs and len(trade_offs) * 2 == len(supports):
        return of("close", trade_offs)
    return of("quoted" if sound else "unmeasured")
