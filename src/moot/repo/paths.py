"""Paths as models and people write them."""

import os
from pathlib import Path

from moot.patterns import lazy

# A name with one of these could not be shown, quoted or journalled.
UNPRINTABLE = lazy("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")
_ABSOLUTE = lazy(r"/|~/|[A-Za-z]:/")


def located(name: str | Path, root: Path) -> Path:
    """A path as typed: from the current folder or, failing that, from the repository."""
    path = Path(os.path.expanduser(name))  # noqa: PTH111 (pathlib's raises)
    return root / path if not os.path.lexists(path) and os.path.lexists(root / path) else path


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
