"""The advisor and the synthesis: what each may see, and what each replies."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Annotated, Any, Self

from moot.brief import Frozen, Language, Option
from moot.evidence.checks import failed
from moot.panel.reply import Full, OneOf, Proof, Reply, Words, asked_as
from moot.panel.seat import Answer, InformedSeat, Seat
from moot.patterns import lazy
from moot.protocols.basis import AskedBasis, StatedBasis
from moot.protocols.council.roles import Role
from moot.protocols.council.types import Opinion, Stance, Synthesis
from moot.text import fold, one_line

_NEXT_SENTENCE = lazy(r"(?<!\be\.g)(?<!\bi\.e)(?<!\bvs)(?<!\betc)[.!?]\s+(?=[A-Z¿¡])")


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
    reason: Annotated[str, Words(25, small=18), asked_as("main_reason")]
    against: Annotated[str, Words(30, small=18), asked_as("best_argument_against")]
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

    def opinion(self, answer: Answer[Advice], earlier: Sequence[Opinion]) -> Opinion:
        order, said = self.names()["options"], answer.reply.position
        choice, instead = None, ""
        if isinstance(said, Recommend):
            stance, choice = "recommends", said.recommend
        elif isinstance(said, Offer):
            # An "other" option may be one on the table, or the one that another advisor offered.
            known = {fold(name): name for name in (*(o.choice for o in earlier), *order) if name}
            choice = known.get(fold(said.new_option), one_line(said.new_option))
            stance, instead = (
                ("recommends", "") if choice in order else ("offers", said.description)
            )
        elif isinstance(said, RejectFrame):
            stance, instead = "rejects-frame", said.better_question
        else:
            stance, instead = "needs-context", said.missing_context
        seat: dict[str, Any] = {"role": self.role, "model": answer.model, "order": order}
        return answer.filed(
            Opinion, answer.reply, **seat, stance=stance, choice=choice, instead=instead
        )


class Heard(Frozen):
    """An opinion without its checks, which hold the repository's text, or the order of options."""

    role: Role
    stance: Stance
    choice: str | None
    instead: str
    reason: str
    argument: str
    against: str
    evidence_failed: bool

    @classmethod
    def of(cls, opinion: Opinion) -> Self:
        words = opinion.model_dump(include=set(cls.model_fields))
        return cls(**words, evidence_failed=failed(opinion.checks))


@dataclass(frozen=True, kw_only=True)
class Synthesist(Seat[Synthesis]):
    """It has no dossier, options or tools, so it cannot become a fourth advisor."""

    template = "synthesis.md.j2"
    reply_type = Synthesis

    question: str
    opinions: tuple[Heard, ...]
    language: Language

    def faults(self, reply: Synthesis) -> Iterable[str]:
        if (sentences := len(_NEXT_SENTENCE.split(reply.advice))) > 2:
            yield f"advice: has {sentences} sentences, and the limit is 2"
