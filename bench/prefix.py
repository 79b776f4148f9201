"""What llama.cpp's prompt cache saves a pick on the embedded model, by its own counters."""

import time
from pathlib import Path
from typing import Any
from unittest import mock

import moot
from bench.figures import table
from moot.backends.formats import chat as chat_format
from moot.errors import MootError

COLUMNS = ("Cache", "Requests", "Prompt tokens", "From the cache", "Written", "Seconds")
EXAMPLES = Path(__file__).parents[1] / "examples"


def _run(model: str, *, cache: bool) -> tuple[float, list[object]]:
    """The server starts cold, and decodes greedily so that both runs write about as much."""
    write = chat_format.write

    def fixed(*arguments: Any) -> dict[str, Any]:
        return write(*arguments) | {"cache_prompt": cache, "temperature": 0}

    start = time.monotonic()
    with mock.patch.object(chat_format, "write", fixed):
        result = moot.pick(
            brief=EXAMPLES / "idempotency.toml", repo=EXAMPLES / "tillbox", model=model, seed=1
        )
    seconds, usage = time.monotonic() - start, result.usage
    if result.error or not usage.input_tokens:
        raise MootError(result.error.message if result.error else f"{model} counts no tokens.")
    return seconds, [
        *("on" if cache else "off", usage.requests, f"{usage.input_tokens:,}"),
        *(f"{(usage.cached_tokens or 0) / usage.input_tokens:.0%}", usage.output_tokens),
        f"{seconds:.1f}",
    ]


def measure(model: str) -> str:
    (on, with_it), (off, without) = (_run(model, cache=cache) for cache in (True, False))
    ratio = f"One run each of {model}. With the cache it takes {on / off:.2f} of the time."
    return f"{table(COLUMNS, [with_it, without])}\n\n{ratio}"
