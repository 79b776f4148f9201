"""What the clerk sees and may change, and what the gate turns away."""

import re

import pytest

import moot
from moot.intake.gate import gate, redirect
from moot.testing import Fault, Scripted

OPTIONS = ["Shiny Redis: in memory", "Postgres: " + "rows " * 20]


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


def span(words, exactly=False):
    """For a scripted clerk: the span of the passage that holds these words."""

    def number(request):
        (found,) = re.findall(rf"^\[(\d+)\] .*{re.escape(words)}", request.prompt, re.M)
        return f"{found}: {words}" if exactly else found

    return number


def points(*spans, **more):
    return lambda request: {"leaning": [find(request) for find in spans], **more}


def to_seats(model):
    return "".join(r.shared + r.prompt for r in model.requests if r.seat != "clerk")


def test_what_it_points_at_is_cut_and_listed_and_the_rest_is_whole(pick):
    clerk = points(span("My heart"), span("Shiny", True), span(", thank goodness", True))
    feature = "SSO is next. My heart is with the red one. It runs on 3 hosts, thank goodness."
    result, model = pick(
        lambda request: clerk(request) | {"favours": "Shiny Redis"},
        feature=feature,
        options=["Shiny Redis", "Postgres"],
    )
    assert (result.leaning, result.brief.feature) == ("Redis", "SSO is next. It runs on 3 hosts.")
    assert "My heart is with the red one." in result.removed
    assert "Shiny" not in to_seats(model) and "heart" not in to_seats(model)
    assert moot.verify(result.run).removed == result.removed


def test_the_surplus_of_a_long_description_still_reaches_the_seats(pick):
    long = "Postgres: rows in a table. Backups run nightly and take 4 minutes" + ", or so" * 9
    result, model = pick(
        lambda request: {"surplus": [span("Backups")(request)]}, options=["Redis: in memory", long]
    )
    assert {o.description.strip(".") for o in result.options} == {"in memory", "rows in a table"}
    assert "take 4 minutes" in to_seats(model)


@pytest.mark.parametrize("wrong", ["99", "1: words that are not there", "the second"])
def test_a_span_that_is_not_in_the_source_is_sent_back(pick, wrong):
    result, model = pick([{"leaning": [wrong]}, {}])
    assert wrong in model.sent("clerk")[1].history[0].feedback and not result.removed


@pytest.mark.parametrize(
    ("given", "sits"),
    [
        ({}, False),
        ({"options": ["patch-1a2b", "patch-9f00"]}, False),
        ({"options": ["Redis (recommended): keys", "Postgres: rows"]}, False),
        ({"feature": "Login for the shop. SSO is next.", "constraints": ["No JVM"]}, False),
        ({"feature": "Redis has never let me down."}, True),
        ({"feature": "Fingers crossed for the one with the elephant."}, True),
        ({"options": OPTIONS}, True),
    ],
)
def test_the_clerk_sits_only_for_prose_or_lopsided_options(pick, given, sits):
    given = {"options": ["Redis: keys", "Postgres: rows"]} | given
    result, model = pick(**given)
    assert bool(model.sent("clerk")) == sits == ("clerk" in result.plan.seats)
    assert all(any(o.startswith(name) for o in given["options"]) for name in result.brief.names)


def test_with_no_clerk_an_opinion_of_an_option_is_sealed(make_repo):
    root = make_repo({"notes.md": "Redis runs on the gateway.\nValkey feels safer to me.\n"})
    given = {"feature": "Logins must last. Redis has never let me down.", "repo": root}
    result = moot.pick("Redis or Valkey?", model=(model := Scripted()), clerk=False, **given)
    assert result.removed == ("Redis has never let me down.", "notes.md: Valkey feels safer to me.")
    assert "let me down" not in to_seats(model) and "safer" not in to_seats(model)
    assert "must last" in to_seats(model) and "on the gateway" in to_seats(model)
    assert "not-blind" not in codes(result)


def test_an_opinion_in_a_constraint_stays_and_the_seats_are_not_called_blind(make_repo):
    given = {"constraints": ["No Redis cluster, which is a pain"], "repo": make_repo({})}
    assert "not-blind" in codes(
        moot.pick("Redis or Valkey?", model=Scripted(), clerk=False, **given)
    )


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
    reply = {"turn_away_because": "This is cheap: take either."}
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
