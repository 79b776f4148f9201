"""A record's title, which names the problem and the choice."""

import re
import textwrap

from moot.text import one_line

LONGEST = 120

_STOCK = re.compile(
    r"(?:Which option should (?:we|I)|¿Qué opción conviene) (\w+)([^?,]*)(?:,[^?]*)?\?", re.I
)
_CHOOSING = {"choose": "Use", "pick": "Use", "elegir": "Usar"}
_OPEN_ENDED = re.compile(r" (?:in|on|with|to|from|as|for|by|at|into|en|con)$")
_PHRASE = re.compile(
    r"(?:an?|the|in|on|at|by|per|no|yes|do|use|keep|add|move|drop|split|store|make|put|run|stay"
    r"|write|build|buy|en|usar|mantener)\b|(?:\S+ ){2}",
    re.I,
)
_THING = re.compile(r"(?:an?|un|una|unos|unas) ")
_PLACED = r"(?:implemented|enforced|handled|done|kept|stored|placed|put|defined)"
_TOPICS = (
    (rf"(?:Where|How) (?:should|must|will) (?:the )?(.+?) (?:be {_PLACED}|live|go)\?", r"\1"),
    (rf"(?:Where|How) (?:is|are) (?:the )?(.+?) {_PLACED}\?", r"\1"),
    (r"(Where|How|When) (?:should|do|shall) (?:we|I) ([^?,]+)\?", r"\1 to \2"),
    (r"(Where|How|When) (should|must) ([^?,]+?) (be [^?,]+)\?", r"\1 \3 \2 \4"),
)


def _topic(question: str) -> str:
    """What a question is about, as a heading. One of no known shape stays as it is."""
    for pattern, heading in _TOPICS:
        if question.count("?") == 1 and (asked := re.fullmatch(pattern, question)):
            return _capital(asked.expand(heading))
    return question


def _capital(text: str) -> str:
    """A first word that may be a name in the code keeps its case."""
    return text[0].upper() + text[1:] if re.match(r"[a-z]+(?: |$)", text) else text


def title_for(question: str, chosen: str) -> str:
    """`Use Redis for the session cache`, or else the topic with its answer."""
    question, chosen = one_line(question), one_line(chosen)
    if not (stock := _STOCK.fullmatch(question)):
        room = max(LONGEST - len(chosen) - 1, 40)
        asked = textwrap.shorten(_topic(question), room, placeholder="…")
        return f"{asked} {chosen}" if asked.endswith("?") else f"{asked.rstrip('.:')}: {chosen}"
    verb, rest = _CHOOSING.get(stock[1].lower(), stock[1].capitalize()), stock[2]
    if _OPEN_ENDED.search(rest):
        title = f"{verb}{rest}: {chosen}" if _PHRASE.match(chosen) else f"{verb}{rest} {chosen}"
    else:
        stands = _PHRASE.match(chosen) and not _THING.match(chosen)
        title = f"{_capital(chosen)}{rest}" if stands else f"{verb} {chosen}{rest}"
    return textwrap.shorten(title, max(LONGEST, len(chosen) + 10), placeholder="…")
