"""What the user has that could fill the seats. No key is read out, and no program is run."""

import asyncio
import os
import shutil

from moot.backends.connect import PROVIDERS, ollama_url
from moot.backends.endpoint import Endpoint, checked_url
from moot.backends.probe import ask, dig
from moot.brief import Frozen

LM_STUDIO_URL = "http://127.0.0.1:1234/v1"
AGENTS = {
    "claude": ("claude",),
    "codex": ("codex",),
    "gemini": ("gemini",),
    "cursor": ("cursor", "cursor-agent"),
}
"""The programs by which each of `moot install`'s hosts is known."""


class Choice(Frozen):
    """The settings that name one model."""

    model: str
    base_url: str | None = None
    api_key_env: str | None = None


class Server(Frozen):
    title: str
    url: str
    models: tuple[Choice, ...]


class Survey(Frozen):
    """`keys` has the name of each provider's variable that is set."""

    keys: dict[str, str]
    servers: tuple[Server, ...]
    agents: tuple[str, ...]


async def survey(ollama: str | None, lm_studio: str | None) -> Survey:
    """The arguments replace the servers' usual addresses."""
    ollama = ollama_url(ollama and checked_url(ollama, "--ollama-url"))
    lm_studio = checked_url(lm_studio or LM_STUDIO_URL, "--lm-studio-url")
    lm_studio = lm_studio.removesuffix("/v1") + "/v1"
    servers = await asyncio.gather(_ollama(Endpoint(ollama)), _lm_studio(Endpoint(lm_studio)))
    names = {provider: endpoint.key_name for provider, endpoint in PROVIDERS.items()}
    return Survey(
        keys={p: name for p, name in names.items() if name and os.environ.get(name, "").strip()},
        servers=tuple(filter(None, servers)),
        agents=tuple(host for host, programs in AGENTS.items() if any(map(shutil.which, programs))),
    )


async def _ollama(endpoint: Endpoint) -> Server | None:
    names = await _listed(endpoint, f"{endpoint.root}/api/tags", "models", "name")
    if names is None:
        return None
    url = None if endpoint.url == PROVIDERS["ollama"].url else endpoint.url
    models = tuple(Choice(model=f"ollama:{name}", base_url=url) for name in names)
    return Server(title="Ollama", url=endpoint.root, models=models)


async def _lm_studio(endpoint: Endpoint) -> Server | None:
    names = await _listed(endpoint, f"{endpoint.url}/models", "data", "id")
    if names is None:
        return None
    models = tuple(Choice(model=name, base_url=endpoint.url) for name in names)
    return Server(title="LM Studio", url=endpoint.url, models=models)


async def _listed(endpoint: Endpoint, url: str, items: str, key: str) -> list[str] | None:
    """The chat models there, or None if no such server answers."""
    async with endpoint.client() as client:
        reply = await ask(client, url)
    if not isinstance(reply, dict) or not isinstance(reply.get(items, ""), list | None):
        return None
    names = (dig(entry, key) for entry in reply[items] or ())
    return [n for n in names if isinstance(n, str) and n.isprintable() and "embed" not in n.lower()]
