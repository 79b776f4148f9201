"""The functions that `import moot` offers. Each has an awaitable form, named with `_async`."""

from typing import TYPE_CHECKING, Unpack

from moot.api import archive, conduct
from moot.api.calls import Arguments, blocking, decide
from moot.result import Result

if TYPE_CHECKING:
    from moot.protocols.pick.types import PickDetail, PickTerms


async def pick_async(
    question: str = "", *, max_options: int | None = None, **arguments: Unpack[Arguments]
) -> "Result[PickTerms, PickDetail]":
    """Choose among two to four options: an advocate for each, and three blind judges."""
    return await decide("pick", question, arguments, max_options=max_options)


resume_async, show_async, verify_async = conduct.resume, archive.show, archive.verify

pick = blocking(pick_async)
resume = blocking(resume_async)
show = blocking(show_async)
verify = blocking(verify_async)
