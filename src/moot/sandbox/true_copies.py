"""Copies in which the user's check gives what it gives by hand. No seat's code runs in them."""

import os
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from threading import Event, RLock
from uuid import uuid4

from moot.errors import Stopped
from moot.files import home
from moot.repo import git, globs
from moot.repo.file_types import is_secret_file
from moot.repo.store import Store
from moot.repo.types import Candidates, Tree
from moot.sandbox import bubblewrap, dependencies, folders, history, mirror, toolchains
from moot.sandbox.checkouts import Checkout
from moot.sandbox.contents import Contents
from moot.sandbox.copies import COMMANDS_LOCK, Copy, Layout, locked
from moot.sandbox.mirror import Entry
from moot.sandbox.sandbox import Sandbox, Variables
from moot.sandbox.types import CHECK_LIMITS, Limits, Mode, Output

_NATIVE = (".so", ".dylib", ".pyd", ".node")

Laid = tuple[Contents, Layout, dict[str, Entry]]


class TrueCopy:
    """`side` is a writable folder outside the tree. A command finds it at `side_inside`."""

    def __init__(self, sandbox: Sandbox, copy: Copy) -> None:
        self._sandbox, self._copy = sandbox, copy
        self.side, self.written = copy.side, copy.written
        self.side_inside = bubblewrap.SIDE if sandbox.kind == "bubblewrap" else copy.side
        self.root_inside = sandbox.top_inside(copy) / copy.layout.prefix

    def run(
        self,
        command: str,
        limits: Limits = CHECK_LIMITS,
        cancel: Event | None = None,
        variables: Variables = dict,
    ) -> Output:
        """The text is whole and not redacted. Raises Stopped if cancelled."""
        with locked(home() / COMMANDS_LOCK, cancel, shared=True):
            return self._sandbox.run(self._copy, command, limits, cancel, variables)


class TrueCopies:
    """Safe to share between threads. All that it writes is under `folder`, until `close`."""

    def __init__(
        self,
        store: Store,
        candidates: Candidates,
        folder: Path,
        mode: Mode,
        exclude: Sequence[str] = (),
        carry: Sequence[str] = (),
        checks: Sequence[str] = (),
    ) -> None:
        self._store, self._candidates, self._mode = store, candidates, mode
        self._folder = folder.resolve() / uuid4().hex[:8]
        self._base = Path(candidates.base.checkout)
        root = self._base / store.prefix
        self._excluded = _from_top(globs.rooted(exclude, root), store.prefix)
        self._carried = _from_top(globs.rooted(carry, root), store.prefix)
        places = ((root / path.replace("~/", f"{Path.home()}/")).resolve() for path in carry)
        self._outside = [p for p in places if p.exists() and not p.is_relative_to(self._base)]
        self._named = tuple(path for check in checks for path in toolchains.paths_in(check, root))
        self._trees = [candidates.base, *(option.tree for option in candidates.options)]
        self._untracked = {store.from_top(path) for t in self._trees for path in t.untracked}
        self._lock = RLock()
        self._checkouts: dict[Path, Checkout] = {}
        self._contents: dict[tuple[str, str], Laid] = {}
        self._histories: dict[Path, history.History] = {}
        self._homes: dict[bool, dict[str, Entry]] = {}
        self._idle: list[Copy] = []

    @contextmanager
    def of(self, tree: Tree) -> Iterator[TrueCopy]:
        """A copy that is as new. Its folder may have served before, which is far quicker."""
        with self._lock:
            contents, layout, entries = self._laid(tree)
            self._idle.sort(key=lambda copy: (copy.layout.top == layout.top, copy.layout is layout))
            folder = self._idle.pop().folder if self._idle else self._folder / uuid4().hex[:8]
        copy = Copy(folder, layout)
        try:
            upper = contents.upper(entries, layout)
            if edited := contents.blobs.keys() & copy.fill(upper, self._home(layout.layered)):
                # Someone is at work in the checkout, so the store must give these.
                with self._lock:
                    entries |= contents.staged(self._store, self._folder / uuid4().hex, edited)
                copy.fill(contents.upper(entries, layout), self._home(layout.layered))
            yield TrueCopy(self._sandbox, copy)
        finally:
            with self._lock:
                self._idle.append(copy)

    def lacks(self, tree: Tree) -> tuple[str, ...]:
        """The paths that its checkout has and its copies do not."""
        lacking = self._laid(tree)[0].lacks
        return tuple(sorted(os.path.relpath(path, self._store.prefix or ".") for path in lacking))

    def borrows(self, tree: Tree) -> bool:
        """Whether its dependencies or native code were made for the base's checkout."""
        contents = self._laid(tree)[0]
        extras, own = contents.extras.values(), contents.own.top
        lent = [extra for extra in extras if extra.top != own]
        is_native = any(path.endswith(_NATIVE) for extra in lent for path in extra.entries)
        return own == self._base or is_native or {e.top for e in extras if e.installs} != {own}

    def close(self) -> None:
        folders.remove(self._folder)

    @cached_property
    def _sandbox(self) -> Sandbox:
        others = [Path(tree.checkout) for tree in self._trees]
        return Sandbox.open(self._base, self._mode, [home(), self._folder], others)

    def _history(self, top: Path) -> history.History:
        """Of the base, or of a submodule."""
        if top not in self._histories:
            commit = self._candidates.commit if top == self._base else git.commit_of(top, "HEAD")
            self._histories[top] = history.History(top, commit, self._sandbox.kind == "bubblewrap")
        return self._histories[top]

    def _home(self, layered: bool) -> dict[str, Entry]:
        with self._lock:
            if layered not in self._homes:
                folders.write(settings := self._folder / uuid4().hex, toolchains.settings())
                links = toolchains.home_links(True, layered, self._sandbox.kind)
                if self._sandbox.kind != "bubblewrap":  # Nothing is mounted where `~` leads.
                    links |= toolchains.named_links(self._named, links)
                self._homes[layered] = links | mirror.entries(settings)
            return self._homes[layered]

    def _withholds(self, path: str, tracked: bool = False) -> bool:
        is_secret = (not tracked or path in self._untracked) and is_secret_file(path)
        return (is_secret or self._excluded(path)) and not self._carried(path)

    def _checkout(self, top: Path) -> Checkout:
        if top not in self._checkouts:
            if not top.is_dir():
                raise Stopped(f"The checkout {top} is gone. Put it back, or start a new run.")
            began, apart = time.time_ns(), [*self._sandbox.checkouts, *self._sandbox.unseen]
            blobs = self._store.objects.blobs(self._store.of_checkout(top))
            self._checkouts[top] = Checkout(top, blobs, began, self._withholds, apart)
            if top == self._base:
                self._checkouts[top].borrow(self._sandbox.checkouts)
        return self._checkouts[top]

    def _laid(self, tree: Tree) -> Laid:
        with self._lock, folders.writing():
            if (key := (tree.id, tree.checkout)) not in self._contents:
                base, top = self._checkout(self._base), Path(tree.checkout)
                # The store has all of a candidate's change, so its worktree may be removed.
                own = self._checkout(top) if top.is_dir() else base
                blobs = self._store.objects.blobs(tree.id)
                withheld = [path for path in blobs if self._withholds(path, tracked=True)]
                contents = Contents(tree.id, blobs, withheld, own, base)
                self._contents[key] = (contents, *self._lay(contents))
            return self._contents[key]

    def _lay(self, contents: Contents) -> tuple[Layout, dict[str, Entry]]:
        """Write, once for all of a tree's copies, what no checkout can give them."""
        layout, stage = contents.fit(self._sandbox, self._folder), self._folder / uuid4().hex
        entries = contents.entries | contents.staged(self._store, stage, contents.renewed)
        if not layout.layered:
            entries |= dependencies.links(layout.installs, self._sandbox.kind)
        objects, shown = self._store.objects, [(path, path) for path in self._outside]
        repositories = {}
        for extra in filter(None, map(contents.extras.get, contents.submodules)):
            for path in extra.apart:
                if path.endswith("/.git") and git.commit_of(
                    top := (extra.top / path).parent, "HEAD"
                ):
                    repositories[path] = top
                    self._history(top).write((stage / path).parent, objects, top)
        if (self._base / ".git").exists():
            repositories[".git"] = self._base
            tree = objects.edited(contents.tree, dict.fromkeys(contents.withheld))
            self._history(self._base).write(stage, objects, contents.own.top, tree)
        for path, top in repositories.items():
            entries |= {f"{path}/{p}": e for p, e in mirror.entries(stage / path).items()}
            entries[path] = mirror.FOLDER
            shown.append((self._history(top).seen_at, self._history(top).objects))
        prefix = self._store.prefix
        return replace(layout, prefix=prefix, shown=tuple(shown), named=self._named), entries


def _from_top(patterns: Sequence[str], prefix: str) -> Callable[[str], bool]:
    """The globs are written from the project's root, which is at `prefix`."""
    matches = globs.matcher(patterns)
    return lambda path: bool(patterns) and matches(path.removeprefix(prefix))
