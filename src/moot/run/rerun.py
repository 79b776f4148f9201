"""A finished run's checks and experiments, run again on this machine."""

import tempfile
from collections.abc import Iterator
from pathlib import Path

from moot.errors import InputError, MootError
from moot.evidence.checks import CheckedEvidence, Experiment
from moot.evidence.workbench import Workbench
from moot.panel.experiments import Experiments
from moot.panel.seat_log import SeatLog
from moot.redact.snapshot import Snapshot
from moot.repo import git
from moot.result import AnyResult
from moot.run.store import Run, find
from moot.sandbox.types import CHECK_LIMITS
from moot.settings import load_settings
from moot.text import one_line, plural, shortened


def run_again(
    name: str | Path, result: AnyResult, repo: Path | None, sandbox: str | None
) -> Iterator[str]:
    """Gives a line for each, and then raises if a claim holds on other trees than it did.

    The sandbox is this user's choice, never the run's.
    """
    run = find(name)
    kept = Experiments(run.journal)
    answers = filter(None, (SeatLog(run.journal, seat.seat).accepted for seat in result.seats))
    offered = (check for answer in answers for check in answer.checks if check.status == "verified")
    pieces: dict[object, tuple[Experiment, CheckedEvidence, int]] = {}
    for check in (*offered, *(check.as_evidence() for check in kept.checks)):
        if isinstance(made := check.evidence, Experiment):
            # A seat cites the user's check without its files, and the check ran once.
            cited = (c for c in kept.checks if c.command == made.command and not made.files)
            made = made.model_copy(update={"files": next((c.files for c in cited), made.files)})
            pieces[made.script, made.shows] = made, check, max(t.runs for t in check.measured)
    if not pieces:
        yield "This run has no check or experiment to run again."
        return
    mode = load_settings(None, {"sandbox": sandbox}).sandbox
    differ = 0
    with tempfile.TemporaryDirectory(prefix="moot-rerun-") as folder:
        bench = Workbench(_snapshot(run, repo), kept.options, Path(folder, "scratch"), mode)
        for experiment, then, runs in pieces.values():
            trial = bench.trial(
                experiment.script, runs, timed=True, limits=CHECK_LIMITS, bare=False
            )
            now = then.model_copy(update={"measured": experiment.measured(trial)})
            same = [t.holds for t in now.measured] == [t.holds for t in then.measured]
            differ += not same
            title = shortened(one_line(experiment.question or experiment.command), 200)
            yield f"{'Same' if same else 'DIFFERENT'}: {title}"
            for tree in (measured.tree for measured in then.measured):
                was, got = then.result_on(tree), now.result_on(tree)
                said = got if got == was else f"{got} (was {was})"
                yield f"  {run.sealed.rivals.get(tree, tree)}: {said}"
    if differ:
        raise MootError(
            f"{differ} of {plural(len(pieces), 'command')} gave another result here. Look for "
            "other dependencies, or work that was not committed when the run began.",
            code="mismatch",
        )


def _snapshot(run: Run, repo: Path | None) -> Snapshot:
    if run.folder and not repo:
        return run.snapshot
    header, root = run.header, repo or git.repository_root(Path.cwd())
    if header.commit and not git.commit_of(root, header.commit):
        raise InputError(
            f"The run was made at commit {header.commit[:12]}, which {root} lacks. "
            "Fetch it, or name the project's checkout with --repo."
        )
    return Snapshot.take(root, at=header.commit, exclude=header.exclude, hide=header.hide)
