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
        self.plan: AnyResult | None = None
        self._said = "Reading the repository and opening the model."
        self._seats: dict[str, str] = {}
        self.task = asyncio.create_task(work(self))

    def planned(self, plan: AnyResult) -> None:
        self.plan, self._said = plan, ""

    def say(self, line: str) -> None:
        self._said = line

    def seat(self, name: str, phase: str, usage: Usage) -> None:
        self._seats[name] = _PHASES.get(phase, phase)

    def state(self) -> str:
        """Seats and their phases, and nothing that any of them said."""
        seats = ", ".join(f"{name} {phase}" for name, phase in sorted(self._seats.items()))
        return " ".join(filter(None, (self._said, seats and f"Seats: {seats}."))) or "Starting."

    def outline(self) -> list[str]:
        return [facts.estimate(self.plan)] if self.plan else []


class Jobs:
    def __init__(self) -> None:
        self._jobs: dict[str, Job] = {}

    def begin(self, run: str, work: Work) -> Job:
        """Does nothing if the run is already going on here."""
        if run not in self._jobs or self._jobs[run].task.done():
            self._jobs[run] = Job(work)
        return self._jobs[run]

    def get(self, run: str) -> Job | None:
        return self._jobs.get(run)

    def forget(self, run: str, job: Job) -> None:
        if self._jobs.get(run) is job:
            del self._jobs[run]

    async def stop(self, *runs: str, patience: float) -> None:
        """These runs, or all. Each saves where it stood."""
        tasks = [job.task for run, job in self._jobs.items() if run in runs or not runs]
        for task in tasks:
            task.cancel()
        if tasks:
            await asyncio.wait(tasks, timeout=patience)
