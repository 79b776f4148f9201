"""Checks, run side by side in true copies. Each result is kept, so that nothing runs twice."""

import hashlib
import json
import math
import time
from collections import Counter
from collections.abc import Callable, Mapping
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path
from threading import Event, Lock
from types import TracebackType

from moot.brief import Frozen
from moot.compare import runners
from moot.compare.runners.types import Report
from moot.errors import Stopped
from moot.files import unwritable, write_text
from moot.repo.types import Tree
from moot.sandbox.true_copies import TrueCopies
from moot.sandbox.types import CHECK_LIMITS, Output
from moot.text import ends

NATIVE = (".so", ".pyd", ".node")
_KEPT_CHARACTERS = 200_000
LEAST_PATIENCE, PATIENCE_FACTOR = 120, 10

Watch = Callable[[str, int, int], None]
"""Gets a tree's name, how many of its commands have ended, and how many it has so far."""


class Ran(Frozen):
    """Nothing in it is redacted. With `rebuilt`, the command wrote a native extension."""

    output: Output
    report: Report
    rebuilt: bool = False


class Commands:
    """`has_native` tells the trees on which it matters whether native code is built again."""

    def __init__(
        self,
        copies: TrueCopies,
        folder: Path,
        jobs: int,
        watch: Watch,
        cancel: Event,
        has_native: Callable[[Tree], bool],
    ) -> None:
        self._copies, self._folder, self._watch, self._cancel = copies, folder, watch, cancel
        self._has_native = has_native
        self._pool = ThreadPoolExecutor(jobs)
        self._started: dict[str, Future[Ran]] = {}
        self._ended: Counter[str] = Counter()
        self._asked: Counter[str] = Counter()
        self._counting = Lock()
        self._seconds: list[float] = []

    def __enter__(self) -> "Commands":
        return self

    def __exit__(self, kind: object, error: object, trace: TracebackType | None) -> None:
        if error:
            self._cancel.set()
        self._pool.shutdown(cancel_futures=True)

    def start(
        self, name: str, tree: Tree, command: str, only: Mapping[str, str] | None, repeat: int = 0
    ) -> Future[Ran]:
        """`only` narrows the run to some tests, by ID and file. `name` is for the watcher."""
        asked = json.dumps([tree.id, tree.checkout, command, only, repeat], sort_keys=True)
        key = hashlib.sha256(asked.encode()).hexdigest()[:24]
        if key not in self._started:
            self._count(name, self._asked)
            self._started[key] = self._pool.submit(self._kept, key, name, tree, command, only)
        return self._started[key]

    def _count(self, name: str, counter: Counter[str]) -> None:
        with self._counting:
            counter[name] += 1
            self._watch(name, self._ended[name], self._asked[name])

    def _kept(
        self, key: str, name: str, tree: Tree, command: str, only: Mapping[str, str] | None
    ) -> Ran:
        path = self._folder / f"{key}.json"
        if path.exists():
            ran = Ran.model_validate_json(path.read_bytes())
        else:
            ran = self._run(tree, command, only)
            try:
                write_text(path, ran.model_dump_json(), private=True)
            except OSError as error:
                raise Stopped(unwritable(error), code="disk") from error
        self._count(name, self._ended)
        return ran

    def _patience(self) -> float:
        """One candidate that hangs must not hold the others up for the whole time limit."""
        return max(LEAST_PATIENCE, PATIENCE_FACTOR * max(self._seconds, default=math.inf))

    def _run(self, tree: Tree, command: str, only: Mapping[str, str] | None) -> Ran:
        with self._copies.of(tree) as copy:

            def instrumented(variables: dict[str, str]) -> dict[str, str]:
                places = (copy.side, copy.side_inside, copy.root_inside)
                return runners.instrument(variables, *places, only)

            began, limits = (
                time.monotonic(),
                CHECK_LIMITS.model_copy(update={"patience": self._patience}),
            )
            output = copy.run(command, limits, self._cancel, variables=instrumented)
            self._seconds += [] if output.stopped else [time.monotonic() - began]
            report = runners.read(copy.side, copy.root_inside, output.text, copy.written)
            rebuilt = self._has_native(tree) and any(any(copy.written(kind)) for kind in NATIVE)
        text = ends(output.text, _KEPT_CHARACTERS)
        return Ran(output=output.model_copy(update={"text": text}), report=report, rebuilt=rebuilt)
