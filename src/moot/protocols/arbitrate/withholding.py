"""Files kept from an expert: which they were, and what that does to its evidence."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from moot.evidence.checks import Absence, Against, CheckedEvidence, check
from moot.panel.panel import Panel
from moot.panel.seat import Answer, R
from moot.protocols.arbitrate.terms import Expert
from moot.redact.exhibits import SeatSource, withholds


def withheld_files(experts: Sequence[Expert], panel: Panel) -> dict[str, tuple[str, ...]]:
    """By expert. A glob that matches no file is likely a slip, and earns a warning."""

    def under(glob: str) -> list[str]:
        source = SeatSource(panel.source, panel.exhibits)
        return panel.journal.once(
            f"withheld/{glob}", lambda: list(filter(withholds([glob]), source.paths()))
        )

    for expert in experts:
        for glob in (glob for glob in expert.withheld if not under(glob)):
            message = f"{glob} matches no file, so it kept nothing from {expert.name}."
            panel.warn("nothing-withheld", message)
    return {
        expert.name: tuple(sorted({path for glob in expert.withheld for path in under(glob)}))
        for expert in experts
        if expert.withheld
    }


def rechecked(answers: Mapping[Expert, Answer[R]], panel: Panel) -> dict[Expert, Answer[R]]:
    """A search may come up empty only because its match was withheld, so it is redone on all."""
    whole = SeatSource(panel.source, panel.exhibits)

    def again(made: CheckedEvidence) -> CheckedEvidence:
        if not isinstance(made.evidence, Absence) or made.status != "verified":
            return made
        redone = check(made.evidence, Against(whole))
        note = f"It matches {redone.path}:{redone.start}, which was withheld from its author."
        return redone.model_copy(update={"note": note}) if redone.path else redone

    return {
        expert: replace(reply, checks={key: again(made) for key, made in reply.checks.items()})
        if expert.withheld
        else reply
        for expert, reply in answers.items()
    }
