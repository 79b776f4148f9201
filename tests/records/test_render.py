from moot.evidence.checks import CheckedEvidence, Quote
from moot.protocols.account import Point
from moot.records.stamp import read_stamp
from moot.records.writer import plan_record


def quoted(path, words):
    evidence = Quote(path=path, quote=words, premise=True)
    return CheckedEvidence(
        evidence=evidence, status="verified", path=path, start=1, end=1, text=words
    )


def test_a_reason_quotes_one_place_and_every_premise_is_still_watched(decide, make_repo):
    root = make_repo({"a.py": "A = 1\n", "b.py": "B = 2\n"})
    a, b, brief = quoted("a.py", "A = 1"), quoted("b.py", "B = 2"), quoted("brief", "No service")
    reasons = (Point(text="First.", checks=(brief, a, b)), Point(text="Second.", checks=(a,)))
    record = plan_record(root, decide(reasons=reasons))[0]
    prose = record.after.partition("<!--")[0]
    assert "Quote verified: the brief, `a.py:1` (below), `b.py:1`\n" in prose
    assert (prose.count("A = 1"), prose.count("B = 2"), prose.count("`a.py:1`")) == (1, 0, 2)
    assert [p.path for p in read_stamp(record.after, record.path).premises] == ["a.py", "b.py"]
