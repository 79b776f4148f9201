"""What a run executed, kept in its journal so that a replay executes nothing.

execution               what the user allowed: `Execution`
code-options            the options that exist as code
checks                  what the user's own checks printed on each tree
matrix                  each test of those checks, on each tree
experiment/DIGEST       a script that was given as evidence, run again
tried/SEAT/DIGEST       every script that a seat ran or gave, with what it printed
edit/SEAT/N             what a seat had changed after N commands, to propose as a patch
edited/SEAT/DIGEST      a script, run with those changes
"""

import hashlib
import json
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import cached_property, partial
from threading import Lock
from typing import Literal

from moot.brief import Frozen, Notice
from moot.compare.types import BASE, Matrix
from moot.errors import MootError
from moot.evidence.checks import CheckedEvidence, Experiment
from moot.evidence.checks.experiment import RUNS
from moot.evidence.measurement import File, Reruns, Script, behaviour
from moot.evidence.workbench import Workbench
from moot.panel.diffs import unified
from moot.panel.journal import Journal
from moot.redact.code_options import CodeOption
from moot.sandbox.types import Limits, Output

EXECUTION, CODE_OPTIONS, CHECKS, MATRIX = "execution", "code-options", "checks", "matrix"


class Execution(Frozen):
    experiments: bool = False
    sandbox: Literal["auto", "none"] = "auto"
    checks: tuple[str, ...] = ()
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


class CheckResult(Script):
    """`edited` has, for each candidate that changes tests of the base's, the files."""

    edited: dict[str, tuple[str, ...]] = {}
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
    """`id` follows from the script and its trees."""

    script: Script
    outputs: dict[str, Output]
    id: str = ""


class Edit(Frozen):
    """What a seat changed in its copy of `tree`: the new text of each file, and their diff."""

    tree: str
    files: tuple[File, ...]
    diff: str


def probe_id(script: Script, trees: Iterable[str]) -> str:
    return f"P{_digest(script.model_dump(), sorted({*trees} - {BASE}))[:5]}"


def _digest(*parts: object) -> str:
    return hashlib.sha256(json.dumps(parts).encode()).hexdigest()[:16]


class Experiments:
    """With no `workbench`, only what the journal holds can be had."""

    def __init__(self, journal: Journal, workbench: Workbench | None = None) -> None:
        self.execution = Execution.model_validate(journal.get(EXECUTION, {}))
        self.workbench = workbench
        self._journal = journal
        self._confirming: dict[str, Lock] = {}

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

    @cached_property
    def checks(self) -> tuple[CheckResult, ...]:
        return tuple(CheckResult(**check) for check in self._journal.get(CHECKS, ()))

    @cached_property
    def matrix(self) -> Matrix | None:
        return Matrix.model_validate(self._journal[MATRIX]) if MATRIX in self._journal else None

    def trial(
        self,
        seat: str,
        withheld: Sequence[str],
        trees: Sequence[str],
        paths: Callable[[], Sequence[str]],
        script: Script,
        runs: int,
    ) -> Reruns | None:
        """None if the run may not execute it. What moot has confirmed is never run again."""
        for check in self.checks:
            if not script.files and script.command.strip() == check.command.strip():
                return check.trial
        if not self.execution.experiments:
            return None
        every = [*(option.name for option in self.options), BASE]
        trees = [tree for tree in every if tree in trees or tree == BASE]
        on_all = _digest(script.model_dump(), runs, withheld)
        digest = _digest(on_all, trees)
        if f"experiment/{digest}" not in self._journal and (
            trees == every or f"experiment/{on_all}" in self._journal
        ):
            digest = on_all

        def confirm() -> Reruns:
            ran = (one.outputs for one in self.tried([seat]) if one.script == script)
            seen = {tree: output for outputs in ran for tree, output in outputs.items()}
            made = self._confirmed(script, runs, withheld, trees, seen)
            return made.model_copy(update={"names_files": script.names_any(paths())})

        with self._confirming.setdefault(digest, Lock()):
            trial = self._journal.model(f"experiment/{digest}", Reruns, confirm)
        if self.workbench and all(one.script != script for one in self.tried([seat])):
            outputs = {tree: each[0] for tree, each in trial.outputs.items()}
            tried = Probe(script=script, outputs=outputs, id=probe_id(script, outputs))
            self._journal.put(f"tried/{seat}/{digest}", tried.model_dump(mode="json"))
        return trial

    def _confirmed(
        self,
        script: Script,
        runs: int,
        withheld: Sequence[str],
        trees: Sequence[str],
        seen: Mapping[str, Output],
    ) -> Reruns:
        """What the seat has `seen` counts as one of the two runs, where a fresh copy agrees."""
        run = partial(self._live.trial, script, withheld=withheld)
        if runs > RUNS or not seen:
            return run(runs, trees=trees, timed=runs > RUNS)
        first = run(1, trees=trees)
        second: dict[str, tuple[Output, ...]] = {
            tree: (seen[tree],)
            for tree, (fresh,) in first.outputs.items()
            if tree in seen and behaviour(seen[tree]) == behaviour(fresh)
        }
        unsure = [t for t, (fresh,) in first.outputs.items() if not (t in second or fresh.stopped)]
        second |= run(1, trees=unsure, bare=False).outputs if unsure else {}
        both = {tree: once + second.get(tree, ()) for tree, once in first.outputs.items()}
        return first.model_copy(update={"outputs": both})

    def attempt(
        self, seat: str, withheld: Sequence[str], trees: Sequence[str], script: Script, call: str
    ) -> Probe:
        """In the seat's own scratch copies. `call` tells one use of a script from the next."""

        def run() -> Probe:
            outputs = self._live.attempt(seat, script, withheld, trees)
            return Probe(script=script, outputs=outputs, id=probe_id(script, trees))

        return self._journal.model(f"tried/{seat}/{_digest(call)}", Probe, run)

    def probe(self, wanted: str) -> Probe | None:
        """By its ID, whichever seat ran it."""
        ran = (self._journal[key] for key in self._journal if key.startswith("tried/"))
        found = next((one for one in ran if wanted and one.get("id") == wanted), None)
        return Probe.model_validate(found) if found else None

    def keep_edit(
        self, seat: str, tree: str, paths: Sequence[str], before: Callable[[str], str | None]
    ) -> None:
        """Of what the seat changed in its copy, only `paths`: its probes leave litter."""
        key = f"edit/{seat}/{len(self.tried([seat]))}"
        if key in self._journal or not self.workbench:
            return
        changed = (file for file in self.workbench.changed(seat, tree) if file.path in paths)
        texts = {file.path: file.data.decode(errors="replace") for file in changed if file.data}
        if diff := "".join(unified(path, before(path), text) for path, text in texts.items()):
            files = tuple(File(path=path, text=text) for path, text in texts.items())
            edit = Edit(tree=tree, files=files, diff=diff)
            self._journal.put(key, edit.model_dump(mode="json"))

    def edit(self, seat: str) -> Edit | None:
        """The last that was kept."""
        keys = [key for key in self._journal if key.startswith(f"edit/{seat}/")]
        return Edit.model_validate(self._journal[keys[-1]]) if keys else None

    def with_edit(self, seat: str, edit: Edit, script: Script, limits: Limits) -> Output:
        """What a script gives in a fresh copy that has the seat's edit."""

        def run() -> Output:
            laid = Script(command=script.command, files=(*edit.files, *script.files))
            trial = self._live.trial(laid, 1, limits=limits, bare=False, trees=[edit.tree])
            return trial.outputs[edit.tree][0]

        return self._journal.model(f"edited/{seat}/{_digest(script.model_dump())}", Output, run)

    def lost_scratch(self, seat: str) -> bool:
        """Whether the seat has run commands in copies that a stopped run has since removed."""
        return bool(self.tried([seat])) and not self._live.has_scratch(seat)

    def tried(self, seats: Iterable[str]) -> list[Probe]:
        """In the order in which each seat ran them."""
        keys = [key for key in self._journal if key.startswith("tried/")]
        mine = (key for seat in seats for key in keys if key.startswith(f"tried/{seat}/"))
        return [Probe.model_validate(self._journal[key]) for key in mine]
