"""What the checks decided, in words."""

from collections.abc import Iterator, Sequence

from moot.compare.types import BASE
from moot.evidence.checks import failed, holds
from moot.panel.experiments import CheckResult
from moot.protocols.account import Account, Grounds, Point, points
from moot.protocols.by_check.flow import Flaw, passing
from moot.text import listing, one_line, shortened


def named(check: CheckResult) -> str:
    return f"`{shortened(one_line(check.command), 80)}`"


def account(winner: str, checks: Sequence[CheckResult], flaws: Sequence[Flaw]) -> Account:
    """For a run that the checks alone decided."""
    deciding = [check for check in checks if winner in passing(check) and _failing(check)]
    reasons = [_passed(check, winner) for check in deciding]
    against = [
        Point(
            label="flaw"
            if holds(f.checks)
            else "evidence failed"
            if failed(f.checks)
            else "unproven",
            text=f.text,
            tone="doubt",
            checks=f.checks,
        )
        for f in flaws
    ]
    what = "checks" if deciding[1:] else "check"
    return Account(
        headline=f"{winner} wins: it alone passes the {what}.",
        tone="good",
        reached_by=f"Code ran the asker's {what} on each option. A model only looked for flaws.",
        sections=(*points("Why", reasons), *points(f"Still against {winner}", against)),
        grounds={winner: Grounds(reasons=tuple(reasons), against=tuple(against))},
        positions={named(check): listing(passing(check)) for check in checks},
    )


def _failing(check: CheckResult) -> list[str]:
    return [tree for tree, output in check.outputs.items() if not output.passed and tree != BASE]


def _passed(check: CheckResult, winner: str) -> Point:
    losers, made = _failing(check), check.as_evidence()
    do = "do" if losers[1:] else "does"
    text = f"{winner} passes {named(check)}, and {listing(losers)} {do} not."
    premise = made.evidence.model_copy(update={"premise": True})
    last = ((name, check.outputs[name].text.strip().rpartition("\n")[2]) for name in losers)
    return Point(
        text=text,
        checks=(made.model_copy(update={"evidence": premise}),),
        notes=tuple(f"{name}: {shortened(one_line(line), 200)}" for name, line in last if line),
    )


def against(name: str, checks: Sequence[CheckResult]) -> Grounds:
    """The grounds of an option that the checks ruled out."""
    lost = (check for check in checks if name in _failing(check))
    return Grounds(
        against=tuple(
            Point(text=f"It fails {named(check)}.", tone="bad", checks=(check.as_evidence(),))
            for check in lost
        )
    )


def all_fail(checks: Sequence[CheckResult], names: Sequence[str]) -> str:
    """A sentence for the headline, or nothing."""
    if shared := [check for check in checks if _failing(check) and not passing(check)]:
        which = "option" if set(names) <= set(shared[0].outputs) else "option that is code"
        return f"Every {which} fails {listing(map(named, shared))}."
    failing = {name for check in checks for name in _failing(check)}
    return "Every option fails a check." if checks and failing >= set(names) else ""


def alerts(checks: Sequence[CheckResult]) -> Iterator[str]:
    for check in checks:
        for name, paths in check.edited.items():
            yield f"{name} edits the files of the check {named(check)}: {listing(paths[:5])}."
