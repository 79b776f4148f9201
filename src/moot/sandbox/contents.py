"""Which files a tree's true copy holds, where each comes from, and which get new times."""

import os
import re
import shutil
from collections.abc import Collection
from pathlib import Path
from posixpath import basename, dirname, relpath, splitext

from moot.repo.objects import Blob
from moot.repo.store import Store
from moot.repo.types import SUBMODULE
from moot.sandbox import folders, mirror
from moot.sandbox.checkouts import Checkout, Extra
from moot.sandbox.copies import Layout
from moot.sandbox.mirror import Entry
from moot.sandbox.sandbox import Sandbox

MOST_COPIED_BYTES = 8_000_000_000
_BYTECODE = "__pycache__"
_COMPILED = re.compile(r"(\.(cpython|pypy|abi3)[^/]*|\$[^/]*)?\.(o|so|pyc|class|[cm]?js|beam)$")
_BUILD_SETTINGS = ("CMakeCache.txt", "build.ninja", "config.status", "meson-info")


class Contents:
    """The tree's own checkout, with the ignored files of the base's where it has none.

    Files keep their times, so that a build is reused. Those that are `renewed` get new ones, since
    something in either checkout may have been built from another version of them.
    """

    def __init__(
        self, tree: str, blobs: dict[str, Blob], withheld: list[str], own: Checkout, base: Checkout
    ) -> None:
        self.tree, self.withheld, self.own = tree, withheld, own
        hidden, self._folders = set(withheld), {"", *mirror.parents(blobs)}
        self.blobs = {p: b for p, b in blobs.items() if p not in hidden and b.mode != SUBMODULE}
        self.submodules = [path for path, blob in blobs.items() if blob.mode == SUBMODULE]
        self.extras = {p: e for p, e in _extras(own, base).items() if self._has_room(p, e, base)}
        lends = any(extra.top != own.top for extra in self.extras.values())
        self._sources = [own, base] if lends else [own]
        deleted = {path for source in self._sources for path in source.blobs.keys() - blobs.keys()}
        # A build that lists a folder's sources sees no change when one has only gone.
        emptied = set(map(dirname, deleted))
        self.renewed = {p for p in self.blobs if dirname(p) in emptied or self._differs(p)}
        self._stale = self._stale_products(deleted)
        self.lacks = [*withheld, *(p for extra in self.extras.values() for p in extra.withheld)]
        self.entries = {path: own.files[path] for path in self.blobs.keys() - self.renewed}
        self.entries |= dict.fromkeys(self.submodules, mirror.FOLDER)
        self._layers: set[str] = set()

    def fit(self, sandbox: Sandbox, scratch: Path) -> Layout:
        """Decide how each ignored file or folder gets in, with what this sandbox can do."""
        large = {p: e for p, e in self.extras.items() if e.is_large and not p.endswith(_BYTECODE)}
        # A build remembers its path, so the copy stands where its large folders are.
        lenders = {extra.top for extra in large.values()}
        top = self.own.top if self.own.top in lenders or not lenders else min(lenders)
        layered = sandbox.can_layer(top, scratch)
        mounted: dict[str, Path] = {}
        for path, extra in self.extras.items():
            stale = self._stale & extra.entries.keys()
            absent, is_layer = [*extra.withheld, *extra.apart, *stale], layered and path in large
            if is_layer and extra.top == top and not (top / path).is_symlink():
                self._layers.add(path)
                self.entries = dict.fromkeys(absent, mirror.WHITEOUT) | self.entries
            elif is_layer and not (extra.installs or absent or path in self._folders):
                mounted[path] = extra.top / path
            elif extra.size > MOST_COPIED_BYTES or _is_tied(extra, sandbox):
                self.lacks.append(path)
            else:
                kept = {p: entry for p, entry in extra.entries.items() if p not in stale}
                self.entries = kept | self.entries
                mounted |= extra.installs if layered else {}
        self.entries |= dict.fromkeys(mounted, mirror.FOLDER)
        return Layout(
            top,
            is_true=True,
            installs=tuple(pair for e in self.extras.values() for pair in e.installs.items()),
            layered=layered,
            lower=top if self._layers else None,
            mounted=tuple(mounted.items()),
        )

    def upper(self, entries: dict[str, Entry], layout: Layout) -> dict[str, Entry]:
        """The checkout is listed for each copy, so that nothing new in it shows through."""
        with folders.writing():
            return mirror.over(layout.lower, entries, self._layers) if layout.lower else entries

    def staged(self, store: Store, stage: Path, paths: Collection[str]) -> dict[str, Entry]:
        """Write these of the tree's files in `stage`, with new times."""
        stage.mkdir(parents=True)
        # Only a checkout has a filtered file as a check would read it.
        there = {path: file for path in paths if (file := self._checked_out(path))}
        stored = (relpath(path, store.prefix or ".") for path in paths if path not in there)
        store.check_out(self.tree, stored, stage)
        for path, file in there.items():
            (stage / path).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(file, stage / path, follow_symlinks=False)
        return {path: Entry.of(f"{stage}/{path}") for path in paths}

    def _has_room(self, path: str, extra: Extra, base: Checkout) -> bool:
        """Not if the tree has something else there, or has removed its folder or its submodule."""
        if path in (self.own if extra.top == self.own.top else base).blobs:
            return path in self.submodules
        is_free = path not in self._folders or extra.entries.get(path) == mirror.FOLDER
        return is_free and dirname(path) in self._folders and path not in self.blobs

    def _checked_out(self, path: str) -> Path | None:
        for source in self._sources:
            file, is_same = source.top / path, source.blobs.get(path) == self.blobs[path]
            if is_same and os.path.lexists(file) and source.files.get(path) == Entry.of(str(file)):
                return file
        return None

    def _differs(self, path: str) -> bool:
        own = self.own.files.get(path)
        return own is None or any(
            source.blobs.get(path) != self.blobs[path]
            or source.files.get(path, own).time > own.time
            for source in self._sources
        )

    def _stale_products(self, deleted: set[str]) -> set[str]:
        """What was compiled from a deleted file, beside it or in a build's folder. And a renewed
        file's bytecode, since Python compares whole seconds, if anything.
        """
        living, renewed = _stems(self.blobs) if deleted else set(), _stems(self.renewed)
        gone = _stems(deleted) - living
        names = set(map(basename, gone)) - set(map(basename, living))
        stale = set()
        for name in self.extras.keys() - self.submodules if gone or renewed else ():
            for path in filter(_COMPILED.search, self.extras[name].entries):
                stem = _COMPILED.sub("", path).replace(f"{_BYTECODE}/", "")
                is_old = path.endswith(".pyc") and stem in renewed
                if is_old or stem in gone or basename(stem) in names:
                    stale.add(path)
        return stale


def _extras(own: Checkout, base: Checkout) -> dict[str, Extra]:
    """A worktree's own come first, unless one is empty or only a link to the base's."""
    found = {path: extra for path, extra in base.extras.items() if not path.endswith(_BYTECODE)}
    for path, extra in own.extras.items():
        if not (
            path in found and (extra.is_empty or (own.top / path).resolve() == base.top / path)
        ):
            found[path] = extra
    return found


def _stems(paths: Collection[str]) -> set[str]:
    return {splitext(path)[0] for path in paths}


def _is_tied(extra: Extra, sandbox: Sandbox) -> bool:
    """Such a build folder would compile the real checkout, where no path leads to the copy."""
    return sandbox.kind != "bubblewrap" and any(p.endswith(_BUILD_SETTINGS) for p in extra.entries)
