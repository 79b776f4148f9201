"""Masking: whether its time is linear, its score on a set of secrets, and its harm to code."""

import argparse
import ast
import json
import subprocess
import sys
import tempfile
import time
import tomllib
from collections.abc import Callable
from pathlib import Path
from xml.etree import ElementTree

import yaml

from bench import leaks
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
    *("a1 ", "admin Ab1!cdefg ", "kind: Secret\ndata:\n  a: b\n"),
)
PARSERS: dict[str, Callable[[str], object]] = {
    ".py": ast.parse,
    ".json": json.loads,
    ".toml": tomllib.loads,
    ".yaml": yaml.safe_load,
    ".yml": yaml.safe_load,
    ".xml": ElementTree.fromstring,
}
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


def parses(path: str, text: str) -> bool:
    if path.endswith((".js", ".mjs", ".cjs")):
        with tempfile.NamedTemporaryFile("w", suffix=Path(path).suffix) as file:
            print(text, file=file, flush=True)
            return (
                subprocess.run(["node", "--check", file.name], capture_output=True).returncode == 0
            )
    try:
        PARSERS[Path(path).suffix](text)
    except (KeyError, ValueError, SyntaxError, yaml.YAMLError):
        return False
    return True


def score(file: Path) -> None:
    cases = [{"path": ""} | case for case in json.loads(file.read_text("utf-8"))]
    if repositories := [case for case in cases if "candidates" in case]:
        leaks.score(repositories)
    if not (cases := [case for case in cases if "text" in case]):
        return
    shown = [(case, mask(case["text"], case["path"])) for case in cases]
    print("Masked:", share(case["secret"] not in got for case, got in shown if case.get("secret")))
    print("Whole:", share(case["text"] == got for case, got in shown if not case.get("secret")))
    valid = [(case["path"], got) for case, got in shown if parses(case["path"], case["text"])]
    print("Still parse:", share(parses(*file) for file in valid))


def behaviour(source: str) -> str:
    """The syntax tree, less docstrings."""
    tree = ast.parse(source)
    for node in ast.walk(tree):
        if isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant):
            node.value.value = None
    return ast.dump(tree)


def harm(package: Path) -> None:
    texts = {file: file.read_text("utf-8") for file in sorted(package.rglob("*.py"))}
    masked = {file: got for file, text in texts.items() if (got := mask(text, file.name)) != text}
    changed = [
        file.name
        for file, got in masked.items()
        if not parses(file.name, got) or behaviour(got) != behaviour(texts[file])
    ]
    print(f"{package.name}: {len(changed)} of {len(texts)} files behave differently", *changed)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "cases",
        nargs="?",
        type=Path,
        help="a JSON list of {path, text}, with `secret` if it has one, or of cases of leaks.py",
    )
    parser.add_argument("--code", nargs="+", type=Path, help="Python packages that hold no secret")
    given = parser.parse_args()
    if given.code:
        for package in given.code:
            harm(package)
    elif given.cases:
        score(given.cases)
    elif not linearity():
        sys.exit(f"Ten times the text took over {MOST_GROWTH} times as long.")


if __name__ == "__main__":
    main()
