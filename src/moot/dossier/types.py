"""The dossier, and what goes into it."""

from typing import Literal

from moot.brief import Frozen
from moot.redact.types import Cut

BRIEF = "brief"
"""The `path` of a quote from the brief."""

ExcerptKind = Literal[
    "pinned", "exhibit", "conventions", "manifest", "deployment", "record", "search"
]


class Excerpt(Frozen):
    """Lines `start` to `end` of a file. `note` is shown beside the path: a record's status, say.

    The best have the lowest `rank`. Rank 0 is never dropped: pins, exhibits and binding records.
    """

    id: str
    kind: ExcerptKind
    path: str
    start: int
    end: int
    text: str
    note: str = ""
    rank: int = 0


class Dossier(Frozen):
    """The excerpts that every seat receives, sorted by path, and subjects of related commits."""

    excerpts: tuple[Excerpt, ...] = ()
    cuts: tuple[Cut, ...] = ()
    commits: tuple[str, ...] = ()


class Precedent(Frozen):
    """A record for the dossier. `note` says whether it binds. Lines after `end` are left out."""

    path: str
    note: str
    end: int | None = None
    binds: bool = True
