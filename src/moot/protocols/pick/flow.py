"""The procedure of a pick."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any

from moot.brief import Brief, Option, handles
from moot.evidence.checks import CheckedEvidence, failed, holds
from moot.panel.panel import Panel
from moot.panel.seat import Answer, SharedContext
from moot.protocols.basis import Support, VerdictBasis, verdict_basis
from moot.protocols.pick import tally
from moot.protocols.pick.choice import evidence_of
from moot.protocols.pick.orders import first_orders, further_judges
from moot.protocols.pick.replies import file_ballot, file_case, file_opinion, reordered
from moot.protocols.pick.seats import Advocate, Examiner, Judge, NewOption, Opinion
from moot.protocols.pick.selection import SHORTLIST, Round
from moot.protocols.pick.types import Ballot, Case, PickDetail, PickTerms, WentOn
from moot.protocols.procedure import Verdict
from moot.protocols.weighing import smallest_shift, weights_of

MOST_ARGUED = 6


def seats(brief: Brief[PickTerms]) -> list[str]:
    examiners, judges = ["examiner-1", "examiner-2"], ["judge-1", "judge-2", "judge-3"]
    if brief.terms.quick:
        return examiners
    if len(brief.options) > MOST_ARGUED:
        return [*examiners, *(f"advocate-{n + 1}" for n in range(SHORTLIST)), *judges]
    return [*_advocates(brief), *judges]


def _advocates(brief: Brief[PickTerms]) -> list[str]:
    return [f"advocate-{handle}" for handle in handles(brief.names).values()]


async def run(brief: Brief[PickTerms], panel: Panel) -> Verdict[PickDetail]:
    context = panel.context(brief)
    quick, count = brief.terms.quick, len(brief.options)
    if context.code and (quick or not 1 < count <= MOST_ARGUED):
        return await _among_candidates(brief, context, panel)
    if not quick:
        return await _argue(brief, context, panel)
    opinions, ballots, went_on = await _examine(brief, context, panel)
    if not went_on:
        proposed = (opinion.reply.new_option for opinion in opinions)
        return _count(brief, panel, (), ballots[:2], ballots[2:], proposed)
    found = _found(check for answer in opinions for check in answer.checks.values())
    verdict = await _argue(brief, replace(context, found=found), panel)
    detail = verdict.detail.model_copy(update={"examined": ballots, "went_on": went_on})
    return replace(verdict, detail=detail)


async def _among_candidates(
    brief: Brief[PickTerms], context: SharedContext, panel: Panel
) -> Verdict[PickDetail]:
    verdict = await Round(brief, context, panel).run()
    selection = verdict.detail.selection
    if not selection or selection.settled != "shortlist":
        return verdict
    others = [name for name in brief.names if name not in selection.finalists]
    code = tuple(option for option in context.code if option.name not in others)
    context = replace(context, code=code, found=_found(evidence_of(selection.examiners)))
    verdict = await _argue(brief.without(others), context, panel)
    return replace(verdict, detail=verdict.detail.model_copy(update={"selection": selection}))


def _found(checks: Iterable[CheckedEvidence]) -> tuple[CheckedEvidence, ...]:
    """In order of place, and without `premise`, nothing shows which way an examiner voted."""
    found = {(check.place, check.shown): check for check in checks if check.status == "verified"}
    return tuple(found[key] for key in sorted(found))


async def _examine(
    brief: Brief[PickTerms], context: SharedContext, panel: Panel
) -> tuple[list[Answer[Opinion]], tuple[Ballot, ...], WentOn | None]:
    """Two examiners of one model in opposite orders, and why that is not enough, if it is not."""
    weights = weights_of(brief.criteria)
    answers: list[Answer[Opinion]] = []
    ballots: list[Ballot] = []

    async def hear(orders: Sequence[Sequence[str]]) -> WentOn | None:
        examiners = {
            n: Examiner(
                name=f"examiner-{n}",
                bench=0,
                context=context,
                options=brief.in_order(order),
                criteria=brief.criteria,
            )
            for n, order in enumerate(orders, len(ballots) + 1)
        }
        heard = await panel.blind(examiners, needs=0 if ballots else 1)
        answers.extend(heard.values())
        ballots.extend(file_opinion(examiners[n], answer) for n, answer in heard.items())
        if len(heard) < len(orders):
            return "seat-failed"
        if not tally.winner(ballots[:2], ballots[2:], weights):
            return "order" if ballots[2:] else "differed"
        fatal = (c for b in ballots for f in b.flaws if f.severity == "FATAL" for c in f.checks)
        void = failed([*fatal, *(check for ballot in ballots for check in ballot.checks)])
        return "evidence-failed" if void or not any(holds(b.checks) for b in ballots) else None

    went_on = await hear(first_orders(brief.names)[:2])
    if not went_on and (leader := tally.leader(ballots, weights)):
        # The middle one of an odd number is in the same place both ways.
        _, orders = further_judges(leader, [(ballot.model, ballot.order) for ballot in ballots])
        went_on = await hear(orders) if orders else None
    return answers, tuple(ballots), went_on


async def _argue(
    brief: Brief[PickTerms], context: SharedContext, panel: Panel
) -> Verdict[PickDetail]:
    names, weights = brief.names, weights_of(brief.criteria)

    # One advocate for each option, all at once and blind.
    advocates = {
        own: Advocate(
            name=seat, context=context, options=brief.options, criteria=brief.criteria, own=own
        )
        for own, seat in zip(names, _advocates(brief), strict=True)
    }
    pleas = await panel.blind(advocates, needs=1)
    cases = tuple(file_case(own, plea, names) for own, plea in pleas.items())

    def judge(number: int, bench: int, order: Sequence[str]) -> Judge:
        return Judge(
            name=f"judge-{number}",
            bench=bench,
            context=context,
            options=brief.in_order(order),
            criteria=brief.criteria,
            cases=reordered(cases, order),
        )

    async def hear(judges: Sequence[Judge], *, needs: int) -> tuple[Ballot, ...]:
        heard = await panel.blind(dict(enumerate(judges)), needs=needs)
        return tuple(file_ballot(judges[at], answer) for at, answer in heard.items())

    # Three judges, all at once and blind, each in another order. New options are held back.
    judges = [judge(n + 1, n, order) for n, order in enumerate(first_orders(names))]
    ballots = await hear(judges, needs=1)

    # The order check: one model must have chosen the leader from both sides of every rival.
    checkers: list[Judge] = []
    if leader := tally.leader(ballots, weights):
        for_it = [ballot for ballot in ballots if tally.vote(ballot, weights) == leader]
        model, orders = further_judges(leader, [(b.model, b.order) for b in for_it])
        same = next(ballot.judge for ballot in for_it if ballot.model == model)
        bench = [seat.name for seat in judges].index(same)
        checkers = [judge(n, bench, order) for n, order in enumerate(orders, 4)]
    checks = await hear(checkers, needs=0)

    voted = {ballot.judge for ballot in (*ballots, *checks)}
    lost = tuple(seat.name for seat in (*judges, *checkers) if seat.name not in voted)
    proposed = (plea.reply.new_option for plea in pleas.values())
    return _count(brief, panel, cases, ballots, checks, proposed, lost)


def _count(
    brief: Brief[Any],
    panel: Panel,
    cases: tuple[Case, ...],
    ballots: tuple[Ballot, ...],
    checks: tuple[Ballot, ...],
    proposed: Iterable[NewOption | None],
    lost: tuple[str, ...] = (),
) -> Verdict[PickDetail]:
    """Code counts. A leader has two votes. `lost` are the judges that failed."""
    names, weights = brief.names, weights_of(brief.criteria)
    if len({ballot.model for ballot in ballots}) == 1:
        who = "All judges" if cases else "The examiners"
        panel.warn("one-model", f"{who} were one model, so their errors are correlated.")
    heard_all = len(lost) <= 3 - len(ballots) if cases else True
    leader = tally.leader(ballots, weights)
    winner = tally.winner(ballots, checks, weights) if heard_all else None
    detail = PickDetail(
        cases=cases,
        ballots=ballots,
        order_checks=checks,
        counts=tuple(tally.count(ballot, weights) for ballot in (*ballots, *checks)),
        votes=tally.votes(ballots, weights, names),
        leader=leader,
        averages=tally.averages(ballots, weights, names),
        undefended=tuple(n for n in names if cases and n not in {case.option for case in cases}),
        failed_judges=lost,
        all_fatal=tally.all_fatal(ballots, names),
        new_options=tuple(Option(**dict(option)) for option in proposed if option),
        weight_shift=smallest_shift(
            weights,
            lambda w: tally.winner(ballots, checks, w),
            lambda w: [tally.vote(ballot, w) for ballot in (*ballots, *checks)],
        )
        if heard_all
        else None,
        reversals=tally.reversals(ballots, checks, weights, cases) if heard_all else (),
    )
    if detail.all_fatal and panel.experiments.options:
        return Verdict("none-ready", None, detail)
    # A dissenter's evidence holds nothing up, but its doubts count.
    firm = verdict_basis(
        [
            Support(b.footing, b.checks if tally.vote(b, weights) == winner else ())
            for b in (*ballots, *checks)
        ],
        winner,
        tally.runners_up(detail.votes, detail.averages, winner),
    )
    if winner:
        return Verdict("winner", winner, detail, firm)
    tips = VerdictBasis(turns_on=firm.turns_on)
    return Verdict("order-dependent" if leader else "split", None, detail, tips)
