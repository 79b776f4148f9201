"""Reports pytest's results, from pytest 4 on."""

from __future__ import annotations

import os
import re
from pathlib import Path
from typing import Any

from moot_log import OWNER, RUN, STACK, Log, describe, nested, relative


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
        if log or os.environ.get(OWNER) == str(os.getppid()):
            config.pluginmanager.register(Settings(outermost=bool(log)))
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
    message = re.sub(r"(?m)^E +", "", marked[-1]) if marked else text
    return f"{message}{STACK}{report.longrepr}\n{crash or ''}" if report.failed else message


class Settings:
    """Holds for the outermost pytest and for xdist's workers, which read the flags anew."""

    def __init__(self, outermost: bool) -> None:
        self.outermost = outermost

    def pytest_configure(self, config: Any) -> None:
        if self.outermost or hasattr(config, "workerinput"):
            config.option.maxfail, config.option.continue_on_collection_errors = 0, True
            if RUN["only"]:
                # pytest 7 renamed a hook's parameter, and pytest 9 dropped the old name.
                narrower = Narrower if hasattr(config, "stash") else OldNarrower
                config.pluginmanager.register(narrower(RUN["only"]))


def function(name: str) -> str:
    """An ID without its parameters, its sub-test or its number."""
    return re.split(r"[\[ ]", name)[0]


class Narrower:
    def __init__(self, only: dict[str, str]) -> None:
        self.files, self.functions = set(only.values()), set(map(function, only))

    def pytest_ignore_collect(self, collection_path: Path) -> bool | None:
        other = collection_path.is_file() and collection_path.name != "__init__.py"
        return (other and relative(collection_path) not in self.files) or None

    def pytest_collection_modifyitems(self, config: Any, items: list[Any]) -> None:
        wanted = self.functions
        items[:] = [item for item in items if function(identify(config, item.nodeid)[0]) in wanted]


class OldNarrower(Narrower):
    def pytest_ignore_collect(self, path: Any) -> bool | None:
        return super().pytest_ignore_collect(Path(path))


class Reporter:
    def __init__(self, config: Any, log: Log) -> None:
        self.config, self.log, self.complete = config, log, True
        self.outcomes: dict[str, tuple[str, str]] = {}
        config.option.maxfail = 0  # xdist reads it before any plugin of ours is configured.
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
        subtest = type(report).__name__.lower() == "subtestreport"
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
