"""Sealed passages, and the files of a sandbox's copy."""

import json

import pytest

from moot.redact import files
from moot.redact.snapshot import Snapshot, SnapshotState

SECRET = "k3" + "Jx9Qw7Lm2"
PNG = b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR\0\0\0\x01" + bytes(range(256))
PLAN = f'password = "{SECRET}"\nPeak is 900. I recommend\nMongoDB. Disks are small.\n'


def exported(snapshot):
    restored = Snapshot(SnapshotState.model_validate_json(snapshot.state.model_dump_json()))
    return {path: (data, mode) for path, data, mode in restored.export()}


def sealing(snapshot, path, words):
    start = snapshot.text(path).index(words)
    return snapshot.without({path: [(start, start + len(words))]})


def test_a_sealed_passage_is_gone_from_every_way_of_reading(make_folder):
    root = make_folder({"PLAN.md": PLAN.replace("\n", "\r\n")})
    (root / "alias").symlink_to("PLAN.md")
    whole = Snapshot.take(root)
    sealed = sealing(sealing(whole, "PLAN.md", "I recommend\nMongoDB."), "PLAN.md", "small")
    left = 'password = "[MASKED]"\nPeak is 900. […]\n Disks are […].\n'
    assert sealed.text("PLAN.md") == sealed.text("alias") == left
    assert dict(sealed.unmasked(["PLAN.md"])) == {"PLAN.md": left}
    assert exported(sealed)["PLAN.md"][0] == left.replace("\n", "\r\n").encode()
    assert not sealed.search("Mongo").hits and whole.search("Mongo").hits
    assert sealed.changed() == []


@pytest.mark.parametrize("at", [None, "HEAD"])
def test_the_copy_has_what_code_needs_and_nothing_hidden(make_repo, git, at):
    large = "x = 1\n" * (files.MAX_FILE_BYTES // 6) + PLAN
    same = {"logo.png": PNG, "lib/a.txt": "é\r\nb\n".encode("cp1252"), "run.sh": b"true\n"}
    others = {"large.py": large, "wide.txt": PLAN.encode("utf-16"), ".env": "A", "gen/a.png": PNG}
    root = make_repo(same | others)
    (root / "run.sh").chmod(0o755)
    for name, target in {"lib/up": "../logo.png", "src": "lib", "env": ".env", "out": ".."}.items():
        (root / name).symlink_to(target)
    git(root, "add", "-A")
    git(root, "commit", "-qm", "Link")
    assert exported(Snapshot.take(root, at=at, exclude=["gen"])) == {
        **{path: (data, "100644") for path, data in same.items()},
        "run.sh": (b"true\n", "100755"),
        "large.py": (large.replace(SECRET, "[MASKED]").encode(), "100644"),
        "wide.txt": (PLAN.replace(SECRET, "[MASKED]").encode("utf-16"), "100644"),
        "lib/up": (b"../logo.png", "120000"),
        "src": (b"lib", "120000"),
    }


def test_a_notebook_is_read_without_its_pictures_and_copied_with_them(snapshot_of):
    pictures = {"image/png": "iVBO" * 8_000, "image/svg+xml": ["<svg>\n", "</svg>"]}
    source = [f"password = '{SECRET}'\n", 'say("I recommend")\n', "MongoDB\n", "plot()"]
    cell = {"cell_type": "code", "outputs": [{"data": pictures}], "source": source}
    saved = json.dumps({"cells": [cell]}, indent=1)
    snapshot = snapshot_of({"a.ipynb": saved})
    text = snapshot.text("a.ipynb")
    assert len(text) < 500 and text.count("\n") == saved.count("\n")
    sealed = snapshot.without({"a.ipynb": [(text.index("I rec"), text.index("DB"))]})
    left = ["password = '[MASKED]'\n", 'say("[…]', "[…]DB\n", "plot()"]
    assert json.loads(exported(sealed)["a.ipynb"][0]) == {"cells": [cell | {"source": left}]}


def test_it_is_known_which_new_files_would_be_hidden(snapshot_of):
    snapshot = snapshot_of({"a.py": "x"}, exclude=["gen"], hide=["brief.md"])
    paths = ["gen/b.py", "api/.env", "brief.md", "b.py"]
    assert [path for path in paths if not snapshot.hides(path)] == ["b.py"]
