"""A candidate's change goes into the checkout or onto a new branch, whole or not at all."""

import shutil

import pytest

from moot.errors import InputError, MootError
from moot.repo.applying import Applier
from moot.repo.store import Store
from tests.support.candidates import (
    EDITED,
    EVERYTHING,
    LINES,
    edits,
    everything,
    read,
    state,
    write,
)


@pytest.fixture(autouse=True)
def user(root, git):
    git(root, "config", "user.name", "Ana")
    git(root, "config", "user.email", "ana@example.com")


def applier(found, typed=None):
    [option] = (o for o in found.candidates.options if typed in (None, o.typed))
    return Applier(found.store, found.candidates, option.typed, option.tree)


def refused(root, chosen, to=None):
    before = state(root)
    with pytest.raises(InputError) as caught:
        chosen.onto_branch(to, dry_run=False) if to else chosen.into_checkout(dry_run=False)
    assert state(root) == before
    return caught.value.message


def test_every_kind_of_change_arrives_after_its_worktree_is_gone(root, worktree, git, tmp_path):
    everything(folder := worktree("w", {}))
    git(folder, "commit", "-qam", "Part of it")
    found = read(root, [folder])
    found.store.save(tmp_path / "trees", found.candidates)
    git(root, "worktree", "remove", "--force", str(folder))
    git(root, "branch", "-D", "w")
    git(root, "gc", "-q", "--prune=now")
    chosen, before = applier(found._replace(store=Store(tmp_path / "trees"))), state(root)
    chosen.into_checkout(dry_run=True)
    chosen.onto_branch("new", dry_run=True)
    assert state(root) == before
    chosen.into_checkout(dry_run=False)
    assert state(root / ".git") == {p: data for p, data in before.items() if ".git" in p.parts}
    assert edits(read(root / "app", [root])) == EVERYTHING
    now, after = chosen.into_checkout(dry_run=False)
    assert now == after


def test_it_merges_with_commits_and_other_edits_made_since(root, branch):
    chosen = applier(read(root, [branch("b", {"app/a.py": EDITED})]))
    branch("main", {"app/a.py": LINES + "later\n"})
    write(root, {"top.txt": "unsaved\n"})
    chosen.into_checkout(dry_run=False)
    assert (root / "app/a.py").read_text() == EDITED + "later\n"
    assert (root / "top.txt").read_text() == "unsaved\n"


def test_uncommitted_work_that_the_run_saw_stays_and_is_kept_off_a_new_branch(root, branch, git):
    branch("b", {"app/a.py": EDITED})
    write(root, {"app/a.py": LINES + "unsaved\n", "notes.md": "mine\n"})
    chosen = applier(read(root, ["b"]))
    chosen.onto_branch("new", dry_run=False)
    assert git(root, "diff", "new", "b") == ""
    assert git(root, "log", "--format=%an: %s", "main..new") == "Ana: Apply b"
    chosen.into_checkout(dry_run=False)
    assert (root / "app/a.py").read_text() == EDITED + "unsaved\n"


OWN_WORK = {
    "the same line": {"app/a.py": LINES.replace("line 9", "mine")},
    "the same file": {"app/a.py": LINES + "mine\n"},
    "an untracked file": {"new.py": "mine\n"},
    "an ignored file": {"kept.log": "mine\n"},
    "a file where a folder goes": {"folder.log": "mine\n"},
    "a folder where a file goes": {"new.py/ignored.log": "mine\n"},
}


@pytest.mark.parametrize("how", OWN_WORK)
def test_the_users_own_work_is_never_overwritten(root, branch, git, how):
    files = {
        ".gitignore": "",
        "app/a.py": EDITED,
        "new.py": "1",
        "kept.log": "1",
        "folder.log/a": "1",
    }
    chosen = applier(read(root, [branch("b", files)]))
    git(root, "update-index", "--assume-unchanged", "app/a.py")
    write(root, OWN_WORK[how])
    assert next(iter(OWN_WORK[how])) in refused(root, chosen)


def test_a_failure_half_way_is_undone(root, branch, monkeypatch):
    def half(store, tree, paths, into):
        check_out(store, tree, list(paths)[:-1], into)
        raise OSError("No space left on device")

    chosen, before, check_out = (
        applier(read(root, [branch("b", everything)])),
        state(root),
        Store.check_out,
    )
    monkeypatch.setattr(Store, "check_out", half)
    with pytest.raises(MootError, match="Nothing was changed"):
        chosen.into_checkout(dry_run=False)
    assert state(root) == before


def test_it_is_not_mixed_with_a_rival_that_is_checked_out(root, branch, git):
    found = read(root, [branch(name, {f"{name}.py": "1"}) for name in "ab"])
    git(root, "switch", "-q", "a")
    assert "holds the work of a" in refused(root, applier(found, "b"))


def test_only_a_new_branch_is_committed_to(root, branch, save):
    chosen = applier(read(root, [branch("b", {"top.txt": "new\n"})]))
    assert "The branch main exists" in refused(root, chosen, "main")
    assert "no name for a branch" in refused(root, chosen, "a..b")
    patch = save("diff", "main", "b")
    shutil.rmtree(root / ".git")
    found = read(root, files=[patch])
    assert "needs a commit" in refused(root, applier(found), "new")
    applier(found).into_checkout(dry_run=False)
    assert (root / "top.txt").read_text() == "new\n"
    shutil.rmtree(root)
    with pytest.raises(InputError, match="is gone"):
        applier(found)


def test_a_filtered_file_is_plain_in_the_checkout_and_clean_on_a_branch(
    root, branch, worktree, git
):
    git(root, "config", "filter.vault.clean", "base64")
    git(root, "config", "filter.vault.smudge", "base64 -d")
    branch(
        "main", {".gitattributes": "*.json filter=vault\n*.bat eol=crlf\n", "rates.json": "one\n"}
    )
    found = read(root, [branch("ref", {"rates.json": "other\n"})])
    with pytest.raises(InputError, match="must run a filter"):
        applier(found)
    chosen = applier(read(root, [worktree("w", {"rates.json": "two\n", "a.bat": "x\r\n"})]))
    chosen.onto_branch("new", dry_run=False)
    chosen.into_checkout(dry_run=False)
    assert git(root, "show", "new:rates.json") == "dHdvCg=="
    assert [(root / name).read_bytes() for name in ("rates.json", "a.bat")] == [b"two\n", b"x\r\n"]
