"""The way in: open a sandbox for a project, and run a command in a copy of it."""

import os
import re
import select
import shlex
import socket
import sys
import tempfile
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from threading import Event
from uuid import uuid4

from moot.errors import InputError, MootError, Stopped
from moot.repo import git
from moot.sandbox import bubblewrap, dependencies, folders, mirror, processes, seatbelt, toolchains
from moot.sandbox.copies import Copy, Layout
from moot.sandbox.types import SEAT_LIMITS, Kind, Limits, Mode, Output
from moot.sandbox.variables import SEATS, by_hand
from moot.sandbox.view import View, survey
from moot.sandbox.watch import Disk, shell, watch
from moot.text import one_line, printable, shortened

MAX_COMMAND_BYTES = 100_000

Variables = Callable[[dict[str, str]], dict[str, str]]

_TRIAL = """
import _socket, sys
for name, reach in (
    ("file", lambda: open(sys.argv[1]).read()),
    ("port", lambda: _socket.socket().connect(("127.0.0.1", int(sys.argv[2])))),
):
    try:
        reach()
    except OSError:
        print("no", name)
"""


class Sandbox:
    """Safe to share between threads. Get one from `open`."""

    def __init__(
        self, kind: Kind, root: Path, unseen: Sequence[Path] = (), others: Sequence[Path] = ()
    ) -> None:
        self.kind, self.root = kind, root.resolve()
        self.unseen = [folder.resolve() for folder in unseen]
        self._top = git.enclosing(self.root) or self.root
        within = self.root.relative_to(self._top)
        tops = {self._top, *others, *git.worktrees(self._top)}
        self.checkouts = sorted(top.resolve() / within for top in tops)
        self._views: dict[Layout, View] = {}
        self._layers: dict[Path, bool] = {}

    @classmethod
    def open(
        cls,
        root: Path,
        mode: Mode = "auto",
        unseen: Sequence[Path] = (),
        others: Sequence[Path] = (),
    ) -> "Sandbox":
        """Raises a MootError with the code `no-sandbox` unless this machine's passes its trial.

        No command sees what is `unseen`. `others` are checkouts that git may not list.
        """
        if sys.platform == "win32":
            raise MootError(
                "moot cannot run checks or experiments on Windows. Run it in WSL 2.",
                code="no-sandbox",
            )
        if mode == "none":
            return cls("none", root, unseen, others)
        mac = sys.platform == "darwin"
        sandbox = cls("seatbelt" if mac else "bubblewrap", root, unseen, others)
        try:
            if not (mac or bubblewrap.program()):
                raise MootError("No sandbox is installed.")
            sandbox._trial()
        except MootError as error:
            remedy = seatbelt.REMEDY if mac else bubblewrap.remedy()
            raise MootError(
                f"{error.message} {remedy} or, inside a container, pass --sandbox none.",
                code="no-sandbox",
            ) from error
        return sandbox

    def can_layer(self, lower: Path, scratch: Path) -> bool:
        """Whether an overlay on this folder works, as the kernel, bwrap and both disks decide."""
        if self.kind == "bubblewrap" and lower not in self._layers:
            copy = Copy(scratch / uuid4().hex, Layout(self.root, layered=True, lower=lower))
            try:
                copy.fill({"gone": mirror.WHITEOUT, "own": mirror.OPAQUE}, {})
                # No other user exists in the sandbox, so another's files could not be changed.
                is_own = (lower.stat().st_uid, lower.stat().st_gid) == (os.getuid(), os.getgid())
                self._layers[lower] = is_own and self.run(copy, "test ! -e gone").passed
            except Stopped:
                self._layers[lower] = False
            folders.remove(copy.folder)
        return self._layers.get(lower, False)

    def top_inside(self, copy: Copy) -> Path:
        return copy.layout.top if self.kind == "bubblewrap" else copy.tree

    def run(
        self,
        copy: Copy,
        command: str,
        limits: Limits = SEAT_LIMITS,
        cancel: Event | None = None,
        variables: Variables = dict,
    ) -> Output:
        """Blocks until the command and all that it started have ended, or `cancel` is set."""
        data = command.encode(errors="replace")
        if b"\0" in data or len(data) > MAX_COMMAND_BYTES:
            raise InputError(
                f"A command must be text of at most {MAX_COMMAND_BYTES:,} bytes. Put it in a file."
            )
        layout = replace(copy.layout, layered=copy.layout.in_place, lower=None, mounted=())
        if layout not in self._views:
            self._views[layout] = survey(layout, self.kind, self.checkouts, self.unseen)
        view = self._views[layout]
        try:
            with self._confined(copy, view) as (words, temp):
                words += shell(self._into(copy, data.decode()), limits)
                given = variables(self._variables(copy, view, temp, command))
                disk = Disk(copy, [] if self.kind == "bubblewrap" else [temp], limits.disk_bytes)
                start = copy.tree / copy.layout.prefix
                code, output, stop = watch(words, given, start, disk, limits, cancel)
        except OSError as error:
            raise Stopped(f"The sandbox did not start ({error.strerror}).") from error
        text = self._neutral(printable(output.decode(errors="replace")), copy, view, temp)
        if stop:
            return Output(text=text, exit_code=None, stopped=limits.reason(stop))
        return Output(text=text, exit_code=code)

    @contextmanager
    def _confined(self, copy: Copy, view: View) -> Iterator[tuple[list[str], Path]]:
        """The words that go before a command, and its temporary folder."""
        for folder in (copy.tree, copy.home, copy.side):
            folder.mkdir(exist_ok=True)
            folder.chmod(0o755)
        if self.kind == "bubblewrap":
            # Mount points are made in the temporary folder, so it must be new each time.
            folders.remove(copy.scratch)
            (copy.scratch / "tmp").mkdir(parents=True)
            yield bubblewrap.arguments(view, copy), bubblewrap.TEMP
            return
        # A socket's path has room for about a hundred bytes, so this one is short.
        temp = Path(tempfile.mkdtemp(prefix="moot", dir="/tmp")).resolve()
        words = [sys.executable, "-I", "-S", processes.__file__]
        words += seatbelt.arguments(view, copy, temp) if self.kind == "seatbelt" else []
        try:
            yield words, temp
        finally:
            folders.remove(temp)

    def _variables(self, copy: Copy, view: View, temp: Path, command: str) -> dict[str, str]:
        given = by_hand(command) if copy.layout.is_true else dict(SEATS)
        home = bubblewrap.home_inside(copy) if self.kind == "bubblewrap" else copy.home
        if home != Path.home():
            given = {name: given[name] for name in given.keys() - toolchains.movers()}
        given["PATH"] = os.pathsep.join(map(str, view.programs))
        if sources := [*map(str, view.sources), *filter(None, [given.get("PYTHONPATH")])]:
            given["PYTHONPATH"] = os.pathsep.join(sources)
        if self.kind == "none":
            given["PYTHONDONTWRITEBYTECODE"] = "1"  # It would go into the real dependencies.
        given = {name: self._into(copy, value) for name, value in given.items()}
        # Without a ceiling, git would find a repository that happens to hold the copy.
        ceiling = str(self.top_inside(copy).parent)
        return given | {"HOME": str(home), "TMPDIR": str(temp), "GIT_CEILING_DIRECTORIES": ceiling}

    def _into(self, copy: Copy, text: str) -> str:
        """With each checkout's path leading to the copy, even where no mount makes it so."""
        return _renamed(text, dict.fromkeys(self.checkouts, str(self.top_inside(copy))))

    def _neutral(self, text: str, copy: Copy, view: View, temp: Path) -> str:
        """The same text on any machine and in any copy."""
        prefix = copy.layout.prefix or "."
        tops = (*self.checkouts, copy.tree, dependencies.INSTALLS)
        names = {
            Path(tempfile.gettempdir()): "/tmp",
            **dict.fromkeys(view.active, "<environment>"),
            self._top: os.path.relpath(self._top, self.root),
            **dict.fromkeys(self.unseen, "<hidden>"),
            **dict.fromkeys((Path.home(), Path.home().resolve(), copy.home, bubblewrap.HOME), "~"),
            copy.folder: "..",
            temp: "/tmp",
            **dict.fromkeys(tops, os.path.relpath(".", prefix)),
            **{top / prefix: "." for top in tops},
        }
        return _renamed(text, names)

    def _trial(self) -> None:
        with (
            tempfile.TemporaryDirectory(prefix="moot-trial-") as folder,
            socket.create_server(("127.0.0.1", 0)) as server,
        ):
            file = Path(folder, "file")
            file.write_text("outside")
            words = [toolchains.own_python(), "-IS", "-c", _TRIAL, file, server.getsockname()[1]]
            copy = Copy(Path(folder, "copy"), Layout(self.root))
            copy.fill({}, {})
            outcome = self.run(copy, shlex.join(map(str, words)), Limits(seconds=30))
            reached = select.select([server], [], [], 0)[0]
        if outcome.exit_code != 0:
            cause = outcome.stopped or shortened(one_line(outcome.text), 200)
            raise MootError(f"The sandbox could not run its trial ({cause}).")
        if reached or not outcome.text.endswith("no file\nno port\n"):
            raise MootError("The sandbox let its trial reach a file or a port outside it.")


def _renamed(text: str, names: Mapping[Path, str]) -> str:
    """Replaces these folders wherever a path starts with one, as after -I or file:// too."""
    known = {str(path)[1:]: name for path, name in names.items() if path != path.parent}
    longest_first = "|".join(map(re.escape, sorted(known, key=len, reverse=True)))
    pattern = rf"/(?:(?<![\w.~-]/)|(?<=-[IL]/))({longest_first})(?![\w-]|\.\w)"
    return re.sub(pattern, lambda match: known[match[1]], text) if known else text
