"""`moot apply`: the winner's change goes into the user's repository."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Annotated

import typer

from moot.cli.common import Json, Yes, confirm, interactive, print_json, say, tell, text

if TYPE_CHECKING:
    from moot.decisions.apply import Applied

MOST_LISTED = 30


def apply(
    run: Annotated[
        str, typer.Argument(metavar="RUN", help="A run's ID, or `last` for this repository's.")
    ],
    choose: Annotated[
        str | None, text("--choose", "OPTION", "A candidate. Default: the winner.")
    ] = None,
    to: Annotated[
        str | None, text("--to", "BRANCH", "Commit it on a new branch, and change no file.")
    ] = None,
    yes: Yes = False,
    as_json: Json = False,
) -> None:
    """Put the winner's change into your working tree, or onto a new branch."""
    from moot.decisions import apply as api

    asks = interactive() and not (yes or as_json)
    if asks and (planned := api.apply(run, choose=choose, to=to, dry_run=True)).changes:
        tell(*_files(planned))
        if not confirm(f"Apply {planned.option} to {_place(planned)}?", default=True):
            raise typer.Abort
    applied = api.apply(run, choose=choose, to=to)
    if as_json:
        print_json(applied)
    elif applied.changes:
        after = f"To go there: git switch {to}" if to else "Nothing is staged or committed."
        say(
            f"Applied {applied.option} to {_place(applied)}.",
            *(() if asks else _files(applied)),
            after,
        )
    else:
        say(f"{applied.checkout} has the change of {applied.option} already.")


def _place(applied: "Applied") -> str:
    return f"the new branch {applied.branch}" if applied.branch else applied.checkout


def _files(applied: "Applied") -> Iterator[str]:
    for change in applied.changes[:MOST_LISTED]:
        yield f"  {change.status:8} {' → '.join(change.paths)} (+{change.added} −{change.removed})"
    if more := len(applied.changes[MOST_LISTED:]):
        yield f"  and {more:,} more"
