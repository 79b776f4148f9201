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
    own = handle[option]
    claims = [
        answer.filed(Claim, claim, about=option, id=f"{own}.{n}")
        for n, claim in enumerate(plea.claims, 1)
    ]
    attacks = [
        answer.filed(Attack, attack, about=rival, id=f"{own}.vs.{handle[rival]}.{n}", target=rival)
        for rival, made in plea.attacks.items()
        for n, attack in enumerate(made, 1)
    ]
    return answer.filed(Case, plea, option=option, claims=claims, attacks=attacks)


def reordered(cases: Sequence[Case], order: Sequence[str]) -> tuple[Case, ...]:
    def by_target(case: Case) -> Case:
        attacks = sorted(case.attacks, key=lambda attack: order.index(attack.target))
        return case.model_copy(update={"attacks": tuple(attacks)})

    return tuple(by_target(case) for case in sorted(cases, key=lambda c: order.index(c.option)))


def file_ballot(judge: Judge, answer: Answer[BallotReply]) -> Ballot:
    reply, rulings = answer.reply, []
    attacks = [attack for case in judge.cases for attack in case.attacks]
    for attack in attacks:
        ruled = reply.rulings[attack.id]
        counted = status(ruled.said, attack.checks, supported=ruled.evidence_supports_it)
        hits = tuple(dict.fromkeys(ruled.hits)) or (attack.target,)
        rulings.append(answer.filed(Ruling, ruled, attack=attack.id, status=counted, hits=hits))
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
        answer.filed(Attack, flaw, about=hits[0], id=f"{answer.seat}.flaw.{n}", target=hits[0])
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
