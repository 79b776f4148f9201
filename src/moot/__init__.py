"""Settle hard-to-reverse engineering decisions before blind judges, on checked evidence."""

import sys
from importlib import import_module
from types import ModuleType
from typing import TYPE_CHECKING, Any

from moot.errors import InputError, MootError, Stopped

if TYPE_CHECKING:
    from moot.brief import Option
    from moot.decisions.accept import accept
    from moot.decisions.apply import apply
    from moot.decisions.library import reopen, reopen_async, review, review_async
    from moot.library import (
        arbitrate,
        arbitrate_async,
        compare,
        compare_async,
        consult,
        consult_async,
        council,
        council_async,
        debate,
        debate_async,
        pick,
        pick_async,
        resume,
        resume_async,
        show,
        show_async,
        verify,
        verify_async,
    )
    from moot.records.by_path import records_for
    from moot.result import Result
    from moot.run.archive import export
    from moot.run.listing import runs
    from moot.run.progress import Progress

__all__ = [
    "InputError",
    "MootError",
    "Option",
    "Progress",
    "Result",
    "Stopped",
    "accept",
    "apply",
    "arbitrate",
    "arbitrate_async",
    "compare",
    "compare_async",
    "consult",
    "consult_async",
    "council",
    "council_async",
    "debate",
    "debate_async",
    "export",
    "pick",
    "pick_async",
    "records_for",
    "reopen",
    "reopen_async",
    "resume",
    "resume_async",
    "review",
    "review_async",
    "runs",
    "show",
    "show_async",
    "verify",
    "verify_async",
]

_HOMES = {
    "Option": "brief",
    "Progress": "run.progress",
    "Result": "result",
    "accept": "decisions.accept",
    "apply": "decisions.apply",
    "export": "run.archive",
    "records_for": "records.by_path",
    "runs": "run.listing",
    **dict.fromkeys(("reopen", "reopen_async", "review", "review_async"), "decisions.library"),
}


class _Package(ModuleType):
    def __getattr__(self, name: str) -> Any:
        """Names load on first use, so that `moot --help` doesn't pay for the library."""
        if name not in __all__:
            raise AttributeError(f"module 'moot' has no attribute {name!r}")
        return getattr(import_module(f"moot.{_HOMES.get(name, 'library')}"), name)

    def __setattr__(self, name: str, value: object) -> None:
        """Importing the package `compare` must not hide the function."""
        if not (name in __all__ and isinstance(value, ModuleType)):
            super().__setattr__(name, value)


sys.modules[__name__].__class__ = _Package
