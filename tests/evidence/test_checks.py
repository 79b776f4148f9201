import pytest
from hypothesis import given
from hypothesis import strategies as st

from moot.dossier.types import Dossier, Excerpt
from moot.evidence.checks import Absence, Against, Citation, Quote, check, holds
from moot.evidence.quote_finder import locate
from moot.redact.exhibits import SeatSource
from moot.redact.types import Exhibit

CODE = """\
MAX_RETRIES = 10

def send(job):
    # The broker may deliver a job twice, so
    # handlers must be safe to repeat.
    if job.state != DONE and job.tries <= 2.5:
        return retry(job)
    # drop(job)
    return retry(job)
"""
JAVA = """\
/**
 * Not safe to share
 * between threads.
 */
int area = width
    * height;
"""
EXCERPT = Excerpt(id="E1", kind="search", path="a.py", start=1, end=1, text="MAX_RETRIES = 10")


@pytest.fixture
def checked(snapshot_of):
    snapshot = snapshot_of({"a.py": CODE, "lib/B.java": JAVA, ".env": "MODE=production"})
    source = SeatSource(snapshot, [Exhibit(path="exhibit:run.txt", text="p99 is 12 ms")])
    return lambda evidence: check(
        evidence, Against(source, "It must run offline.", Dossier(excerpts=(EXCERPT,)))
    )


@pytest.mark.parametrize(
    ("path", "quote", "place"),
    [
        ("a.py", "MAX_RETRIES=10", "a.py:1"),
        ("./a.py", "2.5:   return retry(job)", "a.py:6-7"),
        ("a.py", "may deliver a job twice, so handlers must be safe", "a.py:4-5"),
        ("a.py", "# The broker may deliver\n# a job twice, so handlers", "a.py:4-5"),
        ("a.py", "twice, so\n    # handlers must", "a.py:4-5"),
        ("lib\\B.java", "Not safe to share between threads.", "lib/B.java:2-3"),
        ("exhibit:run.txt", "p99 is 12 ms", "exhibit:run.txt:1"),
        ("brief", "must run offline", "brief:1"),
    ],
)
def test_a_true_quote_is_verified_whatever_its_spacing_and_wrapping(checked, path, quote, place):
    result = checked(Quote(path=path, quote=quote))
    assert (result.status, result.place) == ("verified", place)


@pytest.mark.parametrize(
    ("path", "quote"),
    [
        ("a.py", "jobs are delivered exactly once"),
        ("a.py", "job.state == DONE"),
        ("a.py", "job.tries < 2.5"),
        ("a.py", "job.tries <= 2"),
        ("a.py", "= DONE"),
        ("a.py", "MAX_RETRIES = 1"),
        ("a.py", "RETRIES = 10"),
        ("a.py", "max_retries = 10"),
        ("a.py", "def send(job): ... return retry(job)"),
        ("a.py", "retry(job) drop(job)"),
        ("a.py", "# MAX_RETRIES = 10"),
        ("lib/B.java", "int area = width height;"),
        ("lib/B.java", "MAX_RETRIES = 10"),
        ("missing.py", "MAX_RETRIES = 10"),
        ("../plain/a.py", "MAX_RETRIES = 10"),
        ("/a.py", "MAX_RETRIES = 10"),
        (".env", "MODE=production"),
        ("brief", "must run online"),
        ("exhibit:run.txt", "p99 is 2 ms"),
    ],
)
def test_an_invented_or_altered_quote_fails_with_advice(checked, path, quote):
    result = checked(Quote(path=path, quote=quote))
    assert (result.status, result.text) == ("failed", "")
    assert result.note


@pytest.mark.parametrize("quote", ["", "  \n", "=", "):", "if", "10"])
def test_a_trivial_quote_fails_though_it_is_there(checked, quote):
    assert "too short" in checked(Quote(path="a.py", quote=quote)).note


@pytest.mark.parametrize(
    ("start", "line", "moved"), [(7, 7, False), (9, 9, False), (1, 7, True), (400, 9, True)]
)
def test_wrong_lines_are_moved_to_the_nearest_match(checked, start, line, moved):
    result = checked(Quote(path="a.py", quote="return retry(job)", start=start, end=start))
    assert (result.status, result.start, result.end) == ("verified", line, line)
    assert ("Re-anchored" in result.note) == moved


def test_the_judge_gets_the_whole_line_and_not_the_part_that_was_chosen(checked):
    assert checked(Quote(path="a.py", quote="drop(job)")).text == "    # drop(job)"


@pytest.mark.parametrize(
    ("pattern", "within", "files"),
    [("redis", "", "3 files"), ("retry", "lib", "1 file"), ("/job/", "*.py", "1 file")],
)
def test_a_search_that_finds_nothing_is_verified(checked, pattern, within, files):
    result = checked(Absence(no_match_for=pattern, within=within))
    assert (result.label, result.note) == ("search verified", f"{files} searched.")
    assert pattern in result.place


@pytest.mark.parametrize(
    "pattern", [r"retry\(", "retry(job)", r"requeue\|retry", "/RETRY.JOB/i", "/retry|requeue/"]
)
def test_a_search_fails_if_what_it_spells_is_there(checked, pattern):
    result = checked(Absence(no_match_for=pattern))
    assert (result.status, result.path, result.start) == ("failed", "a.py", 7)


@pytest.mark.parametrize(
    ("pattern", "within"),
    [("retry", "nowhere"), ("retry", "*.go"), ("MODE", ".env"), ("x", ".."), ("(", ""), ("", "")],
)
def test_a_search_that_looked_at_nothing_fails(checked, pattern, within):
    assert checked(Absence(no_match_for=pattern, within=within)).status == "failed"


def test_an_excerpt_is_cited_and_never_verified(checked):
    result = checked(Citation(excerpt="[e1]"))
    assert (result.label, result.place, result.text) == ("cited", "a.py:1", EXCERPT.text)
    assert checked(Citation(excerpt="E2")).note == "There is no such excerpt. Cite E1."


def test_padding_does_not_rescue_an_invented_quote(checked):
    invented = checked(Quote(path="a.py", quote="MAX_RETRIES = 0"))
    padding = [checked(Absence(no_match_for="zebra")), checked(Citation(excerpt="E1"))]
    assert holds(padding)
    assert not holds([invented, *padding]) and not holds([])


WORDS = ["a", "ab", "max", "é", "0", "10", "1.5", "=", "==", "!=", "<", "<=", "+", "(", ")", ":"]
ROWS = st.lists(st.lists(st.sampled_from(WORDS), min_size=1, max_size=5), min_size=1, max_size=8)
SPACES = st.sampled_from([" ", "   ", "\t", "\n", " \n  "])


@given(ROWS, SPACES, st.data())
def test_any_run_of_lines_is_found_where_it_stands(rows, space, data):
    first = data.draw(st.integers(1, len(rows)))
    last = data.draw(st.integers(first, len(rows)))
    quote = space.join(word for row in rows[first - 1 : last] for word in row)
    assert locate(quote, "\n".join(map(" ".join, rows)), first)[0] == first


@given(ROWS, st.data())
def test_a_changed_quote_is_found_only_if_the_text_has_those_very_words(rows, data):
    words = [word for row in rows for word in row]
    start = data.draw(st.integers(0, len(words) - 1))
    quote = words[start : start + data.draw(st.integers(1, 6))]
    quote[data.draw(st.integers(0, len(quote) - 1))] = data.draw(st.sampled_from(WORDS))
    there = any(words[at : at + len(quote)] == quote for at in range(len(words)))
    assert (locate(" ".join(quote), "\n".join(map(" ".join, rows))) is not None) == there


PROSE = st.lists(st.sampled_from(["jobs", "may", "not", "run", "twice"]), min_size=2, max_size=4)


@given(st.lists(PROSE, min_size=2, max_size=5), st.sampled_from(["#", "//", "///", "--", ";;"]))
def test_a_comment_is_found_without_its_markers(rows, marker):
    text = "x = 1\n" + "".join(f"  {marker} {' '.join(row)}\n" for row in rows)
    assert locate(" ".join(map(" ".join, rows)), text) == (2, len(rows) + 1)


@given(st.text(max_size=20), st.text(max_size=80), st.none() | st.integers())
def test_any_place_that_is_found_lies_inside_the_text(quote, before, near):
    text = f"{before}\n{quote}"
    place = locate(quote, text, near)
    if any(map(str.isalnum, quote)):
        assert 1 <= place[0] <= place[1] <= text.count("\n") + 1
