"""What every protocol's account gains: its basis, what was run, and what the winner lacks."""

from collections.abc import Iterator, Sequence

from pydantic import BaseModel

from moot.evidence.checks import CheckedEvidence, Experiment
from moot.panel.experiments import CheckResult
from moot.protocols.account import Account, Measurements, Point, Section, points
from moot.protocols.basis import VerdictBasis
from moot.protocols.by_check.account import named
from moot.text import one_line

_PHRASES = {
    "measured": ("Basis: measured.", "Base: medido."),
    "quoted": ("Basis: quoted.", "Base: citado."),
    "estimate": (
        "Unmeasured: {} leads on an estimate.",
        "Sin medir: {} va delante por estimación.",
    ),
    "unchecked": (
        "Unmeasured: {} leads on no checked evidence.",
        "Sin medir: {} va delante sin pruebas comprobadas.",
    ),
    "close": ("Close call: {} is slightly ahead.", "Muy igualado: {} va algo por delante."),
    "unmeasured prefix": ("Unmeasured. {}", "Sin medir. {}"),
    "close prefix": ("Close call. {}", "Muy igualado. {}"),
    "tips": ("What would tip it: {}", "Qué lo inclinaría: {}"),
    "settles": ("What would settle it", "Qué lo resolvería"),
    "no test": (
        "A measurement, or a quote from the code, for the deciding point.",
        "Una medición, o una cita del código, para el punto decisivo.",
    ),
    "go on": ("To have it measured: {}", "Para medirlo: {}"),
    "same": ("That was your leaning.", "Era tu preferencia."),
    "words": ("Your sealed leaning was “{}”.", "Tu preferencia oculta era «{}»."),
    "other": ("You leaned to {}.", "Te inclinabas por {}."),
    "lacks": ("What {} lacks", "Qué le falta a {}"),
    "run": ("What moot ran", "Lo que moot ejecutó"),
}


def _say(account: Account, phrase: str, *values: str) -> str:
    return _PHRASES[phrase][account.language == "es"].format(*values)


def leaned(account: Account, leaning: str | None, winner: str) -> str:
    """A sentence to append, or nothing."""
    if not leaning:
        return ""
    phrase = "same" if leaning == winner else "other" if leaning in account.grounds else "words"
    return f" {_say(account, phrase, leaning.rstrip('.') if phrase == 'words' else leaning)}"


def with_basis(
    account: Account, verdict_basis: VerdictBasis, winner: str | None, leaning: str | None, run: str
) -> Account:
    """A verdict that is not firm loses its score, which would read as firmness."""
    basis, turns_on, _ = verdict_basis
    if basis is None:
        tips = f" {_say(account, 'tips', turns_on)}" if turns_on else ""
        return account.model_copy(update={"headline": account.headline + tips})
    if basis in ("measured", "quoted"):
        return account.model_copy(update={"headline": f"{account.headline} {_say(account, basis)}"})
    phrase = "close" if basis == "close" else "estimate" if turns_on else "unchecked"
    lead = (
        _say(account, phrase, winner)
        if winner
        else _say(account, f"{basis} prefix", account.headline)
    )
    if basis == "close":
        lead, first = lead + f" {_say(account, 'tips', turns_on)}" * bool(turns_on), []
    else:
        go_on = _say(account, "go on", f"moot reopen {run} --experiments")
        test = Point(text=turns_on or _say(account, "no test"), notes=(go_on,))
        first = points(_say(account, "settles"), [test])
    changes = {
        "headline": lead + (leaned(account, leaning, winner) if winner else ""),
        "tone": "doubt",
        # The first section is the reason, and stays first.
        "sections": (*account.sections[:1], *first, *account.sections[1:]),
        "reopen_if": (*filter(None, [turns_on]), *account.reopen_if),
    }
    return account.model_copy(update=changes)


def with_findings(
    account: Account, checks: Sequence[CheckResult], said: object, winner: str | None, lacks: str
) -> Account:
    """`said` is searched for experiments."""
    rows = {check.command: (f"Check: {named(check)}", check.as_evidence()) for check in checks}
    for made in _checks_in(said):
        experiment = made.evidence
        if isinstance(experiment, Experiment) and made.status == "verified":
            question = one_line(experiment.question or experiment.command)
            doubt = " (the same without the repository's files)" * made.detached
            key = experiment.script.listed() if experiment.files else experiment.command
            rows.setdefault(key, (question + doubt, made))
    added = points(_say(account, "lacks", winner), [Point(text=lacks)]) if winner and lacks else []
    if rows:
        questions, made_ = zip(*rows.values(), strict=True)
        trees = tuple(tree.tree for tree in made_[0].measured)
        block = Measurements(trees=trees, questions=questions, checks=made_)
        added.insert(0, Section(title=_say(account, "run"), block=block))
    sections = (*account.sections[:1], *added, *account.sections[1:])
    return account.model_copy(update={"sections": sections})


def _checks_in(value: object) -> Iterator[CheckedEvidence]:
    if isinstance(value, CheckedEvidence):
        yield value
    elif isinstance(value, BaseModel):
        yield from _checks_in(dict(value))
    elif isinstance(value, dict | tuple):
        for part in value.values() if isinstance(value, dict) else value:
            yield from _checks_in(part)
