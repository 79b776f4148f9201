"""A preference that the repository holds reaches no seat, and the facts beside it do."""

import json

import pytest

from moot.testing import Scripted, call, prefers
from tests.support.command import moot as command
from tests.support.shop import FILES, QUOTE, examiners, quick, text_of

PLAN = "# Plan\n\nSessions peak at 9,100 an hour.\n\nI recommend Memory for sessions.\n"


def reading(*calls):
    return Scripted({"examiner-*": [*calls, prefers("Table", evidence=[QUOTE])]})


def test_a_committed_plan_loses_its_preference_in_the_dossier_and_the_tools(make_repo):
    model = reading(call("read", path="PLAN.md"), call("grep", pattern="recomm?end.*"))
    result = quick(make_repo(FILES | {"PLAN.md": PLAN}), model)
    assert "9,100 an hour" in text_of(model)
    assert "recommend Memory" not in text_of(model)
    assert "store.py" in {span.path for span in result.dossier}
    assert "PLAN.md: I recommend Memory" in " ".join(result.removed)


def test_the_relay_shows_the_same(make_repo):
    run = quick(make_repo(FILES | {"PLAN.md": PLAN}), "relay").run
    seen = command("relay", run, "examiner-1", "read", "PLAN.md", "+", "grep", "Memory").out
    assert "9,100 an hour" in seen
    assert (
        "recommend" not in seen + command("relay", run, "examiner-1").out.split("# The options")[0]
    )


def test_an_untracked_note_is_hidden_unless_it_is_pinned(make_repo):
    root = make_repo(FILES)
    (root / "PLAN.md").write_text(PLAN)
    quick(root, hidden := reading(call("grep", pattern="an hour")))
    quick(root, pinned := examiners(), files=["PLAN.md"])
    assert "9,100" not in text_of(hidden)
    assert "9,100" in text_of(pinned)
    assert "recommend Memory" not in text_of(pinned)


@pytest.mark.parametrize("path", ["CLAUDE.md", "AGENTS.md", ".cursorrules", "store.py"])
@pytest.mark.parametrize(
    ("said", "stays"),
    [
        ("I prefer Memory for sessions.", False),
        ("Dana is leaning towards Memory.", False),
        ("Memory is obviously the right choice.", False),
        ("Memory loses these on restart.", True),
        ("Prefer Table for whatever must last.", True),
        ("Never keep a login in Memory.", True),
    ],
)
def test_conventions_and_comments_lose_a_preference_and_keep_a_rule(make_repo, path, said, stays):
    text = f"{FILES['store.py']}# {said}\n" if path in FILES else f"- {said}\n"
    result = quick(make_repo(FILES | {path: text}), model := reading(call("read", path=path)))
    assert (said in text_of(model)) == stays
    assert (said.rstrip(".") in " ".join(result.removed)) != stays
    assert "blind" in result.account().reached_by


@pytest.mark.parametrize("source", [PLAN, PLAN.splitlines(keepends=True)])
@pytest.mark.parametrize("indent", [None, 1])
def test_a_notebooks_markdown_is_a_note_and_its_code_is_code(make_repo, source, indent):
    cells = [
        {"cell_type": "markdown", "metadata": {}, "source": source},
        {"cell_type": "code", "source": ["print('I would go with Table')"]},
    ]
    root = make_repo(FILES | {"load.ipynb": json.dumps({"cells": cells}, indent=indent)})
    quick(root, model := reading(call("read", path="load.ipynb")))
    assert "recommend Memory" not in text_of(model)
    assert "9,100 an hour" in text_of(model)
    assert "I would go with Table" in text_of(model)


@pytest.mark.parametrize("path", ["CHANGELOG.md", "docs/usage.md"])
def test_a_manual_or_changelog_that_uses_the_options_words_stays_whole(make_repo, path):
    text = "We prefer that you always use a client.\n\nA transport sends the request.\n"
    options = ["Client loop", "Transport wrapper"]
    model = examiners("Client loop")
    result = quick(make_repo(FILES | {path: text}), model, options=options, clerk=None)
    assert result.removed == ()
    assert not model.sent("clerk")
