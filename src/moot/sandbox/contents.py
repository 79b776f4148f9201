"""Which files a tree's true copy holds, where each comes from, and which get new times."""

import os
import posixpath
import shutil
from collections.abc import Collection
from pathlib import Path

from moot.repo.objects import Blob
from moot.repo.store import Store
from moot.repo.types import SUBMODULE
from moot.sandbox import mirror
from moot.sandbox.checkouts import Checkout, Extra
from moot.sandbox.copies import Layout
from moot.sandbox.mirror import Entry
from moot.sandbox.sandbox import Sandbox

MOST_COPIED_BYTES = 8_000_000_000
_BYTECODE = "__pycache__"
_COMPILED = (".o", ".obj", ".so", ".pyc", ".class", ".js", ".mjs", ".cjs", ".map", ".beam", ".elc")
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
        hidden, folders = set(withheld), {"", *mirror.parents(blobs)}
        self.blobs = {p: b for p, b in blobs.items() if p not in hidden and b.mode != SUBMODULE}
        found = {p: extra for p, extra in base.extras.items() if not p.endswith(_BYTECODE)}
        found |= {p: e for p, e in own.extras.items() if not (e.is_empty and p in found)}
        self.extras = {
            path: extra
            for path, extra in found.items()
            if posixpath.dirname(path) in folders and path not in self.blobs
        }
        lends = any(extra.top != own.top for extra in self.extras.values())
        self._sources = [own, base] if lends else [own]
        deleted = {path for source in self._sources for path in source.blobs.keys() - blobs.keys()}
        # A build that lists a folder's sources sees no change when one has only gone.
        emptied = set(map(posixpath.dirname, deleted))
        self.renewed = {
            path for path in self.blobs if posixpath.dirname(path) in emptied or self._differs(path)
        }
        self._stems = {_stem(path) for path in deleted}, {_stem(path) for path in self.renewed}
        self.lacks = [*withheld, *(p for extra in self.extras.values() for p in extra.withheld)]
        self.entries = {path: own.files[path] for path in self.blobs.keys() - self.renewed}
        self.entries |= {p: mirror.FOLDER for p, blob in blobs.items() if blob.mode == SUBMODULE}
        self._layers: set[str] = set()

    def fit(self, sandbox: Sandbox, scratch: Path) -> None:
        """Decide how each ignored file or folder gets in, with what this sandbox can do."""
        large = {p: e for p, e in self.extras.items() if e.is_large and not p.endswith(_BYTECODE)}
        # A build remembers its path, so the copy stands where its large folders are.
        lenders = {extra.top for extra in large.values()}
        top = self.own.top if self.own.top in lenders or not lenders else lenders.pop()
        layered = sandbox.can_layer(top, scratch)
        mounted: dict[str, Path] = {}
        for path, extra in self.extras.items():
            entries = {p: entry for p, entry in extra.entries.items() if not self._is_stale(p)}
            if not (layered and path in large):
                if extra.size > MOST_COPIED_BYTES or _is_tied(path, extra, sandbox):
                    self.lacks.append(path)
                else:
                    self.entries = entries | self.entries
            elif extra.top == top and not (top / path).is_symlink():
                self._layers.add(path)
                self.entries |= dict.fromkeys([*extra.withheld, *extra.apart], mirror.WHITEOUT)
            elif extra.installs or extra.withheld or extra.apart:
                self.entries = entries | self.entries
                mounted |= extra.installs
            else:
                mounted[path] = extra.top / path
        self.entries |= dict.fromkeys(mounted, mirror.FOLDER)
        self.layout = Layout(
            top,
            is_true=True,
            installs=tuple(pair for e in self.extras.values() for pair in e.installs.items()),
            layered=layered,
            lower=top if self._layers else None,
            mounted=tuple(mounted.items()),
        )

    def upper(self, entries: dict[str, Entry], layout: Layout) -> dict[str, Entry]:
        """The checkout is listed for each copy, so that nothing new in it shows through."""
        return mirror.over(layout.lower, entries, self._layers) if layout.lower else entries

    def staged(self, store: Store, stage: Path, paths: Collection[str]) -> dict[str, Entry]:
        """Write these of the tree's files in `stage`, with new times."""
        stage.mkdir(parents=True)
        # Only a checkout has a filtered file as a check would read it.
        there = {path: file for path in paths if (file := self._checked_out(path))}
        stored = (posixpath.relpath(p, store.prefix or ".") for p in paths if p not in there)
        store.check_out(self.tree, stored, stage)
        for path, file in there.items():
            (stage / path).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(file, stage / path, follow_symlinks=False)
        return {path: Entry.of(f"{stage}/{path}") for path in paths}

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

    def _is_stale(self, path: str) -> bool:
        """What was compiled from a deleted file, and bytecode, whose times are whole seconds."""
        deleted, renewed = self._stems
        stem = _stem(path.replace(f"{_BYTECODE}/", ""))
        return path.endswith(_COMPILED) and (
            stem in deleted or (stem in renewed and path.endswith(".pyc"))
        )


def _stem(path: str) -> tuple[str, str]:
    folder, _, name = path.rpartition("/")
    return folder, name.partition(".")[0]


def _is_tied(path: str, extra: Extra, sandbox: Sandbox) -> bool:
    """Such a build folder would compile the real checkout, where no path leads to the copy."""
    names = (posixpath.basename(inner) for inner in (path, *extra.entries))
    return sandbox.kind != "bubblewrap" and any(name in _BUILD_SETTINGS for name in names)
