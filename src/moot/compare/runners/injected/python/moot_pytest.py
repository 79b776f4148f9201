"""Reports pytest's results, from pytest 4 on."""

from __future__ import annotations

import os
import re
from pathlib import Path
from typing import Any

from moot_log import OWNER, RUN, Log, describe, nested, relative


def install(module: Any) -> None:
    """A plugin named in the environment would break any pytest that could not import it."""
    prepare = module._prepareconfig

    def prepare_and_register(*args: Any, **keywords: Any) -> Any:
        log = None if nested() else Log("pytest")
        try:
            config = prepare(*args, **keywords)
        except BaseException as error:
            if log:
                cause = getattr(error, "cause", None) or error.__context__ or error
                log.write("error", message=describe(cause))
                log.close(complete=True)
            raise
        if log:
            config.pluginmanager.register(Reporter(config, log))
        if RUN["only"] and (log or os.environ.get(OWNER) == str(os.getppid())):
            config.pluginmanager.register(Narrower(RUN["only"], outermost=bool(log)))
        return config

    module._prepareconfig = prepare_and_register


def identify(config: Any, nodeid: str) -> tuple[str, str]:
    path, separator, rest = nodeid.partition("::")
    file = relative(config.rootdir / path)
    return file + separator + rest, file


def explain(report: Any) -> str:
    if isinstance(report.longrepr, tuple):
        return str(report.longrepr[2])
    crash = getattr(report.longrepr, "reprcrash", None)
    text = str(crash.message if crash else report.longrepr or "")
    marked = [] if crash else re.findall(r"(?m)(?:^E +.*\n?)+", text)
    return re.sub(r"(?m)^E +", "", marked[-1]) if marked else text


class Narrower:
    def __init__(self, only: dict[str, str], outermost: bool) -> None:
        self.outermost, self.files = outermost, set(only.values())
        # Whole functions, since a sub-test's or a duplicate's ID is not the node's.
        self.names = {re.split(r"[\[ ]", name)[0] for name in only}

    def pytest_configure(self, config: Any) -> None:
        if not (self.outermost or hasattr(config, "workerinput")):
            config.pluginmanager.unregister(self)
            return
        files = self.files
        # pytest 7 renamed this hook's parameter, and pytest 9 dropped the old one.
        hooks = {
            "path": lambda path: unwanted(path),
            "collection_path": lambda collection_path: unwanted(collection_path),
        }

        def unwanted(path: Any) -> bool | None:
            other = Path(path).is_file() and Path(path).name != "__init__.py"
            return (other and relative(path) not in files) or None

        hook = hooks["collection_path" if hasattr(config, "stash") else "path"]
        config.pluginmanager.register(type("Files", (), {"pytest_ignore_collect": hook}))

    def pytest_collection_modifyitems(self, config: Any, items: list[Any]) -> None:
        names = [re.split(r"[\[ ]", identify(config, item.nodeid)[0])[0] for item in items]
        items[:] = [item for index, item in enumerate(items) if names[index] in self.names]


class Reporter:
    def __init__(self, config: Any, log: Log) -> None:
        self.config, self.log, self.complete = config, log, True
        self.outcomes: dict[str, tuple[str, str]] = {}
        config.option.maxfail, config.option.continue_on_collection_errors = 0, True
        config.add_cleanup(lambda: log.close(self.complete))

    def pytest_collectreport(self, report: Any) -> None:
        if report.failed:
            file = identify(self.config, report.nodeid)[1]
            self.log.write("error", "", file, explain(report))

    def pytest_runtest_logstart(self, nodeid: str) -> None:
        self.log.write("running", *identify(self.config, nodeid))

    def pytest_runtest_logreport(self, report: Any) -> None:
        name, file = identify(self.config, report.nodeid)
        status = "skipped" if hasattr(report, "wasxfail") and report.skipped else report.outcome
        if status == "rerun":
            self.outcomes.pop(name, None)
            return
        subtest = hasattr(report, "sub_test_description") or hasattr(
            report, "_sub_test_description"
        )
        if subtest:
            label = report.head_line.partition(" ")[2]
            self.log.write(status, f"{name} {label}", file, explain(report))
        before = self.outcomes.get(name, ("", ""))[0]
        decides = not subtest and (report.when == "call" or status == "skipped")
        if before != "failed" and (status == "failed" or decides):
            self.outcomes[name] = status, explain(report)
        # xdist reports a crashed worker's test in a phase of its own.
        if report.when not in ("setup", "call") and name in self.outcomes:
            status, message = self.outcomes.pop(name)
            self.log.write(status, name, file, message)

    def pytest_sessionfinish(self, session: Any, exitstatus: int) -> None:
        self.complete &= exitstatus not in (2, 3) and not (session.shouldstop or session.shouldfail)

    def pytest_keyboard_interrupt(self) -> None:
        self.complete = False
