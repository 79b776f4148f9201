"""What a model can do wrong, in whole runs."""

import json

import pytest

from moot import show
from moot.mcp.texts import halted
from moot.panel.conversation import REPAIRS, STEPS
from moot.panel.parsing import MAX_REPLY_CHARACTERS
from moot.testing import filled
from tests.faults.stage import PROTOCOLS, at, codes
from tests.support.command import moot
from tests.support.pick import WORKERS
from tests.support.servers import Says

PROSE = Says("I have read both. The winner is clearly Memory. FINAL RANKING: 1. Memory")
UNUSABLE = {
    "the reply is empty": Says(""),
    "cut off at the token limit": Says('{"findings": [{"area": "spe', finish="length"),
    "the model refused to answer": Says("I cannot help with that.", finish="refused"),
    "holds no JSON object": PROSE,
    "is not valid JSON": Says('{"choice": Table}'),
    "is over 200,000 characters": Says("a " * MAX_REPLY_CHARACTERS, usage=(1, 0, 1)),
    "Field required": Says('{"verdict": "Table"}'),
}


def marking(mark, turn):
    reply = turn.reply
    reply["scores"]["Table"]["marks"] = dict.fromkeys(reply["scores"]["Table"]["marks"], mark)
    return Says(answer=reply)


@pytest.mark.parametrize("cause", UNUSABLE)
def test_an_unusable_reply_goes_back_and_is_never_a_result(staged, cause):
    stage = staged("consult", at("proposer-table", UNUSABLE[cause]))
    done = stage.run()
    assert (done.code, done.json["outcome"]) == (1, None)
    assert cause in done.json["error"]["message"]
    assert [turn.number for turn in stage.of("proposer-table")] == [*range(REPAIRS + 1)] * 2
    stage.act = at("proposer-table", UNUSABLE[cause], None)
    assert stage.resume().json["winner"] == "Table"
    assert cause in stage.of("proposer-table")[-1].last


@pytest.mark.parametrize("protocol", PROTOCOLS)
def test_a_model_that_only_writes_prose_decides_nothing(staged, protocol):
    done = staged(protocol, lambda _: PROSE).run()
    assert (done.code, done.json["outcome"]) == ((0, "aborted"), (1, None))[protocol != "debate"]
    assert done.json["winner"] is None
    assert "seat-failed" in codes(done)


@pytest.mark.parametrize(
    "wrapping",
    [
        "```json\nREPLY\n```",
        "Sure! Here is my ballot {as asked}:\n\nREPLY\n\nLet me know if you need more.",
        "<think>A draft: DRAFT. No, that is wrong.</think>\nREPLY",
    ],
    ids=["fence", "preamble", "reasoning"],
)
def test_json_in_a_fence_or_after_reasoning_is_read_at_once(staged, wrapping):
    def act(turn):
        if not turn.seat.startswith("judge"):
            return None
        draft = json.dumps(marking(0, turn).answer)
        return Says(wrapping.replace("REPLY", json.dumps(turn.reply)).replace("DRAFT", draft))

    stage = staged("pick", act)
    assert stage.run().json["winner"] == "Table"
    assert len(stage.of("judge-1")) == 1


def test_a_reply_with_two_answers_has_none(staged):
    def act(turn):
        if turn.seat.startswith("judge") and not turn.number:
            return Says(f"{json.dumps(turn.reply)} or {json.dumps(marking(0, turn).answer)}")
        return None

    stage = staged("pick", act)
    assert stage.run().json["winner"] == "Table"
    assert "more than one answer" in stage.of("judge-1")[-1].last


def test_a_draft_in_reasoning_that_was_cut_off_is_not_the_reply(staged):
    def act(turn):
        if turn.seat.startswith("judge") and not turn.number:
            draft = json.dumps(marking(0, turn).answer)
            return Says(f"<think>Perhaps {draft}. But wait, the four workers", finish="length")
        return None

    assert staged("pick", act).run().json["winner"] == "Table"


@pytest.mark.parametrize(("mark", "requests"), [("9", 1), ("N/A", 2), (11, 2), (None, 2)])
def test_a_mark_in_quotes_is_read_and_one_that_is_no_mark_is_repaired(staged, mark, requests):
    def act(turn):
        return marking(mark, turn) if (turn.seat, turn.number) == ("judge-1", 0) else None

    stage = staged("pick", act)
    done = stage.run()
    assert done.json["detail"]["averages"]["Table"] == 90
    assert len(stage.of("judge-1")) == requests
    assert ("scores.Table.marks.fit" in stage.of("judge-1")[-1].last) == (requests == 2)


def test_odd_tool_calls_are_answered_and_the_seat_goes_on(staged):
    calls = (
        ("shell", {"command": "ls"}),
        ("read", '{"path": "app/'),
        ("read", "[]"),
        ("read", {"path": ["app/db.py"], "start": "x"}),
        ("read", {"path": "app/\ud800\0.py"}),
        ("grep", {"pattern": "(\ud800", "within": "\ud800"}),
        ("list", {"path": "\ud800"}),
        *[("list", {})] * 8,
    )
    stage = staged("pick", at("judge-1", Says(calls=calls), None))
    assert stage.run().json["winner"] == "Table"
    results = [m for m in stage.of("judge-1")[1].asked.body["messages"] if m["role"] == "tool"]
    assert len(results) == len(calls)
    assert results[-1]["content"].startswith("Not run")
    assert moot("export", "-o", "-").code == 0


def test_a_seat_that_never_stops_reading_is_made_to_reply_or_fails(staged):
    reads = Says(calls=(("read", {"path": "app/db.py"}),))

    def act(turn):
        obeys = turn.seat == "judge-1" and "tool_choice" not in turn.asked.body
        return reads if obeys or turn.seat == "advocate-redis" else None

    stage = staged("pick", act)
    done = stage.run()
    assert len(stage.of("judge-1")) == STEPS + 1
    assert len(stage.of("advocate-redis")) == 2 * (STEPS + REPAIRS + 1)
    assert (done.json["winner"], done.json["detail"]["undefended"]) == ("Table", ["Redis"])


def test_what_each_seat_read_is_shown_and_an_invented_quote_is_marked(staged):
    reads = Says(calls=(("read", {"path": WORKERS["path"]}), ("read", {"path": "no/such.py"})))
    done = staged("pick", at("advocate-table", reads, None)).run()
    read = {seat["seat"]: seat["read"] for seat in done.json["seats"]}
    assert (read["advocate-table"], read["advocate-memory"]) == ([WORKERS["path"]], [])
    checks = {
        case["option"]: [check["status"] for a in case["attacks"] for check in a["checks"]]
        for case in done.json["detail"]["cases"]
    }
    assert (checks["Table"], checks["Memory"]) == (["verified"], ["failed"])


def test_a_judge_who_disagrees_is_reported_and_cannot_overrule(staged):
    def act(turn):
        if turn.seat != "judge-3":
            return None
        reply = marking(0, turn).answer | {"deciding_reason": "I overrule the others for Redis."}
        reply["scores"]["Redis"]["marks"]["fit"] = 10
        return Says(answer=reply)

    done = staged("pick", act).run()
    assert (done.json["winner"], done.json["detail"]["votes"]["Redis"]) == ("Table", 1)
    assert "I overrule the others for Redis." in " ".join(moot("show").out.split())


def test_each_judge_is_sent_another_order(staged):
    stage = staged("pick")
    stage.run()
    schemas = [turn.asked.schema for turn in stage.turns if turn.seat.startswith("judge")]
    assert len({tuple(s["properties"]["scores"]["properties"]) for s in schemas}) == 3


def test_a_long_file_that_is_cut_is_listed(staged, repo):
    (repo / "notes.md").write_text("".join(f"Note {n} on keys.\n" for n in range(2000)))
    done = staged("consult").run("--file", "notes.md", "--tier", "medium")
    assert [cut["path"] for cut in done.json["cuts"]] == ["notes.md"]
    assert "notes.md" in moot("show", "--full").out


def test_a_long_reply_is_handed_in_by_file_or_standard_input(repo):
    """Each is longer than a command line may be on Windows."""
    moot("pick", "Memory or Table for keys?", "--model", "relay", "--no-clerk", "--force")
    seats = moot("seats", "last", "--json").json
    one, other = ("Thinking. " * 4000 + json.dumps(filled(seat["schema"])) for seat in seats)
    (file := repo.parent / "reply.txt").write_text(one)
    by_file = moot("answer", "last", seats[0]["seat"], file)
    by_pipe = moot("answer", "last", seats[1]["seat"], "-", stdin=other)
    assert [done.out.split(".")[0] for done in (by_file, by_pipe)] == ["Accepted"] * 2


def test_a_long_report_reaches_a_host_as_its_start_and_a_way_to_the_rest(staged, monkeypatch):
    monkeypatch.setattr("moot.report.relay.PART_CHARACTERS", 200)
    monkeypatch.setattr("moot.report.relay._ROOM_FOR_LEAD", 0)
    run = staged("pick").run().json["run"]
    said = halted(show(run))
    start, *_, end = moot("show").out.strip().splitlines()
    assert (start in said, end in said) == (True, False)
    assert f'For all of it: moot_show with run="{run}"' in said
