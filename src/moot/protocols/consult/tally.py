"""The merge of findings and the verdict. Neither depends on order or repetition."""

import hashlib
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence

from moot.evidence.checks import failed
from moot.protocols.consult.types import Finding, Outcome, Proposed, Stance, Status
from moot.text import fold


def normalised(text: str) -> str:
    """Only the punctuation around words goes: `C++` is not `C`, and 1.5 is not 15."""
    words = (word.lstrip("¿¡\"'“‘`(").rstrip(".,;:!?\"'”’`)") for word in fold(text).split())
    return " ".join(filter(None, words))


def finding_id(area: str, claim: str) -> str:
    return hashlib.sha256(f"{normalised(area)}\n{normalised(claim)}".encode()).hexdigest()[:8]


def merge(
    proposed: Iterable[Proposed], stances: Collection[Stance], proposers: Collection[str]
) -> tuple[Finding, ...]:
    """One finding for each ID, in the order of the IDs."""
    by_id: defaultdict[str, list[Proposed]] = defaultdict(list)
    for one in proposed:
        by_id[finding_id(one.area, one.claim)].append(one)
    return tuple(
        _merged(key, by_id[key], {s for s in stances if s.finding == key}, set(proposers))
        for key in sorted(by_id)
    )


def _merged(
    key: str, given: Sequence[Proposed], stances: set[Stance], proposers: set[str]
) -> Finding:
    authors, favoured = {one.by for one in given}, {one.favours for one in given}
    checks = {check.model_dump_json(): check for one in given for check in one.checks}
    objections = [s for s in stances if not s.accepts and s.by not in authors]
    accepted = not objections and proposers <= authors | {s.by for s in stances}
    status: Status = (
        "rejected" if failed([*checks.values()]) else "agreed" if accepted else "disputed"
    )
    return Finding(
        id=key,
        area=min(one.area for one in given),
        claim=min(one.claim for one in given),
        favours=favoured.pop() if len(favoured) == 1 else None,
        by=tuple(sorted(authors)),
        checks=tuple(checks[text] for text in sorted(checks)),
        status=status,
        objections=tuple(sorted(objections, key=lambda stance: (stance.by, stance.reason))),
    )


def unreviewed(findings: Iterable[Finding]) -> tuple[Finding, ...]:
    """With no round, what only one proposer gave was neither accepted nor disputed."""
    open_ = {"status": "unreviewed"}
    return tuple(f.model_copy(update=open_) if f.status == "disputed" else f for f in findings)


def all_shared(findings: Sequence[Finding], proposers: Collection[str]) -> bool:
    return all(set(finding.by) == set(proposers) for finding in findings)


def held(findings: Iterable[Finding]) -> dict[str, tuple[str, ...]]:
    """Each option's areas: nothing in them is disputed, and what is agreed favours it alone."""
    areas: defaultdict[str, list[Finding]] = defaultdict(list)
    for finding in findings:
        areas[normalised(finding.area)].append(finding)
    holds: defaultdict[str, list[str]] = defaultdict(list)
    for _, found in sorted(areas.items()):
        favoured = {f.favours for f in found if f.status == "agreed" and f.favours}
        if len(favoured) == 1 and all(f.status != "disputed" for f in found):
            holds[favoured.pop()].append(min(f.area for f in found))
    return {option: tuple(holds[option]) for option in sorted(holds)}


def verdict(
    findings: Sequence[Finding], choices: Mapping[str, str | None], options: Collection[str]
) -> tuple[Outcome, str | None]:
    """`choices` is by proposer, and None where it finds that no option works.

    Agreement takes every option's proposer, so none may be missing.
    """
    if not findings:
        raise ValueError("there is no verdict without findings")
    chosen = set(choices.values())
    if len(chosen) == 1 and set(choices) == set(options):
        return "none-works" if None in chosen else "consensus", chosen.pop()
    return "hybrid" if len(held(findings)) > 1 and None not in chosen else "divergence", None
