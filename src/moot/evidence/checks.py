"""Holding each piece of evidence against its source."""

import re
from itertools import chain

from moot.evidence.paths import normal_path
from moot.evidence.quotes import locate
from moot.evidence.search import clipped
from moot.evidence.types import (
    BRIEF,
    EXHIBIT,
    Absence,
    Check,
    Citation,
    Dossier,
    Evidence,
    Quote,
    Source,
)
from moot.text import listing, plural

MAX_LINE = 1_000


def check(evidence: Evidence, source: Source, *, brief_text: str, dossier: Dossier) -> Check:
    """Pure but for `source.text` and `source.search`. A failure's note says how to repair it."""
    if isinstance(evidence, Quote):
        return _quote(evidence, source, brief_text)
    if isinstance(evidence, Absence):
        return _absence(evidence, source)
    return _citation(evidence, dossier)


def _quote(quote: Quote, source: Source, brief_text: str) -> Check:
    path = normal_path(quote.path)

    def failure(note: str) -> Check:
        return Check(evidence=quote, status="failed", path=path or quote.path, note=note)

    if _is_trivial(quote.quote):
        return failure("The quote is too short to show anything. Quote a whole line.")
    text = brief_text if path == BRIEF else source.text(path) if path else None
    if text is None:
        return failure(
            "There is no such file. Give its path from the top of the repository without line "
            f"numbers, or {EXHIBIT}NAME, or {BRIEF}."
        )
    place = locate(quote.quote, text, quote.start)
    if place is None:
        return failure(f"These words are not in {path}. {_advice(quote.quote)}")
    start, end = place
    lines = text.split("\n")[start - 1 : end]
    opening = quote.quote.strip()[:40]
    shown = "\n".join(clipped(line, max(line.find(opening), 0), MAX_LINE) for line in lines)
    moved = quote.start is not None and not quote.start <= start <= end <= (quote.end or end)
    note = f"Re-anchored from line {quote.start}." if moved and path != BRIEF else ""
    return Check(
        evidence=quote, status="verified", path=path, start=start, end=end, text=shown, note=note
    )


def _is_trivial(quote: str) -> bool:
    return len("".join(quote.split())) < 3 or sum(map(str.isalnum, quote)) < 2


def _advice(quote: str) -> str:
    if re.match(r"\s*\d+\|", quote):
        return "Leave out the line numbers."
    if "..." in quote or "…" in quote:
        return "Quote one unbroken passage, with nothing left out."
    return "Copy them exactly from the file, or drop the claim."


def _absence(absence: Absence, source: Source) -> Check:
    found = source.search(absence.no_match_for, absence.within)
    if found.error:
        return Check(evidence=absence, status="failed", note=f"Not run, because {found.error}.")
    others = (source.search(other, absence.within) for other in _readings(absence.no_match_for))
    if hit := next((hit for matches in chain([found], others) for hit in matches.hits), None):
        return Check(
            evidence=absence,
            status="failed",
            path=hit.path,
            start=hit.line,
            end=hit.line,
            text=hit.text,
            note=f"It matches {hit.path}:{hit.line}. Narrow the search, or drop the claim.",
        )
    if not found.files:
        note = "No file was searched. Give within a folder or glob that holds files, or omit it."
        return Check(evidence=absence, status="failed", note=note)
    return Check(
        evidence=absence, status="verified", note=f"{plural(found.files, 'file')} searched."
    )


def _readings(pattern: str) -> list[str]:
    """What else a judge would take the pattern to mean.

    `retry(3)`, `/retry/i` and grep's `a\\|b` find nothing as regular expressions, in code that
    plainly has what they spell.
    """
    readings = [re.sub(r"(?<=\w)\\\|(?=\w)", "|", pattern)]
    if "\\" not in pattern and re.search(r"[(\[*+?$^{]", pattern):
        readings.append(re.escape(pattern))
    slashed = re.fullmatch(r"/(.+)/(i?)", pattern)
    # A bare word between slashes is as likely to be part of a URL or a path.
    if slashed and (slashed[2] or not re.fullmatch(r"[\w/.-]+", slashed[1])):
        readings.append("(?i)" * len(slashed[2]) + slashed[1])
    return [reading for reading in readings if reading != pattern]


def _citation(citation: Citation, dossier: Dossier) -> Check:
    wanted = citation.excerpt.strip("[] ").upper()
    for excerpt in dossier.excerpts:
        if excerpt.id == wanted:
            return Check(
                evidence=citation,
                status="cited",
                path=excerpt.path,
                start=excerpt.start,
                end=excerpt.end,
                text=excerpt.text,
            )
    known = listing((excerpt.id for excerpt in dossier.excerpts), "or")
    advice = f"Cite {known}." if known else "The dossier is empty: cite nothing."
    return Check(evidence=citation, status="failed", note=f"There is no such excerpt. {advice}")
