"""Whether real projects' tests give the same counts through `moot compare` as by hand."""

import argparse
import json
import os
import re
import subprocess
import sys
import tempfile
import tomllib
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from bench.figures import table

MOOT = str(Path(sys.executable).with_name("moot"))
BASE = "the base"
COMMIT = "git add -A && git -c user.name=b -c user.email=b@invalid commit -qnm candidate"
# The lines in which a runner sums up for its user, and what in them gives each count. Nothing here
# is moot's. Where a runner prints only `total`, what is left of it has passed.
SUMMARIES = {
    "pytest": (
        r"^[= ]*\d+ \w+.* in [\d.]+s\b.*",
        {
            "passed": r"(\d+) x?passed",
            "failed": r"(\d+) (?:failed|error)",
            "skipped": r"(\d+) (?:skipped|xfailed)",
        },
    ),
    "unittest": (
        r"^Ran \d+ tests? in .*\n\n.*",
        {
            "total": r"Ran (\d+)",
            "failed": r"(?<!expected )(?:failures|errors|successes)=(\d+)",
            "skipped": r"(?:skipped|expected failures)=(\d+)",
        },
    ),
    **dict.fromkeys(
        ("jest", "vitest"),
        (
            r"^ *Tests:? +\d.*",
            {
                "passed": r"(\d+) passed",
                "failed": r"(\d+) failed",
                "skipped": r"(\d+) (?:skipped|todo)",
            },
        ),
    ),
    "ctest": (
        r"^\d+% tests passed.*|.* \(Skipped\)$",
        {"total": r"out of (\d+)", "failed": r"(\d+) tests failed", "skipped": r"\(Skipped\)"},
    ),
    "cargo": (
        r"^test result: .*",
        {"passed": r"(\d+) passed", "failed": r"(\d+) failed", "skipped": r"(\d+) ignored"},
    ),
    "go": (r"^ *--- [A-Z]+:", {"passed": "PASS", "failed": "FAIL", "skipped": "SKIP"}),
    "maven": (
        r"Tests run: .*Skipped: \d+$",
        {
            "total": r"run: (\d+)",
            "failed": r"(?:Failures|Errors): (\d+)",
            "skipped": r"Skipped: (\d+)",
        },
    ),
}


class Counts(NamedTuple):
    passed: int
    failed: int
    skipped: int
    other: int = 0

    def __str__(self) -> str:
        return f"{self.passed}/{self.failed}/{self.skipped}" + f" +{self.other}" * bool(self.other)


class Ran(NamedTuple):
    counts: Counts
    exit_code: int


@dataclass(frozen=True)
class Project:
    """One table of the list. `edit` makes the candidate's change, and `install` readies it."""

    folder: Path
    runner: str
    test: str
    edit: str
    install: str = "true"


def summed_up(runner: str, output: str) -> Counts:
    lines, patterns = SUMMARIES[runner]
    said = "\n".join(re.findall(lines, re.sub(r"\x1b\[[\d;]*m", "", output), re.MULTILINE))
    found = Counter[str]()
    for status, pattern in patterns.items():
        found[status] = sum(int(n) if n.isdigit() else 1 for n in re.findall(pattern, said))
    if "total" in found:
        found["passed"] = found["total"] - found["failed"] - found["skipped"]
    return Counts(found["passed"], found["failed"], found["skipped"])


def in_matrix(runner: str, rows: list[dict], tree: str, unreached: int) -> Counts:
    """Without the rows that a summary cannot have: unittest's subtests, and the base's tests that
    the command stopped short of by hand too."""
    counted = (row for row in rows if not (runner == "unittest" and " " in row["id"]))
    found = Counter(row["results"][tree] for row in counted if tree in row["results"])
    found -= Counter(unknown=unreached)
    usual = [found.pop(status, 0) for status in ("passed", "failed", "skipped")]
    return Counts(*usual, other=found.total())


def shell(command: str, folder: Path) -> subprocess.CompletedProcess[str]:
    return subprocess.run(
        ["bash", "-c", f"exec 2>&1 </dev/null; {command}"],
        cwd=folder,
        stdout=subprocess.PIPE,
        text=True,
        errors="replace",
    )


def must(command: str, folder: Path) -> str:
    if (done := shell(command, folder)).returncode:
        sys.exit(f"`{command}` failed in {folder}:\n{done.stdout[-2000:]}")
    return done.stdout.strip()


def by_hand(project: Project, folder: Path) -> Ran:
    done = shell(project.test, folder)
    if not any(counts := summed_up(project.runner, done.stdout)):
        sys.exit(f"No summary of {project.runner}'s in {folder}:\n{done.stdout[-2000:]}")
    return Ran(counts, done.returncode)


@contextmanager
def worktree(project: Project) -> Iterator[Path]:
    """Detached, so that the repository is left with no branch of the benchmark's."""
    with tempfile.TemporaryDirectory(dir=project.folder.parent) as parent:
        folder = Path(parent, "candidate")
        must(f"git worktree add --detach ../{folder.parent.name}/candidate", project.folder)
        try:
            must(f"({project.edit}) && {COMMIT} && ({project.install})", folder)
            yield folder
        finally:
            must("git worktree remove --force .", folder)


def differences(project: Project, candidate: str, base: Ran, own: Ran) -> Iterator[str]:
    command = [MOOT, "compare", "--branch", candidate, "--check", project.test, "--json"]
    done = subprocess.run(command, cwd=project.folder, capture_output=True, text=True)
    result = json.loads(done.stdout or "{}")
    if done.returncode:
        said = result["error"]["message"] if result.get("error") else done.stderr[-400:]
        yield f"moot exits {done.returncode}: {' '.join(said.split())}"
        return
    for tree, output in result["checks"][0]["outputs"].items():
        name, expected = ("base", base) if tree == BASE else ("candidate", own)
        if output["exit_code"] != expected.exit_code:
            yield f"{name} exits {output['exit_code']}"
        unreached = max(0, sum(base.counts) - sum(expected.counts))
        counts = {
            "output": summed_up(project.runner, output["text"]),
            "matrix": in_matrix(project.runner, result["matrix"]["tests"], tree, unreached),
        }
        yield from (
            f"{name}'s {k} has {got}" for k, got in counts.items() if got != expected.counts
        )


def measured(project: Project) -> tuple[Ran, Ran, list[str]]:
    """The base and the candidate by hand, and what differs from a worktree and from a ref."""
    base = by_hand(project, project.folder)
    with worktree(project) as folder:
        own, commit = by_hand(project, folder), must("git rev-parse HEAD", folder)
        if own.counts == base.counts:
            sys.exit(f"The edit of {project.folder} changes no count, so a mix-up would not show.")
        from_worktree = "; ".join(differences(project, str(folder), base, own))
    return base, own, [from_worktree, "; ".join(differences(project, commit, base, own))]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("list", type=Path, help="a TOML file, as bench/README.md describes")
    parser.add_argument("--only", nargs="+", metavar="NAME", help="some of the list's tables")
    parser.add_argument("--keep", type=Path, metavar="DIR", help="a MOOT_HOME to keep the runs in")
    arguments = parser.parse_args()
    listed = tomllib.loads(arguments.list.read_text())
    rows, found = [], []
    with tempfile.TemporaryDirectory() as home:
        os.environ["MOOT_HOME"] = str((arguments.keep or Path(home)).resolve())
        for name in arguments.only or listed:
            folder = (arguments.list.parent / listed[name]["folder"]).resolve()
            base, own, differing = measured(Project(**listed[name] | {"folder": folder}))
            rows.append([name, base.counts, own.counts, *(said or "same" for said in differing)])
            found += differing
            print(*rows[-1], sep=" | ", file=sys.stderr, flush=True)
    print(table(["Project", "Base by hand", "Candidate by hand", "Worktree", "Ref"], rows))
    user = "an ordinary user" if os.geteuid() else "root"
    print(f"\nCounts are passed/failed/skipped. As {user}: {found.count('')} of {len(found)} same.")
    sys.exit(any(found))


if __name__ == "__main__":
    main()
