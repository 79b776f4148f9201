import pytest

from moot.errors import InputError
from moot.panel.tools import MAX_CHARACTERS, run_tool
from moot.redact import search
from moot.redact.exhibits import SeatSource, load_exhibits
from moot.redact.snapshot import Snapshot
from moot.redact.types import Exhibit


@pytest.fixture
def tool(snapshot_of):
    snapshot = snapshot_of(
        {
            "src/db.py": "import sqlite3\n\nTIMEOUT = 5\n",
            "src/app/[id]/page.ts": "const timeout = 1\n",
            "long.txt": "".join(f"row {n}\n" for n in range(1, 501)),
            "wide.js": ("x" * 5_000 + " needle " + "y" * 5_000 + "\n") * 60,
        }
    )
    return lambda name, **arguments: run_tool(snapshot, name, arguments)


def test_read_numbers_the_lines_and_takes_a_path_as_models_write_it(tool):
    expected = "src/db.py, lines 3-3 of 3\n3| TIMEOUT = 5"
    assert tool("read", path=".\\src\\db.py", start="3", end=99) == expected


def test_read_gives_all_of_a_range_that_it_is_asked_for(tool):
    assert tool("read", path="long.txt", start=10, end=450).endswith("450| row 450")


def test_grep_takes_a_folder_a_glob_or_a_name_that_looks_like_one(tool):
    python, script = "src/db.py:3| TIMEOUT = 5", "src/app/[id]/page.ts:1| const timeout = 1"
    assert tool("grep", pattern="(?i)timeout", within="src/") == f"{script}\n{python}"
    assert tool("grep", pattern="(?i)timeout", within="**/*.py") == python
    assert tool("grep", pattern="(?i)timeout", within="src/app/[id]") == script
    assert tool("grep", pattern=r"\ATIMEOUT") == python
    assert tool("grep", pattern="redis") == "No match in 4 files."


def test_list_puts_folders_first(tool):
    assert tool("list") == "src/ (2 files)\nlong.txt\nwide.js"


def test_output_is_bounded_and_says_how_to_get_the_rest(tool):
    assert tool("read", path="long.txt").endswith("read again with start=201.")
    assert "There are more matches" in tool("grep", pattern="row")
    read, found = tool("read", path="wide.js"), tool("grep", pattern="needle")
    assert "Long lines are cut" in read and "x needle y" in found
    assert max(len(read), len(found)) < MAX_CHARACTERS + 200


@pytest.mark.parametrize(
    ("name", "arguments", "advice"),
    [
        ("write", {}, "The tools are read, grep and list"),
        ("read", {}, "needs the argument path"),
        ("read", {"file": "a"}, "has no argument file"),
        ("read", {"path": ["a"]}, "must be a string"),
        ("read", {"path": "src/db.py", "start": "top"}, "must be a line number"),
        ("read", {"path": "src/db.py", "start": 9}, "has 3 lines"),
        ("read", {"path": "db.py"}, "Did you mean src/db.py?"),
        ("read", {"path": "src"}, "is a folder"),
        ("read", {"path": "a\0\ud800"}, "There is no"),
        ("list", {"path": "src/db.py"}, "is a file"),
        ("grep", {"pattern": "("}, "not valid"),
        ("grep", {"pattern": r"a\nb"}, "one at a time"),
        ("grep", {"pattern": "a", "within": "lib"}, "No file is under lib"),
    ],
)
def test_a_bad_call_is_told_what_to_do(tool, name, arguments, advice):
    assert advice in tool(name, **arguments)


def test_no_path_leaves_the_snapshot(make_repo, make_folder):
    outside = make_folder({"a.txt": "private"}, "outside")
    snapshot = Snapshot.take(make_repo({"a.txt": "private too", "src/b.py": "x"}))
    ways = ["../outside/a.txt", "src/../../outside/a.txt", "..\\outside\\a.txt", "/a.txt"]
    for path in [*ways, str(outside / "a.txt"), "~/a.txt", "C:\\a.txt"]:
        for name, key in (("read", "path"), ("list", "path"), ("grep", "within")):
            arguments = {key: path} | ({"pattern": "private"} if name == "grep" else {})
            assert "must be relative" in run_tool(snapshot, name, arguments)
        assert snapshot.text(path) is None
        assert snapshot.search("private", path).files == 0
    assert snapshot.text(".git/config") is None


@pytest.mark.parametrize(
    ("pattern", "within", "reason"),
    [
        (r"(a|aa)+$", "", "too slow"),
        (r"(.*)(.*)(.*)(.*)(.*)\1\2\3\4\5[bc]", "", "too slow"),
        (r"((a{1000}){1000}){1000}", "", "repeats are too large"),
        ("(" * 400 + "a" + ")" * 400, "", "not valid"),
        ("a" * 1_001, "", "characters"),
        ("a", "[z-a]", "runs backwards"),
    ],
    ids=range(6),
)
def test_a_catastrophic_search_ends_with_a_reason(
    snapshot_of, monkeypatch, pattern, within, reason
):
    monkeypatch.setattr(search, "SECONDS", 0.1)
    assert reason in snapshot_of({"a" * 200: "a" * 3_000 + "!\n"}).search(pattern, within).error


def test_exhibits_keep_their_words_and_get_distinct_names(make_folder):
    root = make_folder({"a/run.txt": "12 ms\r\n".encode("utf-16"), "b/run.txt": "We like B\n"})
    exhibits = load_exhibits([root / "a/run.txt", root / "b/run.txt", root / "a/run.txt"])
    assert [(e.path, e.text) for e in exhibits] == [
        ("exhibit:run.txt", "12 ms\n"),
        ("exhibit:run-2.txt", "We like B\n"),
    ]


def test_an_exhibit_that_cannot_be_shown_is_refused(make_folder):
    root = make_folder({"paper.pdf": "%PDF-1.7", ".env": "A=1", ".aws/config": "region"})
    (root / "notes.txt").symlink_to(make_folder({".env": "A=2"}, "other") / ".env")
    for name in ("paper.pdf", ".env", ".aws/config", "notes.txt"):
        with pytest.raises(InputError, match=r"not text|file of secrets"):
            load_exhibits([root / name])


@pytest.mark.parametrize(
    ("name", "cause"), [("big", "over the limit"), ("missing", "Cannot read"), (".", "Cannot read")]
)
def test_a_bad_exhibit_is_refused(make_folder, name, cause):
    with pytest.raises(InputError, match=cause):
        load_exhibits([make_folder({"big": "x" * 1_000_001}) / name])


def test_a_shelf_adds_exhibits_and_takes_away_what_is_withheld(snapshot_of):
    exhibits = [Exhibit(path=f"exhibit:{name}", text="word") for name in ("run.txt", "plan.md")]
    source = SeatSource(snapshot_of({"a.py": "word", "docs/b.md": "word"}), exhibits, ["*.md"])
    assert source.paths() == ["a.py", "exhibit:run.txt"]
    assert {hit.path for hit in source.search("word").hits} == {"a.py", "exhibit:run.txt"}
    assert source.text("docs/b.md") is source.text("exhibit:plan.md") is None
