"""One call, and a majority of such calls.

They are a protocol, so that they get the very dossier, tools and repairs that pick's seats get.
"""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Annotated

from moot.brief import Brief, Frozen, Option
from moot.panel.panel import Panel
from moot.panel.reply import OneOf, Reply, Words
from moot.panel.seat import Answer, InformedSeat
from moot.protocols.account import Account
from moot.protocols.procedure import Procedure, Verdict

NONE = "no option works"


class Advice(Reply):
    reasoning: Annotated[str, Words(400, small=60)]
    choice: Annotated[str, OneOf("choices")]


@dataclass(frozen=True, kw_only=True)
class Adviser(InformedSeat[Advice]):
    template = "adviser.md.j2"
    reply_type = Advice

    options: tuple[Option, ...]
    leaning: str
    neither: str = NONE

    def names(self) -> Mapping[str, Sequence[str]]:
        return {"choices": [*(option.name for option in self.options), NONE]}


class AskTerms(Frozen):
    """The typed order and the leaning are terms, since intake would take both out of the brief."""

    order: tuple[str, ...]
    remark: str = ""
    votes: int = 1


class AskDetail(Frozen):
    """`choices` has None for a call that failed."""

    choices: tuple[str | None, ...]


def _two_best(choices: Sequence[str | None]) -> tuple[int, int]:
    first, second, *_ = [*sorted(Counter(filter(None, choices)).values(), reverse=True), 0, 0]
    return first, second


def still_needed(choices: Sequence[str | None], votes: int) -> int:
    """The fewest further calls that could settle the vote. 0 if the rest cannot change it."""
    first, second = _two_best(choices)
    left = votes - len(choices)
    return max(0, min(left, (second + left - first) // 2 + 1))


def plurality(choices: Sequence[str | None]) -> str | None:
    first, second = _two_best(choices)
    return Counter(filter(None, choices)).most_common(1)[0][0] if first > second else None


async def run(brief: Brief[AskTerms], panel: Panel) -> Verdict[AskDetail]:
    terms, matter = brief.terms, panel.matter(brief)
    options = brief.in_order(terms.order)
    choices: list[str | None] = []
    while more := still_needed(choices, terms.votes):
        seats = [
            Adviser(name=f"adviser-{n + 1}", matter=matter, options=options, leaning=terms.remark)
            for n in range(len(choices), len(choices) + more)
        ]
        replies = await panel.blind(seats)
        choices += [r.reply.choice if isinstance(r, Answer) else None for r in replies]
    chosen = plurality(choices)
    return Verdict("winner" if chosen else "split", chosen, AskDetail(choices=tuple(choices)))


def account(brief: Brief[AskTerms], verdict: Verdict[AskDetail], leaning: str | None) -> Account:
    cast = ", ".join(choice or "failed" for choice in verdict.detail.choices)
    return Account(headline=verdict.winner or "No winner.", reached_by=f"Votes: {cast}.")


ASK = Procedure(
    name="ask",
    terms=AskTerms,
    detail=AskDetail,
    options=lambda _: (2, 6),
    seats=lambda brief: [f"adviser-{n + 1}" for n in range(brief.terms.votes)],
    run=run,
    account=account,
)
