"""A run that is the compare stage alone. It takes no model, dossier or words from the user."""

import asyncio
import shlex
from collections.abc import Sequence
from pathlib import Path
from typing import Literal

from moot.brief import WHICH_CHANGE, Brief, Option
from moot.errors import InputError
from moot.panel.experiments import Execution, Experiments
from moot.panel.journal import Journal
from moot.protocols.registry import COMPARE, procedure
from moot.redact.diffs import redacted
from moot.redact.sealing import Sealer
from moot.redact.snapshot import Snapshot
from moot.result import AnyResult
from moot.run import repo_root
from moot.run.compare_step import commands_of
from moot.run.prepare import Setup, running
from moot.run.progress import Progress
from moot.run.rivals import Rivals, listed
from moot.run.runner import launch
from moot.run.store import Run, Sealed, new_header
from moot.settings import load_settings


async def compare(
    *,
    checks: Sequence[str] = (),
    worktrees: bool = False,
    branches: Sequence[str | Path] = (),
    patches: Sequence[str | Path] = (),
    base: str | None = None,
    carry: Sequence[str] = (),
    jobs: int | None = None,
    sandbox: Literal["auto", "none"] | None = None,
    exclude: Sequence[str] = (),
    repo: str | Path | None = None,
    progress: Progress | None = None,
) -> AnyResult:
    """Give every candidate the same tests. The result's `matrix` has what became of each."""
    setup = Setup(checks=checks, worktrees=worktrees, branches=branches, patches=patches, base=base)
    setup |= Setup(carry=carry, jobs=jobs, sandbox=sandbox, repo=repo)
    run = await asyncio.to_thread(prepare_comparison, setup, listed(exclude))
    return await launch(run, {}, progress=progress)


def prepare_comparison(setup: Setup, exclude: Sequence[str] = ()) -> Run:
    known = procedure(COMPARE)
    root = repo_root.root_for(setup.get("repo"), known)
    if not (root and setup.get("checks")):
        raise InputError(_no_check(root), code="no-check")
    if not any(setup.get(flag) for flag in ("worktrees", "branches", "patches")):
        raise InputError("Name the candidates with --worktrees, --branch or --patch.")
    settings = load_settings(root, {"sandbox": setup.get("sandbox")})
    checks = commands_of(setup["checks"], root, confined=settings.sandbox != "none")
    execution = Execution(sandbox=settings.sandbox, checks=checks, **running(setup))
    rivals = Rivals.read(root, setup)
    assert rivals.found
    options = tuple(Option(name=name) for name in rivals.typed)
    draft = Brief[known.terms](question=WHICH_CHANGE, options=options, terms=known.terms())  # type: ignore[name-defined]
    exclude = (*settings.exclude, *exclude)
    hide = tuple(path for file in rivals.patches for path in repo_root.relative(root, file))
    snapshot = Snapshot.take(rivals.root, at=rivals.at, exclude=exclude, hide=hide, pinned=())
    notices = (*rivals.notices(), *execution.notices(may_run=False))
    fields = {"protocol": COMPARE, "seed": 0, "exclude": exclude, "hide": hide, "notices": notices}
    header = new_header(draft, settings, root, snapshot, **fields)
    run = Run(header, Sealed(rivals=rivals.typed, code=dict(rivals.flags)), Journal())
    run.snapshot, run.trees, run.candidates = snapshot, rivals.found.store, rivals.found.candidates
    sealer = Sealer((), "", snapshot.state.aliases)
    shown = [redacted(c, run.trees, snapshot, sealer).option for c in run.candidates.options]
    Experiments.begin(run.journal, execution, shown)
    return run


def _no_check(root: Path | None) -> str:
    from moot.compare.runners import likely_command

    if not root:
        return "This folder is no repository. Name one with --repo."
    if likely := likely_command(root):
        return f"Nothing was run. This project's tests probably need: --check {shlex.quote(likely)}"
    return "Nothing was run. Give the command that runs this project's tests: --check COMMAND"
