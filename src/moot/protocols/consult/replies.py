"""Replies into findings and stances, and each option's file."""

from collections.abc import Iterator, Mapping, Sequence

from moot.markup import escape
from moot.panel.seat import Answer
from moot.protocols.consult.seats import Proposal, Review
from moot.protocols.consult.types import Choice, Proposed, Stance
from moot.text import one_line


def file_findings(
    proposals: Mapping[str, Answer[Proposal]], options: Sequence[str]
) -> list[Proposed]:
    return [
        Proposed(
            by=own,
            area=one_line(found.area),
            claim=one_line(found.claim),
            favours=found.favours if found.favours in options else None,
            checks=answer.checked(found.evidence),
        )
        for own, answer in proposals.items()
        for found in answer.reply.findings
    ]


def file_stances(reviews: Mapping[str, Answer[Review]]) -> list[Stance]:
    return [
        Stance(by=own, finding=key, accepts=said.accept, reason=said.reason)
        for own, answer in reviews.items()
        for key, said in answer.reply.stances.items()
    ]


def file_choices(
    answers: Mapping[str, Answer[Proposal]] | Mapping[str, Answer[Review]],
) -> dict[str, Choice]:
    return {
        own: Choice(option=answer.reply.choice, reason=answer.reply.reason_for_choice)
        for own, answer in answers.items()
    }


def page(option: str, proposed: list[Proposed]) -> str:
    """Programs read these files, so the heading is the same in every language."""

    def lines() -> Iterator[str]:
        for one in (one for one in proposed if one.by == option):
            yield f"- {escape(one.area)}: {escape(one.claim, keep_code=True)}\n"

    return f"# {escape(option)}\n\n## Findings\n\n{''.join(dict.fromkeys(lines()))}"
