"""The back end that is no model: the coding agent that called moot fills the seats."""

from collections.abc import Sequence

from moot.backends.types import Fault, Request, Response, Traits
from moot.brief import Notice
from moot.errors import Stopped

_ISOLATION = Notice(
    code="relay",
    message="A coding agent ran the models, and was trusted to keep them apart.",
)


class Waiting(Stopped):
    """The run needs replies that only the host can give."""

    default_code = "waiting"

    def __init__(self, requests: Sequence[Request] = ()) -> None:
        super().__init__("Seats are waiting for the host.")
        self.requests = tuple(requests)


class Relay:
    """Has at most one response to give: the one that `moot seat` or `moot answer` handed in."""

    def __init__(self, handed_in: Response | Fault | None = None) -> None:
        self.handed_in = handed_in

    def expected(self) -> Traits:
        return Traits(name="relay", by_host=True, notices=(_ISOLATION,))

    async def open(self) -> Traits:
        return self.expected()

    async def complete(self, request: Request) -> Response:
        response, self.handed_in = self.handed_in, None
        if response is None:
            raise Waiting([request])
        if isinstance(response, Fault):
            raise response
        return response

    def price(self, input_tokens: int, output_tokens: int) -> float | None:
        return None

    async def close(self) -> None:
        pass
