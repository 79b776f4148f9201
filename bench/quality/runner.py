"""Carrying a trial as far as it will go, and writing its row when it ends."""

import json
import secrets
import shlex
import shutil
import subprocess
import sys
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from urllib.parse import quote

from bench.corpus import Rivals
from bench.quality import rows, shell
from bench.quality.plan import NONE, Trial
from moot.brief import Frozen
from moot.errors import MootError
from moot.files import write_text
from moot.panel.journal import Journal
from moot.report.relay import seat_task

_NOTHING = ("none-ready", "none-works")
_LAUNCHER = """\
#!/bin/sh
echo "$1 $2 $3 $4" >> {log}
exec {command} "$@"
"""


class State(Frozen):
    """`rounds` counts the times that new seats came to wait. `listed` is all that have."""

    run: str
    rounds: int = 0
    listed: tuple[str, ...] = ()
    ended: bool = False


def verdict_of(result: dict[str, Any], names: Sequence[str]) -> str | None:
    """A hybrid is no verdict: the labels cover only the options as given."""
    if result.get("outcome") in _NOTHING or (result.get("detail") or {}).get("all_fatal"):
        return NONE
    typed = {new: old for old, new in result["renamed"].items()}
    winner = typed.get(result["winner"], result["winner"]) or ""
    # A patch wins under its path.
    return next((name for name in (*names, NONE) if name in (winner, Path(winner).name)), None)


@dataclass(kw_only=True)
class Bench:
    """`work` is all that agents are shown. Which run is which case is kept apart, in `states`."""

    work: Path
    states: Path
    results: Path
    released: Path | None = None
    model: str = "relay"
    base_url: str | None = None

    def advance(self, trial: Trial, *, only_new: bool = False) -> list[str] | None:
        """The command for each seat that waits, or None once the trial has ended."""
        file = self.states / f"{quote(trial.key, safe='+')}.json"
        before = State.model_validate_json(file.read_bytes()) if file.exists() else None
        if before and before.ended:
            return None
        step = self._step_shell if trial.method == "shell" else self._step_moot
        state, waiting = step(trial, before)
        new = tuple(command for command in waiting if command not in state.listed)
        change = {"rounds": state.rounds + bool(new), "listed": state.listed + new}
        state = state.model_copy(update=change | {"ended": not waiting})
        write_text(file, state.model_dump_json())
        return None if state.ended else list(new) if only_new else waiting

    def _record(self, trial: Trial, state: State, **figures: Any) -> None:
        decision = trial.decision
        asked = {"set": decision.set, "decision": decision.id, "answer": decision.answer}
        how = {"arm": trial.arm, "leaning": trial.leaning, "run": state.run, "rounds": state.rounds}
        if isinstance(case := decision.case, Rivals):
            figures |= {
                "pool": len(case.options),
                **case.model_dump(include={"passing", "selectors"}),
            }
        rows.append(self.results, rows.Row(**asked, **how, **figures))

    def _step_shell(self, trial: Trial, state: State | None) -> tuple[State, list[str]]:
        if not state:
            state = State(run=secrets.token_hex(5))
            shell.start(trial, self.work / state.run)
        folder = self.work / state.run
        if not (answer := shell.answered(folder)):
            return state, [shlex.join(["cat", str(folder / "task")])]
        choice, commands = answer
        self._record(trial, state, model="relay", verdict=choice, agents=1, commands=commands + 2)
        shutil.rmtree(folder)
        return state, []

    def _step_moot(self, trial: Trial, state: State | None) -> tuple[State, list[str]]:
        moot = self._launcher(trial)
        words = ["resume", state.run, "--json"] if state else self._opening(trial)
        done = subprocess.run(
            [moot, *words], stdin=subprocess.DEVNULL, capture_output=True, text=True
        )
        result = json.loads(done.stdout) if done.stdout.startswith("{") else {}
        error = result.get("error") or {}
        if not result.get("run"):
            raise MootError(error.get("message") or done.stderr.strip()[-600:])
        state = state or State(run=result["run"])
        if result["status"] == "waiting":
            seats = (seat["seat"] for seat in result["seats"] if seat["status"] == "waiting")
            verb = "seat" if trial.method == "one" or trial.experiments else "relay"
            return state, [shlex.join([str(moot), verb, state.run, seat]) for seat in seats]
        if result["status"] != "finished" and error.get("code") != "seats-failed":
            raise MootError(error["message"])
        self._record(
            trial,
            state,
            model=", ".join(result["models"]),
            verdict=verdict_of(result, trial.decision.case.names),
            basis=result.get("basis"),
            proposed=len(((result["detail"] or {}).get("selection") or {}).get("patches", ())),
            **self._cost(trial, state),
        )
        return state, []

    def _cost(self, trial: Trial, state: State) -> dict[str, Any]:
        logs = rows.seat_logs(Journal(self.work / "runs" / state.run / "journal.jsonl"))
        seats = {log.seat: rows.turns_of(log) for log in logs}
        turns = [turn for made in seats.values() for turn in made]
        tokens = sum(turn.sent + turn.written for turn in turns)
        # Printing a task is the one command of a seat's that the journal does not hold.
        if trial.method == "one":
            tokens = int(subprocess.check_output([self._launcher(trial), "tokens", state.run]))
            typed = map(str.split, (self.work / "commands").read_text("utf-8").splitlines())
            verbs = Counter("".join(w[3:]) for w in typed if w[:2] == ["seat", state.run])
            printed = max(verbs[""], len(logs)) + verbs["part"]
        else:
            printed = sum(len(seat_task(state.run, log.request)) for log in logs)
        reads, host = sum(turn.reads for turn in turns), state.rounds + 1
        return {
            "agents": sum(log.attempt - bool(log.failure) for log in logs),
            "commands": host + printed + len(turns) - reads,
            "reads": reads,
            "tokens": tokens,
            "seats": seats,
        }

    def _opening(self, trial: Trial) -> list[str]:
        if trial.method != "one":
            server = ["--base-url", self.base_url] if self.base_url else []
            return [*trial.command(), "--model", self.model, *server, "--json"]
        decision = trial.decision
        request = decision.case.model_dump(include={"question", "feature", "constraints"}) | {
            "options": [option.model_dump() for option in decision.options],
            "exhibits": [*decision.exhibits, *decision.patches],
            "terms": {"order": [o.name for o in decision.options], "remark": trial.remark},
        }
        setup = {"repo": decision.repo(), "seed": decision.seed, "clerk": False, "force": True}
        setup |= {"model": self.model, "base_url": self.base_url}
        return ["ask", *(json.dumps(part, default=str) for part in (request, setup))]

    def _launcher(self, trial: Trial) -> Path:
        """A `moot` that finds this benchmark's runs, and notes how it was called."""
        path, program = self.work / "moot", [sys.executable, "-P", "-m", "moot"]
        if trial.method == "one":
            python = self.released and self.released / ".venv/bin/python"
            if not python or not python.exists():
                raise MootError("The arm `one` needs --released: see bench/README.md.")
            path, script = self.work / "one" / "moot", Path(__file__).with_name("released.py")
            program = [f"PYTHONPATH={self.released}", str(python), "-PB", str(script)]
        if not path.exists():
            command = shlex.join(["env", f"MOOT_HOME={self.work}", *program])
            log = shlex.quote(str(self.work / "commands"))
            write_text(path, _LAUNCHER.format(log=log, command=command))
            path.chmod(0o755)
        return path
