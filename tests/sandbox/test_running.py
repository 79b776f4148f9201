"""Outcomes and limits. The limits are tiny, and every load ends by itself."""

import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from moot.errors import InputError, Stopped
from moot.evidence.measurement import Script
from moot.evidence.workbench import Workbench
from moot.redact.snapshot import Snapshot
from moot.repo.types import File
from moot.sandbox import folders
from moot.sandbox.types import Limits

OWN = "moot/scratch/own/a/0/tree"


def nap(world):
    """A process that `world.running` finds."""
    return f"sh -c 'touch began; sleep 30; :' {world.top}"


def bench(world):
    mode = "none" if world.sandbox.kind == "none" else "auto"
    return Workbench(Snapshot.take(world.root), (), world.top / "moot/scratch", mode)


def until(condition):
    deadline = time.monotonic() + 20
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def test_output_is_whole_plain_and_the_same_in_any_copy(any_world):
    done = any_world.run(r"cat; pwd; echo ~ $TMPDIR >&2; printf '\033[31mred\377'; exit 3")
    assert (done.exit_code, done.stopped, done.text) == (3, "", ".\n~ /tmp\nred�")
    assert any_world.run("kill -9 $$").exit_code == 137


def test_output_names_no_folder_above_the_project(unopened, monkeypatch):
    monkeypatch.setenv("VIRTUAL_ENV", str(unopened.top / "elsewhere"))
    (unopened.root / ".git").mkdir()
    unopened.root /= "internal"
    unopened.open("none")
    assert unopened.run("echo $PATH").text.startswith(
        "../.venv/bin:../node_modules/.bin:<environment>/bin:"
    )


def test_a_hang_is_stopped(any_world):
    for command in (f"trap '' TERM; {nap(any_world)}", f"exec >&- 2>&-; {nap(any_world)}"):
        done = any_world.run(command, seconds=0.3)
        assert (done.exit_code, done.stopped, any_world.running()) == (
            None,
            "it ran for over 0.3 s",
            [],
        )


def test_a_detached_child_ends_with_its_command(any_world):
    detach = "setsid" if sys.platform == "linux" else "nohup"
    done = any_world.run(f"({detach} {nap(any_world)} &); until [ -e began ]; do sleep .02; done")
    assert (done.exit_code, done.stopped, any_world.running()) == (0, "", [])


@pytest.mark.parametrize(
    ("command", "limit", "stop"),
    [
        ("seq 300000; sleep 20", {"output_bytes": 1000}, "output"),
        ("for i in $(seq 12); do sleep 20 & done; wait", {"processes": 8}, "processes"),
        (
            "x=$(head -c 9000000 /dev/zero | tr '\\0' x); sleep 20; :",
            {"memory_bytes": 8_000_000},
            "memory",
        ),
        ("head -c 2000000 /dev/zero > big", {"disk_bytes": 500_000}, "disk"),
        ("for i in 1 2 3; do seq 60000 > $TMPDIR/$i; done", {"disk_bytes": 500_000}, "disk"),
    ],
)
def test_a_command_is_stopped_at_a_limit(any_world, command, limit, stop):
    reason = Limits(**limit).reason(stop)
    done = any_world.run(f"{command} # {any_world.top}", **limit)
    assert (done.exit_code, done.stopped, any_world.running()) == (None, reason, [])
    assert any_world.run("echo next").text == "next\n"


def test_the_limit_is_on_memory_in_use(any_world):
    code = (
        "import mmap, os, time; room = mmap.mmap(-1, 10**9, mmap.MAP_PRIVATE); "
        "shared = b'x' * 40_000_000; os.fork(); os.fork(); time.sleep(0.6)"
    )
    assert any_world.run(f'python3 -IS -c "{code}"', memory_bytes=100_000_000).passed


def test_a_full_disk_stops_the_run(unopened, monkeypatch):
    unopened.open("none")
    monkeypatch.setattr("moot.sandbox.watch.FULL", 10**18)
    with pytest.raises(Stopped, match="is full"):
        unopened.run("true")


def test_a_running_command_and_one_that_waits_for_its_copy_can_be_cancelled(any_world):
    first, second = bench(any_world), bench(any_world)
    with ThreadPoolExecutor() as pool:
        running = pool.submit(first.attempt, "a", Script(command=nap(any_world)), ())
        until(lambda: (any_world.top / OWN / "began").exists())
        waiting = pool.submit(second.attempt, "a", Script(command="touch overlapped"), ())
        time.sleep(0.2)
        for workbench, future in ((second, waiting), (first, running)):
            workbench.stop()
            assert future.exception().code == "interrupted"
    assert not (any_world.top / OWN / "overlapped").exists() and not any_world.running()


@pytest.mark.parametrize("mode", [pytest.param("auto", marks=pytest.mark.sandbox), "none"])
def test_killing_moot_ends_the_command_and_frees_its_copy(unopened, mode):
    unopened.open(mode)
    code = """
import sys, pathlib
from moot.evidence.workbench import Script, Snapshot, Workbench
root, folder = map(pathlib.Path, sys.argv[1:3])
bench = Workbench(Snapshot.take(root), (), folder, sys.argv[3])
bench.attempt("a", Script(command=sys.argv[4]), ())
"""
    arguments = [unopened.root, unopened.top / "moot/scratch", mode, nap(unopened)]
    with subprocess.Popen([sys.executable, "-c", code, *arguments]) as process:
        until(lambda: (unopened.top / OWN / "began").exists())
        process.kill()
    until(lambda: not unopened.running())
    [output] = bench(unopened).attempt("a", Script(command="ls began"), ()).values()
    assert output.text == "began\n"


def test_a_path_outside_the_copy_and_a_command_that_is_not_text_are_refused(unopened):
    unopened.open("none")
    for path in ("../x", str(unopened.top / "x"), ""):
        with pytest.raises(InputError, match="not inside the copy"):
            folders.write(unopened.copy.tree, [File(path, b"")])
    for command in ("echo \0", "#" * 100_001):
        with pytest.raises(InputError, match="must be text of at most"):
            unopened.run(command)
