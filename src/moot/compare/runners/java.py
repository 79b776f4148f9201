"""What Maven and Gradle could not build. Their tests come as JUnit XML and as events."""

import re
from collections import defaultdict
from collections.abc import Mapping
from pathlib import PurePosixPath

from moot.compare.runners.results import Results

_COMPILER_ERROR = re.compile(
    r"(?m)^(?:\[ERROR\] |e: (?:file://)?)?(\.?/.*?\.(?:java|kt):(?!\d+: warning).*)(\n +symbol.*)?"
)


def selection(only: Mapping[str, str], root: str) -> str:
    """Classes for Surefire. Named, an integration test would run in the wrong phase."""
    names = {PurePosixPath(file).stem for file in only.values()}
    usable = len(names) <= 500 and all("IT" not in name for name in names)
    return ",".join(f"{name}*" for name in names) if usable else ""


def read(results: Results) -> None:
    for log in results.logs("maven"):
        results.started("maven", log)
        results.complete &= not re.search(r"(?m)\. SKIPPED$|forked VM terminated", log)
        _read_build(results, log, r"(?m)^\[(?:ERROR|FATAL)\] +(.*(?:POM|resolve|pom\.xml).*)")
    for _ in results.logs("gradle"):
        results.runners.append("gradle")
        _read_build(results, results.output, r"What went wrong:\n(A problem .*\n.*|Could not .*)")


def _read_build(results: Results, log: str, refusal: str) -> None:
    by_module: dict[str, dict[str, None]] = defaultdict(dict)
    for error, symbol in _COMPILER_ERROR.findall(log):
        error = error.removeprefix(f"{results.root}/").removeprefix("./")
        by_module[f"/{error}".partition("/src/")[0][1:]][error + symbol] = None
    for module, errors in by_module.items():
        results.error(module, list(errors))
        results.complete &= not module  # Modules that depend on it were not tested.
    if not by_module and (found := re.search(refusal, log)):
        results.error("", [found[1]])
