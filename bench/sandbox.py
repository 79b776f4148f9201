"""What the sandbox adds to a command, and how long a copy takes beside `cp -a`."""

import argparse
import shutil
import subprocess
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from random import Random
from statistics import median

from bench.figures import table
from moot.redact.snapshot import Snapshot
from moot.sandbox.sandbox import Sandbox

ROOT = Path(__file__).resolve().parent.parent


def _medians(
    rounds: int, *works: Callable[[], object], reset: Callable[[], object] = lambda: None
) -> list[float]:
    """In milliseconds. The works take turns, so that a busy machine slows them alike."""
    times: list[list[float]] = [[] for _ in works]
    for _ in range(rounds):
        for work, taken in zip(works, times, strict=True):
            reset()
            began = time.perf_counter()
            work()
            taken.append((time.perf_counter() - began) * 1000)
    return [median(taken) for taken in times]


def _command(scratch: Path, rounds: int) -> list[tuple[str, str, str]]:
    """In this checkout, with its own virtual environment mounted."""
    sandbox = Sandbox.open(ROOT)
    copy = sandbox.fill(scratch / "moot", Snapshot.take(ROOT).export())
    assert sandbox.run(copy, "true").exit_code == 0
    bare, confined, opening = _medians(
        rounds,
        lambda: subprocess.run(["/bin/bash", "-c", "true"], check=True),
        lambda: sandbox.run(copy, "true"),
        lambda: Sandbox.open(ROOT),
    )
    return [
        (f"Added to a command by {sandbox.kind}", f"{confined - bare:.0f} ms", "under 50 ms"),
        ("The trial, once in a run", f"{opening:.0f} ms", ""),
    ]


def _copy(scratch: Path, files: int, rounds: int) -> list[tuple[str, str, str]]:
    """The files are slices of moot's own source, of 0.5 to 8 KB, twenty to a folder."""
    source = "".join(path.read_text() for path in sorted((ROOT / "src").rglob("*.py")))
    project, target, random = scratch / "project", scratch / "copy", Random(1)
    for number in range(files):
        path = project / f"part{number // 400}/unit{number // 20}/file{number}.py"
        path.parent.mkdir(parents=True, exist_ok=True)
        start = random.randrange(len(source) - 8000)
        path.write_text(source[start : start + random.randrange(500, 8000)])
    sandbox = Sandbox.open(project)
    snapshots = [Snapshot.take(project) for _ in range(rounds)]
    # A run masks its files once, for the first copy, and keeps them for the others.
    masked = list(Snapshot.take(project).export())
    assert len(masked) == files
    plain, first, later = _medians(
        rounds,
        lambda: subprocess.run(["cp", "-a", project, target], check=True),
        lambda: sandbox.fill(target, snapshots.pop().export()),
        lambda: sandbox.fill(target, masked),
        reset=lambda: shutil.rmtree(target, ignore_errors=True),
    )
    return [
        (f"`cp -a` of {files:,} files", f"{plain:,.0f} ms", ""),
        ("A run's first copy, with masking", f"{first:,.0f} ms, {first / plain:.1f}×", "under 2×"),
        ("Each later copy", f"{later:,.0f} ms, {later / plain:.1f}×", "under 2×"),
    ]


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m bench.sandbox", description=__doc__)
    parser.add_argument("--files", type=int, default=5000)
    parser.add_argument("--rounds", type=int, default=5, help="of copies; 4 times that of commands")
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        rows = _command(Path(folder), 4 * given.rounds)
        rows += _copy(Path(folder), given.files, given.rounds)
    print(table(("Measure", "Median", "Target"), rows))


if __name__ == "__main__":
    main()
