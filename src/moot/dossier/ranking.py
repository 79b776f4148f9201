"""From a brief to chunks in order of relevance: by its words, its names and what stands near."""

import heapq
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass
from posixpath import basename, splitext

from moot.dossier.chunks import Chunk
from moot.dossier.index import Index, Scores, top
from moot.dossier.query import Query, key
from moot.dossier.shortlist import shortlist
from moot.patterns import lazy
from moot.redact.snapshot import Snapshot
from moot.repo import file_types

FLOOR = 0.003
LANE = 600
MOST_NAMESAKES = 4
SEEDS = 14

# What a chunk gains, as a share of the best score.
CONTEXT = 0.7
NAMED = 0.6
NAMED_FILE = 0.25
NEIGHBOUR = 0.4
BEST_FOR_A_WORD = (0.3, 0.2, 0.13)

# A word that names nothing in the code is often mere phrasing, however rare it is there.
PHRASING = 0.5
# A docstring matches the brief's words well, but the code under it says what happens.
DOCSTRING = 0.4
SETTINGS = 1.5
# So do a service's pages, which are written in its users' words.
PAGES = 0.4

_SETTINGS = lazy(r"(settings|config|defaults?|schema|constants|conf)s?(\.\w+$|/)")
_PAGES = lazy(r"\.(x?html?|jinja2?|hbs|erb|twig)\b|(^|/)static/")
IMPORT = lazy(r"^[ \t]*+(?:from|import|use|using|#include)\b|\brequire\(", re.M)


@dataclass(frozen=True)
class Ranking:
    """`lanes` has the shared query's chunks, then each option's, best first.

    `by_file` has all the chunks of every indexed file, best first.
    """

    lanes: list[list[Chunk]]
    by_file: dict[str, list[Chunk]]


def rank(
    snapshot: Snapshot,
    asked: Sequence[Query],
    given: Mapping[str, str],
    pinned: set[str],
    lines: int,
    *,
    search: bool,
) -> Ranking:
    """`given` are texts to index whatever they hold, and without `search` there are no others.

    `lines` is the most in a chunk.
    """
    named = [named_files(query, snapshot.paths()) for query in asked]
    with closing(Index(lines)) as index:
        index.add(given.items())
        if search:
            index.add(snapshot.unmasked(sorted({*shortlist(snapshot, asked)}.union(*named))))
        lanes = _lanes(index, asked, named, pinned)
    best = [max(lane.get(number, 0) for lane in lanes) for number in range(len(index.chunks))]
    by_file = {
        path: [index.chunks[n] for n in sorted(numbers, key=lambda n: -best[n])]
        for path, numbers in index.files.items()
    }
    return Ranking([_ordered(index.chunks, lane) for lane in lanes], by_file)


def named_files(query: Query, paths: Sequence[str]) -> list[str]:
    """By path, by file name, or as a dotted module."""
    found = []
    for name in (name for name in query.names if "." in name or "/" in name):
        file, module = f"/{name}", "/" + name.replace(".", "/")
        last = basename(module)
        rooted = (f"/{path}" for path in paths if last in path)
        same = [p[1:] for p in rooted if p.endswith(file) or splitext(p)[0].endswith(module)]
        same.sort(key=lambda path: (-file_types.weight(path), len(path)))
        found += same[:MOST_NAMESAKES]
    return found


def _lanes(
    index: Index, asked: Sequence[Query], named: Sequence[Sequence[str]], pinned: set[str]
) -> list[Scores]:
    """For each query, how well each chunk answers it, from 0 to 1."""
    wanted = pinned.union(*named)
    weights = {
        path: (1.0 if path in wanted else file_types.weight(path))
        * (SETTINGS if _SETTINGS.search(path) else 1)
        * (PAGES if _PAGES.search(path) and path not in wanted else 1)
        for path in index.files
    }
    worth = [weights[chunk.path] * _substance(chunk) for chunk in index.chunks]
    lanes: list[Scores] = []
    for query, paths in zip(asked, named, strict=True):
        scores = _by_words(index, query, worth)
        for number, gain in _by_symbols(index, query):
            scores[number] += gain * worth[number]
        for path in sorted({*paths, *(() if lanes else pinned)} & index.files.keys()):
            for number in index.files[path]:
                scores[number] += NAMED_FILE * worth[number]
        if lanes:
            # An option's words count most where the question's are too.
            for number in scores:
                scores[number] *= 0.65 + 0.7 * lanes[0].get(number, 0) ** 0.5
            for number, score in lanes[0].items():
                scores[number] += CONTEXT * score
        lanes.append(_scaled(scores))
    return [_with_neighbours(index, _by_file(index, scores)) for scores in lanes]


def _with_neighbours(index: Index, scores: Scores) -> Scores:
    """The rest of a best hit's definition, and what stands beside it, may use none of the words."""
    gains: Scores = defaultdict(float)
    for seed in top(scores, SEEDS):
        hit = index.chunks[seed]
        for number in index.files[hit.path]:
            apart = abs(number - seed)
            within = hit.inside and index.chunks[number].inside[: len(hit.inside)] == hit.inside
            share = apart**-0.5 if apart and within else (apart == 1) / 2
            gains[number] = max(gains[number], scores[seed] * NEIGHBOUR * share)
    return {number: scores.get(number, 0) + gains[number] for number in sorted({*scores, *gains})}


def _by_file(index: Index, scores: Scores) -> Scores:
    """A hit counts for more in a file that has other good hits than alone."""
    strength = {}
    for path, numbers in index.files.items():
        best = heapq.nlargest(6, (scores.get(number, 0) for number in numbers))
        strength[path] = sum(score * 0.7**place for place, score in enumerate(best))
    return _scaled({n: s * strength[index.chunks[n].path] ** 0.5 for n, s in scores.items()})


def _substance(chunk: Chunk) -> float:
    """Defaults and limits often decide. Imports match many words, and decide little."""
    lines = chunk.text.count("\n") + 1
    if len(chunk.text) > 400 * lines:
        return 0.1
    exported = chunk.text.count('",\n') if "__all__" in chunk.text else 0
    listed = min((len(IMPORT.findall(chunk.text)) + exported) / lines, 1)
    return (1 - 0.6 * listed) * (1.15 if chunk.has_values else min(0.6 + lines / 12, 1))


def _by_words(index: Index, query: Query, worth: Sequence[float]) -> Scores:
    """BM25, and a gain for the best few on each word, so that one topic cannot take all."""
    total: Scores = defaultdict(float)
    leaders = []
    for term, weight in query.terms.items():
        if " " not in term and not index.names_code(term):
            weight *= PHRASING
        found = {n: weight * score * worth[n] for n, score in index.matches(term).items()}
        for number, score in found.items():
            total[number] += score
        if " " not in term:
            best = zip(top(found, len(BEST_FOR_A_WORD)), BEST_FOR_A_WORD, strict=False)
            leaders += [(number, found[number], gain) for number, gain in best]
    scores = _scaled(total)
    strongest = max((score for _, score, _ in leaders), default=0) or 1
    gains: Scores = {}
    for number, score, gain in leaders:
        gains[number] = max(gains.get(number, 0), gain * score / strongest)
    for number, gain in gains.items():
        scores[number] += gain
    return scores


def _by_symbols(index: Index, query: Query) -> Iterator[tuple[int, float]]:
    """Where the symbols that the brief names are defined. `Client.send` prefers Client's."""
    for name in query.names:
        *owners, last = map(key, name.split("."))
        numbers = index.definers.get(last, [])
        owned = [n for n in numbers if set(owners) & set(map(key, index.chunks[n].inside))]
        owner = index.definers.get(owners[-1], []) if owners else []
        for group, gain in ((owned or numbers, NAMED), (owner, NAMED / 3)):
            places = len({(index.chunks[n].path, index.chunks[n].inside) for n in group})
            yield from ((n, gain / places**0.5) for n in group)


def _ordered(chunks: Sequence[Chunk], scores: Scores) -> list[Chunk]:
    """Best first, where a short chunk is a bargain and a near copy of a better one is not."""
    seen: set[str] = set()
    value = {}
    for number in top(scores, LANE):
        if scores[number] > FLOOR:
            text = chunks[number].text
            lines = {line.strip() for line in text.split("\n")} - {""}
            fresh = sum(map(len, lines - seen)) / sum(map(len, lines))
            seen |= lines
            value[number] = scores[number] * (0.3 + 0.7 * fresh) / (len(text) + 200) ** 0.25
            value[number] *= DOCSTRING if chunks[number].is_doc else 1
    return [chunks[number] for number in top(value, LANE)]


def _scaled(scores: Scores) -> Scores:
    best = max(scores.values(), default=0) or 1
    return defaultdict(float, {number: score / best for number, score in scores.items()})
