"""CTest, from the logs that it always keeps. `make test` starts it by a path that no shim meets."""

import re

from moot.compare.runners.results import Results
from moot.compare.runners.types import TestStatus

_RAN = re.compile(r"(?m)^(\d+)/\d+ Testing: (.*)\n\1/\d+ Test: \2$")


def read(results: Results) -> None:
    # Until CTest ends, its logs have a suffix.
    files = {
        path.removesuffix(".tmp"): data.decode(errors="replace")
        for suffix in (".log", ".log.tmp")
        for path, data in results.written(suffix)
        if "Testing/Temporary/Last" in path
    }
    for path, log in sorted(files.items()):
        if not path.endswith("/LastTest.log"):
            continue
        results.runners.append("ctest")
        ended = bool(re.search(r"\nEnd testing: .*\s*\Z", log))
        results.complete &= ended
        failed, skipped = (
            set(files.get(path.replace("Test.log", f"Tests{kind}.log"), "").splitlines())
            for kind in ("Failed", "Disabled")
        )
        before, *parts = _RAN.split(log)
        for number, name, text in zip(parts[::3], parts[1::3], parts[2::3], strict=True):
            output, _, verdict = text.partition("-\n")[2].rpartition("<end of output>")
            # This log says "Test Passed." even of a test that never ran.
            absent = text.startswith('\nCommand: ""')
            status: TestStatus = "skipped" if f"{number}:{name}" in skipped else "passed"
            if f"{number}:{name}" in failed or not (ended or "\nTest Pass" in verdict):
                status = "failed"
            message = before.rpartition("-\n")[2] if absent else output[-1000:]
            if ended or not absent:
                results.add(name, status, "", message)
            before = text
