"""Anthropic's Messages API."""

import json
from collections.abc import Iterator
from typing import Any

from moot.backends.formats.base import Body, Prompt, Round, Turn
from moot.backends.turns import ANSWER, as_json
from moot.backends.types import Finish, JsonSchema, ToolCall

USAGE = "default"
_CACHE = {"cache_control": {"type": "ephemeral"}}
_ENFORCED = {"type", "description", "enum", "const", "required", "additionalProperties"}
_FINISH: dict[str, Finish] = {
    "max_tokens": "length",
    "model_context_window_exceeded": "length",
    "refusal": "refused",
}


def route(model: str, key: str) -> tuple[str, dict[str, str]]:
    return "/v1/messages", {"Authorization": f"Bearer {key}", "anthropic-version": "2026-10-21"}


def write(prompt: Prompt) -> Body:
    cache = _CACHE if prompt.cache else {}
    messages = [{"role": "user", "content": [_text(prompt.text)]}]
    messages += [message for past in prompt.history for message in _messages(past)]
    body: Body = {"model": prompt.model, "max_tokens": prompt.max_tokens, "messages": messages}
    if prompt.shared:
        body["system"] = [_text(prompt.shared) | cache]
    if prompt.schema:
        body["output_config"] = {"format": {"type": "json_schema", "schema": _lax(prompt.schema)}}
    if prompt.tools:
        body["tools"] = [
            {"name": tool.name, "description": tool.description, "input_schema": tool.parameters}
            for tool in prompt.tools
        ]
        forced = prompt.choice == "answer"
        body["tool_choice"] = {"type": "tool", "name": ANSWER} if forced else {"type": "auto"}
    return body | cache


def _text(text: str) -> Body:
    return {"type": "text", "text": text}


def _messages(past: Round) -> Iterator[Body]:
    said = past.turn.items or [_text(past.turn.text), *map(_call, past.turn.calls)]
    ours = [{"type": "tool_result", "tool_use_id": c.id, "content": r} for c, r in past.results]
    for role, blocks in (("assistant", said), ("user", [*ours, _text(past.feedback)])):
        # A blank text is refused.
        yield {"role": role, "content": [b for b in blocks if b.get("text", "none").strip()]}


def _call(call: ToolCall) -> Body:
    given = json.loads(call.arguments)
    return {"type": "tool_use", "id": call.id, "name": call.name, "input": given}


def _lax(schema: JsonSchema) -> JsonSchema:
    """Structured output refuses bounds, so they go in the description. moot checks them itself."""
    kept, bounds = {}, {}
    for name, value in schema.items():
        if name in ("properties", "$defs"):
            value = {field: _lax(part) for field, part in value.items()}
        elif name in ("items", "anyOf"):
            value = _lax(value) if name == "items" else list(map(_lax, value))
        elif name not in {*_ENFORCED, "$ref"} and (name, value) != ("minItems", 1):
            bounds[name] = value
            continue
        kept[name] = value
    if bounds:
        kept["description"] = f"{kept.get('description', '')} {as_json(bounds)}".strip()
    return kept


def read(reply: Any) -> Turn:
    blocks = reply["content"]
    calls = [
        ToolCall(id=block["id"], name=block["name"], arguments=as_json(block["input"]))
        for block in blocks
        if block["type"] == "tool_use"
    ]
    text = "".join(block["text"] for block in blocks if block["type"] == "text")
    return Turn(text, calls, blocks, _FINISH.get(reply.get("stop_reason"), "done"))
