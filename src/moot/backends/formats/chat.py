"""Requests and responses in OpenAI's chat-completions format."""

import re
from collections.abc import Iterator, Set
from typing import Any, Literal

from moot.backends.faults import ABOUT_SCHEMA
from moot.backends.formats.base import Body, Turn
from moot.backends.probe import dig
from moot.backends.turns import (
    ANSWER,
    NO_REPLY,
    all_tools,
    as_json,
    is_object,
    sendable,
    with_schema,
)
from moot.backends.types import Exchange, Finish, Request, Response, ToolCall, Usage

Feature = Literal["max_tokens", "tool_choice", "tools", "nested_tools", "response_format"]
"""A part of the request that some servers refuse or ignore, and that we can do without."""

_COMPLAINTS: dict[Feature, str] = {
    "max_tokens": r"max_completion_tokens|(unsupported|unknown|unrecognized).{0,40}max_tokens",
    "tool_choice": r"tool[_ ]choice",
    "tools": r"\btools?\b|tool[_ ](choice|call|use)|function[_ ]call|an invalid argument",
    "response_format": ABOUT_SCHEMA,
}
_REASONING = ("reasoning_content", "reasoning_details")


def refused_feature(body: Body, complaint: str) -> Feature | None:
    """Which field of the request the server's complaint is about."""
    if "failed_generation" in complaint:
        return None
    for feature, pattern in _COMPLAINTS.items():
        if feature in body and re.search(pattern, complaint, re.IGNORECASE):
            return feature
    return None


def write(request: Request, model: str, limit: int, lacks: Set[Feature]) -> Body:
    # Where no tool can be forced, the last turn goes without them, and the schema holds the reply.
    withheld = "tools" in lacks or (request.must_reply and "tool_choice" in lacks)
    tools = bool(request.tools) and not withheld
    unconstrained = not tools and "response_format" in lacks
    # The prompt of a seat with tools leaves the schema to the answer tool.
    unseen = unconstrained or (request.tools and (withheld or "nested_tools" in lacks))
    messages: list[Body] = [{"role": "system", "content": request.shared}] if request.shared else []
    prompt = with_schema(request) if unseen else request.prompt
    messages.append({"role": "user", "content": prompt})
    for turn in request.history:
        messages += _turn(turn) if tools else _turn_as_text(turn)
    body: Body = {"model": model, "messages": messages}
    body["max_completion_tokens" if "max_tokens" in lacks else "max_tokens"] = limit
    if tools:
        body["tools"] = [
            {"type": "function", "function": tool.model_dump()} for tool in all_tools(request)
        ]
        if request.must_reply:
            body["tool_choice"] = {"type": "function", "function": {"name": ANSWER}}
    elif not unconstrained:
        schema = {"name": ANSWER, "strict": True, "schema": request.reply_schema}
        body["response_format"] = {"type": "json_schema", "json_schema": schema}
    return body


def mark_for_cache(body: Body) -> None:
    """Claude keeps a prefix only up to a mark: the shared part, and the conversation so far."""
    for message in (body["messages"][0], body["messages"][-1]):
        if isinstance(text := message["content"], str) and text:
            mark = {"type": "ephemeral"}
            message["content"] = [{"type": "text", "text": text, "cache_control": mark}]


def _turn(turn: Exchange) -> Iterator[Body]:
    response = turn.response
    text, calls, results, feedback = response.text, response.calls, turn.results, turn.feedback
    if (answer := dig(response.native, "answer")) and is_object(text):
        calls, results = (ToolCall(id=answer, name=ANSWER, arguments=text),), (feedback,)
        text = feedback = ""
    if not calls:
        yield from _turn_as_text(turn)
        return
    written = [_call(call) for call in calls]
    reasoning = dig(response.native, "reasoning") or {}
    yield {"role": "assistant", "content": text, "tool_calls": written, **reasoning}
    for call, result in zip(calls, results, strict=True):
        yield {"role": "tool", "tool_call_id": call.id, "content": result}
    if feedback:
        yield {"role": "user", "content": feedback}


def _call(call: ToolCall) -> Body:
    function = sendable(call).model_dump(exclude={"id"})
    return {"id": call.id, "type": "function", "function": function}


def _turn_as_text(turn: Exchange) -> Iterator[Body]:
    said = [turn.response.text, *(f"{call.name}({call.arguments})" for call in turn.response.calls)]
    yield {"role": "assistant", "content": "\n".join(said).strip() or NO_REPLY}
    yield {"role": "user", "content": "\n\n".join([*turn.results, turn.feedback]).strip()}


def read(reply: Any, cost: float | None = None) -> Response:
    """Raises LookupError, TypeError, AttributeError or ValueError if it is no completion."""
    choice = reply["choices"][0]
    message = choice["message"]
    calls = tuple(
        ToolCall(
            id=call.get("id") or f"call{index:05}",
            name=call["function"]["name"],
            arguments=_text(call["function"].get("arguments")),
        )
        for index, call in enumerate(message.get("tool_calls") or ())
    )
    native: Body = {}
    if calls and (reasoning := {name: message[name] for name in _REASONING if message.get(name)}):
        native["reasoning"] = reasoning
    content = message.get("content")
    if isinstance(content, list):
        content = "".join(part["text"] for part in content if part.get("type") == "text")
    text = _text(content or message.get("refusal"))
    if answer := next((call.id for call in calls if call.name == ANSWER), None):
        native["answer"] = answer
    reason = choice.get("finish_reason")
    if reason == "error":
        raise ValueError(reason)
    refused = reason == "content_filter" or message.get("refusal")
    finish: Finish = "refused" if refused else "length" if reason == "length" else "done"
    return Turn(text, calls, finish=finish).response(_usage(reply, cost), native or None)


def charged(reply: Any) -> float | None:
    """OpenRouter's figure. With the user's own provider key, `cost` is only its fee."""
    usage = dig(reply, "usage")
    parts = [dig(usage, "cost")]
    if dig(usage, "is_byok"):
        parts.append(dig(usage, "cost_details", "upstream_inference_cost"))
    return sum(parts) if all(type(p) in (int, float) and p >= 0 for p in parts) else None


def _text(value: Any) -> str:
    return "" if value is None else value if isinstance(value, str) else as_json(value)


def _usage(reply: Any, cost: float | None) -> Usage:
    def first(*paths: str) -> int | None:
        values = (dig(reply, *path.split(".")) for path in paths)
        return next((value for value in values if type(value) is int and value >= 0), None)

    read = first("usage.prompt_tokens")
    cached = first(
        "usage.prompt_tokens_details.cached_tokens",
        "usage.prompt_cache_hit_tokens",
        "timings.cache_n",
    )
    # No prompt is empty: a server that says 0 has not counted.
    return Usage(
        requests=1,
        input_tokens=read or None,
        cached_tokens=cached if read else None,
        output_tokens=first("usage.completion_tokens") if read != 0 else None,
        cost=cost,
    )
