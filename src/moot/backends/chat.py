"""Any OpenAI-compatible server, with no SDK: one would take longer to import than a run may add."""

import json
from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, Any

from moot.backends import chat_format
from moot.backends.chat_format import Body, Feature
from moot.backends.endpoint import Endpoint
from moot.backends.faults import MAX_RESPONSE_BYTES, Faults
from moot.backends.probe import Facts, probe, traits_of
from moot.backends.turns import defused, output_limit
from moot.backends.types import JsonSchema, Request, Response, Traits

if TYPE_CHECKING:
    import httpx2


class Chat:
    """`key`, `cost` and `grammar` are for a server of our own, whose key is in no variable."""

    _client: "httpx2.AsyncClient | None" = None

    def __init__(
        self,
        name: str,
        endpoint: Endpoint,
        *,
        key: str | None = None,
        cost: float | None = None,
        grammar: Callable[[JsonSchema], str] | None = None,
    ) -> None:
        self._grammar = grammar
        self._name = name
        self._endpoint = endpoint
        self._cost = cost
        self._faults = Faults(endpoint, name, key)
        self._facts = Facts()
        self._traits = traits_of(name, self._facts)
        self._lacks: set[Feature] = set()

    def expected(self) -> Traits:
        return self._traits

    async def open(self, known: Facts | None = None) -> Traits:
        key = self._faults.key or self._endpoint.key()
        self._faults = Faults(self._endpoint, self._name, key)
        self._client = self._endpoint.client(key)
        self._facts = known or await probe(self._client, self._endpoint, self._name)
        self._traits = traits_of(self._name, self._facts)
        if self._facts.server in ("llama.cpp", "ollama"):
            # These accept a named tool choice, and ignore it.
            self._lacks.add("tool_choice")
        return self._traits

    async def complete(self, request: Request) -> Response:
        request = defused(request)
        limit = output_limit(request, self._traits, cuts_silently=self._facts.server == "ollama")
        lacks = set(self._lacks)
        while True:
            body = self._tuned(chat_format.write(request, self._name, limit, lacks), request)
            status, headers, text = await self._post(body)
            if 200 <= status < 300:
                response = self._read(text, headers)
                # Only now is it known that the field was the trouble.
                self._lacks |= lacks
                return response
            fault = self._faults.of_status(status, headers, text)
            # llama-server answers 500 to tools when it was started without --jinja.
            about_us = fault.kind == "rejected" or "--jinja" in text
            feature = chat_format.refused_feature(body, text) if about_us else None
            if feature is None or feature in lacks:
                raise fault
            lacks.add(feature)

    def price(self, input_tokens: int, output_tokens: int) -> float | None:
        return self._cost

    async def close(self) -> None:
        client, self._client = self._client, None
        if client:
            await client.aclose()

    def _tuned(self, body: Body, request: Request) -> Body:
        server, small = self._facts.server, self._traits.small
        if server == "llama.cpp" and request.must_reply and "tools" in body:
            body["tool_choice"] = "required"
        if small and server in ("llama.cpp", "vllm"):
            body["chat_template_kwargs"] = {"enable_thinking": False}
        if small and self._facts.thinks:
            body["reasoning_effort"] = "none"
        if self._grammar and body.pop("response_format", None):
            body["grammar"] = self._grammar(request.reply_schema)
        return body

    async def _post(self, body: Body) -> tuple[int, Mapping[str, str], str]:
        import httpx2

        assert self._client, "open() comes first"
        url = f"{self._endpoint.url}/chat/completions"
        content = json.dumps(body, ensure_ascii=False).encode(errors="replace")
        headers = {"Content-Type": "application/json"}
        data = bytearray()
        try:
            async with self._client.stream("POST", url, content=content, headers=headers) as reply:
                async for chunk in reply.aiter_bytes():
                    data += chunk
                    if len(data) > MAX_RESPONSE_BYTES:
                        raise self._faults.too_large()
        except (httpx2.HTTPError, OSError) as error:
            raise self._faults.of_transport(error) from None
        return reply.status_code, reply.headers, data.decode(errors="replace")

    def _read(self, text: str, headers: Mapping[str, str]) -> Response:
        try:
            reply: Any = json.loads(text)
            if fault := self._faults.in_body(reply, headers):
                raise fault
            return self._faults.without_key(chat_format.read(reply, self._cost))
        except (LookupError, TypeError, AttributeError, ValueError, RecursionError):
            raise self._faults.garbage(text) from None
