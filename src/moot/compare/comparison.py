"""The whole stage: every check on every tree, to a matrix that can be shown to anyone."""

from collections.abc import Callable, Sequence
from pathlib import Path
from threading import Event
from typing import NamedTuple

from moot.compare.commands import Commands, Watch
from moot.compare.installed import Installed
from moot.compare.matrix import Sheet
from moot.compare.reasons import reason
from moot.compare.rules import standings
from moot.compare.types import BASE, Matrix, Row
from moot.errors import InputError
from moot.repo.store import Store
from moot.repo.types import Candidates
from moot.sandbox.true_copies import TrueCopies
from moot.sandbox.types import Output
from moot.text import ends, one_line, shortened, some

Redact = Callable[[str], str]
_NOT_RUN = (126, 127)
_MOST_WITH_MESSAGES = 300
_KEPT_CHARACTERS = 12_000


class Checked(NamedTuple):
    """What a check printed on each tree, as by hand, and whose files of tests each one `edited`."""

    command: str
    outputs: dict[str, Output]
    edited: dict[str, tuple[str, ...]]


class Compared(NamedTuple):
    """`lacks` are the files that were kept out of the copies."""

    matrix: Matrix
    checks: list[Checked]
    lacks: list[str]


def compare(
    checks: Sequence[str],
    candidates: Candidates,
    store: Store,
    copies: TrueCopies,
    *,
    folder: Path,
    jobs: int,
    redact: Redact,
    watch: Watch,
    cancel: Event,
) -> Compared:
    """A command whose result is in `folder` is not run again."""
    names = [option.name for option in candidates.options]
    installed = Installed(store, copies, candidates.base)
    with Commands(copies, folder, jobs, watch, cancel, installed.has_native) as commands:
        sheets = [Sheet(n, c, candidates, store, commands, installed) for n, c in enumerate(checks)]
        redact("")  # Its first call reads the repository, which it can do while the tests run.
        trees = (candidates.base, *(option.tree for option in candidates.options))
        lacks = sorted({path for tree in trees for path in copies.lacks(tree)})
        for said in filter(None, map(_why_nothing_ran, sheets)):
            withheld = f" The copy lacks {some(lacks)}: --carry GLOB admits a file." * bool(lacks)
            raise InputError(redact(said) + withheld, code="nothing-ran")
        rows = [row for sheet in sheets for row in sheet.rows()]
        repeated = True
        while repeated:
            deciding = standings(rows, names).deciding
            repeated = sum(sheet.repeat(deciding) for sheet in sheets) > 0

    rows = _redacted(rows, redact)
    found = standings(rows, names)
    matrix = Matrix(
        tests=tuple(rows),
        out=found.out,
        groups=found.groups,
        winner=found.winner,
        reasons={name: reason(name, standing) for name, standing in found.of.items()},
        all_fail=found.all_fail,
        red={name: tuple(r.id for r in s.red) for name, s in found.of.items() if s.red},
    )
    return Compared(matrix, [_checked(sheet, names, redact) for sheet in sheets], lacks)


def _checked(sheet: Sheet, names: Sequence[str], redact: Redact) -> Checked:
    def shown(output: Output) -> Output:
        return output.model_copy(update={"text": ends(redact(output.text), _KEPT_CHARACTERS)})

    outputs = {name: shown(results.ran.output) for name, results in sheet.own.items()}
    edited = {name: tuple(map(redact, paths)) for name in names if (paths := sheet.edited(name))}
    return Checked(redact(sheet.command), outputs, edited)


def _why_nothing_ran(sheet: Sheet) -> str:
    runs = [results.ran for results in sheet.own.values()]
    base = sheet.own[BASE].ran
    errors = (error.message for ran in (base, *runs) for error in ran.report.errors.values())
    said = shortened(one_line(next(errors, base.output.text[-300:])), 300).rstrip(".")
    if all(ran.output.exit_code in _NOT_RUN for ran in runs):
        return f"The check did not start ({said}). Correct --check, or install what it needs."
    started = any(ran.report.runners for ran in runs)
    if started and not any(ran.report.tests or ran.output.stopped for ran in runs):
        return f"The check found no test on any tree ({said}). Run it by hand to see why."
    return ""


def _redacted(rows: Sequence[Row], redact: Redact) -> list[Row]:
    """The rows that tell trees apart come first. A test's ID can hold its parameters."""
    rows = sorted(rows, key=lambda row: (not row.differs, row.check, row.by != BASE, row.id))
    ids = list({one for row in rows for one in (row.id, row.moved_from)})
    safe = dict(zip(ids, redact("\n".join(map(one_line, ids))).split("\n"), strict=True))
    explained = {id(row) for row in [row for row in rows if row.messages][:_MOST_WITH_MESSAGES]}

    def redacted(row: Row) -> Row:
        if not (row.messages or row.moved_from) and safe[row.id] == row.id:
            return row
        messages = {n: redact(text) for n, text in row.messages.items() if id(row) in explained}
        changes = {"id": safe[row.id], "moved_from": safe[row.moved_from], "messages": messages}
        return row.model_copy(update=changes)

    return list(map(redacted, rows))
