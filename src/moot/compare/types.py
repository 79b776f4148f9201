"""The matrix: what became of every test on every tree."""

import re
from collections.abc import Sequence
from typing import Literal

from moot.brief import Frozen
from moot.text import plural, shortened

BASE = "the base"
"""The tree that is no candidate's: what the user would merge into."""
NOT_CROSSED = "No candidate is held to another's version of the whole command."

Status = Literal["passed", "failed", "skipped", "dropped", "inapplicable", "flaky", "unknown"]


class Row(Frozen):
    """One version of one test. `by` is the tree whose version it is, and `check` counts from 0.

    `messages` says why, for a tree on which it did not pass. `moved_from` is the ID that the
    base has for it, if that is another. Where the ID is a whole command, reports use `alias`.
    """

    id: str
    by: str
    results: dict[str, Status]
    messages: dict[str, str] = {}
    check: int = 0
    moved_from: str = ""
    alias: str = ""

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


def named(tests: Sequence[Row]) -> str:
    """The first without its file, which the grid gives, and a count of the others."""
    short = re.sub(r"^[^\s\[]*::", "", tests[0].id)
    more = f" and {plural(len(tests) - 1, 'more test')}" if tests[1:] else ""
    return (tests[0].alias or f"`{shortened(short, 120)}`") + more
