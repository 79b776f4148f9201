"""Cutting a file of any language into pieces that start where a definition does."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from moot.patterns import lazy
from moot.repo.file_types import is_config, is_prose

LINE_CHARACTERS = 55
SHORT_DOC = 3

_MODIFIERS = (
    r"(?:(?:export|default|pub(?:\(\w+\))?|public|private|protected|internal|static|final|async"
    r"|abstract|unsafe|extern|inline|override|open|sealed|data|suspend|declare|virtual)\s+)"
)
_DEFINITION = lazy(
    rf"\s*{_MODIFIERS}*(?:(?:def[pm]?|defmodule|class|func(?:tion)?\*?|fn|fun|sub|struct|enum|trait"
    r"|impl|interface|type|module|object|record|message|service|resource|macro_rules!)\s+"
    r"""(?:\([^()]*\)\s*|self\.|")?(\w+)(?=\s*(?:[(:{<\["=.;]|$|[A-Z]|(?:struct|interface|do|for"""
    r"|extends|implements)\b))"
    r"|(?i:(?:create|alter)\s+(?:or replace |unique )?\w+\s+(?:if not exists )?)\W?(?:\w+\.)?(\w+)"
    r"|(?:const|let|var)\s+(\w+)\s*=\s*(?:async\s*)?(?:function\b|\([^()]*\)\s*=>)"
    # The C family has no keyword: a name, its parameters, and a body instead of a semicolon.
    r"|(?!(?:if|else|for|while|switch|return|catch|do|new|try|match|case)\b)"
    r"(?:[\w<>\[\],:*&?]+\s+){0,5}[*&]?(?:\w+::)?(\w+)\([^;=]*\)[\w\s:<>\[\],]*\{\s*$)"
    r"|(?:[\w<>\[\],:*&]+ +){1,5}\**(?:\w+::)?(\w+)\([^;=]*$"
    rf"|\s*{_MODIFIERS}+(?:[\w<>\[\],?]+\s+){{1,3}}(\w+)\([^;=]*$"
)
_OPENS = lazy(r"\s*+\w++!?\s++[\w\"]")
_ASSIGNMENT = lazy(
    r"(?:\s*(?:self\.|this\.|#define\s+|(?:\w+\s+){0,2}(?:const|static|final)\s+(?:\w+\s+){0,2}?)"
    r"|(?:export\s+|let\s+|var\s+)?|\s+(?=[A-Z][A-Z_\d]+\b|\w+: [^=]{1,60}= [\d\"'TF]))"
    r"([A-Za-z_]\w{2,})(?:\s*(?::[^=]{1,60})?=(?!=)| +[\d\"(])"
)
_KEY = lazy(r"""[\s-]*(?:export |ENV )?["']?(?:\w+\.)*([A-Za-z_][\w-]{2,})["']?\s*[:=]""")
_SECTION = lazy(r"\[|[A-Za-z_\"]\S*:\s*$|  [\w\"-]+: *[{\[]?$")
_HEADING = lazy(r"#{1,6} +(.+)")
_UNDERLINE = lazy(r"([=~^-])\1{2,}\s*")
_VALUE = lazy(r"[=:] ?(?:[1-9]|0\.\d|[Tt]rue\b|[Ff]alse\b)|[A-Z_]{4} ?[:=]")
_TRIPLE = '"""'
_DOC = lazy(rf"\s*r?({_TRIPLE}|/\*\*)")
_PREAMBLE = ("@", "#", "//", "/*", "*", "--", "[")


@dataclass(frozen=True, slots=True)
class Chunk:
    """Lines `start` to `end`. `inside` names what encloses them; `defines`, what they define.

    `is_doc` marks a definition's long docstring or block comment, which is a chunk of its own.
    """

    path: str
    start: int
    end: int
    text: str
    inside: tuple[str, ...]
    defines: tuple[str, ...]
    is_doc: bool = False

    @property
    def has_values(self) -> bool:
        """It gives names to numbers, switches or constants."""
        return bool(set(self.defines) - set(self.inside) and _VALUE.search(self.text))


def chunks_of(path: str, text: str, most: int) -> Iterator[Chunk]:
    """Pieces of at most `most` lines. Each piece of a long definition carries its name."""
    lines = text.split("\n")
    heads = [line[:200] for line in lines]
    prose, config = is_prose(path), is_config(path)
    marks = _headings(heads) if prose else _sections(heads) if config else _definitions(heads)
    starts = sorted(marks.keys() | {0})
    scope: list[tuple[int, str]] = []
    for start, stop in zip(starts, [*starts[1:], len(lines)], strict=True):
        depth, name = marks.get(start, (0, ""))
        scope = [*(outer for outer in scope if outer[0] < depth), (depth, name)]
        inside = tuple(name for _, name in scope[-2:] if name)
        code = start if prose or config else _after_doc(heads, start, stop)
        for first, last in (*_pieces(lines, start, code, most), *_pieces(lines, code, stop, most)):
            names = [] if prose else _assigned(heads[first:last], config)
            if name and not prose and not config:
                names.append(name)
            body = "\n".join(lines[first:last])
            defines = tuple(dict.fromkeys(names))
            yield Chunk(path, first + 1, last, body, inside, defines, is_doc=first < code)


def _assigned(lines: Sequence[str], config: bool) -> list[str]:
    likely = lines if config else (line for line in lines if "=" in line or "#define" in line)
    return [found[1] for found in map((_KEY if config else _ASSIGNMENT).match, likely) if found]


def _after_doc(lines: Sequence[str], start: int, stop: int) -> int:
    """Where the code begins after a long docstring or block comment, else `start`."""
    for first in range(start, min(stop, start + 30)):
        if found := _DOC.match(lines[first]):
            closing = "*/" if found[1] == "/**" else found[1]
            if closing in lines[first][found.end() :]:
                break
            last = next((i for i in range(first + 1, stop) if closing in lines[i]), start)
            return last + 1 if last - first >= SHORT_DOC else start
        if _TRIPLE in lines[first]:
            break
    return start


def _definitions(lines: Sequence[str]) -> dict[int, tuple[int, str]]:
    """Depth and name by the index of the first line, comments and decorators included."""
    marks: dict[int, tuple[int, str]] = {}
    nested = False
    for index, line in enumerate(lines):
        if not line:
            continue
        if ("(" in line or _OPENS.match(line)) and (found := _DEFINITION.match(line)):
            start = index
            while start and index - start < 40 and lines[start - 1].lstrip().startswith(_PREAMBLE):
                start -= 1
            marks[start] = (len(line) - len(line.lstrip()), found[found.lastindex or 0])
            nested = True
        elif nested and line[0].isalpha() and not lines[index - 1] and line != "end":
            marks[index] = (0, "")
            nested = False
    return marks


def _sections(lines: Sequence[str]) -> dict[int, tuple[int, str]]:
    return {
        index: (int(line[0] == " "), line.strip(' []{:"'))
        for index, line in enumerate(lines)
        if _SECTION.match(line)
    }


def _headings(lines: Sequence[str]) -> dict[int, tuple[int, str]]:
    marks = {}
    fenced = False
    for index, line in enumerate(lines):
        fenced ^= line.startswith("```")
        if not fenced and (found := _HEADING.match(line)):
            marks[index] = (found.start(1), found[1])
        elif not fenced and index and lines[index - 1] and _UNDERLINE.fullmatch(line):
            marks[index - 1] = (2, lines[index - 1])
    return marks


def _pieces(lines: Sequence[str], start: int, stop: int, most: int) -> Iterator[tuple[int, int]]:
    """Half-open ranges with no blank line at either end, cut at a blank line where one is near."""
    while stop > start and not lines[stop - 1].strip():
        stop -= 1
    while start < stop:
        if not lines[start].strip():
            start += 1
            continue
        end, room = start + 1, most * LINE_CHARACTERS - len(lines[start])
        while end < min(stop, start + most) and (room := room - len(lines[end])) >= 0:
            end += 1
        if end < stop:
            blanks = (i for i in range(end, start + (end - start) // 3, -1) if not lines[i].strip())
            end = next(blanks, end)
        while not lines[end - 1].strip():
            end -= 1
        yield start, end
        start = end
