"""What a run executed, kept in its journal so that a replay executes nothing.

execution               what the user allowed: `Execution`
code-options            the options that exist as code
check/N                 the user's own check, on each tree
matrix                  each test of those checks, on each tree
experiment/DIGEST       a script that was given as evidence, run again
tried/SEAT/DIGEST       every script that a seat ran or gave, with what it printed
"""

import hashlib
import json
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from typing import Literal

from moot.brief import Frozen, Notice
from moot.compare.types import BASE, Matrix
from moot.errors import InputError, MootError
from moot.evidence.checks import CheckedEvidence, Experiment
from moot.evidence.checks.experiment import RUNS
from moot.evidence.measurement import Reruns, Script
from moot.evidence.workbench import Workbench
from moot.panel.journal import Journal
from moot.redact.code_options import CodeOption
from moot.redact.secrets import mask
from moot.sandbox.types import CHECK_LIMITS, Output
from moot.text import one_line, shortened

EXECUTION, CODE_OPTIONS, MATRIX = "execution", "code-options", "matrix"
_NOT_RUN = (126, 127)


class UserCheck(Script):
    """`edited` has, for each option that changes the check's own files, which those are."""

    edited: dict[str, tuple[str, ...]] = {}


class Execution(Frozen):
    experiments: bool = False
    sandbox: Literal["auto", "none"] = "auto"
    checks: tuple[UserCheck, ...] = ()
    carry: tuple[str, ...] = ()
    jobs: int | None = None

    @property
    def runs_code(self) -> bool:
        return self.experiments or bool(self.checks)

    def notices(self, *, may_run: bool) -> Iterator[Notice]:
        if self.runs_code and self.sandbox == "none":
            message = "Commands ran with no sandbox, so they could reach all that their user can."
            yield Notice(code="no-sandbox", message=message)
        if self.experiments and not may_run:
            message = "This model has no tools, so it cannot try commands. --check needs none."
            yield Notice(code="no-experiments", message=message)


class CheckResult(UserCheck):
    outputs: dict[str, Output]

    def as_evidence(self) -> CheckedEvidence:
        experiment = Experiment(command=self.command, files=self.files, shows="exit 0")
        return CheckedEvidence(
            evidence=experiment, status="verified", measured=experiment.measured(self.trial)
        )

    @property
    def trial(self) -> Reruns:
        return Reruns(outputs={tree: (output,) for tree, output in self.outputs.items()})


class Probe(Frozen):
    script: Script
    outputs: dict[str, Output]


def _digest(*parts: object) -> str:
    return hashlib.sha256(json.dumps(parts).encode()).hexdigest()[:16]


class Experiments:
    """With no `workbench`, only what the journal holds can be had."""

    def __init__(self, journal: Journal, workbench: Workbench | None = None) -> None:
        self.execution = Execution.model_validate(journal.get(EXECUTION, {}))
        self.workbench = workbench
        self._journal = journal

    @staticmethod
    def begin(journal: Journal, execution: Execution, options: Sequence[CodeOption]) -> None:
        if execution.runs_code:
            journal.put(EXECUTION, execution.model_dump(mode="json"))
        if options:
            journal.put(CODE_OPTIONS, [option.model_dump(mode="json") for option in options])

    @cached_property
    def options(self) -> tuple[CodeOption, ...]:
        stored = self._journal.get(CODE_OPTIONS, ())
        return tuple(CodeOption.model_validate_json(json.dumps(option)) for option in stored)

    @property
    def _live(self) -> Workbench:
        if self.workbench is None:
            message = "A command has yet to run, and this step runs no code. Use moot resume."
            raise MootError(message, code="incomplete")
        return self.workbench

    def run_checks(self) -> None:
        for number, check in enumerate(self.execution.checks, 1):
            if (key := f"check/{number}") not in self._journal:
                trial = self._live.trial(check, 1, limits=CHECK_LIMITS, bare=False)
                outputs = {tree: runs[0] for tree, runs in trial.outputs.items()}
                if all(output.exit_code in _NOT_RUN for output in outputs.values()):
                    said = shortened(one_line(outputs[BASE].text), 200)
                    raise InputError(
                        f"The check did not start ({said}). It has the project's files and "
                        "installed dependencies, and the tools on PATH. Correct --check."
                    )
                shown = dict(check) | {"command": mask(check.command)}
                result = CheckResult(**shown, outputs=outputs)
                self._journal.put(key, result.model_dump(mode="json"), paid=True)

    @property
    def checks(self) -> tuple[CheckResult, ...]:
        """Those that have run."""
        keys = (f"check/{number + 1}" for number in range(len(self.execution.checks)))
        return tuple(CheckResult(**self._journal[key]) for key in keys if key in self._journal)

    @property
    def matrix(self) -> Matrix | None:
        return Matrix.model_validate(self._journal[MATRIX]) if MATRIX in self._journal else None

    def trial(self, seat: str, withheld: Sequence[str], script: Script, runs: int) -> Reruns | None:
        """None if the run may not execute it. Citing the user's check runs nothing."""
        for check in self.checks:
            if not script.files and script.command.strip() == check.command.strip():
                return check.trial
        if not self.execution.experiments:
            return None
        digest = _digest(script.model_dump(), runs, withheld)
        trial = self._journal.model(
            f"experiment/{digest}",
            Reruns,
            lambda: self._live.trial(script, runs, withheld=withheld, timed=runs > RUNS),
        )
        if self.workbench:
            tried = Probe(script=script, outputs={t: o[0] for t, o in trial.outputs.items()})
            self._journal.put(f"tried/{seat}/{digest}", tried.model_dump(mode="json"))
        return trial

    def attempt(self, seat: str, withheld: Sequence[str], script: Script, call: str) -> Probe:
        """In the seat's own scratch copies. `call` tells one use of a script from the next."""
        return self._journal.model(
            f"tried/{seat}/{_digest(call)}",
            Probe,
            lambda: Probe(script=script, outputs=self._live.attempt(seat, script, withheld)),
        )

    def lost_scratch(self, seat: str) -> bool:
        """Whether the seat has run commands in copies that a stopped run has since removed."""
        return bool(self.tried([seat])) and not self._live.has_scratch(seat)

    def tried(self, seats: Iterable[str]) -> list[Probe]:
        """In the order in which each seat ran them."""
        keys = [key for key in self._journal if key.startswith("tried/")]
        mine = (key for seat in seats for key in keys if key.startswith(f"tried/{seat}/"))
        return [Probe.model_validate(self._journal[key]) for key in mine]
