"""Edits to JSON with comments that leave every other character where it was."""

import json
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

from moot.patterns import lazy

_TOKEN = lazy(
    r'(?P<gap>\s+|//[^\n]*|/\*.*?\*/)|"(?:[^"\\]|\\.)*"|[{}\[\]:,]|[^\s{}\[\]:,"/]+|.', re.S
)
_DEPTH = {"{": 1, "[": 1, "}": -1, "]": -1}
_REST_OF_LINE = lazy(r"(?:[ \t]*(?://[^\n]*|/\*(?:(?!\*/)[^\n])*\*/))*")


@dataclass(frozen=True)
class _Member:
    """Offsets in the text. `comma` is that of the comma after the value, if there is one."""

    key: str
    start: int
    value: int
    end: int
    comma: int | None


def _tokens(text: str, start: int = 0) -> Iterator[re.Match[str]]:
    return (token for token in _TOKEN.finditer(text, start) if not token["gap"])


def parse(text: str) -> Any:
    """Comments and trailing commas are allowed. Raises `ValueError`, with the line."""
    with suppress(ValueError):
        return json.loads(text)
    plain = _TOKEN.sub(lambda t: re.sub(r"[^\n]", " ", t[0]) if t["gap"] else t[0], text)
    letters = list(plain)
    for token, following in pairwise(_tokens(plain)):
        if token[0] == "," and following[0] in ("}", "]"):
            letters[token.start()] = " "
    return json.loads("".join(letters)) if plain.strip() else {}


def _end(text: str, start: int) -> int:
    """Of the value that starts here. One with no comment in it is passed over in one step."""
    with suppress(ValueError):
        return json.JSONDecoder().raw_decode(text, start)[1]
    depth = 0
    return next(t.end() for t in _tokens(text, start) if not (depth := depth + _DEPTH.get(t[0], 0)))


def _members(text: str, brace: int) -> tuple[list[_Member], int]:
    """The members of the object that opens at `brace`, and the offset of its closing brace."""
    members, at = [], brace + 1
    while (key := next(tokens := _tokens(text, at)))[0] != "}":
        _colon, value = next(tokens), next(tokens).start()
        after = next(_tokens(text, end := _end(text, value)))
        comma = after.start() if after[0] == "," else None
        members.append(_Member(json.loads(key[0]), key.start(), value, end, comma))
        at = end if comma is None else comma + 1
    return members, key.start()


def _named(members: list[_Member], key: str) -> _Member | None:
    """Of two with one key, readers take the last."""
    return next((member for member in reversed(members) if member.key == key), None)


def _margin(text: str, offset: int) -> str:
    line = text[text.rfind("\n", 0, offset) + 1 : offset]
    return line[: len(line) - len(line.lstrip())]


def _step(text: str) -> str:
    indented = re.search(r'^([ \t]+)"', text, re.M)
    return indented[1] if indented else "  "


def _written(value: Any, text: str, margin: str) -> str:
    return json.dumps(value, indent=_step(text), ensure_ascii=False).replace("\n", "\n" + margin)


def put(text: str, path: Sequence[str], value: Any) -> str:
    """Set a value, and make the objects on the way to it. Those that exist must be objects."""
    if not any(_tokens(text)):
        text = f"{text.rstrip()}\n{{}}\n".lstrip()
    brace = next(_tokens(text)).start()
    for depth, key in enumerate(path):
        if not (member := _named(_members(text, brace)[0], key)):
            for inner in reversed(path[depth + 1 :]):
                value = {inner: value}
            return _added(text, brace, key, value)
        brace = member.value
    assert member
    return text[:brace] + _written(value, text, _margin(text, member.start)) + text[member.end :]


def _added(text: str, brace: int, key: str, value: Any) -> str:
    members, close = _members(text, brace)
    outer = _margin(text, brace)
    margin = outer + _step(text)
    new = f"\n{margin}{json.dumps(key)}: {_written(value, text, margin)}"
    if not members:
        return f"{text[:close].rstrip()}{new}\n{outer}{text[close:]}"
    last = members[-1]
    end = last.end if last.comma is None else last.comma + 1
    # A comment at the end of the line stays with the member that it is about.
    remark = _REST_OF_LINE.match(text, end)
    assert remark
    before, after = (",", "") if last.comma is None else ("", ",")
    return f"{text[:end]}{before}{remark[0]}{new}{after}{text[remark.end() :]}"


def drop(text: str, path: Sequence[str]) -> str:
    """Remove a member that exists, and each object that then holds not even a comment."""
    brace = next(_tokens(text)).start()
    for key in path:
        parent, (members, close) = brace, _members(text, brace)
        member = _named(members, key)
        assert member
        brace = member.value
    assert member
    head = text[: member.start].rstrip()
    tail = text[member.end :]
    if member.comma is not None:
        tail = text[member.end : member.comma] + text[member.comma + 1 :]
    before = (other.end for other in members if other.end <= member.start)
    *_, last = _TOKEN.finditer(head, max(before, default=parent))
    if last[0].startswith("//") and not tail.lstrip(" \t").startswith("\n"):
        head += "\n"  # The comment would swallow what follows it.
    if member.comma is None and len(members) > 1:
        comma = members[-2].comma
        assert comma is not None
        head = head[:comma] + head[comma + 1 :]
    if len(members) > 1 or (text[parent + 1 : member.start] + text[member.end : close]).strip():
        return head + tail
    emptied = f"{text[:parent]}{{}}{text[close + 1 :]}"
    return drop(emptied, path[:-1]) if len(path) > 1 else emptied
