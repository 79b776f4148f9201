"""The context check: what a council has to go on."""

import re
from collections import defaultdict
from collections.abc import Sequence
from posixpath import basename

from moot.brief import Brief
from moot.dossier.types import Dossier, Excerpt
from moot.errors import InputError
from moot.patterns import lazy
from moot.protocols.council.types import Context, CouncilTerms
from moot.repo.file_types import CONVENTIONS, is_manifest, is_prose, is_test
from moot.text import fold

_RECORDS = lazy(r"(?:^|/)(?:adrs?|decisions?)/", re.I)


def context_of(dossier: Dossier, ruled_out: Sequence[str]) -> Context:
    found: defaultdict[str, set[str]] = defaultdict(set)
    for excerpt in dossier.excerpts:
        found[_heading(excerpt)].add(excerpt.path)
    paths = {heading: sorted(held) for heading, held in found.items()}
    return Context.model_validate(paths | {"commits": dossier.commits, "ruled_out": ruled_out})


def _heading(excerpt: Excerpt) -> str:
    """A file that was pinned, or that search reached first, is known by its path."""
    kind, path = excerpt.kind, excerpt.path
    if kind == "exhibit":
        return "documents"
    if kind == "record" or (is_prose(path) and _RECORDS.search(path)):
        return "decisions"
    if basename(path) in CONVENTIONS or is_manifest(path):
        return "conventions"
    return "documents" if is_prose(path) else "tests" if is_test(path) else "source"


def refuse_ruled_out(brief: Brief[CouncilTerms]) -> None:
    ruled_out = {fold(text.partition(":")[0]) for text in brief.terms.ruled_out}
    for name in sorted(brief.names):
        if fold(name) in ruled_out:
            raise InputError(f"{name} is both an option and ruled out. Drop it from one of them.")
