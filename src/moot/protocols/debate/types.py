"""What a debate is told, and what it comes to."""

import posixpath
from typing import Annotated, Literal

from pydantic import Field, field_validator

from moot.brief import Frozen
from moot.evidence.checks import CheckedEvidence
from moot.panel.reply import Items, OneOf, Reply, Words, asked_as
from moot.protocols.basis import AskedBasis, StatedBasis
from moot.repo.globs import matcher
from moot.repo.paths import leaves_root

MAX_ITEM = 20_000
TURNS_EACH = 3
WORDS_A_TURN = 400

Side = Literal["a", "b"]
Kind = Literal["argue", "propose", "concede", "accept", "hold"]
Topic = Literal["contract", "scope", "records", "money", "hard-rule"]


class DebateTerms(Frozen):
    """`after_land` is no term: a brief file or a bundle can carry terms, and is never trusted.

    `plan` is a name under `plans`, or the path of a plan's file or folder. `item` is a review's
    item: give it word for word, and the run's brief holds it with the leaning taken out. `source`
    is `path` or `path:line`, and no seat sees that file. `user_decision` is the tag of that name.
    `slug` names the folder, and is made from the question unless given.
    """

    both_ways: bool = False
    plan: str | None = None
    plans: str = "plans"
    design_page: str | None = None
    never: tuple[Topic, ...] = ("contract", "scope", "records", "money", "hard-rule")
    keywords: tuple[str, ...] = ()
    protected: tuple[str, ...] = ()
    item: str = Field("", max_length=MAX_ITEM)
    source: str = ""
    user_decision: bool = False
    slug: str = Field("", pattern=r"^(?:[a-z0-9][a-z0-9-]{0,79})?$")

    @field_validator("plan", "plans", "design_page")
    @classmethod
    def _in_the_repository(cls, path: str | None) -> str | None:
        if path is None:
            return None
        path = posixpath.normpath(path.strip().replace("\\", "/"))
        if leaves_root(path) or ".git" in path.lower().split("/"):
            raise ValueError(f"{path} is outside the repository's files. Give a path from its root")
        return path

    @field_validator("protected")
    @classmethod
    def _globs(cls, globs: tuple[str, ...]) -> tuple[str, ...]:
        matcher(globs)
        return globs


class Argument(Frozen):
    """`T3.2` is the second argument of turn 3. A fact that the judge checked has `turn` 0."""

    id: str
    turn: int
    text: str
    checks: tuple[CheckedEvidence, ...] = ()


class HybridReply(Reply):
    name: Annotated[str, Words(8)]
    description: Annotated[str, Words(80)]


class Hybrid(HybridReply):
    id: str
    turn: int


class Turn(Frozen):
    """`best_case` is the opponent's. `hybrid` is the one that this turn proposes or accepts."""

    number: int
    side: Side
    option: str
    kind: Kind
    best_case: str
    arguments: tuple[Argument, ...] = ()
    hybrid: Hybrid | None = None


class Amendment(Reply):
    """`row` is the ID of a row that the plan had when the debate began."""

    row: Annotated[str, OneOf("rows")]
    note: Annotated[str, Words(40)]


class ClosingReply(Reply):
    """What is to be landed. `follow_up` is work that the dissent calls for."""

    dissent: Annotated[str, Words(70, may_be_empty=True)] = ""
    amendments: Annotated[tuple[Amendment, ...], Items(0, 8), asked_as("plan_rows")] = ()
    design_rule: Annotated[str, Words(50, may_be_empty=True)] = ""
    follow_up: Annotated[tuple[Annotated[str, Words(40)], ...], Items(0, 3)] = ()
    footing: AskedBasis = StatedBasis()

    def texts(self) -> list[str]:
        return [self.dissent, self.design_rule, *self.follow_up, *(a.note for a in self.amendments)]


class Closing(ClosingReply):
    """What a concession, an accepted hybrid or a ruling settles.

    `chosen` is an option's name, or the name of `hybrid`. `decisive` is None if no argument with
    sound evidence was named.
    """

    chosen: str
    hybrid: Hybrid | None = None
    decisive: Argument | None = None


class Ruling(Frozen):
    """The judge's grounds. Its decision is the bout's `closing`."""

    model: str
    reason: str
    rejected: Argument | None = None
    why_rejected: str = ""
    facts: tuple[Argument, ...] = ()


class Bout(Frozen):
    """One debate from start to end. It has a `closing`, or else `aborted` says why not.

    `second` is the ruling of the judge that had the options the other way round, with its closing.
    """

    a: str
    b: str
    turns: tuple[Turn, ...] = ()
    closing: Closing | None = None
    ruling: Ruling | None = None
    aborted: str = ""
    second: tuple[Ruling, Closing] | None = None

    @property
    def closings(self) -> list[Closing]:
        return [*filter(None, [self.closing]), *(self.second[1:] if self.second else ())]


class DebateDetail(Frozen):
    """`bouts` has a second entry, with the sides swapped, for a debate held both ways.

    `closing` is what to land, and is None unless the outcome is `consensus` or `judged`. For a
    hybrid the result's `winner` is null, and `closing.chosen` names it. `plan_file` is the plan's
    path in the repository. The files are in the result's `folder`.
    """

    bouts: tuple[Bout, ...]
    closing: Closing | None
    plan_file: str | None = None
