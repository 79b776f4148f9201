"""From what a model wrote to a typed reply, or to a list of what to repair."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any, cast

from pydantic import BaseModel, ValidationError

from moot.backends.types import Response
from moot.evidence.types import Absence, Citation, Evidence, Quote
from moot.panel.reply import Form
from moot.panel.seat import R, Seat

MAX_REPLY_CHARACTERS = 200_000
_MOST_FAULTS = 12
_OPENING = re.compile(r'\{\s*"')
_EVIDENCE_SHAPE = (
    'evidence must be {"path", "start", "end", "quote", "premise"} or '
    '{"no_match_for", "within", "premise"}, with no other keys'
)


class Invalid(Exception):
    def __init__(self, *faults: str) -> None:
        super().__init__("; ".join(faults))
        self.faults = faults[:_MOST_FAULTS]


def parse(seat: Seat[R], response: Response, form: Form) -> R:
    if response.finish == "refused":
        raise Invalid("the model refused to answer")
    if len(response.text) > MAX_REPLY_CHARACTERS:
        raise Invalid(f"the reply is over {MAX_REPLY_CHARACTERS:,} characters")
    data = (
        _before_the_cut(response.text)
        if response.finish == "length"
        else _last_object(response.text)
    )
    try:
        reply = cast(R, seat.reply_type.model_validate(data, context=form))
    except ValidationError as error:
        raise Invalid(*dict.fromkeys(map(_fault, error.errors()))) from None
    faults = list(seat.faults(reply))
    if not form.small and any(isinstance(piece, Citation) for piece in evidence_in(reply)):
        faults.append(_EVIDENCE_SHAPE)
    if faults:
        raise Invalid(*faults)
    return reply


def _after_reasoning(text: str) -> str:
    if text.lstrip().startswith("{"):
        return text
    text = text.rpartition("</think>")[2]
    return "" if text.lstrip().startswith("<think>") else text


def _before_the_cut(text: str) -> Any:
    """A grammar can let a model run on in blanks. Among other words, an object may be a draft."""
    text = _after_reasoning(text).strip()
    if text.startswith("{") and text.endswith("}"):
        with suppress(Invalid):
            return _last_object(text)
    raise Invalid("the reply was cut off at the token limit; write less")


def _last_object(text: str) -> Any:
    """The reply may be in a code fence, or follow reasoning that holds drafts of it."""
    text = _after_reasoning(text)
    decoder, found, at = json.JSONDecoder(strict=False), None, 0
    fault = "the reply holds no JSON object" if text.strip() else "the reply is empty"
    for _ in range(100):
        if not (opening := _OPENING.search(text, at)):
            break
        try:
            found, at = decoder.raw_decode(text, opening.start())
        except json.JSONDecodeError as error:
            # A broken last object must not let a draft before it pass as the reply.
            found, at = None, max(error.pos, opening.end())
            fault = f"the reply is not valid JSON: {error}"
            if text[: opening.start()].strip() in ("", "```", "```json"):
                break
        except (RecursionError, ValueError):
            raise Invalid("the reply is nested too deeply, or holds too long a number") from None
    if found is None:
        raise Invalid(fault)
    return _well_formed(found)


def _well_formed(data: Any) -> Any:
    """JSON can spell half of a surrogate pair, which no file or request could then hold."""
    return json.loads(json.dumps(data, ensure_ascii=False).encode(errors="replace"))


def _fault(error: Any) -> str:
    place = [str(part) for part in error["loc"]]
    for at, part in enumerate(place):
        if part in ("Quote", "Absence", "Citation"):
            return f"{'.'.join(place[:at])}: {_EVIDENCE_SHAPE}"
    cause = error["msg"].removeprefix("Value error, ").replace("valid tuple", "list")
    return f"{'.'.join(place) or 'reply'}: {cause}"


def evidence_in(value: object) -> Iterator[Evidence]:
    if isinstance(value, Quote | Absence | Citation):
        yield value
    elif isinstance(value, BaseModel):
        yield from evidence_in(dict(value))
    elif isinstance(value, dict | tuple):
        for part in value.values() if isinstance(value, dict) else value:
            yield from evidence_in(part)
