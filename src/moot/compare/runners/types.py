"""What a command's test runners reported."""

from dataclasses import dataclass, field
from typing import Literal

TestStatus = Literal["passed", "failed", "skipped"]


@dataclass(frozen=True, slots=True)
class TestResult:
    """`file` is relative to the root, or empty if unknown.

    `missing` says that it failed only for want of a name, a parameter or a file.
    """

    __test__ = False

    status: TestStatus
    file: str = ""
    message: str = ""
    missing: bool = False


@dataclass(frozen=True)
class Report:
    """`errors` is what did not load or compile, by file or folder, or by "" for everything.

    `complete` is false if a runner did not reach its end. `starts` counts the times that one began.
    """

    runners: tuple[str, ...] = ()
    tests: dict[str, TestResult] = field(default_factory=dict)
    errors: dict[str, TestResult] = field(default_factory=dict)
    complete: bool = True
    starts: int = 0
