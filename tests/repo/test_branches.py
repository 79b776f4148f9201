"""Which branches and worktrees compete, and which base they are merged into."""

import shutil

import pytest

from moot.cli.expansions import flagged
from moot.errors import InputError
from moot.repo.listing import listing
from tests.support.candidates import (
    FILES,
    changed,
    read,
    refusal,
    said,
    write,
)

BOTH = {"agent/a": ["a.py"], "agent/b": ["b.py"]}


@pytest.fixture
def agents(worktree, git):
    a, b = (worktree(f"agent/{name}", {f"{name}.py": name}) for name in "ab")
    git(a, "add", "-A")
    git(a, "commit", "-qm", "Work")
    return a, b


def base_of(found):
    candidates = found.candidates
    return candidates.commit, candidates.base.checkout, candidates.as_it_stands


@pytest.mark.parametrize("main", ["main", "master", "trunk", "configured", "remote"])
@pytest.mark.parametrize("switch", [[], ["--detach"]])
def test_with_a_candidate_checked_out_the_base_is_the_main_line(root, branch, git, main, switch):
    names = [branch(name, {f"{name}.py": "1"}) for name in "ab"]
    branch("main", {"later.py": "1"})
    git(root, "branch", "-M", main)
    git(root, "config", "init.defaultBranch", "configured")
    git(root, "update-ref", "refs/remotes/origin/remote", "HEAD" if main == "remote" else "HEAD~")
    if main == "remote":
        git(root, "symbolic-ref", "refs/remotes/origin/HEAD", "refs/remotes/origin/remote")
    git(root, "switch", "-q", *switch, "a")
    found = read(root, names)
    assert base_of(found) == (git(root, "rev-parse", main), str(root), False)
    assert changed(found) == {"a": ["a.py"], "b": ["b.py"]}


def test_with_no_main_line_the_base_is_where_the_candidates_parted(root, branch, git):
    names, fork = [branch(name, {f"{name}.py": "1"}) for name in "ab"], git(root, "rev-parse", "@")
    git(root, "switch", "-q", "a")
    git(root, "branch", "-D", "main")
    assert read(root, names).candidates.commit == fork
    orphan = git(root, "commit-tree", "-m", "Alone", "b^{tree}")
    assert "there is no main line" in refusal(root, ["a", orphan])


def test_an_idle_branch_does_not_move_the_base_from_the_users_own(root, branch, git):
    branch("develop", {"feature.py": "1"})
    branch("agent/a", {"a.py": "1"}, start="develop")
    git(root, "branch", "agent/idle", "develop")
    git(root, "switch", "-q", "develop")
    found = read(root, ["agent/*"])
    assert changed(found) == {"agent/a": ["a.py"]}
    assert "Left out: agent/idle does not differ from the base (develop)" in said(found)


def test_the_checkout_as_a_candidate_has_its_uncommitted_work_and_the_base_does_not(root, branch):
    branch("b", {"b.py": "1"})
    write(root, {"mine.py": "1"})
    assert changed(read(root, [root, "b"])) == {str(root): ["mine.py"], "b": ["b.py"]}


def test_it_changes_nothing_in_which_worktree_the_user_stands(root, agents):
    write(root, {"test_new.py": "1"})
    found = [read(folder, worktrees=True) for folder in (root, *agents)]
    assert found[0].candidates == found[1].candidates == found[2].candidates
    assert changed(found[0]) == BOTH
    assert base_of(read(agents[0], agents)) == base_of(found[0])


def test_agents_that_started_from_the_users_branch_are_merged_into_it(root, worktree, git):
    mine = worktree("feature", {"top.txt": "feature"})
    git(mine, "commit", "-qam", "Feature")
    a, _ = (worktree(f"agent/{name}", {f"{name}.py": name}, "feature") for name in "ab")
    found = read(mine, worktrees=True)
    assert (found.candidates.base.checkout, changed(found)) == (str(mine), BOTH)
    git(root, "worktree", "remove", str(mine))
    git(root, "switch", "-q", "feature")
    assert read(a, worktrees=True).candidates.base.id == found.candidates.base.id


def test_what_cannot_compete_is_left_out_and_named(root, agents, worktree, branch):
    worktree("idle", {})
    worktree("clash", {"top.txt": "theirs"})
    shutil.rmtree(worktree("gone", {}))
    branch("main", {"top.txt": "ours"})
    found = read(root, worktrees=True)
    assert changed(found) == BOTH
    assert [notice.code for notice in found.notices] == ["left-out"] * 3
    for words in ("idle does not differ", "clash conflicts with main in top.txt", "gone is gone"):
        assert words in said(found)


def test_with_nothing_to_compare_the_reasons_are_given(root, worktree):
    with pytest.raises(InputError, match="There is no other worktree"):
        read(root, worktrees=True)
    worktree("idle", {})
    with pytest.raises(InputError, match=r"nothing to compare\. idle does not differ"):
        read(root, worktrees=True)
    assert "matches no branch or worktree" in refusal(root, ["nobody/*"])


def test_a_worktree_inside_the_checkout_is_in_no_tree_or_listing(root, worktree):
    for name in "ab":
        worktree(f"agent/{name}", {f"{name}.py": name}, folder=root / ".claude/worktrees" / name)
    found = read(root, worktrees=True)
    assert changed(found) == BOTH
    assert (found.store.paths(found.candidates.base.id), found.notices) == (sorted(FILES), [])
    assert not list(listing(root).untracked)


def test_a_branch_is_read_as_committed_and_says_what_that_leaves_out(root, agents):
    write(agents[0], {"more.py": "1"})
    found = read(root, ["agent/*"])
    assert changed(found) == {"agent/a": ["a.py"]}
    assert f"To count that, give --branch {agents[0]}" in said(found)
    assert f"--branch {agents[1]}" in refusal(root, ["agent/b"])


def test_a_glob_of_folders_works_quoted_or_as_a_shell_expands_it(
    root, agents, worktree, monkeypatch
):
    monkeypatch.chdir(root)
    worktree("agent/idle", {})
    write(root, {"../wt/agent/notes.md": "x"})
    paths = [f"../wt/agent/{name}" for name in ("a", "b/", "idle", "notes.md")]
    pick, *flags, question, last = flagged(["pick", "--branch", *paths, "Which?", "--quick"])
    assert (pick, flags[::2], question, last) == ("pick", ["--branch"] * 4, "Which?", "--quick")
    expected = {"../wt/agent/a": ["a.py"], "../wt/agent/b": ["b.py"]}
    assert changed(read(root, flags[1::2])) == changed(read(root, ["../wt/*/*"])) == expected


def test_a_shells_list_of_patches_ends_at_a_path_from_elsewhere(root, monkeypatch):
    monkeypatch.chdir(root)
    line = ["--patch", "app/a.py", "app/old.py", "top.txt"]
    assert flagged(line) == ["--patch", "app/a.py", "--patch", "app/old.py", "top.txt"]


def test_a_name_of_both_a_branch_and_another_worktree_is_refused(root, branch, worktree):
    worktree("other", {"a.py": "1"}, folder=root / branch("fix", {"b.py": "1"}))
    assert "both a branch and a worktree" in refusal(root, ["fix"])


def test_in_a_bare_repositorys_worktrees_the_base_is_that_of_the_main_line(root, git, tmp_path):
    git(root, "clone", "-q", "--bare", ".", str(bare := tmp_path / "bare"))
    for name in "ab":
        git(bare, "worktree", "add", "-q", "-b", f"agent/{name}", str(tmp_path / name))
        write(tmp_path / name, {f"{name}.py": name})
    git(bare, "worktree", "add", "-q", str(tmp_path / "main"), "main")
    for name in ("a", "main"):
        found = read(tmp_path / name, worktrees=True)
        assert (found.candidates.base.checkout, changed(found)) == (str(tmp_path / "main"), BOTH)


def test_an_agents_worktree_is_not_the_base_for_sharing_upstreams_commits(
    root, branch, worktree, git
):
    git(root, "update-ref", "refs/remotes/origin/main", branch("ahead", {"top.txt": "new"}))
    git(root, "branch", "-D", "ahead")
    a, _ = (worktree(f"agent/{name}", {f"{name}.py": name}, "origin/main") for name in "ab")
    assert read(a, worktrees=True).candidates == read(root, worktrees=True).candidates


def test_a_candidate_that_a_glob_finds_is_not_the_base_when_it_is_detached(root, branch, git):
    for name in "ab":
        branch(f"agent/{name}", {f"{name}.py": name})
    git(root, "switch", "-q", "--detach", "agent/a")
    assert changed(read(root, ["agent/*"])) == BOTH


def test_a_glob_of_folders_may_match_the_bases_own(root, worktree, tmp_path):
    folder = worktree("a", {"a.py": "1"}, folder=tmp_path / "repo-a")
    write(root, {"mine.py": "1"})
    found = read(root, [f"{root}*"])
    assert (changed(found), found.notices) == ({str(folder): ["a.py"]}, [])


def test_a_build_that_git_does_not_ignore_is_in_no_tree(root, agents):
    for folder in (root, *agents):
        write(folder, {"out/CMakeCache.txt": str(folder), "out/app": str(folder)})
    assert changed(read(root, worktrees=True)) == BOTH
