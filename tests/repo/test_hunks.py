"""A patch applies whole, or is refused."""

import pytest

from tests.support.candidates import (
    LINES,
    contents,
    read,
    refusal,
    write,
)

NEW = "--- /dev/null\n+++ b/fee.py\n"
TOP = "--- a/top.txt\n+++ b/top.txt\n@@ -1 +1 @@\n-top\n+new\n"
UNSOUND = {
    "too few counted": NEW + "@@ -0,0 +1,2 @@\n+one\n+two\n+three\n",
    "too few, before another file": NEW + "@@ -0,0 +1 @@\n+one\n+two\n" + TOP,
    "too few, at a blank line": TOP + "\n+more\n",
    "cut short": NEW + "@@ -0,0 +1,3 @@\n+one\n",
    "no numbers": TOP + "@@ def fee():\n+more\n",
    "only in": "Only in b: new.py\n" + TOP,
    "binary": TOP + "Binary files a/logo and b/logo differ\n",
    "no context": "--- a/app/a.py\n+++ b/app/a.py\n@@ -5,0 +6 @@\n+new\n",
}


@pytest.mark.parametrize("how", UNSOUND)
def test_a_patch_that_git_would_misapply_is_refused(root, tmp_path, how):
    (patch := tmp_path / "my.patch").write_text(UNSOUND[how])
    assert "my.patch would not apply whole" in refusal(root, files=[patch])


def test_a_diff_with_no_context_applies_only_to_the_files_that_it_was_made_from(root, branch, save):
    after = LINES.replace("line 5\n", "line 5\nnew\n")
    patch = save("diff", "-U0", "main", branch("b", {"app/a.py": after}))
    assert contents(read(root, files=[patch])) == {"app/a.py": after}
    write(root, {"app/a.py": "first\n" + LINES})
    assert "has no context" in refusal(root, files=[patch])


@pytest.mark.parametrize("how", [["format-patch", "--stdout"], ["log", "-p", "--reverse"]])
def test_a_series_that_adds_and_then_deletes_a_file_leaves_none(root, branch, save, how):
    branch("b", {"top.txt": "new\n", "scratch.py": "1\n"})
    branch("b", lambda root: (root / "scratch.py").unlink(), start="b")
    assert contents(read(root, files=[save(*how, "main..b")])) == {"top.txt": "new\n"}


@pytest.mark.parametrize("more", ["", TOP])
def test_blank_context_that_was_lost_at_a_hunks_end_is_put_back(root, branch, save, more):
    branch("main", {"app/a.py": "one\ntwo\nthree\n\n\nfour\n"})
    after = "ONE\ntwo\nthree\n\n\nfour\n"
    edit = branch("b", {"app/a.py": after})
    patch = save("diff", "main", edit, change=lambda data: data.rstrip() + b"\n" + more.encode())
    assert contents(read(root, files=[patch]))["app/a.py"] == after


def test_a_file_with_no_last_newline_keeps_that(root, branch, save):
    branch("main", {"top.txt": "-- one"})
    patch = save("format-patch", "--stdout", "main.." + branch("b", {"top.txt": "++ two"}))
    assert contents(read(root, files=[patch])) == {"top.txt": "++ two"}
