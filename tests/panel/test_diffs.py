"""Candidates' diffs as seats are sent them."""

from moot.panel.diffs import shown_diffs, unified
from moot.redact.code_options import CodeOption, OptionTrees
from moot.repo.types import Change, File

BODY = "".join(f"    step_{n}(basket)\n" for n in range(30))


def option(name, **files):
    files = {path.replace("_py", ".py").replace("__", "/"): text for path, text in files.items()}
    return CodeOption(
        name=name,
        files=tuple(File(path, text.encode()) for path, text in files.items()),
        changes=tuple(Change(path=path, status="added", added=1) for path in files),
        diffs={
            path: f"=== {path}\n" + unified(path, None, text).split("\n", 2)[2]
            for path, text in files.items()
        },
    )


def shown(*options):
    return shown_diffs(options, OptionTrees(None, options).text, small=False)


def test_an_edit_that_is_the_same_or_nearly_so_is_shown_once():
    nearly = BODY.replace("step_7(", "skip_7(")
    diffs = shown(option("a", s__f_py=BODY), option("b", s__f_py=BODY), option("c", s__f_py=nearly))
    assert "step_20" in diffs["a"]
    assert diffs["b"] == "=== s/f.py: the same as in a"
    assert "+    skip_7(basket)" in diffs["c"]
    assert "step_20" not in diffs["c"]


def test_among_long_diffs_a_stray_script_is_only_listed():
    diff = shown(option("a", s__f_py=BODY, repro_py=BODY * 30))["a"]
    assert diff.startswith("=== s/f.py\n@@ line 1\n+    step_0")
    assert diff.endswith("not shown: repro.py (added, +1 -0)")


def test_lines_that_several_long_diffs_remove_are_shown_once():
    def rewrite(name):
        after = "".join(f"    {name}_{n}(basket)\n" for n in range(400))
        made = option(name, s__f_py=after)
        diff = "=== s/f.py\n" + unified("s/f.py", BODY, after).split("\n", 2)[2]
        return made.model_copy(update={"diffs": {"s/f.py": diff}})

    diffs = shown(rewrite("a"), rewrite("b"))
    assert "-    step_20(basket)" in diffs["a"]
    assert "-    step_0(basket)\n-[… 28 more lines, as above]\n-    step_29(basket)" in diffs["b"]
    assert "+    b_399(basket)" in diffs["b"]


def test_a_diff_past_its_share_is_cut_and_says_so():
    assert shown(option("a", s__f_py=BODY * 100))["a"].endswith("[cut short]")
