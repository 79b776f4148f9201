"""A tree's change from the base, put into the user's checkout or onto a new branch.

This is the only code in `repo/` that writes to the user's repository.
"""

import os
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from moot.errors import InputError, MootError
from moot.repo import git
from moot.repo.git import joined
from moot.repo.objects import Blob, Conflict
from moot.repo.store import Store
from moot.repo.types import Candidates, Tree
from moot.text import some

_USERS_OWN = ("GIT_AUTHOR_", "GIT_COMMITTER_", "GIT_CONFIG_")
_ELSEWHERE = "put it on a new branch with --to BRANCH"


class Applier:
    """Each way gives the trees before and after, and does all of its work or none."""

    def __init__(self, store: Store, candidates: Candidates, name: str, tree: Tree) -> None:
        self.store, self.objects, self.candidates = store, store.objects, candidates
        self.name, self.tree, self.base = name, tree.id, candidates.base.id
        self.top = Path(candidates.base.checkout)
        if not self.top.is_dir():
            raise InputError(f"The run's checkout, {self.top}, is gone. Put it back.")
        self.changed = self.objects.differences(self.base, self.tree)
        self.filtered = self.objects.filtered(self.top, self.changed)
        if tree.untrue and self.filtered:
            raise InputError(
                f"{name} changes {some(list(self.filtered))}, for which git must run a filter. "
                "Merge it with git."
            )

    def into_checkout(self, *, dry_run: bool) -> tuple[str, str]:
        head = git.commit_of(self.top, "HEAD") if self.candidates.commit else None
        now = self._on_disk(self.store.of_checkout(self.top), self.changed)
        merged = self._merged(
            now, f"what is now in {self.top}", f"Run moot again, or {_ELSEWHERE}."
        )
        if not (written := self.objects.differences(now, merged)):
            return now, merged
        self._refuse_a_rivals(head)
        now = self._on_disk(now, written)
        edited = self.objects.differences(self.base, now).keys() & written.keys()
        edited &= self.objects.differences(head, now).keys() if head else edited
        if own := sorted({*edited, *self._in_the_way(written)}):
            raise InputError(
                f"{self.name} would overwrite your own work in {some(own)}. "
                f"Commit or stash that work, or {_ELSEWHERE}.",
                code="would-overwrite",
            )
        if not dry_run:
            with self._undone_on_failure(written):
                self.store.check_out(merged, map(self.store.from_root, written), self.top)
        return now, merged

    def onto_branch(self, branch: str, *, dry_run: bool) -> tuple[str, str]:
        """One commit on the base's, without the user's own uncommitted work."""
        ref, commit = f"refs/heads/{branch}", self.candidates.commit
        if not commit:
            raise InputError(f"--to needs a commit to start from, and {self.top} had none.")
        if git.line(self.top, "check-ref-format", "--branch", branch) != branch:
            raise InputError(f"--to {branch} is no name for a branch. Give another.")
        if git.commit_of(self.top, ref):
            raise InputError(f"The branch {branch} exists, and moot adds to none. Give a new name.")
        plain = {path: self.changed[path][0] for path in self.filtered}
        before = self.objects.edited(f"{commit}^{{tree}}", plain)
        merged = self._merged(before, f"commit {commit[:12]}", "Apply it without --to.")
        if not dry_run:
            cleaned = {p: self._cleaned(p, b) for p, b in self.objects.blobs(merged, plain).items()}
            tree = self.objects.edited(merged, cleaned)
            wanted = joined([tree, f"^{commit}^{{tree}}"], "\n")
            pack = self.objects.run("pack-objects", "-q", "--revs", "--stdout", feed=wanted)
            self._as_user("unpack-objects", "-q", feed=pack)
            made = self._as_user("commit-tree", "-p", commit, "-m", f"Apply {self.name}", tree)
            self._as_user("update-ref", "-m", "moot apply", ref, made, "")
        return before, merged

    def _merged(self, onto: str, called: str, advice: str) -> str:
        fork = self.objects.commit(self.base)
        ours, theirs = (self.objects.commit(tree, fork) for tree in (onto, self.tree))
        try:
            with self.store.attributes(onto) as attributes:
                return self.objects.merge(ours, theirs, attributes)
        except Conflict as conflict:
            raise InputError(
                f"{self.name} conflicts with {called}, in {some(conflict.paths)}. {advice}",
                code="would-overwrite",
            ) from None

    def _refuse_a_rivals(self, head: str | None) -> None:
        for rival in (one for one in self.candidates.options if one.tree.id != self.tree):
            is_its_folder = rival.is_worktree and Path(rival.tree.checkout) == self.top
            if is_its_folder or (rival.commit == head and head != self.candidates.commit):
                raise InputError(
                    f"{self.top} holds the work of {rival.typed}, which {self.name} would be mixed "
                    f"with. Switch to the base's branch, or {_ELSEWHERE}."
                )

    def _on_disk(self, tree: str, paths: Iterable[str]) -> str:
        """The tree with these files as they are, though git ignore them or assume no change."""
        there = [path for path in paths if _is_file(self.top / path)]
        with self.objects.staged(tree) as staged:
            add = ("update-index", "--add", "--replace", "-z", "--stdin")
            staged.run(*add, feed=joined(there), within=self.top)
            return staged.write_tree()

    def _in_the_way(self, written: Iterable[str]) -> Iterator[str]:
        """Files that are where a folder must be, or in a folder that is where a file must be."""
        files = {self.top / path for path in written}
        for file in files:
            inside = file.rglob("*") if file.is_dir() and not file.is_symlink() else ()
            for other in filter(_is_file, {*file.parents, *inside} - files):
                yield other.relative_to(self.top).as_posix()

    @contextmanager
    def _undone_on_failure(self, written: Iterable[str]) -> Iterator[None]:
        with self.objects.scratch() as scratch:
            kept = {self.top / path: Path(scratch, str(n)) for n, path in enumerate(written)}
            for file in filter(_is_file, kept):
                shutil.copy2(file, kept[file], follow_symlinks=False)
            try:
                yield
            except BaseException as error:
                _put_back(kept)
                if not isinstance(error, OSError | git.GitFailed):
                    raise
                why = error.reason if isinstance(error, git.GitFailed) else error
                raise MootError(
                    f"Nothing was changed, as a file could not be written: {why}"
                ) from error

    def _cleaned(self, path: str, blob: Blob) -> Blob:
        """As `git add` would store it, so that an encrypted file is not committed plain."""
        (data,) = self.objects.read([blob.id])
        return Blob(
            blob.mode, self._as_user("hash-object", "-w", "--stdin", "--path", path, feed=data)
        )

    def _as_user(self, *arguments: str, feed: bytes = b"") -> str:
        own = {name: value for name, value in os.environ.items() if name.startswith(_USERS_OWN)}
        return git.call(self.top, *arguments, feed=feed, variables=own).decode().strip()


def _is_file(path: Path) -> bool:
    """A file or a link, which is not reached through a link."""
    return (path.is_symlink() or path.is_file()) and path.parent.resolve() == path.parent


def _put_back(kept: dict[Path, Path]) -> None:
    # A file that could not be written cannot be removed either, and is as it was.
    for file in filter(_is_file, kept):
        with suppress(OSError):
            file.unlink()
    for file, copy in kept.items():
        if os.path.lexists(copy) and not _is_file(file):
            shutil.rmtree(file, ignore_errors=True)
            file.parent.mkdir(parents=True, exist_ok=True)
            shutil.copy2(copy, file, follow_symlinks=False)
