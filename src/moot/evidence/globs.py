"""Patterns for paths, read as in a .gitignore file."""

from collections.abc import Callable, Iterable

from pathspec import GitIgnoreSpec


def matcher(globs: Iterable[str]) -> Callable[[str], bool]:
    """Whether a relative path is under any of the globs. A folder's name covers its files."""
    return GitIgnoreSpec.from_lines(glob.removeprefix("./") for glob in globs).match_file
