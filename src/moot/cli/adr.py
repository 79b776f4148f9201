"""`moot adr`: list the decision records, and check that their reasons still hold."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

if TYPE_CHECKING:
    from collections.abc import Iterable

    from moot.brief import Notice
    from moot.settings import Settings

app = typer.Typer(help="List decision records, and check their premises.", no_args_is_help=True)

Repo = Annotated[
    Path | None,
    typer.Option("--repo", metavar="DIR", help="The repository. Default: the one you are in."),
]
Json = Annotated[bool, typer.Option("--json", help="Print JSON.")]


@app.command("list")
def list_records(repo: Repo = None, as_json: Json = False) -> None:
    """Show each record's number, status, title and choice."""
    from moot.records.folder import load_records
    from moot.records.lines import listed, rows

    root, settings = _project(repo)
    records, notices = load_records(root, settings.records)
    _warn(notices)
    if as_json:
        _print_json(rows(records))
    else:
        _print(listed(records))


@app.command()
def check(repo: Repo = None, as_json: Json = False) -> None:
    """Check each record's premises against today's code. Exits 1 if any is stale."""
    from moot.records.check import check_records
    from moot.records.lines import check_report

    root, settings = _project(repo)
    checked = check_records(root, settings.records, exclude=settings.exclude)
    _warn(checked.warnings)
    if as_json:
        _print_json({"format": 1, **checked.model_dump(mode="json")})
    else:
        _print(check_report(checked))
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
    _warn(was.warnings)
    if as_json:
        fields = was.model_dump(mode="json")
        _print_json({"format": 1, "reaffirmed": fields["stale"], "warnings": fields["warnings"]})
    else:
        _print(reaffirm_report(was))


def _project(repo: Path | None) -> tuple[Path, "Settings"]:
    from moot.errors import InputError
    from moot.evidence.git import repository_root
    from moot.settings import load_settings

    if repo and not repo.is_dir():
        raise InputError(f"There is no folder {repo}. Give --repo the project's folder.")
    root = repo or repository_root(Path.cwd())
    return root, load_settings(root)


def _print(lines: "Iterable[str]", *, err: bool = False) -> None:
    from moot.text import printable

    for line in lines:
        typer.echo(printable(line), err=err)


def _warn(notices: "Iterable[Notice]") -> None:
    _print((f"Warning: {notice.message}" for notice in notices), err=True)


def _print_json(value: object) -> None:
    import json

    typer.echo(json.dumps(value, indent=2))
