"""What every protocol's account gains: its basis, what was run, and what the winner lacks."""

from collections.abc import Sequence

from moot.evidence.checks import CheckedEvidence, Experiment
from moot.panel.experiments import CheckResult
from moot.panel.reply import found_in
from moot.protocols.account import (
    FIX_FIRST,
    Account,
    Audience,
    Measurements,
    Point,
    Section,
    points,
)
from moot.protocols.basis import VerdictBasis
from moot.protocols.spanish import Say

_FIRM = {
    "measured": "Basis: measured. moot ran the code, and the result decides it.",
    "quoted": "Basis: quoted. It rests on words that moot found, not on a measurement.",
}
_NO_TEST = "A measurement, or a quote from the code, for the deciding point."


def with_basis(
    account: Account, verdict_basis: VerdictBasis, winner: str | None, audience: Audience
) -> Account:
    """A verdict that is not firm loses its score, which would read as firmness."""
    (basis, turns_on, _), say = verdict_basis, Say(account.language)
    tips = turns_on and say("What would tip it: {}", turns_on)
    if basis is None or basis in _FIRM:
        return account.model_copy(update={"rider": say(_FIRM[basis]) if basis else tips})
    first = []
    if basis == "close":
        lead = "Close call: {} is slightly ahead." if winner else "Close call. {}"
    else:
        lead = "Unmeasured: {} leads on no checked evidence."
        if turns_on:
            lead = "Unmeasured: {} leads on an estimate."
        elif audience.candidates:
            lead = "Unmeasured: {} leads, but no result sets it apart."
        lead, tips = lead if winner else "Unmeasured. {}", ""
        go_on = say("To have it measured: {}", f"`moot reopen {audience.run} --experiments`")
        test = Point(text=turns_on or say(_NO_TEST), notes=(go_on,))
        first = points(say("What would settle it"), [test], leads=True)
    leaned = audience.knowing(account.grounds).leaned(winner, say) if winner else ""
    changes = {
        "headline": say(lead, winner or account.headline) + leaned,
        "rider": tips,
        "tone": "doubt",
        "sections": after_leads(account.sections, first),
        "reopen_if": (*filter(None, [turns_on]), *account.reopen_if),
    }
    return account.model_copy(update=changes)


def with_findings(
    account: Account,
    checks: Sequence[CheckResult],
    said: object,
    winner: str | None,
    lacks: str,
    *,
    has_grid: bool,
) -> Account:
    """`said` is searched for experiments. The asker's `checks` are folded if a grid shows them."""
    say, commands = Say(account.language), {check.command for check in checks}
    ran = {
        made.evidence.script: made
        for made in found_in(said, CheckedEvidence)
        if isinstance(made.evidence, Experiment) and made.status == "verified"
        if made.evidence.command not in commands
    }
    title = say("What {} lacks" if winner else "What every option lacks", winner)
    added = points(title, [Point(text=lacks)] if lacks else [], leads=True)
    if ran:
        added.append(
            Section(title=say("What moot ran"), block=Measurements(checks=(*ran.values(),)))
        )
    if checks:
        block = Measurements(checks=tuple(check.as_evidence() for check in checks))
        added.append(
            Section(title=say("What the check printed"), block=block, summary=not has_grid)
        )
    return account.model_copy(update={"sections": after_leads(account.sections, added)})


def with_fixes(account: Account, failing_tests: Sequence[Point]) -> Account:
    """A candidate that seats chose always has this section, so that its absence is no riddle."""
    flaws = [point for s in account.sections if s.title == FIX_FIRST for point in s.points]
    fixes = [*flaws, *failing_tests] or [Point(text="No flaw was found in it.")]
    others = [section for section in account.sections if section.title != FIX_FIRST]
    sections = after_leads(others, points(FIX_FIRST, fixes, leads=True))
    return account.model_copy(update={"sections": sections})


def after_leads(sections: Sequence[Section], added: Sequence[Section]) -> tuple[Section, ...]:
    """The first section is the reason, and leads."""
    first = [section.model_copy(update={"leads": True}) for section in sections[:1]]
    leads = first + [section for section in sections[1:] if section.leads]
    return (*leads, *added, *(section for section in sections[1:] if not section.leads))
