import hashlib
import shutil
import subprocess

import pytest

from moot.repo import candidates, checkouts, merging, patches
from moot.repo import git as runner
from moot.repo.candidates import from_files
from moot.repo.types import File
from tests.support.candidates import (
    EDITED,
    EVERYTHING,
    LINES,
    changed,
    contents,
    edits,
    everything,
    read,
    refusal,
    said,
    state,
    write,
)


def test_a_branch_a_worktree_and_patches_of_one_change_are_one_option(
    root, branch, save, git, tmp_path
):
    branch("alice", everything)
    git(root, "worktree", "add", "-q", "--detach", str(tmp_path / "tree"))
    everything(tmp_path / "tree")
    write(tmp_path / "tree", {"app/ignored.log": "noise"})
    mail = save("format-patch", "--stdout", "main..alice", name="mail.patch")
    relative = save("diff", "--binary", "--relative=app", "main", "alice")
    found = read(root / "app", ["alice", tmp_path / "tree"], [mail, relative])
    [sources] = found.sources.values()
    assert found.candidates.commit == git(root, "rev-parse", "main")
    assert [s.typed for s in sources] == ["alice", str(tmp_path / "tree"), str(mail), str(relative)]
    assert edits(found) == EVERYTHING
    assert "count as one option" in found.notices[0].message


def test_names_and_typed_order_change_nothing(root, branch):
    for name, text in {"a": "one", "b": "two", "y": "two", "z": "one"}.items():
        branch(name, {"top.txt": text})
    first, second = (read(root, names).candidates.options for names in ("ab", "yz"))
    assert [(o.name, o.tree) for o in first] == [(o.name, o.tree) for o in second]
    assert len(first) == 2


SAVED = {
    "as made": lambda data: data,
    "crlf": lambda data: data.replace(b"\n", b"\r\n"),
    "bom": lambda data: b"\xef\xbb\xbf" + data,
    "powershell": lambda data: data.decode().replace("\n", "\r\n").encode("utf-16"),
    "no last newline": lambda data: data.rstrip(b"\n"),
    "cr": lambda data: data.replace(b"\n", b"\r"),
    "fenced": lambda data: b"Here it is:\n```diff\n" + data + b"```\n",
}


@pytest.mark.parametrize("how", SAVED)
def test_a_patch_applies_to_a_plain_folder_however_it_was_saved(root, branch, save, how):
    patch = save("diff", "--binary", "main", branch("b", everything), change=SAVED[how])
    expected = edits(read(root, ["b"]))
    shutil.rmtree(root / ".git")
    found = read(root, files=[patch])
    assert (found.candidates.commit, edits(found)) == (None, expected)


@pytest.mark.parametrize("flag", ["--no-prefix", "--color=always"])
def test_a_patch_applies_however_git_printed_it(root, branch, save, flag):
    patch = save("diff", flag, "main", branch("b", {"app/new.py": "new\n"}))
    assert contents(read(root, [], [patch])) == {"app/new.py": "new\n"}


@pytest.mark.parametrize("end", [None, b"\n", b"\r\n"])
def test_each_file_keeps_its_own_line_ends(root, branch, save, end):
    def work(root):
        (root / "dos.txt").unlink()
        write(root, after)

    branch("main", {"dos.txt": LINES.replace("\n", "\r\n")})
    after = {"app/a.py": EDITED, "win.txt": EDITED.replace("\n", "\r\n"), "top.txt": "new\n"}
    patch = save("diff", "main", branch("b", work))
    if end:
        patch.write_bytes(patch.read_bytes().replace(b"\r\n", b"\n").replace(b"\n", end))
    assert contents(read(root, [], [patch])) == after | {"dos.txt": None}


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
def test_a_patch_in_a_code_page_takes_the_encoding_of_its_file(root, branch, save, encoding):
    branch("main", {"app/a.py": EDITED})
    patch = save("diff", "main", branch("b", {"app/a.py": EDITED.replace("nueve", "décima")}))
    patch.write_bytes(patch.read_bytes().decode().encode("cp1252"))
    (root / "app/a.py").write_bytes(EDITED.encode(encoding))
    [edit] = edits(read(root, [], [patch]))
    assert edit.data == EDITED.replace("nueve", "décima").encode(encoding)


def test_a_series_of_commits_in_one_file_is_one_change(root, branch, save):
    branch("b", {"top.txt": "first\n", "new.txt": "1\n"})
    branch("b", {"top.txt": "second\n", "new.txt": "2\n"}, start="b")
    found = read(root, [], [save("format-patch", "--stdout", "main..b")])
    assert contents(found) == {"top.txt": "second\n", "new.txt": "2\n"}


def test_patches_alone_apply_to_uncommitted_work_and_with_a_base_do_not(root, branch, save):
    patch = save("diff", "main", branch("b", {"app/a.py": EDITED}))
    write(root, {"app/a.py": LINES + "unsaved\n"})
    assert contents(read(root, [], [patch])) == {"app/a.py": EDITED + "unsaved\n"}
    assert contents(read(root, [], [patch], "main")) == {"app/a.py": EDITED}


def test_a_branch_that_forked_before_the_base_is_merged_or_refused(root, branch):
    branch("early", {"app/a.py": EDITED})
    branch("clash", {"top.txt": "theirs\n"})
    branch("main", {"app/a.py": LINES + "later\n", "top.txt": "ours\n"})
    assert contents(read(root, ["early"], [], "main")) == {"app/a.py": EDITED + "later\n"}
    assert "conflicts with main in top.txt" in refusal(root, ["clash"], base="main")


def test_a_folder_that_shares_a_branchs_name_is_not_taken_for_it(root, branch, monkeypatch):
    monkeypatch.chdir(root)
    found = read(root, [branch("app", {"top.txt": "new\n"})])
    assert contents(found) == {"top.txt": "new\n"}


def test_a_sparse_clone_with_windows_line_ends_shows_only_its_work(root, git, tmp_path):
    clone = tmp_path / "clone"
    git(root, "clone", "-q", "-c", "core.autocrlf=true", ".", str(clone))
    git(clone, "sparse-checkout", "set", "--sparse-index", "nothing")
    write(clone, {"top.txt": "new\r\n", ".gitignore": "*.log\r\n"})
    assert contents(read(root, [str(clone)])) == {"top.txt": "new\n"}


def test_a_fetched_lfs_file_and_linked_dependencies_are_not_work(root, branch, git, tmp_path):
    name = hashlib.sha256(b"pixels").hexdigest()
    pointer = f"version https://git-lfs.github.com/spec/v1\noid sha256:{name}\nsize 6\n"
    branch(
        "main", {".gitattributes": "*.png filter=lfs\n", "same.png": pointer, "edited.png": pointer}
    )
    write(root, {"same.png": "pixels", "edited.png": "others", "empty.txt": "", "soon.txt": "1"})
    git(root, "add", "--intent-to-add", "soon.txt")
    git(root, "config", "filter.lfs.smudge", "false")
    (root / "node_modules").symlink_to(tmp_path)
    found = read(root, [str(root)])
    assert contents(found) == {"edited.png": "others", "empty.txt": b"", "soon.txt": "1"}


def test_the_repository_is_unchanged_and_none_of_its_programs_runs(
    root, branch, save, git, tmp_path
):
    branch("main", {".gitattributes": "* filter=f diff=f merge=f\n"})
    patch = save("diff", "main", branch("early", {"app/a.py": EDITED}))
    branch("main", {"app/a.py": LINES + "later\n"})
    write(root, {"top.txt": "unsaved\n", "new.txt": "new\n"})
    git(root, "update-index", "--split-index")
    hook = root / ".git/hooks/post-index-change"
    hook.write_text(f"#!/bin/sh\ntouch {tmp_path}/ran\n")
    hook.chmod(0o755)
    for key in ("filter.f.clean", "diff.f.textconv", "merge.f.driver", "core.fsmonitor"):
        git(root, "config", key, str(hook))
    before = state(root)
    assert len(read(root, [str(root), "early"], [patch], "main").candidates.options) == 2
    assert state(root) == before
    assert not (tmp_path / "ran").exists()


def test_bad_branches_get_one_line(root, branch, git, make_folder):
    branch("feature", {"top.txt": "new\n"})
    assert "Did you mean feature?" in refusal(root, ["featur"])
    assert "--base nowhere is no branch" in refusal(root, ["feature"], base="nowhere")
    assert "main does not differ" in refusal(root, ["main", "feature"])
    assert "feature does not differ" in refusal(root / "app", ["feature"])
    assert "need a git repository" in refusal(make_folder({}), ["feature"])
    orphan = git(root, "commit-tree", "-m", "Alone", "feature^{tree}")
    assert "no common base" in refusal(root, ["feature", orphan])
    assert "no common base" in refusal(root, [orphan], base="main")


def test_bad_patches_get_one_line(root, branch, save, tmp_path):
    branch("b", everything)
    assert "Cannot read the patch" in refusal(root, files=[tmp_path / "missing"])
    assert "holds no unified diff" in refusal(root, files=[save("diff", "--stat", "main", "b")])
    assert "git diff --binary" in refusal(root, files=[save("diff", "main", "b")])
    padded = save("diff", "main", "b", change=lambda data: data.replace(b"\n", b" \n"))
    assert "Spaces were added" in refusal(root, files=[padded])
    reverse = save("diff", "b", "main", "--", "app/a.py")
    assert "does not apply to the working tree (patch failed: app/a.py:7)" in refusal(
        root, files=[reverse]
    )


@pytest.mark.parametrize("source", [".env", "../outside.txt", "up/outside.txt"])
def test_a_patch_cannot_copy_a_secret_or_outside_file_into_view(root, tmp_path, source):
    write(root, {".env": "KEY=1\n", "../outside.txt": "private\n"})
    (root / "up").symlink_to(tmp_path)
    patch = tmp_path / "copy.patch"
    patch.write_text(f"diff --git a/{source} b/x\ncopy from {source}\ncopy to x\n")
    assert source in refusal(root, files=[patch])


@pytest.mark.parametrize(
    ("module", "limit"),
    [(merging, "MAX_EDITS"), (merging, "MAX_CHANGE_BYTES"), (patches, "MAX_PATCH_BYTES")],
)
def test_a_change_past_a_limit_is_refused(root, branch, save, monkeypatch, module, limit):
    patch = save("diff", "--binary", "main", branch("b", everything))
    monkeypatch.setattr(module, limit, 3)
    assert "over the limit of" in refusal(root, files=[patch])


def test_a_name_may_hold_an_unusual_space_but_no_line_break(root, branch):
    files = dict.fromkeys(("a\u00a0b.py", "a\u200cb.py", "a\u3000b.py"), "x\n")
    assert contents(read(root, [branch("spaced", files)])) == files
    assert "unusable name" in refusal(root, [branch("broken", {"a\nb.py": "x\n"})])


def test_a_rebased_branch_gains_nothing_from_the_commits_of_main(root, branch):
    branch("early", {"early.py": "1\n"})
    branch("main", {"later.py": "1\n"})
    branch("rebased", {"rebased.py": "1\n"})
    found = read(root, ["early", "rebased"])
    assert changed(found) == {"early": ["early.py"], "rebased": ["rebased.py"]}
    assert all("later.py" in found.store.paths(o.tree.id) for o in found.candidates.options)


def test_uncommitted_work_is_in_every_tree_or_else_conflicts(root, branch, worktree):
    branch("lax", {"test_new.py": "pass\n"})
    folder = worktree("good", {"notes.md": "mine\n"})
    write(root, {"test_new.py": "assert 1\n", "top.txt": "unsaved\n"})
    found = read(root, [folder])
    [tree] = (option.tree for option in found.candidates.options)
    assert contents(found) == {"notes.md": "mine\n"}
    assert found.store.files(tree.id, ["top.txt"])["top.txt"].data == b"unsaved\n"
    assert (tree.checkout, tree.untracked) == (str(folder), ("notes.md", "test_new.py"))
    message = refusal(root, ["lax"])
    assert "uncommitted work in test_new.py" in message
    assert message.endswith("give --base main.")


def test_git_merges_by_the_bases_attributes(root, branch):
    branch("main", {".gitattributes": "top.txt merge=union\n"})
    branch("b", {"top.txt": "top\ntheirs\n"})
    branch("main", {"top.txt": "top\nours\n"})
    assert contents(read(root, ["b"])) == {"top.txt": "top\nours\ntheirs\n"}


def test_a_git_without_merge_tree_merges_changes_to_different_files(root, branch, monkeypatch):
    def old(folder, *arguments, **more):
        if "merge-tree" in arguments:
            raise runner.GitFailed("usage: git merge-tree <base-tree> <branch1> <branch2>")
        return call(folder, *arguments, **more)

    call = runner.call
    monkeypatch.setattr(runner, "call", old)
    branch("apart", {"top.txt": "new\n"})
    branch("same-file", {"app/a.py": EDITED})
    branch("main", {"app/a.py": LINES + "later\n"})
    assert contents(read(root, ["apart"])) == {"top.txt": "new\n"}
    assert "git 2.38" in refusal(root, ["same-file"])


def test_counts_are_gits(root, branch):
    branch("main", {"long.py": "x = 0\n" * 12_000})
    branch(
        "b",
        lambda root: [write(root, {"long.py": "x = 0\n" * 12_001}), (root / "app/a.py").unlink()],
    )
    [option] = read(root, ["b"]).candidates.options
    assert [(c.added, c.removed) for c in option.changes] == [(0, 20), (1, 0)]


def test_a_subfolders_candidate_keeps_what_it_changes_outside(root, branch):
    found = read(root / "app", [branch("b", {"app/a.py": EDITED, "top.txt": "new\n"})])
    [option] = found.candidates.options
    assert option.paths == ["a.py"]
    assert found.store.differing(found.candidates.base.id, option.tree.id) == ["a.py", "../top.txt"]
    assert "also changes top.txt" in said(found)


def test_a_folder_that_its_repository_ignores_is_a_plain_one(root, branch, save):
    patch = save("diff", "main", branch("b", {"top.txt": "new\n"}))
    write(root, {"old.log/top.txt": "top\n"})
    found = read(root / "old.log", files=[patch])
    assert (found.candidates.commit, contents(found)) == (None, {"top.txt": "new\n"})


def test_a_shallow_clone_with_no_common_base_is_told_to_fetch(root, branch, git, tmp_path):
    branch("b", {"top.txt": "new\n"})
    branch("main", {"later.py": "1\n"})
    clone = tmp_path / "clone"
    git(root, "clone", "-q", "--depth=1", "--no-single-branch", f"file://{root}", str(clone))
    assert "git fetch --unshallow" in refusal(clone, ["origin/b"])


def test_a_worktree_in_the_midst_of_a_conflict_is_refused(root, branch, worktree, git):
    branch("other", {"top.txt": "theirs\n"})
    folder = worktree("w", {"top.txt": "ours\n"})
    git(folder, "commit", "-qam", "Ours")
    with pytest.raises(subprocess.CalledProcessError):
        git(folder, "merge", "other")
    assert "unresolved conflict in top.txt" in refusal(root, [folder])
    assert "unresolved conflict in top.txt" in refusal(folder, ["other"])
    assert contents(read(folder, ["w"], base="main")) == {"top.txt": "ours\n"}


def test_too_much_that_is_untracked_refuses_a_worktree_and_not_the_base(
    root, branch, worktree, monkeypatch
):
    monkeypatch.setattr(checkouts, "MAX_UNTRACKED_BYTES", 10)
    branch("b", {"top.txt": "new\n"})
    write(root, {"small.py": "1\n", "dump.csv": "1," * 9})
    found = read(root, ["b"])
    assert found.candidates.base.untracked == ("small.py",)
    assert "read without dump.csv" in said(found)
    assert "too large, with big.csv" in refusal(root, [worktree("w", {"big.csv": "1," * 9})])


def test_too_many_changes_are_refused(root, branch, monkeypatch):
    monkeypatch.setattr(candidates, "MAX_CANDIDATES", 1)
    names = [branch(name, {"top.txt": text}) for name, text in ("a1", "b1", "c2")]
    assert len(read(root, names[:2]).candidates.options) == 1
    assert "2 different changes" in refusal(root, names)


def test_files_that_a_run_kept_become_trees_over_a_commit(root):
    files = {"patch-bbbb": [File("top.txt", b"new\n"), File("app/gone.py", None)]}
    _, made = from_files(root, "main", files, {"patch-bbbb": "b"})
    assert [(o.typed, o.paths) for o in made.options] == [("b", ["app/gone.py", "top.txt"])]


@pytest.fixture
def vault(root, branch, git):
    git(root, "config", "filter.vault.clean", "base64")
    git(root, "config", "filter.vault.smudge", "base64 -d")
    branch("main", {".gitattributes": "*.json filter=vault\n", "rates.json": "one\ntwo\n"})


@pytest.mark.usefixtures("vault")
def test_a_filtered_file_has_changed_only_if_its_bytes_differ_from_the_bases(root, worktree, git):
    worktree("touched", {"top.txt": "new\n", "rates.json": "one\ntwo\n"})
    worktree("edited", {"rates.json": "one\nthree\n"})
    git(worktree("saved", {"rates.json": "one\nfour\n"}), "commit", "-qam", "Four")
    found = read(root, worktrees=True)
    assert contents(found, "touched") == {"top.txt": "new\n"}
    assert contents(found, "edited") == {"rates.json": "one\nthree\n"}
    assert contents(found, "saved") == {"rates.json": "one\nfour\n"}
    assert {(o.changes[0].added, o.changes[0].removed) for o in found.candidates.options} == {
        (1, 1)
    }
    assert not found.notices


@pytest.mark.usefixtures("vault")
def test_a_ref_that_changes_a_filtered_file_has_no_true_copy(root, branch):
    names = [branch("a", {"rates.json": "other\n"}), branch("b", {"top.txt": "new\n"})]
    found = read(root, names)
    assert {o.typed: bool(o.tree.untrue) for o in found.candidates.options} == {
        "a": True,
        "b": False,
    }
    assert [(n.code, "rates.json" in n.message) for n in found.notices] == [("untrue-copy", True)]


def test_a_ref_gets_its_lfs_file_where_that_was_fetched(root, branch, git):
    name = hashlib.sha256(b"pixels").hexdigest()
    branch("main", {".gitattributes": "*.png filter=lfs\n"})
    branch(
        "b", {"a.png": f"version https://git-lfs.github.com/spec/v1\noid sha256:{name}\nsize 6\n"}
    )
    git(root, "config", "filter.lfs.smudge", "false")
    write(root, {f".git/lfs/objects/{name[:2]}/{name[2:4]}/{name}": "pixels"})
    assert contents(read(root, ["b"])) == {"a.png": "pixels"}


def test_an_unedited_file_in_another_encoding_is_no_change(root, branch, worktree):
    def add(root):
        write(root, {".gitattributes": "*.rc working-tree-encoding=UTF-16LE\n"})
        (root / "app.rc").write_bytes("één\n".encode("utf-16-le"))

    branch("main", add)
    folder = worktree("w", {"top.txt": "new\n"})
    (folder / "app.rc").write_bytes("één\n".encode("utf-16-le"))
    assert contents(read(root, [folder])) == {"top.txt": "new\n"}


@pytest.fixture
def with_library(root, make_repo, worktree, git):
    """A worktree in which the project's submodule is checked out."""
    local = ("-c", "protocol.file.allow=always", "submodule", "-q")
    git(root, *local, "add", str(make_repo({"rates.py": "RATE = 1\n"}, "library")), "lib")
    git(root, "commit", "-qm", "Add the library")
    git(folder := worktree("w", {"top.txt": "new\n"}), *local, "update", "--init")
    return folder


def test_work_in_a_submodule_or_a_nested_repository_is_refused(root, with_library, make_repo):
    assert not read(root, [with_library]).notices
    write(with_library, {"lib/rates.py": "RATE = 2\n"})
    assert "work of its own in lib" in refusal(root, [with_library])
    write(with_library, {"lib/rates.py": "RATE = 1\n"})
    make_repo({"fix.py": "1\n"}, "wt/w/nested")
    assert "work of its own in nested" in refusal(root, [with_library])


def test_a_worktree_whose_submodule_is_not_the_bases_has_no_true_copy(root, with_library, git):
    write(root, {"lib/rates.py": "RATE = 2\n"})
    assert "lacks what is uncommitted" in said(read(root, [with_library]))
    git(root / "lib", "commit", "-qam", "Two")
    git(root, "commit", "-qam", "Move the library")
    assert "submodule lib at another commit" in said(read(root, [with_library]))
    assert "changes the submodule lib" in refusal(root, ["main"], base="w")
