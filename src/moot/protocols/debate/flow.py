"""The procedure of a debate."""

from dataclasses import replace

from moot.brief import Brief, Option
from moot.panel.panel import Panel
from moot.protocols.basis import VerdictBasis, verdict_basis
from moot.protocols.debate import papers, tally
from moot.protocols.debate.plan import plan_file, plan_rows
from moot.protocols.debate.replies import file_closing, file_ruling, file_turn
from moot.protocols.debate.seats import Advocate, Judge
from moot.protocols.debate.types import TURNS_EACH, Bout, DebateDetail, DebateTerms
from moot.protocols.procedure import Verdict
from moot.text import listing

NUMBERS = range(1, 2 * TURNS_EACH + 1)


def seats(brief: Brief[DebateTerms]) -> list[str]:
    one_way = [*(f"advocate-{tally.side_of(n)}-{n}" for n in NUMBERS), "judge", "judge-2"]
    return one_way + [f"swapped-{seat}" for seat in one_way if brief.terms.both_ways]


async def run(brief: Brief[DebateTerms], panel: Panel) -> Verdict[DebateDetail]:
    excerpts = [e for e in panel.dossier.excerpts if e.kind == "pinned"]
    plan = plan_file(brief.terms, [e.path for e in excerpts])
    rows = tuple(plan_rows("\n".join(e.text for e in excerpts if e.path == plan)))

    # Sides follow the listed order. Both ways, the second debate sees nothing of the first.
    a, b = brief.options
    bouts = [await _bout(brief, panel, a, b, rows, swapped=False)]
    if brief.terms.both_ways and not bouts[0].aborted:
        bouts.append(await _bout(brief, panel, b, a, rows, swapped=True))

    outcome, deciding = tally.outcome(bouts)
    closing = deciding.closing if deciding else None
    detail = DebateDetail(bouts=tuple(bouts), closing=closing, plan_file=plan)
    panel.publish("decision.md", papers.decision(brief.terms.slug, outcome, detail))
    winner = closing.chosen if closing and not closing.hybrid else None
    basis = verdict_basis(tally.supports(bouts), winner) if closing else VerdictBasis()
    return Verdict(outcome, winner, detail, basis)


async def _bout(
    brief: Brief[DebateTerms],
    panel: Panel,
    a: Option,
    b: Option,
    rows: tuple[str, ...],
    *,
    swapped: bool,
) -> Bout:
    terms, context = brief.terms, panel.context(brief)
    context = replace(context, quotable=f"{context.quotable}\n{terms.item}")
    prefix, folder = ("swapped-", papers.SWAPPED) if swapped else ("", "")
    bout = Bout(a=a.name, b=b.name)
    panel.publish(f"{folder}debate.md", transcript := papers.transcript(terms.slug, bout))

    # Turns alternate. Each is written to debate.md before the opponent sees it.
    for number in NUMBERS:
        side = tally.side_of(number)
        advocate = Advocate(
            name=f"{prefix}advocate-{side}-{number}",
            context=context,
            options=(a, b),
            item=terms.item,
            rows=rows,
            turns=bout.turns,
            transcript=transcript,
            side=side,
            number=number,
        )
        answer = await panel.ask(advocate)
        if not answer:
            cause = f"advocate-{side} failed twice in turn {number}: {panel.failure(advocate)}"
            bout = bout.model_copy(update={"aborted": cause})
        elif answer.changed:
            cause = f"{listing(answer.changed)} changed while advocate-{side} held turn {number}"
            bout = bout.model_copy(update={"aborted": cause})
        else:
            bout = bout.model_copy(update={"turns": (*bout.turns, file_turn(advocate, answer))})
            bout = bout.model_copy(update={"closing": file_closing(bout, answer)})
        panel.publish(f"{folder}debate.md", transcript := papers.transcript(terms.slug, bout))
        if bout.closing or bout.aborted:
            return bout

    # Neither yielded. Two fresh judges read the text of debate.md, with the options both ways.
    judge = Judge(
        name=f"{prefix}judge",
        bench=0,
        context=context,
        options=(a, b),
        item=terms.item,
        rows=rows,
        turns=bout.turns,
        transcript=transcript,
    )
    other = replace(judge, name=f"{prefix}judge-2", b_first=True)
    answers = await panel.blind({seat.name: seat for seat in (judge, other)}, needs=2)
    (ruling, closing), second = (file_ruling(bout, answer) for answer in answers.values())
    bout = bout.model_copy(update={"ruling": ruling, "closing": closing, "second": second})
    panel.publish(f"{folder}ruling.md", papers.ruling(terms.slug, bout))
    return bout
