"""A consultation's result in words, in the question's language."""

from collections import Counter
from collections.abc import Iterable, Iterator

from moot.brief import Brief
from moot.evidence.checks import CheckedEvidence, holds
from moot.protocols.account import (
    Account,
    Audience,
    Grounds,
    Point,
    Prose,
    Section,
    Tone,
    Voice,
    Voices,
    points,
)
from moot.protocols.consult.repeats import adding_to, distinct
from moot.protocols.consult.tally import normalised
from moot.protocols.consult.types import Choice, ConsultDetail, ConsultTerms, Finding, Status
from moot.protocols.procedure import Verdict
from moot.protocols.spanish import Say, SpanishEvidence

_STATUSES: dict[Status, tuple[str, Tone]] = {
    "agreed": ("agreed", "good"),
    "unreviewed": ("not reviewed", "plain"),
    "disputed": ("disputed", "doubt"),
    "rejected": ("evidence failed", "bad"),
}
_EXPERTS = {"tech": "backend and data proposers", "general": "product proposers"}
_IN_SUMMARY = 3
_PAUSES = ",;:"


def account(
    brief: Brief[ConsultTerms], verdict: Verdict[ConsultDetail], audience: Audience
) -> Account:
    say, detail, winner = Say(brief.language), verdict.detail, verdict.winner
    alerts, disputed = tuple(_alerts(say, verdict)), _found(detail, "disputed")
    to_settle = _one_each(disputed) if verdict.outcome == "divergence" else []
    everything = (finding for status in _STATUSES for finding in _found(detail, status))
    sections = (
        Section(
            title=say("Answer"), block=Prose(text=" ".join(_paragraph(say, verdict, audience)))
        ),
        *points(say("In dispute"), [_point(say, finding) for finding in to_settle]),
        Section(title=say("The proposers"), block=_voices(say, detail), summary=False),
        *points(
            say("All findings"), [_point(say, finding) for finding in everything], summary=False
        ),
    )
    against_winner = [f for f in disputed if winner and f.favours != winner]
    return Account(
        headline=_headline(say, verdict) + audience.leaned(winner, say),
        tone="good" if winner and not alerts else "doubt",
        reached_by=_reached_by(say, detail, audience),
        language=brief.language,
        alerts=alerts,
        sections=sections,
        grounds={name: _grounds(say, detail, name) for name in brief.names},
        dissent=tuple(_point(say, finding) for finding in _one_each(disputed)),
        reopen_if=tuple(
            say("This disputed finding proves true: {claim}", claim=f.claim)
            for f in against_winner[:_IN_SUMMARY]
        ),
        positions={
            say("Proposer of {option}", option=o): _named(say, c) for o, c in detail.choices.items()
        }
        | {f"{f.area}: {f.claim}": say(_STATUSES[f.status][0]) for f in detail.findings},
    )


def _found(detail: ConsultDetail, status: Status, favours: str | None = None) -> list[Finding]:
    """The strongest first: those with checked evidence, then those that more proposers gave."""
    found = (f for f in detail.findings if f.status == status and favours in (None, f.favours))
    return sorted(found, key=lambda f: (not holds(f.checks), -len(f.by), normalised(f.area)))


def _standing(detail: ConsultDetail, favours: str | None = None) -> list[Finding]:
    return [*_found(detail, "agreed", favours), *_found(detail, "unreviewed", favours)]


def _one_each(findings: list[Finding]) -> list[Finding]:
    """A few, with the options taking turns, so that a summary shows every side."""
    turn: Counter[str | None] = Counter()
    ranked = []
    for finding in findings:
        turn[finding.favours] += 1
        ranked.append((turn[finding.favours], finding))
    return [finding for _, finding in sorted(ranked, key=lambda pair: pair[0])][:_IN_SUMMARY]


def _headline(say: Say, verdict: Verdict[ConsultDetail]) -> str:
    detail = verdict.detail
    heard, chosen = len(detail.choices), Counter(_named(say, c) for c in detail.choices.values())
    if verdict.winner:
        return say("Choose {option}: the proposers agree.", option=verdict.winner)
    if verdict.outcome == "none-works":
        return say("None of the options works.")
    if len(chosen) == 1:
        count = heard + len(detail.undefended)
        return say(
            "No consensus: {heard} of {count} proposers choose {option}, and one failed.",
            heard=heard,
            count=count,
            option=min(chosen),
        )
    if verdict.outcome == "hybrid":
        places = (
            say("{option} for {areas}", option=option, areas=say.listed(areas[:2]))
            for option, areas in detail.held.items()
        )
        return say("Each has its place: {places}.", places="; ".join(places))
    sides = (f"{n} {say('for {option}', option=option)}" for option, n in chosen.most_common())
    return say("No agreement: {sides}.", sides=", ".join(sides))


def _reached_by(say: Say, detail: ConsultDetail, audience: Audience) -> str:
    seats = "{count} blind {experts}" if audience.is_blind else "{count} {experts}"
    who = say(seats, count=len(detail.choices), experts=say(_EXPERTS[detail.domain]))
    if not detail.stopped_early:
        said = "{who} agreed on {agreed} of {total} findings in one round."
    elif _found(detail, "unreviewed"):
        said = "{who} chose the same, so no round was needed."
    else:
        said = "{who} gave the same findings, so no round was needed."
    return say(said, who=who, agreed=len(_found(detail, "agreed")), total=len(detail.findings))


def _alerts(say: Say, verdict: Verdict[ConsultDetail]) -> Iterator[str]:
    detail, heard = verdict.detail, len(verdict.detail.choices)
    for option in detail.undefended:
        yield say(
            "Only {heard} of {count} proposers were heard: the one for {option} failed.",
            heard=heard,
            count=heard + 1,
            option=option,
        )
    yield from (
        say(
            "The proposer of {option} failed in the round, so what it left unanswered is disputed.",
            option=option,
        )
        for option in detail.silent
    )
    if rejected := _found(detail, "rejected"):
        yield say(
            "Findings rejected because their evidence failed its check: {count} of {total}.",
            count=len(rejected),
            total=len(detail.findings),
        )
    if verdict.winner and not _standing(detail, verdict.winner):
        yield say("The proposers choose alike, but no agreed finding supports their choice.")


def _sentence(text: str) -> str:
    return (
        text if text.rstrip("\"'”)").endswith((".", "!", "?", "…")) else f"{text.rstrip(_PAUSES)}."
    )


def _named(say: Say, choice: Choice) -> str:
    return choice.option or say("none of them")


def _reason(say: Say, detail: ConsultDetail, option: str) -> str:
    """Why it was chosen. A proposer that gave up its own option for it is the best witness."""
    choosers = sorted(detail.choices.items(), key=lambda item: item[0] == option)
    return next(_sentence(c.reason) for _, c in choosers if _named(say, c) == option)


def _paragraph(say: Say, verdict: Verdict[ConsultDetail], audience: Audience) -> Iterable[str]:
    detail, winner = verdict.detail, verdict.winner
    if winner:
        reason = _reason(say, detail, winner)
        new = adding_to(reason, _standing(detail, winner), list(detail.choices))
        yield from dict.fromkeys([reason, *(_sentence(finding.claim) for finding in new[:2])])
        if lost := _for_rivals(detail, winner):
            doubt = f" ({say('disputed')})" * (lost[0].status == "disputed")
            yield say("What you give up: {claim}", claim=_sentence(lost[0].claim + doubt))
        return
    chosen = sorted({_named(say, choice) for choice in detail.choices.values()})
    if verdict.outcome == "hybrid":
        for option, areas in detail.held.items():
            inside = set(map(normalised, areas))
            best = next(f for f in _found(detail, "agreed", option) if normalised(f.area) in inside)
            claim = _sentence(best.claim)
            yield say(
                "For {areas}, choose {option}. {claim}",
                areas=say.listed(areas),
                option=option,
                claim=claim,
            )
    elif verdict.outcome == "none-works":
        yield from dict.fromkeys(_sentence(choice.reason) for choice in detail.choices.values())
    else:
        yield from (
            say("For {option}: {reason}", option=o, reason=_reason(say, detail, o)) for o in chosen
        )
    objected = {normalised(f.area): f.area for f in _found(detail, "disputed") if f.objections}
    if objected:
        yield say("They disagree on {areas}.", areas=say.listed(objected.values()))
    elif verdict.outcome == "divergence" and len(chosen) > 1 and not detail.silent:
        yield say("They dispute no finding, and differ on how much each one weighs.")
    if verdict.outcome == "divergence":
        yield say(audience.either("That is yours to settle.", "That is for the asker to settle."))


def _for_rivals(detail: ConsultDetail, option: str) -> list[Finding]:
    """What stands against it or, failing that, what was disputed."""
    standing, disputed = (
        [f for f in found if f.favours not in (option, None)]
        for found in (_standing(detail), _found(detail, "disputed"))
    )
    return standing or disputed[:1]


def _point(say: Say, finding: Finding) -> Point:
    status, tone = _STATUSES[finding.status]
    evidence = SpanishEvidence if say.language == "es" else CheckedEvidence
    side = finding.favours and say("for {option}", option=finding.favours)
    notes = [
        say(
            "{proposer} objects: {reason}" if stance.reason else "{proposer} disputes it.",
            proposer=say("Proposer of {option}", option=stance.by),
            reason=stance.reason,
        )
        for stance in finding.objections
    ]
    return Point(
        label=", ".join(filter(None, [say(status), side])),
        text=f"{finding.area}: {finding.claim}",
        tone=tone,
        checks=tuple(evidence(**dict(check)) for check in finding.checks),
        notes=tuple(
            notes
            or ([say("Not every proposer answered it.")] if finding.status == "disputed" else [])
        ),
    )


def _voices(say: Say, detail: ConsultDetail) -> Voices:
    def voice(own: str) -> Voice:
        now, first = detail.choices[own], detail.first_choices[own]
        same = now.option == first.option
        stance = "chooses {option}" if same else "chooses {option} (at first, {first})"
        return Voice(
            speaker=say("Proposer of {option}", option=own),
            stance=say(stance, option=_named(say, now), first=_named(say, first)),
            points=(Point(text=now.reason),),
        )

    return Voices(layout="columns", voices=tuple(map(voice, detail.choices)))


def _grounds(say: Say, detail: ConsultDetail, option: str) -> Grounds:
    def once(findings: list[Finding]) -> list[Point]:
        kept = distinct(findings, list(detail.choices))
        return [Point(label=f.area, text=f.claim, checks=f.checks) for f in kept]

    chose = [
        Point(label=say("Proposer of {option}", option=own), text=choice.reason)
        for own, choice in detail.choices.items()
        if choice.option == option
    ]
    agreed, against = once(_standing(detail, option)), once(_for_rivals(detail, option))
    return Grounds(reasons=(*agreed, *chose[:1]), against=tuple(against))
