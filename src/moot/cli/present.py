"""Carrying a run out in front of the user, and printing what came of it."""

import shutil
import sys
from collections.abc import Callable, Coroutine
from contextlib import closing
from typing import Any, NoReturn

import typer

from moot.cli.common import confirm, fancy, print_json, say, tell
from moot.cli.live import Watcher
from moot.errors import Stopped
from moot.report import terminal
from moot.result import AnyResult
from moot.run import archive
from moot.run.loop import run_loop


def carry_out(
    work: Callable[[Watcher], Coroutine[Any, Any, AnyResult]],
    as_json: bool,
    markdown: bool = False,
    *,
    offer: bool = False,
    ask_cost: bool = False,
    ask_notes: bool = False,
) -> NoReturn:
    """Print the result, and exit with its code. After Ctrl-C, the result is the stopped run."""
    with closing(Watcher(ask_cost=ask_cost, ask_notes=ask_notes)) as watcher:
        try:
            result = run_loop(work(watcher))
        except KeyboardInterrupt:
            if not watcher.run:
                raise Stopped("Interrupted before the first seat.", code="interrupted") from None
            result = run_loop(archive.show(watcher.run))
    if as_json or not result.error:
        present(result, as_json=as_json, markdown=markdown)
    if result.error:
        tell(f"moot: {result.error.message}")
    if offer:
        _offer_to_accept(result)
    raise typer.Exit(result.exit_code)


def present(
    result: AnyResult, *, as_json: bool = False, markdown: bool = False, full: bool = False
) -> None:
    if as_json:
        print_json(result)
    elif markdown:
        from moot.report.markdown import comment

        say(comment(result))
    elif sys.stdout.isatty():
        width, height = shutil.get_terminal_size()
        lines = terminal.report(result, width=width, height=height, full=full)
        typer.echo("\n" + (terminal.coloured if fancy(sys.stdout) else terminal.joined)(lines))
    else:
        say(terminal.plain(result, full=full))


def _offer_to_accept(result: AnyResult) -> None:
    from moot.cli.accept import accept
    from moot.decisions.recording import settled

    verdict = settled(result)
    if result.run and verdict and confirm(f"\nAccept {verdict}, and write the record?"):
        accept(result.run)
