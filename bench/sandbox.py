"""How long a copy and a command in it take, beside `cp -a` of the tracked files."""

import argparse
import os
import shutil
import subprocess
import tempfile
import time
from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path
from random import Random
from statistics import median
from unittest.mock import patch

from bench.figures import table
from moot.evidence.measurement import Script
from moot.evidence.workbench import Workbench
from moot.redact.code_options import CodeOption
from moot.redact.snapshot import Snapshot
from moot.repo.candidates import Wanted, read_candidates
from moot.repo.types import File
from moot.sandbox import folders
from moot.sandbox.sandbox import Sandbox
from moot.sandbox.true_copies import TrueCopies

ROOT = Path(__file__).resolve().parent.parent
TREES = 13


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


def _project(scratch: Path, files: int, megabytes: int) -> Path:
    """The tracked files are slices of moot's own source, of 0.5 to 8 KB, twenty to a folder.

    Half of the ignored bytes are a build's, in 500 files. The rest are 1,000 packages of 10 files.
    """
    source = "".join(path.read_text() for path in sorted((ROOT / "src").rglob("*.py")))
    project, random = scratch / "project", Random(1)
    for number in range(files):
        start = random.randrange(len(source) - 8000)
        text = source[start : start + random.randrange(500, 8000)]
        _write(
            project / f"src/part{number // 400}/unit{number // 20}/file{number}.py", text.encode()
        )
    for number in range(500):
        _write(project / f"build/{number}.o", bytes(megabytes * 1000))
    for number in range(10_000):
        _write(project / f"node_modules/p{number // 10}/{number}.js", bytes(megabytes * 50))
    _write(project / ".gitignore", b"build\nnode_modules\n")
    # Git reads again each file that is as new as its index.
    time.sleep(1)
    git = "git -c user.name=a -c user.email=a@invalid -c gc.auto=0"
    script = f"git init -q -b main && git add -A && {git} commit -qm files && sync"
    subprocess.run(script, shell=True, cwd=project, check=True)
    return project


def _write(path: Path, data: bytes) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(data)


def _copies(project: Path, scratch: Path, rounds: int) -> list[tuple[str, float]]:
    """A copy is timed to the end of a command in it."""
    found, folder = read_candidates(project, Wanted()), scratch / "copies"
    base = found.candidates.base
    started: list[TrueCopies] = []

    def use(copies: TrueCopies) -> None:
        with copies.of(base) as copy:
            assert copy.run("test -s build/1.o -a -s node_modules/p0/1.js").passed

    def start() -> TrueCopies:
        use(copies := TrueCopies(found.store, found.candidates, folder, "auto"))
        return copies

    def clear() -> None:
        shutil.rmtree(scratch / "plain", ignore_errors=True)

    plain, first = _medians(
        rounds,
        lambda: subprocess.run(["cp", "-a", project / "src", scratch / "plain"], check=True),
        lambda: started.append(start()),
        reset=clear,
    )
    copies = started.pop()
    with ExitStack() as held:
        # While every earlier copy is held, the next must be made from nothing.
        held.enter_context(copies.of(base))
        [new] = _medians(rounds, lambda: held.enter_context(copies.of(base)).run("true"))
    [again] = _medians(4 * rounds, lambda: use(copies))
    folders.remove(folder)

    options = [
        CodeOption(name=f"{n}", files=(File("src/new.py", b"%d" % n),)) for n in range(1, TREES)
    ]
    snapshot, probe = Snapshot.take(project), Script(command="test -d src")

    def attempt() -> None:
        bench = Workbench(snapshot, options, folder, "auto")
        assert all(output.passed for output in bench.attempt("seat", probe, ()).values())

    Workbench(snapshot, (), folder, "auto").attempt("first", probe, ())
    [seats] = _medians(1, attempt)
    folders.remove(folder)
    return [
        ("`cp -a` of the tracked files", plain),
        ("A run's first true copy, with the trial and git", first),
        ("A new true copy", new),
        ("A true copy in a used folder", again),
        (f"A seat's first command on {TREES} trees, the base being redacted already", seats),
    ]


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m bench.sandbox", description=__doc__)
    parser.add_argument("--files", type=int, default=5000)
    parser.add_argument("--ignored", type=int, default=1000, help="megabytes")
    parser.add_argument("--rounds", type=int, default=3)
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder)
        os.environ["MOOT_HOME"] = str(scratch / "home")
        project = _project(scratch, given.files, given.ignored)
        if not Sandbox.open(project).can_layer(project, scratch):
            print("This machine has no overlays, so both columns are without them.")
        layered = _copies(project, scratch, given.rounds)
        with patch.object(Sandbox, "can_layer", return_value=False):
            plain = _copies(project, scratch, given.rounds)
    rows = [
        (name, f"{a:,.0f} ms, {a / layered[0][1]:.1f}×", f"{b:,.0f} ms, {b / plain[0][1]:.1f}×")
        for (name, a), (_, b) in zip(layered, plain, strict=True)
    ]
    print(table(("Median", "With overlays", "Without"), rows))
    print("The target for a true copy with overlays is under 1.5×.")


if __name__ == "__main__":
    main()
