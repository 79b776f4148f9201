"""consult: a proposer for each option, one round on their findings, and a verdict in code."""

from moot.protocols.consult.account import account
from moot.protocols.consult.domain import settled
from moot.protocols.consult.flow import run, seats
from moot.protocols.consult.types import ConsultDetail, ConsultTerms
from moot.protocols.procedure import Procedure

PROCEDURE = Procedure(
    name="consult",
    terms=ConsultTerms,
    detail=ConsultDetail,
    options=lambda _: (2, 3),
    seats=seats,
    run=run,
    account=account,
    has_judges=False,
    seal=settled,
    needs_repository=False,
    clerk_finds_options=lambda terms: terms.debate,
)
