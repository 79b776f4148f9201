"""Where moot keeps things, and how it writes a file without ever leaving half of one."""

import errno
import glob
import os
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from moot.errors import InputError, MootError, Stopped


def home() -> Path:
    """The folder of runs, settings and converted models."""
    if chosen := os.environ.get("MOOT_HOME"):
        return Path(chosen).expanduser().absolute()
    from platformdirs import user_data_path

    return user_data_path("moot", appauthor=False)


def unwritable(error: OSError) -> str:
    """Why moot's folder cannot be written, and what to do."""
    cause = f"Cannot write to {home()}: {error.strerror}."
    if error.errno not in (errno.EACCES, errno.EPERM, errno.EROFS):
        return f"{cause} Make room there, or mend the folder."
    return (
        f"{cause} In a coding agent's sandbox, use moot's MCP tools or ask to run moot outside it. "
        "Never move this folder into the workspace: seats could read the leaning there."
    )


def write_text(path: Path, text: str, *, private: bool = False) -> None:
    """Replace the file in one step. A full disk or a kill leaves the old one as it was."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{path.name}.{secrets.token_hex(4)}.tmp")
    try:
        draft.touch(mode=0o600 if private else 0o666, exist_ok=False)
        draft.write_text(text, encoding="utf-8", errors="replace", newline="")
        if not private and path.exists():
            shutil.copymode(path, draft)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def drop_drafts(path: Path) -> None:
    """Remove what a killed `write_text` left. Only for a file that nobody else is writing."""
    for draft in path.parent.glob(f".{glob.escape(path.name)}.????????.tmp"):
        draft.unlink(missing_ok=True)


@contextmanager
def held(path: Path, wait: float, busy: MootError) -> Iterator[None]:
    """A lock between processes, which any thread may release. Raises `busy` after `wait` s."""
    from filelock import FileLock, Timeout

    lock = FileLock(path, timeout=wait, mode=0o600, thread_local=False)
    try:
        lock.acquire()
    except Timeout:
        raise busy from None
    except OSError as error:
        raise Stopped(unwritable(error), code="disk") from error
    try:
        yield
    finally:
        lock.release()


def inside(root: Path, relative: str) -> Path:
    """A path that settings or a brief name, which must not lead out of the repository."""
    path = root / relative
    if not path.resolve().is_relative_to(root.resolve()):
        raise InputError(f"{relative} is outside the repository. Give a path inside it.")
    return path
