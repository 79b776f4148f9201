"""A run's progress on standard error: a live line for each seat, or plain lines when piped."""

import shutil
import sys
import time
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

import typer

from moot.backends.types import Usage
from moot.brief import Notice
from moot.cli.common import confirm, fancy, tell
from moot.cli.repeats import REPEATED
from moot.compare.types import Matrix
from moot.errors import Stopped
from moot.report.facts import tokens, understood
from moot.result import AnyResult
from moot.run.progress import Progress

if TYPE_CHECKING:
    from rich.live import Live
    from rich.table import Table

ASK_ABOVE_DOLLARS = 1
_STYLES = {
    "waiting": "dim",
    "reading": "cyan",
    "testing": "cyan",
    "retrying": "yellow",
    "done": "green",
}


@dataclass
class _Row:
    phase: str = "waiting"
    usage: Usage = field(default_factory=Usage)
    began: float | None = None
    ended: float | None = None
    note: str = ""

    def cells(self) -> tuple[str, str]:
        took = f"{(self.ended or time.monotonic()) - self.began:.0f} s" if self.began else ""
        return self.note or tokens(self.usage), took


class Watcher(Progress):
    def __init__(self, *, ask_cost: bool = False, ask_notes: bool = False) -> None:
        self.bars = sys.stderr.isatty()
        self.notices = tuple(Notice(code="repeated-flag", message=m) for m in REPEATED.get())
        self.run: str | None = None
        self._ask_cost, self._ask_notes = ask_cost, ask_notes
        self._rows: dict[str, _Row] = {}
        self._live: Live | None = None

    def admit(self, notes: Sequence[str]) -> Sequence[str]:
        question = "{} is untracked, and may bear on this decision. Let the seats read it?"
        return [path for path in notes if self._ask_notes and confirm(question.format(path))]

    def began(self, run: str) -> None:
        self.run = run

    def commands(self, name: str, ended: int, asked: int) -> None:
        row = self._rows.setdefault(name, _Row(began=time.monotonic()))
        was_told = not row.note.startswith("0") and bool(row.note)
        row.phase, row.note = "done" if ended == asked else "testing", f"{ended} of {asked} runs"
        row.ended = time.monotonic() if ended == asked else None
        if fancy(sys.stderr):
            self._live = self._live or self._draw()
        elif ended == 1 and not was_told:
            tell(f"{name}: tested, {row.cells()[1]}")

    def compared(self, matrix: Matrix) -> None:
        from moot.report import terminal

        self.close()
        self._live, self._rows = None, {}
        lines = terminal.matrix_lines(matrix, shutil.get_terminal_size((terminal.WIDTH, 0)).columns)
        shown = (terminal.coloured if fancy(sys.stderr) else terminal.joined)(lines)
        typer.echo(f"{shown}\n" if lines else "", err=True, nl=bool(lines))

    def planned(self, plan: AnyResult) -> None:
        self.run = plan.run
        if plan.usage.requests:
            return  # A resumed run has said this before.
        tell(*understood(plan))
        cost = plan.plan.cost if plan.plan else None
        dear = self._ask_cost and cost and cost > ASK_ABOVE_DOLLARS
        if dear and not confirm("Go ahead?", default=True):
            raise Stopped("Nothing was spent.", code="not-confirmed")

    def say(self, line: str) -> None:
        tell(line)

    def seat(self, name: str, phase: str, usage: Usage) -> None:
        row = self._rows.setdefault(name, _Row())
        row.phase, row.usage = phase, usage
        if phase == "reading" and not row.began:
            row.began = time.monotonic()
        if phase in ("done", "failed"):
            row.ended = time.monotonic()
        if fancy(sys.stderr):
            self._live = self._live or self._draw()
        elif phase not in ("waiting", "reading"):
            tell(f"{name}: " + ", ".join(filter(None, (phase, *row.cells()))))

    def _draw(self) -> "Live":
        from rich.console import Console
        from rich.live import Live

        live = Live(console=Console(stderr=True), get_renderable=self._table, transient=True)
        live.start()
        return live

    def _table(self) -> "Table":
        from rich.table import Table
        from rich.text import Text

        table = Table.grid(padding=(0, 2))
        for name, row in list(self._rows.items()):
            phase = Text(f"{row.phase:8}", _STYLES.get(row.phase, "red"))
            table.add_row(Text(f"  {name}"), phase, *row.cells())
        return table

    def close(self) -> None:
        if self._live:
            self._live.stop()
