"""The words that teams use for a record's headings and its status."""

import re
from pathlib import PurePosixPath
from typing import Literal
from urllib.parse import unquote

from moot.patterns import lazy
from moot.text import fold

Status = Literal["proposed", "accepted", "rejected", "deprecated", "superseded", "unknown"]
Role = Literal[
    "status", "context", "drivers", "options", "outcome", "details", "consequences", "links"
]

CLOSED: tuple[Status, ...] = ("rejected", "deprecated", "superseded")

STATUS_LABEL = (
    "status|state|estado|[eé]tat|statut|stato|estat|zustand|situação|durum|статус"
    "|ステータス|状態|状态|狀態|상태"
)

# Of two statuses in one record, the one listed first here is the later in its life.
_STATUSES: dict[Status, str] = {
    "superseded": r"super[sc]e+ded|replaced|reemplazad[oa]|sustituid[oa]",
    "rejected": r"rejected|declined|withdrawn|abandoned|not (?:accepted|approved)|rechazad[oa]",
    "deprecated": r"deprecated|obsoleted?|retired|outdated|reverted|obsolet[oa]",
    "accepted": r"accepted|approved|adopted|agreed|decided|implemented|active|final|done|amended"
    r"|complete[d]?|aceptad[oa]|aprobad[oa]",
    "proposed": r"propos(?:ed|al)|draft|pending|provisional|on hold|open|wip|rfc|deferred|postponed"
    r"|review|in progress|discussion|not yet \w+|propuest[oa]|borrador",
}
_STATUS = lazy("|".join(rf"\b(?P<{name}>{words})\b" for name, words in _STATUSES.items()))
_CLOSING = lazy("|".join(_STATUSES[status] for status in CLOSED))
# After `Accepted`, `replaced by X` is a status, and `replaced the cron job` is a remark.
_ENDED = lazy(r"[\W\d_]*(?:$|(?:by|with|in|on|as of|since|por|see)\b)")
_SETTLED = lazy(r"\b(?:accepted|approved|aceptad[oa])\b")

_IMAGE = lazy(
    r"(\[)?!\[(?P<alt>[^\[\]]*)\](?:\(<?(?P<src>[^()\s>]*)[^()]*\)|\[[^\[\]]*\])"
    r"(?(1)\]\([^()]*\))|<img\b(?=(?:[^<>]*\balt=[\"'](?P<html_alt>[^\"'<>]*))?)"
    r"[^<>]*\bsrc=[\"'](?P<html_src>[^\"'<>]*)[^<>]*>"
)
_SHIELD = lazy(r"\bstatus-([^-/]+)-", re.IGNORECASE)
_BESIDE_A_BADGE = lazy(rf"(?i)\b(?:{STATUS_LABEL}|badge|icon|adr|decision)\b|\W")

_ROLES: dict[Role, str] = {
    "status": r"(?:current |decision |adr )?(?:status|state)|estado|etat|statut",
    "drivers": r"(?:decision )?drivers?|forces|constraints|(?:decision )?criteria|restricciones",
    "details": r"pros (?:and )?cons\b.*|pros y contras\b.*",
    "options": r"(?:(?:considered|possible|evaluated|available) (?:options?|alternatives|solutions)"
    r"|.* considered options|alternatives considered"
    r"|(?:options?|solutions) (?:considered|evaluated)|options|opciones(?: consideradas)?)",
    "outcome": r"(?:the |final |proposed )?decisions?(?: outcomes?| made| and \w+)?|outcome"
    r"|(?:chosen|preferred) (?:option|solution)|resolution|proposal|resultado(?: de la decision)?",
    "context": r"(?:context|background|problem|contexto)\b.*|issue|motivation",
    "consequences": r"consequences?|implications|consecuencias",
    "links": r"links|more information|references|enlaces|mas informacion|referencias",
}
_ROLE = lazy("|".join(f"(?P<{name}>{words})" for name, words in _ROLES.items()))


def role_of(heading: str) -> Role | None:
    words = re.sub(r"^(chosen (?:option|solution)):.*", r"\1", fold(heading))
    match = _ROLE.fullmatch(" ".join(re.findall(r"[a-z]+", words)))
    return next((role for role in _ROLES if match and match[role]), None)


def mentions_closing(text: str) -> bool:
    return bool(_CLOSING.search(text.lower()))


def status_word(text: str) -> tuple[int, int] | None:
    """Where the first status stands that is not struck out."""
    plain = re.sub(r"~~[^~]*~~|_", lambda found: " " * len(found[0]), text)
    found = re.search(_STATUS.pattern, plain, re.IGNORECASE)
    return found.span() if found else None


def badge(text: str) -> tuple[str, int, int] | None:
    """The status that an image gives by its address or its words, and where that image stands."""
    for image in _IMAGE.finditer(text):
        address = unquote(image["src"] or image["html_src"] or "")
        words = image["alt"] or image["html_alt"] or ""
        if named := _SHIELD.search(address) or re.fullmatch(r"(?i)status:? (?!badge)(.+)", words):
            return named[1], *image.span()
        for said in (PurePosixPath(address.partition("?")[0]).stem, words):
            said = " ".join(_BESIDE_A_BADGE.sub(" ", said.replace("_", " ")).split())
            if _STATUS.fullmatch(fold(said)):
                return said, *image.span()
    return None


def status_of(words: str) -> Status:
    """The first status named, unless a later line or clause starts with a later one."""
    current = re.sub(r"~~[^~]*~~|_", " ", words)
    found: list[Status] = []
    for clause in map(fold, re.split(r"[\n;,.(]|->|→", current)):
        if match := _STATUS.search(clause):
            status = next(name for name in _STATUSES if match[name])
            leads = not re.search(r"[a-z]", re.sub(r"now|later|then", "", clause[: match.start()]))
            in_part = re.search(r"\bpart(?:ly|ially)\b|\bin part\b", clause)
            ended = status in CLOSED and _ENDED.match(clause, match.end())
            if status in CLOSED and in_part:
                found.append("accepted")
            elif not found or (leads and (ended or _SETTLED.search(clause))):
                found.append(status)
    return next((status for status in _STATUSES if status in found), "unknown")
