import gc
import shutil

import pytest

from moot.repo.store import Store
from moot.repo.types import EXECUTABLE, LINK, Candidate, Candidates, File, Tree

LINES = "".join(f"line {n}\n" for n in range(30))
FILES = {"app/a.py": LINES, "app/old/b.py": "kept\n" * 9, "app/c": "c\n", "top.txt": "top\n"}
EDITS = [
    File("a.py", LINES.replace("line 20\n", "new\nnewer\n").encode(), EXECUTABLE),
    File("old/b.py", None),
    File("new é.py", b"kept\n" * 9),
    File("c", b"a.py", LINK),
    File("logo", b"\0\1"),
    File("../top.txt", b"outside\n"),
]


@pytest.fixture
def root(make_repo):
    return make_repo(FILES | {".gitattributes": "*.py text eol=crlf\n"})


@pytest.fixture
def trees(root):
    store = Store.temporary(root, "app/")
    base = store.of_checkout(root)
    return store, base, store.with_files(base, EDITS)


def test_changes_have_gits_counts_and_stay_within_the_project(trees):
    store, base, edited = trees
    assert [tuple(dict(change).values()) for change in store.changes(base, edited)] == [
        ("a.py", "modified", None, 2, 1),
        ("c", "modified", None, 1, 1),
        ("logo", "added", None, 0, 0),
        ("new é.py", "renamed", "old/b.py", 0, 0),
    ]
    assert store.paths(base) == ["a.py", "c", "old/b.py"]
    assert list(store.files(edited, [file.path for file in EDITS]).values()) == EDITS


def test_a_diff_has_each_files_hunks(trees):
    store, base, edited = trees
    diffs = store.diff(base, edited)
    assert diffs["a.py"].startswith("@@ -15,13 +15,14 @@")
    assert "\n-line 20\n+new\n+newer\n" in diffs["a.py"]
    assert diffs["c"].startswith("@@ -1 +0,0 @@\n-c\n@@ -0,0 +1 @@\n+a.py")
    assert (diffs["logo"], diffs["old/b.py"].count("-kept")) == ("", 9)


def test_a_copy_is_brought_to_a_tree_as_git_would_check_it_out(trees, root, tmp_path):
    store, base, edited = trees
    copy = shutil.copytree(root, tmp_path / "copy")
    store.check_out(edited, store.differing(base, edited), copy)
    assert (copy / "app/new é.py").read_bytes() == b"kept\r\n" * 9
    assert not (copy / "app/old").exists()
    assert store.of_checkout(copy) == edited


def test_nothing_is_written_or_deleted_through_a_link(trees, root, tmp_path):
    store, _, edited = trees
    (tmp_path / "copy").mkdir()
    (tmp_path / "copy/app").symlink_to(root / "app")
    store.check_out(edited, ["a.py", "old/b.py"], tmp_path / "copy")
    assert (root / "app/a.py").read_text() == LINES
    assert (root / "app/old/b.py").exists()


def test_a_saved_store_holds_the_changes_without_the_repository(trees, root, tmp_path):
    store, base, edited = trees
    base_tree, tree = (Tree(id=one, checkout=str(root)) for one in (base, edited))
    option = Candidate(name="a", typed="a", tree=tree, changes=())
    store.save(tmp_path / "saved", Candidates(base=base_tree, commit=None, options=(option,)))
    expected = store.changes(base, edited)
    shutil.rmtree(root)
    assert Store(tmp_path / "saved").changes(base, edited) == expected


def test_a_temporary_store_leaves_nothing_behind(root):
    folder = Store.temporary(root).objects.folder
    gc.collect()
    assert not folder.exists()
