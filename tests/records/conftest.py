import datetime

import pytest

from moot.brief import Option
from moot.evidence.checks import Absence, CheckedEvidence, Quote
from moot.protocols.account import Point
from moot.records.decision import Decision


@pytest.fixture(scope="session")
def decide():
    """A decision that rests on line 3 of src/db.py, and on nothing importing redis."""
    quote = Quote(path="src/db.py", quote="WRITERS = 1", premise=True)
    search = Absence(no_match_for=r"import\s+redis", premise=True)
    checks = (
        CheckedEvidence(
            evidence=quote, status="verified", path=quote.path, start=3, end=3, text=quote.quote
        ),
        CheckedEvidence(evidence=search, status="verified"),
    )
    fields = {
        "title": "Use SQLite for the job queue",
        "question": "Where do queued jobs live?",
        "context": "Jobs must survive a restart.\n\nPlanned:\n- retries\n- priorities",
        "constraints": ("No new service",),
        "options": (
            Option(name="Redis", description="A list for each queue"),
            Option(name="SQLite", description="One table in `app.db`"),
        ),
        "chosen": "SQLite",
        "verdict": "SQLite",
        "tags": ("pick",),
        "date": datetime.date(2031, 5, 4),
        "reached_by": "Three blind judges voted 3 to 0.",
        "seats": {"local": ("judges",)},
        "run": "7f3a",
        "reasons": (Point(text="There is one writer, and no Redis.", checks=checks),),
        "against": (Point(text="Polling adds latency."),),
        "dissent": (Point(label="judge-2", text="A second host would need a server."),),
        "reopen_if": ("Workers move to a second host",),
        "protocol": "pick",
        "seed": 7,
        "rerun": {"question": "Where do queued jobs live?"},
    }
    return lambda **changes: Decision(**fields | changes)
