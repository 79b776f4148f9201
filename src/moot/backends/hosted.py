"""Anthropic, OpenAI and Google in their own formats, with no SDK: each takes a second to import."""

import re
from typing import Any, Literal

from moot.backends.endpoint import Endpoint
from moot.backends.faults import ABOUT_SCHEMA
from moot.backends.formats import anthropic, google, openai
from moot.backends.formats.base import Format, Prompt, Round, Turn
from moot.backends.remote import Remote
from moot.backends.turns import (
    ANSWER,
    NO_REPLY,
    all_tools,
    as_json,
    is_object,
    output_limit,
    sendable,
    with_schema,
)
from moot.backends.types import Exchange, Fault, Request, Response, ToolCall, Usage
from moot.patterns import lazy

FORMATS: dict[str, Format] = {"anthropic": anthropic, "openai": openai, "google": google}
Mode = Literal["native", "tool", "prompted"]
"""How the model is given the reply's schema."""

_ABOUT_MODE = lazy(rf"{ABOUT_SCHEMA}|output[_ ](format|config)|tool[_ ]choice", re.IGNORECASE)
_STALE_REASONING = lazy(r"signature|thinking.{0,3}block|encrypted.content", re.IGNORECASE)
_NOT_RUN = "Not run, because the answer came in the same turn."


class Hosted(Remote):
    def __init__(self, provider: str, name: str, endpoint: Endpoint) -> None:
        super().__init__(provider, name, endpoint)
        self._format = FORMATS[provider]
        self._taken: dict[tuple[str, bool], Mode] = {}
        """The way in which the provider took each schema, with tools and without."""

    def _route(self, key: str | None) -> tuple[str, dict[str, str]]:
        return self._format.route(self._name, key or "")

    async def complete(self, request: Request) -> Response:
        if self._provider == "anthropic":
            request = request.unforced()
        modes: list[Mode] = [] if request.tools else ["native"]
        modes += ["tool", "prompted"] if request.tools or self.expected().tools else ["prompted"]
        schema, signed = (as_json(request.reply_schema), bool(request.tools)), bool(request.history)
        del modes[: modes.index(self._taken.get(schema, modes[0]))]
        while True:
            body = self._format.write(self._prompt(request, modes[0], signed))
            try:
                response = await self._post(body, self._read)
            except Fault as fault:
                if signed and _STALE_REASONING.search(fault.complaint):
                    signed = False
                elif modes[1:] and _ABOUT_MODE.search(fault.complaint):
                    del modes[0]
                else:
                    raise
            else:
                self._taken[schema] = modes[0]
                return response

    def _prompt(self, request: Request, mode: Mode, signed: bool) -> Prompt:
        may_read = request.tools and not request.must_reply
        return Prompt(
            model=self._name,
            shared=request.shared,
            text=with_schema(request) if mode == "prompted" else request.prompt,
            history=[_round(past, mode, signed) for past in request.history],
            max_tokens=output_limit(request, self.expected()),
            schema=request.reply_schema if mode == "native" else None,
            tools=all_tools(request) if mode == "tool" else request.tools,
            choice="auto" if may_read else "answer" if mode == "tool" else "none",
            # A seat's schema is part of the provider's prefix, so only its own later turns can hit.
            # A seat without tools usually has none, and would pay for the write in vain.
            cache=bool(request.tools),
        )

    def _read(self, reply: Any) -> Response:
        turn = self._format.read(reply)
        native = {"items": turn.items, "calls": [call.model_dump() for call in turn.calls]}
        return turn.response(self._usage(reply), native)

    def _usage(self, reply: Any) -> Usage:
        from genai_prices import extract_usage

        try:
            provider, flavor = self._provider or "", self._format.USAGE
            used = extract_usage(reply, provider_id=provider, api_flavor=flavor).usage
        except (LookupError, ValueError):
            return Usage(requests=1)
        # No prompt is empty: a server that says 0 has not counted.
        if not used.input_tokens:
            return Usage(requests=1)
        listed = self._listed(used)
        return Usage(
            requests=1,
            input_tokens=used.input_tokens,
            cached_tokens=used.cache_read_tokens or 0,
            output_tokens=used.output_tokens or 0,
            cost=float(listed.total_price) if listed else None,
        )


def _round(past: Exchange, mode: Mode, signed: bool) -> Round:
    """The provider's own turn if it can take that back, or else one rebuilt from ours."""
    response, native = past.response, past.response.native or {}
    calls = [ToolCall(**call) for call in native.get("calls", ())]
    sound = all(is_object(call.arguments) for call in calls) and (calls or response.text.strip())
    if signed and sound and native.get("items") and (mode == "tool" or not response.by_tool):
        turn = Turn("", calls, native["items"])
    else:
        calls = list(map(sendable, response.calls))
        turn = Turn(response.text.strip() or ("" if calls else NO_REPLY), calls)
    if not (response.by_tool and calls):
        return Round(turn, list(zip(calls, past.results, strict=True)), past.feedback)
    # Providers insist on a result for every call, so feedback on an answer goes as its result.
    return Round(turn, [(c, past.feedback if c.name == ANSWER else _NOT_RUN) for c in calls], "")
