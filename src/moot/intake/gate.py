"""Whether a decision is worth a panel, and which protocol suits it. When in doubt, it runs."""

import re

from moot.brief import Notice
from moot.intake.user_input import Understood
from moot.patterns import lazy
from moot.redact.leanings.prose import shadow

_COSTLY = lazy(
    r"\b(?:schemas?|models?|apis?|contracts?|public|modules?|packages?|dependenc\w+|librar\w+|auth\w*"
    r"|infra\w*|databases?|tables?|columns?|migrat\w+|protocols?|wire|endpoints?|secur\w+|stor\w+"
    r"|architect\w+|customers?|clients?|users?|breaking|compatib\w+|exported|sdk|brand\w*|product\w*"
    r"|accessib\w+|pars\w+|tsv|csv|delimit\w+|esquemas?|tablas?|columnas?|public[oa]|usuarios?"
    r"|clientes?|datos|data)\b"
)
_CHEAP = lazy(
    r"\b(?:(?:name|call|rename) (?:\w+ ){0,3}(?:local|loop|private|temp\w*|helper) \w+"
    r"|(?:name|call|rename|naming)(?: for| of)? (?:this|the|a|my) variable|variable name"
    r"|(?:local|loop|temp\w*) (?:variable|counter|index)\b(?=.*\bname)|trailing commas?"
    r"|(?:import|imports) order(?:ing)?|order of (?:the )?imports|(?:fix|fixing) (?:\w+ )?typo"
    r"|wording of (?:\w+ ){1,2}(?:comment|log message|docstring)|blank lines? (?:between|after)"
    r"|(?:nombre de|llamar a|llamo a) (?:la|esta|una) variable|comas? final(?:es)?)\b"
)
_COSMETIC = (
    {"tabs", "spaces"},
    {"tabuladores", "espacios"},
    {"single", "double quotes"},
    {"single quotes", "double quotes"},
    {"comillas simples", "dobles"},
    {"comillas simples", "comillas dobles"},
    {"2 spaces", "4 spaces"},
    {"2", "4 spaces"},
)
_LOOK_UP = lazy(
    r"\W*(?:what(?:'s| is) the (?:default (?:port|value)|latest version|syntax|capital)\b"
    r"|what does \S+ (?:stand for|mean)|(?:in )?what year|who (?:wrote|invented|created)"
    r"|cual es (?:el puerto por defecto|la ultima version|la sintaxis|la capital)|que significa)"
)
_SETTLED = lazy(
    r"\b(?:(?:decision|this|it) (?:is|has been) (?:already (?:made|decided|settled)|final)"
    r"|just (?:confirm|rubber-?stamp) (?:it|this)|ya esta decidido)\b"
)
_DOUBT = lazy(r"\b(?:but|doubt|reconsider|revisit|wrong|unless|once|if|pero|dud\w+)\b")
_FAULT = lazy(
    r"\W*(?:(?:why|por que) .{0,120}\b(?:fail\w*|crash\w*|hang\w*|leak\w*|broken|flaky|slow|errors?"
    r"|tim(?:e|es|ing) out|falla\w*|lent[oa])\b|debug\b|diagnose\b"
    r"|what(?:'s| is) (?:causing|wrong))"
)
_WRITING = lazy(
    r"\W*(?:please |help me )?(?:write|draft|co-?write|proofread|redacta|escribe)\b(?! path| ahead)"
)


def gate(protocol: str, understood: Understood) -> str | None:
    """One line of advice, if the decision is plainly not worth a panel."""
    if protocol not in ("pick", "council"):
        return None
    question = shadow(understood.question)
    names = {shadow(option.name) for option in understood.options}
    described = (f"{option.name} {option.description}" for option in understood.options)
    everything = shadow(" ".join([question, understood.feature, *described]))
    if _LOOK_UP.match(question):
        return "This is a look-up, not a decision: the documentation answers it. --force runs it."
    if understood.constraints or _COSTLY.search(everything):
        return None
    if protocol == "council" and _SETTLED.search(question) and not _DOUBT.search(everything):
        return "You say that this is settled, so go ahead with it. --force runs it anyway."
    if names in _COSMETIC or _CHEAP.search(question):
        return (
            "This is cheap to undo: take the option that matches the code around it, or else "
            "the shorter one. --force runs it anyway."
        )
    return None


def redirect(protocol: str, understood: Understood) -> Notice | None:
    """A line that names what suits the question better."""
    advice = _advice(protocol, shadow(understood.question), len(understood.options))
    return Notice(code="other-protocol", message=advice) if advice else None


def _advice(protocol: str, question: str, options: int) -> str | None:
    if protocol == "arbitrate" and not options and _FAULT.match(question):
        return (
            "arbitrate weighs proposals, and does not diagnose a fault. Find the cause first, "
            "then use moot pick to choose between the fixes."
        )
    if protocol == "arbitrate" and not options and _WRITING.match(question):
        return (
            "arbitrate weighs proposals, and does not co-write. With two drafts, use moot consult."
        )
    if protocol == "consult" and re.search(
        r"\b(?:irreversible|(?:hard|costly|expensive) to (?:undo|reverse)|one-way door)\b", question
    ):
        return "consult gives a quick opinion. For a choice that is hard to undo, use moot pick."
    if protocol in ("pick", "debate", "consult") and re.search(
        r"\b(?:wrong question|right question|false (?:choice|dichotomy)|am i missing)\b", question
    ):
        return f"{protocol} takes the options as given. To test the framing, use moot council."
    if protocol != "arbitrate" and re.search(
        r"\b(?:disagree (?:about|on) (?:the facts|whether)|facts are (?:in dispute|disputed)"
        r"|conflicting (?:benchmarks|measurements|evidence))\b",
        question,
    ):
        return "The facts are in dispute here, and moot arbitrate is made for settling those."
    return None
