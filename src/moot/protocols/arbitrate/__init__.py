"""arbitrate: blind experts under a frozen contract, a ledger of claims, and a lead's ruling."""

from moot.protocols.arbitrate.account import account
from moot.protocols.arbitrate.flow import run, seats
from moot.protocols.arbitrate.types import ArbitrateDetail, ArbitrateTerms
from moot.protocols.procedure import Procedure

PROCEDURE = Procedure(
    name="arbitrate",
    terms=ArbitrateTerms,
    detail=ArbitrateDetail,
    options=lambda terms: (2 if terms.closed else 0, 4),
    seats=seats,
    run=run,
    account=account,
)
