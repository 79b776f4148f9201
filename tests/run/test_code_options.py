"""Branches and patches as options, and the user's own check."""

import pytest

import moot
from moot.testing import Scripted
from tests.support.command import moot as command
from tests.support.shop import FILES, RIGHT, WRONG, any_seat, branch, examiners, sent, text_of

CHECK = "python3 check.py"


@pytest.fixture
def root(make_repo, git, monkeypatch):
    monkeypatch.chdir(root := make_repo(FILES))
    branch(git, root, "ana/plain", {"price.py": RIGHT}, "The best fix")
    branch(git, root, "bo/indexed", {"price.py": WRONG}, "A hasty fix")
    return root


def choose(model, branches=("ana/plain", "bo/indexed"), protocol="pick", **more):
    ask = getattr(moot, protocol)
    return ask(
        "Which fix of the total should be merged?", branches=branches, model=model, seed=1, **more
    )


def test_requests_are_the_same_when_branches_are_renamed_or_swapped(root, git):
    choose(before := Scripted({"*": any_seat}), leaning="ana/plain")
    branch(git, root, "zz", {"price.py": RIGHT}, "Try this")
    branch(git, root, "aa", {"price.py": WRONG}, "Or this")
    choose(after := Scripted({"*": any_seat}), ["aa", "zz"], leaning="aa")
    assert sent(before) == sent(after)
    for word in ("ana/", "indexed", "hasty", "moot tests"):
        assert word not in text_of(before)


@pytest.mark.parametrize("protocol", ["pick", "debate", "council", "consult", "arbitrate"])
def test_every_protocol_reads_the_changes_and_names_them_as_they_were_typed(root, git, protocol):
    result = choose(model := Scripted({"*": any_seat}), protocol=protocol)
    assert result.status == "finished"
    assert {option.name for option in result.options} == {"ana/plain", "bo/indexed"}
    assert "prices[0] + sum" in text_of(model)
    assert "ana/plain" not in text_of(model)
    assert git(root, "status", "--porcelain", "--untracked-files=no") == ""
    moot.verify(result.run)


@pytest.mark.sandbox
@pytest.mark.parametrize("protocol", ["pick", "consult"])
def test_the_one_option_that_passes_the_check_wins_though_every_seat_fails(root, protocol):
    result = choose(
        Scripted({"*": "not JSON"}), protocol=protocol, checks=[CHECK], leaning="bo/indexed"
    )
    assert (result.winner, result.basis) == ("ana/plain", "measured")
    report = command("show", result.run).out
    assert "ana/plain" in report.split("\n")[0]
    assert "You leaned to bo/indexed" in " ".join(report.split())
    assert moot.verify(result.run).winner == "ana/plain"


@pytest.mark.sandbox
def test_seats_choose_among_those_that_pass(root, git):
    branch(git, root, "copied", {"price.py": RIGHT.replace("sum(prices)", "sum(list(prices))")})
    model = examiners(min, {"command": CHECK, "shows": "exit 0"})
    result = choose(model, ["bo/indexed", "copied", "ana/plain"], checks=[CHECK], quick=True)
    assert result.winner in ("copied", "ana/plain")
    assert "The tests ruled out 1 candidate." in command("show", result.run).out


@pytest.mark.sandbox
def test_if_all_fail_the_headline_says_so(root):
    result = choose(examiners(min), checks=["python3 -c 'import price; assert 0'"], quick=True)
    assert "fail" in command("show", result.run).out.split("\n")[0]


@pytest.mark.sandbox
def test_an_option_that_edits_the_check_is_pointed_out(root, git):
    branch(git, root, "lenient", {"check.py": "pass\n"})
    result = choose(Scripted(), ["lenient", "bo/indexed"], checks=[CHECK])
    assert result.matrix.reasons["lenient"] == "Loosens the check, which no tree passes."


def test_two_identical_trees_are_one_option(root, git):
    branch(git, root, "twin", {"price.py": RIGHT}, "Another message")
    result = choose(examiners(min), ["twin", "ana/plain", "bo/indexed"], quick=True)
    assert len(result.options) == 2


@pytest.mark.parametrize(
    ("flags", "cause"),
    [(["--branch", "nowhere"], "nowhere"), (["--patch", "stale.patch"], "does not apply")],
)
def test_a_bad_option_is_one_line_and_nothing_is_spent(root, git, flags, cause):
    stale = git(root, "diff", "ana/plain", "bo/indexed")
    (root / "stale.patch").write_text(f"{stale}\n")
    done = command("pick", "--branch", "ana/plain", *flags, "--model", "relay")
    assert (done.code, done.err.count("\n"), cause in done.err) == (2, 1, True)
    assert command("runs", "--json").json == []
