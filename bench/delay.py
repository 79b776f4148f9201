"""A loopback model whose replies all take the same time, and timing a process against it."""

import os
import subprocess
import sys
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from itertools import accumulate, pairwise
from pathlib import Path
from statistics import median

from moot.errors import MootError
from moot.testing import filled
from tests.support.servers import Asked, ModelServer, Says

ROOT = Path(__file__).resolve().parent.parent
REPO = ROOT / "examples" / "tillbox"
MOOT = str(Path(sys.executable).with_name("moot"))
OPTIONS = ("Redis: keep the keys in Redis", "Postgres: keep the keys in a Postgres table")
QUESTION = "Where should we store the idempotency keys of the payments API?"
DELAY = 2.0

Reply = Callable[[Asked], Says]


class Delayed(ModelServer):
    """`events` has a time and +1 for each request's arrival, and a time and -1 for its reply."""

    def __init__(self, reply: Reply, delay: float = DELAY, provider: str = "chat") -> None:
        super().__init__(self._respond, provider)
        self.events: list[tuple[float, int]] = []
        self._reply, self._delay = reply, delay

    def _respond(self, asked: Asked) -> Says:
        self.events.append((time.monotonic(), 1))
        time.sleep(self._delay)
        self.events.append((time.monotonic(), -1))
        return self._reply(asked)

    def _in_flight(self) -> list[tuple[float, int]]:
        events = sorted(self.events)
        return list(zip((at for at, _ in events), accumulate(s for _, s in events), strict=True))

    @property
    def peak(self) -> int:
        return max((held for _, held in self._in_flight()), default=0)

    @property
    def rounds(self) -> int:
        """The stretches in which the model was busy."""
        return sum(not held for _, held in self._in_flight())

    @property
    def busy(self) -> float:
        """The model's own time: seconds in which at least one request was waiting on it."""
        return sum(end - start for (start, held), (end, _) in pairwise(self._in_flight()) if held)


def panel(choose: Callable[[list[str]], str]) -> Reply:
    """Valid replies for a pick, whose judges `choose` from the options in the order shown."""

    def reply(asked: Asked) -> Says:
        schema = asked.schema or {}
        given: dict[str, object] = {}
        if order := list(schema["properties"].get("scores", {}).get("properties", ())):
            marks = {name: {"marks": {"*": 9 if name == choose(order) else 4}} for name in order}
            given = {"scores": marks}
        if "evidence" in schema["properties"]:
            given["evidence"] = [{"path": "deploy/gunicorn.conf.py", "quote": "workers = 4"}]
        return Says(answer=filled(schema, given))

    return reply


def pick_command(model: str, url: str) -> list[str]:
    options = [word for option in OPTIONS for word in ("-o", option)]
    place = ["--repo", str(REPO), "--model", model, "--base-url", url]
    return [MOOT, "pick", QUESTION, *options, *place, "--no-clerk", "--seed", "1"]


def timed(command: Sequence[str], folder: Path, env: Mapping[str, str] = {}) -> tuple[float, str]:
    """Whole-process seconds and output, with `folder` as home and nothing of this environment."""
    clean = {"HOME": str(folder), "PATH": os.defpath, "LANG": "C.UTF-8", **env}
    start = time.monotonic()
    done = subprocess.run(
        command, env=clean, cwd=folder, stdin=subprocess.DEVNULL, capture_output=True, text=True
    )
    seconds = time.monotonic() - start
    if done.returncode:
        raise MootError(f"{Path(command[0]).name} failed: {(done.stderr or done.stdout)[-800:]}")
    return seconds, done.stdout


@dataclass(frozen=True)
class Timing:
    seconds: float
    busy: float
    requests: int
    rounds: int

    @classmethod
    def of(cls, seconds: float, server: Delayed) -> "Timing":
        return cls(seconds, server.busy, len(server.requests), server.rounds)


def own_time(timings: Sequence[Timing]) -> float:
    return median(timing.seconds - timing.busy for timing in timings)


COLUMNS = ("Command", "Requests", "Rounds", "Seconds, median (range)", "Model's own", "Beyond it")


def spread(seconds: Sequence[float], digits: int = 2) -> str:
    return f"{median(seconds):.{digits}f} ({min(seconds):.{digits}f}–{max(seconds):.{digits}f})"


def line(name: str, timings: Sequence[Timing]) -> list[str]:
    return [
        name,
        f"{median(t.requests for t in timings):g}",
        f"{median(t.rounds for t in timings):g}",
        spread([t.seconds for t in timings]),
        f"{median(t.busy for t in timings):.2f}",
        f"{own_time(timings):.2f}",
    ]


def time_pick(
    folder: Path, *, quick: bool = False, extra_judge: bool = False, delay: float = DELAY
) -> Timing:
    """Judges that take the option shown first make the order check seat a fourth."""
    with Delayed(panel(lambda order: order[0] if extra_judge else min(order)), delay) as server:
        seconds, _ = timed([*pick_command(server.spec, server.url), *["--quick"] * quick], folder)
    if (made := len(server.requests)) != (due := 2 if quick else 5 + extra_judge):
        raise MootError(f"pick made {made} requests, not {due}. Update bench/delay.py.")
    return Timing.of(seconds, server)
