import subprocess

import pytest

from tests.support.candidates import FILES, write


@pytest.fixture
def root(make_repo, git):
    root = make_repo(FILES)
    git(root, "branch", "-M", "main")
    return root


@pytest.fixture
def branch(root, git):
    def make(name, work, start="main"):
        git(root, "checkout", "-q", "-B", name, start)
        work(root) if callable(work) else write(root, work)
        git(root, "add", "-A")
        git(root, "commit", "-q", "-m", f"Message of {name}")
        git(root, "checkout", "-q", "main")
        return name

    return make


@pytest.fixture
def save(root, tmp_path):
    def run(*arguments, change=lambda data: data, name="saved.patch"):
        data = subprocess.run(["git", *arguments], cwd=root, capture_output=True, check=True).stdout
        (tmp_path / name).write_bytes(change(data))
        return tmp_path / name

    return run


@pytest.fixture
def worktree(root, git, tmp_path):
    def make(name, files, start="main", folder=None):
        folder = folder or tmp_path / "wt" / name
        git(root, "worktree", "add", "-q", "-b", name, str(folder), start)
        write(folder, files)
        return folder

    return make
