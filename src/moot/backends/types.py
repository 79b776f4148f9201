"""What the panel asks of a model, and what comes back."""

import json
from collections.abc import Callable
from typing import Any, Literal, Protocol

from moot.brief import Frozen, Notice
from moot.text import count_tokens

LEAST_REPLY = 256
"""A context with room for fewer tokens than this is full."""

JsonSchema = dict[str, Any]
Finish = Literal["done", "length", "refused"]
Say = Callable[[str], None]
"""Tells the user of something slow, such as a conversion, in one line."""


class Tool(Frozen):
    name: str
    description: str
    parameters: JsonSchema


class ToolCall(Frozen):
    """`arguments` is JSON text as the model wrote it, valid or not."""

    id: str
    name: str
    arguments: str


class Usage(Frozen):
    """Unknown is None, never 0. `input_tokens` includes the cached ones. `cost` is in USD."""

    requests: int = 0
    input_tokens: int | None = None
    cached_tokens: int | None = None
    output_tokens: int | None = None
    cost: float | None = None


class Response(Frozen):
    """One turn of a model: calls of the reading tools, or else the reply as `text`.

    A back end that takes the reply through a tool call puts that call's arguments in `text`, and
    sets `by_tool`.
    `native` is whatever it needs to send this turn back to its provider (signed reasoning, say).
    """

    text: str = ""
    calls: tuple[ToolCall, ...] = ()
    finish: Finish = "done"
    usage: Usage = Usage(requests=1)
    native: Any = None
    by_tool: bool = False


class Exchange(Frozen):
    """An earlier turn, and moot's side of it: a result for each call, or what to repair."""

    response: Response
    results: tuple[str, ...] = ()
    feedback: str = ""


class Request(Frozen):
    """`shared` is the same for all seats of a run and goes first. `seat` is never sent.

    With `tools`, the model may call those or reply. Without, or with `must_reply`, it can only
    reply. `max_tokens` is for the reply alone.
    """

    seat: str
    shared: str
    prompt: str
    reply_schema: JsonSchema
    max_tokens: int
    tools: tuple[Tool, ...] = ()
    history: tuple[Exchange, ...] = ()
    must_reply: bool = False

    def unforced(self) -> "Request":
        """For Claude, which is only told to reply, as the panel does in the last exchange.

        Another list or choice of tools would void its cache, and the thinking that it has signed.
        """
        return self.model_copy(update={"must_reply": False})


def size(request: Request) -> int:
    """Tokens in a request, estimated. A schema counts only where it is sent as a tool."""
    parts = [request.shared, request.prompt]
    if request.tools:
        parts += [json.dumps(request.reply_schema), *(t.model_dump_json() for t in request.tools)]
    for exchange in request.history:
        parts += [exchange.response.text, exchange.feedback, *exchange.results]
        parts += [call.arguments for call in exchange.response.calls]
    # A chat template wraps each part in a few tokens of its own.
    return sum(count_tokens(part) + 8 for part in parts if part)


class Traits(Frozen):
    """What a run needs to know of a model. Frozen with the run.

    `name` is the model that really runs. A `small` one gets the small tier and a warning.
    `slots` is how many requests it serves at once, if that is known to be few.
    `reasoning_tokens` is what the back end adds to `max_tokens`, for thinking.
    `more_room` is the advice for a prompt that overflows `context`.
    `by_host` says that the calling agent fills the seats, so moot sends and spends nothing.
    """

    name: str
    tools: bool = True
    small: bool = False
    context: int | None = None
    more_room: str = "Use a smaller --tier"
    slots: int | None = None
    reasoning_tokens: int = 0
    by_host: bool = False
    timeout: float = 600
    notices: tuple[Notice, ...] = ()


FaultKind = Literal["transient", "overflow", "rejected", "fatal"]


class Fault(Exception):
    """A request that brought no response. The message names cause and fix, and holds no key.

    - `transient`: 429, 5xx, a cut connection. Worth sending again, after `retry_after` seconds.
    - `overflow`: the prompt does not fit the model's context.
    - `rejected`: any other refusal of this one request.
    - `fatal`: 401, 403, 404, exhausted quota. No seat can succeed, so the run stops at once.

    `busy` marks a rate limit or an overload, which can take minutes to pass. `complaint` is the
    server's whole answer where it objected to the form of the request, and is never shown.
    """

    def __init__(
        self,
        kind: FaultKind,
        message: str,
        retry_after: float | None = None,
        *,
        busy: bool = False,
        complaint: str = "",
    ) -> None:
        super().__init__(message)
        self.kind = kind
        self.message = message
        self.retry_after = retry_after
        self.busy = busy
        self.complaint = complaint


class Backend(Protocol):
    """Makes one request at a time and never retries it: retries and deadlines are the panel's."""

    def expected(self) -> Traits:
        """The best guess with no network and no download, for a dry run. Once open, the facts."""

    async def open(self) -> Traits:
        """Load or probe the model. Called once, before the first request."""

    async def complete(self, request: Request) -> Response:
        """Raises `Fault`."""

    def price(self, input_tokens: int, output_tokens: int) -> float | None:
        """USD at most, for that many uncached tokens. None if the model is unpriced."""

    async def close(self) -> None: ...
