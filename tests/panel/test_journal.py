from concurrent.futures import ThreadPoolExecutor

import pytest

from moot.errors import MootError
from moot.panel.journal import Journal


@pytest.fixture
def path(tmp_path):
    (path := tmp_path / "journal.jsonl").touch()
    return path


def test_cut_at_any_byte_it_keeps_its_whole_lines_and_takes_more(path):
    entries = {"a": "é\n\u2028", "b": {"c": [1, None]}}
    for key, value in entries.items():
        Journal(path).put(key, value)
    whole = path.read_bytes()
    for size in range(len(whole) + 1):
        path.write_bytes(whole[:size])
        Journal(path).put("z", 1)
        kept = list(entries.items())[: whole[:size].count(b"\n")]
        assert dict(Journal(path)) == dict(kept) | {"z": 1}


def test_writers_that_race_agree_on_the_first_value(path):
    def write(writer):
        journal = Journal(path)
        return {str(key): journal.put(str(key), writer) for key in range(10)}

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(write, range(4))) == [dict(Journal(path))] * 4
    assert path.read_text().count("\n") == 10


def test_an_altered_last_line_is_not_taken_for_a_torn_one(path):
    Journal(path).put("mark", 4)
    path.write_text(path.read_text().replace('"value": 4', '"value": 9'))
    with pytest.raises(MootError, match=r"Line 1 .* damaged, or was altered"):
        Journal(path)
