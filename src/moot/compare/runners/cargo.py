"""cargo test. Stable Rust has no format but its printed one, which a shim keeps in a log."""

import posixpath
import re
from collections.abc import Mapping

from moot.compare.runners.results import Results, folder_of
from moot.compare.runners.types import TestStatus

_TEST = re.compile(r"test (.+?)(?: - should panic)? \.\.\. (.*)")
_NOISE = re.compile(r"(?m)^(thread '.*panicked at .*:$|note: run with .*|stack backtrace:(?s:.*))")
_LINE = re.compile(r" ?\(line (\d+)\)")


def selection(only: Mapping[str, str], root: str) -> str:
    """Filters for the test programs. A doc test's name cannot be one."""
    names = {name.partition("::")[2] for name in only}
    usable = len(names) <= 500 and all(re.fullmatch(r"[\w:]+", name) for name in names)
    return " ".join(names) if usable else ""


def read(results: Results) -> None:
    for log in results.logs("cargo"):
        results.started("cargo", log)
        build, *programs = re.split(r"(?m)^(?:moot-sources |   Doc-tests .*)", log)
        if not programs and (errors := re.findall(r"(?m)^error.*(?:\n +-->.*)?", build)):
            causes = [error for error in errors if "could not compile" not in error]
            results.error("", causes or errors)
        for program in programs:
            _read_program(results, results.relative(folder_of(log)), program)


def _read_program(results: Results, workspace: str, text: str) -> None:
    listed, *lines = text.split("\n")
    sources = [source.replace("\\ ", " ") for source in re.findall(r"(?:\\ |\S)+", listed)]
    statuses: dict[str, TestStatus] = {}
    unfinished: list[str] = []
    depth, listing = 0, True
    for line in lines:
        if re.fullmatch(r"running \d+ tests?", line):
            depth += 1
            listing |= depth == 1 and not sources
        elif depth and line.startswith("test result: "):
            depth -= 1
            listing &= depth > 0
        elif depth == 1 and line in ("failures:", "successes:"):
            listing = False
        elif depth == 1 and listing and (found := _TEST.match(line)):
            name, word = found.groups()
            if not word.startswith(("ok", "ignored", "FAILED")):
                unfinished = [name]  # With one thread, the test's own output follows its name.
            if statuses.get(name, "passed") == "passed":
                statuses[name] = "skipped" if word.startswith("ignored") else "passed"
            if word.startswith("FAILED"):
                statuses[name] = "failed"
        elif line in ("ok", "FAILED"):
            unfinished = []
    results.complete &= depth == 0
    summaries = "".join(re.findall(r"(?m)^failures:\n((?:    .*\n)+)", text))
    failed = re.findall(r"(?m)^    (.+?)(?: - should panic)?$", summaries)
    crashed = re.findall(r"thread '(.*)'.* has overflowed", text) + unfinished if depth else []
    statuses |= dict.fromkeys([name for name in failed if name in statuses] + crashed, "failed")
    messages = dict(re.findall(r"(?ms)^---- ([^\n]+) stdout ----$(.*?)(?=^----|^failures:)", text))
    known = set(sources)
    # Threads end in any order, and a function's doc tests are numbered by their order.
    for name in sorted(statuses, key=lambda name: _LINE.sub(lambda at: at[1].zfill(9), name)):
        if sources:
            test_id, file = f"{sources[0]}::{name}", _source(sources[0], known, name)
        else:
            test_id, file = _LINE.sub("", name).rstrip(" -"), name.partition(" - ")[0]
        message = _NOISE.sub("", messages.get(name, ""))
        test_id, file = posixpath.join(workspace, test_id), posixpath.join(workspace, file)
        results.add(test_id, statuses[name], file, message)


def _source(crate: str, sources: set[str], name: str) -> str:
    """The file of the innermost module that has one."""
    file, stem = crate, posixpath.dirname(crate)
    for module in name.split("::")[:-1]:
        stem = posixpath.join(stem, module)
        file = next((path for path in (f"{stem}.rs", f"{stem}/mod.rs") if path in sources), file)
    return file
