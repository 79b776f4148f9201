"""Patterns for paths, read as in a .gitignore file."""

import re
from collections.abc import Callable, Iterable

from pathspec import GitIgnoreSpec

MAX_WILDCARDS = 6
MAX_WILDCARDS_A_NAME = 3


def is_wild(glob: str) -> bool:
    """Each wildcard multiplies the time that a path can take to fail to match."""
    counts = [len(re.findall(r"\*+", name)) for name in glob.split("/")]
    return sum(counts) > MAX_WILDCARDS or max(counts) > MAX_WILDCARDS_A_NAME


def matcher(globs: Iterable[str]) -> Callable[[str], bool]:
    """Whether a relative path is under any of the globs. A folder's name covers its files."""
    return GitIgnoreSpec.from_lines(glob.removeprefix("./") for glob in globs).match_file
