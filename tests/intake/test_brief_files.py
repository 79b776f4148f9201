"""Briefs in TOML and Markdown, and decision records as briefs."""

import re

import pytest

import moot
from moot.errors import InputError
from moot.records.reader import parse_record
from moot.testing import Scripted

TOML = """\
question = "Where should sessions live?"
feature = "Login for the café. SSO comes next."
constraints = [ "No JVM", "Survive a restart"]
files = [ "src/app.py"]
leaning = "Postgres"

[options]
Redis = "in memory"
Postgres = "on disk"
"""
MARKDOWN = """\
# Where should sessions live?

## Feature

Login for the café. SSO comes next.

## Constraints

- No JVM
- Survive a restart

## Options

- Redis: in memory
- Postgres: on disk

## Files

- `src/app.py`

## Leaning

Postgres
"""
LABELS = """\
Question: Where should sessions live?
Feature: Login for the café. SSO comes next.
Constraints:
- No JVM
- Survive a restart
Options:
1. Redis: in memory
2. Postgres (recommended): on disk
Files: src/app.py
"""
RECORD = """\
# Keep sessions in Postgres

* Status: accepted

## Context and Problem Statement

Login for the café. Where should sessions live?

## Considered Options

* Redis
* Postgres

## Decision Outcome

Chosen option: "Postgres", because ZEBRA.

## Pros and Cons of the Options

### Redis

In memory.

* Bad, because ZEBRA.

### Postgres

On disk.

* Good, because ZEBRA.
"""
EXPECTED = {
    "question": "Where should sessions live?",
    "feature": "Login for the café. SSO comes next.",
    "constraints": ("No JVM", "Survive a restart"),
    "options": (
        {"name": "Redis", "description": "in memory"},
        {"name": "Postgres", "description": "on disk"},
    ),
    "files": ("src/app.py",),
    "leaning": "Postgres",
}


@pytest.fixture
def brief(tmp_path, read):
    def understood(name, content, **fields):
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return read(brief=tmp_path / name, **fields)

    return understood


def gist(understood):
    return understood.model_dump(include=set(EXPECTED))


@pytest.mark.parametrize(
    ("name", "text"), [("b.toml", TOML), ("b", TOML), ("b.md", MARKDOWN), ("b.txt", LABELS)]
)
def test_every_format_saved_in_every_way_gives_the_same_brief(brief, saved, name, text):
    assert gist(brief(name, saved(text))) == EXPECTED


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("B.TOML", re.sub(r"(?m)^[a-z\[]\w+", lambda key: key[0].upper(), TOML)),
        ("b.toml", f"# Sessions\n\n{TOML}"),
        ("b.md", re.sub(r"(?m)^## .*", lambda heading: f"{heading[0].upper()}:", MARKDOWN)),
        ("b.md", f"Internal draft, page 1\n\n{MARKDOWN}"),
        ("b.md", f"---\nauthor: team\n---\n{MARKDOWN}"),
        ("b.md", MARKDOWN.replace("# Where", "# Sessions\n\n## Question\n\nWhere", 1)),
        ("b.md", MARKDOWN.replace("\n\n", "\n").replace("- ", "* ")),
        ("b.md", MARKDOWN.replace("- ", "• ")),
        ("b.txt", f"# Sessions\n\n{LABELS}"),
    ],
)
def test_letter_case_titles_and_bullets_change_nothing(brief, name, text):
    assert gist(brief(name, text)) == EXPECTED


def test_flags_add_to_lists_and_replace_the_rest(brief):
    flags = {"options": ["redis: with snapshots", "Cookies"], "constraints": ["ARM"]}
    understood = brief("b.toml", TOML, question="Where now?", leaning="Cookies", **flags)
    assert [o.description for o in understood.options] == ["with snapshots", "on disk", ""]
    assert (understood.question, understood.leaning) == ("Where now?", "Cookies")
    assert understood.constraints == ("No JVM", "Survive a restart", "ARM")


def test_a_toml_brief_holds_terms_a_rubric_and_exhibits_beside_it(brief, tmp_path):
    text = f'exhibits = "run.txt"\n{TOML}\n[pick]\nmax_options = 5\n[rubric]\nfit = 50\n'
    understood = brief("b.toml", text)
    assert (understood.terms, understood.rubric) == ({"max_options": 5}, {"fit": 50})
    assert understood.exhibits == (tmp_path / "run.txt",)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "is empty"),
        (b"\x89PNG\r\n\x1a\n\0\0\0\r", "is not text"),
        (b'question = "x', "not valid TOML"),
        (b'constraint = ["x"]', 'unknown key "constraint". Did you mean constraints'),
        (b"format = 2", "has format 2"),
        (b"question = []", "question must be text"),
        (b"options = 3", "options must be a list"),
        (b'[[options]]\nname = "X"\nfiles = ["a"]', "Move it above the first table"),
        (b"#" * 1_000_001, "over the limit of 1,000,000 bytes"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_brief_names_its_cause(brief, content, message):
    with pytest.raises(InputError, match=message):
        brief("b.toml", content)


def test_a_key_that_slipped_under_the_options_table_is_no_option(brief):
    with pytest.raises(InputError, match=r"leaning.*Move it above"):
        brief("b.toml", '[options]\nRedis = "a"\nValkey = "b"\nleaning = "Redis"\n')


def test_a_record_loses_its_verdict_and_the_arguments_for_it(brief, saved):
    understood = brief("0003-sessions.md", saved(RECORD))
    assert (understood.question, understood.feature) == (
        EXPECTED["question"],
        "Login for the café.",
    )
    assert [o.description for o in understood.options] == ["In memory", "On disk"]
    assert understood.leaning == "Postgres"
    other = brief("0003-sessions.md", RECORD.replace('"Postgres"', '"Redis"'))
    assert gist(other) == gist(understood) | {"leaning": "Redis"}


def test_a_draft_record_has_no_leaning(brief):
    draft = re.sub(r"Chosen option.*", "TBD", RECORD).replace("accepted", "proposed")
    understood = brief("draft.md", draft)
    assert (len(understood.options), understood.leaning) == (2, None)


def test_a_real_record_with_five_options_leaks_no_verdict(shared_data, make_repo):
    (path,) = (shared_data / "adr/theupdateframework--python-tuf").rglob("0006-*.md")
    text, place = path.read_text("utf-8"), f"docs/adr/{path.name}"
    record = parse_record(text, place)
    index = f"- [ADR-0006]({path.name}) - {record.title}\n- metadata serialization formats\n"
    repo = make_repo({place: text, "docs/adr/index.md": index, "a.py": "class Metadata: ..."})
    given = {"brief": repo / place, "repo": repo, "model": (model := Scripted())}
    with pytest.raises(InputError, match="--max-options 6"):
        moot.pick(**given)
    result = moot.pick(max_options=6, **given)
    assert (result.status, len(result.options), result.leaning) == ("finished", 5, "Compromise 2")
    sent = " ".join(" ".join(f"{r.shared} {r.prompt}" for r in model.requests).split())
    outcome = " ".join(record.outcome.split())
    for verdict in (record.title, path.stem, outcome[:30], outcome[-40:], "Good, ", "Bad, "):
        assert verdict not in sent
