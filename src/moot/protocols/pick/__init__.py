"""pick: an advocate for each option, three blind judges, and a count in code."""

from moot.protocols.pick.account import account
from moot.protocols.pick.flow import run, seats
from moot.protocols.pick.types import PickDetail, PickTerms
from moot.protocols.procedure import Gate, Procedure

PROCEDURE = Procedure(
    name="pick",
    terms=PickTerms,
    detail=PickDetail,
    options=lambda terms: (2, terms.max_options + terms.candidates),
    seats=seats,
    run=run,
    account=account,
    gate=Gate(
        outcome="declined",
        criteria=lambda _: (
            "a decision that is plainly cheap to undo, such as a local name, formatting or the "
            "wording of a message. Schemas, data models, API contracts, module boundaries, "
            "dependencies, auth and infrastructure are never cheap"
        ),
    ),
)
