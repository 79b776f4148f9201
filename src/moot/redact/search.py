"""A search that no pattern can hang."""

import math
import re
import time
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import islice
from typing import TYPE_CHECKING

from moot.patterns import lazy
from moot.redact.types import Hit, Matches
from moot.repo.globs import matcher
from moot.repo.paths import leaves_root, normal_path

if TYPE_CHECKING:
    from regex import Pattern

MAX_HITS = 50
MAX_LINE = 300
MAX_PATTERN = 1_000
MAX_REPEATS = 20_000
SECONDS = 3.0
SECONDS_PER_CHARACTER = 2e-7

# With these, a line may match alone and not as part of its file.
_NEEDS_LINES = lazy(r"\\[AZzG]|\(\?<?!|\(\?[>(]|\(\?\w*-|[*+?}]\+|\(\*")
_PLAIN = lazy(r"(?:\(\?i\))?(?:[\w |=-]|\\[.(b])+")

Texts = Callable[[Sequence[str]], Iterable[tuple[str, str]]]


def search(
    paths: Sequence[str],
    texts: Texts,
    pattern: str,
    within: str = "",
    without: Sequence[str] = (),
    masked: Callable[[str, str], str] = lambda path, text: text,
    unread: Sequence[str] = (),
) -> Matches:
    """Search what `masked` makes of each text. Only the time spent matching is limited.

    `unread` are files and folders that may hold text, and cannot be searched.
    """
    import regex

    try:
        chosen = _chosen(paths, within, without)
        above = [path for path in unread if normal_path(within).startswith(f"{path}/")]
        unsearched = (*above, *_chosen(unread, within, without))
        _refuse_unsafe(pattern)
        finder = _Finder(regex.compile(pattern, regex.MULTILINE))
    except (regex.error, ValueError, OverflowError, RecursionError, KeyError) as error:
        return Matches(error=f"the search is not valid: {error}")
    # Masking only takes words away, so a file that lacks a plain word need not be masked. Any
    # other pattern could spell out a secret by the files that it fails to match.
    plain = _PLAIN.fullmatch(pattern) and "mask" not in pattern.lower()

    def every_hit() -> Iterator[Hit]:
        for path, text in texts(chosen):
            finder.left += len(text) * SECONDS_PER_CHARACTER
            if not plain or finder.find(text) is not None:
                yield from finder.hits(path, masked(path, text))

    try:
        hits = tuple(islice(every_hit(), MAX_HITS + 1))
    except (TimeoutError, MemoryError):
        return Matches(error="the pattern is too slow: simplify it, or search fewer files")
    more = len(hits) > MAX_HITS
    return Matches(hits=hits[:MAX_HITS], more=more, files=len(chosen), unsearched=unsearched)


class _Finder:
    def __init__(self, pattern: "Pattern[str]") -> None:
        self.pattern = pattern
        self.left = SECONDS

    def find(self, text: str) -> int | None:
        if self.left <= 0:
            raise TimeoutError
        began = time.thread_time()
        found = self.pattern.search(text, timeout=min(self.left, SECONDS))
        self.left -= time.thread_time() - began
        return found.start() if found else None

    def hits(self, path: str, text: str) -> Iterator[Hit]:
        if not text or (not _NEEDS_LINES.search(self.pattern.pattern) and self.find(text) is None):
            return
        for number, line in enumerate(text.removesuffix("\n").split("\n"), 1):
            if (at := self.find(line)) is not None:
                yield Hit(path=path, line=number, text=clipped(line, at))


def also_in(
    found: Matches, texts: Mapping[str, str], pattern: str, within: str, without: Sequence[str]
) -> Matches:
    """What a search has `found`, after what the same search finds in some more texts."""
    own = search(sorted(texts), lambda ps: [(p, texts[p]) for p in ps], pattern, within, without)
    hits = (*own.hits, *found.hits)
    return Matches(
        hits=hits[:MAX_HITS],
        more=own.more or found.more or len(hits) > MAX_HITS,
        files=own.files + found.files,
        error=own.error or found.error,
        unsearched=found.unsearched,
    )


def clipped(line: str, at: int = 0, most: int = MAX_LINE) -> str:
    """The part of a long line around one place in it."""
    start = max(0, min(at - most // 3, len(line) - most))
    before, after = "…" if start > 0 else "", "…" if start + most < len(line) else ""
    return before + line[start : start + most] + after


def _refuse_unsafe(pattern: str) -> None:
    if not pattern or len(pattern) > MAX_PATTERN:
        raise ValueError(f"a pattern has from 1 to {MAX_PATTERN:,} characters")
    # Counted repeats are unrolled when the pattern is compiled, where no deadline applies.
    bare = re.sub(r"\s", "", pattern)
    if math.prod(max(int(n), 1) for n in re.findall(r"\{(\d+)", bare)) > MAX_REPEATS:
        raise ValueError("its counted repeats are too large")
    if re.search(r"\(\?[a-zA-Z0-9]*x", pattern):
        raise ValueError("the verbose flag is not supported")
    outside_sets = re.sub(r"\\[^n]|\[(?:\\.|[^\]\\])*\]", "", pattern)
    if "\\n" in outside_sets or "\n" in outside_sets:
        raise ValueError("lines are searched one at a time, so a line break never matches")


def _chosen(paths: Sequence[str], within: str, without: Sequence[str]) -> Sequence[str]:
    if leaves_root(within):
        return ()
    if glob := normal_path(within):
        paths = under(paths, glob)
    if without:
        withheld = matcher(without)
        paths = [path for path in paths if not withheld(path)]
    return paths


def under(paths: Sequence[str], glob: str) -> list[str]:
    """A real name wins over its reading as a glob: `app/[id]` is a folder in many projects."""
    folder = f"{glob}/"
    named = [path for path in paths if path == glob or path.startswith(folder)]
    return named or list(filter(matcher([glob]), paths))
