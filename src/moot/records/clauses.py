"""Where a quote stands in a file: its whole clause, the blocks around it, and clauses like it.

A clause is an expression, as far as the nearest comma, bracket or end of a line, or a sentence.
"""

import posixpath
import re
import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache, cached_property

from moot.patterns import lazy
from moot.repo.file_types import is_prose

REACH = 400
"""Characters on each side of a quote in which its clause is looked for."""
MOST = 200
"""Look-alikes that are told apart in one file."""

_STRING = r""""(?:[^"\\\n]|\\.)*+"|'(?:[^'\\\n]|\\.)*+'"""
_HASH, _SLASHES, _STARS = r"(?<!\S)#.*", r"(?<![:\\])//.*", r"/\*(?s:.*?)(?:\*/|\Z)"
_TAGS, _DASHES = r"<!--(?s:.*?)(?:-->|\Z)", r"--.*"
_TRIPLE = r"""\"{3}(?s:.*?)\"{3}|'{3}(?s:.*?)'{3}"""
_COMMENTS = {
    "py pyi": rf"#.*|^[ \t]*r?(?:{_TRIPLE})",
    "c h cc cpp hpp cs java kt kts scala go rs swift dart js jsx mjs cjs ts tsx mts css scss less "
    "proto gradle groovy jsonc json5 sol zig m mm prisma": rf"{_SLASHES}|{_STARS}",
    "php tf hcl": rf"{_HASH}|{_SLASHES}|{_STARS}",
    "sql": rf"{_DASHES}|{_STARS}",
    "lua hs elm": _DASHES,
    "ini cfg clj el lisp": rf"{_HASH}|^[ \t]*;.*",
    "xml html csproj props vue svelte": rf"{_TAGS}|^[ \t]*//.*",
}
_SYNTAX = {kind: comment for kinds, comment in _COMMENTS.items() for kind in kinds.split()}
_OTHERWISE = rf"{_HASH}|^[ \t]*//.*"

_TOKEN = lazy(r"""(?<=["']) +(?=["'])|[A-Za-z0-9_]+|\S""")
_SAME = str.maketrans("'‘’“”–—", '"""""--')
_MARGIN = lazy(r"(?m)^[ \t]*(?:#+:?|//[/!]?|/?\*+|--|;+|>)(?=\s|$)")
_PIECE = lazy(rf"{_STRING}|\\\n|\n\s*(?:[*+/?|&%]+ |\.\w|(?:and|or) )|[][(){{}},;\n]")
_SENTENCE_END = lazy(r"""[.!?](?=\s|$)|[。|]|\n\s*(?:\n|$|[-*+#=] |\d+\. )|\"{3}|\*/""")
_SUBJECT = lazy(r"\W*\w+(?:[ .-]\w+){0,2}")
_CONDITION = lazy(r"\s*(?:if|elif|elsif|else|unless|case|when)\b")
_OPERAND = lazy(r"\s*(?:[-+*/%|&?<>^.]|(?:if|or|and|unless)\b)\s*\S|\d")


def key(text: str) -> str:
    """What is left of a text when a formatter's choices are taken away."""
    tokens = "\0".join(_TOKEN.findall(text.translate(_SAME)))
    return re.sub(r",\0(?=[])}])", "", tokens).rstrip(",;\0")


def checksum(text: str) -> int:
    return zlib.crc32(key(text).encode(errors="replace"))


def _blank(found: re.Match[str]) -> str:
    return "\n".join(" " * len(line) for line in found[0].split("\n"))


@cache
def _scanner(comment: str) -> re.Pattern[str]:
    return re.compile(rf"(?P<comment>{comment})|{_TRIPLE}|{_STRING}|`[^`]*+`", re.MULTILINE)


def _pattern(words: str) -> re.Pattern[str]:
    """Matches whatever has the same `key`."""
    alike = {'"': "[\"'‘’“”]", "-": "[-–—]", " ": " +"}
    parts = [
        (r"(?:,\s*)?" if token in "])}" and at else "") + alike.get(token, re.escape(token))
        for at, token in enumerate(key(words).split("\0"))
    ]
    # What comes before is looked at last, since a pattern that starts with a word is far quicker.
    if re.match(r"\w", words.strip(), re.ASCII):
        parts[0] += rf"(?<!\w{parts[0]})"
    end = r"(?!\w)" if re.fullmatch(r"\w+", key(words).rpartition("\0")[2], re.ASCII) else ""
    return re.compile(r"(?u:\s)*".join(parts) + end, re.ASCII)


@dataclass(frozen=True)
class Clause:
    """`left` and `right` are offsets. `extended` says that an operator goes on from the quote."""

    left: int
    right: int
    text: str
    extended: bool = False


class Page:
    """With `comments`, the text is read as sentences. Without, its comments count for nothing."""

    def __init__(self, path: str, text: str, *, comments: bool) -> None:
        self._kind = posixpath.splitext(path)[1][1:].lower()
        # `requirements.txt` is no prose.
        self._prose = comments or (is_prose(path) and self._kind != "txt")
        self.source, self.text = text, self._cleared(text)

    def _cleared(self, text: str) -> str:
        if self._prose:
            return _MARGIN.sub(_blank, text)
        scanner = _scanner(_SYNTAX.get(self._kind, _OTHERWISE))
        return scanner.sub(lambda found: _blank(found) if found[1] else found[0], text)

    @cached_property
    def _lines(self) -> list[str]:
        return self.text.split("\n")

    def lines_of(self, clause: Clause) -> tuple[int, int]:
        start = self.text.count("\n", 0, clause.left) + 1
        return start, start + clause.text.count("\n")

    def holding(self, words: str) -> list[Clause]:
        """The clauses that these words are part of."""
        words = self._cleared(words)
        found = _pattern(words).finditer(self.text) if key(words) else ()
        return [self.around(*match.span()) for _, match in zip(range(MOST), found, strict=False)]

    def beginning_like(self, words: str) -> Iterator[Clause]:
        """Clauses about the same thing, each of as many lines as `words`, or with brackets shut."""
        subject = _SUBJECT.match(words)
        for clause in self.holding(subject[0]) if subject else ():
            own = _SUBJECT.match(clause.text)
            if subject and own and key(own[0]) == key(subject[0]):
                rest = self.text[clause.left : clause.left + len(words) + REACH].split("\n")
                rest = rest[: words.count("\n") + 1]
                shut = self._prose or len(rest) == 1 or clause.text.count("\n")
                end = clause.left + len("\n".join(rest).rstrip())
                yield clause if shut else self.around(clause.left, end)

    def _whole_strings(self, left: int, right: int) -> tuple[int, int]:
        """A comma or bracket inside a string ends no clause."""
        line = max(self.text.rfind("\n", 0, left) + 1, left - REACH)
        for string in re.compile(_STRING).finditer(self.text, line, right + REACH):
            left = string.start() if string.start() < left < string.end() else left
            right = string.end() if string.start() < right < string.end() else right
        return left, right

    def around(self, left: int, right: int) -> Clause:
        left, right = (left, right) if self._prose else self._whole_strings(left, right)
        before, after = self.text[max(left - REACH, 0) : left], self.text[right : right + REACH]
        if self._prose:
            head = _SENTENCE_END.split(before + "\0")[-1][:-1]
            ended = _SENTENCE_END.match(self.text, right - 1)
            tail = "" if ended else _SENTENCE_END.split(after)[0]
        else:
            head = re.split(r"[][(){},;\n]", before)[-1]
            tail = "" if self.text[right - 1] in "([{,;" else _rest_of_expression(after)
        left, right = left - len(head.lstrip()), right + len(tail.rstrip())
        negated = re.search(r"(?:\bnot |!)\s*$", head)
        extended = not self._prose and bool(negated or _OPERAND.match(tail))
        return Clause(left, right, self.text[left:right], extended)

    def scope(self, clause: Clause) -> int:
        """By the first words of each line that it is indented under, and of its `[section]`."""
        return checksum(" ".join(head for _, head in self._heads(clause)))

    def conditions(self, clause: Clause) -> int:
        """By the whole of each condition that it stands under."""
        starts = (at for at, head in self._heads(clause) if _CONDITION.match(head))
        texts = (_rest_of_expression("\n".join(self._lines[at : at + 12])) for at in starts)
        return checksum(re.sub(r"[(),]", " ", " ".join(texts)))

    def _heads(self, clause: Clause) -> Iterator[tuple[int, str]]:
        start = 0 if self._prose else self.lines_of(clause)[0] - 1
        depth = len(self._lines[start]) - len(self._lines[start].lstrip())
        for at in reversed(range(start)):
            line = self._lines[at]
            if line[:1] == "[" and line.rstrip()[-1] == "]":
                yield at, line
                return
            if depth and (head := _SUBJECT.match(line)) and line.lstrip()[0] not in ")]}":
                indent = len(line) - len(line.lstrip())
                yield from [(at, head[0])] if indent < depth else []
                depth = min(depth, indent)


def _rest_of_expression(text: str) -> str:
    depth = 0
    for piece in _PIECE.finditer(text):
        depth += (piece[0] in "([{") - (piece[0] in ")]}")
        opens_block = piece[0] == "{" and depth == 1 and "=" not in text[: piece.start()]
        if depth < 0 or opens_block or (not depth and piece[0] in ",;\n"):
            return text[: piece.start()]
    return text.partition("\n")[0]
