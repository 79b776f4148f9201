"""The procedure of a council."""

from dataclasses import replace

from moot.brief import Brief, handles
from moot.evidence.checks import failed
from moot.panel.panel import Panel
from moot.protocols.basis import Support, verdict_basis
from moot.protocols.council import tally
from moot.protocols.council.context import context_of
from moot.protocols.council.roles import Role, cast, kind_of
from moot.protocols.council.seats import Advisor, Heard, Synthesist
from moot.protocols.council.types import CouncilDetail, CouncilTerms, Opinion
from moot.protocols.procedure import Verdict


def _roles(brief: Brief[CouncilTerms]) -> tuple[str, dict[str, Role]]:
    """The kind of decision, and the role of each advisor's seat."""
    terms, names = brief.terms, sorted(brief.names)
    rest = [brief.feature, *(option.description for option in brief.in_order(names))]
    kind = terms.kind or kind_of("; ".join([brief.question, *names]), "; ".join(rest))
    roles = cast(kind, terms.roles, terms.advisors)
    handle = handles([role.name for role in roles])
    return kind, {f"advisor-{handle[role.name]}": role for role in roles}


def seats(brief: Brief[CouncilTerms]) -> list[str]:
    return [*_roles(brief)[1], "synthesis"]


async def run(brief: Brief[CouncilTerms], panel: Panel) -> Verdict[CouncilDetail]:
    terms, (kind, seated) = brief.terms, _roles(brief)
    roles = tuple(seated.values())

    # The context check. With nothing to go on, nobody is seated.
    context = context_of(panel.dossier, terms.ruled_out)
    if context.empty:
        return Verdict(
            "needs-context", None, CouncilDetail(kind=kind, roles=roles, context=context)
        )

    # The advisors, all at once and blind, each with the options in another order.
    shared = panel.context(brief)
    frame = "\n".join([shared.quotable, terms.stakes, *terms.negotiable, *terms.ruled_out])
    advisors = {
        seat: Advisor(
            name=seat,
            context=replace(shared, quotable=frame),
            role=role,
            alone=len(roles) == 1,
            options=brief.in_order(order),
            stakes=terms.stakes,
            negotiable=terms.negotiable,
            ruled_out=terms.ruled_out,
            language=brief.language,
        )
        for (seat, role), order in zip(seated.items(), tally.orders(brief.names), strict=False)
    }
    answers = await panel.blind(advisors, needs=len(advisors) // 2 + 1)
    opinions: tuple[Opinion, ...] = ()
    for seat, answer in answers.items():
        opinions += (advisors[seat].opinion(answer, opinions),)

    # Code reads the replies.
    outcome = tally.outcome(opinions)
    if outcome == "converged" and len(opinions) > 1:
        message = "The advisors are samples of one model, so they can all be wrong the same way."
        panel.warn("one-model", message)

    # The synthesis runs even on agreement, and sees the question and the opinions alone.
    synthesist = Synthesist(
        name="synthesis",
        bench=0,
        question=brief.question,
        opinions=tuple(map(Heard.of, opinions)),
        language=brief.language,
    )
    synthesis = await panel.ask(synthesist)

    detail = CouncilDetail(
        kind=kind,
        roles=roles,
        context=context,
        opinions=opinions,
        failed=tuple(role.name for role in roles if all(o.role != role for o in opinions)),
        backing=tally.backing(opinions),
        new_options=tally.new_options(opinions),
        synthesis=synthesis.reply if synthesis else None,
    )
    # The user decides, so there is never a winner.
    if outcome != "converged":
        return Verdict(outcome, None, detail)
    supports = [
        Support(answer.reply.footing, () if failed(opinion.checks) else opinion.checks)
        for answer, opinion in zip(answers.values(), opinions, strict=True)
        if opinion.choice
    ]
    chosen = next(iter(detail.backing), None)
    return Verdict(outcome, None, detail, verdict_basis(supports, chosen))
