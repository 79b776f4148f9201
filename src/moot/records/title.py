"""A record's title, which states the decision."""

import re

from moot.patterns import lazy
from moot.text import one_line

LONGEST = 72

_STOCK = lazy(
    r"(?:Wh(?:ich|at)(?: [\w-]+){0,3}? (?:should|do|shall) (?:we|I)|¿Qué opción conviene) "
    r"(?!do\b)(\w+)([^?,]*)(?:,[^?]*)?\?",
    re.I,
)
_YES_OR_NO = lazy(r"(?:Should|Shall|Do|Must) (?:we|I) (\w[^?]*)\?", re.I)
_CHOOSING = {"choose": "Use", "pick": "Use", "elegir": "Usar"}
_OPEN_ENDED = lazy(r" (?:in|on|with|to|from|as|for|by|at|into|en|con)$")
_PHRASE = lazy(
    r"(?:an?|the|in|on|at|by|per|no|yes|do|use|keep|add|move|drop|split|store|make|put|run|stay"
    r"|write|build|buy|en|usar|mantener)\b|(?:\S+ ){2}",
    re.I,
)
_THING = lazy(r"(?:an?|un|una|unos|unas) ")
_PLACED = r"(?:implemented|enforced|handled|done|kept|stored|placed|put|defined)"
_TOPICS = (
    (
        rf"(?:Where|How) (?:should|must|will|do|does) (?:the )?(.+?) (?:be {_PLACED}|live|go)\?",
        r"\1",
    ),
    (rf"(?:Where|How) (?:is|are) (?:the )?(.+?) {_PLACED}\?", r"\1"),
    (r"(Where|How|When) (?:should|do|shall) (?:we|I) ([^?,]+)\?", r"\1 to \2"),
    (r"(Where|How|When) (should|must) ([^?,]+?) (be [^?,]+)\?", r"\1 \3 \2 \4"),
    (r"[^?]* for (?:the )?([^?,]+)\?", r"\1"),
    (r"(?:Should|Shall|Do|Must) (?:we|I) ((?:(?! or )[^?,])+)\?", r"Whether to \1"),
    (r"([^?？]+?)[.:]?", r"\1"),
)
_BREAK = lazy(r"[.;:,] |[。，、]| \(| [–—-] | (?:and|but|so|because|when|if|which|while|with) ")


def _capital(text: str) -> str:
    """A first word that may be a name in the code keeps its case."""
    return text[0].upper() + text[1:] if re.match(r"[a-z]+(?: |$)", text) else text


def _with_question(question: str, chosen: str) -> str | None:
    if (asked := _YES_OR_NO.fullmatch(question)) and chosen.lower() in ("yes", "no"):
        return _capital(asked[1]) if chosen.lower() == "yes" else f"Do not {asked[1]}"
    if not (stock := _STOCK.fullmatch(question)):
        topics = (m.expand(to) for shape, to in _TOPICS if (m := re.fullmatch(shape, question)))
        return next((f"{_capital(topic)}: {chosen}" for topic in topics), None)
    verb, rest = _CHOOSING.get(stock[1].lower(), stock[1].capitalize()), stock[2]
    if _OPEN_ENDED.search(rest):
        return f"{verb}{rest}: {chosen}" if _PHRASE.match(chosen) else f"{verb}{rest} {chosen}"
    stands = _PHRASE.match(chosen) and not _THING.match(chosen)
    return f"{_capital(chosen)}{rest}" if stands else f"{verb} {chosen}{rest}"


def _shortened(statement: str) -> str:
    """As many whole clauses as fit, or else whole words."""
    if len(statement) <= LONGEST:
        return statement
    ends = [found.start() for found in _BREAK.finditer(statement) if 12 <= found.start() <= LONGEST]
    return statement[: ends[-1]] if ends else statement[:LONGEST].rsplit(" ", 1)[0] + "…"


def title_for(question: str, chosen: str) -> str:
    """`Use Redis for the session cache`. The question is left out if it would make that long."""
    question, chosen = one_line(question), one_line(chosen).removesuffix(".") or one_line(chosen)
    both = _with_question(question[:1000], chosen)
    if both and len(both) <= LONGEST:
        return both
    if chosen.lower() in ("yes", "no"):
        return _shortened(both or f"{chosen}: {question}")
    stands = (_PHRASE.match(chosen) and not _THING.match(chosen)) or not chosen[:1].isascii()
    return _shortened(_capital(chosen) if stands else f"Use {chosen}")
