"""Replies into the case file: code gives each statement its ID and its checks."""

from collections.abc import Sequence
from typing import Any

from moot.brief import handles
from moot.evidence.checks import holds
from moot.panel.seat import Answer
from moot.protocols.pick.seats import AttackReply, BallotReply, Examiner, Judge, Opinion, Plea
from moot.protocols.pick.tally import status
from moot.protocols.pick.types import Attack, Ballot, Case, Claim, Ruling


def file_case(option: str, answer: Answer[Plea], names: Sequence[str]) -> Case:
    handle, plea = handles(names), answer.reply
    claims = (
        Claim(
            id=f"{handle[option]}.{n}",
            text=c.why_it_works,
            checks=answer.checked(c.evidence, option),
        )
        for n, c in enumerate(plea.claims, 1)
    )
    attacks = (
        Attack(
            id=f"{handle[option]}.vs.{handle[rival]}.{n}",
            text=attack.what_goes_wrong,
            checks=answer.checked(attack.evidence, rival),
            target=rival,
            severity=attack.severity,
        )
        for rival, made in plea.attacks.items()
        for n, attack in enumerate(made, 1)
    )
    return Case(
        option=option,
        claims=tuple(claims),
        weakest_point=plea.weakest_point,
        attacks=tuple(attacks),
    )


def reordered(cases: Sequence[Case], order: Sequence[str]) -> tuple[Case, ...]:
    def by_target(case: Case) -> Case:
        attacks = sorted(case.attacks, key=lambda attack: order.index(attack.target))
        return case.model_copy(update={"attacks": tuple(attacks)})

    return tuple(by_target(case) for case in sorted(cases, key=lambda c: order.index(c.option)))


def file_ballot(judge: Judge, answer: Answer[BallotReply]) -> Ballot:
    reply, rulings = answer.reply, []
    attacks = [attack for case in judge.cases for attack in case.attacks]
    for attack in attacks:
        said = reply.rulings[attack.id]
        rulings.append(
            Ruling(
                attack=attack.id,
                said=said.ruling,
                status=status(said.ruling, attack.checks, supported=said.evidence_supports_it),
                severity=said.severity,
                hits=tuple(dict.fromkeys(said.hits)) or (attack.target,),
                reason=said.reason,
            )
        )
    flaws, own = _flaws(answer, [(flaw, flaw.hits) for flaw in reply.missed_flaws])
    doubted = {*reply.unsupported_claims, *(r.attack for r in rulings if r.status != "stands")}
    # A judge that names nothing is taken to rest on whatever its marks rest on.
    named = reply.decided_by or [i for score in reply.scores.values() for i in score.rests_on]
    statements = (*(claim for case in judge.cases for claim in case.claims), *attacks)
    deciding = [s for s in statements if s.id in named and s.id not in doubted]
    deciding.sort(key=lambda statement: named.index(statement.id))
    deciding += [flaw for flaw in flaws if flaw.severity == "FATAL" or not reply.decided_by]
    return Ballot(
        judge=judge.name,
        model=answer.model,
        order=tuple(option.name for option in judge.options),
        rulings=(*rulings, *own),
        marks={option: score.marks for option, score in reply.scores.items()},
        reason=reply.deciding_reason,
        flaws=flaws,
        unsupported_claims=reply.unsupported_claims,
        rests_on={option: score.rests_on for option, score in reply.scores.items()},
        checks=tuple(check for s in deciding if holds(s.checks) for check in s.checks),
        decided_by=tuple(statement.id for statement in deciding if holds(statement.checks)),
        footing=reply.footing,
    )


def file_opinion(examiner: Examiner, answer: Answer[Opinion]) -> Ballot:
    reply = answer.reply
    found = [(flaw, (option,)) for option, flaws in reply.flaws.items() for flaw in flaws]
    flaws, rulings = _flaws(answer, found)
    scores = {} if isinstance(reply.scores, str) else reply.scores
    return Ballot(
        judge=examiner.name,
        model=answer.model,
        order=tuple(option.name for option in examiner.options),
        rulings=rulings,
        marks={option: score.marks for option, score in scores.items()},
        measured_best=reply.scores if isinstance(reply.scores, str) else None,
        best_points={name: score.best_point for name, score in scores.items() if score.best_point},
        reason=reply.deciding_reason,
        flaws=flaws,
        checks=answer.checked(reply.evidence),
        footing=reply.footing,
    )


def _flaws(
    answer: Answer[Any], found: Sequence[tuple[AttackReply, Sequence[str]]]
) -> tuple[tuple[Attack, ...], tuple[Ruling, ...]]:
    """A seat's own flaws, each with the options that have it. One stands if its evidence does."""
    flaws = tuple(
        Attack(
            id=f"{answer.seat}.flaw.{n}",
            text=flaw.what_goes_wrong,
            checks=answer.checked(flaw.evidence, hits[0]),
            target=hits[0],
            severity=flaw.severity,
        )
        for n, (flaw, hits) in enumerate(found, 1)
    )
    rulings = tuple(
        Ruling(
            attack=flaw.id,
            said="stands",
            status=status("stands", flaw.checks, supported=True),
            severity=flaw.severity,
            hits=tuple(dict.fromkeys(hits)),
        )
        for flaw, (_, hits) in zip(flaws, found, strict=True)
    )
    return flaws, rulings
