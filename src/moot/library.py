"""The functions that `import moot` offers. Each has an awaitable form, named with `_async`."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Literal, Unpack

from moot.result import Result
from moot.run import archive, comparing, runner
from moot.run.arguments import Arguments, blocking, decide

if TYPE_CHECKING:
    from moot.protocols.arbitrate.types import ArbitrateDetail, ArbitrateTerms
    from moot.protocols.consult.types import ConsultDetail, ConsultTerms
    from moot.protocols.council.types import CouncilDetail, CouncilTerms
    from moot.protocols.debate.types import DebateDetail, DebateTerms
    from moot.protocols.pick.types import PickDetail, PickTerms

Rubric = Mapping[str, float | Mapping[str, float | str]]
"""As `[rubric]` in moot.toml: a criterion's weight, or its weight and description."""


async def pick_async(
    question: str = "",
    *,
    rubric: Rubric | None = None,
    max_options: int | None = None,
    quick: bool | None = None,
    **arguments: Unpack[Arguments],
) -> "Result[PickTerms, PickDetail]":
    """Choose among two to four options: an advocate for each, and three blind judges."""
    terms = {"rubric": rubric, "max_options": max_options, "quick": quick}
    return await decide("pick", question, arguments, **terms)


async def debate_async(
    question: str = "",
    *,
    both_ways: bool | None = None,
    plan: str | None = None,
    **arguments: Unpack[Arguments],
) -> "Result[DebateTerms, DebateDetail]":
    """Argue two options in turns, and write the debate into the repository."""
    return await decide("debate", question, arguments, both_ways=both_ways, plan=plan)


async def council_async(
    question: str = "",
    *,
    kind: str | None = None,
    roles: Sequence[str] = (),
    stakes: str | None = None,
    negotiable: Sequence[str] = (),
    ruled_out: Sequence[str] = (),
    advisors: int | None = None,
    **arguments: Unpack[Arguments],
) -> "Result[CouncilTerms, CouncilDetail]":
    """Hear three advisors with clashing priorities. There is no winner: the user decides."""
    frame = {"stakes": stakes, "negotiable": negotiable, "ruled_out": ruled_out}
    return await decide(
        "council", question, arguments, kind=kind, roles=roles, advisors=advisors, **frame
    )


async def consult_async(
    question: str = "",
    *,
    debate: bool | None = None,
    domain: Literal["tech", "general"] | None = None,
    **arguments: Unpack[Arguments],
) -> "Result[ConsultTerms, ConsultDetail]":
    """Answer a quick "X or Y?", in English or Spanish."""
    return await decide("consult", question, arguments, debate=debate, domain=domain)


async def arbitrate_async(
    question: str = "",
    *,
    rubric: Rubric | None = None,
    experts: Sequence[str] = (),
    withhold: Sequence[str] = (),
    closed: bool | None = None,
    proof: str | None = None,
    stop_when: str | None = None,
    **arguments: Unpack[Arguments],
) -> "Result[ArbitrateTerms, ArbitrateDetail]":
    """Have blind experts propose, and settle their facts on evidence."""
    contract = {"rubric": rubric, "closed": closed, "proof": proof, "stop_when": stop_when}
    return await decide(
        "arbitrate", question, arguments, experts=experts, withhold=withhold, **contract
    )


compare_async = comparing.compare
resume_async, show_async, verify_async = runner.resume, archive.show, archive.verify

pick = blocking(pick_async)
debate = blocking(debate_async)
council = blocking(council_async)
consult = blocking(consult_async)
arbitrate = blocking(arbitrate_async)
compare = blocking(compare_async)
resume = blocking(resume_async)
show = blocking(show_async)
verify = blocking(verify_async)
