"""Which of a record's options its outcome names."""

import re
from collections import Counter
from collections.abc import Sequence

from moot.brief import Option
from moot.patterns import lazy
from moot.text import fold

_LEAD = lazy(
    r"\b(?:(?:choo?sen|selected|preferred|accepted) (?:option|alternative|solution|approach)s?"
    r"(?![\s#(]*(?-i:\d|[A-H]\b))|opci[oó]n elegida|^(?:chosen|selected|decision)(?=:)"
    r"|we(?:'ve| have| will|'ll)? (?:chose|choose|chosen|select(?:ed)?|pick(?:ed)?|opt(?:ed)? for"
    r"|(?:go|went|are going) (?:with|for)|decided (?:on|for)))\b(?: is\b)?\s*:?\s*",
    re.IGNORECASE | re.MULTILINE,
)
_SENTENCE = lazy(r"(?<=[^\d\s][.!])\s+(?=[A-Z])|\n")
_ASIDE = lazy(
    r"\b(?:because|since|porque|instead of|rather than|in preference to)\b|, (?:as|not|but) ", re.I
)
_REFUSAL = lazy(r"(?i)\b(?:(?:will|do|did|was|were|is|are) not|won't|reject\w*|against)\b")
_DECIDING = lazy(r"(?i)\b(?:cho+se|decid|select|adopt|agreed|opt(?:ed)? for|we(?: will|'ll))")
_QUOTED = lazy(r"""^["“'‘](.+?)[,.]?["”'’](?:[,.;:]|\s+(?!and\b|or\b)[a-z(]|\s*$)""")
_BLEND = lazy(r"(?:an? )?(?:mix|mixture|hybrid|combination|blend|both|none)\b", re.IGNORECASE)
_MARK = r"[#(]?(\d{1,2}[a-z]?|[A-H]|(?<= )[b-h]|a(?! \w)|one|two|three|four)\b(?![+#]|\.\d)"
_BY_LABEL = lazy(
    rf"(?i:\b(?:option|alternative|solution|approach|proposal|opci[oó]n)s?) ?{_MARK}"
    rf"(?:\)? (?:and|\+|&) (?i:option )?{_MARK})?"
)
_BARE_LABEL = lazy(r"(?i:choose )?\W{0,3}(\d{1,2}|[A-H])(?:\W*$|[):,]|\. | [–—(-])")
_BY_PLACE = lazy(r"\b(first|second|third|fourth) (?:option|alternative|approach|solution)\b")
_NUMBERS = {
    word: str(at % 4 + 1)
    for at, word in enumerate(("one", "two", "three", "four", "first", "second", "third", "fourth"))
}
_FILLER = lazy(r"an?|the|use|using|of|to|in|for|and|we|as|will|with|on|is|be|it|our|option")


def chosen_option(outcome: str, options: Sequence[Option], labels: Sequence[str]) -> int | None:
    """None if the outcome names no option, or could as well mean two.

    `labels` has the number or letter that each option was given, or an empty string.
    """
    lead = _LEAD.search(outcome)
    said = outcome[lead.end() if lead else 0 :].strip()
    for spelling in (str, _any_quotes):
        start = spelling(said)
        exact = [i for i, o in enumerate(options) if start.startswith(spelling(f'"{o.name}"'))]
        if exact:
            return max(exact, key=lambda i: len(options[i].name))
    if not options or (_BLEND.match(said) and not any(_BLEND.match(o.name) for o in options)):
        return None
    first, *later = (sentence[:600] for sentence in _SENTENCE.split(said[:3000]))
    bare = _BARE_LABEL.match(first) if lead or first[:1].isalpha() else None
    if bare and not any(fold(option.name) == fold(bare[1]) for option in options):
        return _labelled(bare[1], labels)
    # A sentence that ends in a colon, or only leads up to the choice, is followed by it.
    following = later[:1] if first.endswith(":") else []
    for sentence in (first, *following, *(() if lead else filter(_DECIDING.search, later))):
        quoted = _QUOTED.match(sentence)
        phrase = quoted[1] if quoted else _ASIDE.split(sentence)[0]
        if _REFUSAL.search(phrase) and not any(_REFUSAL.search(o.name) for o in options):
            continue
        if label := _BY_LABEL.search(phrase):
            return None if label[2] else _labelled(label[1], labels)
        if place := _BY_PLACE.search(phrase):
            return _labelled(place[1], [""] * len(labels))
        if (index := _by_name(phrase, options, sure=bool(lead))) is not None:
            return index
    return None


def _labelled(mark: str, labels: Sequence[str]) -> int | None:
    mark = _NUMBERS.get(mark, mark.lower())
    if mark in labels:
        return labels.index(mark)
    place = int(mark) - 1 if mark.isdigit() else ord(mark[0]) - ord("a")
    return place if place in range(len(labels)) else None


def _any_quotes(text: str) -> str:
    return re.sub("[“”'‘’]", '"', fold(text))


def _words(text: str) -> list[str]:
    words = re.findall(r"[^\W_]+[+#]*|[#%*]", fold(text))
    stems = (
        re.sub(r"(?<=...)(?:ing|ed|es|e|s)$", "", w) for w in words if not _FILLER.fullmatch(w)
    )
    return [stem[:7] for stem in stems] or words


def _by_name(phrase: str, options: Sequence[Option], *, sure: bool) -> int | None:
    """Outcomes shorten and pad names freely. `sure` says that the phrase does name a choice."""
    said, names = _words(phrase), [_words(option.name) for option in options]
    if names.count(said) == 1:
        return names.index(said)
    scores = [
        max(_overlap(said, name), 0.9 * _overlap(said, name + _words(option.description[:200])))
        for name, option in zip(names, options, strict=True)
    ]
    best, second = sorted([*scores, 0.0], reverse=True)[:2]
    index, shared = scores.index(best), [set(said) & set(name) for name in names]
    # Being the shorter of two names that share the same few words with the phrase decides nothing.
    is_partial = set() < shared[index] < set(said) and shared[index] != set(names[index])
    if best >= 0.5 and best > second and not (is_partial and shared.count(shared[index]) > 1):
        return index
    spread = Counter(word for name in names for word in set(name))
    own = [{word for word in name if spread[word] == 1} for name in names]
    told = [len(words & set(said)) for words in own]
    most, rival = sorted([*told, 0], reverse=True)[:2]
    index = told.index(most)
    return index if most > 2 * rival and (sure or most * 3 >= len(own[index])) else None


def _overlap(said: Sequence[str], named: Sequence[str]) -> float:
    """Mostly, how much of the shorter is in the longer."""
    shared = len(set(said) & set(named))
    fewer, more = sorted((len(set(said)), len(set(named))))
    return 0.7 * shared / fewer + 0.3 * shared / more if shared else 0.0
