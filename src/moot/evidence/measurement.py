"""A script, what it printed, and the figures in that."""

import re
from collections.abc import Sequence
from statistics import median

from moot.brief import Frozen
from moot.compare.types import BASE
from moot.sandbox.types import Output

MOST_FIGURES = 12
NUMBER = r"[-+]?(?:\d{1,3}(?:,\d{3})+|\d{1,18})(?:\.\d{1,20})?(?:[eE][-+]?\d{1,2})?"
_FIGURE = re.compile(rf"(?m)^ *(\w[^:=\n]{{0,59}})[:=] *({NUMBER}) ?([^\s\d.,:=-]\S{{0,11}})? *$")


class File(Frozen):
    path: str
    text: str


class Script(Frozen):
    """A shell command, and the files to write before it runs."""

    command: str
    files: tuple[File, ...] = ()

    def listed(self, most: int | None = None) -> str:
        """The files, each cut to `most` characters, and then the command."""
        files = (f"--- {f.path}\n{ends(f.text.rstrip(), most)}\n" for f in self.files)
        return f"{''.join(files)}$ {self.command}"


class Reruns(Frozen):
    """Each tree's runs of a script, and one run with the repository's files taken away."""

    outputs: dict[str, tuple[Output, ...]]
    bare: Output | None = None


class Figure(Frozen):
    """A line such as `rows: 92836 bytes`, with its value in each run."""

    name: str
    unit: str
    values: tuple[float, ...]

    @property
    def middle(self) -> float:
        return median(self.values)

    def __str__(self) -> str:
        low, high = spelled(min(self.values)), spelled(max(self.values))
        spread = f" ({low}–{high})" if low != high else ""
        return f"{spelled(self.middle)} {self.unit}".rstrip() + spread


class Measured(Frozen):
    """A script on one tree. It `holds` if every one of the `runs` bore the claim out."""

    tree: str
    holds: bool
    runs: int
    output: Output
    figures: tuple[Figure, ...] = ()


def spelled(value: float) -> str:
    return f"{value:,.0f}" if value == int(value) or abs(value) >= 1000 else f"{value:.3g}"


def figures_in(text: str) -> dict[str, tuple[float, str]]:
    """Each figure's value and unit, by name. A name that is printed twice is no figure."""
    found: dict[str, list[tuple[float, str]]] = {}
    for name, number, unit in _FIGURE.findall(text):
        found.setdefault(name.strip(), []).append((float(number.replace(",", "")), unit))
    return {name: lines[0] for name, lines in found.items() if len(lines) == 1}


def figures_of(outputs: Sequence[Output], claim: str = "") -> tuple[Figure, ...]:
    """Those that every run printed. If there are too many, those that the claim names stay."""
    runs = [figures_in(output.text) for output in outputs]
    names = [name for name in runs[0] if all(name in run for run in runs)]
    kept = sorted(names, key=lambda name: name not in claim)[:MOST_FIGURES]
    return tuple(
        Figure(name=name, unit=runs[0][name][1], values=tuple(run[name][0] for run in runs))
        for name in names
        if name in kept
    )


def ends(text: str, most: int | None) -> str:
    """The start and the end of a long text. A summary or an error mostly comes last."""
    if most is None or len(text) <= most:
        return text
    return f"{text[: most // 3]}\n[… {len(text) - most:,} characters …]\n{text[most // 3 - most :]}"


def transcript(outputs: dict[str, Output], most: int) -> str:
    """What a command printed on each tree. Trees that printed the same are named together."""
    alike: dict[Output, list[str]] = {}
    for tree, output in outputs.items():
        alike.setdefault(output, []).append(tree)
    parts = []
    for output, trees in alike.items():
        where = "" if list(outputs) == [BASE] else f"on {', '.join(trees)}: "
        parts.append(f"[{where}{output.ending}]\n{ends(output.text.rstrip(), most)}".rstrip())
    return "\n".join(parts)
