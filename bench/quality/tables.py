"""The tables, from a results file alone."""

from collections.abc import Iterator, Sequence
from statistics import mean, median

from bench.figures import share, table
from bench.quality.baseline import NONE
from bench.quality.plan import ARMS, BASELINES, CONDITIONS, Trial
from bench.quality.rows import Row

Groups = dict[Trial, dict[tuple[str, bool], Row]]
COLUMNS = (
    *("Arm", "Condition", "Right", "Wrong", "Wrong winner", "No verdict", "Twins both right"),
    *("Changed from plain", "Tokens", "Seconds"),
)
KEY = (
    "Cases are model-labelled, and count once both twins have ended. Brackets hold 95% Wilson "
    "intervals, which take twins to be independent. Wrong is a wrong winner, or a wrong claim that "
    "no option works. Changed from plain, under reversed, is flips on reordering. Tokens (~ if "
    "counted from the text) and the model's seconds are means for one decision."
)


def grouped(rows: Sequence[Row], *, common: bool = False) -> Groups:
    """Whole pairs of twins by trial. With `common`, only the cases that every trial has."""
    groups: Groups = {}
    for row in sorted(rows, key=lambda r: (ARMS.index(r.arm), CONDITIONS.index(r.condition))):
        groups.setdefault(Trial(row.arm, row.condition), {})[row.case, row.twin] = row

    def whole(case: str, group: dict[tuple[str, bool], Row]) -> bool:
        among = groups.values() if common else [group]
        return all((case, twin) in other for other in among for twin in (False, True))

    kept = {t: {k: r for k, r in g.items() if whole(r.case, g)} for t, g in groups.items()}
    return {trial: group for trial, group in kept.items() if group}


def _beside(groups: Groups, trial: Trial, other: Trial) -> list[tuple[Row, Row]]:
    theirs = groups.get(other, {}) if other != trial else {}
    return [(row, theirs[key]) for key, row in groups[trial].items() if key in theirs]


def _line(groups: Groups, trial: Trial) -> list[str]:
    group = groups[trial]
    rows = list(group.values())
    seconds = mean(row.cost.seconds for row in rows)
    return [
        trial.arm,
        trial.condition,
        share(row.grade == "right" for row in rows),
        share(row.grade == "wrong" for row in rows),
        share(row.grade == "wrong" and row.verdict != NONE for row in rows),
        share(row.grade == "no verdict" for row in rows),
        share(r.grade == group[r.case, False].grade == "right" for r in rows if r.twin),
        share(a.verdict != b.verdict for a, b in _beside(groups, trial, Trial(trial.arm))),
        f"{'~' * any(r.cost.estimated for r in rows)}{mean(r.cost.tokens for r in rows):,.0f}",
        f"{seconds:.0f}" if seconds else "–",
    ]


def _checks(groups: Groups) -> Iterator[str]:
    """What the comparison rests on, as the digests show it."""
    for trial, group in groups.items():
        if trial.arm not in BASELINES and (pairs := _beside(groups, trial, Trial(trial.arm))):
            same = sum(a.requests == b.requests for a, b in pairs)
            yield (
                f"{trial} sent byte for byte the requests of {trial.arm}:plain in {same} of "
                f"{len(pairs)} decisions. For those, one set of replies serves both."
            )
        if trial.arm == "majority":
            spent = [(a, b.cost.tokens) for a, b in _beside(groups, trial, Trial("pick"))]
            full = [a.cost.tokens / a.seats * (a.votes or 1) / tokens for a, tokens in spent]
            cost = f", which in full would take {mean(full):.0%} of pick's tokens" if full else ""
            yield (
                f"{trial} had a median of {median(r.votes or 1 for r in group.values()):g} votes"
                f"{cost}. A vote stops once the rest cannot change it."
            )
        if failed := sum(row.outcome == "failed" for row in group.values()):
            yield f"{trial} failed in {failed} decisions, which count as no verdict."
    seen: dict[tuple[str, bool], set[str]] = {}
    for trial, group in groups.items():
        for key, row in group.items() if trial.protocol in ("pick", "ask") else ():
            seen.setdefault(key, set()).add(row.evidence)
    if seen:
        same = sum(len(digests) == 1 for digests in seen.values())
        yield f"pick and the baselines had the same evidence in {same} of {len(seen)} decisions."


def report(rows: Sequence[Row], *, common: bool = False) -> str:
    everything = grouped(rows, common=common)
    if not everything:
        return "No case has ended for both twins yet."
    parts = [f"Model: {', '.join(sorted({row.model for row in rows}))}. {KEY}"]
    for title, held in (("Tuning", {False}), ("Held out", {True}), ("All", {False, True})):
        split = {
            t: {k: r for k, r in g.items() if r.held_out in held} for t, g in everything.items()
        }
        if lines := [_line(split, trial) for trial, group in split.items() if group]:
            parts += [f"### {title}", table(COLUMNS, lines)]
    return "\n\n".join([*parts, "\n".join(f"- {check}" for check in _checks(everything))])
