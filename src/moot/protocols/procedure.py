"""What a protocol tells the rest of moot about itself."""

from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Generic, TypeVar

from moot.brief import Brief, Frozen, Option, Terms
from moot.dossier.types import Dossier, Precedent
from moot.panel.panel import Panel
from moot.protocols.account import Account, Audience
from moot.protocols.basis import VerdictBasis
from moot.redact.types import Source

Detail = TypeVar("Detail", bound=Frozen)


@dataclass(frozen=True)
class Verdict(Generic[Detail]):
    """`verdict_basis` is empty where nothing was decided."""

    outcome: str
    winner: str | None
    detail: Detail
    verdict_basis: VerdictBasis = VerdictBasis()  # noqa: RUF009


@dataclass(frozen=True, kw_only=True)
class Gate(Generic[Terms]):
    """What a protocol does not take. Such a run ends with `outcome` before its first seat.

    `criteria` tells the clerk what to turn away, unless the run is forced. `rules` gives a reason
    with no model; its last argument says whether the run is forced. With `reads_records`, the
    clerk is shown the dossier's records.
    """

    outcome: str
    criteria: Callable[[Brief[Terms]], str]
    rules: Callable[[Brief[Terms], Dossier, bool], str | None] = lambda *_: None
    reads_records: bool = False


@dataclass(frozen=True, kw_only=True)
class Papers(Generic[Terms]):
    """For a protocol whose files go into the repository. Others' stay with the run.

    `folder` is relative to the repository, and gets a number if it exists. `hidden` gives globs
    that no seat may see. `cover` gives the files that quote the options as they were typed: since
    that shows the leaning, it gets sealed options until the run ends.
    """

    folder: Callable[[Brief[Terms]], str]
    hidden: Callable[[Brief[Terms]], Sequence[str]]
    cover: Callable[[Brief[Terms], Sequence[Option], Dossier], Mapping[str, str]]


@dataclass(frozen=True, kw_only=True)
class Procedure(Generic[Terms, Detail]):
    """`options` gives the least and most options, and `seats` the seats of a usual run.

    `account` puts a verdict into words. It is called after the run, with the leaning unsealed.
    With `as_listed`, options are neither shuffled nor reworded. With `whole`, pinned files are
    never cut. With `clerk_finds_options`, the clerk may supply those that the grammar did not.
    `reading` names further files to pin. `seal` gives the terms as seats may see them, with the
    function that takes the leaning out of a text.
    """

    name: str
    terms: type[Terms]
    detail: type[Detail]
    options: Callable[[Terms], tuple[int, int]]
    seats: Callable[[Brief[Terms]], Sequence[str]]
    run: Callable[[Brief[Terms], Panel], Awaitable[Verdict[Detail]]]
    account: Callable[[Brief[Terms], Verdict[Detail], Audience], Account]
    gate: Gate[Terms] | None = None
    papers: Papers[Terms] | None = None
    has_judges: bool = True
    as_listed: bool = False
    whole: bool = False
    reading: Callable[[Brief[Terms], Source, Sequence[Precedent]], Sequence[str]] = lambda *_: ()
    seal: Callable[[Brief[Terms], Callable[[str], str]], Terms] | None = None
    needs_repository: bool = True
    clerk_finds_options: Callable[[Terms], bool] = lambda _: False
