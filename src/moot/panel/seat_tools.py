"""What one seat can reach: its tools, and the checks of its evidence."""

import json
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from pydantic import ValidationError

from moot.backends.types import Exchange, Tool, ToolCall, Traits
from moot.compare.types import BASE
from moot.dossier.types import Dossier
from moot.evidence.checks import (
    Against,
    CheckedEvidence,
    Evidence,
    Experiment,
    Offer,
    Reference,
    check,
    offered,
)
from moot.evidence.checks.experiment import FILES_SCHEMA, RUNS, unfit
from moot.evidence.measurement import Reruns, Script, transcript
from moot.panel.experiments import Experiments, Probe
from moot.panel.parsing import storable
from moot.panel.prompts import Shown, fence
from moot.panel.reply import Form
from moot.panel.seat import InformedSeat, Seat
from moot.panel.tools import TOOLS, run_tool
from moot.redact.code_options import OptionTrees
from moot.redact.exhibits import SeatSource
from moot.redact.secrets import MASK, WHY_MASKED
from moot.redact.types import EXHIBIT, Exhibit, Source
from moot.repo.paths import normal_path
from moot.sandbox.types import SEAT_LIMITS, Output
from moot.text import ends, one_line, some

MOST_CALLS_A_TURN = 12
MOST_CHARACTERS_A_TURN = 28_000
"""Hosts cut a command's output, at 30,000 characters in Claude Code."""
SHOWN_OUTPUT, SHOWN_OUTPUTS = 6_000, 9_000
"""Characters of a command's output on one tree, and on all."""
TRIED = f"{EXHIBIT}commands-tried"

RUN = "run"
_ON = {
    "type": "array",
    "items": {"type": "string"},
    "description": "The options to run it on, or `base`. Omit for all of them and the base.",
}


def _run_tool(*, among_trees: bool) -> Tool:
    fields = {
        "command": {"type": "string"},
        "files": {"description": "To write first"} | FILES_SCHEMA,
        **({"on": _ON} if among_trees else {}),
    }
    return Tool(
        name=RUN,
        description=(
            "Run a shell command in your own scratch copy of the repository, which keeps your "
            f"changes. There is no network, and it is stopped after {SEAT_LIMITS.seconds:g} s. "
            "Its result has an ID, which evidence can cite."
        ),
        parameters={"type": "object", "properties": fields, "required": ["command"]},
    )


def _arguments(call: ToolCall) -> dict[str, Any]:
    try:
        arguments = storable(json.loads(call.arguments or "{}"))
    except (ValueError, RecursionError):
        return {}
    return arguments if isinstance(arguments, dict) else {}


def listed(tried: Sequence[Probe], most: int | None = None) -> str:
    return "\n\n".join(
        f"{one.id and f'[{one.id}] '}{one.script.listed(most)}\n"
        f"{transcript(one.outputs, most or SHOWN_OUTPUT)}"
        for one in tried
    )


class SeatTools:
    """`tried` is what other seats ran. It can be read, but not quoted."""

    def __init__(
        self,
        seat: Seat[Any],
        source: Source,
        exhibits: Sequence[Exhibit],
        experiments: Experiments,
        tried: Sequence[Probe] = (),
    ) -> None:
        context = seat.context if isinstance(seat, InformedSeat) else None
        self.dossier = context.dossier if context else Dossier()
        self.experiments = experiments
        self._seat, self._names = seat.name, seat.names()
        self._withheld = context.withheld if context else ()
        self._code = context.code if context else ()
        matrix = context.matrix if context else None
        changed = {option.name: [file.path for file in option.files] for option in self._code}
        # The seat's own order, so that two seats in opposite orders stay opposite throughout.
        standing = [name for name in changed if not (matrix and name in matrix.out)]
        ordered = (name for name in self._names.get("options", ()) if name in changed)
        self._trees = [*dict.fromkeys([*ordered, *standing]), BASE]
        narrowed = (one.model_copy(update={"outputs": self._own(one.outputs)}) for one in tried)
        self.tried = [one for one in narrowed if one.outputs]

        def view(*more: Exhibit) -> Source:
            return OptionTrees(SeatSource(source, (*exhibits, *more), self._withheld), self._code)

        self._source = view(Exhibit(path=TRIED, text=listed(self.tried))) if tried else view()
        quotable = context.quotable if context else ""
        self._against = Against(view(), quotable, self.dossier, candidates=changed, matrix=matrix)
        self._may_run = bool(context) and experiments.execution.experiments
        running = [_run_tool(among_trees=bool(self._code))] if self._may_run else []
        self.offered = (*TOOLS, *running) if context else ()

    def _own(self, outputs: Mapping[str, Output]) -> dict[str, Output]:
        return {tree: outputs[tree] for tree in self._trees if tree in outputs}

    def form(self, traits: Traits) -> Form:
        excerpts = [excerpt.id for excerpt in self.dossier.excerpts]
        runs = self.experiments.execution.runs_code
        return Form(
            self._names, Offer(traits.small, excerpts, runs, bool(self._code), self._may_run)
        )

    def shown(self, traits: Traits) -> Shown:
        whole = listed(self.tried, 900)
        if len(whole) > SHOWN_OUTPUT:
            whole = ends(listed(self.tried, 240), SHOWN_OUTPUT)
        return Shown(
            guides=[kind.guide for kind in offered(self.form(traits).offer) if kind.guide],
            may_run=self._may_run and traits.tools,
            text=self._source.text,
            tried=whole,
            all_tried=TRIED if traits.tools and whole != listed(self.tried) else "",
        )

    def run(self, calls: Sequence[ToolCall], turn: str) -> list[str]:
        if not self.offered:
            return ["This seat has no tools. Give your reply."] * len(calls)
        results: list[str] = []
        for number, call in enumerate(calls):
            room = MOST_CHARACTERS_A_TURN - sum(map(len, results))
            runs = call.name == RUN and self._may_run
            if number >= MOST_CALLS_A_TURN:
                result = f"Not run: a turn may hold {MOST_CALLS_A_TURN} calls."
            elif runs:
                result = fence(self._command(_arguments(call), f"{turn}/{number}"))
            else:
                result = fence(self._look(call.name, _arguments(call)))
            fits = runs or len(result) <= max(room, 200)
            results.append(result if fits else "Not shown: this turn's output is full. Ask again.")
        return results

    def _look(self, tool: str, arguments: dict[str, Any]) -> str:
        """Reading an option's name gives its whole diff."""
        for option in self._code if tool == "read" else ():
            if str(arguments.get("path")).rstrip(":") == option.name:
                diff = Exhibit(path=f"{option.name}.diff", text=option.diff)
                only = SeatSource(self._source, [diff])
                return run_tool(only, tool, arguments | {"path": diff.path})
        return run_tool(self._source, tool, arguments)

    def _command(self, arguments: dict[str, Any], call: str) -> str:
        named = arguments.pop("on", None) or self._trees
        try:
            script = Script(**{key: value for key, value in arguments.items() if value})
        except ValidationError:
            return "run takes `command`, and may take `files`: a list of `path` and `text`."
        if fault := unfit(script):
            return fault
        known = [*dict.fromkeys([*self._trees, *self._against.candidates])]
        wanted = [BASE if n == "base" else n for n in (named if type(named) is list else [named])]
        if unknown := [name for name in wanted if name not in known]:
            return f"There is no {unknown[0]} to run on. There are: {', '.join(known)}."
        trees = [tree for tree in known if tree in wanted]
        first = not self.experiments.tried([self._seat])
        lost = self.experiments.lost_scratch(self._seat)
        probe = self.experiments.attempt(self._seat, self._withheld, trees, script, call)
        outputs = {tree: probe.outputs[tree] for tree in trees if tree in probe.outputs}
        said = transcript(outputs, SHOWN_OUTPUT, SHOWN_OUTPUTS)
        said += f"\n[{WHY_MASKED}]" * (MASK in said)
        news = "[The run was resumed, so your scratch copy is new.]\n" * lost
        if first and (bench := self.experiments.workbench):
            masked = f" Text is masked in {some(bench.masked, 4)}." if bench.masked else ""
            news = f"[Your copy lacks git's history, key files and most ignored files.{masked}]\n"
        return f"[ID {probe.id}]\n{news}{said}"

    def check(self, pieces: Iterable[Evidence]) -> tuple[CheckedEvidence, ...]:
        return tuple(map(self._checked, dict.fromkeys(pieces)))

    def _resolved(self, evidence: Evidence) -> tuple[Evidence, Probe | None]:
        if isinstance(evidence, Reference) and (probe := self.experiments.probe(evidence.id)):
            return evidence.experiment(probe.script), probe
        return evidence, None

    def _checked(self, given: Evidence) -> CheckedEvidence:
        evidence, probe = self._resolved(given)
        trees, paths = list(probe.outputs) if probe else self._trees, self._source.paths
        printed = one_line(" ".join(o.text for o in probe.outputs.values())) if probe else ""

        def trial(script: Script, runs: int) -> Reruns | None:
            # `x > 0` is no bound on a time if those very words were printed.
            runs = RUNS if one_line(dict(evidence)["shows"]) in printed else runs
            return self.experiments.trial(self._seat, self._withheld, trees, paths, script, runs)

        found = check(evidence, replace(self._against, trial=trial))
        return found.model_copy(update={"reference": given}) if probe else found

    def check_unrun(self, pieces: Iterable[Evidence]) -> tuple[CheckedEvidence, ...]:
        """Runs nothing: a script is held against what it printed for the seat, or is left out."""
        found = []
        for given in dict.fromkeys(pieces):
            evidence, probe = self._resolved(given)
            if not isinstance(evidence, Experiment) or evidence.fault:
                found.append(self._checked(given))
            elif probe:
                seen = Reruns(outputs={tree: (one,) for tree, one in probe.outputs.items()})
                against = replace(self._against, trial=partial(lambda seen, *_: seen, seen))
                found.append(check(evidence, against).model_copy(update={"reference": given}))
        return tuple(found)

    def keep_edit(self, tree: str, paths: Sequence[str]) -> bool:
        """Whether the seat did change one of these files in its copy of the tree."""
        prefix = "" if tree == BASE else f"{tree}:"
        wanted = [normal_path(path.removeprefix(prefix)) for path in paths]
        self.experiments.keep_edit(
            self._seat, tree, wanted, lambda p: self._source.text(prefix + p)
        )
        return self.experiments.edit(self._seat) is not None

    def finish(self) -> None:
        if self.experiments.workbench:
            self.experiments.workbench.clear(self._seat)

    def beyond(self, history: Iterable[Exchange]) -> tuple[str, ...]:
        """The lines that its tools showed and the dossier lacks, as `a.py:3-9,20`."""
        held = {(e.path, n) for e in self.dossier.excerpts for n in range(e.start, e.end + 1)}
        runs: dict[str, list[list[int]]] = {}
        for path, number in sorted({(path, n) for _, path, n in _lines_seen(history)} - held):
            spans = runs.setdefault(path, [])
            if spans and spans[-1][1] == number - 1:
                spans[-1][1] = number
            else:
                spans.append([number, number])
        return tuple(
            f"{path}:{','.join(str(a) if a == b else f'{a}-{b}' for a, b in spans)}"
            for path, spans in runs.items()
        )


def files_seen(history: Iterable[Exchange], tool: str) -> tuple[str, ...]:
    return tuple(sorted({path for used, path, _ in _lines_seen(history) if used == tool}))


def _lines_seen(history: Iterable[Exchange]) -> Iterable[tuple[str, str, int]]:
    """The tool, path and number of each line."""
    for exchange in history:
        for call, result in zip(exchange.response.calls, exchange.results, strict=False):
            if call.name == "read":
                path = normal_path(str(_arguments(call).get("path")))
                yield from (("read", path, int(n)) for n in re.findall(r"(?m)^(\d+)\| ", result))
            elif call.name == "grep":
                hits = re.findall(r"(?m)^(.+?):(\d+)\| ", result)
                yield from (("grep", path, int(n)) for path, n in hits)
