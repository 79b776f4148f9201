"""The words that teams use for a record's headings and its status."""

import re
from typing import Literal

from moot.text import fold

Status = Literal["proposed", "accepted", "rejected", "deprecated", "superseded", "unknown"]
Role = Literal["status", "context", "drivers", "options", "outcome", "details", "consequences"]

CLOSED: tuple[Status, ...] = ("rejected", "deprecated", "superseded")

_STATUSES: dict[Status, str] = {
    "superseded": r"super[sc]e+ded|replaced|reemplazad[oa]|sustituid[oa]",
    "rejected": r"rejected|declined|withdrawn|abandoned|not (?:accepted|approved)|rechazad[oa]",
    "deprecated": r"deprecated|obsoleted?|retired|outdated|reverted|obsolet[oa]",
    "proposed": r"propos(?:ed|al)|draft|pending|provisional|on hold|open|wip|rfc|deferred|postponed"
    r"|(?:in|under) (?:review|progress|discussion)|not yet \w+|propuest[oa]|borrador",
    "accepted": r"accepted|approved|adopted|agreed|decided|implemented|active|final|done|amended"
    r"|complete[d]?|aceptad[oa]|aprobad[oa]",
}
_STATUS = re.compile("|".join(rf"\b(?P<{name}>{words})\b" for name, words in _STATUSES.items()))

_ROLES: dict[Role, str] = {
    "status": r"(?:current |decision |adr )?(?:status|state)|estado",
    "drivers": r"(?:decision )?drivers?|forces|constraints|(?:decision )?criteria|restricciones",
    "details": r"pros (?:and )?cons\b.*|pros y contras\b.*",
    "options": r"(?:(?:considered|possible|evaluated|available) (?:options?|alternatives|solutions)"
    r"|(?:options?|solutions) (?:considered|evaluated)|options|opciones(?: consideradas)?)",
    "outcome": r"(?:the |final |proposed )?decisions?(?: outcomes?| made| and \w+)?|outcome"
    r"|chosen (?:option|solution)|resolution|resultado(?: de la decision)?",
    "context": r"(?:context|background|problem|contexto)\b.*|issue|motivation",
    "consequences": r"consequences?|implications|consecuencias",
}
_ROLE = re.compile("|".join(f"(?P<{name}>{words})" for name, words in _ROLES.items()))


def role_of(heading: str) -> Role | None:
    match = _ROLE.fullmatch(" ".join(re.findall(r"[a-z]+", fold(heading))))
    return next((role for role in _ROLES if match and match[role]), None)


def status_of(words: str) -> Status:
    """The first status named, unless a later line or clause ends the record's life."""
    current = re.sub(r"~~[^~]*~~", "", words)
    found: list[Status] = []
    for clause in map(fold, re.split(r"[\n;,.(]|->|→", current)):
        if match := _STATUS.search(clause):
            status = next(name for name in _STATUSES if match[name])
            leads = not re.search(r"[a-z]", re.sub(r"now|later|then", "", clause[: match.start()]))
            in_part = re.search(r"\bpart(?:ly|ially)\b|\bin part\b", clause)
            if status in CLOSED and in_part:
                found.append("accepted")
            elif leads or not found:
                found.append(status)
    for status in (*CLOSED, "accepted"):
        if status in found:
            return next(known for known in found if known == status)
    return found[0] if found else "unknown"
