"""Bodies follow OpenRouter's page on errors and on usage."""

import json

import pytest

from moot.backends.types import Fault
from tests.support.servers import Says, Status

ROUTING = "To learn more about provider routing, visit: https://openrouter.ai/docs/provider-routing"


def failure(code, message, **metadata):
    return Status(code, body={"error": {"code": code, "message": message, "metadata": metadata}})


@pytest.mark.parametrize(
    ("byok", "upstream", "cost"), [(True, 0.42, 0.44), (False, 0.42, 0.02), (True, None, None)]
)
def test_the_users_own_provider_key_is_counted_with_the_fee(serve, byok, upstream, cost):
    usage = {"prompt_tokens": 9, "cost": 0.02, "is_byok": byok}
    usage["cost_details"] = {"upstream_inference_cost": upstream}
    body = {"choices": [{"message": {"content": "x"}}], "usage": usage}
    assert serve("openrouter", Status(200, body=body)).ask().usage.cost == pytest.approx(cost)


@pytest.mark.parametrize(
    ("field", "what"), [("tools", "tool use"), ("tool_choice", "the provided 'tool_choice' value")]
)
def test_a_model_without_a_feature_is_used_without_it(serve, field, what):
    refusal = failure(404, f"No endpoints found that support {what}. {ROUTING}")
    model = serve("openrouter", lambda asked: refusal if field in asked.body else Says("x"))
    assert model.ask(tools=True, must_reply=True).text == "x"


def test_a_seat_without_tools_is_sent_none(serve):
    model = serve("openrouter", Says("x"), spec="openrouter:some/unlisted")
    model.ask()
    assert not {"tools", "tool_choice"} & model.sent[0].body.keys()


def test_the_providers_own_words_are_shown(serve):
    raw = json.dumps({"error": {"message": "Region is closed"}})
    model = serve("openrouter", failure(400, "Provider returned error", raw=raw))
    with pytest.raises(Fault, match="400: Region is closed"):
        model.ask()


def test_moderation_is_not_taken_for_a_bad_key(serve):
    flagged = failure(403, "Your input was flagged", reasons=["x"], flagged_input="tools per day")
    model = serve("openrouter", flagged)
    with pytest.raises(
        Fault, match=r"rejected the request \(403: Your input was flagged"
    ) as caught:
        model.ask(tools=True)
    assert (caught.value.kind, len(model.sent)) == ("rejected", 1)


def test_a_listed_model_has_its_price_and_context(serve):
    model = serve("openrouter", Says("x"), spec="openrouter:anthropic/claude-sonnet-4.5")
    assert model.backend.price(10_000, 0) > 0
    assert model.traits.context >= 200_000


def test_spending_in_flight_is_waited_out(serve):
    why = {"reason": "in_flight_budget_exhausted", "limit_source": "openrouter_in_flight_budget"}
    error = {"code": 402, "message": "This would exceed your credit balance.", "metadata": why}
    model = serve("openrouter", Status(402, headers={"Retry-After": "120"}, body={"error": error}))
    with pytest.raises(Fault) as caught:
        model.ask()
    assert (caught.value.kind, caught.value.busy) == ("transient", True)
    assert caught.value.retry_after == 120
