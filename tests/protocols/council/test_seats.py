"""What each seat was really sent, and which replies it may give."""

from itertools import combinations

import pytest

from moot.panel.reply import Words
from moot.protocols.council.seats import Advice, Offer
from moot.protocols.council.types import Synthesis
from moot.testing import Scripted, call
from tests.support.council import asks_for, council, offers, quote, recommends, rejects, synthesis

SQLITE = recommends("SQLite")
FRAME = {
    "options": ["SQLite: one file beside the app", "Postgres: a managed server"],
    "feature": "Scheduled jobs come next.",
    "constraints": ["No job may be lost."],
    "negotiable": ["The launch date"],
    "stakes": "A wrong call costs a weekend migration.",
    "ruled_out": ["Redis: nobody can run it"],
}
FRAME_TEXTS = [
    "one file beside the app",
    "Scheduled jobs come next.",
    "No job may be lost.",
    "The launch date",
    "a weekend migration",
    "nobody can run it",
    "four workers at once",
]


def whole(request):
    return f"{request.shared}\n{request.prompt}"


def sent(model):
    return sorted(request.model_dump_json() for request in model.requests)


def test_an_advisor_sees_the_frame_the_dossier_and_its_own_role_alone(convene):
    model = council(SQLITE)
    roles = convene(model, **FRAME).detail.roles
    requests = model.sent("advisor-*")
    assert len({request.shared for request in requests}) == 1
    for role in roles:
        (request,) = model.sent(f"advisor-{role.name}")
        assert all(text in whole(request) for text in FRAME_TEXTS)
        assert [r.name for r in roles if r.name in whole(request)] == [role.name]
        assert "The main reason for" not in whole(request)
        assert {tool.name for tool in request.tools} == {"read", "grep", "list"}


@pytest.mark.parametrize("traits", [{}, {"tools": False}, {"small": True, "tools": False}])
def test_every_prompt_ends_by_allowing_dissent_and_ruling_out_it_depends(convene, traits):
    model = council(SQLITE, **traits)
    assert convene(model).outcome == "converged"
    assert len(model.requests) == 4
    for request in model.requests:
        last = " ".join(request.prompt.split("\n\n")[-1].split())
        assert last.startswith("You may reject the frame or offer another option")
        assert last.endswith('ever answer "it depends".')


def test_the_synthesis_sees_the_question_and_the_opinions_and_nothing_else(convene):
    cited = recommends("SQLite", quote("jobs/store.py", "four workers at once"))
    model = council(cited, offers("Files", "One file a job."), rejects("Queue or cron?"))
    result = convene(model, **FRAME)
    (request,) = model.sent("synthesis")
    assert (request.shared, request.tools) == ("", ())
    for text in (result.brief.question, "One file a job.", "Queue or cron?"):
        assert text in request.prompt
    for opinion in result.detail.opinions:
        assert all(
            t in request.prompt for t in (opinion.role.name, opinion.argument, opinion.against)
        )
    for text in (*FRAME_TEXTS, "Postgres", "jobs/store.py"):
        assert text not in request.model_dump_json()


def test_the_synthesis_cannot_read_even_if_it_tries(convene):
    model = council(SQLITE, summed=[call("read", path="jobs/store.py"), synthesis()])
    assert convene(model).detail.synthesis
    assert "four workers" not in model.sent("synthesis")[-1].model_dump_json()


def test_a_judge_model_writes_the_synthesis(convene):
    main, judge = council(SQLITE), Scripted({"synthesis": synthesis()}, name="other")
    convene(main, judge_models=[judge])
    assert ([r.seat for r in judge.requests], main.sent("synthesis")) == (["synthesis"], [])


@pytest.mark.parametrize("clerk", [False, True])
@pytest.mark.parametrize(
    "given",
    [
        {"leaning": "SQLite"},
        {"leaning": "Postgres"},
        {"leaning": "something boring"},
        {"question": "Postgres or SQLite for the job store?"},
        {"options": ["Postgres", "SQLite (recommended)"]},
        {"stakes": "We lose a week if Postgres fails. I'm leaning toward SQLite."},
        {"stakes": "We lose a week if option 2 fails."},
        {"stakes": "We lose a week if option 1 fails.", "options": ["Postgres", "SQLite"]},
    ],
)
def test_no_request_depends_on_the_leaning_or_the_typed_order(convene, given, clerk):
    plain, other = council(SQLITE), council(SQLITE)
    base = {"stakes": "We lose a week if Postgres fails.", "clerk": clerk}
    convene(plain, **base)
    convene(other, **base | given)
    assert len(plain.requests) == 4 + clerk
    assert sent(other) == sent(plain)


def test_a_leaning_in_the_frame_is_sealed_and_shown(convene):
    model = council(SQLITE)
    result = convene(model, negotiable=["The date. I'm leaning toward Postgres."])
    assert (result.leaning, result.removed) == ("Postgres", ("I'm leaning toward Postgres.",))
    assert "leaning" not in "".join(sent(model))


def test_the_frame_can_be_quoted(convene):
    result = convene(council(recommends("SQLite", quote("brief", "a weekend migration"))), **FRAME)
    assert [check.status for check in result.detail.opinions[0].checks] == ["verified"]


@pytest.mark.parametrize("count", [2, 3, 4])
def test_the_orders_are_as_varied_as_the_options_allow(convene, count):
    names, model = ["SQLite", "Postgres", "MySQL", "DuckDB"][:count], council(SQLITE)
    convene(model, "Which job store?", options=names)
    orders = []
    for request in model.sent("advisor-*"):
        order = sorted(names, key=lambda name: request.prompt.index(f"- {name}\n"))
        position = request.reply_schema["properties"]["position"]["anyOf"][0]
        assert position["properties"]["recommend"]["enum"] == order
        orders.append(order)
    for name in names:
        assert len({order.index(name) for order in orders}) == min(count, 3)
    for one, other in combinations(names, 2):
        assert {order.index(one) < order.index(other) for order in orders} == {True, False}


def test_advisors_that_take_the_first_option_do_not_converge(convene):
    assert convene(Scripted()).outcome == "split"


@pytest.mark.parametrize(
    ("bad", "fault"),
    [
        (recommends("It depends"), "is not one of"),
        (recommends("SQLite", argument="word " * 151), "the limit is 150"),
        (recommends("SQLite", best_argument_against=""), "must not be empty"),
        (SQLITE | {"position": {"recommend": "SQLite", "better_question": "Why?"}}, "position"),
        (rejects(""), "must not be empty"),
    ],
)
def test_an_opinion_that_breaks_a_rule_goes_back(convene, bad, fault):
    model = council([bad, asks_for()], SQLITE, SQLITE)
    result = convene(model)
    assert fault in model.sent("advisor-simplicity-maximizer")[1].history[0].feedback
    assert result.detail.opinions[0].stance == "needs-context"


def test_the_advice_is_held_to_two_sentences(convene):
    two = "Take a file store, e.g. SQLite 3.45. Then measure."
    model = council(SQLITE, summed=[synthesis(advice="Go. Now. Fast."), synthesis(advice=two)])
    assert convene(model).detail.synthesis.advice == two


def test_the_limits_keep_an_opinion_under_300_words_and_the_synthesis_under_250():
    def most(reply):
        notes = (note for field in reply.model_fields.values() for note in field.metadata)
        return sum(note.most for note in notes if isinstance(note, Words))

    assert 200 < most(Advice) + most(Offer) < 300
    assert 100 < most(Synthesis) < 250
