"""The benchmark as an Inspect task: a sample for each variant, and a score for each trial."""

import os
import sys
import time
from collections.abc import Sequence
from math import inf, nan
from pathlib import Path
from typing import Any

from inspect_ai import Task, eval_async
from inspect_ai.dataset import Sample
from inspect_ai.scorer import Score, Scorer, Target, accuracy, scorer, stderr
from inspect_ai.solver import Generate, Solver, TaskState, solver
from inspect_ai.util import EarlyStop, display_type

from bench.quality.plan import Variant
from bench.quality.runner import Bench
from moot.errors import MootError


class Clock:
    """Starts no case after the time is up. A case that has started gets its twin."""

    def __init__(self, variants: dict[str, Variant], minutes: float) -> None:
        self._variants = variants
        self._seconds = minutes * 60
        self._end = inf
        self._begun: set[str] = set()

    async def start_task(self, task: Any, samples: list[Sample], epochs: int) -> str:
        return "minutes"

    async def schedule_sample(self, id: str | int, epoch: int) -> EarlyStop | None:
        case = self._variants[str(id)].case.id
        self._end = min(self._end, time.monotonic() + self._seconds)
        if not self._begun or time.monotonic() < self._end:
            self._begun.add(case)
        return None if case in self._begun else EarlyStop(id=id, epoch=epoch, reason="time is up")

    async def complete_sample(self, id: str | int, epoch: int, scores: Any) -> None:
        pass

    async def complete_task(self) -> dict[str, Any]:
        return {"cases": len(self._begun)}


def quality(bench: Bench, variants: Sequence[Variant], minutes: float) -> Task:
    by_id = {variant.id: variant for variant in variants}

    @solver
    def trials() -> Solver:
        async def solve(state: TaskState, generate: Generate) -> TaskState:
            variant, before = by_id[str(state.sample_id)], len(bench.rows)
            await bench.advance(variant)
            if ended := len(bench.rows) - before:
                at = f"{variants.index(variant) + 1} of {len(variants)}"
                print(f"Decision {at}: {ended} more trials ended.", file=sys.stderr, flush=True)
            return state

        return solve

    @scorer(metrics={"*": [accuracy(), stderr(cluster="case")]})
    def right() -> Scorer:
        async def score(state: TaskState, target: Target) -> Score:
            found = {str(t): bench.row(by_id[str(state.sample_id)], t) for t in bench.trials}
            return Score(
                value={t: int(r.verdict == target.text) if r else nan for t, r in found.items()},
                metadata={trial: row.model_dump() for trial, row in found.items() if row},
            )

        return score

    samples = [
        Sample(v.case.question, target=v.answer, id=v.id, metadata={"case": v.case.id})
        for v in variants
    ]
    return Task(
        samples, solver=trials(), scorer=right(), early_stopping=Clock(by_id, minutes), name="moot"
    )


async def evaluate(bench: Bench, variants: Sequence[Variant], minutes: float, logs: Path) -> None:
    """moot calls the model, so Inspect is given none. One sample at a time keeps the cache warm."""
    # Standard output is for commands and tables. Unless this is settled first, Inspect draws there.
    os.environ["INSPECT_DISPLAY"] = "none"
    display_type()
    try:
        (log,) = await eval_async(
            quality(bench, variants, minutes),
            model="none",
            max_samples=1,
            log_dir=str(logs),
            log_realtime=False,
            ctl_server=False,
        )
    finally:
        await bench.close()
    if log.status != "success":
        cause = log.error.message if log.error else "Interrupted."
        raise MootError(f"{cause} The same command goes on from here.")
