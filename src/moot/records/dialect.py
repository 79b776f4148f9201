"""The few pieces of markup that a record needs, in Markdown and in reStructuredText."""

import json
import posixpath
import re
import textwrap
from dataclasses import dataclass
from urllib.parse import quote

from moot import markup
from moot.patterns import lazy
from moot.records.decision import Link
from moot.records.style import Style
from moot.text import one_line, printable

_RST_INLINE = lazy(r"[\\`*|\[]|_(?![^\W_])|(?<=:):|:(?=//)|@")
# A list marker, a field, a directive, an option list or a transition.
_RST_BLOCK_START = lazy(r"[^\w\\`]|_|\w+[.)](?: |$)")
_RST_CODE = lazy(r"(?<!\S)(`[^`\s\\](?:[^`\\]*[^`\s\\])?`)(?=[\s.,;:!?)]|$)")


@dataclass(frozen=True)
class Markdown(markup.Writer):
    """`path` is the file being written, from which links start."""

    style: Style
    path: str

    def literal(self, character: str) -> str:
        """One character, spelled so that no reader takes it for a separator."""
        return f"\\{character}" if character.isascii() else f"&#{ord(character)};"

    def link(self, link: Link) -> str:
        label = re.sub(r"^(\d+)\\\.", r"\1.", self.text(link.label))
        return f"[{label}]({quote(self.target(link))})"

    def target(self, link: Link) -> str:
        return posixpath.relpath(f"/{link.path}", posixpath.dirname(f"/{self.path}"))


class Rst(Markdown):
    def text(self, words: str) -> str:
        line = "".join(
            f"`{piece}`" if i % 2 else _RST_INLINE.sub(r"\\\g<0>", piece)
            for i, piece in enumerate(_RST_CODE.split(one_line(words)))
        )
        return f"\\ {line}" if _RST_BLOCK_START.match(line) or set(line) == {"\\"} else line

    def literal(self, character: str) -> str:
        return f"\\{character}"

    def code(self, words: str) -> str:
        line = one_line(words)
        return self.text(line) if "`" in line or not line else f"``{line}``"

    def block(self, lines: str, language: str = "") -> str:
        # `textwrap.indent` splits where docutils does, which is at more than `\n`.
        return "::\n\n" + textwrap.indent(textwrap.dedent(printable(lines)).strip("\n"), "  ")

    def heading(self, level: int, source: str) -> str:
        from docutils.utils import column_width

        return (
            f"{source}\n{self.style.underlines[min(level, 3) - 1] * max(4, column_width(source))}"
        )

    def link(self, link: Link) -> str:
        words = re.sub(r"[\\`<>]", r"\\\g<0>", one_line(link.label))
        if link.sphinx:
            return f":doc:`{words} <{posixpath.splitext(self.target(link))[0]}>`"
        return f"`{words} <{re.sub('_$', '%5F', quote(self.target(link)))}>`__"


def dialect(style: Style, path: str) -> Markdown:
    return (Rst if path.lower().endswith(".rst") else Markdown)(style, path, bullet=style.bullet)


def yaml_value(text: str) -> str:
    line = re.sub("[\ufffe\uffff]", "", one_line(text))
    is_word = re.fullmatch(r"(?i)y|n|yes|no|on|off|true|false|null", line)
    plain = re.fullmatch(r"[A-Za-z][\w -]*", line) and not is_word
    return line if plain else json.dumps(line, ensure_ascii=False)
