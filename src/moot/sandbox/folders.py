"""Writing, measuring and removing folders in which a command may have left anything."""

import errno
import os
import shutil
import stat
import subprocess
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from itertools import groupby
from pathlib import Path

from moot.errors import InputError, MootError, Stopped
from moot.repo.types import EXECUTABLE, LINK, File
from moot.text import one_line, shortened

BLOCK = 4096
_NEW = os.O_WRONLY | os.O_CREAT | os.O_EXCL


@contextmanager
def writing() -> Iterator[None]:
    """A fault of the machine stops the run, so that it counts against no candidate."""
    try:
        yield
    except OSError as error:
        message = (
            f"Cannot make a copy of the project ({one_line(str(error))}). Mend that, and retry."
        )
        raise Stopped(message) from error


def listed(folder: str | Path) -> list[os.DirEntry[str]]:
    """Nothing, if it is gone or cannot be read."""
    with suppress(OSError):
        return list(os.scandir(folder))
    return []


def walk(top: Path, enter: Callable[[str], bool] = bool) -> Iterator[tuple[str, os.DirEntry[str]]]:
    """Each relative path, a folder before what it holds. No link is followed."""
    pending = [("", str(top))]
    while pending:
        prefix, folder = pending.pop()
        for found in listed(folder):
            yield (path := prefix + found.name), found
            if found.is_dir(follow_symlinks=False) and enter(path):
                pending.append((f"{path}/", found.path))


def write(top: Path, files: Iterable[File]) -> None:
    """A link or file in the way is replaced, and never followed."""
    top.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    for parents, group in groupby(files, key=lambda file: _parts(file[0])[:-1]):
        path, folder = "/".join(parents), None
        try:
            for name in (str(top), *parents):
                folder = _enter(name, folder)
            for path, data, mode in group:
                _put(_parts(path)[-1], data or b"", mode, folder)
        except (OSError, ValueError) as error:
            cause = getattr(error, "strerror", error)
            is_full = getattr(error, "errno", 0) in (errno.ENOSPC, errno.EDQUOT)
            fault = Stopped if is_full else MootError
            raise fault(f"Cannot write {_shown(path)} in the copy: {cause}.") from error
        finally:
            if folder is not None:
                os.close(folder)


def _shown(path: str) -> str:
    return shortened(one_line(path), 120)


def _parts(path: str) -> list[str]:
    parts = [part for part in path.split("/") if part not in ("", ".")]
    if not parts or ".." in parts or path.startswith("/"):
        raise InputError(f"'{_shown(path)}' is not inside the copy. Give a relative path.")
    return parts


def _enter(name: str, parent: int | None) -> int:
    """Opens a folder, making it if need be, and closes its parent."""
    try:
        mode = os.lstat(name, dir_fd=parent).st_mode
    except FileNotFoundError:
        mode = 0
    if not stat.S_ISDIR(mode):
        if mode:
            os.unlink(name, dir_fd=parent)
        os.mkdir(name, dir_fd=parent)
    elif mode & 0o700 != 0o700:
        os.chmod(name, 0o755, dir_fd=parent)
    folder = os.open(name, os.O_RDONLY | os.O_DIRECTORY | os.O_NOFOLLOW, dir_fd=parent)
    if parent is not None:
        os.close(parent)
    return folder


def _put(name: str, data: bytes, mode: str, folder: int | None) -> None:
    try:
        if mode == LINK:
            return os.symlink(data, name, dir_fd=folder)
        handle = os.open(name, _NEW, 0o755 if mode == EXECUTABLE else 0o644, dir_fd=folder)
    except FileExistsError:
        os.unlink(name, dir_fd=folder)
        return _put(name, data, mode, folder)
    try:
        while data:
            data = data[os.write(handle, data) :]
    finally:
        os.close(handle)


def written_bytes(top: Path, since: int) -> int:
    """The room taken by what changed after that time, with a block at least for each entry."""
    total = 0
    for _, found in walk(top):
        with suppress(OSError):
            facts = found.stat(follow_symlinks=False)
            total += max(facts.st_blocks * 512, BLOCK) if facts.st_ctime_ns > since else 0
    return total


def remove(folder: Path) -> None:
    """Or a file or a link."""
    with suppress(OSError, RecursionError):
        if folder.is_symlink() or not folder.is_dir():
            folder.unlink()
        else:
            shutil.rmtree(folder)
    if folder.exists():
        # These two cope with any depth, and follow no link on the way down.
        script = 'chmod -R u+rwx "$1"; rm -rf "$1"'
        command = ["/bin/sh", "-c", script, "sh", str(folder.absolute())]
        subprocess.run(command, capture_output=True)
    if folder.exists():
        raise MootError(f"Cannot remove the copy {folder}. Remove it by hand.")
