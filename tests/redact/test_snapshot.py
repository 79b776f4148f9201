import codecs
import os
import shutil

import pytest

from moot.errors import InputError, Stopped
from moot.redact import files
from moot.redact.exhibits import load_exhibits
from moot.redact.files import UNTRACKED
from moot.redact.snapshot import Snapshot, SnapshotState

PNG = b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR\0\0\0\x01" + bytes(range(256))
PROJECT = {
    ".gitignore": "*.log\nbuild/\n!keep.log\n",
    "app.py": "x = 1\n",
    "debug.log": "noise\n",
    "keep.log": "kept\n",
    "build/out.py": "made\n",
    "lib/.gitignore": "local.py\n",
    "lib/local.py": "mine\n",
    "lib/my módulo.py": "y = 2\n",
    "logo.png": PNG,
    ".env": "A=1\n",
}
VISIBLE = (".gitignore", "app.py", "keep.log", "lib/.gitignore", "lib/my módulo.py")


def restored(snapshot):
    """As another process has it: with no contents in memory."""
    return Snapshot(SnapshotState.model_validate_json(snapshot.state.model_dump_json()))


@pytest.mark.parametrize("kind", ["commit", "no commit", "no git", "at", "worktree"])
def test_every_kind_of_checkout_shows_the_same_files(kind, make_repo, make_folder, git, tmp_path):
    if kind == "no git":
        root = make_folder(PROJECT, "my project")
    else:
        root = make_repo(PROJECT, "my project", commit=kind != "no commit")
    if kind == "worktree":
        git(root, "worktree", "add", "-q", "--detach", str(tmp_path / "other tree"))
        root = tmp_path / "other tree"
    snapshot = Snapshot.take(root, at="HEAD" if kind == "at" else None)
    assert snapshot.paths() == VISIBLE
    assert restored(snapshot).text("lib/my módulo.py") == "y = 2\n"
    assert snapshot.state.unreadable.keys() == {"logo.png", ".env"}
    assert (snapshot.state.commit is None) == kind.startswith("no")


@pytest.mark.parametrize("at", [None, "HEAD"])
def test_a_subfolder_is_the_top_of_its_snapshot(make_repo, at):
    snapshot = Snapshot.take(make_repo(PROJECT) / "lib", at=at)
    assert snapshot.paths() == (".gitignore", "my módulo.py")
    assert snapshot.text("../app.py") is None


def test_a_folder_that_the_enclosing_repository_ignores_is_read_as_plain(make_repo):
    assert Snapshot.take(make_repo(PROJECT) / "build").paths() == ("out.py",)


def test_uncommitted_work_is_seen_unless_a_commit_is_named(make_repo):
    root = make_repo({"a.py": "old\n", "gone.py": "gone\n"})
    (root / "a.py").write_text("new\n")
    (root / "added.py").write_text("added\n")
    (root / "gone.py").unlink()
    now, then = Snapshot.take(root), restored(Snapshot.take(root, at="HEAD"))
    assert (now.paths(), now.text("a.py")) == (("a.py", "added.py"), "new\n")
    assert (then.paths(), then.text("a.py")) == (("a.py", "gone.py"), "old\n")
    assert then.changed() == []


@pytest.mark.parametrize("name", ["nope", "--all", "HEAD:a.py", "a\0b"])
def test_an_unknown_commit_is_refused(make_repo, name):
    with pytest.raises(InputError, match="There is no commit"):
        Snapshot.take(make_repo({"a.py": "x"}), at=name)


def test_a_commit_cannot_be_named_in_a_plain_folder(make_folder):
    with pytest.raises(InputError, match="Leave out --at"):
        Snapshot.take(make_folder({"a.py": "x"}), at="HEAD")


def test_a_missing_folder_is_refused(tmp_path):
    with pytest.raises(InputError, match="There is no folder"):
        Snapshot.take(tmp_path / "nowhere")


def test_installed_packages_are_hidden_without_any_ignore_file(snapshot_of):
    junk = {"node_modules/a/i.js": "x", "env/pyvenv.cfg": "x", "env/lib/a.py": "x"}
    assert snapshot_of({"a.py": "x", **junk}).paths() == ("a.py",)


def test_another_repository_inside_is_left_out(make_repo):
    root = make_repo({"a.py": "x"})
    make_repo({"b.py": "y"}, "repo/inner")
    snapshot = Snapshot.take(root)
    assert snapshot.paths() == ("a.py",)
    assert snapshot.state.unreadable == {"inner": "it is another repository"}


def test_excluded_and_hidden_files_and_links_to_them_are_gone(snapshot_of):
    index = "- [One](one.md)\n- [We lean to Redis](brief.md)\n- [Two](two.md)\n"
    snapshot = snapshot_of(
        {"docs/index.md": index, "docs/brief.md": "Redis", "gen/a.py": "x", "a.snap": "x"},
        exclude=["gen", "*.snap"],
        hide=["./docs/brief.md"],
    )
    assert snapshot.paths() == ("docs/index.md",)
    assert snapshot.text("docs/index.md") == "- [One](one.md)\n\n- [Two](two.md)\n"
    assert not snapshot.search("Redis").hits


@pytest.mark.parametrize("kind", ["git", "at", "plain"])
def test_a_link_shows_only_what_is_visible_anyway(kind, make_repo, make_folder, git):
    outside = make_folder({"private.txt": "private"}, "outside")
    contents = {"a.py": "x = 1\n", ".env": "private", ".gitignore": "*.log", "a.log": "private"}
    root = (make_folder if kind == "plain" else make_repo)(contents)
    links = {
        "alias.py": "a.py",
        "absolute": outside / "private.txt",
        "relative": "../outside/private.txt",
        "folder": outside,
        "settings": ".env",
        "ignored": "a.log",
        "loop": "loop",
    }
    for name, target in links.items():
        (root / name).symlink_to(target)
    if kind == "at":
        git(root, "add", "-A")
        git(root, "commit", "-qm", "Link")
    snapshot = restored(Snapshot.take(root, at="HEAD" if kind == "at" else None))
    assert snapshot.paths() == (".gitignore", "a.py", "alias.py")
    assert snapshot.text("alias.py") == "x = 1\n"
    assert not snapshot.search("private").hits


def test_a_tracked_folder_replaced_by_a_link_leads_nowhere(make_repo, make_folder):
    root = make_repo({"lib/a.py": "public"})
    before = restored(Snapshot.take(root))
    shutil.rmtree(root / "lib")
    (root / "lib").symlink_to(make_folder({"a.py": "private"}))
    assert Snapshot.take(root).paths() == ()
    assert before.text("lib/a.py") == "public"


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="needs named pipes")
def test_a_pipe_is_not_waited_on(make_folder):
    root = make_folder({"a.py": "x"})
    os.mkfifo(root / "pipe")
    os.mkfifo(root / ".gitignore")
    assert Snapshot.take(root).paths() == ("a.py",)


def test_a_file_changed_in_mid_run_is_read_as_it_was(make_repo):
    root = make_repo({"a.py": "old\n", "b.py": "b\n"})
    snapshot = Snapshot.take(root)
    (root / "a.py").write_text("new\n")
    (root / "b.py").unlink()
    (root / "c.py").write_text("new\n")
    for seen in (snapshot, restored(snapshot)):
        assert (seen.text("a.py"), seen.text("b.py"), seen.text("c.py")) == ("old\n", "b\n", None)
        assert not seen.search("new").hits
        assert seen.changed() == ["a.py", "b.py", "c.py"]


def test_a_change_that_git_cannot_undo_stops_the_run_until_it_is_put_back(make_folder):
    root = make_folder({"a.py": "old\n", "b.py": "b\n"})
    snapshot = restored(Snapshot.take(root))
    (root / "a.py").write_text("new\n")
    assert snapshot.text("b.py") == "b\n"
    with pytest.raises(Stopped, match=r"a\.py has changed since the run began"):
        snapshot.text("a.py")
    (root / "a.py").write_text("old\n")
    assert snapshot.text("a.py") == "old\n"


TEXT = "# “Café” costs 3 €\nlimit = 10\n"
SAVED = {
    "bom": TEXT.encode("utf-8-sig"),
    "utf-16": TEXT.encode("utf-16"),
    "utf-16 big-endian": codecs.BOM_UTF16_BE + TEXT.encode("utf-16-be"),
    "utf-16 with no mark": (TEXT + "# plain\n" * 40).encode("utf-16-le"),
    "windows-1252": TEXT.encode("cp1252"),
    "crlf": TEXT.replace("\n", "\r\n").encode(),
    "decomposed accents": TEXT.replace("é", "e\u0301").encode(),
    "colour codes": TEXT.replace("10", "\x1b[32m10\x1b[0m").encode(),
    "cr": TEXT.replace("\n", "\r").encode(),
}


@pytest.mark.parametrize("form", SAVED)
def test_a_file_reads_the_same_however_it_was_saved(make_folder, form):
    root = make_folder({"a.py": SAVED[form]})
    snapshot = Snapshot.take(root)
    assert load_exhibits([root / "a.py"])[0].text == snapshot.text("a.py")
    assert snapshot.text("a.py").startswith(TEXT)
    assert [hit.line for hit in snapshot.search("Café|= 10$").hits] == [1, 2]


@pytest.mark.parametrize("at", [None, "HEAD"])
def test_a_file_over_the_limit_is_named_and_not_read(make_repo, at):
    most = files.MAX_FILE_BYTES
    snapshot = Snapshot.take(make_repo({"fits": "x" * most, "big": "x" * (most + 1)}), at=at)
    assert snapshot.paths() == ("fits",)
    assert snapshot.state.unreadable == {"big": "it is over the limit of 1,000,000 bytes"}


@pytest.mark.parametrize(("limit", "unit"), [("MAX_FILES", "files"), ("MAX_BYTES", "bytes")])
def test_a_repository_over_a_limit_is_refused_unread(make_folder, monkeypatch, limit, unit):
    root = make_folder(dict.fromkeys("abc", "x"))
    monkeypatch.setattr(files, limit, 2)
    assert Snapshot.take(root, exclude=["c"]).paths() == ("a", "b")
    monkeypatch.setattr(files, "digest", None)
    with pytest.raises(InputError, match=f"limit of 2 {unit}. Give --repo a subfolder"):
        Snapshot.take(root)


def test_an_ignore_rule_with_many_wildcards_is_applied(snapshot_of):
    rules = "*a" * 15 + "*b\n[z-a]\nreport.[0-9]*.[0-9]*.[0-9]*.[0-9]*.json\n"
    names = ("a" * 200, "a" * 200 + "b", "report.1.2.3.4.json")
    snapshot = snapshot_of({".gitignore": rules, **dict.fromkeys(names, "x")})
    assert snapshot.paths() == (".gitignore", "a" * 200)


@pytest.mark.parametrize(
    ("encoding", "text"),
    [
        ("shift_jis", "# 設定を読み込む\nlimit = 10\n"),
        ("cp1251", "# Загрузка настроек\nlimit = 10\n"),
        ("cp1252", "price £5, naïve\n"),
        ("utf-32", "é\n"),
        ("utf-8", "# coding: latin-1\nname = 'é +AGE- ~{ab~}'\n"),
    ],
)
def test_older_encodings_are_read(snapshot_of, encoding, text):
    assert snapshot_of({"a.py": text.encode(encoding)}).text("a.py") == text


def test_a_name_with_an_unusual_space_is_visible(make_repo):
    names = ("a\u00a0b.py", "a\u200cb.py", "a\u3000b.py")
    assert Snapshot.take(make_repo(dict.fromkeys(names, "x"))).paths() == names


def test_a_search_names_what_it_could_not_read(make_repo):
    root = make_repo({"a.py": "x", "data/big.txt": "x" * 1_000_001, "logo.png": PNG, ".env": "A"})
    make_repo({"b.py": "y"}, "repo/inner")
    snapshot = restored(Snapshot.take(root))
    assert snapshot.search("y").unsearched == ("data/big.txt", "inner")
    assert snapshot.search("y", "inner/b.py").unsearched == ("inner",)
    assert snapshot.search("y", "a.py").unsearched == ()


@pytest.mark.parametrize(
    ("name", "data", "cause"),
    [("a.pdf", b"%PDF-1.4\n", "not text"), (".env", b"A=1", "secrets"), ("a.txt", b"\n", "empty")],
)
def test_an_exhibit_that_no_seat_could_read_is_refused(make_folder, name, data, cause):
    with pytest.raises(InputError, match=cause):
        load_exhibits([make_folder({name: data}) / name])


def test_untracked_files_are_seen_only_as_code_records_or_pins(make_repo, make_folder):
    root = make_repo({"tracked.csv": "a,b\n"})
    seen = {"new.py": "x", "run": "#!/bin/sh\n", "docs/adr/0002-b.md": "x", "db/02.sql": "DROP a;"}
    seen |= {"notes/pinned.md": "x\n", "a.txt": "x"}
    unseen = {"PLAN.md": "x", "all.sql": "INSERT INTO a VALUES (1);", "x/a.txt": "x", "a.db": PNG}
    make_folder(seen | unseen, root.name)
    snapshot = Snapshot.take(root, pinned=["notes/pinned.md:1", "a.txt"])
    assert (
        {*snapshot.paths()} == {file.path for file in snapshot.export()} == {"tracked.csv", *seen}
    )
    assert snapshot.left_out(UNTRACKED) == sorted(unseen)
    assert restored(snapshot).changed() == []
    (root / "later.md").write_text("x")
    assert restored(snapshot).changed() == ["later.md"]
