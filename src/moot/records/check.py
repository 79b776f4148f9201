"""Holds the premises of a repository's records against today's code. No model takes part."""

import posixpath
import shlex
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from moot.brief import Frozen, Notice
from moot.errors import InputError
from moot.patterns import lazy
from moot.records import names
from moot.records.changes import Change
from moot.records.checkout import Checkout
from moot.records.code import Code
from moot.records.folder import is_foreign, records_in, resolve
from moot.records.premises import PremiseResult, examine
from moot.records.reader import parse_record
from moot.records.stamp import Absent, Premise, Quoted, Stamp, Tested, read_stamp, with_stamp
from moot.records.vocabulary import CLOSED, STATUS_LABEL, mentions_closing
from moot.redact.types import Hit
from moot.repo import git
from moot.sandbox.types import Mode
from moot.text import listing, one_line, shortened

# Parsing is most of a record's cost, so only those that have such words are parsed.
_NEAR_STATUS = lazy(rf"(?s)(?:{STATUS_LABEL})(?=(.{{0,600}}))")
_SUPERSEDES = lazy(r"super[sc]edes|replaces\W*(?:\[|`|adr|\d)")


class StalePremise(Frozen):
    """`replaceable` says whether reaffirming keeps a premise in its place, or drops it.

    `at` is the line to point to: the one that changed, or else the premise in its record.
    """

    place: str
    reason: str
    then: str
    now: tuple[Hit, ...]
    replaceable: bool
    at: Hit
    measured: str = ""


class StaleRecord(Frozen):
    path: str
    title: str
    reopen: str
    premises: tuple[StalePremise, ...]


class Problem(Frozen):
    """Something that went unchecked, or a number that records share. `path` may be empty."""

    code: str
    path: str
    message: str


class Checked(Frozen):
    """`records` and `premises` count what was checked. `skipped` records no longer bind.

    `earlier` counts what was wrong before the change in question, and is left out. `not_run`
    counts the premises that are experiments, where none was to be run.
    """

    records: int
    premises: int
    stale: tuple[StaleRecord, ...]
    problems: tuple[Problem, ...]
    skipped: tuple[str, ...]
    earlier: int = 0
    not_run: int = 0
    warnings: tuple[Notice, ...]

    @property
    def passed(self) -> bool:
        return not self.stale and not self.problems


@dataclass(frozen=True)
class Examined:
    path: str
    text: str
    stamp: Stamp
    findings: tuple[tuple[Premise, PremiseResult], ...]

    def having(self, state: str) -> list[tuple[Premise, PremiseResult]]:
        return [(premise, found) for premise, found in self.findings if found.state == state]


class Audit:
    """One pass over the records of a checkout, or `only` one. Runs hide the `exclude` globs."""

    def __init__(
        self,
        checkout: Checkout,
        folder: str | None,
        exclude: Sequence[str],
        sandbox: Mode | None = None,
        only: str | None = None,
    ) -> None:
        self.checkout = checkout
        self.files = files = records_in(checkout, folder)
        self.code = Code(checkout, (*files.files, *files.elsewhere), exclude, sandbox)
        self.examined, self.skipped, self.problems = list[Examined](), list[str](), list[Problem]()
        claims = [p for p, text in files.readable(files.paths) if _SUPERSEDES.search(text.lower())]
        replaced = files.replaced_by(files.read(claims)[0])
        for path in [resolve(self.checkout.root, only, files)] if only else files.everywhere:
            try:
                text = files.text(path)
                closed = path in replaced or _is_closed(text, path)
                stamp = read_stamp(text, path)
            except InputError as error:
                self._problem("unreadable-record", path, f"{path} was not checked. {error.message}")
                continue
            if stamp and closed:
                self.skipped.append(path)
            elif stamp:
                self._examine(path, text, self._from_the_top(stamp, path))
            elif only:
                raise InputError(f"moot did not write {path}, so it has no premises to reaffirm.")
        if not only:
            self._look_around(folder)

    def _problem(self, code: str, path: str, message: str) -> None:
        self.problems.append(Problem(code=code, path=path, message=message))

    def _examine(self, path: str, text: str, stamp: Stamp) -> None:
        findings = tuple((p, examine(p, self.code, stamp)) for p in stamp.premises)
        self.examined.append(one := Examined(path, text, stamp, findings))
        for premise, found in one.having("unchecked"):
            message = f"{path}: not checked: {place_of(premise)}. {found.reason}"
            self._problem("premise-unchecked", path, message)

    def _from_the_top(self, stamp: Stamp, path: str) -> Stamp:
        """A package's record may give its paths from the package."""
        quoted = [premise.path for premise in stamp.premises if isinstance(premise, Quoted)]
        base = "" if any(map(self.code.has, quoted)) else posixpath.dirname(path)
        while base and not any(self.code.has(f"{base}/{path}") for path in quoted):
            base = posixpath.dirname(base)
        if not base:
            return stamp
        fields = {Quoted: "path", Absent: "within"}
        premises = tuple(
            p.model_copy(update={name: posixpath.join(base, getattr(p, name))})
            if (name := fields.get(type(p)))
            else p
            for p in stamp.premises
        )
        return stamp.model_copy(update={"premises": premises})

    def _look_around(self, folder: str | None) -> None:
        """A guard that could not look where it should has not passed."""
        root, files = self.checkout.root, self.files
        for group in names.sharing_a_number([*files.paths, *files.unread]):
            message = f"{listing(group)} have the same number. Renumber the newer one."
            self._problem("duplicate-number", group[-1], message)
        if self.checkout.commit:
            return
        if folder and not files.files and not (root / files.folder).is_dir():
            message = f"There is no folder {folder}. Correct `records` in your settings."
            self._problem("records-folder", "", message)
        for notice in () if self.checkout.paths else git.notices(root):
            self._problem(notice.code, "", f"{notice.message} Records may have been missed.")
        pattern, kinds = r"^\(<!--\|\.\.\) moot: kept by", names.SUFFIXES
        found_any = self.examined or self.skipped or self.problems
        out = b"" if found_any else git.run(root, "grep", "-lzIe", pattern)
        for path in (out or b"").decode(errors="replace").split("\0"):
            if path.lower().endswith(kinds) and not is_foreign(path):
                message = f"{path} was not checked. Set `records` in moot.toml to its folder."
                self._problem("records-folder", path, message)

    def report(self, before: "Audit | None" = None) -> Checked:
        """Without what was already so `before`. What went unchecked is never left out."""
        earlier = before.examined if before else []
        known = {_fault(one, *stale) for one in earlier for stale in one.having("stale")}
        shared = [p for p in before.problems if p.code == "duplicate-number"] if before else []
        stale, left_out = [], sum(problem in shared for problem in self.problems)
        for one in self.examined:
            new = [pair for pair in one.having("stale") if _fault(one, *pair) not in known]
            stale += [_stale(one, new)] if new else []
            left_out += len(one.having("stale")) - len(new)
        return Checked(
            records=len(self.examined),
            premises=sum(len(e.having("holds") + e.having("stale")) for e in self.examined),
            not_run=sum(len(e.having("not run")) for e in self.examined),
            stale=tuple(stale),
            problems=tuple(problem for problem in self.problems if problem not in shared),
            skipped=tuple(self.skipped),
            earlier=left_out,
            warnings=tuple(self.files.read(())[1]),
        )


def check_records(
    root: Path,
    folder: str | None = None,
    *,
    exclude: Sequence[str] = (),
    only: str | None = None,
    since: str | None = None,
    tracked_only: bool = False,
    sandbox: Mode | None = None,
) -> Checked:
    """`only` names one record. `since` leaves out what was wrong where HEAD forked from it.

    Premises that are experiments are run only if a `sandbox` is named.
    """
    base = _fork(root, since) if since is not None else None
    audit = Audit(Checkout.of(root, tracked_only=tracked_only), folder, exclude, sandbox, only)
    if (checked := audit.report()).passed or not base:
        return checked
    return audit.report(Audit(Checkout.at(root, base), folder, exclude, sandbox))


def plan_reaffirm(
    root: Path,
    record: str | None = None,
    folder: str | None = None,
    *,
    exclude: Sequence[str] = (),
    sandbox: Mode | None = None,
) -> tuple[list[Change], Checked]:
    """Changes that make today's code the premise of one stale record or all, and what was stale."""
    audit, changes = Audit(Checkout.of(root), folder, exclude, sandbox, record), []
    for one in audit.examined:
        if one.having("stale"):
            renewed = tuple(found.renewed for _, found in one.findings if found.renewed)
            stamp = one.stamp.model_copy(update={"premises": renewed})
            after = with_stamp(one.text, one.path, stamp)
            changes.append(Change(path=one.path, before=one.text, after=after))
    return changes, audit.report()


def _fork(root: Path, since: str) -> str:
    commit = git.commit_of(root, since)
    if not (base := commit and git.run(root, "merge-base", commit, "HEAD")):
        cause = "shares no history with HEAD here" if commit else "is no commit in this clone"
        raise InputError(f"--since {since} {cause}. Fetch it, with its history (fetch-depth: 0).")
    return base.decode().strip()


def _is_closed(text: str, path: str) -> bool:
    near = _NEAR_STATUS.findall(text.lower())
    return any(map(mentions_closing, near)) and parse_record(text, path).status in CLOSED


def place_of(premise: Premise) -> str:
    if isinstance(premise, Quoted):
        more = f"-{premise.end}" if premise.end != premise.start else ""
        return f"{premise.path}:{premise.start}{more}"
    if isinstance(premise, Tested):
        return shortened(one_line(premise.command), 60)
    return f"no match for /{premise.no_match_for}/ in {premise.within or 'the repository'}"


def _fault(one: Examined, premise: Premise, found: PremiseResult) -> tuple[object, ...]:
    return one.stamp.run, premise, *sorted("".join(hit.text.split()) for hit in found.now)


def _then(premise: Premise) -> str:
    if isinstance(premise, Tested):
        return premise.then
    return premise.clause or premise.quote if isinstance(premise, Quoted) else "no match"


def _stale(one: Examined, faults: Sequence[tuple[Premise, PremiseResult]]) -> StaleRecord:
    def in_record(place: str) -> Hit:
        line = one.text.count("\n", 0, max(one.text.find(place), 0)) + 1
        return Hit(path=one.path, line=line, text="")

    return StaleRecord(
        path=one.path,
        title=parse_record(one.text, one.path).title,
        reopen=f"moot reopen {shlex.quote(one.path)}",
        premises=tuple(
            StalePremise(
                place=place_of(premise),
                reason=found.reason,
                then=_then(premise),
                measured=found.measured,
                now=found.now,
                replaceable=found.renewed is not None,
                at=found.now[0] if found.now else in_record(place_of(premise)),
            )
            for premise, found in faults
        ),
    )
