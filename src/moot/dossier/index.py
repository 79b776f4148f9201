"""Chunks under SQLite's BM25, with who defines each name."""

import heapq
import sqlite3
from collections import defaultdict
from collections.abc import Iterable
from functools import cache

from moot.dossier.chunks import Chunk, chunks_of
from moot.dossier.query import key, spaced
from moot.repo.file_types import weight

Scores = dict[int, float]
"""By a chunk's place in `Index.chunks`."""

_TABLE = "CREATE VIRTUAL TABLE chunks USING fts5(name, path, body, tokenize='porter', content='')"
_NAMED = "SELECT rowid FROM chunks WHERE chunks MATCH ?"
_RANKED = "SELECT rowid, -bm25(chunks, 3.0, 0.7, 1.0) FROM chunks WHERE chunks MATCH ?"


class Index:
    def __init__(self, chunk_lines: int) -> None:
        self.chunks: list[Chunk] = []
        self.files: dict[str, range] = {}
        self.definers: dict[str, list[int]] = defaultdict(list)
        self._chunk_lines = chunk_lines
        self._found: dict[str, Scores] = {}
        self._database = sqlite3.connect(":memory:")
        self._database.execute(_TABLE)

    def close(self) -> None:
        self._database.close()

    def add(self, texts: Iterable[tuple[str, str]]) -> None:
        first = len(self.chunks)
        for path, text in texts:
            if path not in self.files:
                before = len(self.chunks)
                self.chunks += chunks_of(path, text, self._chunk_lines)
                self.files[path] = range(before, len(self.chunks))
        added = list(enumerate(self.chunks[first:], first))
        for number, chunk in added:
            for name in dict.fromkeys(map(key, chunk.defines)):
                self.definers[name].append(number)
        spaced_path = cache(spaced)
        self._database.executemany(
            "INSERT INTO chunks(rowid, name, path, body) VALUES (?, ?, ?, ?)",
            (
                (n, spaced(" ".join(c.inside)), spaced_path(c.path), spaced(c.text))
                for n, c in added
            ),
        )
        self._found.clear()

    def names_code(self, word: str) -> bool:
        """Whether the word is part of the name of something that the source defines."""
        found = self._database.execute(_NAMED, (f"name: {_quoted(word)}",))
        return any(weight(self.chunks[number].path) == 1 for (number,) in found)

    def matches(self, phrase: str) -> Scores:
        """BM25 for one word or phrase."""
        if phrase not in self._found:
            self._found[phrase] = dict(self._database.execute(_RANKED, (_quoted(phrase),)))
        return self._found[phrase]


def _quoted(phrase: str) -> str:
    return '"' + phrase.replace('"', " ") + '"'


def top(scores: Scores, count: int) -> list[int]:
    return heapq.nsmallest(count, scores, key=lambda number: (-scores[number], number))
