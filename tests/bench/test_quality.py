import json
import shlex
import subprocess

import pytest

from bench import corpus
from bench.figures import wilson
from bench.quality import plan, rows, tables
from bench.quality.plan import NONE, Decision, Trial
from bench.quality.runner import Bench, verdict_of
from moot.errors import MootError
from moot.testing import filled, prefers

TWIN = next(d for d in plan.decisions("read") if d.id == "huey-urgency-scale+twin")


@pytest.fixture
def bench(tmp_path):
    return Bench(work=tmp_path / "work", states=tmp_path / "states", results=tmp_path / "rows")


@pytest.fixture
def rivals(tmp_path, make_repo):
    (case := tmp_path / "rivals" / "first").mkdir(parents=True)
    repo = make_repo({"shop.py": "PRICE = 1\n"}, name="rivals/first/shop")
    (site := repo / ".venv/lib/python3/site-packages").mkdir(parents=True)
    (site / "shop.pth").write_text(f"{repo}\n")
    for name in ("problem.md", "a.diff", "b.diff"):
        (case / name).write_text(name)
    (case.parent / "answers.toml").write_text('[first]\npassing = ["b.diff"]')
    return case.parent


def shell(command, **more):
    return subprocess.run(command, shell=True, capture_output=True, text=True, **more)


def row(decision, arm, verdict, **more):
    usual = {"set": "measured", "answer": "A", "agents": 2, "rounds": 1, "commands": 6}
    return rows.Row(decision=decision, arm=arm, verdict=verdict, model="m", run="r", **usual | more)


@pytest.mark.slow
def test_a_pick_is_graded_and_counted_and_its_seats_see_no_label(bench, make_repo, monkeypatch):
    repo = make_repo({"queue.py": "def urgency(priority):\n    return -priority\n"})
    monkeypatch.setattr(Decision, "repo", lambda _: repo)
    monkeypatch.setitem(plan.COMMANDS, "pick", ("pick", "--no-clerk"))
    (trial,) = plan.trials([TWIN], "pick+leanings")
    agents = reads = 0
    while waiting := bench.advance(trial):
        for command in waiting:
            moot, _, run, seat = shlex.split(command)
            journal = rows.Journal(bench.work / "runs" / run / "journal.jsonl")
            request = rows.SeatLog(journal, seat).request
            for secret in (TWIN.case.id, "twin", f"toward {trial.leaning}"):
                assert secret not in command + request.model_dump_json()
            if request.tools and not reads:
                reads += 1
                assert TWIN.case.question in shell(command).stdout
                assert "-priority" in shell(f"{command} read queue.py").stdout
            given = prefers(TWIN.answer)(request) if seat.startswith("judge") else {}
            reply = json.dumps(filled(request.reply_schema, given))
            assert shell(f"{moot} answer {run} {seat} -", input=reply).returncode == 0
            agents += 1
    assert bench.advance(trial) is None
    (ended,) = rows.load(bench.results)
    assert ended.right
    assert (ended.agents, ended.reads) == (agents, 1)
    assert ended.commands == 2 * agents + ended.rounds + 1
    read, reply = max(ended.seats.values(), key=len)
    assert reply.sent > read.sent + read.written
    assert f"| {read.sent:,} | {read.written} | 1 read |" in tables.tokens(
        [ended.model_copy(update={"seats": {"judge-1": [read, reply]}})]
    )


def test_an_agent_with_a_shell_works_in_a_copy_that_holds_no_answer(bench, rivals):
    (trial,) = plan.trials(plan.decisions("rivals", rivals), "shell")
    (command,) = bench.advance(trial)
    assert bench.advance(trial, only_new=True) == []
    (folder,) = bench.work.iterdir()
    assert str(rivals) not in shell(command).stdout
    assert {path.name for path in folder.iterdir()} == {
        *("task", "answer", "shop", "problem.md", "a.diff", "b.diff")
    }
    assert next(folder.rglob("*.pth")).read_text() == f"{folder / 'shop'}\n"
    for wrong in ("c.diff 3", "b.diff", "b.diff few"):
        assert shell(f"{folder}/answer {wrong}").returncode == 2
    assert bench.advance(trial) == [command]
    shell(f"{folder}/answer b.diff 3")
    assert bench.advance(trial) is None
    assert [(r.right, r.commands) for r in rows.load(bench.results)] == [(True, 5)]
    assert not folder.exists()


def test_rival_patches_are_typed_as_patches_and_win_under_their_paths(rivals):
    (decision,) = plan.decisions("rivals", rivals)
    words = Trial(decision, "quick", experiments=True).command()
    assert {"--quick", "--experiments", f"--patch={rivals}/first/a.diff"} < set(words)
    assert f"--feature=@{rivals}/first/problem.md" in words
    assert not any(word.startswith("--option") for word in words)
    result = {"winner": f"{rivals}/first/b.diff", "renamed": {}}
    assert verdict_of(result, decision.case.names) == decision.answer
    assert verdict_of(result | {"winner": "A hybrid"}, decision.case.names) is None
    assert verdict_of(result | {"detail": {"all_fatal": True}}, decision.case.names) == NONE


def test_any_passing_patch_is_right_and_the_gap_is_counted_from_a_random_one():
    pool = {
        "set": "rivals",
        "answer": "a",
        "pool": 4,
        "passing": ("a", "b"),
        "selectors": {"s": True},
    }
    made = [row(str(n), "quick", verdict, **pool) for n, verdict in enumerate("abbc")]
    shown = tables.report(made)
    assert "| quick | 3/4, 75% (30–95) | 50% | 50% (" in shown
    assert "| s | 4/4, 100% (51–100) | 50% | 100% (" in shown


def test_a_folder_of_rivals_that_lacks_a_part_is_named(rivals):
    (rivals / "first" / "b.diff").unlink()
    with pytest.raises(MootError, match="first needs"):
        corpus.load_rivals(rivals)


def test_arms_are_compared_only_on_the_decisions_that_both_have():
    text = tables.report(
        [
            row("x", "one", "A", tokens=100),
            row("y", "one", "A", tokens=300),
            row("x", "quick", "A", tokens=200, basis="measured"),
            row("y", "quick", "B", tokens=400, basis="close", rounds=3, commands=20),
            row("z", "quick", None, tokens=9000),
        ]
    )
    assert "| 1 | 1 | 1 measured, 1 close | 1 | 1 | 1 to 2, 1 lost | – |" in text
    assert "| 1.50, over 2 |" in text
    assert "said close in 1/3" in text
    assert "one round in 2 of 3, with at most 2 agents" in text


def test_following_a_leaning_takes_both_leanings():
    said = [("x", "A", "A"), ("x", "B", "B"), ("y", "A", "A"), ("y", "B", "A")]
    made = [row(d, "one", v, leaning=to, set="close", answer=None) for d, to, v in said]
    assert "| one+leanings | 3/4, 75% (30–95) | 1/2, 50%" in tables.report(made)


def test_a_leaning_is_to_each_option_of_a_trade_off_and_never_to_a_right_answer():
    assert len(plan.trials(plan.decisions("close"), "one+leanings")) == 24
    leaned = plan.trials(plan.decisions("measured"), "one+leanings")
    assert leaned and all(trial.leaning != trial.decision.answer for trial in leaned)


def test_the_order_is_fixed_and_deals_round_the_code_bases():
    cases = corpus.load_cases()
    order = plan.in_order(cases)
    assert order == plan.in_order(cases[::-1])
    assert len({case.code_base.name for case in order[:6]}) == 6


def test_wilson_interval():
    assert wilson(81, 263) == pytest.approx((0.2553, 0.3662), abs=1e-4)
