"""The reading list: what both advocates get in full, beside the files that the user pinned."""

import re
from collections.abc import Iterator, Sequence

from moot.brief import Brief
from moot.dossier.types import Precedent
from moot.errors import InputError
from moot.patterns import lazy
from moot.protocols.debate.plan import plan_file, plan_folder
from moot.protocols.debate.types import DebateTerms
from moot.redact.types import Source
from moot.text import did_you_mean, fold

_NUMBERED = lazy(r"\b(?:adr|record|decision)[- #]{0,2}0*(\d{1,5})\b")
_RECORD = lazy(r"(?:^|/)(?:adrs?|decisions?|decision-records)/(?:adr-?)?0*(\d{1,5})\D[^/]*$")
_PATH = lazy(r"(?:[\w.-]{1,80}/){0,12}[\w.-]{0,80}\w")
_PAGES = (".md", ".rst", ".txt", ".csv")


def said(brief: Brief[DebateTerms]) -> str:
    """All that the question, its options and the review item say."""
    options = (f"{option.name}: {option.description}" for option in brief.options)
    return "\n".join([brief.question, *options, brief.terms.item])


def paths_in(text: str) -> list[str]:
    """Words that could be paths."""
    found = (word.removeprefix("./") for word in _PATH.findall(text))
    return list(dict.fromkeys(word for word in found if "/" in word or "." in word))


def mentions(text: str, name: str) -> bool:
    return bool(re.search(rf"(?<![\w+#]){re.escape(fold(name))}(?![\w+#])", fold(text)))


def reading_list(
    brief: Brief[DebateTerms], source: Source, records: Sequence[Precedent]
) -> list[str]:
    """The plan, the design page, the pages that the item cites, and the records in play."""
    terms, paths = brief.terms, source.paths()
    if terms.user_decision:
        return []
    plan = plan_file(terms, paths)
    if terms.plan and not plan:
        plans = {path.split("/")[-2] for path in paths if path.lower().endswith("/plan.md")}
        hint = did_you_mean(terms.plan, sorted(plans)) or " Give --plan its name or its file."
        raise InputError(f"There is no plan at {plan_folder(terms)}/plan.md.{hint}")
    cited = (path for path in paths_in(terms.item) if path.lower().endswith(_PAGES))
    # A design page that does not exist yet is made when a rule first lands.
    wanted = [plan, terms.design_page, *cited, *_in_play(brief, source, records)]
    visible = set(paths)
    return [path for path in dict.fromkeys(wanted) if path and path in visible]


def _in_play(
    brief: Brief[DebateTerms], source: Source, records: Sequence[Precedent]
) -> Iterator[str]:
    """Records that the brief names by number, and related ones that name both options."""
    text = fold(" ".join([said(brief), brief.feature, *brief.constraints]))
    if numbers := set(_NUMBERED.findall(text)):
        for path in source.paths():
            found = _RECORD.search(path.lower())
            if found and found[1] in numbers and path.lower().endswith(_PAGES):
                yield path
    for record in records:
        whole = source.text(record.path) or ""
        if whole and all(mentions(whole, name) for name in brief.names):
            yield record.path
