"""Options as typed, made into sealed options with distinct names."""

import re
from collections.abc import Sequence

from moot.brief import Option
from moot.errors import InputError
from moot.intake import cues
from moot.intake.names import Names
from moot.intake.praise import praise_in, without_praise, without_verdicts
from moot.intake.prose import sentences, shadow, tidy
from moot.intake.seal import Seal
from moot.text import fold, one_line

LONGEST_NAME = 120
_ATOM = re.compile(r"`[^`\n]{0,200}`|\([^()\n]{0,200}\)|\[[^\[\]\n]{0,200}\]")
_COLON = re.compile(r"(?<!:):(?:\*\*)?(?=\s|$)|\n")
_DASH = re.compile(r"\s[-–—]{1,2}\s|—")
_BOLD_NAME = re.compile(
    r"\W{0,4}?\*\*[^*\n]{1,120}?(?:[.:]\*\*|\*\*[.:]?)(?: ?\([^()]{1,40}\))?(?=\s)"
)
_LABEL = re.compile(r"\(?([A-Ha-h1-8])\)\s+|([1-8])\.\s+")
_PREFIX = re.compile(rf"\W{{0,3}}{cues.TAG}\W{{0,3}}(?::| [-–—])\W{{0,2}}\s")


def split_option(text: str) -> Option:
    """ "Name: description". The colons of a URL or of `std::vector` separate nothing."""
    text = tidy(text)
    prefix = _PREFIX.match(shadow(text))
    start = prefix.end() if prefix else 0
    masked = _ATOM.sub(lambda match: "_" * len(match[0]), text)
    cuts = [m.span() for m in (_COLON.search(masked, start), _DASH.search(masked, start)) if m]
    if not cuts and (bold := _BOLD_NAME.match(text, start)) and text[bold.end() + 1].isupper():
        cuts = [(bold.end(), bold.end())]
    if not cuts and len(found := sentences(text[start:])) > 1:
        cuts = [(start + len(found[0]),) * 2]
    stop, rest = min(cuts, default=(len(text), len(text)))
    name, description = text[:stop].strip(), text[rest:].strip()
    if name.count("**") % 2 and name.lstrip("(").startswith("**"):
        name += "**"
        if text[stop:rest] != ":**":
            description = description.replace("**", "", 1)
    return Option(name=name, description=description)


def unlabelled(texts: Sequence[str | Option]) -> tuple[list[Option], list[str]]:
    """Options from flags, without any "A) " before them, and those labels."""
    options, labels = [], []
    for text in texts:
        label = _LABEL.match(text) if isinstance(text, str) else None
        labels.append(label[1] or label[2] if label else "")
        if isinstance(text, Option):
            options.append(Option(name=tidy(text.name), description=tidy(text.description)))
        else:
            options.append(split_option(text[label.end() :] if label else text))
    return options, labels


def _name(typed: str) -> tuple[str, list[str]]:
    """The name alone, and the marks that it carried."""
    seal = Seal(Names(()))
    name = one_line(typed)
    if name.startswith("* ") or (name.endswith(" *") and not name.isupper()):
        name, seal.removed = name.strip("* "), ["*"]
    name, gone = without_verdicts(seal.marks(name, "\0"))
    if not name and gone:
        return one_line(typed), []
    marks = [mark.removeprefix("\0 ") for mark in seal.removed] + gone
    return name.strip(" ,;:—–").rstrip(".") or name, marks


def sealed_options(typed: Sequence[Option], labels: Sequence[str]) -> tuple[list[Option], Seal]:
    """The options without their leanings, and the seal that goes on to the rest of the request."""
    cleaned = [_name(option.name) for option in typed]
    if not all(name for name, _ in cleaned):
        raise InputError('An option has no name. Write each as -o "Name: description".')
    praised = [praise_in(f"{o.name}. {o.description}") for o in typed]
    shared = set.intersection(*praised) if praised else set()
    plain = [_plain_name(name, shared) for name, _ in cleaned]
    if len({fold(name) for name, _ in plain}) < len(plain):
        plain = [(name, []) for name, _ in cleaned]
    referring = Names([name for name, _ in plain], labels)
    full = [name if _is_label(name) else referring.spelled_out(name) for name, _ in plain]
    seal = Seal(Names([_shortened(name, full) for name in full], labels))
    bold = ["**" in option.name for option in typed]
    options = []
    for place, (option, name) in enumerate(zip(typed, seal.names.all, strict=True)):
        for mark in cleaned[place][1]:
            seal.note(f"{name} {mark}", name)
        if bold[place] and sum(bold) == 1:
            seal.note(f"**{name}**", name)
        description, praise = _description(option.description, name, seal, shared)
        for words in plain[place][1] + praise:
            favoured = () if cues.SCORN.search(shadow(words)) else (name,)
            seal.note(f"{name}: {words}", *favoured)
        if name != full[place]:
            description = f"{full[place]}. {description}".strip(" .")
        options.append(Option(name=name, description=description))
    return options, seal


def _is_label(name: str) -> bool:
    return bool(re.fullmatch(r"\w+ \w", name))


def _plain_name(name: str, shared: set[str]) -> tuple[str, list[str]]:
    """A name without its praise, unless that is part of a proper name: "Great Expectations"."""
    first, *others = name.split()
    if not others or (first[0].isupper() and others[0][0].isupper() and first not in ("A", "The")):
        return name, []
    left, gone = without_praise(name, shared)
    return (left, gone) if left else (name, [])


def _shortened(name: str, names: Sequence[str]) -> str:
    start = name[: LONGEST_NAME - 1].rsplit(" ", 1)[0]
    if len(name) <= LONGEST_NAME or sum(other.startswith(start) for other in names) > 1:
        return name
    return f"{start}…"


def _description(text: str, name: str, seal: Seal, shared: set[str]) -> tuple[str, list[str]]:
    text, verdicts = without_verdicts(seal.prose(text, name), shared)
    text, praise = without_praise(text, shared)
    text = seal.names.sorted_in(seal.names.spelled_out(text))
    # A closing stop would show where a sentence had been removed.
    return text.rstrip(" \n.,;:!—–-").lstrip(" \n,;:—–"), verdicts + praise
