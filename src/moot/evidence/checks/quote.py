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
        """A bare path is the base's, or else that of the first candidate that has the words."""
        named, path = against.split(normal_path(self.path))
        found = self._in(against, normal_path(self.path))
        changers = sorted(name for name, paths in against.candidates.items() if path in paths)
        texts = {name: against.source.text(f"{name}:{path}") or "" for name in changers}
        having = [name for name, text in texts.items() if find(self.quote, text, self.start)]
        in_base = found.status == "verified" and named not in changers
        if found.status == "failed" and having and not named:
            found = self._in(against, f"{having[0]}:{path}")
        untrue = tuple(
            (name, f"These words are not in {name}:{path}. Quote its own file.")
            for name in sorted(against.candidates)
            if not (name in having if name in changers else in_base)
        )
        return found.model_copy(update={"untrue_of": untrue})

    def _in(self, against: Against, path: str) -> Verification:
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
