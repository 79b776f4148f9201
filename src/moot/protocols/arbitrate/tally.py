"""The weighing: pure functions from the lead's two rulings to a result, and how fragile it is."""

from collections.abc import Iterator, Sequence

from moot.evidence.checks import failed, holds
from moot.protocols.arbitrate.types import (
    Breach,
    Conflict,
    Count,
    Deferral,
    Entry,
    Reversal,
    Ruling,
    Score,
)
from moot.protocols.basis import Support, VerdictBasis, verdict_basis
from moot.protocols.weighing import Weights, total

MARGIN = 2
"""Finalists fewer than this many points of 100 apart cannot be told apart."""


def tested(ruling: Ruling, ledger: Sequence[Entry], conflicts: Sequence[Conflict]) -> Ruling:
    """The ruling, with only those findings and breaches in force that evidence bears out."""
    proved = {entry.id for entry in ledger if entry.best.proved} - set(ruling.beside_the_point)
    findings = tuple(
        f.model_copy(update={"upheld": f.said if f.said in proved else None})
        for f in ruling.findings
    )
    sides = {conflict.id: conflict.claims for conflict in conflicts}
    sound = proved - {
        c for f in findings for c in sides[f.conflict] if c != f.upheld and not f.both
    }

    def stands(breach: Breach) -> bool:
        shown = holds(breach.checks) or not sound.isdisjoint(breach.claims)
        return shown and not failed(breach.checks)

    breaches = tuple(b.model_copy(update={"stands": stands(b)}) for b in ruling.breaches)
    return ruling.model_copy(update={"findings": findings, "breaches": breaches})


def count(ruling: Ruling, weights: Weights) -> Count:
    totals = {name: total(score.marks, weights) for name, score in sorted(ruling.scores.items())}
    out = {breach.proposal for breach in ruling.breaches if breach.stands}
    left = sorted((name for name in totals if name not in out), key=lambda name: -totals[name])
    deferral: Deferral | None = None
    if not left:
        deferral = "all-ruled-out"
    elif len(left) > 1 and totals[left[0]] - totals[left[1]] < MARGIN:
        deferral = "too-close"
    elif ruling.defers:
        deferral = "unproven"
    return Count(
        seat=ruling.seat,
        totals={name: float(value) for name, value in totals.items()},
        ruled_out=tuple(sorted(out)),
        finalists=tuple(left[:2]),
        choice=None if deferral else left[0],
        deferral=deferral,
    )


def result(rulings: Sequence[Ruling], weights: Weights) -> tuple[str | None, Deferral | None]:
    """A proposal that both rulings chose, or why there is none."""
    if len(rulings) < 2:
        return None, "unconfirmed"
    first, second = (count(ruling, weights) for ruling in rulings)
    if first.choice != second.choice:
        return None, "order-dependent"
    return first.choice, first.deferral if first.deferral == second.deferral else "unproven"


def basis_of(
    rulings: Sequence[Ruling], ledger: Sequence[Entry], chosen: str | None = None
) -> VerdictBasis:
    """A ruling rests on its decisive claims, and on the breaches that stand."""

    def support(ruling: Ruling) -> Support:
        standing = [breach for breach in ruling.breaches if breach.stands]
        named = {*ruling.decisive, *(claim for breach in standing for claim in breach.claims)}
        claims = [e.best for e in ledger if e.id in named - set(ruling.beside_the_point)]
        checks = [check for claim in claims if claim.proved for check in claim.checks]
        return Support(ruling.footing, checks + [c for breach in standing for c in breach.checks])

    return verdict_basis([support(ruling) for ruling in rulings], chosen)


def averages(rulings: Sequence[Ruling], weights: Weights) -> dict[str, float]:
    return {
        name: float(sum(total(r.scores[name].marks, weights) for r in rulings) / len(rulings))
        for name in sorted(rulings[0].scores)
    }


def _winner_if(rulings: Sequence[Ruling], old: Ruling, new: Ruling, weights: Weights) -> str | None:
    return result([new if ruling is old else ruling for ruling in rulings], weights)[0]


def smallest_remark(rulings: Sequence[Ruling], weights: Weights) -> Reversal | None:
    """The smallest change of one mark, in one ruling, that changes the result."""
    now = result(rulings, weights)[0]
    trials = sorted(
        (abs(to - mark), at, name, criterion, to)
        for at, ruling in enumerate(rulings)
        for name, score in ruling.scores.items()
        for criterion, mark in score.marks.items()
        for to in range(11)
    )
    for _, at, name, criterion, to in trials:
        ruling, marks = rulings[at], rulings[at].scores[name].marks
        scores = ruling.scores | {name: Score(marks=marks | {criterion: to})}
        then = _winner_if(rulings, ruling, ruling.model_copy(update={"scores": scores}), weights)
        if then != now:
            instead = f"given {name} {to} on {criterion}, not {marks[criterion]}"
            return Reversal(seat=ruling.seat, instead=instead, winner=then)
    return None


def reversals(
    rulings: Sequence[Ruling],
    weights: Weights,
    ledger: Sequence[Entry],
    conflicts: Sequence[Conflict],
) -> tuple[Reversal, ...]:
    """Each point that the lead ruled on which, alone and the other way, changes the result."""
    now, found = result(rulings, weights)[0], []
    for ruling in rulings:
        for instead, other in _otherwise(ruling, ledger, conflicts):
            if (then := _winner_if(rulings, ruling, other, weights)) != now:
                found.append(Reversal(seat=ruling.seat, instead=instead, winner=then))
    return tuple(dict.fromkeys(found))


def _otherwise(
    ruling: Ruling, ledger: Sequence[Entry], conflicts: Sequence[Conflict]
) -> Iterator[tuple[str, Ruling]]:
    for breach in ruling.breaches:
        point = (breach.proposal, breach.constraint)
        same = [b for b in ruling.breaches if (b.proposal, b.constraint) == point]
        stood = any(b.stands for b in same)
        breaches = tuple(
            b.model_copy(update={"stands": not stood}) if b in same else b for b in ruling.breaches
        )
        instead = (
            f"found that {breach.proposal} {'meets' if stood else 'breaks'} {breach.constraint}"
        )
        yield instead, ruling.model_copy(update={"breaches": breaches})
    sides = {conflict.id: conflict.claims for conflict in conflicts}
    for finding in ruling.findings:
        for claim in (side for side in sides[finding.conflict] if side != finding.said):
            findings = tuple(
                f.model_copy(update={"said": claim, "both": False}) if f is finding else f
                for f in ruling.findings
            )
            other = tested(ruling.model_copy(update={"findings": findings}), ledger, conflicts)
            yield f"upheld {claim} in {finding.conflict}", other
    if ruling.defers:
        yield "found the evidence enough", ruling.model_copy(update={"defers": False})
