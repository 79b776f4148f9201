"""Replies into the case file: code gives each statement its ID and its checks."""

from collections.abc import Sequence

from moot.brief import handles
from moot.panel.seat import Answer
from moot.protocols.pick.seats import BallotReply, Judge, Plea
from moot.protocols.pick.tally import status
from moot.protocols.pick.types import Attack, Ballot, Case, Claim, Ruling


def file_case(option: str, answer: Answer[Plea], names: Sequence[str]) -> Case:
    handle, plea = handles(names), answer.reply
    claims = (
        Claim(id=f"{handle[option]}.{n}", text=c.why_it_works, checks=answer.checked(c.evidence))
        for n, c in enumerate(plea.claims, 1)
    )
    attacks = (
        Attack(
            id=f"{handle[option]}.vs.{handle[rival]}.{n}",
            text=attack.what_goes_wrong,
            checks=answer.checked(attack.evidence),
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
    reply, rulings, flaws = answer.reply, [], []
    for attack in (attack for case in judge.cases for attack in case.attacks):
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
    for n, missed in enumerate(reply.missed_flaws, 1):
        flaw = Attack(
            id=f"{judge.name}.flaw.{n}",
            text=missed.what_goes_wrong,
            checks=answer.checked(missed.evidence),
            target=missed.hits[0],
            severity=missed.severity,
        )
        flaws.append(flaw)
        rulings.append(
            Ruling(
                attack=flaw.id,
                said="stands",
                status=status("stands", flaw.checks, supported=True),
                severity=flaw.severity,
                hits=tuple(dict.fromkeys(missed.hits)),
            )
        )
    return Ballot(
        judge=judge.name,
        model=answer.model,
        order=tuple(option.name for option in judge.options),
        rulings=tuple(rulings),
        marks={option: score.marks for option, score in reply.scores.items()},
        reason=reply.deciding_reason,
        flaws=tuple(flaws),
        unsupported_claims=reply.unsupported_claims,
        rests_on={option: score.rests_on for option, score in reply.scores.items()},
    )
