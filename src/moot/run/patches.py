"""The candidates' changes, for a finished run's result."""

import tempfile
from collections.abc import Sequence
from pathlib import Path

from moot.redact.code_options import CodeOption, text_of
from moot.repo.file_types import is_generated
from moot.repo.store import Store
from moot.repo.types import File
from moot.result import Patch


def patches(options: Sequence[CodeOption], ranked: Sequence[str | None]) -> tuple[Patch, ...]:
    """The first of the `ranked` comes first, and the others are compared with it."""
    first = next((name for name in ranked if any(o.name == name for o in options)), None)
    options = sorted(options, key=lambda option: option.name != first)
    versus = _differences(options[0], options) if options else {}
    return tuple(
        Patch(
            name=o.name,
            changes=o.changes,
            diffs=o.diffs | o.full_diffs,
            versus=versus.get(o.name, {}),
        )
        for o in options
    )


def _differences(first: CodeOption, options: Sequence[CodeOption]) -> dict[str, dict[str, str]]:
    """git compares the redacted files, all at once, in a folder for each candidate."""
    ours, before, after = {file.path: file for file in first.files}, [], []
    for option in options:
        for file in (f for f in option.files if f.path in ours and f != ours[f.path]):
            path = f"{option.name}/{file.path}"
            before.append(File(path, _shown(ours[file.path])))
            after.append(File(path, _shown(file)))
    if not before:
        return {}
    with tempfile.TemporaryDirectory() as empty:
        store = Store.temporary(Path(empty))
    hunks = store.diff(store.with_files(None, before), store.with_files(None, after))
    found: dict[str, dict[str, str]] = {}
    for file in after:
        name, _, path = file.path.partition("/")
        found.setdefault(name, {})[path] = hunks.get(
            file.path, "They differ, in nothing that can be shown."
        )
    return found


def _shown(file: File) -> bytes:
    return b"" if is_generated(file.path) else (text_of(file) or "").encode()
