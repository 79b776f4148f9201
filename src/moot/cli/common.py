"""Flags and ways of printing that commands share. Results go to standard output, the rest not."""

import json
import os
import sys
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, TextIO

import typer

from moot.text import MAX_INPUT_BYTES, decode_input, printable

if TYPE_CHECKING:
    from moot.brief import Notice
    from moot.settings import Settings


def _said_aloud(context: typer.Context, name: str) -> str:
    """`last` is another repository's run only if this one has none, and then the user is told."""
    if name != "last" or context.resilient_parsing:
        return name
    from moot.run import store

    run = store.find(name)
    if other := store.elsewhere(run):
        tell(f"No run is about this folder. The last is {run.header.id}, about {other}.")
    return run.header.id


RunName = Annotated[
    str,
    typer.Argument(
        metavar="RUN",
        callback=_said_aloud,
        help="A run's ID, the start of one, a bundle, or `last` for this repository's newest.",
    ),
]
Repo = Annotated[
    Path | None,
    typer.Option("--repo", metavar="DIR", help="The repository. Default: the one you are in."),
]
Json = Annotated[bool, typer.Option("--json", help="Print JSON.")]
Yes = Annotated[bool, typer.Option("--yes", "-y", help="Ask nothing.")]
Model = Annotated[
    str | None,
    typer.Option(
        "--model",
        "-m",
        metavar="SPEC",
        help="local (the default), local:HUB_ID, local:PATH, anthropic:NAME, openai:NAME, "
        "google:NAME, openrouter:NAME, ollama:NAME, relay, or NAME with --base-url.",
    ),
]
BaseUrl = Annotated[
    str | None, typer.Option("--base-url", metavar="URL", help="An OpenAI-compatible server.")
]
ApiKeyEnv = Annotated[
    str | None, typer.Option(metavar="NAME", help="The variable that holds the server's key.")
]
Budget = Annotated[
    float | None, typer.Option(metavar="USD", help="Stop, resumably, before spending more.")
]
TokenLimit = Annotated[
    int | None, typer.Option(metavar="N", help="The same for a model with no known price.")
]
Timeout = Annotated[
    float | None, typer.Option(metavar="SECONDS", help="How long one request may take.")
]
Sandbox = Annotated[
    str | None,
    typer.Option(
        metavar="auto|none", help="none runs commands unconfined: for use in a container."
    ),
]


def _move_home(folder: Path | None) -> None:
    if folder:
        os.environ["MOOT_HOME"] = str(folder)


Home = Annotated[
    Path | None, typer.Option(metavar="DIR", callback=_move_home, help="In place of MOOT_HOME.")
]
Markdown = Annotated[
    bool, typer.Option("--markdown", help="Print Markdown, sized for a pull request comment.")
]


def text(flag: str, metavar: str, help: str, *short: str) -> Any:
    return typer.Option(flag, *short, metavar=metavar, help=help)


def say(*lines: str) -> None:
    """Print a result."""
    for line in lines:
        typer.echo(printable(line))


def tell(*lines: str) -> None:
    """Print progress, a warning or an error."""
    for line in lines:
        typer.echo(printable(line), err=True)


def warn(notices: Iterable["Notice"]) -> None:
    tell(*(f"Warning: {notice.message}" for notice in notices))


def print_json(value: object) -> None:
    typer.echo(json.dumps(value, indent=2, default=lambda model: model.model_dump(mode="json")))


def output(value: object, lines: Iterable[str], as_json: bool) -> None:
    """Print a result in the form that was asked for."""
    if as_json:
        print_json(value)
    else:
        say(*lines)


def project(repo: Path | None, **flags: Any) -> tuple[Path, "Settings"]:
    from moot.records.folder import project_root
    from moot.settings import load_settings

    root = project_root(repo)
    return root, load_settings(root, flags)


def interactive() -> bool:
    """Whether there is a person to ask. Gemini CLI gives its model's commands a terminal."""
    streams = (sys.stdin, sys.stdout, sys.stderr)
    return not os.environ.get("GEMINI_CLI") and all(s and s.isatty() for s in streams)


def confirm(question: str, *, default: bool = False) -> bool:
    return typer.confirm(printable(question), default=default, err=True)


def fancy(stream: TextIO) -> bool:
    """Whether to use colour and redraw lines."""
    return stream.isatty() and not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"


def standard_input(what: str) -> str:
    data = sys.stdin.buffer.read(MAX_INPUT_BYTES + 1) if sys.stdin else b""
    return decode_input(data, f"{what} on standard input")
