"""Typed prose: its one spelling, its sentences and its language."""

import re
import unicodedata
from collections.abc import Iterator

from moot.brief import Language
from moot.patterns import lazy
from moot.text import printable

SPACES = str.maketrans(dict.fromkeys("\u00a0\u2002\u2003\u2007\u2009\u202f\u3000", " "))
_PLAIN = SPACES | str.maketrans("‘’“”", "''\"\"", "\ufeff\u200b\ufe0f")
_SHADOW = {
    code: letter
    for code in range(0x41, 0x250)
    if chr(code).isalpha() and (letter := unicodedata.normalize("NFD", chr(code))[0].lower())
}
FENCE = lazy(r"^[ \t]{0,8}(```|~~~).*?(?:^[ \t]{0,8}\1[`~]*|\Z)", re.M | re.S)
ATOM = lazy(
    r"`[^`\n]{0,200}`|\"[^\"\n]{0,200}\"|\([^()\n]{0,200}\)|\[[^\[\]\n]{0,200}\]"
    r"|(?<!\w)'[^'\n]{0,200}'(?!\w)"
)
"""What is quoted or bracketed, and so is read as one word."""
_WORD = lazy(r"[^\W_]+[+#]*")
_BULLET = lazy(r"\s*(?:(?:[-*+•>]|#{1,6}|\d{1,2}[.)])\s+)*")
_END = lazy(r"[.?!…][\"')*]{0,3}(?=\s)|\n")
_ABBREVIATION = lazy(r"(?:\b(?:vs?|e\.g|i\.e|cf|approx|ej|mr|ms|dr|sr|sra)|^\W*\d\d?)\.$", re.I)
_WRAPPED = lazy(
    r"[ \t]*(?!\w{1,2}[.)] |[\w-]{1,20}: )(?:(?P<lower>[a-zà-ÿ])|(?!I\b|My |We |The )[\w`(\[])"
)
_ENGLISH = frozenset(
    "the or and for should we which what is to of in with use better how i our do it on "  # noqa: SIM905
    "between are that this why does be compare choose where must not".split()
)
_SPANISH = frozenset(
    "el la los las o u y para que cual es de del en con usar mejor como entre un una "  # noqa: SIM905
    "conviene elegir decidir comparar compara debemos deberiamos usamos por se al nuestro "
    "nuestra donde debe mas lo".split()
)


def tidy(text: str) -> str:
    """One spelling for what editors and terminals write in several."""
    text = printable(text.replace("\r\n", "\n").replace("\r", "\n")).translate(_PLAIN)
    lines = (line.rstrip() for line in unicodedata.normalize("NFC", text).split("\n"))
    return re.sub(r"\n{3,}", "\n\n", "\n".join(lines)).strip()


def shadow(text: str) -> str:
    """Lower case with no accents, and as long as `text`, so that a match in it can cut `text`."""
    if text.isascii():
        return text.lower()
    # To translate every character would take ten times as long.
    low = text.encode(errors="surrogatepass").lower().decode(errors="surrogatepass")
    return re.sub("[\xaa-\u024f]+", lambda accented: accented[0].translate(_SHADOW), low)


def words(text: str) -> list[str]:
    return _WORD.findall(shadow(text))


def capital(text: str) -> str:
    return text[:1].upper() + text[1:]


def unbulleted(text: str) -> tuple[str, str]:
    """The space, bullet, number or heading marks that open a text, and the rest of it."""
    lead = _BULLET.match(text)
    end = lead.end() if lead else 0
    return text[:end], text[end:]


def language_of(text: str) -> Language | None:
    """English or Spanish, by their commonest words. None if the text doesn't tell."""
    found = words(shadow(text).replace("i/o", "").replace("big o", "").replace("o(", "("))
    spanish = sum(word in _SPANISH for word in found) + 2 * text.count("¿")
    english = sum(word in _ENGLISH for word in found)
    return None if spanish == english else "es" if spanish > english else "en"


def without_code(text: str) -> str:
    """With line breaks in place of each fenced block, so that offsets stay as they are."""
    return FENCE.sub(lambda code: "\n" * len(code[0]), text)


def _wraps(text: str, at: int) -> bool:
    """Whether the line break at `at` falls inside a sentence."""
    line = text[max(at - 200, 0) : at].rpartition("\n")[2]
    after = _WRAPPED.match(text, at + 1)
    if not line or line[-1] in ":|" or line[0] == "#" or not after:
        return False
    return bool(after["lower"]) or len(line) >= 60


def sentences(text: str) -> list[str]:
    """Sentences and lines, each with the space before it: joined, they are the text again."""
    found, start, begun = [], 0, False
    seen = 0
    for end in _END.finditer(text):
        stop = end.start() if end[0] == "\n" else end.end()
        begun, seen = begun or bool(text[seen:stop].strip()), stop
        if end[0] == "\n":
            inside = _wraps(text, stop)
        else:
            inside = bool(_ABBREVIATION.search(text[max(start, stop - 12) : stop]))
            inside = inside and (stop - start < 12 or not text[stop - 2].isdigit())
        if begun and not inside:
            found.append(text[start:stop])
            start, begun = stop, False
    return [*found, text[start:]] if text[start:] else found


def passages(text: str) -> Iterator[tuple[str, bool]]:
    """Sentences and blocks of code, each with whether it is code. Joined, they are the text."""
    start = 0
    for fence in FENCE.finditer(text):
        yield from ((sentence, False) for sentence in sentences(text[start : fence.start()]))
        yield fence[0], True
        start = fence.end()
    yield from ((sentence, False) for sentence in sentences(text[start:]))


def sentence_spans(text: str) -> Iterator[tuple[int, int]]:
    """Where the sentences outside code start and end."""
    start = 0
    for passage, code in passages(text):
        if not code and passage.strip():
            yield start, start + len(passage)
        start += len(passage)
