"""Where debates of a question leave their papers, which every protocol must hide."""

from typing import Any

from moot.brief import Brief
from moot.patterns import lazy
from moot.text import fold, slug

_GENERIC = lazy(
    r"^\W*(?:which option|que opcion)(?: is better| es mejor| should we \w+| conviene(?: \w+)?)?"
)


def folder_name(brief: Brief[Any]) -> str:
    rest, generic = _GENERIC.subn("", fold(brief.question))
    subject = f"{' or '.join(sorted(map(fold, brief.names)))} {rest}" if generic else rest
    return slug(subject, 60) or "decision"


def folders(name: str) -> list[str]:
    return [f"**/decisions/{name}{n}/" for n in ("", "-[0-9]", "-[0-9][0-9]", "-[0-9][0-9][0-9]")]


def earlier(brief: Brief[Any]) -> list[str]:
    """Hidden in every protocol: debates of this question, and any debate's options as typed."""
    return [*folders(folder_name(brief)), "**/decisions/*/brief.md"]
