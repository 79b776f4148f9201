"""Pools of real agents' patches, as a folder of rivals for `bench.quality`."""

import argparse
import random
import sys
from pathlib import Path

from bench.pools import data, folder
from bench.quality.plan import SEED
from moot.errors import MootError

TRIED = (
    *("pytest-5787", "pytest-7205", "sphinx-8056", "sphinx-10466", "sympy-13798"),
    *("sympy-14248", "sympy-14976", "sympy-15976", "sympy-16792"),
)
SCORED, WITH_NONE, LEAST_PATCHES = 20, 8, 4


def draw(tasks: dict[str, data.Task]) -> dict[str, list[str]]:
    """The names in each part. No pool is in two."""
    fresh = sorted(tasks.keys() - {*TRIED})
    random.Random(SEED).shuffle(fresh)
    failing = [n for n in fresh[SCORED:] if [*tasks[n].pool.values()].count(False) >= LEAST_PATCHES]
    parts = {"scored": fresh[:SCORED], "failing": failing[:WITH_NONE]}
    return parts | {"tuning": sorted(tasks.keys() - {*parts["scored"], *parts["failing"]})}


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="python -m bench.pools", description=__doc__)
    parser.add_argument("sources", type=Path, help="holds the clones that bench/README.md lists")
    commands = parser.add_subparsers(dest="command", required=True)
    add = commands.add_parser("write", help="write one part's pools to a new folder").add_argument
    add("part", choices=("scored", "failing", "tuning"))
    add("folder", type=Path)
    add("--python", default="3.9", help="for the projects, as uv takes it")
    add = commands.add_parser("test", help="run a task's hidden tests on a patch").add_argument
    add("case", type=Path, help="a pool's folder")
    add("patches", type=Path, nargs="*", metavar="PATCH")
    return parser


def _run(given: argparse.Namespace) -> int:
    tasks = data.tasks(given.sources)
    if given.command == "test":
        task = tasks[given.case.name]
        diffs = [patch.read_bytes().decode() for patch in given.patches]
        failed = folder.hidden_failures(task, given.sources, given.case, diffs)
        print(*failed, f"{len(failed)} of {len(task.tests)} hidden tests fail.", sep="\n")
        return 1 if failed else 0
    given.folder.mkdir(parents=True)
    for name in draw(tasks)[given.part]:
        place, failing = given.folder / name, given.part == "failing"
        table = folder.write(tasks[name], given.sources, place, given.python, only_failing=failing)
        with (given.folder / "answers.toml").open("a", encoding="utf-8") as answers:
            print(table, file=answers)
    return 0


def main() -> int:
    try:
        return _run(_parser().parse_args())
    except (MootError, OSError) as error:
        print(error, file=sys.stderr)
        return 2


if __name__ == "__main__":
    sys.exit(main())
