"""One base, and what each branch or patch would make of it."""

import hashlib
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from moot.errors import InputError
from moot.repo import git
from moot.repo.branches import Base, Source
from moot.repo.checkouts import UNTRACKED_LIMIT, Checkout, Inner, inner_repositories, read_checkout
from moot.repo.git import GitFailed, joined
from moot.repo.objects import Blob, Conflict, Differences
from moot.repo.patches import Patch
from moot.repo.paths import UNPRINTABLE
from moot.repo.store import Store
from moot.repo.types import SUBMODULE, Tree
from moot.text import some

MAX_EDITS, MAX_CHANGE_BYTES = 10_000, 100_000_000


class Merged(NamedTuple):
    """`digest` is of the change alone. A copy of `tree` starts from `checkout`."""

    source: Source
    tree: str
    checkout: Checkout
    digest: str
    changed: list[str]
    untrue: list[str]
    remarks: list[str]


class Merger:
    def __init__(self, store: Store, root: Path, base: Base, skip: Sequence[Path]) -> None:
        self.store, self.objects, self.root = store, store.objects, root
        self.base, self.skip = base, skip
        self.checkout = read_checkout(self.objects, base.checkout, skip=skip)
        if base.as_it_stands:
            _refuse_conflicts(str(base.checkout), self.checkout)
        committed = base.commit and self.objects.line("rev-parse", f"{base.commit}^{{tree}}")
        self.tree = committed if committed and not base.as_it_stands else self.checkout.tree
        self.is_dirty = self.tree != committed
        self.commit = self.objects.commit(self.tree, base.commit)

    def remarks(self) -> Iterator[str]:
        if self.base.as_it_stands and (large := self.checkout.too_large):
            yield f"The base is read without {some(large)}: {UNTRACKED_LIMIT}"

    def merged(self, source: Source, attributes: Path) -> Merged | InputError:
        """Or else why it can be no candidate. It may be called from several threads."""
        typed = source.typed
        checkout, untrue, remarks = self.checkout, list[str](), list[str]()
        try:
            if source.commit is None:
                onto = "the working tree" if self.base.as_it_stands else self.base.name
                tree = Patch.read(typed, self.root, self.store).apply(self.tree, onto)
            elif source.folder:
                checkout = self._worktree(typed, source.folder)
                untrue += self._other_inner_work(typed, checkout)
                work = self.objects.commit(checkout.tree, source.commit)
                tree = self._merge(typed, work, attributes)
            else:
                remarks += self._uncounted_work(source, source.commit)
                tree = self._merge(typed, source.commit, attributes)
            changed = self._admitted(typed, tree)
        except GitFailed as error:
            return InputError(f"Git cannot read {typed}: {error.reason}. Mend that, and ask again.")
        except InputError as error:
            return InputError(" ".join([error.message, *remarks]), code=error.code)
        if outside := [path for path in changed if not path.startswith(self.store.prefix)]:
            remarks.append(f"{typed} also changes {some(outside)}, outside the project's folder.")
        rows = (f"{path}\t{blob}" for path, blob in changed.items())
        digest = hashlib.sha256(joined(rows)).hexdigest()
        return Merged(source, tree, checkout, digest, list(changed), untrue, remarks)

    def _worktree(self, typed: str, folder: Path) -> Checkout:
        if folder == self.checkout.top:
            checkout = self.checkout
        else:
            checkout = read_checkout(self.objects, folder, skip=self.skip, base=self.checkout.top)
        _refuse_conflicts(typed, checkout)
        if checkout.too_large:
            message = f"{typed} is too large, with {some(checkout.too_large)}: {UNTRACKED_LIMIT}"
            raise InputError(message, code="too-large")
        return checkout

    @cached_property
    def _inner(self) -> dict[str, Inner]:
        return inner_repositories(self.objects, self.checkout) if self.base.as_it_stands else {}

    def _other_inner_work(self, typed: str, checkout: Checkout) -> Iterator[str]:
        """No tree holds what is in a submodule, so a worktree's must be the same as the base's."""
        for path, inner in inner_repositories(self.objects, checkout).items():
            based = self._inner.get(path)
            if based and based.tree == inner.tree:
                continue
            if not inner.clean:
                raise InputError(
                    f"{typed} has work of its own in {path}, which is another repository, and "
                    "moot cannot merge that. Give --repo that repository, or undo the work."
                )
            if based and not based.clean:
                yield f"Its {path} lacks what is uncommitted in the base's."

    def _uncounted_work(self, branch: Source, commit: str) -> Iterator[str]:
        is_bases = self.base.as_it_stands and branch.checked_out == self.base.checkout
        if branch.checked_out and not is_bases:
            tree = read_checkout(self.objects, branch.checked_out, skip=self.skip).tree
            if self.objects.differences(commit, tree):
                yield (
                    f"{branch.typed} is read as committed, without its uncommitted work. "
                    f"To count that, give --branch {branch.checked_out}"
                )

    def _merge(self, typed: str, commit: str, attributes: Path) -> str:
        try:
            return self.objects.merge(self.commit, commit, attributes)
        except Conflict as conflict:
            files = some([self.store.from_root(path) for path in conflict.paths])
        except GitFailed as error:
            if "unrelated histories" not in error.reason:
                raise
            is_shallow = (self.objects.folder / "shallow").exists()
            advice = "Run: git fetch --unshallow" if is_shallow else "Give another --base."
            raise InputError(
                f"{typed} and {self.base.name} have no common base. {advice}"
            ) from error
        assert self.base.commit
        if self.is_dirty:
            with suppress(Conflict):
                self.objects.merge(self.base.commit, commit, attributes)
                raise InputError(
                    f"{typed} conflicts with your uncommitted work in {files}. "
                    f"To compare without that work, give --base {self.base.name}."
                )
        fork = self.objects.line("merge-base", self.base.commit, commit)
        raise InputError(
            f"{typed} conflicts with {self.base.name} in {files}. "
            f"Rebase it, or give --base {fork[:12]}."
        )

    def _admitted(self, typed: str, tree: str) -> dict[str, Blob | None]:
        """What the tree changes, if that can be compared."""
        differences = self.objects.differences(self.tree, tree)
        if not any(path.startswith(self.store.prefix) for path in differences):
            within = f", in {self.store.prefix}" if self.store.prefix else ""
            raise InputError(
                f"{typed} does not differ from the base ({self.base.name}){within}.",
                code="unchanged",
            )
        for path, pair in differences.items():
            if any(blob and blob.mode == SUBMODULE for blob in pair):
                raise InputError(
                    f"{typed} changes the submodule {path}, which moot cannot compare. "
                    "Give --repo that submodule."
                )
            if UNPRINTABLE.search(path) or {"..", ".git"} & set(path.lower().split("/")):
                raise InputError(f"{typed} has a file with an unusable name, {path!a}. Rename it.")
        size = sum(self.objects.sizes(new.id for _, new in differences.values() if new))
        if len(differences) > MAX_EDITS or size > MAX_CHANGE_BYTES:
            raise InputError(
                f"{typed} changes {len(differences):,} files of {size:,} bytes, over the limit of "
                f"{MAX_EDITS:,} files or {MAX_CHANGE_BYTES:,} bytes. Leave out generated files.",
                code="too-large",
            )
        return {path: new for path, (_, new) in differences.items()}

    def finished(self, merged: Sequence[Merged]) -> list[Tree]:
        """The base's tree and then each one's, with what keeps its copy from being true."""
        starts = [(self.tree, self.checkout, []), *((m.tree, m.checkout, m.untrue) for m in merged)]
        laid = [self.objects.differences(checkout.tree, tree) for tree, checkout, _ in starts]
        paths = {path for group in (*laid, *(m.changed for m in merged)) for path in group}
        filtered = self.objects.filtered(self.checkout.top, paths)
        on_disk = {
            (path, blob): checkout.top / path
            for _, checkout, _ in (starts if filtered else ())
            for path, blob in self.objects.blobs(checkout.tree, filtered).items()
        }
        trees = []
        for (tree, checkout, untrue), differences in zip(starts, laid, strict=True):
            plain, stored = self._plain(tree, filtered, on_disk) if filtered else ({}, [])
            untrue = [*untrue, *_stale_submodules(checkout.top, differences)]
            if stored:
                untrue.append(f"No checkout has its {some(stored)} as git's filter gives it.")
            untracked = {
                *checkout.untracked,
                *(self.checkout.untracked if self.base.as_it_stands else ()),
            }
            untracked -= {path for path, (_, new) in differences.items() if not new}
            trees.append(
                Tree(
                    id=self.objects.edited(tree, plain),
                    checkout=str(checkout.top),
                    untrue=tuple(untrue),
                    untracked=tuple(sorted(map(self.store.from_root, untracked))),
                )
            )
        return trees

    def _plain(
        self, tree: str, filtered: dict[str, bool], on_disk: dict[tuple[str, Blob], Path]
    ) -> tuple[dict[str, Blob], list[str]]:
        """Filtered files as a checkout or LFS has them, and those that only the filter can give."""
        plain, stored = {}, []
        for path, blob in self.objects.blobs(tree, filtered).items():
            file = on_disk.get((path, blob))
            file = file or git.lfs_object(self.root, *self.objects.read([blob.id]))
            if file and file.is_file() and not file.is_symlink():
                name = self.objects.line("hash-object", "-w", "--no-filters", "--", str(file))
                plain[path] = Blob(blob.mode, name)
            elif filtered[path] and blob.mode.startswith("100"):
                stored.append(path)
        return plain, stored


def _refuse_conflicts(name: str, checkout: Checkout) -> None:
    if files := some(checkout.conflicts):
        raise InputError(f"{name} has an unresolved conflict in {files}. Resolve it first.")


def _stale_submodules(top: Path, differences: Differences) -> Iterator[str]:
    for path, (old, new) in differences.items():
        if old and new and old.mode == SUBMODULE and (top / path / ".git").exists():
            yield f"Its checkout has the submodule {path} at another commit. Merge the base there."
