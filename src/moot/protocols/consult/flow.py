"""The procedure of a consultation."""

from moot.brief import Brief, handles
from moot.markup import Writer, document, escape
from moot.panel.panel import Panel
from moot.panel.seat import Answer
from moot.protocols.basis import Support, VerdictBasis, verdict_basis
from moot.protocols.consult import tally
from moot.protocols.consult.domain import domain_of
from moot.protocols.consult.seats import Proposal, Proposer, Review
from moot.protocols.consult.types import Choice, ConsultDetail, ConsultTerms, Proposed, Stance
from moot.protocols.procedure import Verdict
from moot.protocols.spanish import Say


def seats(brief: Brief[ConsultTerms]) -> list[str]:
    # Where the clerk has yet to find the options, the plan counts on two.
    names = handles(brief.names if len(brief.names) > 1 else ("1", "2"))
    return [f"{seat}-{handle}" for seat in ("proposer", "review") for handle in names.values()]


async def run(brief: Brief[ConsultTerms], panel: Panel) -> Verdict[ConsultDetail]:
    context, names, handle = panel.context(brief), brief.names, handles(brief.names)
    # Intake has read the question. The clerk may have found options since.
    domain = brief.terms.domain or domain_of("", brief.options)

    # One proposer for each option, all at once and blind. Each option has another place for each
    # proposer, so order cannot make a consensus.
    proposers = {
        own: Proposer(
            name=f"proposer-{handle[own]}",
            context=context,
            options=(*brief.options[at:], *brief.options[:at]),
            own=own,
            domain=domain,
            language=brief.language,
        )
        for at, own in enumerate(names)
    }
    proposals = await panel.blind(proposers, needs=2)
    proposed = [one for own, answer in proposals.items() for one in proposers[own].proposed(answer)]
    for own, answer in proposals.items():
        panel.publish(f"{handle[own]}.md", _page(own, proposed))
        if answer.reply.thin:
            thin = "The proposer for {option} repeated itself, and gave fewer than three findings."
            panel.warn("few-findings", Say(brief.language)(thin, option=own))

    # Findings merge by their content. If everyone gave every one, or all would choose the same,
    # there is nothing to discuss.
    findings = tally.merge(proposed, (), proposals)
    stopped_early = tally.all_shared(findings, proposals)
    first_choices = {own: _choice(answer.reply) for own, answer in proposals.items()}
    if len({choice.option for choice in first_choices.values()}) == 1:
        findings, stopped_early = tally.unreviewed(findings), True

    # Otherwise one round, again blind: each accepts or disputes the others' findings.
    reviews: dict[str, Answer[Review]] = {}
    if not stopped_early:
        reviewers = {
            o: proposers[o].as_reviewer(f"review-{handle[o]}", findings) for o in proposals
        }
        reviews = await panel.blind(reviewers, needs=1)
        stances = [
            answer.filed(Stance, said, by=own, finding=key)
            for own, answer in reviews.items()
            for key, said in answer.reply.stances.items()
        ]
        findings = tally.merge(proposed, stances, proposals)

    # Code gives the verdict.
    choices = first_choices | {own: _choice(answer.reply) for own, answer in reviews.items()}
    outcome, winner = tally.verdict(findings, {o: c.option for o, c in choices.items()}, names)
    if outcome in ("consensus", "none-works"):
        alike = "The proposers are samples of one model, so they can all be wrong the same way."
        panel.warn("one-model", Say(brief.language)(alike))

    detail = ConsultDetail(
        domain=domain,
        findings=findings,
        first_choices=first_choices,
        choices=choices,
        held=tally.held(findings),
        stopped_early=stopped_early,
        undefended=tuple(name for name in names if name not in proposals),
        silent=() if stopped_early else tuple(own for own in proposals if own not in reviews),
    )
    footings = [(reviews.get(own) or proposals[own]).reply.footing for own in proposals]
    if not winner:
        turns_on = next((footing.turns_on for footing in footings if footing.turns_on), "")
        return Verdict(outcome, None, detail, VerdictBasis(turns_on=turns_on))
    standing = (f for f in findings if f.favours == winner and f.status in ("agreed", "unreviewed"))
    checks = [check for finding in standing for check in finding.checks]
    basis = verdict_basis([Support(footing, checks) for footing in footings], winner)
    return Verdict(outcome, winner, detail, basis)


def _choice(reply: Proposal | Review) -> Choice:
    return Choice(option=None if reply.none_works else reply.option, reason=reply.reason)


def _page(option: str, proposed: list[Proposed]) -> str:
    """Programs read these files, so the heading is the same in every language."""
    out, own = Writer(), (one for one in proposed if one.by == option)
    lines = dict.fromkeys(f"{escape(one.area)}: {out.text(one.claim)}" for one in own)
    return document(out.heading(1, escape(option)), out.bullets(lines, "## Findings"))
