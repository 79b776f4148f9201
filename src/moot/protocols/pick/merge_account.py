"""The examiners' round among candidates, in words: what to merge, why, and what to fix first."""

import re
from collections.abc import Iterator

from moot.protocols.account import (
    FIX_FIRST,
    Account,
    Audience,
    Diff,
    Grounds,
    Point,
    Section,
    diffs,
    points,
    unwatched,
)
from moot.protocols.pick.types import (
    Assessment,
    Finding,
    ProposedPatch,
    Review,
    Selection,
    Settled,
    Tiebreak,
)
from moot.text import listing, plural, some

_SETTLED: dict[Settled, str] = {
    "same-choice": "They put the same one first.",
    "alike": "Their first choices behave alike.",
    "more-support": "They differed, and it has the most support from all who judged.",
    "both-sound": "They differed, and both their choices meet every requirement that was tested.",
    "none-ready": "They found none that they would merge as it is.",
    "undecided": "They did not agree.",
}
_TIEBREAKS: dict[Tiebreak, str] = {
    "flaws": "its flaws are the lightest",
    "ranks": "it was ranked highest",
    "size": "it is the smallest change",
    "content": "one had to be named: the choice between them is arbitrary",
}
_TRIED = {(False, True): "Now fails", (False, False): "Still fails", (True, False): "Now passes"}


def account(selection: Selection, outcome: str, winner: str | None, audience: Audience) -> Account:
    assessed = {one.name: one for one in selection.assessments}
    reviews, best = (*selection.examiners, *selection.judges), selection.assessments[0]
    dissent = [
        Point(label=_stance(review), text=review.reason, tone="doubt")
        for review in reviews
        if winner and not _backs(review, selection, winner)
    ]
    if winner:
        is_code = winner in audience.candidates
        headline = f"Merge {winner}." if is_code else f"Choose {winner}, and merge none."
        title = FIX_FIRST if is_code else f"Still against {winner}"
        lead = points("Why", [*_why(selection, winner)])
        lead += points(title, _faults(assessed[winner], selection), leads=True)
    elif outcome == "none-ready":
        headline, title = "None is ready to merge.", f"What to fix in {best.name}, the nearest"
        lead = points("Why", [_reason(r) for r in reviews[::-1] if not r.ranking][:1])
        lead += points(title, [] if selection.patches else _faults(best, selection), leads=True)
    else:
        between = f" between {listing(selection.finalists)}" if selection.finalists[1:] else ""
        headline = f"No winner{between}. {audience.you_decide}."
        lead = points("Why", [_reason(r, _stance(r)) for r in selection.judges or reviews])
    merited: dict[str, list[str]] = {}
    for one in (one for one in selection.assessments if one.best_point and one.name != winner):
        merited.setdefault(one.best_point, []).append(one.name)
    merits = [Point(label=some(names, 3), text=text) for text, names in merited.items()]
    edits: dict[tuple[str, str], list[ProposedPatch]] = {}
    for patch in selection.patches:
        edits.setdefault((patch.amends, patch.diff), []).append(patch)
    sections = (
        *lead,
        *(section for same in edits.values() for section in _proposed(same, audience.run)),
        *points("Dissent", dissent),
        *points("The best point of the others" if winner else "Their best points", merits[:3]),
        *record(selection, winner),
    )
    return Account(
        headline=headline + audience.leaned(winner),
        tone="good" if winner else "bad" if outcome == "none-ready" else "doubt",
        reached_by=_reached_by(selection, audience),
        sections=sections,
        lost=lost(selection, winner),
        grounds={name: grounds(selection, one) for name, one in assessed.items()},
        dissent=tuple(dissent),
        positions={f"{r.seat}: would merge": ", ".join(r.ranking) or "none" for r in reviews},
    )


def _reached_by(selection: Selection, audience: Audience) -> str:
    def counted(reviews: tuple[Review, ...], role: str) -> str:
        return f"{('One', 'Two', 'Three')[len(reviews) - 1]} {role}{'s' * bool(reviews[1:])}"

    said = f"{counted(selection.examiners, audience.blind('examiner'))} reviewed the candidates."
    if judges := selection.judges:
        said += f" {counted(judges, 'fresh judge')} weighed {listing(selection.finalists)}."
    return f"{said} {_SETTLED[selection.settled]}"


def _stance(review: Review) -> str:
    return f"{review.seat}, for {review.ranking[0] if review.ranking else 'none'}"


def _backs(review: Review, selection: Selection, winner: str) -> bool:
    return bool(review.ranking) and review.ranking[0] in (winner, *selection.alike)


def _reason(review: Review, label: str = "") -> Point:
    return Point(label=label, text=review.reason, checks=review.checks)


def _why(selection: Selection, winner: str) -> Iterator[Point]:
    backers = [r for r in (*selection.judges, *selection.examiners) if _backs(r, selection, winner)]
    backers.sort(key=lambda r: (r.ranking[0] != winner, not any(c.measured for c in r.checks)))
    yield from map(_reason, backers[:1])
    chosen = selection.tiebreak and f" It was chosen because {_TIEBREAKS[selection.tiebreak]}."
    if selection.alike or chosen:
        alike = f"No test or script tells it from {listing(selection.alike, 'or')}."
        yield Point(text=f"{alike * bool(selection.alike)}{chosen or ''}".strip())


def _faults(one: Assessment, selection: Selection) -> list[Point]:
    def point(finding: Finding) -> Point:
        gravity = "required" if finding.kind == "unmet" else finding.kind
        seats = finding.found_by
        is_both = len(seats) == 2 and set(seats) == {r.seat for r in selection.examiners}
        who = "both examiners" if is_both else f"by {listing(seats)}"
        return Point(
            label=f"{gravity}, {who}{'' if finding.shown else ', unproven'}",
            text=_fault(finding),
            tone="bad" if finding.shown and finding.kind != "minor" else "doubt",
            checks=finding.checks,
        )

    return [point(finding) for finding in one.findings]


def _fault(finding: Finding) -> str:
    return f"Misses the requirement “{finding.text}”" if finding.kind == "unmet" else finding.text


def lost(selection: Selection, winner: str | None) -> dict[str, str]:
    """The gravest fault of each candidate but the winner, the best first."""

    def line(one: Assessment) -> str:
        alike = f"Behaves like {winner}. " * (one.name in selection.alike)
        if not one.findings:
            if alike or not one.would_merge:
                return alike.strip() or "No examiner would merge it, and none named a flaw."
            return "No flaw was found" + (", but it was ranked lower." if winner else ".")
        return alike + _fault(one.findings[0]) + " This is unproven." * (not one.findings[0].shown)

    return {one.name: line(one) for one in selection.assessments if one.name != winner}


def _proposed(same: list[ProposedPatch], run: str) -> Iterator[Section]:
    """One edit, however many examiners made it."""
    patch = same[0]
    notes = [
        f"{said}: {trial.question}"
        for outcome, said in _TRIED.items()
        for trial in patch.trials
        if (trial.passed, trial.passed_before) == outcome
    ]
    if kept := sum(trial.passed and trial.passed_before for trial in patch.trials):
        notes.append(f"Still passes {plural(kept, 'check')}.")
    if same[1:]:
        notes.append(f"{listing([one.seat for one in same])} each made this same edit.")
    take = f"Nobody has judged it. To take it: `moot apply {run} --choose {patch.name}`"
    is_sound = bool(patch.trials) and all(trial.passed for trial in patch.trials)
    said = Point(
        label=patch.name,
        text=patch.description,
        tone="good" if is_sound else "doubt",
        notes=(*dict.fromkeys(notes), take),
    )
    yield from points(f"An examiner’s own edit of {patch.amends}", [said], leads=True)
    parts = re.split(r"(?m)^--- .*\n\+\+\+ (?:b/)?(.*)\n", patch.diff)
    hunks = (part.partition("\ndiff --git ")[0].rstrip("\n") for part in parts[2::2])
    files = dict(zip(parts[1::2], hunks, strict=True))
    diff = Diff(name=patch.name, note=f"on top of {patch.amends}", files=files)
    yield diffs("The examiner’s edit", [diff])


def record(selection: Selection, winner: str | None) -> Iterator[Section]:
    """All that the reviews said, beyond the summary."""
    for one in (one for one in selection.assessments if one.name != winner):
        yield from points(f"Against {one.name}", _faults(one, selection), summary=False)
    for review in (*selection.examiners, *selection.judges):
        ranked = f"Would merge: {', then '.join(review.ranking) or 'none'}."
        seen = f"Model: {review.model}. Order shown: {', then '.join(review.order)}."
        required = (
            Point(label="requires", text=r.text, checks=r.checks) for r in review.requirements
        )
        flaws = (Point(label="flaw", text=f.text) for f in review.flaws if f.target == winner)
        said = [Point(text=review.reason, notes=(ranked, seen)), *required, *flaws]
        yield from points(f"The review of {review.seat}", said, summary=False)


def grounds(selection: Selection, one: Assessment) -> Grounds:
    reviews = (*selection.judges, *selection.examiners)
    chose = [_reason(r, r.seat) for r in reviews if r.ranking[:1] == (one.name,)][:1]
    merit = [Point(text=one.best_point)] if one.best_point else []
    against = map(unwatched, _faults(one, selection))
    return Grounds(reasons=(*chose, *merit), against=tuple(against))
