"""Which expert a question calls for."""

from collections.abc import Callable, Sequence
from pathlib import Path

from moot.brief import Brief, Option
from moot.patterns import lazy
from moot.protocols.consult.types import ConsultTerms, Domain
from moot.text import fold

_TERMS = Path(__file__).with_name("stack_terms.txt").read_text("utf-8").splitlines()
"""Patterns for the words that call for a technical expert, without capitals or accents."""
_STACK = lazy(rf"\b(?:{'|'.join(_TERMS)})\b")
# Anywhere else, "go" is a verb.
_GO = lazy(r"(?:(?:use|in|with|usar|en|con) )?go(?: ?\d[\d.]*)?")


def domain_of(question: str, options: Sequence[Option]) -> Domain:
    texts = [question, *(f"{option.name}: {option.description}" for option in options)]
    named = any(_STACK.search(fold(text)) for text in texts)
    return "tech" if named or any(_GO.fullmatch(fold(o.name)) for o in options) else "general"


def settled(brief: Brief[ConsultTerms], _: Callable[[str], str]) -> ConsultTerms:
    """The question is read once, at intake, so that a longer list of terms alters no stored run."""
    if brief.terms.domain or domain_of(brief.question, brief.options) == "general":
        return brief.terms
    return brief.terms.model_copy(update={"domain": "tech"})
