"""Puts untrusted text into Markdown so that it stays text, and stays readable as source."""

import re
import textwrap
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from moot.patterns import lazy
from moot.text import one_line, printable

_INLINE = lazy(r"[\\`*\[\]<|~]|(?<![^\W_])_|_(?![^\W_])|&(?=#?\w+;)|(?<=\{)[{%]|:(?=//)")
_BLOCK_START = lazy(r"^(?:\d+(?=[.)](?: |$))|(?=[#>+=-]))")
_CLOSES_HEADING = lazy(r"(?<= )#(?=#*$)")
_SIMPLE_CODE = lazy(r"(?<![`\\])(`[^`\s<|\\](?:[^`<|\\]*[^`\s<|\\])?`)(?!`)")


# GitHub makes links of these whatever is escaped in them, but never inside code.
_ADDRESS = lazy(
    r"(?<![\w.+-])((?:(?:https?|ftp)://|www\.|[\w.+-]{1,64}@(?=[\w-]+\.[a-z]))[^\s`<>|\\]*[\w/=#-])",
    re.IGNORECASE,
)


@dataclass(frozen=True, kw_only=True)
class Writer:
    """The Markdown of reports, records and a debate's papers.

    `text`, `code`, `block` and `table` take untrusted text. The others take what those made.
    """

    bullet: str = "-"

    def text(self, words: str) -> str:
        return escape(words, keep_code=True)

    def code(self, words: str) -> str:
        return code_span(words)

    def block(self, lines: str, language: str = "text") -> str:
        return code_block(textwrap.dedent(lines), language)

    def table(self, columns: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
        head, *body = (map(self.text, row) for row in (columns, *rows))
        return "\n".join(f"| {' | '.join(row)} |" for row in (head, ["---"] * len(columns), *body))

    def heading(self, level: int, source: str) -> str:
        return f"{'#' * level} {source}"

    def item(self, first: str, *more: str) -> str:
        return blocks(f"{self.bullet} {first}", *(textwrap.indent(part, "  ") for part in more))

    def bullets(self, lines: Iterable[str], under: str = "") -> str:
        """With no lines, nothing: not even the title that they go `under`."""
        items = "\n".join(self.item(line) for line in lines if line)
        return items and blocks(under, items)


def blocks(*parts: str | None) -> str:
    return "\n\n".join(filter(None, parts))


def document(*parts: str | None) -> str:
    return blocks(*parts) + "\n"


def escape(text: str, *, keep_code: bool = False) -> str:
    """One line that is safe in a paragraph, a heading, a list item, a link's label or a table.

    With `keep_code`, simple `code` spans stay code.
    """
    line = one_line(text)
    pieces = _SIMPLE_CODE.split(line) if keep_code else [line]
    line = "".join(piece if i % 2 else _escape_inline(piece) for i, piece in enumerate(pieces))
    return _CLOSES_HEADING.sub(r"\\#", _BLOCK_START.sub(r"\g<0>\\", line, count=1))


def _escape_inline(text: str) -> str:
    pieces = enumerate(_ADDRESS.split(text))
    escaped = "".join(f"`{p}`" if i % 2 else _INLINE.sub(r"\\\g<0>", p) for i, p in pieces)
    # GitHub reads what lies between two dollar signs as mathematics.
    return escaped.replace("$", r"\$") if text.count("$") > 1 else escaped


def code_span(text: str) -> str:
    """Inline code on one line. In a table cell, put a backslash before each `|` of the result."""
    line = one_line(text)
    if not line:
        return ""
    fence = "`" * (_longest_fence(line) + 1)
    pad = " " if "`" in (line[0], line[-1]) else ""
    return f"{fence}{pad}{line}{pad}{fence}"


def code_block(text: str, language: str = "") -> str:
    """A fenced block that its content cannot close. It has no final newline."""
    body = printable(text).strip("\n")
    fence = "`" * max(3, _longest_fence(body) + 1)
    return f"{fence}{re.sub(r'[^A-Za-z0-9+#-]', '', language)}\n{body}\n{fence}"


def _longest_fence(text: str) -> int:
    return max(map(len, re.findall("`+", text)), default=0)
