"""Seats run code, and moot runs it again."""

import pytest

import moot
from moot.evidence.workbench import Workbench
from moot.testing import Scripted, call, prefers
from tests.support.command import moot as command
from tests.support.relay import hosted
from tests.support.shop import (
    FILES,
    OPTIONS,
    QUESTION,
    QUOTE,
    SIZE,
    any_seat,
    examiners,
    quick,
    text_of,
)

pytestmark = pytest.mark.sandbox


@pytest.fixture
def root(make_repo, monkeypatch):
    monkeypatch.chdir(root := make_repo(FILES))
    return root


def test_an_experiment_that_repeats_makes_the_verdict_measured(root, git):
    result = quick(root, examiners(evidence=SIZE), experiments=True)
    assert (result.winner, result.basis) == ("Table", "measured")
    assert "96 B" in command("show", result.run).out
    assert "import store" in command("show", result.run, "--full").out
    assert git(root, "status", "--porcelain", "--ignored") == ""


def test_an_invented_output_fails_and_its_seat_is_shown_the_real_one(root):
    result = quick(
        root, model := examiners(evidence=SIZE | {"shows": "row: 12 B"}), experiments=True
    )
    assert result.detail.went_on == "evidence-failed"
    assert result.basis != "measured"
    assert "row: 96 B" in model.sent("examiner-1")[-1].history[-1].feedback


def test_a_script_that_never_touches_the_repository_is_pointed_out(root):
    echo = SIZE | {"command": "echo 'row: 96 B'", "files": []}
    result = quick(root, examiners(evidence=echo), experiments=True)
    assert result.basis == "unmeasured"
    assert "without the repository" in " ".join(command("show", result.run, "--full").out.split())


def test_nothing_runs_unless_the_user_asks(root):
    (root / "moot.toml").write_text("experiments = true\n")
    command("trust", "--yes")
    result = quick(root, model := examiners())
    assert result.winner == "Table"
    assert {tool.name for tool in model.requests[0].tools} == {"read", "grep", "list"}


def test_a_seats_copy_is_its_own_and_lasts_through_its_turn(root):
    vote = prefers("Table", evidence=[QUOTE])
    write, look = call("run", command="echo $((6 * 707)) > mine"), call("run", command="cat mine")
    model = Scripted({"examiner-1": [write, look, vote], "examiner-2": [look, look, look, vote]})
    assert quick(root, model, experiments=True).winner == "Table"
    assert "4242" in text_of(model, "examiner-1")
    assert "4242" not in text_of(model, "examiner-2")
    assert str(root) not in text_of(model)


def test_judges_see_every_command_that_an_advocate_tried(root):
    unwelcome = call("run", command="echo lost: $((6 * 707))")
    model = Scripted({"advocate-memory": [unwelcome, {}], "judge-*": prefers("Table")})
    moot.pick(QUESTION, options=OPTIONS, model=model, clerk=False, experiments=True)
    assert "lost: 4242" in text_of(model, "judge-1")


@pytest.mark.parametrize("protocol", ["debate", "council", "consult", "arbitrate"])
def test_every_protocol_offers_the_run_tool(root, protocol):
    model = Scripted(
        {
            "*": [
                call("run", command="python3 -c 'import store; print(store.WORKERS * 1111)'"),
                any_seat,
            ]
        }
    )
    ask = getattr(moot, protocol)
    result = ask(QUESTION, options=OPTIONS, model=model, clerk=False, experiments=True, force=True)
    assert result.status == "finished"
    assert "4444" in text_of(model)
    moot.verify(result.run)


def test_a_run_that_is_killed_during_an_experiment_resumes(root, monkeypatch):
    def killed(*_, **__):
        raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr("moot.evidence.workbench.Workbench.trial", killed)
        quick(root, examiners(evidence=SIZE), experiments=True)
    result = moot.resume("last", model=examiners(evidence=SIZE))
    assert (result.winner, result.basis) == ("Table", "measured")


def test_through_the_relay_only_moot_seat_runs_code(root):
    run = quick(root, "relay", experiments=True).run
    assert "examiner-1 run" in command("relay", run, "examiner-1").out
    assert command("relay", run, "examiner-1", "run", "echo hello").code == 2
    assert "WORKERS = 4" in command("seat", run, "examiner-1", "run", "cat store.py").out
    assert hosted(run, examiners(evidence=SIZE)).basis == "measured"


def test_the_host_may_resume_while_a_seats_experiment_runs(root, monkeypatch):
    run, trial, seen = quick(root, "relay", experiments=True).run, Workbench.trial, []

    def overtaken(*args, **more):
        monkeypatch.setattr(Workbench, "trial", lambda *_, **__: pytest.fail("It ran twice."))
        seen.extend([moot.resume(run).status, command("seats", run).code])
        return trial(*args, **more)

    monkeypatch.setattr(Workbench, "trial", overtaken)
    assert hosted(run, examiners(evidence=SIZE)).basis == "measured"
    assert seen == ["waiting", 0]


def test_only_rerun_executes_a_bundle_and_it_notices_another_result(root, tmp_path, monkeypatch):
    result = quick(root, examiners(evidence=SIZE), experiments=True)
    command("export", result.run, "-o", bundle := tmp_path / "run.moot.json")
    with monkeypatch.context() as patch:
        patch.setattr("moot.sandbox.sandbox.Sandbox.open", None)
        assert command("verify", bundle).code == command("show", bundle).code == 0
    again = command("verify", bundle, "--rerun")
    assert (again.code, "Same: How large is a row?" in again.out) == (0, True)

    (root / "store.py").write_text(FILES["store.py"].replace("96", "50"))
    uncommitted = quick(root, examiners(evidence=SIZE | {"shows": "row: 50 B"}), experiments=True)
    command("export", uncommitted.run, "-o", bundle)
    again = command("verify", bundle, "--rerun")
    assert (again.code, "DIFFERENT" in again.out) == (1, True)


def test_an_examiner_gives_no_marks_where_its_measurement_decides(root):
    result = quick(root, Scripted({"*": {"scores": "Table", "evidence": [SIZE]}}), experiments=True)
    assert (result.winner, result.basis, result.detail.averages) == ("Table", "measured", {})
    assert "Table" in command("show", result.run, "--full").out
