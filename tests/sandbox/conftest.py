import os
import subprocess
import sys
import tempfile
from contextlib import contextmanager, nullcontext, suppress
from pathlib import Path

import pytest

from moot.evidence.workbench import Workbench
from moot.redact.snapshot import Snapshot
from moot.repo import git
from moot.repo.checkouts import read_checkout
from moot.repo.store import Store
from moot.repo.types import Candidate, Candidates, Tree
from moot.sandbox import toolchains
from moot.sandbox.sandbox import Sandbox
from moot.sandbox.seat_copies import SeatCopies
from moot.sandbox.true_copies import TrueCopies
from moot.sandbox.types import Limits

NOBODY = 65534
PRIVATE = "kept-from-commands"
TOKEN = "ghp_" + "a1B2c3D4e5F6g7H8i9J0k1L2m3N4o5P6q7R8"
FILES = {
    "repo/app.py": "print('the app')\n",
    "repo/config.py": f"TOKEN = '{TOKEN}'\n",
    "repo/.env": PRIVATE,
    "repo/internal/plan.txt": PRIVATE,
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

    def open(self, mode):
        self.sandbox = Sandbox.open(self.root, mode, [self.top / "moot"])
        snapshot = Snapshot.take(self.root, exclude=["internal/**"])
        self.copies = SeatCopies(self.sandbox, snapshot, self.top / "moot/base", ())
        self.copy = self.fill("first")

    def fill(self, name, *files):
        copy = self.copies.at(self.top / "moot/copies" / name, None)
        self.copies.fill(copy, files, lambda path: False)
        return copy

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


class Project:
    """A git repository, and the true copies of its trees."""

    def __init__(self, top, mode):
        self.top, self.root, self.mode, self.copies = top, top / "shop", mode, None
        self.write({"../home/.cargo/registry/src/index/crate/lib.rs": "original"})
        self.by_hand("git init -q -b main shop", top)

    def by_hand(self, command, folder=None):
        who = {f"GIT_{a}_{b}": "sam" for a in ("AUTHOR", "COMMITTER") for b in ("NAME", "EMAIL")}
        folder, variables = folder or self.root, os.environ | who
        subprocess.run(command, shell=True, cwd=folder, env=variables, check=True)

    def write(self, files):
        for path, text in files.items():
            file = Path(os.path.normpath(self.root / path))
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_text(text)

    def commit(self, files):
        self.write(files)
        self.by_hand("git add -A && git commit -qm files")

    def state(self):
        files = (p for top in (self.root, self.top / "home") for p in top.rglob("*") if p.is_file())
        return {path: (path.read_bytes(), path.stat().st_mode) for path in files}

    def open(self, *worktrees, prefix="", **choices):
        self.store, trees = Store.temporary(self.root, prefix), []
        for top in (self.root, *(worktree.resolve() for worktree in worktrees)):
            found = read_checkout(self.store.objects, top)
            trees.append(Tree(id=found.tree, checkout=str(top), untracked=found.untracked))
        self.base, self.last = trees[0], trees[-1]
        options = [Candidate(name="a", typed="a", tree=tree, changes=()) for tree in trees[1:]]
        every = Candidates(base=self.base, commit=git.commit_of(self.root, "HEAD"), options=options)
        self.copies = TrueCopies(self.store, every, self.top / "moot/copies", self.mode, **choices)
        return self.copies

    def tree(self, *files):
        self.open()
        return self.base.model_copy(update={"id": self.store.with_files(self.base.id, files)})

    def bench(self, *options, checkouts=None):
        snapshot = Snapshot.take(self.root, pinned=())
        return Workbench(snapshot, options, self.top / "moot/scratch", self.mode, checkouts)

    def run(self, command, tree=None):
        with (self.copies or self.open()).of(tree or self.base) as copy:
            return copy.run(command, Limits(seconds=20)).text


@pytest.fixture(
    params=[CONFINED[-1], pytest.param("no overlays", marks=pytest.mark.sandbox), "none"]
)
def project(request, unopened, monkeypatch):
    if request.param == "no overlays":
        monkeypatch.setattr(Sandbox, "can_layer", lambda *_: False)
    monkeypatch.setenv("PATH", "/usr/bin:/bin")
    monkeypatch.delenv("VIRTUAL_ENV", raising=False)
    with as_nobody(unopened.top, monkeypatch) if request.param == "ordinary" else nullcontext():
        yield Project(unopened.top, "none" if request.param == "none" else "auto")
