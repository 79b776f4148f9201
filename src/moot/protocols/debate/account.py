"""A debate's result in words."""

from collections.abc import Iterator

from moot.brief import Brief
from moot.evidence.checks import failed, holds
from moot.protocols.account import Account, Audience, Grounds, Point, Section, Voice, Voices, points
from moot.protocols.debate import tally
from moot.protocols.debate.types import Argument, Bout, Closing, DebateDetail, DebateTerms, Turn
from moot.protocols.debate.wording import ending, named, reached_by, result_of, ways
from moot.protocols.procedure import Verdict
from moot.text import listing


def account(
    brief: Brief[DebateTerms], verdict: Verdict[DebateDetail], audience: Audience
) -> Account:
    detail, deciding = verdict.detail, tally.outcome(verdict.detail.bouts)[1]
    closing = detail.closing
    if deciding and closing:
        summary = _settled(deciding, closing, audience)
    else:
        summary = _unsettled(verdict.outcome, detail)
    hybrids = [h.name for bout in detail.bouts for h in tally.hybrids(bout.turns).values()]
    dissent = _dissent(deciding) if deciding else []
    return Account(
        headline=_headline(verdict, audience),
        tone="good" if closing else "bad" if verdict.outcome == "aborted" else "doubt",
        reached_by=reached_by(verdict.outcome, detail),
        alerts=tuple(_alerts(detail)),
        sections=(*summary, *(s for n, b in enumerate(detail.bouts) for s in _record(b, bool(n)))),
        grounds={name: _grounds(detail, name) for name in (*brief.names, *hybrids)},
        dissent=tuple(dissent),
        positions=dict(_positions(detail)),
    )


def _headline(verdict: Verdict[DebateDetail], audience: Audience) -> str:
    detail, closing = verdict.detail, verdict.detail.closing
    first = detail.bouts[0]
    if verdict.outcome == "aborted":
        between = f"between {named(first.a)} and {named(first.b)}"
        return f"The debate was aborted. {audience.you_decide} {between}."
    if closing is None:
        return (
            f"No winner: the result changed with the order of the options. {audience.you_decide}."
        )
    how = "by consensus" if verdict.outcome == "consensus" else "by ruling"
    if closing.hybrid:
        won = f"A hybrid wins {how}: {closing.chosen}."
    else:
        loser = first.b if closing.chosen == first.a else first.a
        won = f"{named(closing.chosen)} wins over {named(loser)}, {how}."
    return won + audience.leaned(closing.chosen, named=named)


def _alerts(detail: DebateDetail) -> Iterator[str]:
    for bout in detail.bouts:
        if bout.ruling and (bad := [f.id for f in bout.ruling.facts if failed(f.checks)]):
            yield f"The ruling rests on facts whose evidence failed its check: {listing(bad)}."
    if closing := detail.closing:
        if closing.decisive is None:
            yield "No argument with sound evidence decided this."
        elif not closing.decisive.checks:
            yield "The decisive argument has no evidence."


def _point(argument: Argument, label: str = "", *, notes: tuple[str, ...] = ()) -> Point:
    label, void = label or f"turn {argument.turn}", failed(argument.checks)
    return Point(
        text=argument.text,
        label=f"{label}, evidence failed" if void else label,
        tone="bad" if void else "plain",
        checks=argument.checks,
        notes=notes,
    )


def _settled(bout: Bout, closing: Closing, audience: Audience) -> list[Section]:
    why = [Point(label="the judge", text=bout.ruling.reason)] if bout.ruling else []
    if closing.decisive:
        why.append(_point(closing.decisive, f"decisive, turn {closing.decisive.turn}"))
    hybrid = [Point(text=closing.hybrid.description)] if closing.hybrid else []
    to_land = [
        *(Point(label=f"plan row {a.row}", text=a.note) for a in closing.amendments),
        *(Point(label="design rule", text=rule) for rule in [closing.design_rule] if rule),
        *(Point(label="follow-up", text=work) for work in closing.follow_up),
    ]
    return [
        *points("The hybrid", hybrid),
        *points(audience.why(closing.chosen), why),
        *points("Dissent to honour", _dissent(bout)),
        *points("What follows", to_land, summary=len(to_land) <= 4),
    ]


def _dissent(bout: Bout) -> list[Point]:
    found = []
    if bout.closing and bout.closing.dissent:
        found.append(Point(text=bout.closing.dissent, tone="doubt"))
    if bout.ruling and (rejected := bout.ruling.rejected):
        notes = (f"The judge: {bout.ruling.why_rejected}",) if bout.ruling.why_rejected else ()
        found.append(_point(rejected, f"rejected, turn {rejected.turn}", notes=notes))
    return found


def _unsettled(outcome: str, detail: DebateDetail) -> list[Section]:
    if outcome == "aborted":
        names = detail.bouts[0].a, detail.bouts[0].b
        best = [_point(a, name) for name in names for a in _case_for(detail, name)[:1]]
        return points("The best of each side so far", best)
    made, closings = [], [closing for _, closing in ways(detail)]
    for way, closing in ways(detail):
        decisive = closing.decisive
        text = f"For {result_of(closing)}." + (f" Decisive: {decisive.text}" if decisive else "")
        made.append(Point(label=way, text=text, checks=decisive.checks if decisive else ()))
    if all(closing.hybrid for closing in closings):
        same = "Both ended in a hybrid. Code cannot tell if they mean the same, so compare them."
        offers = dict.fromkeys(closing.hybrid for closing in closings if closing.hybrid)
        made += [Point(text=same), *(Point(label=h.name, text=h.description) for h in offers)]
    return points("Each way", made)


def _voice(turn: Turn) -> Voice:
    said = [
        Point(label="the other side's best case", text=turn.best_case, id=f"turn {turn.number}")
    ]
    said += [_point(a, a.id).model_copy(update={"id": a.id}) for a in turn.arguments]
    if hybrid := turn.hybrid:
        said.append(Point(label=hybrid.id, text=f"{hybrid.name}: {hybrid.description}"))
    own = named(turn.option)
    does = {
        "argue": f"argues for {own}",
        "propose": f"for {own}, proposes a hybrid",
        "accept": f"for {own}, accepts the hybrid",
        "concede": f"gives up {own}",
        "hold": f"holds to {own}",
    }
    speaker = f"Turn {turn.number}: advocate-{turn.side}"
    return Voice(speaker=speaker, stance=does[turn.kind], points=tuple(said), side=turn.side)


def _record(bout: Bout, swapped: bool) -> Iterator[Section]:
    voices = [_voice(turn) for turn in bout.turns]
    rulings = [*filter(None, [bout.ruling]), *(bout.second[:1] if bout.second else ())]
    for judge, ruling, closing in zip(("judge", "judge-2"), rulings, bout.closings, strict=False):
        said = (Point(text=ruling.reason), *(_point(f, f"checked, {f.id}") for f in ruling.facts))
        voices.append(Voice(speaker=judge, stance=f"rules for {result_of(closing)}", points=said))
    if voices:
        title = "The debate, with the sides swapped" if swapped else "The debate"
        yield Section(
            title=title, block=Voices(layout="thread", voices=tuple(voices)), summary=False
        )


def _case_for(detail: DebateDetail, name: str) -> list[Argument]:
    """An option's or a hybrid's sound arguments: the decisive, then those with evidence."""
    found = [
        closing.decisive
        for closing in (bout.closing for bout in detail.bouts)
        if closing and closing.decisive and closing.chosen == name
    ]
    turns = [
        turn
        for bout in detail.bouts
        for turn in bout.turns
        if turn.kind != "concede" and (turn.hybrid.name if turn.hybrid else turn.option) == name
    ]
    rest = (a for turn in turns for a in turn.arguments if not failed(a.checks))
    found += sorted(rest, key=lambda argument: not holds(argument.checks))
    return list({argument.text: argument for argument in found}.values())


def _on_hybrid(detail: DebateDetail, name: str) -> tuple[list[Argument], list[Argument]]:
    """It is made from what both sides had shown, so only a later reply can be against it."""
    case, against = _case_for(detail, name)[:3], []
    for bout in detail.bouts:
        for offer in [t for t in bout.turns if t.hybrid and t.hybrid.name == name][:1]:
            for turn in bout.turns:
                sound = [a for a in turn.arguments if not failed(a.checks) and a not in case]
                if turn.number < offer.number or turn.side == offer.side:
                    case += [argument for argument in sound if argument.checks][:1]
                elif turn.kind not in ("accept", "concede"):
                    against += sound
    return case[:6], against[:3]


def _grounds(detail: DebateDetail, name: str) -> Grounds:
    first = detail.bouts[0]
    rulings = (
        b.ruling for b in detail.bouts if b.ruling and b.closing and b.closing.chosen == name
    )
    reasons = [Point(label="the judge", text=ruling.reason) for ruling in rulings][:1]
    if name not in (first.a, first.b):
        case, against = _on_hybrid(detail, name)
        return Grounds(reasons=(*reasons, *map(_point, case)), against=tuple(map(_point, against)))
    case = _case_for(detail, name)[:3]
    rivals = (rival for rival in (first.a, first.b) if rival != name)
    against = [a for rival in rivals for a in _case_for(detail, rival)[:2] if a not in case]
    return Grounds(reasons=(*reasons, *map(_point, case)), against=tuple(map(_point, against[:3])))


def _positions(detail: DebateDetail) -> Iterator[tuple[str, str]]:
    for bout in detail.bouts:
        yield f"with {bout.a} opening: result", result_of(bout.closing)
        yield f"with {bout.a} opening: ending", ending(bout)
