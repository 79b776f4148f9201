"""A script that moot itself runs again, and what its output is said to show."""

import operator
import re
from collections.abc import Iterable, Sequence
from difflib import get_close_matches
from typing import Any

from moot.evidence.checks.base import SHORT, Against, Kind, Offer, Verification, untrue_of
from moot.evidence.measurement import (
    NUMBER,
    Figure,
    File,
    Measured,
    Reruns,
    Script,
    behaviour,
    figures_in,
    figures_of,
    transcript,
)
from moot.patterns import lazy
from moot.repo.paths import normal_path
from moot.sandbox.types import Output
from moot.text import ends, one_line, shortened

RUNS, TIMED_RUNS = 2, 5
MOST_EXPERIMENTS = 6
MOST_FILES, MOST_FILE_CHARACTERS, MOST_COMMAND_CHARACTERS = 6, 20_000, 20_000
SHOWN_OUTPUT, SHOWN_FIGURES = 1_200, 6

FILES_SCHEMA = {
    "type": "array",
    "items": {
        "type": "object",
        "properties": {"path": SHORT, "text": {"type": "string", "maxLength": 6_000}},
        "required": ["path", "text"],
        "additionalProperties": False,
    },
    "minItems": 0,
    "maxItems": MOST_FILES,
}
_COMPARISONS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}
_NOTHING = lazy(r"(?i)(?<![\w.])(0(\.0+)?|none|null|nil|empty|\[]|\{})(?![\w.])|^exit 1$")
_LABEL = lazy(r"(.{1,200}?) ?(?::|=>|->|→|=)(?= )")
_RULE = lazy(r"^\W+ ")
_BOUND = lazy(r"([^<>\n]+?) *(<=|>=|<|>) *([^<>\n]+)")


class Experiment(Kind):
    """`shows` is words of the output, or a bound on a figure that varies."""

    noun = "experiment"
    guide = (
        "An experiment that you have not run: the `question` that it answers, a shell `command`, "
        "the `files` to write first, and what the output `shows`, as above. A reply may rest on "
        f"{MOST_EXPERIMENTS} different scripts, by ID or in this form."
    )

    command: str
    shows: str
    files: tuple[File, ...] = ()
    question: str = ""
    premise: bool = False

    @classmethod
    def fields_for(cls, offer: Offer) -> dict[str, Any] | None:
        command = {"type": "string", "maxLength": 2_000}
        fields = {"question": SHORT, "command": command, "files": FILES_SCHEMA, "shows": SHORT}
        return fields | {"premise": {"type": "boolean"}} if offer.runs and not offer.small else None

    @property
    def script(self) -> Script:
        return Script(command=self.command, files=self.files)

    @property
    def runs(self) -> int:
        return TIMED_RUNS if _BOUND.fullmatch(self.shows.strip()) else RUNS

    @property
    def fault(self) -> str:
        """What is wrong with it that needs no run to see."""
        plain = sum(map(str.isalnum, self.shows)) >= 2 or _NOTHING.search(self.shows)
        if not plain or len(self.shows) > 1_000:
            return "Give as `shows` one whole line of the output."
        return unfit(self.script)

    def check(self, against: Against) -> Verification:
        if fault := self.fault:
            return Verification(status="failed", note=fault)
        trial = against.trial(self.script, self.runs)
        if trial is None:
            note = "This run has no experiments. Cite only the asker's check, with no files."
            return Verification(status="failed", note=note)
        measured = self.measured(trial)
        if not any(tree.holds for tree in measured):
            got = measured[0].output
            printed = shortened(one_line(ends(got.text, 400)), 450) or "nothing"
            note = f"No tree's output shows that every time ({got.ending}): {printed}"
            return Verification(status="failed", note=note, measured=measured)
        detached = self._is_detached(trial, measured)
        note = "It shows the same without the repository's files, so nothing about this code."
        return Verification(
            status="verified",
            note=note * detached,
            measured=measured,
            detached=detached,
            untrue_of=untrue_of(measured, against),
        )

    def _is_detached(self, trial: Reruns, measured: tuple[Measured, ...]) -> bool:
        if trial.bare is None or not self.borne_out(trial.bare):
            return False
        if not all(tree.holds for tree in measured):
            return False  # The code made the difference.
        # A search that finds nothing in the repository finds nothing without it too.
        looked = trial.names_files or behaviour(trial.bare) != behaviour(measured[0].output)
        return not (looked and _NOTHING.search(self.shows.strip()))

    def measured(self, trial: Reruns) -> tuple[Measured, ...]:
        as_line = self.is_line_of(runs[0] for runs in trial.outputs.values())
        return tuple(self._measured(tree, runs, as_line) for tree, runs in trial.outputs.items())

    def _measured(self, tree: str, outputs: Sequence[Output], as_line: bool) -> Measured:
        against = [output for output in outputs if not self.borne_out(output, as_line=as_line)]
        return Measured(
            tree=tree,
            holds=not against,
            runs=len(outputs),
            output=(against or outputs)[0],
            figures=figures_of(outputs, self.shows),
        )

    def is_line_of(self, outputs: Iterable[Output]) -> bool:
        """Where `sum: x` is a whole line on some tree, `sum: x + 1` on another does not show it."""
        return any(one_line(self.shows) in _lines(output) for output in outputs)

    def borne_out(self, output: Output, *, as_line: bool = False) -> bool:
        if output.stopped:
            return False
        if re.fullmatch(r"exit \d+", self.shows.strip()):
            return self.shows.strip() == output.ending
        if bound := self.sides(output):
            left, sign, right = bound
            return bool(_COMPARISONS[sign](left, right))
        if as_line:
            return self.is_line_of([output])
        # `rows: 92` is not in `rows: 92836`, nor in `rows: 92.5`.
        words = re.escape(one_line(self.shows))
        start = r"(?<!\w)(?<!\d[.,])" * self.shows.strip()[0].isalnum()
        end = r"(?!\w|[.,]\d)" * self.shows.strip()[-1].isalnum()
        return bool(re.search(start + words + end, one_line(output.text)))

    def sides(self, output: Output) -> tuple[float, str, float] | None:
        """A bound's two sides in this output. None if `shows` is no bound on its figures."""
        if not (bound := _BOUND.fullmatch(self.shows.strip())):
            return None
        figures = {name: value for name, (value, _) in figures_in(output.text).items()}
        left, right = _value(bound[1], figures), _value(bound[3], figures)
        named = any(name in self.shows for name in figures)
        return (left, bound[2], right) if named and left is not None and right is not None else None

    def _instead(self, output: Output, beside: Sequence[Measured]) -> str:
        """Its line for the claim's case, which is known by its label on a tree where it holds."""
        claim, lines = one_line(self.shows), _lines(output)
        held = (line for tree in beside if tree.holds for line in _lines(tree.output))
        whole = next((line for line in held if claim in line), claim)
        if label := _LABEL.match(_RULE.sub("", whole)):
            same = [line for line in lines if _RULE.sub("", line).startswith(label[0])]
            lines = same or ([f"no line for {label[1]}"] if output.passed else lines[-1:])
        [line] = get_close_matches(whole[:200], [x[:200] for x in lines[-200:]], 1) or lines[-1:]
        return shortened(line, 80) or output.ending

    def telling(self, tree: Measured, beside: Sequence[Measured]) -> list[Figure]:
        """Those that the claim names go first. A probe's other bare numbers are its other cases."""
        is_probe = len(beside) > 1 and self.shows.strip() != "exit 0"
        named = [figure for figure in tree.figures if figure.name in self.shows]
        others = (figure for figure in tree.figures if figure not in named)
        return [*named, *(f for f in others if not is_probe or f.unit or len(set(f.values)) > 1)]

    def result(self, tree: Measured, beside: Sequence[Measured] = ()) -> str:
        """Its figures, or else whether the claim held."""
        figures = [f"{f.name}: {f}" for f in self.telling(tree, beside)[:SHOWN_FIGURES]]
        if tree.output.stopped:
            return tree.output.ending
        if self.shows.strip() == "exit 0":
            return "; ".join(
                ["passes" if tree.holds else f"fails ({tree.output.ending})", *figures]
            )
        shown = one_line(self.shows) if tree.holds else self._instead(tree.output, beside)
        named = any(figure.name in self.shows for figure in tree.figures)
        bound, sides = _BOUND.fullmatch(self.shows.strip()), self.sides(tree.output)
        if bound and sides and all(figure.name != bound[1] for figure in tree.figures):
            figures.insert(0, f"{bound[1]} = {sides[0]:.3g}")
        return "; ".join(figures if named else [shown, *figures])

    def place(self, found: Verification) -> str:
        trees = [tree.tree for tree in found.measured if tree.holds]
        where = f" on {', '.join(trees)}" if trees and len(found.measured) > 1 else ""
        return f"{shortened(one_line(self.command), 60)} → {one_line(self.shows)}{where}"

    def shown(self, found: Verification) -> str:
        outputs = {tree.tree: tree.output for tree in found.measured}
        spreads = (
            f"{'' if len(outputs) == 1 else tree.tree + ', '}{figure.name}: {figure}"
            for tree in found.measured
            for figure in tree.figures
            if len(set(figure.values)) > 1
        )
        varied = "\n".join(spreads)
        over = f"\n[median and range of {found.measured[0].runs} runs]\n{varied}" if varied else ""
        return f"{self.script.listed()}\n{transcript(outputs, SHOWN_OUTPUT)}{over}"


def _lines(output: Output) -> list[str]:
    return [one_line(line) for line in output.text.strip().split("\n")]


def _value(side: str, figures: dict[str, float]) -> float | None:
    """A figure's name, a ratio of two, or a number that may have its unit after it."""
    side = side.strip()
    if side in figures:
        return figures[side]
    for slash in re.finditer("/", side):
        over, under = side[: slash.start()].strip(), side[slash.end() :].strip()
        if over in figures and figures.get(under):
            return figures[over] / figures[under]
    number = re.fullmatch(rf"({NUMBER}) ?[^\s\d]*", side)
    return float(number[1].replace(",", "")) if number else None


def unfit(script: Script) -> str:
    """Why a script cannot be run, or nothing."""
    if not script.command.strip() or "\0" in script.command:
        return "Give a shell command."
    if len(script.command) > MOST_COMMAND_CHARACTERS:
        return f"A command has at most {MOST_COMMAND_CHARACTERS:,} characters."
    if len(script.files) > MOST_FILES or any(
        len(file.text) > MOST_FILE_CHARACTERS for file in script.files
    ):
        return f"Give at most {MOST_FILES} files of {MOST_FILE_CHARACTERS:,} characters each."
    if not all(normal_path(file.path) and "\0" not in file.path for file in script.files):
        return "A file's path is relative to the repository, and holds no '..'."
    return ""
