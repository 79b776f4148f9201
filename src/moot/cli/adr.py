"""`moot adr`: list the decision records, and check that their reasons still hold."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from moot.cli.common import Json, Repo, print_json, say, warn

if TYPE_CHECKING:
    from moot.settings import Settings

app = typer.Typer(help="List decision records, and check their premises.", no_args_is_help=True)


@app.command("list")
def list_records(repo: Repo = None, as_json: Json = False) -> None:
    """Show each record's number, status, title and choice."""
    from moot.records.folder import load_records
    from moot.records.lines import listed, rows

    root, settings = _project(repo)
    records, notices = load_records(root, settings.records)
    warn(notices)
    if as_json:
        print_json(rows(records))
    else:
        say(*listed(records))


@app.command()
def check(repo: Repo = None, as_json: Json = False) -> None:
    """Check each record's premises against today's code. Exits 1 if any is stale."""
    from moot.records.check import check_records
    from moot.records.lines import check_report

    root, settings = _project(repo)
    checked = check_records(root, settings.records, exclude=settings.exclude)
    warn(checked.warnings)
    if as_json:
        print_json({"format": 1, **checked.model_dump(mode="json")})
    else:
        say(*check_report(checked))
    if checked.stale:
        raise typer.Exit(1)


@app.command()
def reaffirm(
    record: Annotated[
        str | None, typer.Argument(help="A record's path, name or number. Default: all stale ones.")
    ] = None,
    repo: Repo = None,
    as_json: Json = False,
) -> None:
    """Keep a stale decision, and take today's code as its premise."""
    from moot.records.changes import apply
    from moot.records.check import plan_reaffirm
    from moot.records.lines import reaffirm_report

    root, settings = _project(repo)
    changes, was = plan_reaffirm(root, record, settings.records, exclude=settings.exclude)
    apply(root, changes)
    warn(was.warnings)
    if as_json:
        fields = was.model_dump(mode="json")
        print_json({"format": 1, "reaffirmed": fields["stale"], "warnings": fields["warnings"]})
    else:
        say(*reaffirm_report(was))


def _project(repo: Path | None) -> tuple[Path, "Settings"]:
    from moot.records.folder import project_root
    from moot.settings import load_settings

    root = project_root(repo)
    return root, load_settings(root)
