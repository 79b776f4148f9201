"""Gathers what each runner's reader finds into one report, with stable IDs and short messages."""

import posixpath
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from moot.compare.runners.types import TestResult, TestStatus

MAX_REPORT_BYTES = 256 * 2**20
MAX_MESSAGE_CHARS = 1000
MAX_MESSAGE_LINES = 12

Written = Callable[[str], Iterable[tuple[str, bytes]]]

_COLOUR = re.compile(r"\x1b\[[0-9;]*m")
_VARYING = re.compile(r"(?<= at 0x)[0-9a-fA-F]+|(?<=\w@)[0-9a-f]{6,8}\b|(?<=0x)c000[0-9a-f]{6}")
# Each is matched from the start of an error, so an assertion that quotes one is still a failure.
_MISSING = re.compile(
    "|".join(
        line
        for line in (Path(__file__).parent / "missing.txt").read_text("utf-8").splitlines()
        if line and not line.startswith("#")
    )
)


@dataclass
class Results:
    """What a command left behind, and the results read from it so far."""

    side: Path
    root: str
    output: str
    written: Written
    runners: list[str] = field(default_factory=list)
    tests: dict[str, TestResult] = field(default_factory=dict)
    errors: dict[str, TestResult] = field(default_factory=dict)
    complete: bool = True
    _seen: Counter[str] = field(default_factory=Counter)

    def logs(self, suffix: str) -> Iterator[str]:
        """What reporters and shims wrote, in the order in which they started."""
        paths = (self.side / "reports").glob(f"*.{suffix}")
        for path in sorted(paths, key=lambda path: (len(path.name), path.name)):
            # The command could write here, and a link would lead out of its sandbox.
            if path.is_file() and path.resolve().parent == self.side.resolve() / "reports":
                with path.open("rb") as log:
                    yield plain(log.read(MAX_REPORT_BYTES).decode(errors="replace"))
                    self.complete &= not log.read(1)

    def started(self, runner: str, log: str) -> None:
        """Notes a runner from the log of its shim."""
        self.runners.append(runner)
        self.complete &= log.endswith("moot-end\n")

    def relative(self, path: str) -> str:
        """A path from the root. It is empty for the root itself and for what lies outside."""
        path = posixpath.relpath(posixpath.join(self.root, path), self.root)
        return "" if path.split("/")[0] in (".", "..") else path

    def add(self, name: str, status: TestStatus, file: str = "", message: str = "") -> str:
        """Records a test, and returns its ID, which is numbered if the name is taken."""
        name = test_id = _VARYING.sub("", name.replace(f"{self.root}/", ""))
        while test_id in self.tests:
            self._seen[name] += 1
            test_id = f"{name} #{self._seen[name] + 1}"
        self.tests[test_id] = self.result(status, file, [message])
        return test_id

    def error(self, scope: str, messages: Sequence[str]) -> None:
        scope = self.relative(scope)
        self.errors.setdefault(scope, self.result("failed", scope, messages))

    def result(self, status: TestStatus, file: str, messages: Sequence[str]) -> TestResult:
        texts = [plain(message[: 4 * MAX_MESSAGE_CHARS]).strip() for message in messages]
        missing = status == "failed" and bool(texts) and all(map(_MISSING.match, texts))
        lines = [line for text in texts for line in text.splitlines() if line.strip()]
        message = "\n".join(lines[:MAX_MESSAGE_LINES]).replace(f"{self.root}/", "")
        message = "" if status == "passed" else message[:MAX_MESSAGE_CHARS]
        return TestResult(status, self.relative(file), message, missing)


def folder_of(log: str) -> str:
    """The folder from which a shim's log gives paths."""
    return log.partition("\n")[0].removeprefix("moot-folder ")


def plain(text: str) -> str:
    return _COLOUR.sub("", text)
