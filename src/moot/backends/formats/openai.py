"""OpenAI's Responses API, with nothing stored on its side."""

import hashlib
from collections.abc import Iterator
from typing import Any

from moot.backends.formats.base import Body, Prompt, Round, Turn
from moot.backends.turns import ANSWER
from moot.backends.types import Finish, ToolCall
from moot.patterns import lazy

USAGE = "responses"
_REASONS = lazy(r"(ft:)?(o\d|codex|gpt-[5-9](?!(\.\d)?-chat))")
_TAKES_BREAKPOINTS = lazy(r"gpt-(5\.[6-9]|[6-9])")
_FINISH: dict[str, Finish] = {"max_output_tokens": "length", "content_filter": "refused"}


def route(model: str, key: str) -> tuple[str, dict[str, str]]:
    return "/responses", {"Authorization": f"Bearer {key}"}


def write(prompt: Prompt) -> Body:
    items: list[Body] = [{"role": "user", "content": prompt.text}]
    items += [item for past in prompt.history for item in _items(past)]
    body: Body = {"model": prompt.model, "input": items, "max_output_tokens": prompt.max_tokens}
    digest = hashlib.sha256(prompt.shared.encode(errors="replace")).hexdigest()
    body |= {"store": False, "prompt_cache_key": digest[:32]}
    if prompt.shared and prompt.cache and _TAKES_BREAKPOINTS.match(prompt.model):
        mark = {"prompt_cache_breakpoint": {"mode": "explicit"}}
        content = [{"type": "input_text", "text": prompt.shared, **mark}]
        items.insert(0, {"role": "system", "content": content})
    elif prompt.shared:
        body["instructions"] = prompt.shared
    if _REASONS.match(prompt.model):
        body["include"] = ["reasoning.encrypted_content"]
    if prompt.schema:
        schema = {"name": ANSWER, "schema": prompt.schema, "strict": True}
        body["text"] = {"format": {"type": "json_schema", **schema}}
    if prompt.tools:
        # Strict mode has limits that a ballot can exceed.
        body["tools"] = [
            {"type": "function", **tool.model_dump(), "strict": False} for tool in prompt.tools
        ]
        forced = prompt.choice == "answer"
        body["tool_choice"] = {"type": "function", "name": ANSWER} if forced else prompt.choice
    return body


def _items(past: Round) -> Iterator[Body]:
    turn = past.turn
    # Reasoning that was neither stored nor handed over cannot be referred to.
    yield from (i for i in turn.items if i["type"] != "reasoning" or i.get("encrypted_content"))
    if not turn.items:
        yield from [{"role": "assistant", "content": turn.text}] * bool(turn.text)
        for call in turn.calls:
            yield {"type": "function_call", "call_id": call.id} | call.model_dump(exclude={"id"})
    for call, result in past.results:
        yield {"type": "function_call_output", "call_id": call.id, "output": result}
    if past.feedback:
        yield {"role": "user", "content": past.feedback}


def read(reply: Any) -> Turn:
    items = reply["output"]
    calls = [
        ToolCall(id=item["call_id"], name=item["name"], arguments=item["arguments"])
        for item in items
        if item["type"] == "function_call"
    ]
    # What a model says on its way to the reply is no part of it.
    said = [i for i in items if i["type"] == "message" and i.get("phase") != "commentary"]
    parts = [part for item in said for part in item["content"]]
    text = "".join(part.get("text") or part.get("refusal", "") for part in parts)
    reason = (reply.get("incomplete_details") or {}).get("reason", "")
    refused = any(part["type"] == "refusal" for part in parts)
    return Turn(text, calls, items, "refused" if refused else _FINISH.get(reason, "done"))
