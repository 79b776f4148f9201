"""`moot compare` beside a loop that runs the same check in each worktree."""

import argparse
import json
import os
import shlex
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

MOOT = str(Path(sys.executable).with_name("moot"))
PYTEST = f"{shlex.quote(sys.executable)} -m pytest -q -p no:cacheprovider"
CANDIDATES = 6
# Work, not sleep, so that two commands at once compete for the cores as real suites do.
BUSY = """import time, pytest
@pytest.mark.parametrize("n", range(50))
def test_busy(n):
    end = time.process_time() + 0.095
    while time.process_time() < end:
        pass
"""


def sh(command: str, folder: Path) -> str:
    done = subprocess.run(command, shell=True, cwd=folder, capture_output=True, text=True)
    if done.returncode:
        sys.exit(f"{command} failed:\n{done.stdout[-2000:]}{done.stderr[-2000:]}")
    return done.stdout


def timed(work: Callable[[], object]) -> float:
    began = time.perf_counter()
    work()
    return time.perf_counter() - began


def project(folder: Path, files: dict[str, str], edit: Callable[[int], dict[str, str]], count: int):
    """A repository, and a worktree with one commit for each candidate."""

    def commit(root: Path, texts: dict[str, str]) -> None:
        for path, text in texts.items():
            (root / path).parent.mkdir(parents=True, exist_ok=True)
            (root / path).write_text(text)
        sh("git add -A && git -c user.name=b -c user.email=b@invalid commit -qm work", root)

    root, trees = folder / "project", [folder / f"w{n}" for n in range(count)]
    sh("git init -q -b main project", folder)
    commit(root, files)
    for n, tree in enumerate(trees):
        sh(f"git worktree add -q {tree}", root)
        commit(tree, edit(n))
    return root, trees


def compared(root: Path, flags: str, check: str) -> dict:
    result = json.loads(sh(f"{MOOT} compare {flags} --check {shlex.quote(check)} --json", root))
    statuses = {got for row in result["matrix"]["tests"] for got in row["results"].values()}
    assert statuses == {"passed"}, statuses
    return result


def suite(folder: Path, adds: bool) -> tuple[float, float]:
    def edit(n: int) -> dict[str, str]:
        test = {f"test_{n}.py": f"import shop\ndef test_{n}(): assert shop.RATE >= 0\n"}
        return {"shop.py": f"RATE = {n + 1}\n"} | (test if adds else {})

    files = {"shop.py": "RATE = 0\n", "test_busy.py": BUSY, ".gitignore": "__pycache__\n"}
    root, trees = project(folder, files, edit, CANDIDATES)
    loop = timed(lambda: [sh(PYTEST, tree) for tree in trees])
    return timed(lambda: compared(root, "--worktrees", PYTEST)), loop


def warm_build(folder: Path) -> tuple[float, float]:
    """Refs of a C project of 40 files, each of which changes one."""

    def source(n: int, extra: int = 0) -> str:
        steps = "".join(f"  x = x * {k + 3} + (x >> {k % 7 + 1});\n" for k in range(40))
        many = "".join(
            f"unsigned f{n}_{k}(unsigned x) {{\n{steps}  return x + {k + extra};\n}}\n"
            for k in range(12)
        )
        return f"#include <stdio.h>\n#include <stdlib.h>\n{many}"

    files = {f"lib/part{n}.c": source(n) for n in range(40)} | {
        "tests/main.c": "unsigned f0_0(unsigned);\nint main(void) { return f0_0(1) == f0_0(2); }\n",
        "Makefile": "CFLAGS = -O2\nOBJECTS = $(patsubst %.c,%.o,$(wildcard lib/*.c tests/*.c))\n"
        "test: run\n\t./run\nrun: $(OBJECTS)\n\t$(CC) -o $@ $^\n",
        ".gitignore": "*.o\nrun\n",
    }
    root, trees = project(folder, files, lambda n: {f"lib/part{n}.c": source(n, 1)}, CANDIDATES)
    clean = timed(lambda: [sh("make test", tree) for tree in trees])
    for tree in trees:
        shutil.rmtree(tree)
    sh("git worktree prune && make test", root)
    return timed(lambda: compared(root, "--branch 'w*'", "make test")), clean


def growth(folder: Path) -> tuple[float, float]:
    def seconds(count: int) -> float:
        tests = "".join(f"    def test_{n}(self): pass\n" for n in range(100))
        text = f"import unittest\nclass T(unittest.TestCase):\n{tests}"
        files = {f"test_{n}.py": text for n in range(count // 100)}
        (folder / str(count)).mkdir()
        root, _ = project(folder / str(count), files, lambda n: {"shop.py": f"RATE = {n}\n"}, 2)
        check = f"{shlex.quote(sys.executable)} -m unittest"
        return timed(lambda: compared(root, "--worktrees", check))

    return seconds(50_000), seconds(5_000)


def probe(folder: Path) -> tuple[float, float]:
    """A seat's first command, which makes its copies too, on 12 candidates and the base."""
    root, trees = project(
        folder, {"shop.py": "RATE = 0\n"}, lambda n: {"shop.py": f"RATE = {n + 1}\n"}, 12
    )
    command = (
        "python3 -c 'import shop, time\nwhile time.process_time() < 2: pass\nprint(shop.RATE)'"
    )
    loop = timed(lambda: [sh(command, tree) for tree in trees])
    pick = "pick 'Which rate is right?' --worktrees --experiments --quick --no-clerk --force"
    sh(f"{MOOT} {pick} --model relay || test $? = 3", root)
    said: list[str] = []
    seat = f"{MOOT} seat last examiner-1 run {shlex.quote(command)}"
    ours = timed(lambda: said.extend(sh(seat, root).split()))
    assert {str(n) for n in range(13)} <= set(said), said
    return ours, loop


PARTS = {
    "same": ("No test changes, against the loop", lambda folder: suite(folder, False)),
    "adds": ("Each adds a test file, against the loop", lambda folder: suite(folder, True)),
    "warm": ("C refs with a warm build, against clean builds", warm_build),
    "growth": ("50,000 tests, against 5,000", growth),
    "probe": ("A seat's probe of 2 s on 12 candidates, against the loop", probe),
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=PARTS, default=list(PARTS))
    for title, measure in (PARTS[name] for name in parser.parse_args().only):
        with tempfile.TemporaryDirectory() as folder:
            os.environ["MOOT_HOME"] = f"{folder}/home"
            ours, other = measure(Path(folder).resolve())
        print(f"{title}: {ours:.1f} s / {other:.1f} s = {ours / other:.2f}", flush=True)


if __name__ == "__main__":
    main()
