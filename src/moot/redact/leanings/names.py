"""Finding the options in prose: by name, by a word of the name, by letter or by number."""

import re
from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

from moot.patterns import lazy
from moot.redact.leanings.prose import sentences, shadow, words

OPTION = "§"
"""What stands for an option in the text that the patterns of `cues` read."""

_NOUN = "(?:option|alternative|approach|choice|proposal|opcion|alternativa|propuesta|enfoque)"
_PLACES = {
    **dict.fromkeys(("first", "former", "primera", "primero"), 0),
    **dict.fromkeys(("second", "segunda", "segundo"), 1),
    **dict.fromkeys(("third", "tercera", "tercero"), 2),
    **dict.fromkeys(("fourth", "cuarta", "cuarto"), 3),
    **dict.fromkeys(("last", "latter", "ultima", "ultimo"), -1),
}
_ORDINAL = rf"\b(?:the|la|el) ({'|'.join(_PLACES)})"
_ENDS = r"(?=\W*$|[.,;!)]\s| because| porque| is\b| seems| over\b)"
# These can only mean an option. The loose ones do so only in a statement of preference.
_REFERENCE = lazy(
    rf"\b(?:(?:la|el) )?{_NOUN} [#(]?([1-8b-h]|a(?! [a-z]{{3}}))(?:(?<=\(.)\))?(?![\w+#/%-]|[.,]\d)"
    rf"|(?:(?<=like )|(?<=same as )|(?<=igual que ))[#(]([1-8a-h])\b\)?|{_ORDINAL} {_NOUN}\b"
)
_LOOSE = lazy(rf"{_ORDINAL}(?: one\b|{_ENDS})|(?<![^\s*(])#?([a-h])(?:\)|\**{_ENDS})")
_ENDING = lazy(r"(?<=....)(?:es|ing|ed|e|s)?(?:ql|db|js|mq)?$")
_COMMON = frozenset(
    "the and for with from use using keep our new all one not add into per own now its via "  # noqa: SIM905
    "them they are that this los las del con para una usar por que option opcion".split()
)
_JOINS = (" or ", " vs ", " vs. ", " versus ", " and ", " o ", " u ", " y ", " e ", "/", " / ")
_ORDERED = {"respectively", "former", "latter", "which", "then", "respectivamente"}


class Mention(NamedTuple):
    """`name` is empty for a letter or number that no option has."""

    start: int
    end: int
    name: str


class Names:
    """Letters and numbers count from the order given.

    A word of the `subject` does not stand for a longer name: "the parser" is no "patch the parser".
    """

    def __init__(self, names: Sequence[str], labels: Sequence[str] = (), subject: str = "") -> None:
        self.all = tuple(names)
        self._subject = {_stem(word) for word in words(subject)}
        self._labels = {str(place + 1): name for place, name in enumerate(names)}
        self._labels |= dict(zip("abcdefgh", names, strict=False))
        self._labels |= {k.lower(): name for k, name in zip(labels, names, strict=False) if k}
        self._labels |= {k: names[at] for k, at in _PLACES.items() if names and at < len(names)}
        for name in names:
            if len(own := words(name)) <= 2 and own and len(own[-1]) == 1 and own[-1] in "abcd1234":
                self._labels[own[-1]] = name

    @cached_property
    def _spellings(self) -> dict[str, str]:
        """Each whole name, and the stem of each word that only one name holds."""
        holders: dict[str, set[str]] = {}
        for name in self.all:
            own = [word for word in words(name) if len(word) > 2 and word not in _COMMON]
            for stem in map(_stem, own):
                if len(own) == 1 or stem not in self._subject:
                    holders.setdefault(stem, set()).add(name)
        telling = {stem: min(names) for stem, names in holders.items() if len(names) == 1}
        return telling | {shadow(name): name for name in self.all if name}

    @cached_property
    def pattern(self) -> re.Pattern[str]:
        """Finds a name in the shadow of a text."""
        either = "|".join(map(re.escape, sorted(self._spellings, key=len, reverse=True))) or "(?!)"
        return re.compile(
            rf"(?<![\w+#])({either})(?:es|ing|ed|e|s)?(?:ql|db|js|mq)?"
            r"(?![\w+#]|-(?:compatible|like|style))"
        )

    def may_be_in(self, low: str) -> bool:
        """Many times as fast as `pattern`, and true whenever it would match."""
        return any(spelling in low for spelling in self._spellings)

    def found(self, text: str, *, loosely: bool = False) -> list[Mention]:
        low = shadow(text)
        found = [
            Mention(*match.span(), name)
            for match in self.pattern.finditer(low)
            # "a" and "go" are words too: so short a name counts only as it was spelled.
            if (name := self._spellings[match[1]])
            and (len(match[1]) > 2 or text[slice(*match.span())] == name)
        ]
        found += self._referred(_REFERENCE, low)
        if loosely:
            loose = self._referred(_LOOSE, low)
            found += (m for m in loose if m.end - m.start > 4 or text[m.start : m.end].isupper())
        apart: list[Mention] = []
        for mention in sorted(found, key=lambda m: (m.start, -m.end)):
            if not apart or mention.start >= apart[-1].end:
                apart.append(mention)
        return apart

    def _referred(self, pattern: re.Pattern[str], low: str) -> list[Mention]:
        matches = pattern.finditer(low) if self.all else ()
        return [Mention(*m.span(), self._labels.get(m[m.lastindex or 0], "")) for m in matches]

    def mentioned(self, text: str, *, loosely: bool = False) -> list[str]:
        return list(dict.fromkeys(m.name for m in self.found(text, loosely=loosely) if m.name))

    def masked(self, text: str) -> str:
        """The shadow of `text`, with `OPTION` for each mention."""
        return shadow(
            _replaced(text, [m._replace(name=OPTION) for m in self.found(text, loosely=True)])
        )

    def exactly(self, text: str) -> str | None:
        """The option that `text` is: its name, letter, number or a unique prefix."""
        key = shadow(text).strip(" \"'`*")
        for tried in (key, key.strip("().#")):
            if same := [name for name in self.all if shadow(name).strip("`") == tried]:
                return same[0]
        key = key.removeprefix("option ").strip("().#")
        starts = [name for name in self.all if key and shadow(name).startswith(key)]
        return self._labels.get(key) or (starts[0] if len(starts) == 1 else None)

    def meant(self, text: str) -> str | None:
        """The one option that a stated leaning names, whatever its reasons name."""
        stated = re.split(r" (?:because|porque|over|rather than|instead of|not) ", text)[0]
        found = self.mentioned(stated, loosely=True) or self.mentioned(text)
        return self.exactly(text) or (found[0] if len(found) == 1 else None)

    def spelled_out(self, text: str) -> str:
        """With "option 2" and "the first option" replaced by names."""
        referred = self._referred(_REFERENCE, shadow(text))
        return _replaced(text, [mention for mention in referred if len(mention.name) > 1])

    def runs(self, text: str) -> list[list[Mention]]:
        """Where `text` lists two or more of the options."""
        runs: list[list[Mention]] = []
        for mention in self.found(text):
            gap = text[runs[-1][-1].end : mention.start].strip('`"') if runs else ""
            if gap == ", " or shadow(gap).removeprefix(",") in _JOINS:
                runs[-1].append(mention)
            else:
                runs.append([mention])
        # After a comma alone, a second name may open another clause.
        return [r for r in runs if r[2:] or (r[1:] and "," not in text[r[0].end : r[1].start])]

    def sorted_in(self, text: str) -> str:
        """With each list of options in alphabetical order, where its order carries no meaning."""
        pieces = []
        for sentence in sentences(text):
            ordered = _ORDERED & set(words(sentence)[1:]) and not sentence.endswith("?")
            swaps = [
                mention._replace(name=spelled)
                for run in ([] if ordered else self.runs(sentence))
                if _stands_alone(sentence, run)
                for mention, spelled in zip(
                    run, sorted((sentence[a:b] for a, b, _ in run), key=shadow), strict=True
                )
            ]
            pieces.append(_replaced(sentence, swaps))
        return "".join(pieces)


def _stands_alone(sentence: str, run: Sequence[Mention]) -> bool:
    """In "logs are in Redis and Postgres is full", each name belongs to its own clause."""
    following = words(sentence[run[-1].end :].partition(",")[0])[:1]
    joined = words(sentence[run[-2].end : run[-1].start])
    opens = not words(sentence[: run[0].start])
    leads_on = {"for", "in", "para", "en", "here", "both"}.issuperset(following)
    return leads_on or (
        (joined not in (["and"], ["y"], ["e"]) or opens) and not following[0].isdigit()
    )


def _stem(word: str) -> str:
    return _ENDING.sub("", word, 1)


def _replaced(text: str, mentions: Sequence[Mention]) -> str:
    pieces, done = [], 0
    for start, end, name in mentions:
        pieces += [text[done:start], name]
        done = end
    return "".join(pieces) + text[done:]
