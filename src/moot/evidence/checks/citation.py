"""A dossier excerpt by its ID: all that a small model is asked for."""

from typing import Any

from moot.evidence.checks.base import Against, Kind, Offer, Verification
from moot.text import listing


class Citation(Kind):
    noun = "citation"

    excerpt: str

    @classmethod
    def fields_for(cls, offer: Offer) -> dict[str, Any] | None:
        if offer.small and offer.excerpts:
            return {"excerpt": {"type": "string", "enum": list(offer.excerpts)}}
        return None

    def check(self, against: Against) -> Verification:
        excerpts = against.dossier.excerpts if against.dossier else ()
        for excerpt in excerpts:
            if excerpt.id == self.excerpt.strip("[] ").upper():
                place = excerpt.model_dump(include={"path", "start", "end", "text"})
                return Verification(status="cited", **place)
        known = listing((excerpt.id for excerpt in excerpts), "or")
        advice = f"Cite {known}." if known else "The dossier is empty: cite nothing."
        return Verification(status="failed", note=f"There is no such excerpt. {advice}")
