"""The examiners' round among candidates, in whole runs."""

import json
import re
import subprocess

import pytest

import moot
from moot.evidence.workbench import Workbench
from moot.testing import Scripted, call, prefers
from tests.support.command import moot as command
from tests.support.shop import FILES, QUOTE, RIGHT, WRONG, any_seat, branch, text_of

FIXES = {
    "plain": RIGHT,
    "listed": "def total(prices):\n    prices = list(prices)\n    return sum(prices)\n",
    "indexed": WRONG,
    "doubled": "def total(prices):\n    return sum(prices) * 2\n",
}
PROBE = """python3 -c '
from price import total
for prices in [2, 3], []:
    try: print(len(prices), "items:", total(prices))
    except Exception as error: print(len(prices), "items:", repr(error))'"""


@pytest.fixture
def root(make_repo, git, monkeypatch):
    monkeypatch.chdir(root := make_repo(FILES))
    for name, text in FIXES.items():
        branch(git, root, name, {"price.py": text})
    return root


def pick(model, branches=tuple(FIXES), **more):
    return moot.pick("", branches=branches, model=model, seed=1, **{"quick": True} | more)


def known_as(request, words):
    """The neutral name of the candidate whose diff has these words."""
    parts = re.split(r"(?m)^(patch-\w+):$", request.prompt)
    return next(name for name, diff in zip(parts[1::2], parts[2::2], strict=True) if words in diff)


WORDS = {"plain": "[1:])\n+    return sum(prices)\n", "listed": "list(", "indexed": "prices[0]"}


def ranks(*fixes, **more):
    def reply(request):
        names = [known_as(request, WORDS[fix]) for fix in fixes]
        return {"would_merge": names, "evidence": [QUOTE]} | more

    return reply


def cites(*fixes, **more):
    def reply(request):
        probe = re.search(r"\[ID (\w+)]", request.history[0].results[0])[1]
        sums, empty = ({"id": probe, "shows": said} for said in ("2 items: 5", "0 items: 0"))
        requirements = [
            {"requirement": "Every price counts.", "evidence": [sums]},
            {"requirement": "An empty basket is free.", "evidence": [empty]},
        ]
        return ranks(*fixes, requirements=requirements, evidence=[sums, empty], **more)

    return [call("run", command=PROBE), reply]


@pytest.mark.sandbox
def test_examiners_whose_choices_behave_alike_agree_and_code_derives_the_faults(root, monkeypatch):
    runs, trial = [], Workbench.trial
    monkeypatch.setattr(Workbench, "trial", lambda *a, **k: runs.append(a[2]) or trial(*a, **k))
    script = {"examiner-1": cites("plain", "listed"), "examiner-2": cites("listed", "plain")}
    result = pick(model := Scripted(script), experiments=True)
    selection = result.detail.selection
    assert (result.winner, result.basis, len(result.seats)) == ("plain", "measured", 2)
    assert (selection.alike, selection.tiebreak) == (("listed",), "size")
    (lost,) = next(a for a in selection.assessments if a.name == "indexed").findings
    assert (lost.text, len(lost.found_by)) == ("An empty basket is free.", 2)
    assert runs == [1]
    assert model.sent("examiner-1")[-1].history[0].results[0].count("0 items") == 4
    assert moot.verify(result.run).winner == "plain"
    assert "listed" in command("show", result.run).out


def test_examiners_that_differ_get_two_judges_who_see_the_finalists_alone(root):
    script = {"examiner-1": ranks("plain"), "examiner-2": ranks("indexed"), "*": ranks("plain")}
    result = pick(model := Scripted(script))
    first, second = result.detail.selection.judges
    assert (result.winner, len(result.seats)) == ("plain", 4)
    assert first.order == second.order[::-1]
    assert "* 2" not in text_of(model, "judge-*")


@pytest.mark.parametrize("count", [3, 4])
@pytest.mark.parametrize("place", [0, 1])
def test_seats_that_follow_position_give_no_winner(root, count, place):
    model = Scripted({"*": prefers(lambda order: order[place], evidence=[QUOTE])})
    result = pick(model, [*FIXES][:count])
    assert (result.outcome, result.winner) == ("order-dependent", None)
    assert len(result.seats) <= 5


def test_nothing_is_ready_if_neither_examiner_would_merge_any(root):
    result = pick(Scripted({"*": ranks()}))
    assert (result.outcome, result.winner) == ("none-ready", None)


def test_nothing_is_ready_in_a_full_pick_if_each_has_a_fatal_flaw(root):
    def judge(request):
        names = list(request.reply_schema["properties"]["scores"]["properties"])
        flaw = {"severity": "FATAL", "evidence": [QUOTE], "hits": names}
        return prefers(min, missed_flaws=[flaw])

    result = pick(Scripted({"judge-*": judge, "*": any_seat}), ["plain", "listed"], quick=False)
    assert (result.outcome, result.winner) == ("none-ready", None)


def test_a_full_pick_of_more_than_six_argues_over_three(root, git):
    more = [f"rounded-{n}" for n in range(4)]
    for n, name in enumerate(more):
        branch(git, root, name, {"price.py": f"def total(p):\n    return round(sum(p), {n})\n"})
    script = {"examiner-*": ranks("plain", "listed", "indexed"), "judge-*": prefers(min)}
    result = pick(Scripted(script | {"*": any_seat}), [*FIXES, *more], quick=False)
    assert {case.option for case in result.detail.cases} == {"plain", "listed", "indexed"}
    assert result.winner in command("show", result.run).out


def test_an_option_in_words_can_win_beside_candidates(root):
    model = Scripted({"*": prefers("Rewrite", evidence=[QUOTE])})
    result = pick(model, ["plain"], options=["Rewrite: keep a running total"], clerk=False)
    assert result.winner == "Rewrite"


def test_a_search_of_the_base_is_no_evidence_about_a_candidate_that_has_the_words(root):
    def flaw(request):
        search = {"no_match_for": r"list\(", "within": "price.py"}
        flaws = [{"options": [known_as(request, "list(")], "evidence": [search]}]
        return ranks("listed", flaws=flaws)

    result = pick(model := Scripted({"*": flaw}))
    assert "price.py:2" in model.sent("examiner-1")[-1].history[0].feedback
    assert result.detail.selection.examiners[0].flaws[0].checks[0].status == "failed"
    assert not result.detail.selection.assessments[0].findings


@pytest.mark.sandbox
@pytest.mark.parametrize("shows", ["IndexError", "items"])
def test_a_result_that_holds_on_the_loser_or_on_all_is_not_measured(root, shows):
    reply = ranks("plain", evidence=[{"command": PROBE, "shows": shows}])
    result = pick(Scripted({"*": reply}), ["plain", "indexed"], experiments=True)
    assert (result.winner, result.basis) == ("plain", "unmeasured")


@pytest.mark.sandbox
def test_an_examiners_patch_is_tried_and_gets_no_vote(root, git):
    probe, reply = cites()

    def edit(request):
        script = "sed -i 's/prices.0. + sum(prices.1:.)/sum(prices)/' price.py; touch litter"
        return call("run", command=script, on=[known_as(request, "prices[0]")])

    def propose(request):
        patch = {"amends": known_as(request, "prices[0]"), "files": ["price.py"]}
        return reply(request)(request) | {"patch": patch}

    script = {"examiner-1": [probe, edit, propose], "examiner-2": [probe, reply]}
    result = pick(Scripted(script), ["indexed", "doubled"], experiments=True)
    (patch,) = result.detail.selection.patches
    assert (result.outcome, patch.amends) == ("none-ready", "indexed")
    assert [(t.passed_before, t.passed) for t in patch.trials] == [(True, True), (False, True)]
    moot.verify(result.run)
    git(root, "checkout", "-q", "indexed")
    subprocess.run(["git", "apply"], input=patch.diff, text=True, cwd=root, check=True)
    assert (root / "price.py").read_text() == RIGHT


@pytest.mark.sandbox
def test_a_relayed_seat_reads_runs_and_answers_by_one_verb(root):
    run = pick("relay", experiments=True).run
    task = command("relay", run, "examiner-1").out
    assert set(re.findall(rf"(\w+) (?:--home \S+ )?{run} examiner-1", task)) == {"seat"}
    one, two, *_ = re.findall(r"(?m)^(patch-\w+):$", task)
    seat = ("seat", run, "examiner-1")
    said = command(*seat, "read", one, "+", "run", "on", f"{two},{one}", "cat price.py").out
    assert re.findall(r"\[on (.+): exit 0]", said) == [one, two]
    cited = {"id": re.search(r"\[ID (\w+)]", said)[1], "shows": "def total"}
    reply = {"would_merge": [one], "deciding_reason": "It adds up.", "evidence": [cited]}
    (file := root.parent / "reply.json").write_text(json.dumps(reply))
    receipt = command(*seat, "answer", str(file)).out
    assert f"experiment verified: {cited['id']} → def total on patch-" in receipt
    assert command("relay", run, "examiner-2", "list", "+", "run", "true").code == 2


TESTS = """import unittest
from price import total
class Total(unittest.TestCase):
    def test_empty(self): self.assertEqual(total([]), 0)
    def test_two(self): self.assertEqual(total([2, 3]), {})
"""
UNITTEST = ["python3 -m unittest"]


@pytest.mark.sandbox
def test_a_seat_cites_a_test_by_its_id_and_reads_a_candidate_that_is_out(root, git):
    (root / "test_price.py").write_text(TESTS.format(5))

    def read(request):
        return call("read", path=re.search(r"not choose them:\n- (patch-\w+)", request.prompt)[1])

    def reply(request):
        test = re.search(r"(?m)^(\S+test_two):$", request.prompt)[1]
        return ranks("plain", "listed", evidence=[{"id": test, "shows": "passed"}])

    model = Scripted({"*": [read, reply]})
    result = pick(model, ["plain", "listed", "indexed"], checks=UNITTEST)
    assert "prices[0]" in model.sent("examiner-1")[-1].history[0].results[0]
    assert result.detail.selection.examiners[0].checks[0].label == "test verified"
    assert (result.winner, result.detail.selection.alike) == ("plain", ("listed",))
    assert "test_two" in command("show", result.run, "--full").out


@pytest.mark.sandbox
@pytest.mark.parametrize(("small", "outcome"), [(False, "none-ready"), (True, "undecided")])
def test_the_one_left_that_has_shown_nothing_is_weighed_against_nothing(root, small, outcome):
    (root / "test_price.py").write_text(TESTS.format("total([2, 3])"))
    model = Scripted({"*": ranks()}, small=small)
    result = pick(model, ["plain", "indexed"], checks=UNITTEST, quick=False)
    assert (result.outcome, len(result.seats)) == (outcome, 0 if small else 2)


@pytest.mark.sandbox
def test_a_reply_with_a_false_quote_goes_back_before_any_script_runs(root, monkeypatch):
    monkeypatch.setattr(Workbench, "trial", lambda *_, **__: pytest.fail("It ran a script."))
    evidence = [{"command": PROBE, "shows": "2 items: 5"}, QUOTE | {"quote": "not in the file"}]
    model = Scripted({"*": [ranks("plain", evidence=evidence), ranks("plain")]})
    assert pick(model, experiments=True).winner == "plain"
