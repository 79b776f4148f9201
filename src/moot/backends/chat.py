"""Any OpenAI-compatible server, with no SDK: one would take longer to import than a run may add."""

from typing import Any

from moot.backends.formats import chat as chat_format
from moot.backends.formats.base import Body
from moot.backends.formats.chat import Feature
from moot.backends.probe import probe, probe_ollama
from moot.backends.remote import Remote
from moot.backends.turns import defused, output_limit
from moot.backends.types import Fault, Request, Response, Traits


class Chat(Remote):
    _lacks: frozenset[Feature] = frozenset()

    async def open(self) -> Traits:
        await super().open()
        if self._client and self._provider in (None, "ollama"):
            ask = probe_ollama if self._provider == "ollama" else probe
            self._facts = await ask(self._client, self._endpoint, self._name)
        if self._facts.server == "ollama":
            # It accepts the one and ignores it. Of the other, a model may see only the top level.
            self._lacks = frozenset({"tool_choice", "nested_tools"})
        return self.expected()

    async def complete(self, request: Request) -> Response:
        request, lacks = defused(request), self._lacks
        claude = self._provider == "openrouter" and "anthropic/" in self._name
        if claude:
            request = request.unforced()
        limit = output_limit(request, self.expected())
        while True:
            body = self._tuned(chat_format.write(request, self._name, limit, lacks), request)
            if claude and "tools" in body:
                chat_format.mark_for_cache(body)
            try:
                response = await self._post(body, self._read)
            except Fault as fault:
                feature = chat_format.refused_feature(body, fault.complaint)
                if feature is None or feature in lacks:
                    raise
                lacks |= {feature}
            else:
                # Only now is it known that the field was the trouble.
                self._lacks |= lacks
                return response

    def _tuned(self, body: Body, request: Request) -> Body:
        facts, small = self._facts, self.expected().small
        if facts.server == "llama.cpp" and "tool_choice" in body:
            # It accepts a named tool choice, and ignores it.
            body |= {"tools": body["tools"][-1:], "tool_choice": "required"}
        if small and facts.server in ("llama.cpp", "vllm"):
            body["chat_template_kwargs"] = {"enable_thinking": False}
        if small and facts.least_effort:
            body["reasoning_effort"] = facts.least_effort
        return body | facts.sampling

    def _read(self, reply: Any) -> Response:
        charged = chat_format.charged(reply) if self._provider == "openrouter" else None
        return chat_format.read(reply, 0 if self._free else charged)
