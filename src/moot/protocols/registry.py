"""Each protocol is a package here that exports `PROCEDURE`. It is imported when it is used."""

from importlib import import_module
from typing import Any, Never

from moot.brief import Frozen
from moot.errors import InputError
from moot.protocols.procedure import Procedure
from moot.text import did_you_mean

NAMES = ("pick", "debate", "council", "consult", "arbitrate")
COMPARE = "compare"
"""A run in which only the tests speak."""


def _no_seats(*_: object) -> Never:
    raise AssertionError("a comparison has no seats")


_COMPARISON: Procedure[Any, Any] = Procedure(
    name=COMPARE,
    terms=Frozen,
    detail=Frozen,
    options=lambda _: (1, 1_000),
    seats=lambda _: (),
    run=_no_seats,
    account=_no_seats,
)


def procedure(name: str) -> Procedure[Any, Any]:
    if name == COMPARE:
        return _COMPARISON
    if name not in NAMES:
        raise InputError(f"There is no protocol {name!r}.{did_you_mean(name, NAMES)}")
    found: Procedure[Any, Any] = import_module(f"moot.protocols.{name}").PROCEDURE
    return found
