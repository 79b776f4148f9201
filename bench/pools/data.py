"""Agents' patches for SWE-bench Verified tasks, read from clones of those who published them."""

import json
import re
import subprocess
from collections.abc import Iterator
from dataclasses import dataclass, field
from fnmatch import fnmatch
from functools import cached_property
from pathlib import Path
from typing import Any

from moot.errors import MootError

COMMITS = {
    "swe-bench-results": "928b9e0",
    "SWE-bench": "e7a9e26",
    "vorflux-swe-benchmarks": "9e2acad",
    "vexp-swe-bench": "d658e34",
}
_OURS = re.compile(r"sphinx-doc__.*|pytest-dev__.*|sympy__.*[02468]")
_VORFLUX = "evaluation/verified/20250519_vorflux_opus46-code_gpt55h-review"
_PACKAGE = re.compile(r"a/(sphinx|sympy|src)/(?!\S*/tests/)")


def git(repo: Path, *words: object, given: str = "") -> str:
    command = ["git", "-C", str(repo), *map(str, words)]
    done = subprocess.run(command, input=given.encode(), capture_output=True, check=False)
    if done.returncode:
        raise MootError(f"git {words[0]} failed in {repo}: {done.stderr.decode().strip()}")
    return done.stdout.decode()


def source_edits(diff: str) -> tuple[str, ...]:
    """The lines that a patch adds to the package or takes from it, less blanks and comments."""
    files = sorted(file for file in diff.split("diff --git ") if _PACKAGE.match(file))
    lines = (line for file in files for line in file.splitlines())
    return tuple(line.rstrip() for line in lines if re.match(r"[-+](?![-+]{2} )\s*[^\s#]", line))


@dataclass
class Task:
    """`patches` says of each diff whether it passed, and `selectors` of each selector's choice.

    `tests` are the names of the hidden tests.
    """

    project: str
    base: str
    version: str
    problem: str
    patches: list[tuple[str, bool]] = field(default_factory=list)
    selectors: dict[str, bool] = field(default_factory=dict)
    tests: list[str] = field(default_factory=list)

    @cached_property
    def pool(self) -> dict[str, bool]:
        """One patch for each set of source edits, and none where the labels of a set differ."""
        alike: dict[tuple[str, ...], list[tuple[str, bool]]] = {}
        for patch in self.patches:
            alike.setdefault(source_edits(patch[0]), []).append(patch)
        return dict(
            same[0] for edits, same in alike.items() if edits and len({p for _, p in same}) == 1
        )


@dataclass(frozen=True)
class _Clone:
    folder: Path

    def text(self, path: str) -> str:
        return git(self.folder, "show", f"{COMMITS[self.folder.name]}:{path}")

    def value(self, path: str) -> Any:
        return json.loads(self.text(path))

    def rows(self, path: str) -> list[dict[str, Any]]:
        return [json.loads(line) for line in self.text(path).split("\n") if line]

    def paths(self, pattern: str) -> list[str]:
        listed = git(self.folder, "ls-tree", "-rz", "--name-only", COMMITS[self.folder.name])
        return [path for path in listed.split("\0") if fnmatch(path, pattern)]


def _predictions(clone: _Clone, path: str, labels: str) -> Iterator[tuple[str, str, bool]]:
    passed = set(clone.value(labels)["resolved"])
    for row in clone.rows(path):
        yield row["instance_id"], row["model_patch"], row["instance_id"] in passed


def tasks(sources: Path) -> dict[str, Task]:
    """By names such as sympy-14976: those with four or more patches, of which only some pass."""
    eleven, reports, vorflux, vexp = (_Clone(sources / name) for name in COMMITS)
    found = {
        row["instance_id"]: Task(
            row["repo"].split("/")[1], row["base_commit"], row["version"], row["problem_statement"]
        )
        for row in reports.value("fvk_bench/data/instances_verified500.json")
        if _OURS.fullmatch(row["instance_id"])
    }
    agents = {
        agent: list(_predictions(eleven, path, f"filtered_results/results_{agent}.json"))
        for path in eleven.paths("agents_solution/*.jsonl")
        if (agent := Path(path).stem)
    }
    patches = [patch for made in agents.values() for patch in made]
    patches += _predictions(
        vorflux, f"{_VORFLUX}/all_preds.jsonl", f"{_VORFLUX}/results/results.json"
    )
    for row in vexp.rows("results/swebench-2026-03-22.jsonl"):
        patches.append((row["instanceId"], row["modelPatch"], row["resolved"]))
    for path in reports.paths("results/*/eval/*.report.json"):
        folder, arm = Path(path).parents[1], Path(path).name.split(".")[0]
        report = reports.value(path).get(folder.name, {}) if folder.name in found else {}
        if "tests_status" in report:
            diff = reports.text(f"{folder}/solutions/solution_{arm}.patch")
            patches.append((folder.name, diff, report["resolved"]))
            kinds = (report["tests_status"][kind] for kind in ("FAIL_TO_PASS", "PASS_TO_PASS"))
            found[folder.name].tests = [t for k in kinds for t in k["success"] + k["failure"]]
    for name, diff, passed in patches:
        if name in found and diff:
            found[name].patches.append((diff, bool(passed)))
    for path in eleven.paths("algorithm_chosen_agent_solutions/metadata/*.jsonl"):
        chosen = {row["instance_id"]: row["chosen_agent"] for row in eleven.rows(path)}
        for name, task in found.items():
            made = agents.get(chosen.get(name, ""), [])
            task.selectors[Path(path).stem] = any(passed for n, _, passed in made if n == name)
    return {
        name.split("__")[1]: task
        for name, task in sorted(found.items())
        if len(task.pool) >= 4 and len(set(task.pool.values())) == 2
    }
