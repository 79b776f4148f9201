"""A file's text as a seat reads it, and the way back from that text to the file's bytes."""

import re
import unicodedata
from collections.abc import Iterable, Iterator, Mapping

from moot.patterns import lazy
from moot.text import encoding_of, printable

WITHHELD = "[…]"
PICTURE = "[picture]"

Span = tuple[int, int]

_STRING = r'"(?:[^"\\\n]|\\.)*+"'
# A notebook stores a text as one string, or as a list of its lines.
_LINES = rf"({_STRING}|\[(?:\s*+{_STRING},?)*+\s*+\])"
_NOTEBOOK_PICTURE = lazy(rf'("(?:image/[\w.+-]{{1,20}}|application/pdf)":\s*+){_LINES}')
_MARKDOWN_CELL = lazy(
    rf'"cell_type":\s*+"markdown"(?:(?!"cell_type").)*?"source":\s*+{_LINES}', re.S
)
_JSON_LETTER = lazy(r"\\u\w{4}|\\?.")
_UNESCAPED = {"\\n": " \n", '\\"': ' "'}
_INLINE_DATA = lazy(r"(data:image/[\w.+-]{1,20};base64,)[A-Za-z0-9+/=]{200,}")
_LINE_END = lazy(r"(\r\n|\r|\n)")


def as_seen(text: str, path: str = "") -> str:
    """Accents composed, and colour codes and pictures gone. Every line keeps its number."""
    if is_notebook(path):
        text = _NOTEBOOK_PICTURE.sub(lambda m: f'{m[1]}"{PICTURE}"' + "\n" * m[2].count("\n"), text)
    if ";base64," in text:
        text = _INLINE_DATA.sub(rf"\1{PICTURE}", text)
    return unicodedata.normalize("NFC", printable(text) if "\x1b" in text else text)


def blanked(text: str, spans: Iterable[Span], path: str = "") -> str:
    """The text with one mark in place of each span. Every line keeps its number."""
    spans = _json_values(text, sorted(spans)) if is_notebook(path) else spans
    return replaced(text, ((start, end, WITHHELD) for start, end in spans))


def replaced(text: str, marks: Iterable[tuple[int, int, str]]) -> str:
    """With a mark in place of each span, or one for those that touch. Lines keep their numbers."""
    pieces: list[str] = []
    done = 0
    for start, end, mark in sorted(marks):
        if end > max(start, done):
            shown = "" if pieces and start <= done else mark
            pieces += [text[done:start], shown, "\n" * text.count("\n", max(start, done), end)]
            done = end
    return "".join([*pieces, text[done:]])


def with_lines(text: str, changed: Mapping[str, str]) -> str:
    return "\n".join(changed.get(line, line) for line in text.split("\n")) if changed else text


def markdown_cells(notebook: str) -> Iterator[tuple[int, str]]:
    """Each cell's start and its prose, in which spaces and line ends stand for the JSON."""

    def prose(piece: re.Match[str]) -> str:
        line = "\n" + piece[1][1:-1].removesuffix("\\n") if piece[1] else ""
        return _JSON_LETTER.sub(lambda m: _UNESCAPED.get(m[0], m[0]), line).ljust(len(piece[0]))

    for cell in _MARKDOWN_CELL.finditer(notebook):
        yield cell.start(1), re.sub(rf'({_STRING})|[^"]+', prose, cell[1])


def rewritten(data: bytes, seen: str, shown: str) -> bytes:
    """`data`, which reads as `seen`, changed to read as `shown`, in its own encoding."""
    if seen == shown:
        return data
    encoding = encoding_of(data)
    parts = _LINE_END.split(data.decode(encoding, errors="replace"))
    for number, (old, new) in enumerate(zip(seen.split("\n"), shown.split("\n"), strict=True)):
        if old != new:
            parts[2 * number] = new
    return "".join(parts).encode(encoding, errors="replace")


def is_notebook(path: str) -> bool:
    return path.lower().endswith(".ipynb")


def _json_values(text: str, spans: list[Span]) -> Iterator[Span]:
    """What the spans hold of strings, by whole characters: blanking it leaves valid JSON."""
    for found in re.finditer(rf'("(?:cell|output)_type":\s*+)?{_STRING}(:)?', text):
        near = [(a, b) for a, b in spans if a < found.end() and found.start() < b]
        if near and not found.lastindex:
            for letter in _JSON_LETTER.finditer(text, found.start() + 1, found.end() - 1):
                if any(a < letter.end() and letter.start() < b for a, b in near):
                    yield letter.span()
