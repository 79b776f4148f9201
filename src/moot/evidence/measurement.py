"""A script, what it printed, and the figures in that."""

import fnmatch
import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from difflib import unified_diff
from pathlib import PurePosixPath
from statistics import median

from moot.brief import Frozen
from moot.compare.types import BASE
from moot.patterns import lazy
from moot.sandbox.types import Output
from moot.text import ends

MOST_FIGURES = 12
_WORTH_COMPARING, _MOST_COMPARED = 120, 4
NUMBER = r"[-+]?(?:\d{1,3}(?:,\d{3})+|\d{1,18})(?:\.\d{1,20})?(?:[eE][-+]?\d{1,2})?"
_FIGURE = lazy(rf"(?m)^ *(\w[^:=\n]{{0,59}})[:=] *({NUMBER}) ?((?:[^\W\d]|[%°$€])\S{{0,11}})? *$")
_NOISE = lazy(
    r"""(?x)
    \b0x[\da-fA-F]{9,16}\b                                  # an address, not a 32-bit number
    | \b[\da-f]{8}-?[\da-f]{4}-?4[\da-f]{3}-?[89ab][\da-f]{3}-?[\da-f]{12}\b   # a random UUID
    | (?:/tmp|/var/folders)/[^\s/'"]+(?:/pytest-\d+)?
    | (?:(?<=\ in\ )|(?<=[:=(])|(?i:(?<=took)|(?<=time)|(?<=duration)|(?<=elapsed)))
      [ \t]*(?:\d{1,9}\.\d{1,20}\ ?(?:[mµun]?s|sec(?:ond)?s?)|\d{1,9}\ ?[mµun]s)\b
    | (?<=duration_ms):?\ [\d.]+
    | ^\[?(?:\d{4}-\d\d-\d\d[ T])?\d\d:\d\d:\d\d[.,]\d+      # a log's clock
    | (?<=",\ line\ )\d+                                     # a traceback's line
    """,
    re.MULTILINE,
)
_SOURCE_LINE = lazy(
    r"(?<![\w-])([\w-]{1,80}\.(?:py|[cm]?[jt]sx?|go|rs|java|kt|rb|php|cs|c|cc|cpp|h))(?::\d+){1,2}"
)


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

    def names_any(self, paths: Sequence[str]) -> bool:
        """Whether a word of it is one of these files, a folder of theirs or a glob for them."""
        words = set(re.findall(r"[\w.*/-]+", self.listed())) - {file.path for file in self.files}
        known = {".", *paths, *(str(folder) for p in paths for folder in PurePosixPath(p).parents)}
        globs = [word for word in words if re.search(r"\*\.\w", word)]
        named = any(str(PurePosixPath(word)) in known for word in words)
        return named or any(fnmatch.filter(paths, glob) for glob in globs)


class Reruns(Frozen):
    """Each tree's runs of a script, and one run with the repository's files taken away.

    With `names_files`, the script names a file or folder of the repository.
    """

    outputs: dict[str, tuple[Output, ...]]
    bare: Output | None = None
    names_files: bool = False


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
        if name.count("(") == name.count(")"):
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


def _steady(text: str) -> str:
    """Without what varies from run to run, or moves with an edit. A test's own lines don't."""
    text = _SOURCE_LINE.sub(lambda at: at[0] if "test" in at[1].lower() else at[1], text)
    return _NOISE.sub("~", text).rstrip()


def behaviour(output: Output) -> tuple[str, str]:
    """Equal for two runs that differ only in what `_steady` takes out."""
    return output.ending, _steady(output.text)


def grouped(outputs: Mapping[str, Output]) -> tuple[tuple[str, ...], ...]:
    """The trees that behaved alike, in the order given."""
    alike: dict[tuple[str, str], list[str]] = {}
    for tree, output in outputs.items():
        alike.setdefault(behaviour(output), []).append(tree)
    return tuple(map(tuple, alike.values()))


def transcript(outputs: Mapping[str, Output], most: int, in_all: int | None = None) -> str:
    """What a command printed, once for each group of trees, and each cut to `most` characters.

    An output that is much like an earlier one is given as its difference from that. To fit
    `in_all`, the longest are cut further.
    """
    whole: dict[str, str] = {}
    parts: list[tuple[str, str, list[str]]] = []
    for trees in grouped(outputs):
        output = outputs[trees[0]]
        where = "" if list(outputs) == [BASE] else f"on {', '.join(trees)}: "
        head, text = f"[{where}{output.ending}]", output.text.rstrip()
        earlier = whole if len(text) > _WORTH_COMPARING else {}
        changes = {tree: _difference(other, text) for tree, other in earlier.items()}
        near = min(changes, key=lambda tree: len(changes[tree]), default=None)
        if near and len(changes[near]) < len(text) * 0.7:
            head, text = f"{head} as on {near}, but for:", changes[near] or "the exit code"
        elif len(whole) < _MOST_COMPARED:
            whole[trees[0]] = text
        parts.append((head, text, [*_times({tree: outputs[tree] for tree in trees})]))
    while in_all and sum(min(len(text), most) for _, text, _ in parts) > in_all:
        most = most * 9 // 10
    lines = (line for head, text, times in parts for line in (head, ends(text, most), *times))
    return "\n".join(filter(None, lines))


def _difference(first: str, other: str) -> str:
    """A line that is gone is left out if a new one has its own label, as in `case: result`."""
    before, after = _steady(first).split("\n"), _steady(other).split("\n")
    diff = list(unified_diff(before, after, n=0, lineterm=""))[2:]
    labels = Counter(line.partition(":")[:2] for line in before)
    new = {line[1:].partition(":")[:2] for line in diff if line[0] == "+"}
    replaced = {label for label in new if label[1] and labels[label] == 1}
    return "\n".join(
        line
        for line in diff
        if line[0] == "+" or (line[0] == "-" and line[1:].partition(":")[:2] not in replaced)
    )


def _times(alike: Mapping[str, Output]) -> Iterator[str]:
    """The figures that differ within a group, since a time may be what was to be measured."""
    figures = {tree: figures_in(output.text) for tree, output in alike.items()}
    for name, (_, unit) in list(next(iter(figures.values())).items())[:MOST_FIGURES]:
        values = {tree: found[name][0] for tree, found in figures.items() if name in found}
        if len(set(values.values())) > 1:
            each = ", ".join(f"{spelled(value)} {unit} on {tree}" for tree, value in values.items())
            yield f"[{name}: {each}]"
