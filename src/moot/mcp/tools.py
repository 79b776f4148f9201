"""What each tool does."""

import asyncio
import json
import os
import time
from collections.abc import Awaitable, Callable, Coroutine, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar, cast

from moot.decisions.reopen import followed_up
from moot.errors import InputError, MootError
from moot.intake.user_input import UserInput
from moot.mcp import arguments, texts
from moot.mcp.jobs import Jobs
from moot.panel.experiments import Experiments
from moot.records.by_path import records_for
from moot.records.lines import bearing_report
from moot.repo.git import repository_root
from moot.report import terminal
from moot.result import AnyResult
from moot.run import archive, listing, relay, runner, store
from moot.run.comparing import prepare_comparison
from moot.run.prepare import Setup, prepare
from moot.run.progress import Progress
from moot.settings import load_settings

T = TypeVar("T")

GRACE = 2
"""Seconds that a start may take, so that bad input or a relay's first seats come back with it."""

_TICK = 1
_LISTED = 15


async def _apart(work: Coroutine[Any, Any, T]) -> T:
    """In a thread, because it replays a journal and may wait for a lock that another call holds."""
    return await asyncio.to_thread(asyncio.run, work)


def _repo(typed: str) -> Path | None:
    """A host may start the server anywhere. Claude Code says where the project is."""
    folder = typed or os.environ.get("CLAUDE_PROJECT_DIR")
    return Path(folder).expanduser() if folder else None


def _allowed(repo: Path | None, checks: Sequence[str] = ()) -> tuple[Path, Setup]:
    """The root, and what the user's own settings allow. No argument makes code run."""
    root = repo or repository_root(Path.cwd())
    settings = load_settings(root if root.is_dir() else None)
    if checks and not settings.experiments:
        raise InputError(
            "`checks` run code, which over MCP needs `experiments = true` in the user's own "
            "settings. Ask them to set it, or to run the command with --check."
        )
    # The command's default is the small embedded model, and a host has a better one at hand.
    model = None if "model" in settings.model_fields_set else "relay"
    may = Setup(experiments=settings.experiments, sandbox=settings.sandbox, checks=checks)
    return root, may | Setup(repo=repo, model=model)


def _prepared(given: arguments.Start) -> store.Run:
    root, setup = _allowed(_repo(given.repo), given.checks)
    request = UserInput(
        **given.model_dump(include=UserInput.model_fields.keys() - {"leaning", "exhibits"}),
        leaning=given.leaning or None,
        exhibits=tuple(root / Path(path).expanduser() for path in given.exhibits),
    )
    return prepare(given.protocol, request, setup | _flags(given))


def _flags(given: arguments.Start | arguments.Compare) -> Setup:
    """The arguments that are the command's flags, where they were given."""
    names = Setup.__annotations__.keys() - {"repo"}
    return cast(Setup, given.model_dump(include=names, exclude_defaults=True))


def _compared(given: arguments.Compare) -> store.Run:
    _, setup = _allowed(_repo(given.repo), given.checks)
    return prepare_comparison(setup | _flags(given))


def _followed_up(given: arguments.Reopen) -> store.Run:
    root, setup = _allowed(_repo(given.repo))
    added = UserInput(
        feature="\n\n".join(given.facts),
        constraints=given.constraints,
        options=given.options,
        exhibits=tuple(root / Path(path).expanduser() for path in given.exhibits),
    )
    run = followed_up(given.run, added, given.drop, setup)
    _allowed(root, Experiments(run.journal).execution.checks)
    return run


def _halted(result: AnyResult) -> str:
    if result.status == "failed":
        raise MootError(texts.halted(result))
    return texts.halted(result)


@dataclass(frozen=True)
class Tools:
    """Made for each call. `report` sends that call's progress to the host."""

    jobs: Jobs
    report: Callable[[float, float, str], Awaitable[None]]

    async def start(self, given: arguments.Start) -> str:
        return await self._begin(lambda: _prepared(given), given.dry_run)

    async def compare(self, given: arguments.Compare) -> str:
        return await self._begin(lambda: _compared(given))

    async def reopen(self, given: arguments.Reopen) -> str:
        return await self._begin(lambda: _followed_up(given))

    async def _begin(self, prepared: Callable[[], store.Run], dry_run: bool = False) -> str:
        # The ID is made first, since reading a large repository may outlast the call.
        run_id = store.new_id()

        async def work(progress: Progress) -> AnyResult:
            run = await asyncio.to_thread(prepared)
            run.header = run.header.model_copy(update={"id": run_id})
            return await runner.launch(run, {}, dry_run=dry_run, progress=progress)

        job = self.jobs.begin(run_id, work)
        try:
            return await self._watch(run_id, GRACE)
        except asyncio.CancelledError:
            job.task.cancel()  # The host will never learn the ID, and so could never stop it.
            raise

    async def wait(self, given: arguments.Wait) -> str:
        return await self._watch(await self._id(given.run), given.seconds)

    async def resume(self, given: arguments.Resume) -> str:
        run = await self._id(given.run)
        self.jobs.begin(run, lambda told: runner.resume(run, budget=given.budget, progress=told))
        return await self._watch(run, given.seconds)

    async def cancel(self, given: arguments.OfRun) -> str:
        run = await self._id(given.run)
        job = self.jobs.get(run)
        if job and not job.task.done():
            await self.jobs.stop(run, patience=arguments.LONGEST_WAIT)
            return await self._watch(run, 0)
        result = await _apart(archive.show(run))
        if _elsewhere(result):
            raise MootError(f"Another process is working on run {run}. Stop it there.")
        if result.status == "waiting":
            return f"Run {run} does nothing until it is resumed. Stop any subagents of its seats."
        return f"Run {run} has already {result.status}."

    async def show(self, given: arguments.Show) -> str:
        if not given.run:
            found = await asyncio.to_thread(listing.runs)
            return "\n".join(listing.table(found[:_LISTED])) or "There are no runs yet."
        result = await _apart(archive.show(await self._id(given.run)))
        if given.form == "json":
            return texts.part_of(result.model_dump_json(), given.part)
        if result.status != "finished":
            return await self._watch(result.run or "", 0)
        return texts.part_of(terminal.plain(result, full=True), given.part)

    async def seat(self, given: arguments.Seat) -> str:
        run = await self._id(given.run)
        if given.action == "task":
            request = await _apart(relay.request_of(run, given.seat))
            return texts.part_of(texts.task(run, request), given.part)
        forms: dict[str, dict[str, Any]] = {
            "read": {"path": given.path, "start": given.start, "end": given.end},
            "grep": {"pattern": given.pattern, "within": given.path},
            "list": {"path": given.path},
            "run": {"command": given.command, "on": given.on},
        }
        named = {key: value for key, value in forms[given.action].items() if value}
        (result,) = await _apart(relay.use_tools(run, given.seat, [(given.action, named)]))
        return result

    async def answer(self, given: arguments.Answer) -> str:
        run = await self._id(given.run)
        if bool(given.reply) == bool(given.fail):
            raise InputError("Give either `reply` or `fail`.")
        if given.fail:
            return (await _apart(relay.fail(run, given.seat, given.fail))).message
        text = given.reply if isinstance(given.reply, str) else json.dumps(given.reply)
        receipt = await _apart(relay.answer(run, given.seat, text))
        if not receipt.accepted:
            raise InputError(receipt.message)
        return receipt.message

    async def records_for(self, given: arguments.Paths) -> str:
        found = await asyncio.to_thread(records_for, *given.paths, repo=_repo(given.repo))
        return "\n".join(bearing_report(found))

    async def _id(self, name: str) -> str:
        if self.jobs.get(name):
            return name
        run = await asyncio.to_thread(store.find, name, _repo(""))
        if run.folder is None:
            raise InputError("Give a run's ID. For a bundle, use the command: moot show FILE")
        return run.header.id

    async def _watch(self, run: str, seconds: float) -> str:
        """Until the run halts or the time is up. The end of this call does not end the run."""
        began, seconds = time.monotonic(), min(seconds, arguments.LONGEST_WAIT)
        job = self.jobs.get(run)
        # A job that ended unwatched may be stale: the command can have moved the run on since.
        if job and job.task.done() and not job.task.cancelled():
            self.jobs.forget(run, job)
            if (result := job.task.result()).status == "planned":
                return texts.halted(result)
            job = None
        while True:
            tick = max(0, min(_TICK, began + seconds - time.monotonic()))
            if job and (await asyncio.wait([job.task], timeout=tick))[0]:
                self.jobs.forget(run, job)
                if not job.task.cancelled():
                    return _halted(job.task.result())
                if not any(folder.name == run for folder in store.folders()):
                    return f"Run {run} was cancelled before it began, and nothing was kept."
                job = None
            if job:
                lines = [job.state(), *job.estimate]
            elif _elsewhere(result := await _apart(archive.show(run))):
                seats = ", ".join(f"{seat.seat} {seat.status}" for seat in result.seats)
                lines = [f"It is in another process. Seats: {seats or 'none yet'}."]
                await asyncio.sleep(tick)
            else:
                return _halted(result)
            if (spent := time.monotonic() - began) >= seconds:
                return texts.running(run, lines)
            await self.report(spent, seconds, lines[0])


def _elsewhere(result: AnyResult) -> bool:
    return result.error is not None and result.error.code == "running"
