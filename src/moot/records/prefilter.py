"""Rules files out by the words that they lack, so that hundreds of searches cost about one."""

import re
from collections.abc import Mapping, Sequence
from functools import cached_property

from moot.patterns import lazy

GROUP = 128

_WORD = lazy(r"[A-Za-z0-9_]+")
_ONLY_WORDS = bytes(
    ord(chr(byte).lower()) if _WORD.match(chr(byte)) else ord(" ") for byte in range(256)
)
_PIECE = lazy(r"\\.|\[(?:\\.|[^\]\\])*\]|\{[\d,]*\}|.", re.DOTALL)
# Syntax whose reach these few rules cannot tell: coded characters, nested sets, fuzzy matches.
_OPAQUE = lazy(
    r"\\[^\WbBsSwWdDAZt]|\[\^?\]|\[[^\]]*\[|(?<!\\)\{(?![\d,]*\})|\(\?[^:i=!<]|\(\?i[^):]|\(\*"
)


def words_of(text: str) -> list[str]:
    """Those that a file must hold, in any case, to hold this text."""
    # A mask stands where the file itself has something else.
    return [word for word in _WORD.findall(text.lower()) if word not in "masked"]


def words_needed(pattern: str) -> list[list[str]]:
    """For each branch of a regular expression, words that every match of it contains."""
    if _OPAQUE.search(pattern):
        return [[]]
    branches, depth = [""], 0
    for piece in _PIECE.findall(pattern):
        depth += (piece == "(") - (piece == ")")
        if piece == "|" and not depth:
            branches.append("")
        elif piece[0] in "?*{":
            branches[-1] = branches[-1][:-1] + " "
        else:
            branches[-1] += piece if not depth and _WORD.fullmatch(piece) else " "
    return [words_of(branch) for branch in branches]


class Prefilter:
    def __init__(self, texts: Mapping[str, str]) -> None:
        self._words = {
            path: text.encode(errors="replace").translate(_ONLY_WORDS)
            for path, text in texts.items()
        }

    @cached_property
    def _groups(self) -> list[tuple[bytes, list[str]]]:
        """Files side by side share most of their words, so a group's are few and quick to scan."""
        paths = list(self._words)
        groups = [paths[start : start + GROUP] for start in range(0, len(paths), GROUP)]
        return [
            (b" ".join(set(b" ".join(map(self._words.__getitem__, group)).split())), group)
            for group in groups
        ]

    def holding(self, words: Sequence[str]) -> list[str]:
        """The files that hold every one of the words, perhaps inside longer ones."""
        needles = sorted({word.encode() for word in words}, key=len, reverse=True)
        found = []
        for vocabulary, paths in self._groups:
            if all(needle in vocabulary for needle in needles):
                for needle in needles:
                    paths = [path for path in paths if needle in self._words[path]]
                found += paths
        return found
