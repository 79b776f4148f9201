import hashlib
import shutil
import subprocess

import pytest

from moot.errors import InputError
from moot.repo import merging, patches
from moot.repo.candidates import Wanted, read_candidates

LINES = "".join(f"line {n}\n" for n in range(20))
EDITED = LINES.replace("line 9", "línea nueve")
FILES = {
    "app/a.py": LINES,
    "app/old.py": "kept as it is\n" * 9,
    "app/gone.py": "x\n",
    "app/run.sh": "true\n",
    "top.txt": "top\n",
    ".gitignore": "*.log\n",
}


@pytest.fixture
def root(make_repo, git):
    root = make_repo(FILES)
    git(root, "branch", "-M", "main")
    return root


@pytest.fixture
def branch(root, git):
    def make(name, work, start="main"):
        git(root, "checkout", "-q", "-B", name, start)
        work(root) if callable(work) else write(root, work)
        git(root, "add", "-A")
        git(root, "commit", "-q", "-m", f"Message of {name}")
        git(root, "checkout", "-q", "main")
        return name

    return make


@pytest.fixture
def save(root, tmp_path):
    def run(*arguments, change=lambda data: data, name="saved.patch"):
        data = subprocess.run(["git", *arguments], cwd=root, capture_output=True, check=True).stdout
        (tmp_path / name).write_bytes(change(data))
        return tmp_path / name

    return run


def write(root, files):
    for path, text in files.items():
        (root / path).write_bytes(text.encode())


def everything(root):
    write(root, {"app/a.py": EDITED, "app/new é.py": "new\n"})
    (root / "app/old.py").rename(root / "app/moved.py")
    (root / "app/gone.py").unlink()
    (root / "app/run.sh").chmod(0o755)
    (root / "app/logo.png").write_bytes(bytes(range(256)))
    (root / "app/link").symlink_to("a.py")


EVERYTHING = [
    ("a.py", EDITED.encode(), "100644"),
    ("gone.py", None, "100644"),
    ("link", b"a.py", "120000"),
    ("logo.png", bytes(range(256)), "100644"),
    ("moved.py", FILES["app/old.py"].encode(), "100644"),
    ("new é.py", b"new\n", "100644"),
    ("old.py", None, "100644"),
    ("run.sh", b"true\n", "100755"),
]


def read(root, branches=(), files=(), base=None, worktrees=False):
    names, paths = ([str(one) for one in given] for given in (branches, files))
    return read_candidates(root, Wanted(names, paths, worktrees, base))


def edits(found, typed=None):
    [option] = (o for o in found.candidates.options if typed in (None, o.typed))
    return list(found.store.files(option.tree.id, option.paths).values())


def contents(found, typed=None):
    return {file.path: file.data and file.data.decode() for file in edits(found, typed)}


def refusal(root, branches=(), files=(), base=None):
    with pytest.raises(InputError) as caught:
        read(root, branches, files, base)
    assert "\n" not in caught.value.message
    return caught.value.message


def test_a_branch_a_worktree_and_patches_of_one_change_are_one_option(
    root, branch, save, git, tmp_path
):
    branch("alice", everything)
    git(root, "worktree", "add", "-q", "--detach", str(tmp_path / "tree"))
    everything(tmp_path / "tree")
    write(tmp_path / "tree", {"app/ignored.log": "noise"})
    mail = save("format-patch", "--stdout", "main..alice", name="mail.patch")
    relative = save("diff", "--binary", "--relative=app", "main", "alice")
    found = read(root / "app", ["alice", tmp_path / "tree"], [mail, relative])
    [sources] = found.sources.values()
    assert found.candidates.commit == git(root, "rev-parse", "main")
    assert [s.typed for s in sources] == ["alice", str(tmp_path / "tree"), str(mail), str(relative)]
    assert edits(found) == EVERYTHING
    assert "count as one option" in found.notices[0].message


def test_names_and_typed_order_change_nothing(root, branch):
    for name, text in {"a": "one", "b": "two", "y": "two", "z": "one"}.items():
        branch(name, {"top.txt": text})
    first, second = (read(root, names).candidates.options for names in ("ab", "yz"))
    assert [(o.name, o.tree) for o in first] == [(o.name, o.tree) for o in second]
    assert len(first) == 2


SAVED = {
    "as made": lambda data: data,
    "crlf": lambda data: data.replace(b"\n", b"\r\n"),
    "bom": lambda data: b"\xef\xbb\xbf" + data,
    "powershell": lambda data: data.decode().replace("\n", "\r\n").encode("utf-16"),
    "no last newline": lambda data: data.rstrip(b"\n"),
    "cr": lambda data: data.replace(b"\n", b"\r"),
    "fenced": lambda data: b"Here it is:\n```diff\n" + data + b"```\n",
}


@pytest.mark.parametrize("how", SAVED)
def test_a_patch_applies_to_a_plain_folder_however_it_was_saved(root, branch, save, how):
    patch = save("diff", "--binary", "main", branch("b", everything), change=SAVED[how])
    expected = edits(read(root, ["b"]))
    shutil.rmtree(root / ".git")
    found = read(root, files=[patch])
    assert (found.candidates.commit, edits(found)) == (None, expected)


@pytest.mark.parametrize("flag", ["--no-prefix", "--color=always"])
def test_a_patch_applies_however_git_printed_it(root, branch, save, flag):
    patch = save("diff", flag, "main", branch("b", {"app/new.py": "new\n"}))
    assert contents(read(root, [], [patch])) == {"app/new.py": "new\n"}


@pytest.mark.parametrize("end", [None, b"\n", b"\r\n"])
def test_each_file_keeps_its_own_line_ends(root, branch, save, end):
    def work(root):
        (root / "dos.txt").unlink()
        write(root, after)

    branch("main", {"dos.txt": LINES.replace("\n", "\r\n")})
    after = {"app/a.py": EDITED, "win.txt": EDITED.replace("\n", "\r\n"), "top.txt": "new\n"}
    patch = save("diff", "main", branch("b", work))
    if end:
        patch.write_bytes(patch.read_bytes().replace(b"\r\n", b"\n").replace(b"\n", end))
    assert contents(read(root, [], [patch])) == after | {"dos.txt": None}


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
def test_a_patch_in_a_code_page_takes_the_encoding_of_its_file(root, branch, save, encoding):
    branch("main", {"app/a.py": EDITED})
    patch = save("diff", "main", branch("b", {"app/a.py": EDITED.replace("nueve", "décima")}))
    patch.write_bytes(patch.read_bytes().decode().encode("cp1252"))
    (root / "app/a.py").write_bytes(EDITED.encode(encoding))
    [edit] = edits(read(root, [], [patch]))
    assert edit.data == EDITED.replace("nueve", "décima").encode(encoding)


def test_a_series_of_commits_in_one_file_is_one_change(root, branch, save):
    branch("b", {"top.txt": "first\n", "new.txt": "1\n"})
    branch("b", {"top.txt": "second\n", "new.txt": "2\n"}, start="b")
    found = read(root, [], [save("format-patch", "--stdout", "main..b")])
    assert contents(found) == {"top.txt": "second\n", "new.txt": "2\n"}


def test_patches_alone_apply_to_uncommitted_work_and_with_a_base_do_not(root, branch, save):
    patch = save("diff", "main", branch("b", {"app/a.py": EDITED}))
    write(root, {"app/a.py": LINES + "unsaved\n"})
    assert contents(read(root, [], [patch])) == {"app/a.py": EDITED + "unsaved\n"}
    assert contents(read(root, [], [patch], "main")) == {"app/a.py": EDITED}


def test_a_branch_that_forked_before_the_base_is_merged_or_refused(root, branch):
    branch("early", {"app/a.py": EDITED})
    branch("clash", {"top.txt": "theirs\n"})
    branch("main", {"app/a.py": LINES + "later\n", "top.txt": "ours\n"})
    assert contents(read(root, ["early"], [], "main")) == {"app/a.py": EDITED + "later\n"}
    assert "conflicts with main in top.txt" in refusal(root, ["clash"], base="main")


def test_a_folder_that_shares_a_branchs_name_is_not_taken_for_it(root, branch, monkeypatch):
    monkeypatch.chdir(root)
    found = read(root, [branch("app", {"top.txt": "new\n"})])
    assert contents(found) == {"top.txt": "new\n"}


def test_a_sparse_clone_with_windows_line_ends_shows_only_its_work(root, git, tmp_path):
    clone = tmp_path / "clone"
    git(root, "clone", "-q", "-c", "core.autocrlf=true", ".", str(clone))
    git(clone, "sparse-checkout", "set", "--sparse-index", "nothing")
    write(clone, {"top.txt": "new\r\n", ".gitignore": "*.log\r\n"})
    assert contents(read(root, [str(clone)])) == {"top.txt": "new\n"}


def test_a_fetched_lfs_file_and_linked_dependencies_are_not_work(root, branch, git, tmp_path):
    name = hashlib.sha256(b"pixels").hexdigest()
    pointer = f"version https://git-lfs.github.com/spec/v1\noid sha256:{name}\nsize 6\n"
    branch(
        "main", {".gitattributes": "*.png filter=lfs\n", "same.png": pointer, "edited.png": pointer}
    )
    write(root, {"same.png": "pixels", "edited.png": "others", "empty.txt": "", "soon.txt": "1"})
    git(root, "add", "--intent-to-add", "soon.txt")
    git(root, "config", "filter.lfs.smudge", "false")
    (root / "node_modules").symlink_to(tmp_path)
    found = read(root, [str(root)])
    assert contents(found) == {"edited.png": "others", "empty.txt": b"", "soon.txt": "1"}


def test_the_repository_is_unchanged_and_none_of_its_programs_runs(
    root, branch, save, git, tmp_path
):
    def state():
        return {path: path.read_bytes() for path in root.rglob("*") if path.is_file()}

    branch("main", {".gitattributes": "* filter=f diff=f merge=f\n"})
    patch = save("diff", "main", branch("early", {"app/a.py": EDITED}))
    branch("main", {"app/a.py": LINES + "later\n"})
    write(root, {"top.txt": "unsaved\n", "new.txt": "new\n"})
    git(root, "update-index", "--split-index")
    hook = root / ".git/hooks/post-index-change"
    hook.write_text(f"#!/bin/sh\ntouch {tmp_path}/ran\n")
    hook.chmod(0o755)
    for key in ("filter.f.clean", "diff.f.textconv", "merge.f.driver", "core.fsmonitor"):
        git(root, "config", key, str(hook))
    before = state()
    assert len(read(root, [str(root), "early"], [patch], "main").candidates.options) == 2
    assert state() == before
    assert not (tmp_path / "ran").exists()


def test_bad_branches_get_one_line(root, branch, git, make_folder):
    branch("feature", {"top.txt": "new\n"})
    assert "Did you mean feature?" in refusal(root, ["featur"])
    assert "--base nowhere is no branch" in refusal(root, ["feature"], base="nowhere")
    assert "main does not differ" in refusal(root, ["main", "feature"])
    assert "feature does not differ" in refusal(root / "app", ["feature"])
    assert "need a git repository" in refusal(make_folder({}), ["feature"])
    orphan = git(root, "commit-tree", "-m", "Alone", "feature^{tree}")
    assert "no common base" in refusal(root, ["feature", orphan])
    assert "no common base" in refusal(root, [orphan], base="main")


def test_bad_patches_get_one_line(root, branch, save, tmp_path):
    branch("b", everything)
    assert "Cannot read the patch" in refusal(root, files=[tmp_path / "missing"])
    assert "holds no unified diff" in refusal(root, files=[save("diff", "--stat", "main", "b")])
    assert "git diff --binary" in refusal(root, files=[save("diff", "main", "b")])
    padded = save("diff", "main", "b", change=lambda data: data.replace(b"\n", b" \n"))
    assert "Spaces were added" in refusal(root, files=[padded])
    reverse = save("diff", "b", "main", "--", "app/a.py")
    assert "does not apply to the working tree (patch failed: app/a.py:7)" in refusal(
        root, files=[reverse]
    )


@pytest.mark.parametrize("source", [".env", "../outside.txt", "up/outside.txt"])
def test_a_patch_cannot_copy_a_secret_or_outside_file_into_view(root, tmp_path, source):
    write(root, {".env": "KEY=1\n", "../outside.txt": "private\n"})
    (root / "up").symlink_to(tmp_path)
    patch = tmp_path / "copy.patch"
    patch.write_text(f"diff --git a/{source} b/x\ncopy from {source}\ncopy to x\n")
    assert source in refusal(root, files=[patch])


@pytest.mark.parametrize(
    ("module", "limit"),
    [(merging, "MAX_EDITS"), (merging, "MAX_CHANGE_BYTES"), (patches, "MAX_PATCH_BYTES")],
)
def test_a_change_past_a_limit_is_refused(root, branch, save, monkeypatch, module, limit):
    patch = save("diff", "--binary", "main", branch("b", everything))
    monkeypatch.setattr(module, limit, 3)
    assert "over the limit of" in refusal(root, files=[patch])


def test_a_name_may_hold_an_unusual_space_but_no_line_break(root, branch):
    files = dict.fromkeys(("a\u00a0b.py", "a\u200cb.py", "a\u3000b.py"), "x\n")
    assert contents(read(root, [branch("spaced", files)])) == files
    assert "unusable name" in refusal(root, [branch("broken", {"a\nb.py": "x\n"})])
