"""The questions that are never debated, because they are the user's to decide."""

import re
from collections.abc import Iterator

from moot.brief import Brief
from moot.dossier.types import Dossier
from moot.patterns import lazy
from moot.protocols.debate.reading import mentions, paths_in, said
from moot.protocols.debate.types import DebateTerms, Topic
from moot.repo.globs import matcher
from moot.text import fold, listing

_TOPICS: dict[Topic, str] = {
    "contract": "a change to a protocol contract",
    "scope": "a change of scope",
    "records": "going against an accepted record, or reviving a rejected one",
    "money": "spending money",
    "hard-rule": "an exception to a hard rule",
}
_NEAR = r"(?: [\w'/-]+){0,3}"
_CHANGE = r"(?:chang|break|alter|bump|amend|extend|renam|remov|drop|add)\w*"
_CONTRACT = r"(?:(?:protocol|api|wire|public) contract|wire (?:format|protocol)|protocol version)s?"
_RECORD = r"(?:adr[- ]?\d+|(?:decision )?record \d+|(?:accepted|rejected) (?:adr|record|decision))"
_WORDS: dict[Topic, str] = {
    "contract": rf"{_CHANGE}{_NEAR} {_CONTRACT}|(?:chang|break|amend)\w* the (?:\w+ )?contract"
    rf"|(?:{_CONTRACT}|contract) changes?|(?:cambi|romp)\w+ el contrato",
    "scope": r"(?:chang|expand|widen|extend|reduc|cut|narrow)\w* (?:of |in )?(?:the |our )?"
    r"(?:(?:plan|project|release|milestone|feature)(?:'s)? )?scope"
    r"(?! of (?:the |this |a )?(?:\w+ )?(?:lock|variable|fixture|transaction|token|session))"
    r"|scope (?:change|cut|increase)|de-?scop\w+|(?:cambi|ampli|reduc)\w+ (?:de|el) alcance"
    rf"|(?:drop|cut|remov|add)\w*{_NEAR} (?:from|to) (?:the |this )?"
    r"(?:scope|milestone|roadmap|mvp)",
    "records": r"(?:supersed|overrul|overrid|overturn|revers|reviv|contradict|violat|revok|reopen"
    rf"|ignor|despite|against|contrary to|depart from|deviate from)\w*{_NEAR} {_RECORD}"
    rf"|rejected (?:in|by) {_RECORD}",
    "money": r"(?:paid|enterprise|premium) (?:plan|tier|licen[cs]e|account|support|subscription)"
    r"|(?:buy|purchas|rent)\w* (?:a|an|the|more|another|\d+)\b(?! (?:time|little|bit|few))(?: \w+)?"
    r"|(?:^|(?<=; )|(?<=we ))buy(?:ing)?(?! (?:time|now|into|ourselves)\b|-)(?: \w+)?"
    r"|pay(?:ing)? for(?! (?:itself|it\b|that|(?:the |an? )?(?:extra|second|lookup|copy|round)))"
    r"(?: \w+)?|spend\w* (?:\w+ )?money"
    r"|[$€£] ?\d[\d,.]*k? ?(?:/|a |per )(?:mo|month|y|seat|user)\w*"
    r"|(?:costs?|for|spend) [$€£] ?\d\d[\d,.]*|plan de pago|pagar por|comprar (?:un|una)",
    "hard-rule": rf"(?:break|relax|waiv|bend|lift|drop|chang|bypass|violat|exception)\w*{_NEAR}"
    r" (?:hard[- ]rules?|non-negotiable)",
}
_NEGATED = lazy(r"(?:\b(?:no|not|never|without|sin)|n't|\bavoids?)(?: \w+){0,2} $")
_TAG = lazy(r"(?<!`)\[ ?orchestrator ?: ?user[-_ ]decision ?\\?\]", re.I)
_EMPTY = lazy(
    r"adr|use|using|adopt|the|and|for|with|our|which|what|where|should|option|better|choose|\d+"
)
_OVERRULE = "Such a question is not debated, unless you give --force."


def criteria(brief: Brief[DebateTerms]) -> str:
    terms = brief.terms
    topics = [*(_TOPICS[topic] for topic in terms.never), *terms.keywords]
    if not topics:
        return ""
    return f"plainly one of these, which only the user may decide: {'; '.join(topics)}"


def reason(brief: Brief[DebateTerms], dossier: Dossier, forced: bool) -> str | None:
    if brief.terms.user_decision or _TAG.search(f"{brief.question}\n{brief.terms.item}"):
        return "It is tagged user-decision, so it is not debated. The tag is final."
    found = None if forced else next(_reasons(brief, dossier), None)
    return found and f"{found} {_OVERRULE}"


def _reasons(brief: Brief[DebateTerms], dossier: Dossier) -> Iterator[str]:
    terms, text = brief.terms, said(brief)
    lines = " ; ".join(map(fold, text.split("\n")))
    for topic in terms.never:
        for match in re.finditer(rf"(?<!\w)(?:{_WORDS[topic]})(?!\w)", lines):
            if not _NEGATED.search(lines[max(match.start() - 40, 0) : match.start()]):
                yield f'This looks like {_TOPICS[topic]} ("{match[0]}").'
    for word in terms.keywords:
        if word.strip() and mentions(text, word):
            yield f'This mentions "{word}", which the settings list as never debated.'
    protected = matcher(terms.protected)
    touched = (*paths_in(text), *(file.partition(":")[0] for file in brief.files))
    if paths := [
        path for path in dict.fromkeys(touched) if protected(path) or protected(f"{path}/")
    ]:
        yield f"This touches {listing(paths[:3])}, which the settings protect."
    if "records" in terms.never:
        yield from _on_record(brief, dossier)


def _telling(text: str) -> set[str]:
    words = re.findall(r"\w{3,}", fold(text))
    return {word.removesuffix("s")[:6] for word in words if not _EMPTY.fullmatch(word)}


def _on_record(brief: Brief[DebateTerms], dossier: Dossier) -> Iterator[str]:
    """A record is about this question if its title names one option, and the same subject."""
    subject = _telling(brief.question)
    for path, note in {e.path: e.note for e in dossier.excerpts if e.note}.items():
        text = "\n".join(e.text for e in dossier.excerpts if e.path == path)
        heading = re.search(r"^# (.+)", text, re.M)
        title = (
            heading[1] if heading else path.rpartition("/")[2].partition(".")[0].replace("-", " ")
        )
        named = [name for name in brief.names if mentions(title, name)]
        about = _telling(title) - _telling(" ".join(brief.names))
        if len(named) != 1 or (about and not about & subject):
            continue
        if note.startswith("rejected"):
            yield f"This would revive {named[0]}, which {path} rejected."
        elif note.startswith("accepted") and about:
            yield f"This would reopen what {path} settled about {named[0]}, and that record binds."
