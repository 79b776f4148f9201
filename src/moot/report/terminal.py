"""The report for a terminal or a pipe: the verdict first, on one screen."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from moot.compare.types import Matrix
from moot.protocols.account import Account, Section
from moot.report import facts
from moot.report.candidates import Field, Room, with_candidates
from moot.report.layout import STYLES, Layout, Line
from moot.report.relay import host_duties
from moot.result import AnyResult
from moot.text import one_line

WIDTH, HEIGHT = 100, 56
_ON_A_SCREEN, _IN_FULL = Room(rows=10, diffs=0), Room(rows=200, diffs=400_000)
_LEAST_WIDTH, _LEAST_HEIGHT = 40, 36


def plain(result: AnyResult, *, full: bool = False) -> str:
    return joined(report(result, full=full))


def joined(lines: Sequence[Line]) -> str:
    return "\n".join("".join(text for text, _ in line) for line in lines)


def coloured(lines: Sequence[Line]) -> str:
    from rich.style import Style

    return "\n".join(
        "".join(Style.parse(style or "none").render(text) for text, style in line) for line in lines
    )


def report(
    result: AnyResult, *, width: int = WIDTH, height: int = HEIGHT, full: bool = False
) -> list[Line]:
    """Quoted code, then the ends of long points, give way until the report fits the height."""
    width = _usable(width)
    if result.waiting:
        return [[(line, "")] for line in host_duties(result).split("\n")]
    if result.status == "planned":
        return list(_plan(result, Layout(width, 0)))
    account = with_candidates(facts.account_of(result), result, _IN_FULL if full else _ON_A_SCREEN)
    if full:
        return list(_verdict(result, account, Layout(width, 12, every=True), full=True))
    for layout in (Layout(width, 2), Layout(width, 0), Layout(width, 0, 3), Layout(width, 0, 2)):
        lines = list(_verdict(result, account, layout, full=False))
        if len(lines) <= max(height - 2, _LEAST_HEIGHT):
            break
    return lines


def matrix_lines(matrix: Matrix, width: int = WIDTH) -> list[Line]:
    """The standings and the tests that differ, for a run that has yet to pay a seat."""
    field = Field(matrix)
    layout = Layout(_usable(width), 0)
    sections = (*field.standings(), *field.grids(_ON_A_SCREEN.rows))
    return [line for s in sections if s.summary for line in _section(s, layout)]


def _usable(width: int) -> int:
    return max(_LEAST_WIDTH, min(width - 1, 120) if width != WIDTH else width)


def _verdict(result: AnyResult, account: Account, layout: Layout, *, full: bool) -> Iterator[Line]:
    whole = replace(layout, most=None)
    for alert in account.alerts:
        yield from whole.wrapped(alert, "bold red", mark="! ")
    yield from whole.wrapped(account.headline, f"bold {STYLES[account.tone]}")
    yield from whole.wrapped(account.rider)
    if result.protocol != "compare":
        yield from whole.wrapped(facts.question(result))
    yield from whole.wrapped(account.reached_by, "dim" if result.has_verdict else "")
    sections = [section for section in account.sections if section.summary or full]
    if full or (result.reason and result.outcome != "declined"):
        sections += facts.brief_sections(result)
    if full:
        sections += [*facts.dossier_section(result), *facts.seats_section(result)]
    is_spaced = not layout.most or bool(result.candidates)
    for section in sections:
        yield from _section(section, whole if section.leads else layout, spaced=is_spaced)
    yield []
    for caveat in facts.caveats(result):
        yield from whole.wrapped(caveat, "yellow", mark="! ")
    if not full:
        for line in _intake(result):
            yield from layout.wrapped(line, "dim")
    yield from whole.wrapped(" · ".join(facts.provenance(result)), "dim")
    for purpose, command in facts.next_steps(result):
        yield [(f"{purpose}: ", ""), (one_line(command), "bold")]
    rest = _the_rest(result, full)
    for line in [rest] if len(rest) <= layout.width else rest.split(" · "):
        yield from whole.wrapped(line, "dim")


def _section(section: Section, layout: Layout, *, spaced: bool = True) -> Iterator[Line]:
    if spaced:
        yield []
    yield from layout.wrapped(section.title, "bold")
    yield from layout.block(section.block)


def _intake(result: AnyResult) -> Iterator[str]:
    say = facts.speaker(result)
    if result.removed:
        yield say("Sealed from the seats: {}", ", ".join(f"“{p}”" for p in result.removed))
    if result.reworded:
        yield say("The clerk reworded the brief: --full shows how.")
    if result.folder:
        yield f"Files: {result.folder}/"


def _the_rest(result: AnyResult, full: bool) -> str:
    if not result.has_verdict:
        return ""
    say, choose = facts.speaker(result), "" if result.winner else " --choose OPTION"
    record = say("To record it: {}", f"moot accept {result.run}{choose}")
    if result.record:
        record = say("On record: {}", f"{result.record.path} ({result.record.status})")
    how = "--open" if result.candidates else "--full"
    rest = say("For all of it: {}", f"moot show {result.run} {how}")
    if not result.seats:
        return rest
    return record if full and not result.record else f"{record} · {rest}"


def _plan(result: AnyResult, layout: Layout) -> Iterator[Line]:
    yield from layout.wrapped(f"Dry run of {result.protocol}. No model was asked.", "bold")
    yield from layout.wrapped(result.brief.question)
    if result.reason:
        yield from layout.wrapped(f"It would not run: {result.reason}", "bold yellow")
    for section in (*facts.brief_sections(result), *facts.dossier_section(result)):
        yield from _section(section, layout)
    yield []
    if result.plan:
        yield from layout.wrapped(f"Seats: {', '.join(result.plan.seats)}")
    yield from layout.wrapped(facts.estimate(result))
    for caveat in facts.caveats(result):
        yield from layout.wrapped(caveat, "yellow", mark="! ")
