"""The sentences that decision.md and the report share."""

from moot.protocols.debate.types import Bout, DebateDetail
from moot.text import plural


def named(name: str) -> str:
    """A name of several words is quoted, or "for in the client" would not read."""
    return f"“{name}”" if " " in name else name


def result_of(bout: Bout) -> str:
    closing = bout.closing
    if closing is None:
        return "no result"
    return f"the hybrid “{closing.chosen}”" if closing.hybrid else named(closing.chosen)


def ending(bout: Bout) -> str:
    """How one bout ended, as a clause."""
    if bout.aborted:
        return bout.aborted
    if bout.ruling:
        return f"neither side yielded in {plural(len(bout.turns), 'turn')}, and a fresh judge ruled"
    last = bout.turns[-1]
    who = f"advocate-{last.side}, for {named(last.option)},"
    if last.hybrid:
        return f"{who} accepted in turn {last.number} the hybrid of turn {last.hybrid.turn}"
    return f"{who} conceded in turn {last.number}"


def reached_by(outcome: str, detail: DebateDetail) -> str:
    first, *swapped = detail.bouts
    how = {"aborted": "Aborted", "order-dependent": "No agreement"}.get(outcome, outcome.title())
    if not swapped:
        return f"{how}: {ending(first)}."
    if outcome == "aborted":
        return f"{how} with the sides swapped: {ending(swapped[0])}."
    if outcome == "order-dependent":
        ways = (
            f"with {named(bout.a)} opening, {result_of(bout)} prevailed" for bout in detail.bouts
        )
        return f"{how}: {'; '.join(ways)}."
    return f"{how}, both ways: {ending(first)}; with the sides swapped, {ending(swapped[0])}."
