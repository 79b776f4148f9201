"""A search that finds nothing."""

import re
from collections.abc import Callable, Iterator, Sequence
from itertools import chain
from typing import Any

from moot.evidence.checks.base import SHORT, Against, Kind, Offer, Verification
from moot.redact.search import search as search_texts
from moot.redact.types import Hit, Matches
from moot.text import listing, plural


class Absence(Kind):
    """A regular expression that matches no line of the files under the glob `within`."""

    noun = "search"
    guide = (
        "A search that finds nothing: `no_match_for` is a regular expression, and `within` is a "
        'glob, or "" for the whole repository.'
    )

    no_match_for: str
    within: str = ""
    premise: bool = False

    @classmethod
    def fields_for(cls, offer: Offer) -> dict[str, Any] | None:
        fields = {"no_match_for": SHORT, "within": SHORT, "premise": {"type": "boolean"}}
        return None if offer.small else fields

    def check(self, against: Against) -> Verification:
        found = self._searched(against)
        if found.status == "failed":
            return found
        return found.model_copy(update={"untrue_of": tuple(self._untrue_of(against))})

    def _untrue_of(self, against: Against) -> Iterator[tuple[str, str]]:
        """A search of the base holds in a candidate if the files that it changes have no match."""
        named, _ = against.split(self.within)
        for name, paths in sorted(against.candidates.items()):
            if named and name != named:
                yield name, f"It searched {named}, and not {name}."
            elif not named and (hit := self._hit_in(name, paths, against)):
                advice = "Put NAME: before `within` to search one option, or drop the claim."
                yield name, f"It matches {name}:{hit.path}:{hit.line}. {advice}"

    def _hit_in(self, name: str, changed: Sequence[str], against: Against) -> Hit | None:
        def texts(paths: Sequence[str]) -> list[tuple[str, str]]:
            return [(path, against.source.text(f"{name}:{path}") or "") for path in paths]

        patterns = (self.no_match_for, *_readings(self.no_match_for))
        found = (search_texts(changed, texts, pattern, self.within, ()) for pattern in patterns)
        return next((hit for matches in found for hit in matches.hits), None)

    def _searched(self, against: Against) -> Verification:
        search = against.source.search
        found = search(self.no_match_for, self.within)
        if found.error:
            return Verification(status="failed", note=f"Not run, because {found.error}.")
        others = (search(other, self.within) for other in _readings(self.no_match_for))
        if hit := next((hit for matches in chain([found], others) for hit in matches.hits), None):
            note = f"It matches {hit.path}:{hit.line}. Narrow the search, or drop the claim."
            line = hit.line
            return Verification(
                status="failed", path=hit.path, start=line, end=line, text=hit.text, note=note
            )
        if not found.files:
            note = "No file was searched. Give within a folder or glob with files, or omit it."
            return Verification(status="failed", note=note + not_searched(found))
        searched = f"{plural(found.files, 'file')} searched."
        return Verification(status="verified", note=searched + not_searched(found))

    def place(self, found: Verification, say: Callable[..., str] = str.format) -> str:
        """`say` fills a phrase's blanks, in the reader's language."""
        scope = self.within or say("the repository")
        _, partly, rest = found.note.partition(" Not searched: ")
        but = say(", but for {}", rest.removesuffix(".")) if partly else ""
        return say("no match for /{}/ in {}", self.no_match_for, scope) + but


def not_searched(found: Matches) -> str:
    """A sentence to append, or nothing."""
    more = [f"{len(found.unsearched) - 3:,} more"] if len(found.unsearched) > 3 else []
    return f" Not searched: {listing([*found.unsearched[:3], *more])}." if found.unsearched else ""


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
