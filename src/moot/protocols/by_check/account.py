"""What the tests decided, in words. The standings and the grid say the rest."""

import re
from collections.abc import Iterator, Sequence

from moot.compare.types import BASE, Matrix, Row, named
from moot.evidence.checks import CheckedEvidence, failed, holds
from moot.panel.experiments import CheckResult
from moot.protocols.account import FIX_FIRST, Account, Grounds, Point, Tone, points
from moot.protocols.by_check.flow import Flaw
from moot.text import listing, one_line, plural, shortened

_NEEDED = "A test that fails on the base, and passes once the task is done, would give a winner."


def account(matrix: Matrix, checks: Sequence[CheckResult], flaws: Sequence[Flaw]) -> Account:
    """For a run in which no seat chose."""
    commands = listing(f"`{shortened(one_line(check.command), 80)}`" for check in checks)
    reached_by = f"moot ran {commands} on each candidate and on the base. No model chose."
    if not (winner := matrix.winner):
        return Account(
            headline=_undecided(matrix),
            tone="doubt",
            reached_by=reached_by,
            rider="" if any(map(_is_fixed, matrix.tests)) or matrix.all_fail else _NEEDED,
            grounds=grounds(matrix),
        )
    reasons, against = (_why(matrix, winner, checks),), tuple(map(_flaw, flaws))
    failing = [row for row in matrix.tests if _is_against(matrix, row, winner)]
    to_fix = (*against, *tests_to_fix(matrix, winner))
    but = f", though it does not pass {named(failing)}" if failing else ""
    is_fatal = any(flaw.fatal for flaw in flaws)
    return Account(
        headline=f"Nothing is ready: only {winner} passes the tests, and it has a fatal flaw."
        if is_fatal
        else f"{winner} wins on the tests{but}."
        if failing
        else f"Merge {winner}: it wins on the tests.",
        tone="bad" if is_fatal else "doubt" if failing else "good",
        reached_by=reached_by,
        rider="" if is_fatal else "Basis: measured.",
        sections=(
            *points("Why", () if is_fatal else [Point(text=reasons[0].text)]),
            *points(FIX_FIRST, to_fix, leads=True),
        ),
        grounds=grounds(matrix) | {winner: Grounds(reasons=reasons, against=to_fix)},
        positions={f"{name}: tests": reason for name, reason in matrix.reasons.items()},
    )


def tests_to_fix(matrix: Matrix, winner: str) -> list[Point]:
    failing = [row for row in matrix.tests if _is_against(matrix, row, winner)]
    more = [Point(text=f"And {plural(len(failing) - 5, 'more test')}.")] if failing[5:] else []
    return [*(_failing(row, winner) for row in failing[:5]), *more]


def grounds(matrix: Matrix) -> dict[str, Grounds]:
    def of(name: str, reason: str) -> Grounds:
        said = (Point(text=reason, tone="bad" if name in matrix.out else "plain"),)
        return Grounds(against=said) if name in matrix.out else Grounds(reasons=said)

    return {name: of(name, reason) for name, reason in matrix.reasons.items()}


def _undecided(matrix: Matrix) -> str:
    if matrix.all_fail:
        return "No winner: every candidate fails a test that another passes."
    left = [name for name in matrix.reasons if name not in matrix.out]
    if len(left) == 1:
        return f"No winner: {left[0]} is left, but the tests do not show that it does the task."
    which = listing(left) if len(left) <= 3 else plural(len(left), "candidate")
    if len(matrix.groups) == 1:
        return f"No winner: the tests do not tell {which} apart."
    return f"No winner: the tests leave {which}."


def _is_fixed(row: Row) -> bool:
    return row.by == BASE and row.results.get(BASE) == "failed" and "passed" in row.results.values()


def _is_against(matrix: Matrix, row: Row, winner: str) -> bool:
    is_red = row.results.get(winner) != "passed" and row.id in matrix.red.get(winner, ())
    return row.results.get(winner) == "failed" or (is_red and row.by in (BASE, winner))


def _why(matrix: Matrix, winner: str, checks: Sequence[CheckResult]) -> Point:
    """A check that is green with the winner is a premise of its record."""

    def premises() -> Iterator[CheckedEvidence]:
        for made in (check.as_evidence() for check in checks if check.outputs[winner].passed):
            premise = made.evidence.model_copy(update={"premise": True})
            yield made.model_copy(update={"evidence": premise})

    others = " Every other candidate is out." if matrix.out else ""
    reason = re.sub(
        r"(?:^|(?<=\. ))[A-Z]", lambda at: f"It {at[0].lower()}", matrix.reasons[winner]
    )
    return Point(text=reason + others, checks=tuple(premises()))


def _failing(row: Row, winner: str) -> Point:
    whose = "No tree passes it" if "passed" not in row.results.values() else f"{row.by} wrote it"
    verb = "fails" if row.results[winner] == "failed" else "does not run"
    said = shortened(one_line(row.messages.get(winner, "")), 300)
    text = f"It {verb} {named([row])}. {whose}."
    return Point(text=text, tone="doubt", notes=(said,) if said else ())


def _flaw(flaw: Flaw) -> Point:
    unproven = "evidence failed" if failed(flaw.checks) else "unproven"
    label = "fatal" if flaw.fatal else "flaw" if holds(flaw.checks) else unproven
    tone: Tone = "bad" if flaw.fatal else "doubt"
    return Point(label=label, text=flaw.text, tone=tone, checks=flaw.checks)
