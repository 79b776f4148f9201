"""The excerpts that every seat receives, chosen within a number of tokens."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import islice, zip_longest
from pathlib import Path
from posixpath import basename, dirname
from typing import Any

from moot.brief import Brief
from moot.dossier import pins
from moot.dossier.chunks import Chunk
from moot.dossier.packing import FRAME_TOKENS, Packer, commit_cost
from moot.dossier.query import queries
from moot.dossier.ranking import Ranking, named_files, rank
from moot.dossier.touched import Diffs, around_changes
from moot.dossier.types import Dossier, ExcerptKind, Precedent
from moot.errors import InputError
from moot.patterns import lazy
from moot.redact.secrets import mask
from moot.redact.snapshot import Snapshot
from moot.redact.types import Cut, Exhibit
from moot.repo import file_types, git
from moot.text import one_line, plural

SUPPLIED_SHARE = 0.8
SHARES: dict[ExcerptKind, float] = {
    "conventions": 0.08,
    "manifest": 0.04,
    "deployment": 0.04,
    "record": 0.16,
}
SEARCH_FIRST = 850
"""Tokens that search gets before any boilerplate does: most of the smallest dossier."""
CODE_TOKENS = 4_000
"""What it gets after that where every option is code, since seats have the diffs too."""
COMMITS_SHARE = 0.03
MOST_COMMITS = 5
MOST_MISSES = 12
MOST_NESTED = 3
MOST_DEPLOYMENT = 4
GIVEN_CHARACTERS = 2_000_000

# How many processes run, and for how long, often decides, and in none of the brief's words.
_DEPLOYMENT = lazy(
    r"(?:^|/)(?:(?:gunicorn|uwsgi|supervisor|puma|unicorn)\w*(?:[./][\w.-]*)?\.(?:conf|ini|py|rb)"
    r"|Procfile|(?:docker-)?compose\.ya?ml|deployment\.ya?ml|fly\.toml|Dockerfile)$"
)


@dataclass(frozen=True)
class _Item:
    """A file that belongs in the dossier whatever search finds. None is all of its lines."""

    path: str
    kind: ExcerptKind
    lines: set[int] | None = None


def build_dossier(
    snapshot: Snapshot,
    brief: Brief[Any],
    *,
    tokens: int,
    exhibits: Sequence[Exhibit] = (),
    precedents: Sequence[Precedent] = (),
    whole: bool = False,
    candidates: Sequence[Diffs] = (),
) -> Dossier:
    """With `whole`, pinned files and exhibits go in full, or it is an error.

    `candidates` are the options that are code, and `brief` holds only the others.
    """
    pinned, cuts = pins.resolve(snapshot, brief.files)
    cuts += _named_but_unreadable(snapshot, brief)
    shown = {exhibit.path: exhibit.text for exhibit in exhibits}
    notes = {p.path: p.note for p in precedents if p.path in snapshot.state.files}
    cuts += [
        Cut(path=p.path, reason="left out: it is hidden") for p in precedents if p.path not in notes
    ]

    given = shown | dict(_readable(snapshot, [*notes, *_standing(snapshot, []), *pinned]))
    lines = _chunk_lines(tokens)
    touched = around_changes(snapshot, candidates, lines)
    # Where the diffs say what matters, a search would only add bulk to every turn of every seat.
    search = bool(brief.options) or not touched.lanes
    diffs = [] if touched.lanes else ["\n".join(sorted(c.values())) for c in candidates]
    found = rank(snapshot, queries(brief, diffs), given, {*pinned, *shown}, lines, search=search)
    ranking = Ranking(touched.lanes + found.lanes * search, touched.by_file | found.by_file)
    packer = Packer(
        lambda path: shown.get(path) or snapshot.text(path) or "",
        cache(lambda path, line: notes.get(path) or _scope(ranking, path, line)),
    )
    # A pinned folder may hold more than can be indexed. The files that search liked go first.
    order = dict.fromkeys(
        [*(c.path for c in _in_turns(ranking.lanes) if c.path in pinned), *pinned]
    )
    supplied = [
        *(_Item(path, "exhibit") for path in sorted(shown)),
        *(_Item(path, "pinned", pinned[path]) for path in order),
    ]
    filler = _Filler(packer, ranking, closed={*notes, *shown}, pinned=pinned)
    if whole:
        filler.whole(supplied, tokens)
    filler.share(supplied, int(tokens * SUPPLIED_SHARE))

    best = list(
        islice(dict.fromkeys(c.path for c in _in_turns(ranking.lanes) if c.path not in shown), 4)
    )
    for_commits = min(int(tokens * COMMITS_SHARE), tokens - packer.spent)
    commits = _commits(snapshot, best, for_commits) if search else ()
    room = tokens - sum(map(commit_cost, commits))
    standing = [
        *(
            _Item(path, kind)
            for path, kind in _standing(snapshot, best).items()
            if kind == "conventions" or not candidates
        ),
        *(
            _Item(p.path, "record", set(range(1, p.end + 1)) if p.end else None)
            for p in precedents
            if p.path in notes
        ),
    ]
    filler.closed |= {item.path for item in standing if item.kind == "conventions"}
    filler.search(min(room, packer.spent + SEARCH_FIRST))
    for kind, share in SHARES.items():
        least = 0 if kind == "deployment" else 150
        limit = min(room, packer.spent + max(int(tokens * share), least))
        items = [item for item in standing if item.kind == kind]
        (filler.in_order if kind == "record" else filler.share)(items, limit)
    filler.search(
        min(room, packer.spent + CODE_TOKENS) if candidates and not brief.options else room
    )
    filler.share(supplied, room)
    standing = [item for item in standing if item.kind != "deployment"]
    filler.in_order(standing, room)
    if packer.spent and not candidates:
        filler.rest_of_the_code(room)

    cuts += filler.cuts([*supplied, *standing], tokens)
    listed = tuple(sorted({cut.path: cut for cut in cuts}.values(), key=lambda cut: cut.path))
    essential = {*pinned, *shown, *(p.path for p in precedents if p.binds)}
    return Dossier(excerpts=packer.excerpts(essential), cuts=listed, commits=commits)


def _chunk_lines(tokens: int) -> int:
    return 12 if tokens <= 2_000 else 20 if tokens <= 8_000 else 28


def _named_but_unreadable(snapshot: Snapshot, brief: Brief[Any]) -> list[Cut]:
    """The asker expects a file that the brief names to be read, though it is not pinned."""
    unreadable = snapshot.state.unreadable
    named = (path for query in queries(brief) for path in named_files(query, sorted(unreadable)))
    return [Cut(path=path, reason=f"left out: {unreadable[path]}") for path in named]


def _scope(ranking: Ranking, path: str, line: int) -> str:
    """The definition that holds a line of code, since an excerpt may start below its name."""
    if file_types.is_prose(path) or file_types.is_config(path) or file_types.is_manifest(path):
        return ""
    chunks = ranking.by_file.get(path, ())
    inside = next((chunk.inside for chunk in chunks if chunk.start <= line <= chunk.end), ())
    return mask(f"starts in {'.'.join(inside)}") if inside else ""


def _readable(snapshot: Snapshot, paths: Sequence[str]) -> Iterator[tuple[str, str]]:
    room = GIVEN_CHARACTERS
    for path, text in snapshot.unmasked(paths):
        yield path, text
        if (room := room - len(text)) < 0:
            return


def _in_turns(lanes: Sequence[Sequence[Chunk]]) -> Iterator[Chunk]:
    return (chunk for turn in zip_longest(*lanes) for chunk in turn if chunk)


def _standing(snapshot: Snapshot, best: Sequence[str]) -> dict[str, ExcerptKind]:
    """Conventions and manifests at the top and above the best hits, and how the code is run."""
    names = [path for path in snapshot.paths() if "/" not in path]
    above = {path[:at] for path in best for at, c in enumerate(path) if c == "/"}
    nested = [p for p in snapshot.paths() if p.rpartition("/")[0] in above] if above else []
    found: dict[str, ExcerptKind] = {}
    seen = set()
    for path in [*names, *nested]:
        convention = basename(path) in file_types.CONVENTIONS
        if not (convention or file_types.is_manifest(path)) or snapshot.state.files[path] in seen:
            continue
        if not dirname(path) or sum("/" in other for other in found) < MOST_NESTED:
            # CLAUDE.md is often a link to AGENTS.md, or a copy.
            seen.add(snapshot.state.files[path])
            found[path] = "conventions" if convention else "manifest"
    run_by = [p for p in snapshot.paths() if _DEPLOYMENT.search(p) and not file_types.is_test(p)]
    run_by.sort(key=lambda path: (path.endswith("Dockerfile"), path.count("/")))
    return found | dict.fromkeys(run_by[:MOST_DEPLOYMENT], "deployment")


def _commits(snapshot: Snapshot, paths: Sequence[str], room: int) -> tuple[str, ...]:
    state = snapshot.state
    if not paths or not state.commit:
        return ()
    subjects = git.subjects(Path(state.root), state.commit, paths, MOST_COMMITS)
    lines = dict.fromkeys(one_line(mask(subject))[:120] for subject in subjects)
    return tuple(line for line in lines if line and (room := room - commit_cost(line)) >= 0)


class _Filler:
    """The ways of spending tokens. Each `limit` is on the dossier's total."""

    def __init__(
        self, packer: Packer, ranking: Ranking, closed: set[str], pinned: pins.Pinned
    ) -> None:
        self._pinned_whole = {path for path, lines in pinned.items() if lines is None}
        self.packer, self.ranking, self.closed = packer, ranking, closed
        self._spent_by_lane: Counter[int] = Counter()

    def whole(self, items: Sequence[_Item], limit: int) -> None:
        for item in items:
            if not self.packer.add(item.path, self._wanted(item), item.kind, limit):
                raise InputError(
                    f"The reading list does not fit in {limit:,} tokens: {item.path} is too much. "
                    "Pin less, such as path:10-40, or use a model with a larger context.",
                    code="too-large",
                )

    def share(self, items: Sequence[_Item], limit: int) -> None:
        """Equal shares, with what a short file leaves going to the longer ones."""
        items = items[: max(limit - self.packer.spent, 0) // (FRAME_TOKENS * 2)]
        by_length = sorted(items, key=lambda item: len(self._wanted(item)))
        for done, item in enumerate(by_length):
            spent = self.packer.spent
            self._fit(item, spent + (limit - spent) // (len(items) - done))
        self.in_order(items, limit)

    def in_order(self, items: Sequence[_Item], limit: int) -> None:
        """The first come first, but none takes over half before the next has had its turn."""
        for part in (2, 1):
            for item in items:
                self._fit(item, self.packer.spent + (limit - self.packer.spent) // part)

    def search(self, limit: int) -> None:
        """The lane that has spent least goes next, so each option gets the same effort."""
        lanes = {at: iter(lane) for at, lane in enumerate(self.ranking.lanes)}
        misses: Counter[int] = Counter()
        while lanes:
            at = min(lanes, key=lambda lane: self._spent_by_lane[lane])
            chunk = next(lanes[at], None)
            if chunk is None or misses[at] == MOST_MISSES:
                del lanes[at]
            elif chunk.path not in self.closed:
                before = self.packer.spent
                lines = range(chunk.start, chunk.end + 1)
                kind: ExcerptKind = "pinned" if chunk.path in self._pinned_whole else "search"
                misses[at] += not self.packer.add(chunk.path, lines, kind, limit)
                self._spent_by_lane[at] += self.packer.spent - before

    def rest_of_the_code(self, limit: int) -> None:
        """In a small repository, code that uses none of the brief's words may still decide."""
        files = self.ranking.by_file
        source = (p for p in files if p not in self.closed and file_types.weight(p) == 1)
        paths = sorted(source, key=lambda path: (len(files[path]), path))
        for path in (path for path in paths if not self.packer.held(path)):
            if not self.packer.add(path, self._wanted(_Item(path, "search")), "search", limit):
                break

    def cuts(self, items: Sequence[_Item], tokens: int) -> Iterator[Cut]:
        for item in items:
            if not self._wanted(item):
                if item.kind in ("pinned", "exhibit"):
                    yield Cut(path=item.path, reason="left out: it is empty")
                continue
            if not (held := self.packer.held(item.path)):
                yield Cut(path=item.path, reason=f"left out: no room in {tokens:,} tokens")
                continue
            lines = self.packer.lines(item.path)
            if left := sum(
                n not in held and bool(lines[n - 1].strip()) for n in self._wanted(item)
            ):
                reason = f"shortened: no room for {plural(left, 'line')} in {tokens:,} tokens"
                yield Cut(path=item.path, reason=reason)

    def _wanted(self, item: _Item) -> set[int]:
        every = set(range(1, len(self.packer.lines(item.path)) + 1))
        return every if item.lines is None else every & item.lines

    def _fit(self, item: _Item, limit: int) -> None:
        """All of it, or else its most relevant parts."""
        wanted = self._wanted(item)
        if self.packer.add(item.path, wanted, item.kind, limit):
            return
        chunks = self.ranking.by_file.get(item.path, [])
        if item.kind in ("record", "manifest"):
            chunks = sorted(chunks, key=lambda chunk: not _is_essential(chunk))
        parts = [wanted.intersection(range(c.start, c.end + 1)) for c in chunks] or [wanted]
        misses = 0
        for part in filter(None, parts):
            misses += not self.packer.add(item.path, part, item.kind, limit)
            if misses == MOST_MISSES:
                break
        if not self.packer.held(item.path):
            for number in sorted(next(filter(None, parts), ())):
                if not self.packer.add(item.path, [number], item.kind, limit):
                    break


def _is_essential(chunk: Chunk) -> bool:
    """A record's title and decision, and what a manifest depends on."""
    if file_types.is_prose(chunk.path):
        heading = chunk.inside[-1].lower() if chunk.inside else ""
        return chunk.start == 1 or heading in ("decision", "decision outcome", "decisión")
    return "dependencies" in chunk.text or "require" in chunk.text
