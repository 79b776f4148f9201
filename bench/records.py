"""Scores the reader on labelled records, if --labelled names their folder.

Times the whole of `moot adr check` on 200 records in a generated repository of 10,000 files.

Each record has two quotes and a search. In the second case a tenth of the quoted files have been
renamed and a tenth edited. Run: python -m bench.records
"""

import argparse
import json
import os
import random
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from moot.brief import Option
from moot.evidence.checks import Absence, CheckedEvidence, Quote
from moot.protocols.account import Point
from moot.records.checkout import Checkout
from moot.records.code import Code
from moot.records.decision import Decision
from moot.records.folder import load_records
from moot.records.premises import premises_of
from moot.records.render import render
from moot.records.stamp import Stamp, with_stamp
from moot.records.style import Style

FILES, RECORDS, FUNCTIONS = 10_000, 200, 15
COMMAND = [sys.executable, "-c", "from moot.cli import main; main()", "adr", "check", "--json"]


def module(index: int) -> str:
    return f"src/package_{index // 100}/module_{index}.py"


def write_code(root: Path) -> None:
    dice = random.Random(0)
    names = [
        "".join(dice.choices("etaoinshrdlucmfw", k=dice.randint(4, 12))) for _ in range(20_000)
    ]
    for index in range(FILES):
        near = names[index // 100 * 200 :][:300]
        functions = (
            "def {}({}, {}):\n    result = {}.{}({})\n    return result\n".format(
                *dice.choices(near, k=6)
            )
            for _ in range(FUNCTIONS)
        )
        path = root / module(index)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(f"import os\n\nLIMIT_{index} = 30\n\n" + "\n\n".join(functions))


def quoted(index: int) -> CheckedEvidence:
    path, line = module(index), f"LIMIT_{index} = 30"
    quote = Quote(path=path, quote=line, premise=True)
    return CheckedEvidence(evidence=quote, status="verified", path=path, start=3, end=3, text=line)


def write_records(root: Path) -> None:
    code = Code(Checkout.of(root), ())
    (root / "docs/adr").mkdir(parents=True)
    for number in range(1, RECORDS + 1):
        search = Absence(
            no_match_for=rf"import\s+broker{number}\b|Broker{number}\(",
            within=("", "src", "*.py")[number % 3],
            premise=True,
        )
        checks = (quoted(number * 40), quoted(number * 40 + 1))
        checks += (CheckedEvidence(evidence=search, status="verified"),)
        decision = Decision(
            title=f"Keep limit {number} in the process",
            question="Where does the limit live?",
            options=(Option(name="In the process"), Option(name="In a broker")),
            chosen="In the process",
            reasons=(Point(text="Nothing uses a broker.", checks=checks),),
            run=f"run{number}",
            protocol="pick",
            seed=number,
        )
        stamp = Stamp(
            **decision.model_dump(include={"run", "protocol", "seed", "chosen"}),
            premises=premises_of(decision.reasons, code),
        )
        path = f"docs/adr/{number:04}-limit.md"
        text = with_stamp(render(decision, Style(), path, number), path, stamp)
        (root / path).write_text(text, encoding="utf-8")


def disturb(root: Path) -> int:
    """Returns how many records are now stale."""
    for number in range(10, RECORDS + 1, 10):
        renamed, edited = root / module(number * 40), root / module(number * 40 - 40)
        renamed.rename(renamed.with_stem(f"renamed_{number}"))
        edited.write_text(edited.read_text().replace("= 30", "= 60"))
    return RECORDS // 10


def measure(case: str, root: Path, stale: int, runs: int) -> float:
    seconds, before = [], os.times()
    for _ in range(runs):
        began = time.perf_counter()
        done = subprocess.run(COMMAND, cwd=root, capture_output=True, check=False)
        seconds.append(time.perf_counter() - began)
        found = json.loads(done.stdout or "{}")
        if found.get("premises") != RECORDS * 3 or len(found["stale"]) != stale:
            sys.exit(f"{case}: the check gave a wrong result. {done.stderr.decode()}")
    median = statistics.median(seconds)
    # Wall time means little on a busy machine. Windows reports no CPU time for a child.
    cpu = (sum(os.times()[2:4]) - sum(before[2:4])) / runs
    spread = f"from {min(seconds):.2f} to {max(seconds):.2f} s"
    print(f"{case}: median {median:.2f} s, {spread}; mean CPU time {cpu:.2f} s")
    return median


def score_reader(folder: Path) -> None:
    """The folder holds projects, and `expected.jsonl` with a line for each of their records."""
    lines = (folder / "expected.jsonl").read_text("utf-8").splitlines()
    labels = [json.loads(line) for line in lines]
    read = {
        (repo, r.path): [r.number, r.title, r.status, len(r.options) or None, r.chosen]
        for repo in {label["repo"] for label in labels}
        for r in load_records(folder / repo)[0]
    }
    right = 0
    for label in labels:
        expected = [label[key] for key in ("number", "title", "status", "option_count", "chosen")]
        found = read.get((label["repo"], label["path"]))
        right += found == expected
        if found != expected:
            print(f"{label['repo']}/{label['path']}: read {found}, labelled {expected}")
    print(f"{right} of {len(labels)} records are right in every field; {len(read)} were found")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=5)
    parser.add_argument("--limit", type=float, default=2.0, help="fail above this many seconds")
    parser.add_argument("--labelled", type=Path, metavar="DIR")
    arguments = parser.parse_args()
    if arguments.labelled:
        score_reader(arguments.labelled)
    with tempfile.TemporaryDirectory() as folder:
        root = Path(folder)
        write_code(root)
        write_records(root)
        for command in (["init", "-q"], ["add", "-A"]):
            subprocess.run(["git", *command], cwd=root, check=True)
        size = sum(path.stat().st_size for path in root.glob("src/*/*.py"))
        print(f"{RECORDS} records, {FILES:,} files, {size / 1e6:.0f} MB")
        medians = [measure("unchanged", root, 0, arguments.runs)]
        medians.append(measure("renamed and edited", root, disturb(root), arguments.runs))
    if max(medians) > arguments.limit:
        sys.exit(f"Over the limit of {arguments.limit} s.")


if __name__ == "__main__":
    main()
