"""`moot adr`: list the decision records, and check that their reasons still hold."""

from typing import Annotated, Literal

import typer

from moot.cli.common import Json, Repo, Sandbox, output, print_json, project, say, text, warn

app = typer.Typer(help="List decision records, and check their premises.", no_args_is_help=True)

Run = Annotated[bool, typer.Option("--run", help="Also repeat the records' experiments.")]


@app.command("list")
def list_records(repo: Repo = None, as_json: Json = False) -> None:
    """Show each record's number, status, title and choice."""
    from moot.records.folder import load_records
    from moot.records.lines import listed, rows

    root, settings = project(repo)
    records, notices = load_records(root, settings.records)
    warn(notices)
    output(rows(records), listed(records), as_json)


@app.command()
def check(
    run: Run = False,
    sandbox: Sandbox = None,
    since: Annotated[
        str | None, text("--since", "REF", "Report only what went wrong since HEAD left REF.")
    ] = None,
    form: Annotated[
        Literal["text", "github", "markdown"],
        typer.Option("--format", help="github annotates the lines; markdown suits a comment."),
    ] = "text",
    tracked: Annotated[
        bool,
        typer.Option("--tracked", envvar="PRE_COMMIT", help="Leave out what git does not track."),
    ] = False,
    repo: Repo = None,
    as_json: Json = False,
) -> None:
    """Check each record's premises against today's code. Exits 1 if any is stale or unchecked."""
    from moot.records import lines
    from moot.records.check import check_records
    from moot.repo.git import repository_root

    root, settings = project(repo, sandbox=sandbox)
    checked = check_records(
        root,
        settings.records,
        exclude=settings.exclude,
        since=since,
        tracked_only=tracked,
        sandbox=settings.sandbox if run else None,
    )
    warn(checked.warnings)
    if as_json:
        print_json({"format": 1, **checked.model_dump(mode="json")})
    elif form == "github":
        below = root.relative_to(repository_root(root).resolve()).parts
        say(*lines.annotations(checked, "".join(f"{part}/" for part in below)))
    else:
        say(*(lines.comment if form == "markdown" else lines.check_report)(checked))
    if not checked.passed:
        raise typer.Exit(1)


@app.command("for")
def bearing_on(
    paths: Annotated[list[str], typer.Argument(metavar="PATH...", help="Files or folders.")],
    repo: Repo = None,
    as_json: Json = False,
) -> None:
    """Show the decisions that rest on a file, before you change it."""
    from moot.records.by_path import records_for
    from moot.records.lines import bearing_report

    found = records_for(*paths, repo=repo)
    output(found, bearing_report(found), as_json)


@app.command()
def reaffirm(
    record: Annotated[
        str | None, typer.Argument(help="A record's path, name or number. Default: all stale ones.")
    ] = None,
    run: Run = False,
    sandbox: Sandbox = None,
    repo: Repo = None,
    as_json: Json = False,
) -> None:
    """Keep a stale decision, and take today's code as its premise."""
    from moot.records.changes import apply
    from moot.records.check import plan_reaffirm
    from moot.records.lines import reaffirm_report

    root, settings = project(repo, sandbox=sandbox)
    changes, was = plan_reaffirm(
        root,
        record,
        settings.records,
        exclude=settings.exclude,
        sandbox=settings.sandbox if run else None,
    )
    apply(root, changes)
    warn(was.warnings)
    fields = {"reaffirmed": was.stale, "problems": was.problems, "warnings": was.warnings}
    output({"format": 1, **fields}, reaffirm_report(was), as_json)
    if was.problems:
        raise typer.Exit(1)
