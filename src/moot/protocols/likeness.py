"""Seats that work apart make one point in different words. A reader needs it once."""

import re
from collections.abc import Iterable, Sequence

from moot.evidence.checks import CheckedEvidence
from moot.text import fold

ECHO, _COPY = 0.3, 0.6


def _stems(text: str) -> set[str]:
    return {word[:5].rstrip("s") for word in re.findall(r"\w{4,}", fold(text))}


def overlap(claim: str, said: str, names: Iterable[str]) -> float:
    """The share of a claim's words that were said, apart from the options' names."""
    own = _stems(claim) - _stems(" ".join(names))
    return len(own & _stems(said)) / max(len(own), 6)


def share_evidence(one: Sequence[CheckedEvidence], other: Sequence[CheckedEvidence]) -> bool:
    return not {check.place for check in one}.isdisjoint(check.place for check in other)


def restates(claim: str, said: str, names: Iterable[str], *, on_same_evidence: bool) -> bool:
    """Shared evidence alone is not enough: one line or one script can show two things."""
    least = ECHO if on_same_evidence else _COPY
    return fold(claim) == fold(said) or overlap(claim, said, names) >= least
