"""The questions that are never debated."""

import pytest

import moot
from moot.testing import Scripted
from tests.support.debate import concede, debate, script


@pytest.mark.parametrize(
    ("question", "reason"),
    [
        ("How do we change the wire format for retries?", "protocol contract"),
        ("Where does the limit go, given it is a contract change?", "protocol contract"),
        ("How do we expand the scope to cover retries?", "change of scope"),
        ("What do we drop from the milestone?", "change of scope"),
        ("How do we supersede ADR-0004?", "accepted record"),
        ("Which needs the paid plan?", "spending money"),
        ("Where should we buy monitoring?", "spending money"),
        ("Where do we host it, at $40/month?", "spending money"),
        ("Where do we make an exception to the hard rule on retries?", "hard rule"),
    ],
)
def test_keywords_stop_it_before_any_seat_unless_forced(hold_debate, repo, question, reason):
    result = hold_debate(model := debate(concede()), question, clerk=True)
    assert (result.status, result.outcome, result.winner) == ("finished", "user-decision", None)
    assert reason in result.reason and "--force" in result.reason
    assert not model.requests and not (repo / "plans/decisions").exists()
    assert hold_debate(model, question, force=True).outcome == "consensus"


@pytest.mark.parametrize(
    "question",
    [
        "Where does the limit live, without changing the API contract?",
        "How do we narrow the scope of the lock?",
        "Where do contract tests for retries go?",
        "Which follows ADR-0004 more closely?",
        "Where does the buy button's state live?",
        "Where do we expand $1 in the script?",
        "Where do we store the price that a customer paid?",
    ],
)
def test_near_misses_are_debated(hold_debate, question):
    assert hold_debate(debate(), question, dry_run=True).reason is None


@pytest.mark.parametrize(
    "tagged",
    [
        {"user_decision": True, "options": []},
        {"item": "1. **[orchestrator:user-decision]** Where?"},
        {"question": "[orchestrator:user-decision] Where does it live?"},
    ],
)
def test_the_tag_is_final(hold_debate, tagged):
    result = hold_debate(model := debate(), force=True, **tagged)
    assert result.outcome == "user-decision" and not model.requests
    assert moot.verify(result.run).reason == result.reason


def test_the_list_is_configurable(hold_debate, repo):
    (repo / "moot.toml").write_text(
        '[debate]\nnever = ["scope"]\nkeywords = ["pricing"]\nprotected = ["proto/", "jobs.py"]\n'
    )

    def reason(question="Where?", **given):
        return hold_debate(debate(), question, dry_run=True, **given).reason

    assert reason("Which needs the paid plan?") is None
    assert '"pricing"' in reason("Where does Pricing live?")
    assert "proto/job.proto" in reason(options=["Client", "Queue: a field in proto/job.proto"])
    assert "jobs.py" in reason(files=["jobs.py:1-2"])


@pytest.mark.parametrize(
    ("title", "status", "reason"),
    [
        ("Keep the retry limit in the queue", "Rejected", "revive Queue"),
        ("Keep the retry limit in the queue", "Accepted", "reopen what docs/adr/0001-a.md settled"),
        ("Keep the retry limit in the queue", "Proposed", None),
        ("Send mail through the queue", "Rejected", None),
    ],
)
def test_a_record_on_the_same_subject_stops_it(hold_debate, repo, title, status, reason):
    (repo / "docs/adr").mkdir(parents=True)
    record = f"# 1. {title}\n\n## Status\n\n{status}\n\n## Decision\n\n{title}.\n"
    (repo / "docs/adr/0001-a.md").write_text(record)
    found = hold_debate(debate(), dry_run=True).reason
    assert reason in found if reason else found is None


def test_the_clerk_catches_a_mistagged_item_and_cannot_reword_an_option(hold_debate):
    def model():
        clerk = {"question": "Where?", "turn_away_because": "This needs a second server."}
        return Scripted({"clerk": clerk} | script(concede()))

    result = hold_debate(asked := model(), clerk=True)
    assert (result.outcome, result.reason) == ("user-decision", "This needs a second server.")
    (request,) = asked.requests
    assert (
        "spending money" in request.prompt and "options" not in request.reply_schema["properties"]
    )
    assert hold_debate(model(), clerk=True, force=True).outcome == "consensus"
