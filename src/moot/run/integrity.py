"""Whether a stored result is the one that its run came to.

A run that finishes copies its result into the journal, whose lines have checksums. That holds
every word of it, whatever later code would say.
"""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

from pydantic import ValidationError

from moot.backends.relay import Waiting
from moot.brief import Notice
from moot.errors import MootError
from moot.panel.panel import CLERK
from moot.panel.seat_log import SeatLog
from moot.result import AnyResult, result_type
from moot.run.replay import Opening, Replay
from moot.run.store import Run
from moot.run.upgrade import UPGRADED

NOT_RECOUNTED = Notice(
    code="earlier-rules", message="The count was made under earlier rules, and was not repeated."
)
_COPY = "result/"
_WORDED = {"warnings", "reworded", "reopened"}
"""Sentences that a replay words afresh, and that later code may word otherwise."""


def keep(run: Run, result: AnyResult) -> None:
    """Store a finished run's result."""
    # A run that is killed between these two writes finishes again, so there may be several copies.
    key = f"{_COPY}{len(_copies(run)) + 1}"
    run.journal.put(key, _facts(run, result.model_dump(mode="json")))
    run.save("result", result)


def _copies(run: Run) -> list[Any]:
    return [value for key, value in run.journal.items() if key.startswith(_COPY)]


def _facts(run: Run, result: Any) -> dict[str, Any]:
    header = run.header
    models = [header.models.model, *header.models.judge_models]
    asked = {"id": header.id, "seed": header.seed, "commit": header.commit, "models": models}
    return {"result": result, "run": asked}


def stored(run: Run) -> AnyResult:
    """The result as it stands on disk, unchecked."""
    try:
        return result_type(run.header.protocol).model_validate(run.stored)
    except ValidationError:
        raise MootError(f"The result of run {run.header.id} is damaged.", code="damaged") from None


def trusted(run: Run) -> AnyResult:
    """A finished run's result, unless its journal says otherwise. No evidence is checked."""
    result, copies = stored(run), _copies(run)
    if not copies and UPGRADED not in run.journal:
        raise _mismatch(run, "result")
    with readable(run):
        for copy in copies[-1:]:
            for part, kept in _facts(run, run.stored).items():
                if place := _difference(kept, copy[part]) or _difference(copy[part], kept):
                    raise _mismatch(run, part, *place[:-1])
    return result


async def verified(run: Run) -> AnyResult:
    """A finished run's result, once all evidence is checked and all votes are counted again.

    One that was counted under earlier rules may come out otherwise, and then gains a warning.
    """
    result, copies = trusted(run), _copies(run)
    with readable(run):
        replay = Replay(run, Opening.of(run), recheck=True)
        if not copies and replay.opening.clerk:
            replay.skip_clerk(result)
        again = await _recounted(replay)
        counted = {key: value for key, value in (run.stored or {}).items() if key not in _WORDED}
        if not (place := _difference(counted, again)):
            return result
        if copies and UPGRADED not in copies[-1]:
            raise _mismatch(run, "result", *(place[:-1] if again else ()))
        if not copies:
            _hold_to_replies(run, result, again)
        replay.panel.recheck_evidence(replay.brief, [seat.seat for seat in result.seats])
    return result.model_copy(update={"warnings": (*result.warnings, NOT_RECOUNTED)})


async def _recounted(replay: Replay) -> dict[str, Any]:
    """Empty if today's flow needs something that the journal lacks."""
    try:
        with suppress(Waiting):
            await replay.play()
            return replay.result("finished").model_dump(mode="json")
    except MootError as error:
        if error.code == "mismatch":
            raise
    return {}


def _hold_to_replies(run: Run, result: AnyResult, again: dict[str, Any]) -> None:
    """With no copy to go by, the same seats must give the same verdict.

    Where today's flow has other seats, one of the run's own must have chosen the winner.
    """
    seats = [seat.seat for seat in result.seats if seat.seat != CLERK]
    if again and seats == [seat["seat"] for seat in again["seats"]]:
        verdict = ("outcome", "winner", "reason", "detail", "brief", "leaning", "models", "commit")
        if place := _difference({key: (run.stored or {}).get(key) for key in verdict}, again):
            raise _mismatch(run, "result", *place[:-1])
    elif result.winner:
        answers = filter(None, (SeatLog(run.journal, seat).accepted for seat in seats))
        if all(result.winner not in answer.reply.values() for answer in answers):
            raise _mismatch(run, "result", "winner")


def _difference(kept: Any, again: Any) -> tuple[Any, ...]:
    """The keys that lead to the first difference, and the value there. Empty if there is none.

    Only what was kept is compared: a later version may compute more.
    """
    if kept == again:
        return ()
    if isinstance(kept, list) and isinstance(again, list) and len(kept) == len(again):
        kept, again = dict(enumerate(kept)), dict(enumerate(again))
    if not (isinstance(kept, dict) and isinstance(again, dict)):
        return (kept,)
    places = ((key, *_difference(value, again.get(key))) for key, value in kept.items())
    return next((place for place in places if place[1:]), ())


def _mismatch(run: Run, *place: object) -> MootError:
    return MootError(
        f"The journal does not give the stored {'.'.join(map(str, place))}, so run "
        f"{run.header.id} was altered. Get an untouched copy, or ask the question again.",
        code="mismatch",
    )


@contextmanager
def readable(run: Run) -> Iterator[None]:
    """Anyone can write a bundle, so its journal may lack any entry, or hold one of any shape."""
    try:
        yield
    except (LookupError, TypeError, ValueError, AttributeError, RecursionError) as error:
        message = f"The journal of run {run.header.id} is not whole. Get an untouched copy."
        raise MootError(message, code="mismatch") from error
