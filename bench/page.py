"""The size of the page, and the time to write it, with 24 candidates and 20,000 tests."""

import argparse
import random
import sys
import time

from moot.brief import Brief, Option
from moot.compare.types import BASE, Matrix, Row
from moot.repo.types import Change
from moot.report.html import page
from moot.report.markdown import comment
from moot.result import Patch, result_type

MOST_BYTES, MOST_SECONDS = 3_000_000, 3.0
FAILING = {"a few fail": 0.0005, "one in ten fails": 0.1}
"""The chance that a test fails on a tree. In the second, hardly two rows are alike."""


def stored(candidates: int, tests: int, failing: float) -> str:
    """A comparison's result as JSON. Each candidate changes 900 lines in six files."""
    chance, names = random.Random(1), [f"agent/attempt-{n}" for n in range(candidates)]

    def row(n: int) -> Row:
        failed = [tree for tree in (BASE, *names[1:]) if chance.random() < failing]
        return Row(
            id=f"tests/billing/test_part_{n // 50}.py::test_rounds_the_fee_in_case[{n}]",
            by=BASE,
            results=dict.fromkeys((BASE, *names), "passed") | dict.fromkeys(failed, "failed"),
            messages={
                tree: f"assert {chance.random()} == {n}\n" + "in fee()\n" * 30 for tree in failed
            },
        )

    def hunks() -> str:
        lines = (
            f'{"+- "[n % 3]}    fee_{n} = rate("visa") * {chance.random()}' for n in range(225)
        )
        return "\n".join(["@@ -1,150 +1,150 @@", *lines])

    paths = [f"src/part_{n}.py" for n in range(6)]
    changes = tuple(Change(path=path, status="modified", added=75, removed=75) for path in paths)
    patches = (
        Patch(
            name=name,
            changes=changes,
            diffs={path: f"=== {path}\n{hunks()}" for path in paths},
            versus={path: hunks() for path in paths if name != names[0]},
        )
        for name in names
    )
    matrix = Matrix(
        tests=tuple(map(row, range(tests))),
        out=tuple(names[1:]),
        groups=tuple((name,) for name in names),
        winner=names[0],
        reasons=dict.fromkeys(names, "Breaks a test."),
    )
    options = tuple(Option(name=name) for name in names)
    brief = Brief(question="Which should be merged?", options=options, terms={})
    return (
        result_type("compare")(
            run="0123456789",
            protocol="compare",
            status="finished",
            outcome="winner",
            winner=names[0],
            options=options,
            brief=brief.model_dump(),
            created="2027-01-01",
            seed=1,
            matrix=matrix,
            candidates=tuple(patches),
        )
    ).model_dump_json()


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--candidates", type=int, default=24)
    parser.add_argument("--tests", type=int, default=20_000)
    given, missed = parser.parse_args(), False
    print("| Tests | Page | To read the result and write the page | Of it, CPU | Markdown |")
    print("|---|---|---|---|---|")
    for case, failing in FAILING.items():
        text = stored(given.candidates, given.tests, failing)
        began, cpu = time.perf_counter(), time.process_time()
        result = result_type("compare").model_validate_json(text)
        size = len(page(result, ()).encode())
        took, cpu = time.perf_counter() - began, time.process_time() - cpu
        markdown = len(comment(result).encode())
        print(f"| {case} | {size / 1e6:.2f} MB | {took:.2f} s | {cpu:.2f} s | {markdown:,} bytes |")
        missed |= size > MOST_BYTES or took > MOST_SECONDS
    return int(missed)


if __name__ == "__main__":
    sys.exit(main())
