"""The default back end: a small model that runs on this machine, inside this process."""

import asyncio
import re
import threading
from collections.abc import Callable
from concurrent.futures import Future
from pathlib import Path
from typing import TypeVar

from moot.backends import engine
from moot.backends.chat import Chat
from moot.backends.endpoint import Endpoint
from moot.backends.formats.base import Body
from moot.backends.probe import SLOW_SECONDS, Facts
from moot.backends.types import Request, Traits
from moot.backends.weights import HubModel, Refused, Source, Store, name_of
from moot.brief import Notice

DEFAULT = HubModel("Qwen/Qwen3-4B-GGUF", "Q4_K_M")
FALLBACK = HubModel("HuggingFaceTB/SmolLM2-1.7B-Instruct")
FELL_BACK = Notice(
    code="fallback-model",
    message=f"The hub refused {DEFAULT.repo}, so the weaker {FALLBACK.repo} runs instead. "
    f"To ask again: --model local:{DEFAULT.name}",
)
# From its model card, for replies without thinking. On llama.cpp's defaults it can loop.
QWEN3 = {"temperature": 0.7, "top_p": 0.8, "top_k": 20, "min_p": 0, "presence_penalty": 1.5}

T = TypeVar("T")


class Embedded(Chat):
    """With no `source`, the default model, or the fallback where the hub refuses that."""

    def __init__(self, source: Source | None, store: Store) -> None:
        super().__init__("local", "", Endpoint(""))
        self._source = source
        self._store = store
        self._engine: engine.Engine | None = None

    def expected(self) -> Traits:
        source = self._choice()
        return Traits(
            name=name_of(source),
            tools=False,
            small=True,
            context=self._facts.context or engine.CONTEXT,
            slots=1,
            timeout=SLOW_SECONDS,
            notices=(FELL_BACK,) if self._source is None and source == FALLBACK else (),
        )

    async def open(self) -> Traits:
        engine.library()  # Before gigabytes are downloaded for it.
        source, path = await _in_background(self._weights)
        loading = asyncio.ensure_future(asyncio.to_thread(engine.acquire, path))
        try:
            self._engine = loaded = await asyncio.shield(loading)
        except asyncio.CancelledError:
            engine.release(await loading)
            raise
        self._name, self._endpoint = name_of(source), Endpoint(loaded.url, secret=loaded.key)
        sampling = QWEN3 if re.search(r"qwen-?3", self._name, re.IGNORECASE) else {}
        self._facts = Facts("llama.cpp", context=loaded.context, sampling=sampling)
        return await super().open()

    async def close(self) -> None:
        loaded, self._engine = self._engine, None
        try:
            await super().close()
        finally:
            if loaded:
                engine.release(loaded)

    def _tuned(self, body: Body, request: Request) -> Body:
        if body.pop("response_format", None):
            body["grammar"] = engine.grammar(request.reply_schema)
        return super()._tuned(body, request)

    @property
    def _refusal(self) -> Path:
        """Marks that the hub refused the default, so that later runs need no network."""
        return self._store.folder / "default-refused"

    def _choice(self) -> Source:
        if self._source:
            return self._source
        fell_back = engine.installed() and self._refusal.exists() and self._store.ready(FALLBACK)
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
