"""A small project, and its candidates as they are read."""

import pytest

from moot.errors import InputError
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


def write(root, files):
    for path, text in files.items():
        (root / path).parent.mkdir(parents=True, exist_ok=True)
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


def changed(found):
    return {option.typed: option.paths for option in found.candidates.options}


def said(found):
    return " ".join(notice.message for notice in found.notices)


def state(root):
    return {path: path.read_bytes() for path in root.rglob("*") if path.is_file()}
