"""Replay LLMBar's recorded verdicts through pick, to see what the order check buys.

Each judge gives the verdict that was recorded for the order that it is shown, and fails where that
reply could not be read. Every pair is replayed from both base orders. Without the check, the
result is the option that has two votes.
"""

import argparse
import csv
import os
import sys
import tempfile
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import count
from pathlib import Path

import moot
from bench.figures import table
from moot.brief import Option
from moot.intake.balance import base_order
from moot.testing import Fault, Request, Scripted, Step, prefers

NAMES = {"1": "Alder", "2": "Birch"}
FIELDS = ("label", "judge", "strategy", "winner_as_listed", "winner_swapped")
COLUMNS = (
    *("Judge", "Prompt", "Runs", "Wrong, unchecked", "No winner, unchecked"),
    *("Wrong, checked", "No winner, checked", "Wrong among winners"),
)


@dataclass(frozen=True)
class Replayed:
    right: str
    unchecked: str | None
    checked: str | None


def _seed_that_starts_with(name: str) -> int:
    options = tuple(Option(name=name) for name in NAMES.values())
    return next(seed for seed in count() if base_order(options, seed)[0].name == name)


@cache
def outcome(as_listed: str, swapped: str, first: str) -> tuple[str | None, str | None]:
    """The leader and the winner of a whole pick. Pairs with the same verdicts share one."""

    def judge(request: Request) -> Step:
        shown = next(iter(request.reply_schema["properties"]["scores"]["properties"]))
        verdict = as_listed if shown == NAMES["1"] else swapped
        return prefers(NAMES[verdict]) if verdict else Fault("rejected", "unreadable")

    with tempfile.TemporaryDirectory() as empty:
        result = moot.pick(
            "Which output is better?",
            options=list(NAMES.values()),
            repo=empty,
            model=Scripted({"judge-*": judge}),
            seed=_seed_that_starts_with(NAMES[first]),
            clerk=False,
            force=True,
        )
    if result.error and result.error.code != "seats-failed":
        raise RuntimeError(result.error.message)
    return result.detail.leader if result.detail else None, result.winner


def replay(row: dict[str, str]) -> Iterator[Replayed]:
    for first in NAMES:
        found = outcome(row["winner_as_listed"], row["winner_swapped"], first)
        yield Replayed(NAMES[row["label"]], *found)


def _figures(runs: Sequence[Replayed]) -> list[str]:
    cells, among = [f"{len(runs):,}"], []
    for winners in ([run.unchecked for run in runs], [run.checked for run in runs]):
        wrong = sum(w not in (None, run.right) for w, run in zip(winners, runs, strict=True))
        none = winners.count(None)
        cells += (f"{number:,} ({number / len(runs):.1%})" for number in (wrong, none))
        among.append(f"{wrong / (len(runs) - none):.1%}" if none < len(runs) else "–")
    return [*cells, " → ".join(among)]


def report(rows: Sequence[dict[str, str]]) -> str:
    groups: dict[tuple[str, str], list[Replayed]] = {}
    for row in rows:
        groups.setdefault((row["judge"], row["strategy"]), []).extend(replay(row))
    groups["All", ""] = [run for runs in groups.values() for run in runs]
    return table(COLUMNS, ([*key, *_figures(runs)] for key, runs in groups.items()))


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m bench.llmbar", description=__doc__)
    parser.add_argument("verdicts", type=Path, help=f"a CSV file with {', '.join(FIELDS)}")
    path = parser.parse_args().verdicts
    try:
        rows = list(csv.DictReader(path.read_text(encoding="utf-8-sig").splitlines()))
    except (OSError, ValueError, csv.Error) as error:
        parser.error(f"cannot read {path}: {error}")
    for number, row in enumerate(rows or [{}], 2):
        winners = {row.get("winner_as_listed"), row.get("winner_swapped")}
        if set(FIELDS) - set(row) or row["label"] not in NAMES or winners - {"", *NAMES}:
            parser.error(
                f"line {number} of {path} needs {', '.join(FIELDS)}, with 1 or 2 as outputs"
            )
    with tempfile.TemporaryDirectory() as home:
        os.environ["MOOT_HOME"] = home
        print(report(rows))
    return 0


if __name__ == "__main__":
    sys.exit(main())
