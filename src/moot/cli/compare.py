"""`moot compare`: every candidate takes the same tests."""

from typing import Any

from moot.cli.asking import borrowing
from moot.cli.common import Json, Markdown

_CANDIDATES = ("worktrees", "branches", "patches", "base")


@borrowing("checks", *_CANDIDATES, "carry", "jobs", "sandbox", "exclude", "repo")
def compare(as_json: Json = False, markdown: Markdown = False, **flags: Any) -> None:
    """Give every branch, worktree or patch the same tests. No model is needed."""
    from moot.cli.present import carry_out, finish
    from moot.run import comparing

    result = carry_out(lambda live: comparing.compare(progress=live, **flags))
    finish(result, as_json=as_json, markdown=markdown)
