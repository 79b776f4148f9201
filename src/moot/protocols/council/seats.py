"""The advisor and the synthesis: what each may see, and what each replies."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Annotated

from moot.brief import Frozen, Language, Option
from moot.panel.reply import Full, OneOf, Proof, Reply, Words
from moot.panel.seat import InformedSeat, Seat
from moot.protocols.basis import AskedBasis, StatedBasis
from moot.protocols.council.roles import Role
from moot.protocols.council.types import Stance

_NEXT_SENTENCE = re.compile(r"(?<!\be\.g)(?<!\bi\.e)(?<!\bvs)(?<!\betc)[.!?]\s+(?=[A-Z¿¡])")


# These four are not `Reply`, which drops unknown keys: a mix of two must go back for repair.
class Recommend(Frozen):
    recommend: Annotated[str, OneOf("options")]


class Offer(Frozen):
    new_option: Annotated[str, Words(6)]
    description: Annotated[str, Words(50)]


class RejectFrame(Frozen):
    better_question: Annotated[str, Words(45)]


class AskForContext(Frozen):
    missing_context: Annotated[str, Words(45)]


class Advice(Reply):
    """The limits of the advice itself add up to under 300 words."""

    argument: Annotated[str, Words(150, small=36)]
    evidence: Proof = ()
    position: Recommend | Offer | RejectFrame | AskForContext
    main_reason: Annotated[str, Words(25, small=18)]
    best_argument_against: Annotated[str, Words(30, small=18)]
    reconsider_if: Annotated[str, Words(25), Full()] = ""
    footing: AskedBasis = StatedBasis()


@dataclass(frozen=True, kw_only=True)
class Advisor(InformedSeat[Advice]):
    """`options` are in this advisor's order."""

    template = "advisor.md.j2"
    reply_type = Advice

    role: Role
    alone: bool
    options: tuple[Option, ...]
    stakes: str
    negotiable: tuple[str, ...]
    ruled_out: tuple[str, ...]
    language: Language

    def names(self) -> Mapping[str, Sequence[str]]:
        return {"options": [option.name for option in self.options]}


@dataclass(frozen=True, kw_only=True)
class Heard:
    """An opinion without its checks, which hold the repository's text, or the order of options."""

    role: Role
    stance: Stance
    choice: str | None
    instead: str
    reason: str
    argument: str
    against: str
    evidence_failed: bool


class SynthesisReply(Reply):
    """The limits add up to under 250 words."""

    what_all_missed: Annotated[str, Words(55, small=24)]
    why_the_choice_is_real_or_false: Annotated[str, Words(35)]
    false_choice: bool
    trade_off: Annotated[str, Words(45, may_be_empty=True), Full()] = ""
    main_reason: Annotated[str, Words(30)]
    advice: Annotated[str, Words(50, small=24)]
    departs_from_all_advisors: bool


@dataclass(frozen=True, kw_only=True)
class Synthesist(Seat[SynthesisReply]):
    """It has no dossier, options or tools, so it cannot become a fourth advisor."""

    template = "synthesis.md.j2"
    reply_type = SynthesisReply

    question: str
    opinions: tuple[Heard, ...]
    language: Language

    def faults(self, reply: SynthesisReply) -> Iterable[str]:
        if (sentences := len(_NEXT_SENTENCE.split(reply.advice))) > 2:
            yield f"advice: has {sentences} sentences, and the limit is 2"
