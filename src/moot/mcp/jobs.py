"""Runs that go on in the background while the server answers other calls."""

import asyncio
from collections.abc import Callable, Coroutine
from typing import Any

from moot.backends.types import Usage
from moot.report import facts
from moot.result import AnyResult
from moot.run.progress import Progress

Work = Callable[[Progress], Coroutine[Any, Any, AnyResult]]

_PHASES = {"waiting": "queued", "reading": "at work"}


class Job(Progress):
    """One stretch of a run, from a start or a resume to its next halt."""

    def __init__(self, work: Work) -> None:
        self.estimate: list[str] = []
        self._said = "Reading the repository and opening the model."
        self._seats: dict[str, str] = {}
        self.task = asyncio.create_task(work(self))

    def planned(self, plan: AnyResult) -> None:
        self.estimate, self._said = [facts.estimate(plan)], ""

    def say(self, line: str) -> None:
        self._said = line

    def seat(self, name: str, phase: str, usage: Usage) -> None:
        self._seats[name] = _PHASES.get(phase, phase)

    def state(self) -> str:
        """Seats and their phases, and nothing that any of them said."""
        seats = ", ".join(f"{name} {phase}" for name, phase in sorted(self._seats.items()))
        return " ".join(filter(None, (self._said, seats and f"Seats: {seats}."))) or "Starting."


class Jobs(dict[str, Job]):
    """By their runs' IDs."""

    def begin(self, run: str, work: Work) -> Job:
        """Does nothing if the run is already going on here."""
        if run not in self or self[run].task.done():
            self[run] = Job(work)
        return self[run]

    def forget(self, run: str, job: Job) -> None:
        if self.get(run) is job:
            del self[run]

    async def stop(self, *runs: str, patience: float) -> None:
        """These runs, or all. Each saves where it stood."""
        tasks = [job.task for run, job in self.items() if run in runs or not runs]
        for task in tasks:
            task.cancel()
        if tasks:
            await asyncio.wait(tasks, timeout=patience)
