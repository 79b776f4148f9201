"""What a consultation is told, and what it finds."""

from typing import Annotated, Literal

from pydantic import field_validator

from moot.brief import Frozen
from moot.evidence.checks import CheckedEvidence
from moot.panel.reply import Full, Reply, Words, asked_as
from moot.text import fold

Domain = Literal["tech", "general"]
Outcome = Literal["consensus", "none-works", "hybrid", "divergence"]
Status = Literal["agreed", "unreviewed", "disputed", "rejected"]


class ConsultTerms(Frozen):
    """With `debate`, the question need not spell out a choice. With no `domain`, it is detected."""

    debate: bool = False
    domain: Domain | None = None

    @field_validator("domain", mode="before")
    @classmethod
    def _any_case(cls, domain: object) -> object:
        return fold(domain) if isinstance(domain, str) else domain


class Proposed(Frozen):
    """A finding as one proposer gave it. A proposer goes by the name of its option."""

    by: str
    area: str
    claim: str
    favours: str | None
    checks: tuple[CheckedEvidence, ...] = ()


class StanceReply(Reply):
    reason: Annotated[str, Words(30), Full()] = ""
    accepts: Annotated[bool, asked_as("accept")]


class Stance(StanceReply):
    """A proposer's answer to the finding with this ID."""

    by: str
    finding: str


class Finding(Frozen):
    """All that was proposed under one ID. `favours` is None for a tie, or if they differ."""

    id: str
    area: str
    claim: str
    favours: str | None
    by: tuple[str, ...]
    checks: tuple[CheckedEvidence, ...]
    status: Status
    objections: tuple[Stance, ...] = ()


class Choice(Frozen):
    """`option` is None where the proposer finds that no option works."""

    option: str | None
    reason: str


class ConsultDetail(Frozen):
    """`first_choices` and `choices` are by proposer, before and after the round.

    `held` maps an option to the areas that it holds. `undefended` are the options whose proposer
    failed, and `silent` those whose proposer failed in the round, and so kept its first choice.
    """

    domain: Domain
    findings: tuple[Finding, ...]
    first_choices: dict[str, Choice]
    choices: dict[str, Choice]
    held: dict[str, tuple[str, ...]]
    stopped_early: bool
    undefended: tuple[str, ...] = ()
    silent: tuple[str, ...] = ()
