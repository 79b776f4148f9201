"""Reports the results of unittest's runner, which Django's uses too."""

from __future__ import annotations

import sys
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

STATUSES = {
    "startTest": "running",
    "addSuccess": "passed",
    "addFailure": "failed",
    "addError": "failed",
    "addUnexpectedSuccess": "failed",
    "addSkip": "skipped",
    "addExpectedFailure": "skipped",
    "addSubTest": "passed",
    "stopTest": "",
}


def install(unittest: Any) -> None:
    import moot_log

    def watched(original: Any, runs: bool) -> Any:
        def method(self: Any, argument: Any) -> Any:
            if moot_log.nested():
                return original(self, argument)
            log, complete = moot_log.Log("unittest"), not runs
            try:
                if not runs:
                    return original(self, argument)
                result = original(self, Reporter(argument, log, moot_log))
                complete = not result.shouldStop
                return result
            except Exception as error:
                log.write("error", message=moot_log.describe(error))
                raise
            finally:
                log.close(complete)

        return method

    unittest.TextTestRunner.run = watched(unittest.TextTestRunner.run, runs=True)
    unittest.TestProgram.parseArgs = watched(unittest.TestProgram.parseArgs, runs=False)


def cases(suite: Any) -> Iterator[Any]:
    for test in suite if hasattr(suite, "__iter__") else ():
        yield from cases(test) if hasattr(test, "__iter__") else [test]


class Reporter:
    """Stands in for the suite, to get at the result object that the runner makes."""

    def __init__(self, suite: Any, log: Any, tools: Any) -> None:
        self.suite, self.log, self.tools = suite, log, tools
        self.tests = [self.identify(test) for test in cases(suite)]
        self.subtest_failure: str | None = None
        self.unreported = False

    def __call__(self, result: Any) -> Any:
        result.failfast = self.suite.failfast = False
        for method in STATUSES:
            setattr(result, method, partial(self.record, method, getattr(result, method)))
        if self.tools.RUN["only"]:
            self.narrow(self.suite, set(self.tools.RUN["only"].values()))
        return self.suite(result)

    def narrow(self, suite: Any, files: set[str]) -> None:
        for test in getattr(suite, "_tests", [])[:]:
            self.narrow(test, files)
        if hasattr(suite, "_tests"):
            suite._tests = [
                test for test in suite if hasattr(test, "_tests") or self.identify(test)[1] in files
            ]

    def identify(self, test: Any) -> tuple[str, str]:
        module = type(getattr(test, "test_case", test)).__module__
        file = getattr(sys.modules.get(module), "__file__", None) or ""
        if module == "unittest.loader":  # It stands for a module that did not import.
            stem = test._testMethodName.replace(".", "/")
            paths = (Path(folder, stem + end) for folder in sys.path for end in (".py", ""))
            file = str(next(filter(Path.exists, paths), ""))
        return test.id().replace("__main__", Path(file).stem), file and self.tools.relative(file)

    def record(self, method: str, original: Any, test: Any, *details: Any) -> None:
        status, detail = STATUSES[method], details[-1] if details else None
        message = self.tools.describe(detail[1]) if isinstance(detail, tuple) else detail or ""
        name, file = self.identify(details[0] if method == "addSubTest" else test)
        if name.startswith("unittest.loader."):
            if status == "failed":
                stack = message.partition(self.tools.STACK)[0].strip()
                self.log.write("error", "", file, stack.splitlines()[-1] + self.tools.STACK + stack)
        elif type(test).__name__ == "_ErrorHolder":  # Such as "setUpClass (module.Class)".
            scope = name.partition("(")[2][:-1].replace("__main__", Path(sys.argv[0]).stem) + "."
            for case in self.tests:
                if case[0].startswith(scope):
                    self.log.write(status, *case, message, amends=True)
        elif method == "startTest":
            self.subtest_failure, self.unreported = None, True
            self.log.write(status, name, file)
        elif method == "addSubTest" or hasattr(test, "test_case"):
            status = "failed" if isinstance(detail, tuple) else status
            self.subtest_failure = self.subtest_failure or (message if status == "failed" else None)
            self.log.write(status, name, file, message)
        elif status or self.unreported:
            status = status or ("failed" if self.subtest_failure else "skipped")
            self.log.write(status, name, file, self.subtest_failure or message, not self.unreported)
            self.unreported = False
        original(test, *details)
