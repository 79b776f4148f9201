"""`--branch ../wt/*`, which a shell turns into one flag and several bare paths."""

import glob
import os
from functools import partial
from itertools import takewhile
from pathlib import Path


def flagged(arguments: list[str]) -> list[str]:
    """The command line, with the flag before each of those paths."""
    done: list[str] = []
    rest = list(arguments)
    while rest and rest[0] != "--":
        flag, *rest = rest
        is_code = flag in ("--branch", "--patch")
        paths = list(takewhile(partial(_is_sibling, rest[0]), rest)) if is_code and rest else []
        if len(paths) < 2:
            done.append(flag)
            continue
        rest = rest[len(paths) :]
        for path in paths:
            done += [flag, _as_glob(path) if flag == "--branch" else path]
    return done + rest


def _is_sibling(first: str, other: str) -> bool:
    """Whether one glob could have given both. A question or a record's path may follow them."""
    if not other or other.startswith("-") or not os.path.lexists(other):
        return False
    one, two = Path(first), Path(other)
    return one.parent == two.parent or (one.name == two.name and len(one.parts) == len(two.parts))


def _as_glob(path: str) -> str:
    """A glob that matches only this, so that an idle worktree is left out and not refused."""
    path = path.rstrip("/")
    return f"{glob.escape(path[:-1])}[{path[-1:]}]"
