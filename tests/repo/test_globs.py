import random

import pytest

from moot.errors import InputError
from moot.redact.snapshot import Snapshot
from moot.repo.globs import LAYER, matcher

PATHS = ("app/[id]/p.tsx", "src/a/x.py", "src/b/y.py", "src/mocks/m.py", "theme/t.css", "x,y.txt")


@pytest.mark.parametrize(
    ("glob", "hidden"),
    [
        ("**/{mocks,theme}/**", {"src/mocks/m.py", "theme/t.css"}),
        ("src/a, src/b", {"src/a/x.py", "src/b/y.py"}),
        ("*.{css,tsx},src/a", {"theme/t.css", "app/[id]/p.tsx", "src/a/x.py"}),
        ("ROOT/src/a", {"src/a/x.py"}),
        ("ROOT/src/*/y.py, ROOT/theme/", {"src/b/y.py", "theme/t.css"}),
        ("src\\a", {"src/a/x.py"}),
        ("app/[id]/*.tsx", {"app/[id]/p.tsx"}),
        ("x,y.txt", {"x,y.txt"}),
    ],
)
def test_an_exclude_works_as_people_type_it(make_folder, glob, hidden):
    root = make_folder(dict.fromkeys(PATHS, "x"))
    typed = [glob.replace("ROOT", str(root))]
    snapshot = Snapshot.take(root, exclude=typed)
    assert {*PATHS} - {*snapshot.paths()} == hidden
    assert snapshot.notices(typed) == []


def test_an_exclude_that_hides_nothing_is_named(snapshot_of):
    typed = ["src/a, scr/b", "*a" * 15 + "*b"]
    (notice,) = snapshot_of(dict.fromkeys((*PATHS, "a" * 200), "x"), exclude=typed).notices(typed)
    assert notice.message.startswith(f"--exclude scr/b and {typed[1]} matches no file")


@pytest.mark.parametrize("glob", ["[z-a].py", "a" * 1_001, "{a,b}" * 20])
def test_a_bad_exclude_is_refused(snapshot_of, glob):
    with pytest.raises(InputError, match="An --exclude pattern is not valid"):
        snapshot_of({"a.py": "x"}, exclude=[glob])


def test_a_layer_reopens_only_what_it_excluded():
    under = matcher(("a.py", LAYER, "*.py", "!a.py", "!b.py", LAYER, "d/", "!d/e.txt", "f,!c.py"))
    assert [*filter(under, ["a.py", "b.py", "c.py", "d/e.txt", "d/f"])] == ["a.py", "c.py", "d/f"]


def test_a_plain_folder_ignores_what_git_would(make_folder, make_repo):
    chance = random.Random(1)
    pieces = ["a", "b", "*", "*", "?", "/", "/", "/**/", "[ab]", "[!a]", ".x"]
    names = ["a", "b", "ab", "ba", "aab"]
    paths = [f"{a}/{b}{c}.x" for a in names for b in ("", "a/", "b/ab/") for c in names[:3]]
    files = {}
    for case in range(40):
        rules = ("".join(chance.choices(pieces, k=chance.randint(1, 4))) for _ in range(3))
        lines = [chance.choice(["", "", "!"]) + rule for rule in rules if "//" not in rule]
        files |= {f"{case}/{path}": "x" for path in chance.sample(paths, 12)}
        files[f"{case}/.gitignore"] = "\n".join(lines)
    by_git = Snapshot.take(make_repo(files, commit=False)).paths()
    assert Snapshot.take(make_folder(files)).paths() == by_git
    assert 0 < len(by_git) < len(files)
