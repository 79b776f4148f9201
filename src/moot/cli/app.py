"""Every command, in the order that help lists them."""

from typing import Annotated

import typer

from moot.cli import (
    accept,
    adr,
    apply,
    audition,
    doctor,
    init,
    install,
    mcp,
    protocols,
    relay,
    reopen,
    review,
    runs,
    trust,
)
from moot.cli.repeats import Commands

HELP = """Settle a hard-to-reverse engineering decision before blind judges, on checked evidence
from your repository.

\b
Use        when
pick       the choice is costly to undo, and you doubt the favourite
debate     a trade-off between two options should go on record
council    you will decide, and suspect your own framing
consult    you have a quick "X or Y?", in English or Spanish
arbitrate  the options are open, or facts are in dispute

\b
  moot pick "Redis or Postgres for the job queue?" --leaning Redis
"""

app = typer.Typer(
    cls=Commands,
    help=HELP,
    epilog="Exit codes: 0 finished, 1 failed, 2 bad input, 3 waiting or stopped, and resumable.",
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)


def _print_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        typer.echo(f"moot {version('moot')}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool,
        typer.Option("--version", is_eager=True, callback=_print_version, help="Show the version."),
    ] = False,
) -> None:
    pass


app.command()(protocols.pick)
app.command()(protocols.debate)
app.command()(protocols.council)
app.command()(protocols.consult)
app.command()(protocols.arbitrate)

app.command()(runs.runs)
app.command()(runs.show)
app.command()(runs.resume)
app.command()(runs.verify)
app.command()(runs.export)

app.command(context_settings={"ignore_unknown_options": True})(relay.relay)
app.command()(relay.seats)
app.command(context_settings={"allow_interspersed_args": False})(relay.seat)
app.command()(relay.answer)

app.command()(apply.apply)
app.command()(accept.accept)
app.command()(reopen.reopen)
app.command()(review.review)
app.add_typer(adr.app, name="adr")

app.command()(install.install)
app.command()(mcp.mcp)
app.command()(trust.trust)
app.command()(init.init)
app.command()(doctor.doctor)
app.command()(audition.audition)
