"""A pick's result in words."""

from collections.abc import Iterator, Sequence
from statistics import mean

from moot.brief import Brief
from moot.evidence.checks import failed, holds
from moot.protocols.account import (
    FIX_FIRST,
    Account,
    Audience,
    Grounds,
    Marks,
    Point,
    Section,
    points,
    unwatched,
)
from moot.protocols.pick import fragility, merge_account
from moot.protocols.pick.standing import Standing, standings
from moot.protocols.pick.types import Ballot, PickDetail, PickTerms, WentOn
from moot.protocols.procedure import Verdict
from moot.text import listing, plural

_WENT_ON: dict[WentOn, str] = {
    "seat-failed": "An examiner failed",
    "differed": "The two examiners did not agree",
    "evidence-failed": "The examiners' evidence did not pass its check",
    "order": "An examiner chose otherwise in a third order",
}


def account(brief: Brief[PickTerms], verdict: Verdict[PickDetail], audience: Audience) -> Account:
    detail, winner, selection = verdict.detail, verdict.winner, verdict.detail.selection
    if selection and not detail.ballots:
        return merge_account.account(selection, verdict.outcome, winner, audience)
    brief = brief.without([name for name in brief.names if name not in detail.votes])
    attacks = standings(detail)
    to_check = fragility.to_check(detail, winner, attacks)
    grounds = {name: _grounds(detail, name, attacks) for name in brief.names}
    premises = fragility.premises(grounds.get(winner or ""))
    examined = [Point(label=b.judge, text=b.reason, checks=b.checks) for b in detail.examined]
    sections = [
        *(_why(detail, winner, audience, attacks) if winner else _undecided(brief, attacks)),
        *points("Dissent" if winner else "The judges", _dissent(detail, winner)),
        *_marks(brief, detail),
        *points(
            "New options", [Point(label=o.name, text=o.description) for o in detail.new_options]
        ),
        *points("Check this first", [s.point(named=True) for s in to_check[:2]]),
        *points("How fragile", [*fragility.reversals(verdict), *premises]),
        *points("Ballots", _ballots(detail), summary=False),
        *points("The examiners, before it went on", examined, summary=False),
        *(s for name in brief.names for s in _file(detail, name, attacks)),
        *(merge_account.record(selection, winner) if selection else ()),
    ]
    lost = {name: _lost(detail, name, attacks) for name in _ranked(detail) if name != winner}
    if selection:
        unlisted = [one for one in selection.assessments if one.name not in detail.votes]
        grounds |= {one.name: merge_account.grounds(selection, one) for one in unlisted}
        lost |= {
            n: why for n, why in merge_account.lost(selection, winner).items() if n not in lost
        }
    return Account(
        headline=_headline(verdict, audience),
        tone="good" if winner and not detail.all_fatal else "doubt",
        reached_by=_reached_by(verdict, audience),
        alerts=tuple(_alerts(detail)),
        sections=tuple(sections),
        lost=lost,
        grounds=grounds,
        dissent=tuple(_dissent(detail, winner)),
        reopen_if=tuple(f"This proves true of {s.option}: {s.attack.text}" for s in to_check[:3]),
        positions=dict(_positions(detail, attacks)),
    )


def _score(detail: PickDetail) -> str:
    counted = sorted(detail.votes.values(), reverse=True)
    score = "–".join(map(str, [*counted[:2], *filter(None, counted[2:])]))
    tied = len(detail.ballots) - sum(counted)
    return f"{score}, with {plural(tied, 'abstention')}" if tied else score


def _headline(verdict: Verdict[PickDetail], audience: Audience) -> str:
    detail, winner = verdict.detail, verdict.winner
    if verdict.outcome == "none-ready":
        return "None is ready to merge." + audience.leaned(None)
    if verdict.outcome == "split":
        return f"No winner: the vote was {_score(detail)}. {audience.you_decide}."
    if not winner:
        return f"No winner: {detail.leader} led {_score(detail)}, but failed the order check."
    won = f"{winner} {'is the least bad' if detail.all_fatal else 'wins'}, {_score(detail)}."
    return won + audience.leaned(winner)


def _reached_by(verdict: Verdict[PickDetail], audience: Audience) -> str:
    detail = verdict.detail
    cast = sorted((pair for pair in detail.votes.items() if pair[1]), key=lambda pair: -pair[1])
    votes = listing(f"{count} voted for {name}" for name, count in cast) or "none voted"
    if not detail.cases:
        examiners = audience.blind("examiners")
        return f"Two {examiners}, in opposite orders, both chose {verdict.winner}."
    reached = f"Of {plural(len(detail.ballots), audience.blind('judge'))}, {votes}."
    if detail.went_on:
        reached = f"{_WENT_ON[detail.went_on]}, so the full pick sat. {reached}"
    if detail.selection:
        reached = f"Examiners first shortlisted {listing(detail.selection.finalists)}. {reached}"
    if verdict.outcome == "none-ready":
        return reached
    if verdict.winner:
        return f"{reached} The result held with the options in another order."
    if detail.leader:
        return f"{reached} In another order, a further judge did not confirm {detail.leader}."
    return f"{reached} A winner needs two votes."


def _alerts(detail: PickDetail) -> Iterator[str]:
    if detail.all_fatal:
        yield "Every option has a standing fatal flaw."
    if lost := detail.seated - len(detail.ballots):
        yield f"Only {len(detail.ballots)} of 3 judges voted: {plural(lost, 'judge')} failed."
    for name in detail.undefended:
        yield f"{name} was undefended: its advocate failed."
    statements = (s for case in detail.cases for s in (*case.claims, *case.attacks))
    void = {statement.id for statement in statements if failed(statement.checks)}
    for ballot in (*detail.ballots, *detail.order_checks):
        for option, ids in ballot.rests_on.items():
            if bad := [i for i in ids if i in void]:
                marks = f"{ballot.judge}'s marks for {option}"
                yield f"{marks} rest on evidence that failed its check: {listing(bad)}."


def _against(attacks: Sequence[Standing], option: str) -> list[Standing]:
    return [s for s in attacks if s.option == option and s.status == "stands"]


def _reasons(detail: PickDetail, option: str) -> list[Point]:
    votes = {count.judge: count.vote for count in detail.counts}
    # A judge's evidence is the advocates', and stands under their statements.
    made = (
        Point(label=b.judge, text=b.reason, checks=() if detail.cases else b.checks)
        for b in detail.ballots
        if votes[b.judge] == option
    )
    return sorted(made, key=lambda point: not any(check.measured for check in point.checks))


def _why(
    detail: PickDetail, winner: str, audience: Audience, attacks: Sequence[Standing]
) -> Iterator[Section]:
    losers = sorted(
        (n for n in detail.votes if n != winner), key=lambda name: name != audience.leaning
    )
    ballot = next(b for b in detail.ballots if b.judge == _reasons(detail, winner)[0].label)
    deciding = _deciding(detail, ballot, attacks)
    said = {point.text for point in deciding}
    worst = [s.point(named=True) for name in losers for s in _against(attacks, name)[:1]]
    # Among candidates, the standings say why each of the others lost.
    worst = [point for point in worst if point.text not in said and not audience.candidates]
    yield from points(audience.why(winner), [_reasons(detail, winner)[0], *deciding, *worst])
    standing = [*(s.point() for s in _against(attacks, winner)), *_weakest(detail, winner)]
    title = FIX_FIRST if winner in audience.candidates else f"Still against {winner}"
    yield from points(title, standing, leads=title == FIX_FIRST)
    merits = {name: text for b in detail.ballots for name, text in b.best_points.items() if text}
    best = [Point(label=name, text=merits[name]) for name in losers if name in merits]
    yield from points("The best point of the others", best)
    fell = [s for s in attacks if s.option == winner and s.status == "fails"]
    shown = [s.point().model_copy(update={"checks": ()}) for s in fell[:1]]
    yield from points(f"It survived {plural(len(fell), 'attack')}", shown)


def _deciding(detail: PickDetail, ballot: Ballot, attacks: Sequence[Standing]) -> list[Point]:
    """The statements that a judge named as deciding, each with its own evidence."""
    made = {claim.id: claim for name in detail.votes for claim in _claims(detail, name)}
    made |= {s.attack.id: s.point(named=True) for s in attacks if s.option == s.attack.target}
    named = (id_ for id_ in ballot.decided_by if id_ in made)
    return [
        made[id_].model_copy(update={"id": "", "notes": (f"The judge relied on this: {id_}",)})
        for id_ in named
    ][:2]


def _ranked(detail: PickDetail) -> list[str]:
    return sorted(detail.votes, key=lambda n: (-detail.votes[n], -detail.averages.get(n, 0)))


def _lost(detail: PickDetail, option: str, attacks: Sequence[Standing]) -> str:
    flaws = (standing.attack.text for standing in _against(attacks, option))
    return next(flaws, f"No flaw stands. It got {plural(detail.votes[option], 'vote')}.")


def _undecided(brief: Brief[PickTerms], attacks: Sequence[Standing]) -> list[Section]:
    worst = [s.point(named=True) for name in brief.names for s in _against(attacks, name)[:1]]
    return points("The strongest attack on each", worst)


def _dissent(detail: PickDetail, winner: str | None) -> list[Point]:
    ballots = (*detail.ballots, *detail.order_checks)
    return [
        Point(
            label=f"{b.judge}, {f'for {c.vote}' if c.vote else 'tied'}", text=b.reason, tone="doubt"
        )
        for b, c in zip(ballots, detail.counts, strict=True)
        if not winner or c.vote != winner
    ]


def _marks(brief: Brief[PickTerms], detail: PickDetail) -> Iterator[Section]:
    """None where a measurement decided, and seats gave none."""
    ballots = [ballot for ballot in (*detail.ballots, *detail.order_checks) if ballot.marks]
    if not ballots:
        return
    marks = {
        name: {c.name: {b.judge: b.marks[name][c.name] for b in ballots} for c in brief.criteria}
        for name in _ranked(detail)
    }
    totals = {name: mean(c.totals[name] for c in detail.counts if c.totals) for name in marks}
    yield Section(title="Marks", block=Marks(criteria=brief.criteria, marks=marks, totals=totals))


def _ballots(detail: PickDetail) -> list[Point]:
    return [
        Point(
            label=f"{b.judge}: {c.vote or 'abstains'}",
            text=b.reason,
            notes=(
                f"Model: {b.model}. Order: {', then '.join(b.order)}"
                + (", to check the order." if b in detail.order_checks else "."),
                "; ".join(
                    f"{name} {value:.0f}{' (fatal flaw)' if name in c.fatal else ''}"
                    for name, value in c.totals.items()
                ),
            ),
        )
        for b, c in zip((*detail.ballots, *detail.order_checks), detail.counts, strict=True)
    ]


def _claims(detail: PickDetail, option: str) -> list[Point]:
    found = []
    for claim in (c for case in detail.cases if case.option == option for c in case.claims):
        doubts = sum(claim.id in ballot.unsupported_claims for ballot in detail.ballots)
        sound = holds(claim.checks) and doubts * 2 < len(detail.ballots)
        label = (
            "evidence failed" if failed(claim.checks) else "supported" if sound else "unsupported"
        )
        tone = "good" if sound else "doubt"
        found.append(
            Point(text=claim.text, label=label, tone=tone, checks=claim.checks, id=claim.id)
        )
    return found


def _weakest(detail: PickDetail, option: str) -> list[Point]:
    own = (case for case in detail.cases if case.option == option)
    if not detail.cases and not _against(attacks := standings(detail), option):
        return [s.point() for s in attacks if s.option == option and s.status == "unproven"][:1]
    return [Point(label="its advocate admits", text=c.weakest_point, tone="doubt") for c in own]


def _file(detail: PickDetail, option: str, attacks: Sequence[Standing]) -> Iterator[Section]:
    case = [*_claims(detail, option), *_weakest(detail, option)] if detail.cases else []
    yield from points(f"The case for {option}", case, summary=False)
    mine = [s for s in attacks if s.option == option]
    mine.sort(key=lambda s: ("stands", "unproven", "fails").index(s.status))
    made = [s.point(detailed=True).model_copy(update={"id": s.attack.id}) for s in mine]
    yield from points(f"Attacks on {option}", made, summary=False)


def _grounds(detail: PickDetail, option: str, attacks: Sequence[Standing]) -> Grounds:
    # A seat marks premises for the option that it favours, so only those seats' marks are kept.
    favour = {option, *(count.judge for count in detail.counts if count.vote == option)}
    rivals = [s for name in detail.votes if name != option for s in _against(attacks, name)[:2]]
    decisive = [
        s.point(named=True) if s.by in favour else unwatched(s.point(named=True))
        for s in rivals
        if s.severity != "MINOR"
    ]
    claims = [point for point in _claims(detail, option) if point.tone == "good"]
    reasons = (*_reasons(detail, option)[:1], *decisive, *claims[:2])
    against = (*(s.point() for s in _against(attacks, option)), *_weakest(detail, option))
    return Grounds(reasons=reasons, against=against)


def _positions(detail: PickDetail, attacks: Sequence[Standing]) -> Iterator[tuple[str, str]]:
    for ballot, count in zip(detail.ballots, detail.counts, strict=False):
        yield f"{ballot.judge}: vote", count.vote or "abstains"
        for option, marks in ballot.marks.items():
            yield from ((f"{ballot.judge}: {option}, {c}", str(mark)) for c, mark in marks.items())
    for s in attacks:
        # IDs are given afresh in each run, so a ruling is known by the evidence that it is about.
        about = s.attack.checks[0].place if s.attack.checks else s.attack.text
        yield f"attack on {s.option} ({about})", s.point().label
