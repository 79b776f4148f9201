import json

from hypothesis import given
from hypothesis import strategies as st

from moot.hosts import jsonc

WORDS = st.text('a/*{}[],:"\\é \n', max_size=5)
VALUES = st.recursive(
    st.none() | st.integers() | WORDS,
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(WORDS, inner, max_size=2),
    max_leaves=4,
)
OBJECTS = st.dictionaries(WORDS, VALUES, max_size=2)
GAPS = st.sampled_from(["", " ", "\n  ", ' // note, "}\n', "/* note\n{ */", "/* note */ "])


def spaced(value, draw):
    """JSON with any gap between tokens, and perhaps trailing commas."""
    if not isinstance(value, dict):
        return draw(GAPS) + json.dumps(value) + draw(GAPS)
    members = [f"{spaced(key, draw)}:{spaced(item, draw)}" for key, item in value.items()]
    comma = "," * draw(st.booleans()) if members else ""
    return f"{draw(GAPS)}{{{','.join(members)}{comma}{draw(GAPS)}}}{draw(GAPS)}"


@given(OBJECTS, st.none() | OBJECTS, VALUES, st.data())
def test_put_and_drop_change_one_value_and_keep_every_comment(others, servers, entry, data):
    values = others if servers is None else {"servers": servers, **others}
    text = spaced(values, data.draw)
    assert jsonc.parse(text) == values
    added = jsonc.put(text, ("servers", "moot"), entry)
    assert jsonc.parse(added) == others | {"servers": (servers or {}) | {"moot": entry}}
    dropped = jsonc.drop(added, ("servers", "moot"))
    assert {"servers": {}} | jsonc.parse(dropped) == {"servers": {}} | values
    assert added.count("note") == text.count("note")
    assert not servers or dropped.count("note") == text.count("note")


@given(OBJECTS, OBJECTS, st.data())
def test_a_member_is_dropped_from_any_position(before, after, data):
    text = spaced({**before, "moot": 1, **after}, data.draw)
    assert jsonc.parse(jsonc.drop(text, ("moot",))) == before | after
