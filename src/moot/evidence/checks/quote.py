"""Words from a file, an exhibit or the brief."""

import re
from typing import Any

from moot.dossier.types import BRIEF
from moot.evidence.checks.base import SHORT, Against, Kind, Offer, Verification
from moot.evidence.passage import passage
from moot.evidence.quote_finder import find
from moot.redact.types import EXHIBIT
from moot.repo.paths import normal_path


class Quote(Kind):
    """`premise` is true if the words would still hold once the seat's option is built."""

    noun = "quote"
    guide = (
        "A quote: a file's `path`, its `start` and `end` lines, and as `quote` a few consecutive "
        "lines copied exactly, without line numbers or ellipses. To quote the decision above, "
        f'`path` is "{BRIEF}" and the lines are 0.'
    )

    path: str
    quote: str
    start: int | None = None
    end: int | None = None
    premise: bool = False

    @classmethod
    def fields_for(cls, offer: Offer) -> dict[str, Any] | None:
        line, words = {"type": "integer"}, {"type": "string", "maxLength": 600}
        fields = {"path": SHORT, "start": line, "end": line, "quote": words}
        return None if offer.small else fields | {"premise": {"type": "boolean"}}

    def check(self, against: Against) -> Verification:
        path = normal_path(self.path)

        def failure(note: str) -> Verification:
            return Verification(status="failed", path=path or self.path, note=note)

        if len("".join(self.quote.split())) < 3 or sum(map(str.isalnum, self.quote)) < 2:
            return failure("The quote is too short to show anything. Quote a whole line.")
        text = against.brief if path == BRIEF else against.source.text(path) if path else None
        if text is None:
            return failure(
                "There is no such file. Give its path from the top of the repository without line "
                f"numbers, or {EXHIBIT}NAME, or {BRIEF}."
            )
        found = find(self.quote, text, self.start)
        if found is None:
            return failure(f"These words are not in {path}. {self._advice()}")
        start, end, seen = found.start, found.end, passage(path, text, found)
        place = Verification(status="verified", path=path, start=start, end=end, text=seen.text)
        if path == BRIEF:
            return place
        moved = self.start is not None and not self.start <= start <= end <= (self.end or end)
        note = f"Re-anchored from line {self.start}." if moved else ""
        return place.model_copy(update=vars(seen) | {"note": note})

    def _advice(self) -> str:
        if re.match(r"\s*\d+\|", self.quote):
            return "Leave out the line numbers."
        if re.match(r"[+-]\s", self.quote):
            return "Quote the file itself, without a diff's + and -."
        if "..." in self.quote or "…" in self.quote:
            return "Quote one unbroken passage, with nothing left out."
        return "Copy them exactly from the file, or drop the claim."

    def shown(self, found: Verification) -> str:
        """With the lines around it, which can turn its meaning."""
        parts = (("  ", found.before), ("> ", found.text), ("  ", found.after))
        return "\n".join(mark + line for mark, part in parts for line in part.splitlines())
