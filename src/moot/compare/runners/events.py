"""pytest, unittest, node:test, Jest, Vitest and Mocha, whose injected reporters share one format.

Each line of a log is a JSON object. A reporter writes it at once, so it survives a kill.
"""

import re
import shlex
from typing import Literal

from pydantic import BaseModel, ValidationError

from moot.compare.runners.results import Results
from moot.compare.runners.types import TestStatus

_THIRD_PARTY = re.compile(r"(^|/)(node_modules|site-packages)/")
_TEST_HELPER = re.compile(r"(?<![a-z])(conftest|tests?|specs?)(?![a-z])")


class Event(BaseModel, defer_build=True):
    """`name` is the runner's for `start`. With `amends`, a test's last result is replaced.

    `frames` has the files of the error's stack, innermost first.
    """

    kind: Literal["start", "running", "error", "end"] | TestStatus
    name: str = ""
    file: str = ""
    message: str = ""
    frames: list[str] = []
    amends: bool = False


def variables(side: str) -> dict[str, tuple[str, str]]:
    fallback = shlex.quote(f"--junitxml={side}/reports/pytest.xml")
    return {
        "PYTHONPATH": (f"{side}/python", ":"),
        # For a pytest that never sees that PYTHONPATH. The plugin takes it out again.
        "PYTEST_ADDOPTS": (f"{fallback} --continue-on-collection-errors", " "),
        "NODE_OPTIONS": (f'--require "{side}/node/preload.cjs"', " "),
    }


def read(results: Results) -> None:
    for log in results.logs("jsonl"):
        running: dict[str, str] = {}
        ids: dict[str, str] = {}
        ended = False
        for line in log.split("\n"):
            try:
                event = Event.model_validate_json(line)
            except ValidationError:  # A kill can cut the last line short.
                continue
            if event.kind == "start":
                results.runners.append(event.name)
            elif event.kind == "end":
                ended = True
            elif event.kind == "error":
                results.error(event.file, [_located(results, event)])
            elif event.kind == "running":
                running[event.name] = event.file
            else:
                running.pop(event.name, None)
                if event.amends and event.name in ids:
                    del results.tests[ids[event.name]]
                message = _located(results, event)
                ids[event.name] = results.add(event.name, event.kind, event.file, message)
        for name, file in running.items():
            results.add(name, "failed", file, "The runner ended during this test.")
        results.complete &= ended and not running


def _located(results: Results, event: Event) -> str:
    """Names the file of an error that arose in the project's own code.

    Such a message is never `missing`: a name that the code itself lacks is a fault of the code.
    """
    paths = (results.relative(frame) for frame in event.frames)
    origin = next((path for path in paths if path and not _THIRD_PARTY.search(path)), "")
    if origin in ("", results.relative(event.file)) or _TEST_HELPER.search(origin):
        return event.message
    return f"In {origin}: {event.message}"
