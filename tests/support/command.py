"""The command, run in this process or in its own, and a server that fills any seat."""

import contextlib
import io
import json
import sys
from dataclasses import dataclass
from unittest import mock

from moot.cli import run
from moot.testing import filled
from tests.support.servers import Says

MOOT = [sys.executable, "-m", "moot"]


@dataclass
class Done:
    code: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)


def moot(*arguments, stdin=b""):
    out, err = io.StringIO(), io.StringIO()
    given = io.TextIOWrapper(io.BytesIO(stdin.encode() if isinstance(stdin, str) else stdin))
    with (
        contextlib.redirect_stdout(out),
        contextlib.redirect_stderr(err),
        mock.patch("sys.stdin", given),
    ):
        code = run([str(argument) for argument in arguments])
    return Done(code, out.getvalue(), err.getvalue())


def reply_to(schema):
    """The least valid reply, but that a judge prefers the option whose name sorts last.

    A proposer's findings must differ.
    """
    if "findings" in schema["properties"] and "choice" in schema["properties"]:
        return filled(schema, {"findings": [{"area": area} for area in ("fit", "cost", "risk")]})
    names = schema["properties"].get("scores", {}).get("properties", ())
    marks = {name: {"marks": {"*": 9 if name == max(names) else 4}} for name in names}
    return filled(schema, {"scores": marks} if marks else None)


def any_seat(asked):
    return Says(answer=reply_to(asked.schema))
