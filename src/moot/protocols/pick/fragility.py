"""What could overturn a pick: an unproven attack, a premise, a weight or a ruling."""

from collections.abc import Iterator, Sequence

from moot.protocols.account import Grounds, Point
from moot.protocols.pick.standing import Standing
from moot.protocols.pick.types import PickDetail
from moot.protocols.procedure import Verdict
from moot.text import plural


def to_check(detail: PickDetail, winner: str | None, attacks: Sequence[Standing]) -> list[Standing]:
    """Unproven attacks that would hurt the winner if true, or that cost a rival marks."""
    relied_on = {
        (option, i) for b in detail.ballots for option, ids in b.rests_on.items() for i in ids
    }
    return [
        s
        for s in attacks
        if s.status == "unproven"
        and s.severity != "MINOR"
        and (winner in (None, s.option) or (s.option, s.attack.id) in relied_on)
    ]


def premises(grounds: Grounds | None) -> list[Point]:
    checks = (check for point in (grounds.reasons if grounds else ()) for check in point.checks)
    held = {
        c.place: c for c in checks if c.status == "verified" and dict(c.evidence).get("premise")
    }
    text = "Reopen it if this changes." if len(held) == 1 else "Reopen it if one of these changes."
    return [Point(label="premises", text=text, checks=tuple(held.values()))] if held else []


def reversals(verdict: Verdict[PickDetail]) -> Iterator[Point]:
    detail = verdict.detail
    if verdict.verdict_basis.basis in ("unmeasured", "close") or not detail.cases:
        # That no ruling would change it is no comfort where all rest on one guess.
        yield from [Point(text=str(detail.weight_shift))] if detail.weight_shift else ()
        return
    if len(detail.failed_judges) > detail.seated - len(detail.ballots):
        yield Point(text="The order check's judge failed, so no weight or ruling gives a winner.")
        return
    if not detail.weight_shift and not detail.reversals:
        yield Point(text="No change of one weight, and no single ruling, would alter the result.")
        return
    said = [str(detail.weight_shift or "No change of one weight alters the result.")]
    if detail.reversals:
        first, more = detail.reversals[0], len(detail.reversals) - 1
        ruled = "fatal" if first.fatal else "not fatal"
        then = f"{first.winner} would win" if first.winner else "there would be no winner"
        others = f", and {plural(more, 'other ruling')} could change it too" if more else ""
        said.append(f"Had {first.judge} ruled {first.attack} {ruled}, {then}{others}.")
    else:
        said.append("No single ruling changes it.")
    yield Point(text=" ".join(said))
