"""The report as a pull request comment: the verdict first, and the rest folded."""

import re
import textwrap
from collections.abc import Iterable, Iterator, Sequence
from statistics import mean

from moot.evidence.checks import CheckedEvidence
from moot.markup import Writer, blocks, code_block, code_span, document, escape
from moot.patterns import lazy
from moot.protocols.account import (
    Account,
    Block,
    Diffs,
    Grid,
    Marks,
    Measurements,
    Point,
    Points,
    Prose,
    Section,
    Standings,
    Table,
    place_of,
)
from moot.report import facts, grid
from moot.report.candidates import Room, with_candidates
from moot.result import AnyResult
from moot.text import ends, one_line, plural, shortened

MOST_BYTES = 40_000
"""GitHub refuses a comment of more than 65,536 characters."""

_MOST_CHARACTERS, _MOST_LINES, _MOST_SCRIPT = 1_500, 12, 4_000
_KEPT_FOR_NOTES = 500

# A piece has no bar or backtick of its own, so as code it ends neither a table cell nor itself.
_PIECES = lazy(r"`([^`|\\<]+)`|([^\s`|\\<>()\[\]“”\"]*[^\s`|\\<>()\[\]“”\".,;!?])")
# GitHub links these after it has read the Markdown, so a backslash cannot stop it. Code can.
_LIVE = lazy(r"@|#\d|://|www\.|GH-\d|:[\w+-]+:|\b(?=[a-f]*\d)[\da-f]{7,40}\b", re.I)


def comment(result: AnyResult) -> str:
    """Any run, finished or not. What does not fit is left out whole, and the comment says so."""
    is_planned = result.status == "planned"
    account = _planned(result) if is_planned else facts.account_of(result, for_asker=False)
    account = with_candidates(account, result, Room(rows=25, diffs=24_000))
    summary = [section for section in account.sections if section.summary]
    diffs = [(s.title, s.block) for s in account.sections if isinstance(s.block, Diffs)]
    rest = [s for s in account.sections if not s.summary and not isinstance(s.block, Diffs)]
    given = [*facts.brief_sections(result), *facts.dossier_section(result)]
    if is_planned:
        summary, given = given, []
    room = _Room(MOST_BYTES // 2)
    head, foot, say = _head(result, account, room), _foot(result), facts.speaker(result)
    room.left = MOST_BYTES - _KEPT_FOR_NOTES - len((head + foot).encode())
    shown = room.take(_section(section) for section in summary if not section.leads)
    changes = [_folded(title, room.take(_diffs(block))) for title, block in diffs]
    quoted = room.take(_quotes(summary))
    setting = room.take(map(_section, [*given, *facts.seats_section(result)]))
    record = room.take(map(_section, rest))
    return document(
        head,
        *shown,
        *changes,
        _folded(say("The quoted code"), quoted),
        _folded(say("The full record"), record),
        _folded(say("The brief, the dossier and the seats"), setting),
        f"_Left out to fit a comment: {plural(room.refused, 'part')}._" if room.refused else "",
        foot,
    )


class _Room:
    def __init__(self, size: int) -> None:
        self.left, self.refused = size, 0

    def take(self, parts: Iterable[str]) -> list[str]:
        taken = []
        for part in parts:
            if (size := len(part.encode()) + 2) > self.left:
                self.refused += 1
            else:
                self.left -= size
                taken.append(part)
        return taken


def inert(text: str, most: int = _MOST_CHARACTERS) -> str:
    """One line of Markdown in which nothing is markup, a mention, a reference or a link."""
    line, made, done = shortened(one_line(text), most), "", 0
    for piece in _PIECES.finditer(line):
        code = piece[1] or (piece[2] if _LIVE.search(piece[2]) else "")
        if code.strip():
            # Two spans that touched would read as one longer fence.
            made += _words(line[done : piece.start()]) or (" " if made else "")
            made += code_span(code)
            done = piece.end()
    return made + _words(line[done:])


def _words(text: str) -> str:
    if not text.strip():
        return text
    # A lone dollar sign could pair with one in another piece, as mathematics.
    escaped = escape(text).replace("$", r"\$") if text.count("$") == 1 else escape(text)
    before, after = " " if text.startswith(" ") else "", " " if text.endswith(" ") else ""
    return before + escaped + after


class _CommentWriter(Writer):
    def text(self, words: str) -> str:
        return inert(words)


_out = _CommentWriter()


def _planned(result: AnyResult) -> Account:
    return Account(
        headline=f"Dry run of {result.protocol}. No model was asked.",
        tone="plain",
        reached_by=facts.estimate(result),
        alerts=(f"It would not run: {result.reason}",) if result.reason else (),
    )


def _head(result: AnyResult, account: Account, room: _Room) -> str:
    return blocks(
        f"## {inert(account.headline, 400)}",
        inert(account.rider),
        _callout("WARNING", account.alerts),
        f"**{facts.speaker(result)('Question')}:** {inert(facts.question(result))}",
        inert(account.reached_by),
        *room.take(_section(section) for section in account.sections if section.leads),
        *(f"{purpose}: {code_span(command)}" for purpose, command in facts.next_steps(result)),
        _callout("NOTE", facts.caveats(result)),
    )


def _callout(kind: str, said: Sequence[str]) -> str:
    room = _Room(MOST_BYTES // 5)
    lines = room.take(f"> {'- ' if len(said) > 1 else ''}{inert(line)}" for line in said)
    more = [f"> - And {room.refused} more."] if room.refused else []
    return "\n".join([f"> [!{kind}]", *lines, *more]) if said else ""


def _foot(result: AnyResult) -> str:
    said = [inert(fact, 200) for fact in facts.provenance(result)]
    if result.run and result.status == "finished":
        command = code_span(f"moot show {result.run} --open")
        said.append(facts.speaker(result)("for all of it: {}", command))
    elif result.run:
        said.append(f"to go on: {code_span(f'moot resume {result.run}')}")
    return f"<sub>moot {' · '.join(said)}</sub>"


def _folded(title: str, parts: Sequence[str]) -> str:
    opening = f"<details>\n<summary>{title}</summary>"
    return blocks(opening, *parts, "</details>") if parts else ""


def _section(section: Section) -> str:
    return f"### {inert(section.title)}\n\n{_block(section.block)}"


def _block(block: Block) -> str:
    match block:
        case Points():
            return _list(block.points)
        case Prose():
            return blocks(*map(inert, block.text.split("\n")))
        case Table():
            return _out.table(block.columns, block.rows)
        case Marks():
            return _marks(block)
        case Measurements():
            return _measurements(block)
        case Standings():
            return _standings(block)
        case Grid():
            return _grid(block)
        case Diffs():
            return blocks(*_diffs(block))
    return "\n\n".join(
        f"#### {inert(f'{voice.speaker} · {voice.stance}')}\n\n{_list(voice.points)}"
        for voice in block.voices
    )


def _list(points: Sequence[Point]) -> str:
    lines = []
    for point in points:
        label, text = inert(point.label), inert(point.text)
        lines.append(f"- **{label}** · {text}" if label and text else f"- {label or text}")
        lines += [
            f"  - {_cited(check)}" for check in {place_of(c): c for c in point.checks}.values()
        ]
        lines += [f"  - {inert(note)}" for note in point.notes]
    return "\n".join(lines)


def _cited(check: CheckedEvidence) -> str:
    place = code_span(shortened(place_of(check), 200))
    if check.status == "failed":
        return f"{place} **{check.label}**: {inert(check.note)}".lstrip()
    return f"{place} ({check.label})"


def _measurements(block: Measurements) -> str:
    said = [
        Point(
            text=place_of(c),
            notes=tuple(f"{at}: {got}".lstrip(": ") for at, got in block.results(c).items()),
        )
        for c in block.checks
    ]
    ran = [code_block(ends(check.shown, _MOST_SCRIPT)) for check in block.checks]
    return f"{_list(said)}\n\n{_folded('The scripts and their output', ran)}"


def _standings(block: Standings) -> str:
    rows = (
        (letter, ", ".join(f"{name} {size}" for name, size in e.sizes.items()), e.label, e.text)
        for letter, entrants in block.groups.items()
        for e in entrants
    )
    first = int(not block.lettered)
    return _out.table(
        ("Column", "Candidate", "Result", "Why")[first:], (row[first:] for row in rows)
    )


def _grid(block: Grid) -> str:
    heads, file, rows = grid.headings(block.columns), grid.shared_file(block), []
    for row in block.rows:
        test = f"`{shortened(row.test.removeprefix(file), 120)}` {grid.whose(row)}"
        test += f" and {len(row.alike):,} more like it" if row.alike else ""
        failures = list(grid.failures(row, heads).items())[:3]
        why = " ".join(f"{', '.join(at)}: `{shortened(text, 100)}`" for text, at in failures)
        rows.append((test, *(grid.SIGNS[cell.status][0] for cell in row.cells), why))
    more = f" And {plural(len(block.more), 'more test')}." if block.more else ""
    table = _out.table((file or "Test", *heads, "Message"), rows)
    return blocks(table, f"{inert(grid.legend(block))}.{more}")


def _diffs(block: Diffs) -> Iterator[str]:
    yield inert(block.legend)
    for diff in block.diffs:
        files = (
            blocks(code_span(at), hunks and code_block(hunks, "diff"))
            for at, hunks in diff.files.items()
        )
        yield blocks(f"**{inert(diff.name)}** · {inert(diff.note)}", *files)


def _marks(marks: Marks) -> str:
    rows = [
        (
            f"{criterion.name} ({criterion.weight:g})",
            *(_spread([*given.get(criterion.name, {}).values()]) for given in marks.marks.values()),
        )
        for criterion in marks.criteria
    ]
    totals = " | ".join(f"**{marks.totals[option]:.0f}**" for option in marks.marks)
    table = _out.table(("Criterion (weight)", *marks.marks), rows)
    return (
        f"{table}\n| **Total of 100** | {totals} |\n\n"
        "Mean marks of 10, with the lowest and the highest where they differ."
    )


def _spread(given: Sequence[int]) -> str:
    if not given:
        return "–"
    spread = f" ({min(given)}–{max(given)})" if min(given) < max(given) else ""
    return f"{mean(given):.1f}{spread}"


def _quotes(sections: Sequence[Section]) -> Iterator[str]:
    checks = (check for section in sections for point in section.points for check in point.checks)
    for check in {c.place: c for c in checks if c.text and c.status != "failed"}.values():
        lines = [shortened(line, 200) for line in textwrap.dedent(check.text).split("\n")]
        code = "\n".join([*lines[:_MOST_LINES], "…"] if lines[_MOST_LINES:] else lines)
        yield blocks(_cited(check), code_block(code))
