"""The code as seats can read it."""

from collections.abc import Sequence
from typing import Protocol

from moot.brief import Frozen

EXHIBIT = "exhibit:"
"""An exhibit's `path` is this prefix and its file name."""


class Cut(Frozen):
    """Something that was asked for, and was shortened or could not be read."""

    path: str
    reason: str


class Exhibit(Frozen):
    """A file from outside the repository, supplied by the asker. `path` starts with `exhibit:`."""

    path: str
    text: str


class Hit(Frozen):
    path: str
    line: int
    text: str


class Matches(Frozen):
    """The first hits of a search. `files` counts those searched; `error` says why it didn't run.

    `unsearched` are the paths in its scope that may hold text, but could not be read.
    """

    hits: tuple[Hit, ...] = ()
    more: bool = False
    files: int = 0
    error: str = ""
    unsearched: tuple[str, ...] = ()


class Source(Protocol):
    """One state of the code, with secrets masked. Paths are relative, with forward slashes."""

    def paths(self) -> Sequence[str]:
        """Every visible file, sorted."""

    def text(self, path: str) -> str | None:
        """None if there is no such file, or it is hidden."""

    def search(self, pattern: str, within: str = "", without: Sequence[str] = ()) -> Matches:
        """Lines that match, in files under the glob `within` and under no glob of `without`."""
