"""Reads a decision record: MADR, Nygard, log4brains or reStructuredText."""

import re
from collections.abc import Iterator, Mapping, Sequence
from pathlib import PurePosixPath
from urllib.parse import unquote

from moot.brief import Frozen, Option
from moot.patterns import lazy
from moot.records.choice import chosen_option
from moot.records.names import named, number_of
from moot.records.outline import Block, Outline, Section, outline
from moot.records.vocabulary import STATUS_LABEL, Role, Status, badge, role_of, status_of
from moot.text import fold

TITLE_NUMBER = lazy(
    r"(?:\[?(?:[a-z]?DR|(?:architect\w+ )?decision(?: record)?)[-_ :]{0,2}#?(\d{1,6})[a-z]?\]?"
    r"(?:\s*[.:)|–—-]+\s*|\s+)|\[?(\d{1,6})(?:[.:)\]]|\s[|–—-]+)\s+|(0\d{1,5})(?:-|\s+))(?=\S)",
    re.IGNORECASE,
)
OPTION_LABEL = lazy(
    r"(?:(?:option|alternative|solution|approach|proposal|opci[oó]n) #?(\d+[a-z]?|[a-z])"
    r"\s*[.:)–—-]+|\(?(\d{1,2}|(?-i:[A-H]))[.)])\s+",
    re.IGNORECASE,
)
_SUPERSEDES = lazy(
    r"(?:^[\W_]*|[;,.(] ?|\bthis (?:adr|record|decision) )(?:super[sc]edes|replaces)\b[*_: |]*(.*)",
    re.IGNORECASE | re.MULTILINE,
)
_REFERENCE = lazy(
    r"(?:[\s,&\[]|and\b)*?(?:\[(?:[^\[\]\\]|\\.)*\]\(<?([^()#>\s]+)[^()]*\)|`[^`<]*<([^`>]+)>`_*"
    r"|(?:adr[-_ ]?#?|(?=0|\d+\W*$))(\d{1,6})\b)",
    re.IGNORECASE,
)
_ARGUMENT = lazy(
    r"\W*(?:good|bad|neutral|pros?|cons?|(?:dis)?advantages?|benefits|drawbacks)\b", re.IGNORECASE
)
_DATE = lazy(r"\d{4}-\d\d-\d\d")


class Record(Frozen):
    """`chosen` is an index into `options`. `context` and `outcome` are source text.

    An option's description leaves out its pros and cons. `status_line` is where the status is,
    and `stated` is how it is written. `supersedes` holds links' targets and numbers.
    """

    path: str
    number: int | None = None
    title: str
    status: Status = "unknown"
    status_line: int | None = None
    stated: str = ""
    supersedes: tuple[str, ...] = ()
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
    status, status_line = field(document, STATUS_LABEL) or ("", None)
    date = _DATE.search((field(document, "date|fecha") or (status,))[0])
    labelled = _options(document)
    options = tuple(option for _, option in labelled)
    context, outcome = section_for(document, "context"), section_for(document, "outcome")
    opening = "\n".join(map(document.plain, _opening(outcome)))
    return Record(
        path=path,
        number=_number(path, numbered),
        title=(title[numbered.end() :] if numbered else title) or name.stem,
        status=status_of(status),
        status_line=status_line,
        stated=document.plain(status),
        supersedes=tuple(_superseded(document)),
        date=date[0] if date else "",
        context=_body(document, context),
        drivers=_drivers(document),
        options=options,
        chosen=chosen_option(opening, options, [label for label, _ in labelled]),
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
    label = re.compile(rf"[\W_]*(?:{names})[*_ ]*[:：|][*_ |]*(.*)", re.IGNORECASE)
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
        if re.fullmatch(
            rf"(?i)[\W\d_]*(?:current (?!state)|decision )?(?:{names})[\W_]*", section.title
        ):
            said = (_without_targets(block.text) for block in section.blocks)
            return "\n".join(said), section.blocks[0].start if section.blocks else section.start
    head = document.lines[: top[0].start - 1 if top else None] if names == STATUS_LABEL else ()
    badges = ((badge(line), number) for number, line in enumerate(head, 1))
    return next(((found[0], number) for found, number in badges if found), None)


def _without_targets(text: str) -> str:
    """The title of a linked record may hold any word, a status too."""
    if found := badge(text):
        text = text[: found[1]] + found[0] + text[found[2] :]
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


def _number(path: str, in_title: re.Match[str] | None) -> int | None:
    if named(path) or not in_title:
        return number_of(path)
    return int(next(filter(None, in_title.groups())))


def _superseded(document: Outline) -> Iterator[str]:
    """From beside the title, the status or the links. A part of a record is not the record."""
    title = title_section(document)
    front = document.front_matter.get("supersedes") or []
    said = [f"supersedes {item}" for item in (front if isinstance(front, list) else [front])]
    said.append(_front(document, "status"))
    for section in document.root.walk():
        if section in (document.root, title) or role_of(section.title) in ("status", "links"):
            said += (block.text for block in section.blocks)
    for claim in _SUPERSEDES.finditer("\n".join(said)):
        at = 0
        while not re.search(r"(?i)\bpart(?:ly|ial|s?\b)", _without_targets(claim[1])) and (
            found := _REFERENCE.match(claim[1], at)
        ):
            yield str(int(found[3])) if found[3] else unquote(found[1] or found[2])
            at = found.end()


def _body(document: Outline, section: Section | None) -> str:
    if section is None:
        return ""
    kept = (s for s in section.sections if role_of(s.title) not in ("options", "drivers"))
    return "\n\n".join([section.text, *map(document.source, kept)]).strip()


def _opening(section: Section | None) -> Iterator[str]:
    """The outcome's first words, with the headings below it that may name the choice."""
    for part in section.walk() if section else ():
        role = role_of(part.title)
        if part is section or role == "outcome" or (not role and section and not section.blocks):
            if not role or re.match(r"(?i)chosen|selected|preferred", part.title):
                yield part.title
            elif ":" in part.title:
                yield part.title.partition(":")[2]
            yield from (block.text for block in part.blocks[:6])
        elif not role and not _ARGUMENT.match(part.title):
            yield part.title


def _drivers(document: Outline) -> tuple[str, ...]:
    section = section_for(document, "drivers")
    blocks = (section.items or section.paragraphs) if section else ()
    return tuple(document.plain(block.text) for block in blocks if block.text)


def _options(document: Outline) -> list[tuple[str, Option]]:
    """Each with the number or letter that it was given, if any."""
    listed, details = section_for(document, "options"), section_for(document, "details")
    headed = [
        section
        for parent in (listed, details)
        for section in (parent.sections if parent else ())
        if not role_of(section.title) and not _ARGUMENT.fullmatch(section.title.rstrip(":*_ "))
    ]
    if not (listed and listed.items):
        own = [section for section in headed if listed and section in listed.sections]
        return [(_label(document, s.title), _headed(document, s)) for s in own or headed]
    described = {fold(o.name): o.description for o in (_headed(document, s) for s in headed)}
    items = [item for item in listed.items if item.text]
    return [(_label(document, item.text), _listed(document, item, described)) for item in items]


def _label(document: Outline, source: str) -> str:
    label = OPTION_LABEL.match(document.plain(source))
    return (label[1] or label[2]).lower() if label else ""


def _name(document: Outline, source: str) -> str:
    name = document.plain(source)
    label = OPTION_LABEL.match(name)
    escaped = label and re.search(r"[\\&]", source[: label.end() + 1])
    return name[label.end() :] if label and not escaped else name


def _listed(document: Outline, item: Block, described: Mapping[str, str]) -> Option:
    """`described` has what the options' own sections say, for an item that is only a name."""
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
    name, rest = _name(document, name), document.plain(" ".join([rest, *more]))
    return Option(name=name, description=rest or described.get(fold(name), ""))


def _headed(document: Outline, section: Section) -> Option:
    intro = []
    for block in section.blocks:
        if block.kind != "paragraph" or _ARGUMENT.match(block.text):
            break
        intro.append(block.text)
    return Option(name=_name(document, section.title), description=document.plain(" ".join(intro)))
