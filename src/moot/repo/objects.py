"""A private git directory that borrows a repository's objects, and none of its programs.

It has no hook, filter, merge driver or monitor to run, and all that git writes goes into it.
"""

import os
import re
import shutil
import tempfile
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import NamedTuple

from moot.repo import git
from moot.repo.git import GitFailed, fields, joined

_ISOLATED = {
    "GIT_CONFIG_GLOBAL": os.devnull,
    "GIT_CONFIG_NOSYSTEM": "1",
    "GIT_ATTR_NOSYSTEM": "1",
    **dict.fromkeys(("GIT_AUTHOR_NAME", "GIT_COMMITTER_NAME"), "moot"),
    **dict.fromkeys(("GIT_AUTHOR_EMAIL", "GIT_COMMITTER_EMAIL"), "moot@invalid"),
}
# These say how files on disk become objects. None of them names a program.
_CARRIED = r"^core\.(autocrlf|eol|filemode|symlinks|ignorecase|precomposeunicode|attributesfile)$"


class Blob(NamedTuple):
    """What a tree holds at a path."""

    mode: str
    id: str


Differences = dict[str, tuple[Blob | None, Blob | None]]


class Conflict(Exception):
    def __init__(self, paths: Sequence[str]) -> None:
        self.paths = paths


@dataclass(frozen=True)
class Objects:
    """Paths here are from the top of the repository."""

    folder: Path
    index: Path | None = None
    settings: Mapping[str, str] = field(default_factory=dict)

    def create(self, top: Path) -> None:
        """Start empty, and set to read files as the checkout at `top` does."""
        algorithm = git.line(top, "rev-parse", "--show-object-format") or "sha1"
        self.run("init", "--quiet", "--bare", "--template=", f"--object-format={algorithm}")
        if (top / ".git").exists():
            for key, value in self.set_like(top).settings.items():
                self.run("config", key, value)
            attributes = top / (git.line(top, "rev-parse", "--git-path", "info/attributes") or "")
            if attributes.is_file():
                (self.folder / "info").mkdir(exist_ok=True)
                shutil.copyfile(attributes, self.folder / "info/attributes")

    def set_like(self, top: Path) -> "Objects":
        rows = (git.line(top, "config", "--get-regexp", _CARRIED) or "").splitlines()
        pairs = (row.partition(" ") for row in rows)
        return replace(self, settings={key: value or "true" for key, _, value in pairs})

    def borrow(self, common: Path) -> None:
        """`common` is the folder that all of a repository's worktrees share."""
        alternates, row = self.folder / "objects/info/alternates", os.fsencode(common / "objects")
        if alternates.exists() and row in alternates.read_bytes().splitlines():
            return
        if (common / "shallow").is_file():
            with (self.folder / "shallow").open("ab") as file:
                file.write((common / "shallow").read_bytes())
        with alternates.open("ab") as file:
            file.write(row + b"\n")

    def run(self, *arguments: str, feed: bytes = b"", within: Path | None = None) -> bytes:
        """What git printed. `within` is a folder to take as the working tree."""
        where = {"GIT_DIR": self.folder, "GIT_WORK_TREE": within, "GIT_INDEX_FILE": self.index}
        variables = _ISOLATED | {name: str(path) for name, path in where.items() if path}
        options = [part for pair in self.settings.items() for part in ("-c", "=".join(pair))]
        return git.call(within or self.folder, *options, *arguments, feed=feed, variables=variables)

    def line(self, *arguments: str, feed: bytes = b"") -> str:
        return self.run(*arguments, feed=feed).decode().strip()

    def scratch(self) -> "tempfile.TemporaryDirectory[str]":
        return tempfile.TemporaryDirectory(prefix="tmp-", dir=self.folder)

    @contextmanager
    def staged(self, tree: str | None = None) -> Iterator["Objects"]:
        """The same objects, with an index that no other thread uses."""
        with self.scratch() as scratch:
            staged = replace(self, index=Path(scratch, "index"))
            if tree:
                staged.run("read-tree", tree)
            yield staged

    def write_tree(self) -> str:
        return self.line("write-tree", "--missing-ok")

    def commit(self, tree: str, parent: str | None = None) -> str:
        return self.line("commit-tree", *(["-p", parent] if parent else []), "-m", "work", tree)

    def write(self, contents: Sequence[bytes]) -> list[str]:
        with self.scratch() as scratch:
            files = [Path(scratch, str(number)) for number in range(len(contents))]
            for file, data in zip(files, contents, strict=True):
                file.write_bytes(data)
            feed = joined(map(str, files), "\n")
            return self.line(
                "hash-object", "-w", "--no-filters", "--stdin-paths", feed=feed
            ).split()

    def read(self, ids: Sequence[str]) -> list[bytes]:
        found = git.split_blobs(self.run(*git.READ_BLOBS, feed=joined(ids, "\n")), ids)
        if found.keys() != set(ids):
            raise GitFailed("this clone lacks some of its files, and moot fetches nothing")
        return [found[name] for name in ids]

    def sizes(self, ids: Iterable[str]) -> list[int]:
        rows = self.line("cat-file", "--batch-check=%(objectsize)", feed=joined(ids, "\n"))
        return [int(row) if row.isdigit() else 0 for row in rows.splitlines()]

    def blobs(self, tree: str, paths: Iterable[str] | None = None) -> dict[str, Blob]:
        """All of a tree's, or those at some paths."""
        wanted = None if paths is None else set(paths)
        # Naming paths spares a walk of the whole tree, but a command line holds only so many.
        named = wanted if wanted and len(wanted) < 200 else ()
        rows = fields(self.run("ls-tree", "-r", "-z", tree, "--", *named))
        found = ((path, facts.split()) for facts, path in (row.split("\t", 1) for row in rows))
        return {p: Blob(f[0], f[2]) for p, f in found if wanted is None or p in wanted}

    def differences(self, before: str, after: str) -> Differences:
        """What each tree holds at each path at which they differ."""
        rows = fields(self.run("diff-tree", "-r", "-z", before, after))
        found = {}
        for facts, path in zip(rows[::2], rows[1::2], strict=True):
            old_mode, mode, old, new, status = facts.removeprefix(":").split()
            found[path] = (
                None if status == "A" else Blob(old_mode, old),
                None if status == "D" else Blob(mode, new),
            )
        return found

    def edited(self, tree: str | None, blobs: Mapping[str, Blob | None]) -> str:
        """The tree with these put in, and those that are None taken out."""
        if tree and not blobs:
            return tree
        with self.staged(tree) as staged:
            gone = [f"0 {'0' * len(tree)}\t{p}" for p in blobs if tree and not blobs[p]]
            there = [f"{blob.mode} {blob.id}\t{path}" for path, blob in blobs.items() if blob]
            staged.run("update-index", "-z", "--index-info", feed=joined([*gone, *there]))
            return staged.write_tree()

    def merge(self, ours: str, theirs: str, attributes: Path) -> str:
        """The tree that git would make of two commits, in a folder with these attributes."""
        merge = ("merge-tree", "--write-tree", "-z", "--name-only", "--no-messages", ours, theirs)
        try:
            return fields(self.run(*merge, within=attributes))[0]
        except GitFailed as error:
            if conflicts := fields(error.printed)[1:]:
                raise Conflict(conflicts) from error
            if "usage" not in error.reason and "--write-tree" not in error.reason:
                raise
        with self.staged() as staged:
            fork = self.line("merge-base", ours, theirs)
            staged.run("read-tree", "-i", "-m", "--aggressive", fork, ours, theirs)
            if staged.run("ls-files", "--unmerged"):
                raise GitFailed("both sides changed one file, and to merge that takes git 2.38")
            return staged.write_tree()

    def filtered(self, top: Path, paths: Iterable[str]) -> dict[str, bool]:
        """Those that the checkout puts through a filter, and whether it alters them going out."""
        feed = joined(paths)
        rows = fields(
            feed and self.run("check-attr", "-z", "--stdin", "filter", feed=feed, within=top)
        )
        named = {
            p: name for p, name in zip(rows[::3], rows[2::3], strict=True) if name != "unspecified"
        }
        settings = git.line(top, "config", "--get-regexp", r"^filter\.") if named else None
        commands = re.findall(r"(?m)^filter\.(.+)\.(clean|smudge|process) (?!cat$)", settings or "")
        smudges = {name: way != "clean" for name, way in sorted(commands)}
        return {path: smudges[name] for path, name in named.items() if name in smudges}
