"""Every command, in the order that help lists them."""

from importlib import import_module
from typing import Annotated, Any

import typer

from moot.cli.repeats import Commands

HELP = """Settle a hard-to-reverse engineering decision before blind judges, on checked evidence
from your repository.

\b
Use        when
compare    several branches or worktrees do one task, and tests may tell them apart
pick       the choice is costly to undo, and you doubt the favourite
debate     a trade-off between two options should go on record
council    you will decide, and suspect your own framing
consult    you have a quick "X or Y?", in English or Spanish
arbitrate  the options are open, or facts are in dispute

\b
  moot compare --worktrees --check "pytest -q"
  moot pick "Redis or Postgres for the job queue?" --leaning Redis
"""

_EXIT_CODES = "Exit codes: 0 finished, 1 failed, 2 bad input, 3 waiting or stopped, and resumable."

_MODULES = {
    **{name: name for name in ("compare", "apply")},
    **dict.fromkeys(("pick", "debate", "council", "consult", "arbitrate"), "protocols"),
    **dict.fromkeys(("runs", "show", "resume", "verify", "export"), "runs"),
    **dict.fromkeys(("relay", "seats", "seat", "answer"), "relay"),
    **{name: name for name in ("accept", "reopen", "review", "adr")},
    **{name: name for name in ("install", "mcp", "trust", "init", "doctor", "audition")},
}
"""The module in `moot.cli` that has a function, or a group of commands, of each name."""
_PARSING: dict[str, dict[str, Any]] = {
    "relay": {"ignore_unknown_options": True},
    "seat": {"allow_interspersed_args": False},
}


def _print_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        typer.echo(f"moot {version('moot')}")
        raise typer.Exit


def _options(
    version: Annotated[
        bool,
        typer.Option("--version", is_eager=True, callback=_print_version, help="Show the version."),
    ] = False,
) -> None:
    pass


def app_for(command: str = "") -> typer.Typer:
    """With that command alone if there is one, since each takes time to import and build."""
    app = typer.Typer(
        cls=Commands,
        callback=_options,
        help=HELP,
        epilog=_EXIT_CODES,
        rich_markup_mode=None,
        pretty_exceptions_enable=False,
        context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
    )
    for name in [command] if command in _MODULES else _MODULES:
        module = import_module(f"moot.cli.{_MODULES[name]}")
        if hasattr(module, "app"):
            app.add_typer(module.app, name=name)
        else:
            app.command(name, context_settings=_PARSING.get(name))(getattr(module, name))
    return app
