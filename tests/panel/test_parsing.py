import json
from contextlib import suppress
from dataclasses import dataclass
from typing import Annotated

import pytest
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from moot.backends.types import Response
from moot.panel.parsing import Invalid, parse
from moot.panel.prompts import fence
from moot.panel.reply import Each, Form, Mark, OneOf, Reply, Words, asked_as, unanswered
from moot.panel.schema import schema_of
from moot.panel.seat import Seat


class Note(Reply):
    why: Annotated[str, Words(5)]
    mark: Mark


@dataclass(frozen=True, kw_only=True)
class Noter(Seat[Note]):
    reply_type = Note


GOOD = json.dumps({"why": "It fits.", "mark": 9})
PIECES = [GOOD, *'{}[]",:\\\n\r `~', "```", "<think>", "</think>", '"mark"', "\\ud800", "1e999"]
TEXTS = st.lists(st.sampled_from(PIECES), max_size=20).map("".join)


def read(text, finish="done"):
    return parse(Noter(name="noter"), Response(text=text, finish=finish), Form({}))


@given(TEXTS)
def test_any_text_gives_the_reply_that_it_holds_or_a_repair(text):
    with suppress(Invalid):
        assert read(text) == Note(why="It fits.", mark=9)


@pytest.mark.parametrize(
    ("text", "finish"),
    [
        (f'Draft: {GOOD} Final: {{"why": "It', "done"),
        (f"<think>{GOOD}</think> I cannot say.", "done"),
        (f"<think>Perhaps {GOOD}", "done"),
        (f"Perhaps {GOOD}, but", "length"),
        (f"Perhaps {GOOD}", "length"),
        (GOOD, "refused"),
        (GOOD.replace("9", "true"), "done"),
        (GOOD.replace("9", "NaN"), "done"),
        (GOOD.replace("9", "9" * 5000), "done"),
        *(('{"a":' * depth + "1" + "}" * depth, "done") for depth in (900, 1400, 9000, 30_000)),
    ],
    ids=lambda value: value[:24],
)
def test_a_draft_or_a_monstrous_reply_goes_back(text, finish):
    with pytest.raises(Invalid):
        read(text, finish)


def test_a_whole_reply_that_ran_on_in_blanks_is_read():
    assert read(GOOD + "\n" * 500, "length").mark == 9


def test_half_a_surrogate_pair_is_replaced():
    assert read(GOOD.replace("It", "\\ud800")).why == "? fits."


@given(TEXTS)
def test_no_text_closes_its_fence(text):
    first, *rest = MarkdownIt().parse(f"{fence(text)}\nAfter")
    assert (first.info, [token.content for token in rest]) == ("data", ["", "After", ""])


def test_null_is_offered_before_turning_a_question_away():
    class Gate(Reply):
        turn_away_because: Note | None = None

    field = schema_of(Gate, Form({}))["properties"]["turn_away_because"]
    assert field["anyOf"][0] == {"type": "null"}


def test_a_seat_is_told_each_word_limit():
    assert "At most 5 words" in schema_of(Note, Form({}))["properties"]["why"]["description"]


def test_a_field_may_be_left_out_only_where_there_is_nothing_to_name():
    class Choice(Reply):
        best: Annotated[str, OneOf("ids"), asked_as("best_id")] = ""
        marks: Annotated[dict[str, Mark], Each("ids")] = {}

    assert not list(unanswered(Choice(), {"ids": []}))
    assert list(unanswered(Choice(), {"ids": ["T1"]})) == [
        "best_id: must be one of ['T1']",
        "marks: lacks an entry for ['T1']",
    ]
