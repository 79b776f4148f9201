"""moot's own phrases in the asker's language. Only a consultation is answered in Spanish."""

import re
import tomllib
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from moot.brief import Language
from moot.evidence.checks import Absence, CheckedEvidence
from moot.text import fold, listing


@cache
def table() -> dict[str, dict[str, str]]:
    return tomllib.loads(Path(__file__).with_suffix(".toml").read_text("utf-8"))


@dataclass(frozen=True)
class Say:
    """Gives an English phrase in its language, with the blanks filled."""

    language: Language = "en"

    def __call__(self, phrase: str, /, *values: object, **named: object) -> str:
        said = table()["phrases"].get(phrase, phrase) if self.language == "es" else phrase
        # With no blanks to fill, it may hold a candidate's name, braces and all.
        return said.format(*values, **named) if values or named else said

    def listed(self, items: Iterable[str]) -> str:
        names, last = list(items), self("and")
        # "y" becomes "e" before the sound of an i.
        softened = last == "y" and names and re.match("h?i(?![aeo])", fold(names[-1]))
        return listing(names, "e" if softened else last)


ENGLISH, SPANISH = Say(), Say("es")


class SpanishEvidence(CheckedEvidence):
    """It names itself in Spanish, in every kind of report."""

    @property
    def label(self) -> str:
        return ", ".join(map(SPANISH, super().label.split(", ")))

    @property
    def place(self) -> str:
        search = self.evidence
        return search.place(self, SPANISH) if isinstance(search, Absence) else super().place
