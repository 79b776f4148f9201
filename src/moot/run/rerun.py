"""A finished run's checks and experiments, run again on this machine."""

import tempfile
from collections.abc import Iterator, Sequence
from contextlib import closing
from functools import cached_property
from pathlib import Path

from moot.compare.types import BASE
from moot.errors import InputError, MootError
from moot.evidence.checks import CheckedEvidence, Experiment
from moot.evidence.measurement import Reruns
from moot.evidence.workbench import Workbench
from moot.panel.experiments import Experiments
from moot.panel.seat_log import SeatLog
from moot.redact.redactor import Redactor
from moot.redact.secrets import MASK
from moot.redact.snapshot import Snapshot
from moot.repo import git
from moot.repo.candidates import from_files
from moot.repo.store import Store
from moot.repo.types import EXECUTABLE, Candidates, File
from moot.result import AnyResult
from moot.run.store import Run, find
from moot.sandbox.true_copies import TrueCopies
from moot.sandbox.types import CHECK_LIMITS, Mode
from moot.settings import load_settings
from moot.text import one_line, plural, shortened


def run_again(
    name: str | Path, result: AnyResult, repo: Path | None, sandbox: str | None
) -> Iterator[str]:
    """Gives a line for each, and then raises if a claim holds on other trees than it did.

    The sandbox is this user's choice, never the run's.
    """
    run = find(name)
    answers = filter(None, (SeatLog(run.journal, seat.seat).accepted for seat in result.seats))
    offered = (check for answer in answers for check in answer.checks if check.status == "verified")
    checks = (check.as_evidence() for check in Experiments(run.journal).checks)
    pieces: dict[object, tuple[Experiment, CheckedEvidence]] = {}
    for check in (*offered, *checks):
        if isinstance(made := check.evidence, Experiment):
            pieces[made.script, made.shows] = made, check
    if not pieces:
        yield "This run has no check or experiment to run again."
        return
    mode, differ, unrun = load_settings(None, {"sandbox": sandbox}).sandbox, 0, 0
    with tempfile.TemporaryDirectory(prefix="moot-rerun-") as folder:
        again = _Again(run, repo, Path(folder), mode)
        for experiment, then in pieces.values():
            title = shortened(one_line(experiment.question or experiment.command), 200)
            if (trial := again.trial(experiment, then)) is None:
                unrun += 1
                yield f"NOT RUN, since a secret in it or in a candidate is masked: {title}"
                continue
            now = then.model_copy(update={"measured": experiment.measured(trial)})
            same = _holding(now) == _holding(then)
            differ += not same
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
    if unrun:
        raise MootError(
            f"{plural(unrun, 'check')} could not be run as given. Verify the run itself, on the "
            "machine that made it.",
            code="incomplete",
        )


def _holding(check: CheckedEvidence) -> set[str]:
    return {measured.tree for measured in check.measured if measured.holds}


class _Again:
    """A user's check runs in true copies, and a seat's experiment in a seat's."""

    def __init__(self, run: Run, repo: Path | None, folder: Path, mode: Mode) -> None:
        self._run, self._repo, self._folder, self._mode = run, repo, folder, mode
        self._kept = Experiments(run.journal)
        self._is_here = bool(run.folder and not repo)
        self._ran: dict[str, Reruns | None] = {}

    def trial(self, experiment: Experiment, then: CheckedEvidence) -> Reruns | None:
        for given, check in zip(self._kept.execution.checks, self._kept.checks, strict=False):
            # A seat cites the user's check as it was shown: redacted, and without its files.
            is_cited = experiment.command.strip() == check.command.strip()
            if is_cited and experiment.files in ((), check.files):
                if given not in self._ran:
                    files = [File(f.path, f.text.encode(), EXECUTABLE) for f in check.files]
                    self._ran[given] = self._check(given, files)
                return self._ran[given]
        runs, trees = max(t.runs for t in then.measured), [t.tree for t in then.measured]
        return self._bench.trial(
            experiment.script, runs, timed=True, limits=CHECK_LIMITS, bare=False, trees=trees
        )

    def _check(self, command: str, files: Sequence[File]) -> Reruns | None:
        """None if all that is left of the command, or of a candidate, is masked."""
        rebuilt = () if self._is_here and self._run.candidates else self._kept.options
        texts = [command.encode(), *(file.data or b"" for one in rebuilt for file in one.files)]
        if any(MASK.encode() in text for text in texts):
            return None
        (store, found), exclude = self._trees, self._run.header.exclude
        # A bundle is someone else's, and does not choose which of this user's secrets to admit.
        carry, checks = (self._kept.execution.carry, [command]) if self._run.folder else ((), [])
        copies = TrueCopies(store, found, self._folder, self._mode, exclude, carry, checks)
        redactor = Redactor(self._root, found, store, exclude, is_blind=False)
        outputs = {}
        trees = {option.name: option.tree for option in found.options} | {BASE: found.base}
        with closing(copies):
            for name, tree in trees.items():
                laid = tree.model_copy(update={"id": store.with_files(tree.id, files)})
                with copies.of(laid) as copy:
                    output = copy.run(command)
                outputs[name] = (output.model_copy(update={"text": redactor.output(output.text)}),)
        return Reruns(outputs=outputs)

    @cached_property
    def _root(self) -> Path:
        header = self._run.header
        if self._is_here and header.root:
            return Path(header.root)
        root = self._repo or git.repository_root(Path.cwd())
        if header.commit and not git.commit_of(root, header.commit):
            raise InputError(
                f"The run was made at commit {header.commit[:12]}, which {root} lacks. "
                "Fetch it, or name the project's checkout with --repo."
            )
        return root

    @cached_property
    def _trees(self) -> tuple[Store, Candidates]:
        if self._is_here and self._run.candidates:
            return self._run.trees, self._run.candidates
        files = {option.name: option.files for option in self._kept.options}
        return from_files(self._root, self._run.header.commit, files, self._run.sealed.rivals)

    @cached_property
    def _bench(self) -> Workbench:
        run, header = self._run, self._run.header
        if self._is_here:
            return Workbench(run.snapshot, self._kept.options, self._folder, self._mode, run.roots)
        seen = Snapshot.take(self._root, at=header.commit, exclude=header.exclude, hide=header.hide)
        return Workbench(seen, self._kept.options, self._folder, self._mode)
