"""Options as typed, made into sealed options with distinct names."""

import re
from collections.abc import Sequence

from moot.brief import Option
from moot.errors import InputError
from moot.intake.pasted import labelled
from moot.intake.seal import Seal, without
from moot.patterns import lazy
from moot.redact.leanings import cues
from moot.redact.leanings.finder import Finder
from moot.redact.leanings.names import Names
from moot.redact.leanings.prose import ATOM, sentences, shadow, tidy
from moot.text import one_line

LONGEST_NAME = 120
_DIVIDER = lazy(r"(?<!:):(?:\*\*)?(?=\s|$)|\n|\s[-–—]{1,2}\s|—|(?<=\S\*\*)\.? (?=[A-Z])")
_SIGNS = "⭐🌟★👍👈👉🏆🥇❤✓✔✅☑"
_SIGN = lazy(rf"[{_SIGNS}]|(?<!\S)\[[xX]\](?!\S)|^\* ")
# A star is part of a name in Forward A*, RRT*, char* and SELECT *.
_STARRED = lazy(r"(?:[A-Z]|\b(?:char|void|int|[Ss]elect|[Tt]heta) ?)\*$")
_EMPHASIS = lazy(r"(\*\*?)([^*]+)\1")


def split_option(text: str) -> Option:
    """ "Name: description". The colons of a URL or of `std::vector` separate nothing."""
    text = tidy(text)
    masked = ATOM.sub(lambda match: "_" * len(match[0]), text)
    cuts = [match.span() for match in _DIVIDER.finditer(masked)]
    if cuts and cues.TAG.fullmatch(shadow(tag := text[: cuts[0][0]].strip("*_ "))):
        rest = split_option(text[cuts[0][1] :]) if len(cuts) < 50 else None
        if rest and rest.name:
            return rest.model_copy(update={"name": f"{rest.name} ({tag})"})
    if not cuts and len(found := sentences(text)) > 1:
        cuts = [(len(found[0]),) * 2]
    stop, start = cuts[0] if cuts else (len(text), len(text))
    name, description = text[:stop].strip(), text[start:].strip()
    if name.count("**") % 2 and name.lstrip("(").startswith("**"):
        name += "**"
        if text[stop:start] != ":**":
            description = description.replace("**", "", 1)
    return Option(name=name, description=description)


def unlabelled(texts: Sequence[str | Option]) -> tuple[list[Option], list[str]]:
    """Options without any "A) " before them, and those labels."""
    options, labels = [], []
    for text in texts:
        if isinstance(text, Option):
            options.append(Option(name=tidy(text.name), description=tidy(text.description)))
            labels.append("")
            continue
        item = labelled(tidy(text))
        # In "A: a table", the letter is all the name that the option has.
        is_label = item and item.text and item.rank < 3 and text.strip()[1:2] not in ": "
        options.append(split_option(item.text if item and is_label else text))
        labels.append(item.label if item and is_label else "")
    return options, labels


def bare_name(typed: str) -> tuple[str, list[str]]:
    """The name alone, and the marks that it carried."""
    marks = [mark.strip() for mark in _SIGN.findall(one_line(typed))]
    name = one_line(_SIGN.sub(" ", one_line(typed))).removeprefix("[ ] ")
    if re.fullmatch(r"[A-Z][a-z][^*]*[^*/]\*", name) and not _STARRED.search(name):
        name, marks = name.rstrip("* "), [*marks, "*"]
    if emphasis := _EMPHASIS.match(name):
        name = emphasis[2] + name[emphasis.end() :]
    cuts = Finder(Names(()), owner="it").cuts(name)
    if left := without(name, cuts):
        marks += (name[cut.start : cut.end].strip(" ,") for cut in cuts)
        name = name[0] + left[1:] if name[0].upper() == left[0] else left
        name = name[2:-2] if name[:2] == name[-2:] == "**" else name
    return name.strip(" ,;:—–").rstrip(".") or name, marks


def sealed_options(
    typed: Sequence[Option], labels: Sequence[str], subject: str = ""
) -> tuple[list[Option], Seal]:
    """The options without their leanings, and the seal that goes on to the rest of the request."""
    bare = [bare_name(option.name) for option in typed]
    if not all(name for name, _ in bare):
        raise InputError('An option has no name. Write each as -o "Name: description".')
    referring = Names([name for name, _ in bare], labels)
    full = [name if len(name.split()) < 3 else referring.spelled_out(name) for name, _ in bare]
    seal = Seal(Names([_shortened(name, full) for name in full], labels, subject))
    bold = [option.name.lstrip(f"{_SIGNS} ").startswith("**") for option in typed]
    options = []
    for place, (option, name) in enumerate(zip(typed, seal.names.all, strict=True)):
        for mark in bare[place][1]:
            seal.note(f"{name} {mark}", name)
        if bold[place] and sum(bold) == 1:
            seal.note(f"**{name}**", name)
        description = seal.description(option.description, name)
        if name != full[place]:
            description = f"{full[place]}. {description}".strip(" .")
        options.append(Option(name=name, description=description))
    return options, seal


def _shortened(name: str, names: Sequence[str]) -> str:
    start = name[: LONGEST_NAME - 1].rsplit(" ", 1)[0]
    if len(name) <= LONGEST_NAME or sum(other.startswith(start) for other in names) > 1:
        return name
    return f"{start}…"
