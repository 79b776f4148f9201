"""The branches and worktrees that the user named, and the base that they would be merged into."""

import glob
import os
from collections.abc import Iterator, Mapping, Sequence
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

    def other_worktrees(self, base: Base) -> Iterator[Source]:
        """All but the base's. Each goes by the name of its branch."""
        for folder, (commit, ref) in self.worktrees.items():
            typed = ref.removeprefix(HEADS) if ref else os.path.relpath(folder)
            if folder == base.checkout and (base.as_it_stands or typed == base.name):
                continue
            if not (folder / ".git").exists():
                self.left_out.append(f"The worktree of {typed} is gone from {folder}.")
            elif commit.strip("0"):
                yield Source(typed, commit, ref, folder, matched=True)

    def named_base(self, name: str) -> Base:
        commit, ref = self._commit(name, "--base"), self._full_name(self.top, name)
        return Base(name, commit, self._checkout_of(ref) or self.top)

    def base(self, branches: Sequence[Source], *, every: bool = False) -> Base:
        """What the user would merge into, as it stands. With `every`, all worktrees compete."""
        first = next(iter(self.worktrees), self.top)
        is_agents = every and self.top != first
        if not (is_agents or _is_among(branches, self.top, self.here)):
            return self._standing(self.top, self.here)
        ref = self._main_line(branches)
        rivals = [branch.commit for branch in branches if branch.commit]
        rivals += [tree.commit for tree in self.worktrees.values() if every]
        # Where the rivals were started from a branch of the user's own, that is their main line.
        for folder in dict.fromkeys((first, self.top)):
            tree = self.worktrees.get(folder)
            is_free = tree and not _is_among(branches, folder, tree)
            if tree and is_free and (not ref or self._is_built_on(folder, ref, rivals, every)):
                return self._standing(folder, tree)
        if not ref:
            return self._common_ancestor(branches)
        folder = self._checkout_of(ref)
        is_free = folder and not any(b.folder == folder and not b.matched for b in branches)
        return Base(_short(ref), git.commit_of(self.top, ref), folder or self.top, bool(is_free))

    def _standing(self, folder: Path, tree: git.Worktree) -> Base:
        return Base(_short(tree.branch or "HEAD"), tree.commit or None, folder, as_it_stands=True)

    def _is_built_on(self, folder: Path, main: str, rivals: list[str], every: bool) -> bool:
        """Whether a rival holds commits of this checkout's that the main line lacks."""
        own, others = self.worktrees[folder].commit, list(rivals)
        if every:
            others.remove(own)
        count = ("rev-list", "--count", "--ignore-missing", own, "--not", main)
        return git.line(self.top, *count) != git.line(self.top, *count, *others)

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
        listed = git.line(self.top, "for-each-ref", "--format=%(refname)%(symref)") or ""
        return [ref for ref in listed.splitlines() if "HEADrefs/" not in ref]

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
        return bool(is_upstream) or (branch.commit == tree.commit and not branch.matched)

    return any(map(is_it, branches))
