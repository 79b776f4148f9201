"""Finding a quote in a text, whatever its spacing and however a comment was wrapped."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from itertools import accumulate, groupby
from typing import NamedTuple
from unicodedata import normalize

from moot.patterns import lazy

# Matching whole tokens keeps `x = 1` out of `max = 10` and `= 0` out of `!= 0`. A string of
# spaces is a token, so that " " is not "". Scripts without spaces go by the character.
_WORDS = (
    r"""(?:(?<=[(=,\[])|(?<=[(=,\[] ))(?:" +"|' +')"""
    r"|[\u3040-\u9fff]|\d\w*(?:\.\d\w*)*|[^\W\u3040-\u9fff]+"
)
# An arrow, or a run of one sign with any `=` after it. So `=-` is two operators, and `-=` one.
_OPERATORS = r"<=>|[-=<|]>|<-(?!\d)|[=!]~|([-+*/<>=!&|%^~])\1*=*"
_TOKEN = lazy(rf"{_WORDS}|{_OPERATORS}|[^\s\0]")
# For a quote that ends by closing its own angle bracket, which is no part of `>>` or `>=`.
_TOKEN_IN_BRACKETS = lazy(rf"{_WORDS}|>|{_OPERATORS}|[^\s\0]")
_CLOSING = lazy(r"(?:[^\s=-]|> )>$")
# One character for one, so that columns stay true: quotation marks, dashes and invisible spaces.
_AS_TYPED = str.maketrans(
    "\u2018\u2019\u02bc\u201c\u201d\u201e\u2010\u2011\u2013\u2014\u2212\u200b\u2060\ufeff",
    "'''" + '"""' + "-----" + "   ",
)
_MARKER = lazy(r"\s*(#+:?|//[/!]?|--|;+|%+|\*|>)(?=\s|$)")
_TRAILING = lazy(r"\S\s+(#|//|--) \w+ \w")
_PROSE = lazy(r"[^\W\d]\w*[,.]? +[^\W\d]")


class Found(NamedTuple):
    """Lines count from 1. The quote runs from column `left` of one to `right` of the other."""

    start: int
    end: int
    left: int
    right: int


def locate(quote: str, text: str, near: int | None = None) -> tuple[int, int] | None:
    """First and last line of what `find` finds."""
    found = find(quote, text, near)
    return (found.start, found.end) if found else None


def find(quote: str, text: str, near: int | None = None) -> Found | None:
    """The match nearest to the line `near`, or the first. Columns are of the composed text."""
    said, lines = (
        normalize("NFC", words).translate(_AS_TYPED).split("\n") for words in (quote.strip(), text)
    )
    angled = quote.count("<") == quote.count(">") and _CLOSING.search(quote.strip())
    token = _TOKEN_IN_BRACKETS if angled else _TOKEN
    places = set(_places([said], lines, token))
    comments = _comments(lines)
    if comments:
        unwrapped = _unwrapped(lines, comments)
        places.update(_places([said, _unwrapped(said, _comments(said))], unwrapped, token))
        # A quote from the middle of a comment has markers of its own, or has them on some lines.
        for marker in set(comments.values()) & {_marker(line) for line in said}:
            bare = [_bare(line) if _marker(line) == marker else line for line in said]
            places.update(
                place
                for place in _places([bare], unwrapped, token)
                if all(comments.get(index) == marker for index in range(place.start - 1, place.end))
            )
    line = near or 0
    return min(
        places,
        key=lambda at: (max(at.start - line, line - at.end, 0), abs(at.start - line), at),
        default=None,
    )


def _spelled(token: re.Match[str]) -> str:
    return " ".join(token[0].split()).replace("\u2026", ".\0.\0.") + "\0"


def _places(
    quotes: Sequence[Sequence[str]], lines: Sequence[str], token: re.Pattern[str]
) -> Iterator[Found]:
    """The first match that starts on each line."""

    def spell(line: str) -> str:
        return "".join(map(_spelled, token.finditer(line)))

    def token_at(offset: int) -> tuple[int, re.Match[str]]:
        index = bisect_right(starts, offset) - 1
        tokens = list(token.finditer(lines[index]))
        ends = list(accumulate(len(_spelled(each)) for each in tokens))
        return index + 1, tokens[bisect_right(ends, offset - starts[index])]

    spelled = list(map(spell, lines))
    haystack = "\0" + "".join(spelled)
    starts = [0, *accumulate(map(len, spelled))]
    for needle in {"\0" + "".join(map(spell, quote)) for quote in quotes} - {"\0"}:
        at = haystack.find(needle)
        while at >= 0:
            (start, first), (end, last) = token_at(at), token_at(at + len(needle) - 2)
            yield Found(start, end, first.start(), last.end())
            at = haystack.find(needle, starts[start])


def _marker(line: str) -> str:
    found = _MARKER.match(line)
    return found[1] if found else ""


def _bare(line: str) -> str:
    return line.lstrip().removeprefix(_marker(line)).rjust(len(line))


def _comments(lines: Sequence[str]) -> dict[int, str]:
    """The marker of each line that belongs to a comment, by index.

    Most markers are operators too. A run of them is a comment if it reads as words, and a run of
    stars only if `/*` opens it.
    """
    comments: dict[int, str] = {}
    for marker, run in groupby(range(len(lines)), key=lambda index: _marker(lines[index])):
        if not marker:
            continue
        indexes = list(run)
        before = lines[indexes[0] - 1] if indexes[0] else ""
        trailing = _TRAILING.search(before)
        if marker == "*":
            opened = real = before.lstrip().startswith("/*") and "*/" not in before
        else:
            opened = trailing is not None and trailing[1] == marker
            real = opened or marker[0] == "#" or any(_PROSE.search(lines[i]) for i in indexes)
        if real:
            comments |= dict.fromkeys(range(indexes[0] - opened, indexes[-1] + 1), marker)
    return comments


def _unwrapped(lines: Sequence[str], comments: dict[int, str]) -> list[str]:
    """A comment keeps its first marker, so that code which is commented out stays so."""
    return [
        _bare(line) if index in comments and comments.get(index - 1) == comments[index] else line
        for index, line in enumerate(lines)
    ]
