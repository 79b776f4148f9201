"""Which expert a question calls for."""

import re
from collections.abc import Callable, Sequence

from moot.brief import Brief, Option
from moot.protocols.consult.types import ConsultTerms, Domain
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
    r"golang|java|kotlin|scala|javascript|php|elixir|haskell|node[. ]?js|deno|dotnet",
    r"django|fastapi|laravel|spring boot|ruby on rails|next\.?js|vue|svelte|sqlalchemy|prisma",
    r"apis?|grpc|graphql|https?|httpx|tcp|udp|tls|dns|websockets?|webhooks?|endpoints?|sdks?",
    r"time-?outs?|latency|latencias?|throughput|retry|retries|reintentos?|rate limit(?:s|er|ing)?",
    r"middlewares?|proxy|proxies|load balancers?|backends?|servers?|servidor(?:es)?|cron",
    r"async|asyncio|concurrency|concurrencia|mutex(?:es)?|(?:thread|connection) pools?",
    r"schemas?|json|yaml|protobuf|parquet|seriali[sz]ation|shards?|sharding|elasticsearch",
    r"docker|kubernetes|k8s|terraform|serverless|aws|gcp|s3|nginx|celery|oauth2?|jwts?",
)
_STACK = re.compile(rf"\b(?:{'|'.join(_TERMS)})\b")
# Anywhere else, "go" is a verb.
_GO = re.compile(r"(?:(?:use|in|with|usar|en|con) )?go(?: ?\d[\d.]*)?")


def domain_of(question: str, options: Sequence[Option]) -> Domain:
    texts = [question, *(f"{option.name}: {option.description}" for option in options)]
    named = any(_STACK.search(fold(text)) for text in texts)
    return "tech" if named or any(_GO.fullmatch(fold(o.name)) for o in options) else "general"


def settled(brief: Brief[ConsultTerms], _: Callable[[str], str]) -> ConsultTerms:
    """The question is read once, at intake, so that a longer list of terms alters no stored run."""
    if brief.terms.domain or domain_of(brief.question, brief.options) == "general":
        return brief.terms
    return brief.terms.model_copy(update={"domain": "tech"})
