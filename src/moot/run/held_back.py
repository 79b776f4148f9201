"""What seats do not get though it may hold a deciding fact, and the flag that admits each."""

import os
import shlex
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from pathlib import Path

from moot.brief import Notice
from moot.redact import sources
from moot.redact.diffs import Redacted
from moot.redact.documents import is_document
from moot.redact.files import UNTRACKED, is_media
from moot.redact.snapshot import Snapshot
from moot.repo.types import Candidates
from moot.text import one_line

MOST_NAMED, MOST_OFFERED = 40, 6
_DATA = (".csv", ".tsv", ".log", ".out")
_BUILT = {"build", "_build", "dist", "target", "out", "site", "vendor", "coverage", "htmlcov"}


def untracked(snapshot: Snapshot, options: Iterable[Redacted]) -> list[str]:
    """Notes come first."""
    paths = {*snapshot.left_out(UNTRACKED), *(path for one in options for path in one.held_back)}
    return sorted((p for p in paths if not is_media(p)), key=lambda p: (not is_document(p), p))


def ignored(snapshot: Snapshot, candidates: Candidates | None) -> Iterator[str]:
    """Notes and tables that git ignores, in the checkout and in each candidate's own."""
    root = Path(snapshot.state.root)
    own = {c.tree.checkout for c in candidates.options if c.is_worktree} if candidates else ()
    for top in dict.fromkeys([root, *map(Path, sorted(own))]):
        for path in islice(sources.ignored_paths(top, skip=_BUILT), sources.MOST_FILES):
            is_read = is_document(path) or path.lower().endswith(_DATA)
            if is_read and not snapshot.hides(path):
                yield os.path.relpath(top / path) if Path.cwd() == root else str(top / path)


def notices(untracked: Sequence[str], ignored: Sequence[str], prose: Sequence[str]) -> list[Notice]:
    kinds = (
        ("Git ignores some notes or data, so no seat sees them", "--exhibit", ignored),
        (
            "Seats do not get what candidates say in comments and notes, or what is said of them",
            "--file",
            prose,
        ),
        ("No seat sees untracked notes or data", "--file", untracked),
    )
    return [
        Notice(code="untracked", message=f"{what}. To admit a deciding fact: {_flags(flag, paths)}")
        for what, flag, paths in kinds
        if paths
    ]


def _flags(flag: str, paths: Sequence[str]) -> str:
    named = " ".join(f"{flag} {shlex.quote(one_line(path))}" for path in paths[:MOST_NAMED])
    return f"{named}, and {len(paths) - MOST_NAMED:,} more" if paths[MOST_NAMED:] else named
