"""What a decision rests on, and whether the code still bears it out."""

import hashlib
import posixpath
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

from moot.compare.types import BASE
from moot.dossier.types import BRIEF
from moot.errors import InputError
from moot.evidence.checks import Absence, CheckedEvidence, Experiment, Quote
from moot.evidence.checks.experiment import unfit
from moot.evidence.quote_finder import find
from moot.patterns import lazy
from moot.protocols.account import Point
from moot.records.clauses import Clause, Page, checksum, key
from moot.records.code import Code
from moot.records.stamp import Absent, Premise, Quoted, Stamp, Tested
from moot.redact.search import clipped
from moot.redact.secrets import MASK
from moot.redact.types import EXHIBIT, Hit
from moot.repo.file_types import is_manifest, is_test
from moot.text import one_line, shortened

_LINE_COMMENT = lazy(r"^[ \t]*(?:#|//).*", re.MULTILINE)
_NOT_STARTED = (126, 127)
"""A shell's exit codes for a program that it cannot find or start."""
# A pipe, make or an interpreter hides those codes.
_LACKING = lazy(
    r"^.*(?:: (?:command )?not found$|No module named|Cannot find (?:module|package)"
    r"|no such (?:sub)?command|make.*: No such file or directory|Failed to spawn).*",
    re.MULTILINE,
)


@dataclass(frozen=True)
class PremiseResult:
    """`now` is what stands there today. `renewed` would hold today; None if nothing would.

    `measured` is what an experiment gives today.
    """

    state: Literal["holds", "stale", "unchecked", "not run"]
    renewed: Premise | None
    reason: str = ""
    now: tuple[Hit, ...] = ()
    measured: str = ""


def premises_of(reasons: Sequence[Point], code: Code, chosen: str = "") -> tuple[Premise, ...]:
    checks = (check for point in reasons for check in point.checks if check.status == "verified")
    made = (_tested(c, code, chosen) if c.measured else _premise(c, code) for c in checks)
    return tuple(dict.fromkeys(filter(None, made)))


def _tested(check: CheckedEvidence, code: Code, chosen: str) -> Tested | None:
    """Where options were code, the chosen one's tree is what the repository will become."""
    made, trees = check.evidence, {tree.tree: tree for tree in check.measured}
    tree = None if chosen in dict(check.untrue_of) else trees.get(chosen) or trees.get(BASE)
    if (
        not (isinstance(made, Experiment) and made.premise and tree and tree.holds)
        or check.detached
    ):
        return None
    # A file that the repository has as it is, such as a check's own, may go on changing there.
    files = tuple(f for f in made.files if not (code.has(f.path) and code.shown(f.path) == f.text))
    said = made.model_dump(include={"command", "shows", "question"})
    return Tested(**said, files=files, then=made.result(tree))


def _examine_test(premise: Tested, code: Code, stamp: Stamp) -> PremiseResult:
    if not code.sandbox:
        return PremiseResult("not run", premise)
    experiment = Experiment(**premise.model_dump(exclude={"then"}))
    if fault := unfit(experiment.script):
        return PremiseResult("unchecked", premise, fault)
    if MASK in premise.command:
        advice = "In the record's comment, give it a command that holds no secret."
        return PremiseResult("unchecked", premise, f"The record has a secret masked. {advice}")
    checks = stamp.rerun.get("checks")
    if isinstance(checks, list) and premise.command in checks and not premise.files:
        (tree,) = experiment.measured(code.check(premise.command))
    else:
        (tree,) = experiment.measured(code.trial(experiment.script, experiment.runs))
    if tree.holds:
        return PremiseResult("holds", premise)
    if tree.output.stopped:
        return PremiseResult("unchecked", premise, f"It was {tree.output.ending}.")
    lacking = _LACKING.search(tree.output.text)
    if lacking or tree.output.exit_code in _NOT_STARTED:
        said = shortened(one_line(lacking[0]), 200) if lacking else tree.output.ending
        advice = "Install what it needs. If that is gone for good, reopen the decision."
        return PremiseResult("unchecked", premise, f"It could not run ({said}). {advice}")
    reason = f"it no longer shows {one_line(premise.shows)}"
    return PremiseResult("stale", None, reason, measured=experiment.result(tree))


def _premise(check: CheckedEvidence, code: Code) -> Premise | None:
    evidence = check.evidence
    if not isinstance(evidence, Quote | Absence) or not evidence.premise:
        return None
    path = evidence.within if isinstance(evidence, Absence) else check.path
    if path == BRIEF or path.startswith(EXHIBIT) or code.is_moots(path):
        return None
    if isinstance(evidence, Absence):
        return Absent(no_match_for=evidence.no_match_for, within=evidence.within)
    start = check.start or 1
    bare = Quoted(path=path, start=start, end=check.end or start, quote=evidence.quote)
    # What the judges saw is the premise, even if the file has changed since.
    if not (seen := _seen(evidence.quote, path, check.text)):
        return bare
    words, comment = seen
    bare = bare.model_copy(update={"comment": comment})
    try:
        text = code.shown(path)
    except InputError:
        return bare
    for in_comment in dict.fromkeys((comment, True)):
        page = Page(path, text, comments=in_comment)
        lines = page.source.split("\n")
        for clause in sorted(page.holding(words), key=lambda c: abs(page.lines_of(c)[0] - start)):
            first, last = page.lines_of(clause)
            if key(check.text.strip("…")) in key("\n".join(lines[first - 1 : last])):
                return _pinned(bare.model_copy(update={"comment": in_comment}), page, clause, code)
    return bare


def _seen(quote: str, path: str, text: str) -> tuple[str, bool] | None:
    """The file's own spelling of a quote, less any comment beside it, and whether it is one."""
    if not (found := find(quote, text)):
        return None
    lines = text.split("\n")
    left = sum(len(line) + 1 for line in lines[: found.start - 1]) + found.left
    right = sum(len(line) + 1 for line in lines[: found.end - 1]) + found.right
    live = Page(path, text, comments=False).text[left:right].strip()
    return live or text[left:right], not live


def _pinned(premise: Quoted, page: Page, clause: Clause, code: Code) -> Quoted:
    """With what tells this clause from its look-alikes, in its file and in others."""
    (start, end), scope = page.lines_of(clause), page.scope(clause)
    place = {"start": start, "end": end, "scope": scope, "conditions": page.conditions(clause)}
    premise = premise.model_copy(update={**place, "clause": clause.text})
    same = _same(premise, page)
    kin = [checksum(c.text) for c in _family(premise, page, same) if c.left != clause.left]
    premise = premise.model_copy(update={"kin": tuple(sorted(kin)), "times": max(len(same), 1)})
    if not (others := [digest for _, _, digest in _elsewhere(premise, code)]):
        return premise
    own = _around(page.source, (start, end))
    return premise.model_copy(update={"around": own, "copies": others.count(own) + 1})


def _around(text: str, place: tuple[int, int]) -> str:
    lines = ["".join(line.split()) for line in text.split("\n")]
    before, after = "".join(lines[: place[0] - 1])[-80:], "".join(lines[place[1] :])[:80]
    return hashlib.sha256(f"{before}\n{after}".encode(errors="replace")).hexdigest()[:12]


def _page(premise: Quoted, path: str, code: Code, *, masked: bool = False) -> Page:
    masked = masked or MASK in premise.quote + premise.clause
    return Page(path, code.shown(path) if masked else code.text(path), comments=premise.comment)


def _same(premise: Quoted, page: Page) -> list[Clause]:
    if premise.clause:
        return [c for c in page.holding(premise.clause) if key(c.text) == key(premise.clause)]
    return [clause for clause in page.holding(premise.quote) if not clause.extended]


def _family(premise: Quoted, page: Page, same: Sequence[Clause]) -> list[Clause]:
    """The clauses in the premise's scope that are about what it is about."""
    alike = page.beginning_like(premise.clause or premise.quote)
    family = {clause.left: clause for clause in (*alike, *same)}.values()
    return [c for c in family if not premise.clause or page.scope(c) == premise.scope]


def _heirs(premise: Quoted, page: Page, same: Sequence[Clause]) -> list[Clause]:
    """Those of its family that were not there beside it: the premise, or what it has become."""
    kin, heirs = Counter(premise.kin), []
    for clause in _family(premise, page, same):
        kin[mark := checksum(clause.text)] -= 1
        heirs += [clause] if kin[mark] < 0 else []
    return heirs


def _elsewhere(premise: Quoted, code: Code) -> Iterator[tuple[str, tuple[int, int], str]]:
    for path in code.may_hold(premise.clause or premise.quote):
        if path != premise.path and _same_kind(premise.path, path, code):
            page = _page(premise, path, code)
            for place in map(page.lines_of, _same(premise, page)[:1]):
                yield path, place, _around(page.source, place)


def _same_kind(old: str, new: str, code: Code) -> bool:
    """A changelog or a test that mentions a removed line is not where the line went."""
    (old_stem, old_kind), (new_stem, new_kind) = (
        posixpath.splitext(posixpath.basename(path)) for path in (old, new)
    )
    renamed = not code.has(old) and old_stem == new_stem
    alike = old_kind == new_kind or (is_manifest(old) and is_manifest(new))
    return (alike or renamed) and is_test(new) <= is_test(old)


def examine(premise: Premise, code: Code, stamp: Stamp) -> PremiseResult:
    if isinstance(premise, Tested):
        return _examine_test(premise, code, stamp)
    try:
        if isinstance(premise, Absent):
            return _examine_search(premise, code, stamp.unsearched)
        return _examine_quote(premise, code)
    except InputError as error:
        return PremiseResult("unchecked", premise, error.message)


def _examine_quote(premise: Quoted, code: Code) -> PremiseResult:
    def holds(path: str, place: tuple[int, int]) -> PremiseResult:
        moved = {"path": path, "start": place[0], "end": place[1]}
        return PremiseResult("holds", premise.model_copy(update=moved))

    path, heirs = premise.path, []
    if there := code.has(path):
        page = _page(premise, path, code)
        same = _same(premise, page)
        heirs = _heirs(premise, page, same)
        # With nothing in its place, a clause that the file has as often as before has only moved.
        moved = same if not heirs and len(same) >= premise.times else []
        if kept := [clause for clause in heirs if clause in same] or moved:
            kept.sort(key=lambda clause: abs(page.lines_of(clause)[0] - premise.start))
            for clause in kept:
                if not premise.scope or page.conditions(clause) == premise.conditions:
                    return holds(path, page.lines_of(clause))
            return _changed(premise, page, kept[0], code, "its condition has changed")
        if not heirs and not premise.clause:
            # Such a premise does not say whether it stood in a docstring or a block comment.
            page = Page(path, _LINE_COMMENT.sub("", page.source), comments=True)
            if quoted := page.holding(premise.quote):
                return holds(path, page.lines_of(quoted[0]))
        page = _page(premise, path, code, masked=True)
        heirs = _heirs(premise, page, _same(premise, page))
        if len(heirs) > 1 and not premise.clause:
            heirs = [c for c in heirs if page.lines_of(c)[0] == premise.start] or heirs
        if len(heirs) == 1:
            return _changed(premise, page, heirs[0], code, "the quote has changed")
    if not heirs:
        found = [
            (p, at) for p, at, mark in _elsewhere(premise, code) if premise.around in ("", mark)
        ]
        # An untracked file may be the old one renamed. Beside the old one it is only a copy.
        tracked = there and path not in code.untracked
        counted = [(p, at) for p, at in found if not (tracked and p in code.untracked)]
        if len(counted) >= max(premise.copies, 1):
            return holds(*counted[0])
        if copies := [p for p, at in found if (p, at) not in counted]:
            reason = f"the quote is gone. If it has moved to {copies[0]}, git add that"
            return PremiseResult("stale", None, reason)
    return PremiseResult("stale", None, "the quote is gone" if there else "the file is gone")


def _changed(premise: Quoted, page: Page, clause: Clause, code: Code, reason: str) -> PremiseResult:
    start, end = page.lines_of(clause)
    lines = enumerate(code.shown(premise.path).split("\n")[start - 1 : end], start)
    now = tuple(Hit(path=premise.path, line=number, text=clipped(line)) for number, line in lines)
    fresh = Quoted(
        path=premise.path, start=start, end=end, quote=clause.text, comment=premise.comment
    )
    return PremiseResult("stale", _pinned(fresh, page, clause, code), reason, now)


def _examine_search(premise: Absent, code: Code, unsearched: Sequence[str]) -> PremiseResult:
    found = code.search(premise.no_match_for, premise.within, unsearched)
    if found.error:
        return PremiseResult("unchecked", premise, f"{found.error.capitalize()}.")
    if not found.files:
        return PremiseResult("stale", None, "no file is there to search any more")
    lines = tuple("".join(hit.text.split()) for hit in found.hits)
    unused, new = list(premise.known), []
    for hit, line in zip(found.hits, lines, strict=True):
        if line in unused:
            unused.remove(line)
        else:
            new.append(hit)
    # A line that someone has reaffirmed may be edited.
    if len(lines) <= len(premise.known) and not found.more:
        return PremiseResult("holds", premise)
    renewed = None if found.more else premise.model_copy(update={"known": lines})
    now = tuple(new or found.hits)
    return PremiseResult("stale", renewed, "the search now finds something", now)
