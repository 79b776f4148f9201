"""The default back end: a small model that runs on this machine, inside this process."""

import asyncio
import threading
from collections.abc import Callable
from concurrent.futures import Future
from pathlib import Path
from typing import TypeVar

from moot.backends import engine
from moot.backends.chat import Chat
from moot.backends.endpoint import Endpoint
from moot.backends.probe import SLOW_SECONDS, Facts
from moot.backends.types import Request, Response, Traits
from moot.backends.weights import HubModel, Refused, Source, Store, name_of
from moot.brief import Notice

DEFAULT = HubModel("Qwen/Qwen3-4B-GGUF", "Q4_K_M")
FALLBACK = HubModel("HuggingFaceTB/SmolLM2-1.7B-Instruct")
FELL_BACK = Notice(
    code="fallback-model",
    message=f"The hub refused {DEFAULT.repo}, so the weaker {FALLBACK.repo} runs instead. "
    f"To ask again: --model local:{DEFAULT.name}",
)

T = TypeVar("T")


class Embedded:
    """With no `source`, the default model, or the fallback where the hub refuses that."""

    def __init__(self, source: Source | None, store: Store) -> None:
        self._source = source
        self._store = store
        self._engine: engine.Engine | None = None
        self._chat: Chat | None = None

    def expected(self) -> Traits:
        return self._traits(self._choice(), engine.CONTEXT)

    async def open(self) -> Traits:
        source, path = await _in_background(self._weights)
        loading = asyncio.ensure_future(asyncio.to_thread(engine.acquire, path))
        try:
            self._engine = loaded = await asyncio.shield(loading)
        except asyncio.CancelledError:
            engine.release(await loading)
            raise
        self._chat = Chat(
            name_of(source), Endpoint(loaded.url), key=loaded.key, cost=0, grammar=engine.grammar
        )
        await self._chat.open(Facts(server="llama.cpp", context=loaded.context))
        return self._traits(source, loaded.context)

    async def complete(self, request: Request) -> Response:
        assert self._chat, "open() comes first"
        return await self._chat.complete(request)

    def price(self, input_tokens: int, output_tokens: int) -> float | None:
        return 0

    async def close(self) -> None:
        loaded, self._engine = self._engine, None
        try:
            if self._chat:
                await self._chat.close()
        finally:
            if loaded:
                engine.release(loaded)

    @property
    def _refusal(self) -> Path:
        """Marks that the hub refused the default, so that later runs need no network."""
        return self._store.folder / "default-refused"

    def _choice(self) -> Source:
        if self._source:
            return self._source
        fell_back = self._refusal.exists() and self._store.ready(FALLBACK)
        return FALLBACK if fell_back and not self._store.ready(DEFAULT) else DEFAULT

    def _weights(self) -> tuple[Source, Path]:
        source = self._choice()
        if self._source is None and source == DEFAULT:
            try:
                return source, self._store.get(source)
            except Refused:
                self._refusal.touch()
                source = FALLBACK
        if self._source is None:
            self._store.say(FELL_BACK.message)
        return source, self._store.get(source)

    def _traits(self, source: Source, context: int) -> Traits:
        return Traits(
            name=name_of(source),
            tools=False,
            small=True,
            context=context,
            slots=1,
            timeout=SLOW_SECONDS,
            notices=(FELL_BACK,) if self._source is None and source == FALLBACK else (),
        )


async def _in_background(work: Callable[[], T]) -> T:
    """Like `asyncio.to_thread`, but Ctrl-C does not wait for a download to end."""
    future: Future[T] = Future()

    def run() -> None:
        if future.set_running_or_notify_cancel():
            try:
                future.set_result(work())
            except Exception as error:
                future.set_exception(error)

    threading.Thread(target=run, daemon=True).start()
    return await asyncio.wrap_future(future)
