"""What a command may print from files that no seat reads, though no pattern would know it."""

import re
from collections import defaultdict
from collections.abc import Iterator

from moot.patterns import lazy
from moot.redact.literals import Looks, looks
from moot.redact.secrets import MASK, secret_spans
from moot.redact.views import WITHHELD

SHORTEST_SECRET, SHORTEST_LINE, PIECE = 6, 10, 48
# Searching the readable files costs time. Past this many characters, what is in doubt is hidden.
MOST_SEARCHED = 4_000_000_000
_SMALL_FILE = 20_000
# Masking is slow. Past this many characters, a readable file waits until output holds a word of it.
# After so many words, to look for each would be slower still.
MOST_AT_ONCE, MOST_LOOKED_FOR = 2_000_000, 200

_VALUE = lazy(r"""[=:][ \t]*+["']?([^\n"']+)|(?<!\S)(\S++)[ \t]*+$""", re.M)
_TOKEN = lazy(r"(?<![\w-])(?=[a-zA-Z_-]*+\d)[\w-]{8,200}+|(?<![\w.])[\w.]++@[\w-]++\.[\w.]+", re.A)
_RANDOM = lazy(r"(?<![^\W_])(?=[a-z\d]*+[A-Z])(?=[A-Z\d]*+[a-z])(?=[a-zA-Z]*+\d)[^\W_]{20,}+", re.A)
_WORD = lazy(r"[\w!@#$%^&*+-]{6,200}+")
_IDENTIFIER = lazy(r"(?i:test).*|.*Test\w*|[a-z]+\d*(?:_[a-z\d]{1,12})+")
_SETTINGS = lazy(r"(?i)settings|conf|secret|cred|env|\.(?:ya?ml|toml|ini|cfg|properties)$")
_REST = lazy(r"[\w-]{0,200}")


class Private:
    """Pieces of text to take out of output. One that seats can read anyway is left in."""

    def __init__(self) -> None:
        self._marks: dict[str, str] = {}
        self._lengths: dict[str, set[int]] = defaultdict(set)
        self._is_hidden: dict[str, bool] = {}
        self._readable: list[str] = []
        self._waiting: list[tuple[str, str]] = []
        self._looked_for: set[str] = set()
        self._searched = self._read = 0

    def add_readable(self, path: str, text: str) -> None:
        """A file that seats read. Settings are where a weak password would be."""
        if self._read > MOST_AT_ONCE and not _SETTINGS.search(path):
            self._waiting.append((path, text))
        else:
            self._keep(path, text)

    def _learn(self, word: str) -> None:
        """Reads the waiting files that hold it."""
        if self._waiting and word not in self._looked_for:
            self._looked_for.add(word)
            waiting, self._waiting = self._waiting, []
            for path, text in waiting:
                if len(self._looked_for) > MOST_LOOKED_FOR or word in text:
                    self._keep(path, text)
                else:
                    self._waiting.append((path, text))

    def _keep(self, path: str, text: str) -> None:
        """Less its secrets."""
        self._read += len(text)
        edges = [0, *(edge for span in self.add_secrets(path, text) for edge in span), len(text)]
        self._readable += (text[a:b] for a, b in zip(edges[::2], edges[1::2], strict=True))

    def add_secrets(self, path: str, text: str) -> list[tuple[int, int]]:
        spans = secret_spans(text, path)
        for value in (text[start:end] for start, end in spans):
            self._add(value, MASK, is_sure=looks(value, "") >= Looks.MIXED)
        return spans

    def add_values(self, text: str) -> None:
        """A file of secrets, in which any value may be one."""
        for found in _VALUE.finditer(text):
            if looks(value := (found[1] or found[2]).strip(" ,;\"'"), ""):
                self._add(value, MASK)

    def add_tokens(self, text: str) -> None:
        """A file that may hold a secret with no name beside it."""
        least = Looks.MIXED if len(text) < _SMALL_FILE else Looks.RANDOM
        for token in set(_TOKEN.findall(text)):
            if "@" in token or looks(token, "") >= least:
                self._add(token, MASK)
                # In compiled code, a string's type and length can read as letters beside it.
                if text.startswith("\0"):
                    self._add(token[2:-1] if len(token) > 30 else token[:-1], MASK)

    def add_lines(self, text: str, is_sure: bool = False) -> None:
        """By runs of words, so that a line is known when it is wrapped or cut short."""
        for words in map(str.split, text.split("\n")):
            for start in range(max(len(words) - 3, 1)):
                if len(run := " ".join(words[start : start + 4])) >= SHORTEST_LINE:
                    self._add(run, WITHHELD, is_sure)

    def add_whole(self, said: str) -> None:
        """Only as it stands, since a message may use a few of the same words."""
        if len(said.split()) > 2:
            self._add(said, WITHHELD, is_sure=True)

    def found(self, text: str) -> Iterator[tuple[int, int, str]]:
        """Where each piece stands, with the mark to put there."""
        for word in _WORD.findall(text) if self._waiting else ():
            if not _IDENTIFIER.fullmatch(word) and looks(word, "") >= Looks.MIXED:
                self._learn(word)
        flat = text.replace("\n", " ").replace("\t", " ")
        for at in range(len(flat)) if self._marks else ():
            for length in tuple(self._lengths.get(flat[at : at + SHORTEST_SECRET], ())):
                if (piece := flat[at : at + length]) in self._marks and self._hides(piece):
                    rest = _REST.match(flat, at + len(piece))
                    yield at, rest.end() if rest else at + length, self._marks[piece]
        # Whatever was too old or too large to read, a key that a program made shows by its look.
        for token in _RANDOM.finditer(text):
            if looks(token[0], "") is Looks.RANDOM and self._hides(token[0]):
                yield *token.span(), MASK

    def _add(self, text: str, mark: str, is_sure: bool = False) -> None:
        starts = [*range(0, len(text) - PIECE, PIECE), max(len(text) - PIECE, 0)]
        for piece in (text[start : start + PIECE] for start in starts):
            if len(piece) >= SHORTEST_SECRET:
                self._marks.setdefault(piece, mark)
                self._lengths[piece[:SHORTEST_SECRET]].add(len(piece))
                self._is_hidden |= {piece: True} if is_sure else {}

    def _hides(self, piece: str) -> bool:
        if piece not in self._is_hidden and self._searched < MOST_SEARCHED:
            self._learn(piece)
            self._searched += sum(map(len, self._readable))
            self._is_hidden.setdefault(piece, not any(piece in text for text in self._readable))
        return self._is_hidden.get(piece, True)
