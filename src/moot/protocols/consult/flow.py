"""The procedure of a consultation."""

from moot.brief import Brief, Option, handles
from moot.panel.panel import Panel
from moot.panel.seat import Answer
from moot.protocols.basis import Support, verdict_basis
from moot.protocols.consult import tally
from moot.protocols.consult.domain import domain_of
from moot.protocols.consult.replies import file_choices, file_findings, file_stances, page
from moot.protocols.consult.seats import Proposer, Review, Reviewer
from moot.protocols.consult.types import ConsultDetail, ConsultTerms
from moot.protocols.procedure import Verdict
from moot.protocols.spanish import speaker


def seats(brief: Brief[ConsultTerms]) -> list[str]:
    # Where the clerk has yet to find the options, the plan counts on two.
    names = handles(brief.names if len(brief.names) > 1 else ("1", "2"))
    return [f"{seat}-{handle}" for seat in ("proposer", "review") for handle in names.values()]


async def run(brief: Brief[ConsultTerms], panel: Panel) -> Verdict[ConsultDetail]:
    context, names, handle = panel.context(brief), brief.names, handles(brief.names)
    # Intake has read the question. The clerk may have found options since.
    domain = brief.terms.domain or domain_of("", brief.options)

    def order(own: str) -> tuple[Option, ...]:
        """Each option has another place for each proposer, so order cannot make a consensus."""
        at = names.index(own)
        return (*brief.options[at:], *brief.options[:at])

    # One proposer for each option, all at once and blind.
    proposers = [
        Proposer(
            name=f"proposer-{handle[own]}",
            context=context,
            options=order(own),
            own=own,
            domain=domain,
            language=brief.language,
        )
        for own in names
    ]
    replies = await panel.blind(proposers)
    proposals = {own: r for own, r in zip(names, replies, strict=True) if isinstance(r, Answer)}
    if len(proposals) < 2:
        raise panel.give_up(replies)
    proposed = file_findings(proposals, names)
    for own, answer in proposals.items():
        panel.publish(f"{handle[own]}.md", page(own, proposed))
        if answer.reply.thin:
            thin = "The proposer for {option} repeated itself, and gave fewer than three findings."
            panel.warn("few-findings", speaker(brief.language)(thin).format(option=own))

    # Findings merge by their content. If everyone gave every one, or all would choose the same,
    # there is nothing to discuss.
    findings = tally.merge(proposed, (), proposals)
    stopped_early = tally.all_shared(findings, proposals)
    if len({a.reply.choice for a in proposals.values()}) == 1:
        findings, stopped_early = tally.unreviewed(findings), True

    # Otherwise one round, again blind: each accepts or disputes the others' findings.
    reviews: dict[str, Answer[Review]] = {}
    if not stopped_early:
        reviewers = [
            Reviewer(
                name=f"review-{handle[own]}",
                context=context,
                options=order(own),
                own=own,
                domain=domain,
                language=brief.language,
                findings=findings,
            )
            for own in proposals
        ]
        answers = await panel.blind(reviewers)
        reviews = {o: r for o, r in zip(proposals, answers, strict=True) if isinstance(r, Answer)}
        if not reviews:
            raise panel.give_up(answers)
        findings = tally.merge(proposed, file_stances(reviews), proposals)

    # Code gives the verdict.
    choices = file_choices(proposals) | file_choices(reviews)
    outcome, winner = tally.verdict(findings, {o: c.option for o, c in choices.items()}, names)
    if winner:
        alike = "The proposers are samples of one model, so they can all be wrong the same way."
        panel.warn("one-model", speaker(brief.language)(alike))

    detail = ConsultDetail(
        domain=domain,
        findings=findings,
        first_choices=file_choices(proposals),
        choices=choices,
        held=tally.held(findings),
        stopped_early=stopped_early,
        undefended=tuple(name for name in names if name not in proposals),
        silent=() if stopped_early else tuple(own for own in proposals if own not in reviews),
    )
    if not winner:
        return Verdict(outcome, None, detail)
    standing = (f for f in findings if f.favours == winner and f.status in ("agreed", "unreviewed"))
    checks = [check for finding in standing for check in finding.checks]
    footings = [(reviews.get(own) or proposals[own]).reply.footing for own in proposals]
    return Verdict(outcome, winner, detail, verdict_basis([Support(f, checks) for f in footings]))
