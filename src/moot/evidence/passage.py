"""What a judge is shown of a quote: its lines, those around them, and whether it is a comment."""

from dataclasses import dataclass
from pathlib import PurePosixPath
from typing import Any
from unicodedata import normalize

from moot.evidence.quote_finder import Found
from moot.repo.file_types import is_prose

MARGIN = 500
"""Characters of a line that are shown on each side of the quoted part."""
CONTEXT_LINES = 2
CONTEXT_CHARACTERS = 200


@dataclass(frozen=True)
class Passage:
    """`before` and `after` are the lines next to `text`."""

    text: str
    before: str
    after: str
    in_comment: bool


def passage(path: str, text: str, found: Found) -> Passage:
    """`found` is what `quotes.find` found in `text`. No part of the quote is ever clipped."""
    text = normalize("NFC", text)
    lines = text.removesuffix("\n").split("\n")
    above, own, below = lines[: found.start - 1], lines[: found.end - 1], lines[found.end :]
    first = sum(len(line) + 1 for line in above) + found.left
    last = sum(len(line) + 1 for line in own) + found.right
    opening, closing = lines[found.start - 1][: found.left], lines[found.end - 1][found.right :]
    return Passage(
        text=_tail(opening, MARGIN) + text[first:last] + _head(closing, MARGIN),
        before="\n".join(_tail(line, CONTEXT_CHARACTERS) for line in above[-CONTEXT_LINES:]),
        after="\n".join(_head(line, CONTEXT_CHARACTERS) for line in below[:CONTEXT_LINES]),
        in_comment=not is_prose(path) and _is_comment(path, text, first, last),
    )


def _head(line: str, most: int) -> str:
    return line if len(line) <= most else f"{line[:most]}…"


def _tail(line: str, most: int) -> str:
    return line if len(line) <= most else f"…{line[-most:]}"


def _lexer(file: PurePosixPath) -> Any:
    """By name or suffix. Pygments' own search would first compile a thousand globs."""
    from pygments.lexers import find_lexer_class, get_all_lexers

    wanted = {file.name, f"*{file.suffix}"}
    names = (name for name, _, globs, _ in get_all_lexers(plugins=False) if wanted & {*globs})
    kind = max(map(find_lexer_class, names), key=lambda k: (k.priority, k.__name__), default=None)
    return kind and kind(stripnl=False)


def _is_comment(path: str, text: str, first: int, last: int) -> bool:
    """Whether all between the offsets is comment or docstring. False in an unknown language."""
    from pygments.token import Comment, String

    if not (lexer := _lexer(PurePosixPath(path))):
        return False
    offset = 0
    for kind, value in lexer.get_tokens(text):
        # Pygments files `#define`, `#include` and Rust's attributes under comments.
        is_code = kind not in Comment or kind in (Comment.Preproc, Comment.PreprocFile)
        quoted = value[max(first - offset, 0) : last - offset]
        if quoted.strip() and is_code and kind not in String.Doc:
            return False
        if (offset := offset + len(value)) >= last:
            break
    return True
