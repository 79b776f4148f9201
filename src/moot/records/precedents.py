"""Chooses the earlier decisions that every seat should know, and says which of them bind."""

import math
import re
from collections import Counter
from collections.abc import Sequence
from typing import Any

from moot.brief import Brief, Notice
from moot.errors import InputError
from moot.evidence.types import Precedent, Source
from moot.records.folder import find_folder, read_records
from moot.records.reader import Record
from moot.records.stamp import lines_before_stamp
from moot.text import fold, listing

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
_COMMON = re.compile(
    r"the|and|for|with|use|using|should|which|what|how|our|that|this|from|are|not|into|when|where"
    r"|will|can|all|one|new|better|best|option|chosen|because|que|para|con|los|las|del|una|por"
)


class _Visible:
    """A source, as a tree of folders."""

    def __init__(self, source: Source) -> None:
        self._source = source
        self._paths = source.paths()

    def _under(self, parent: str) -> list[str]:
        prefix = f"{parent}/" if parent else ""
        return [path[len(prefix) :] for path in self._paths if path.startswith(prefix)]

    def folders(self, parent: str) -> list[str]:
        return sorted({path.partition("/")[0] for path in self._under(parent) if "/" in path})

    def files(self, parent: str) -> list[str]:
        return [path for path in self._under(parent) if "/" not in path]

    def text(self, path: str) -> str:
        if (text := self._source.text(path)) is None:
            raise InputError("It cannot be read as text. Save it in UTF-8.")
        return text


def precedents(
    source: Source, brief: Brief[Any], folder: str | None = None
) -> tuple[tuple[Precedent, ...], tuple[Notice, ...]]:
    """The relevant records, most relevant first, and then the latest few."""
    tree = _Visible(source)
    records, notices = read_records(tree, find_folder(tree, folder))
    picked = {r.path: r for r in (*_relevant(records, brief), *records[::-1][:LATEST])}
    found = tuple(
        Precedent(path=path, note=standing(record), end=lines_before_stamp(tree.text(path), path))
        for path, record in picked.items()
    )
    if presumed := [precedent.path for precedent in found if precedent.note == PRESUMED]:
        message = f"Presumed to bind, with an outcome but no status: {listing(presumed)}."
        notices.append(Notice(code="presumed-binding", message=message))
    return found, tuple(notices)


def standing(record: Record) -> str:
    """The status, and what follows from it."""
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
