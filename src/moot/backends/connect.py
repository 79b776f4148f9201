"""From what the user wrote after `--model` to a back end. Nothing is loaded or contacted here."""

import os
import re
from pathlib import Path
from urllib.parse import urlsplit

from moot.backends.endpoint import Endpoint, checked_url
from moot.backends.types import Backend, Say
from moot.errors import InputError
from moot.text import did_you_mean, one_line

PROVIDERS = {
    "anthropic": Endpoint("https://api.anthropic.com", ("ANTHROPIC_API_KEY",)),
    "openai": Endpoint("https://api.openai.com/v1", ("OPENAI_API_KEY",)),
    "google": Endpoint(
        "https://generativelanguage.googleapis.com", ("GOOGLE_API_KEY", "GEMINI_API_KEY")
    ),
    "openrouter": Endpoint("https://openrouter.ai/api/v1", ("OPENROUTER_API_KEY",)),
    "ollama": Endpoint("http://127.0.0.1:11434/v1"),
}
FORMS = (
    "Use local, local:HUB_ID, local:PATH, "
    + "".join(f"{provider}:NAME, " for provider in PROVIDERS)
    + "relay, or NAME with --base-url."
)


def connect(
    spec: str,
    *,
    base_url: str | None = None,
    api_key_env: str | None = None,
    home: Path,
    say: Say,
    progress: bool = False,
) -> Backend:
    from moot.backends.chat import Chat

    spec = spec.strip()
    prefix, colon, name = spec.partition(":")
    prefix, name = prefix.lower(), name.strip()
    url = checked_url(base_url) if base_url else None
    keys = (_checked_variable(api_key_env),) if api_key_env else ()
    if colon and prefix in PROVIDERS:
        if not name:
            raise InputError(f"{spec} names no model. Write it as {prefix}:NAME.")
        if prefix == "openrouter" and "/" not in name:
            raise InputError(f"OpenRouter's names have two parts. Write {prefix}:MAKER/{name}.")
        if prefix in ("ollama", "openrouter"):
            return Chat(prefix, name, _endpoint(prefix, url, keys))
        from moot.backends.hosted import Hosted

        return Hosted(prefix, name, _endpoint(prefix, url, keys))
    if url and spec:
        return Chat(None, spec, Endpoint(url, keys))
    if prefix == "local" and (name or not colon):
        from moot.backends.embedded import Embedded
        from moot.backends.weights import Store, source_of

        return Embedded(source_of(name) if name else None, Store(home / "models", say, progress))
    hint = did_you_mean(prefix, {*PROVIDERS, "local", "relay"} - {prefix})
    raise InputError(f"Unknown model {one_line(spec)!r}.{hint} {FORMS}", code="unknown-model")


def _checked_variable(name: str) -> str:
    # Not echoed: the likeliest mistake is to give the key itself.
    like_a_key = name not in os.environ and re.search(r"(?=[^_]*[a-z])[^_]{20}", name)
    if like_a_key or not re.fullmatch(r"[A-Za-z_]\w{0,63}", name):
        raise InputError("api_key_env takes the name of an environment variable, not the key.")
    return name


def _endpoint(provider: str, url: str | None, keys: tuple[str, ...]) -> Endpoint:
    usual = PROVIDERS[provider]
    if provider == "ollama":
        url = ollama_url(url)
    elif url and provider in ("anthropic", "google"):
        # The version is part of their routes.
        url = re.sub(r"/v1(beta)?$", "", url)
    return Endpoint(url or usual.url, keys or usual.key_names)


def ollama_url(given: str | None) -> str:
    return (given or _ollama_host() or PROVIDERS["ollama"].url).removesuffix("/v1") + "/v1"


def _ollama_host() -> str | None:
    host = os.environ.get("OLLAMA_HOST", "").strip()
    if not host:
        return None
    if "://" in host:
        return checked_url(host, "OLLAMA_HOST")
    host = f"127.0.0.1{host}" if host.startswith(":") else host
    url = checked_url(f"http://{host}", "OLLAMA_HOST")
    return url if urlsplit(url).port else f"{url}:11434"
