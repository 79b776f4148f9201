"""pre-commit itself runs the hook that the repository offers."""

import os
import subprocess
import sys
from pathlib import Path

import yaml

from tests.records.test_check import DB, edit
from tests.support.records import write_record

MANIFEST = Path(__file__).parents[2] / ".pre-commit-hooks.yaml"


def test_the_hooks_differ_only_in_who_installs_moot():
    own, installed = yaml.safe_load(MANIFEST.read_text())
    assert own | {"id": "moot-adr-check-installed", "language": "system"} == installed


def test_only_what_is_committed_blocks_a_commit(make_repo, decide, git, tmp_path):
    hooks = make_repo({MANIFEST.name: MANIFEST.read_text()}, "hooks")
    used = {"repo": str(hooks), "rev": git(hooks, "rev-parse", "HEAD")}
    config = {"repos": [used | {"hooks": [{"id": "moot-adr-check-installed"}]}]}
    root = make_repo({"src/db.py": DB, ".pre-commit-config.yaml": yaml.safe_dump(config)})
    write_record(root, decide())
    git(root, "add", "-A")
    env = os.environ | {
        "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
        "PRE_COMMIT_HOME": str(tmp_path / "pre-commit"),
    }

    def run(*command):
        return subprocess.run(command, cwd=root, env=env, capture_output=True, text=True)

    commit = ("git", "-c", "user.name=A", "-c", "user.email=a@example.com", "commit", "-qam", "x")
    run(sys.executable, "-m", "pre_commit", "install", "-t", "pre-commit", "-t", "post-checkout")
    edit(root, {"scratch.py": "import redis\n", "src/copy.py": DB})
    assert "Passed" in run(*commit).stderr

    edit(root, {"src/db.py": "import sqlite3\n"})
    blocked = run(*commit)
    assert (blocked.returncode, "src/db.py:3: the quote is gone" in blocked.stderr) == (1, True)
    git(root, "add", "-u")  # pre-commit hides what is not staged.
    assert run("git", "checkout", "-qb", "other").returncode == 0
