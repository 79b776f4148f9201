"""The kinds of evidence, one file each. To add one, write a `Kind` and name it in `Evidence`."""

import re
from collections.abc import Sequence
from typing import get_args

from moot.evidence.checks.absence import Absence
from moot.evidence.checks.base import Against, Kind, Offer, Verification
from moot.evidence.checks.citation import Citation
from moot.evidence.checks.experiment import Experiment
from moot.evidence.checks.quote import Quote
from moot.evidence.checks.reference import Reference
from moot.redact.code_options import NAME
from moot.text import listing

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
    "Reference",
    "check",
    "failed",
    "holds",
    "offered",
]

Evidence = Quote | Absence | Citation | Reference | Experiment
KINDS: tuple[type[Kind], ...] = get_args(Evidence)


class CheckedEvidence(Verification):
    """A piece of evidence, with what code found.

    `reference` is what the seat wrote, where it gave an experiment by its ID. `subject` is the
    candidate that the statement is about, if code knows.
    """

    evidence: Evidence
    reference: Reference | None = None
    subject: str = ""

    @property
    def given(self) -> Evidence:
        return self.reference or self.evidence

    def about(self, subject: str = "") -> "CheckedEvidence":
        """As it counts for a statement about this option.

        With none named, a search could pass for a fact of any candidate, so it must hold in all.
        """
        unbound = not subject and isinstance(self.evidence, Absence)
        if unbound and not re.match(f"{NAME}:", dict(self.evidence)["within"]):
            why = next((why for _, why in self.untrue_of), "")
        else:
            why = dict(self.untrue_of).get(subject, "")
        if not why or self.status == "failed":
            return self.model_copy(update={"subject": subject}) if self.untrue_of else self
        return self.model_copy(update={"subject": subject, "status": "failed", "note": why})

    @property
    def label(self) -> str:
        if self.status == "cited":
            return "cited"
        doubt = ", in a comment" * self.in_comment + ", but not of this code" * self.detached
        if self.untrue_of and self.status == "verified" and not (self.subject or self.measured):
            of_base = isinstance(self.evidence, Quote) and not re.match(f"{NAME}:", self.path)
            doubt += f", but not in {listing(dict(self.untrue_of))}" * of_base
        return f"{self.evidence.noun} {self.status}{doubt}"

    @property
    def place(self) -> str:
        """`src/db.py:10-12`, or what was searched for or run."""
        return self.evidence.place(self)

    @property
    def shown(self) -> str:
        return self.evidence.shown(self)

    def result_on(self, tree: str) -> str:
        """What an experiment or a test gave on one tree, in a few words."""
        one = next((measured for measured in self.measured if measured.tree == tree), None)
        return self.evidence.result(one, self.measured) if one else "–"


def check(evidence: Evidence, against: Against) -> CheckedEvidence:
    return CheckedEvidence(evidence=evidence, **dict(evidence.check(against)))


def offered(offer: Offer) -> list[type[Kind]]:
    return [kind for kind in KINDS if kind.fields_for(offer)]


def holds(checks: Sequence[CheckedEvidence]) -> bool:
    """There is evidence of this code, and none failed: a true quote rescues no invented one."""
    return any(not check.detached for check in checks) and not failed(checks)


def failed(checks: Sequence[CheckedEvidence]) -> bool:
    return any(check.status == "failed" for check in checks)
