"""`moot compare` as a stored run, and what the matrix leaves for seats."""

import shlex
import sys

import pytest

import moot
from moot.testing import Scripted
from tests.support.command import moot as command
from tests.support.shop import FILES, RIGHT, WRONG, any_seat, branch

CHECK = f"{shlex.quote(sys.executable)} check.py"
COPIED = RIGHT.replace("sum(prices)", "sum(list(prices))")


@pytest.fixture
def root(make_repo, git, monkeypatch):
    monkeypatch.chdir(root := make_repo(FILES))
    for name, text in {"plain": RIGHT, "copied": COPIED, "indexed": WRONG}.items():
        branch(git, root, name, {"price.py": text})
    return root


@pytest.fixture
def counted(tmp_path):
    """A check that notes each of its runs, and how many there have been."""
    (log := tmp_path / "runs").touch()
    return f"echo >> {log}; {CHECK}", lambda: len(log.read_text())


def flags(*names, check=CHECK):
    return {"branches": names, "checks": [check], "sandbox": "none"}


def test_with_no_check_it_names_the_likely_one_and_runs_nothing(root):
    (root / "Cargo.toml").write_text("[package]\n")
    done = command("compare", "--branch", "plain", "--branch", "copied")
    assert done.code == 2 and "--check 'cargo test'" in done.err
    assert moot.runs() == []


def test_a_comparison_is_shown_verified_and_exported_with_no_model(root, tmp_path):
    result = moot.compare(**flags("plain", "indexed"))
    assert (result.winner, result.seats, result.models) == ("plain", (), ())
    (tmp_path / "a.moot.json").write_text(moot.export(result.run))
    assert moot.verify(tmp_path / "a.moot.json").matrix == result.matrix
    assert f"moot apply {result.run}" in command("show", result.run).out


def test_an_accepted_comparison_names_its_record_in_the_projects_own_folder(root):
    (root / "moot.toml").write_text('records = "design/log"\n')
    result = moot.compare(**flags("plain", "indexed"))
    accepted = moot.accept(result.run)
    assert accepted.record.startswith("design/log/")
    assert moot.show(result.run).record.path == accepted.record


def test_one_candidate_is_compared_with_the_base(root):
    assert moot.compare(**flags("plain")).winner == "plain"


def test_a_stopped_comparison_resumes_and_runs_no_command_twice(root, counted):
    check, runs = counted

    class Stopping(moot.Progress):
        def commands(self, name, ended, asked):
            if ended and runs() == 2:
                raise moot.Stopped("Enough.")

    stopped = moot.compare(**flags("plain", "copied", check=check), progress=Stopping())
    assert stopped.status == "stopped" and not stopped.matrix
    assert moot.resume(stopped.run).outcome == "undecided"
    assert runs() == 3


def test_reopening_a_comparison_takes_it_to_the_seats_and_runs_no_test(root, counted):
    check, runs = counted
    compared = moot.compare(**flags("plain", "copied", "indexed", check=check))
    assert f"moot reopen {compared.run}" in command("show", compared.run).out
    before, model = runs(), Scripted({"*": any_seat})
    result = moot.reopen(compared.run, model=model, facts=["An empty basket costs nothing."])
    assert (result.protocol, result.status, runs()) == ("pick", "finished", before)
    assert result.matrix.out == ("indexed",) and model.requests[0].seat.startswith("examiner")


@pytest.mark.parametrize(
    ("quote", "outcome"), [("sum(prices)", "none-ready"), ("absent", "winner")]
)
def test_only_a_proven_fatal_flaw_stops_the_tests_winner(root, quote, outcome):
    def inspector(request):
        name = request.prompt.partition("have left **")[2].partition("**")[0]
        evidence = [{"path": f"{name}:price.py", "quote": quote}]
        return {
            "flaws": [{"what_goes_wrong": "It ignores tax.", "fatal": True, "evidence": evidence}]
        }

    result = moot.pick(**flags("plain", "indexed"), model=Scripted({"inspector": inspector}))
    assert (result.outcome, result.plan.seats) == (outcome, ("inspector",))
    assert "It ignores tax." in command("show", result.run).out
    assert moot.verify(result.run).outcome == outcome


@pytest.fixture
def shown_less(root, git):
    """The base passes, one candidate breaks it, and the other does nothing."""
    git(root, "merge", "-q", "plain")
    branch(git, root, "plan", {"NOTES.txt": "Later.\n"})
    branch(git, root, "breaks", {"price.py": WRONG})
    return flags("plan", "breaks")


def test_a_small_model_is_not_asked_about_a_lone_candidate_that_has_shown_nothing(shown_less):
    result = moot.pick(**shown_less, model="local")
    assert (result.outcome, result.winner, result.models) == ("undecided", None, ())
    assert "A test that fails on the base" in command("show", result.run).out


def test_another_protocol_holds_a_lone_candidate_against_merging_nothing(shown_less):
    def proposer(request):
        return any_seat(request) | {"choice": "Merge nothing"}

    result = moot.consult("Which one?", **shown_less, model=Scripted({"*": proposer}))
    assert (result.outcome, result.winner) == ("none-ready", None)
    assert "Merge nothing" in result.account().headline
