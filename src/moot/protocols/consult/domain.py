"""Which expert a question calls for."""

import re
from collections.abc import Sequence

from moot.brief import Option
from moot.protocols.consult.types import Domain
from moot.text import fold

_TERMS = (
    r"data ?bases?|dbs?|bases? de datos|bbdd|(?:no|my)?sql|sqlite3?|mariadb|dynamodb",
    r"postgres(?:ql)?|psql|pg",
    r"mongo(?:db|ose)?",
    r"redis|valkey|memcached?",
    r"type-?orm|orms?",
    r"micro[- ]?servi(?:ce|cio)s?",
    r"mono[- ]?repos?|monorepositorios?",
    r"nest[. ]?js",
    r"kafka|rabbitmq|sqs",
    r"queues?|queue?ing|(?<!coca.)(?<!pepsi.)colas?",
    r"caches?|caching|cached",
    r"frameworks?",
    r"languages?|lenguajes?",
    r"typescript|ts",
    r"python[23]?|py",
    r"rust(?:lang)?",
    r"golang",
)
_STACK = re.compile(rf"\b(?:{'|'.join(_TERMS)})\b")
# Anywhere else, "go" is a verb.
_GO = re.compile(r"(?:(?:use|in|with|usar|en|con) )?go(?: ?\d[\d.]*)?")


def domain_of(question: str, options: Sequence[Option]) -> Domain:
    texts = [question, *(f"{option.name}: {option.description}" for option in options)]
    named = any(_STACK.search(fold(text)) for text in texts)
    return "tech" if named or any(_GO.fullmatch(fold(o.name)) for o in options) else "general"
