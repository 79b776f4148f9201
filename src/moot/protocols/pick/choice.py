"""The count among candidates: pure functions of reviews, and of what probes and tests gave."""

from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from moot.compare.types import BASE, Row
from moot.evidence.checks import CheckedEvidence, failed, holds
from moot.evidence.measurement import behaviour
from moot.protocols.pick.types import Requirement, Review, Settled, Tiebreak

Results = Mapping[str, Hashable]
"""What one probe or test gave on each tree that it ran on."""


class Choice(NamedTuple):
    settled: Settled
    winner: str | None = None
    tiebreak: Tiebreak | None = None


def evidence_of(reviews: Sequence[Review]) -> Iterator[CheckedEvidence]:
    for review in reviews:
        statements = (*review.requirements, *review.flaws)
        yield from (*review.checks, *(check for one in statements for check in one.checks))


@dataclass(frozen=True)
class Count:
    """All the `reviews` so far. `sizes` has each candidate's changed lines, and their digest."""

    reviews: Sequence[Review]
    sizes: Mapping[str, tuple[int, str]]
    tests: Sequence[Row] = ()

    def alike(self, one: str, other: str) -> bool:
        """Nothing tells them apart, though something ran on both that does tell trees apart."""
        shared = [results for results in self._results() if one in results and other in results]
        telling = any(len(set(results.values())) > 1 for results in shared)
        return one == other or (telling and all(r[one] == r[other] for r in shared))

    def _results(self) -> Iterator[Results]:
        yield from (row.results for row in self.tests)
        for check in evidence_of(self.reviews):
            if not check.detached:
                yield {tree.tree: (behaviour(tree.output), tree.holds) for tree in check.measured}

    def agreed(self, deciding: Sequence[Review]) -> Choice | None:
        """The seats agree if they would merge nothing, or if their first choices behave alike and
        all would merge one of them."""
        if len(deciding) < 2:
            return None
        firsts = _firsts(deciding)
        if not firsts:
            return Choice("none-ready")
        group = [n for n in _common(deciding) if all(self.alike(n, first) for first in firsts)]
        if firsts.isdisjoint(group):
            return None
        if len(firsts) == 1:
            return Choice("same-choice", firsts.pop())
        return self._best("alike", group)

    def judged(self, judges: Sequence[Review]) -> Choice:
        """Where the judges differ, what all the ballots support.

        That takes two examiners and two judges. If they follow position, they are mirror images,
        so no measure here favours either judge's choice.
        """
        if agreed := self.agreed(judges):
            return agreed
        backed = [name for name in _firsts(judges) if self._merges(name) * 2 > len(self.reviews)]
        if (len(judges), len(self.reviews)) != (2, 4) or not backed:
            return Choice("undecided")
        best = _least(backed, self._lack_of_support)
        if len(best) == 1:
            return Choice("more-support", best[0])
        tested = [r for r in self._requirements() if {*best} <= {*r.met_by, *r.unmet_by}]
        sound = not any(self._unmet(name) for name in best) and {*best} <= {*_common(judges)}
        if sound and any(BASE in requirement.unmet_by for requirement in tested):
            return self._best("both-sound", best)
        return Choice("undecided")

    def finalists(self) -> list[str]:
        """Each examiner's first choice, and the best that all would merge if neither is that."""
        firsts = _firsts(self.reviews)
        common = self.ranked(_common(self.reviews))
        more = common[:1] if firsts.isdisjoint(common) else []
        others = (name for name in self.shortlist() if name not in firsts)
        return [*self.ranked([*firsts]), *(more or ([*others][:1] if len(firsts) == 1 else []))]

    def shortlist(self) -> list[str]:
        """All that someone would merge: first choices, and then the best of the rest."""
        firsts = _firsts(self.reviews)
        listed = self.ranked([*{name for review in self.reviews for name in review.ranking}])
        return sorted(listed, key=lambda name: name not in firsts)

    def ranked(self, names: Sequence[str]) -> list[str]:
        return sorted(names, key=lambda name: (self._lack_of_support(name), self._size(name)))

    def _merges(self, name: str) -> int:
        return sum(name in review.ranking for review in self.reviews)

    def _unmet(self, name: str) -> int:
        return sum(name in requirement.unmet_by for requirement in self._requirements())

    def _requirements(self) -> list[Requirement]:
        return [requirement for review in self.reviews for requirement in review.requirements]

    def _lack_of_support(self, name: str) -> tuple[Any, ...]:
        return -self._merges(name), self._unmet(name), self._flaws(name), self._ranks(name)

    def _flaws(self, name: str) -> int:
        """Of the major ones that checked evidence shows. Minor ones pile up on a favourite."""
        flaws = (flaw for review in self.reviews for flaw in review.flaws if flaw.target == name)
        return sum(flaw.severity == "MAJOR" and holds(flaw.checks) for flaw in flaws)

    def _ranks(self, name: str) -> int:
        return sum(review.ranking.index(name) for review in self.reviews if name in review.ranking)

    def _size(self, name: str) -> tuple[int, str]:
        return self.sizes.get(name, (0, name))

    def _best(self, settled: Settled, equals: Sequence[str]) -> Choice:
        rules: dict[Tiebreak, Callable[[str], Any]] = {
            "flaws": self._flaws,
            "ranks": self._ranks,
            "size": lambda name: self._size(name)[0],
            "content": lambda name: (self._size(name)[1], name),
        }
        tiebreak = None
        for rule, key in rules.items():
            if len(equals) > 1:
                tiebreak, equals = rule, _least(equals, key)
        return Choice(settled, equals[0], tiebreak)


def is_backed(reviews: Sequence[Review]) -> bool:
    """Some reason has evidence that holds, and none has evidence that failed."""
    return any(holds(r.checks) for r in reviews) and not any(failed(r.checks) for r in reviews)


def _firsts(reviews: Sequence[Review]) -> set[str]:
    return {review.ranking[0] for review in reviews if review.ranking}


def _common(reviews: Sequence[Review]) -> list[str]:
    return sorted(set.intersection(*({*review.ranking} for review in reviews)))


def _least(names: Sequence[str], key: Callable[[str], Any]) -> list[str]:
    least = min(map(key, names))
    return [name for name in names if key(name) == least]
