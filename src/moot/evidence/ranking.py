"""From a brief to chunks in order of relevance: by its words, then by what the best hits use."""

import heapq
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass
from posixpath import basename, splitext
from typing import Any

from moot.brief import Brief
from moot.evidence import kinds
from moot.evidence.chunks import Chunk
from moot.evidence.index import Index, Scores, identifiers
from moot.evidence.query import Query, key, queries
from moot.evidence.shortlist import definers, shortlist
from moot.evidence.snapshot import Snapshot

SEEDS = 8
MOST_DEFINERS = 6
MOST_USERS = 14
MOST_NAMESAKES = 4
FLOOR = 0.02

# What a chunk gains, as a share of the best score or of the score of the hit that leads to it.
CONTEXT = 0.5
NAMED = 0.6
NAMED_FILE = 0.25
SAME_FILE = 0.12
DEFINITION = 0.5
USE = 0.3
NEIGHBOUR = 0.3
IMPORTED = 0.08

_IMPORT = re.compile(
    r"^[ \t]*(?:from|import|use|using|require\w*|#include|mod)\b.*|\b(?:from |require\()[\"'].*",
    re.M,
)
_COMMENT = re.compile(r'"""[^"]*"""|(?:^|[ \t])(?:#|//|\*) .*', re.M)
_CODE_SHAPED = re.compile(r"_|.[A-Z]")


@dataclass(frozen=True)
class Ranking:
    """`lanes` has the shared query's chunks, then each option's, best first.

    `by_file` has all the chunks of every indexed file, best first.
    """

    lanes: list[list[Chunk]]
    by_file: dict[str, list[Chunk]]


def rank(
    snapshot: Snapshot, brief: Brief[Any], given: Mapping[str, str], pinned: set[str], lines: int
) -> Ranking:
    """`given` are texts to index whatever they hold. `lines` is the most in a chunk."""
    asked = queries(brief)
    named = [_named_files(query, snapshot.paths()) for query in asked]
    with closing(Index(lines)) as index:
        index.add(given.items())
        index.add(snapshot.unmasked(sorted({*shortlist(snapshot, asked)}.union(*named))))
        direct = _direct(index, asked, named, pinned)
        if not index.files.keys() >= snapshot.state.files.keys():
            index.add(snapshot.unmasked(_further_files(snapshot, index, direct)))
            direct = _direct(index, asked, named, pinned)
        links = _Links(index)
        lanes = [links.spread(scores) for scores in direct]
    best = [max(lane.get(number, 0) for lane in lanes) for number in range(len(index.chunks))]
    by_file = {
        path: [index.chunks[n] for n in sorted(numbers, key=lambda n: -best[n])]
        for path, numbers in index.files.items()
    }
    ordered = [
        [index.chunks[n] for n in _top(lane, len(lane)) if lane[n] > FLOOR] for lane in lanes
    ]
    return Ranking(ordered, by_file)


def _named_files(query: Query, paths: Sequence[str]) -> list[str]:
    """By path, by file name, or as a dotted module."""
    found = []
    for name in (name for name in query.names if "." in name or "/" in name):
        file, module = f"/{name}", "/" + name.replace(".", "/")
        last = basename(module)
        same = [
            path
            for path in paths
            if last in path
            and (f"/{path}".endswith(file) or splitext(f"/{path}")[0].endswith(module))
        ]
        found += sorted(same, key=lambda path: (-kinds.weight(path), len(path)))[:MOST_NAMESAKES]
    return found


def _direct(
    index: Index, asked: Sequence[Query], named: Sequence[Sequence[str]], pinned: set[str]
) -> list[Scores]:
    """For each query, how well each chunk answers it, from 0 to 1."""
    wanted = pinned.union(*named)
    weights = {path: 1.0 if path in wanted else kinds.weight(path) for path in index.files}
    worth = [weights[chunk.path] * _substance(chunk) for chunk in index.chunks]
    lanes: list[Scores] = []
    for query, paths in zip(asked, named, strict=True):
        scores = _scaled({n: score * worth[n] for n, score in index.scores(query).items()})
        for number, gain in _named_chunks(index, query):
            scores[number] += gain * worth[number]
        for path in sorted({*paths, *(() if lanes else pinned)} & index.files.keys()):
            for number in index.files[path]:
                scores[number] += NAMED_FILE * worth[number]
        for number, score in lanes[0].items() if lanes else ():
            scores[number] += CONTEXT * score
        lanes.append(_scaled(scores))
    return lanes


def _substance(chunk: Chunk) -> float:
    """Lists of imports and one-liners match many words for their size, and decide little."""
    lines = chunk.text.count("\n") + 1
    if len(chunk.text) > 400 * lines:
        return 0.1
    listed = len(_IMPORT.findall(chunk.text)) + chunk.text.count('",\n') * ("__all__" in chunk.text)
    return (1 - 0.6 * min(listed / lines, 1)) * min(0.6 + lines / 12, 1)


def _named_chunks(index: Index, query: Query) -> Iterator[tuple[int, float]]:
    """Where the symbols that the brief names are defined. `Client.send` prefers Client's."""
    for name in query.names:
        *owners, last = map(key, name.split("."))
        numbers = index.definers.get(last, [])
        owned = [n for n in numbers if set(owners) & set(map(key, index.chunks[n].inside))]
        for group in (owned or numbers, index.definers.get(owners[-1], []) if owners else []):
            places = len({(index.chunks[n].path, index.chunks[n].inside) for n in group})
            yield from (
                (n, NAMED / places**0.5 / (1 if group is numbers or group is owned else 3))
                for n in group
            )


def _further_files(snapshot: Snapshot, index: Index, lanes: Sequence[Scores]) -> list[str]:
    seeds = [index.chunks[n] for lane in lanes for n in _top(lane, SEEDS)]
    used = {name for seed in seeds for name in _mentions(seed) if _CODE_SHAPED.search(name)}
    near = sorted({seed.path for seed in seeds})
    imported = {name for path in near for name in _imports(index, path)}
    names = {n for n in used if key(n) not in index.definers} | {
        d for s in seeds for d in s.defines
    }
    return definers(snapshot, sorted(names | imported), near, set(index.files)) if seeds else []


def _mentions(chunk: Chunk) -> list[str]:
    """Any name in code. In prose and comments, only what is written like one."""
    code = set() if kinds.is_prose(chunk.path) else set(identifiers(_COMMENT.sub("", chunk.text)))
    return [name for name in identifiers(chunk.text) if name in code or _CODE_SHAPED.search(name)]


def _imports(index: Index, path: str) -> list[str]:
    head = "\n".join(index.chunks[number].text for number in index.files[path][:6])
    return identifiers(" ".join(_IMPORT.findall(head)))


class _Links:
    """Passes a hit's score on to what it uses, what uses it, and what stands beside it."""

    def __init__(self, index: Index) -> None:
        self.index = index
        self.weights = {path: kinds.weight(path) for path in index.files}
        self.by_stem = defaultdict(list)
        for path in index.files:
            self.by_stem[splitext(basename(path))[0]].append(path)
        self._known: dict[int, Scores] = {}

    def spread(self, direct: Scores) -> Scores:
        first = self._gains(direct, _top(direct, SEEDS))
        second = self._gains(first, _top(first, SEEDS))
        total: Scores = defaultdict(float, direct)
        for gains in (first, second):
            for number, gain in gains.items():
                # A link counts for more when the brief's own words point the same way.
                total[number] += gain * (0.7 + direct.get(number, 0))
        for numbers in self.index.files.values():
            if top := max((direct.get(number, 0) for number in numbers), default=0):
                for number in numbers:
                    total[number] += SAME_FILE * top * top
        return total

    def _gains(self, scores: Scores, seeds: Sequence[int]) -> Scores:
        """The strongest link in full and the others in part, or a common helper would beat all."""
        offers = defaultdict(list)
        for seed in seeds:
            for number, strength in self._from(seed).items():
                offers[number].append(scores[seed] * strength)
        return {n: max(gains) + 0.15 * (sum(gains) - max(gains)) for n, gains in offers.items()}

    def _from(self, seed: int) -> Scores:
        if seed not in self._known:
            links: Scores = {}
            for number, strength in self._candidates(seed):
                path = self.index.chunks[number].path
                same = path == self.index.chunks[seed].path
                links[number] = max(links.get(number, 0), strength * (same or self.weights[path]))
            links.pop(seed, None)
            self._known[seed] = links
        return self._known[seed]

    def _candidates(self, seed: int) -> Iterator[tuple[int, float]]:
        index, chunk = self.index, self.index.chunks[seed]
        imported = [
            p
            for name in _imports(index, chunk.path)
            for p in self.by_stem.get(name, ())[:MOST_NAMESAKES]
        ]
        yield from ((number, IMPORTED) for path in imported for number in index.files[path])
        for name in _mentions(chunk):
            yield from self._definitions(name, {chunk.path, *imported})
        for name in chunk.defines[:20]:
            users = [n for n in index.users(name) if self.weights[index.chunks[n].path] > 0.6]
            if len(users) <= MOST_USERS:
                yield from ((n, USE * min(1, 2 / len(users) ** 0.5)) for n in users)
        for number in index.files[chunk.path]:
            other = index.chunks[number]
            if chunk.inside and other.inside[: len(chunk.inside)] == chunk.inside:
                yield number, NEIGHBOUR * 1.4 / abs(number - seed or 1) ** 0.4
            elif abs(number - seed) == 1:
                yield number, NEIGHBOUR / 2

    def _definitions(self, name: str, close: set[str]) -> Iterator[tuple[int, float]]:
        chunks = self.index.chunks
        numbers = self.index.definers.get(key(name), [])
        if not _CODE_SHAPED.search(name):
            numbers = [n for n in numbers if name in chunks[n].defines]
        numbers = [n for n in numbers if self.weights[chunks[n].path] > 0.4]
        places = Counter((chunks[n].path, chunks[n].inside) for n in numbers)
        if len(places) > MOST_DEFINERS:
            numbers = [n for n in numbers if chunks[n].path in close]
            places = Counter((chunks[n].path, chunks[n].inside) for n in numbers)
        if len(places) <= MOST_DEFINERS:
            for number in numbers:
                pieces = places[chunks[number].path, chunks[number].inside]
                sure = 1 if _CODE_SHAPED.search(name) else 0.7
                yield number, DEFINITION * sure / len(places) ** 0.5 / pieces**0.2


def _scaled(scores: Scores) -> Scores:
    top = max(scores.values(), default=0) or 1
    return defaultdict(float, {number: score / top for number, score in scores.items()})


def _top(scores: Scores, count: int) -> list[int]:
    return heapq.nsmallest(count, scores, key=lambda number: (-scores[number], number))
