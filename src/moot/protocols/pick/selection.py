"""The examiners' round among candidates: two examiners, and if they differ, two judges."""

import asyncio
import hashlib
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from moot.brief import RUBRIC, Brief
from moot.compare.types import BASE
from moot.panel.diffs import main_changes
from moot.panel.panel import Panel
from moot.panel.seat import Answer, SharedContext
from moot.protocols.basis import Support, VerdictBasis, verdict_basis
from moot.protocols.pick.choice import Choice, Count, is_backed
from moot.protocols.pick.findings import assess, probes_of
from moot.protocols.pick.orders import first_orders
from moot.protocols.pick.proposal import proposed
from moot.protocols.pick.reviewer import Reviewer, ReviewReply, file_review
from moot.protocols.pick.types import PickDetail, PickTerms, ProposedPatch, Review, Selection
from moot.protocols.procedure import Verdict

SHORTLIST = 3


@dataclass
class Round:
    brief: Brief[PickTerms]
    context: SharedContext
    panel: Panel
    examiners: list[Review] = field(default_factory=list)
    judges: list[Review] = field(default_factory=list)
    finalists: Sequence[str] = ()
    patches: tuple[ProposedPatch, ...] = ()

    async def run(self) -> Verdict[PickDetail]:
        """For a full pick it ends with a shortlist, if there is more than one to argue over."""
        names = self.brief.names
        answers = await self._examine(first_orders(names)[:2])
        self.patches = await asyncio.to_thread(proposed, answers, self.panel.experiments)
        if not self.brief.terms.quick and len(listed := self._count.shortlist()) > 1:
            self.finalists = [name for name in names if name in listed[:SHORTLIST]]
            return self._verdict(Choice("shortlist"))
        choice = self._count.agreed(self.examiners)
        if choice and self._in_one_place():
            await self._examine(first_orders(names)[2:])
            choice = self._count.agreed(self.examiners) if self.examiners[2:] else None
        if choice and (not choice.winner or is_backed(self.examiners)):
            return self._verdict(choice)
        await self._judge()
        return self._verdict(self._count.judged(self.judges))

    @property
    def _count(self) -> Count:
        sizes = {
            option.name: (
                sum(change.added + change.removed for change in main_changes(option)),
                hashlib.sha256(option.diff.encode()).hexdigest(),
            )
            for option in self.context.code
        }
        tests = self.context.matrix.tests if self.context.matrix else ()
        return Count((*self.examiners, *self.judges), sizes, tests)

    def _in_one_place(self) -> bool:
        """The middle one of an odd number is in the same place both ways."""
        places = {r.order.index(r.ranking[0]) for r in self.examiners if r.ranking}
        firsts = {review.ranking[:1] for review in self.examiners}
        return len(self.brief.names) > 1 and len(places) == len(firsts) == 1

    def _seat(self, name: str, order: Sequence[str], **fields: Any) -> Reviewer:
        criteria = () if self.brief.criteria == RUBRIC else self.brief.criteria
        options = self.brief.in_order(order)
        return Reviewer(name=name, bench=0, options=options, criteria=criteria, **fields)

    async def _hear(self, seats: Sequence[Reviewer], into: list[Review]) -> list[Answer[Any]]:
        heard = await self.panel.blind(dict(enumerate(seats)), needs=0 if self.examiners else 1)
        into += (file_review(seats[at], answer) for at, answer in heard.items())
        return list(heard.values())

    async def _examine(self, orders: Sequence[Sequence[str]]) -> list[Answer[ReviewReply]]:
        numbered = enumerate(orders, len(self.examiners) + 1)
        seats = [self._seat(f"examiner-{n}", order, context=self.context) for n, order in numbered]
        return await self._hear(seats, self.examiners)

    async def _judge(self) -> None:
        """Two fresh judges in opposite orders. They get the findings, and no seat's ranking."""
        chosen, reviews = self._count.finalists(), self.examiners
        # A third finalist is the one that both examiners would merge. It alone keeps its place.
        first = [name for name in self.brief.names if name in chosen[:2]]
        self.finalists = [*first[:1], *chosen[2:], *first[1:]]
        code = [o for o in self.context.code if o.name in chosen or o.name not in self.brief.names]
        judges = [
            self._seat(
                f"judge-{number}",
                order,
                context=replace(self.context, code=tuple(code)),
                final=True,
                requirements=tuple(sorted({r.text for one in reviews for r in one.requirements})),
                findings=tuple(
                    assess(name, reviews).model_copy(update={"would_merge": ()}) for name in order
                ),
                probes=probes_of(reviews, order),
            )
            for number, order in enumerate((self.finalists, self.finalists[::-1]), 1)
        ]
        if chosen:
            await self._hear(judges, self.judges)

    def _verdict(self, choice: Choice) -> Verdict[PickDetail]:
        count, winner = self._count, choice.winner
        names = sorted(count.ranked(self.brief.names), key=lambda name: name != winner)
        alike = [name for name in names[1:] if winner and count.alike(winner, name)]
        selection = Selection(
            settled=choice.settled,
            examiners=tuple(self.examiners),
            judges=tuple(self.judges),
            finalists=tuple(self.finalists),
            alike=tuple(alike),
            tiebreak=choice.tiebreak,
            assessments=tuple(assess(name, count.reviews) for name in names),
            probes=probes_of(count.reviews, names),
            patches=self.patches,
        )
        detail = PickDetail(selection=selection)
        if winner:
            self.panel.warn("one-model", "All seats were one model, so their errors correlate.")
            others = [name for name in names[1:] if name not in alike]
            runner_up = others[:1] if names[1:] else [BASE]
            return Verdict("winner", winner, detail, self._basis(choice, alike, runner_up))
        if choice.settled == "none-ready":
            return Verdict("none-ready", None, detail)
        places = {r.order.index(r.ranking[0]) if r.ranking else None for r in self.judges}
        followed = len(self.judges) == 2 and len(places) == 1 and len(self.finalists) > 1
        tips = VerdictBasis(turns_on=self._turns_on())
        return Verdict("order-dependent" if followed else "split", None, detail, tips)

    def _turns_on(self) -> str:
        return next((r.footing.turns_on for r in self.judges if r.footing.turns_on), "")

    def _basis(self, choice: Choice, alike: Sequence[str], rivals: Sequence[str]) -> VerdictBasis:
        """A dissenter's evidence holds nothing up, but its doubts count."""
        supports = []
        for review in self.judges or self.examiners:
            for_it = not {choice.winner, *alike}.isdisjoint(review.ranking[:1])
            checks = [*review.checks]
            for one in (r for r in review.requirements if choice.winner in r.met_by):
                # Evidence that a requirement is broken is about those that break it.
                broken = [name for name in rivals if name in one.unmet_by]
                checks += [*one.checks, *(c.about(name) for c in one.checks for name in broken)]
            supports.append(Support(review.footing, checks if for_it else ()))
        firm = verdict_basis(supports, choice.winner, rivals)
        if choice.settled in ("more-support", "both-sound"):
            return firm._replace(basis="close", turns_on=self._turns_on())
        return firm
