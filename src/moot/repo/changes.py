"""Branches, worktrees and patches, read as edits to one base and stripped of who made them."""

import hashlib
import os
import shutil
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from pydantic import ConfigDict

from moot.brief import Frozen
from moot.errors import InputError
from moot.repo import git
from moot.repo.listing import JUNK
from moot.repo.patches import Patch, located
from moot.repo.paths import UNPRINTABLE
from moot.repo.scratch_repo import GitFailed, ScratchRepo, ask, fields, git_path, joined
from moot.text import did_you_mean, listing

MAX_EDITS = 2_000
MAX_CHANGE_BYTES = 20_000_000

# These say how files on disk become objects. None of them names a program.
_CARRIED = r"^core\.(autocrlf|eol|filemode|symlinks|ignorecase|precomposeunicode)$"


class Edit(Frozen):
    """A file's new content, or None if it is deleted. A link's content is its target.

    `mode` is 100644, 100755 or 120000. A rename is two edits: the old path's is a deletion.
    """

    model_config = ConfigDict(ser_json_bytes="base64", val_json_bytes="base64")

    path: str
    data: bytes | None
    mode: str
    renamed_from: str | None = None


class Change(Frozen):
    """One option. `typed` has several names if their trees are identical. Edits are by path."""

    typed: tuple[str, ...]
    digest: str
    edits: tuple[Edit, ...]


class Changes(Frozen):
    """`base` is the commit that the edits apply to, or None for the working tree as it is."""

    base: str | None
    options: tuple[Change, ...]


class _Branch(NamedTuple):
    commit: str
    worktree: Path | None = None


def read_changes(
    root: Path, branches: Sequence[str], patches: Sequence[Path | str], base: str | None
) -> Changes:
    """The options, sorted by digest. Paths are relative to `root`; nothing outside it counts."""
    if not root.is_dir():
        raise InputError(f"There is no folder {root}. Give --repo the project's folder.")
    root = root.resolve()
    prefix = ask(root, "rev-parse", "--show-prefix")
    algorithm = ask(root, "rev-parse", "--show-object-format")
    found: list[tuple[str, tuple[Edit, ...]]] = []
    with tempfile.TemporaryDirectory(prefix="moot-git-") as folder, _reading("the options"):
        repo = ScratchRepo(Path(folder).resolve(), algorithm or "sha1")
        tips = {}
        if branches or base is not None:
            if not algorithm:
                raise InputError(
                    f"--branch and --base need a git repository, and git finds none at {root}. "
                    "Give --repo one, or use --patch alone."
                )
            repo.borrow(root)
            tips = {name: _branch(repo, root, name) for name in branches}
            if base is None:
                base = _common_base(repo, root, tips, bool(patches))
            else:
                base = _commit(root, base, "--base")
        given = {located(patch, root).resolve() for patch in patches}
        for name, tip in tips.items():
            assert base
            with _reading(name):
                after = _merged(repo, name, base, _with_work(repo, name, tip, prefix, given))
                found.append((name, _edits(repo, name, base, after, prefix)))
        for name in dict.fromkeys(map(str, patches)):
            with _reading(name):
                before, after = Patch(name, repo, root, prefix).apply(base)
                found.append((name, _edits(repo, name, before, after, prefix)))
    options: dict[str, Change] = {}
    for name, edits in found:
        if not edits:
            against = f"the base, {base[:12]}" if base else "the working tree"
            raise InputError(
                f"{name} does not differ from {against}, in {root}. "
                "Leave it out, or give --base an earlier commit."
            )
        digest = _digest(edits)
        earlier = options[digest].typed if digest in options else ()
        options[digest] = Change(typed=(*earlier, name), digest=digest, edits=edits)
    return Changes(base=base, options=tuple(options[digest] for digest in sorted(options)))


@contextmanager
def _reading(name: str) -> Iterator[None]:
    try:
        yield
    except GitFailed as error:
        raise InputError(f"Git cannot read {name}: {error}. Mend that, and ask again.") from error


def _commit(root: Path, name: str, flag: str) -> str:
    if commit := git.commit_of(root, name):
        return commit
    refs = ask(root, "for-each-ref", "--count=2000", "--format=%(refname:short)").splitlines()
    remote = [ref for ref in refs if ref.endswith(f"/{name}")]
    hint = f" Did you mean {remote[0]}?" if remote else did_you_mean(name, refs)
    kinds = "branch, commit or worktree" if flag == "--branch" else "branch or commit"
    raise InputError(f"{flag} {name} is no {kinds} of {root}.{hint or ' See: git branch --all'}")


def _branch(repo: ScratchRepo, root: Path, name: str) -> _Branch:
    folder = Path(os.path.realpath(located(name, root)))
    inner = Path(ask(root, "rev-parse", "--show-prefix"))
    top = git.repository_root(folder) if name and os.path.isdir(folder) else None  # noqa: PTH112
    # Any other folder is part of a checkout, and may share its name with a branch by chance.
    if not top or folder not in (top, top / inner) or not (top / ".git").exists():
        return _Branch(_commit(root, name, "--branch"))
    if not (head := git.commit_of(top, "HEAD")):
        raise InputError(f"Git finds no commit in the worktree {name}. Run git status there.")
    if git.commit_of(root, name) not in (None, head):
        raise InputError(
            f"{name} is both a branch and a worktree that is on another commit. "
            f"Give --branch ./{name} or --branch heads/{name}."
        )
    repo.borrow(top)
    return _Branch(head, top)


def _common_base(repo: ScratchRepo, root: Path, tips: dict[str, _Branch], patched: bool) -> str:
    commits = {name: tip.commit for name, tip in tips.items()}
    # Patches and a lone branch say nothing of where they began: the checkout does.
    if (patched or len(set(tips.values())) == 1) and (head := git.commit_of(root, "HEAD")):
        commits["HEAD"] = head
    try:
        base = repo.line("merge-base", "--octopus", *sorted(set(commits.values())))
    except GitFailed:
        base = ""
    if not base or not git.commit_of(root, base):
        shallow = git_path(root, "shallow").is_file()
        advice = "Run: git fetch --unshallow" if shallow else "Give each as a --patch."
        raise InputError(f"{listing(commits)} have no common base in {root}. {advice}")
    return base


def _with_work(repo: ScratchRepo, name: str, tip: _Branch, prefix: str, skip: set[Path]) -> str:
    """The branch's commit or, for a worktree, a new one that adds its uncommitted work."""
    if not (top := tip.worktree):
        return tip.commit
    # Its own index knows which files are untouched, sparse or staged. A split one has two parts.
    if (index := git_path(top, "index")).is_file():
        for part in (index, *index.parent.glob("sharedindex.*")):
            shutil.copy2(part, repo.index.with_name(part.name))
    else:
        repo.run("read-tree", tip.commit)
    settings = ask(top, "config", "--get-regexp", _CARRIED).replace(" ", "=").splitlines()
    scope = ("--", prefix or ".")
    listed = ("diff-files", "-z", "--name-status", "--ignore-submodules", *scope)
    rows = fields(repo.run(*listed, within=top, settings=settings))
    states = list(zip(rows[1::2], rows[::2], strict=True))
    if conflict := next((path for path, state in states if state == "U"), None):
        raise InputError(f"{name} has an unresolved conflict in {conflict}. Resolve it first.")
    # People link a worktree's node_modules to the checkout's, and a rule for folders misses a link.
    junk = [f"--exclude={glob.rstrip('/')}" for glob in JUNK]
    new = git.listed(top, "--others", "--exclude-standard", *junk, *scope) or []
    new = [path for path in new if not path.endswith("/") and top / path not in skip]
    _limit(name, len(new), sum((top / path).lstat().st_size for path in new))
    gone = [path for path, state in states if state == "D"]
    touched = _without_lfs(repo, top, [path for path, state in states if state != "D"])
    for how, paths in (("--force-remove", gone), ("--add", touched + new)):
        update = ("update-index", how, "--replace", "-z", "--stdin")
        repo.run(*update, feed=joined(paths), within=top, settings=settings)
    return repo.line("commit-tree", "-p", tip.commit, "-m", "work", repo.tree())


def _without_lfs(repo: ScratchRepo, top: Path, paths: list[str]) -> list[str]:
    """With no filter to run, git takes an LFS file that matches its pointer for an edit."""
    entries = repo.entries()
    names = {path: entries[path][1] for path in paths}
    sizes = zip(names, repo.sizes(names.values()), strict=True)
    small = [path for path, size in sizes if size < 1024 and (top / path).is_file()]
    for path, data in zip(small, repo.blobs([names[path] for path in small]), strict=True):
        if pointer := git.LFS_POINTER.match(data):
            with (top / path).open("rb") as file:
                if hashlib.file_digest(file, "sha256").hexdigest() == pointer[1].decode():
                    del names[path]
    return list(names)


def _merged(repo: ScratchRepo, name: str, base: str, commit: str) -> str:
    """What merging the commit into the base would give."""
    try:
        fork = repo.line("merge-base", base, commit)
    except GitFailed as error:
        raise InputError(
            f"{name} and --base have no common base. Give another --base, or fetch more history."
        ) from error
    if fork == base:
        return commit
    try:
        return repo.line("merge-tree", "--write-tree", "--no-messages", base, commit)
    except GitFailed as error:
        why = (
            f"git cannot merge them ({error}; it takes git 2.38)" if str(error) else "they conflict"
        )
        raise InputError(
            f"{name} forked before --base, and {why}. Rebase it, or give --base {fork[:12]}."
        ) from error


def _edits(repo: ScratchRepo, name: str, before: str, after: str, prefix: str) -> tuple[Edit, ...]:
    compare = ("diff-tree", "-r", "-z", "--find-renames", f"--relative={prefix}", before, after)
    rows = iter(fields(repo.run(*compare)))
    gone: dict[str, str] = {}
    there: dict[str, tuple[str, str, str | None]] = {}
    for row in rows:
        old_mode, mode, _, blob, status = row.removeprefix(":").split()
        source = next(rows) if status.startswith("R") else None
        path = next(rows)
        if "160000" in (old_mode, mode):
            raise InputError(
                f"{name} changes the submodule {path}, which moot cannot compare. "
                "Give --repo that submodule, or a folder without it."
            )
        if source or status == "D":
            gone[source or path] = old_mode
        if status != "D":
            there[path] = (blob, mode, source)
    for path in (*gone, *there):
        if UNPRINTABLE.search(path) or {"..", ".git"} & set(path.lower().split("/")):
            raise InputError(f"{name} has a file with an unusable name, {path!a}. Rename it.")
    blobs = [blob for blob, _, _ in there.values()]
    _limit(name, len(gone) + len(there), sum(repo.sizes(blobs)))
    edits = [Edit(path=path, data=None, mode=mode) for path, mode in gone.items()]
    for (path, (_, mode, source)), data in zip(there.items(), repo.blobs(blobs), strict=True):
        edits.append(Edit(path=path, data=data, mode=mode, renamed_from=source))
    return tuple(sorted(edits, key=lambda edit: edit.path))


def _limit(name: str, files: int, size: int) -> None:
    if files > MAX_EDITS or size > MAX_CHANGE_BYTES:
        raise InputError(
            f"{name} changes {files:,} files of {size:,} bytes, over the limit of {MAX_EDITS:,} "
            f"files or {MAX_CHANGE_BYTES:,} bytes. Give a nearer --base, or leave out generated "
            "files.",
            code="too-large",
        )


def _digest(edits: Sequence[Edit]) -> str:
    rows = (
        e.path if e.data is None else f"{e.path}\t{e.mode}\t{hashlib.sha256(e.data).hexdigest()}"
        for e in edits
    )
    return hashlib.sha256(joined(rows)).hexdigest()
