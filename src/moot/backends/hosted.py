"""Anthropic, OpenAI, Google, OpenRouter and Ollama, one request at a time through pydantic-ai."""

import hashlib
import json
import os
import re
import warnings
from collections.abc import AsyncIterator, Iterator
from typing import TYPE_CHECKING, Any, cast

from moot.backends.endpoint import Endpoint
from moot.backends.faults import MAX_RESPONSE_BYTES, Faults
from moot.backends.probe import Facts, probe_ollama, traits_of
from moot.backends.turns import defused, output_limit
from moot.backends.types import Fault, Request, Response, Traits

if TYPE_CHECKING:
    import httpx2
    from pydantic_ai.messages import ModelResponse
    from pydantic_ai.models import Model
    from pydantic_ai.settings import ModelSettings

    from moot.backends.hosted_format import Mode

REASONING_TOKENS = 12_000
# These never think, and some would refuse a limit as high as the allowance.
_NO_REASONING = re.compile(r"gpt-[34]|claude-3|gemini-(1|2\.0)|gemma|llama")
_ABOUT_SCHEMA = re.compile(r"schema|response[_ ]format|structured output|grammar", re.IGNORECASE)
_REPLY_KEYS = {"content", "output", "choices", "candidates", "promptFeedback", "usageMetadata"}


class Hosted:
    _client: "httpx2.AsyncClient | None" = None
    _model: "Model"
    _without_tools: "Mode"

    def __init__(self, provider: str, name: str, endpoint: Endpoint) -> None:
        self._provider = provider
        self._name = name
        self._endpoint = endpoint
        self._faults = Faults(endpoint, name)
        self._facts = Facts(server="ollama" if provider == "ollama" else "unknown")

    def expected(self) -> Traits:
        traits = traits_of(f"{self._provider}:{self._name}", self._facts)
        if self._provider == "ollama" or traits.small:
            return traits
        allowance = 0 if _NO_REASONING.search(self._name) else REASONING_TOKENS
        return traits.model_copy(update={"reasoning_tokens": allowance})

    async def open(self) -> Traits:
        key = self._endpoint.key()
        self._faults = Faults(self._endpoint, self._name, key)
        self._client = client = self._endpoint.client(key if self._provider == "ollama" else None)
        if self._provider == "ollama":
            self._facts = await probe_ollama(client, self._endpoint, self._name)
        client.event_hooks["response"].append(self._screen)
        # Given no key, an SDK would take one from the environment.
        self._model = _model(self._provider, self._name, self._endpoint.url, key or "none", client)
        profile = self._model.profile
        if self._provider != "ollama":
            tools = profile.get("supports_tools", True)
            self._facts = Facts(context=self._model.context_window, tools=tools)
        native = profile.get("supports_json_schema_output")
        self._without_tools = "native" if native else self._unconstrained()
        return self.expected()

    async def complete(self, request: Request) -> Response:
        mode = "tool" if request.tools else self._without_tools
        try:
            return await self._send(request, mode)
        except Fault as fault:
            if (mode, fault.kind) != ("native", "rejected") or not _ABOUT_SCHEMA.search(str(fault)):
                raise
        response = await self._send(request, self._unconstrained())
        self._without_tools = self._unconstrained()
        return response

    def price(self, input_tokens: int, output_tokens: int) -> float | None:
        if self._provider == "ollama":
            return 0
        from genai_prices import Usage

        # Writing to a cache can cost more than plain input.
        costs = [
            self._listed(Usage(input_tokens=input_tokens, output_tokens=output_tokens, **written))
            for written in ({}, {"cache_write_tokens": input_tokens})
        ]
        return max((cost for cost in costs if cost is not None), default=None)

    async def close(self) -> None:
        client, self._client = self._client, None
        if client:
            await client.aclose()

    def _unconstrained(self) -> "Mode":
        return "tool" if self.expected().tools else "prompted"

    async def _send(self, request: Request, mode: "Mode") -> Response:
        from pydantic_ai.direct import model_request
        from pydantic_ai.exceptions import ContentFilterError

        from moot.backends import hosted_format

        if self._provider in ("ollama", "openrouter"):
            request = defused(request)
        messages = hosted_format.messages(request, mode)
        parameters = hosted_format.parameters(request, mode)
        settings = self._settings(request)
        try:
            said = await model_request(
                self._model,
                messages,
                model_settings=settings,
                model_request_parameters=parameters,
                instrument=False,
            )
            if said.finish_reason == "error" and not said.parts:
                raise self._faults.garbage("the provider gave up on the reply")
            return self._faults.without_key(hosted_format.read(said, self._cost(said)))
        except ContentFilterError:
            return Response(finish="refused")
        # The SDKs do not validate what they read, so a wrong body can raise anything.
        except Exception as error:
            raise self._fault(error) from None

    def _settings(self, request: Request) -> "ModelSettings":
        traits = self.expected()
        limit = output_limit(request, traits, cuts_silently=self._provider == "ollama")
        settings: dict[str, Any] = {"max_tokens": limit, "max_retries": 0}
        # A seat's schema is part of the provider's prefix, so only its own later turns can hit.
        # A seat without tools usually has none, and would pay for the write in vain.
        settings["cache"] = bool(request.tools)
        if request.tools and request.must_reply:
            # In pydantic-ai's words, this leaves only the output tool.
            settings["tool_choice"] = "none"
        if self._provider == "openai":
            settings["openai_store"] = False
            digest = hashlib.sha256(request.shared.encode(errors="replace")).hexdigest()
            settings["openai_prompt_cache_key"] = digest[:32]
        if traits.small and self._facts.thinks:
            settings["extra_body"] = {"reasoning_effort": "none"}
        return cast("ModelSettings", settings)

    async def _screen(self, response: "httpx2.Response") -> None:
        """Before an SDK sees a response: bound its size, and catch an error sent as a 200."""
        response.stream = _bounded(response, self._faults)
        await response.aread()
        if not response.is_success:
            return
        try:
            body = response.json()
        except (ValueError, RecursionError):
            body = None
        if fault := self._faults.in_body(body, response.headers):
            raise fault
        # Google's SDK would take any object for an empty reply.
        if not (isinstance(body, dict) and body.keys() & _REPLY_KEYS):
            raise self._faults.garbage(response.text)

    def _fault(self, error: Exception) -> Fault:
        import httpx2
        from pydantic_ai import exceptions

        for cause in _causes(error):
            if isinstance(cause, Fault):
                return cause
        if isinstance(error, exceptions.ModelHTTPError):
            body = (
                error.body if isinstance(error.body, str) else json.dumps(error.body, default=str)
            )
            return self._faults.of_status(error.status_code, error.headers or {}, body)
        for cause in _causes(error):
            if isinstance(cause, httpx2.HTTPError | OSError):
                return self._faults.of_transport(cause)
        if isinstance(error, exceptions.UserError | exceptions.ModelRequestRejectedError):
            return self._faults.unusable(str(error))
        return self._faults.garbage(f"{type(error).__name__}: {error}")

    def _cost(self, said: "ModelResponse") -> float | None:
        if self._provider == "ollama":
            return 0
        # OpenRouter says what it charged.
        if (charged := (said.provider_details or {}).get("cost")) is not None:
            return float(charged)
        return self._listed(said.usage) if said.usage.input_tokens else None

    def _listed(self, usage: Any) -> float | None:
        """By the list that ships with genai-prices. Nothing is fetched."""
        from genai_prices import calc_price

        try:
            return float(calc_price(usage, self._name, provider_id=self._provider).total_price)
        except (LookupError, ValueError):
            return None


def _causes(error: BaseException | None) -> Iterator[BaseException]:
    while error:
        yield error
        error = error.__cause__


def _bounded(response: "httpx2.Response", faults: Faults) -> "httpx2.AsyncByteStream":
    import httpx2

    inner = cast("httpx2.AsyncByteStream", response.stream)

    class Bounded(httpx2.AsyncByteStream):
        async def __aiter__(self) -> AsyncIterator[bytes]:
            size = 0
            async for chunk in inner:
                size += len(chunk)
                if size > MAX_RESPONSE_BYTES:
                    raise faults.too_large()
                yield chunk

        async def aclose(self) -> None:
            await inner.aclose()

    return Bounded()


def _model(provider: str, name: str, url: str, key: str, client: "httpx2.AsyncClient") -> "Model":
    os.environ["PYDANTIC_AI_NO_VERSION_CHECK"] = "1"
    import pydantic_ai

    pydantic_ai.BANNER_ENABLED = False
    # Its advice is for programmers, about bounds that moot checks for itself.
    warnings.filterwarnings("ignore", category=UserWarning, module="pydantic_ai|moot.backends")
    access: dict[str, Any] = {"base_url": url, "api_key": key, "http_client": client}
    if provider == "anthropic":
        from pydantic_ai.models.anthropic import AnthropicModel
        from pydantic_ai.providers.anthropic import AnthropicProvider

        return AnthropicModel(name, provider=AnthropicProvider(**access))
    if provider == "openai":
        from pydantic_ai.models.openai import OpenAIResponsesModel
        from pydantic_ai.providers.openai import OpenAIProvider

        return OpenAIResponsesModel(name, provider=OpenAIProvider(**access))
    if provider == "google":
        from pydantic_ai.models.google import GoogleModel
        from pydantic_ai.providers.google import GoogleProvider

        return GoogleModel(name, provider=GoogleProvider(**access))
    if provider == "openrouter":
        from pydantic_ai.models.openrouter import OpenRouterModel
        from pydantic_ai.providers.openrouter import OpenRouterProvider

        return OpenRouterModel(name, provider=OpenRouterProvider(**access))
    from pydantic_ai.models.ollama import OllamaModel
    from pydantic_ai.providers.ollama import OllamaProvider

    return OllamaModel(name, provider=OllamaProvider(**access))
