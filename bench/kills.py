"""kill -9 at seeded points of all five protocols, over HTTP on loopback, with scripted replies.

Each run is resumed. It must give the result and the files of an unbroken run, verify, and repeat
no request whose reply was journalled. Every seat uses tools if it has any, and needs a repair.
"""

import argparse
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from tests.faults.killing import KINDS, Victim
from tests.faults.stage import FILES, PROTOCOLS, Stage


def _repository(root: Path) -> Path:
    for name, text in FILES.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text)
    git = ["git", "-C", str(root), "-c", "user.name=moot", "-c", "user.email=bench@example.com"]
    for arguments in (["init", "-q"], ["add", "-A"], ["commit", "-qm", "Start"]):
        subprocess.run([*git, *arguments], check=True)
    return root


def _points(victim: Victim, count: int, seed: int) -> Iterator[tuple[str, int]]:
    """The kinds take turns, and no point comes twice."""
    wanted = {kind: len(range(at, count, len(KINDS))) for at, kind in enumerate(KINDS)}
    for kind, many in wanted.items():
        yield from ((kind, point) for point in victim.points(kind, many, seed))


def _trial(protocol: str, repo: Path, count: int, seed: int) -> tuple[int, int]:
    """Prints the protocol's row. Returns how many kills there were, and how many passed."""
    with Stage(protocol) as stage:
        victim, kept = Victim(stage, repo, repo.parent), []
        points = list(_points(victim, count, seed))
        for kind, point in points:
            try:
                kept.append(victim.check(kind, point))
            except AssertionError as error:
                print(f"{protocol}, {kind} {point}: {error}", file=sys.stderr)
    row = (protocol, victim.sizes["request"], len(points), len(kept), sum(kept))
    print("|", " | ".join(map(str, row)), "|", flush=True)
    return len(points), len(kept)


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m bench.kills", description=__doc__)
    parser.add_argument("--points", type=int, default=40, help="for each protocol (default: 40)")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--protocol", choices=PROTOCOLS, action="append")
    given = parser.parse_args()
    print("| Protocol | Requests in a run | Kills | Resumed alike | Replies not paid for again |")
    print("|---|---|---|---|---|", flush=True)
    with tempfile.TemporaryDirectory() as scratch:
        repo = _repository(Path(scratch) / "repo")
        rows = [_trial(p, repo, given.points, given.seed) for p in given.protocol or PROTOCOLS]
    kills, passed = map(sum, zip(*rows, strict=True))
    print(f"\n{passed} of {kills} killed runs resumed to the unbroken result.")
    return int(passed < kills)


if __name__ == "__main__":
    sys.exit(main())
