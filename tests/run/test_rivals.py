"""The flags that give candidates, as a run and its follow-up take them."""

import pytest

import moot
from moot.panel.experiments import Experiments
from moot.run.rivals import as_typed
from moot.run.store import find
from moot.testing import Scripted
from tests.support.candidates import write
from tests.support.command import moot as command
from tests.support.shop import FILES, RIGHT, WRONG, any_seat, text_of


@pytest.fixture
def root(make_repo, git, tmp_path, monkeypatch):
    monkeypatch.chdir(root := make_repo(FILES))
    for name, price in {"a": RIGHT, "b": WRONG, "c": RIGHT + "# Sums.\n"}.items():
        git(root, "worktree", "add", "-q", "-b", f"agent/{name}", str(tmp_path / "wt" / name))
        write(tmp_path / "wt" / name, {"price.py": price})
    return root


def test_seats_read_the_base_though_the_user_stands_in_a_candidate(root, tmp_path):
    write(root, {"price.py": FILES["price.py"], "store.py": "UNSAVED = 'total'\n"})
    model = Scripted({"*": any_seat})
    moot.pick("Which fix?", repo=tmp_path / "wt/a", worktrees=True, files=["store.py"], model=model)
    assert "UNSAVED" in text_of(model)


def test_a_follow_up_keeps_the_worktrees_names_their_work_and_the_flags(root):
    flags = {"carry": [".env"], "jobs": 3, "experiments": True, "sandbox": "none"}
    first = moot.pick("Which fix?", worktrees=True, model=Scripted({"*": any_seat}), **flags)
    again = moot.reopen(first.run, drop=["agent/c"], model=Scripted({"*": any_seat}))
    assert {option.name for option in again.options} == {"agent/a", "agent/b"}
    execution = Experiments(find(again.run).journal).execution
    assert (execution.carry, execution.jobs) == ((".env",), 3)


def test_a_shells_expansion_may_stand_before_the_question(root):
    folders = [f"../wt/{name}" for name in "abc"]
    done = command("pick", "--branch", *folders, "Which fix?", "--dry-run", "-m", "relay", "--json")
    assert done.json["brief"]["question"] == "Which fix?"
    assert sorted(option["name"] for option in done.json["options"]) == folders


@pytest.mark.parametrize("flag", [("--jobs", "0"), ("--carry", "[z-a]")])
def test_a_bad_flag_is_named(root, flag):
    done = command("pick", "--worktrees", *flag, "--dry-run", "-m", "relay")
    assert (done.code, flag[0] in done.err) == (2, True)


def test_a_seats_short_form_of_a_name_is_put_back():
    said = "Patch-kktj beats kktj, says advocate-patch-kktj."
    assert as_typed(said, {"patch-kktj": "a"}) == "a beats a, says advocate-patch-kktj."
