"""Finding the options in prose: by name, by a word of the name, by letter or by number."""

import re
from collections.abc import Sequence
from functools import cached_property

from moot.intake.prose import shadow, words
from moot.text import listing

_NOUN = r"(?:option|alternative|approach|choice|proposal|opcion|alternativa|propuesta|enfoque)"
_LABEL = r"(?:\(\w\)|#?\d\b(?![.,]\d|%)|(?-i:[A-H])\b(?![+#/'-]))"
_REFERENCE = re.compile(
    rf"\b(?:(?:la|el) )?(?:{_NOUN}|opción)(?:e?s {_LABEL}(?:(?:,|,? and|,? or| y| o| &) {_LABEL})"
    rf"{{1,7}}| {_LABEL}| [b-h]\b)"
    r"|(?<![^\s])(?<!\bin O )\((?:\d|(?-i:[A-H]))\)"
    rf"|(?:(?<=same as )|(?<=igual que )|(?<=variant of )){_LABEL}"
    r"|(?:(?<=\blike )|(?<=unlike )|(?<=\bthan )|(?<=\bas in )|(?<=\bcomo ))"
    rf"(?:#\d\b|(?-i:[ABD])\b(?![+#/'-])|(?<!than ){_LABEL}(?=,| but\b| pero\b| plus\b))",
    re.I,
)
_ORDINALS = {
    **dict.fromkeys(("first", "former", "primera", "primero"), 0),
    **dict.fromkeys(("second", "segunda", "segundo"), 1),
    **dict.fromkeys(("third", "tercera", "tercero"), 2),
    **dict.fromkeys(("fourth", "cuarta", "cuarto"), 3),
    **dict.fromkeys(("last", "latter", "ultima", "ultimo"), -1),
}
_ORDINAL = rf"\b(?:the|la|el) ({'|'.join(_ORDINALS)})"
_BY_PLACE = re.compile(rf"{_ORDINAL} {_NOUN}\b")
_LOOSE_PLACE = re.compile(rf"{_ORDINAL}(?= one\b| because| porque|[.,;!]|$)")
_LOOSE_LABEL = re.compile(
    r"(?<=[a-z:*] )(?:\*\*|#)?([A-H](?![\w+#/'-])|\d(?=\**(?:[.,;)]?$|[.,;)] | because| porque)))"
    r"|^([A-H]) (?=is\b|seems|looks|es\b|parece)"
)
_AGAINST = re.compile(r"\b(?:over|than|not|instead of|against|antes que|lugar de|vez de|no) $")
_COMMON = frozenset(
    "the and for with from use using keep our new all one not add into per own los las del "  # noqa: SIM905
    "con para una usar por que option opcion".split()
)
_JOIN = r"(?:,? (?:or|vs\.?|versus|and|o|u|y|e) |, | ?/ ?)"


class Names:
    """The names of the options. Letters and numbers count from the order given."""

    def __init__(self, names: Sequence[str], labels: Sequence[str] = ()) -> None:
        self.all = tuple(names)
        self._labels = {str(place + 1): name for place, name in enumerate(names)}
        self._labels |= dict(zip("abcdefgh", names, strict=False))
        self._labels |= {k.lower(): name for k, name in zip(labels, names, strict=False) if k}
        for name in names:
            if own := re.fullmatch(rf"(?:{_NOUN} )?(\w)", shadow(name)):
                self._labels[own[1]] = name

    @cached_property
    def _pattern(self) -> str:
        longest = sorted((shadow(name) for name in self.all if name), key=len, reverse=True)
        either = "|".join(re.escape(name) for name in longest) or "(?!)"
        return rf"(?<![\w+#])(?:{either})(?![\w+#])"

    @cached_property
    def _telling(self) -> dict[str, str]:
        """The words that only one name holds."""
        holders: dict[str, set[str]] = {}
        for name in self.all:
            for word in words(name):
                if len(word) > 2 and word not in _COMMON:
                    holders.setdefault(word, set()).add(name)
        return {word: min(names) for word, names in holders.items() if len(names) == 1}

    def _at(self, ordinal: str) -> str | None:
        place = _ORDINALS[ordinal]
        return self.all[place] if self.all and place < len(self.all) else None

    def _by_word(self, word: str) -> str | None:
        if word in self._telling:
            return self._telling[word]
        starts = {name for known, name in self._telling.items() if known.startswith(word)}
        starts |= {name for known, name in self._telling.items() if word == known + "ql"}
        return min(starts) if len(word) > 4 and len(starts) == 1 else None

    def exactly(self, text: str) -> str | None:
        """The option that `text` is: its name, letter, number or a unique prefix."""
        key = shadow(text).strip(" \"'`*")
        for tried in (key, key.strip("().#")):
            if same := [name for name in self.all if shadow(name).strip("`") == tried]:
                return same[0]
        key = re.sub(rf"^{_NOUN} ", "", key).strip("().#")
        starts = [name for name in self.all if key and shadow(name).startswith(key)]
        return self._labels.get(key) or (starts[0] if len(starts) == 1 else None)

    def mentioned(self, text: str, *, favoured: bool = False) -> list[str]:
        """The options that `text` names. `favoured` leaves out the Y of "X rather than Y"."""
        text = self.spelled_out(" ".join(text.split()))
        low = shadow(text)
        spelled = {shadow(name): name for name in self.all}
        exact = [
            (match.start(), spelled[match[0]])
            for match in re.finditer(self._pattern, low)
            # "a" and "go" are words too: so short a name counts only as it was spelled.
            if len(match[0]) > 2 or text.startswith(spelled[match[0]], match.start())
        ]
        loose = [(m.start(), self._at(m[1])) for m in _LOOSE_PLACE.finditer(low)]
        loose += [
            (m.start(), self._labels.get((m[1] or m[2]).lower()))
            for m in _LOOSE_LABEL.finditer(text)
        ]
        partial = [(m.start(), self._by_word(m[0])) for m in re.finditer(r"\w[\w+#]*", low)]
        for found in (exact, loose, partial):
            names = [
                name
                for at, name in found
                if name and not (favoured and _AGAINST.search(low[max(at - 16, 0) : at]))
            ]
            if names:
                return list(dict.fromkeys(names))
        return []

    def spelled_out(self, text: str) -> str:
        """With "option 2", "(B)" and "the first option" replaced by names."""

        def named(match: re.Match[str]) -> str:
            labels = re.findall(r"(?<!\w)[^\Wyo](?!\w)", match[0])
            found = [self._labels.get(label.lower(), "") for label in labels]
            if not found or not all(found) or any(len(name) == 1 for name in found):
                return match[0]
            last = re.search(r" (or|y|o) ", match[0])
            return listing(sorted(found, key=shadow), last[1] if last else "and")

        text = _REFERENCE.sub(named, text)
        pieces, start = [], 0
        for match in _BY_PLACE.finditer(shadow(text)):
            if name := self._at(match[1]):
                pieces += [text[start : match.start()], name]
                start = match.end()
        return "".join(pieces) + text[start:]

    def runs(self, text: str) -> list[tuple[int, int]]:
        """Where `text` lists two or more of the options."""
        one = rf"[`\"]?{self._pattern}[`\"]?"
        return [m.span() for m in re.finditer(rf"{one}(?:{_JOIN}{one})+", shadow(text))]

    def sorted_in(self, text: str) -> str:
        """With each list of options in alphabetical order, so that it shows no preference."""
        # People shorten names: "Postgres and Mongo" lists PostgreSQL and MongoDB.
        short = (w for w in dict.fromkeys(words(text)) if w not in self._telling)
        known = Names([*self.all, *filter(self._by_word, short)])
        pieces, done = [], 0
        for start, end in known.runs(text):
            spans = [m.span() for m in re.finditer(known._pattern, shadow(text[start:end]))]
            ordered = sorted((text[start + a : start + b] for a, b in spans), key=shadow)
            for (a, b), name in zip(spans, ordered, strict=True):
                pieces += [text[done : start + a], name]
                done = start + b
        return "".join(pieces) + text[done:]
