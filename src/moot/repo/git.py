"""Git, run so that a repository's own configuration executes nothing."""

import os
import re
import shutil
import subprocess
from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from moot.brief import Notice
from moot.errors import InputError, MootError
from moot.text import one_line, plural, shortened

TIMEOUT = 120
HISTORY = 2_000
READ_BLOBS = ("cat-file", "--batch=%(objectsize)")
LFS_POINTER = re.compile(
    rb"version https://git-lfs\.github\.com/spec/v1\r?\n(?:ext-.*\n)*oid sha256:([0-9a-f]{64})"
)

# Only commands that never convert a file's content are used, so no filter or textconv can run.
_SAFE = (
    "--no-pager",
    "--no-replace-objects",
    "--literal-pathspecs",
    *("-c", "core.fsmonitor="),
    *("-c", f"core.hooksPath={os.devnull}"),
    *("-c", "log.showSignature=false"),
    *("-c", "log.follow=false"),
)
# An empty list of protocols stops a lazy fetch on a git too old to know GIT_NO_LAZY_FETCH.
_ENVIRONMENT = {
    "GIT_NO_LAZY_FETCH": "1",
    "GIT_ALLOW_PROTOCOL": "",
    "GIT_OPTIONAL_LOCKS": "0",
    "LC_ALL": "C",
}
# The others, set inside a hook for example, would point git at another repository.
_INHERITED = ("GIT_CONFIG_", "GIT_CEILING_DIRECTORIES", "GIT_DISCOVERY_ACROSS_FILESYSTEM")


class GitFailed(MootError):
    """`reason` is git's own, on one line."""

    def __init__(self, reason: str, printed: bytes = b"") -> None:
        super().__init__(f"Git failed: {reason}. Mend that, and try again.", code="git")
        self.reason, self.printed = reason, printed


class Entry(NamedTuple):
    """A file of a commit. `size` is None if this clone lacks its content."""

    mode: str
    name: str
    size: int | None


class Worktree(NamedTuple):
    """`branch` is a full name, such as refs/heads/main. One that is `linked` was added later."""

    commit: str
    branch: str | None
    linked: bool = False


def _program() -> str | None:
    found = shutil.which("git")
    # A relative result comes from the current folder, which may be the repository.
    return found if found and Path(found).is_absolute() else None


def call(
    folder: Path, *arguments: str, feed: bytes = b"", variables: Mapping[str, str] | None = None
) -> bytes:
    """What git printed. With `variables`, none of the user's own for git is passed on."""
    if (program := _program()) is None:
        raise GitFailed(f"git {_not_found()}")
    inherited = _INHERITED if variables is None else ()
    kept = {
        k: v for k, v in os.environ.items() if not k.startswith("GIT_") or k.startswith(inherited)
    }
    try:
        done = subprocess.run(
            [program, *_SAFE, "-C", str(folder), *arguments],
            input=feed,
            capture_output=True,
            env={**kept, **_ENVIRONMENT, **(variables or {})},
            timeout=TIMEOUT,
        )
    except subprocess.TimeoutExpired as error:
        raise MootError(
            f"Git took over {TIMEOUT} s in {folder}. Give --repo a smaller folder."
        ) from error
    except (OSError, ValueError) as error:
        raise GitFailed(str(error)) from error
    if done.returncode:
        said = done.stderr.decode(errors="replace").splitlines()
        reasons = [s.partition(": ")[2] for s in said if s.startswith(("error: ", "fatal: "))]
        raise GitFailed(shortened(one_line((reasons or said or [""])[0]), 200), done.stdout)
    return done.stdout


def run(root: Path, *arguments: str, feed: bytes = b"") -> bytes | None:
    """What git printed. None if it failed or is not installed."""
    try:
        return call(root, *arguments, feed=feed)
    except GitFailed:
        return None


def fields(out: bytes) -> list[str]:
    """The rows of what git prints under -z."""
    return os.fsdecode(out).split("\0")[:-1]


def joined(rows: Iterable[str], end: str = "\0") -> bytes:
    return os.fsencode("".join(row + end for row in rows))


def line(root: Path, *arguments: str) -> str | None:
    return os.fsdecode(run(root, *arguments) or b"").rstrip("\r\n") or None


def repository_root(start: Path) -> Path:
    """The top of the git repository that holds `start`, else `start`."""
    top = line(start, "rev-parse", "--show-toplevel")
    # core.worktree lets a repository name any folder as its top.
    if top and start.resolve().is_relative_to(Path(top).resolve()) and Path(top, ".git").exists():
        return Path(top)
    return start


def worktrees(root: Path) -> dict[Path, Worktree]:
    """Every registered checkout by its top folder, which may be gone."""
    found = {}
    blocks = (line(root, "worktree", "list", "--porcelain") or "").split("\n\n")
    for number, block in enumerate(blocks):
        facts = dict(row.partition(" ")[::2] for row in block.split("\n"))
        if "HEAD" in facts:
            worktree = Worktree(facts["HEAD"], facts.get("branch"), linked=number > 0)
            found[Path(facts["worktree"]).resolve()] = worktree
    return found


def commit_of(root: Path, name: str) -> str | None:
    if name.startswith("-"):
        return None
    return line(root, "rev-parse", "--verify", "--quiet", f"{name}^{{commit}}")


def require_commit(root: Path, name: str) -> str:
    if commit := commit_of(root, name):
        return commit
    if _program() is None:
        raise InputError(f"--at needs git, which {_not_found()}. Install it.")
    if run(root, "rev-parse", "--git-dir") is None:
        raise InputError(f"Git finds no repository that it may read at {root}. Leave out --at.")
    raise InputError(f"There is no commit {name} in {root}. Give --at a commit, branch or tag.")


def _not_found() -> str:
    return f"is not on the PATH ({os.environ.get('PATH', os.defpath)})"


def enclosing(root: Path) -> Path | None:
    """The top of the repository around `root`, found without git."""
    return next((up for up in (root, *root.resolve().parents) if (up / ".git").exists()), None)


def notices(root: Path) -> list[Notice]:
    """A warning if `root` is in a git repository that has to be read without git."""
    if not enclosing(root):
        return []
    if _program() is None:
        cause = f"Git {_not_found()}"
    elif run(root, "rev-parse", "--git-dir") is None:
        cause = "Git will not read this repository (git status says why)"
    else:
        return []
    message = f"{cause}, so only tracked and pinned files are read, with no history."
    return [Notice(code="no-git", message=message)]


def listed(root: Path, *which: str) -> list[str] | None:
    """What `git ls-files` lists. None if git has no say over this folder."""
    out = run(root, "ls-files", "-z", *which)
    return None if out is None else sorted(set(os.fsdecode(out).split("\0")) - {""})


def skipped(root: Path) -> set[str]:
    """The tracked files that a sparse checkout leaves out."""
    return {row[2:] for row in listed(root, "-t") or () if row.startswith("S ")}


def tree(root: Path, commit: str) -> dict[str, Entry]:
    """The files of a commit, under `root`."""
    out = run(root, "ls-tree", "-r", "-l", "-z", commit)
    if out is None:
        raise _incomplete(root, commit, "the files")
    entries = {}
    for row in filter(None, os.fsdecode(out).split("\0")):
        facts, path = row.split("\t", 1)
        mode, _, name, size = facts.split()
        entries[path] = Entry(mode, name, None if size == "BAD" else int(size.strip("-") or 0))
    return entries


def require_blobs(root: Path, commit: str, missing: Sequence[str]) -> None:
    if missing:
        raise _incomplete(root, commit, plural(len(missing), "file"))


def _incomplete(root: Path, commit: str, what: str) -> InputError:
    empty = line(root, "hash-object", "-t", "tree", "--stdin")
    return InputError(
        f"This partial clone lacks {what} of {commit[:12]}, and moot fetches nothing. "
        f"To fetch them, run: git diff --shortstat {empty} {commit[:12]}"
    )


def blobs(root: Path, names: Sequence[str]) -> dict[str, bytes]:
    """The contents of those objects that the repository holds, by ID or as `commit:path`."""
    out = run(root, *READ_BLOBS, feed=joined(names, "\n")) if names else None
    return split_blobs(out or b"", names)


def split_blobs(out: bytes, names: Sequence[str]) -> dict[str, bytes]:
    """Takes apart what `READ_BLOBS` printed."""
    found, at = {}, 0
    for name in names if out else ():
        end = out.index(b"\n", at)
        size, at = out[at:end], end + 1
        if size.isdigit():
            found[name] = out[at : at + int(size)]
            at += int(size) + 1
    return found


def lfs_object(root: Path, data: bytes) -> Path | None:
    """The file that an LFS pointer stands for, if it has been fetched."""
    if not (pointer := LFS_POINTER.match(data)):
        return None
    name = pointer[1].decode()
    path = _common_folder(root) / "lfs/objects" / name[:2] / name[2:4] / name
    return path if path.is_file() and not path.is_symlink() else None


@lru_cache(maxsize=8)
def _common_folder(root: Path) -> Path:
    return root / (line(root, "rev-parse", "--git-common-dir") or ".git")


def subjects(root: Path, commit: str, paths: Sequence[str], most: int) -> list[str]:
    """Subjects of the latest commits that touched any of the paths, within recent history."""
    oldest = line(root, "rev-list", "--first-parent", f"--skip={HISTORY}", "-n1", commit)
    span = f"{oldest}..{commit}" if oldest else commit
    options = ("--no-merges", "--no-notes", "--no-patch", "--encoding=UTF-8", "--format=%s")
    # Where a shallow clone's history is cut, one commit seems to have added every file.
    shallow = line(root, "rev-parse", "--is-shallow-repository") == "true"
    out = run(
        root, "log", f"-n{most}", f"--min-parents={int(shallow)}", *options, span, "--", *paths
    )
    return (out or b"").decode(errors="replace").splitlines()


def author(root: Path) -> str:
    """Whoever git would name as the author of a commit."""
    name = os.environ.get("GIT_AUTHOR_NAME")
    return (name or (run(root, "config", "user.name") or b"").decode(errors="replace")).strip()
