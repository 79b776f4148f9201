"""A stored answer, held against what its seat really wrote and against its sources."""

from contextlib import suppress
from typing import Any

from pydantic import ValidationError

from moot.backends.types import Traits
from moot.errors import MootError
from moot.evidence.checks import CheckedEvidence
from moot.panel.parsing import evidence_in, scanned, storable
from moot.panel.reply import Form, Reply
from moot.panel.seat import Seat
from moot.panel.seat_log import SeatLog
from moot.panel.seat_tools import SeatTools
from moot.redact.secrets import MASK


def verify_answer(seat: Seat[Any], log: SeatLog, tools: SeatTools, traits: Traits) -> None:
    accepted = log.accepted
    assert accepted
    reply = seat.reply_type.model_validate(accepted.reply)
    form = tools.form(traits)
    if not any(_gives(turn.response.text, reply, form) for turn in log.exchanges()):
        raise MootError(f"{seat.name}: its reply is not what the model wrote.", code="mismatch")
    same = {check.given for check in accepted.checks} == set(evidence_in(reply))
    if not (same and all(_stands(check, tools) for check in accepted.checks)):
        message = f"{seat.name}: its evidence does not check as the journal says it did."
        raise MootError(message, code="mismatch")


def _gives(text: str, reply: Reply, form: Form) -> bool:
    """Without the form too, since a limit can have changed."""
    for _, value in scanned(text):
        for context in (form, None) if isinstance(value, dict) else ():
            with suppress(ValidationError):
                if type(reply).model_validate(storable(value), context=context) == reply:
                    return True
    # An export masks raw JSON and the values in it differently.
    return MASK in text or MASK in reply.model_dump_json()


def _stands(check: CheckedEvidence, tools: SeatTools) -> bool:
    """A failure stays one even if today's check is kinder: the judges saw it as one."""
    if check.status == "failed" or check.detached:
        return True
    masked = MASK in check.evidence.model_dump_json()
    try:
        (again,) = tools.check([check.given])
    except MootError:
        if masked:
            return True  # The export masked a secret in it, so it is no longer what was checked.
        raise
    return masked or _findings(again) == _findings(check)


def _findings(check: CheckedEvidence) -> object:
    return check.evidence, check.status, check.detached, check.measured
