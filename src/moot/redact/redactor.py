"""The one way for what a check prints to leave its true copy."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import chain
from pathlib import Path
from threading import Lock

from moot.patterns import lazy
from moot.redact import sources
from moot.redact.aliases import Aliases
from moot.redact.pleading import added_prose
from moot.redact.private import Private
from moot.redact.sealing import Sealer
from moot.redact.secrets import mask
from moot.redact.untracked import is_code_or_record
from moot.redact.views import as_seen, blanked, replaced
from moot.repo import globs
from moot.repo.file_types import is_secret_file
from moot.repo.listing import listing
from moot.repo.store import Store
from moot.repo.types import Candidates

# A log may hold an earlier run of the same tests, whose lines a check must be free to print.
_LOG = lazy(r"(?i)\.(?:log|out|xml|tap)$|output|results?\b|report")


@dataclass
class Redactor:
    """Cheap to build, since it reads the checkouts when first used. Safe between threads.

    `exclude` and `pinned` hold globs, and `sealed` the passages that were cut from files.
    `options`, `question` and `feature` are the brief's. With no seats, nothing `is_blind`.
    """

    root: Path | None
    candidates: Candidates | None = None
    trees: Store | None = None
    exclude: Sequence[str] = ()
    pinned: Sequence[str] = ()
    options: Sequence[str] = ()
    question: str = ""
    feature: str = ""
    sealed: Sequence[str] = ()
    is_blind: bool = True
    _lock: Lock = field(default_factory=Lock)

    def output(self, text: str) -> str:
        """What a command printed in a true copy, or a test's ID. Every line keeps its number."""
        text = as_seen(text)
        with self._lock:
            text = replaced(text, self._private.found(text))
            text = self.aliases.hidden(mask(text))
            return blanked(text, self.sealer.in_output(text))

    @cached_property
    def aliases(self) -> Aliases:
        if not (self.is_blind and self.candidates and self.candidates.options):
            return Aliases()
        names = {option.name: [option.typed, *option.names] for option in self.candidates.options}
        task = ("notes", f"{self.question}\n{self.feature}")
        authors = [sources.authors(self.candidates, option) for option in self.candidates.options]
        return Aliases.of(names, [task, *self._tracked], self._changed, authors)

    @cached_property
    def sealer(self) -> Sealer:
        return Sealer(self.options if self.is_blind else (), self.question, self.aliases)

    @cached_property
    def _top(self) -> Path:
        assert self.root
        return Path(self.candidates.base.checkout) if self.candidates else self.root

    @cached_property
    def _tracked(self) -> list[tuple[str, str]]:
        return list(sources.tracked(self._top))

    @cached_property
    def _changed(self) -> list[tuple[str, str]]:
        candidates, trees = self.candidates, self.trees
        return list(sources.changed(candidates, trees)) if candidates and trees else []

    @cached_property
    def _private(self) -> Private:
        private = Private()
        for passage in self.sealed:
            if len((said := passage.partition(": ")[2] or passage).split()) > 2:
                private.add_lines(said, is_sure=True)
        if self.root is None:
            return private
        prefix = self.trees.prefix if self.trees else ""
        excluded, pinned = (
            globs.matcher(globs.rooted(g, self.root)) for g in (self.exclude, self.pinned)
        )
        base = dict(self._tracked)
        for path, text in self._changed if self.aliases.spellings else ():
            if not pinned(path.removeprefix(prefix)):
                for start, end in added_prose(path, text, base.get(path, ""), ""):
                    private.add_whole(text[start:end])
        for path, text, state in self._sources():
            inner = os.path.relpath(f"/{path}", f"/{prefix}") if prefix else path
            if state == "untracked" and (
                pinned(inner) or is_code_or_record(path, text[:64_000].encode())
            ):
                state = "tracked"
            is_secret, is_excluded = is_secret_file(path), excluded(inner)
            if state == "tracked" and not (is_secret or is_excluded):
                private.add_readable(path, text)
                continue
            private.add_secrets(path, text)
            if is_secret:
                private.add_values(text)
            if is_excluded or (state == "untracked" and not _LOG.search(path)):
                private.add_lines(text)
            if is_secret or is_excluded or state != "past":
                private.add_tokens(text)
        return private

    def _sources(self) -> Iterator[tuple[str, str, str]]:
        """All that a true copy can hold, by its path from the top."""
        options = self.candidates.options if self.candidates else ()
        loose = {path for option in options for path in option.tree.untracked}
        prefix = self.trees.prefix if self.trees else ""
        for path, text in chain(self._tracked, self._changed):
            yield path, text, "untracked" if path.removeprefix(prefix) in loose else "tracked"
        for top in sorted({self._top, *(Path(option.tree.checkout) for option in options)}):
            others = {"untracked": listing(top).untracked, "ignored": sources.ignored_paths(top)}
            for state, paths in others.items():
                yield from ((*file, state) for file in sources.within_limits(top, paths))
        commit = self.candidates.commit if self.candidates else None
        yield from ((*file, "past") for file in sources.history(self._top, commit))
