"""The kinds of evidence, one file each. To add one, write a `Kind` and name it in `Evidence`."""

from collections.abc import Sequence
from typing import get_args

from moot.evidence.checks.absence import Absence
from moot.evidence.checks.base import Against, Kind, Offer, Verification
from moot.evidence.checks.citation import Citation
from moot.evidence.checks.experiment import Experiment
from moot.evidence.checks.quote import Quote

__all__ = [
    "KINDS",
    "Absence",
    "Against",
    "CheckedEvidence",
    "Citation",
    "Evidence",
    "Experiment",
    "Kind",
    "Offer",
    "Quote",
    "check",
    "failed",
    "holds",
    "offered",
]

Evidence = Quote | Absence | Citation | Experiment
KINDS: tuple[type[Kind], ...] = get_args(Evidence)


class CheckedEvidence(Verification):
    """A piece of evidence, with what code found."""

    evidence: Evidence

    @property
    def label(self) -> str:
        if self.status == "cited":
            return "cited"
        doubt = ", in a comment" * self.in_comment + ", but not of this code" * self.detached
        return f"{self.evidence.noun} {self.status}{doubt}"

    @property
    def place(self) -> str:
        """`src/db.py:10-12`, or what was searched for or run."""
        return self.evidence.place(self)

    @property
    def shown(self) -> str:
        return self.evidence.shown(self)

    def result_on(self, tree: str) -> str:
        """What an experiment gave on one tree, in a few words."""
        found = (measured for measured in self.measured if measured.tree == tree)
        if isinstance(self.evidence, Experiment) and (one := next(found, None)):
            return self.evidence.result(one)
        return "–"


def check(evidence: Evidence, against: Against) -> CheckedEvidence:
    return CheckedEvidence(evidence=evidence, **dict(evidence.check(against)))


def offered(offer: Offer) -> list[type[Kind]]:
    return [kind for kind in KINDS if kind.fields_for(offer)]


def holds(checks: Sequence[CheckedEvidence]) -> bool:
    """There is evidence of this code, and none failed: a true quote rescues no invented one."""
    return any(not check.detached for check in checks) and not failed(checks)


def failed(checks: Sequence[CheckedEvidence]) -> bool:
    return any(check.status == "failed" for check in checks)
