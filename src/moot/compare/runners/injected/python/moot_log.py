"""Writes the events of one run of a test runner."""

from __future__ import annotations

import json
import os
import re
import time
import traceback
from functools import lru_cache
from pathlib import Path

SIDE = Path(__file__).parent.parent
RUN = json.loads((SIDE / "run.json").read_bytes())
OWNER = "MOOT_TEST_RUNNER"
STACK = "\0"  # Parts a message from its traceback.
FRAME = re.compile(r'(?m)^(?: *File ")?([^\s"][^"\n]*?\.py)(?:", line |:)\d')


def nested() -> bool:
    """Whether a runner is at work above, so that this one is only a part of some test."""
    if "PYTEST_ADDOPTS" in os.environ:
        fallback = f"'?--junitxml={re.escape(str(SIDE))}.*? --continue-on-collection-errors ?"
        os.environ["PYTEST_ADDOPTS"] = re.sub(fallback, "", os.environ["PYTEST_ADDOPTS"])
    return bool(Log.open or os.environ.get(OWNER))


@lru_cache(maxsize=None)
def relative(path: object) -> str:
    return os.path.relpath(os.path.realpath(str(path)), os.path.realpath(RUN["root"]))


def describe(error: BaseException) -> str:
    stack = "".join(traceback.format_tb(error.__traceback__))
    return "".join(traceback.format_exception_only(type(error), error)) + STACK + stack


class Log:
    open = False

    def __init__(self, runner: str) -> None:
        Log.open, os.environ[OWNER] = True, str(os.getpid())
        # Opened now, since tests may replace the file system or the functions that reach it.
        self.file = (SIDE / "reports" / f"{time.time_ns()}-{os.getpid()}.jsonl").open("ab", 0)
        self.encode = json.JSONEncoder(ensure_ascii=False).encode
        self.write("start", runner)

    def write(
        self, kind: str, name: str = "", file: str = "", message: str = "", amends: bool = False
    ) -> None:
        message, _, stack = message.partition(STACK)
        frames = [relative(path) for path in reversed(FRAME.findall(stack)[-50:])]
        event = {"kind": kind, "name": name, "file": file, "message": message[:4000]}
        line = self.encode({**event, "frames": frames, "amends": amends})
        self.file.write(line.encode(errors="replace") + b"\n")

    def close(self, complete: bool) -> None:
        if complete:
            self.write("end")
        self.file.close()
        Log.open, os.environ[OWNER] = False, ""
