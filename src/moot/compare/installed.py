"""Whether what is installed and built in a tree's copy was made for that tree."""

import json
import posixpath
import re
import tomllib
from collections.abc import Iterator
from functools import cache
from pathlib import Path

from moot.compare.commands import NATIVE, Ran
from moot.repo import git
from moot.repo.store import Store
from moot.repo.types import Tree
from moot.sandbox.true_copies import TrueCopies

# Cargo, Go, Maven and Gradle read their manifests on every run, and say so if they lack something.
_LISTS = re.compile(r"(?:requirements|constraints).*\.(?:txt|in)|Pipfile|Gemfile")
_PARSERS = {"package.json": json.loads, "pyproject.toml": tomllib.loads}
_IN_SETUP = re.compile(r"(?:install_requires|extras_require)\s*=(?:[^\]]*\]|.*(?:\n[ \t]+.*)*)")
_COMPILED = (".c", ".cc", ".cpp", ".cxx", ".h", ".hpp", ".pyx", ".pxd", ".rs", ".f90")


class Installed:
    """A worktree with dependencies of its own gives what it gives by hand, whatever they are."""

    def __init__(self, store: Store, copies: TrueCopies, base: Tree) -> None:
        self._store, self._copies, self._base = store, copies, base
        self._edited, self._native = cache(self._differences), cache(self._extensions)
        self._of_checkout = cache(store.of_checkout)

    def doubts(self, tree: Tree, ran: Ran) -> tuple[str, str]:
        """Why none of a run's results counts, and why none of its failures does. Mostly empty."""
        untrue = " ".join(tree.untrue)
        if not ran.rebuilt and self.has_native(tree):
            untrue += "It changes native code, and the check ran a build of other sources."
        manifest = next(self._manifests(tree), "")
        return untrue, manifest and f"What is installed was installed for another {manifest}."

    def has_native(self, tree: Tree) -> bool:
        compiled = any(path.endswith(_COMPILED) for path in self._edited(tree))
        return compiled and self._native(self._base.checkout)

    def _manifests(self, tree: Tree) -> Iterator[str]:
        return (path for path, needs_other in self._edited(tree).items() if needs_other)

    def _differences(self, tree: Tree) -> dict[str, bool]:
        """Each path in which it differs from the checkout that lends it what git ignores, and
        whether it asks for other dependencies there."""
        if tree.checkout != self._base.checkout and not self._copies.borrows(tree):
            return {}
        lender = self._of_checkout(self._base.checkout)
        paths = [change.path for change in self._store.changes(lender, tree.id)]
        manifests = [path for path in paths if _needs(path, b"") is not None]
        then, now = (
            {path: _needs(path, file.data or b"") for path, file in found.items()}
            for found in (self._store.files(one, manifests) for one in (lender, tree.id))
        )
        return {path: (then.get(path) or []) != (now.get(path) or []) for path in paths}

    def _extensions(self, checkout: str) -> bool:
        """Whether git ignores an extension module there. A C library is built by its check."""
        ignored = git.listed(
            Path(checkout), "--others", "--ignored", "--exclude-standard", "--directory"
        )
        names = (posixpath.basename(path) for path in ignored or ())
        return any(
            name.endswith(NATIVE) and not re.fullmatch(r"lib[^.]*\.so", name) for name in names
        )


def _needs(path: str, data: bytes) -> list[object] | None:
    """The dependencies that a manifest lists. None if the file is no manifest."""
    name, text = posixpath.basename(path), data.decode(errors="replace")
    if _LISTS.fullmatch(name):
        return list(re.findall(r"(?m)^[^#\n]*[^#\s]", text))
    if name in ("setup.py", "setup.cfg"):
        return list(_IN_SETUP.findall(text))
    try:
        return list(_listed(_PARSERS[name](text))) if name in _PARSERS else None
    except ValueError:
        return []


def _listed(table: object) -> Iterator[object]:
    for key, value in table.items() if isinstance(table, dict) else ():
        yield from [value] if "dependenc" in key.lower() and value else _listed(value)
