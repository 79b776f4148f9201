"""moot as a user installs it, outside the checkout. These need the package index."""

import re
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

from moot.testing import filled
from tests.support.command import reply_to
from tests.support.servers import ModelServer, Says
from tests.support.shop import FILES, OPTIONS, QUESTION, QUOTE, RIGHT, WRONG

pytestmark = pytest.mark.install
ROOT = Path(__file__).parents[1]
UV = [sys.executable, "-m", "uv"]


def run(*command, cwd):
    return subprocess.run(command, cwd=cwd, check=True, stdout=subprocess.PIPE, text=True).stdout


def examiner(asked):
    given = {"scores": reply_to(asked.schema)["scores"], "evidence": [QUOTE | {"premise": True}]}
    return Says(answer=filled(asked.schema, given))


@pytest.fixture
def wheel(tmp_path):
    run(*UV, "build", "--quiet", "--out-dir", tmp_path / "dist", cwd=ROOT)
    return next((tmp_path / "dist").glob("*.whl"))


@pytest.mark.parametrize("source", ["wheel", "git"])
@pytest.mark.parametrize("installer", ["uv", "pip"])
def test_it_applies_the_best_worktree_and_records_a_decision(
    installer, source, request, tmp_path, make_repo, git
):
    package = f"git+{ROOT.as_uri()}" if source == "git" else request.getfixturevalue("wheel")
    venv, repo = tmp_path / "venv", make_repo(FILES)
    if installer == "uv":
        run(*UV, "venv", "--quiet", "--python", sys.executable, venv, cwd=repo)
        run(*UV, "pip", "install", "--quiet", "--python", venv, package, cwd=repo)
    else:
        run(sys.executable, "-m", "venv", venv, cwd=repo)
        run(venv / "bin/pip", "install", "--quiet", package, cwd=repo)
    moot = venv / "bin/moot"
    for name, text in {"plain": RIGHT, "indexed": WRONG}.items():
        git(repo, "worktree", "add", "-qb", name, tmp_path / name)
        (tmp_path / name / "price.py").write_text(text)
    check = ("--check", f"{sys.executable} check.py", "--sandbox", "none")
    assert run(moot, "compare", "--worktrees", *check, cwd=repo).startswith("Merge plain")
    run(moot, "apply", "last", "--yes", cwd=repo)
    assert (repo / "price.py").read_text() == RIGHT
    git(repo, "commit", "-qam", "Fix the total")
    with ModelServer(examiner) as server:
        model = ("--model", server.spec, "--base-url", server.url, "--no-clerk")
        options = (f"--option={option}" for option in OPTIONS)
        report = run(moot, "pick", QUESTION, *options, "--quick", *model, cwd=repo)
    headline = re.match(r"Table wins", report)
    run(moot, "show", "last", "--html", "page.html", cwd=repo)
    assert headline[0] in (repo / "page.html").read_text()
    run(moot, "accept", "last", cwd=repo)
    assert "1 premise in 1 record: 0 stale" in run(moot, "adr", "check", cwd=repo)


def test_the_wheel_holds_every_template_and_skill(wheel):
    tracked = run("git", "ls-files", "moot", cwd=ROOT / "src").splitlines()
    assert "moot/hosts/skills/moot-pick/SKILL.md" in tracked
    assert set(tracked) <= set(zipfile.ZipFile(wheel).namelist())
