"""How often the dossier holds a case's deciding lines, and what it costs to build.

python -m bench.dossier recall [--held-out]
python -m bench.dossier speed [FILES ...]
"""

import argparse
import json
import random
import re
import statistics
import subprocess
import sys
from collections.abc import Sequence
from itertools import groupby
from pathlib import Path

from bench.corpus import Case, cache_folder, checkout, deciding_lines, load_cases
from bench.large import Decision, load_decisions
from moot.brief import Brief, Frozen
from moot.dossier.build import build_dossier
from moot.redact.snapshot import Snapshot

TIERS = (16_000, 4_000, 1_000)
FILE_LINES = (20, 300)
FILES_A_FOLDER = 25

# A process of its own, so that imports and peak memory are those of one run.
_TIMED = """
import sys, time
began = time.perf_counter()
from pathlib import Path
from moot.brief import Brief, Frozen
from moot.dossier.build import build_dossier
from moot.redact.snapshot import Snapshot
brief = Brief[Frozen].model_validate_json(sys.argv[2])
snapshot = Snapshot.take(Path(sys.argv[1]))
assert build_dossier(snapshot, brief, tokens=16_000).excerpts
wall = time.perf_counter() - began
import resource
own, git = map(resource.getrusage, (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN))
cpu = own.ru_utime + own.ru_stime + git.ru_utime + git.ru_stime
peak = own.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e6 / 1024)
print([len(snapshot.paths()), wall, cpu, peak])
"""


def brief_of(case: Case | Decision) -> Brief[Frozen]:
    return Brief[Frozen](
        question=case.question,
        options=case.options,
        feature=case.feature,
        constraints=case.constraints,
        terms=Frozen(),
    )


def holds_deciding_lines(case: Case, twin: bool) -> list[bool]:
    """For each tier, whether every deciding line that is not blank is in the dossier."""
    snapshot = Snapshot.take(checkout(case, twin))
    wanted = {
        (path, number)
        for path, start, end in deciding_lines(case, twin)
        for number, line in enumerate((snapshot.text(path) or "").split("\n"), 1)
        if start <= number <= end and line.strip()
    }
    dossiers = (build_dossier(snapshot, brief_of(case), tokens=tokens) for tokens in TIERS)
    return [
        bool(wanted)
        and wanted <= {(e.path, n) for e in dossier.excerpts for n in range(e.start, e.end + 1)}
        for dossier in dossiers
    ]


def recall(held_out: bool) -> None:
    """A case and its twin count as two, though they mostly succeed or fail together."""
    _row("Code bases", *(f"{tokens:,} tokens" for tokens in TIERS))
    _row(*["---"] * (len(TIERS) + 1))
    for group in (False, True) if held_out else (False,):
        cases = [case for case in load_cases() if case.held_out == group]
        rows = [holds_deciding_lines(case, twin) for case in cases for twin in (False, True)]
        counts = map(sum, zip(*rows, strict=True))
        shares = (f"{count}/{len(rows)} ({count / len(rows):.0%})" for count in counts)
        _row("held out" if group else "tuning", *shares)


def passages_held(decision: Decision) -> list[bool]:
    """For each deciding passage, whether all its lines are in the standard dossier."""
    tree = decision.repository.tree()
    dossier = build_dossier(Snapshot.take(tree), brief_of(decision), tokens=TIERS[0])
    return [
        any(e.path == path and e.start <= start and end <= e.end for e in dossier.excerpts)
        for path, start, end in (span.lines(tree) for span in decision.deciding)
    ]


def recall_in_large(held_out: bool) -> None:
    _row("Repository", "Deciding passages")
    _row("---", "---")
    for repository, decisions in groupby(load_decisions(), lambda decision: decision.repository):
        if held_out or not repository.held_out:
            held = [found for decision in decisions for found in passages_held(decision)]
            name = repository.name + ", held out" * repository.held_out
            _row(name, f"{sum(held)}/{len(held)} ({sum(held) / len(held):.0%})")


def large_repository(count: int, cases: Sequence[Case]) -> Path:
    """Seeded slices of real source files, committed to git and cached.

    Each folder has its own suffix on names, or every name would be defined thousands of times.
    """
    root = cache_folder() / f"large-{count}"
    if (root / ".git" / "complete").exists():
        return root
    trees = {case.code_base.name: checkout(case, False) for case in cases}.values()
    sources = [
        (path.stem, re.split(r"(?<=[a-z]_[a-z])", path.read_text(encoding="utf-8")))
        for tree in trees
        for path in sorted(tree.rglob("*.py"))
        if path.stat().st_size > 4_000
    ]
    chance = random.Random(count)
    for number in range(count):
        folder = number // FILES_A_FOLDER
        stem, pieces = chance.choice(sources)
        lines = f"{folder:x}".join(pieces).split("\n")
        start = chance.randrange(len(lines) - FILE_LINES[0])
        path = root / f"service{folder // 40}" / f"part{folder}" / f"{stem}{number}.py"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text("\n".join(lines[start : start + chance.randint(*FILE_LINES)]), "utf-8")
    who = ("-c", "user.name=moot bench", "-c", "user.email=bench@example.com", "-c", "gc.auto=0")
    for command in (("init", "-q"), ("add", "-A"), ("commit", "-qm", "Start", "--allow-empty")):
        packed = ("-c", "core.bigFileThreshold=1", "-c", "core.compression=1")
        subprocess.run(["git", *who, *packed, "-C", str(root), *command], check=True)
    (root / ".git" / "complete").touch()
    return root


def speed(counts: Sequence[int], runs: int) -> None:
    """Imports, snapshot and dossier, with the files in the system's cache. Medians of `runs`."""
    cases = [case for case in load_cases() if not case.held_out]
    real = {case.code_base.name: case for case in cases}
    trials = [(name, checkout(case, False), case) for name, case in real.items()]
    trials += [("generated", large_repository(count, cases), cases[0]) for count in counts]
    _row("Repository", "Files", "Wall s", "CPU s", "Peak MB")
    _row(*["---"] * 5)
    for name, root, case in trials:
        command = [sys.executable, "-c", _TIMED, str(root), brief_of(case).model_dump_json()]
        _warming, *timed = [json.loads(subprocess.check_output(command)) for _ in range(runs + 1)]
        files, wall, cpu, peak = map(statistics.median, zip(*timed, strict=True))
        _row(name, f"{files:,.0f}", f"{wall:.2f}", f"{cpu:.2f}", f"{peak:.0f}")


def _row(*cells: str) -> None:
    print(f"| {' | '.join(cells)} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m bench.dossier")
    commands = parser.add_subparsers(dest="command", required=True)
    first = commands.add_parser("recall", help="the share of cases with every deciding line")
    first.add_argument("--held-out", action="store_true", help="also those kept out of tuning")
    second = commands.add_parser("speed", help="time and memory, on real and generated code")
    second.add_argument("files", nargs="*", type=int, default=[10_000, 100_000])
    second.add_argument("--runs", type=int, default=3)
    given = parser.parse_args()
    if given.command == "recall":
        recall(given.held_out)
        print()
        recall_in_large(given.held_out)
    else:
        speed(given.files, given.runs)


if __name__ == "__main__":
    main()
