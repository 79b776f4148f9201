"""A checkout as it stands, with its uncommitted work, read into a tree. It is only read."""

import filecmp
import hashlib
import os
import shutil
from collections.abc import Collection, Iterable
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from moot.patterns import lazy
from moot.repo import git
from moot.repo.git import fields, joined
from moot.repo.listing import JUNK, listing
from moot.repo.objects import Objects
from moot.repo.types import SUBMODULE

MAX_UNTRACKED_FILES, MAX_UNTRACKED_BYTES = 50_000, 100_000_000
UNTRACKED_LIMIT = (
    f"untracked files are over the limit of {MAX_UNTRACKED_FILES:,} files or "
    f"{MAX_UNTRACKED_BYTES:,} bytes. Have git ignore some."
)

# People link a worktree's node_modules to the checkout's, and a rule for folders misses a link.
_JUNK = [f"--exclude={glob.rstrip('/')}" for glob in JUNK]
# A folder with one of these is an environment or a build, though nobody told git to ignore it.
_GENERATED = ("/pyvenv.cfg", "/CACHEDIR.TAG", "/CMakeCache.txt")
_STAT = lazy(r"([^\0]+)\0.*\n +mtime: (\d+):(\d+)\n.*\n.*\n +size: (\d+).*\n")


class Checkout(NamedTuple):
    """Paths are from `top`. `tree` lacks the untracked files that are `too_large`, and the
    untracked repositories that are `nested` in it.
    """

    top: Path
    tree: str
    untracked: list[str]
    too_large: list[str]
    nested: list[str]
    conflicts: list[str]


class Inner(NamedTuple):
    """A repository within a checkout. It is `clean` if it holds what the checkout records."""

    tree: str
    clean: bool


def read_checkout(
    objects: Objects, top: Path, *, skip: Collection[Path] = (), base: Path | None = None
) -> Checkout:
    """Untracked files at or under a path of `skip` are left out. `base` is the base's checkout."""
    where = (top / ".git").exists() and git.line(top, "rev-parse", "--git-dir", "--git-common-dir")
    with (objects.set_like(top) if where else objects).staged() as staged:
        if where:
            own, common = ((top / folder).resolve() for folder in where.split("\n"))
            objects.borrow(common)
            touched, conflicts = _stage_tracked(staged, top, own / "index", base)
            others = git.listed(top, "--others", "--exclude-standard", *_JUNK) or []
        else:
            found = listing(top)
            touched, conflicts, others = [], [], [*found.tracked, *found.untracked]
        marks = (Path(path) for path in others if "/" in path and path.endswith(_GENERATED))
        skipped = tuple(f"{path}/" for path in (*skip, *(top / mark.parent for mark in marks)))
        others = [path for path in others if not f"{top}/{path}/".startswith(skipped)]
        new, too_large = _within_limits(top, (p for p in others if not p.endswith("/")))
        if feed := joined([*touched, *new]):
            add = ("update-index", "--add", "--remove", "--replace", "-z", "--stdin")
            staged.run(*add, feed=feed, within=top)
        nested = [path.rstrip("/") for path in others if path.endswith("/")]
        return Checkout(
            top, staged.write_tree(), new if where else [], too_large, nested, conflicts
        )


def inner_repositories(objects: Objects, checkout: Checkout) -> dict[str, Inner]:
    """Its submodules that are checked out, and other repositories in it, at any depth."""
    top, found = checkout.top, {}
    blobs = objects.blobs(checkout.tree) if (top / ".gitmodules").exists() else {}
    recorded = {path: blob.id for path, blob in blobs.items() if blob.mode == SUBMODULE}
    paths = [path for path in (*recorded, *checkout.nested) if (top / path / ".git").exists()]
    registered = git.worktrees(top) if paths else {}
    for path in (path for path in paths if top / path not in registered):
        inner = read_checkout(objects, top / path)
        committed = path in recorded and git.line(
            inner.top, "rev-parse", f"{recorded[path]}^{{tree}}"
        )
        found[path] = Inner(inner.tree, inner.tree == committed)
        found |= {f"{path}/{p}": state for p, state in inner_repositories(objects, inner).items()}
    return found


def _stage_tracked(
    staged: Objects, top: Path, index: Path, base: Path | None
) -> tuple[list[str], list[str]]:
    """Take the index, less what is deleted. Gives what may be edited, and what is in conflict."""
    assert staged.index
    # The index knows which files are untouched, sparse or staged. A split one has two parts.
    for part in filter(Path.is_file, (index, *index.parent.glob("sharedindex.*"))):
        shutil.copy2(part, staged.index.with_name(part.name))
    compare = ("diff-files", "-z", "--name-status", "--ignore-submodules")
    rows = fields(staged.run(*compare, within=top))
    states = list(zip(rows[1::2], rows[::2], strict=True))
    conflicts = [path for path, state in states if state == "U"]
    if gone := joined(path for path, state in states if state in "DU"):
        staged.run("update-index", "--force-remove", "-z", "--stdin", feed=gone, within=top)
    touched = [path for path, state in states if state != "D"]
    filtered = [path for path in staged.filtered(top, touched) if (top / path).is_file()]
    unedited = _unedited(staged, top, filtered, base) if filtered else set()
    return [path for path in touched if path not in unedited], conflicts


def _unedited(staged: Objects, top: Path, filtered: list[str], base: Path | None) -> set[str]:
    """With no filter to run, git takes any filtered file that it looks into for an edit."""
    listed = os.fsdecode(staged.run("ls-files", "-z", "--debug", within=top))
    then = {p: (int(s) * 10**9 + int(ns), int(size)) for p, s, ns, size in _STAT.findall(listed)}
    stored = staged.blobs(staged.write_tree(), filtered)

    def is_unedited(path: str) -> bool:
        file = top / path
        if then.get(path) == (file.stat().st_mtime_ns, file.stat().st_size):
            return True
        data = staged.read([stored[path].id])[0] if path in stored else b""
        if pointer := git.LFS_POINTER.match(data):
            with file.open("rb") as content:
                return hashlib.file_digest(content, "sha256").hexdigest() == pointer[1].decode()
        other = base / path if base and base != top else None
        return bool(other and other.is_file() and filecmp.cmp(file, other, shallow=False))

    return set(filter(is_unedited, filtered))


def _within_limits(top: Path, paths: Iterable[str]) -> tuple[list[str], list[str]]:
    """The files that fit, smallest first, and the others. What cannot be read is neither."""
    sizes = {}
    for path in paths:
        file = top / path
        with suppress(OSError):
            if file.is_symlink() or (file.is_file() and os.access(file, os.R_OK)):
                sizes[path] = file.lstat().st_size
    fitting: list[str] = []
    room = MAX_UNTRACKED_BYTES
    for path in sorted(sizes, key=sizes.__getitem__)[:MAX_UNTRACKED_FILES]:
        if (room := room - sizes[path]) >= 0:
            fitting.append(path)
    return sorted(fitting), sorted(sizes.keys() - set(fitting))
