"""The flags that all five protocols take, and how a run is started from them."""

import inspect
import sys
from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import Annotated, Any

import typer

from moot.cli import common
from moot.cli.common import Json, Markdown, Repo, Yes, text
from moot.errors import InputError

Command = Callable[..., None]


def _flags(
    question: Annotated[
        str,
        typer.Argument(
            metavar="QUESTION | -",
            help="The question, which may hold the options. With -, text from standard input.",
            show_default=False,
        ),
    ] = "",
    options: Annotated[
        list[str] | None, text("--option", '"NAME: TEXT"', "An option. Repeat it.", "-o")
    ] = None,
    feature: Annotated[
        str | None, text("--feature", "TEXT|@FILE", "The whole task, and what is planned next.")
    ] = None,
    constraints: Annotated[
        list[str] | None, text("--constraint", "TEXT", "A hard requirement. Repeat it.")
    ] = None,
    leaning: Annotated[
        str | None, text("--leaning", "OPTION", "What you favour. No seat is told.")
    ] = None,
    brief: Annotated[
        Path | None, text("--brief", "FILE", "All of this from TOML, Markdown or a draft record.")
    ] = None,
    repo: Repo = None,
    at: Annotated[str | None, text("--at", "COMMIT", "Read the code as of this commit.")] = None,
    files: Annotated[
        list[str] | None, text("--file", "PATH", "A file that every seat must see. Repeat it.")
    ] = None,
    exhibits: Annotated[
        list[Path] | None, text("--exhibit", "FILE", "Evidence from outside the repository.")
    ] = None,
    exclude: Annotated[
        list[str] | None, text("--exclude", "GLOB", "Files that no seat may see.")
    ] = None,
    branches: Annotated[
        list[str] | None,
        text("--branch", "REF|DIR|GLOB", "A branch or worktree as an option. Repeat it."),
    ] = None,
    worktrees: Annotated[
        bool | None, typer.Option("--worktrees", help="Every other worktree, as an option.")
    ] = None,
    patches: Annotated[
        list[str] | None, text("--patch", "FILE", "A diff as an option. Repeat it.")
    ] = None,
    base: Annotated[
        str | None, text("--base", "REF", "What they would be merged into. Default: your branch.")
    ] = None,
    checks: Annotated[
        list[str] | None,
        text("--check", "COMMAND", "Your test command, run on each option."),
    ] = None,
    carry: Annotated[
        list[str] | None, text("--carry", "GLOB", "A secret or excluded file that a check needs.")
    ] = None,
    jobs: Annotated[
        int | None, text("--jobs", "N", "Commands at once. Default: one for each core.")
    ] = None,
    experiments: Annotated[
        bool | None,
        typer.Option("--experiments/--no-experiments", help="Let seats run code, in a sandbox."),
    ] = None,
    sandbox: common.Sandbox = None,
    model: common.Model = None,
    judge_models: Annotated[
        list[str] | None, text("--judge-model", "SPEC", "A model for the judges. Repeat to mix.")
    ] = None,
    base_url: common.BaseUrl = None,
    api_key_env: common.ApiKeyEnv = None,
    budget: common.Budget = None,
    token_limit: common.TokenLimit = None,
    timeout: common.Timeout = None,
    tier: Annotated[
        str | None, text("--tier", "SIZE", "The dossier: small, medium, standard or large.")
    ] = None,
    tools: Annotated[
        bool | None, typer.Option("--tools/--no-tools", help="Let seats read and search the code.")
    ] = None,
    slots: Annotated[int | None, text("--slots", "N", "Requests at once. Default: 8.")] = None,
    seed: Annotated[int | None, text("--seed", "N", "Fixes the options' shuffle.")] = None,
    clerk: Annotated[
        bool | None, typer.Option("--clerk/--no-clerk", help="Have a seat neutralise the wording.")
    ] = None,
    force: Annotated[
        bool, typer.Option("--force", help="Run even if the decision looks too cheap or unfit.")
    ] = False,
    yes: Yes = False,
    dry_run: Annotated[
        bool,
        typer.Option("--dry-run", help="Show the brief, dossier, seats and cost only."),
    ] = False,
    as_json: Json = False,
    markdown: Markdown = False,
) -> None:
    """Only the signature is used. Each name is also a keyword of the Python functions."""


def _rubric(criteria: list[str] | None) -> dict[str, object]:
    rubric: dict[str, object] = {}
    for given in criteria or ():
        name, _, rest = given.partition("=")
        number, _, description = rest.partition(":")
        try:
            weight = float(number)
        except ValueError:
            raise InputError(f"--criterion {given!r} has no weight. Write NAME=WEIGHT.") from None
        described = {"weight": weight, "description": description.strip()}
        rubric[name.strip()] = described if description.strip() else weight
    return rubric


def _with_flags(command: Command, flags: list[inspect.Parameter]) -> Command:
    command.__signature__ = inspect.Signature(flags)  # type: ignore[attr-defined]
    command.__annotations__ = {flag.name: flag.annotation for flag in flags}
    return command


def protocol(own_flags: Command) -> Command:
    """Make a command from a function whose signature has a protocol's own flags."""
    shared = list(inspect.signature(_flags).parameters.values())
    own = inspect.signature(own_flags).parameters

    @wraps(own_flags)
    def command(**values: Any) -> None:
        # A switch that is not given leaves the settings in force.
        terms = {name: given for name in own if (given := values.pop(name)) is not False}
        rubric = _rubric(terms.pop("criteria", None))
        _start(own_flags.__name__, terms | {"rubric": rubric}, **values)

    after_brief = [parameter.name for parameter in shared].index("brief") + 1
    return _with_flags(command, [*shared[:after_brief], *own.values(), *shared[after_brief:]])


def borrowing(*names: str) -> Callable[[Command], Command]:
    """Give a command some of the protocols' flags. Those that were given reach its `**flags`."""

    def decorate(function: Command) -> Command:
        @wraps(function)
        def command(**values: Any) -> None:
            function(**{k: v for k, v in values.items() if v is not None or k not in names})

        *own, _ = inspect.signature(function).parameters.values()
        shared = inspect.signature(_flags).parameters
        return _with_flags(command, [*own, *(shared[name] for name in names)])

    return decorate


def _start(
    name: str,
    terms: dict[str, Any],
    *,
    question: str,
    yes: bool,
    as_json: bool,
    markdown: bool,
    **flags: Any,
) -> None:
    from moot.cli.present import carry_out
    from moot.run.arguments import decide

    arguments: Any = {key: value for key, value in flags.items() if value is not None}
    given_by = {"options", "brief", "branches", "worktrees", "patches"}
    nothing_given = not (question or arguments.keys() & given_by)
    if question == "-" or (nothing_given and sys.stdin and not sys.stdin.isatty()):
        question = common.standard_input("The text")
    may_ask = common.interactive() and not (yes or as_json)
    while True:
        try:
            carry_out(
                lambda live: decide(name, question, arguments | {"progress": live}, **terms),
                as_json,
                markdown,
                offer=may_ask,
                ask_cost=may_ask and "budget" not in arguments,
                ask_notes=may_ask,
            )
        except InputError as error:
            if error.code != "too-few-options" or not may_ask or nothing_given:
                raise
            common.tell(error.message)
            given = typer.prompt("Another option (Name: description)", err=True)
            arguments["options"] = [*arguments.get("options", ()), given]
