"""A Markdown or reStructuredText document as a tree of sections. Lines count from 1."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache
from typing import TYPE_CHECKING, Literal

from moot.errors import InputError
from moot.patterns import lazy

if TYPE_CHECKING:
    from docutils import nodes
    from markdown_it import MarkdownIt
    from markdown_it.tree import SyntaxTreeNode

MAX_LINES = 10_000

_FRONT_MATTER = lazy(r"\s*---[ \t]*\n(.*?\n)??(?:---|\.\.\.)[ \t]*(?:\n|\Z)", re.DOTALL)
_FIELD = lazy(r"^([\w-][\w -]*):(.*)$", re.MULTILINE)
_COMMENT = lazy(r"(?<!\\)<!--[^<>]*-->")
_RST_LINK = lazy(r"(?::[\w:]{1,30}:)?(?<![`\\])`([^`<]+)(?:<[^`>]*>)?`(?!`)_{0,2}")
# docutils would end a line at each of these, and then count lines differently from an editor.
_ODD_BREAKS = lazy("[\v\f\x1c-\x1e\x85\u2028\u2029]")


@dataclass(frozen=True)
class Block:
    """A paragraph, a list item or a table row. Code, comments and directives are no blocks.

    `text` is inline source: for an item, its first paragraph; for a row, cells joined by ` | `.
    `children` are the rest of an item.
    """

    kind: Literal["paragraph", "item", "row"]
    text: str
    start: int
    end: int
    children: tuple["Block", ...] = ()


@dataclass(frozen=True)
class Section:
    """`start` and `end` span the heading and the subsections. `text` is the section's own body."""

    title: str
    level: int
    start: int
    end: int
    text: str = ""
    blocks: tuple[Block, ...] = ()
    sections: tuple["Section", ...] = ()
    heading_end: int = 0

    @property
    def items(self) -> tuple[Block, ...]:
        return tuple(block for block in self.blocks if block.kind == "item")

    @property
    def paragraphs(self) -> tuple[Block, ...]:
        return tuple(block for block in self.blocks if block.kind == "paragraph")

    def walk(self) -> Iterator["Section"]:
        """This section and all under it, in the document's order."""
        yield self
        for section in self.sections:
            yield from section.walk()


@dataclass(frozen=True)
class Outline:
    """`root` has no title and holds what precedes the first heading. Front matter is all text."""

    front_matter: dict[str, object]
    root: Section
    lines: tuple[str, ...]
    rst: bool = False

    def source(self, part: Section | Block) -> str:
        return "\n".join(self.lines[part.start - 1 : part.end]).strip("\n")

    def plain(self, inline: str) -> str:
        """Inline source on one line, without links, emphasis or escapes. Code keeps its marks."""
        return " ".join((_plain_rst if self.rst else _plain_markdown)(inline).split())


# While parsing, a heading is a section that ends where its heading does.
_Part = Section | Block


def outline(text: str, suffix: str = ".md") -> Outline:
    text = text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")
    if text.count("\n") > MAX_LINES:
        raise InputError(f"The document is over the limit of {MAX_LINES:,} lines. Shorten it.")
    rst = suffix.lower() == ".rst"
    front_matter, body = ({}, text) if rst else _split_front_matter(text)
    try:
        parts = list(_rst_parts(body) if rst else _markdown_parts(body))
    except RecursionError as error:
        raise InputError("The text is nested too deeply to read. Flatten its lists.") from error
    lines = body.split("\n")
    root = _nest(Section("", 0, 1, 0), parts, lines, len(lines))
    return Outline(front_matter, root, tuple(text.split("\n")), rst)


def _nest(heading: Section, parts: Sequence[_Part], lines: Sequence[str], end: int) -> Section:
    children: list[tuple[Section, list[_Part]]] = []
    blocks = []
    for part in parts:
        if isinstance(part, Section) and (not children or part.level <= children[-1][0].level):
            children.append((part, []))
        elif children:
            children[-1][1].append(part)
        elif isinstance(part, Block):
            blocks.append(part)
    ends = [*(child.start - 1 for child, _ in children), end]
    return replace(
        heading,
        end=end,
        heading_end=heading.end,
        text="\n".join(lines[heading.end : ends[0]]).strip("\n"),
        blocks=tuple(blocks),
        sections=tuple(
            _nest(child, inside, lines, last)
            for (child, inside), last in zip(children, ends[1:], strict=True)
        ),
    )


def _item(inside: Sequence[Block], start: int, end: int) -> Block:
    if inside and inside[0].kind == "paragraph":
        return Block("item", inside[0].text, start, end, tuple(inside[1:]))
    return Block("item", "", start, end, tuple(inside))


def _split_front_matter(text: str) -> tuple[dict[str, object], str]:
    """The fields, and the text with blank lines in their place."""
    match = _FRONT_MATTER.match(text)
    if not match or not _FIELD.search(source := match[1] or ""):
        return {}, text
    import yaml

    try:
        # The base loader builds only strings, lists and maps: `no` and `0010` stay as typed.
        fields = yaml.load(source, yaml.BaseLoader)
    except (yaml.YAMLError, RecursionError, ValueError, OverflowError):
        fields = None
    if not isinstance(fields, dict):
        fields = {key: value.strip(" \t\"'") for key, value in _FIELD.findall(source)}
    body = "\n" * match[0].count("\n") + text[match.end() :]
    return {str(key).strip().lower(): value for key, value in fields.items()}, body


@cache
def _markdown(inline: bool) -> "MarkdownIt":
    from markdown_it import MarkdownIt

    parser = MarkdownIt("commonmark").enable("table")
    return parser if inline else parser.disable("inline")


def _markdown_parts(text: str) -> Iterator[_Part]:
    from markdown_it.tree import SyntaxTreeNode

    for node in SyntaxTreeNode(_markdown(inline=False).parse(text)).children:
        if node.type == "heading" and node.map:
            title = _COMMENT.sub("", node.children[0].content).strip()
            yield Section(title, int(node.tag[1]), node.map[0] + 1, node.map[1])
        else:
            yield from _markdown_blocks(node)


def _markdown_blocks(node: "SyntaxTreeNode") -> Iterator[Block]:
    first, end = node.map or (0, 0)
    if node.type == "paragraph":
        yield Block("paragraph", node.children[0].content, first + 1, end)
    elif node.type == "tr":
        cells = (cell.children[0].content for cell in node.children)
        yield Block("row", " | ".join(cells), first + 1, end)
    else:
        inside = [block for child in node.children for block in _markdown_blocks(child)]
        yield from [_item(inside, first + 1, end)] if node.type == "list_item" else inside


def _plain_markdown(inline: str) -> str:
    if not re.search(r"[\\*_\[<&]", inline):
        return inline
    words = []
    for token in _markdown(inline=True).parseInline(inline)[0].children or ():
        if token.type == "code_inline":
            words.append(f"{token.markup}{token.content}{token.markup}")
        elif token.type.endswith("break"):
            words.append(" ")
        elif token.type != "html_inline":
            words.append(token.content)
    return "".join(words)


def _rst_parts(text: str) -> Iterator[_Part]:
    from docutils.frontend import get_default_settings
    from docutils.parsers.rst import Parser
    from docutils.utils import new_document

    settings = get_default_settings(Parser)
    settings.file_insertion_enabled = settings.raw_enabled = False
    settings.report_level = settings.halt_level = 5
    settings.syntax_highlight = "none"
    settings.line_length_limit = 100_000
    document = new_document("record", settings)
    text = _ODD_BREAKS.sub(" ", text)
    try:
        Parser().parse(text, document)
    except (AssertionError, AttributeError, LookupError, TypeError, ValueError) as error:
        raise InputError("The text is not valid reStructuredText. Check its markup.") from error
    yield from _rst_sections(document, text.split("\n"), 1)


def _rst_sections(parent: "nodes.Element", lines: Sequence[str], level: int) -> Iterator[_Part]:
    from docutils import nodes

    for node in parent.children:
        if isinstance(node, nodes.section) and isinstance(title := node[0], nodes.title):
            underline = min(title.line or 2, len(lines))
            overlined = underline > 2 and lines[underline - 3] == lines[underline - 1]
            yield Section(title.rawsource, level, underline - 1 - overlined, underline)
            yield from _rst_sections(node, lines, level + 1)
        else:
            yield from _rst_blocks(node)


def _rst_blocks(node: "nodes.Node") -> Iterator[Block]:
    from docutils import nodes

    if not isinstance(node, nodes.Element) or isinstance(node, nodes.system_message):
        return
    if isinstance(node, nodes.paragraph | nodes.term):
        start = node.line or 1
        yield Block("paragraph", node.rawsource, start, start + node.rawsource.count("\n"))
        return
    inside = [block for child in node.children for block in _rst_blocks(child)]
    if not inside:
        return
    start, end = inside[0].start, inside[-1].end
    if isinstance(node, nodes.list_item):
        yield _item(inside, start, end)
    elif isinstance(node, nodes.field):
        yield Block("paragraph", f"{node[0].astext()}: {inside[0].text}", start, end)
    elif isinstance(node, nodes.row):
        yield Block("row", " | ".join(block.text for block in inside), start, end)
    else:
        yield from inside


def _plain_rst(inline: str) -> str:
    def words(text: str) -> str:
        bare = re.sub(r"(?<!\\)\*{1,2}", "", _RST_LINK.sub(lambda link: link[1].strip(), text))
        return re.sub(r"\\ |\\(.)", lambda escape: escape[1] or "", bare)

    pieces = re.split(r"(?<!\\)``([^`]+)``", inline)
    return "".join(f"`{piece}`" if i % 2 else words(piece) for i, piece in enumerate(pieces))
