"""The files of a repository, as they are on disk or in a commit."""

import os
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from moot.errors import InputError
from moot.repo import git
from moot.repo.listing import JUNK
from moot.text import decode_input, read_text


def inside(root: Path, path: str) -> Path:
    """Where a relative path really is, provided that it is in the repository's own files."""
    try:
        base = root.resolve()
        target = (base / path).resolve()
    except (OSError, RuntimeError, ValueError) as error:
        raise InputError(f"Cannot follow the path {path!r}. Check its links.") from error
    if not target.is_relative_to(base) or ".git" in map(str.lower, target.relative_to(base).parts):
        raise InputError(f"{path} is outside the repository's files. Give a path inside it.")
    return target


def read_page(root: Path, path: str) -> str:
    return read_text(inside(root, path), "file")


@dataclass(frozen=True)
class Checkout:
    """`stored` has the IDs of files that only git holds: a commit's, or a sparse checkout's rest.

    If `closed`, the files in `paths` are all that count, whatever else is on disk.
    """

    root: Path
    paths: frozenset[str]
    stored: Mapping[str, str] = field(default_factory=dict)
    closed: bool = False
    commit: str | None = None
    untracked: frozenset[str] = frozenset()

    @classmethod
    def of(cls, root: Path, *, tracked_only: bool = False) -> "Checkout":
        others = ("--others", "--exclude-standard", *(f"--exclude={glob}" for glob in JUNK))
        out = git.run(root, "ls-files", "-zts", *(() if tracked_only else others))
        paths, untracked, stored = set[str](), set[str](), {}
        for row in filter(None, os.fsdecode(out or b"").split("\0")):
            facts, path = ("", row[2:]) if row[0] == "?" else row.split("\t", 1)
            (paths if facts else untracked).add(path)
            if facts.startswith("S 100") and not os.path.lexists(root / path):
                stored[path] = facts.split()[2]
        closed = tracked_only and out is not None
        return cls(root, frozenset(paths | untracked), stored, closed, None, frozenset(untracked))

    @classmethod
    def at(cls, root: Path, commit: str) -> "Checkout":
        tree = git.tree(root, commit)
        stored = {path: entry[1] for path, entry in tree.items() if entry[0].startswith("100")}
        return cls(root, frozenset(stored), stored, closed=True, commit=commit)

    def has(self, path: str) -> bool:
        listed = path in self.paths or not self.closed
        return path in self.stored or (listed and os.path.lexists(f"{self.root}/{path}"))

    def text(self, path: str) -> str:
        if path not in self.stored:
            return read_page(self.root, path)
        if (data := git.blobs(self.root, [self.stored[path]]).get(self.stored[path])) is None:
            raise InputError(f"This partial clone does not hold {path}. Check it out.")
        return decode_input(data, path)
