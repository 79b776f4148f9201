"""A file's hunks as numbered lines, with the syntax of its language marked."""

from collections.abc import Iterator
from functools import lru_cache
from pathlib import PurePosixPath
from typing import Any, NamedTuple

from markupsafe import Markup, escape
from pygments.lexers import find_lexer_class_for_filename
from pygments.token import Comment, Keyword, Number, String

from moot.patterns import lazy
from moot.report.html.filters import exact

_HUNK = lazy(r"@@ -(\d+)\S* \+(\d+)")
_CLASSES = {Keyword: "k", String: "s", Number: "s", Comment: "c"}
_MOST_LINES, _MOST_COLUMNS = 150, 200


class DiffLine(NamedTuple):
    """`tag` is its element: `ins`, `del`, `span` for context, or `i` for a hunk's heading."""

    tag: str
    number: int | str
    code: Markup


def lines(hunks: str, path: str) -> Iterator[DiffLine]:
    name, old, new = PurePosixPath(path.partition(" (")[0]), 0, 0
    lexer = _lexer(f"file{name.suffix}" if name.suffix else name.name)
    for at, line in enumerate(exact(hunks.replace("\r\n", "\n")).split("\n") if hunks else ()):
        tag = {"+": "ins", "-": "del", " ": "span"}.get(line[:1])
        if start := _HUNK.match(line):
            old, new = map(int, start.groups())
        if not tag:
            yield DiffLine("i", "", escape(line))
            continue
        # Lexers are slow, so only the start of a long file's diff has its syntax marked.
        is_marked = lexer and at < _MOST_LINES and len(line) < _MOST_COLUMNS
        code = _marked(line[1:], lexer) if is_marked else escape(line[1:])
        yield DiffLine(tag, old if tag == "del" else new, code)
        old, new = old + (tag != "ins"), new + (tag != "del")


@lru_cache
def _lexer(name: str) -> Any:
    found = find_lexer_class_for_filename(name)
    return found and found()


@lru_cache(maxsize=4_096)
def _marked(line: str, lexer: Any) -> Markup:
    """A line at a time, because a hunk may begin inside a string or a comment."""
    made = Markup()
    for _, token, text in lexer.get_tokens_unprocessed(f"{line}\n"):
        kind = next((name for family, name in _CLASSES.items() if token in family), "")
        made += Markup('<b class="{}">{}</b>' if kind else "{1}").format(kind, text.rstrip("\n"))
    return made
