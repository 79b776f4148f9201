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
    """They cite one place, or scripts that hold on the very same trees and fail on another."""

    def marks(checks: Sequence[CheckedEvidence]) -> set[object]:
        results = (frozenset((m.tree, m.holds) for m in check.measured) for check in checks)
        return {*(c.place for c in checks), *(r for r in results if len({h for _, h in r}) > 1)}

    return not marks(one).isdisjoint(marks(other))


def restates(claim: str, said: str, names: Iterable[str], *, on_same_evidence: bool) -> bool:
    """Shared evidence alone is not enough: one line or one script can show two things."""
    least = ECHO if on_same_evidence else _COPY
    return fold(claim) == fold(said) or overlap(claim, said, names) >= least
