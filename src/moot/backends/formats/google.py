"""The Gemini API's generateContent."""

import json
import zlib
from base64 import b64encode
from collections.abc import Iterator
from typing import Any
from urllib.parse import quote

from moot.backends.formats.base import Body, Prompt, Round, Turn
from moot.backends.probe import dig
from moot.backends.turns import ANSWER, as_json
from moot.backends.types import Finish, ToolCall

USAGE = "default"
_UNSIGNED = {"thoughtSignature": b64encode(b"skip_thought_signature_validator").decode()}
_REFUSALS = ("SAFETY", "RECITATION", "BLOCKLIST", "PROHIBITED_CONTENT", "SPII")
_FINISH: dict[str, Finish] = {"MAX_TOKENS": "length", **dict.fromkeys(_REFUSALS, "refused")}
_CHOICES = {
    "auto": {"mode": "AUTO"},
    "none": {"mode": "NONE"},
    "answer": {"mode": "ANY", "allowedFunctionNames": [ANSWER]},
}


def route(model: str, key: str) -> tuple[str, dict[str, str]]:
    name = quote(model if "/" in model else f"models/{model}")
    return f"/v1beta/{name}:generateContent", {"x-goog-api-key": key}


def write(prompt: Prompt) -> Body:
    contents = [{"role": "user", "parts": [{"text": prompt.text}]}]
    contents += [content for past in prompt.history for content in _contents(past)]
    config: Body = {"maxOutputTokens": prompt.max_tokens}
    body: Body = {"contents": contents, "generationConfig": config}
    if prompt.shared:
        body["systemInstruction"] = {"parts": [{"text": prompt.shared}]}
    if prompt.schema:
        config |= {"responseMimeType": "application/json", "responseJsonSchema": prompt.schema}
    if prompt.tools:
        functions = [
            {"name": t.name, "description": t.description, "parametersJsonSchema": t.parameters}
            for t in prompt.tools
        ]
        body["tools"] = [{"functionDeclarations": functions}]
        body["toolConfig"] = {"functionCallingConfig": _CHOICES[prompt.choice]}
    return body


def _contents(past: Round) -> Iterator[Body]:
    turn = past.turn
    parts = list(turn.items or [{"text": turn.text}] * bool(turn.text) + [*map(_call, turn.calls)])
    # A turn's first call must be signed, if only with the documented stand-in.
    for at in [at for at, part in enumerate(parts) if "functionCall" in part][:1]:
        parts[at] = _UNSIGNED | parts[at]
    yield {"role": "model", "parts": parts}
    if results := [
        {"id": c.id, "name": c.name, "response": {"output": r}} for c, r in past.results
    ]:
        yield {"role": "user", "parts": [{"functionResponse": result} for result in results]}
    if past.feedback:
        yield {"role": "user", "parts": [{"text": past.feedback}]}


def _call(call: ToolCall) -> Body:
    return {"functionCall": {"id": call.id, "name": call.name, "args": json.loads(call.arguments)}}


def read(reply: Any) -> Turn:
    if dig(reply, "promptFeedback", "blockReason"):
        return Turn("", finish="refused")
    candidate = reply["candidates"][0]
    parts, reason = dig(candidate, "content", "parts") or [], candidate.get("finishReason")
    # A turn that was charged for, such as a malformed call, is counted and then repaired.
    if not (parts or reason in {"STOP", *_FINISH} or dig(reply, "usageMetadata")):
        raise ValueError(reason)
    calls: list[ToolCall] = []
    for call in (part["functionCall"] for part in parts if "functionCall" in part):
        arguments = as_json(call.get("args", {}))
        call.setdefault("id", f"call_{zlib.crc32(as_json(call).encode()):x}_{len(calls)}")
        calls.append(ToolCall(id=call["id"], name=call["name"], arguments=arguments))
    text = "".join(part.get("text", "") for part in parts if not part.get("thought"))
    return Turn(text, calls, parts, _FINISH.get(reason, "done"))
