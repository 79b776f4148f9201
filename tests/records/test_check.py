import json
import shutil

import pytest
import regex
from hypothesis import given
from hypothesis import strategies as st
from typer.testing import CliRunner

from moot.cli.adr import app
from moot.evidence.checks import CheckedEvidence, Quote
from moot.protocols.account import Point
from moot.records.changes import apply
from moot.records.check import check_records, plan_reaffirm
from moot.records.prefilter import Prefilter, words_needed
from moot.records.stamp import read_stamp
from moot.records.writer import plan_record, plan_status
from tests.support.records import write_record

DB = "import sqlite3\n\nWRITERS = 1\nconnect()\n"
RECORD = "docs/adr/use-sqlite-for-the-job-queue.md"


@pytest.fixture
def root(make_repo, decide):
    root = make_repo({"src/db.py": DB, "README.md": "A queue."})
    write_record(root, decide())
    return root


def edit(root, files):
    for path, text in files.items():
        (root / path).parent.mkdir(parents=True, exist_ok=True)
        (root / path).unlink() if text is None else (root / path).write_bytes(text.encode())


def stale(root):
    return [premise for record in check_records(root).stale for premise in record.premises]


def moot_adr(root, *arguments):
    return CliRunner().invoke(app, [*arguments, "--repo", str(root)], catch_exceptions=False)


@pytest.mark.parametrize(
    "files",
    [
        {"src/db.py": "\n" * 30 + DB},
        {"src/db.py": "if x:\r\n\tWRITERS=1\r\n"},
        {"src/db.py": None, "lib/store.py": DB},
        {"src/db.py": "", "src/limits.py": "WRITERS = 1"},
        {"docs/adr/0002-b.md": "import redis", "x.moot.json": "import redis"},
        {"plans/v2/decisions/q/brief.md": "import redis"},
        {"talks/q/brief.md": "import redis", "talks/q/debate.md": ""},
    ],
)
def test_harmless_changes_leave_a_record_fresh_even_without_git(root, files, git):
    edit(root, files)
    if files.get("src/db.py") == "":
        git(root, "add", "-A")
    checked = check_records(root)
    assert (checked.premises, checked.stale, checked.warnings) == (2, (), ())
    shutil.move(root / ".git", root.parent / "elsewhere")
    assert check_records(root) == checked


@pytest.mark.parametrize(
    ("files", "now"),
    [
        ({"src/db.py": DB.replace("1", "16")}, [("src/db.py", 3)]),
        ({"src/db.py": DB.replace("WRITERS", "# WRITERS")}, []),
        ({"src/db.py": None}, []),
        ({"src/db.py": "", "CHANGELOG.md": "Removed WRITERS = 1"}, []),
        ({"src/db.py": None, "plans/decisions/q/db.py": DB}, []),
        ({"src/new.py": "\nimport  redis\n"}, [("src/new.py", 2)]),
    ],
)
def test_a_lost_premise_is_stale_until_reaffirmed(root, files, now):
    edit(root, files)
    (premise,) = stale(root)
    assert [(hit.path, hit.line) for hit in premise.now] == now
    apply(root, plan_reaffirm(root)[0])
    assert stale(root) == []
    assert check_records(root).premises == 1 + bool(now)


def test_a_reaffirmed_premise_is_still_watched(root):
    edit(root, {"src/db.py": "WRITERS = 2\nimport redis"})
    apply(root, plan_reaffirm(root, RECORD)[0])
    edit(root, {"src/db.py": "WRITERS = 3\nimport redis", "src/more.py": "import redis"})
    assert [(p.then, len(p.now)) for p in stale(root)] == [("WRITERS = 2", 1), ("no match", 1)]


def test_a_look_alike_in_another_file_is_not_a_move(make_repo, decide):
    root = make_repo({"src/db.py": DB, "src/cache.py": "WRITERS = 1\n"})
    write_record(root, decide())
    edit(root, {"src/db.py": None, "src/store.py": DB})
    assert stale(root) == []
    edit(root, {"src/store.py": None})
    assert [premise.place for premise in stale(root)] == ["src/db.py:3"]


def test_only_verified_premises_in_the_code_are_kept(root, decide):
    def check(path, status="verified", premise=True):
        quote = Quote(path=path, quote="connect()", premise=premise)
        return CheckedEvidence(evidence=quote, status=status, path=path)

    checks = [check("brief"), check("exhibit:a"), check(RECORD), check("src/db.py")]
    checks += [check("a.py", status="failed"), check("b.py", premise=False)]
    record = plan_record(root, decide(run="2", reasons=(Point(text="", checks=checks),)))[0]
    assert [p.path for p in read_stamp(record.after, record.path).premises] == ["src/db.py"]


def test_files_that_the_run_did_not_see_trip_no_search(make_repo, decide):
    root = make_repo({"src/db.py": DB, "review.md": "A: import redis"})
    write_record(root, decide(unsearched=("/review.md",)))
    assert stale(root) == []


@pytest.mark.parametrize("status", ["superseded", "rejected", "deprecated"])
def test_a_record_that_no_longer_binds_is_skipped(root, status):
    apply(root, plan_status(root, RECORD, status))
    edit(root, {"src/db.py": None})
    checked = check_records(root)
    assert (checked.stale, checked.skipped) == ((), (RECORD,))


@pytest.mark.parametrize(("damage", "advice"), [('"format": 2', "Upgrade"), ("<<<<", "Restore")])
def test_a_comment_that_cannot_be_read_fails(root, damage, advice):
    edit(root, {RECORD: (root / RECORD).read_text("utf-8").replace('"format": 1', damage)})
    assert advice in check_records(root).problems[0].message


def test_the_commands_list_check_and_reaffirm(root):
    assert json.loads(moot_adr(root, "list", "--json").stdout) == [
        {
            "path": RECORD,
            "number": None,
            "title": "Use SQLite for the job queue",
            "status": "accepted",
            "options": ["Redis", "SQLite"],
            "chosen": 1,
        }
    ]
    assert "(chose SQLite)" in moot_adr(root, "list").stdout
    edit(root, {"src/db.py": DB.replace("1", "8\x1b[2J")})
    failed = moot_adr(root, "check")
    assert failed.exit_code == 1
    assert "then: WRITERS = 1\n    now:  src/db.py:3: WRITERS = 8\n" in failed.stdout
    assert f"moot reopen {RECORD}" in failed.stdout
    assert json.loads(moot_adr(root, "reaffirm", RECORD, "--json").stdout)["reaffirmed"]
    assert moot_adr(root, "check").exit_code == 0


PARTS = ["ab", "B", "c", "|", "?", "*", "+", "{0,2}", "(a|c)", "(?:b)", "[a|]", r"\s", r"\b", "."]
PARTS += [r"\x61", r"\(", "(?i)", "(?!ab)", " "]


@given(st.lists(st.sampled_from(PARTS), min_size=1, max_size=6).map("".join))
def test_the_sieve_never_drops_a_file_that_matches(pattern):
    letters = ["", *"abBc( "]
    texts = {a + b + c: a + b + c for a in letters for b in letters for c in letters}
    try:
        matching = set(filter(regex.compile(pattern).search, texts))
    except regex.error:
        return
    prefilter = Prefilter(texts)
    assert matching <= {
        path for words in words_needed(pattern) for path in prefilter.holding(words)
    }


def test_a_search_with_no_file_left_to_search_is_stale(root):
    edit(root, {"src/db.py": None, "README.md": None})
    assert "no file is there to search" in stale(root)[1].reason
