"""moot's own time, beside a released checkout and llm-council-core. All are timed in turn.

python -m bench.start_up RELEASED [--rounds N]
"""

import argparse
import re
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from statistics import median

from bench import delay, peers
from bench.figures import table
from moot.errors import MootError
from tests.support.servers import KEY_NAMES

PEER = "llm-council-core"
A_REPLY = 0.5
"""Seconds. Long enough for what a program does meanwhile, and short enough for many rounds."""

Timer = Callable[[], float]


def _pick(program: str, *model: str) -> list[str]:
    asked = delay.pick_command("", "")[1:]
    at = asked.index("--model")
    return [program, *asked[:at], *asked[at + 4 :], "--quick", "--model", *model]


def relay(program: str, home: Path, *action: str) -> Timer:
    """A seat's command, in a run that waits for its examiners."""
    env = {"HOME": str(home), "PATH": "/usr/bin:/bin", "LANG": "C.UTF-8"}
    started = subprocess.run(_pick(program, "relay"), env=env, capture_output=True, text=True)
    if not (run := re.search(r"relay (\w+) examiner-1", started.stdout + started.stderr)):
        raise MootError(f"The relay did not start: {started.stderr[-400:]}")
    return lambda: delay.timed([program, "relay", run[1], "examiner-1", *action], home)[0]


def first_request(program: str, home: Path, provider: str) -> Timer:
    def timer() -> float:
        with delay.Delayed(delay.panel(min), 0, provider) as server:
            command = _pick(program, server.spec, "--base-url", server.url)
            start = time.monotonic()
            delay.timed(command, home, {KEY_NAMES[provider]: "a-made-up-key"})
        return min(server.events)[0] - start

    return timer


def beside_released(released: str, rounds: int) -> str:
    jobs: dict[str, Callable[[str, Path], Timer]] = {
        "`moot relay`, a seat's task": relay,
        "`moot relay`, reading a file": lambda *where: relay(*where, "read", "README.md"),
        **{
            f"To the first request, `{name}:`": lambda *where, name=name: first_request(
                *where, name
            )
            for name in ("anthropic", "openai", "google")
        },
    }
    lines = []
    for name, job in jobs.items():
        with tempfile.TemporaryDirectory() as ours, tempfile.TemporaryDirectory() as theirs:
            timers = job(delay.MOOT, Path(ours)), job(released, Path(theirs))
            count = rounds if "relay" in name else max(rounds // 3, 1)
            _warming, *pairs = [[timer() for timer in timers] for _ in range(count + 1)]
        now, then = zip(*pairs, strict=True)
        lines.append([name, *map(delay.spread, (now, then)), f"{median(now) / median(then):.2f}"])
    return table(("Seconds, median (range)", "This checkout", "Released", "Ratio"), lines)


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m bench.start_up", description=__doc__)
    parser.add_argument("released", type=Path, help="a checkout with a .venv")
    parser.add_argument("--rounds", type=int, default=7)
    given = parser.parse_args()
    try:
        print(beside_released(str(given.released.resolve() / ".venv/bin/moot"), given.rounds))
        print(f"\n{peers.measure(given.rounds, [PEER], A_REPLY, full_pick=False)}")
    except MootError as error:
        sys.exit(error.message)


if __name__ == "__main__":
    main()
