"""A council's result in words."""

from collections.abc import Iterator

from moot.brief import Brief
from moot.evidence.checks import failed, holds
from moot.protocols.account import (
    Account,
    Audience,
    Grounds,
    Point,
    Prose,
    Section,
    Table,
    Tone,
    Voice,
    Voices,
    points,
)
from moot.protocols.council.types import Context, CouncilDetail, CouncilTerms, Opinion, Synthesis
from moot.protocols.procedure import Verdict
from moot.text import listing, plural

# Each heading of the context check: its name, what it counts, and how to supply it.
_HEADINGS = {
    "source": ("source", "source file", "Name the repository with --repo, or files with --file."),
    "tests": ("tests", "test file", "Pin those that cover this with --file."),
    "conventions": ("conventions", "convention file", "Put them in AGENTS.md or CLAUDE.md."),
    "decisions": ("earlier decisions", "earlier decision", "Pin a record with --file."),
    "commits": ("related commits", "related commit", "They come with the source, from git."),
    "ruled_out": ("what was ruled out", "ruled-out option", "Say what and why with --ruled-out."),
    "documents": ("documents", "document", "Add notes or measurements with --exhibit."),
}


def account(
    brief: Brief[CouncilTerms], verdict: Verdict[CouncilDetail], audience: Audience
) -> Account:
    detail = verdict.detail
    names = (*brief.names, *(option.name for option in detail.new_options))
    grounds = {name: _grounds(detail, name) for name in names}
    if not detail.opinions:
        return _nothing_to_go_on(grounds)
    audience = audience.knowing(names)
    is_option = audience.leaning in names
    return Account(
        headline=_headline(verdict) + (_leaned(detail, audience) if is_option else ""),
        tone="good" if verdict.outcome == "converged" and _unanimous(detail) else "doubt",
        reached_by=_reached_by(detail, audience),
        alerts=tuple(_alerts(detail)),
        sections=tuple(_sections(brief, verdict, audience)),
        grounds=grounds,
        dissent=tuple(_dissent(detail)),
        positions={f"{o.role.name}: position": _stance(o) for o in detail.opinions},
    )


def _nothing_to_go_on(grounds: dict[str, Grounds]) -> Account:
    missing = [Point(label=name, text=how, tone="doubt") for name, _, how in _HEADINGS.values()]
    return Account(
        headline="There is nothing to go on, so no advisor was seated.",
        tone="doubt",
        reached_by="The context check found nothing that bears on the question.",
        sections=tuple(points("What is missing (any one is enough to run)", missing)),
        grounds=grounds,
    )


def _unanimous(detail: CouncilDetail) -> bool:
    return [len(roles) for roles in detail.backing.values()] == [len(detail.roles)]


def _who(count: int, detail: CouncilDetail, verb: str) -> str:
    """`2 of 3 advisors ask`: always out of those seated, so that a failed seat shows."""
    seated = len(detail.roles)
    if seated == 1:
        return f"The single advisor {verb}s"
    share = f"All {seated}" if count == seated else f"{count} of {seated}"
    return f"{share} advisors {verb}{'s' if count == 1 else ''}"


def _headline(verdict: Verdict[CouncilDetail]) -> str:
    detail = verdict.detail
    if verdict.outcome == "reframe":
        who = _who(len(_holding(detail, "rejects-frame")), detail, "say")
        return f"{who} that this is the wrong question."
    if verdict.outcome == "needs-context":
        return f"{_who(len(_holding(detail, 'needs-context')), detail, 'need')} more context."
    if verdict.outcome == "converged":
        ((choice, roles),) = detail.backing.items()
        new = "a new option: " if detail.new_options else ""
        return f"{_who(len(roles), detail, 'recommend')} {new}{choice}."
    sides = (f"{len(roles)} for {choice}" for choice, roles in detail.backing.items())
    who = (
        _who(len(detail.opinions), detail, "answer") + ", and" if detail.failed else "The advisors"
    )
    evenly = " evenly" * (len({len(roles) for roles in detail.backing.values()}) == 1)
    return f"{who} split{evenly}: {', '.join(sides)}."


def _leaned(detail: CouncilDetail, audience: Audience) -> str:
    leaning = audience.leaning
    if list(detail.backing) == [leaning] and all(o.choice for o in detail.opinions):
        return audience.leaned(leaning)
    unbacked = "" if leaning in detail.backing else ", which none backs"
    return audience.leaned(None, named=lambda name: name + unbacked)


def _reached_by(detail: CouncilDetail, audience: Audience) -> str:
    heard = plural(len(detail.opinions), audience.blind("advisor"))
    if detail.failed:
        heard = f"{len(detail.opinions)} of {len(detail.roles)} {audience.blind('advisors')}"
    kind = detail.kind.replace("api", "API")
    return f"{heard} spoke on this {kind} decision, and left the choice to the asker."


def _alerts(detail: CouncilDetail) -> Iterator[str]:
    if len(detail.roles) == 1:
        yield "A single advisor was seated: this is one opinion, not a council's."
    for role in detail.roles:
        if role.name in detail.failed:
            heard = f"Only {len(detail.opinions)} of {len(detail.roles)} advisors were heard"
            yield f"{heard}: {role.name} failed, so nobody spoke for {role.priority}."
    for opinion in detail.opinions:
        if failed(opinion.checks):
            yield f"{opinion.role.name}'s opinion rests on evidence that failed its check."
    if not detail.synthesis:
        yield "The synthesis failed, so nobody looked for what the advisors missed."


def _holding(detail: CouncilDetail, stance: str) -> list[Opinion]:
    return [opinion for opinion in detail.opinions if opinion.stance == stance]


def _instead(detail: CouncilDetail, stance: str) -> list[Point]:
    held = _holding(detail, stance)
    return [Point(label=o.role.name, text=o.instead, tone="doubt") for o in held]


def _sections(
    brief: Brief[CouncilTerms], verdict: Verdict[CouncilDetail], audience: Audience
) -> Iterator[Section]:
    detail = verdict.detail
    yield from points("A better question to run", _instead(detail, "rejects-frame"))
    yield from points("Synthesis", _synthesis(detail.synthesis) if detail.synthesis else [])
    yield from points("Context that they lack", _instead(detail, "needs-context"))
    new = [Point(label=o.name, text=o.description) for o in detail.new_options]
    yield from points("New options", new)
    yield from points("The trade-off", _trade_off(detail) if verdict.outcome == "split" else [])
    voices = Voices(layout="columns", voices=tuple(map(_voice, detail.opinions)))
    yield Section(title="The advisors" if len(detail.roles) > 1 else "The advisor", block=voices)
    if audience.leaning and audience.leaning not in audience.options:
        title = f"{audience.either('Your', 'The asker’s')} gut feeling, which no seat saw"
        yield Section(title=title, block=Prose(text=audience.leaning))
    yield Section(title="Context", block=Prose(text=_in_brief(detail.context)))
    yield from points("The arguments in full", [*map(_argument, detail.opinions)], summary=False)
    yield from points("The frame", list(_frame(brief)), summary=False)
    rows = ((_HEADINGS[key][0], "; ".join(found) or "none") for key, found in detail.context)
    table = Table(columns=("Looked for", "Found"), rows=tuple(rows))
    yield Section(title="The context check", block=table, summary=False)


def _trade_off(detail: CouncilDetail) -> list[Point]:
    if detail.synthesis and detail.synthesis.trade_off:
        return [Point(text=detail.synthesis.trade_off)]
    first = {o.choice: o for o in reversed(detail.opinions)}
    return [
        Point(label=n, text=f"{first[n].reason} But: {first[n].against}") for n in detail.backing
    ]


def _stance(opinion: Opinion) -> str:
    return {
        "recommends": f"for {opinion.choice}",
        "offers": f"for {opinion.choice} (new)",
        "rejects-frame": "rejects the frame",
        "needs-context": "needs context",
    }[opinion.stance]


def _voice(opinion: Opinion) -> Voice:
    void = failed(opinion.checks)
    label = "evidence failed" if void else "" if opinion.checks else "no evidence"
    tone: Tone = "bad" if void else "plain"
    return Voice(
        speaker=opinion.role.name,
        stance=_stance(opinion),
        points=(
            Point(text=opinion.reason, label=label, tone=tone, checks=opinion.checks),
            Point(text=opinion.against, label="against", tone="doubt"),
        ),
    )


def _advice(synthesis: Synthesis) -> Point:
    label = "advice, unlike any advisor's" if synthesis.departs else "advice"
    return Point(label=label, text=synthesis.advice, notes=(synthesis.reason,))


def _synthesis(synthesis: Synthesis) -> list[Point]:
    false = synthesis.false_choice
    return [
        _advice(synthesis),
        Point(label="all missed", text=synthesis.all_missed),
        Point(
            label="a false choice" if false else "a real choice",
            text=synthesis.on_the_choice,
            tone="doubt" if false else "plain",
        ),
    ]


def _in_brief(context: Context) -> str:
    found = [plural(len(items), _HEADINGS[key][1]) for key, items in context if items]
    lacked = [key for key, items in context if not items and key != "documents"]
    missing = listing((_HEADINGS[key][0] for key in lacked if key != "ruled_out"), "or")
    said = (
        f"The advisors were given {listing(found)}.",
        missing and f"Their dossier held no {missing}.",
        "Nothing was given as ruled out." if "ruled_out" in lacked else "",
    )
    return " ".join(filter(None, said))


def _argument(opinion: Opinion) -> Point:
    notes = (
        f"Puts first: {opinion.role.priority}.",
        opinion.reconsider_if and f"Would reconsider: {opinion.reconsider_if}",
        f"{opinion.model} saw {', then '.join(opinion.order)}.",
    )
    return Point(
        label=f"{opinion.role.name}, {_stance(opinion)}",
        text=opinion.argument,
        notes=tuple(filter(None, notes)),
    )


def _frame(brief: Brief[CouncilTerms]) -> Iterator[Point]:
    yield Point(label="question", text=brief.question)
    yield from (Point(label="fixed", text=text) for text in brief.constraints)
    yield from (Point(label="negotiable", text=text) for text in brief.terms.negotiable)
    yield Point(label="stakes", text=brief.terms.stakes or "Not given. State them with --stakes.")


def _dissent(detail: CouncilDetail) -> Iterator[Point]:
    """What stands against any choice. The case for a rival option is in each option's grounds."""
    for opinion in detail.opinions:
        if not opinion.choice:
            label = f"{opinion.role.name} {_stance(opinion)}"
            yield Point(label=label, text=opinion.instead, tone="doubt")
    if detail.synthesis and detail.synthesis.departs:
        yield Point(label="synthesis", text=detail.synthesis.advice, tone="doubt")


def _grounds(detail: CouncilDetail, option: str) -> Grounds:
    """The first reason is the likeliest framing, and the first against it the counter-argument.

    For an option that nobody backs, they are what its rivals' backers conceded, and their case.
    """
    sound = [o for o in detail.opinions if o.choice and not failed(o.checks)]
    sound.sort(key=lambda opinion: not holds(opinion.checks))
    backers = [opinion for opinion in sound if opinion.choice == option]
    rivals = [opinion for opinion in sound if opinion.choice != option]
    framings = [
        Point(label=f"{o.role.name} ({o.role.priority})", text=o.reason, checks=o.checks)
        for o in backers
    ]
    conceded = [Point(label=f"{o.role.name} on {o.choice}'s flaw", text=o.against) for o in rivals]
    own = [Point(label=o.role.name, text=o.against) for o in detail.opinions if o.choice == option]
    theirs = [
        Point(label=f"{o.role.name}, for {o.choice}", text=o.reason, checks=o.checks)
        for o in rivals
    ]
    return Grounds(
        description=next((o.description for o in detail.new_options if o.name == option), ""),
        reasons=tuple(framings or conceded),
        against=(*own, *theirs),
        reopen_if=tuple(filter(None, dict.fromkeys(o.reconsider_if for o in backers))),
    )
