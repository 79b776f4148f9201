"""The matrix: what became of every test on every tree."""

from collections.abc import Sequence
from typing import Literal

from moot.brief import Frozen
from moot.text import plural, shortened

BASE = "the base"
"""The tree that is no candidate's: what the user would merge into."""

Status = Literal["passed", "failed", "skipped", "dropped", "inapplicable", "flaky", "unknown"]


class Row(Frozen):
    """One version of one test. `by` is the tree whose version it is, and `check` counts from 0.

    `messages` says why, for a tree on which it did not pass. `moved_from` is the ID that the
    base has for it, if that is another.
    """

    id: str
    by: str
    results: dict[str, Status]
    messages: dict[str, str] = {}
    check: int = 0
    moved_from: str = ""

    @property
    def differs(self) -> bool:
        return len(set(self.results.values())) > 1


class Matrix(Frozen):
    """`groups` holds every candidate once, beside those that behave alike, the best first.

    `winner` is the one that the tests alone name. `reasons` has a sentence for each candidate.
    With `all_fail`, the rules would put every candidate out, so none is. `red` has, for each
    candidate, the tests that it does not pass though nothing follows from that: no tree does.
    """

    tests: tuple[Row, ...] = ()
    out: tuple[str, ...] = ()
    groups: tuple[tuple[str, ...], ...] = ()
    winner: str | None = None
    reasons: dict[str, str] = {}
    all_fail: bool = False
    red: dict[str, tuple[str, ...]] = {}


def named(tests: Sequence[str]) -> str:
    more = f" and {plural(len(tests) - 1, 'more test')}" if tests[1:] else ""
    return shortened(tests[0], 120) + more
