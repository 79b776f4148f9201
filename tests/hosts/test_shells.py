"""The relay's printed lines suit each host's shell and allow rule."""

import re
from types import SimpleNamespace

import pytest

from moot.cli.common import interactive
from tests.support.command import moot
from tests.support.shop import FILES, quick


@pytest.mark.parametrize(("gemini", "heredoc"), [("", True), ("1", False)])
def test_gemini_cli_is_given_no_heredoc(make_repo, monkeypatch, gemini, heredoc):
    monkeypatch.setenv("GEMINI_CLI", gemini)
    run = quick(make_repo(FILES), "relay").run
    assert ("<<'REPLY'" in moot("relay", run, "examiner-1").out) == heredoc


def test_every_printed_command_is_moot_relay_with_no_variable_before_it(make_repo):
    run = quick(make_repo(FILES), "relay").run
    said = moot("relay", run).out + moot("relay", run, "examiner-1").out
    assert set(re.findall(rf"moot (\w+) --home \S+ {run}", said)) == {"relay"}
    assert "MOOT_HOME" not in said


@pytest.mark.parametrize("gemini", ["", "1"])
def test_the_terminal_of_gemini_clis_model_is_not_taken_for_a_person(monkeypatch, gemini):
    monkeypatch.setenv("GEMINI_CLI", gemini)
    for stream in ("stdin", "stdout", "stderr"):
        monkeypatch.setattr(f"sys.{stream}", SimpleNamespace(isatty=lambda: True))
    assert interactive() == (not gemini)
