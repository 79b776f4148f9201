"""What every back end does to a request, whatever the format on the wire."""

import json
from typing import Any

from moot.backends.types import LEAST_REPLY, Exchange, Request, Tool, ToolCall, Traits, size
from moot.patterns import lazy

ANSWER = "answer"
NO_REPLY = "(no reply)"
"""Stands for an empty turn in the history, which several providers refuse."""

_CONTROL_TOKEN = lazy(r"<(?=[|｜][\w▁]{1,40}[|｜]>|(?:start|end)_of_turn>)")


def all_tools(request: Request) -> tuple[Tool, ...]:
    """`answer` is last: it alone differs between seats, and caches match from the front."""
    description = "Give your final reply. Call this once, when you have read enough."
    answer = Tool(name=ANSWER, description=description, parameters=request.reply_schema)
    return (*request.tools, answer)


def sendable(call: ToolCall) -> ToolCall:
    """Servers parse the tool calls in a history, and fail on arguments that are not an object."""
    return call if is_object(call.arguments) else call.model_copy(update={"arguments": "{}"})


def parsed(text: str) -> Any:
    """None if it is not JSON."""
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        return None


def is_object(text: str) -> bool:
    return isinstance(parsed(text), dict)


def as_json(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"))


def with_schema(request: Request) -> str:
    """The prompt, for a model that cannot be given the schema any other way."""
    ask = "Reply with one JSON object, and nothing else, that fits this schema:"
    return f"{request.prompt}\n\n{ask}\n{as_json(request.reply_schema)}"


def defused(request: Request) -> Request:
    """Open models' servers read `<|im_end|>` in a file as the end of the turn. Break it up."""

    def plain(text: str) -> str:
        return _CONTROL_TOKEN.sub("< ", text)

    def past(turn: Exchange) -> Exchange:
        results = tuple(map(plain, turn.results))
        return Exchange(response=turn.response, results=results, feedback=plain(turn.feedback))

    texts = {"shared": plain(request.shared), "prompt": plain(request.prompt)}
    return request.model_copy(update={**texts, "history": tuple(map(past, request.history))})


def output_limit(request: Request, traits: Traits) -> int:
    """The reply's tokens and the allowance for thinking, within the context that is left."""
    wanted = request.max_tokens + traits.reasoning_tokens
    if traits.context is None:
        return wanted
    return min(wanted, max(LEAST_REPLY, traits.context - size(request)))
