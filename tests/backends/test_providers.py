"""What every back end must do, over real HTTP in its provider's own format."""

import gzip
import json
import socket
from asyncio import run

import pytest

from moot.backends.connect import connect
from moot.backends.endpoint import MAX_RESPONSE_BYTES
from moot.backends.types import Exchange, Fault, Request, Response, ToolCall, Usage
from tests.support.servers import KEY_NAMES, SPECS, Cut, Hang, Says, Status

pytestmark = pytest.mark.parametrize("provider", SPECS)

ANSWER = {"reason": "Señor", "choice": "C++"}
READ = ("read", {"path": "a.py"})


def test_without_tools_the_schema_constrains_the_reply_in_its_own_order(serve, provider):
    model = serve(provider, Says(answer=ANSWER, usage=(1000, 600, 50)))
    response = model.ask()
    assert json.loads(response.text) == ANSWER
    usage = response.usage
    assert (usage.input_tokens, usage.cached_tokens, usage.output_tokens) == (1000, 600, 50)
    [sent] = model.sent
    assert not sent.tools
    assert not response.by_tool
    assert list(sent.schema["properties"]) == ["reason", "proof", "marks", "choice"]
    assert list(sent.schema["properties"]["marks"]["properties"]) == ["Zig build", "C++"]
    assert sent.text.index("SHARED PART") < sent.text.index("OWN PART")
    for unasked in (b"temperature", b"top_p", b"topP", b"judge-7"):
        assert unasked not in sent.raw


def test_a_model_reads_then_answers_then_repairs(serve, provider):
    model = serve(provider, Says(calls=(READ,)), Says(answer={"bad": 1}), Says(answer=ANSWER))
    reading = model.ask(tools=True)
    assert [(call.name, json.loads(call.arguments)) for call in reading.calls] == [READ]
    assert list(model.sent[0].tools) == ["read", "answer"]

    history = [Exchange(response=reading, results=("LINE ONE",))]
    wrong = model.ask(tools=True, history=tuple(history))
    assert (json.loads(wrong.text), wrong.calls, wrong.by_tool) == ({"bad": 1}, (), True)

    history.append(Exchange(response=wrong, feedback="LACKS A REASON"))
    assert json.loads(model.ask(tools=True, history=tuple(history)).text) == ANSWER
    last = model.sent[-1]
    assert last.text.index("a.py") < last.text.index("LINE ONE") < last.text.index("LACKS A REASON")
    assert last.text.count("SHARED PART") == 1
    assert last.text.count(reading.calls[0].id) == 2
    assert "answer" in last.text


def test_an_answer_wins_over_calls_beside_it_and_can_be_repaired(serve, provider):
    model = serve(provider, Says(calls=(READ,), answer=ANSWER))
    both = model.ask(tools=True)
    assert (json.loads(both.text), both.calls) == (ANSWER, ())
    model.ask(tools=True, history=(Exchange(response=both, feedback="AGAIN"),))
    assert "AGAIN" in model.sent[1].text


def test_a_history_with_nothing_native_is_sent_whole(serve, provider):
    model = serve(provider, Says("Plain words"))
    broken = ToolCall(id="c1", name="read", arguments='{"path": "BROKEN')
    history = (
        Exchange(response=Response(calls=(broken,)), results=("NOT JSON",)),
        Exchange(response=Response(text=""), feedback="WAS EMPTY"),
        Exchange(response=Response(text="PROSE"), feedback="WAS PROSE"),
    )
    assert model.ask(tools=True, history=history).text == "Plain words"
    text = model.sent[0].text
    places = [text.index(part) for part in ("NOT JSON", "WAS EMPTY", "PROSE", "WAS PROSE")]
    assert places == sorted(places)
    assert "BROKEN" not in text


def test_must_reply_leaves_only_the_answer_except_to_claude(serve, provider):
    model = serve(provider, Says(answer=ANSWER))
    model.ask(tools=True, must_reply=True)
    [sent] = model.sent
    choice = json.dumps(sent.body.get("tool_choice") or sent.body.get("toolConfig"))
    assert sent.schema
    forced = "read" not in sent.tools or ("answer" in choice and "read" not in choice)
    assert forced == (provider != "anthropic")


def test_cut_off_refused_and_empty_replies_are_told_apart(serve, provider):
    model = serve(provider, Says('{"rea', finish="length"), Says(finish="refused"), Says(" "))
    assert [model.ask().finish for _ in range(3)] == ["length", "refused", "done"]


def test_usage_that_was_not_told_is_unknown(serve, provider):
    usage = serve(provider, Says("x", usage=None)).ask().usage
    assert usage == Usage(requests=1, cost=0 if provider == "ollama" else None)


def test_each_fault_has_its_kind_and_is_sent_once(serve, provider):
    spent = {"error": {"code": "insufficient_quota", "message": "You exceeded your quota"}}
    packed = gzip.compress(b" " * (MAX_RESPONSE_BYTES + 1))
    faults = [
        (Status(429, headers={"Retry-After": "7"}), "transient", "limiting the rate"),
        (Status(500), "transient", "500: Something went wrong"),
        (Status(502, body="<h1>Bad gateway</h1>"), "transient", "Bad gateway"),
        (Cut(), "transient", "was cut"),
        (Status(200, body="<html>Log in</html>"), "transient", "no model's reply"),
        (Status(200, body={"unrelated": 1}), "transient", "no model's reply"),
        (Status(200, body={"error": {"code": 503, "message": "Busy"}}), "transient", "Busy"),
        (Status(200, body={"error": {"code": 402, "message": "Pay"}}), "fatal", "quota"),
        (Status(200, body=" " * (MAX_RESPONSE_BYTES + 1)), "rejected", "more than"),
        (Status(200, headers={"Content-Encoding": "gzip"}, body=packed), "rejected", "more than"),
        (Status(400, "prompt is too long: 9 tokens > 8"), "overflow", "too long"),
        (Status(400, "No."), "rejected", "400: No"),
        (Status(401), "fatal", KEY_NAMES.get(provider, "api_key_env")),
        (Status(403), "fatal", "403"),
        (Status(404), "fatal", "has no model"),
        (Status(429, body=spent), "fatal", "quota"),
    ]
    model = serve(provider, *(reply for reply, _, _ in faults))
    for count, (_, kind, words) in enumerate(faults, 1):
        with pytest.raises(Fault, match=words) as caught:
            model.ask()
        assert (caught.value.kind, len(model.sent)) == (kind, count)
        assert caught.value.retry_after == (7 if count == 1 else None)


def test_a_key_that_the_server_echoes_is_masked(serve, provider):
    def echo(asked):
        return Status(401, " ".join(value for value in asked.headers.values() if "sesame" in value))

    model = serve(provider, echo, api_key_env="OPENAI_API_KEY")
    with pytest.raises(Fault, match=r"\[key\]") as caught:
        model.ask()
    assert model.key not in caught.value.message
    assert caught.value.__cause__ is None


def test_a_hang_can_be_cancelled_and_the_next_request_works(serve, provider):
    model = serve(provider, lambda asked: Hang() if "HANG" in asked.text else Says("Back"))
    with pytest.raises(TimeoutError):
        model.ask(prompt="HANG", seconds=0.1)
    assert model.ask().text == "Back"


def test_a_server_that_is_down_is_transient_and_named(provider, tmp_path, monkeypatch):
    async def ask(url):
        backend = connect(SPECS[provider], base_url=url, home=tmp_path, say=print)
        await backend.open()
        schema = {"type": "object", "properties": {"a": {"type": "string"}}}
        try:
            await backend.complete(
                Request(seat="s", shared="a", prompt="b", reply_schema=schema, max_tokens=9)
            )
        finally:
            await backend.close()

    monkeypatch.setenv(KEY_NAMES.get(provider, "UNUSED"), "a-test-key")
    with socket.socket() as ours:
        ours.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{ours.getsockname()[1]}"
        with pytest.raises(Fault, match=f"cannot connect to {url}") as caught:
            run(ask(url))
    assert caught.value.kind == "transient"


def test_two_answers_in_one_turn_are_both_given_and_can_be_repaired(serve, provider):
    other = ANSWER | {"choice": "Zig build"}
    model = serve(provider, Says(calls=(("answer", other),), answer=ANSWER))
    both = model.ask(tools=True)
    assert [json.loads(line) for line in both.text.split("\n")] == [other, ANSWER]
    model.ask(tools=True, history=(Exchange(response=both, feedback="ONLY ONE"),))
    assert "ONLY ONE" in model.sent[1].text


def test_a_limit_that_no_wait_would_lift_stops_at_once_and_is_named(serve, provider):
    large = "Request too large for gpt-5 on tokens per min (TPM): Limit 30000, Requested 41000."
    spent = {"message": "Budget has been exceeded! Max budget: 10.0", "type": "budget_exceeded"}
    heavy = {
        "message": "Over the in_flight_budget",
        "metadata": {"reason": "weight_exceeds_budget"},
    }
    faults = [
        (Status(429, large), "Limit 30000.*smaller --tier"),
        (Status(402, body={"error": heavy}), "smaller --tier"),
        *((Status(code, body={"error": spent}), "budget.*10.0.*raise") for code in (400, 401, 429)),
    ]
    model = serve(provider, *(reply for reply, _ in faults))
    for _, words in faults:
        with pytest.raises(Fault, match=words) as caught:
            model.ask()
        assert caught.value.kind == "fatal"
