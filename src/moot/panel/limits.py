"""What is held before each request: a slot, and room in the budget."""

import asyncio
import threading
from collections import deque
from collections.abc import AsyncIterator, Iterable
from concurrent.futures import Future
from contextlib import asynccontextmanager
from functools import cache

from moot.backends.types import Usage
from moot.errors import Stopped


class Slots:
    """A first-come semaphore that event loops in different threads can share."""

    def __init__(self, count: int) -> None:
        self._free = count
        self._queue: deque[Future[None]] = deque()
        self._lock = threading.Lock()

    async def __aenter__(self) -> None:
        with self._lock:
            if self._free:
                self._free -= 1
                return
            turn: Future[None] = Future()
            self._queue.append(turn)
        try:
            await asyncio.wrap_future(turn)
        except asyncio.CancelledError:
            if not turn.cancel():
                await self.__aexit__()
            raise

    async def __aexit__(self, *_: object) -> None:
        with self._lock:
            while self._queue:
                turn = self._queue.popleft()
                if turn.set_running_or_notify_cancel():
                    turn.set_result(None)
                    return
            self._free += 1


@cache
def slots_for(endpoint: str, count: int) -> Slots:
    """All runs of a process share an endpoint's slots, so many runs don't flood one server."""
    return Slots(count)


def total(usages: Iterable[Usage]) -> Usage:
    """A figure is unknown if any request's share of it is."""
    made = [usage for usage in usages if usage.requests]
    columns = {name: [getattr(usage, name) for usage in made] for name in Usage.model_fields}
    known = {name: sum(parts) for name, parts in columns.items() if parts and None not in parts}
    if "cost" in known:
        # Replies arrive in any order, and float addition must not show it.
        known["cost"] = round(sum(sorted(columns["cost"])), 9)
    return Usage(**known)


class Budget:
    """Dollars for priced models, tokens for unpriced ones.

    Each request reserves the most that it could use. One that doesn't fit waits for those in
    flight, which mostly use less, and stops the run only when it still doesn't.
    """

    def __init__(self, dollars: float | None, tokens: int) -> None:
        self._limit = {"dollars": float("inf") if dollars is None else dollars, "tokens": tokens}
        self._spent = {"dollars": 0.0, "tokens": 0.0}
        self._held: list[tuple[str, float]] = []
        self._settled = asyncio.Condition()

    def spend(self, dollars: float, tokens: int) -> None:
        self._spent["dollars"] += dollars
        self._spent["tokens"] += tokens

    @asynccontextmanager
    async def holding(self, dollars: float | None, tokens: int) -> AsyncIterator[None]:
        hold = ("tokens", tokens) if dollars is None else ("dollars", dollars)
        async with self._settled:
            await self._settled.wait_for(lambda: self._fits(*hold) or not self._held)
            if not self._fits(*hold):
                raise self._exhausted(*hold)
            self._held.append(hold)
        try:
            yield
        finally:
            self._held.remove(hold)
            async with self._settled:
                self._settled.notify_all()

    def _fits(self, unit: str, amount: float) -> bool:
        held = sum(size for kind, size in self._held if kind == unit)
        return self._spent[unit] + held + amount <= self._limit[unit]

    def _exhausted(self, unit: str, amount: float) -> Stopped:
        spent, limit = self._spent[unit], self._limit[unit]
        if unit == "dollars":
            message = (
                f"${spent:.2f} of the ${limit:g} budget is spent, and the next request could cost "
                f"${amount:.2f}. Give resume a larger --budget."
            )
        else:
            message = (
                f"{spent:,.0f} of the {limit:,} tokens allowed to an unpriced model are used, and "
                f"the next request could take {amount:,.0f}. Give resume a larger --token-limit."
            )
        return Stopped(message, code="budget")
