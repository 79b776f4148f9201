import time
from collections.abc import Callable, Hashable
from typing import Any


class TTLCache:
    """Remembers values for a while, in a dict."""

    def __init__(self, seconds: float) -> None:
        self._seconds = seconds
        self._entries: dict[Hashable, tuple[float, Any]] = {}

    def get_or_set(self, key: Hashable, make: Callable[[], Any]) -> Any:
        expires, value = self._entries.get(key, (0, None))
        if expires < time.monotonic():
            value = make()
            self._entries[key] = (time.monotonic() + self._seconds, value)
        return value
