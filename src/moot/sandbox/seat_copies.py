"""Copies for commands that a model wrote. They share one redacted base, which is on disk because
each command of a relay is a new process.
"""

import os
import re
import shlex
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property
from pathlib import Path
from typing import Protocol

from moot.brief import Frozen
from moot.files import write_text
from moot.repo import git
from moot.repo.objects import Blob
from moot.repo.types import LINK, PLAIN, File
from moot.sandbox import dependencies, folders, mirror, toolchains
from moot.sandbox.checkouts import Checkout
from moot.sandbox.copies import Copy, Layout, locked
from moot.sandbox.sandbox import Sandbox

_MOST_GENERATED_BYTES = 2_000_000
_GENERATED_NAME = re.compile(r"(^|/)_*version_*\.\w+$|_pb2|[._](pb|gen|g)\.|generated|\.egg-info/")
_GENERATED_TEXT = re.compile(rb"(?i)generated (by|file|from|code)|@generated|do not edit")
# What a compiler or a bundler makes can hold a secret in a form that masking misses.
_BUILT = re.compile(r"(^|/)(\.[^/]*|dist|build|out|target|coverage)/|\.(min\.\w+|map|log)$")
_BYTECODE = re.compile(r"(.*)__pycache__/([^/.]+)\.cpython-(3)(\d+)(.*)\.pyc")


class Redacted(Protocol):
    """The project as a seat may read it."""

    def export(self) -> Iterable[File]: ...
    def hides(self, path: str, data: bytes = b"") -> bool: ...
    def exported(self, path: str, data: bytes, *, new: bool = False) -> bytes: ...


class Shared(Frozen):
    """`installs` has the dependency folders of each checkout, or the base's where it has none."""

    paths: tuple[str, ...]
    installs: dict[Path, dict[str, Path]]
    layered: bool


class SeatCopies:
    """Safe to share between threads and processes. `checkouts` are the candidates' roots."""

    def __init__(
        self, sandbox: Sandbox, project: Redacted, folder: Path, checkouts: Iterable[Path]
    ) -> None:
        self._sandbox, self._project, self._folder = sandbox, project, folder.resolve()
        self._checkouts = set(checkouts) - {sandbox.root}
        self.base = self._folder / "tree"

    @cached_property
    def shared(self) -> Shared:
        record = self._folder / "shared.json"
        with folders.writing(), locked(self._folder / "lock"):
            if not record.exists():
                write_text(record, self._share().model_dump_json())
            return Shared.model_validate_json(record.read_bytes())

    def at(self, folder: Path, checkout: Path | None) -> Copy:
        """The copy in this folder, filled or not, with that checkout's dependencies."""
        shared, root = self.shared, self._sandbox.root
        installs, lower = shared.installs[checkout or root], self.base if shared.layered else None
        if not all(map(Path.exists, installs.values())):
            installs = shared.installs[root]  # Its worktree has been removed.
        layout = Layout(root, installs=tuple(installs.items()), layered=shared.layered, lower=lower)
        return Copy(folder, layout)

    def fill(self, copy: Copy, files: Sequence[File], hidden: Callable[[str], bool]) -> None:
        """Make it the base with these changes, less what is `hidden`."""
        written = [file for file in files if file.data is not None and not hidden(file.path)]
        gone = {*filter(hidden, self.shared.paths), *(f.path for f in files if f.data is None)}
        kept = [*(p for p in self.shared.paths if p not in gone), *(f.path for f in written)]
        gone |= mirror.parents(gone) - mirror.parents(kept)
        gone |= {str(Path(path).with_name("__pycache__")) for path in gone}
        outermost = {path for path in gone if gone.isdisjoint(mirror.parents([path]))}
        if copy.layout.lower:
            entries = dict.fromkeys(outermost, mirror.WHITEOUT)
        else:
            under = tuple(f"{path}/" for path in outermost)
            entries = mirror.entries(self.base)
            entries = {p: e for p, e in entries.items() if not f"{p}/".startswith(under)}
        entries |= dependencies.links(copy.layout.installs, self._sandbox.kind)
        links_last = sorted(written, key=lambda file: (file.mode == LINK, file.path))
        like = None if copy.layout.lower else self.base
        copy.fill(entries, self._home, links_last, like)

    def keep_bytecode(self, copy: Copy) -> None:
        """Compile in the base what a command imported from there, so that no other has to.

        A seat's own bytecode is never shared. That of an edited file goes, since Python would not
        see another edit of the same size within the second.
        """
        sources: dict[str, list[str]] = {}
        for path, found in folders.walk(copy.tree):
            if named := _BYTECODE.fullmatch(path):
                source, theirs = f"{named[1]}{named[2]}.py", os.path.lexists(self.base / path)
                if _time(copy.tree / source) not in (None, _time(self.base / source)):
                    folders.remove(Path(found))
                elif not (theirs or named[5]) and _time(self.base / source):
                    sources.setdefault(f"python{named[3]}.{named[4]}", []).append(source)
        base = Copy(self._folder, Layout(self._sandbox.root, installs=copy.layout.installs))
        kind, installs = self._sandbox.kind, base.layout.installs
        path = "".join(f"{dependencies.seen_at(*install, kind)}/bin:" for install in installs)
        for python, names in sources.items():
            with locked(self._folder / "lock"):
                folders.write(base.home, [File("sources", git.joined(names, "\n"))])
                compile_all = f'{python} -I -S -m compileall -qq -i "$HOME/sources"'
                self._sandbox.run(base, f"PATH={shlex.quote(path)}$PATH {compile_all}")

    @cached_property
    def _home(self) -> dict[str, mirror.Entry]:
        return toolchains.home_links(False, self.shared.layered, self._sandbox.kind)

    def _share(self) -> Shared:
        root = self._sandbox.root
        folders.remove(self.base)
        self.base.mkdir()
        folders.write(self.base, self._project.export())
        paths = [path for path, found in folders.walk(self.base) if not _is_folder(found)]
        base = self._checkout(root, paths).borrow(self._sandbox.checkouts)
        generated = list(self._generated(base))
        folders.write(self.base, generated)
        paths += [file.path for file in generated]
        for path in paths:
            # Older than any edit, so that an edit is never taken for the file that was compiled.
            os.utime(self.base / path, (10**9, 10**9), follow_symlinks=False)
        installs = {root: _installs(base)}
        for other in self._checkouts:
            installs[other] = installs[root] | _installs(self._checkout(other, paths))
        layered = self._sandbox.can_layer(self.base, self._folder)
        return Shared(paths=tuple(paths), installs=installs, layered=layered)

    def _checkout(self, root: Path, paths: list[str]) -> Checkout:
        apart = [*self._sandbox.checkouts, *self._sandbox.unseen]
        return Checkout(root, dict.fromkeys(paths, Blob(PLAIN, "")), 0, self._project.hides, apart)

    def _generated(self, checkout: Checkout) -> Iterator[File]:
        """Ignored source that a tool wrote, and submodules, redacted like any other file."""
        root = checkout.top
        ignored = git.listed(root, "--others", "--ignored", "--exclude-standard", "--directory")
        rows = git.listed(root, "--stage") or ()
        submodules = [row.partition("\t")[2] for row in rows if row.startswith("160000")]
        tracked = {f"{s}/{path}" for s in submodules for path in git.listed(root / s) or ()}
        under = tuple(f"{path.rstrip('/')}/" for path in ignored or ())
        for path, entry in (pair for e in checkout.extras.values() for pair in e.entries.items()):
            is_likely = f"{path}/".startswith(under) and not _BUILT.search(path)
            if (is_likely or path in tracked) and 0 < entry.size <= _MOST_GENERATED_BYTES:
                data = (root / path).read_bytes() if os.access(root / path, os.R_OK) else b"\0"
                is_generated = _GENERATED_NAME.search(path) or _GENERATED_TEXT.search(data[:500])
                is_wanted = path in tracked or (is_generated and b"\0" not in data)
                if is_wanted and not self._project.hides(path, data):
                    shown = self._project.exported(path, data, new=True)
                    yield File(path, shown, "100755" if entry.mode & 0o100 else PLAIN)


def _installs(checkout: Checkout) -> dict[str, Path]:
    return {path: real for e in checkout.extras.values() for path, real in e.installs.items()}


def _is_folder(found: os.DirEntry[str]) -> bool:
    return found.is_dir(follow_symlinks=False)


def _time(path: Path) -> int | None:
    return path.lstat().st_mtime_ns if os.path.lexists(path) else None
