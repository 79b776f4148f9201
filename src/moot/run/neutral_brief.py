"""From a request to the brief that seats may see, and what is sealed away from them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from moot.brief import Brief, Option
from moot.errors import InputError
from moot.intake.balance import base_order
from moot.intake.item import sealed_item
from moot.intake.options import unlabelled
from moot.intake.seal import Seal, without
from moot.intake.understand import understand, with_brief
from moot.intake.user_input import Draft, Understood, UserInput
from moot.protocols.procedure import Procedure
from moot.redact.aliases import Aliases
from moot.redact.leanings.finder import Cut
from moot.redact.leanings.names import Names
from moot.redact.sealing import Sealer
from moot.redact.secrets import mask
from moot.run.repo_root import pinned
from moot.run.store import Sealed
from moot.settings import Settings, rubric, validated
from moot.text import did_you_mean, listing, one_line

_WORDS = ("question", "feature", "constraints", "options", "outcome", "title", "written")
_PATHS = ("plan", "plans", "design_page")


@dataclass(frozen=True)
class Drafted:
    """`said` is the texts among the protocol's terms, as seats would read them."""

    heard: Understood
    brief: Brief[Any]
    sealed: Sealed
    said: tuple[str, ...] = ()


def drafted(
    known: Procedure[Any, Any],
    request: UserInput,
    settings: Settings,
    root: Path | None,
    seed: int,
    aliases: Aliases,
) -> Drafted:
    draft = _unnamed(with_brief(request, known.name), aliases)
    # Terms can change how many options there may be.
    terms = validated(known.terms, settings.tables.get(known.name, {}) | draft.terms, known.name)
    least, most = known.options(terms)
    implied = known.clerk_finds_options(terms)
    heard = understand(draft, protocol=known.name, least=least, most=most, implied=implied)
    options = tuple(
        Option(name=mask(o.name), description=mask(o.description)) for o in heard.options
    )
    seal = Seal(Names([option.name for option in options]))
    criteria = [
        {k: seal.prose(mask(aliases.neutral(v))) if isinstance(v, str) else v for k, v in criterion}
        for criterion in rubric(settings.rubric, heard.rubric, request.rubric)
    ]
    brief = Brief[known.terms](  # type: ignore[name-defined]
        question=mask(heard.question),
        feature=mask(heard.feature),
        constraints=tuple(map(mask, heard.constraints)),
        options=options if known.as_listed else base_order(options, seed),
        files=tuple(pinned(file, root) for file in heard.files),
        criteria=criteria,
        language=heard.language,
        terms=terms,
    )
    sealed = Sealed(
        leaning=heard.leaning, removed=(*heard.removed, *seal.removed), typed=heard.typed
    )
    return _with_sealed_terms(known, Drafted(heard, brief, sealed), options)


def without_doubts(made: Drafted) -> Drafted:
    """With no clerk to tell a leaning from a fact, an opinion of an option is taken for one."""
    brief, removed = made.brief, list(made.sealed.removed)
    sealer, left = Sealer(brief.names, brief.question, Aliases()), {}
    for key, text in (("question", brief.question), ("feature", brief.feature)):
        spans = sealer.doubtful(text)
        if spans and ((rest := without(text, (Cut(*span) for span in spans))) or key == "feature"):
            left[key] = rest
            removed += (one_line(text[start:end]) for start, end in spans)
    sealed = made.sealed.model_copy(update={"removed": tuple(removed)})
    return replace(made, brief=brief.model_copy(update=left), sealed=sealed)


def as_frozen(brief: Brief[Any], request: UserInput) -> Drafted:
    """An earlier run's brief skips intake. The request adds only what is outside the brief."""
    given = request.model_dump(include={"leaning", "exhibits", "exclude"})
    heard = Understood(question=brief.question, options=brief.options, typed=brief.options, **given)
    return Drafted(heard, brief, Sealed(leaning=heard.leaning, typed=heard.typed))


def _unnamed(draft: Draft, aliases: Aliases) -> Draft:
    """With neutral names for candidates, before intake reads the order that they are typed in."""
    if not (known := aliases.spellings):
        return draft

    def neutral(value: Any) -> Any:
        if isinstance(value, Option):
            return Option(name=neutral(value.name), description=neutral(value.description))
        if isinstance(value, tuple):
            return tuple(map(neutral, value))
        return aliases.neutral(value) if isinstance(value, str) else value

    in_words = [o.name for o in unlabelled(draft.options)[0] if o.name not in known.values()]
    if twice := sorted(name for name in in_words if name in aliases.typed):
        raise InputError(f"{listing(twice)} is given both as code and with -o. Drop -o.")
    changes = {key: neutral(getattr(draft, key)) for key in _WORDS}
    changes["terms"] = {k: v if k in _PATHS else neutral(v) for k, v in draft.terms.items()}
    if leaning := draft.leaning:
        spelled = leaning.removeprefix("origin/").rstrip("/")
        changes["leaning"] = known.get(spelled) or neutral(leaning)
        if not in_words and not any(name in changes["leaning"] for name in known.values() if name):
            hint = did_you_mean(leaning, aliases.typed) or f" They are {listing(aliases.typed)}."
            raise InputError(f"--leaning {leaning} is none of the options.{hint}")
    return draft.model_copy(update=changes)


def _with_sealed_terms(
    known: Procedure[Any, Any], made: Drafted, listed: Sequence[Option]
) -> Drafted:
    """Terms can hold text that leans too, such as a review's item."""
    if not known.seal:
        return made
    seal, said = Seal(Names([option.name for option in listed])), []

    def clean(text: str) -> str:
        said.append(mask(sealed_item(text, listed, seal) if known.as_listed else seal.prose(text)))
        return said[-1]

    terms = known.seal(made.brief, clean)
    texts = ((key, was) for key, was in made.brief.terms if isinstance(was, str))
    sealed = Sealed(
        leaning=made.sealed.leaning or next(iter(seal.favoured), None),
        removed=tuple(dict.fromkeys((*made.sealed.removed, *seal.removed))),
        typed=made.sealed.typed,
        terms={key: mask(was) for key, was in texts if was and was != getattr(terms, key)},
    )
    return Drafted(made.heard, made.brief.model_copy(update={"terms": terms}), sealed, tuple(said))
