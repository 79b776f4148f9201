"""What every model behind an HTTP address shares: its key, its client and its price."""

import json
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from moot.backends.endpoint import Endpoint
from moot.backends.faults import Faults
from moot.backends.probe import Facts, traits_of
from moot.backends.types import Response, Traits

if TYPE_CHECKING:
    import httpx2
    from genai_prices.types import PriceCalculation


class Remote:
    """`provider` is the prefix of the model's spec, and None for a server known only by its URL."""

    _client: "httpx2.AsyncClient | None" = None

    def __init__(self, provider: str | None, name: str, endpoint: Endpoint) -> None:
        self._provider = provider
        self._name = name
        self._endpoint = endpoint
        self._free = provider in ("ollama", "local")
        self._facts = Facts(
            "ollama" if provider == "ollama" else "hosted" if provider else "unknown"
        )

    def expected(self) -> Traits:
        prefix = f"{self._provider}:" if self._provider else ""
        return traits_of(prefix + self._name, self._facts)

    async def open(self) -> Traits:
        key = self._endpoint.key()
        self._faults = Faults(self._endpoint, self._name, key)
        self._path, headers = self._route(key)
        self._client = self._endpoint.client(headers)
        if self._facts.server == "hosted" and not self._free:
            listed = self._listed(input_tokens=1)
            self._facts = Facts("hosted", context=listed.model.context_window if listed else None)
        return self.expected()

    def _route(self, key: str | None) -> tuple[str, dict[str, str]]:
        return "/chat/completions", {"Authorization": f"Bearer {key}"} if key else {}

    async def _post(self, body: dict[str, Any], read: Callable[[Any], Response]) -> Response:
        import httpx2

        assert self._client, "open() comes first"
        try:
            reply = await self._client.post(
                self._endpoint.url + self._path,
                content=_utf8(body),
                headers={"Content-Type": "application/json"},
            )
        except (httpx2.HTTPError, OSError) as error:
            raise self._faults.of_transport(error) from None
        self._faults.screen(reply)
        try:
            return self._faults.without_key(read(json.loads(_utf8(json.loads(reply.text)))))
        except (LookupError, TypeError, AttributeError, ValueError, RecursionError):
            raise self._faults.garbage(reply.text) from None

    def price(self, input_tokens: int, output_tokens: int) -> float | None:
        if self._free or not self._provider:
            return 0 if self._free else None
        # Writing to a cache can cost more than plain input.
        counts = {"input_tokens": input_tokens, "output_tokens": output_tokens}
        found = (self._listed(**counts), self._listed(**counts, cache_write_tokens=input_tokens))
        return max((float(listed.total_price) for listed in found if listed), default=None)

    async def close(self) -> None:
        client, self._client = self._client, None
        if client:
            await client.aclose()

    def _listed(self, usage: Any = None, **counts: int) -> "PriceCalculation | None":
        """By the list that ships with genai-prices. Nothing is fetched."""
        from genai_prices import Usage, calc_price

        try:
            return calc_price(
                usage or Usage(**counts), self._name, provider_id=self._provider or ""
            )
        except (LookupError, ValueError):
            return None


def _utf8(value: Any) -> bytes:
    """JSON can carry half a surrogate pair, which no server, file or terminal takes."""
    return json.dumps(value, ensure_ascii=False).encode(errors="replace")
