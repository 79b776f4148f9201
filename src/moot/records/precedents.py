"""Chooses the earlier decisions that every seat should know, and says which of them bind."""

import math
import re
from collections import Counter
from collections.abc import Sequence
from typing import Any

from moot.brief import Brief, Notice
from moot.dossier.types import Precedent
from moot.errors import InputError
from moot.patterns import lazy
from moot.records.folder import locate
from moot.records.reader import Record
from moot.records.stamp import lines_before_stamp
from moot.redact.types import Source
from moot.text import fold, listing, shortened

MOST_RELEVANT = 5
LATEST = 3
PRESUMED = "no status: presumed to bind"

_NOTES = {
    "accepted": "accepted: binds",
    "proposed": "proposed: does not bind yet",
    "rejected": "rejected: off the table",
    "deprecated": "deprecated: binds nothing",
    "superseded": "superseded: binds nothing",
    "unknown": "no status: states no outcome, binds nothing",
}
_COMMON = lazy(
    r"the|and|for|with|use|using|should|which|what|how|our|that|this|from|are|not|into|when|where"
    r"|will|can|all|one|new|better|best|option|chosen|because|que|para|con|los|las|del|una|por"
)


def precedents(
    source: Source, brief: Brief[Any], folder: str | None = None
) -> tuple[tuple[Precedent, ...], tuple[Notice, ...]]:
    """The relevant records, most relevant first, and then the latest few."""

    def text(path: str) -> str:
        if (found := source.text(path)) is None:
            raise InputError("It cannot be read as text. Save it in UTF-8.")
        return found

    records, notices = locate(source.paths(), text, folder).read()
    picked = {r.path: r for r in (*_relevant(records, brief), *records[::-1][:LATEST])}
    found = tuple(
        Precedent(
            path=path,
            note=standing(record),
            end=lines_before_stamp(text(path), path),
            binds=record.status in ("accepted", "unknown"),
        )
        for path, record in picked.items()
    )
    if presumed := [precedent.path for precedent in found if precedent.note == PRESUMED]:
        message = f"Presumed to bind, with an outcome but no status: {listing(presumed)}."
        notices.append(Notice(code="presumed-binding", message=message))
    return found, tuple(notices)


def standing(record: Record) -> str:
    """The status, and what follows from it."""
    if record.status == "unknown" and record.stated:
        return f'its status reads "{shortened(record.stated, 80)}"'
    return PRESUMED if record.status == "unknown" and record.outcome else _NOTES[record.status]


def _terms(*texts: str) -> set[str]:
    words = re.findall(r"[^\W_]{2,}[+#]*", fold(" ".join(texts)))
    telling = (w for w in words if (len(w) > 2 or not w.isalpha()) and not _COMMON.fullmatch(w))
    return {re.sub(r"(?<=...)(?:ing|ed|es|e|s)$", "", word)[:7] for word in telling}


def _relevant(records: Sequence[Record], brief: Brief[Any]) -> list[Record]:
    """By the words shared with the brief. Rare words, and those of a title, count for more."""
    asked = _terms(brief.question, *brief.names)
    around = _terms(brief.feature, *brief.constraints, *(o.description for o in brief.options))
    heads = [_terms(r.title, *(option.name for option in r.options)) for r in records]
    bodies = [_terms(r.context, r.outcome) | head for r, head in zip(records, heads, strict=True)]
    spread = Counter(term for body in bodies for term in body)

    def weight(terms: set[str]) -> float:
        return math.fsum(math.log(1 + len(records) / spread[term]) for term in terms)

    scored = [
        (4 * weight(head & asked) + weight(head & around) + weight(body & asked), age)
        for age, (head, body) in enumerate(zip(heads, bodies, strict=True))
        if head & (asked | around) or body & _terms(*brief.names)
    ]
    return [records[age] for _, age in sorted(scored, reverse=True)[:MOST_RELEVANT]]
