"""go test. A shim has each package's tests run verbosely, into a log of the package's own."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Mapping

from moot.compare.runners.results import Results, folder_of
from moot.compare.runners.types import TestStatus

_STATUSES: dict[str, TestStatus] = {"PASS": "passed", "SKIP": "skipped", "FAIL": "failed"}
_FRAME = r" *(?:=== (RUN|CONT|NAME|PAUSE) +(\S*)|--- (PASS|SKIP|FAIL): (\S+) \([\d.]+s\))$"


def selection(only: Mapping[str, str], root: str) -> str:
    """A line for each test function, with its folder."""
    lines = {
        f"{posixpath.dirname(f'{root}/{file}')}\t{re.split('[/ ]', name.split('::', 1)[-1])[0]}\n"
        for name, file in only.items()
    }
    return "".join(lines)


def read(results: Results) -> None:
    for log in results.logs("go"):
        results.started("go", log)
        _read_build(results, log)
    for log in results.logs("go-package"):
        _read_package(results, log)


def _read_build(results: Results, log: str) -> None:
    errors = re.findall(r"(?m)^\S+\.go:\d+:\d+: .*", log)
    by_folder = defaultdict(list)
    for error in errors:
        path = posixpath.join(folder_of(log), error.partition(":")[0])
        by_folder[posixpath.dirname(posixpath.normpath(path))].append(error)
    broken = set(re.findall(r"FAIL(?:\t|\\t)(\S+) \[(?:build|setup) failed\]", log))
    for line in re.findall(r"(?m)^moot-package (.*\t.*)", log):
        package, folder, *files = line.split("\t")
        if package in broken or folder in by_folder:
            # By file, since a folder would take in the packages below it.
            for file in files:
                results.error(f"{folder}/{file}", by_folder.get(folder) or errors[:20] or [package])
    if not re.search(r'(?m)^(ok|FAIL|\?|PASS|\{"|moot-package \S+\t)', log):
        for refusal in re.findall(r"(?m)^go: (?!downloading|warning).*", log):
            results.error("", [refusal])


def _read_package(results: Results, log: str) -> None:
    head, _, body = log.partition("\nmoot-start ")
    folder = results.relative(folder_of(head))
    files = {name: file for file, name in re.findall(r"(?m)^\./(.*):func (\w+)", head)}
    frame = re.compile(("\x16" if body.startswith("test2json") else "^") + _FRAME)
    statuses: dict[str, TestStatus | None] = {}
    printed: dict[str, list[str]] = defaultdict(list)
    paused, current = set(), ""
    for line in body.split("\n")[1:]:
        if not (found := frame.search(line)):
            printed[current].append(line.strip().replace("\x16", ""))
            continue
        current = found[2] or found[4] or ""
        if found[1] == "PAUSE":
            paused.add(current)
        elif found[1] == "CONT":
            paused.discard(current)
        elif found[1] == "RUN":
            statuses.setdefault(current, None)
        elif found[3] and statuses.get(current, "failed") in (None, "passed"):
            statuses[current] = _STATUSES[found[3]]
    ended = bool(re.search(r"(?m)^(\x16?FAIL|moot-end 0)$", body))
    results.complete &= ended and None not in statuses.values()
    for name, status in statuses.items():
        file = files.get(name.partition("/")[0])
        if file and (status or name not in paused):
            text = re.split(r"(?m)^(?:goroutine \d|FAIL$|moot-end)", "\n".join(printed[name]))[0]
            test_id, path = f"{folder}::{name}".removeprefix("::"), posixpath.join(folder, file)
            results.add(test_id, status or "failed", path, text)
    if not statuses and re.search(r"\nmoot-end [1-9]\d*\n$", body):
        for file in set(files.values()):
            results.error(posixpath.join(folder, file), ["\n".join(printed[""])])
