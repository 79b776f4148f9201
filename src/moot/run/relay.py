"""The relay: a host's agents read and answer seats, and moot does everything else.

A tool call or an answer is handed to the same conversation that a model's response would reach.
"""

import json
from collections.abc import Sequence
from typing import Any

from moot.backends.relay import Relay, Waiting
from moot.backends.types import Fault, Request, Response, ToolCall, Usage
from moot.brief import Frozen
from moot.errors import InputError, MootError
from moot.evidence.checks import CheckedEvidence
from moot.panel.experiments import Experiments
from moot.panel.seat_log import SeatLog
from moot.panel.seat_tools import RUN
from moot.result import AnyResult
from moot.run import models
from moot.run.progress import Progress
from moot.run.replay import Opening, Replay
from moot.run.runner import advance, clients
from moot.run.store import Run, find
from moot.text import did_you_mean, one_line


class Receipt(Frozen):
    """What came of an answer. Unless it was `accepted`, `message` says what to do next."""

    accepted: bool
    message: str


async def _pass(
    run: Run, only: str | None, handed_in: Response | Fault | None, executes: bool = False
) -> list[Request]:
    """Go over the journal without opening a new round, and return the requests that wait."""
    opening = Opening.of(run)
    if not opening.traits:
        return []
    chosen = zip(models.specs(run.header.models), opening.traits, strict=True)
    hosts = {spec: Relay(handed_in) for spec, traits in chosen if traits.by_host}
    workbench = run.workbench() if executes else None
    replay = Replay(
        run,
        opening,
        live=True,
        workbench=workbench,
        clients=clients(run, opening, hosts),
        leaves=(lambda seat: seat != only) if only else run.is_seat_busy,
    )
    try:
        await replay.play()
    except Waiting as waiting:
        return list(waiting.requests)
    except MootError as error:
        if error.code != "seats-failed":  # `resume` is the one to report that.
            raise
    finally:
        if workbench:
            workbench.stop()
    return []


async def go_on(name: str, progress: Progress) -> AnyResult:
    """As `resume`, for a command that is allowed in advance: it spends and executes nothing."""
    run = find(name)
    if not (run.is_finished or all_by_host(run)):
        raise InputError(f"This run also calls a model. To go on: moot resume {run.header.id}")
    return await advance(run, {}, progress, executes=False)


def all_by_host(run: Run) -> bool:
    traits = Opening.of(run).traits
    return bool(traits) and all(one.by_host for one in traits)


async def waiting(name: str) -> list[Request]:
    """The seats that the host must fill now."""
    return await _pass(find(name), None, None)


def _log(run: Run, seat: str) -> SeatLog:
    log = SeatLog(run.journal, seat)
    if not log.opened:
        known = [key.split("/")[1] for key in run.journal if key.endswith("/request")]
        raise InputError(
            f"Run {run.header.id} has no seat {seat!r} yet.{did_you_mean(seat, known)} "
            f"To list those that wait: moot seats {run.header.id}"
        )
    return log


async def _request(run: Run, seat: str, executes: bool = False) -> Request:
    log = _log(run, seat)
    for request in await _pass(run, seat, None, executes):
        return request
    if log.accepted or log.failure:
        state = f"has {'been answered' if log.accepted else 'failed'}. There is nothing more to do."
    else:
        state = f"is not the host's to fill now. To go on: moot resume {run.header.id}"
    raise InputError(f"The seat {seat} {state}", code="seat-closed")


async def request_of(name: str, seat: str) -> Request:
    return await _request(find(name), seat)


async def _hand_in(
    run: Run, seat: str, response: Response | Fault, executes: bool = False
) -> Request | None:
    """Returns the seat's request if it still waits."""
    _log(run, seat)
    with run.held_seat(seat):
        run.journal.refresh()
        before = await _request(run, seat, executes)
        if (
            isinstance(response, Response)
            and response.calls
            and (before.must_reply or not before.tools)
        ):
            cause = "has used all its steps" if before.tools else "has no tools"
            raise InputError(f"The seat {seat} {cause}. Hand in your reply.")
        return next(iter(await _pass(run, seat, response, executes)), None)


async def use_tools(name: str, seat: str, uses: Sequence[tuple[str, dict[str, Any]]]) -> list[str]:
    """One turn of this seat: each use is a tool's name and its arguments."""
    run, executes = find(name), any(tool == RUN for tool, _ in uses)
    if executes and not Experiments(run.journal).execution.experiments:
        raise InputError("This run was started without --experiments, so no seat may run code.")
    calls = tuple(
        ToolCall(id=f"call-{number}", name=tool, arguments=json.dumps(arguments))
        for number, (tool, arguments) in enumerate(uses)
    )
    request = await _hand_in(run, seat, Response(calls=calls, usage=Usage()), executes)
    assert request, "a tool call leaves a seat waiting"
    last = request.history[-1]
    return [*last.results[:-1], f"{last.results[-1]}\n{last.feedback}".rstrip()]


async def answer(name: str, seat: str, text: str, *, executes: bool = True) -> Receipt:
    run = find(name)
    if not executes and Experiments(run.journal).execution.experiments:
        raise InputError(
            "A reply can hold an experiment, and this command runs no code. "
            f"Hand it in with: moot seat {run.header.id} {seat} answer -"
        )
    request = await _hand_in(run, seat, Response(text=text), executes)
    if accepted := SeatLog(run.journal, seat).accepted:
        if executes and any(key.startswith("edit/") for key in run.journal):
            # The round's last answer tries a proposed patch, since `moot relay` cannot.
            await _pass(run, seat, None, executes)
        said = [f"Accepted. {seat} is done.", *dict.fromkeys(map(_held, accepted.checks))]
        return Receipt(accepted=True, message="\n".join(said))
    if request and request.history:
        return Receipt(accepted=False, message=request.history[-1].feedback)
    return Receipt(
        accepted=False, message=f"Too many invalid replies. {_after_failure(seat, request)}"
    )


def _held(check: CheckedEvidence) -> str:
    why = f" ({check.note})" if check.status == "failed" else ""
    place = check.reference.place(check) if check.reference else check.place
    return one_line(f"- {check.label}: {place}{why}")


async def fail(name: str, seat: str, reason: str) -> Receipt:
    """Report that the seat's agent could not answer. A seat gets one more agent."""
    fault = Fault("rejected", f"the host reported: {one_line(reason)[:300]}")
    request = await _hand_in(find(name), seat, fault)
    return Receipt(accepted=True, message=_after_failure(seat, request))


def _after_failure(seat: str, request: Request | None) -> str:
    if request:
        return f"This attempt at {seat} has failed. The host should start one fresh agent for it."
    return f"{seat} has failed twice. The run goes on without it where it can."
