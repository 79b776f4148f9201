"""The pages on faults and limits say only what a test or the code backs."""

import re
from pathlib import Path

from moot.backends.endpoint import MAX_RESPONSE_BYTES
from moot.panel import conversation, model_client, parsing, seat_tools
from moot.panel.model_client import BACKOFF

TESTS = Path(__file__).parents[1]
FAULTS, LIMITS = ((TESTS.parent / f"docs/{page}.md").read_text() for page in ("faults", "limits"))


def test_each_row_names_tests_that_exist():
    source = "\n".join(path.read_text() for path in TESTS.rglob("test_*.py"))
    known = set(re.findall(r"^ *(?:async )?def (test_\w+)", source, re.M))
    rows = re.findall(r"^\| (?!\*\*|Fault ).*", FAULTS, re.M)
    assert rows
    for row in rows:
        named = set(re.findall(r"`(test_\w+)`", row))
        assert named, row
        assert not named - known


def test_the_limits_are_those_in_the_code():
    for stated in (
        f"{parsing.MAX_REPLY_CHARACTERS:,} characters",
        f"{MAX_RESPONSE_BYTES:,} bytes",
        "{} times, after about {:g}, {:g} and {:g} s".format(len(BACKOFF), *BACKOFF),
        f"| {model_client.LONGEST_WAIT} s |",
        f"| {conversation.REPAIRS}, or {conversation.RELAY_REPAIRS} through",
        f"| {conversation.STEPS}, or {conversation.RELAY_STEPS} through",
        f"in a turn | {seat_tools.MOST_CALLS_A_TURN} |",
        f"| {conversation.DEADLINES_A_SEAT} times the timeout",
    ):
        assert stated in LIMITS
