"""Files, changes and trees. Paths are relative to the project's root, with forward slashes."""

from typing import Literal, NamedTuple

from moot.brief import Frozen

PLAIN, EXECUTABLE, LINK, SUBMODULE = "100644", "100755", "120000", "160000"


class File(NamedTuple):
    """`data` is None if the file is deleted. A link's data is its target."""

    path: str
    data: bytes | None
    mode: str = PLAIN


class Change(Frozen):
    """One file's part in a diff, with git's counts of lines. A binary file has none."""

    path: str
    status: Literal["added", "modified", "deleted", "renamed"]
    old_path: str | None = None
    added: int = 0
    removed: int = 0

    @property
    def paths(self) -> tuple[str, ...]:
        """Both of a rename's."""
        return (self.old_path, self.path) if self.old_path else (self.path,)


class Tree(Frozen):
    """A whole repository's files in a `Store`, and the top of the checkout that a copy starts from.

    `untrue` has a sentence for each reason why that copy cannot be what a run by hand would see.
    `untracked` are its files that were taken from a checkout in which git did not track them.
    """

    id: str
    checkout: str
    untrue: tuple[str, ...] = ()
    untracked: tuple[str, ...] = ()


class Candidate(Frozen):
    """What merging a branch, a worktree or a patch into the base would give.

    `name` is the neutral one. `names` are all by which the user knows it or an identical one:
    as typed, as a branch and as a folder. `commit` is the branch's or the worktree's own.
    """

    name: str
    typed: str
    tree: Tree
    changes: tuple[Change, ...]
    commit: str | None = None
    is_worktree: bool = False
    names: tuple[str, ...] = ()

    @property
    def paths(self) -> list[str]:
        return sorted(path for change in self.changes for path in change.paths)


class Candidates(Frozen):
    """The base is `commit`, with its checkout's uncommitted work if `as_it_stands`."""

    base: Tree
    commit: str | None
    options: tuple[Candidate, ...] = ()
    as_it_stands: bool = False
