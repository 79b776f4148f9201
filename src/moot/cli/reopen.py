"""`moot reopen`: argue a decision again, and show what changed."""

from functools import partial
from typing import Annotated, Any

import typer

from moot.cli.asking import borrowing
from moot.cli.common import Json, Markdown, Yes, interactive, text

MODEL_FLAGS = (
    *("model", "judge_models", "base_url", "api_key_env", "budget", "token_limit", "timeout"),
    *("tier", "tools", "slots"),
)
_ADDED = (
    *("options", "constraints", "exhibits", "branches", "worktrees", "patches", "base"),
    *("checks", "carry", "jobs"),
)


@borrowing(*_ADDED, "experiments", "sandbox", "repo", "at", "exclude", *MODEL_FLAGS, "dry_run")
def reopen(
    record: Annotated[
        str, typer.Argument(metavar="RECORD | RUN", help="A record's path or number, or a run.")
    ],
    facts: Annotated[list[str] | None, text("--fact", "TEXT", "A new fact. Repeat it.")] = None,
    drop: Annotated[list[str] | None, text("--drop", "OPTION", "Leave an option out.")] = None,
    yes: Yes = False,
    as_json: Json = False,
    markdown: Markdown = False,
    **flags: Any,
) -> None:
    """Argue a question again, with a new fact, constraint or option, and show what changed."""
    from moot.cli.present import carry_out
    from moot.decisions import reopen as api

    may_ask = interactive() and not (yes or as_json)
    work = partial(api.reopen, record, facts=facts or (), drop=drop or (), **flags)
    ask_cost = may_ask and "budget" not in flags
    carry_out(lambda live: work(progress=live), as_json, markdown, offer=may_ask, ask_cost=ask_cost)
