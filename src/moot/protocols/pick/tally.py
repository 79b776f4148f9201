"""The count: pure functions of typed ballots."""

from collections.abc import Iterator, Mapping, Sequence
from statistics import mean

from moot.evidence.checks import CheckedEvidence, failed, holds
from moot.protocols.pick.types import Ballot, Case, Count, Reversal, Ruling, Status
from moot.protocols.weighing import Weights, total

VOTES_TO_WIN = 2


def status(said: Status, checks: Sequence[CheckedEvidence], *, supported: bool) -> Status:
    """An attack stands only on evidence that passed its check and that the judge found apt."""
    if said == "fails" or failed(checks):
        return "fails"
    return "stands" if said == "stands" and supported and holds(checks) else "unproven"


def is_fatal(ruling: Ruling) -> bool:
    return ruling.status == "stands" and ruling.severity == "FATAL"


def fatal(ballot: Ballot) -> set[str]:
    return {option for ruling in ballot.rulings if is_fatal(ruling) for option in ruling.hits}


def vote(ballot: Ballot, weights: Weights) -> str | None:
    """No fatal flaw ranks first, then the total, then fit. An exact tie abstains."""
    flawed = fatal(ballot)
    if ballot.measured_best:
        beaten = ballot.measured_best in flawed and not flawed.issuperset(ballot.order)
        return None if beaten else ballot.measured_best
    rank = {
        option: (option not in flawed, total(marks, weights), marks.get("fit", 0))
        for option, marks in ballot.marks.items()
    }
    top = max(rank.values())
    best = [option for option in rank if rank[option] == top]
    return best[0] if len(best) == 1 else None


def count(ballot: Ballot, weights: Weights) -> Count:
    return Count(
        judge=ballot.judge,
        totals={option: float(total(marks, weights)) for option, marks in ballot.marks.items()},
        fatal=tuple(sorted(fatal(ballot))),
        vote=vote(ballot, weights),
    )


def votes(ballots: Sequence[Ballot], weights: Weights, names: Sequence[str]) -> dict[str, int]:
    cast = [vote(ballot, weights) for ballot in ballots]
    return {name: cast.count(name) for name in names}


def leader(ballots: Sequence[Ballot], weights: Weights) -> str | None:
    """The option with two of the three votes, however many judges survived."""
    cast = [vote(ballot, weights) for ballot in ballots]
    return next((name for name in cast if name and cast.count(name) >= VOTES_TO_WIN), None)


def winner(ballots: Sequence[Ballot], checks: Sequence[Ballot], weights: Weights) -> str | None:
    """The leader, if every judge of the order check agrees."""
    ahead = leader(ballots, weights)
    return ahead if all(vote(check, weights) == ahead for check in checks) else None


def averages(ballots: Sequence[Ballot], weights: Weights, names: Sequence[str]) -> dict[str, float]:
    marks = [ballot.marks for ballot in ballots if ballot.marks]
    return {name: float(mean(total(m[name], weights) for m in marks)) for name in names if marks}


def runners_up(votes: Mapping[str, int], means: Mapping[str, float], won: str | None) -> list[str]:
    """Next by votes, and then by marks. Several, if they tie."""
    rank = {name: (cast, means.get(name, 0)) for name, cast in votes.items() if name != won}
    return [name for name in rank if rank[name] == max(rank.values())]


def all_fatal(ballots: Sequence[Ballot], names: Sequence[str]) -> bool:
    """Every option has a standing fatal flaw on most ballots."""
    return all(sum(name in fatal(b) for b in ballots) * 2 > len(ballots) for name in names)


def reversals(
    ballots: Sequence[Ballot], checks: Sequence[Ballot], weights: Weights, cases: Sequence[Case]
) -> tuple[Reversal, ...]:
    """Each single ruling that would change the result if it went the other way, marks unchanged."""
    everyone, now = [*ballots, *checks], winner(ballots, checks, weights)
    attacks = [
        *(a for case in cases for a in case.attacks),
        *(f for b in everyone for f in b.flaws),
    ]
    void = {attack.id for attack in attacks if failed(attack.checks)}
    found = []
    for at, ballot in enumerate(everyone):
        for ruling, other in _reversed(ballot):
            altered = [*everyone[:at], other, *everyone[at + 1 :]]
            then = winner(altered[: len(ballots)], altered[len(ballots) :], weights)
            if then != now and ruling.attack not in void:
                turned = not is_fatal(ruling)
                found.append(
                    Reversal(judge=ballot.judge, attack=ruling.attack, fatal=turned, winner=then)
                )
    return tuple(found)


def _reversed(ballot: Ballot) -> Iterator[tuple[Ruling, Ballot]]:
    for ruling in ballot.rulings:
        change = (
            {"status": "fails"} if is_fatal(ruling) else {"status": "stands", "severity": "FATAL"}
        )
        rulings = tuple(r.model_copy(update=change) if r is ruling else r for r in ballot.rulings)
        yield ruling, ballot.model_copy(update={"rulings": rulings})
