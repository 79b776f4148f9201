"""Each protocol is a package here that exports `PROCEDURE`. It is imported when it is used."""

from importlib import import_module
from typing import Any

from moot.errors import InputError
from moot.protocols.procedure import Procedure
from moot.text import did_you_mean

NAMES = ("pick", "debate", "council", "consult", "arbitrate")
_added: dict[str, Procedure[Any, Any]] = {}


def register(added: Procedure[Any, Any]) -> None:
    """Make a further protocol known to this process. The benchmark's baselines come in this way."""
    _added[added.name] = added


def procedure(name: str) -> Procedure[Any, Any]:
    if name in _added:
        return _added[name]
    if name not in NAMES:
        raise InputError(f"There is no protocol {name!r}.{did_you_mean(name, NAMES)}")
    found: Procedure[Any, Any] = import_module(f"moot.protocols.{name}").PROCEDURE
    return found
