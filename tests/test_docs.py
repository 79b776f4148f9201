"""The manual's commands and Python run, in a copy of the example, with a test server as model."""

import re
import shlex
import shutil
from pathlib import Path

import pytest

from moot.files import home, write_text
from moot.settings import load_settings
from tests.support.command import any_seat, moot
from tests.support.servers import ModelServer

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
BLOCK = re.compile(r"^```(console|python)\n(.*?)^```$", re.M | re.S)


def named(pages):
    return pytest.mark.parametrize("page", pages, ids=lambda page: str(page.relative_to(ROOT)))


@pytest.fixture
def project(make_repo, monkeypatch):
    files = (path for path in (ROOT / "examples/tillbox").rglob("*") if path.is_file())
    root = make_repo({str(p.relative_to(ROOT / "examples/tillbox")): p.read_bytes() for p in files})
    shutil.copytree(ROOT / "examples", root / "examples")
    (root / ".git/info/exclude").write_text("examples/\n")
    monkeypatch.chdir(root)
    with ModelServer(any_seat) as server:
        write_text(home() / "settings.toml", f'model = "{server.spec}"\nbase_url = "{server.url}"')
        yield root


@named([page for page in PAGES if BLOCK.search(page.read_text())])
def test_its_examples_run(page, project):
    for language, code in BLOCK.findall(page.read_text()):
        if language == "python":
            exec(compile(code, page.name, "exec"), {"__name__": "__main__"})
            continue
        for line in re.findall(r"^\$ moot (.*)", code.replace("\\\n", " "), re.M):
            done = moot(*shlex.split(line, comments=True))
            assert done.code == (3 if "relay" in line else 0), f"{line}\n{done.err}"


@named(PAGES)
def test_its_links_lead_somewhere(page):
    prose = re.sub(r"^```.*?^```$|`[^`\n]*`", "", page.read_text(), flags=re.M | re.S)
    for path, _, anchor in re.findall(r"\]\((?!https?:)([^)#]*)(#([^)]*))?\)", prose):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            titles = re.findall(r"^#+ (.*)", target.read_text(), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", t.lower()).replace(" ", "-") for t in titles]


def test_the_settings_shown_are_valid(project):
    shown = re.findall(
        r"^```toml\n(.*?)^```$", (ROOT / "docs/settings.md").read_text(), re.M | re.S
    )
    for settings in shown:
        (project / "moot.toml").write_text(settings)
        assert load_settings(project).rubric
        assert moot("pick", "Memory or Postgres for keys?", "--dry-run").code == 0
