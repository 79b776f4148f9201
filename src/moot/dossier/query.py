"""The words and names to search for: those of the whole brief, and those of each option."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

from moot.brief import Brief
from moot.patterns import lazy
from moot.text import fold

MAX_TERMS = 160
DIFF_SEARCHED = 4_000

_HUMP = lazy(r"[A-Z](?:(?<=[a-z\d].)|(?<=[A-Z].)(?=[a-z]{2}))")
_WORD = lazy(r"[^\W_]+")
_NAME = lazy(r"(`?)([^\W\d][\w./-]*\w)(`|\(|=)?")
_LOOKS_LIKE_CODE = lazy(r"[_./]|[a-z][A-Z]|[A-Z]{2}[a-z]{2}")
_COMMON_WORDS = """
    a about after again against all already also always an and another any are as at be because
    been before being best better between both but by can cannot could did do does doing each
    either else etc even ever every for from had has have having here how i if in instead into is
    it its itself just let like may me might more most much must my need needs neither no nor not
    now of on one only onto or other our ours out over own per rather s same shall should since so
    some still such t than that the their them then there these they this those through to too
    under until up upon us use used uses using versus very via vs want wants was way we well were
    what when where whether which while who whose why will with within without would yet you your
    al como con conviene cual de del el en entre es la las lo los mejor o para por que se si sin su
    un una usar y
"""
_STOP = frozenset(_COMMON_WORDS.split())
# People describe a need in one word, and code names it with another.
_WORDS_IN_CODE = {
    "timeout": r"deadlines?|slow|stalls?|hangs?|waits?|seconds?|minutes?|plazo",
    "max limit": r"caps?|capped|ceiling|larger?|huge|million|thousands?|[kmg]i?b|\d{2,}|limite",
    "size length": r"larger?|huge|big|[kmg]i?b|tamano",
    "pool lock": r"concurren\w+|parallel|simultaneous\w*|flight|threads?|workers",
    "default": r"stock|shipped|unconfigured|builtin",
    "config": r"settings?|configur\w+",
    "auth": r"credentials?|login|authenticat\w+|authori[sz]\w+",
    "env environ": r"environment",
    "db": r"databases?",
    "retry": r"attempts?|resend|reintentos?",
    "expire ttl": r"stale|expir\w+|lifetime",
    "dir": r"director(?:y|ies)|folders?",
}


@dataclass(frozen=True)
class Query:
    """`terms` are words and phrases, with weights. `names` are written as code or as paths."""

    terms: dict[str, float]
    names: tuple[str, ...]


def spaced(text: str) -> str:
    """With camelCase taken apart. The index takes snake_case apart by itself."""
    return _HUMP.sub(r" \g<0>", text)


def key(name: str) -> str:
    """One spelling for `maxRetries`, `MAX_RETRIES` and `max-retries`."""
    return name.replace("_", "").replace("-", "").lower()


def queries(brief: Brief[Any], diffs: Sequence[str] = ()) -> list[Query]:
    """The shared query, then one for each option, in an order that the options' own never sways."""
    shared = [(brief.question, 1.0), (brief.feature, 0.7), *((c, 0.8) for c in brief.constraints)]
    options = [(option.name, option.description) for option in brief.options]
    options += [("", diff[:DIFF_SEARCHED]) for diff in diffs]
    return [_query(shared), *(_query([(name, 1.0), (text, 0.9)]) for name, text in sorted(options))]


def _query(texts: Sequence[tuple[str, float]]) -> Query:
    terms: dict[str, float] = {}
    names: set[str] = set()
    for text, weight in texts:
        named = _names(text)
        names.update(named)
        words = _words(text)
        found = [(word, 1.0) for word in words if word not in _STOP and len(word) > 1]
        found += [(" ".join(pair), 0.5) for pair in pairwise(words) if _STOP.isdisjoint(pair)]
        found += [(" ".join(_words(name)), 1.5) for name in named]
        # PostgreSQL is `postgresql` in code, as often as not.
        found += [(fold(name), 1.0) for name in named if name.isalnum()]
        found += [(term, 0.45) for term in _related(words)]
        for term, factor in found:
            terms[term] = max(terms.get(term, 0), weight * factor)
    kept = sorted(terms, key=lambda term: (-terms[term], -len(term), term))[:MAX_TERMS]
    return Query({term: terms[term] for term in sorted(kept) if term}, tuple(sorted(names)))


def _related(words: Sequence[str]) -> list[str]:
    return [
        term
        for terms, said in _WORDS_IN_CODE.items()
        if any(re.fullmatch(said, word) for word in words)
        for term in terms.split()
    ]


def _words(text: str) -> list[str]:
    return _WORD.findall(fold(spaced(text)))


def _names(text: str) -> list[str]:
    return [
        name
        for before, name, after in _NAME.findall(text)
        if (before or after or _LOOKS_LIKE_CODE.search(name)) and name not in ("e.g", "i.e")
    ]
