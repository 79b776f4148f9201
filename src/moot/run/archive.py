"""Stored runs: showing, verifying and exporting them."""

from contextlib import suppress
from pathlib import Path

from moot.backends.types import Request
from moot.brief import Notice
from moot.errors import InputError, MootError, Stopped
from moot.panel.seat_log import SeatLog
from moot.result import AnyResult, OnRecord
from moot.run import integrity
from moot.run.bundle import bundle
from moot.run.replay import Opening, Replay
from moot.run.store import Run, find


def finished(run: Run, verb: str) -> AnyResult:
    if not run.is_finished:
        raise InputError(
            f"Run {run.header.id} has not finished, so there is nothing to {verb} yet. "
            f"To go on: moot resume {run.header.id}",
            code="unfinished",
        )
    return integrity.trusted(run)


async def so_far(run: Run) -> Replay:
    replay = Replay(run, Opening.of(run))
    if replay.opening.traits:
        with suppress(MootError):
            await replay.play()
    return replay


async def show(name: str | Path) -> AnyResult:
    """The result, or how far an unfinished run has come."""
    run = find(name)
    if run.is_finished:
        return integrity.trusted(run).model_copy(update={"record": on_record(run)})
    last = integrity.stored(run) if run.stored else None
    replay = await so_far(run)
    if run.is_running():
        return replay.result("stopped", Notice(code="running", message="It is still running."))
    if last:
        return replay.result(last.status, last.error)
    message = f"It was interrupted. To go on: moot resume {run.header.id}"
    return replay.result("stopped", Notice(code="interrupted", message=message))


def on_record(run: Run) -> OnRecord | None:
    from moot.records.folder import record_of

    with suppress(MootError):
        root = Path(run.header.root) if run.folder and run.header.root else None
        if root and root.is_dir() and (found := record_of(root, run.header.id, run.header.records)):
            return OnRecord(path=found.path, status=found.status)
    return None


def conversations(run: Run, result: AnyResult) -> list[Request]:
    """What each seat of a finished run was sent, with all its turns as `history`."""
    logs = (SeatLog(run.journal, seat.seat) for seat in result.seats)
    with integrity.readable(run):
        return [log.request.model_copy(update={"history": tuple(log.exchanges())}) for log in logs]


def html(name: str | Path) -> str:
    """A finished run as one page that needs nothing else."""
    from moot.report.html import page

    run = find(name)
    result = finished(run, "show as a page")
    return page(result, conversations(run, result))


async def verify(name: str | Path) -> AnyResult:
    """Check all evidence and count again from the journal, with no model and no repository."""
    run = find(name)
    if not run.is_finished:
        message = f"Run {run.header.id} has not finished. To go on: moot resume {run.header.id}"
        raise Stopped(message, code="unfinished")
    return await integrity.verified(run)


def export(name: str | Path) -> str:
    """A finished run as one JSON text, with secrets masked and no local path or address."""
    run = find(name)
    result = finished(run, "export")
    with integrity.readable(run):
        return bundle(run, result)
