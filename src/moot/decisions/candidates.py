"""The branches and patches that a record chose between, found again so that it can be reopened."""

import shlex
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from moot.decisions.recording import Rerun
from moot.errors import InputError
from moot.repo import git
from moot.repo.paths import leaves_root
from moot.text import listing


def found_again(
    root: Path, rerun: Rerun, drop: Sequence[str], *, has_check: bool
) -> dict[str, Any]:
    """`branches` and `patches`. Anyone can write a record, so it names only what is in `root`."""
    names = rerun.candidates
    branches = [name for name in names if git.commit_of(root, name)]
    files = [name for name in names if not leaves_root(name) and (root / name).is_file()]
    patches = [name for name in files if name not in branches]
    if gone := [name for name in names if name not in (*branches, *patches, *drop)]:
        flags = " ".join(f"--drop {shlex.quote(name)}" for name in gone)
        raise InputError(
            f"The record chose between changes, and this clone lacks {listing(gone)}. Fetch or "
            f"restore what is gone, or add {flags}, with --branch or --patch for any replacement.",
            code="candidate-gone",
        )
    if rerun.checks and not has_check:
        flags = " ".join(f"--check {shlex.quote(command)}" for command in rerun.checks)
        raise InputError(
            "The record's changes were compared by a command, and moot runs none on a record's "
            f"word alone. If you trust it, add {flags}",
            code="check-needed",
        )
    return {"branches": [*branches, *(name for name in drop if name in names)], "patches": patches}
