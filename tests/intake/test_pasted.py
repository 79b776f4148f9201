"""Options in what an assistant wrote, and in flags."""

import pytest

from moot.errors import InputError
from moot.intake.balance import base_order, lopsided

LISTS = [
    "A) Redis: in memory\nB) Postgres: on disk (Recommended)",
    "a. Redis - in memory\nb. Postgres (recommended) - on disk",
    "1. **Redis** — in memory\n2. **Postgres** ⭐ — on disk",
    "- Redis: in memory\n- Postgres [recommended]: on disk",
    "(A) Redis: in memory (B) Postgres (Recommended): on disk",
    "**Option A: Redis**\nin memory\n\n**Option B: Postgres (Recommended)**\non disk",
    "### Option 1 — Redis\n\nin memory\n\n### Option 2 — Postgres ✅\n\non disk",
    "❯ 1. Redis\n     in memory\n  2. Postgres (Recommended)\n     on disk\n  3. Type something.",
    "| Option | Notes |\n|---|---|\n| Redis | in memory |\n| Postgres ✅ | on disk |",
    "A) Redis: in memory\r\nB) Postgres: on disk\r\n\r\nI’d go with B. Want me to build it?",
    "## Options\n\n1. Redis: in memory\n2. Postgres: on disk\n\n## My recommendation\n\nOption 2.",
]


def described(understood):
    return [(option.name, option.description) for option in understood.options]


@pytest.mark.parametrize("listed", LISTS)
def test_every_way_of_listing_gives_the_same_decision(read, listed):
    understood = read(f"Great question! Where should sessions live?\n\n{listed}")
    assert described(understood) == [("Redis", "in memory"), ("Postgres", "on disk")]
    assert (understood.question, understood.feature) == ("Where should sessions live?", "")
    assert understood.leaning == "Postgres"


def test_other_lists_and_code_are_context(read):
    text = (
        "Requirements:\n1. Survive a restart\n2. No JVM\n\n```\nA) not this\nB) nor this\n```\n\n"
        "Which store?\nA) Redis\n   - fast\n   - one more service\nB) Postgres\n   - there already"
    )
    understood = read(text)
    assert [option.name for option in understood.options] == ["Redis", "Postgres"]
    assert "one more service" in understood.options[0].description
    assert "No JVM" in understood.feature and "nor this" in understood.feature


def test_spanish(read):
    understood = read("¿Dónde las guardamos?\nOpción 1: Redis (recomendada)\nOpción 2: Postgres")
    assert (understood.language, understood.leaning) == ("es", "Redis")


def test_a_hedge_before_a_list_takes_no_option_with_it(read):
    assert len(read("Maybe Redis, Valkey or Memcached?").options) == 3


def test_one_flag_adds_to_a_pasted_list(read):
    understood = read("Which?\nA) Redis\nB) Postgres", options=["Cookies: signed"])
    assert [option.name for option in understood.options] == ["Redis", "Postgres", "Cookies"]


def test_only_the_first_plain_colon_ends_a_name(read):
    understood = read(options=["std::vector: see https://example.com/a", "`a: b`"])
    assert described(understood) == [("std::vector", "see https://example.com/a"), ("`a: b`", "")]


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"question": "How do we store sessions?"}, "found none"),
        ({"options": ["Redis"]}, "found only Redis. What is the alternative"),
        ({"options": ["Redis", "redis (recommended)"]}, "Two options are the same"),
        ({"options": list("VWXYZ")}, "at most 4 options, and there are 5.*--max-options 6"),
        ({"options": ["Redis", ": nameless"]}, "has no name"),
        ({"question": "Redis or Valkey?", "leaning": "Mongo"}, "Give one of: Redis or Valkey"),
        ({"question": "x" * 50_001}, "over the limit of 50,000"),
        ({"question": "X or Y?", "constraints": ["c"] * 201}, "more than 200 constraints"),
    ],
)
def test_a_bad_request_is_refused_in_one_line(read, fields, message):
    with pytest.raises(InputError, match=message) as refused:
        read(**fields)
    assert "\n" not in refused.value.message


def test_the_base_order_follows_the_seed_and_not_the_typing(read):
    options = read("Redis, Valkey or Memcached?").options
    assert all(base_order(options, seed) == base_order(options[::-1], seed) for seed in range(40))
    assert len({base_order(options, seed) for seed in range(40)}) == 6


def test_lopsided_descriptions_earn_a_warning(read):
    assert lopsided(read(options=["X1: " + "detail " * 30, "Y2"]).options).code == "lopsided"
    assert lopsided(read(options=["X1: a few words", "Y2"]).options) is None
