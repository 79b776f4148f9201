"""Where a plan and its decisions are, and the IDs of its rows."""

import posixpath
from collections.abc import Collection

from moot.patterns import lazy
from moot.protocols.debate.types import DebateTerms

_FILES = ("plan.md", "readme.md", "todo.md", "index.md")
_ID = r"(?:[A-Za-z][A-Za-z0-9]{0,11}[-_.]?)?\d{1,6}(?:[-_.]\d{1,6}){0,3}[a-z]?"
_CELL = lazy(rf" {{0,3}}\|? *[*_`\[#]*({_ID})(?:\]\([^)|]*\))?[*_`\].]* *\|")
_ITEM = lazy(
    rf"(?: *(?:[-*+]|\d+[.)]) +(?:\[[ xX]\] +)?|#+ +)[*_`\[]*(?=[A-Z])({_ID})[*_`\]:.)]*(?: |$)"
)
_FENCE = lazy(r" *(```|~~~)")


def plan_folder(terms: DebateTerms) -> str:
    """The folder that holds `decisions/`."""
    plan = terms.plan
    if not plan:
        return terms.plans
    if not plan.lower().endswith(".md"):
        return plan if "/" in plan else posixpath.normpath(f"{terms.plans}/{plan}")
    folder, name = posixpath.split(plan)
    if folder in ("", terms.plans):
        return posixpath.normpath(f"{terms.plans}/{name[:-3]}")
    return folder


def plan_file(terms: DebateTerms, paths: Collection[str]) -> str | None:
    """The plan's own file among `paths`, in any letter case."""
    if not terms.plan:
        return None
    folder = plan_folder(terms)
    named = [terms.plan] if terms.plan.lower().endswith(".md") else []
    inside = (f"{folder}/{name}" for name in (_FILES[0], f"{posixpath.basename(folder)}.md"))
    wanted = [*named, *inside, f"{folder}.md", *(f"{folder}/{name}" for name in _FILES[1:])]
    known = {path.lower(): path for path in paths}
    return next((known[path.lower()] for path in wanted if path.lower() in known), None)


def plan_rows(text: str) -> dict[str, int]:
    """Each row's ID and its line, from 1.

    An ID such as `P3`, `API-12` or `2.1` is a table row's first cell. One that starts with a
    capital may also open a list item or a heading.
    """
    rows: dict[str, int] = {}
    fence = None
    for number, line in enumerate(text.split("\n"), 1):
        if mark := _FENCE.match(line):
            fence = None if fence == mark[1] else fence or mark[1]
        elif not fence and (row := _CELL.match(line) or _ITEM.match(line)):
            rows.setdefault(row[1], number)
    return rows
