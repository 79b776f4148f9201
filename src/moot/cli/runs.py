"""Commands on stored runs."""

from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from moot.cli import common
from moot.cli.common import Json, Markdown, RunName, Yes, print_json, say, tell, text
from moot.errors import InputError
from moot.text import fold, plural

SHOWN = 20


def runs(
    protocol: Annotated[str | None, text("--protocol", "NAME", "Only this protocol.")] = None,
    status: Annotated[
        str | None, text("--status", "WORD", "Only this status or outcome: waiting, split…")
    ] = None,
    repo: Annotated[str | None, text("--repo", "DIR", "Only runs on this repository.")] = None,
    search: Annotated[
        str | None, text("--search", "TEXT", "Only those whose question or options hold this.")
    ] = None,
    older_than: Annotated[
        float | None, typer.Option(metavar="DAYS", min=0, help="Only those older than this.")
    ] = None,
    limit: Annotated[
        int | None, typer.Option(metavar="N", min=1, help=f"The newest N. A table shows {SHOWN}.")
    ] = None,
    prune: Annotated[bool, typer.Option("--prune", help="Delete the runs that match.")] = False,
    yes: Yes = False,
    as_json: Json = False,
) -> None:
    """List, filter and prune your runs."""
    from moot.run import listing

    filters = (protocol, status, repo, search, older_than)
    given = [fold(str(value)).strip() for value in filters if value is not None]
    if prune and not (given and all(given)):
        raise InputError(
            "--prune needs a filter, and none may be empty. Try --older-than 90, or 0 for all."
        )
    found = listing.runs(
        protocol=protocol, status=status, repo=repo, search=search, older_than=older_than
    )[:limit]
    shown = found if as_json or prune or limit else found[:SHOWN]
    if as_json:
        print_json(shown)
    elif shown:
        say(*listing.table(shown))
    else:
        tell("No runs match." if any(filters) else "No runs yet. To start one: moot pick --help")
    if len(shown) < len(found):
        tell(f"And {len(found) - len(shown)} older. To see them: --limit {len(found)}")
    if prune and found:
        if not yes and not common.interactive():
            raise InputError(f"That would delete {plural(len(found), 'run')}. To do so, add --yes.")
        if yes or common.confirm(f"Delete {plural(len(found), 'run')}?"):
            tell(f"Deleted {plural(listing.prune(found), 'run')}.")


def show(
    run: RunName = "last",
    full: Annotated[bool, typer.Option("--full", help="Every claim, ruling and seat.")] = False,
    as_json: Json = False,
    markdown: Markdown = False,
    html: Annotated[Path | None, text("--html", "FILE", "Write a page that stands alone.")] = None,
    open_page: Annotated[bool, typer.Option("--open", help="Open that page in a browser.")] = False,
) -> None:
    """Show a run's report."""
    import asyncio

    from moot.cli.present import present
    from moot.run import archive

    if as_json + markdown + bool(html or open_page) > 1:
        raise InputError("Choose one of --json, --markdown and --html.")
    if html or open_page:
        _write_page(run, html, open_page)
    else:
        present(asyncio.run(archive.show(run)), as_json=as_json, markdown=markdown, full=full)


def _write_page(run: str, path: Path | None, open_page: bool) -> None:
    import tempfile
    import webbrowser

    from moot.run.archive import html

    page = html(run)
    path = path or Path(tempfile.mkdtemp(prefix="moot-")) / "report.html"
    _write(path, page)
    if open_page and not webbrowser.open(path.resolve().as_uri()):
        tell("No browser could be started. Open the file yourself.")


def _write(path: Path, content: str) -> None:
    from moot.files import write_text

    if str(path) == "-":
        typer.echo(content, nl=False)
        return
    try:
        if path.is_file() and not _replaceable(path):
            raise InputError(f"{path} exists, and moot did not write it. Give another name.")
        if path.is_symlink() or (path.exists() and not path.is_file()):
            path.write_text(content, encoding="utf-8", errors="replace", newline="")
        else:
            write_text(path, content)
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror}.") from error
    # The name must not follow the content into /dev/stdout.
    if path.is_file() and not path.absolute().is_relative_to("/dev"):
        say(str(path))


def _replaceable(path: Path) -> bool:
    from moot.files import home
    from moot.redact.own_output import is_own_output
    from moot.run.store import MAX_BUNDLE_BYTES

    size = path.stat().st_size
    if size > MAX_BUNDLE_BYTES or path.resolve().is_relative_to(home().resolve() / "runs"):
        return False
    return not size or is_own_output(path.read_bytes())


def resume(
    run: RunName = "last",
    budget: common.Budget = None,
    token_limit: common.TokenLimit = None,
    timeout: common.Timeout = None,
    home: common.Home = None,
    yes: Yes = False,
    as_json: Json = False,
    markdown: Markdown = False,
) -> None:
    """Go on with a run, paying for nothing twice."""
    from moot.cli.present import carry_out
    from moot.run import runner

    work = partial(runner.resume, run, budget=budget, token_limit=token_limit, timeout=timeout)
    offer = common.interactive() and not (yes or as_json)
    carry_out(lambda live: work(progress=live), as_json, markdown, offer=offer)


def verify(
    run: RunName = "last",
    rerun: Annotated[
        bool, typer.Option("--rerun", help="Also run its checks and experiments, in the sandbox.")
    ] = False,
    repo: common.Repo = None,
    sandbox: common.Sandbox = None,
    as_json: Json = False,
) -> None:
    """Check a run's evidence and votes again, with no model."""
    import asyncio

    from moot.run import archive
    from moot.run.integrity import NOT_RECOUNTED

    result = asyncio.run(archive.verify(run))
    if rerun:
        from moot.run.rerun import run_again

        for line in run_again(run, result, repo, sandbox):
            (common.tell if as_json else say)(line)
    outcome = f"{result.outcome}: {result.winner}" if result.winner else result.outcome
    seats = plural(len(result.seats), "seat")
    said = f"The replies of {seats} give its result again ({outcome})."
    if NOT_RECOUNTED in result.warnings:
        said = f"Its checksums and evidence hold ({outcome}). {NOT_RECOUNTED.message}"
    common.output(result, [f"Verified run {result.run}. {said}"], as_json)


def export(
    run: RunName = "last",
    output: Annotated[
        Path | None, text("--output", "FILE", "Default: RUN.moot.json. - prints it.", "-o")
    ] = None,
) -> None:
    """Write a run as one file, with secrets masked."""
    from moot.run import archive, store

    _write(output or Path(f"{store.find(run).header.id}.moot.json"), archive.export(run))
