"""What the clerk sees and may change, and what the gate turns away."""

import pytest

import moot
from moot.intake.gate import gate, redirect
from moot.testing import Fault, Scripted

OPTIONS = ["Shiny Redis: in memory", "Postgres: " + "rows " * 20]
WORDING = {
    "Shiny Redis": {"name": "Redis", "description": "keys in memory"},
    "Postgres": {"name": "Postgres", "description": "rows on disk"},
}


@pytest.fixture
def pick(make_repo):
    repo = make_repo({"sessions.py": "SESSIONS = {}  # ZEBRA\n"})

    def run(clerk=None, question="Where should sessions live?", traits=None, **given):
        model = Scripted({"clerk": clerk} if clerk else {}, **traits or {})
        usual = {"options": OPTIONS, "repo": repo, "model": model, "seed": 1}
        return moot.pick(question, **usual | given), model

    return run


def codes(result):
    return [warning.code for warning in result.warnings]


def test_the_clerk_sees_no_leaning_order_or_code(pick):
    (plain,) = pick()[1].sent("clerk")
    marked = [f"{OPTIONS[1]} (recommended)", OPTIONS[0]]
    assert pick(options=marked, leaning="Shiny Redis", seed=2)[1].sent("clerk") == [plain]
    assert not plain.tools and "ZEBRA" not in plain.shared + plain.prompt


def test_its_changes_reach_the_seats_are_shown_and_keep_the_leaning(pick):
    reply = {
        "question": "Where are sessions kept?",
        "options": WORDING,
        "leaning_sentences": ["Everyone is excited.", "No JVM", "Not in the text."],
    }
    given = {"feature": "SSO is next. Everyone is excited.", "constraints": ["No JVM"]}
    result, model = pick(reply, leaning="Shiny Redis", **given)
    assert (result.leaning, result.brief.feature) == ("Redis", "SSO is next.")
    assert result.brief.constraints == ("No JVM",) and "lopsided" not in codes(result)
    assert "Option: Shiny Redis: in memory → Redis: keys in memory" in result.reworded
    assert not any("Shiny" in r.shared + r.prompt for r in model.requests if r.seat != "clerk")


def test_a_clerk_that_merges_two_options_is_sent_back(pick):
    merged = {"options": {"*": {"name": "Store"}}}
    result, model = pick([merged, {"options": WORDING}])
    assert "same name" in model.sent("clerk")[1].history[0].feedback
    assert sorted(result.brief.names) == ["Postgres", "Redis"]


@pytest.mark.parametrize(
    ("given", "asked"),
    [
        ({"clerk": False}, 0),
        ({"traits": {"small": True, "tools": False}}, 0),
        ({"clerk": Fault("rejected", "No.")}, 2),
    ],
)
def test_without_a_clerk_the_run_goes_on_and_warns_of_lopsided_options(make_repo, given, asked):
    fault = {"clerk": given["clerk"]} if asked else {}
    model = Scripted(fault, **given.get("traits", {}))
    off = {"clerk": False} if given.get("clerk") is False else {}
    result = moot.pick("Where?", options=OPTIONS, repo=make_repo({}), model=model, **off)
    assert (result.status, len(model.sent("clerk"))) == ("finished", asked)
    assert "lopsided" in codes(result)


def test_the_clerk_may_decline_unless_the_run_is_forced(pick):
    reply = {"options": WORDING, "turn_away_because": "This is cheap: take either."}
    result, model = pick(reply)
    assert (result.outcome, result.reason) == ("declined", "This is cheap: take either.")
    assert len(model.requests) == 1 and pick(reply, force=True)[0].outcome != "declined"


def test_a_plainly_cheap_decision_costs_no_request(pick):
    result, model = pick(question="Tabs or spaces?", options=[])
    assert (result.outcome, result.exit_code, model.requests) == ("declined", 0, [])
    assert pick(question="Tabs or spaces?", options=[], force=True)[0].outcome != "declined"


@pytest.mark.parametrize(
    ("protocol", "question", "advice"),
    [
        ("pick", "Single or double quotes?", "cheap to undo"),
        ("pick", "What should I name this variable: idx or i?", "cheap to undo"),
        ("pick", "¿Tabuladores o espacios?", "cheap to undo"),
        ("council", "What is the default port, 5432 or 3306?", "look-up"),
        ("council", "This is already decided. Redis or Valkey?", "settled"),
        ("council", "This is already decided, but I doubt it. Redis or Valkey?", None),
        ("pick", "Tabs or spaces as the delimiter in our export format?", None),
        ("pick", "What should we name the column: uid or user_id?", None),
        ("pick", "Redis or Valkey?", None),
        ("consult", "Tabs or spaces?", None),
    ],
)
def test_the_gate_runs_when_in_doubt(read, protocol, question, advice):
    said = gate(protocol, read(question, protocol))
    assert advice in said if advice else said is None


@pytest.mark.parametrize(
    ("protocol", "question", "better"),
    [
        ("arbitrate", "Why does the build fail?", "does not diagnose"),
        ("arbitrate", "Write the release notes", "does not co-write"),
        ("consult", "Redis or Valkey? It is hard to undo.", "moot pick"),
        ("debate", "Redis or Valkey? Is this the wrong question?", "moot council"),
        ("pick", "Redis or Valkey? We have conflicting benchmarks.", "moot arbitrate"),
    ],
)
def test_a_question_that_suits_another_protocol_is_told_so(read, protocol, question, better):
    assert better in redirect(protocol, read(question, protocol, least=0)).message
