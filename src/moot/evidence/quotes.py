"""Finding a quote in a text, whatever its spacing and however a comment was wrapped."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from itertools import accumulate, groupby
from unicodedata import normalize

# Matching whole tokens keeps `x = 1` out of `max = 10` and `= 0` out of `!= 0`. A string of
# spaces is a token, so that " " is not "". Scripts without spaces go by the character.
_TOKEN = re.compile(
    r"""(?:(?<=[(=,\[])|(?<=[(=,\[] ))(?:" +"|' +')"""
    r"|[\u3040-\u9fff]|\d\w*(?:\.\d\w*)*|[^\W\u3040-\u9fff]+|[-+*/<>=!&|%^~]+|[^\s\0]"
)
_MARKER = re.compile(r"\s*(#+:?|//[/!]?|--|;+|%+|\*|>)(?=\s|$)")
_TRAILING = re.compile(r"\S\s+(#|//|--) \w+ \w")
_PROSE = re.compile(r"[^\W\d]\w*[,.]? +[^\W\d]")


def locate(quote: str, text: str, near: int | None = None) -> tuple[int, int] | None:
    """First and last line, from 1, of the match nearest to the line `near`, or the first match."""
    said, lines = (normalize("NFC", words).split("\n") for words in (quote.strip(), text))
    places = set(_places([said], lines))
    comments = _comments(lines)
    if comments:
        unwrapped = _unwrapped(lines, comments)
        places.update(_places([said, _unwrapped(said, _comments(said))], unwrapped))
        # A quote from the middle of a comment has markers of its own, or has them on some lines.
        for marker in set(comments.values()) & {_marker(line) for line in said}:
            bare = [_bare(line) if _marker(line) == marker else line for line in said]
            places.update(
                (start, end)
                for start, end in _places([bare], unwrapped)
                if all(comments.get(index) == marker for index in range(start - 1, end))
            )
    line = near or 0
    return min(
        places,
        key=lambda place: (max(place[0] - line, line - place[1], 0), abs(place[0] - line), place),
        default=None,
    )


def _spelled(line: str) -> str:
    return "".join(f"{' '.join(token.split())}\0" for token in _TOKEN.findall(line))


def _places(quotes: Sequence[Sequence[str]], lines: Sequence[str]) -> Iterator[tuple[int, int]]:
    spelled = [_spelled(line) for line in lines]
    haystack = "\0" + "".join(spelled)
    ends = list(accumulate(map(len, spelled)))
    for needle in {"\0" + "".join(map(_spelled, quote)) for quote in quotes} - {"\0"}:
        at = haystack.find(needle)
        while at >= 0:
            first = bisect_right(ends, at)
            yield first + 1, bisect_right(ends, at + len(needle) - 2) + 1
            at = haystack.find(needle, ends[first])


def _marker(line: str) -> str:
    found = _MARKER.match(line)
    return found[1] if found else ""


def _bare(line: str) -> str:
    return line.lstrip().removeprefix(_marker(line))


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
