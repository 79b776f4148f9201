"""The comment at the end of a record, which holds what moot needs to check and reopen it."""

import json
import re
import textwrap
from contextlib import suppress
from typing import Annotated

from pydantic import BeforeValidator, JsonValue

from moot.brief import Frozen
from moot.errors import InputError
from moot.evidence.measurement import Script
from moot.patterns import lazy

FORMAT = 1

_MARKDOWN = lazy(r"^<!-- moot:[^\n]*\n(.*?)(?:-->|\Z)", re.DOTALL | re.MULTILINE)
_RST = lazy(r"^\.\. moot:[^\n]*((?:\n+[ \t]+\S[^\n]*)*)", re.MULTILINE)
_ID = lazy(r'("(?:run|id|parent|commit|around|review_item|value)": ")([0-9a-f])(?=[0-9a-f]{9,63}")')
_HEADER = "moot: kept by `moot adr check` and `moot reopen`"


class Quoted(Frozen):
    """Words that must stay in the code. `comment` is true if they are in one.

    `clause` is all of the expression or sentence that they were part of. There are checksums of
    the blocks around it (`scope`), of their `conditions`, and of the other clauses there that
    began alike (`kin`). `times` counts it in its file. With no `clause` there are none of these.

    If other files held them too, `around` is a digest of the lines next to them, and `copies`
    counts the files that shared those as well. That tells a move from a look-alike.
    """

    path: str
    start: int
    end: int
    quote: str
    comment: bool = False
    clause: str = ""
    scope: int = 0
    conditions: int = 0
    kin: tuple[int, ...] = ()
    times: int = 1
    around: str = ""
    copies: int = 1


class Absent(Frozen):
    """A search that must find nothing but the `known` lines, which someone has reaffirmed."""

    no_match_for: str
    within: str = ""
    known: tuple[str, ...] = ()


class Tested(Script):
    """An experiment whose output must go on showing something. `then` is what it first gave."""

    shows: str
    question: str = ""
    then: str = ""


Premise = Quoted | Absent | Tested


def _several(value: object) -> object:
    return [value] if isinstance(value, str) else value


class Stamp(Frozen):
    run: str
    protocol: str
    seed: int
    chosen: str
    supersedes: Annotated[tuple[str, ...], BeforeValidator(_several)] = ()
    unsearched: tuple[str, ...] = ()
    premises: tuple[Premise, ...] = ()
    rerun: dict[str, JsonValue] = {}


def _find(text: str, path: str) -> re.Match[str] | None:
    pattern = _RST if path.lower().endswith(".rst") else _MARKDOWN
    return next(reversed(list(pattern.finditer(text))), None)


def lines_before_stamp(text: str, path: str) -> int | None:
    match = _find(text, path)
    return text.count("\n", 0, match.start()) if match else None


def read_stamp(text: str, path: str) -> Stamp | None:
    """None for a record that moot did not write."""
    if not (match := _find(text, path)):
        return None
    if re.search(r"(?m)^(?:<{7}|>{7})(?: |$)", text):
        raise InputError("It has conflict markers. Finish the merge.")
    with suppress(ValueError, RecursionError):
        fields = json.loads(match[1])
        if isinstance(fields, dict) and isinstance(version := fields.pop("format", None), int):
            if version > FORMAT:
                raise InputError(f"Its moot comment has format {version}. Upgrade moot to read it.")
            return Stamp.model_validate(fields)
    raise InputError("Its moot comment is damaged. Restore it from version control.")


def with_stamp(text: str, path: str, stamp: Stamp) -> str:
    """The record with this stamp, in place of the one that it had."""
    fields = {"format": FORMAT, **stamp.model_dump(mode="json", exclude_defaults=True)}
    premises = ",\n  ".join(map(_inert, fields.pop("premises", [])))
    rerun = _inert(fields.pop("rerun", {}))
    body = f'{_inert(fields)[:-1]},\n "premises": [\n  {premises}],\n "rerun": {rerun}}}'
    if path.lower().endswith(".rst"):
        comment = f".. {_HEADER}\n{textwrap.indent(body, '   ')}"
    else:
        comment = f"<!-- {_HEADER}\n{body}\n-->"
    if match := _find(text, path):
        return text[: match.start()] + comment + text[match.end() :]
    return f"{text.rstrip()}\n\n{comment}\n"


def _inert(value: object) -> str:
    """JSON that can close no comment, and open no tag of a site generator's templates."""
    risky = r"[<>]|(?<=-)-|(?<=\{)[{%]"
    return with_plain_ids(re.sub(risky, lambda m: f"\\u{ord(m[0]):04x}", json.dumps(value)))


def with_plain_ids(json_text: str) -> str:
    """The same JSON, in which a secret scanner takes none of moot's own IDs for a key.

    JSON has no place for an allowlist comment, so each ID's first digit is written as an escape.
    """
    return _ID.sub(lambda found: f"{found[1]}\\u{ord(found[2]):04x}", json_text)
