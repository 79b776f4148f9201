"""Pools of real patches: which are kept, how they are mended, and the draw."""

from bench.pools.__main__ import TRIED, draw
from bench.pools.data import Task
from bench.pools.folder import mended


def diff(line, path="sympy/a.py"):
    head = f"diff --git a/{path} b/{path}\n--- a/{path}\n+++ b/{path}\n"
    return f"{head}@@ -1,3 +1,3 @@\n-old\n+{line}\n \n \n"


def task(*patches):
    return Task("sympy", "base", "1.0", "problem", list(patches))


def test_patches_with_the_same_source_edits_count_once_and_not_at_all_if_their_labels_differ():
    with_test = diff("one") + diff("assert one", "sympy/core/tests/test_a.py")
    noisy = [(diff("two"), True), (diff("two") + diff("notes", "README"), False)]
    idle = (diff("notes", "README"), False)
    pool = task((diff("one"), True), (with_test, True), *noisy, idle, (diff("3"), False)).pool
    assert pool == {diff("one"): True, diff("3"): False}


def test_blank_context_that_was_stripped_is_put_back(make_repo):
    repo = make_repo({"sympy/a.py": "old\n\n\nrest\n"})
    assert mended(diff("new").rstrip(), repo) == diff("new")
    assert mended(diff("new", "sympy/absent.py"), repo) is None


def test_no_pool_is_in_two_parts_and_none_that_was_tried_is_scored():
    pool = task(*((diff(f"edit {n}"), n == 0) for n in range(6)))
    names = [*TRIED, *(f"sympy-{n}" for n in range(40))]
    parts = draw(dict.fromkeys(names, pool))
    assert parts == draw(dict.fromkeys(reversed(names), pool))
    assert sorted(name for part in parts.values() for name in part) == sorted(names)
    assert (len(parts["scored"]), len(parts["failing"])) == (20, 8)
    assert {*TRIED} <= {*parts["tuning"]}
