"""An append-only file of keyed entries. The first value of a key is its value for good."""

import json
import os
import threading
import zlib
from collections.abc import Callable, Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any, TypeVar

from pydantic import BaseModel

from moot.errors import MootError, Stopped
from moot.files import unwritable

M = TypeVar("M", bound=BaseModel)
V = TypeVar("V")

FORMAT = 2
"""Of all that a run stores. Each line has its own, since a run may go on under a later moot."""

Upgrade = Callable[[Mapping[str, Any], str, Any], Iterable[tuple[str, Any]]]
"""From the entries so far and a line of format 1, to the entries that stand for that line."""


def _checksum(*parts: Any) -> str:
    return f"{zlib.crc32(json.dumps(parts).encode()):08x}"


def entry(key: str, value: Any) -> dict[str, Any]:
    return {"format": FORMAT, "key": key, "value": value, "sum": _checksum(FORMAT, key, value)}


def _intact(line: Any) -> bool:
    if not isinstance(line, dict) or not line.keys() >= {"key", "value", "sum"}:
        return False
    parts = (line[part] for part in ("format", "key", "value") if part in line)
    return bool(line["sum"] == _checksum(*parts))


class Journal(Mapping[str, Any]):
    """Safe for several threads and processes at once. With no path it lives in memory."""

    def __init__(self, path: Path | None = None, upgrade: Upgrade | None = None) -> None:
        self._path = path
        self._upgrade = upgrade
        self._values: dict[str, Any] = {}
        self._read_to = 0
        self._threads = threading.RLock()
        self.refresh()

    def refresh(self) -> None:
        """Take in what other processes have written."""
        with self._threads:
            if self._path:
                self._catch_up(self._path)

    @classmethod
    def of(cls, entries: Iterable[Any], upgrade: Upgrade) -> "Journal":
        journal = cls(None, upgrade)
        for number, line in enumerate(entries, 1):
            if not _intact(line):
                raise MootError(f"Entry {number} of the journal was altered.", code="damaged")
            journal._take(line)
        return journal

    def _take(self, line: dict[str, Any]) -> None:
        pair = line["key"], line["value"]
        upgrade = None if "format" in line else self._upgrade
        for key, value in upgrade(self, *pair) if upgrade else [pair]:
            self._values.setdefault(key, value)

    def __getitem__(self, key: str) -> Any:
        return self._values[key]

    def __iter__(self) -> Iterator[str]:
        return iter(list(self._values))

    def __len__(self) -> int:
        return len(self._values)

    def once(self, key: str, make: Callable[[], V]) -> V:
        """The JSON value under the key, made and kept if there is none."""
        value: V = self[key] if key in self else self.put(key, make())
        return value

    def model(self, key: str, kind: type[M], make: Callable[[], M]) -> M:
        return kind.model_validate(self.once(key, lambda: make().model_dump(mode="json")))

    def put(self, key: str, value: Any, *, paid: bool = False) -> Any:
        """Returns the value that the key now has. What was `paid` for is flushed to the disk."""
        with self._threads:
            if self._path and key not in self:
                try:
                    self._append(self._path, key, value, paid)
                except OSError as error:
                    raise Stopped(unwritable(error), code="disk") from error
            return self._values.setdefault(key, value)

    def _append(self, path: Path, key: str, value: Any, paid: bool) -> None:
        from filelock import FileLock

        with FileLock(path.with_suffix(".lock"), mode=0o600):
            self._catch_up(path)
            if key in self:
                return
            line = json.dumps(entry(key, value)).encode() + b"\n"
            with path.open("r+b") as file:
                file.truncate(self._read_to)
                file.seek(self._read_to)
                file.write(line)
                file.flush()
                if paid:
                    os.fsync(file.fileno())
            self._read_to += len(line)

    def _catch_up(self, path: Path) -> None:
        """Read what others appended. A torn last line is left for the next write to replace."""
        if not path.exists():
            raise MootError(f"The journal {path} is missing.", code="damaged")
        with path.open("rb") as file:
            file.seek(self._read_to)
            *lines, tail = file.read().split(b"\n")
        for number, raw in enumerate(lines, 1):
            try:
                line = json.loads(raw)
            except ValueError:
                if number == len(lines) and not tail:
                    return
                line = None
            if not _intact(line):
                message = f"Line {len(self) + 1} of {path} is damaged, or was altered."
                raise MootError(message, code="damaged")
            self._take(line)
            self._read_to += len(raw) + 1
