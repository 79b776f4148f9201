"""council: three advisors whose priorities conflict, and a synthesis. The user decides."""

from moot.protocols.council.account import account
from moot.protocols.council.context import refuse_ruled_out
from moot.protocols.council.flow import run, seats
from moot.protocols.council.types import CouncilDetail, CouncilTerms
from moot.protocols.procedure import Gate, Procedure

PROCEDURE = Procedure(
    name="council",
    terms=CouncilTerms,
    detail=CouncilDetail,
    options=lambda _: (2, 4),
    seats=seats,
    run=run,
    account=account,
    seal=lambda brief, clean: brief.terms.sealed(clean),
    gate=Gate(
        outcome="declined",
        criteria=lambda _: (
            "a look-up, trivia, a choice that is plainly cheap to undo, or one that the asker says "
            "is already settled"
        ),
        rules=lambda brief, *_: refuse_ruled_out(brief),
    ),
)
