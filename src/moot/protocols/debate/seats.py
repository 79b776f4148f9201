"""The advocate and the judge: what each may see, and what each replies."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Annotated

from moot.brief import Option
from moot.panel.reply import Ask, Full, Items, OneOf, Proof, Reply, Words, asked_as
from moot.panel.seat import FOR_RESEARCH, FOR_RULING, InformedSeat, R
from moot.protocols.debate import tally
from moot.protocols.debate.types import WORDS_A_TURN, ClosingReply, HybridReply, Side, Turn
from moot.text import fold


class ArgumentReply(Reply):
    text: Annotated[str, Words(150, small=24), asked_as("argument")]
    evidence: Proof = ()


class TurnReply(Reply):
    opponents_best_case: Annotated[str, Words(100, small=20)]
    opponents_best_argument: Annotated[str, OneOf("opposing")] = ""
    arguments: Annotated[tuple[ArgumentReply, ...], Items(0, 5, small_least=1)] = ()
    move: Annotated[str, OneOf("moves")]
    new_hybrid: Annotated[HybridReply | None, Full(), Ask("null, unless you propose one.")] = None
    closing: Annotated[ClosingReply | None, Full(), Ask("null, unless you concede or accept.")] = (
        None
    )

    @property
    def closes(self) -> bool:
        return self.move not in ("argue", "hold")

    def texts(self) -> Iterator[str]:
        yield self.opponents_best_case
        yield from (argument.text for argument in self.arguments)
        yield from (self.new_hybrid.name, self.new_hybrid.description) if self.new_hybrid else ()
        yield from self.closing.texts() if self.closing and self.closes else ()


@dataclass(frozen=True, kw_only=True)
class _Debating(InformedSeat[R]):
    """`options` are A and B. `transcript` is the text of debate.md, and `rows` the plan's IDs."""

    options: tuple[Option, Option]
    item: str
    rows: tuple[str, ...]
    turns: tuple[Turn, ...]
    transcript: str

    @property
    def dossier_tokens(self) -> int:
        """Once both have spoken, the transcript holds the evidence."""
        return FOR_RULING if self.turns[1:] else FOR_RESEARCH


@dataclass(frozen=True, kw_only=True)
class Advocate(_Debating[TurnReply]):
    template = "advocate.md.j2"
    reply_type = TurnReply

    side: Side
    number: int

    def names(self) -> Mapping[str, Sequence[str]]:
        return {
            "moves": tally.moves(self.turns),
            "opposing": list(tally.sound(tally.against(self.turns, self.side))),
            "rows": self.rows,
        }

    def faults(self, reply: TurnReply) -> Iterable[str]:
        if (words := sum(len(text.split()) for text in reply.texts())) > WORDS_A_TURN:
            yield f"the turn has {words} words in all, and the limit is {WORDS_A_TURN}"
        if reply.move == "argue" and not (reply.arguments or reply.new_hybrid):
            yield "arguments: a turn that argues needs at least one"
        if reply.new_hybrid:
            taken = [option.name for option in self.options]
            taken += [hybrid.name for hybrid in tally.hybrids(self.turns).values()]
            if reply.move != "argue":
                yield 'new_hybrid: must be null, unless the move is "argue"'
            if fold(reply.new_hybrid.name) in map(fold, taken):
                yield "new_hybrid: an option or another hybrid has that name"


class FactReply(Reply):
    text: Annotated[str, Words(50), asked_as("fact")]
    evidence: Proof = ()


class RulingReply(Reply):
    facts_checked: Annotated[tuple[FactReply, ...], Items(0, 5, small_least=1)] = ()
    reason: Annotated[str, Words(80, small=26), asked_as("deciding_reason")]
    decision: Annotated[str, OneOf("choices")]
    decisive_argument: Annotated[str, OneOf("sound")] = ""
    best_rejected_argument: Annotated[str, OneOf("arguments")] = ""
    why_rejected: Annotated[str, Words(60, may_be_empty=True), Full()] = ""
    closing: Annotated[ClosingReply, Full()] = ClosingReply()


@dataclass(frozen=True, kw_only=True)
class Judge(_Debating[RulingReply]):
    template = "judge.md.j2"
    reply_type = RulingReply

    b_first: bool = False

    def names(self) -> Mapping[str, Sequence[str]]:
        listed = self.options[:: -1 if self.b_first else 1]
        return {
            "choices": [*(option.name for option in listed), *tally.hybrids(self.turns)],
            "sound": list(tally.sound(self.turns)),
            "arguments": [argument.id for turn in self.turns for argument in turn.arguments],
            "rows": self.rows,
        }
