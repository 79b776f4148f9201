"""An account's blocks as lines of styled text, wrapped to a width."""

import textwrap
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from statistics import mean

from moot.evidence.checks import CheckedEvidence, failed
from moot.protocols.account import (
    Block,
    Diffs,
    Grid,
    GridRow,
    Marks,
    Measurements,
    Point,
    Points,
    Prose,
    Standings,
    Table,
    Tone,
    Voices,
    citations,
    place_of,
)
from moot.report.grid import SIGNS, failures, headings, legend, shared_file, whose
from moot.text import one_line, plural, printable, shortened

Line = list[tuple[str, str]]
"""Pieces of text, each with a Rich style. Text is never read as markup."""

STYLES: dict[Tone, str] = {"plain": "bold", "good": "green", "bad": "red", "doubt": "yellow"}
_DIFF_STYLES = {"+": "green", "-": "red", "@": "cyan"}


@dataclass(frozen=True)
class Layout:
    """`quoted` is the lines of code under a citation, and `most` the lines of one point.

    Only a point's first citation is quoted, unless `every` one is asked for.
    """

    width: int
    quoted: int
    most: int | None = None
    every: bool = False

    def wrapped(self, text: str, style: str = "", indent: str = "", mark: str = "") -> list[Line]:
        lines = textwrap.wrap(
            one_line(text),
            self.width,
            initial_indent=indent + mark,
            subsequent_indent=indent + " " * len(mark),
            max_lines=self.most,
            placeholder=" …",
            break_on_hyphens=False,
        )
        return [[(line, style)] for line in lines]

    def block(self, block: Block) -> Iterator[Line]:
        match block:
            case Points():
                for point in block.points:
                    yield from self._point(point, "  ")
            case Prose():
                for paragraph in block.text.split("\n"):
                    yield from Layout(self.width, 0).wrapped(paragraph, indent="  ")
            case Table():
                yield from self._table(block.columns, block.rows)
            case Marks():
                yield from self._marks(block)
            case Measurements():
                yield from self._measurements(block)
            case Standings():
                yield from self._standings(block)
            case Grid():
                yield from self._grid(block)
            case Diffs():
                yield from self._diffs(block)
            case Voices():
                for voice in block.voices:
                    yield from self.wrapped(f"{voice.speaker}: {voice.stance}", "bold", "  ")
                    for point in voice.points:
                        yield from self._point(point, "    ")

    def _point(self, point: Point, indent: str) -> Iterator[Line]:
        label = f"[{one_line(point.label)}]" if point.label else ""
        lines = self.wrapped(f"{label} {point.text}", indent=indent, mark="- ")
        if label and lines:
            before, found, after = lines[0][0][0].partition(label)
            lines[0] = [(before, ""), (found, STYLES[point.tone]), (after, "")]
        yield from lines
        if self.every:
            for check in point.checks:
                yield from self._checks([check], indent + "  ")
        elif point.checks:
            yield from self._checks(point.checks, indent + "  ")
        for note in point.notes:
            yield from self.wrapped(note, "dim", indent + "  ")

    def _checks(self, checks: Sequence[CheckedEvidence], indent: str) -> Iterator[Line]:
        if checks[0].status == "verified":
            code = textwrap.dedent(printable(checks[0].text).expandtabs(4)).splitlines()
            code = code if self.every else [line for line in code if line.strip()]
            for number, line in enumerate(code[: self.quoted], 1):
                more = " …" if number == self.quoted < len(code) else ""
                shown = shortened(line + more, self.width - len(indent) - 2)
                yield [(f"{indent}│ ", "dim"), (shown, "cyan")]
        said = "; ".join(citations(checks, _place))
        yield from self.wrapped(said, "red" if failed(checks) else "dim", indent)

    def _table(self, columns: Sequence[str], rows: Sequence[Sequence[str]]) -> Iterator[Line]:
        cells = [[one_line(cell) for cell in row] for row in (columns, *rows)]
        widths = [max(1, *map(len, column)) for column in zip(*cells, strict=True)]
        while sum(widths) + 2 * len(widths) > self.width and max(widths) > 8:
            widths[widths.index(max(widths))] -= 1
        for number, row in enumerate(cells):
            folded = [textwrap.wrap(cell, width) for cell, width in zip(row, widths, strict=True)]
            for at in range(max(map(len, folded))):
                parts = ("".join(lines[at : at + 1]) for lines in folded)
                text = "  " + "  ".join(map(str.ljust, parts, widths))
                yield [(text.rstrip(), "" if number else "dim")]

    def _measurements(self, block: Measurements) -> Iterator[Line]:
        for check in block.checks:
            doubt = " (the same without the repository's files)" * check.detached
            yield from self.wrapped(place_of(check) + doubt, indent="  ", mark="- ")
            for trees, result in block.results(check).items():
                yield from self.wrapped(f"{trees}: {result}" if trees else result, "cyan", "    ")
            for line in printable(check.shown).expandtabs(4).split("\n") if self.every else ():
                yield [("    │ ", "dim"), (line, "")]

    def _standings(self, block: Standings) -> Iterator[Line]:
        for letter, entrants in block.groups.items():
            for entrant in entrants:
                names = ", ".join(f"{name} {size}".strip() for name, size in entrant.sizes.items())
                label = entrant.label and f"[{entrant.label}] "
                mark = f"{letter} " if block.lettered else "- "
                first, *rest = Layout(self.width, 0).wrapped(label + names, "bold", "  ", mark)
                before, found, after = first[0][0].partition(label or mark)
                yield [(before, "bold"), (found, STYLES[entrant.tone]), (after, "bold")]
                yield from rest
                yield from self.wrapped(entrant.text, indent="    ")

    def _grid(self, grid: Grid) -> Iterator[Line]:
        """The signs come first, so that a test's name has the rest of the line, and may wrap."""
        heads = headings(grid.columns)
        gap = " " * (1 if heads[12:] else 2)
        margin = "  " + "".join(head + gap for head in heads)
        if len(margin) > self.width - 24:
            gap, margin = "", f"  {''.join(heads)} "
        beside = Layout(max(self.width - len(margin), 12), 0)
        file = shared_file(grid)
        yield [(shortened(margin + one_line(file), self.width).rstrip(), "dim")]
        for row in grid.rows:
            signs: Line = [("  ", "")]
            for head, cell in zip(heads, row.cells, strict=True):
                sign, tone, _ = SIGNS[cell.status]
                signs += [(sign.center(len(head)), "dim" if tone == "plain" else STYLES[tone])]
                signs += [(gap, "")]
            first, *rest = beside.wrapped(f"{row.test.removeprefix(file)} {whose(row)}") or [[]]
            yield [*signs, ("" if gap else " ", ""), *first]
            if row.alike:
                rest += beside.wrapped(f"and {len(row.alike):,} more like it", "dim")
            yield from ([(" " * len(margin), ""), *line] for line in rest)
            yield from self._messages(row, heads)
        if grid.more:
            yield from self.wrapped(f"And {plural(len(grid.more), 'more test')}.", "dim", "  ")
        yield from Layout(self.width, 0).wrapped(legend(grid), "dim", "  ")

    def _messages(self, row: GridRow, heads: Sequence[str]) -> Iterator[Line]:
        for text, at in list(failures(row, heads).items())[: None if self.every else 3]:
            said = f"      {', '.join(at)}: {text}"
            yield [(said if self.every else shortened(said, self.width), "dim")]

    def _diffs(self, block: Diffs) -> Iterator[Line]:
        yield from self.wrapped(block.legend, "dim", "  ")
        for diff in block.diffs:
            yield from self.wrapped(f"{diff.name}: {diff.note}", "bold", "  ")
            for path, hunks in diff.files.items():
                yield from self.wrapped(path, "underline", "    ")
                for line in printable(hunks).expandtabs(4).split("\n"):
                    yield [(f"    {line}", _DIFF_STYLES.get(line[:1], ""))]

    def _marks(self, marks: Marks) -> Iterator[Line]:
        names = [criterion.name for criterion in marks.criteria]
        rows = [
            (option, f"{marks.totals[option]:.0f}", *(_mean(given.get(name, {})) for name in names))
            for option, given in marks.marks.items()
        ]
        yield from self._table(("", "total", *names), rows)


def _place(check: CheckedEvidence) -> str:
    return place_of(check) + f" ({check.note})" * (check.status == "failed")


def _mean(by_seat: dict[str, int]) -> str:
    return f"{mean(by_seat.values()):.1f}" if by_seat else "–"
