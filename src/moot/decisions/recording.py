"""From a finished run and a person's choice to what the record says."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any

from moot.brief import SAYS_NOTHING, Frozen, Option
from moot.errors import InputError
from moot.protocols.account import Account, Grounds, Point, unwatched
from moot.protocols.arbitrate.types import ArbitrateDetail
from moot.protocols.council.types import CouncilDetail, Synthesis
from moot.protocols.debate.types import DebateDetail, Hybrid
from moot.records.choice import chosen_option
from moot.records.decision import Decision
from moot.records.title import title_for
from moot.redact.secrets import mask
from moot.result import AnyResult
from moot.run.store import Run
from moot.text import did_you_mean, fold, listing, one_line

REVIEW_ITEM = "review-item"
"""In a journal, the key of the review item that the run is about."""

SYNTHESIS = "synthesis"

_DOUBTS = ("small-model", "repo-changed")
"""The warnings that a reader of the record should know of."""
_BASES = {
    "measured": "measured. The deciding point rests on a check or an experiment that moot ran.",
    "quoted": "quoted. The deciding point rests on text that moot found in its source.",
    "unmeasured": "unmeasured. The deciding point is an estimate, or has no checked evidence.",
    "close": "close. It is a trade-off that could go either way.",
}


class Choice(Frozen):
    """What the person says. `framing` and `counter` are a council's."""

    option: str | None = None
    because: str = ""
    framing: str = ""
    counter: str = ""
    title: str = ""


class Rerun(Frozen):
    """What a record keeps, so that any clone can run its question again and compare."""

    brief: dict[str, Any]
    exclude: tuple[str, ...] = ()
    exhibits: tuple[str, ...] = ()
    candidates: tuple[str, ...] = ()
    checks: tuple[str, ...] = ()
    papers: str | None = None
    plan: str | None = None
    review_item: str | None = None
    outcome: str | None = None
    winner: str | None = None
    models: tuple[str, ...] = ()
    positions: dict[str, str] = {}


def settled(result: AnyResult) -> str | None:
    """What the run came to: its winner, or a debate's hybrid, which is no option and cannot win."""
    closing = result.detail.closing if isinstance(result.detail, DebateDetail) else None
    return closing.chosen if closing else result.winner


def _synthesis(result: AnyResult) -> Synthesis | None:
    return result.detail.synthesis if isinstance(result.detail, CouncilDetail) else None


def choices(result: AnyResult) -> list[str]:
    """The options, each hybrid or proposal that came up, and a council's advice."""
    account, synthesis = result.account(), _synthesis(result)
    advice = [one_line(synthesis.advice)] if synthesis else []
    return list(
        dict.fromkeys([*result.brief.names, *(account.grounds if account else ()), *advice])
    )


def chosen(result: AnyResult, typed: str | None, *, reasoned: bool = False) -> str:
    """By name in any letter case, by words that only one name has, or in the person's own words.

    Words that are nearly a name are taken for a slip, unless the choice is `reasoned`.
    """
    synthesis, account = _synthesis(result), result.account()
    names = list(dict.fromkeys([*result.brief.names, *(account.grounds if account else ())]))
    if typed is None and (verdict := settled(result)):
        return verdict
    if not (words := one_line(typed or "")):
        offer = [*(f'"{one_line(name)}"' for name in names), *([SYNTHESIS] if synthesis else [])]
        raise InputError(
            f"Run {result.run} ended {result.outcome}, so the choice is yours. "
            f"Add --choose with {listing([*offer, 'your own words'], 'or')}.",
            code="choice-needed",
        )
    if fold(words) == SYNTHESIS and SYNTHESIS not in map(fold, names):
        if not synthesis:
            raise InputError(f"Run {result.run} has no synthesis. Only a council gives one.")
        return one_line(synthesis.advice)
    if found := _meant(typed or "", names):
        return found
    if former := _meant(words, list(result.renamed)):
        return result.renamed[former]
    if not reasoned and words not in choices(result):
        among = [name for name in names if fold(words) in fold(name)]
        hint = f" Did you mean {listing(among, 'or')}?" if among else did_you_mean(words, names)
        if hint:
            raise InputError(
                f'"{words}" does not name one option of this run.{hint} '
                "If it is a choice of your own, add --because."
            )
    return words


def _grounds(result: AnyResult, account: Account, name: str) -> Grounds:
    """Advice that sides with the advisors shares the evidence for their option."""
    synthesis = _synthesis(result)
    if not synthesis or name != one_line(synthesis.advice):
        return account.grounds.get(name, Grounds())
    options = [Option(name=option) for option in account.grounds]
    index = None if synthesis.departs else chosen_option(name, options, [""] * len(options))
    backed = Grounds() if index is None else account.grounds[options[index].name]
    reasons = (Point(label="the synthesis", text=synthesis.reason), *backed.reasons)
    # The advisors argued for the options that this advice passes over.
    rivals = [g.reasons[0] for g in account.grounds.values() if g.reasons and g.reasons[0].checks]
    against = backed.against or tuple(map(unwatched, rivals))
    return Grounds(reasons=reasons, against=against, reopen_if=backed.reopen_if)


def _seats(result: AnyResult) -> dict[str, tuple[str, ...]]:
    """Each model's roles. The host of a relay does not say which model it uses."""
    roles: dict[str, Counter[str]] = {}
    for seat in result.seats if result.has_verdict else ():
        if seat.status == "done":
            model = "" if seat.model == "relay" else seat.model
            roles.setdefault(model, Counter())[seat.seat.partition("-")[0]] += 1
    return {
        model: tuple(f"{role}s" if n > 1 and role[-1] != "s" else role for role, n in held.items())
        for model, held in roles.items()
    }


def _meant(typed: str, names: Sequence[str]) -> str | None:
    wanted = fold(typed)
    part = re.compile(rf"(?<!\w){re.escape(wanted)}")
    for found in (
        [name for name in names if name == typed],
        [name for name in names if fold(name) == wanted],
        [name for name in names if len(wanted) > 1 and part.search(fold(name))],
    ):
        if len(found) == 1:
            return found[0]
    return None


def decision(
    run: Run, result: AnyResult, choice: Choice, *, proposed: bool, bundle: bool
) -> Decision:
    brief, account = result.brief, result.account() or _unargued(result)
    name = chosen(result, choice.option, reasoned=bool(choice.because))
    verdict, grounds = settled(result), _grounds(result, account, name)
    # A council's advice is its last word, so to take it overrules nothing.
    overruled = verdict not in (None, name) and (
        name in account.grounds or name not in choices(result)
    )
    own = [Point(text=choice.because)] if one_line(choice.because) else []
    lost = account.grounds.get(verdict or "", Grounds()).reasons if overruled else ()
    against = _distinct([*grounds.against, *lost[:1]], grounds.reasons)
    options = considered(result, account)
    options.setdefault(name, Option(name=name))
    is_stock = brief.feature and brief.question in SAYS_NOTHING
    return Decision(
        title=one_line(choice.title) or title_for(brief.question, name),
        question="" if is_stock else brief.question,
        context=brief.feature,
        constraints=brief.constraints,
        options=tuple(options.values()),
        chosen=name,
        verdict=verdict,
        against_verdict=overruled,
        status="proposed" if proposed else "accepted",
        tags=(_tag(result),),
        reached_by=account.reached_by,
        basis=_BASES.get(result.basis or "", "") if name == (verdict or name) else "",
        seats=_seats(result),
        run=run.header.id,
        reasons=(*own, *(p for p in grounds.reasons if p.text != options[name].description)),
        against=against,
        dissent=_distinct(account.dissent, (*grounds.reasons, *against, Point(text=name))),
        reopen_if=(*grounds.reopen_if, *(() if overruled else account.reopen_if)),
        notes=tuple(_notes(result, account, choice, name)),
        bundle=bundle,
        unsearched=run.header.exclude,
        protocol=result.protocol,
        seed=result.seed,
        rerun=_rerun(run, result, account).model_dump(mode="json", exclude_defaults=True),
    )


def considered(result: AnyResult, account: Account) -> dict[str, Option]:
    """The listed options, and then those that a seat brought."""
    detail = result.detail
    brought: Sequence[Option | Hybrid] = ()
    if isinstance(detail, DebateDetail):
        brought = [turn.hybrid for bout in detail.bouts for turn in bout.turns if turn.hybrid]
    elif isinstance(detail, ArbitrateDetail):
        brought = detail.proposals
    described = {option.name: option.description for option in brought}
    listed = {option.name: option for option in result.options}
    return listed | {
        name: Option(name=name, description=grounds.description or described.get(name, ""))
        for name, grounds in account.grounds.items()
        if name not in listed
    }


def _unargued(result: AnyResult) -> Account:
    reached = f"It was not argued. {result.reason or ''}".strip()
    return Account(headline="", tone="plain", reached_by=reached)


def _tag(result: AnyResult) -> str:
    debated = result.protocol == "debate" and result.outcome in ("consensus", "judged")
    return str(result.outcome) if debated else result.protocol


def _distinct(points: Sequence[Point], said: Sequence[Point]) -> tuple[Point, ...]:
    texts = {one_line(point.text) for point in said}
    return tuple({p.text: p for p in points if one_line(p.text) not in texts}.values())


def framings(account: Account) -> list[str]:
    """A council's roles, each with its priority."""
    reasons = (point for grounds in account.grounds.values() for point in grounds.reasons)
    return list(dict.fromkeys(point.label for point in reasons if point.label.endswith(")")))


def objections(account: Account, name: str) -> list[str]:
    return [point.text for point in account.grounds.get(name, Grounds()).against]


def _owned(result: AnyResult, account: Account, choice: Choice, name: str) -> Iterator[str]:
    """What a council's asker did not say is taken from the advisors, and marked as presumed."""
    roles = framings(account)
    backers = [p.label for p in account.grounds.get(name, Grounds()).reasons if p.label in roles]
    role = _meant(choice.framing, [role.partition(" (")[0] for role in roles])
    framing = next((r for r in roles if r.partition(" (")[0] == role), choice.framing)
    for lead, said, likely in (
        ("The framing that weighed most", framing, backers),
        ("The counter-argument accepted", choice.counter, objections(account, name)),
    ):
        if one_line(said):
            yield f"{lead}: {one_line(said)}"
        elif likely and result.protocol == "council":
            yield f"{lead} (presumed, since none was stated): {likely[0]}"


def _notes(result: AnyResult, account: Account, choice: Choice, name: str) -> Iterator[str]:
    if not settled(result) and result.detail and result.protocol != "council":
        yield "The run named no winner, so the choice is that of whoever accepted this record."
    yield from _owned(result, account, choice, name)
    if name not in choices(result) and result.has_verdict:
        yield "This choice is in the words of whoever accepted it, and no seat argued it."
    if isinstance(result.detail, CouncilDetail) and result.brief.terms.stakes:
        yield f"At stake: {result.brief.terms.stakes}"
    if synthesis := _synthesis(result):
        yield f"What all the advisors missed: {synthesis.all_missed}"
    yield from account.alerts
    if result.parent:
        yield f"It follows up run {result.parent}."
    if result.tries:
        more = f", and {len(result.tries) - 5} before those" if result.tries[5:] else ""
        yield f"Earlier runs on these options: {'; '.join(map(str, result.tries[-5:]))}{more}."
    for notice in result.warnings:
        if notice.code in _DOUBTS:
            # The rest is advice for whoever ran it.
            yield notice.message.partition(" For a stronger one")[0]


def _rerun(run: Run, result: AnyResult, account: Account) -> Rerun:
    return Rerun(
        # In full, since a later moot may have other defaults.
        brief=result.brief.model_dump(mode="json"),
        exclude=run.header.exclude,
        exhibits=tuple(exhibit.path for exhibit in run.header.exhibits),
        candidates=tuple(run.sealed.rivals.values()),
        checks=tuple(mask(check.command) for check in result.checks),
        papers=result.folder,
        plan=result.detail.plan_file if isinstance(result.detail, DebateDetail) else None,
        review_item=run.journal.get(REVIEW_ITEM),
        outcome=result.outcome,
        winner=settled(result),
        models=result.models,
        positions=account.positions,
    )
