"""Records and indexes as teams really write them."""

import pytest
from markdown_it import MarkdownIt

from moot.brief import Option
from moot.protocols.account import Point
from moot.records.folder import load_records
from moot.records.precedents import standing
from moot.records.reader import parse_record
from moot.records.title import title_for
from moot.records.writer import plan_record
from tests.support.records import write_record

NEW = "use-sqlite-for-the-job-queue.md"
OPTIONS = "# T\n\n## Considered options\n\n* Run from cron\n* A Celery beat worker\n* Timers\n\n"


def record(title="T", status="Accepted"):
    return f"# {title}\n\n## Status\n\n{status}\n\n## Decision\n\nDo so.\n"


@pytest.mark.parametrize(
    ("text", "status"),
    [
        (record(status="Accepted (replaced the cron approach)"), "accepted"),
        (record(status="Accepted, supersedes the first draft"), "accepted"),
        (record(status="Accepted\n\nReplaced by ADR 7"), "superseded"),
        ("# T\n\n![](../badges/rejected.svg)\n", "rejected"),
        ("# T\n\n## Status\n\n![Status](img/status_accepted.png)\n", "accepted"),
        ("# T\n\n## Status\n\n[![Deprecated](../b/3.svg)](../README.md)\n", "deprecated"),
        ("# T\n\n* Status: ![status badge](./status-proposed.svg)\n", "proposed"),
        ('# T\n\n<img src="b/1.svg" alt="Accepted">\n', "accepted"),
        ("# T\n\n![How rejected jobs flow](img/rejected-jobs.png)\n", "unknown"),
        ("# T\n\n![](https://example.com/badge/status-rejected-red.svg)\n", "rejected"),
    ],
)
def test_a_status_is_told_from_a_remark(text, status):
    assert parse_record(text, "0001-a.md").status == status


def test_a_status_that_is_not_understood_is_passed_on_as_written():
    found = parse_record("# T\n\n## État\n\nRejeté\n\n## Decision\n\nNon.\n", "0001-a.md")
    assert standing(found) == 'its status reads "Rejeté"'


@pytest.mark.parametrize(
    "outcome",
    [
        "Option B, because it retries.",
        "We chose option 2.",
        "Chosen option: Celery, because it retries.",
        "Chosen option:\n\n* A Celery beat worker",
        "### A Celery beat worker\n\nIt retries, unlike cron.",
        "We will go with the second option.",
    ],
)
def test_an_outcome_names_its_option_in_many_ways(outcome):
    assert parse_record(f"{OPTIONS}## Decision\n\n{outcome}\n", "a.md").chosen == 1


def test_a_title_loses_its_number():
    assert parse_record("# 0001 -- Run jobs from cron\n", "a.md").title == "Run jobs from cron"


def test_the_newer_record_alone_may_say_that_it_supersedes(make_repo):
    newer = record(status="Accepted\n\nSupersedes [ADR 1](0001-a.md)")
    root = make_repo({"adr/0001-a.md": record(), "adr/0002-b.md": newer})
    assert [found.status for found in load_records(root)[0]] == ["superseded", "accepted"]


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ([".adr/0001-a.md"], f".adr/0002-{NEW}"),
        (["architecture-decision-record/01-a.md"], f"architecture-decision-record/02-{NEW}"),
        (["packages/api/docs/adr/0001-a.md"], f"packages/api/docs/adr/0002-{NEW}"),
        (["adr/0001-a.adoc", "adr/0002-b.adoc"], f"adr/0003-{NEW}"),
        ([f"adr/ADR-040{letter}-a.md" for letter in ("", "a", "b")], f"adr/ADR-041-{NEW}"),
    ],
)
def test_a_new_record_joins_the_others(make_repo, decide, old, new):
    root = make_repo(dict.fromkeys(old, record()))
    assert plan_record(root, decide())[0].path == new
    unread = [notice.message for notice in load_records(root)[1]]
    assert [old[0] in message for message in unread] == [True] * old[0].endswith(".adoc")


def test_a_file_name_carries_a_japanese_title(make_repo, decide):
    root = make_repo({"adr/0002-a.md": record()})
    assert plan_record(root, decide(title="キューを使う"))[0].path == "adr/0003-キューを使う.md"


def test_superseding_changes_only_the_cell_of_each_record(make_repo, decide):
    table = "# T\n\n| Date | Status | By |\n|-|-|-|\n| 2020-01-01 | {} | Ada |\n".format
    root = make_repo({"adr/1-a.md": table("Accepted"), "adr/2-b.md": table("Accepted")})
    write_record(root, decide(), supersedes=["1", "2"])
    by = f"Superseded by [3. Use SQLite for the job queue](3-{NEW})"
    assert {(root / f"adr/{name}.md").read_text() for name in ("1-a", "2-b")} == {table(by)}


@pytest.mark.parametrize(
    "index",
    [
        "1. [A](1-a.md)\n1. [B](2-b.md)\n<1. @\n>",
        "| ADR | Status |\n|-|-|\n| [A](1-a.md) | Accepted |\n| [B](2-b.md) | Rejected |\n"
        "<| @ | Accepted |\n>",
        "## Accepted\n\n* [A](1-a.md)\n<* @\n>\n## Rejected\n\n* [B](2-b.md)\n",
    ],
)
def test_an_index_gets_a_line_in_its_own_form_and_place(make_repo, decide, index):
    head, line, tail = index.replace(">", "<").split("<")
    records = {"adr/1-a.md": record("A"), "adr/2-b.md": record("B", "Rejected")}
    root = make_repo(records | {"adr/README.md": head + tail})
    line = line.replace("@", f"[Use SQLite for the job queue](3-{NEW})")
    assert plan_record(root, decide())[-1].after == head + line + tail


def test_a_quote_in_a_title_breaks_no_link_in_an_index(make_repo, decide):
    root = make_repo({"adr/1-a.md": record("Old"), "adr/README.md": '* [Old](1-a.md "Old")\n'})
    index = plan_record(root, decide(title='Say "no"'))[-1].after
    assert MarkdownIt().render(index).count("<a href") == 2


def test_a_models_address_is_no_link(tmp_path, decide):
    said = Point(text="See https://example.com/x or www.example.com.")
    text = plan_record(tmp_path, decide(reasons=(said,), options=(Option(name="SQLite"),)))[0].after
    assert "See `https://example.com/x` or `www.example.com`." in text


def test_a_record_links_to_those_that_its_reasons_name(make_repo, decide):
    root = make_repo({"adr/1-a.md": record("One host"), "adr/2-b.md": record("B")})
    text = plan_record(root, decide(reasons=(Point(text="ADR-1 allows one host."),)))[0].after
    assert "Depends on [1. One host](1-a.md)\n" in text


def test_a_long_question_and_answer_give_a_short_statement():
    question = "What should happen when a job is added while another with the same key is running?"
    answer = "Fail on conflict, and tell the caller which job holds the key and since what time"
    assert title_for(question, answer) == answer.removesuffix(" and since what time")
