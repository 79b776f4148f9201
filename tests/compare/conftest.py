import shlex
import sys

import pytest

from tests.support.command import moot

PYTHON = shlex.quote(sys.executable)


class Rivals:
    """A repository whose branches are compared through the command."""

    def __init__(self, root, git):
        self.root, self.git, self.names = root, git, []
        git(root, "branch", "-M", "main")

    def add(self, name, files):
        """None deletes a file."""
        self.git(self.root, "switch", "-qc", name, "main")
        for path, text in files.items():
            file = self.root / path
            file.parent.mkdir(parents=True, exist_ok=True)
            file.unlink() if text is None else file.write_text(text)
        self.git(self.root, "add", "-A")
        self.git(self.root, "commit", "-qm", "Work")
        self.git(self.root, "switch", "-q", "main")
        self.names.append(name)
        return self

    def flags(self, check):
        branches = [f"--branch={name}" for name in self.names]
        return ["--repo", self.root, *branches, "--check", check, "--sandbox=none", "--jobs=2"]

    def compare(self, check=f"{PYTHON} -m unittest", *more):
        done = moot("compare", *self.flags(check), *more, "--json")
        assert done.code == 0, done.err
        self.result, self.matrix = done.json, done.json["matrix"]
        return self.result["winner"], self.matrix["out"]

    def got(self, test, by="the base"):
        [row] = (row for row in self.matrix["tests"] if test in row["id"] and row["by"] == by)
        return row["results"]


@pytest.fixture
def rivals(make_repo, git):
    return lambda files: Rivals(make_repo(files), git)
