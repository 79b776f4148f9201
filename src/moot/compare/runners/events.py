"""pytest, unittest, node:test, Jest, Vitest and Mocha, whose injected reporters share one format.

Each line of a log is a JSON object. A reporter writes it at once, so it survives a kill.
"""

import shlex
from typing import Literal

from pydantic import BaseModel, ValidationError

from moot.compare.runners.results import Results
from moot.compare.runners.types import TestStatus


class Event(BaseModel, defer_build=True):
    """`name` is the runner's for `start`. With `amends`, a test's last result is replaced."""

    kind: Literal["start", "running", "error", "end"] | TestStatus
    name: str = ""
    file: str = ""
    message: str = ""
    amends: bool = False


def variables(side: str) -> dict[str, tuple[str, str]]:
    return {
        "PYTHONPATH": (f"{side}/python", ":"),
        # For a pytest that never sees that PYTHONPATH. The plugin takes it out again.
        "PYTEST_ADDOPTS": (shlex.quote(f"--junitxml={side}/reports/pytest.xml"), " "),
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
                results.error(event.file, [event.message])
            elif event.kind == "running":
                running[event.name] = event.file
            else:
                running.pop(event.name, None)
                if event.amends and event.name in ids:
                    del results.tests[ids[event.name]]
                ids[event.name] = results.add(event.name, event.kind, event.file, event.message)
        for name, file in running.items():
            results.add(name, "failed", file, "The runner ended during this test.")
        results.complete &= ended and not running
