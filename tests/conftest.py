import os
import re
import subprocess
import tempfile
from functools import cache
from pathlib import Path

import pytest
from hypothesis import settings

from moot.brief import Brief, Frozen, Option
from moot.redact.snapshot import Snapshot

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")

# Read before HOME moves, so that the test model is downloaded once and not once per test.
HUB_CACHE = os.environ.get("HF_HOME") or str(Path.home() / ".cache" / "huggingface")
PROVIDERS = re.compile(
    r"(MOOT|OPENAI|ANTHROPIC|GOOGLE|GEMINI|OPENROUTER|OLLAMA|CODEX|CLAUDE|XDG|GIT)_.*|HF_TOKEN"
    r"|NO_COLOR|FORCE_COLOR|PYTEST_ADDOPTS"
)


def pytest_addoption(parser):
    parser.addoption(
        "--require-sandbox", action="store_true", help="fail a sandbox test that is skipped"
    )


@cache
def why_no_sandbox():
    from moot.errors import MootError
    from moot.sandbox.sandbox import Sandbox

    with tempfile.TemporaryDirectory() as folder:
        try:
            Sandbox.open(Path(folder))
        except MootError as error:
            return error.message
    return None


def pytest_runtest_setup(item):
    if item.get_closest_marker("sandbox") and why_no_sandbox():
        pytest.skip(f"the sandbox was NOT tested: {why_no_sandbox()}")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item):
    report = yield
    required = item.config.getoption("--require-sandbox") and item.get_closest_marker("sandbox")
    if report.skipped and required:
        report.outcome, report.longrepr = "failed", report.longrepr[2]
    return report


@pytest.fixture(autouse=True)
def isolated(tmp_path_factory, monkeypatch):
    """No test sees the user's keys, settings or runs."""
    for name in list(os.environ):
        if PROVIDERS.fullmatch(name):
            monkeypatch.delenv(name)
    home = tmp_path_factory.mktemp("home")
    monkeypatch.setenv("HOME", str(home))
    monkeypatch.setenv("USERPROFILE", str(home))
    monkeypatch.setenv("MOOT_HOME", str(home / "moot"))
    monkeypatch.setenv("HF_HOME", HUB_CACHE)
    monkeypatch.setenv("HF_HUB_DISABLE_IMPLICIT_TOKEN", "1")
    return home


@pytest.fixture
def small_model(isolated, tmp_path_factory):
    """The spec of SmolLM2-135M, ready in this test's MOOT_HOME. A session converts it once."""
    from moot.backends.weights import HubModel, Store

    session = tmp_path_factory.getbasetemp()
    # xdist's workers each have a folder within the session's. The store locks between them.
    folder = session.parent if "PYTEST_XDIST_WORKER" in os.environ else session
    model = HubModel("HuggingFaceTB/SmolLM2-135M-Instruct")
    converted = Store(folder / "models", say=lambda _: None).get(model)
    (isolated / "moot" / "models").mkdir(parents=True)
    (isolated / "moot" / "models" / converted.name).hardlink_to(converted)
    return f"local:{model.name}"


@pytest.fixture
def git():
    def run(root, *arguments):
        who = ["-c", "user.name=moot tests", "-c", "user.email=tests@example.com"]
        command = ["git", *who, "-C", str(root), *arguments]
        return subprocess.run(command, check=True, capture_output=True, text=True).stdout.strip()

    return run


@pytest.fixture
def make_repo(tmp_path, git):
    """`make_repo({"a.py": "x = 1"})` is a git repository with one commit."""

    def make(files, name="repo", commit=True):
        root = tmp_path / name
        root.mkdir(exist_ok=True)
        for path, content in files.items():
            (root / path).parent.mkdir(parents=True, exist_ok=True)
            (root / path).write_bytes(content if isinstance(content, bytes) else content.encode())
        git(root, "init", "-q")
        if commit:
            git(root, "add", "-A")
            git(root, "commit", "-q", "--allow-empty", "-m", "Start")
        return root

    return make


@pytest.fixture
def make_folder(tmp_path):
    """`make_folder({"a.py": "x = 1"})` is a folder that git knows nothing of."""

    def make(files, name="plain"):
        root = tmp_path / name
        root.mkdir(exist_ok=True)
        for path, content in files.items():
            (root / path).parent.mkdir(parents=True, exist_ok=True)
            (root / path).write_bytes(content if isinstance(content, bytes) else content.encode())
        return root

    return make


@pytest.fixture
def snapshot_of(make_folder):
    return lambda files, **options: Snapshot.take(make_folder(files), **options)


@pytest.fixture
def ask():
    def brief(question="Which one?", options=("Left", "Right"), **fields):
        pairs = (option.partition(": ")[::2] for option in options)
        typed = tuple(Option(name=name, description=text) for name, text in pairs)
        return Brief[Frozen](question=question, options=typed, terms=Frozen(), **fields)

    return brief


@pytest.fixture
def shared_data():
    folder = Path(__file__).parents[2] / "shared" / "data"
    if not folder.is_dir():
        pytest.skip("the public test data is not beside this checkout")
    return folder


SAVED_AS = {
    "plain": str.encode,
    "BOM": lambda text: text.encode("utf-8-sig"),
    "UTF-16": lambda text: text.encode("utf-16"),
    "UTF-16 with no mark": lambda text: text.encode("utf-16-be"),
    "Windows-1252": lambda text: text.encode("cp1252"),
    "CRLF": lambda text: text.replace("\n", "\r\n").encode(),
    "blank lines": lambda text: f"\n\n{text}\n\n".encode(),
    "trailing spaces": lambda text: text.replace("\n", " \n").encode(),
    "curly quotes": lambda text: text.replace(' "', " “").replace('"', "”").encode(),
}


@pytest.fixture(params=SAVED_AS)
def saved(request):
    """Text to bytes, in each way that editors save it."""
    return SAVED_AS[request.param]
