"""What released versions of moot stored, unpacked into a scratch home.

Each archive was written by its release, with scripted replies handed in through the relay, and is
never written again: a later format gets an archive of its own.

format-1.tar.gz (94da384) holds a project with three records, a finished and a half-finished run of
each protocol, a bundle and settings. format-1-candidates.tar.gz (583ad2c) holds the shop project
with its history, runs with branches, a patch, checks, experiments and a clerk, a bundle, two
records and the lists of earlier tries.
"""

import hashlib
import json
import shutil
import tarfile
from pathlib import Path
from types import SimpleNamespace

import pytest

from moot.files import home


def unpack(name, folder):
    with tarfile.open(Path(__file__).with_name(name)) as archive:
        archive.extractall(folder, filter="data")
    project = (folder / "project").resolve()
    for pattern in ("home/runs/*/run.json", "home/runs/*/snapshot.json", "trust.json"):
        for path in folder.glob(pattern):
            path.write_text(path.read_text().replace('"/project"', json.dumps(str(project))))
    shutil.copytree(folder / "home", home(), dirs_exist_ok=True)
    return SimpleNamespace(project=project, **json.loads((folder / "runs.json").read_text()))


@pytest.fixture
def released(tmp_path, git, monkeypatch):
    stored = unpack("format-1.tar.gz", tmp_path)
    stored.bundle = tmp_path / "pick.moot.json"
    (home() / "trust").mkdir()
    trust = home() / "trust" / f"{hashlib.sha256(bytes(stored.project)).hexdigest()}.json"
    shutil.copy(tmp_path / "trust.json", trust)
    git(stored.project, "init", "-q")
    git(stored.project, "add", "-A")
    git(stored.project, "commit", "-q", "-m", "Start")
    monkeypatch.chdir(stored.project)
    return stored


@pytest.fixture
def released_shop(tmp_path, monkeypatch):
    stored = unpack("format-1-candidates.tar.gz", tmp_path)
    stored.bundle = tmp_path / "candidates.moot.json"
    # A list of tries is named for its project's path and its options.
    for name, options in json.loads((tmp_path / "tries.json").read_text()).items():
        key = hashlib.sha256(json.dumps([str(stored.project), options]).encode()).hexdigest()
        (home() / "tries" / name).rename(home() / "tries" / f"{key[:24]}.jsonl")
    monkeypatch.chdir(stored.project)
    return stored
