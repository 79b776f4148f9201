"""What a check prints from true bytes loses all that no seat may read."""

import marshal

import pytest

from moot.redact.private import MOST_AT_ONCE, Private
from moot.redact.redactor import Redactor

VALUE = "plum-Harbor-4417"


@pytest.mark.parametrize(
    ("path", "content"),
    [
        ("config.py", f'DB_PASSWORD = "{VALUE}"\n'),
        (".env.test", f"UPSTREAM={VALUE}\n"),
        ("local/settings.json", f'{{"upstream": "{VALUE}"}}'),
        ("local/value", f"{VALUE}\n"),
        ("__pycache__/old.pyc", b"\xa7\r\r\n\0\0\0\0" + marshal.dumps((VALUE, None, "X"))),
    ],
)
@pytest.mark.parametrize("printed", ["{}", "E  assert '{}' == ''", "b'\\n{}N)'"])
def test_a_bare_secret_is_masked_wherever_it_is_kept(make_repo, path, content, printed):
    root = make_repo({".gitignore": "local/\n__pycache__/\n", path: content})
    shown = Redactor(root).output(f"before\n{printed.format(VALUE)}\nafter")
    assert "Harbor" not in shown
    assert shown.split("\n")[::2] == ["before", "after"]


@pytest.mark.parametrize("path", ["config.py", ".env"])
def test_a_secret_that_only_the_history_holds_is_masked(make_repo, git, path):
    root = make_repo({path: f'DB_PASSWORD = "{VALUE}"\n', "a.py": "x = 1\n"})
    git(root, "rm", path)
    git(root, "commit", "-m", "Take it out")
    assert Redactor(root).output(f"got {VALUE}") == "got [MASKED]"


def test_a_key_that_no_file_holds_is_masked_by_its_look(make_repo):
    redactor = Redactor(make_repo({"a.py": "NONCE = 'Zk3Qx9vTb2Lw8RjH5cYd7N'\n"}))
    assert redactor.output("p7Gq2XvB9mKs4TzW6hJd8R") == "[MASKED]"
    assert redactor.output("Zk3Qx9vTb2Lw8RjH5cYd7N") == "Zk3Qx9vTb2Lw8RjH5cYd7N"


def test_an_excluded_line_is_withheld_unless_seats_can_read_it_elsewhere(make_repo):
    shared = "from decimal import Decimal"
    root = make_repo({"deal/x.py": f"{shared}\nbuyer = 'Initech of Ohio'\n", "a.py": shared})
    shown = Redactor(root, exclude=["deal/"]).output(f"+{shared}\n+buyer = 'Initech of Ohio'")
    assert shown == f"+{shared}\n+[…]"


def test_an_untracked_table_is_withheld_and_an_old_log_hides_no_result(make_repo):
    root = make_repo({"a.py": ""})
    (root / "people.csv").write_text("Ada Quill,Leeds\n")
    (root / "run.log").write_text("FAILED tests/test_a.py::test_one\n")
    printed = "Ada Quill,Leeds\nFAILED tests/test_a.py::test_one"
    assert Redactor(root).output(printed) == "[…]\nFAILED tests/test_a.py::test_one"
    assert Redactor(root, pinned=["people.csv"]).output(printed) == printed


@pytest.mark.parametrize("before", ["", "+", "PLAN.md:3:", "4f2a9c1 ", "x = 1  # "])
def test_a_printed_preference_is_sealed(before):
    shown = Redactor(None, options=["Redis", "Table"]).output(f"{before}I recommend Redis.")
    assert shown == f"{before}[…]"


def test_a_passage_that_the_run_sealed_is_sealed_when_wrapped():
    redactor = Redactor(None, sealed=["PLAN.md: my heart is set on the first of these"])
    assert redactor.output("my heart is set on\nthe first of these") == "[…]\n"


def test_an_ordinary_failure_stays_whole(make_repo):
    root = make_repo({".env.test": "DEBUG=true\nDB=postgres\n", "db.py": "import postgres\n"})
    printed = (
        "db.py:1: in <module>\n    import postgres\nE   assert 1200 == 1300\n1 failed in 0.02s"
    )
    assert Redactor(root, options=["Redis", "postgres"]).output(printed) == printed


def test_a_secret_in_a_submodule_is_masked(make_repo, git):
    root = make_repo({"a.py": ""})
    make_repo({"config.py": f'DB_PASSWORD = "{VALUE}"\n'}, name="repo/inner")
    git(root, "add", "inner")
    assert Redactor(root).output(VALUE) == "[MASKED]"


def test_a_large_projects_secret_is_learnt_when_output_holds_it():
    private = Private()
    private.add_readable("big.py", " " * (MOST_AT_ONCE + 1))
    private.add_readable("db.py", 'PASSWORD = "Tr4ctor-beam"\nCODEC = "h264main"\n')
    assert list(private.found("Tr4ctor-beam h264main")) == [(0, 12, "[MASKED]")]
