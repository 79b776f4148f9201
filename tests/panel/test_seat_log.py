"""Whether what a seat was asked still fits the seat that today's flow would fill."""

from typing import Annotated

import pytest

from moot.backends.types import Request
from moot.panel.journal import Journal
from moot.panel.reply import Form, OneOf, Reply
from moot.panel.schema import schema_of
from moot.panel.seat_log import SeatLog


class Vote(Reply):
    choice: Annotated[str, OneOf("options")]


class Ranking(Reply):
    first: Annotated[str, OneOf("options")]


def asked_about(*options):
    log, schema = SeatLog(Journal(), "judge"), schema_of(Vote, Form({"options": options}))
    log.open(lambda: Request(seat="judge", shared="", prompt="", reply_schema=schema, max_tokens=9))
    return log


@pytest.mark.parametrize(
    ("then", "now", "fits"),
    [
        ("AB", "AB", True),
        ("AB", "ABN", True),
        ("AB", "BA", False),
        ("AB", "AC", False),
        ("A", "A", True),
        ("A", "B", False),
    ],
)
def test_the_names_must_be_the_same_and_in_the_same_order(then, now, fits):
    assert asked_about(*then).fits(Vote, Form({"options": list(now)})) == fits


def test_a_reply_of_another_type_does_not_fit():
    assert not asked_about("A", "B").fits(Ranking, Form({"options": ["A", "B"]}))
