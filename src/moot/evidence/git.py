"""Git, run so that a repository's own configuration executes nothing."""

import os
import shutil
import subprocess
from collections.abc import Sequence
from pathlib import Path

from moot.brief import Notice
from moot.errors import InputError, MootError

TIMEOUT = 120
HISTORY = 2_000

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
_ENVIRONMENT = {"GIT_NO_LAZY_FETCH": "1", "GIT_ALLOW_PROTOCOL": "", "GIT_OPTIONAL_LOCKS": "0"}
# The others, set inside a hook for example, would point git at another repository.
_INHERITED = ("GIT_CONFIG_GLOBAL", "GIT_CONFIG_NOSYSTEM", "GIT_CEILING_DIRECTORIES")


def _program() -> str | None:
    found = shutil.which("git")
    # A relative result comes from the current folder, which may be the repository.
    return found if found and Path(found).is_absolute() else None


def run(root: Path, *arguments: str, feed: bytes = b"") -> bytes | None:
    """What git printed. None if it failed or is not installed."""
    program = _program()
    if program is None:
        return None
    kept = {k: v for k, v in os.environ.items() if not k.startswith("GIT_") or k in _INHERITED}
    try:
        done = subprocess.run(
            [program, *_SAFE, "-C", str(root), *arguments],
            input=feed,
            capture_output=True,
            env=kept | _ENVIRONMENT,
            timeout=TIMEOUT,
        )
    except subprocess.TimeoutExpired as error:
        raise MootError(
            f"git {arguments[0]} took over {TIMEOUT} s in {root}. Give --repo a smaller folder."
        ) from error
    except (OSError, ValueError):
        return None
    return done.stdout if done.returncode == 0 else None


def _line(root: Path, *arguments: str) -> str | None:
    return os.fsdecode(run(root, *arguments) or b"").rstrip("\r\n") or None


def repository_root(start: Path) -> Path:
    """The top of the git repository that holds `start`, else `start`."""
    top = _line(start, "rev-parse", "--show-toplevel")
    # core.worktree lets a repository name any folder as its top.
    if top and start.resolve().is_relative_to(Path(top).resolve()) and Path(top, ".git").exists():
        return Path(top)
    return start


def commit_of(root: Path, name: str) -> str | None:
    if name.startswith("-"):
        return None
    return _line(root, "rev-parse", "--verify", "--quiet", f"{name}^{{commit}}")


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


def notices(root: Path) -> list[Notice]:
    """A warning if `root` is in a git repository that has to be read as a plain folder."""
    if not any((folder / ".git").exists() for folder in (root, *root.resolve().parents)):
        return []
    if _program() is None:
        cause = f"Git {_not_found()}"
    elif run(root, "rev-parse", "--git-dir") is None:
        cause = "Git will not read this repository (git status says why)"
    else:
        return []
    message = f"{cause}, so the code is read as a plain folder, with only its own ignore files."
    return [Notice(code="no-git", message=message)]


def listed(root: Path, junk: Sequence[str]) -> list[str] | None:
    """The files that git tracks or would track. None if git has no say over this folder."""
    skip = [f"--exclude={glob}" for glob in junk]
    out = run(root, "ls-files", "-z", "--cached", "--others", "--exclude-standard", *skip)
    # Nothing is listed in a folder that an enclosing repository ignores.
    if out is None or not (out or (root / ".git").exists()):
        return None
    return sorted(set(os.fsdecode(out).split("\0")) - {""})


def tree(root: Path, commit: str) -> dict[str, tuple[str, str, int]]:
    """Mode, object ID and size of each file of a commit, under `root`."""
    out = run(root, "ls-tree", "-r", "-l", "-z", commit)
    if out is None:
        raise InputError(f"Git cannot list the files of {commit[:12]}. Fetch that commit in full.")
    entries = {}
    for row in filter(None, os.fsdecode(out).split("\0")):
        facts, path = row.split("\t", 1)
        mode, _, name, size = facts.split()
        entries[path] = (mode, name, int(size) if size.isdigit() else 0)
    return entries


def blobs(root: Path, names: Sequence[str]) -> dict[str, bytes]:
    """The contents of those objects that the repository holds."""
    feed = "".join(f"{name}\n" for name in names).encode()
    out = (run(root, "cat-file", "--batch", feed=feed) if names else None) or b""
    found, at = {}, 0
    while (end := out.find(b"\n", at)) >= 0:
        name, *facts = out[at:end].split()
        at = end + 1
        if len(facts) == 2:
            found[name.decode()] = out[at : at + int(facts[1])]
            at += int(facts[1]) + 1
    return found


def subjects(root: Path, commit: str, paths: Sequence[str], most: int) -> list[str]:
    """Subjects of the latest commits that touched any of the paths, within recent history."""
    oldest = _line(root, "rev-list", "--first-parent", f"--skip={HISTORY}", "-n1", commit)
    span = f"{oldest}..{commit}" if oldest else commit
    options = ("--no-merges", "--no-notes", "--no-patch", "--encoding=UTF-8", "--format=%s")
    out = run(root, "log", f"-n{most}", *options, span, "--", *paths)
    return (out or b"").decode(errors="replace").splitlines()
