import os
import subprocess

import pytest

from moot.dossier.build import build_dossier
from moot.errors import InputError
from moot.redact.snapshot import Snapshot
from moot.repo.git import notices, repository_root, subjects

COMMANDS = (
    *("core.fsmonitor", "core.pager", "pager.log", "core.sshCommand", "diff.external"),
    *("diff.mark.textconv", "filter.mark.clean", "filter.mark.smudge", "gpg.program"),
)


@pytest.mark.skipif(os.name == "nt", reason="needs a shell script")
def test_a_repositorys_configuration_executes_nothing(make_repo, git, tmp_path, ask):
    root = make_repo({"queue.py": "queue = 1\n", ".gitattributes": "* filter=mark diff=mark\n"})
    mark, script = tmp_path / "ran", tmp_path / "script"
    script.write_text(f"#!/bin/sh\ntouch '{mark}'\n")
    script.chmod(0o755)
    (root / ".git/hooks").mkdir(exist_ok=True)
    for hook in ("post-index-change", "reference-transaction"):
        (root / ".git/hooks" / hook).symlink_to(script)
    for key in COMMANDS:
        git(root, "config", key, str(script))
    git(root, "config", "log.showSignature", "true")
    (root / "queue.py").write_text("queue = 2\n")

    assert repository_root(root) == root
    for at in (None, "HEAD"):
        snapshot = Snapshot(Snapshot.take(root, at=at).state)
        assert build_dossier(snapshot, ask("Which queue?"), tokens=4_000).commits == ("Start",)
        assert snapshot.changed() == notices(root) == []
    assert not mark.exists()

    subprocess.run(["git", "-C", str(root), "status"], capture_output=True, check=False)
    assert mark.exists(), "the configuration must be one that plain git executes"


def test_a_repository_cannot_name_another_folder_as_its_files(make_repo, make_folder, git):
    root = make_repo({"a.py": "x"})
    git(root, "config", "core.worktree", str(make_folder({"private.txt": "private"}).parent))
    assert repository_root(root) == root
    assert Snapshot.take(root).paths() == ("a.py",)


def test_variables_of_a_calling_hook_do_not_redirect_git(make_repo, monkeypatch):
    root, other = make_repo({"a.py": "x"}), make_repo({"b.py": "y"}, "other")
    monkeypatch.setenv("GIT_DIR", str(other / ".git"))
    assert Snapshot.take(root, at="HEAD").paths() == ("a.py",)


def test_the_top_is_found_from_a_subfolder(make_repo, make_folder):
    root, plain = make_repo({"a b/c.py": "x"}), make_folder({})
    assert repository_root(root / "a b") == root
    assert repository_root(plain) == plain


@pytest.mark.parametrize("index", ["2", "4"])
def test_without_git_only_tracked_files_are_read(make_repo, make_folder, git, monkeypatch, index):
    tracked = ("a.py", "lib/" + "long" * 50, "lib/z.py")
    root, empty = make_repo(dict.fromkeys(tracked, "x")), make_folder({})
    git(root, "update-index", "--index-version", index)
    (root / "ignored_everywhere.py").write_text("private")
    monkeypatch.setenv("PATH", str(empty))
    assert Snapshot.take(root, pinned=()).paths() == tracked
    assert "z.py" in Snapshot.take(root / "lib", pinned=()).paths()
    assert f"not on the PATH ({empty})" in notices(root)[0].message
    assert notices(empty) == []
    with pytest.raises(InputError) as refusal:
        Snapshot.take(root, at="HEAD")
    assert f"not on the PATH ({empty})" in refusal.value.message


def test_a_repository_that_git_refuses_is_read_with_a_warning(make_repo):
    root = make_repo({"a.py": "x"})
    (root / ".git/config").write_text("[broken")
    assert Snapshot.take(root).paths() == ("a.py",)
    assert [notice.code for notice in notices(root)] == ["no-git"]


def test_settings_in_the_environment_apply(make_repo, make_folder, monkeypatch):
    root, rules = make_repo({"a.py": "x"}), make_folder({"ignore": "mine.py\n"}, "home")
    (root / "mine.py").write_text("private")
    given = {"COUNT": "1", "KEY_0": "core.excludesFile", "VALUE_0": str(rules / "ignore")}
    for name, value in given.items():
        monkeypatch.setenv(f"GIT_CONFIG_{name}", value)
    assert Snapshot.take(root).paths() == ("a.py",)
    assert Snapshot.take(make_folder({"a.py": "x", "mine.py": "x"})).paths() == ("a.py",)


def test_an_lfs_pointer_is_never_read_as_its_file(make_repo, make_folder):
    def pointer(name):
        return f"version https://git-lfs.github.com/spec/v1\noid sha256:{name * 64}\nsize 4\n"

    root = make_repo({"here.csv": pointer("a"), "away.csv": pointer("b")})
    make_folder({f".git/lfs/objects/aa/aa/{'a' * 64}": "a,b\n"}, root.name)
    snapshot = Snapshot(Snapshot.take(root, at="HEAD").state)
    assert (snapshot.paths(), snapshot.text("here.csv")) == (("here.csv",), "a,b\n")
    assert "Git LFS" in snapshot.state.unreadable["away.csv"]


def test_a_partial_clone_is_refused_with_a_command_that_mends_it(make_repo, git, tmp_path):
    root, clone = make_repo({"a.py": "x"}), tmp_path / "clone"
    git(root, "config", "uploadpack.allowFilter", "true")
    git(root, "clone", "-qn", "--filter=blob:none", root.as_uri(), str(clone))
    with pytest.raises(InputError, match="partial clone lacks") as refusal:
        Snapshot.take(clone, at="HEAD")
    git(clone, *refusal.value.message.partition("run: git ")[2].split())
    assert Snapshot.take(clone, at="HEAD").text("a.py") == "x"


def test_a_shallow_clone_credits_no_file_to_its_tip(make_repo, git, tmp_path):
    root, clone = make_repo({"a.py": "x"}), tmp_path / "clone"
    git(root, "commit", "-qm", "Unrelated", "--allow-empty")
    git(root, "clone", "-q", "--depth=1", root.as_uri(), str(clone))
    assert subjects(root, "HEAD", ["a.py"], 5) == ["Start"]
    assert subjects(clone, "HEAD", ["a.py"], 5) == []


def test_a_file_checked_out_with_crlf_is_restored(make_repo, git):
    root = make_repo({"lib/a b.py": "x\ny\n"})
    git(root, "config", "core.autocrlf", "true")
    (root / "lib/a b.py").write_bytes(b"x\r\ny\r\n")
    state = Snapshot.take(root / "lib").state
    (root / "lib/a b.py").write_text("edited")
    assert Snapshot(state).text("a b.py") == "x\ny\n"


def test_what_a_sparse_checkout_lacks_is_not_called_searched(make_repo, git):
    root = make_repo({"a/a.py": "x", "b/b.py": "y"})
    git(root, "sparse-checkout", "set", "a")
    assert Snapshot.take(root).search("y").unsearched == ("b/b.py",)
