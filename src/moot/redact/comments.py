"""The prose inside code: its comments and docstrings."""

import re
from collections.abc import Iterator
from functools import cache

from moot.patterns import lazy

_STRING = r"""(?<!\\)(?:"(?:\\.|[^"\\\n])*+"|'(?:\\.|[^'\\\n])*+')"""
_HASH = r"(?<!\S)#++(?![!\[{])([^\n]*)"
_SLASHES = r"(?<![:\\])//[/!]?([^\n]*)|(?<![\\\[^\w*])/\*\*?(?!/)(.*?)(?:\*/|\Z)|`[^`]*+`"
_DOCSTRING = r"""^[ \t]*+r?(?:\"\"\"(.*?)\"\"\"|'''(.*?)''')|\"\"\".*?\"\"\"|'''.*?'''"""
_MARKUP = r"<!--(.*?)(?:-->|\Z)"
_SYNTAX = {
    "py pyi pyx ex exs": f"{_DOCSTRING}|{_HASH}",
    "c cc cpp cs css cts cxx dart go gradle groovy h hpp java js json5 jsonc jsx kt kts less m mjs "
    "cjs fs hh ino mm mts prisma proto rs scala scss sol swift ts tsx zig": _SLASHES,
    "hcl php tf": f"{_SLASHES}|{_HASH}",
    "elm hs lua sql": r"--+([^\n]*)|/\*(.*?)(?:\*/|\Z)",
    "clj el ini lisp": rf"(?<!\S);+([^\n]*)|{_HASH}",
    "astro csproj htm html svelte vue xml": f"{_MARKUP}|{_SLASHES}",
}
_LINE = lazy(r"^[ \t]*+(?:\*(?=\s|$))?[ \t]*+(.*\S)", re.M)


@cache
def _tokens(suffix: str) -> re.Pattern[str]:
    """Strings are matched too, so that no comment is found in one."""
    syntax = next((found for kinds, found in _SYNTAX.items() if suffix in kinds.split()), _HASH)
    return re.compile(f"{syntax}|{_STRING}", re.M | re.S)


def _comments(path: str, text: str) -> Iterator[tuple[int, int]]:
    tokens = _tokens(path.rpartition(".")[2].lower()).finditer(text)
    return (token.span(token.lastindex) for token in tokens if token.lastindex)


def literals(path: str, text: str) -> list[tuple[int, int]]:
    """Where the strings and the comments are."""
    return [token.span() for token in _tokens(path.rpartition(".")[2].lower()).finditer(text)]


def only_comments(path: str, text: str, docstrings: bool = True) -> str:
    """The text with spaces in place of its code, so that offsets and lines stay as they are."""
    pieces, done = [], 0
    for start, end in _comments(path, text):
        if not docstrings and text.endswith(('"""', "'''"), 0, start):
            continue
        for line in _LINE.finditer(text[start:end]):
            gap = text[done : start + line.start(1)].split("\n")
            pieces += ["\n".join(" " * len(code) for code in gap), line[1]]
            done = start + line.end(1)
    return "".join(pieces)


def without_comments(path: str, text: str) -> str:
    edges = [0, *(edge for span in _comments(path, text) for edge in span), len(text)]
    return "".join(text[start:end] for start, end in zip(edges[::2], edges[1::2], strict=True))
