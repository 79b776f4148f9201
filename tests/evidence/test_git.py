import os
import subprocess

import pytest

from moot.errors import InputError
from moot.evidence.dossier import build_dossier
from moot.evidence.git import notices, repository_root
from moot.evidence.snapshot import Snapshot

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


def test_missing_git_says_where_it_was_looked_for(make_repo, make_folder, monkeypatch):
    root, empty = make_repo({"a.py": "x", ".gitignore": "*.log", "a.log": "x"}), make_folder({})
    (root / ".git/info").mkdir(exist_ok=True)
    (root / ".git/info/exclude").write_text("notes.txt\n")
    (root / "notes.txt").write_text("private")
    monkeypatch.setenv("PATH", str(empty))
    assert Snapshot.take(root).paths() == (".gitignore", "a.py")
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
