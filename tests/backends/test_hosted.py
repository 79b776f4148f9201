import pytest

from moot.backends.types import Exchange
from tests.support.servers import Says, Status


@pytest.mark.parametrize("provider", ["anthropic", "openai", "google"])
def test_signed_reasoning_goes_back_to_its_provider(serve, provider):
    model = serve(provider, Says(calls=(("read", {"path": "a"}),), signature="c2lnbmVk"))
    first = model.ask(tools=True)
    model.ask(tools=True, history=(Exchange(response=first, results=("text",)),))
    assert b"c2lnbmVk" in model.sent[1].raw


def test_anthropic_is_asked_to_cache_the_shared_part_and_the_conversation(serve):
    model = serve("anthropic", Says("x"))
    model.ask(tools=True)
    body = model.sent[0].body
    assert body["system"][-1]["cache_control"]["type"] == "ephemeral"
    assert "cache_control" in body or "cache_control" in body["messages"][-1]["content"][-1]
    assert body["max_tokens"] == 500 + model.traits.reasoning_tokens > 500


def test_a_seat_of_one_turn_pays_for_no_cache_write(serve):
    model = serve("anthropic", Says("x"))
    model.ask()
    assert b"cache_control" not in model.sent[0].raw


def test_an_openai_model_that_takes_breakpoints_gets_one_after_the_shared_part(serve):
    model = serve("openai", Says("x"), spec="openai:gpt-5.6")
    model.ask(tools=True)
    [shared] = model.sent[0].body["input"][0]["content"]
    assert shared["text"] == "SHARED PART"
    assert shared["prompt_cache_breakpoint"] == {"mode": "explicit"}


def test_a_prompt_that_google_blocks_is_a_refusal(serve):
    blocked = Status(200, body={"promptFeedback": {"blockReason": "PROHIBITED_CONTENT"}})
    assert serve("google", blocked).ask().finish == "refused"


def test_openai_stores_nothing_and_routes_a_run_to_one_cache(serve):
    model = serve("openai", Says("x"))
    for changes in ({}, {"prompt": "Another seat"}, {"shared": "Another run"}):
        model.ask(**changes)
    one, same, other = (sent.body["prompt_cache_key"] for sent in model.sent)
    assert one == same != other
    assert model.sent[0].body["store"] is False


def test_cost_is_listed_or_charged_or_unknown(serve):
    used = Says("x", usage=(100_000, 0, 10_000))
    listed = serve("anthropic", used)
    assert listed.ask().usage.cost == pytest.approx(0.45)
    assert listed.backend.price(100_000, 10_000) == pytest.approx(0.525)
    assert serve("openrouter", used).ask().usage.cost == 0.00125
    for unpriced in (serve("openai", used, spec="openai:unheard-of"), serve("chat", used)):
        assert (unpriced.ask().usage.cost, unpriced.backend.price(1, 1)) == (None, None)


def test_a_schema_refused_as_native_output_goes_as_a_tool(serve):
    refusal = Status(400, "Schema is too complex for compilation")
    model = serve("anthropic", lambda asked: Says(answer={"a": 1}) if asked.tools else refusal)
    assert [model.ask().text for _ in range(2)] == ['{"a":1}'] * 2
    assert [list(sent.tools) for sent in model.sent] == [[], ["answer"], ["answer"]]


@pytest.mark.parametrize(
    ("provider", "spec"),
    [
        ("anthropic", "anthropic:claude-sonnet-4-5"),
        ("anthropic", "anthropic:claude-opus-5-5"),
        ("openrouter", "openrouter:anthropic/claude-opus-5.5"),
    ],
)
def test_claudes_last_turn_changes_nothing_that_its_cache_or_thinking_rests_on(
    serve, provider, spec
):
    model = serve(provider, Says(calls=(("read", {"path": "a"}),), signature="c2ln"), spec=spec)
    told = Exchange(response=model.ask(tools=True), results=("text",), feedback="REPLY NOW")
    model.ask(tools=True, must_reply=True, history=(told,))
    first, last = (sent.body for sent in model.sent)
    for part in ("tools", "tool_choice", "system", "thinking"):
        assert first.get(part) == last.get(part)
    assert "REPLY NOW" in str(last["messages"][-1])
    assert b"cache_control" in model.sent[1].raw


@pytest.mark.parametrize("last", [False, True])
@pytest.mark.parametrize("tools", [False, True])
def test_a_schema_that_gemini_calls_an_invalid_argument_goes_in_the_prompt(serve, tools, last):
    bare = {"code": 400, "message": "Request contains an invalid argument."}
    refusal = Status(400, body={"error": bare | {"status": "INVALID_ARGUMENT"}})
    model = serve("google", lambda asked: refusal if asked.schema else Says(answer={"a": 1}))
    assert model.ask(tools=tools, must_reply=last).text == '{"a": 1}'
    assert '"maxItems":3' in model.sent[-1].text
    assert last or ("read" in model.sent[-1].tools) == tools
    tries = len(model.sent)
    model.ask(tools=tools, must_reply=last)
    assert len(model.sent) == tries + 1


def test_a_malformed_call_is_paid_for(serve):
    body = {"candidates": [{"finishReason": "MALFORMED_FUNCTION_CALL"}]}
    body["usageMetadata"] = {"promptTokenCount": 9000, "totalTokenCount": 9000}
    response = serve("google", Status(200, body=body)).ask(tools=True)
    assert (response.text, response.usage.input_tokens) == ("", 9000)
    assert response.usage.cost > 0


def test_reasoning_that_is_no_longer_taken_is_left_out(serve):
    def respond(asked):
        if b"c2lnbmVk" in asked.raw:
            return Status(400, "messages.1.content.0: Invalid `signature` in `thinking` block")
        return Says(calls=(("read", {"path": "a"}),), signature="c2lnbmVk")

    model = serve("anthropic", respond)
    past = Exchange(response=model.ask(tools=True), results=("THE TEXT",))
    assert model.ask(tools=True, history=(past,)).calls
    assert "THE TEXT" in model.sent[2].text


def test_claudes_structured_output_gets_bounds_in_words(serve):
    model = serve("anthropic", Says("x"))
    model.ask()
    fields = model.sent[0].schema["properties"]
    assert fields["reason"] == {"type": "string", "description": '{"maxLength":200}'}
    assert "minimum" not in fields["marks"]["properties"]["C++"]


@pytest.mark.parametrize(("name", "reasons"), [("gpt-5", True), ("o3", True), ("gpt-4.1", False)])
def test_only_a_model_that_reasons_is_asked_for_its_reasoning(serve, name, reasons):
    model = serve("openai", Says("x"), spec=f"openai:{name}")
    model.ask()
    assert ("include" in model.sent[0].body) == reasons


def test_geminis_thinking_is_paid_for_and_is_no_part_of_the_reply(serve):
    parts = [{"text": "Hm.", "thought": True}, {"text": "Yes"}]
    used = {"promptTokenCount": 90, "candidatesTokenCount": 5, "thoughtsTokenCount": 700}
    body = {"candidates": [{"content": {"parts": parts}}], "usageMetadata": used}
    response = serve("google", Status(200, body=body)).ask()
    assert (response.text, response.usage.output_tokens) == ("Yes", 705)
