import io
import json
import socket
import tomllib

import pytest

from moot.cli import init, run
from moot.settings import load_settings, user_file
from tests.support.servers import ModelServer, Says

KEY = "sk-open-sesame-0123456789"
LISTINGS = {
    "/api/tags": {"models": [{"name": "qwen3:32b"}, {"name": "nomic-embed-text"}, {"name": 7}]},
    "/v1/models": {"data": [{"id": "google/gemma-3-27b"}]},
}


@pytest.fixture(autouse=True)
def bare_machine(tmp_path, monkeypatch):
    """No agent is on the PATH, and both servers' addresses are a closed port of ours."""
    (tmp_path / "bin").mkdir()
    monkeypatch.setenv("PATH", str(tmp_path / "bin"))
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        for name in ("MOOT_OLLAMA_URL", "MOOT_LM_STUDIO_URL"):
            monkeypatch.setenv(name, f"http://127.0.0.1:{closed.getsockname()[1]}")
        yield


@pytest.fixture
def server(monkeypatch):
    with ModelServer(lambda asked: Says(), routes=LISTINGS) as running:
        monkeypatch.setenv("MOOT_OLLAMA_URL", running.url)
        monkeypatch.setenv("MOOT_LM_STUDIO_URL", running.url)
        yield running


@pytest.fixture
def types(monkeypatch):
    def at_a_terminal(*lines):
        monkeypatch.setattr(init, "interactive", lambda: True)
        monkeypatch.setattr("sys.stdin", io.StringIO("".join(f"{line}\n" for line in lines)))

    return at_a_terminal


def having(text, encoding="utf-8"):
    user_file().parent.mkdir(parents=True, exist_ok=True)
    user_file().write_bytes(text.encode(encoding))


def written():
    return tomllib.loads(user_file().read_text("utf-8"))


def test_with_no_terminal_it_reports_and_writes_nothing(server, tmp_path, monkeypatch, capsys):
    monkeypatch.setenv("GEMINI_API_KEY", KEY)
    monkeypatch.setenv("OPENAI_API_KEY", " ")
    agent = tmp_path / "bin" / "cursor-agent"
    agent.write_text(f"#!/bin/sh\n: > {tmp_path / 'ran'}\n")
    agent.chmod(0o755)
    assert run(["init"]) == 0
    out, err = capsys.readouterr()
    assert "GEMINI_API_KEY" in out and "OPENAI_API_KEY" not in out
    assert KEY not in out + err
    assert f"Ollama at {server.url.removesuffix('/v1')} (1 model) and LM Studio at" in out
    assert "moot install cursor" in out and "moot install claude" not in out
    assert not (tmp_path / "ran").exists()
    assert not user_file().exists()


@pytest.mark.parametrize("reply", ["<html>", [1], {"models": "x", "data": 3}, {"other": 1}])
def test_something_else_on_the_port_is_not_taken_for_a_server(server, reply, capsys):
    server.routes = dict.fromkeys(LISTINGS, reply)
    assert run(["init"]) == 0
    assert "neither Ollama nor LM Studio" in capsys.readouterr().out


def test_yes_never_chooses_a_hosted_model_because_a_key_is_set(monkeypatch):
    monkeypatch.setenv("ANTHROPIC_API_KEY", KEY)
    assert run(["init", "--yes"]) == 0
    assert written() == {"format": 1, "model": "local"}


@pytest.mark.parametrize(
    ("typed", "model", "served"),
    [
        ([""], "local", False),
        (["0", "what", "2"], "ollama:qwen3:32b", True),
        (["3"], "google/gemma-3-27b", True),
        (["4", "anthropic:some-name"], "anthropic:some-name", False),
        (["5", "no-such-form", "", "5", "openai:some-name", ""], "openai:some-name", False),
    ],
)
def test_the_answer_is_written(server, types, monkeypatch, capsys, typed, model, served):
    monkeypatch.setenv("ANTHROPIC_API_KEY", KEY)
    types(*typed)
    assert run(["init"]) == 0
    settings = load_settings(None)
    assert (settings.model, settings.base_url) == (model, server.url if served else None)
    assert KEY not in "".join(capsys.readouterr()) + user_file().read_text()


@pytest.mark.parametrize(("arguments", "typed"), [([], []), (["--model", "local"], ["n"])])
def test_leaving_or_declining_changes_nothing(types, arguments, typed):
    having('model = "openai:a"\n')
    types(*typed)
    assert run(["init", *arguments]) != 0
    assert user_file().read_text() == 'model = "openai:a"\n'


def test_other_settings_and_comments_stay():
    having("# Mine\nbudget = 2  # dollars\n\n[rubric]\nfit = 50\n")
    assert run(["init", "--model", "big", "--base-url", "http://gpu.example/v1"]) == 0
    assert written() == {
        "budget": 2,
        "model": "big",
        "base_url": "http://gpu.example/v1",
        "rubric": {"fit": 50},
    }
    assert user_file().read_text().startswith("# Mine\nbudget = 2  # dollars\n")


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_settings_as_people_type_them_are_edited_in_place(encoding):
    having("Model = “big”\r\nBase-URL = “http://gpu.example/v1”\r\nslots = 2\r\n", encoding)
    assert run(["init", "--model", "openai:a"]) == 0
    assert written() == {"Model": "openai:a", "slots": 2}


@pytest.mark.parametrize(
    ("arguments", "address"),
    [
        (["other"], ("http://gpu.example/v1", "GPU_KEY")),
        (["other", "--base-url", "http://new.example/v1"], ("http://new.example/v1", None)),
        (["anthropic:a"], (None, None)),
        (["local"], (None, None)),
    ],
)
def test_a_server_and_its_key_go_only_together(arguments, address, capsys):
    old = {"model": "big", "base_url": "http://gpu.example/v1", "api_key_env": "GPU_KEY"}
    old["judge_models"] = ["bigger"]
    having("".join(f"{key} = {json.dumps(value)}\n" for key, value in old.items()))
    assert run(["init", "--model", *arguments]) == 0
    assert (written().get("base_url"), written().get("api_key_env")) == address
    assert ("judge model bigger" in capsys.readouterr().err) == (arguments != ["other"])


def test_a_model_file_is_named_by_its_whole_path(tmp_path, monkeypatch):
    (tmp_path / "my.gguf").touch()
    monkeypatch.chdir(tmp_path)
    assert run(["init", "--model", "local:my.gguf"]) == 0
    assert written()["model"] == f"local:{tmp_path / 'my.gguf'}"


def test_a_linked_file_stays_a_link_and_the_environment_is_pointed_out(
    tmp_path, monkeypatch, capsys
):
    (tmp_path / "dotfile").write_text("slots = 2\n")
    user_file().parent.mkdir(parents=True)
    user_file().symlink_to(tmp_path / "dotfile")
    monkeypatch.setenv("MOOT_MODEL", "relay")
    assert run(["init", "--model", "openai:a"]) == 0
    assert "openai:a" in (tmp_path / "dotfile").read_text()
    assert "MOOT_MODEL is set" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("settings", "arguments", "words"),
    [
        ("", ["--model", "antropic:a"], "Did you mean anthropic"),
        ("", ["--model", ""], "Unknown model"),
        ("", ["--model", "openai:a", "--api-key-env", KEY], "api_key_env"),
        ("", ["--base-url", "http://gpu.example"], "Add --model"),
        ("", ["--ollama-url", "nowhere"], "--ollama-url is not"),
        ("model = ", ["--model", "local"], "not valid TOML"),
    ],
)
def test_bad_input_gets_one_line_and_changes_nothing(settings, arguments, words, capsys):
    having(settings)
    assert run(["init", *arguments]) == 2
    [line] = capsys.readouterr().err.splitlines()
    assert words in line and KEY not in line
    assert user_file().read_text() == settings
