"""Blind proposers often make one point in different words. A reader needs it once."""

import re
from collections.abc import Iterable, Sequence

from moot.protocols.consult.types import Finding
from moot.text import fold

_ECHO, _COPY = 0.3, 0.6


def _stems(text: str) -> set[str]:
    return {word[:5].rstrip("s") for word in re.findall(r"\w{4,}", fold(text))}


def _overlap(claim: str, said: str, names: Iterable[str]) -> float:
    """The share of a claim's words that were said, apart from the options' names."""
    own = _stems(claim) - _stems(" ".join(names))
    return len(own & _stems(said)) / max(len(own), 6)


def _restates(finding: Finding, other: Finding, names: Sequence[str]) -> bool:
    places = {check.place for check in finding.checks} & {check.place for check in other.checks}
    overlap = _overlap(finding.claim, other.claim, names)
    return overlap >= (_ECHO if places and finding.area == other.area else _COPY)


def distinct(findings: Iterable[Finding], names: Sequence[str]) -> list[Finding]:
    """Without those that restate an earlier one from another proposer."""
    kept: list[Finding] = []
    for finding in findings:
        if not any(finding.by != k.by and _restates(finding, k, names) for k in kept):
            kept.append(finding)
    return kept


def adding_to(said: str, findings: Iterable[Finding], names: Sequence[str]) -> list[Finding]:
    """Those that mostly say something new, after `said` and after each other."""
    kept = []
    for finding in distinct(findings, names):
        if _overlap(finding.claim, said, names) < _ECHO:
            kept.append(finding)
            said += f" {finding.claim}"
    return kept
