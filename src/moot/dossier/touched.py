"""For options that are code: the definitions that they change, their callers and their tests."""

import re
from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import islice
from posixpath import basename, commonpath, splitext
from typing import NamedTuple

from moot.dossier.chunks import Chunk, chunks_of
from moot.dossier.ranking import IMPORT, Ranking
from moot.patterns import lazy
from moot.redact.snapshot import Snapshot
from moot.repo.file_types import is_generated, is_prose, is_test, weight

Diffs = Mapping[str, str]
"""One candidate's unified diffs, by each file's path in the base."""

MOST_DEFINITIONS = 16
MOST_PIECES = 5
"""Of one definition: its start, and those nearest to the changes."""
SIGNATURE_LINES = 8
AROUND_A_CALL = 3
CALLERS, TESTS = 3, 2
FILES_TO_READ = 4

_HUNK = lazy(r"@@ -(\d+)(,0)?")


class _Definition(NamedTuple):
    """Code outside any definition has no `names`, and is told apart by its first `line`."""

    path: str
    names: tuple[str, ...]
    line: int


def around_changes(snapshot: Snapshot, candidates: Sequence[Diffs], lines: int) -> Ranking:
    """One lane, in an order that follows from the diffs alone. `lines` is the most in a chunk."""
    code = _Code(snapshot, lines)
    changed: dict[_Definition, set[int]] = defaultdict(set)
    touches: Counter[_Definition] = Counter()
    for diffs in candidates:
        found = [one for path, diff in diffs.items() for one in code.touched(path, diff)]
        touches.update({definition for definition, _ in found})
        for definition, line in found:
            changed[definition].add(line)
    order = sorted(touches, key=lambda d: (is_test(d.path), -touches[d], d))[:MOST_DEFINITIONS]
    most = max(touches.values(), default=0)
    main = [d for d in order if touches[d] * 2 >= most and not is_test(d.path)]
    lane: list[Chunk] = []
    for group in (main, [d for d in order if d not in main]):
        lane += (piece for d in group for piece in code.pieces(d, changed[d]))
        lane += (use for d in group if d.names and not is_test(d.path) for use in code.uses(d))
    return Ranking([lane] if lane else [], code.by_file)


def _changed_lines(diff: str) -> Iterator[tuple[int, str | None]]:
    """Each line that is removed. For a run of added lines, the line before it and its first."""
    at, adding = None, False
    for line in diff.split("\n"):
        if hunk := _HUNK.match(line):
            at, adding = int(hunk[1]) - (not hunk[2]), False
        elif at is None or line.startswith("\\"):
            continue
        elif not line.startswith("+"):
            at, adding = at + 1, line.startswith("-")
            yield from [(at, None)] * adding
        elif line[1:].strip() and not adding:
            adding = True
            yield at, line[1:]


def _indent(text: str) -> int:
    return len(text) - len(text.lstrip(" \t"))


class _Code:
    """Cuts a file into chunks only when it is needed, since a repository may have thousands."""

    def __init__(self, snapshot: Snapshot, lines: int) -> None:
        self._snapshot, self._lines = snapshot, lines
        self.by_file: dict[str, list[Chunk]] = {}
        self._sources: dict[str, dict[str, bytes]] = {}

    def _chunks(self, path: str) -> list[Chunk]:
        if path not in self.by_file:
            [(_, text)] = self._snapshot.unmasked([path])
            self.by_file[path] = list(chunks_of(path, text, self._lines))
        return self.by_file[path]

    def touched(self, path: str, diff: str) -> Iterator[tuple[_Definition, int]]:
        """A new file has nothing in the base to show, and prose needs no more than its diff."""
        if path not in self._snapshot.state.files or is_prose(path) or is_generated(path):
            return
        chunks = self._chunks(path)
        starts = [chunk.start for chunk in chunks]
        heads = {chunk.inside: chunk for chunk in reversed(chunks)}
        for line, added in _changed_lines(diff):
            if not (before := bisect_right(starts, line)):
                continue
            chunk = chunks[before - 1]
            if not chunk.inside:
                if not IMPORT.search(chunk.text):
                    yield _Definition(path, (), chunk.start), line
            # What is added after a definition, and no deeper, is a new one beside it.
            elif added is None or _indent(added) > _indent(heads[chunk.inside].text):
                yield _Definition(path, chunk.inside, 0), line

    def pieces(self, definition: _Definition, changed: set[int]) -> Iterator[Chunk]:
        def distance(chunk: Chunk) -> int:
            return min(max(chunk.start - line, line - chunk.end, 0) for line in changed)

        own = [c for c in self._chunks(definition.path) if _is_in(c, definition)]
        head, *rest = own
        body = sorted((c for c in rest if not (c.is_doc and distance(c))), key=distance)
        if head.is_doc and distance(head):
            head = replace(head, end=min(head.end, head.start + SIGNATURE_LINES - 1))
        yield from (head, *body[: MOST_PIECES - 1])

    def uses(self, definition: _Definition) -> Iterator[Chunk]:
        """A few lines around some calls of it, and then some tests of it, the nearest first."""
        owner, name = definition.names[0], definition.names[-1]
        in_class = owner != name and owner[:1].isupper()
        # Nobody calls a constructor or an operator by its name.
        hidden = name.startswith("__") or name == "constructor"
        for tests, most in ((False, CALLERS), (True, TESTS)):
            found = [] if hidden and in_class else self._mentions(definition, name, tests, most)
            if not found and in_class and (hidden or tests):
                found = self._mentions(definition, owner, tests, most)
            for chunk, line in found:
                start, end = max(chunk.start, line - AROUND_A_CALL), line + AROUND_A_CALL
                yield chunk if tests else replace(chunk, start=start, end=min(chunk.end, end))

    def _mentions(
        self, definition: _Definition, name: str, tests: bool, most: int
    ) -> list[tuple[Chunk, int]]:
        use = re.compile(rf"^(?![ \t]*(?:#|//|>>>)).*\b{re.escape(name)}\b", re.MULTILINE)
        found = (
            (chunk, chunk.start + chunk.text.count("\n", 0, match.start()))
            for path in self._holders(definition, name, tests)
            for chunk in self._chunks(path)
            if chunk.inside and not chunk.is_doc and name not in chunk.inside and name in chunk.text
            for match in islice(use.finditer(chunk.text), 1)
        )
        return list(islice(found, most))

    def _holders(self, definition: _Definition, name: str, tests: bool) -> list[str]:
        """Many things may share a name, so another file must also name its class or its module."""
        stem, kind = splitext(basename(definition.path))
        if kind not in self._sources:
            alike = (p for p in self._snapshot.paths() if p.endswith(kind))
            paths = [p for p in alike if is_test(p) or weight(p) == 1]
            self._sources[kind] = dict(self._snapshot.contents(paths))
        sources, word = self._sources[kind], name.encode()
        holders = [path for path, data in sources.items() if word in data]
        ties = [tie.encode() for tie in (*definition.names[:-1], stem)]
        namesake = re.compile(rf"(?i)(?<![a-z]){re.escape(stem)}(?:tests?)?(?![a-z])[^/]*$")
        is_rare = len(holders) <= FILES_TO_READ * 3

        def nearness(path: str) -> tuple[bool, bool, int, str]:
            shared = len(commonpath([path, definition.path]))
            return path != definition.path, not namesake.search(path), -shared, path

        related = (
            path
            for path in sorted(holders, key=nearness)
            if is_test(path) == tests
            and (is_rare or namesake.search(path) or any(tie in sources[path] for tie in ties))
        )
        return list(islice(related, FILES_TO_READ))


def _is_in(chunk: Chunk, definition: _Definition) -> bool:
    return chunk.inside == definition.names and definition.line in (0, chunk.start)
