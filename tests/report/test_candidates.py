"""The standings, the grid and the diffs, from a real comparison and from large made-up ones."""

import re

import pytest

from moot import library
from moot.brief import Notice
from moot.compare.types import BASE, Matrix, Row, named
from moot.evidence.checks import Experiment
from moot.redact.own_output import is_own_output
from moot.report import grid
from moot.report.candidates import renamed, short_names
from moot.report.html import page
from moot.report.markdown import MOST_BYTES, comment
from moot.report.terminal import joined, matrix_lines, plain
from tests.report.test_markdown import OWN_HTML, PARSER, inline


def matrix_of(names, tests, failed):
    """`failed(test, candidate)` is by their numbers. The base passes everything."""

    def row(test):
        red = [name for at, name in enumerate(names) if failed(test, at)]
        results = dict.fromkeys((BASE, *names), "passed") | dict.fromkeys(red, "failed")
        messages = dict.fromkeys(red, f"assert {test} == 0\n" + "trace\n" * 100)
        return Row(
            id=f"tests/test_fee.py::test_{test}", by=BASE, results=results, messages=messages
        )

    return Matrix(tests=tuple(map(row, range(tests))), groups=tuple((name,) for name in names))


def test_the_terminal_says_why_each_lost_and_what_to_run_next(compared):
    report = plain(compared)
    assert re.search(r"\[out\] agent/skips \+\d+ −\d+\n +Drops \S+test_half", report)
    assert re.search(r"✗ +✓ +✗ +∅ +\S+test_half", report)
    assert "71 != 73" in report
    assert "✓ passed, ✗ failed, ∅ removed or switched off\n" in report
    assert f"moot apply {compared.run}\n" in report
    assert "test_minimum" not in report and "test_minimum" in plain(compared, full=True)
    assert not re.search("seat|token|dossier|Marks", report)


@pytest.mark.parametrize(
    ("test", "said"),
    [
        ("TestPlain", "`TestPlain`"),
        ("english::TestLatin", "`TestLatin`"),
        ("a.py::Fees::test_host[::1]", "`test_host[::1]`"),
        ("a.test.js > parses a::b", "`a.test.js > parses a::b`"),
    ],
)
def test_every_reason_names_a_test_in_one_way(test, said):
    assert named([Row(id=test, by=BASE, results={})]) == said


def test_with_an_unknown_runner_the_command_is_one_test_called_the_check(tmp_path):
    (tmp_path / "shop").mkdir()
    (tmp_path / "shop/fee").write_text("1\n")
    (tmp_path / "shop/test.sh").write_text("grep -q 1 fee\n")
    for n in (2, 3):
        edits = (("fee", "1", n), ("test.sh", "grep -q 1 fee", f"grep -q {n} fee"))
        diffs = (f"--- a/{f}\n+++ b/{f}\n@@ -1 +1 @@\n-{old}\n+{new}\n" for f, old, new in edits)
        (tmp_path / f"{n}.patch").write_text("".join(diffs))
    patches = sorted(map(str, tmp_path.glob("*.patch")))
    asked = {"repo": tmp_path / "shop", "checks": ["sh test.sh"], "sandbox": "none"}
    report = plain(library.compare(patches=patches, **asked))
    assert report.count("sh test.sh") == 1 and "the check (from 2.patch)" in report
    assert "Tests that differ\n" in report and "– not run" in report and "held to" not in report
    assert report.count("the base's version of the check") == 1


def test_an_undecided_comparison_offers_the_seats(compared):
    matrix = compared.matrix.model_copy(update={"winner": None})
    changes = {"winner": None, "outcome": "undecided", "matrix": matrix}
    report = plain(compared.model_copy(update=changes))
    assert f"moot reopen {compared.run} --model MODEL" in report
    assert f"moot apply {compared.run} --choose OPTION" in report


def test_the_difference_from_the_winner_is_only_the_lines_that_differ(compared):
    versus = next(patch.versus for patch in compared.candidates if patch.name == "agent/lower")
    assert re.findall(r"(?m)^[+-].*(0\.5|- 1)", versus["fees.py"]) == ["0.5", "- 1"]
    assert "Only it changes test_fees.py." in comment(compared)


def test_names_code_and_messages_stay_text_in_markdown(compared):
    made = comment(compared)
    tokens = [*PARSER.parse(made), *inline(made)]
    assert not [token for token in tokens if token.type in ("link_open", "image")]
    assert all(OWN_HTML.fullmatch(t.content.strip()) for t in tokens if "html" in t.type)
    assert any("<script>" in token.content for token in tokens if token.info == "diff")


def test_a_saved_comparison_is_known_for_moots_own(compared):
    reports = (plain(compared), plain(compared, full=True), comment(compared))
    for report in (*reports, page(compared, ()), compared.model_dump_json()):
        assert is_own_output(report.encode()), report[-300:]


@pytest.mark.parametrize("count", [2, 12, 24])
def test_the_grid_fits_eighty_columns_with_a_sign_for_every_candidate(count):
    names = [f"/home/someone/project/worktrees/attempt-{n}" for n in range(count)]
    lines = joined(matrix_lines(matrix_of(names, 30, lambda test, at: test == at), 80)).split("\n")
    assert max(map(len, lines)) < 80
    assert sum("/home/someone" in line for line in lines) == 1
    rows = [line for line in lines if "✓" in line and "passed" not in line]
    assert {row.count("✓") + row.count("✗") for row in rows} == {count + 1}


def test_candidates_that_behave_alike_share_a_column():
    matrix = matrix_of("abc", 2, lambda test, at: at == 1)
    grouped = matrix.model_copy(update={"groups": (("a", "c"), ("b",))})
    assert grid.columns(grouped) == {"base": (BASE,), "A": ("a", "c"), "B": ("b",)}


def test_one_rare_failure_is_not_lost_among_thousands_of_another():
    matrix = matrix_of("abc", 2_000, lambda test, at: at == 0 or (at, test) == (1, 1_999))
    shown = joined(matrix_lines(matrix, 80))
    assert "test_1999" in shown and "and 1,994 more like it" in shown


def test_a_huge_comparison_keeps_within_a_comment_and_a_small_page(compared):
    names = [patch.name for patch in compared.candidates]
    long = "=== lock\n" + "+a line of a lock file\n" * 50_000
    patches = [
        p.model_copy(update={"diffs": {"lock": long} | p.diffs}) for p in compared.candidates
    ]
    tests = matrix_of(names, 5_000, lambda test, at: test >> at & 1).tests
    matrix = compared.matrix.model_copy(update={"tests": tests})
    huge = compared.model_copy(update={"matrix": matrix, "candidates": tuple(patches)})
    made, html = comment(huge), page(huge, ())
    assert len(made.encode()) <= MOST_BYTES and len(html.encode()) < 3_000_000
    assert "+ 0.5" in made and "more lines" in made and "more lines" in html


@pytest.mark.parametrize(
    ("names", "short"),
    [
        (["agent/a", "agent/b"], []),
        (["../runs/one/model/out.patch", "../runs/two/model/out.patch"], ["one", "two"]),
        (["feature/billing/rounding", "feature/billing/rounding/v2"], ["rounding", "rounding/v2"]),
        (["a-long-name-of-a-branch-1", "a-long-name-of-a-branch-2"], []),
    ],
)
def test_long_names_lose_the_folders_that_they_share(names, short):
    assert list(short_names(names).values()) == short


def test_a_name_is_shortened_in_an_experiments_question_but_not_in_its_script():
    asked = Experiment(question="Does runs/one crash?", command="cat runs/one", shows="runs/one")
    shown = renamed(asked, {"runs/one": "one"})
    assert shown == asked.model_copy(update={"question": "Does one crash?"})


def test_a_verdict_that_tests_decided_does_not_warn_of_a_small_model(compared):
    warned = compared.model_copy(
        update={"warnings": (Notice(code="small-model", message="Weak."),)}
    )
    assert "Weak." not in plain(warned) + comment(warned) + page(warned, ())


@pytest.mark.parametrize("seed", range(2))
def test_with_no_winner_the_others_are_compared_with_one_that_is_not_out(make_repo, git, seed):
    root = make_repo({"n.txt": "0\n"})
    for name, text in {"a": "ok", "b": "fine, ok", "c": "no", "d": "nor", "e": "not"}.items():
        git(root, "switch", "-qc", name)
        (root / "n.txt").write_text(f"{text} {seed}\n")
        git(root, "commit", "-qam", "Change")
        git(root, "switch", "-q", "-")
    checks = ["grep -q ok < $(ls *.txt)"]
    result = library.compare(repo=root, branches=[*"abcde"], checks=checks, sandbox="none")
    assert (result.winner, result.candidates[0].name in "ab") == (None, True)
