"""Makes a folder hold what a list says, touching only what differs. So a used copy is cheap to use
again, for the same tree or a similar one.
"""

# Paths are strings here, since a Path for each file would double the time of a copy.
# ruff: noqa: PTH102, PTH115, PTH118, PTH208, PTH211
import os
import shutil
import stat
import sys
from collections.abc import Collection, Iterable, Mapping
from contextlib import suppress
from io import FileIO
from pathlib import Path
from typing import NamedTuple

from moot.sandbox import folders

_OPAQUE = "user.overlay.opaque"


class Entry(NamedTuple):
    """`source` is the file to copy, or a link's target. `time` is in nanoseconds."""

    mode: int
    source: str = ""
    size: int = 0
    time: int = 0

    @classmethod
    def of(cls, path: str) -> "Entry":
        facts = os.lstat(path)
        if stat.S_ISLNK(facts.st_mode):
            return cls.link(os.readlink(path))
        if stat.S_ISDIR(facts.st_mode):
            return FOLDER
        return cls(facts.st_mode, path, facts.st_size, facts.st_mtime_ns)

    @classmethod
    def link(cls, target: str | Path) -> "Entry":
        return cls(stat.S_IFLNK, str(target))


FOLDER = Entry(stat.S_IFDIR)
KEPT = Entry(stat.S_IFDIR, "kept")
"""A folder whose files are left as they are."""
# In an overlay's upper folder, these two hide what the layers below have at their paths.
WHITEOUT, OPAQUE = Entry(stat.S_IFCHR), Entry(stat.S_IFDIR, _OPAQUE)


def entries(top: Path) -> dict[str, Entry]:
    """All that a folder holds."""
    return {path: Entry.of(found.path) for path, found in folders.walk(top)}


def parents(paths: Iterable[str]) -> set[str]:
    """Every folder on the way to these paths."""
    found: set[str] = set()
    for path in paths:
        while (path := path.rpartition("/")[0]) and path not in found:
            found.add(path)
    return found


def over(lower: Path, wanted: Mapping[str, Entry], layers: Collection[str]) -> dict[str, Entry]:
    """What an upper folder must hold, so that of `lower` only the folders in `layers` show.

    The other folders are opaque, which also lets a command rename them.
    """
    upper = dict.fromkeys(parents([*wanted, *layers]), FOLDER) | dict(wanted)
    for folder in ("", *(merged := parents(layers))):
        for name in os.listdir(lower / folder):
            path = os.path.join(folder, name)
            if path not in merged and path not in layers:
                upper[path] = OPAQUE if upper.get(path) == FOLDER else upper.get(path, WHITEOUT)
    return upper


def sync(top: Path, wanted: Mapping[str, Entry], since: int = 0) -> list[str]:
    """A file that was touched after `since` is made again. No link is followed.

    Returns the paths whose sources are no longer as their entries say.
    """
    missing = dict.fromkeys(parents(wanted), FOLDER) | dict(wanted)
    top.mkdir(exist_ok=True)
    top.chmod(0o755)
    for path, found in folders.walk(top, lambda path: wanted.get(path) != KEPT):
        if path in missing and _is_intact(found, missing[path], since):
            del missing[path]
        else:
            folders.remove(Path(found))
    return [path for path in sorted(missing) if not _make(f"{top}/{path}", missing[path])]


def is_opaque(path: str | Path) -> bool:
    with suppress(OSError, AttributeError):
        return _OPAQUE in os.listxattr(path, follow_symlinks=False)
    return False


def _is_intact(found: os.DirEntry[str], entry: Entry, since: int) -> bool:
    facts = found.stat(follow_symlinks=False)
    if stat.S_IFMT(facts.st_mode) != stat.S_IFMT(entry.mode):
        return False
    if stat.S_ISLNK(entry.mode):
        return os.readlink(found) == entry.source
    if stat.S_ISDIR(entry.mode):
        return facts.st_mode & 0o700 == 0o700 and (entry == OPAQUE) == is_opaque(found.path)
    is_alike = (facts.st_mode, entry.source, facts.st_size, facts.st_mtime_ns) == entry
    return entry == WHITEOUT or (is_alike and facts.st_ctime_ns <= since)


def _make(path: str, entry: Entry) -> bool:
    if stat.S_ISREG(entry.mode):
        with suppress(FileNotFoundError, PermissionError, FileExistsError):
            return _copy(path, entry)
        return False
    if stat.S_ISLNK(entry.mode):
        os.symlink(entry.source, path)
    elif entry == WHITEOUT:
        os.mknod(path, stat.S_IFCHR, 0)
    else:
        os.mkdir(path)
        if entry == OPAQUE:
            os.setxattr(path, _OPAQUE, b"y")
    return True


def _copy(path: str, entry: Entry) -> bool:
    with FileIO(entry.source) as source, FileIO(path, "x") as target:
        if sys.platform == "linux":
            while os.sendfile(target.fileno(), source.fileno(), None, 1 << 30):
                pass
        else:
            shutil.copyfile(entry.source, path)
        os.fchmod(target.fileno(), stat.S_IMODE(entry.mode))
        os.utime(target.fileno(), ns=(entry.time, entry.time))
        facts = os.fstat(source.fileno())
    return (facts.st_size, facts.st_mtime_ns) == (entry.size, entry.time)
