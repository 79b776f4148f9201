"""`moot adr check` as CI runs it, and `moot adr for`."""

import re
import shutil
import subprocess
from pathlib import Path

import pytest
from markdown_it import MarkdownIt

from moot.evidence.checks import Against, Quote, check
from moot.protocols.account import Point
from moot.records.check import check_records
from moot.records.stamp import Tested as Experiment
from moot.records.stamp import read_stamp, with_stamp
from moot.redact.snapshot import Snapshot
from tests.records.test_check import DB, RECORD, edit, stale
from tests.support.command import moot
from tests.support.records import write_record

OTHER = "# 1. Other\n\n* Status: accepted\n\nIt shapes `src/other.py`.\n"


@pytest.fixture
def root(make_repo, decide, git, monkeypatch):
    root = make_repo({"src/db.py": DB, "README.md": "A queue."})
    write_record(root, decide(title="Use SQLite for the job queue"))
    git(root, "add", "-A")
    git(root, "commit", "-qm", "Decide")
    monkeypatch.chdir(root)
    return root


@pytest.fixture
def resting_on(make_repo, decide):
    def make(path, text, quote, **others):
        root = make_repo({path: text, **others})
        made = check(Quote(path=path, quote=quote, premise=True), Against(Snapshot.take(root)))
        write_record(root, decide(reasons=(Point(text="So.", checks=(made,)),)))
        assert (check_records(root).premises, stale(root)) == (1, [])
        return root

    return make


@pytest.mark.parametrize(
    "now",
    [
        "workers = 4 * cpu_count()",
        "workers = 1  # was: workers = 4",
        "workers = 40",
        "workers = 4 if debug else 16",
        "workers = 1\n\ndef tiny():\n    workers = 4",
    ],
)
def test_a_line_that_still_holds_the_words_but_means_otherwise_is_stale(resting_on, now):
    root = resting_on("a.py", "x = 0\nworkers = 4\n", "workers = 4")
    edit(root, {"a.py": f"x = 0\n{now}\n", "old.py": "x = 0\nworkers = 4\n"})
    (premise,) = stale(root)
    assert [(hit.path, hit.line) for hit in premise.now] == [("a.py", 2)]


@pytest.mark.parametrize(("line", "now"), [("  error: unknown\n", [3]), ("", [])])
def test_now_is_the_changed_line_and_never_a_guess(resting_on, line, now):
    page = "interface A {{\n  data: Data | undefined\n{}}}\nlet e: Error | undefined\n".format
    root = resting_on("a.ts", page("  error: Error | undefined\n"), "error: Error | undefined")
    edit(root, {"a.ts": page(line)})
    (premise,) = stale(root)
    assert ([hit.line for hit in premise.now], premise.replaceable) == (now, bool(now))


@pytest.mark.parametrize(
    ("head", "changed"),
    [
        ("def g(x):\n  if (\n    a\n    and b\n  ):", False),
        ("def f():\n  if a or b:", True),
        ("def f():\n if a and b:\n  if c:", True),
    ],
)
def test_a_line_in_a_block_is_watched_with_its_conditions(resting_on, head, changed):
    root = resting_on("a.py", "def f():\n  if a and b:\n    drop(key)\n", "drop(key)")
    edit(root, {"a.py": f"{head}\n    drop(key)\n"})
    assert [premise.reason for premise in stale(root)] == ["its condition has changed"] * changed


def test_a_dependency_may_move_to_another_manifest(resting_on):
    root = resting_on("setup.py", 'needs = [\n  "h2>=3",\n]\n', '"h2>=3"')
    edit(root, {"setup.py": None, "pyproject.toml": 'dependencies = [\n  "h2>=3",\n]\n'})
    assert stale(root) == []


def test_a_sparse_checkout_is_checked_as_a_full_one(root, git):
    git(root, "sparse-checkout", "set", "docs")
    assert not (root / "src").exists()
    assert "2 premises in 1 record: 0 stale" in moot("adr", "check").out
    assert moot("adr", "reaffirm").code == 0
    assert git(root, "status", "--short") == ""


@pytest.mark.parametrize(
    ("files", "said"),
    [
        ({"docs/decisions/0001-a.md": OTHER, "docs/decisions/0002-b.md": OTHER}, "Stale"),
        ({"moot.toml": 'records = "docs/ard"'}, "no folder docs/ard"),
        ({RECORD: "\0\0\1"}, f"{RECORD} was not checked"),
    ],
)
def test_a_stale_record_cannot_be_lost_from_sight(root, files, said):
    edit(root, {"src/db.py": "WRITERS = 2\n"} | files)
    done = moot("adr", "check")
    assert (done.code, said in done.out) == (1, True)


def test_a_repository_that_git_refuses_fails(root):
    (root / ".git/config").write_text("[broken")
    done = moot("adr", "check")
    assert (done.code, "Git will not read this repository" in done.out) == (1, True)


def test_a_conflict_marker_fails_and_the_record_is_left_alone(root):
    text = (root / RECORD).read_text().replace(' "premises"', '<<<<<<< HEAD\n "premises"')
    edit(root, {RECORD: text})
    for command in ("check", "reaffirm"):
        done = moot("adr", command)
        assert (done.code, "conflict markers" in done.out) == (1, True)
    assert (root / RECORD).read_text() == text


def test_two_records_with_one_number_are_named(root):
    edit(root, {f"docs/adr/{name}.md": OTHER for name in ("001-a", "001-a.es", "001b-c")})
    assert moot("adr", "check").code == 0
    edit(root, {"docs/adr/001-b.md": OTHER})
    done = moot("adr", "check")
    assert (done.code, "001-b.md have the same number" in done.out) == (1, True)


def test_since_reports_only_what_this_change_made_stale(root, git):
    edit(root, {"src/db.py": "WRITERS = 2\n"})
    git(root, "commit", "-qam", "Two writers")
    done = moot("adr", "check", "--since", "HEAD")
    assert (done.code, "Left out 1" in done.out) == (0, True)
    edit(root, {"src/new.py": "import redis\n"})
    (record,) = moot("adr", "check", "--since", "HEAD", "--json").json["stale"]
    assert [premise["at"]["path"] for premise in record["premises"]] == ["src/new.py"]
    assert "fetch-depth" in moot("adr", "check", "--since", "origin/main").err


def test_annotations_are_one_line_each_and_escaped_as_the_runner_reads_them(root):
    edit(root, {"src/a,b.py": "\nimport redis  # 100%\n"})
    first, summary = moot("adr", "check", "--format", "github").out.splitlines()
    head = "::error file=src/a%2Cb.py,line=2,title=Stale decision%3A Use SQLite for the job queue::"
    assert first.startswith(head) and "100%25%0A" in first
    assert summary.startswith("Checked 2 premises")


def test_of_many_annotations_the_gravest_come_first_and_the_rest_are_counted(root, decide):
    for number in range(6):
        write_record(root, decide(title=f"Queue {number}", run=f"a{number}"))
    edit(root, {"src/db.py": "import redis\n", "docs/adr/009-z.md": "\0\0\1"})
    *errors, _ = moot("adr", "check", "--format", "github").out.splitlines()
    assert (len(errors), "was not checked" in errors[0]) == (10, True)
    assert len({re.search("title=.*?::", error)[0] for error in errors[1:8]}) == 7
    assert "And 6 more" in errors[-1]


def test_an_untracked_copy_does_not_hold_up_a_premise_until_it_is_added(root, git):
    edit(root, {"src/db.py": "import os\n", "src/db_old.py": DB})
    (premise,) = stale(root)
    assert "src/db_old.py, git add" in premise.reason
    git(root, "add", "src/db_old.py")
    assert stale(root) == []


@pytest.mark.parametrize(
    ("command", "code", "said"),
    [
        ("no-such-tool -q", 1, "could not run"),
        ("no-such-tool -q | tail -1", 1, "could not run"),
        ("python3 -m no_such_tool", 1, "No module named"),
        ("DB_PASSWORD=[MASKED] true", 1, "secret masked"),
        ("echo 1 failed", 0, "Left out 1"),
    ],
)
def test_an_experiment_that_cannot_run_is_never_left_out_as_old(root, git, command, code, said):
    text = (root / RECORD).read_text()
    premises = (Experiment(command=command, shows="3 passed"),)
    stamp = read_stamp(text, RECORD).model_copy(update={"premises": premises})
    edit(root, {RECORD: with_stamp(text, RECORD, stamp)})
    git(root, "commit", "-qam", "Rest on a test")
    done = moot("adr", "check", "--run", "--sandbox", "none", "--since", "HEAD")
    assert (done.code, said in done.out) == (code, True)


@pytest.mark.parametrize(("checks", "code"), [(["sh check.sh"], 0), ([], 1)])
def test_a_persons_check_reads_true_files_and_a_seats_experiment_does_not(root, git, checks, code):
    text = (root / RECORD).read_text()
    changes = {"premises": (Experiment(command="sh check.sh", shows="exit 0"),)}
    stamp = read_stamp(text, RECORD).model_copy(update=changes | {"rerun": {"checks": checks}})
    edit(root, {RECORD: with_stamp(text, RECORD, stamp), "check.sh": "grep -q Zq8 db.ini\n"})
    edit(root, {"db.ini": "password = Zq8vT3mXw91kLp\n"})
    git(root, "add", "-A")
    assert moot("adr", "check", "--run", "--sandbox", "none").code == code


def test_among_mdx_records_a_new_one_is_markdown(make_repo, decide):
    root = make_repo({"docs/adr/0001-other.mdx": OTHER})
    assert write_record(root, decide())[0].path.endswith("queue.md")


@pytest.mark.parametrize("top", [{}, {".adr-dir": "docs/adr\n"}])
def test_a_package_names_its_own_folder_of_records(root, top):
    edit(root, {"pkg/api/.adr-dir": "notes\n", "pkg/api/notes/0001-other.md": OTHER} | top)
    paths = {record["path"] for record in moot("adr", "list", "--json").json}
    assert paths == {RECORD, "pkg/api/notes/0001-other.md"}


def test_a_comment_keeps_code_as_code(root):
    edit(root, {"src/db.py": "WRITERS = '```<img src=x> @all'\n"})
    done = moot("adr", "check", "--format", "markdown")
    (block,) = (token for token in MarkdownIt().parse(done.out) if token.type == "fence")
    assert block.content == "- WRITERS = 1\n+ src/db.py:1: WRITERS = '```<img src=x> @all'\n"
    assert done.code == 1


def test_for_names_the_decisions_that_rest_on_a_path(root, monkeypatch):
    edit(root, {"docs/adr/0001-other.md": OTHER})
    monkeypatch.chdir(root / "src")
    assert "rests on src/db.py:3: WRITERS = 1" in moot("adr", "for", "db.py").out
    found = {r["title"]: r["reasons"] for r in moot("adr", "for", "other.py", "--json").json}
    assert found["Other"] == ["names src/other.py"]
    assert "no match for" in found["Use SQLite for the job queue"][0]
    assert "outside the repository" in moot("adr", "for", root.parent).err


@pytest.mark.skipif(not shutil.which("actionlint"), reason="actionlint is not installed")
def test_the_manuals_workflow_passes_actionlint():
    page = (Path(__file__).parents[2] / "docs/ci.md").read_text()
    (workflow,) = re.findall(r"^```yaml\n(name: .*?)^```$", page, re.M | re.S)
    done = subprocess.run(["actionlint", "-"], input=workflow, text=True, capture_output=True)
    assert (done.returncode, done.stdout) == (0, "")
