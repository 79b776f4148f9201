"""Each host's own program carries a job from the installed skill to the report.

MOOT_TEST_HOSTS names the npm prefix that holds them. No host on the PATH is ever used.
"""

import json
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest

from tests.hosts.real.agent import BRANCHES, DOUBT, LEANING, REASON
from tests.support.shop import FILES, RIGHT

pytestmark = [pytest.mark.slow, pytest.mark.sandbox]

ROOT = Path(__file__).parents[2]
PREFIX = os.environ.get("MOOT_TEST_HOSTS")
TEST = """import unittest
from price import total

class Total(unittest.TestCase):
    def test_two(self):
        self.assertEqual(total([2, 3]), 5)
"""
FIXES = {"a": RIGHT, "b": RIGHT.replace("(prices)\n", "(prices[:])\n"), "c": "total = len\n"}
# Long enough that a seat's task comes in two parts, the first as long as a part can be.
NEEDS = [f"Account {n} stays signed in for {n} hours after its last visit." for n in range(480)]
# The permission prompts in a comparison and in a quick pick, as docs/benchmarks.md gives them.
PROMPTS = {
    ("claude", "default"): (9, 14),
    ("claude", "allow"): (4, 4),
    ("claude", "sandbox"): (12, 16),
    ("codex", "default"): (3, 3),
    ("gemini", "default"): (11, 16),
    ("gemini", "session"): (4, 3),
}


@pytest.fixture
def folder():
    """Not in /tmp, which Codex's sandbox lets a command write."""
    with tempfile.TemporaryDirectory(dir="/var/tmp") as made:
        yield Path(made)


@pytest.fixture
def project(folder, make_repo, git):
    files = FILES | {"test_price.py": TEST, "task.md": "\n".join(NEEDS)}
    root = Path(shutil.move(make_repo(files), folder / "shop"))
    for name, text in FIXES.items():
        git(root, "worktree", "add", "-qb", f"agent/{name}", folder / name)
        (folder / name / "price.py").write_text(text)
    return root


def carried(host, way, words, project):
    programs = Path(PREFIX or "", "node_modules/.bin").absolute()
    if not PREFIX or not (programs / host).exists():
        pytest.skip(f"{host} is not installed in MOOT_TEST_HOSTS: see docs/architecture.md")
    if way == "sandbox" and not shutil.which("socat"):
        pytest.skip("Claude Code's sandbox needs socat")
    if host == "gemini" and not shutil.which("tmux"):
        pytest.skip("Gemini CLI is driven through tmux")
    (home := project.with_name("home")).mkdir()
    path = f"{programs}:{Path(shutil.which('node')).parent}:/usr/bin:/bin:/usr/sbin"
    user = ["--map-root-user"] if os.getuid() else []
    # The namespace of processes ends whatever the host leaves running.
    alone = ["unshare", *user, "--net", "--pid", "--kill-child", "--mount-proc"]
    python = [*alone, "env", "-i", f"HOME={home}", f"PATH={path}", sys.executable]
    flags = ["--allow"] if way == "allow" else []
    subprocess.run([*python, "-m", "moot", "install", host, "--yes", *flags], check=True)
    outcome = project.with_name("outcome.json")
    session = [*python, "-m", "tests.hosts.real.session", host, way, words, project, outcome]
    subprocess.run(session, cwd=ROOT, check=True, timeout=180)
    return json.loads(outcome.read_text())


@pytest.mark.parametrize("words", [BRANCHES, DOUBT], ids=["compare", "pick"])
@pytest.mark.parametrize(("host", "way"), PROMPTS)
def test_a_host_carries_a_job_from_the_skill_to_the_report(host, way, words, project, git):
    seen = carried(host, way, words, project)
    print(f"Prompts in {host}, {way}: {len(seen['prompts'])}", *seen["prompts"], sep="\n")
    assert REASON in " ".join(seen["report"].split()), seen["report"]
    assert ["ROW_BYTES = 96" in reading for reading in seen["readings"]] == [True, True]
    assert not any(words in seat or LEANING in seat for seat in seen["openings"][1:])
    if words == BRANCHES:
        assert "moot apply" in seen["report"]
    else:
        assert all(need in task for need in NEEDS for task in seen["tasks"])
    assert git(project, "status", "--porcelain") == ""
    assert len(seen["prompts"]) == PROMPTS[host, way][words == DOUBT]
