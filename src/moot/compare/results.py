"""What one run of a check says of one test, whether or not it reports that test."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from moot.compare.commands import Ran
from moot.compare.runners.types import TestResult
from moot.compare.types import Status

COMMAND, BUILD = "", " "
"""The command itself is two tests. One fails if it exits with an error that no failed test
explains, and the other if it does so before it starts the runner that it starts elsewhere."""
_ERROR_LINE = re.compile(r"(?im)^.*(?:error|fail|assert|panic|exception).*$")
_OFFLINE = re.compile(r"--offline|offline mode|GOPROXY=off|module lookup disabled|ENOTCACHED")


class Cell(NamedTuple):
    """`status` is None for a test that a finished run lacks. `missing` is a failure for want of a
    name or a file."""

    status: Status | None
    message: str = ""
    missing: bool = False


@dataclass(frozen=True)
class Results:
    """`untrue` says why no result counts, and `stale` why no failure does, if there is a reason.

    `expected` is the most runners that the same command starts on any tree: with `A && B`, a
    failure in A keeps B's tests from being reached.
    """

    ran: Ran
    untrue: str = ""
    stale: str = ""
    expected: int = 0

    @cached_property
    def files(self) -> dict[str, str]:
        """The file of each test."""
        return {name: test.file for name, test in self.ran.report.tests.items()}

    @cached_property
    def has_failures(self) -> bool:
        report = self.ran.report
        return bool(report.errors) or any(t.status == "failed" for t in report.tests.values())

    def of(self, test: str, file: str) -> Cell:
        cell = self._command[test] if test in (COMMAND, BUILD) else self._test(test, file)
        if why := self.untrue or (cell.status == "failed" and self._excuse):
            return Cell("unknown", why)
        return cell

    @cached_property
    def _excuse(self) -> str:
        if self.ran.output.stopped:  # A runner takes the test that was under way for a crash.
            return self._unreached.message
        offline = not self.ran.report.tests and _OFFLINE.search(self.ran.output.text)
        return self.stale or ("It needs a dependency that is not installed." if offline else "")

    @cached_property
    def _command(self) -> dict[str, Cell]:
        output, passed = self.ran.output, Cell("passed")
        if output.passed or output.stopped:
            return dict.fromkeys((COMMAND, BUILD), passed if output.passed else self._unreached)
        text = output.text.strip()[-20_000:]
        lines = _ERROR_LINE.findall(text)[-3:] or text.split("\n")[-3:]
        failed = Cell("failed", "\n".join(line[:300] for line in lines).strip() or output.ending)
        if self.expected and not self.ran.report.runners:
            return {COMMAND: self._unreached, BUILD: failed}
        return {COMMAND: self._unreached if self.has_failures else failed, BUILD: passed}

    @cached_property
    def _unreached(self) -> Cell:
        stopped = self.ran.output.stopped
        why = f"moot stopped the command: {stopped}." if stopped else "The run never reached it."
        return Cell("unknown", why)

    def _test(self, test: str, file: str) -> Cell:
        report, output = self.ran.report, self.ran.output
        if found := report.tests.get(test) or error_over(file, report.errors):
            return Cell(found.status, found.message, found.missing)
        cut_short = not output.passed and report.starts < self.expected
        return self._unreached if output.stopped or cut_short or not report.complete else Cell(None)


def error_over(file: str, errors: Mapping[str, TestResult]) -> TestResult | None:
    """What kept this file, or a folder that holds it, from loading."""
    while errors and file not in errors and file:
        file = file.rpartition("/")[0]
    return errors.get(file)
