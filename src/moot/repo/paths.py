"""Paths as models and people write them."""

import re

# A name with one of these could not be shown, quoted or journalled.
UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")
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
