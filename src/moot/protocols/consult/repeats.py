"""The findings that a reader needs, with no repeats."""

from collections.abc import Iterable, Sequence

from moot.protocols.consult.types import Finding
from moot.protocols.likeness import ECHO, overlap, restates, share_evidence


def _restates(finding: Finding, other: Finding, names: Sequence[str]) -> bool:
    is_near = finding.area == other.area and share_evidence(finding.checks, other.checks)
    return restates(finding.claim, other.claim, names, on_same_evidence=is_near)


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
        if overlap(finding.claim, said, names) < ECHO:
            kept.append(finding)
            said += f" {finding.claim}"
    return kept
