"""What a real checkout holds on disk: the files of its tree, and all that lies beside them."""

import os
import stat
from collections.abc import Callable, Collection
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from moot.repo.objects import Blob
from moot.repo.types import SUBMODULE
from moot.sandbox import dependencies, folders, mirror
from moot.sandbox.mirror import Entry

# A folder of more than this is cheaper to lay under a copy than to put in it.
SMALL_FILES, SMALL_BYTES = 200, 4_000_000


@dataclass
class Extra:
    """A file or a whole folder that the tree has no part of, such as a build's or a submodule.

    `installs` are the dependency folders in it, whose files are not among its `entries`.
    `withheld` are paths that no copy may have, and `apart` those that are no part of the project.
    A submodule's `.git` file is among those, since it leads into the real repository.
    """

    top: Path
    entries: dict[str, Entry] = field(default_factory=dict)
    installs: dict[str, Path] = field(default_factory=dict)
    withheld: list[str] = field(default_factory=list)
    apart: list[str] = field(default_factory=list)

    @property
    def size(self) -> int:
        return sum(entry.size for entry in self.entries.values())

    @property
    def is_large(self) -> bool:
        is_much = self.size > SMALL_BYTES and len(self.entries) > 1
        return bool(self.installs) or is_much or len(self.entries) > SMALL_FILES

    @property
    def is_empty(self) -> bool:
        return not self.installs and set(self.entries.values()) <= {mirror.FOLDER}


class Checkout:
    """`blobs` is its tree, as it was at `read_at`. `files` has those that are still the same."""

    def __init__(
        self,
        top: Path,
        blobs: dict[str, Blob],
        read_at: int,
        withholds: Callable[[str], bool],
        apart: Collection[Path],
    ) -> None:
        self.top, self.blobs = top, blobs
        self.files: dict[str, Entry] = {}
        self.extras: dict[str, Extra] = {}
        self._withholds, self._apart = withholds, set(map(str, apart))
        tracked = mirror.parents(blobs)
        for path, found in folders.walk(top, enter=tracked.__contains__):
            with suppress(FileNotFoundError):
                if path not in blobs or blobs[path].mode == SUBMODULE:
                    if path not in tracked and path != ".git":
                        self.extras[path] = self._extra(path, found)
                elif found.stat(follow_symlinks=False).st_ctime_ns <= read_at:
                    self.files[path] = Entry.of(found.path)

    def borrow(self, checkouts: Collection[Path]) -> "Checkout":
        """Add what commands here use of other checkouts: the active environment, and the
        dependencies of one that this lies within.
        """
        around = [p for c in checkouts if c in self.top.parents for p in dependencies.found_in(c)]
        for path in (*dependencies.active(), *around):
            if (top := dependencies.holder(path, checkouts)) and dependencies.is_install(path):
                name = str(path.relative_to(top))
                self.extras.setdefault(name, Extra(top, installs={name: path.resolve()}))
        return self

    def _extra(self, name: str, first: os.DirEntry[str]) -> Extra:
        extra, pending = Extra(self.top), [(name, first)]
        while pending:
            path, found = pending.pop()
            is_folder = found.is_dir(follow_symlinks=False)
            if found.path in self._apart or (found.name == ".git" and not is_folder):
                extra.apart.append(path)
            elif self._withholds(f"{path}/" if is_folder else path):
                extra.withheld.append(path)
            elif found.is_dir() and dependencies.is_install(Path(found)):
                extra.installs[path] = Path(found).resolve()
            elif is_folder:
                extra.entries[path] = mirror.FOLDER
                pending += [(f"{path}/{inner.name}", inner) for inner in folders.listed(found.path)]
            elif found.is_symlink() or stat.S_ISREG(found.stat().st_mode):
                extra.entries[path] = Entry.of(found.path)
            else:
                extra.apart.append(path)  # A socket or a pipe would reach the user's processes.
        return extra
