"""A throwaway copy on disk, and how a sandbox is to lay it out."""

import os
import stat
import subprocess
import sys
import time
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from threading import Event

from moot.errors import Stopped
from moot.repo.types import File
from moot.sandbox import folders, mirror
from moot.sandbox.mirror import Entry

COMMANDS_LOCK = "commands.lock"
"""In moot's folder. Each command shares it, and a timed one takes it alone."""

Places = tuple[tuple[str, Path], ...]
"""Paths from the top of a copy, each with the real folder that belongs there."""


@dataclass(frozen=True)
class Layout:
    """A copy stands for the folder `top`, and its commands start at `prefix` within that.

    `installs` are its dependency folders. If it is `layered`, overlays work: `lower` shows through
    the copy, and each of `mounted` has an overlay to itself. `shown` is read-only, and pairs a path
    inside with the real one. `named` are the paths that the user's own commands hold.
    """

    top: Path
    prefix: str = ""
    is_true: bool = False
    installs: Places = ()
    layered: bool = False
    lower: Path | None = None
    mounted: Places = ()
    shown: tuple[tuple[Path, Path], ...] = ()
    named: tuple[Path, ...] = ()

    @property
    def in_place(self) -> bool:
        """Whether dependencies are at their own paths, and not behind links."""
        return self.is_true and self.layered


class Copy:
    """A command can change what is in `tree`, `home`, `side` and `scratch`, and nothing else.

    All its state is in its folder, so any process can take it up.
    """

    def __init__(self, folder: Path, layout: Layout) -> None:
        self.folder, self.layout = folder.resolve(), layout
        self.tree = self.folder / "tree"
        self.home = self.folder / "home"
        self.side = self.folder / "side"
        self.scratch = self.folder / "scratch"
        self._stamp = self.folder / "filled"

    @property
    def filled(self) -> int:
        """When, by the disk's clock. 0 if never, or if the process that filled it was killed."""
        return self._stamp.stat().st_ctime_ns if self._stamp.exists() else 0

    def fill(
        self,
        tree: Mapping[str, Entry],
        home: Mapping[str, Entry],
        files: Iterable[File] = (),
        like: Path | None = None,
    ) -> list[str]:
        """Make it as new, with these. Returns the tree's paths whose sources have changed.

        `like` is a folder that holds most of them, from which `cp` is far quicker on many threads.
        """
        since = self.filled
        with folders.writing():
            self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            self._stamp.unlink(missing_ok=True)
            if like and not self.tree.exists():
                clone = ["-cRp"] if sys.platform == "darwin" else ["-a"]
                subprocess.run(["/bin/cp", *clone, like, self.tree], capture_output=True)
                since = time.time_ns()
            mirror.sync(self.side, {})
            mirror.sync(self.home, home, since)
            changed = mirror.sync(self.tree, tree, since)
            folders.write(self.tree, files)
            self._stamp.touch()
        return changed

    def has(self, path: str) -> bool:
        """Whether a command would find this path, which the copy was filled with."""
        for inner in (*sorted(mirror.parents([path])), path):
            if not os.path.lexists(self.tree / inner):
                return self.layout.lower is not None
            if (self.tree / inner).is_char_device():
                return False
            if mirror.is_opaque(self.tree / inner):
                return os.path.lexists(self.tree / path)
        return True

    def written(self, suffix: str = "") -> Iterator[tuple[str, bytes]]:
        """The files that were made or changed since it was filled, by path from `prefix`."""
        since = self.filled
        for path, found in folders.walk(self.tree):
            if path.endswith(suffix) and not path.startswith(".git/") and os.access(found, os.R_OK):
                facts = found.stat(follow_symlinks=False)
                # The disk's clock may not have moved on since the copy was filled.
                is_new = facts.st_ctime_ns > since or facts.st_mtime_ns == since
                if stat.S_ISREG(facts.st_mode) and is_new:
                    yield os.path.relpath(path, self.layout.prefix or "."), Path(found).read_bytes()


@contextmanager
def locked(file: Path, cancel: Event | None = None, *, shared: bool = False) -> Iterator[None]:
    """Waits for its turn among threads and processes, unless `cancel` is set first."""
    import fcntl

    cancel, pause = cancel or Event(), 0.0
    file.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    with file.open("a") as lock:
        while not cancel.wait(pause):
            try:
                fcntl.flock(lock, (fcntl.LOCK_SH if shared else fcntl.LOCK_EX) | fcntl.LOCK_NB)
            except BlockingIOError:
                pause = 0.02
            else:
                yield
                return
    raise Stopped("Interrupted.", code="interrupted")
