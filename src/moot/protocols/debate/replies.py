"""Replies into the record: code gives each argument and hybrid its ID and its checks."""

from typing import cast

from moot.panel.seat import Answer
from moot.protocols.debate import tally
from moot.protocols.debate.seats import Advocate, RulingReply, TurnReply
from moot.protocols.debate.types import (
    Amendment,
    Argument,
    Bout,
    Closing,
    ClosingReply,
    Hybrid,
    Kind,
    Ruling,
    Turn,
)
from moot.text import one_line


def file_turn(seat: Advocate, answer: Answer[TurnReply]) -> Turn:
    reply, number, offered = answer.reply, seat.number, tally.hybrids(seat.turns)
    kind, _, accepted = reply.move.partition(" ")
    hybrid = offered.get(accepted)
    if new := reply.new_hybrid:
        kind, name = "propose", one_line(new.name)
        hybrid = answer.filed(Hybrid, new, id=f"hybrid-{len(offered) + 1}", name=name, turn=number)
    arguments = (
        answer.filed(Argument, said, id=f"T{number}.{n}", turn=number)
        for n, said in enumerate(reply.arguments, 1)
    )
    return Turn(
        number=number,
        side=seat.side,
        option=seat.options["ab".index(seat.side)].name,
        kind=cast(Kind, kind),
        best_case=reply.opponents_best_case,
        arguments=tuple(arguments),
        hybrid=hybrid,
    )


def file_closing(bout: Bout, answer: Answer[TurnReply]) -> Closing | None:
    """What the last turn settles, if it concedes or accepts."""
    reply, last = answer.reply, bout.turns[-1]
    if not reply.closes:
        return None
    # An advocate who concedes before its opponent has spoken was persuaded by its own reading.
    own = next(iter(tally.sound([last]).values()), None)
    decisive = tally.sound(bout.turns).get(reply.opponents_best_argument, own)
    chosen = last.hybrid or (bout.b if last.side == "a" else bout.a)
    return _closing(chosen, decisive, reply.closing or ClosingReply())


def file_ruling(bout: Bout, answer: Answer[RulingReply]) -> tuple[Ruling, Closing]:
    reply = answer.reply
    # A small model may name one argument twice, and then nothing was rejected.
    others = {a.id: a for t in bout.turns for a in t.arguments if a.id != reply.decisive_argument}
    numbered = enumerate(reply.facts_checked, 1)
    facts = [answer.filed(Argument, fact, id=f"F{n}", turn=0) for n, fact in numbered]
    rejected = others.get(reply.best_rejected_argument)
    ruling = answer.filed(Ruling, reply, model=answer.model, rejected=rejected, facts=facts)
    chosen = tally.hybrids(bout.turns).get(reply.decision) or reply.decision
    decisive = tally.sound(bout.turns).get(reply.decisive_argument)
    return ruling, _closing(chosen, decisive, reply.closing)


def _closing(chosen: str | Hybrid, decisive: Argument | None, said: ClosingReply) -> Closing:
    rows = dict.fromkeys(amendment.row for amendment in said.amendments)
    notes = {row: " ".join(a.note for a in said.amendments if a.row == row) for row in rows}
    return Closing(
        chosen=chosen if isinstance(chosen, str) else chosen.name,
        hybrid=None if isinstance(chosen, str) else chosen,
        decisive=decisive,
        **dict(said) | {"amendments": [Amendment(row=row, note=notes[row]) for row in rows]},
    )
