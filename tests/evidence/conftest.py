import pytest

from moot.brief import Brief, Frozen, Option
from moot.evidence.snapshot import Snapshot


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
