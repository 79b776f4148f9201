"""Which files are worth indexing, when a repository is too large to index whole."""

import heapq
import math
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import chain
from typing import NamedTuple

from moot.dossier.query import Query
from moot.patterns import lazy
from moot.redact.snapshot import Snapshot
from moot.repo.file_types import weight

INDEX_BYTES = 1_600_000
"""A repository up to this size is indexed whole."""
BLOCK_BYTES = 1_500
SAMPLE_FILES = 200
SCAN_BYTES = 900_000_000
"""Bytes times words: a larger repository is scanned for fewer words, the rarest."""
FEWEST_WORDS = 8
LEAST_WEIGHT = 0.3
"""Lighter files, such as lock files and vendored code, are not even scanned."""

_ENDING = lazy(r"(?<=.{4})(ies|ied|ing|ions?|ed|es|e|s|y)$")


class _File(NamedTuple):
    """`blocks` has the words that each stretch of the file holds."""

    path: str
    size: int
    blocks: list[tuple[bytes, ...]]


def shortlist(snapshot: Snapshot, queries: Sequence[Query]) -> list[str]:
    """Every file of a small repository. Else those with the best passages for each query."""
    room, contents = INDEX_BYTES, snapshot.contents(snapshot.paths())
    if all((room := room - len(data) - 200) >= 0 for _, data in contents):
        return list(snapshot.paths())
    weights = {path: worth for path in snapshot.paths() if (worth := weight(path)) > LEAST_WEIGHT}
    paths = list(weights)
    needles = _needles(snapshot, paths, queries)
    files = list(_scan(snapshot, paths, sorted(set().union(*needles))))
    counts = Counter(needle for file in files for block in file.blocks for needle in block)
    blocks = sum(file.size // BLOCK_BYTES + 1 for file in files)

    def best(own: dict[bytes, float]) -> list[_File]:
        worth = {
            needle: math.log(1 + blocks / count)
            * (own.get(needle, 0) + 0.7 * needles[0].get(needle, 0))
            for needle, count in counts.items()
        }

        def score(file: _File) -> float:
            name = file.path.lower().encode()
            held = sorted(set().union(*file.blocks))
            passage = max(sum(map(worth.__getitem__, block)) for block in file.blocks)
            rest = sum(worth[needle] * (0.3 + (needle in name)) for needle in held)
            return float(
                (passage + rest) * weights[file.path] ** 0.5 / (1 + file.size / 10_000) ** 0.15
            )

        return heapq.nlargest(600, files, key=score)

    room, chosen = INDEX_BYTES, {}
    for file in chain.from_iterable(zip(*map(best, needles), strict=True)):
        if file.path not in chosen and file.size <= room:
            chosen[file.path] = file
            room -= file.size + 200
    return list(chosen)


def _needles(
    snapshot: Snapshot, paths: Sequence[str], queries: Sequence[Query]
) -> list[dict[bytes, float]]:
    """As many words for each query: those that a sample shows to be rare, but there."""
    words = [
        {
            _ENDING.sub("", t).encode(): w
            for t, w in query.terms.items()
            if " " not in t and len(t) > 2
        }
        | {re.split(r"[./]", n.lower())[-1].encode(): 1.5 for n in query.names if "_" in n}
        for query in queries
    ]
    step = max(len(paths) // SAMPLE_FILES, 1)
    sample = list(_scan(snapshot, paths[::step], sorted(set().union(*words))))
    counts = Counter(needle for file in sample for needle in set().union(*file.blocks))
    total = sum(file.size for file in sample) * step
    each = math.ceil(max(SCAN_BYTES / max(total, 1), FEWEST_WORDS) / (len(queries) + 1))
    # A word that the sample lacks is very rare or, more often, not in the code at all.
    ranked = [
        sorted(group, key=lambda w: (-group[w], counts[w] or 4, -len(w), w)) for group in words
    ]
    return [
        {word: words[at][word] for word in group[: each * (1 if at else 2)]}
        for at, group in enumerate(ranked)
    ]


def _scan(snapshot: Snapshot, paths: Sequence[str], needles: Sequence[bytes]) -> Iterator[_File]:
    for path, data in snapshot.contents(paths):
        if len(data) > 400 * (data.count(b"\n") + 10):
            continue
        # Dropping zero bytes makes UTF-16 searchable.
        lower = (path.encode() + b" " + data.replace(b"\0", b"")).lower()
        # Blocks overlap, so that no word is cut in two.
        blocks = (lower[at : at + BLOCK_BYTES + 40] for at in range(0, len(lower), BLOCK_BYTES))
        held = [found for block in blocks if (found := tuple(filter(block.__contains__, needles)))]
        if held:
            yield _File(path, len(data), held)
