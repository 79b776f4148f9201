"""debate: two advocates take turns, and a fresh judge rules if neither yields."""

from moot.protocols.debate import gate, papers
from moot.protocols.debate.account import account
from moot.protocols.debate.flow import run, seats
from moot.protocols.debate.reading import reading_list
from moot.protocols.debate.types import DebateDetail, DebateTerms
from moot.protocols.procedure import Gate, Papers, Procedure

PROCEDURE = Procedure(
    name="debate",
    terms=DebateTerms,
    detail=DebateDetail,
    options=lambda terms: (0, 6) if terms.user_decision else (2, 2),
    seats=seats,
    run=run,
    account=account,
    gate=Gate(
        outcome="user-decision", criteria=gate.criteria, rules=gate.reason, reads_records=True
    ),
    papers=Papers(folder=papers.folder, hidden=papers.hidden, cover=papers.cover),
    as_listed=True,
    whole=True,
    reading=reading_list,
    seal=papers.sealed,
)
