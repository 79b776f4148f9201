import pytest

from moot.report.terminal import HEIGHT, WIDTH, plain
from moot.testing import Fault, Scripted, call, prefers
from tests.support.pick import FILES, INVENTED, UPHELD, WORKERS, attack, pick

DOWN = Fault("rejected", "the server said no")
TABLE = {"judge-*": prefers("Table")}


@pytest.fixture
def repo(make_repo):
    return make_repo(FILES)


def test_judges_get_the_base_order_its_reverse_and_its_rotation(repo):
    result = pick(repo, Scripted(TABLE), 4)
    a, b, c, d = result.brief.names
    orders = [ballot.order for ballot in result.detail.ballots]
    assert orders == [(a, b, c, d), (d, c, b, a), (b, c, d, a)]


def test_a_judge_sees_the_real_text_and_the_check_beside_each_attack(repo):
    script = {"advocate-table": attack("Memory", WORKERS), "advocate-*": attack("Table", INVENTED)}
    pick(repo, model := Scripted(script))
    prompt = model.sent("judge-1")[0].prompt
    assert "quote verified: deploy/gunicorn.conf.py:2\n```data\n  bind" in prompt
    assert "\n> workers = 4\n```" in prompt
    assert "Evidence FAILED its check" in prompt


def test_failed_evidence_goes_back_once(repo):
    model = Scripted({"advocate-table": [attack("Memory", INVENTED), attack("Memory", WORKERS)]})
    case = next(case for case in pick(repo, model).detail.cases if case.option == "Table")
    assert case.attacks[0].checks[0].status == "verified"
    assert "failed its check" in model.sent("advocate-table")[1].history[0].feedback


def test_what_a_seat_read_is_reported(repo):
    model = Scripted({"advocate-table": [call("read", path="app/db.py"), {}]})
    read = {seat.seat: seat.read for seat in pick(repo, model).seats if seat.read}
    assert read == {"advocate-table": ("app/db.py",)}
    assert "postgres_table" in model.sent("advocate-table")[1].history[0].results[0]


def test_an_option_whose_advocate_fails_twice_is_scored_undefended(repo):
    result = pick(repo, model := Scripted({"advocate-table": DOWN} | TABLE))
    assert len(model.sent("advocate-table")) == 2
    assert result.winner == "Table"
    assert "Table was undefended" in plain(result)
    assert "advocate-table failed twice: the server said no" in plain(result)


def test_one_surviving_judge_is_no_winner(repo):
    result = pick(repo, Scripted({"judge-[12]": DOWN} | TABLE))
    assert (result.outcome, result.winner) == ("split", None)
    assert plain(result).startswith("! Only 1 of 3 judges voted")


def test_a_failed_order_check_is_no_winner(repo):
    result = pick(repo, Scripted({"judge-[14]": DOWN} | TABLE))
    assert (result.outcome, result.detail.leader) == ("order-dependent", "Table")


def test_a_further_judge_can_confirm_the_leader(repo):
    result = pick(repo, Scripted({"judge-1": prefers("Memory")} | TABLE))
    assert (result.winner, len(result.detail.order_checks)) == ("Table", 1)
    assert "Dissent" in plain(result)


def test_when_every_option_is_fatally_flawed_the_report_says_so_first(repo):
    ruling = UPHELD | {"hits": ["Memory", "Table"]}
    judge = prefers("Table", rulings={"*": ruling})
    result = pick(repo, Scripted({"advocate-table": attack("Memory", WORKERS), "judge-*": judge}))
    assert plain(result).startswith("! Every option has a standing fatal flaw.")


def test_a_judge_may_add_a_fatal_flaw_with_evidence(repo):
    flaw = attack("Memory", WORKERS)["attacks"]["Memory"][0] | {"hits": ["Memory"]}
    assert (
        pick(repo, Scripted({"judge-*": prefers("Memory", missed_flaws=[flaw])})).winner == "Table"
    )


def test_mixed_judges_take_turns_and_one_of_them_checks_the_order(repo):
    one, other = Scripted(TABLE, name="one"), Scripted(TABLE, name="other")
    result = pick(repo, Scripted(), judge_models=[one, other])
    assert [ballot.model for ballot in result.detail.ballots] == ["one", "other", "one"]
    assert "one-model" not in {notice.code for notice in result.warnings}
    assert "one-model" in {notice.code for notice in pick(repo, Scripted(TABLE)).warnings}


def test_the_rubric_can_be_reweighed(repo):
    scores = {"Memory": {"marks": {"*": 4, "cost_now": 10}}, "Table": {"marks": {"*": 6}}}
    assert pick(repo, Scripted({"judge-*": {"scores": scores}})).winner == "Table"
    (repo / "moot.toml").write_text("[rubric]\ncost_now = 90\n")
    assert pick(repo, Scripted({"judge-*": {"scores": scores}})).winner == "Memory"
    again = pick(repo, Scripted({"judge-*": {"scores": scores}}), rubric={"cost_now": 5})
    assert again.winner == "Table"


def test_a_cheap_decision_is_declined_unless_forced(repo):
    cheap = {"question": "Should I name the local variable count or total?", "options": []}
    result = pick(repo, model := Scripted(), **cheap)
    assert (result.outcome, result.exit_code, model.requests) == ("declined", 0, [])
    assert pick(repo, Scripted(), force=True, **cheap).outcome == "split"


def test_the_report_says_what_the_leaning_missed_and_how_fragile_the_result_is(repo):
    reason = {"deciding_reason": "Workers share nothing.", "decided_by": ["table.vs.memory.1"]}
    judge = prefers("Memory", rulings={"*": UPHELD}, **reason)
    script = {"advocate-table": attack("Memory", WORKERS), "judge-1": prefers("Memory")}
    report = plain(pick(repo, Scripted(script | {"judge-*": judge}), leaning="Memory"))
    assert report.startswith("Table wins, 2–1. You leaned to Memory.\nBasis: quoted. It rests on")
    assert "What your leaning missed\n  - [judge-2] Workers share nothing." in report
    assert "│ workers = 4" in report
    assert "Had judge-2 ruled table.vs.memory.1 not fatal" in " ".join(report.split())


def test_the_longest_replies_fit_one_screen_and_stay_text(repo):
    long = "\x1b[2J[bold red]word " + "wordier " * 55
    judge = prefers("Table", rulings={"*": UPHELD | {"severity": "MAJOR"}}, deciding_reason=long)
    script = {"advocate-table": attack("Memory", WORKERS, text=long), "judge-*": judge}
    result = pick(repo, Scripted(script | {"advocate-*": attack("Table", WORKERS, text=long)}), 4)
    lines = plain(result).split("\n")
    assert len(lines) <= HEIGHT
    assert max(map(len, lines)) <= WIDTH
    assert "[bold red]word" in plain(result)
    assert "\x1b" not in plain(result, full=True)
