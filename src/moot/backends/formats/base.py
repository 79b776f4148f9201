"""A request as the hosted providers' formats take it, and a turn as they give it."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple, Protocol

from moot.backends.turns import ANSWER
from moot.backends.types import Finish, JsonSchema, Response, Tool, ToolCall, Usage

Body = dict[str, Any]


class Turn(NamedTuple):
    """A model's turn. `items` is the turn in the provider's own words, with signed reasoning."""

    text: str
    calls: Sequence[ToolCall] = ()
    items: Sequence[Body] = ()
    finish: Finish = "done"

    def response(self, usage: Usage, native: Any) -> Response:
        """Answers that differ are all given, so that the reply goes back for repair."""
        answers = dict.fromkeys(call.arguments for call in self.calls if call.name == ANSWER)
        return Response(
            text="\n".join(answers) if answers else self.text,
            calls=() if answers else tuple(self.calls),
            finish=self.finish,
            usage=usage,
            native=native,
            by_tool=bool(answers),
        )


class Round(NamedTuple):
    """An earlier turn, a result for each of its calls, and what moot then said."""

    turn: Turn
    results: Sequence[tuple[ToolCall, str]]
    feedback: str


@dataclass(frozen=True)
class Prompt:
    """`schema` constrains the reply's text. `choice` is which of the `tools` must be called."""

    model: str
    shared: str
    text: str
    history: Sequence[Round]
    max_tokens: int
    schema: JsonSchema | None
    tools: Sequence[Tool]
    choice: Literal["auto", "answer", "none"]
    cache: bool


class Format(Protocol):
    """`USAGE` is what genai-prices calls this format."""

    USAGE: str

    def route(self, model: str, key: str) -> tuple[str, dict[str, str]]:
        """The path under the provider's URL, and the headers."""

    def write(self, prompt: Prompt) -> Body: ...

    def read(self, reply: Any) -> Turn:
        """Raises LookupError, TypeError, AttributeError or ValueError if it is no reply."""
