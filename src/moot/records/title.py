"""A record's title, which names the problem and the choice."""

import re
import textwrap

from moot.text import one_line

LONGEST = 100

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


def title_for(question: str, chosen: str) -> str:
    """`Use Redis for the session cache`, or else the question with its answer."""
    question, chosen = one_line(question), one_line(chosen)
    if not (stock := _STOCK.fullmatch(question)):
        room = max(LONGEST - len(chosen) - 1, 40)
        asked = textwrap.shorten(question, room, placeholder="…")
        return f"{asked} {chosen}" if asked.endswith("?") else f"{asked.rstrip('.:')}: {chosen}"
    verb, rest = _CHOOSING.get(stock[1].lower(), stock[1].capitalize()), stock[2]
    if _OPEN_ENDED.search(rest):
        title = f"{verb}{rest}: {chosen}" if _PHRASE.match(chosen) else f"{verb}{rest} {chosen}"
    else:
        title = f"{chosen}{rest}" if _PHRASE.match(chosen) else f"{verb} {chosen}{rest}"
    return textwrap.shorten(title, max(LONGEST, len(chosen) + 10), placeholder="…")
