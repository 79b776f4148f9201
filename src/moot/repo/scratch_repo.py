"""A temporary git repository that borrows another's objects, and none of its configuration.

With no configuration there is no hook, filter, merge driver or monitor to run, and all that git
writes goes into the temporary folder.
"""

import os
import shutil
import subprocess
from collections.abc import Iterable
from pathlib import Path

from moot.errors import InputError
from moot.repo import git
from moot.text import one_line, shortened

_ENVIRONMENT = {
    "GIT_CONFIG_GLOBAL": os.devnull,
    "GIT_CONFIG_NOSYSTEM": "1",
    "GIT_ATTR_NOSYSTEM": "1",
    "GIT_LITERAL_PATHSPECS": "1",
    "LC_ALL": "C",
}
_SETTINGS = ("user.name=moot", "user.email=moot@invalid", f"core.attributesFile={os.devnull}")


class GitFailed(Exception):
    """Holds git's own reason, on one line."""


def ask(folder: Path, *arguments: str) -> str:
    """A line from the repository around `folder`. Empty if there is no answer."""
    return git.line(folder, *arguments) or ""


def git_path(folder: Path, name: str) -> Path:
    return (folder / ask(folder, "rev-parse", "--git-path", name)).resolve()


def fields(out: bytes) -> list[str]:
    return os.fsdecode(out).split("\0")[:-1]


def joined(rows: Iterable[str]) -> bytes:
    return os.fsencode("".join(f"{row}\0" for row in rows))


class ScratchRepo:
    def __init__(self, folder: Path, algorithm: str) -> None:
        program = shutil.which("git")
        if not program or not Path(program).is_absolute():
            raise InputError("--branch and --patch need git, which is not on the PATH. Install it.")
        self.folder, self._program = folder, program
        self.index = folder / ".git" / "index"
        self.run("init", "--quiet", "--template=", f"--object-format={algorithm}")

    def borrow(self, checkout: Path) -> None:
        own = self.folder / ".git"
        with (own / "objects/info/alternates").open("ab") as file:
            file.write(os.fsencode(git_path(checkout, "objects")) + b"\n")
        if (shallow := git_path(checkout, "shallow")).is_file():
            with (own / "shallow").open("ab") as file:
                file.write(shallow.read_bytes())

    def run(
        self,
        *arguments: str,
        feed: bytes = b"",
        within: Path | None = None,
        settings: Iterable[str] = (),
    ) -> bytes:
        """What git printed. `within` is a folder to read as the working tree."""
        kept = {name: value for name, value in os.environ.items() if not name.startswith("GIT_")}
        where = {"GIT_DIR": str(self.folder / ".git"), "GIT_WORK_TREE": str(within or self.folder)}
        options = [part for setting in (*_SETTINGS, *settings) for part in ("-c", setting)]
        try:
            done = subprocess.run(
                [self._program, *options, *arguments],
                input=feed,
                capture_output=True,
                cwd=within or self.folder,
                env=kept | _ENVIRONMENT | where,
                timeout=git.TIMEOUT,
            )
        except subprocess.TimeoutExpired as error:
            raise GitFailed(f"git {arguments[0]} took over {git.TIMEOUT} s") from error
        if done.returncode:
            said = done.stderr.decode(errors="replace").splitlines()
            reasons = [s.partition(": ")[2] for s in said if s.startswith(("error: ", "fatal: "))]
            raise GitFailed(shortened(one_line((reasons or said or [""])[0]), 200))
        return done.stdout

    def line(self, *arguments: str, feed: bytes = b"") -> str:
        return self.run(*arguments, feed=feed).decode().strip()

    def store(self, data: bytes) -> str:
        return self.line("hash-object", "-w", "--stdin", feed=data)

    def sizes(self, names: Iterable[str]) -> list[int]:
        feed = "".join(f"{name}\n" for name in names).encode()
        rows = self.line("cat-file", "--batch-check=%(objectsize)", feed=feed).splitlines()
        if not all(map(str.isdigit, rows)):
            raise GitFailed("this clone lacks some of its files, and moot fetches nothing")
        return [int(row) for row in rows]

    def blobs(self, names: list[str]) -> list[bytes]:
        feed = "".join(f"{name}\n" for name in names).encode()
        out, at, found = self.run("cat-file", "--batch=", feed=feed), 0, []
        for size in self.sizes(names):
            found.append(out[at + 1 : at + 1 + size])
            at += size + 2
        return found

    def entries(self) -> dict[str, tuple[str, str]]:
        """The mode and object of each path in the index."""
        rows = (row.split("\t", 1) for row in fields(self.run("ls-files", "-z", "--stage")))
        return {path: (facts.split()[0], facts.split()[1]) for facts, path in rows}

    def put(self, entries: dict[str, tuple[str, str]]) -> None:
        rows = (f"{mode} {name}\t{path}" for path, (mode, name) in entries.items())
        self.run("update-index", "-z", "--index-info", feed=joined(rows))

    def tree(self) -> str:
        return self.line("write-tree", "--missing-ok")
