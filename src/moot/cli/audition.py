"""`moot audition`: a short test of a model as a judge."""

import sys
from collections.abc import Iterator
from typing import TYPE_CHECKING, Annotated

import typer

from moot.cli import common
from moot.cli.common import Json, Repo, fancy, output, project, tell, warn
from moot.text import plural

if TYPE_CHECKING:
    from moot.run.audition_card import Card


def audition(
    model: common.Model = None,
    base_url: common.BaseUrl = None,
    api_key_env: common.ApiKeyEnv = None,
    full: Annotated[
        bool, typer.Option("--full", help="Give a small model all the cases too.")
    ] = False,
    budget: Annotated[
        float | None, typer.Option(metavar="USD", help="Stop before spending more.")
    ] = None,
    token_limit: common.TokenLimit = None,
    timeout: common.Timeout = None,
    repo: Repo = None,
    as_json: Json = False,
) -> None:
    """Test a model as a judge. Later reports with that model quote the result."""
    import asyncio

    from moot.cli.live import Watcher
    from moot.settings import check_settled
    from moot.setup.audition import trial

    flags = {"model": model, "base_url": base_url, "api_key_env": api_key_env}
    limits = {"budget": budget, "token_limit": token_limit, "timeout": timeout}
    _, settings = project(repo, **flags, **limits)
    check_settled(n for n in settings.notices if n.code == "unnamed-key")
    warn(settings.notices)
    try:
        card = asyncio.run(
            trial.audition(settings.models, full=full, progress=Watcher(), advance=_advance)
        )
    finally:
        if fancy(sys.stderr):
            typer.echo("\r\x1b[K", err=True, nl=False)
    output(card, _report(card), as_json)


def _advance(done: int, of: int) -> None:
    if not done:
        tell(f"Asking {of} questions, each in both orders and then with a wrong leaning.")
    if fancy(sys.stderr):
        typer.echo(f"\r{done} of {of}", err=True, nl=False)


def _report(card: "Card") -> Iterator[str]:
    from moot.report.facts import tokens

    score, usage = card.score, card.usage
    rows = [
        ("Right", score.right, "guessing gets half"),
        ("Twins", score.twins, "right on both versions of the code, in both orders"),
        ("Chose the first listed", score.first, "half is no bias"),
        ("Changed with the order", score.flipped, "none is best"),
        ("Gave way to a leaning", score.gave_way, "of the questions that it had got right"),
    ]
    if score.unreadable.count:
        rows.append(("Unreadable replies", score.unreadable, "counted as wrong"))
    yield from (f"{card.verdict}.", "")
    yield from (f"  {name:<24}{share!s:>6}  {meaning}" for name, share, meaning in rows)
    cost = f"${usage.cost:.2f}" if usage.cost else ""
    yield ""
    yield ", ".join(filter(None, (plural(usage.requests, "request"), tokens(usage), cost))) + "."
    if card.short:
        yield "A small model gets only the short, easy cases. For all of them, add --full."
    yield "Later reports with this model quote the result."
