"""The branches and worktrees that the user named, and the base that they would be merged into."""

import glob
import os
from collections.abc import Mapping, Sequence
from fnmatch import fnmatchcase
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from moot.errors import InputError
from moot.repo import git
from moot.repo.paths import located
from moot.text import did_you_mean, listing, some

HEADS = "refs/heads/"


class Source(NamedTuple):
    """A branch, a worktree or, with no `commit`, a patch.

    `ref` is a branch's full name, and `folder` the top of a worktree. A bare ref may be
    `checked_out` somewhere. One that a glob or --worktrees `matched` is left out where one that
    was named is refused.
    """

    typed: str
    commit: str | None = None
    ref: str | None = None
    folder: Path | None = None
    matched: bool = False
    checked_out: Path | None = None

    def names(self, base: "Base") -> list[str]:
        """All by which the user may speak of it, less those of the base."""
        folder = self.folder or self.checked_out
        others = (_short(self.ref or ""), str(folder or ""))
        return [self.typed, *(n for n in others if n not in ("", base.name, str(base.checkout)))]


class Base(NamedTuple):
    name: str
    commit: str | None
    checkout: Path
    as_it_stands: bool = False

    def is_in(self, source: Source) -> bool:
        """Whether this is the worktree of the base's own branch."""
        is_same = self.as_it_stands or source.ref == HEADS + self.name
        return source.folder == self.checkout and is_same


class Repository:
    """`root` is the project's folder in the checkout at `top`."""

    def __init__(self, root: Path, top: Path) -> None:
        self.root, self.top = root, top
        self.left_out: list[str] = []
        self.worktrees = git.worktrees(top)
        self.here = git.Worktree(git.commit_of(top, "HEAD") or "", self._full_name(top, "HEAD"))

    def branches(self, names: Sequence[str], folders: Mapping[str, str]) -> list[Source]:
        """`folders` has the worktree that a name stood for in an earlier run."""
        found: dict[str, Source] = {}
        for name in names:
            if name in folders and (again := self._worktree(folders[name])):
                found[name] = again._replace(typed=name)
            elif set(name) & set("*?[") and not located(name, self.root).exists():
                found |= {b.typed: b for b in self._matching(name) if b.typed not in found}
            else:
                found[name] = self._named(name)
        return [b._replace(checked_out=self._checkout_of(b.ref)) for b in found.values()]

    def with_worktrees(self, named: Sequence[Source]) -> list[Source]:
        """These, and each other worktree under the name of its branch."""
        found = {branch.typed: branch for branch in named}
        for folder, (commit, ref, linked) in self.worktrees.items():
            typed = _short(ref) if ref else os.path.relpath(folder)
            if not (folder / ".git").exists():
                self.left_out += [f"The worktree of {typed} is gone from {folder}."] * linked
            elif (linked or folder != self.top) and all(b.folder != folder for b in named):
                found[typed] = Source(typed, commit, ref, folder, matched=True)
        return list(found.values())

    def named_base(self, name: str) -> Base:
        commit, ref = self._commit(name, "--base"), self._full_name(self.top, name)
        return Base(name, commit, self._checkout_of(ref) or self.top)

    def base(self, branches: Sequence[Source]) -> Base:
        """What the user would merge into, as it stands."""
        if not _is_among(branches, self.top, self.here):
            return _standing(self.top, self.here)
        main = self._main_line(branches)
        named = [branch for branch in branches if not (branch.matched and branch.folder)]
        for folder, tree in self.worktrees.items():
            is_free = (folder == self.top or not tree.linked) and not _is_among(named, folder, tree)
            if is_free and self._is_built_on(folder, main, branches):
                return _standing(folder, tree)
        if not main:
            return self._common_ancestor(branches)
        holder = self._checkout_of(main)
        is_free = bool(holder) and all(branch.folder != holder for branch in named)
        return Base(_short(main), git.commit_of(self.top, main), holder or self.top, is_free)

    def _is_built_on(self, folder: Path, main: str | None, branches: Sequence[Source]) -> bool:
        """Whether a rival was started from this checkout's own commits."""
        tree = self.worktrees[folder]
        if not (main or tree.linked):
            return True
        # An agent's worktree also shares commits with its rivals: those of a branch that is none.
        linked = {one.branch for one in self.worktrees.values() if one.linked} - {main}
        rivals = tuple(f"/{_short(ref)}" for ref in linked if ref)
        older = [ref for ref in self._refs if not ref.endswith(rivals)] if tree.linked else [main]
        others = [branch.commit for branch in branches if branch.folder != folder]

        def own_commits(without: Sequence[str | None]) -> bytes | None:
            feed = git.joined([tree.commit, *(f"^{one}" for one in without)], "\n")
            return git.run(
                self.top, "rev-list", "--count", "--ignore-missing", "--stdin", feed=feed
            )

        return own_commits(older) != own_commits([*older, *others])

    def _main_line(self, branches: Sequence[Source]) -> str | None:
        remote = git.line(self.top, "symbolic-ref", "--short", "refs/remotes/origin/HEAD") or ""
        usual = (git.line(self.top, "config", "init.defaultBranch"), "main", "master", "trunk")
        found = []
        for name in filter(None, (remote.removeprefix("origin/"), *usual)):
            refs = (HEADS + name, f"refs/remotes/origin/{name}")
            found += [ref for ref in refs if ref in self._refs][:1]
        # In a clone of a checkout, origin/HEAD is whatever was checked out there.
        named = {branch.ref for branch in branches if not (branch.matched or branch.folder)}
        return min(found, key=named.__contains__, default=None)

    def _common_ancestor(self, branches: Sequence[Source]) -> Base:
        commits = [branch.commit for branch in branches if branch.commit]
        if commit := git.line(self.top, "merge-base", "--octopus", *commits):
            return Base(commit[:12], commit, self.top)
        names = listing(branch.typed for branch in branches)
        raise InputError(f"{names} have no common base, and there is no main line. Give --base.")

    def _checkout_of(self, ref: str | None) -> Path | None:
        holders = (folder for folder, tree in self.worktrees.items() if ref and tree.branch == ref)
        return next((folder for folder in holders if (folder / ".git").exists()), None)

    @cached_property
    def _refs(self) -> list[str]:
        kinds = (HEADS, "refs/remotes/", "refs/tags/")
        listed = git.line(self.top, "for-each-ref", "--format=%(refname)", *kinds) or ""
        return [ref for ref in listed.splitlines() if not ref.endswith("/HEAD")]

    def _matching(self, pattern: str) -> list[Source]:
        pattern = os.path.expanduser(pattern)  # noqa: PTH111 (pathlib's raises)
        paths = glob.glob(pattern) or glob.glob(pattern, root_dir=self.root)  # noqa: PTH207
        found = [b._replace(matched=True) for b in map(self._worktree, sorted(paths)) if b]
        refs = [ref for ref in self._refs if fnmatchcase(_short(ref), pattern)]
        for ref in [ref for ref in refs if ref.startswith(HEADS)] or refs:
            if all(ref != b.ref for b in found) and (commit := git.commit_of(self.top, ref)):
                found.append(Source(_short(ref), commit, ref, matched=True))
        if paths and not found:
            self.left_out.append(f"There is no worktree at {some(paths)}.")
        elif not found:
            raise InputError(
                f"--branch {pattern} matches no branch or worktree. See: git branch --all"
            )
        return found

    def _named(self, name: str) -> Source:
        if not (branch := self._worktree(name)):
            return Source(name, self._commit(name, "--branch"), self._full_name(self.top, name))
        if git.commit_of(self.top, name) not in (None, branch.commit):
            raise InputError(
                f"{name} is both a branch and a worktree that is on another commit. "
                f"Give --branch ./{name} or --branch heads/{name}."
            )
        return branch

    def _worktree(self, name: str) -> Source | None:
        folder = Path(os.path.realpath(located(name, self.root)))
        top = git.enclosing(folder) if name and os.path.isdir(folder) else None  # noqa: PTH112
        # Any other folder is part of a checkout, and may share its name with a branch by chance.
        if not top or folder not in (top, top / self.root.relative_to(self.top)):
            return None
        if known := self.worktrees.get(top):
            return Source(name, known.commit, known.branch, top)
        commit = git.commit_of(top, "HEAD")
        return Source(name, commit, None, top) if commit else None

    def _commit(self, name: str, flag: str) -> str:
        if commit := git.commit_of(self.top, name):
            return commit
        refs = [_short(ref) for ref in self._refs[:2000]]
        remote = [ref for ref in refs if ref.endswith(f"/{name}")]
        hint = f" Did you mean {remote[0]}?" if remote else did_you_mean(name, refs)
        kinds = "branch, commit or worktree" if flag == "--branch" else "branch or commit"
        raise InputError(
            f"{flag} {name} is no {kinds} of {self.root}.{hint or ' See: git branch --all'}"
        )

    @staticmethod
    def _full_name(top: Path, name: str) -> str | None:
        ref = git.line(top, "rev-parse", "--verify", "--quiet", "--symbolic-full-name", name)
        return ref if ref and ref.startswith("refs/") else None


def _standing(folder: Path, tree: git.Worktree) -> Base:
    return Base(_short(tree.branch or "HEAD"), tree.commit or None, folder, as_it_stands=True)


def _short(ref: str) -> str:
    return ref.split("/", 2)[-1]


def _is_among(branches: Sequence[Source], folder: Path, tree: git.Worktree) -> bool:
    """Whether what is checked out in a folder is one of the branches."""

    def is_it(branch: Source) -> bool:
        if branch.folder:
            return branch.folder == folder
        # Another local branch at the same commit is one on which nothing was done yet.
        if tree.branch and (branch.ref or "").startswith(HEADS):
            return branch.ref == tree.branch
        is_upstream = tree.branch and (branch.ref or "").endswith(f"/{_short(tree.branch)}")
        is_there = branch.commit == tree.commit and not (branch.matched and tree.branch)
        return bool(is_upstream or is_there)

    return any(map(is_it, branches))
