"""An arbitration's result in words."""

from collections.abc import Iterator, Sequence

from moot.brief import Brief
from moot.evidence.checks import failed
from moot.protocols.account import (
    Account,
    Audience,
    Grounds,
    Marks,
    Point,
    Section,
    points,
    unwatched,
)
from moot.protocols.arbitrate import casefile
from moot.protocols.arbitrate.glossary import Glossary
from moot.protocols.arbitrate.types import ArbitrateDetail, ArbitrateTerms, Entry
from moot.protocols.arbitrate.wording import (
    breach_point,
    breaches,
    claim_point,
    entries,
    other_path,
)
from moot.protocols.procedure import Verdict
from moot.text import listing, plural

_SHOWN = 2


def account(
    brief: Brief[ArbitrateTerms], verdict: Verdict[ArbitrateDetail], audience: Audience
) -> Account:
    detail, winner = verdict.detail, verdict.winner
    ranked = _ranked(detail)
    others = [_why_not(detail, name, winner) for name in ranked if name != winner]
    dissent, gaps = list(_dissent(detail, winner)), list(_gaps(detail, winner))
    test = Point(text=detail.rulings[0].next_proof)
    cheapest = audience.either("Cheapest test, for you to run", "Cheapest test to run")
    # Marks compare proposals, so they say little of one that had no rival.
    compared, constraints = not _unrivalled(verdict), detail.contract.constraints
    sections = [
        *points("Why", list(_why(detail, winner))),
        *points(f"Still against {winner}", _weakness(detail, winner)),
        *points("Why the others lost" if winner else "Where each stands", others),
        Section(title="Marks", block=_marks(detail, ranked), summary=compared),
        *_first("Dissent", dissent),
        *_first("Gaps in validation", gaps),
        *points("Next proof" if winner else cheapest, [test]),
        *points("How fragile", list(_fragility(detail)), summary=compared),
        *points("Withheld", list(_withheld(detail))),
        *points("More dissent", dissent[_SHOWN:], summary=False),
        *points("More gaps", gaps[_SHOWN:], summary=False),
        *casefile.sections(detail),
    ]
    reopen_if = (
        *(f"This is proved or disproved: {e.best.text}" for e in detail.ledger if e.blocker),
        f"This test tells against the decision: {test.text}",
    )
    return Account(
        headline=_headline(verdict) + audience.knowing(ranked).leaned(winner),
        tone="good" if winner else "doubt",
        reached_by=_reached_by(verdict, audience),
        alerts=tuple(_alerts(detail, winner)),
        sections=tuple(map(Glossary(constraints).section, sections)),
        grounds={name: _grounds(detail, name) for name in ranked},
        dissent=Glossary(constraints).points(dissent),
        reopen_if=tuple(map(Glossary(constraints).sentence, reopen_if)),
        positions=dict(_positions(detail)),
    )


def _first(title: str, made: Sequence[Point]) -> list[Section]:
    cut = f" ({_SHOWN} of {len(made)})" if len(made) > _SHOWN else ""
    return points(title + cut, made[:_SHOWN])


def _ranked(detail: ArbitrateDetail) -> list[str]:
    def rank(name: str) -> tuple[int, float]:
        return sum(name in count.ruled_out for count in detail.counts), -detail.averages[name]

    return sorted(detail.averages, key=rank)


def _headline(verdict: Verdict[ArbitrateDetail]) -> str:
    detail, first = verdict.detail, verdict.detail.counts[0]
    if verdict.winner:
        return f"{verdict.outcome.capitalize()}: {verdict.winner}."
    if detail.deferral == "order-dependent":
        one, other = (count.choice or "no choice" for count in detail.counts)
        return f"Deferred: one order gave {one}, and the opposite order {other}."
    if detail.deferral == "too-close":
        return f"Deferred: {listing(first.finalists)} cannot be told apart."
    if detail.deferral == "all-ruled-out":
        return "Deferred: every proposal breaks a hard constraint."
    if detail.deferral == "unconfirmed":
        led = f"{first.choice} led, but " if first.choice else ""
        return f"Deferred: {led}one of the two rulings failed."
    return "Deferred: the choice turns on what nobody has proved."


def _unrivalled(verdict: Verdict[ArbitrateDetail]) -> bool:
    return bool(verdict.winner) and len(verdict.detail.proposals) == 1


def _reached_by(verdict: Verdict[ArbitrateDetail], audience: Audience) -> str:
    detail = verdict.detail
    waves = f", in {len(detail.waves)} waves for want of slots," if len(detail.waves) > 1 else ""
    examined = sum(conflict.examined for conflict in detail.conflicts)
    if examined:
        crossed = f", and {plural(examined, 'conflict')} went to cross-examination"
    elif detail.conflicts:
        crossed = ", with no conflict that needed cross-examination"
    else:
        crossed = ", with no conflict"
    ruled = "chose the same in opposite orders" if verdict.winner else "settled on no proposal"
    if _unrivalled(verdict):
        ended = "Every expert proposed this, so it had no rival. The lead upheld it twice."
    else:
        ended = f"The lead {ruled}."
    if detail.tested:
        ended = f"The test that a first ruling asked for was run. {ended}"
    experts = plural(len(detail.submissions), audience.blind("expert seat"))
    return f"{experts}{waves} made {plural(len(detail.ledger), 'claim')}{crossed}. {ended}"


def _alerts(detail: ArbitrateDetail, winner: str | None) -> Iterator[str]:
    heard = {submission.expert for submission in detail.submissions}
    seated = [expert.name for expert in detail.experts]
    if lost := [name for name in seated if name not in heard]:
        yield f"Only {len(heard)} of {len(seated)} experts submitted: {listing(lost)} failed."
    for name in detail.unanswered:
        yield f"{name} gave no answer in cross-examination: its seat failed."
    for s in (submission for submission in detail.submissions if submission.changed):
        yield f"Against the contract, {listing(s.changed)} changed while {s.expert} sat."
    for breach in breaches(detail, winner or ""):
        constraint = detail.contract.constraints[breach.constraint].rstrip(".")
        yield f"The lead suspects, without proof, that {winner} breaks “{constraint}”."
    void = {entry.id for entry in detail.ledger if failed(entry.best.checks)}
    for name in detail.averages:
        scores = (ruling.scores[name] for ruling in detail.rulings)
        if bad := void.intersection(i for s in scores for i in (*s.claims_for, *s.claims_against)):
            yield f"The marks for {name} rest on failed evidence: {listing(sorted(bad))}."


def _why(detail: ArbitrateDetail, winner: str | None) -> Iterator[Point]:
    for chosen in (p for p in detail.proposals if p.name == winner and p.origin != "listed"):
        parts = (f"It combines {listing(chosen.parts)}.",) if chosen.parts else ()
        yield Point(label="the proposal", text=chosen.description, notes=parts)
    if detail.deferral == "order-dependent":
        for ruling, count in zip(detail.rulings, detail.counts, strict=True):
            yield Point(label=f"for {count.choice or 'deferring'}", text=ruling.reason)
    else:
        yield Point(label="the lead", text=detail.rulings[0].reason)
    decisive = entries(detail, (claim for ruling in detail.rulings for claim in ruling.decisive))
    yield from map(claim_point, decisive[:_SHOWN])


def _weakness(detail: ArbitrateDetail, winner: str | None) -> list[Point]:
    ruled = (ruling.scores[winner].weakness for ruling in detail.rulings if winner)
    own = (s.failure_modes[0] for s in detail.submissions if s.proposal == winner)
    return [Point(text=text, tone="doubt") for text in (*ruled, *own) if text][:1]


def _why_not(detail: ArbitrateDetail, name: str, winner: str | None) -> Point:
    if broken := [breach for breach in breaches(detail, name) if breach.stands]:
        point = breach_point(detail, broken[0])
        once = not all(name in count.ruled_out for count in detail.counts)
        return point.model_copy(update={"notes": ("In one ruling of the two.",) if once else ()})
    weakness = detail.rulings[0].scores[name].weakness
    if not winner:
        return Point(label=name, text=f"{detail.averages[name]:.0f} points. {weakness}".strip())
    lost = {
        c.name: c.weight
        * sum(r.scores[winner].marks[c.name] - r.scores[name].marks[c.name] for r in detail.rulings)
        for c in detail.contract.criteria
    }
    behind = plural(round(detail.averages[winner]) - round(detail.averages[name]), "point")
    text = f"{behind} behind, most of all on {max(lost, key=lost.__getitem__)}. {weakness}"
    return Point(label=name, text=text.strip())


def _marks(detail: ArbitrateDetail, ranked: Sequence[str]) -> Marks:
    criteria = detail.contract.criteria
    marks = {
        name: {
            c.name: {r.seat: r.scores[name].marks[c.name] for r in detail.rulings} for c in criteria
        }
        for name in ranked
    }
    return Marks(criteria=criteria, marks=marks, totals=detail.averages)


def _dissent(detail: ArbitrateDetail, winner: str | None) -> Iterator[Point]:
    """The claims that the lead held against the winner, and what the experts value differently."""
    held = (c for ruling in detail.rulings if winner for c in ruling.scores[winner].claims_against)
    yield from (claim_point(entry) for entry in entries(detail, held) if _upheld(detail, entry))
    for conflict in (c for c in detail.conflicts if c.kind == "value" and c.material):
        yield Point(label="a matter of taste", text=conflict.about, tone="doubt")


def _gaps(detail: ArbitrateDetail, winner: str | None) -> Iterator[Point]:
    for entry in detail.ledger:
        if entry.blocker:
            label = f"{entry.id}, blocker ({entry.blocker.obstacle})"
            yield Point(label=label, text=entry.best.text, tone="bad", notes=(other_path(entry),))
    yield from (breach_point(detail, breach) for breach in breaches(detail, winner or ""))
    for conflict in detail.conflicts:
        found = {
            f.both or f.upheld
            for r in detail.rulings
            for f in r.findings
            if f.conflict == conflict.id
        }
        if None in found or len(found) > 1:
            yield Point(label=f"{conflict.id}, unsettled", text=conflict.about, tone="doubt")
    for s in (submission for submission in detail.submissions if submission.unconfirmed):
        text = f"It lists as checked what it neither opened nor quoted: {listing(s.unconfirmed)}."
        yield Point(label=s.expert, text=text, tone="doubt")
    for s in sorted(detail.submissions, key=lambda submission: submission.proposal != winner):
        if s.missing_proof:
            yield Point(label=f"{s.expert} lacked", text=s.missing_proof, tone="doubt")


def _fragility(detail: ArbitrateDetail) -> Iterator[Point]:
    if detail.deferral == "unconfirmed":
        yield Point(text="With one ruling missing, no weight or ruling gives a winner.")
        return
    changes = {"weight": detail.weight_shift, "mark": detail.mark_shift, "ruling": detail.reversals}
    said = [str(detail.weight_shift)] if detail.weight_shift else []
    for change in filter(None, (*detail.reversals[:1], detail.mark_shift)):
        then = f"{change.winner} would win" if change.winner else "it would be deferred"
        said.append(f"Had {change.seat} {change.instead}, {then}.")
    if more := len(detail.reversals[1:]):
        said.append(f"{plural(more, 'other ruling')} could change it too.")
    if firm := [kind for kind, change in changes.items() if not change]:
        said.append(f"No change of one {listing(firm, 'or')} alters the result.")
    yield Point(text=" ".join(said))


def _withheld(detail: ArbitrateDetail) -> Iterator[Point]:
    for expert in (expert for expert in detail.experts if expert.withheld):
        files = plural(len(detail.withheld[expert.name]), "file")
        yield Point(label=f"from {expert.name}", text=f"{listing(expert.withheld)} ({files})")


def _grounds(detail: ArbitrateDetail, name: str) -> Grounds:
    # An expert marks premises for what it proposes, so only those experts' marks are kept.
    proposal = next(p for p in detail.proposals if p.name == name)
    backers = {s.expert for s in detail.submissions if s.proposal == name}
    scores = [ruling.scores[name] for ruling in detail.rulings]

    def shown(found: Sequence[Entry]) -> list[Point]:
        made = [(claim_point(e), e.best.expert in backers) for e in found if _upheld(detail, e)]
        return [point if own else unwatched(point) for point, own in made[:3]]

    chose = (r for r, c in zip(detail.rulings, detail.counts, strict=True) if c.choice == name)
    backing = entries(detail, (claim for score in scores for claim in score.claims_for))
    rivals = (b for other in detail.averages if other != name for b in breaches(detail, other)[:1])
    reasons = [
        *([] if proposal.origin == "listed" else [Point(text=proposal.description)]),
        *[Point(label="the lead", text=ruling.reason) for ruling in chose][:1],
        *shown(backing or [e for e in detail.ledger if e.best.expert in backers]),
        *(unwatched(breach_point(detail, b, named=True)) for b in rivals if b.stands),
    ]
    against = [
        *(breach_point(detail, breach) for breach in breaches(detail, name)),
        *shown(entries(detail, (claim for score in scores for claim in score.claims_against))),
        *[Point(text=score.weakness) for score in scores if score.weakness][:1],
        *(Point(text=s.failure_modes[0]) for s in detail.submissions if s.proposal == name),
    ]
    glossary = Glossary(detail.contract.constraints)
    return Grounds(
        reasons=glossary.points(reasons), against=glossary.points([*dict.fromkeys(against)][:4])
    )


def _upheld(detail: ArbitrateDetail, entry: Entry) -> bool:
    """It is proved, and neither ruling found against it."""
    against = (f.upheld in entry.dissent for r in detail.rulings for f in r.findings)
    doubted = any(entry.id in ruling.beside_the_point for ruling in detail.rulings)
    return entry.best.proved and not doubted and not any(against)


def _positions(detail: ArbitrateDetail) -> Iterator[tuple[str, str]]:
    yield from ((f"{s.expert}: proposal", s.proposal) for s in detail.submissions)
    for ruling, count in zip(detail.rulings, detail.counts, strict=True):
        yield f"{ruling.seat}: choice", count.choice or "defers"
        for name, score in ruling.scores.items():
            yield (
                f"{ruling.seat}: {name}",
                "ruled out" if name in count.ruled_out else "in the running",
            )
            yield from ((f"{ruling.seat}: {name}, {c}", str(m)) for c, m in score.marks.items())
