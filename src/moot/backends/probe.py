"""What a self-hosted server will tell of its model. Any of it may be missing or wrong in type."""

import asyncio
import re
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Literal

from moot.backends.endpoint import Endpoint
from moot.backends.types import Fault, Traits
from moot.patterns import lazy

if TYPE_CHECKING:
    import httpx2

PROBE_SECONDS = 1.5
LOAD_SECONDS = 180
SLOW_SECONDS = 3600
OLLAMA_CONTEXT = 4096
SMALL_CONTEXT = 12_000
# Models sold as 7B have from 6.7 billion parameters.
SMALL_PARAMETERS = 6.5e9
REASONING_TOKENS = 4096
HOSTED_REASONING_TOKENS = 12_000

# Not `8x7b`, nor the active share in `30b-a3b`, nor the context in `-1m`.
_SIZE = lazy(r"(?<![a-z\d.])e?(?:(\d+(?:[._]\d)?\d?)b|(\d{2,3})m)(?![a-z\d])", re.IGNORECASE)
_THINKER = lazy(r"qwen-?3|qwq|\br1\b|think|reason|gpt-oss", re.IGNORECASE)
_ALWAYS_THINKS = lazy(r"gpt-?oss|qwq|thinking", re.IGNORECASE)
# Some of these would refuse a limit as high as the allowance.
_NEVER_THINKS = lazy(r"gpt-[34]|claude-3|gemini-(1|2\.0)|gemma|llama")


@dataclass(frozen=True)
class Facts:
    """`least_effort` is the lowest `reasoning_effort` that the model obeys, if it takes one."""

    server: Literal["llama.cpp", "vllm", "ollama", "hosted", "unknown"] = "unknown"
    context: int | None = None
    parameters: int | None = None
    tools: bool = True
    least_effort: Literal["none", "low"] | None = None
    sampling: dict[str, float] = field(default_factory=dict)
    name: str | None = None


def parameters_in(name: str) -> int | None:
    sizes = (
        float(billions.replace("_", ".")) * 1e9 if billions else float(millions) * 1e6
        for billions, millions in _SIZE.findall(name)
    )
    return round(max(sizes, default=0)) or None


def traits_of(name: str, facts: Facts) -> Traits:
    name = facts.name or name
    parameters = facts.parameters or parameters_in(name)
    few = parameters is not None and parameters < SMALL_PARAMETERS
    small = few or (facts.context is not None and facts.context < SMALL_CONTEXT)
    # A small model's thinking is turned off, where the server and the model allow it.
    thinker = _THINKER if facts.server in ("hosted", "unknown") else _ALWAYS_THINKS
    thinks = not small or facts.least_effort == "low" or thinker.search(name)
    allowance = REASONING_TOKENS if thinks else 0
    if facts.server == "hosted" and not small:
        allowance = 0 if _NEVER_THINKS.search(name) else HOSTED_REASONING_TOKENS
    # Each of these servers' slots has its own cache: seats side by side would each read the prefix.
    one_cache = facts.server in ("llama.cpp", "ollama")
    traits = Traits(
        name=name,
        tools=facts.tools and not small,
        small=small,
        context=facts.context,
        slots=1 if one_cache else None,
        reasoning_tokens=allowance,
        timeout=SLOW_SECONDS if one_cache else 600,
    )
    advice = {"more_room": "Start Ollama with a larger OLLAMA_CONTEXT_LENGTH"}
    return traits.model_copy(update=advice) if facts.server == "ollama" else traits


def dig(value: Any, *path: str) -> Any:
    for name in path:
        value = value.get(name) if isinstance(value, dict) else None
    return value


def _count(value: Any) -> int | None:
    return value if type(value) is int and value > 0 else None


def _items(value: Any) -> list[Any]:
    return value if isinstance(value, list) else []


async def ask(
    client: "httpx2.AsyncClient", url: str, body: Any = None, seconds: float = PROBE_SECONDS
) -> Any:
    import httpx2

    try:
        async with asyncio.timeout(seconds):
            reply = await client.request("POST" if body else "GET", url, json=body)
        return reply.json() if reply.is_success else None
    except (httpx2.HTTPError, Fault, TimeoutError, ValueError, RecursionError):
        return None


async def probe(client: "httpx2.AsyncClient", endpoint: Endpoint, name: str) -> Facts:
    listing, props, running = await asyncio.gather(
        ask(client, f"{endpoint.url}/models"),
        ask(client, f"{endpoint.root}/props"),
        ask(client, f"{endpoint.root}/api/ps"),
    )
    models = _items(dig(listing, "data"))
    entry = next((model for model in models if dig(model, "id") == name), None)
    if dig(props, "default_generation_settings"):
        return _llama_cpp(props, entry or (models[0] if len(models) == 1 else None))
    if isinstance(running, dict) and "models" in running:
        return await probe_ollama(client, endpoint, name)
    if context := _count(dig(entry, "max_model_len")):
        size = parameters_in(str(dig(entry, "root")))
        return Facts(server="vllm", context=context, parameters=size)
    return Facts(context=_count(dig(entry, "context_length") or dig(entry, "context_window")))


def _llama_cpp(props: Any, entry: Any) -> Facts:
    """llama-server answers to any name, so the report takes the name of what it has loaded."""
    served = dig(entry, "id")
    return Facts(
        server="llama.cpp",
        context=_count(dig(props, "default_generation_settings", "n_ctx")),
        parameters=_count(dig(entry, "meta", "n_params")),
        tools=dig(props, "chat_template_caps", "supports_tool_calls") is not False,
        name=_file_name(served) if isinstance(served, str) else None,
    )


def _file_name(served: str) -> str:
    return re.split(r"[/\\]", served)[-1][:-5] if served.endswith(".gguf") else served


async def probe_ollama(client: "httpx2.AsyncClient", endpoint: Endpoint, name: str) -> Facts:
    """Ollama picks a context size on loading a model, far below what the model was trained for."""

    async def loaded_context() -> int | None:
        for model in _items(dig(await ask(client, f"{endpoint.root}/api/ps"), "models")):
            if dig(model, "name") in (name, f"{name}:latest"):
                return _count(dig(model, "context_length"))
        return None

    shown = await ask(client, f"{endpoint.root}/api/show", {"model": name}, seconds=10)
    info = dig(shown, "model_info")
    family, modelfile = dig(info, "general.architecture"), str(dig(shown, "parameters"))
    trained = _count(dig(info, f"{family}.context_length"))
    if dig(shown, "remote_host"):
        context = trained
    else:
        if shown:
            # Also when it is loaded: another client may have asked for a size that we won't get.
            await ask(client, f"{endpoint.root}/api/generate", {"model": name}, LOAD_SECONDS)
        fixed = re.search(r"num_ctx\s+(\d+)", modelfile)
        context = await loaded_context() or (int(fixed[1]) if fixed else OLLAMA_CONTEXT)
        context = min(context, trained or context)
    able = _items(dig(shown, "capabilities"))
    always = _ALWAYS_THINKS.search(f"{family} {name}")
    # Its OpenAI route sets both to 1 unless they are given, whatever the model's makers chose.
    sampling = re.findall(r"(temperature|top_p)\s+(\d+(?:\.\d+)?)", modelfile)
    return Facts(
        server="ollama",
        context=context,
        parameters=_count(dig(info, "general.parameter_count")),
        tools=not able or "tools" in able,
        least_effort=None if "thinking" not in able else "low" if always else "none",
        sampling={setting: float(value) for setting, value in sampling},
    )
