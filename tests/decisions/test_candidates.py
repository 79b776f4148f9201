"""Reopening a record that chose between branches."""

from pathlib import Path

import pytest

import moot
from moot.brief import WHICH_CHANGE
from moot.errors import InputError
from moot.run import upgrade
from moot.testing import Scripted
from tests.support.shop import FILES, RIGHT, WRONG, any_seat, branch, text_of

CHECK = "python3 check.py"
NAMES = ("ana/plain", "bo/indexed")


@pytest.fixture
def root(make_repo, git, monkeypatch):
    monkeypatch.chdir(root := make_repo(FILES))
    for name, text in zip(NAMES, (RIGHT, WRONG), strict=True):
        branch(git, root, name, {"price.py": text}, "Fix the total")
    return root


def recorded(**more):
    model = Scripted({"*": any_seat})
    result = moot.pick("Which fix?", branches=NAMES, model=model, quick=True, **more)
    return moot.accept(result.run, choose=NAMES[0]).record


def reopened(record, **more):
    result = moot.reopen(record, model=(model := Scripted({"*": any_seat})), **more)
    assert not any(name in text_of(model) for name in NAMES)
    return result, text_of(model)


def test_a_record_of_branches_asked_with_no_question_opens_with_the_task(root):
    model = Scripted({"*": any_seat})
    result = moot.pick(branches=NAMES, feature="Totals are wrong.", model=model, quick=True)
    text = Path(moot.accept(result.run, choose=NAMES[0]).record).read_text()
    assert result.brief.question == WHICH_CHANGE
    assert "Totals are wrong." in text
    assert WHICH_CHANGE not in text.partition("<!--")[0]


def test_the_users_own_record_passes_on_its_check(root):
    result, _ = reopened(recorded(checks=[CHECK], sandbox="none"))
    assert ([check.command for check in result.checks], result.winner) == ([CHECK], NAMES[0])


def test_elsewhere_seats_get_blind_diffs_and_what_is_gone_is_named(root, git, monkeypatch):
    record = recorded()
    monkeypatch.setenv("MOOT_HOME", str(root.parent / "another"))
    assert "prices[0] + sum" in reopened(record)[1]
    git(root, "branch", "-m", NAMES[1], "again")
    with pytest.raises(InputError, match=r"lacks bo/indexed.*--drop bo/indexed"):
        reopened(record)
    result, _ = reopened(record, drop=[NAMES[1]], branches=["again"])
    assert {option.name for option in result.options} == {NAMES[0], "again"}


def test_elsewhere_the_check_runs_only_if_it_is_given_again(root, monkeypatch):
    record = recorded(checks=[CHECK], sandbox="none")
    monkeypatch.setenv("MOOT_HOME", str(root.parent / "another"))
    with pytest.raises(InputError, match=f"--check '{CHECK}'"):
        reopened(record)
    assert reopened(record, checks=[CHECK], sandbox="none")[0].winner == NAMES[0]


def test_an_older_record_tells_its_candidates_by_their_descriptions():
    code = {"name": "a", "description": "Changes a.py (+1 −1). Seats knew it as patch-dswv."}
    stored = {"brief": {"options": [code, {"name": "Neither", "description": ""}]}}
    assert upgrade.rerun(stored)["candidates"] == ["a"]
