"""The stage before any seat: the user's checks, on every candidate and on the base."""

import asyncio
import os
import re
import shutil
from collections.abc import Sequence
from contextlib import closing
from pathlib import Path
from threading import Event

from moot.brief import Notice
from moot.errors import InputError
from moot.evidence.checks.experiment import unfit
from moot.evidence.measurement import Script
from moot.panel.experiments import CHECKS, MATRIX, CheckResult, Experiments
from moot.patterns import lazy
from moot.protocols.registry import COMPARE
from moot.repo.git import enclosing
from moot.run.progress import Progress
from moot.run.rivals import listed, typed_matrix
from moot.run.store import Run
from moot.text import some

MOST_CHECKS = 12
_KEPT = "commands"
_SCRIPT = lazy(r"""[^\s"'=;&|()<>:]{1,250}\.(?:py|sh|m?js|ts|rb)(?![^\s"';&|)])""")


def commands_of(given: Sequence[str], root: Path | None, *, confined: bool) -> tuple[str, ...]:
    """The --check flags. With no sandbox, a path of the checkout would lead to the checkout."""
    commands = list(dict.fromkeys(listed(given)))
    if len(commands) > MOST_CHECKS:
        raise InputError(f"A run takes up to {MOST_CHECKS} checks. Join some with &&.")
    for fault in filter(None, (unfit(Script(command=command)) for command in commands)):
        raise InputError(f"--check: {fault}")
    if not root:
        return tuple(commands)
    for word in _SCRIPT.findall(" ".join(commands)) if confined else ():
        place = Path(os.path.normpath(root / word))
        if os.path.lexists(place) and not place.is_relative_to(enclosing(root) or root):
            raise InputError(
                f"The check names {word}, which is outside the repository, so the sandbox lacks "
                "it. Put it in the repository: it need not be committed."
            )
    return tuple(c if re.search(r"\bcd\b", c) else c.replace(f"{root}/", "./") for c in commands)


async def run_checks(run: Run, progress: Progress) -> None:
    if MATRIX in run.journal or not Experiments(run.journal).execution.checks:
        return
    progress.began(run.header.id)
    cancel = Event()
    running = asyncio.ensure_future(asyncio.to_thread(_compare, run, progress, cancel))
    try:
        await asyncio.shield(running)
    except asyncio.CancelledError:
        cancel.set()
        await asyncio.gather(running, return_exceptions=True)
        raise


def _compare(run: Run, progress: Progress, cancel: Event) -> None:
    from moot.compare.comparison import compare
    from moot.sandbox.true_copies import TrueCopies

    assert run.folder and run.candidates
    execution = Experiments(run.journal).execution
    candidates, typed = run.candidates, run.sealed.rivals
    kept, earlier = run.folder / _KEPT, run.sealed.earlier
    if earlier and (theirs := run.folder.parent / earlier.run / _KEPT).is_dir():
        shutil.copytree(theirs, kept, dirs_exist_ok=True)
    scratch, mode = run.folder / "scratch", execution.sandbox
    chosen = run.header.exclude, execution.carry, execution.checks
    copies = TrueCopies(run.trees, candidates, scratch, mode, *chosen)
    with closing(copies):
        found = compare(
            execution.checks,
            candidates,
            run.trees,
            copies,
            folder=kept,
            jobs=execution.jobs or (1 if mode == "none" else _cores()),
            redact=run.redactor.output,
            watch=lambda name, ended, asked: progress.commands(typed.get(name, name), ended, asked),
            cancel=cancel,
        )
    if found.lacks:
        message = f"The checks ran without {some(found.lacks)}. If they need one: --carry GLOB"
        run.warn(Notice(code="not-carried", message=message))
        run.save("run", run.header)
    checks = (CheckResult(**check._asdict()).model_dump(mode="json") for check in found.checks)
    run.journal.put(CHECKS, list(checks))
    run.journal.put(MATRIX, found.matrix.model_dump(mode="json"), paid=True)
    # Only a comparison is taken further without running its tests again.
    if run.header.protocol != COMPARE:
        shutil.rmtree(kept, ignore_errors=True)
        progress.compared(typed_matrix(found.matrix, typed))


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
