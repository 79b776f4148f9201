"""Masking: whether its time is linear, and its score on a set of secrets and look-alikes."""

import argparse
import json
import sys
import time
from pathlib import Path

from bench.figures import share, table
from moot.redact.secrets import mask

NEAR_MISSES = (
    *("def total(order):\n    return sum(order.lines)\n", "password=", "password = x\n", "key"),
    *('password: "', "'token', ", '\\"secret', "password ", "<password>", "name: PASSWORD\n"),
    *(
        "password(",
        "password:\n",
        "secret=a ",
        'secret = "' + "ab " * 150 + '"',
        "key=" + "aB" * 290,
    ),
    *("a", " ", "://a:", "eyJa", "-us", "mysql a ", "BEGIN PRIVATE KEY", "sk-proj-", "Bearer a"),
)
SMALL, LARGE, MOST_GROWTH = 50_000, 500_000, 20


def seconds(piece: str, size: int) -> float:
    text, began = piece * (size // len(piece)), time.process_time()
    mask(text, "settings.yaml")
    return time.process_time() - began


def linearity() -> bool:
    mask("".join(NEAR_MISSES))
    rows = [(piece, seconds(piece, SMALL), seconds(piece, LARGE)) for piece in NEAR_MISSES]
    shown = [(f"`{p[:24]!r}`", f"{a:.3f}", f"{b:.3f}", f"{b / a:.1f}") for p, a, b in rows]
    print(table(("Repeated", f"{SMALL:,} characters, s", f"{LARGE:,}, s", "Growth"), shown))
    return all(large < small * MOST_GROWTH for _, small, large in rows)


def score(file: Path) -> None:
    cases = json.loads(file.read_text())
    shown = [(case, mask(case["text"], case.get("path", ""))) for case in cases]
    print("Masked:", share(case["secret"] not in got for case, got in shown if case.get("secret")))
    print("Whole:", share(case["text"] == got for case, got in shown if not case.get("secret")))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "cases",
        nargs="?",
        type=Path,
        help="a JSON list of {path, text}, with `secret` if it has one",
    )
    if cases := parser.parse_args().cases:
        score(cases)
    elif not linearity():
        sys.exit(f"Ten times the text took over {MOST_GROWTH} times as long.")


if __name__ == "__main__":
    main()
