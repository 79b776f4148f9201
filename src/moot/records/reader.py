"""Reads a decision record: MADR, Nygard, log4brains or reStructuredText."""

import re
from collections.abc import Iterator, Sequence
from pathlib import PurePosixPath

from moot.brief import Frozen, Option
from moot.records.choice import chosen_option
from moot.records.outline import Block, Outline, Section, outline
from moot.records.vocabulary import Role, Status, role_of, status_of
from moot.text import fold

FILE_NAME = re.compile(
    r"(?:(?P<date>(?:19|20)\d\d-?[01]\d-?[0-3]\d)"
    r"|(?P<prefix>(?:[a-z]+[-_])?(?:[a-z]?dr|ad|decision|rfc)(?:[-_][a-z]+)?[-_ ]?)?"
    r"(?P<number>\d{1,6}))(?:(?P<separator>[-_. ]+)(?P<slug>.*))?",
    re.IGNORECASE,
)
TITLE_NUMBER = re.compile(
    r"\[?ADR[-_ ]?#?(\d{1,6})\]?\s*[.:)–—-]?\s+|(\d{1,6})(?:[.:)]|\s[–—-])\s+|(0\d{1,5})\s+",
    re.IGNORECASE,
)
OPTION_LABEL = re.compile(
    r"(?:(?:option|alternative|opci[oó]n) #?(?:\d+|[a-z])\s*[.:)–—-]|\d{1,2}[.)])\s+", re.IGNORECASE
)
_ARGUMENT = re.compile(
    r"\W*(?:good|bad|neutral|pros?|cons?|(?:dis)?advantages?|benefits|drawbacks)\b", re.IGNORECASE
)
_DATE = re.compile(r"\d{4}-\d\d-\d\d")


class Record(Frozen):
    """`chosen` is an index into `options`. `context` and `outcome` are source text.

    An option's description leaves out its pros and cons. `status_line` is where the status is.
    """

    path: str
    number: int | None = None
    title: str
    status: Status = "unknown"
    status_line: int | None = None
    date: str = ""
    context: str = ""
    drivers: tuple[str, ...] = ()
    options: tuple[Option, ...] = ()
    chosen: int | None = None
    outcome: str = ""


def parse_record(text: str, path: str) -> Record:
    """Whatever the text lacks is left empty."""
    name = PurePosixPath(path)
    document = outline(text, name.suffix)
    heading = title_section(document)
    title = document.plain(heading.title) if heading else _front(document, "title")
    numbered = TITLE_NUMBER.match(title)
    status, status_line = field(document, "status|estado") or ("", None)
    date = _DATE.search((field(document, "date|fecha") or (status,))[0])
    options = _options(document)
    context, outcome = section_for(document, "context"), section_for(document, "outcome")
    return Record(
        path=path,
        number=_number(name, numbered),
        title=(title[numbered.end() :] if numbered else title) or name.stem,
        status=status_of(status),
        status_line=status_line,
        date=date[0] if date else "",
        context=_body(document, context),
        drivers=_drivers(document),
        options=options,
        chosen=chosen_option(
            "\n".join(document.plain(block.text) for block in _opening(outcome)),
            [option.name for option in options],
            [option.description for option in options],
        ),
        outcome=_body(document, outcome),
    )


def title_section(document: Outline) -> Section | None:
    """The first heading, unless it is only a part of the record, or a banner above the title."""
    headings = document.root.sections
    if not headings or (role_of(headings[0].title) and not _is_title(headings[0], document)):
        return None
    banner, *rest = headings
    bare = not banner.sections and not banner.blocks
    if bare and rest and rest[0].sections and not role_of(rest[0].title):
        return rest[0]
    return banner


def _is_title(section: Section, document: Outline) -> bool:
    return section.level == 1 and len(document.root.sections) == 1 and bool(section.sections)


def section_for(document: Outline, role: Role) -> Section | None:
    """The shallowest section with this role. A proposal is the outcome only for want of one."""
    title = title_section(document)
    found = (s for s in document.root.walk() if s is not title and role_of(s.title) == role)
    return min(found, key=lambda s: ("propos" in fold(s.title), s.level), default=None)


def field(document: Outline, names: str) -> tuple[str, int] | None:
    """A value and its line, from front matter, the lines around the title, or its own section.

    Nothing deeper counts: an example in the body is not the record's status.
    """
    label = re.compile(rf"[\W_]*(?:{names})[*_ ]*[:|][*_ ]*(.*)", re.IGNORECASE)
    for name in names.split("|"):
        if value := _front(document, name):
            lines = (n for n, line in enumerate(document.lines, 1) if label.match(line))
            return value, next(lines, 1)
    title = title_section(document)
    top = [s for s in document.root.sections if s is not title]
    top += title.sections if title else ()
    about = [s for s in top if re.fullmatch(r"meta ?data|header|summary", fold(s.title))]
    for section in (document.root, *([title] if title else []), *about):
        if found := _labelled(section.blocks, label):
            return found
    for section in (*top, *(child for s in about for child in s.sections)):
        if (match := label.match(section.title)) and match[1].strip():
            return match[1], section.start
        if re.fullmatch(rf"[\W\d_]*(?:current |decision )?(?:{names})[\W_]*", fold(section.title)):
            said = (_without_targets(block.text) for block in section.blocks)
            return "\n".join(said), section.blocks[0].start if section.blocks else section.start
    return None


def _without_targets(text: str) -> str:
    """The title of a linked record may hold any word, a status too."""
    return re.sub(r"\[(?:[^\[\]\\]|\\.)*\]\([^()]*\)|`[^`<]*<[^`]*`", " ", text)


def _labelled(blocks: Sequence[Block], label: re.Pattern[str]) -> tuple[str, int] | None:
    for block, below in zip(blocks, [*blocks[1:], None], strict=False):
        cells = block.text.split(" | ")
        if block.kind == "row" and below and below.start == block.start + 2:
            for heading, value in zip(cells, below.text.split(" | "), strict=False):
                if label.match(f"{heading}:") and not (len(cells) == 2 and _is_value(cells[1])):
                    return value, below.start
        for offset, line in enumerate(block.text.split("\n")):
            if match := label.match(line):
                value = match[1].strip() or (below.text if below else "")
                return _without_targets(value), block.start + offset
    return None


def _is_value(cell: str) -> bool:
    return status_of(cell) != "unknown" or bool(_DATE.search(cell))


def _front(document: Outline, key: str) -> str:
    value = document.front_matter.get(key)
    first = value[0] if isinstance(value, list) and value else value
    return first.strip() if isinstance(first, str) else ""


def _number(path: PurePosixPath, in_title: re.Match[str] | None) -> int | None:
    if match := FILE_NAME.fullmatch(path.stem):
        return int(match["number"]) if match["number"] else None
    return int(next(filter(None, in_title.groups()))) if in_title else None


def _body(document: Outline, section: Section | None) -> str:
    if section is None:
        return ""
    kept = (s for s in section.sections if role_of(s.title) not in ("options", "drivers"))
    return "\n\n".join([section.text, *map(document.source, kept)]).strip()


def _opening(section: Section | None) -> Iterator[Block]:
    for part in section.walk() if section else ():
        if part is section or role_of(part.title) == "outcome":
            yield from part.blocks[:6]


def _drivers(document: Outline) -> tuple[str, ...]:
    section = section_for(document, "drivers")
    blocks = (section.items or section.paragraphs) if section else ()
    return tuple(document.plain(block.text) for block in blocks if block.text)


def _options(document: Outline) -> tuple[Option, ...]:
    listed, details = section_for(document, "options"), section_for(document, "details")
    headed = [
        section
        for parent in (listed, details)
        for section in (parent.sections if parent else ())
        if not role_of(section.title) and not _ARGUMENT.fullmatch(section.title.rstrip(":*_ "))
    ]
    described = [_headed_option(document, section) for section in headed]
    if not listed or not listed.items:
        own = [o for o, s in zip(described, headed, strict=True) if listed and s in listed.sections]
        return tuple(own or described)
    options = [_listed_option(document, item) for item in listed.items if item.text]
    by_name = {fold(option.name): option.description for option in described}
    return tuple(
        Option(name=o.name, description=o.description or by_name.get(fold(o.name), ""))
        for o in options
    )


def _name(document: Outline, source: str) -> str:
    name = document.plain(source)
    label = OPTION_LABEL.match(name)
    escaped = label and re.search(r"[\\&]", source[: label.end() + 1])
    return name[label.end() :] if label and not escaped else name


def _listed_option(document: Outline, item: Block) -> Option:
    source = " ".join(item.text.split())
    label = OPTION_LABEL.match(source)
    source = source[label.end() :] if label else source
    bold = re.fullmatch(r"\*\*((?:[^*\\]|\\.)+?):?\*\*(?:(?<=:\*\*)|:| [–—-]) (.+)", source)
    dashed = re.fullmatch(r"((?:[^\[`\\]|\\.|\[[^\]]*\]|`[^`]*`)+?) [–—] (.+)", source[:2000])
    name, rest = source, ""
    if bold and not OPTION_LABEL.fullmatch(f"{bold[1]}: "):
        name, rest = bold[1], bold[2]
    elif dashed:
        name, rest = dashed[1], source[dashed.start(2) :]
    more = (child.text for child in item.children if not _ARGUMENT.match(child.text))
    return Option(name=_name(document, name), description=document.plain(" ".join([rest, *more])))


def _headed_option(document: Outline, section: Section) -> Option:
    intro = []
    for block in section.blocks:
        if block.kind != "paragraph" or _ARGUMENT.match(block.text):
            break
        intro.append(block.text)
    return Option(name=_name(document, section.title), description=document.plain(" ".join(intro)))
