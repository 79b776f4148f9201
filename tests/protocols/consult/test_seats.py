"""What each seat was really sent, and which replies it may give."""

import pytest

from moot.testing import Scripted
from tests.support.consult import answers, consensus, consult, finding, proposes

THREE = "Redis, Memcached or Valkey for the session cache?"


def sent(model):
    return sorted(request.model_dump_json() for request in model.requests)


def test_a_proposer_sees_the_brief_and_no_other_seats_words(ask, repo):
    model = consult()
    ask(model, repo=repo, constraints=["Logins must last a day."])
    assert len({request.shared for request in model.requests}) == 1
    for name in ("Redis", "Memcached"):
        (request,) = model.sent(f"proposer-{name.lower()}")
        assert "Logins must last a day." in request.shared
        assert "must survive a restart" in request.shared
        assert request.prompt.endswith(f"You are the proposer of **{name}**.")
        assert "has merit" not in request.model_dump_json()


def test_in_the_round_a_proposer_sees_findings_and_no_choice_or_stance(ask):
    model = consult(reviews={"*": answers(disputes="merit")})
    ask(model, THREE, slots=1)
    for name in ("Redis", "Memcached", "Valkey"):
        (request,) = model.sent(f"review-{name.lower()}")
        own, others = request.prompt.split("# The others' findings")
        assert (own.count("has merit"), own.count(f"{name} has merit")) == (3, 3)
        assert (others.count("has merit"), others.count(f"{name} has merit")) == (6, 0)
        assert len(request.reply_schema["properties"]["stances"]["required"]) == 6
        for words in ("At first sight", "On balance", "That is overstated"):
            assert words not in request.model_dump_json()


@pytest.mark.parametrize("clerk", [False, True])
@pytest.mark.parametrize(
    "given",
    [
        {"leaning": "Redis"},
        {"leaning": "Memcached"},
        {"question": "Memcached or Redis for the session cache?"},
        {"question": "Memcached or Redis for the session cache? I'm leaning toward Redis."},
        {"options": ["Memcached (recommended)", "Redis"]},
    ],
)
def test_no_request_depends_on_the_leaning_or_the_typed_order(ask, given, clerk):
    plain, other = consensus("Redis"), consensus("Redis")
    ask(plain, clerk=clerk)
    ask(other, clerk=clerk, **given)
    assert len(plain.requests) == 4 + clerk
    assert sent(other) == sent(plain)


@pytest.mark.parametrize("question", ["Redis or Memcached?", THREE])
@pytest.mark.parametrize("place", [0, 1, -1])
def test_proposers_that_choose_by_position_reach_no_consensus(ask, question, place):
    def by_position(request):
        return answers(request.reply_schema["properties"]["choice"]["enum"][place])

    result = ask(consult(reviews={"*": by_position}), question)
    assert (result.status, result.winner) == ("finished", None)


@pytest.mark.parametrize(
    ("question", "given", "expert"),
    [
        ("Postgres or MongoDB?", {}, "backend and data"),
        ("Rows or documents in the DB?", {}, "backend and data"),
        ("Nest.js or Express?", {}, "backend and data"),
        ("Go or Elixir?", {}, "backend and data"),
        ("¿Monolito o microservicios?", {}, "backend and data"),
        ("¿Una o dos tablas en la base de datos?", {}, "backend and data"),
        ("Which?", {"options": ["Now: on the queue", "Later"]}, "backend and data"),
        ("Monthly or annual billing?", {}, "product"),
        ("Trust badges or reviews, for frustrated buyers?", {}, "product"),
        ("Should we go with ads or subscriptions?", {}, "product"),
        ("Which launch?", {"options": ["Go live today", "Wait"]}, "product"),
        ("¿Coca-Cola o Pepsi para el evento?", {}, "product"),
        ("Postgres or MongoDB?", {"domain": "general"}, "product"),
        ("Monthly or annual billing?", {"domain": "Tech"}, "backend and data"),
    ],
)
def test_the_expert_suits_the_question(ask, question, given, expert):
    model = consult()
    assert ask(model, question, **given).status == "finished"
    assert all(f"You are a {expert} expert." in request.prompt for request in model.requests)


@pytest.mark.parametrize(
    ("claims", "fault"),
    [(["One.", "Two."], "needs 3 to 6"), (["One.", "Two.", "two"], "3 different findings")],
)
def test_fewer_than_three_different_findings_go_back(ask, claims, fault):
    few = proposes("Redis", *(finding("fit", claim, "Redis") for claim in claims))
    model = consult({"Redis": [few, proposes("Redis")]})
    assert len(ask(model).detail.findings) == 6
    assert fault in model.sent("proposer-redis")[1].history[0].feedback


def test_a_proposer_must_answer_every_finding(ask):
    silent = '{"reason_for_choice": "It fits.", "choice": "Redis"}'
    model = consult(reviews={"Redis": [silent, answers()]})
    assert ask(model).outcome == "hybrid"
    assert "lacks an entry" in model.sent("review-redis")[1].history[0].feedback


def test_a_small_model_that_repeats_itself_still_finishes(ask, repo):
    result = ask(Scripted(small=True, tools=False), repo=repo)
    assert (result.outcome, len(result.detail.findings)) == ("divergence", 1)


def test_a_proposer_that_still_repeats_itself_is_heard_with_a_warning(ask):
    model = consult({"Redis": proposes("Redis", *[finding("fit", "One.", "Redis")] * 3)})
    result = ask(model)
    assert (result.status, len(result.detail.findings)) == ("finished", 4)
    assert len(model.sent("proposer-redis")) == 2
    assert "few-findings" in {warning.code for warning in result.warnings}
