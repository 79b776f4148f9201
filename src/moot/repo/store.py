"""A run's trees: the base, the candidates and whatever is made from them."""

import posixpath
import re
import shutil
import tempfile
import weakref
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from moot.repo.checkouts import read_checkout
from moot.repo.git import fields, joined
from moot.repo.objects import Blob, Objects
from moot.repo.types import SUBMODULE, Candidates, Change, File

CONTEXT_LINES = 6
_STATUSES: dict[str, Any] = {"A": "added", "D": "deleted", "R": "renamed"}


class Store:
    """A private git repository, safe between threads.

    Trees are whole, and are named by their IDs. Paths are relative to the project's root, which
    is at `prefix` in each tree: that is empty, or ends in a slash.
    """

    def __init__(self, folder: Path) -> None:
        self.objects = Objects(folder.resolve())
        self.prefix = (folder / "prefix").read_text("utf-8")

    @classmethod
    def temporary(cls, top: Path, prefix: str = "") -> "Store":
        """For the checkout or plain folder at `top`. Its folder goes when it does."""
        folder = Path(tempfile.mkdtemp(prefix="moot-git-"))
        (folder / "prefix").write_text(prefix, "utf-8")
        store = cls(folder)
        weakref.finalize(store, shutil.rmtree, folder, ignore_errors=True)
        store.objects.create(top)
        return store

    def save(self, folder: Path, candidates: Candidates) -> None:
        """Copy it, with its own copy of all that the candidates change: a branch may be deleted."""
        objects, base = self.objects, candidates.base.id
        trees = [option.tree.id for option in candidates.options]
        pairs = [pair for tree in trees for pair in objects.differences(base, tree).values()]
        changed = {blob.id for pair in pairs for blob in pair if blob and blob.mode != SUBMODULE}
        list_folders = ("rev-list", "--objects", "--no-object-names", "--filter=blob:none")
        feed = objects.run(*list_folders, base, *trees) + joined(changed, "\n")
        shutil.copytree(objects.folder, folder)
        objects.run("pack-objects", "-q", "--window=0", f"{folder}/objects/pack/pack", feed=feed)

    def from_top(self, path: str) -> str:
        return posixpath.normpath(self.prefix + path)

    def from_root(self, path: str) -> str:
        return posixpath.relpath(f"/{path}", f"/{self.prefix}")

    def of_checkout(self, checkout: Path | str) -> str:
        """The tree of a checkout as it stands now, less what git ignores."""
        return read_checkout(self.objects, Path(checkout)).tree

    def paths(self, tree: str) -> list[str]:
        inside = (path for path in self.objects.blobs(tree) if path.startswith(self.prefix))
        return [path.removeprefix(self.prefix) for path in inside]

    def files(self, tree: str, paths: Iterable[str]) -> dict[str, File]:
        """One for each path, in the form that git stores. Where the tree has none, no data."""
        named = {self.from_top(path): path for path in paths}
        blobs = {p: b for p, b in self.objects.blobs(tree, named).items() if b.mode != SUBMODULE}
        contents = self.objects.read([blob.id for blob in blobs.values()])
        found = {path: File(path, None) for path in named.values()}
        for (path, blob), data in zip(blobs.items(), contents, strict=True):
            found[named[path]] = File(named[path], data, blob.mode)
        return found

    def with_files(self, tree: str | None, files: Iterable[File]) -> str:
        """A tree, or the empty one, with these added, replaced or deleted."""
        files = list(files)
        ids = self.objects.write([file.data or b"" for file in files])
        blobs = {
            self.from_top(file.path): None if file.data is None else Blob(file.mode, name)
            for file, name in zip(files, ids, strict=True)
        }
        return self.objects.edited(tree, blobs)

    def changes(self, before: str, after: str, *, whole: bool = False) -> tuple[Change, ...]:
        """By path: those within the project's root or, if `whole`, all of them from the top."""
        scope = "" if whole else self.prefix
        compare = ("diff-tree", "-r", "-z", "--find-renames", "--raw", "--numstat")
        rows = iter(fields(self.objects.run(*compare, f"--relative={scope}", before, after)))
        found: list[dict[str, Any]] = []
        uncounted = iter(found)
        for row in rows:
            if row.startswith(":"):
                status = _STATUSES.get(row.split()[-1][0], "modified")
                old_path = next(rows) if status == "renamed" else None
                found.append({"status": status, "old_path": old_path, "path": next(rows)})
            elif "\t" in row:
                added, removed = (int(count.strip("-") or 0) for count in row.split("\t")[:2])
                next(uncounted).update(added=added, removed=removed)
                if row.endswith("\t"):  # A rename's two paths follow.
                    next(rows), next(rows)
        return tuple(Change(**change) for change in sorted(found, key=lambda c: c["path"]))

    def diff(self, before: str, after: str) -> dict[str, str]:
        """Each changed file's hunks, with no header. A rename is a deletion and an addition."""
        compare = ("diff-tree", "-r", f"--relative={self.prefix}", before, after)
        rows = fields(self.objects.run(*compare, "-z", "--name-status"))
        patch = self.objects.run(*compare, f"--unified={CONTEXT_LINES}").decode(errors="replace")
        parts = iter(re.split(r"(?m)^diff --git ", patch)[1:])
        found = {}
        for status, path in zip(rows[::2], rows[1::2], strict=True):
            # A file that becomes a link is printed as two.
            own = [next(parts) for _ in range(2 if status == "T" else 1)]
            hunks = ("".join(part.partition("\n@@")[1:]).strip("\n") for part in own)
            found[path] = "\n".join(filter(None, hunks))
        return found

    def check_out(self, tree: str, paths: Iterable[str], into: Path) -> None:
        """Write files as git checks them out, with new times. `into` is the top of a copy.

        A path that the tree lacks is deleted. Nothing is written or deleted through a link.
        """
        paths = [self.from_top(path) for path in paths]
        blobs = self.objects.blobs(tree, paths)
        into = into.resolve()
        for file in (into / path for path in paths if path not in blobs):
            if file.parent.resolve() == file.parent and (file.is_symlink() or file.is_file()):
                file.unlink()
                with suppress(OSError):
                    for folder in file.parents[: len(file.relative_to(into).parts) - 1]:
                        folder.rmdir()
        if feed := joined(path for path, blob in blobs.items() if blob.mode != SUBMODULE):
            with self.objects.staged(tree) as staged:
                staged.run("checkout-index", "--force", "-z", "--stdin", feed=feed, within=into)

    @contextmanager
    def attributes(self, tree: str) -> Iterator[Path]:
        """A folder with only the tree's .gitattributes files, which say how git merges."""
        blobs = self.objects.blobs(tree)
        paths = [self.from_root(p) for p in blobs if posixpath.basename(p) == ".gitattributes"]
        with self.objects.scratch() as folder:
            if paths:
                self.check_out(tree, paths, Path(folder))
            yield Path(folder)

    def differing(self, before: str, after: str) -> list[str]:
        """Every path at which two trees differ. One outside the project's root starts with ../"""
        return list(map(self.from_root, self.objects.differences(before, after)))
