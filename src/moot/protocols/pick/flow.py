"""The procedure of a pick."""

from collections.abc import Sequence

from moot.brief import Brief, Option, handles
from moot.panel.panel import Panel
from moot.panel.seat import Answer
from moot.protocols.pick import tally
from moot.protocols.pick.filing import file_ballot, file_case, reordered
from moot.protocols.pick.orders import first_orders, further_judges
from moot.protocols.pick.seats import Advocate, Judge
from moot.protocols.pick.types import Ballot, PickDetail, PickTerms
from moot.protocols.procedure import Verdict
from moot.protocols.weighing import smallest_shift, weights_of


def seats(brief: Brief[PickTerms]) -> list[str]:
    return [
        *(f"advocate-{h}" for h in handles(brief.names).values()),
        "judge-1",
        "judge-2",
        "judge-3",
    ]


async def run(brief: Brief[PickTerms], panel: Panel) -> Verdict[PickDetail]:
    matter, names, weights = panel.matter(brief), brief.names, weights_of(brief.criteria)

    # One advocate for each option, all at once and blind.
    advocates = [
        Advocate(name=seat, matter=matter, options=brief.options, criteria=brief.criteria, own=own)
        for own, seat in zip(names, seats(brief), strict=False)
    ]
    reports = await panel.blind(advocates)
    pleas = {own: r for own, r in zip(names, reports, strict=True) if isinstance(r, Answer)}
    if not pleas:
        raise panel.give_up(reports)
    cases = tuple(file_case(own, plea, names) for own, plea in pleas.items())

    def judge(number: int, bench: int, order: Sequence[str]) -> Judge:
        return Judge(
            name=f"judge-{number}",
            bench=bench,
            matter=matter,
            options=brief.in_order(order),
            criteria=brief.criteria,
            cases=reordered(cases, order),
        )

    async def hear(judges: Sequence[Judge], *, needed: bool) -> tuple[Ballot, ...]:
        replies = await panel.blind(judges)
        heard = zip(judges, replies, strict=True)
        ballots = tuple(file_ballot(seat, r) for seat, r in heard if isinstance(r, Answer))
        if needed and not ballots:
            raise panel.give_up(replies)
        return ballots

    # Three judges, all at once and blind, each in another order. New options are held back.
    judges = [judge(n + 1, n, order) for n, order in enumerate(first_orders(names))]
    ballots = await hear(judges, needed=True)

    if len({ballot.model for ballot in ballots}) == 1:
        panel.warn("one-model", "All judges were one model, so their errors are correlated.")

    # Code counts. A leader has two votes.
    leader = tally.leader(ballots, weights)

    # The order check: one model must have chosen the leader from both sides of every rival.
    checkers: list[Judge] = []
    if leader:
        for_it = [ballot for ballot in ballots if tally.vote(ballot, weights) == leader]
        model, orders = further_judges(leader, [(b.model, b.order) for b in for_it])
        same = next(ballot.judge for ballot in for_it if ballot.model == model)
        bench = [seat.name for seat in judges].index(same)
        checkers = [judge(n, bench, order) for n, order in enumerate(orders, 4)]
    checks = await hear(checkers, needed=False)
    heard_all = len(checks) == len(checkers)
    winner = tally.winner(ballots, checks, weights) if heard_all else None

    proposed = (plea.reply.new_option for plea in pleas.values())
    voted = {ballot.judge for ballot in (*ballots, *checks)}
    detail = PickDetail(
        cases=cases,
        ballots=ballots,
        order_checks=checks,
        counts=tuple(tally.count(ballot, weights) for ballot in (*ballots, *checks)),
        votes=tally.votes(ballots, weights, names),
        leader=leader,
        averages=tally.averages(ballots, weights, names),
        undefended=tuple(name for name in names if name not in pleas),
        failed_judges=tuple(s.name for s in (*judges, *checkers) if s.name not in voted),
        all_fatal=tally.all_fatal(ballots, names),
        new_options=tuple(Option(**dict(option)) for option in proposed if option),
        weight_shift=smallest_shift(weights, lambda w: tally.winner(ballots, checks, w))
        if heard_all
        else None,
        reversals=tally.reversals(ballots, checks, weights, cases) if heard_all else (),
    )
    return Verdict("winner" if winner else "order-dependent" if leader else "split", winner, detail)
