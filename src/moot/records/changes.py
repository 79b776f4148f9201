"""Changes to a repository's files: planned first, then written together or not at all."""

import codecs
import hashlib
import os
import re
import shutil
import tempfile
import uuid
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from difflib import SequenceMatcher, unified_diff
from pathlib import Path

from moot.brief import Frozen
from moot.errors import MootError
from moot.patterns import lazy
from moot.records.checkout import inside
from moot.records.names import is_record, number_of
from moot.text import decode, encoding_of

_LINE = lazy(r"[^\r\n]*(?:\r\n|\r|\n)|[^\r\n]+")


class Change(Frozen):
    """Text with `\\n` line ends. `before` is None for a new file.

    `newline` is for a new file. `number` is one that no other record beside it may have.
    """

    path: str
    before: str | None
    after: str
    newline: str = "\n"
    number: int | None = None

    def diff(self) -> str:
        old = "/dev/null" if self.before is None else f"a/{self.path}"
        before, after = _LINE.findall(self.before or ""), _LINE.findall(self.after)
        return "".join(
            line if line.endswith("\n") else f"{line}\n\\ No newline at end of file\n"
            for line in unified_diff(before, after, old, f"b/{self.path}")
        )


@contextmanager
def locked(root: Path) -> Iterator[None]:
    """Hold this from planning to writing, so that two writers get different numbers. It nests."""
    from filelock import FileLock, Timeout

    key = hashlib.sha256(os.fsencode(root.resolve()) + os.fsencode(Path.home())).hexdigest()[:16]
    lock = FileLock(Path(tempfile.gettempdir()) / f"moot-{key}.lock", timeout=60, is_singleton=True)
    try:
        with lock:
            yield
    except Timeout as error:
        raise MootError(f"Another moot is writing to {root}. Try again when it ends.") from error


def apply(root: Path, changes: Sequence[Change]) -> None:
    """Write every change, or none if a file is no longer as it was when they were planned."""
    with locked(root), ExitStack() as cleanup:
        try:
            staged = [_stage(*write, cleanup) for write in _writes(root, changes)]
            with ExitStack() as undo:
                for target, draft, old in staged:
                    _publish(draft, target, new=old is None)
                    undo.callback(_restore, target, old)
                undo.pop_all()
        except OSError as error:
            raise MootError(
                f"Cannot write {error.filename2 or error.filename or root}: {error.strerror}. "
                "Nothing was changed; fix that and run the command again.",
                code="write-failed",
            ) from error


def _writes(root: Path, changes: Sequence[Change]) -> list[tuple[Path, bytes | None, bytes]]:
    """Each file's bytes now and afterwards. A second change to a file builds on the first."""
    writes: dict[Path, tuple[bytes | None, bytes]] = {}
    for change in changes:
        target = inside(root, change.path)
        on_disk = target.read_bytes() if target.exists() else None
        current = writes[target][1] if target in writes else on_disk
        if current is None:
            if change.before is not None or _number_taken(target, change.number):
                raise _conflict(change.path)
            writes[target] = None, change.after.replace("\n", change.newline).encode()
        elif change.before is None or decode(current) != change.before:
            raise _conflict(change.path)
        elif change.after != change.before:
            writes[target] = on_disk, _encode_like(current, change)
    return [(target, old, new) for target, (old, new) in writes.items()]


def _conflict(path: str) -> MootError:
    return MootError(
        f"{path} or its folder changed meanwhile, so nothing was written. Run the command again.",
        code="conflict",
    )


def _number_taken(target: Path, number: int | None) -> bool:
    if number is None or not target.parent.is_dir():
        return False
    return any(is_record(p.name) and number_of(p.name) == number for p in target.parent.iterdir())


def _encode_like(old: bytes, change: Change) -> bytes:
    """The new text in the old encoding. Lines that stay keep their own ends."""
    # With the byte order named, a byte-order mark is kept as a character.
    encoding = codecs.lookup(encoding_of(old)).name.removesuffix("-sig")
    if encoding in ("utf-16", "utf-32"):
        encoding += "-le" if old.startswith(codecs.BOM_LE) else "-be"
    text = old.decode(encoding, errors="replace")
    if text.encode(encoding, errors="replace") != old:
        raise MootError(f"{change.path} mixes encodings, so it was left alone. Save it as UTF-8.")
    mark = "\ufeff" if text.startswith("\ufeff") else ""
    kept = _LINE.findall(text.removeprefix(mark))
    before, after = _LINE.findall(change.before or ""), _LINE.findall(change.after)
    newline = max(("\n", "\r\n", "\r"), key=re.findall(r"\r\n|\r|\n", text).count)
    lines = [line.replace("\n", newline) for line in after]
    for source, target, size in SequenceMatcher(None, before, after).get_matching_blocks():
        lines[target : target + size] = kept[source : source + size]
    return (mark + "".join(lines)).encode(encoding, errors="xmlcharrefreplace")


def _stage(
    target: Path, old: bytes | None, new: bytes, cleanup: ExitStack
) -> tuple[Path, Path, bytes | None]:
    target.parent.mkdir(parents=True, exist_ok=True)
    draft = target.with_name(f".moot-{uuid.uuid4().hex}.tmp")
    with draft.open("xb") as file:
        cleanup.callback(draft.unlink, missing_ok=True)
        file.write(new)
        file.flush()
        os.fsync(file.fileno())
    if old is not None:
        shutil.copymode(target, draft)
    return target, draft, old


def _publish(draft: Path, target: Path, *, new: bool) -> None:
    if new:
        try:
            # Unlike a rename, a link fails if someone has just made the file.
            os.link(draft, target)
            return
        except OSError:
            if target.exists():
                raise _conflict(target.name) from None
    draft.replace(target)


def _restore(target: Path, old: bytes | None) -> None:
    if old is None:
        target.unlink()
    else:
        target.write_bytes(old)
