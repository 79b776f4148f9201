import subprocess
import sys
from asyncio import run

import pytest

from moot.backends.connect import connect
from moot.errors import InputError
from tests.support.servers import Says


@pytest.fixture
def to(tmp_path):
    return lambda spec, **options: connect(spec, home=tmp_path, say=print, **options)


@pytest.mark.parametrize(
    ("spec", "options", "words"),
    [
        ("gpt-5", {}, "NAME with --base-url"),
        ("", {"base_url": "http://127.0.0.1/v1"}, "Unknown model"),
        ("antropic:x", {}, "Did you mean anthropic"),
        ("openai:", {}, "names no model"),
        ("openrouter:gpt-5", {}, "MAKER/gpt-5"),
        ("local:", {}, "local:PATH"),
        ("local:models/missing.gguf", {}, "no model at"),
        ("local:/no/such/folder", {}, "no model at"),
        ("x", {"base_url": "localhost:8080"}, "not an http"),
        ("x", {"base_url": "http://localhost:port"}, "not an http"),
        ("x", {"base_url": "http://me:hunter2@localhost"}, "password"),
        ("openai:x", {"api_key_env": "sk-hunter2"}, "not the key"),
        ("openai:x", {"api_key_env": "gsk_hunter2Hunter2hunter2Hunter2"}, "not the key"),
    ],
)
def test_a_bad_spec_gets_one_line_with_no_secret(to, spec, options, words):
    with pytest.raises(InputError, match=words) as caught:
        to(spec, **options)
    assert "\n" not in caught.value.message
    assert "hunter2" not in caught.value.message


def test_a_key_is_needed_to_open_but_not_to_plan(to):
    backend = to("anthropic:claude-sonnet-4-5")
    assert backend.expected().name == "anthropic:claude-sonnet-4-5"
    with pytest.raises(InputError, match="ANTHROPIC_API_KEY is not set"):
        run(backend.open())


@pytest.mark.parametrize("name", ["qwen3:4b", "meta/llama:70b", "local"])
def test_with_a_url_a_name_is_taken_as_given(serve, name):
    model = serve("chat", Says("x"), spec=name)
    model.ask()
    assert model.sent[0].body["model"] == name


@pytest.mark.parametrize("provider", ["chat", "ollama"])
def test_a_self_hosted_server_gets_a_key_only_if_one_is_named(serve, provider):
    without, named = (
        serve(provider, Says("x")),
        serve(provider, Says("x"), api_key_env="OPENAI_API_KEY"),
    )
    without.ask()
    named.ask()
    assert without.key not in str(without.sent[0].headers)
    assert named.sent[0].headers["authorization"] == f"Bearer {named.key}"


def test_connecting_and_planning_load_nothing_heavy(tmp_path):
    script = """
import pathlib, sys
from moot.backends.connect import connect
for spec, url in [("local", None), ("openai:x", None), ("x", "http://127.0.0.1/v1")]:
    connect(spec, base_url=url, home=pathlib.Path("home"), say=print).expected()
heavy = {"genai_prices", "httpx2", "numpy", "xllamacpp", "huggingface_hub"}
print(sorted(heavy & set(sys.modules)))
"""
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, cwd=tmp_path)
    assert done.stdout.strip() == b"[]"
    assert not list(tmp_path.iterdir())
