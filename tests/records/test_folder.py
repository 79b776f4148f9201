import subprocess
import sys

import pytest

from moot.brief import Brief, Frozen, Option
from moot.errors import InputError
from moot.records.folder import load_records
from moot.records.precedents import precedents
from moot.redact.snapshot import Snapshot


def record(title, status="accepted"):
    return f"# {title}\n\n* Status: {status}\n\n## Decision\n\nDo so.\n"


def titles(root, folder=None):
    return [found.title for found in load_records(root, folder)[0]]


@pytest.mark.parametrize(
    ("folder", "more"),
    [
        ("docs/architecture/decisions", {"src/decisions/rules.py": ""}),
        ("Docs/ADRs", {}),
        ("my notes", {".adr-dir": ".\\my notes\r\n", "docs/adr/0001-no.md": record("No")}),
        ("log", {".log4brains.yml": "project:\n  adrFolder: ./log # here\n"}),
    ],
)
def test_the_folder_is_found(make_repo, folder, more):
    assert titles(make_repo({f"{folder}/0001-a.md": record("A"), **more})) == ["A"]


def test_records_at_the_top_are_known_by_their_names(make_repo):
    assert titles(make_repo({"adr-001-a.md": record("A"), "README.md": record("No")})) == ["A"]
    assert titles(make_repo({"01-install.md": record("No")}, "guide")) == []


def test_templates_indexes_and_guides_are_not_records(make_repo):
    names = ["template", "0000-template", "adr-template", "README", "index", "0002-template-engine"]
    files = {f"adr/{name}.md": record(name) for name in names}
    assert titles(make_repo(files | {"adr/guide.md": "# How to"})) == ["template-engine"]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_any_encoding_loads_and_a_binary_file_is_a_warning(make_repo, encoding):
    text = record("Café “x”").replace("\n", "\r\n").encode(encoding)
    records, notices = load_records(make_repo({"adr/1-a.md": text, "adr/2-b.md": b"\0\0\0\1"}))
    assert [(found.title, found.status) for found in records] == [("Café “x”", "accepted")]
    assert ["adr/2-b.md" in notice.message for notice in notices] == [True]


def test_nothing_outside_the_repository_is_read(make_repo):
    other = make_repo({"1-a.md": record("Outside")}, name="other")
    root = make_repo({".adr-dir": "../other", "adr/2-b.md": record("Inside")})
    (root / "adr/1-a.md").symlink_to(other / "1-a.md")
    records, notices = load_records(root)
    assert [found.title for found in records] == ["Inside"]
    assert [notice.code for notice in notices] == ["records-folder", "unreadable-record"]
    with pytest.raises(InputError, match="not inside"):
        load_records(root, "../other")


def brief(*names):
    options = tuple(Option(name=name) for name in names)
    return Brief(question="Where do queued jobs live?", options=options, terms=Frozen())


def test_precedents_are_the_relevant_records_then_the_latest(make_repo):
    files = {f"adr/{n}-x.md": record(f"Colour {n}") for n in range(4, 12)}
    files["adr/1-a.md"] = record("Queue jobs in Redis", "rejected")
    files["adr/2-b.md"] = "# Use SQLite\n## Decision\nYes."
    files["adr/3-c.md"] = record("Hidden jobs")
    source = Snapshot.take(make_repo(files), hide=["adr/3-c.md"])
    found, notices = precedents(source, brief("Redis", "SQLite"))
    assert [(p.path, p.note) for p in found] == [
        ("adr/1-a.md", "rejected: off the table"),
        ("adr/2-b.md", "no status: presumed to bind"),
        *((f"adr/{n}-x.md", "accepted: binds") for n in (11, 10, 9)),
    ]
    assert "adr/2-b.md" in notices[0].message
    assert precedents(source, brief("SQLite", "Redis")) == (found, notices)


def test_a_repository_without_records_loads_no_parser(make_repo):
    program = (
        "import sys, pathlib\nfrom moot.brief import *\n"
        "from moot.redact.snapshot import Snapshot\n"
        "from moot.records.precedents import precedents\n"
        "brief = Brief(question='q', options=(), terms=Frozen())\n"
        "print(precedents(Snapshot.take(pathlib.Path()), brief),"
        " {'markdown_it', 'docutils', 'yaml'} & set(sys.modules))"
    )
    root = make_repo({"docs/a.md": "# A"})
    done = subprocess.run([sys.executable, "-c", program], cwd=root, capture_output=True, text=True)
    assert done.stdout.strip() == "((), ()) set()"
