"""What the reviews found, by candidate and by probe. Code derives the unranked ones' faults."""

from collections.abc import Iterator, Sequence

from moot.compare.types import BASE
from moot.evidence.checks import Experiment, failed, holds
from moot.evidence.measurement import grouped
from moot.panel.experiments import probe_id
from moot.protocols.likeness import restates, share_evidence
from moot.protocols.pick.choice import evidence_of
from moot.protocols.pick.types import Assessment, Finding, ProbeResult, Review

_GRAVITY = ("unmet", "major", "minor")


def assess(name: str, reviews: Sequence[Review]) -> Assessment:
    merged: list[Finding] = []
    found = (finding for review in reviews for finding in _findings(name, review))
    for finding in sorted(found, key=lambda f: (not f.shown, _GRAVITY.index(f.kind), f.text)):
        at = next((at for at, other in enumerate(merged) if _same(finding, other)), None)
        if at is None:
            merged.append(finding)
        else:
            finders = tuple(sorted({*merged[at].found_by, *finding.found_by}))
            merged[at] = merged[at].model_copy(update={"found_by": finders})
    return Assessment(
        name=name,
        would_merge=tuple(review.seat for review in reviews if name in review.ranking),
        findings=tuple(merged),
        best_point=_best_point(name, reviews),
    )


def _findings(name: str, review: Review) -> Iterator[Finding]:
    by = (review.seat,)
    for one in review.requirements:
        if name in (*one.unmet_by, *one.said_unmet_by):
            shown = name in one.unmet_by
            checks = one.checks if shown else ()
            yield Finding(text=one.text, kind="unmet", found_by=by, shown=shown, checks=checks)
    for flaw in review.flaws:
        if flaw.target == name and not failed(flaw.checks):
            yield Finding(
                text=flaw.text,
                kind="major" if flaw.severity == "MAJOR" else "minor",
                found_by=by,
                shown=holds(flaw.checks),
                checks=flaw.checks,
            )


def _same(one: Finding, other: Finding) -> bool:
    if set(one.found_by) & set(other.found_by) or (one.kind == "unmet") != (other.kind == "unmet"):
        return False
    shared = share_evidence(one.checks, other.checks)
    return restates(one.text, other.text, (), on_same_evidence=shared)


def _best_point(name: str, reviews: Sequence[Review]) -> str:
    """A seat's word for it, or else the rarest requirement that it meets and the base does not."""
    said = (review.merits[name] for review in reviews if name in review.merits)
    met = [r for review in reviews for r in review.requirements if name in r.met_by]
    gains = sorted((r for r in met if BASE in r.unmet_by), key=lambda r: len(r.met_by))
    return next(said, f"Meets the requirement “{gains[0].text}”" if gains else "")


def probes_of(reviews: Sequence[Review], order: Sequence[str]) -> tuple[ProbeResult, ...]:
    """Each confirmed script once, on the trees of `order`. Sorted by ID, which shows no seat."""
    found: dict[str, ProbeResult] = {}
    for check in evidence_of(reviews):
        made = check.evidence
        if isinstance(made, Experiment) and check.measured and not check.detached:
            ran = {tree.tree: tree.output for tree in check.measured}
            outputs = {tree: ran[tree] for tree in (*order, BASE) if tree in ran}
            name = check.reference.id if check.reference else probe_id(made.script, ran)
            found.setdefault(
                name,
                ProbeResult(
                    id=name,
                    question=made.question,
                    script=made.script,
                    outputs=outputs,
                    groups=grouped(outputs),
                ),
            )
    return tuple(found[name] for name in sorted(found))
