"""From a request to a sealed statement of the decision, in one direction.

`with_brief` reads the file. `understand` then reads the structure, cuts the marks and the plain
statements of preference, and lists whatever else was left out. Prose is left for the clerk.
"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal

from moot.brief import STOCK_QUESTION, Notice, Option
from moot.errors import InputError
from moot.intake import limits
from moot.intake.brief_file import read_brief
from moot.intake.faithful import unaccounted
from moot.intake.options import bare_name, sealed_options, split_option, unlabelled
from moot.intake.pasted import parse_pasted
from moot.intake.question import parse_question, put_forward
from moot.intake.seal import Seal
from moot.intake.user_input import Draft, Understood, UserInput
from moot.redact.code_options import are_code
from moot.redact.leanings.names import Names
from moot.redact.leanings.prose import language_of, sentences, tidy
from moot.text import fold, listing, one_line

_FREE_LEANING = ("council", "arbitrate")
_AS_GIVEN = ("brief", "files", "exhibits", "exclude", "terms", "rubric", "argues")
_OPEN = {"en": "What should we do?", "es": "¿Qué conviene hacer?"}


@dataclass
class _Found:
    """The options as typed, wherever they were, and the text that is left around them."""

    question: str
    prose: str = ""
    options: list[Option] = field(default_factory=list)
    labels: list[str] = field(default_factory=list)


def with_brief(request: UserInput, protocol: str) -> Draft:
    """Lists from flags add to the file's. Others, and an option of the same name, replace."""
    limits.check_sizes(request)
    filed = read_brief(request.brief) if request.brief else Draft()
    limits.check_sizes(filed, limits.MAX_DOCUMENT)
    options = _joined(filed.options, request.options)
    question, feature = request.question.strip(), request.feature.strip()
    if filed.argues:
        feature = f"{feature}\n\n{filed.feature}"  # It is the whole document, and no flag's match.
    said = [o if isinstance(o, str) else f"{o.name}\n{o.description}" for o in request.options]
    merged = {
        "brief": request.brief,
        "question": question or filed.question,
        "options": options,
        "feature": feature.strip() or filed.feature,
        "constraints": filed.constraints + request.constraints,
        "leaning": request.leaning or filed.leaning,
        "files": tuple(dict.fromkeys(filed.files + request.files)),
        "exhibits": tuple(dict.fromkeys(filed.exhibits + request.exhibits)),
        "exclude": tuple(dict.fromkeys(filed.exclude + request.exclude)),
        "terms": filed.tables.get(protocol, {}) | request.terms,
        "written": (*filed.written, question, request.feature, *request.constraints, *said),
    }
    return filed.model_copy(update=merged)


def understand(
    draft: Draft, *, protocol: str, least: int, most: int, implied: bool = False
) -> Understood:
    """For a protocol of `least` to `most` options. With `implied`, any text may imply them."""
    found = _find_options(draft, optional=least == 0)
    is_task = are_code(found.options) and not draft.argues
    feature = draft.feature if is_task else tidy(draft.feature)
    prose = "\n\n".join(filter(None, (feature, found.prose)))
    lacks: list[Literal["options", "question"]] = []
    if len(found.options) < 2:
        size = len(sentences(f"{found.question}\n{prose}".strip()))
        # A lone open question implies no options, and a clerk would be paid to say so.
        may_imply = implied and (size > 1 or not found.question.endswith("?"))
        is_prose = size > 2 and not found.options
        lacks += ["options"] if draft.argues or (least and (may_imply or is_prose)) else []
    if not lacks:
        named = [option.name for option in found.options]
        limits.check_count(named, protocol, least, most, language_of(found.question))
    options, seal = sealed_options(found.options, found.labels, found.question)
    limits.check_distinct(options)
    constraints = [one_line(tidy(text)) for text in draft.constraints]
    if lacks:
        # The clerk must see what the text chooses, to count that among the options.
        question, feature = found.question or draft.title, prose
    else:
        question = _question(found.question, seal) or _title(draft, seal)
        feature = seal.task(prose) if is_task else seal.prose(prose, argues=draft.argues)
        constraints = [seal.prose(text) for text in constraints]
    asked = bool(found.question) and (
        not lacks or (len(sentences(question)) == 1 and "?" in question)
    )
    if not asked and (lacks or draft.argues):
        lacks.append("question")
    rest = " ".join([feature, *sorted(f"{o.name} {o.description}" for o in options)])
    language = language_of(question) or language_of(rest) or "en"
    leaning, notices = _leaning(draft, seal, free=protocol in _FREE_LEANING or "options" in lacks)
    removed = [*draft.removed, *seal.removed]
    sent = [question, feature, *constraints, *(f"{o.name} {o.description}" for o in options)]
    paths = [*draft.files, *map(str, draft.exhibits), *draft.exclude]
    removed += unaccounted(map(tidy, draft.written), [*sent, *removed, *paths, draft.leaning or ""])
    return Understood(
        question=question or (STOCK_QUESTION if options else _OPEN)[language],
        options=tuple(options),
        typed=tuple(found.options),
        feature=feature,
        constraints=tuple(dict.fromkeys(filter(None, constraints))),
        language=language,
        leaning=leaning,
        removed=tuple(dict.fromkeys(filter(None, removed))),
        notices=tuple(notices),
        lacks=tuple(lacks),
        **{key: getattr(draft, key) for key in _AS_GIVEN},
    )


def _joined(
    filed: Sequence[str | Option], flagged: Sequence[str | Option]
) -> tuple[str | Option, ...]:
    def key(option: str | Option) -> str:
        return fold(bare_name(unlabelled([option])[0][0].name)[0])

    if not filed or not flagged:
        return (*filed, *flagged)
    replacing = {key(option): option for option in flagged}
    known = {key(option) for option in filed}
    kept = (replacing.get(key(option), option) for option in filed)
    return (*kept, *(option for option in flagged if key(option) not in known))


def _find_options(request: UserInput, *, optional: bool) -> _Found:
    text = tidy(request.question)
    flagged, labels = unlabelled(request.options)
    given = Names([bare_name(option.name)[0] for option in flagged])
    asked = parse_question(text, given if len(flagged) > 1 else None)
    pasted = parse_pasted(text, sure=optional or bool(flagged) or len(asked.options) > 1)
    if pasted and len(pasted.items) <= limits.MAX_ITEMS:
        listed = [split_option(item) for item in pasted.items]
        same = [given.mentioned(option.name)[:1] for option in listed]
        if len(flagged) < 2 and not all(same):
            return _Found(pasted.question, pasted.prose, listed + flagged, list(pasted.labels))
        if all(same):
            # What the list says of each option is context for the options that the flags give.
            own = Names([name for (name,) in same], pasted.labels)
            more = (
                ": ".join(filter(None, (o.name, o.description)))
                for o in listed
                if o.description or bare_name(o.name)[1]
            )
            prose = "\n".join([own.spelled_out(pasted.prose), *sorted(more)]).strip()
            return _Found(pasted.question, prose, flagged, labels)
    is_listed = len(asked.options) > (1 if optional or flagged else 0) and len(flagged) < 2
    if is_listed and (not flagged or any(map(given.mentioned, asked.options))):
        options = [flagged[0] if given.mentioned(n) else Option(name=n) for n in asked.options]
        return _Found(asked.question, options=options)
    return _Found(text, options=flagged, labels=labels)


def _question(text: str, seal: Seal) -> str:
    """Without its leaning, and without a list that only repeats the options."""
    names = seal.names
    bold = [name for name in names.all if f"**{name}**" in text]
    if len(bold) == 1 and text.endswith("?"):
        seal.note(f"**{bold[0]}**", bold[0])
    for name in bold:
        text = text.replace(f"**{name}**", name)
    text = seal.prose(text)
    parsed = parse_question(text, names)
    meant = [names.exactly(item) or names.meant(item) for item in parsed.options]
    # A list that says more than the names do stays, so that seats read all of it.
    spelled = [*names.all, *(text[m.start : m.end] for m in names.found(text))]
    if len(set(meant)) > 1 and all(meant) and not unaccounted(parsed.options, spelled):
        return parsed.question
    if forward := put_forward(text, names):
        seal.note(text, forward[1])
        return forward[0]
    return text


def _title(draft: Draft, seal: Seal) -> str:
    """A title stands for the question, unless it names the document's own choice."""
    if len(named := seal.names.mentioned(draft.title)) == 1:
        seal.note(draft.title, named[0])
        return ""
    return seal.prose(draft.title)


def _leaning(draft: Draft, seal: Seal, *, free: bool) -> tuple[str | None, list[Notice]]:
    if stated := one_line(tidy(draft.leaning or "")):
        if (name := seal.names.meant(stated)) or free:
            return name or stated, []
        raise InputError(
            f'The leaning "{stated}" does not name one option. '
            f"Give one of: {listing(seal.names.all, 'or')}."
        )
    if draft.outcome and (name := seal.names.meant(draft.outcome)):
        return name, []
    ranked = Counter(seal.favoured).most_common(2)
    if len(ranked) == 2 and ranked[0][1] == ranked[1][1]:
        message = "The text leans toward more than one option. Name yours with --leaning."
        return None, [Notice(code="unclear-leaning", message=message)]
    if not seal.names.all and seal.removed:
        return seal.removed[0], []
    return (ranked[0][0] if ranked else None), []
