import os
import shutil
import sys
import tempfile
from contextlib import contextmanager, suppress
from pathlib import Path

import pytest

from moot.redact.snapshot import Snapshot
from moot.sandbox import toolchains
from moot.sandbox.sandbox import Sandbox
from moot.sandbox.types import Limits

NOBODY = 65534
PRIVATE = "kept-from-commands"
TOKEN = "ghp_" + "a1B2c3D4e5F6g7H8i9J0k1L2m3N4o5P6q7R8"
FILES = {
    "repo/app.py": "print('the app')\n",
    "repo/config.py": f"TOKEN = '{TOKEN}'\n",
    "repo/.env": PRIVATE,
    "repo/internal/plan.txt": PRIVATE,
    "repo/.git/description": PRIVATE,
    "repo/.venv/pyvenv.cfg": "",
    "repo/.venv/lib/dependency.py": "original",
    "repo/.venv/bin/activate": PRIVATE,
    "repo/node_modules/left/index.js": "original",
    "repo/node_modules/.cache/bundle.js": PRIVATE,
    "home/notes.txt": PRIVATE,
    "home/.cargo/credentials.toml": PRIVATE,
    "home/.cargo/registry/crate.rs": "original",
    "moot/runs/brief.json": PRIVATE,
}


class World:
    """A checkout, a home folder and a MOOT_HOME, all of the test's own making."""

    private, token = PRIVATE, TOKEN

    def __init__(self, top):
        self.top, self.root = top, top / "repo"
        for path, text in FILES.items():
            (top / path).parent.mkdir(parents=True, exist_ok=True)
            (top / path).write_text(text)
        shutil.move(self.root / ".git", top / ".git")
        self.files = list(Snapshot.take(self.root, exclude=["internal/**"]).export())
        shutil.move(top / ".git", self.root / ".git")

    def open(self, mode):
        self.sandbox = Sandbox.open(self.root, mode, [self.top / "moot"])
        self.copy = self.fill("first")

    def fill(self, name):
        return self.sandbox.fill(self.top / "moot/copies" / name, self.files)

    def run(self, command, cancel=None, **limits):
        return self.sandbox.run(self.copy, command, Limits(**{"seconds": 20} | limits), cancel)

    def running(self):
        """Processes that have this world's path among their arguments."""
        found = []
        for file in Path("/proc").glob("[0-9]*/cmdline"):
            with suppress(OSError):
                found += [file.parent.name] if bytes(self.top) in file.read_bytes() else []
        return found


@contextmanager
def as_nobody(top, monkeypatch):
    # Root's own Python may be out of that user's reach, so what is imported late is imported now.
    Sandbox.open(top)
    monkeypatch.setattr(toolchains, "own_python", Path("/usr/bin/python3").resolve)
    for path in (top, *top.rglob("*")):
        os.lchown(path, NOBODY, NOBODY)
    groups = os.getgroups()
    os.setgroups([])
    os.setresgid(NOBODY, NOBODY, 0)
    os.setresuid(NOBODY, NOBODY, 0)
    try:
        yield
    finally:
        os.setresuid(0, 0, 0)
        os.setresgid(0, 0, 0)
        os.setgroups(groups)


@pytest.fixture
def unopened(monkeypatch):
    with tempfile.TemporaryDirectory(prefix="moot-test-") as folder:
        top = Path(folder).resolve()
        monkeypatch.setenv("HOME", str(top / "home"))
        monkeypatch.setenv("MOOT_HOME", str(top / "moot"))
        monkeypatch.setenv("DEPLOY_KEY", PRIVATE)
        monkeypatch.delenv("CARGO_HOME", raising=False)
        yield World(top)


USERS = ["root", "ordinary"] if sys.platform == "linux" and os.getuid() == 0 else ["own user"]
CONFINED = [pytest.param(user, marks=pytest.mark.sandbox) for user in USERS]


def opened(request, unopened, monkeypatch):
    if request.param == "ordinary":
        with as_nobody(unopened.top, monkeypatch):
            unopened.open("auto")
            yield unopened
    else:
        unopened.open("none" if request.param == "no sandbox" else "auto")
        yield unopened


world = pytest.fixture(opened, params=CONFINED, name="world")
any_world = pytest.fixture(opened, params=[*CONFINED, "no sandbox"], name="any_world")
