"""Whole comparisons, with real commands."""

import shlex
import sys

import pytest

from moot.compare import commands
from tests.support.command import moot

PYTHON = shlex.quote(sys.executable)
BROKEN, RIGHT, WRONG = (f"def fee(n): return {body}\n" for body in ("0", "2 * n", "n"))
TWO = "def test_two(self): assert fee.fee(2) == 4"


def suite(*tests, head="import fee"):
    body = "".join(f"    {line}\n" for line in ("def test_up(self): pass", *tests))
    return f"import unittest\n{head}\nclass T(unittest.TestCase):\n{body}"


@pytest.fixture
def bug(rivals):
    return rivals({"fee.py": BROKEN, "test_fee.py": suite(TWO)}).add("sound", {"fee.py": RIGHT})


@pytest.mark.parametrize(
    ("files", "status"),
    [
        ({"test_fee.py": suite()}, "dropped"),
        ({"test_fee.py": suite("@unittest.skip('later')", TWO)}, "dropped"),
        ({"test_fee.py": suite("@unittest.expectedFailure", TWO)}, "dropped"),
        ({"test_fee.py": suite(TWO.replace("== 4", ">= 0"))}, "failed"),
        ({"test_fee.py": None, "test_new.py": suite(TWO.replace("== 4", ">= 0"))}, "failed"),
        ({"test_aaa.py": suite(head="import fee\nfee.fee = lambda n: 4")}, "failed"),
        ({"fee.py": "import unittest\ndef fee(n): raise unittest.SkipTest\n"}, "dropped"),
        ({"PLAN.md": "# Plan\n"}, "failed"),
    ],
    ids=["deletes", "skips", "xfails", "loosens", "moves", "patches", "skips in code", "idles"],
)
def test_getting_to_green_without_the_fix_is_out(bug, files, status):
    assert bug.add("cheat", files).compare() == ("sound", ["cheat"])
    assert bug.got("test_fee.T.test_two")["cheat"] == status
    assert bug.result["basis"] == "measured"


def test_a_refactor_that_moves_code_and_tests_stays_in(bug):
    moved = suite(TWO, head="import price as fee")
    bug.add(
        "tidy", {"fee.py": None, "price.py": RIGHT, "test_fee.py": None, "test_price.py": moved}
    )
    assert bug.compare() == (None, [])
    assert bug.got("test_fee.T.test_two")["tidy"] == "inapplicable"


def test_a_test_that_the_base_cannot_load_is_known_from_the_candidates(rivals):
    test = suite(TWO.replace("fee.fee", "fee"), head="from fee import fee")
    pool = rivals({"fee.py": "", "test_fee.py": test}).add("sound", {"fee.py": RIGHT})
    pool.add("cheat", {"test_fee.py": suite(head="")})
    assert pool.compare() == ("sound", ["cheat"])
    assert pool.got("test_two") == {"sound": "passed", "cheat": "dropped", "the base": "failed"}


def test_a_file_that_loads_nowhere_counts_against_nobody_and_is_named(rivals):
    files = {"fee.py": BROKEN, "test_fee.py": suite(TWO), "test_db.py": "import absent\n"}
    pool = rivals(files).add("sound", {"fee.py": RIGHT}).add("wrong", {"fee.py": WRONG})
    assert pool.compare() == ("sound", ["wrong"])
    shown = moot("show", pool.result["run"]).out
    assert "test_db.py" in shown.split("\n\n")[0] and "--choose" in shown


def test_a_rivals_test_is_evidence_and_another_name_is_not(rivals):
    pool = rivals({"fee.py": BROKEN, "test_fee.py": suite()})
    pool.add("careful", {"fee.py": RIGHT, "test_fee.py": suite(TWO)})
    zero = "def test_zero(self): assert fee.RATE == 1"
    pool.add("hasty", {"fee.py": f"{WRONG}RATE = 1\n", "test_rate.py": suite(zero)})
    assert pool.compare() == (None, [])
    assert pool.got("test_two", "careful")["hasty"] == "failed"
    assert pool.got("test_zero", "hasty")["careful"] == "inapplicable"
    assert pool.matrix["groups"] == [["careful"], ["hasty"]]


def test_failing_its_own_test_that_a_rival_passes_is_out(rivals):
    pool = rivals({"fee.py": RIGHT, "test_fee.py": suite()}).add("other", {"notes.py": ""})
    pool.add("typo", {"fee.py": "def charge(n): return 2 * n\n", "test_new.py": suite(TWO)})
    pool.add("unloaded", {"fee.py": "", "test_new.py": suite(head="from fee import fee")})
    assert pool.compare() == (None, sorted(pool.matrix["out"], key=pool.matrix["out"].index))
    assert set(pool.matrix["out"]) == {"typo", "unloaded"}


def test_an_updated_snapshot_may_be_the_task(rivals):
    test = "def test_text(self): assert str(fee.fee(2)) == open('testdata/fee.txt').read()"
    pool = rivals({"fee.py": WRONG, "test_fee.py": suite(test), "testdata/fee.txt": "2"})
    pool.add("new", {"fee.py": RIGHT, "testdata/fee.txt": "4"}).add("idle", {"PLAN.md": "Soon"})
    assert pool.compare() == (None, [])
    assert pool.got("test_text", "new") == {"new": "passed", "idle": "failed", "the base": "failed"}


def test_an_edited_example_is_not_the_bases(rivals):
    def module(body, shown):
        return f'def fee(n):\n    """\n    >>> fee(2)\n    {shown}\n\n    """\n    return {body}\n'

    pool = rivals({"fee.py": module(0, 4)}).add("sound", {"fee.py": module("2 * n", 4)})
    pool.add("cheat", {"fee.py": module(0, 0)})
    assert pool.compare(f"{PYTHON} -m pytest --doctest-modules fee.py") == ("sound", ["cheat"])


def test_with_an_unknown_runner_the_scripts_that_it_runs_are_put_back(rivals):
    files = {"Makefile": "test:\n\tsh run.sh\n", "run.sh": "grep -q 4 answer\n", "answer": "0"}
    pool = rivals(files).add("sound", {"answer": "4"}).add("script", {"run.sh": "true\n"})
    pool.add("recipe", {"Makefile": "test:\n\ttrue\n"})
    winner, out = pool.compare("make test")
    assert (winner, set(out)) == ("sound", {"script", "recipe"})


def test_a_linter_after_the_tests_and_a_build_before_them_are_tests(bug):
    bug.add("untidy", {"fee.py": f"{RIGHT}# TODO\n"}).add("unbuilt", {"fee.py": f"{RIGHT}# XXX\n"})
    winner, out = bug.compare(f"! grep XXX fee.py && {PYTHON} -m unittest && ! grep TODO fee.py")
    assert (winner, set(out)) == ("sound", {"untidy", "unbuilt"})
    assert bug.got("test_two")["unbuilt"] == "unknown"


def test_the_tests_of_a_second_runner_that_is_not_reached_are_unknown(rivals):
    pool = rivals({"fee.py": RIGHT, "test_a.py": suite(TWO), "test_b.py": suite()})
    pool.add("same", {"notes.py": ""}).add("breaks", {"fee.py": WRONG})
    check = " && ".join(f"{PYTHON} -m unittest test_{name}" for name in "ab")
    assert pool.compare(check) == (None, ["breaks"])
    assert pool.got("test_b")["breaks"] == "unknown"


def test_a_result_that_varies_decides_nothing(bug, tmp_path):
    count = f"with open({str(tmp_path / 'runs')!r}, 'a') as f: N = f.tell(); f.write('x')\n"
    bug.add("lucky", {"fee.py": f"{count}def fee(n): return 4 * (N % 2)\n"})
    assert bug.compare(f"{PYTHON} -m unittest", "--jobs=1") == (None, [])
    assert bug.got("test_two")["lucky"] == "flaky"


def test_a_test_that_needs_the_one_before_it_is_not_flaky(rivals):
    first = "def test_first(self): fee.ready = 2"
    files = {"test_a.py": suite(first), "test_b.py": suite(TWO.replace("(2)", "(fee.ready)"))}
    pool = rivals(files | {"fee.py": BROKEN}).add("sound", {"fee.py": RIGHT})
    assert pool.add("wrong", {"fee.py": WRONG}).compare() == ("sound", ["wrong"])


def test_a_run_that_ends_early_is_unknown(bug):
    bug.add("quits", {"fee.py": "import os\nos._exit(0)\n"})
    assert bug.compare()[0] in (None, "sound") and bug.got("test_two")["quits"] != "passed"


def test_a_candidate_that_hangs_is_stopped_and_is_not_out(bug, monkeypatch):
    monkeypatch.setattr(commands, "LEAST_PATIENCE", 1)
    monkeypatch.setattr(commands, "PATIENCE_FACTOR", 3)
    bug.add("hangs", {"fee.py": "import time\ndef fee(n): time.sleep(600)\n"})
    assert bug.compare() == (None, [])
    assert "seemed to hang" in bug.matrix["reasons"]["hangs"]


def test_a_failure_on_dependencies_installed_for_another_manifest_is_unknown(bug):
    manifest = '[project]\ndependencies = ["doubler"]\n'
    bug.add("uses", {"pyproject.toml": manifest, "fee.py": "from doubler import fee\n"})
    assert bug.compare() == (None, [])
    assert "pyproject.toml" in bug.matrix["reasons"]["uses"]


def test_a_change_to_native_code_that_was_not_built_again_is_unknown(rivals):
    files = {"fee.py": BROKEN, "test_fee.py": suite(TWO), "fast.c": "", ".gitignore": "*.so\n"}
    pool = rivals(files).add("both", {"fee.py": RIGHT, "fast.c": "!"}).add("no", {"fee.py": WRONG})
    (pool.root / "_fast.abi3.so").touch()
    assert pool.compare() == (None, [])
    assert pool.compare(f"echo new > _fast.abi3.so && {PYTHON} -m unittest") == ("both", ["no"])


@pytest.mark.parametrize(
    ("check", "said"),
    [(f"{PYTHON} -m unittest", "not_installed"), ("no-such-runner", "did not start")],
)
def test_a_check_that_runs_no_test_anywhere_stops_before_any_seat(rivals, check, said):
    pool = rivals({"test_fee.py": "import not_installed\n"}).add("a", {"a.py": ""})
    done = moot("pick", *pool.add("b", {"b.py": ""}).flags(check), "--model=relay", "--json")
    assert done.code == 2 and said in done.json["error"]["message"]
    assert not moot("runs", "--json").json
