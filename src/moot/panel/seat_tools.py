"""What one seat can reach: its tools, and the checks of its evidence."""

import json
import re
from collections.abc import Iterable, Sequence
from functools import partial
from typing import Any

from pydantic import ValidationError

from moot.backends.types import Exchange, Tool, ToolCall, Traits
from moot.dossier.types import Dossier
from moot.evidence.checks import Against, CheckedEvidence, Evidence, Offer, check, offered
from moot.evidence.checks.experiment import FILES_SCHEMA, unfit
from moot.evidence.measurement import Script, ends, transcript
from moot.evidence.tools import TOOLS, run_tool
from moot.panel.experiments import Experiments, Probe
from moot.panel.prompts import Shown, fence
from moot.panel.seat import InformedSeat, Seat
from moot.redact.code_options import OptionTrees
from moot.redact.exhibits import SeatSource
from moot.redact.types import EXHIBIT, Exhibit, Source
from moot.repo.paths import normal_path
from moot.sandbox.types import SEAT_LIMITS

MOST_CALLS_A_TURN = 12
MOST_CHARACTERS_A_TURN = 28_000
"""Hosts cut a command's output, at 30,000 characters in Claude Code."""
SHOWN_OUTPUT = 6_000
TRIED = f"{EXHIBIT}commands-tried"

RUN = Tool(
    name="run",
    description=(
        "Run a shell command in your own scratch copy of the repository, which keeps your changes. "
        f"There is no network, and it is stopped after {SEAT_LIMITS.seconds:g} s."
    ),
    parameters={
        "type": "object",
        "properties": {
            "command": {"type": "string"},
            "files": {"description": "To write first"} | FILES_SCHEMA,
        },
        "required": ["command"],
    },
)


def _arguments(call: ToolCall) -> dict[str, Any]:
    try:
        arguments = json.loads(call.arguments or "{}")
        # JSON can spell half of a surrogate pair, which no file could then hold.
        arguments = json.loads(json.dumps(arguments, ensure_ascii=False).encode(errors="replace"))
    except (ValueError, RecursionError):
        return {}
    return arguments if isinstance(arguments, dict) else {}


def listed(tried: Sequence[Probe], most: int | None = None) -> str:
    return "\n\n".join(
        f"{one.script.listed(most)}\n{transcript(one.outputs, most or SHOWN_OUTPUT)}"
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
        self.tried = tried
        self.experiments = experiments
        self._seat = seat.name
        self._withheld = context.withheld if context else ()
        self._code = context.code if context else ()

        def view(*more: Exhibit) -> Source:
            return OptionTrees(SeatSource(source, (*exhibits, *more), self._withheld), self._code)

        self._source = view(Exhibit(path=TRIED, text=listed(tried))) if tried else view()
        trial = partial(experiments.trial, seat.name, self._withheld)
        self._against = Against(view(), context.quotable if context else "", self.dossier, trial)
        running = [RUN] if experiments.execution.experiments else []
        self.offered = (*(Tool(**dict(tool)) for tool in TOOLS), *running) if context else ()

    def offer(self, small: bool) -> Offer:
        excerpts = [excerpt.id for excerpt in self.dossier.excerpts]
        return Offer(small, excerpts, self.experiments.execution.runs_code, bool(self._code))

    def shown(self, traits: Traits) -> Shown:
        whole = listed(self.tried, 900)
        if len(whole) > SHOWN_OUTPUT:
            whole = ends(listed(self.tried, 240), SHOWN_OUTPUT)
        return Shown(
            guides=[kind.guide for kind in offered(self.offer(traits.small)) if kind.guide],
            may_run=RUN in self.offered and traits.tools,
            tried=whole,
            all_tried=TRIED if traits.tools and whole != listed(self.tried) else "",
        )

    def run(self, calls: Sequence[ToolCall], turn: str) -> list[str]:
        if not self.offered:
            return ["This seat has no tools. Give your reply."] * len(calls)
        results: list[str] = []
        for number, call in enumerate(calls):
            room = MOST_CHARACTERS_A_TURN - sum(map(len, results))
            runs = call.name == RUN.name and RUN in self.offered
            if number >= MOST_CALLS_A_TURN:
                result = f"Not run: a turn may hold {MOST_CALLS_A_TURN} calls."
            elif runs:
                result = fence(self._command(_arguments(call), f"{turn}/{number}"))
            else:
                result = fence(run_tool(self._source, call.name, _arguments(call)))
            fits = runs or len(result) <= max(room, 200)
            results.append(result if fits else "Not shown: this turn's output is full. Ask again.")
        return results

    def _command(self, arguments: dict[str, Any], call: str) -> str:
        try:
            script = Script(**{key: value for key, value in arguments.items() if value})
        except ValidationError:
            return "run takes `command`, and may take `files`: a list of `path` and `text`."
        if fault := unfit(script):
            return fault
        lost = self.experiments.lost_scratch(self._seat)
        outputs = self.experiments.attempt(self._seat, self._withheld, script, call).outputs
        said = transcript(outputs, SHOWN_OUTPUT * 2 // (len(set(outputs.values())) + 1))
        return "[The run was resumed, so your scratch copy is new.]\n" * lost + said

    def check(self, pieces: Iterable[Evidence]) -> tuple[CheckedEvidence, ...]:
        return tuple(check(evidence, self._against) for evidence in dict.fromkeys(pieces))

    def finish(self) -> None:
        if self.experiments.workbench:
            self.experiments.workbench.clear(self._seat)

    def files_matched(self, history: Iterable[Exchange]) -> tuple[str, ...]:
        return tuple(sorted({path for tool, path, _ in _lines_seen(history) if tool == "grep"}))

    def files_read(self, history: Iterable[Exchange]) -> tuple[str, ...]:
        return tuple(sorted({path for tool, path, _ in _lines_seen(history) if tool == "read"}))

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
