"""How each attack fared across the ballots."""

from dataclasses import dataclass, replace

from moot.evidence.checks import failed
from moot.protocols.account import Point, Tone
from moot.protocols.likeness import restates, share_evidence
from moot.protocols.pick.types import Attack, PickDetail, Ruling, Severity, Status

_GRAVITY: dict[Severity, int] = {"FATAL": 3, "MAJOR": 2, "MINOR": 1}
_TONES: dict[Status, Tone] = {"stands": "bad", "unproven": "doubt", "fails": "plain"}


@dataclass(frozen=True)
class Standing:
    """An attack on one option. `by` is the advocate's option, or the judge that added the flaw.

    `echoes` are the same flaw as other seats found it.
    """

    attack: Attack
    by: str
    option: str
    rulings: dict[str, Ruling]
    echoes: tuple[Attack, ...] = ()

    def _ruled(self, status: Status) -> list[Ruling]:
        return [r for r in self.rulings.values() if r.status == status and self.option in r.hits]

    @property
    def upheld(self) -> int:
        return len(self._ruled("stands"))

    @property
    def status(self) -> Status:
        """What most of its judges held. Where they divide, it is unproven."""
        if self.upheld * 2 > len(self.rulings):
            return "stands"
        return "unproven" if self.upheld or self._ruled("unproven") else "fails"

    @property
    def severity(self) -> Severity:
        """The middle view of the judges that didn't reject it."""
        held = self._ruled("stands") or self._ruled("unproven") or list(self.rulings.values())
        return sorted((r.severity for r in held), key=_GRAVITY.__getitem__)[(len(held) - 1) // 2]

    @property
    def strength(self) -> tuple[int, int]:
        return _GRAVITY[self.severity], self.upheld

    @property
    def _support(self) -> str:
        """How grave, and by whose word. It is true of every ballot that upheld it."""
        held = sorted({r.severity for r in self._ruled("stands")}, key=_GRAVITY.__getitem__)
        gravity = " to ".join(dict.fromkeys([held[0], held[-1]])).lower()
        if len(self.rulings) == 1:
            return f"{gravity}, by {next(iter(self.rulings))}"
        if self.echoes:
            is_examiner = self.by.startswith("examiner-")
            return f"{gravity}, {'both examiners' if is_examiner else f'{self.upheld} judges'}"
        return f"{gravity}, {self.upheld} of {len(self.rulings)}"

    def point(self, *, named: bool = False, detailed: bool = False) -> Point:
        if failed(self.attack.checks):
            label = "evidence failed"
        elif self.status == "fails":
            label = "fell"
        elif self.upheld:
            label = f"{self.status}: {self._support}" if detailed else self._support
        else:
            label = f"{self.severity.lower()}, unproven"
        notes = (
            f"{judge}: {r.status}, {r.severity.lower()}. {r.reason}".strip()
            for judge, r in self.rulings.items()
        )
        echoes = (
            f"Also put as: {echo.text}" for echo in self.echoes if echo.text != self.attack.text
        )
        return Point(
            text=f"{self.option}: {self.attack.text}" if named else self.attack.text,
            label=label,
            tone=_TONES[self.status],
            checks=self.attack.checks,
            notes=(f"ID {self.attack.id}", *notes, *echoes) if detailed else (),
            upheld_by=tuple(at < self.upheld for at in range(len(self.rulings))),
        )


def standings(detail: PickDetail) -> list[Standing]:
    """Every attack, once for each option that it was aimed at or found to hit. Strongest first."""
    attacks = [(case.option, attack) for case in detail.cases for attack in case.attacks]
    attacks += [(ballot.judge, flaw) for ballot in detail.ballots for flaw in ballot.flaws]
    found = []
    for by, attack in attacks:
        rulings = {b.judge: r for b in detail.ballots for r in b.rulings if r.attack == attack.id}
        hit = [option for r in rulings.values() if r.status != "fails" for option in r.hits]
        found += [Standing(attack, by, o, rulings) for o in dict.fromkeys([attack.target, *hit])]
    return _strongest_first(_merged(_strongest_first(found), detail))


def _strongest_first(found: list[Standing]) -> list[Standing]:
    return sorted(found, key=lambda standing: standing.strength, reverse=True)


def _merged(found: list[Standing], detail: PickDetail) -> list[Standing]:
    """Seats that work apart find the same flaw, and a reader needs it once."""
    flaws = {flaw.id for ballot in detail.ballots for flaw in ballot.flaws}
    kept: list[Standing] = []
    for new in found:
        for at, old in enumerate(kept):
            are_apart = {new.attack.id, old.attack.id} <= flaws and new.by not in old.rulings
            both_stand = new.option == old.option and new.status == old.status == "stands"
            shared = share_evidence(new.attack.checks, old.attack.checks)
            same = restates(new.attack.text, old.attack.text, detail.votes, on_same_evidence=shared)
            if are_apart and both_stand and same:
                echoes = (*old.echoes, new.attack)
                kept[at] = replace(old, rulings=old.rulings | new.rulings, echoes=echoes)
                break
        else:
            kept.append(new)
    return kept
