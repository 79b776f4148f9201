"""The tagged items of a review: `1. **[orchestrator:decision]** Where does the limit live?`"""

import re
from collections.abc import Iterator, Sequence
from textwrap import dedent
from typing import Literal

from moot.brief import Frozen, Option
from moot.intake.options import split_option
from moot.intake.pasted import labelled, parse_pasted
from moot.patterns import lazy
from moot.records.outline import Block, Section, outline
from moot.redact.leanings.prose import tidy, unbulleted

_TAG = lazy(
    r"[*_]{0,2}(`?)\\?\[ ?orchestrator ?: ?(user[-_ ])?decision ?\\?\]\1(?:\*\*|__)?:?", re.I
)
_NUMBER = lazy(r"\s*(\d{1,6})[.)]\s")
_DONE = lazy(r"\[[xX]\]|~~")
_DECIDED = lazy(r"\W*(?:decided|resolved|decidido|resuelto)\W{0,2}:", re.I)
_HEADING = lazy(r"\W*(?:options?|evidence|opciones)\W*", re.I)


class Asked(Frozen):
    """`number` counts within `section`. `line` counts from 1."""

    section: str
    number: int
    line: int
    question: str
    options: tuple[Option, ...]


class ReviewItem(Asked):
    tag: Literal["decision", "user-decision"]
    evidence: tuple[str, ...]
    verbatim: str


def parse_review(text: str) -> list[ReviewItem]:
    """The tagged list items, without those that are ticked, struck out or marked "Decided:"."""
    document = outline(text)
    found = []
    for section in document.root.walk():
        blocks, number = list(_candidates(section.blocks)), 0
        for place, block in enumerate(blocks):
            typed = _NUMBER.match(document.lines[block.start - 1])
            # Markdown lets every item be typed "1.", and counts them itself.
            if typed or _tag_of(block):
                number = max(number + 1, int(typed[1]) if typed else 0)
            if tag := _tag_of(block):
                end = _end(block, blocks[place + 1 :], document.lines)
                source = "\n".join(document.lines[block.start - 1 : end]).rstrip()
                item = _item(tag, section, number, block, source)
                found += [item] if item else []
    return found


def _candidates(blocks: Sequence[Block]) -> Iterator[Block]:
    for block in blocks:
        yield block
        if not _tag_of(block):
            yield from (child for child in _candidates(block.children) if _tag_of(child))


def _tag_of(block: Block) -> re.Match[str] | None:
    """A tag in backticks counts only at the head of an item."""
    if block.kind != "item":
        return None
    for tag in _TAG.finditer(block.text):
        quoted = tag[1] or block.text.count("`", 0, tag.start()) % 2
        if not quoted or (tag[1] and tag.start() == 0):
            return tag
    return None


def _end(block: Block, following: Sequence[Block], lines: Sequence[str]) -> int:
    """Bullets indented too little to be nested, by Markdown's rules, still belong to the item."""
    end, numbered = block.end, _NUMBER.match(lines[block.start - 1])
    for other in following:
        line = lines[other.start - 1]
        option = labelled(line)
        under = numbered and other.kind == "item" and not _NUMBER.match(line)
        if _tag_of(other) or not (under or (option and option.rank > 1)):
            break
        end = other.end
    return end


def _item(
    tag: re.Match[str], section: Section, number: int, block: Block, source: str
) -> ReviewItem | None:
    first, *entries = _entries(source)
    question = " ".join(first.replace(tag[0], " ", 1).replace("**", "").split())
    question = unbulleted(question)[1].removeprefix("[ ]").strip(" :–—-")
    if _DONE.match(block.text) or any(_DECIDED.match(entry) for entry in entries):
        return None
    typed, evidence = [], []
    for entry in entries:
        option = labelled(entry)
        if option and option.rank > 1:
            typed.append(option.text)
        elif not _HEADING.fullmatch(entry):
            evidence.append(unbulleted(entry)[1])
    if not typed and (inline := parse_pasted(question, sure=True)):
        question, typed = f"{inline.question} {inline.prose}".strip(), list(inline.items)
    if tag[1] and not typed and "?" not in question:
        return None
    return ReviewItem(
        tag="user-decision" if tag[2] else "decision",
        section=section.title,
        number=number,
        line=block.start,
        question=tidy(question),
        options=tuple(map(_option, typed)),
        evidence=tuple(map(tidy, evidence)),
        verbatim=dedent(source),
    )


def _entries(source: str) -> list[str]:
    """The item's own words, then each bullet or paragraph. An option takes what is nested in it."""
    entries: list[str] = []
    option_indent, fresh = None, True
    for line in source.split("\n"):
        text, indent = line.strip(), len(line) - len(line.lstrip())
        option = labelled(text)
        is_option = bool(entries and option and option.rank > 1)
        nested = option_indent is not None and indent > option_indent and not is_option
        bullet = len(unbulleted(text)[0])
        if text and (not entries or (not nested and (fresh or bullet or is_option))):
            entries.append(text)
            option_indent = indent if is_option else None
        elif text:
            entries[-1] += f"{'; ' if bullet else ' '}{text[bullet:]}"
        fresh = not text
    return entries


def _option(text: str) -> Option:
    option = split_option(text)
    return Option(name=option.name.replace("**", "").rstrip(".:"), description=option.description)
