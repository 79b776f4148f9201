"""What is on the table: the listed options, the experts' own proposals, and a synthesis."""

from collections.abc import Iterable, Sequence

from moot.brief import Option
from moot.protocols.arbitrate.ledger import gist, heads, scrambled
from moot.protocols.arbitrate.seats import SortingReply
from moot.protocols.arbitrate.terms import Contract
from moot.protocols.arbitrate.types import Proposal, Submission
from moot.text import fold, one_line

Tabled = tuple[tuple[Proposal, ...], tuple[Submission, ...]]
"""The proposals, and the submissions with the name that each one's proposal now goes by."""


def tabled(contract: Contract, submissions: Sequence[Submission]) -> Tabled:
    """Proposals of one name are one proposal. A listed option counts though nobody backs it."""
    listed = [Proposal(**dict(option), origin="listed") for option in contract.options]
    known = {gist(proposal.name): proposal for proposal in listed}
    own = sorted(submissions, key=lambda s: (scrambled(s.plan), s.proposal))
    for s in own:
        known.setdefault(
            gist(s.proposal), Proposal(name=s.proposal, description=s.plan, origin="expert")
        )
    exact = {proposal.name: proposal for proposal in (*listed, *known.values())}
    names = {s.proposal: exact.get(s.proposal, known[gist(s.proposal)]).name for s in submissions}
    return _in_order(exact.values()), _renamed(submissions, names)


def consolidated(contract: Contract, table: Tabled, sorting: SortingReply) -> Tabled:
    """Two names for one proposal would tie, so those that the lead found are joined.

    The synthesis is drafted here, once, so that both rulings weigh the very same words.
    """
    proposals, submissions = table
    listed = [option.name for option in contract.options]
    names = [*listed, *(p.name for p in proposals if p.origin != "listed")]
    head = heads(names, sorting.same_proposals, apart=[listed])

    def others(name: str) -> tuple[Option, ...]:
        same = (p for p in proposals if head[p.name] == name != p.name)
        return tuple(Option(name=p.name, description=p.description) for p in same)

    kept = [
        p.model_copy(update={"also": others(p.name)}) for p in proposals if head[p.name] == p.name
    ]
    draft = None if contract.closed else sorting.synthesis
    if draft and fold(draft.name) in map(fold, names):
        draft = None
    if draft and len(parts := sorted({head[part] for part in draft.parts})) > 1:
        name, words = one_line(draft.name), draft.description
        kept.append(Proposal(name=name, description=words, origin="synthesis", parts=tuple(parts)))
    return _in_order(kept), _renamed(submissions, head)


def _in_order(proposals: Iterable[Proposal]) -> tuple[Proposal, ...]:
    return tuple(sorted(proposals, key=lambda proposal: scrambled(proposal.name)))


def _renamed(submissions: Sequence[Submission], names: dict[str, str]) -> tuple[Submission, ...]:
    return tuple(s.model_copy(update={"proposal": names[s.proposal]}) for s in submissions)
