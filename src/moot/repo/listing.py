"""The paths in a folder: those that git tracks, and the others that it does not ignore."""

import os
import re
import struct
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from moot.repo import git
from moot.repo.globs import Rule, rule
from moot.text import decode

JUNK = (
    *(".git", ".hg/", ".svn/", ".venv/", "venv/", "node_modules/", "__pycache__/", ".tox/"),
    *(".nox/", ".mypy_cache/", ".ruff_cache/", ".pytest_cache/", ".gradle/", ".terraform/"),
    *(".next/", "*.egg-info/", ".DS_Store"),
)
MAX_IGNORE_BYTES = 1_000_000

Rules = Sequence[tuple[str, Sequence[Rule]]]


class Listing(NamedTuple):
    """In a plain folder, every file counts as tracked.

    Without git, `untracked` may hold files that the user's own git settings ignore.
    """

    tracked: Iterator[str]
    untracked: Iterator[str]
    by_git: bool


def listing(root: Path) -> Listing:
    if (tracked := git.listed(root, "--cached")) is not None:
        skip = [f"--exclude={glob}" for glob in JUNK]
        untracked = git.listed(root, "--others", "--exclude-standard", *skip) or []
        if any(path.endswith("/") for path in untracked):
            registered = git.worktrees(root)
            untracked = [path for path in untracked if root / path not in registered]
        # Nothing is listed in a folder that an enclosing repository ignores.
        if tracked or untracked or (root / ".git").exists():
            return Listing(iter(tracked), iter(untracked), by_git=True)
    elif top := git.enclosing(root):
        prefix = "" if top == root else f"{root.relative_to(top).as_posix()}/"
        known = {p.removeprefix(prefix) for p in _indexed(top / ".git") if p.startswith(prefix)}
        return Listing(iter(known), (p for p in _walk(root) if p not in known), by_git=False)
    return Listing(_walk(root), iter(()), by_git=False)


def _indexed(folder: Path) -> Iterator[str]:
    """The names in git's index, as gitformat-index(5) lays it out, for when git cannot be asked."""
    with suppress(OSError, ValueError, IndexError, struct.error):
        if folder.is_file():
            folder = folder.parent / folder.read_text().removeprefix("gitdir:").strip()
        data = (folder / "index").read_bytes() if (folder / "index").is_file() else b""
        long_ids = (folder / "config").is_file() and b"= sha256" in (folder / "config").read_bytes()
        version, count = struct.unpack_from(">II", data, 4)
        start, name = 12, b""
        for _ in range(count):
            at = start + (74 if long_ids else 62)
            at += 2 if data[at - 2] & 0x40 else 0
            dropped = len(name)
            if version == 4:
                dropped, more = -1, True
                while more:
                    dropped, more = (dropped + 1) << 7 | data[at] & 0x7F, data[at] > 0x7F
                    at += 1
            end = data.index(0, at)
            name = name[: len(name) - dropped] + data[at:end]
            start = end + 1 if version == 4 else start + (end - start + 8) // 8 * 8
            yield os.fsdecode(name)


def _walk(root: Path) -> Iterator[str]:
    settings = Path(os.environ.get("XDG_CONFIG_HOME") or os.path.expanduser("~/.config"))  # noqa: PTH111
    named = git.line(root, "config", "--type=path", "core.excludesFile")
    everywhere = (root / ".git/info/exclude", Path(named) if named else settings / "git/ignore")
    junk = re.compile("|".join(found.pattern.pattern for found in filter(None, map(rule, JUNK))))
    pending: list[tuple[str, Rules]] = [("", [("", _rules(path)) for path in everywhere])]
    while pending:
        folder, rules = pending.pop()
        try:
            entries = list(os.scandir(root / folder))
        except OSError:
            yield folder
            continue
        names = {entry.name for entry in entries}
        if folder and "pyvenv.cfg" in names:
            continue
        if ".gitignore" in names:
            rules = [(folder, _rules(root / folder / ".gitignore")), *rules]
        for entry in entries:
            name = entry.name + ("/" if entry.is_dir(follow_symlinks=False) else "")
            if junk.match(name) or _ignored(folder + name, rules):
                continue
            if name.endswith("/"):
                pending.append((folder + name, rules))
            else:
                yield folder + name


def _rules(path: Path) -> list[Rule]:
    """Last first. Git passes over a line that is not valid."""
    rules: list[Rule | None] = []
    if os.path.isfile(path):  # noqa: PTH113
        with suppress(OSError), path.open("rb") as file:
            for line in (decode(file.read(MAX_IGNORE_BYTES)) or "").split("\n"):
                with suppress(ValueError):
                    rules.append(rule(line))
    return [found for found in reversed(rules) if found]


def _ignored(path: str, rules: Rules) -> bool:
    """The nearest .gitignore that speaks of the path decides."""
    for folder, lines in rules:
        for pattern, negated in lines:
            if pattern.match(path, len(folder)):
                return not negated
    return False
