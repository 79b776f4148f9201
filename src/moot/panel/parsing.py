"""From what a model wrote to a typed reply, or to a list of what to repair."""

import json
import re
from collections.abc import Iterator
from typing import Any, cast

from pydantic import ValidationError

from moot.backends.types import Response
from moot.evidence.checks import KINDS, Evidence, Experiment, Kind, Reference, offered
from moot.evidence.checks.experiment import MOST_EXPERIMENTS
from moot.panel.reply import Form, Reply, asked_fields, found_in, unanswered
from moot.panel.seat import R, Seat
from moot.patterns import lazy

MAX_REPLY_CHARACTERS = 200_000
_MOST_FAULTS = 12
_THOUGHT = r"[\w:]{0,12}?(?:think(?:ing)?|thoughts?|reasoning|analysis|scratchpad)"
_NEXT = lazy(
    rf'(?P<object>\{{\s*")|(?P<opens>[<\[◁]{_THOUGHT}[>\]▷]|<\|channel\|>analysis)'
    rf"|(?P<closes>[<\[◁]/{_THOUGHT}[>\]▷]|<\|channel\|>final)",
    re.IGNORECASE,
)
_TWO_ANSWERS = "the reply holds more than one answer; send only the one that you mean"
_CUT_OFF = "the reply was cut off at the token limit; write less"


class Invalid(Exception):
    def __init__(self, *faults: str) -> None:
        super().__init__("; ".join(faults))
        self.faults = faults[:_MOST_FAULTS]


def parse(seat: Seat[R], response: Response, form: Form) -> R:
    if response.finish == "refused":
        raise Invalid("the model refused to answer")
    if len(response.text) > MAX_REPLY_CHARACTERS:
        raise Invalid(f"the reply is over {MAX_REPLY_CHARACTERS:,} characters")
    try:
        data = _the_answer(response, set(asked_fields(seat.reply_type)))
        reply = cast(R, seat.reply_type.model_validate(data, context=form))
    except ValidationError as error:
        raise Invalid(*dict.fromkeys(_fault(fault, form) for fault in error.errors())) from None
    faults, pieces = (
        [*unanswered(reply, seat.names()), *seat.faults(reply)],
        set(evidence_in(reply)),
    )
    if not form.small and any(type(piece) not in offered(form.offer) for piece in pieces):
        faults.append(_evidence_shape(form))
    scripts = {piece.script for piece in pieces if isinstance(piece, Experiment)}
    cited = {p.id for p in pieces if isinstance(p, Reference) and re.fullmatch(r"P\w{5}", p.id)}
    if len(scripts) + len(cited) > MOST_EXPERIMENTS:
        faults.append(f"the reply has more than {MOST_EXPERIMENTS} different experiments")
    if faults:
        raise Invalid(*faults)
    return reply


def _the_answer(response: Response, fields: set[str]) -> Any:
    """The one object that answers. It may be in a code fence, or among other words."""
    said = _said(response.text)
    if response.finish == "length":
        # A grammar can let a model run on in blanks. Among other words, an object may be a draft.
        bare = len(said) == 1 and response.text.rstrip().endswith("}")
        if not bare or isinstance(said[0], Invalid) or not _opens_with_object(response.text):
            raise Invalid(_CUT_OFF)
    if not said:
        raise Invalid(
            "the reply holds no JSON object" if response.text.strip() else "the reply is empty"
        )
    # A broken object may have been the real answer, and one before it a draft.
    if isinstance(said[-1], Invalid):
        raise said[-1]
    answers = [one for one in said if isinstance(one, dict) and fields & one.keys()] or said[-1:]
    if any(answer != answers[0] for answer in answers):
        raise Invalid(_TWO_ANSWERS)
    return storable(answers[0])


def storable(value: Any) -> Any:
    """JSON can spell half of a surrogate pair, which no file or request could then hold."""
    return json.loads(json.dumps(value, ensure_ascii=False).encode(errors="replace"))


def _opens_with_object(text: str) -> bool:
    closings = [mark for mark in _NEXT.finditer(text) if mark["closes"]]
    return any(text[at:].lstrip().startswith("{") for at in (0, *(m.end() for m in closings[:1])))


def _said(text: str) -> list[dict[str, Any] | Invalid]:
    """The objects outside any thinking. A chat template may have opened that for the model."""
    found: list[dict[str, Any] | Invalid] = []
    thinking = False
    for mark, value in scanned(text):
        if mark == "closes":
            found, thinking = found if thinking else [], False
        thinking = thinking or mark == "opens"
        if value is not None and not thinking:
            found.append(value)
    return found


def scanned(text: str) -> Iterator[tuple[str | None, dict[str, Any] | Invalid | None]]:
    """Each object, and each mark that opens or closes thinking but for those inside an object."""
    decoder, at, broken = json.JSONDecoder(strict=False, object_pairs_hook=_one_value_a_key), 0, 0
    while mark := _NEXT.search(text, at):
        value: dict[str, Any] | Invalid | None = None
        at = mark.end()
        if mark["object"]:
            try:
                value, at = decoder.raw_decode(text, mark.start())
            except json.JSONDecodeError as error:
                value, at = Invalid(f"the reply is not valid JSON: {error}"), max(error.pos, at)
                whole = text[: mark.start()].strip() in ("", "```", "```json")
                if whole or (broken := broken + 1) > 100:
                    at = len(text)  # What follows is its own parts.
            except Invalid as twice:
                value, at = twice, len(text)
            except (RecursionError, ValueError):
                value = Invalid("the reply is nested too deeply, or holds too long a number")
                at = len(text)
        yield mark.lastgroup, value


def _one_value_a_key(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    made = dict(pairs)
    if len(made) < len(pairs) and any(made[key] != value for key, value in pairs):
        raise Invalid(_TWO_ANSWERS)
    return made


def _evidence_shape(form: Form) -> str:
    shapes = (json.dumps(list(kind.fields_for(form.offer) or ())) for kind in offered(form.offer))
    return f"evidence must have the keys {' or '.join(shapes) or 'of the schema'}, and no others"


def _fault(error: Any, form: Form) -> str:
    place = [str(part) for part in error["loc"]]
    for at, part in enumerate(place):
        if any(part == kind.__name__ for kind in KINDS):
            return f"{'.'.join(place[:at])}: {_evidence_shape(form)}"
    cause = error["msg"].removeprefix("Value error, ").replace("valid tuple", "list")
    return f"{'.'.join(place) or 'reply'}: {cause}"


def evidence_in(reply: Reply) -> Iterator[Evidence]:
    return cast(Iterator[Evidence], found_in(reply, Kind))
