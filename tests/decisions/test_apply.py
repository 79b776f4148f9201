"""From worktrees to the winner in the user's tree."""

import shlex
import sys

import pytest

import moot
from moot.cli import apply as cli
from moot.decisions import apply as api
from moot.protocols.pick.types import ProposedPatch
from moot.testing import Scripted
from tests.support.candidates import state, write
from tests.support.command import moot as command
from tests.support.shop import FILES, PRICE, RIGHT, WRONG, any_seat, text_of

CHECK = ["--check", f"{shlex.quote(sys.executable)} check.py", "--sandbox", "none"]


@pytest.fixture
def root(make_repo, git, tmp_path, monkeypatch):
    monkeypatch.chdir(root := make_repo(FILES))
    for name, price in {"right": RIGHT, "wrong": WRONG, "idle": PRICE}.items():
        git(root, "worktree", "add", "-q", "-b", f"agent/{name}", str(tmp_path / "wt" / name))
        write(tmp_path / "wt" / name, {"price.py": price})
    return root


def pick(**more):
    return moot.pick("Which fix?", worktrees=True, model=Scripted({"*": any_seat}), **more).run


def propose(monkeypatch, line, old=WRONG):
    diff = f"--- a/price.py\n+++ b/price.py\n@@ -1,2 +1,3 @@\n+{line}\n"
    diff += "".join(f" {row}\n" for row in old.splitlines())
    patch = ProposedPatch(name="mend", description="", seat="e", amends="agent/wrong", diff=diff)
    for module in ("apply", "parents"):
        monkeypatch.setattr(f"moot.decisions.{module}.proposed_patches", lambda _: {"mend": patch})


def test_two_commands_bring_the_winner_into_the_checkout(root, git, tmp_path):
    before = state(root), state(tmp_path / "wt")
    assert command("compare", "--worktrees", *CHECK).code == 0
    assert (state(root), state(tmp_path / "wt")) == before
    git(root, "worktree", "remove", "--force", str(tmp_path / "wt/right"))
    done = command("apply", "last")
    assert done.out.startswith(f"Applied agent/right to {root}.\n  modified price.py (+1 −1)")
    assert (root / "price.py").read_text() == RIGHT
    assert "already" in command("apply", "last").out


def test_with_no_winner_or_a_red_check_the_user_must_choose(root, monkeypatch):
    run = command("compare", "--worktrees", "--check", "true", *CHECK[2:], "--json").json["run"]
    done = command("apply", run)
    assert (done.code, "No option won" in done.err) == (2, True)
    assert "Did you mean agent/wrong?" in command("apply", run, "--choose", "agent/wronk").err
    red = moot.show(run).model_copy(update={"winner": "agent/right"})
    monkeypatch.setattr(type(red), "needs_choice", True)
    monkeypatch.setattr(api.archive, "finished", lambda *_: red)
    assert "The check of agent/right still fails" in command("apply", run).err
    assert (root / "price.py").read_text() == PRICE
    assert command("apply", run, "--choose", "wrong", "--json").json["option"] == "agent/wrong"
    assert (root / "price.py").read_text() == WRONG


def test_a_terminal_shows_the_files_and_asks_first(root, monkeypatch):
    monkeypatch.setattr(cli, "interactive", lambda: True)
    monkeypatch.setattr(cli, "confirm", lambda *_, **__: False)
    done = command("apply", pick(), "--choose", "right")
    assert (done.code > 0, "modified price.py" in done.err) == (True, True)
    assert (root / "price.py").read_text() == PRICE


def test_words_and_bundles_have_nothing_to_apply(root, tmp_path):
    run = pick(options=["Wait: merge nothing yet"])
    with pytest.raises(moot.InputError, match="an option in words"):
        moot.apply(run, choose="Wait")
    bundle = tmp_path / "run.moot.json"
    assert command("export", run, "-o", bundle).code == 0
    assert str(tmp_path) not in bundle.read_text()
    with pytest.raises(moot.InputError, match="nothing to apply"):
        moot.apply(bundle)


def test_an_examiners_patch_is_applied_or_judged_with_the_change_that_it_amends(root, monkeypatch):
    run = pick()
    propose(monkeypatch, "MENDED = 1")
    again = moot.reopen(run, options=["mend"], model=(model := Scripted({"*": any_seat})))
    assert len(again.options) == 3
    assert "+MENDED = 1" in text_of(model)
    moot.apply(run, choose="mend")
    assert (root / "price.py").read_text() == "MENDED = 1\n" + WRONG


def test_an_examiners_patch_applies_beside_a_comment_that_was_withheld(root, tmp_path, monkeypatch):
    write(tmp_path / "wt/wrong", {"price.py": (true := WRONG.replace(":\n", ":  # Mine is it.\n"))})
    run = pick()
    propose(monkeypatch, "MENDED = 1", true.replace("Mine is it.", "[…]"))
    moot.apply(run, choose="mend")
    assert (root / "price.py").read_text() == "MENDED = 1\n" + true


def test_an_examiners_patch_never_writes_a_mask(root, monkeypatch):
    run = pick()
    propose(monkeypatch, 'KEY = "[MASKED]"')
    with pytest.raises(moot.InputError, match="hidden from its examiner"):
        moot.apply(run, choose="mend")
    assert (root / "price.py").read_text() == PRICE


def test_the_last_run_of_another_repository_is_not_applied(root, make_repo, monkeypatch):
    run = pick()
    monkeypatch.chdir(make_repo({}, "other"))
    done = command("apply", "last", "--choose", "right")
    assert (done.code, run in done.err) == (2, True)
    assert (root / "price.py").read_text() == PRICE
