"""Paths as models and people write them."""

import re

_ABSOLUTE = re.compile(r"/|~/|[A-Za-z]:/")


def normal_path(path: str) -> str:
    """The path as a snapshot spells it. Empty for the root, and for any that could leave it."""
    if leaves_root(path):
        return ""
    return "/".join(part for part in _parts(path) if part not in ("", "."))


def leaves_root(path: str) -> bool:
    parts = _parts(path)
    return ".." in parts or bool(_ABSOLUTE.match("/".join(parts)))


def _parts(path: str) -> list[str]:
    return path.strip().replace("\\", "/").split("/")
