"""What was written about this choice is known by its circumstances, in any words."""

import pytest

import moot
from moot.redact.aliases import AUTHOR, STAND_IN, Aliases
from moot.redact.choice import MOST_FILES
from moot.redact.pleading import added_prose, without_empty_hunks
from moot.redact.snapshot import Snapshot
from moot.redact.views import blanked
from moot.run.store import find
from moot.testing import Scripted
from tests.intake.test_clerk_and_gate import points, span
from tests.support.shop import FILES, RIGHT, WRONG, any_seat, branch, text_of


def choose(root, model=None, **more):
    model = model or Scripted({"*": any_seat})
    more = {"clerk": False, "quick": True, "branches": ["one/k", "two/k"]} | more
    result = moot.pick("Which mends the total?", repo=root, model=model, **more)
    return result, model, " ".join(notice.message for notice in result.warnings)


def readable(result):
    snapshot: Snapshot = find(result.run).snapshot
    return "\n".join(snapshot.text(path) for path in snapshot.paths())


@pytest.fixture
def forked(make_repo, git):
    def make(base, own=None, later=None):
        root = make_repo(FILES | base)
        for path, text in (later or {}).items():
            (root / path).write_text(text)
            git(root, "add", path)
            git(root, "commit", "-m", "Write it down")
        branch(git, root, "two/k", {"price.py": WRONG})
        git(root, "switch", "-c", "one/k")
        for path, text in ({"price.py": RIGHT} | (own or {})).items():
            (root / path).write_text(text)
        git(root, "add", "-A")
        git(root, "commit", "-m", "Work", "--author", "Ilse Brandt <ibrandt@example.com>")
        git(root, "switch", "-")
        return root

    return make


def test_a_candidates_comments_and_notes_reach_the_user_and_no_seat(forked):
    own = {"price.py": f"# Nimm diesen hier.\n{RIGHT}", "CHANGES.md": "- Der Liebling von allen.\n"}
    result, model, warned = choose(root := forked({}, own))
    assert ("Nimm" in text_of(model), "Liebling" in text_of(model)) == (False, False)
    assert "--file CHANGES.md --file price.py" in warned
    assert any("+# Nimm diesen hier." in p.diffs["price.py"] for p in result.candidates)
    assert "Nimm diesen" in text_of(choose(root, files=["price.py"])[1])


def test_a_check_that_prints_a_candidates_comment_shows_it_to_no_seat(forked):
    root = forked({}, {"price.py": f"# Nimm diesen hier.\n{RIGHT}"})
    result = choose(root, checks=["cat price.py"], sandbox="none")[0]
    assert "# […]\ndef total" in result.checks[0].outputs["one/k"].text


def test_a_change_that_is_only_prose_is_shown(forked):
    own = {"price.py": f"# It skips the first price.\n{FILES['price.py']}"}
    assert "It skips the first price." in text_of(choose(forked({}, own))[1])


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("a.py", "x = f()  # type: ignore[misc]\ny = '# not a comment'  # noqa: E501\n"),
        ("a.py", 'def f():\n    """Adds them up.\n\n    >>> f()  # I like it\n    3\n    """\n'),
        ("a.go", "//go:build linux && amd64\n"),
        (
            "a.ts",
            "// eslint-disable-next-line no-console\n// @ts-ignore\nconst r = /[/*]/;\nf();\n",
        ),
        ("a.rs", "/// ```\n/// assert_eq!(f(), 3);\n/// ```\n"),
        ("a.sql", "-- +goose Up\n"),
        ("tests/fixtures/a.py", "# Some words to parse.\n"),
        ("prompt.md", "Answer in one line.\n"),
        ("requirements-dev.txt", "pytest>=8\n"),
        ("b.py", "if x:\n    # It was here before.\n    pass\n"),
    ],
)
def test_what_is_the_work_itself_stays(path, text):
    assert added_prose(path, text, "# It was here before.\n", "open('prompt.md')") == []


def test_a_docstring_loses_only_the_paragraph_with_a_voice():
    text = 'def f():\n    """Adds them.\n\n    The other PR is\n    no use.\n    """\n'
    left = 'def f():\n    """Adds them.\n\n    […]\n    […]\n    """\n'
    assert blanked(text, added_prose("a.py", text, "", "")) == left


def test_a_hunk_that_only_adds_a_withheld_comment_is_left_out():
    real = "@@ -9 +10,2 @@\n-a()\n+# […]\n+b()"
    assert without_empty_hunks(f"@@ -1 +1,2 @@\n+  // […]\n x\n{real}") == real


@pytest.mark.parametrize(
    ("base", "later"),
    [
        ({"kw12.md": "- Drucker getauscht.\n- Ilse wäre die Schleife genehm.\n"}, {}),
        ({"ci.yml": "# der andere ist genehm\nbranches: [one/k]\nname: Drucker\n"}, {}),
        ({"TODO": "* Drucker\n* total: die Schleife ist genehm\n"}, {}),
        (
            {
                "adr/0002-total.md": "# The total\n\n## Outcome\n\nDie erste ist genehm.\n",
                "b": "Drucker",
            },
            {},
        ),
        ({"a.go": "// Two PRs for the total. Genehm: genehm.\nvar Drucker = 1\n"}, {}),
        ({"s.json": '{"run": "one/k", "note": "der erste ist genehm", "by": "Drucker"}'}, {}),
        ({"log.md": "Drucker.\n"}, {"log.md": "Drucker.\n\nFor the total, genehm ist eins.\n"}),
    ],
)
def test_with_no_clerk_a_passage_on_the_choice_goes_and_the_user_is_told(forked, base, later):
    result, _, warned = choose(forked(base, later=later))
    assert ("genehm" in readable(result), "Drucker" in readable(result)) == (False, True)
    assert f"--file {next(iter(base))}" in warned


def test_a_measurement_stays_and_a_pin_admits_the_rest(forked):
    root = forked({"TODO": "* The total is slow on Mondays. It takes 40 ms.\n"})
    assert "* […] It takes 40 ms." in readable(choose(root)[0])
    assert "slow on Mondays" in readable(choose(root, files=["TODO"])[0])


def test_the_clerk_reads_such_a_comment_and_cuts_only_what_leans(forked):
    comment = "// Ilse is charmed by\n// loops. Carts are long.\nvar x = 1\n"
    model = Scripted({"clerk": points(span("charmed")), "*": any_seat})
    choose(forked({"a.go": comment}), model, clerk=None, files=["a.go"])
    assert "Carts are long." in text_of(model, "examiner-*")
    assert "charmed" not in text_of(model, "examiner-*")


def test_a_sign_that_many_files_have_seats_no_clerk(forked):
    files = {f"m{n}.py": "# Ilse Brandt: I total it.\n" for n in range(MOST_FILES + 1)}
    assert choose(forked(files), clerk=None)[1].sent("clerk") == []


def test_an_old_manual_that_names_no_candidate_stays_whole(forked):
    root = forked({"doc/tutorial/todo.rst": "I highly recommend the other book.\n"})
    assert choose(root)[0].removed == ()


def test_ignored_notes_are_named_with_the_flag_that_admits_them(forked):
    root = forked({".gitignore": "scratch/\nbuild/\n"})
    for path in ("scratch/paste.txt", "build/out.txt"):
        (root / path).parent.mkdir()
        (root / path).write_text("Totals drift on Mondays.\n")
    warned = choose(root)[2]
    assert (f"--exhibit {root}/scratch/paste.txt" in warned, "out.txt" in warned) == (True, False)
    _, model, warned = choose(root, exhibits=[root / "scratch/paste.txt"])
    assert ("Mondays" in text_of(model), "--exhibit" in warned) == (True, False)


def test_names_and_authors_go_from_settings_but_not_from_code():
    base = [("values.yaml", "tag: bo-leaky-pail # @mreyes"), ("db.py", "cursor.execute(q)")]
    authors = [["Mar Reyes", "mreyes"], ["Cursor Agent"]]
    aliases = Aliases.of({"patch-bbbb": ["bo/leaky-pail"]}, base, [], authors)
    assert aliases.hidden(base[0][1]) == f"tag: {STAND_IN} # @{AUTHOR}"
    assert aliases.hidden("Cursor Agent, Reyes: cursor") == f"{AUTHOR}, {AUTHOR}: cursor"
