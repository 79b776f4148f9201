"""Which files of a folder or a commit a run may see, and their digests."""

import hashlib
import os
import posixpath
import stat
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path

from moot.errors import InputError
from moot.redact.own_output import holds_report
from moot.redact.untracked import is_code_or_record
from moot.repo import git
from moot.repo.file_types import is_secret_file
from moot.repo.listing import listing
from moot.repo.paths import UNPRINTABLE
from moot.text import is_binary

MAX_FILE_BYTES = 1_000_000
MAX_COPIED_BYTES = 200_000_000
MAX_FILES = 250_000
MAX_BYTES = 4_000_000_000
KEPT_BYTES = 128_000_000
BATCH_BYTES = 16_000_000

UNTRACKED = "git does not track it, and it is not pinned"
OWN = "it is a report of moot's"
_BINARY = "it is not text"
_SECRET = "its name says that it holds secrets"
_LINK = "it is a link to something that a run may not see"
_OVERSIZE = f"it is over the limit of {MAX_FILE_BYTES:,} bytes"
_NESTED = "it is another repository"
_LFS = "it is in Git LFS, and not fetched (git lfs fetch)"
_SPARSE = "the sparse checkout leaves it out"

_MEDIA = (
    *(".png", ".jpg", ".jpeg", ".gif", ".webp", ".ico", ".pdf", ".zip", ".gz", ".jar", ".mp3"),
    *(".mp4", ".mov", ".wav", ".ttf", ".otf", ".woff", ".woff2", ".wasm"),
)


def digest(data: bytes, algorithm: str) -> str:
    """Git's ID for a file with this content, so that git can give the content back."""
    hasher = hashlib.new(algorithm, b"blob %d\0" % len(data), usedforsecurity=False)
    hasher.update(data)
    return hasher.hexdigest()


def read(path: str, most: int = MAX_FILE_BYTES) -> bytes:
    """At most one byte over the limit. It does not wait on a pipe put in a file's place."""
    flags = os.O_RDONLY | getattr(os, "O_NONBLOCK", 0) | getattr(os, "O_BINARY", 0)
    handle = os.open(path, flags)
    try:
        return os.read(handle, min(os.fstat(handle).st_size, most) + 1)
    finally:
        os.close(handle)


def may_hold_text(reason: str) -> bool:
    """Whether a search that passes over a file for this reason may miss something."""
    return reason not in (_BINARY, _SECRET, _LINK, OWN)


def is_media(path: str) -> bool:
    return path.lower().endswith(_MEDIA)


def is_crafted(path: str) -> bool:
    """Git never writes such a path, but it lists one from an index or a tree made by hand."""
    return "/../" in f"/{path}/" or "/.git/" in f"/{path}/".lower() or path.startswith("/")


class Survey:
    """One pass over the files. `kept` holds the first contents read, to spare a second pass."""

    def __init__(
        self, root: Path, hidden: Callable[[str], bool], algorithm: str, keep: bool
    ) -> None:
        self.root, self.hidden, self.algorithm = root, hidden, algorithm
        self.digests: dict[str, str] = {}
        self.unreadable: dict[str, str] = {}
        self.executable: set[str] = set()
        self.links: dict[str, str] = {}
        self.bulky: dict[str, str] = {}
        self.excluded: list[str] = []
        self.kept: dict[str, bytes] = {}
        self._room = KEPT_BYTES if keep else 0

    def of_folder(self, pinned: Callable[[str], bool], has_commits: bool) -> None:
        found = listing(self.root)
        paths, untracked = self._admitted(found.tracked), self._admitted(found.untracked)
        unasked = {p for p in untracked if not pinned(p)} if has_commits or not found.by_git else ()
        sizes, links = self._sizes([*paths, *untracked])
        for path in unasked:
            if path in sizes and not (found.by_git and self._is_code_or_record(path)):
                self.unreadable[path] = UNTRACKED
                del sizes[path]
        for path in self._readable(sizes):
            try:
                self._add(path, read(f"{self.root}/{path}"))
            except OSError as error:
                self.unreadable[path] = f"it cannot be read ({error.strerror})"
        self.bulky = dict.fromkeys(self._bulky(sizes), "")
        for path in links:
            target = Path(os.path.realpath(self.root / path))
            inside = target.is_relative_to(self.root)
            self._link(path, target.relative_to(self.root).as_posix() if inside else "")
        if found.by_git and (absent := {*paths} - {*sizes, *links, *self.unreadable}):
            self.unreadable |= dict.fromkeys(sorted(absent & git.skipped(self.root)), _SPARSE)

    def of_commit(self, commit: str) -> None:
        tree = git.tree(self.root, commit)
        paths = self._admitted(iter(tree))
        git.require_blobs(self.root, commit, [p for p in paths if tree[p].size is None])
        sizes = {p: tree[p].size or 0 for p in paths if tree[p].mode.startswith("100")}
        self.executable = {path for path in sizes if tree[path].mode == "100755"}
        self.unreadable |= {path: _NESTED for path in paths if tree[path].mode == "160000"}
        for batch in _batches(self._readable(sizes)):
            found = git.blobs(self.root, [tree[path].name for path in batch])
            for path in batch:
                stored = git.lfs_object(self.root, data := found[tree[path].name])
                self._add(path, read(str(stored)) if stored else data)
        self.bulky = {path: tree[path].name for path in self._bulky(sizes)}
        links = [path for path in paths if tree[path].mode == "120000"]
        found = git.blobs(self.root, [tree[path].name for path in links])
        targets = {path: os.fsdecode(found[tree[path].name]) for path in links}
        for path in links:
            target = path
            for _ in range(8):
                if target in targets:
                    target = posixpath.join(posixpath.dirname(target), targets[target])
                    target = posixpath.normpath(target)
            self._link(path, target)

    def _admitted(self, paths: Iterator[str]) -> list[str]:
        admitted: list[str] = []
        for path in paths:
            if UNPRINTABLE.search(path) or is_crafted(path):
                continue
            if self.hidden(path):
                self.excluded.append(path)
            elif is_secret_file(path):
                self.unreadable[path] = _SECRET
            else:
                admitted.append(path.rstrip("/"))
            if len(admitted) > MAX_FILES:
                raise self._too_large(f"{MAX_FILES:,} files")
        return sorted(admitted)

    def _sizes(self, paths: Sequence[str]) -> tuple[dict[str, int], list[str]]:
        if len(paths) > MAX_FILES:
            raise self._too_large(f"{MAX_FILES:,} files")
        folders = {path.rpartition("/")[0] for path in paths}
        linked = {f for f in folders if Path(os.path.realpath(self.root / f)) != self.root / f}
        sizes, links = {}, []
        for path in paths:
            try:
                facts = os.lstat(f"{self.root}/{path}")
            except OSError:
                continue
            if stat.S_ISLNK(facts.st_mode) or (linked and path.rpartition("/")[0] in linked):
                links.append(path)
            elif stat.S_ISDIR(facts.st_mode):
                readable = os.access(self.root / path, os.R_OK)
                self.unreadable[path] = _NESTED if readable else "it cannot be read"
            elif not stat.S_ISREG(facts.st_mode):
                self.unreadable[path] = "it is not a regular file"
            else:
                sizes[path] = facts.st_size
                if facts.st_mode & stat.S_IXUSR:
                    self.executable.add(path)
        return sizes, links

    def _is_code_or_record(self, path: str) -> bool:
        try:
            return is_code_or_record(path, read(f"{self.root}/{path}", 64_000))
        except OSError:
            return False

    def _readable(self, sizes: dict[str, int]) -> dict[str, int]:
        small = {}
        for path, size in sizes.items():
            if is_media(path):
                self.unreadable[path] = _BINARY
            elif size > MAX_FILE_BYTES:
                self.unreadable[path] = _OVERSIZE
            else:
                small[path] = size
        if sum(small.values()) > MAX_BYTES:
            raise self._too_large(f"{MAX_BYTES:,} bytes")
        return small

    def _bulky(self, sizes: dict[str, int]) -> Iterable[str]:
        left = (path for path, why in self.unreadable.items() if why in (_OVERSIZE, _BINARY))
        return [path for path in left if sizes[path] <= MAX_COPIED_BYTES]

    def _add(self, path: str, data: bytes) -> None:
        if is_binary(data):
            self.unreadable[path] = _BINARY
        elif len(data) > MAX_FILE_BYTES:
            self.unreadable[path] = _OVERSIZE
        elif git.LFS_POINTER.match(data):
            self.unreadable[path] = _LFS
        elif holds_report(data):
            self.unreadable[path] = OWN
        else:
            self.digests[path] = digest(data, self.algorithm)
            if len(data) <= self._room:
                self.kept[path] = data
                self._room -= len(data)

    def _link(self, path: str, target: str) -> None:
        if target and not is_crafted(target):
            self.links[path] = target
        if target in self.digests:
            self.digests[path] = self.digests[target]
        else:
            self.unreadable[path] = _LINK

    def _too_large(self, limit: str) -> InputError:
        return InputError(
            f"{self.root} is over the limit of {limit}. Give --repo a subfolder, or use --exclude.",
            code="too-large",
        )


def _batches(sizes: dict[str, int]) -> Iterator[list[str]]:
    batch, total = [], 0
    for path, size in sizes.items():
        batch.append(path)
        total += size
        if total >= BATCH_BYTES:
            yield batch
            batch, total = [], 0
    yield batch
