"""Which of a record's options its outcome names."""

import re
from collections.abc import Sequence

from moot.text import fold

_LEAD = re.compile(
    r"\b(?:(?:choo?sen|selected|preferred) (?:option|alternative|solution)s?|opci[oó]n elegida"
    r"|we (?:chose|choose|(?:have )?(?:chosen|selected|picked)))\b(?: is\b)?\s*:?\s*",
    re.IGNORECASE,
)
_REASON = re.compile(r"\b(?:because|since|porque)\b|[.!](?:\s+[A-Z]|$)")
_QUOTED = re.compile(r"""^["“'‘](.+?)[,.]?["”'’](?:[,.;:]|\s+(?!and\b|or\b)[a-z(]|\s*$)""")
_BLEND = re.compile(r"(?:an? )?(?:mix|mixture|hybrid|combination|blend|both|none)\b", re.IGNORECASE)
_BY_LABEL = re.compile(r"\b(?:option|alternative|opcion) #?(\d{1,2}|[a-h])\b")
_BY_NUMBER = re.compile(r"(?i)(?:choose )?\W{0,3}(\d{1,2})(?:\)|\. )")
_ORDINALS = ("first", "second", "third", "fourth")
_BY_PLACE = re.compile(rf"\bthe ({'|'.join(_ORDINALS)}) (?:option|alternative)\b")
_FILLER = frozenset({"a", "an", "the", "use", "using", "of", "to", "in", "for", "and", "we", "as"})


def chosen_option(outcome: str, names: Sequence[str], descriptions: Sequence[str]) -> int | None:
    """None if the outcome names no option, or could as well mean two."""
    lead = _LEAD.search(outcome)
    said = outcome[lead.end() if lead else 0 :].strip()
    for spelling in (str, _any_quotes):
        exact = [i for i, n in enumerate(names) if spelling(said).startswith(spelling(f'"{n}"'))]
        if exact:
            return max(exact, key=lambda i: len(names[i]))
    said = said.partition("\n")[0][:600]
    if not names or _BLEND.match(said):
        return None
    quoted = _QUOTED.match(said)
    phrase = quoted[1] if quoted else _REASON.split(said)[0]
    if (index := _place(said if lead or said[:1].isalpha() else "", fold(phrase))) in range(
        len(names)
    ):
        return index
    scores = [
        max(_likeness(phrase, name), 0.9 * _likeness(phrase, f"{name} {description[:200]}"))
        for name, description in zip(names, descriptions, strict=True)
    ]
    best, second = sorted([*scores, 0.0], reverse=True)[:2]
    return scores.index(best) if best >= 0.5 and best > second else None


def _place(said: str, phrase: str) -> int | None:
    """`option B`, `(2)` or `the second option`."""
    if label := _BY_NUMBER.match(said) or _BY_LABEL.search(phrase):
        return int(label[1]) - 1 if label[1].isdigit() else ord(label[1]) - ord("a")
    ordinal = _BY_PLACE.search(phrase)
    return _ORDINALS.index(ordinal[1]) if ordinal else None


def _any_quotes(text: str) -> str:
    return re.sub("[“”'‘’]", '"', fold(text))


def _words(text: str) -> list[str]:
    words = re.findall(r"[^\W_]+[+#]*|[#%*]", fold(text))
    return [word.removesuffix("s")[:7] for word in words if word not in _FILLER] or words


def _likeness(phrase: str, name: str) -> float:
    """Mostly, how much of the shorter is in the longer: outcomes shorten and pad names freely."""
    said, named = _words(phrase), _words(name)
    if not said or not named:
        return 0.0
    if said == named:
        return 2.0
    shared = len(set(said) & set(named))
    fewer, more = sorted((len(set(said)), len(set(named))))
    return 0.7 * shared / fewer + 0.3 * shared / more
