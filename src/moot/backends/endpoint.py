"""Where a model is served, the key that opens it, and an HTTP client that suits the address."""

import ipaddress
import os
from dataclasses import dataclass, field
from typing import TYPE_CHECKING
from urllib.parse import urlsplit

from moot.backends.types import Fault
from moot.errors import InputError

if TYPE_CHECKING:
    import httpx2

CONNECT_SECONDS = 15
MAX_RESPONSE_BYTES = 8_000_000


@dataclass(frozen=True)
class Endpoint:
    """`key_names` are environment variables, of which the first that is set holds the key.

    `secret` is the key of a server that moot itself started.
    """

    url: str
    key_names: tuple[str, ...] = ()
    secret: str | None = field(default=None, repr=False)

    @property
    def key_name(self) -> str | None:
        given = (name for name in self.key_names if os.environ.get(name, "").strip())
        return next(given, self.key_names[0] if self.key_names else None)

    @property
    def root(self) -> str:
        """Where a server keeps its own routes, beside the OpenAI-compatible ones."""
        return self.url.removesuffix("/v1")

    @property
    def loopback(self) -> bool:
        host = urlsplit(self.url).hostname or ""
        try:
            address = ipaddress.ip_address(host)
        except ValueError:
            return host == "localhost" or host.endswith(".localhost")
        return address.is_loopback or address.is_unspecified

    def key(self) -> str | None:
        if self.key_name is None:
            return self.secret
        key = os.environ.get(self.key_name, "").strip()
        if not key:
            raise InputError(
                f"{self.key_name} is not set. Set it to your key for {self.url}, "
                "or name another model.",
                code="no-key",
            )
        if not (key.isascii() and key.isprintable()):
            raise InputError(
                f"{self.key_name} holds characters that no key has. Set it again.", code="no-key"
            )
        return key

    def client(self, headers: dict[str, str] | None = None) -> "httpx2.AsyncClient":
        """With no limit on reading time or connections: both are the panel's to set."""
        import ssl

        import httpx2

        # A context with no certificates costs nothing to make, and would trust no one.
        plain = self.url.startswith("http:")
        return httpx2.AsyncClient(
            headers=headers,
            verify=ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT) if plain else True,
            trust_env=not self.loopback,
            timeout=httpx2.Timeout(None, connect=CONNECT_SECONDS),
            # llama-server and uvicorn drop an idle connection after 5 s. Leave well before.
            limits=httpx2.Limits(max_connections=None, keepalive_expiry=2),
            event_hooks={"response": [self._read]},
        )

    async def _read(self, response: "httpx2.Response") -> None:
        """Counted as it is unpacked: a few kilobytes of gzip can hold gigabytes."""
        body = bytearray()
        async for chunk in response.aiter_bytes():
            body += chunk
            if max(len(body), response.num_bytes_downloaded) > MAX_RESPONSE_BYTES:
                limit = f"{MAX_RESPONSE_BYTES:,} bytes"
                raise Fault("rejected", f"{self.url} sent more than {limit}. Check the URL.")
        # As `aread` does, which takes no limit.
        response._content = bytes(body)


def checked_url(url: str, what: str = "--base-url") -> str:
    """The URL without a final slash. It is never echoed, since a bad one may hold a secret."""
    url = url.strip()
    try:
        parts = urlsplit(url)
        sound = parts.scheme in ("http", "https") and bool(parts.hostname) and parts.port != 0
    except ValueError:
        sound = False
    if not sound or " " in url or not url.isprintable():
        raise InputError(f"{what} is not an http or https URL. Write it as http://HOST:PORT/v1.")
    if "@" in parts.netloc or parts.query or parts.fragment:
        raise InputError(
            f"{what} cannot hold a password, query or fragment. "
            "Put a key in an environment variable, and name that with api_key_env."
        )
    return parts.geturl().rstrip("/").removesuffix("/chat/completions")
