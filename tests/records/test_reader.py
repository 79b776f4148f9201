import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from moot.errors import InputError
from moot.records.folder import load_records
from moot.records.outline import outline
from moot.records.reader import parse_record


def test_real_records_are_read_as_labelled(shared_data):
    folder = shared_data / "adr"
    labels = [json.loads(line) for line in (folder / "expected.jsonl").read_text().splitlines()]
    read = {
        (repo, r.path): [r.number, r.title, r.status, len(r.options) or None, r.chosen]
        for repo in {label["repo"] for label in labels}
        for r in load_records(folder / repo)[0]
    }
    fields = ("number", "title", "status", "option_count", "chosen")
    expected = {(row["repo"], row["path"]): [row[f] for f in fields] for row in labels}
    assert read.keys() == expected.keys()
    assert sum(read[key] == expected[key] for key in expected) >= 0.95 * len(expected)


@pytest.mark.parametrize(
    ("text", "status"),
    [
        ("---\nStatus: 'Accepted'\n---\n# T", "accepted"),
        ("---\ntitle: a: b\nstatus: draft\n---\n# T", "proposed"),
        ("# T\n\n- **Status:** REJECTED", "rejected"),
        ("# T\n\nDate: 2020-01-01\n**Status**: ✅ Approved", "accepted"),
        ("# T\n\n## Status: Deprecated", "deprecated"),
        ("# T\n\n## Status\n\nAccepted\n\nSuperceded by [2](2.md)", "superseded"),
        ("# T\n\n## Status\n\nAccepted\n\nSupersedes [2. Rejected jobs](2.md)", "accepted"),
        ("# T\n\n## Status\n\n~~Rejected~~ Accepted", "accepted"),
        ("# T\n\n## Status\n\nProposed\n\nImplemented by #4", "proposed"),
        ("# T\n\n## Status\n\nPartly superseded", "accepted"),
        ("# T\n\n## Status\n\nNot accepted", "rejected"),
        ("# T\n\n| | |\n|-|-|\n| Status | Draft |", "proposed"),
        ("# T\n\n| Status | Date |\n|-|-|\n| Accepted | 2020-01-01 |", "accepted"),
        ("# T\n\n## Estado\n\nAceptada", "accepted"),
        ("# T\n\n```\nstatus: accepted\n```", "unknown"),
        ("# T\n\n## Options\n\n* Status: accepted\n\n### Status\n\nRejected", "unknown"),
    ],
)
def test_status_is_read_in_any_spelling_but_not_from_an_example(text, status):
    assert parse_record(text, "0001-t.md").status == status


@pytest.mark.parametrize(
    ("outcome", "chosen"),
    [
        ('Chosen option: "C#", because', 1),
        ("Chosen option: “c++”, because C# is too slow", 0),
        ("Chosen option: **Option 3**.", 2),
        ("We will use plain Rust since it is safe.", 2),
        ('Chosen option: a mix of "C++" and "C#"', None),
        ("Chosen option: Go", None),
    ],
)
def test_the_chosen_option_is_found_or_left_open(outcome, chosen):
    text = f"# T\n## Options\n* C++\n* C#\n* Plain Rust\n## Decision\n{outcome}"
    assert parse_record(text, "t.md").chosen == chosen


def test_an_options_description_leaves_out_its_pros_and_cons():
    text = (
        "# ADR-012: T\n## Considered Options\n* Option 1: [Redis](r)\n* **SQLite**: a file\n"
        "  * Good, because small\n## Pros and Cons\n### Redis\nA server.\n* Bad, because big"
    )
    record = parse_record(text, "t.md")
    assert (record.number, record.title) == (12, "T")
    assert [(o.name, o.description) for o in record.options] == [
        ("Redis", "A server."),
        ("SQLite", "a file"),
    ]


def test_restructuredtext_has_the_same_outline_and_includes_nothing(tmp_path):
    (tmp_path / "other.rst").write_text("Leaked\n------\n")
    text = "=====\nTitle\n=====\n\n:Status: draft\n\nList\n----\n\n- one\n\n  - two\n\n"
    text += f".. include:: {tmp_path / 'other.rst'}\n"
    _, title, inner = outline(text, ".rst").root.walk()
    assert (title.title, title.start, inner.title, inner.start) == ("Title", 1, "List", 7)
    assert [(item.text, item.children[0].text) for item in inner.items] == [("one", "two")]
    assert parse_record(text, "t.rst").status == "proposed"


PIECES = ["# ", "## ", "Status", "Options", "Decision", "Chosen option: ", "accepted", ": ", "\n"]
PIECES += ["\n\n", "* ", "  ", "---\n", "=====\n", "```", "|", '"', "[a](b)", ".. ", "\x0c", "é"]


@given(st.lists(st.sampled_from(PIECES), max_size=60).map("".join), st.sampled_from(["md", "rst"]))
def test_any_text_is_read_alike_with_a_mark_and_crlf_or_refused(text, suffix):
    try:
        record = parse_record(text, f"t.{suffix}")
    except InputError:
        return
    assert record.chosen is None or record.chosen < len(record.options)
    assert parse_record("\ufeff" + text.replace("\n", "\r\n"), f"t.{suffix}") == record


@pytest.mark.parametrize(
    ("outcome", "chosen"),
    [
        ("Chosen Option `(2)`. Problems with `(1)` are above.", 1),
        ("Selected option 2) as option 1) does not scale.", 1),
        ("Choose 2) as it does most of 1).", 1),
        ("We will opt for the second option. The first option is slow.", 1),
        ("1. Nothing is settled yet.", None),
    ],
)
def test_an_option_is_chosen_by_its_place(outcome, chosen):
    options = "### Files\n\n### Pros:\n\n### Tables\n\n### Cons:\n"
    record = parse_record(f"# T\n\n## Options\n\n{options}\n## Decision\n\n{outcome}\n", "a.md")
    assert (len(record.options), record.chosen) == (2, chosen)


def test_a_misspelt_choice_is_not_given_to_the_shorter_of_two_names_that_share_its_words():
    text = (
        "# T\n\n## Considered Options\n\n"
        "* Keep the current queue, and tune its workers, batches, timeouts and retries\n"
        "* Keep jobs out of any queue\n\n"
        '## Decision Outcome\n\nChosen option: "Keep the curent queue", because it works.\n'
    )
    assert parse_record(text, "0001-t.md").chosen is None
