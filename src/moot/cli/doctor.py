"""`moot doctor`: try the chosen model, and say what it can do or what to fix."""

from typing import TYPE_CHECKING, Annotated

import typer

from moot.cli import common
from moot.cli.common import Json, Repo, print_json, project, say
from moot.text import one_line

if TYPE_CHECKING:
    from moot.settings import Settings
    from moot.setup.doctor import Diagnosis


def doctor(
    model: common.Model = None,
    judge_model: Annotated[
        list[str] | None, typer.Option(metavar="SPEC", help="A judge's model to try as well.")
    ] = None,
    base_url: common.BaseUrl = None,
    api_key_env: common.ApiKeyEnv = None,
    timeout: common.Timeout = None,
    repo: Repo = None,
    as_json: Json = False,
) -> None:
    """Try your model with one small request. Exits 1 if something needs fixing."""
    import asyncio

    flags = {"model": model, "base_url": base_url, "api_key_env": api_key_env}
    _, settings = project(repo, judge_models=judge_model, timeout=timeout, **flags)
    findings = asyncio.run(_examine(settings, aloud=not as_json))
    sound = all(finding.status != "failed" for finding in findings)
    if as_json:
        print_json({"format": 1, "ok": sound, "checks": [f._asdict() for f in findings]})
    if not sound:
        raise typer.Exit(1)


async def _examine(settings: "Settings", *, aloud: bool) -> list["Diagnosis"]:
    from moot.cli.live import Watcher
    from moot.setup.doctor import examine

    findings: list[Diagnosis] = []
    async for finding in examine(settings, Watcher()):
        if aloud:
            gap = [""] if findings and findings[-1].model != finding.model else []
            say(*gap, f"{finding.status:<7}{finding.check:<10}{one_line(finding.message)}")
        findings.append(finding)
    return findings
