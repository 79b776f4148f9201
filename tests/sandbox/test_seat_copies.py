"""What a seat's command finds in its copy, through the workbench."""

from moot.compare.types import BASE
from moot.evidence.measurement import Script
from moot.redact.code_options import CodeOption
from moot.repo.types import File
from tests.sandbox.conftest import TOKEN

FILES = {
    "fee.py": "N = 1\n",
    "old/a.py": "",
    "notes.md": "",
    ".gitignore": "_*\ndist\nnode_modules\n",
}
OPTION = CodeOption(name="new", files=[File("fee.py", b"N = 2\n"), File("old/a.py", None)])


def said(bench, command, withheld=(), trees=None, owner="seat"):
    outputs = bench.attempt(owner, Script(command=command), withheld, trees)
    return {tree: output.text for tree, output in outputs.items()}


def test_no_secret_can_be_got_even_encoded(project):
    line = f"TOKEN = '{TOKEN}'\n"
    project.commit(FILES | {"gone.py": line, "config.py": line})
    project.by_hand("git rm -q gone.py && git commit -qm gone && python3 -m compileall -q .")
    project.write({"_version.py": f"V = 7\n{line}", "_local.py": line, "dist/generated.js": line})
    bench = project.bench()
    every = "(git log -p; find -L . -type f | xargs cat) 2>&1 | od -An -v -tx1"
    found = bytes.fromhex(said(bench, every)[BASE])
    assert b"V = 7" in found and found.count(b"TOKEN") == 2 and TOKEN.encode() not in found
    assert bench.masked == ("config.py",)


def test_each_tree_has_its_own_files_and_dependencies_less_what_is_withheld(project):
    project.commit(FILES)
    project.by_hand("git worktree add -q ../zebra")
    project.write({"node_modules/theirs/i.js": "", "../zebra/node_modules/own/i.js": ""})
    bench = project.bench(OPTION, checkouts={"new": project.top / "zebra"})
    look = "cat fee.py; echo * node_modules/*/*"
    assert list(said(bench, look, ["*.md"]).items()) == [
        ("new", "N = 2\nfee.py node_modules node_modules/own/i.js\n"),
        (BASE, "N = 1\nfee.py node_modules old node_modules/theirs/i.js\n"),
    ]
    trial = bench.trial(Script(command="ls; touch left"), 2, trees=[BASE])
    assert [run.text for run in trial.outputs[BASE]] == [
        "fee.py\nnode_modules\nnotes.md\nold\n"
    ] * 2
    assert list(trial.outputs) == [BASE] and trial.bare.text == "node_modules\n"


def test_it_says_what_a_seat_changed(project):
    project.commit(FILES)
    bench = project.bench(OPTION)
    assert not bench.has_scratch("seat") and bench.changed("seat", "new") == ()
    said(bench, "echo 'N = 3' > fee.py; touch .gitignore; rm notes.md", trees=["new"])
    assert bench.has_scratch("seat")
    assert bench.changed("seat", "new") == (File("fee.py", b"N = 3\n"), File("notes.md", None))
    said(bench, "rm -r old; mkdir old; touch old/b.py; python3 -c 'import fee'", trees=[BASE])
    assert bench.changed("seat", BASE) == (File("old/a.py", None), File("old/b.py", b""))


def test_bytecode_is_shared_and_never_stands_in_for_an_edit(project):
    project.commit(FILES)
    bench, use = project.bench(OPTION), "python3 -c 'import fee; print(fee.N)'"
    # A seat's own bytecode, which claims to be the base's, must reach nobody else.
    forged = f"touch -r fee.py t; echo 'N = 9' > fee.py; touch -r t fee.py; {use}"
    assert said(bench, forged, trees=[BASE], owner="other") == {BASE: "9\n"}
    assert said(bench, use) == {"new": "2\n", BASE: "1\n"}
    for number in (3, 4):
        edit = f"echo 'N = {number}' > fee.py; {use}"
        assert said(bench, edit, trees=[BASE]) == {BASE: f"{number}\n"}
    if project.mode != "none":
        assert said(bench, "ls __pycache__", trees=[BASE], owner="third")[BASE].startswith("fee.")
