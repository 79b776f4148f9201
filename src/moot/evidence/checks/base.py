"""What every kind of evidence provides, and what it is checked against."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, ClassVar, Literal

from moot.brief import Frozen
from moot.compare.types import Matrix
from moot.dossier.types import Dossier
from moot.evidence.measurement import Measured, Reruns, Script
from moot.redact.types import Source

SHORT = {"type": "string", "maxLength": 200}
Untrue = tuple[tuple[str, str], ...]


@dataclass(frozen=True)
class Offer:
    """What decides which kinds a seat may give.

    With `runs`, moot has run code or may do so, and with `experiments` a seat's too. With `code`,
    some options exist as code.
    """

    small: bool = False
    excerpts: Sequence[str] = ()
    runs: bool = False
    code: bool = False
    experiments: bool = False


@dataclass(frozen=True)
class Against:
    """`trial` runs a script so many times, or gives None if this run may not.

    `candidates` has the paths that each one changes.
    """

    source: Source
    brief: str = ""
    dossier: Dossier | None = None
    trial: Callable[[Script, int], Reruns | None] = lambda *_: None
    candidates: Mapping[str, Sequence[str]] = field(default_factory=dict)
    matrix: Matrix | None = None

    def split(self, path: str) -> tuple[str, str]:
        """The candidate that `NAME:PATH` names, if any, and the path."""
        name, _, rest = path.partition(":")
        return (name, rest.lstrip("/")) if name in self.candidates else ("", path)


class Verification(Frozen):
    """What code found when it held a piece of evidence against its source.

    `path`, `start`, `end` and `text` are the real place and its whole lines, with `before` and
    `after` next to them. For a failed search they are the first match. `note` says why it failed,
    or what else a reader must know. `measured` is what an experiment gave on each tree, and
    `detached` says that it gave the same with the repository's files taken away. `untrue_of`
    has each candidate that the evidence does not hold in, and why not.
    """

    status: Literal["verified", "cited", "failed"]
    path: str = ""
    start: int | None = None
    end: int | None = None
    text: str = ""
    note: str = ""
    before: str = ""
    after: str = ""
    in_comment: bool = False
    measured: tuple[Measured, ...] = ()
    detached: bool = False
    untrue_of: Untrue = ()


class Kind(Frozen):
    """A kind of evidence. Its fields are what a seat writes.

    `noun` names it in reports, and `guide` explains it to a seat.
    """

    noun: ClassVar[str]
    guide: ClassVar[str] = ""

    @classmethod
    def fields_for(cls, offer: Offer) -> dict[str, Any] | None:
        """The JSON schema of each field, or None if the seat may not give this kind."""
        raise NotImplementedError

    def check(self, against: Against) -> Verification:
        """A failure's note says how to repair it."""
        raise NotImplementedError

    def place(self, found: Verification) -> str:
        """Where it is, in a few words."""
        if found.start is None:
            return found.path
        lines = found.start if found.end in (None, found.start) else f"{found.start}-{found.end}"
        return f"{found.path}:{lines}"

    def result(self, tree: Measured, beside: Sequence[Measured] = ()) -> str:
        """What it gave on one tree, in a few words. `beside` is what it gave on all."""
        return tree.output.text.partition("\n")[0]

    def shown(self, found: Verification) -> str:
        """What a judge reads beside the statement."""
        return found.text


def untrue_of(measured: Sequence[Measured], against: Against) -> Untrue:
    holds = {tree.tree: tree.holds for tree in measured}
    return tuple(
        (name, f"It {'does not show that' if name in holds else 'did not run'} on {name}.")
        for name in sorted(against.candidates)
        if not holds.get(name)
    )
