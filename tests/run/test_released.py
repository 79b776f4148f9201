"""Whatever a released moot stored still opens, verifies, resumes and reopens."""

import base64
import json
import shutil

import pytest

import moot
from moot.files import home
from moot.panel.journal import entry
from moot.protocols.registry import NAMES
from moot.redact.secrets import MASK
from moot.run import upgrade
from moot.run.store import find
from moot.settings import load_settings
from moot.testing import Scripted, prefers
from tests.support import arbitrate, command, consult, council, debate, shop
from tests.support.relay import hosted

MODELS = {
    "pick": lambda: Scripted({"judge-*": prefers("SQLite")}),
    "debate": lambda: debate.debate(ruling=debate.rules("SQLite")),
    "council": lambda: council.council(council.recommends("SQLite")),
    "consult": lambda: consult.consensus("SQLite"),
    "arbitrate": arbitrate.contested,
}
OUTCOMES = {
    "pick": ("winner", "SQLite"),
    "debate": ("judged", "SQLite"),
    "council": ("split", None),
    "consult": ("consensus", "SQLite"),
    "arbitrate": ("selected", "SQLite"),
}


def holds_all(now, then):
    if isinstance(then, dict):
        return all(key in now and holds_all(now[key], value) for key, value in then.items())
    if isinstance(then, list):
        return len(now) == len(then) and all(map(holds_all, now, then))
    return now == then


@pytest.mark.parametrize("protocol", NAMES)
def test_a_finished_run_opens_whole_and_verifies(released, protocol, tmp_path):
    run = released.finished[protocol]
    stored = json.loads((home() / "runs" / run / "result.json").read_text())
    result = moot.verify(run)
    assert (result.outcome, result.winner) == OUTCOMES[protocol]
    assert holds_all(moot.show(run).model_dump(mode="json"), stored)
    for form in (["--full"], ["--markdown"], ["--html", "-"]):
        assert "SQLite" in command.moot("show", run, *form).out
    (tmp_path / "again.moot.json").write_text(moot.export(run))
    assert moot.verify(tmp_path / "again.moot.json").outcome == result.outcome


@pytest.mark.parametrize("protocol", NAMES)
def test_a_half_finished_run_resumes_and_reuses_the_replies_that_fit(released, protocol):
    for later in ("docs", "plans"):  # A file that appears during an advocate's turn aborts it.
        shutil.rmtree(released.project / later)
    run, model = released.unfinished[protocol], MODELS[protocol]()
    done = {seat.seat for seat in moot.show(run).seats if seat.status == "done"}
    result = hosted(run, model)
    assert (result.status, result.outcome, result.winner) == ("finished", *OUTCOMES[protocol])
    again = done & {request.seat for request in model.requests}
    assert done and again == done & {"clerk"}  # That clerk reworded, and today's only cuts.
    assert [n.code for n in result.warnings].count("asked-again") == len(again)
    assert moot.verify(run).outcome == result.outcome


def edit(path, **changes):
    path.write_text(json.dumps(json.loads(path.read_text()) | changes))


def is_refused(run):
    done = command.moot("verify", run)
    return (done.code, "altered" in done.err) == (1, True)


def test_verify_says_when_the_count_was_not_repeated(released):
    one_judge, same_flow = released.finished["debate"], released.finished["council"]
    assert "under earlier rules" in command.moot("verify", one_judge).out
    assert "give its result again" in command.moot("verify", same_flow).out


@pytest.mark.parametrize("protocol", NAMES)
def test_another_winner_is_refused_though_the_journal_has_no_copy(released, protocol):
    edit(home() / "runs" / (run := released.finished[protocol]) / "result.json", winner="Redis")
    assert is_refused(run)


@pytest.mark.parametrize("name", ["quick-branches", "decided-by-check"])
def test_earlier_rules_excuse_no_altered_result(released_shop, name):
    run = released_shop.finished[name]
    edit(home() / "runs" / run / "result.json", winner="bo/indexed")
    assert is_refused(run)


def test_earlier_rules_excuse_no_false_quote(released_shop):
    run = released_shop.finished["decided-by-check"]
    journal = home() / "runs" / run / "journal.jsonl"
    lines = list(map(json.loads, journal.read_text().splitlines()))
    forged = [entry("file/check.py", "pass") if e["key"] == "file/check.py" else e for e in lines]
    journal.write_text("".join(json.dumps(line) + "\n" for line in forged))
    assert "evidence does not check" in command.moot("verify", run).err


@pytest.mark.parametrize("keeps_copy", [True, False])
def test_a_new_run_cannot_pass_for_an_old_one(make_repo, keeps_copy):
    run = shop.quick(make_repo(shop.FILES), shop.examiners()).run
    folder = home() / "runs" / run
    edit(folder / "run.json", format=1)
    edit(folder / "result.json", format=1, basis="measured")
    *lines, copy = (folder / "journal.jsonl").read_text().splitlines(keepends=True)
    (folder / "journal.jsonl").write_text("".join(lines) + copy * keeps_copy)
    assert is_refused(run)


def test_a_bundle_verifies(released):
    assert moot.verify(released.bundle).winner == "SQLite"


def test_the_premises_of_its_records_are_checked(released):
    assert command.moot("adr", "check").code == 0
    (released.project / "src/db.py").write_text("import sqlite3\n\nWRITERS = 8\n")
    stale = command.moot("adr", "check")
    assert stale.code == 1 and "WRITERS = 8" in stale.out


@pytest.mark.parametrize("protocol", ["pick", "debate", "arbitrate"])
def test_a_record_reopens(released, protocol):
    record = f"docs/adr/queue-jobs-in-sqlite-by-{protocol}.md"
    result = moot.reopen(record, model=MODELS[protocol]())
    assert (result.outcome, result.winner) == OUTCOMES[protocol]
    assert result.reopened


def test_settings_and_trust_are_read(released):
    settings = load_settings(released.project)
    assert (settings.model, settings.budget, settings.slots) == ("relay", 2.5, 2)
    assert settings.exclude == ("*.min.js", "vendor/")


# What 583ad2c stored about candidates, checks and experiments.
VERDICTS = {
    "quick-branches": ("winner", "ana/plain", "measured"),
    "checked-patch": ("winner", "ana/plain", "measured"),
    "full-branches": ("winner", "ana/plain", "unmeasured"),
    "decided-by-check": ("winner", "ana/plain", "measured"),
    "all-fail": ("winner", "ana/plain", "quoted"),
    "debate-branches": ("judged", "ana/plain", "quoted"),
    "consult-branches": ("divergence", None, None),
    "experiment": ("winner", "Table", "quoted"),
    "clerk": ("winner", "Table", "quoted"),
}
SHOWN = {
    "quick-branches": ["bo/indexed", "total: 0", "IndexError"],
    "checked-patch": ["listed.patch", "python3 check.py", "total: 0"],
    "decided-by-check": ["python3 check.py", "IndexError", "Nothing tests a negative price."],
    "all-fail": ["assert 0", "AssertionError"],
    "experiment": ["row: 96 B"],
}


def files_of(run):
    return {path.name: path.read_bytes() for path in (home() / "runs" / run).glob("*.json*")}


@pytest.mark.parametrize("name", VERDICTS)
def test_a_finished_run_with_candidates_keeps_its_verdict(released_shop, name, tmp_path):
    run = released_shop.finished[name]
    before = files_of(run)
    result = moot.verify(run)
    assert (result.outcome, result.winner, result.basis) == VERDICTS[name]
    stored = json.loads(before["result.json"]) | {"record": None}
    assert holds_all(command.moot("show", run, "--json").json | {"record": None}, stored)
    for form in (["--full"], ["--markdown", "--full"], ["--html", "-"]):
        shown = " ".join(command.moot("show", run, *form).out.split())
        wanted = [*SHOWN.get(name, ()), *(option.name for option in result.options)]
        assert [words for words in wanted if words not in shown] == []
    (tmp_path / "again.moot.json").write_text(moot.export(run))
    assert moot.verify(tmp_path / "again.moot.json").winner == result.winner
    assert files_of(run) == before


@pytest.mark.sandbox
@pytest.mark.parametrize(
    "name",
    [
        *("quick-branches", "checked-patch", "full-branches", "debate-branches"),
        *("decided-by-check", "before-check", "experiment", "clerk", "seats-failed"),
    ],
)
def test_a_half_finished_run_with_candidates_resumes(released_shop, name):
    run = released_shop.unfinished[name]
    before = moot.show(run)
    model = Scripted({"*": shop.any_seat})
    result = hosted(run, model)
    assert result.status == "finished"
    assert {option.name for option in result.options} == {o.name for o in before.options}
    asked = {request.seat for request in model.requests}
    again = asked & {seat.seat for seat in before.seats if seat.status == "done"}
    said = " ".join(notice.message for notice in result.warnings if notice.code == "asked-again")
    assert [seat for seat in again if seat not in said] == []
    if name in ("experiment", "clerk"):
        assert asked >= {"examiner-2"} and not again
    if name in ("decided-by-check", "before-check"):
        assert (result.winner, result.basis) == ("ana/plain", "measured")
    assert moot.verify(run).outcome == result.outcome


@pytest.mark.sandbox
def test_a_bundle_with_candidates_verifies_and_runs_again(released_shop):
    assert moot.verify(released_shop.bundle).winner == "ana/plain"
    assert "listed.patch" in command.moot("show", released_shop.bundle).out
    again = command.moot("verify", released_shop.bundle, "--rerun")
    assert (again.code, "What is the total of nothing?" in again.out) == (0, True)


@pytest.mark.sandbox
def test_the_premise_of_its_record_runs(released_shop):
    assert command.moot("adr", "check", "--run").code == 0
    (released_shop.project / "store.py").write_text(shop.FILES["store.py"] + "ROW_BYTES *= 10\n")
    stale = command.moot("adr", "check", "--run")
    assert (stale.code, "960 B" in stale.out) == (1, True)


@pytest.mark.sandbox
@pytest.mark.parametrize("parent", ["record", "run", "bundle"])
def test_a_choice_between_branches_reopens(released_shop, parent):
    name = {
        "record": released_shop.records["quick-branches"],
        "run": released_shop.finished["decided-by-check"],
        "bundle": released_shop.bundle,
    }[parent]
    result = moot.reopen(name, model=Scripted({"*": shop.any_seat}))
    assert result.status == "finished" and result.reopened
    assert {option.name for option in result.options} >= {"ana/plain", "bo/indexed"}


def test_its_runs_count_as_earlier_tries(released_shop):
    result = shop.quick(released_shop.project, shop.examiners(), force=True)
    earlier = {released_shop.finished[name] for name in ("experiment", "clerk")}
    assert {one.run for one in result.tries} == earlier


def test_a_candidate_that_was_kept_masked_is_no_true_copy(released_shop):
    run = find(released_shop.unfinished["before-check"])
    name = next(name for name, typed in run.sealed.rivals.items() if typed == "ana/plain")
    (option,) = (option for option in run.journal["code-options"] if option["name"] == name)
    option["files"][0][1] = base64.urlsafe_b64encode(f"KEY = '{MASK}'".encode()).decode()
    upgrade.restore_trees(run)
    untrue = {option.typed: bool(option.tree.untrue) for option in run.candidates.options}
    assert untrue == {"ana/plain": True, "bo/indexed": False}
    assert not (run.folder / "candidates.json").exists()


def test_the_summary_still_says_how_a_check_failed(released_shop):
    def shown(name):
        return command.moot("show", released_shop.finished[name]).out

    assert "fails `python3 -c 'import price; assert 0'`" in shown("all-fail").split("\n")[0]
    assert "IndexError" in shown("decided-by-check")
