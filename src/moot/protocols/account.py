"""A protocol's result in words, in a shape that every report and record is drawn from.

All text here is plain and untrusted: each renderer escapes it for its own medium.
"""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Literal

from moot.brief import Criterion, Frozen, Language
from moot.compare.types import Status
from moot.dossier.types import BRIEF
from moot.evidence.checks import CheckedEvidence, Experiment
from moot.protocols.spanish import ENGLISH, Say
from moot.text import one_line, shortened

Tone = Literal["plain", "good", "bad", "doubt"]

FIX_FIRST = "Fix before merging"


@dataclass(frozen=True)
class Audience:
    """Who an account speaks to, and what it may tell them.

    `leaning` is one of the `options`, or the asker's words. `is_blind` is false if moot knows of
    a way in which a seat could see it. `candidates` are the options that are code.
    """

    leaning: str | None = None
    options: Sequence[str] = ()
    is_asker: bool = True
    is_blind: bool = True
    candidates: Sequence[str] = ()
    run: str = ""

    def knowing(self, options: Iterable[str]) -> "Audience":
        """With further options, which seats proposed."""
        return replace(self, options=(*self.options, *options))

    def either(self, to_asker: str, to_reviewer: str) -> str:
        return to_asker if self.is_asker else to_reviewer

    @property
    def you_decide(self) -> str:
        return self.either("You decide", "The asker decides")

    def blind(self, seat: str) -> str:
        return f"blind {seat}" if self.is_blind else seat

    def why(self, winner: str) -> str:
        """The title of the reasons."""
        missed = self.either("What your leaning missed", "What the asker’s leaning missed")
        return "Why" if self.leaning in (None, winner) or self.candidates else missed

    def leaned(
        self, winner: str | None, say: Say = ENGLISH, named: Callable[[str], str] = str
    ) -> str:
        """A sentence to append to a headline, or nothing."""
        if not self.leaning:
            return ""
        if self.leaning == winner:
            return " " + say(self.either("That was your leaning.", "That was the asker’s leaning."))
        if self.leaning in self.options:
            said = self.either("You leaned to {}.", "The asker leaned to {}.")
            return " " + say(said, named(self.leaning))
        said = self.either("Your sealed leaning was “{}”.", "The asker’s sealed leaning was “{}”.")
        return " " + say(said, self.leaning.rstrip("."))


class Point(Frozen):
    """One statement. `label` is a short tag before it; `notes` are lines of detail under it.

    `upheld_by` says, for each judge that ruled on it, whether that judge upheld it. `id` is
    what seats call it, on the one point that gives it in full.
    """

    text: str
    label: str = ""
    tone: Tone = "plain"
    checks: tuple[CheckedEvidence, ...] = ()
    notes: tuple[str, ...] = ()
    upheld_by: tuple[bool, ...] = ()
    id: str = ""


class Points(Frozen):
    points: tuple[Point, ...]


class Prose(Frozen):
    text: str


class Table(Frozen):
    """`tones` is empty, or has one for each row."""

    columns: tuple[str, ...]
    rows: tuple[tuple[str, ...], ...]
    tones: tuple[Tone, ...] = ()


class Marks(Frozen):
    """`marks[option][criterion][seat]`, from 0 to 10, and each option's mean total of 100."""

    criteria: tuple[Criterion, ...]
    marks: dict[str, dict[str, dict[str, int]]]
    totals: dict[str, float]


class Voice(Frozen):
    """What one seat said. In a thread, `side` puts it on the left or the right."""

    speaker: str
    stance: str
    points: tuple[Point, ...]
    side: Literal["a", "b"] | None = None


class Voices(Frozen):
    layout: Literal["thread", "columns"]
    voices: tuple[Voice, ...]


class Measurements(Frozen):
    """Scripts that moot ran, each once. Each check's evidence is an `Experiment`."""

    checks: tuple[CheckedEvidence, ...]

    @staticmethod
    def results(check: CheckedEvidence) -> dict[str, str]:
        """What a script gave, by the trees on which it gave that: all of it, if short on each."""
        is_whole = dict(check.evidence).get("shows") != "exit 0" and all(
            one.output.passed
            and 0 < len(one.output.text.strip()) <= 160
            and all(len(set(figure.values)) == 1 for figure in one.figures)
            for one in check.measured
        )
        alike: dict[str, list[str]] = {}
        for one in check.measured:
            whole = one_line(one.output.text.strip().replace("\n", "; "))
            alike.setdefault(whole if is_whole else check.result_on(one.tree), []).append(one.tree)
        is_alone = not check.measured[1:]
        return {"" if is_alone else ", ".join(trees): said for said, trees in alike.items()}


class Entrant(Frozen):
    """Candidates of which one sentence is true. `sizes` has each one's lines added and removed."""

    sizes: dict[str, str]
    label: str
    tone: Tone
    text: str


class Standings(Frozen):
    """For each column of the grid, by its letter, the candidates in it."""

    groups: dict[str, tuple[Entrant, ...]]
    lettered: bool


class Cell(Frozen):
    """`messages` maps a message to the trees that gave it. With no `status`, it was not run."""

    status: Status | None
    messages: dict[str, tuple[str, ...]] = {}


class GridRow(Frozen):
    """`alike` are further tests with the same results, which get no row of their own."""

    test: str
    by: str
    cells: tuple[Cell, ...]
    alike: tuple[str, ...] = ()


class Grid(Frozen):
    """`columns` are the base, then trees with the same results. `more` tests found no room."""

    columns: dict[str, tuple[str, ...]]
    rows: tuple[GridRow, ...]
    more: tuple[str, ...] = ()
    folded: bool = False


class Diff(Frozen):
    """`files` maps a path to its hunks. `note` sums them up."""

    name: str
    files: dict[str, str]
    note: str
    is_open: bool = False


class Diffs(Frozen):
    diffs: tuple[Diff, ...]
    legend: str = ""


Block = Points | Prose | Table | Marks | Voices | Measurements | Standings | Grid | Diffs


class Section(Frozen):
    """The one-screen report and a pull request comment hold the `summary` sections only.

    One that `leads` stands right under the verdict, and is never shortened.
    """

    title: str
    block: Block
    summary: bool = True
    leads: bool = False

    @property
    def points(self) -> tuple[Point, ...]:
        if isinstance(self.block, Voices):
            return tuple(point for voice in self.block.voices for point in voice.points)
        return self.block.points if isinstance(self.block, Points) else ()


class Grounds(Frozen):
    """What a record says if this option is chosen.

    The checks in `reasons` whose evidence is marked `premise` are what `moot adr check` watches.
    `description` is for a choice that is not among the brief's options.
    """

    description: str = ""
    reasons: tuple[Point, ...] = ()
    against: tuple[Point, ...] = ()
    reopen_if: tuple[str, ...] = ()


class Account(Frozen):
    """`alerts` come before the headline. `reached_by` is one sentence. `language` is the text's.

    `rider` stands under the headline: what the verdict rests on, or what would tip it. `lost` has
    a line for each candidate that seats passed over.
    `grounds` has an entry for all that the user could choose: each option, hybrid or proposal.
    `positions` maps a stable name to each vote, mark and ruling, to compare two runs.
    """

    headline: str
    tone: Tone
    reached_by: str
    rider: str = ""
    lost: dict[str, str] = {}
    language: Language = "en"
    alerts: tuple[str, ...] = ()
    sections: tuple[Section, ...] = ()
    grounds: dict[str, Grounds] = {}
    dissent: tuple[Point, ...] = ()
    reopen_if: tuple[str, ...] = ()
    positions: dict[str, str] = {}


def points(
    title: str, made: Sequence[Point], *, summary: bool = True, leads: bool = False
) -> list[Section]:
    """A section of points, or none if there are no points."""
    block = Points(points=tuple(made))
    return [Section(title=title, block=block, summary=summary, leads=leads)] if made else []


def diffs(title: str, made: Iterable[Diff], legend: str = "") -> Section:
    """`title` holds no name, because a comment puts it in HTML."""
    return Section(title=title, block=Diffs(diffs=tuple(made), legend=legend), summary=False)


def place_of(check: CheckedEvidence) -> str:
    """Where evidence is, for a reader. A script goes by the question that it answers."""
    if isinstance(script := check.evidence, Experiment):
        command = script.command.strip()
        return script.question or shortened(re.sub(r"(?s)\n.*", " …", command), 60)
    return "the brief" if check.path == BRIEF else check.place


def citations(
    checks: Sequence[CheckedEvidence], place: Callable[[CheckedEvidence], str]
) -> list[str]:
    """Such as `quote verified: a.py:1, b.py:2`, with each place once."""
    places: dict[str, dict[str, None]] = {}
    for check in checks:
        places.setdefault(check.label, {})[place(check)] = None
    return [f"{label}: {', '.join(at)}".rstrip() for label, at in places.items()]


def unwatched(point: Point) -> Point:
    """With no premise in it, for evidence from a seat that favoured another option."""

    def plain(check: CheckedEvidence) -> CheckedEvidence:
        changes = {"evidence": check.evidence.model_copy(update={"premise": False})}
        return check.model_copy(update=changes) if check.status == "verified" else check

    return point.model_copy(update={"checks": tuple(map(plain, point.checks))})
