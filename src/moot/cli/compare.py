"""`moot compare`: every candidate takes the same tests."""

from typing import Any

from moot.cli.asking import borrowing
from moot.cli.common import Json, Markdown

_CANDIDATES = ("worktrees", "branches", "patches", "base")


@borrowing("checks", *_CANDIDATES, "carry", "jobs", "sandbox", "exclude", "repo")
def compare(as_json: Json = False, markdown: Markdown = False, **flags: Any) -> None:
    """Give every branch, worktree or patch the same tests. No model is needed."""
    from moot.cli.present import carry_out
    from moot.run import comparing

    carry_out(lambda live: comparing.compare(progress=live, **flags), as_json, markdown)
