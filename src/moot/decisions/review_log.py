"""Which run each review item of a repository got, and in which pipeline run."""

import hashlib
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Literal

from pydantic import ValidationError

from moot.brief import Frozen
from moot.decisions.review_items import ReviewItem
from moot.errors import InputError, MootError, Stopped
from moot.files import held, home, write_text
from moot.run.store import Run, find
from moot.text import fold


class Entry(Frozen):
    """`debated` is false for a question that was turned away. `open` lasts until it is reported."""

    run: str
    pipeline: str
    debated: bool = True
    open: bool = True


class _Stored(Frozen):
    format: Literal[1] = 1
    entries: dict[str, Entry] = {}


def key_of(item: ReviewItem) -> str:
    """An item stays the same if it is renumbered or moved, or if its options are swapped."""
    words = [item.question, *sorted(fold(option.name) for option in item.options)]
    return hashlib.sha256(fold(" / ".join(words)).encode(errors="replace")).hexdigest()[:16]


class ReviewLog:
    def __init__(self, path: Path) -> None:
        self._path = path
        try:
            stored = _Stored.model_validate_json(path.read_bytes()) if path.exists() else _Stored()
        except ValidationError:
            raise MootError(f"{path} is damaged. Delete it.", code="damaged") from None
        self.entries = dict(stored.entries)

    def run(self, key: str) -> Run | None:
        """None if the item has had no run, or its run was deleted."""
        try:
            return find(self.entries[key].run) if key in self.entries else None
        except InputError:
            return None

    def debates(self, pipeline: str) -> int:
        return sum(e.debated for e in self.entries.values() if e.pipeline == pipeline)

    def put(self, key: str, entry: Entry | None) -> None:
        self.entries.pop(key, None)
        self.entries |= {key: entry} if entry else {}
        write_text(self._path, _Stored(entries=self.entries).model_dump_json(), private=True)


@contextmanager
def review_log(root: Path) -> Iterator[ReviewLog]:
    """One review at a time in a repository, so that two cannot share out the cap twice."""
    path = home() / "reviews" / f"{hashlib.sha256(os.fsencode(root)).hexdigest()[:16]}.json"
    home().mkdir(mode=0o700, parents=True, exist_ok=True)
    path.parent.mkdir(exist_ok=True)
    busy = Stopped(f"Another moot review is running in {root}. Wait for it to end.", code="busy")
    with held(path.with_suffix(".lock"), 0, busy):
        yield ReviewLog(path)
