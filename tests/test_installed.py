"""moot as a user installs it, outside the checkout. These need the package index."""

import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

from tests.support.command import any_seat
from tests.support.pick import FILES
from tests.support.servers import ModelServer

pytestmark = pytest.mark.install
ROOT = Path(__file__).parents[1]
UV = [sys.executable, "-m", "uv"]


def run(*command, cwd):
    return subprocess.run(command, cwd=cwd, check=True, stdout=subprocess.PIPE, text=True).stdout


@pytest.fixture
def wheel(tmp_path):
    run(*UV, "build", "--quiet", "--out-dir", tmp_path / "dist", cwd=ROOT)
    return next((tmp_path / "dist").glob("*.whl"))


@pytest.mark.parametrize("source", ["wheel", "git"])
@pytest.mark.parametrize("installer", ["uv", "pip"])
def test_it_runs_a_pick_and_writes_the_page(installer, source, request, tmp_path, make_repo):
    package = f"git+{ROOT.as_uri()}" if source == "git" else request.getfixturevalue("wheel")
    venv, repo = tmp_path / "venv", make_repo(FILES)
    if installer == "uv":
        run(*UV, "venv", "--quiet", "--python", sys.executable, venv, cwd=repo)
        run(*UV, "pip", "install", "--quiet", "--python", venv, package, cwd=repo)
    else:
        run(sys.executable, "-m", "venv", venv, cwd=repo)
        run(venv / "bin/pip", "install", "--quiet", package, cwd=repo)
    moot = venv / "bin/moot"
    with ModelServer(any_seat) as server:
        model = ("--model", server.spec, "--base-url", server.url, "--no-clerk")
        report = run(moot, "pick", "Memory or Table for keys?", *model, cwd=repo)
    assert report.startswith("Table wins")
    run(moot, "show", "last", "--html", "page.html", cwd=repo)
    assert "Table wins" in (repo / "page.html").read_text()


def test_the_wheel_holds_every_template_and_skill(wheel):
    tracked = run("git", "ls-files", "moot", cwd=ROOT / "src").splitlines()
    assert "moot/hosts/skills/moot-pick/SKILL.md" in tracked
    assert set(tracked) <= set(zipfile.ZipFile(wheel).namelist())
