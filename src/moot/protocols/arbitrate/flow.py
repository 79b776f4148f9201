"""The procedure of an arbitration."""

from moot.brief import Brief, handles
from moot.errors import MootError
from moot.panel.panel import Panel
from moot.panel.seat import Answer
from moot.protocols.arbitrate import tally, views
from moot.protocols.arbitrate.ledger import discounted, extended, opened
from moot.protocols.arbitrate.proposals import consolidated, tabled
from moot.protocols.arbitrate.replies import (
    file_claims,
    file_defences,
    file_ruling,
    file_sorting,
    file_submission,
)
from moot.protocols.arbitrate.seats import Lead, Sorter, SubmissionReply, Submitter, Tester, Witness
from moot.protocols.arbitrate.terms import Expert, contract_of
from moot.protocols.arbitrate.types import ArbitrateDetail, ArbitrateTerms, Ruling
from moot.protocols.arbitrate.withholding import rechecked, withheld_files
from moot.protocols.procedure import Verdict
from moot.protocols.weighing import smallest_shift, weights_of


def seats(brief: Brief[ArbitrateTerms]) -> list[str]:
    names = handles([expert.name for expert in brief.terms.seated()])
    return [*(f"expert-{handle}" for handle in names.values()), "lead-ledger", "lead-1", "lead-2"]


async def run(brief: Brief[ArbitrateTerms], panel: Panel) -> Verdict[ArbitrateDetail]:
    context, experts = panel.context(brief), brief.terms.seated()
    weights = weights_of(brief.criteria)
    handle = handles([expert.name for expert in experts])

    # The contract is frozen before any expert is seated.
    contract = contract_of(brief)
    if panel.journal.put("contract", contract.digest) != contract.digest:
        message = "The contract is not the one that this run froze. Restore it, or start a new run."
        raise MootError(message, code="contract-changed")
    withheld = withheld_files(experts, panel)

    # The experts submit blind, in as many waves as the slots require.
    submitters = {
        expert: Submitter(
            name=f"expert-{handle[expert.name]}",
            context=context.without(expert.withheld),
            contract=contract,
            expertise=expert.expertise,
            options=brief.options[:: -1 if n % 2 else 1],
        )
        for n, expert in enumerate(experts)
    }
    size = min(panel.slots, panel.traits[0].slots or panel.slots)
    waves = [experts[at : at + size] for at in range(0, len(experts), size)]
    submitted: dict[Expert, Answer[SubmissionReply]] = {}
    for wave in waves:
        submitted |= await panel.blind({expert: submitters[expert] for expert in wave})
    heard = rechecked(submitted, panel)
    if len(heard) < 2:
        raise panel.give_up(submitters.values())
    filed = [file_submission(e.name, a, submitters[e].context.dossier) for e, a in heard.items()]
    proposals, submissions = tabled(contract, filed)

    # Code opens the ledger. The lead finds duplicates, and sorts conflicts into fact and value.
    ledger = opened(claim for e, a in heard.items() for claim in file_claims(e.name, a))
    sorter = Sorter(
        name="lead-ledger",
        bench=0,
        context=context,
        contract=contract,
        proposals=tuple(views.proposal_view(p, submissions) for p in proposals),
        claims=tuple(map(views.claim_view, ledger)),
    )
    if not (sorting := await panel.ask(sorter)):
        raise panel.give_up([sorter])
    ledger, conflicts = file_sorting(ledger, sorting.reply)
    proposals, submissions = consolidated(contract, (proposals, submissions), sorting.reply)

    # One cross-examination, on the material conflicts that the evidence has not decided.
    witnesses = {
        expert: Witness(
            name=f"cross-{handle[expert.name]}",
            context=submitters[expert].context,
            proof=contract.proof,
            expertise=expert.expertise,
            challenges=challenges,
        )
        for expert in heard
        if (challenges := views.challenges(expert, ledger, conflicts))
    }
    defences = rechecked(await panel.blind(witnesses), panel)
    ledger = file_defences(ledger, conflicts, defences)

    # One model rules twice, blind to itself and to the authors, in opposite orders.
    shown = tuple(views.proposal_view(p, submissions) for p in proposals)

    async def rule(first: str, second: str) -> tuple[Ruling, ...]:
        leads = {
            name: Lead(
                name=name,
                bench=0,
                context=context,
                contract=contract,
                proposals=shown[::step],
                claims=tuple(map(views.claim_view, ledger[::step])),
                conflicts=tuple(views.conflict_view(c, ledger, step) for c in conflicts[::step]),
            )
            for name, step in ((first, 1), (second, -1))
        }
        said = await panel.blind(leads, needs=1)
        return tuple(file_ruling(answer, ledger, conflicts) for answer in said.values())

    rulings, tested = await rule("lead-1", "lead-2"), ""

    # Where code may run, what the rulings left open is measured, and they are made again.
    is_open = tally.result(rulings, weights)[1] in ("too-close", "order-dependent", "unproven")
    is_open |= tally.basis_of(rulings, ledger).basis == "unmeasured"
    if is_open and panel.experiments.execution.experiments and panel.traits[0].tools:
        test = rulings[0].next_proof
        found = await panel.ask(Tester(name="tester", context=context, proposals=shown, test=test))
        claims = file_claims("tester", found) if found else []
        if any(claim.proved and any(c.measured for c in claim.checks) for claim in claims):
            ledger, tested = extended(ledger, claims), test
            rulings = await rule("lead-3", "lead-4")
        else:
            panel.warn("test-not-run", "The test that the lead asked for gave no checked result.")
    ledger = discounted(ledger, set.intersection(*(set(r.beside_the_point) for r in rulings)))

    # Code rules out what breaks a hard constraint, and weighs the rest.
    winner, deferral = tally.result(rulings, weights)
    detail = ArbitrateDetail(
        contract=contract,
        experts=experts,
        withheld=withheld,
        waves=tuple(tuple(expert.name for expert in wave) for wave in waves),
        submissions=submissions,
        proposals=proposals,
        ledger=ledger,
        conflicts=conflicts,
        unanswered=tuple(expert.name for expert in witnesses if expert not in defences),
        rulings=rulings,
        counts=tuple(tally.count(ruling, weights) for ruling in rulings),
        averages=tally.averages(rulings, weights),
        deferral=deferral,
        weight_shift=smallest_shift(weights, lambda w: tally.result(rulings, w)[0]),
        mark_shift=tally.smallest_remark(rulings, weights),
        reversals=tally.reversals(rulings, weights, ledger, conflicts),
        tested=tested,
    )
    blended = any(p.name == winner and p.origin == "synthesis" for p in proposals)
    if not winner:
        return Verdict("deferred", None, detail)
    basis = tally.basis_of(rulings, ledger, winner)
    return Verdict("synthesized" if blended else "selected", winner, detail, basis)
