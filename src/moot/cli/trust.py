"""`moot trust`: let a repository's own settings choose models, spend money and run commands."""

import json
from typing import Annotated

import typer

from moot.cli.common import Repo, Yes, confirm, interactive, say
from moot.errors import InputError


def trust(
    repo: Repo = None,
    yes: Yes = False,
    revoke: Annotated[bool, typer.Option("--revoke", help="Withdraw the trust.")] = False,
) -> None:
    """Allow the model and commands in a repository's moot.toml."""
    from moot import settings
    from moot.records.folder import project_root

    root = project_root(repo)
    if revoke:
        settings.distrust(root)
        say(f"{root} is not trusted.")
        return
    asked = settings.needing_trust(root)
    if not asked:
        say(f"Nothing in {root / settings.REPOSITORY_FILE} needs trust.")
        return
    say(f"{root / settings.REPOSITORY_FILE} asks for:")
    say(*(f"  {key} = {json.dumps(value)}" for key, value in asked.items()))
    if not (yes or settings.is_trusted(root)):
        if not interactive():
            raise InputError("Nothing was trusted. To allow these settings: moot trust --yes")
        if not confirm("They decide where your code is sent, and what is run. Allow them?"):
            raise typer.Exit(1)
    settings.trust(root, asked)
    say("Trusted, until any of these changes.")
