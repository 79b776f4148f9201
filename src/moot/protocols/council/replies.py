"""Replies into opinions and a synthesis."""

from collections.abc import Sequence

from moot.evidence.checks import failed
from moot.panel.seat import Answer, Failure
from moot.protocols.council.seats import (
    Advice,
    Advisor,
    Heard,
    Offer,
    Recommend,
    RejectFrame,
    SynthesisReply,
)
from moot.protocols.council.types import Opinion, Stance, Synthesis
from moot.text import fold, one_line


def file_opinions(
    advisors: Sequence[Advisor], replies: Sequence[Answer[Advice] | Failure]
) -> tuple[Opinion, ...]:
    opinions: list[Opinion] = []
    for advisor, answer in zip(advisors, replies, strict=True):
        if isinstance(answer, Failure):
            continue
        reply, order = answer.reply, tuple(option.name for option in advisor.options)
        stance, choice, instead = _position(reply, order, [o.choice for o in opinions if o.choice])
        opinions.append(
            Opinion(
                role=advisor.role,
                model=answer.model,
                order=order,
                stance=stance,
                choice=choice,
                instead=instead,
                reason=reply.main_reason,
                argument=reply.argument,
                checks=answer.checked(reply.evidence),
                against=reply.best_argument_against,
                reconsider_if=reply.reconsider_if,
            )
        )
    return tuple(opinions)


def _position(
    reply: Advice, options: Sequence[str], chosen: Sequence[str]
) -> tuple[Stance, str | None, str]:
    said = reply.position
    if isinstance(said, Recommend):
        return "recommends", said.recommend, ""
    if isinstance(said, Offer):
        # An "other" option may be one on the table, or the one that another advisor offered.
        known = {fold(name): name for name in (*chosen, *options)}
        name = known.get(fold(said.new_option), one_line(said.new_option))
        return ("recommends", name, "") if name in options else ("offers", name, said.description)
    if isinstance(said, RejectFrame):
        return "rejects-frame", None, said.better_question
    return "needs-context", None, said.missing_context


def as_heard(opinion: Opinion) -> Heard:
    return Heard(
        role=opinion.role,
        stance=opinion.stance,
        choice=opinion.choice,
        instead=opinion.instead,
        reason=opinion.reason,
        argument=opinion.argument,
        against=opinion.against,
        evidence_failed=failed(opinion.checks),
    )


def file_synthesis(answer: Answer[SynthesisReply] | Failure) -> Synthesis | None:
    if isinstance(answer, Failure):
        return None
    reply = answer.reply
    return Synthesis(
        all_missed=reply.what_all_missed,
        false_choice=reply.false_choice,
        on_the_choice=reply.why_the_choice_is_real_or_false,
        advice=reply.advice,
        reason=reply.main_reason,
        departs=reply.departs_from_all_advisors,
        trade_off=reply.trade_off,
    )
