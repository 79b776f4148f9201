"""What the user pinned: a file, a folder, a glob, or `path:10-40`."""

import os
import re
from collections.abc import Sequence
from pathlib import Path

from moot.errors import InputError
from moot.patterns import lazy
from moot.redact.search import under
from moot.redact.snapshot import Snapshot
from moot.redact.types import Cut
from moot.repo.paths import leaves_root, normal_path
from moot.text import did_you_mean

_RANGE = lazy(r"(.+?)(?::|#L)(\d{1,9})(?:[-–]L?(\d{1,9}))?")

Pinned = dict[str, set[int] | None]
"""The lines wanted of each file. None is all of them."""


def resolve(snapshot: Snapshot, pins: Sequence[str]) -> tuple[Pinned, list[Cut]]:
    """The visible files, and a cut for each one that is there but cannot be shown."""
    state = snapshot.state
    pinned: Pinned = {}
    cuts = []
    for pin in pins:
        path = _relative(pin, Path(state.root))
        span = None if path in state.files else _RANGE.fullmatch(path)
        path = span[1] if span else path
        visible, unreadable = (_matching(p, path) for p in (snapshot.paths(), [*state.unreadable]))
        cuts += [Cut(path=p, reason=f"left out: {state.unreadable[p]}") for p in unreadable]
        if span and path in state.files:
            lines = _lines(pin, span, snapshot.text(path) or "")
            before = pinned.get(path, set())
            pinned[path] = None if before is None else before | lines
        elif visible or unreadable:
            pinned |= dict.fromkeys(visible)
        elif path in state.hide or (
            not state.from_commit and os.access(Path(state.root, path), os.F_OK)
        ):
            cuts.append(Cut(path=path, reason="left out: it is ignored, excluded or empty"))
        else:
            hint = did_you_mean(path, snapshot.paths()[:2_000]) or " Correct --file."
            raise InputError(f"The pinned file {pin} is not in {state.root}.{hint}")
    return dict(sorted(pinned.items())), cuts


def _relative(pin: str, root: Path) -> str:
    if not leaves_root(pin):
        return normal_path(pin)
    full = (root / pin).resolve()
    if not full.is_relative_to(root):
        raise InputError(f"The pinned file {pin} is outside {root}. Give it with --exhibit.")
    return normal_path(full.relative_to(root).as_posix())


def _matching(paths: Sequence[str], glob: str) -> Sequence[str]:
    try:
        return under(paths, glob) if glob else paths
    except ValueError as error:
        raise InputError(f"{glob} is not a valid glob. Correct --file.") from error


def _lines(pin: str, span: re.Match[str], text: str) -> set[int]:
    count = text.removesuffix("\n").count("\n") + 1
    start, end = int(span[2]), min(int(span[3] or span[2]), count)
    if not 1 <= start <= end:
        raise InputError(f"{pin} names no lines: the file has {count:,}. Correct the range.")
    return set(range(start, end + 1))
