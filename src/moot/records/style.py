"""Learns how a repository's records look, from what most of the latest ones do."""

import re
from collections import Counter
from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import PurePosixPath
from typing import Literal, TypeVar

from moot.patterns import lazy
from moot.records import reader
from moot.records.names import FILE_NAME, is_template, named
from moot.records.outline import Outline, outline
from moot.records.vocabulary import STATUS_LABEL, Role, role_of

T = TypeVar("T", bound=Hashable)

MADR: Mapping[Role, str] = {
    "context": "Context and Problem Statement",
    "drivers": "Decision Drivers",
    "options": "Considered Options",
    "outcome": "Decision Outcome",
    "links": "More Information",
}
NYGARD: Mapping[Role, str] = {
    "status": "Status",
    "context": "Context",
    "outcome": "Decision",
    "consequences": "Consequences",
}
_LABEL = lazy(r"(?:[*+-] +|:)?[*_]{0,2}[A-Za-z]+[*_]{0,2}:[*_]{0,2} ")


@dataclass(frozen=True)
class Place:
    """Where a field goes. `label` starts its line: `* Status: `."""

    kind: Literal["front", "line", "section"]
    label: str = ""


@dataclass(frozen=True)
class Style:
    """MADR, unless the neighbours say otherwise. `name`, `title` and `anchor` are format strings.

    `front` is front matter that all records share, where None stands for the record's number.
    """

    suffix: str = ".md"
    name: str = "{slug}"
    joiner: str = "-"
    title: str = ""
    anchor: str = ""
    headings: Mapping[Role, str] = field(default_factory=lambda: MADR)
    level: int = 2
    underlines: str = "=-~"
    bullet: str = "*"
    status: Place = Place("front")
    date: Place | None = Place("front")
    capital: bool = False
    bold: bool = False
    front: Mapping[str, str | None] = field(default_factory=dict)


def tool_style(tool: str) -> Style:
    """What the program that set up an empty folder would write."""
    if tool == "adr-tools":
        return Style(
            name="{number:04}-{slug}",
            title="{number}. ",
            headings=NYGARD,
            status=Place("section"),
            date=Place("line", "Date: "),
            capital=True,
        )
    if tool == "log4brains":
        status, date = Place("line", "- Status: "), Place("line", "- Date: ")
        return Style(name="{date:%Y%m%d}-{slug}", bullet="-", status=status, date=date)
    return Style()


def learn(samples: Mapping[str, str], default: Style) -> Style:
    """`samples` maps paths to texts, newest first, so that a tie goes to the newer habit."""
    if not samples:
        return default
    suffix = _most((PurePosixPath(path).suffix.lower() for path in samples), ".md")
    pages = {p: outline(text, suffix) for p, text in samples.items() if p.lower().endswith(suffix)}
    documents = list(pages.values())
    stems = [name[0] if (name := named(path)) else PurePosixPath(path).stem for path in pages]
    # Only a template gives no name to go by, and the tools that ship one number their records.
    numbered = "{number:04}-{slug}" if default.name == "{slug}" else default.name
    headings = _headings(documents)
    bare = Place("section") if suffix == ".rst" else _unlabelled(documents)
    status = _most((_place(document, STATUS_LABEL) for document in documents), bare)
    dates = [_place(document, "date|fecha") for document in documents]
    words = [found[0] for d in documents if (found := reader.field(d, STATUS_LABEL))]
    return Style(
        # MDX refuses the HTML comment that ends a record.
        suffix=".md" if suffix == ".mdx" else suffix,
        name=_most(map(name_format, stems), numbered),
        joiner="_" if sum(s.count("_") - s.count("-") for s in stems) > 0 else "-",
        title=_most(map(_title_format, documents), ""),
        anchor=_most(map(_anchor_format, documents), ""),
        headings=headings,
        level=_most((s.level for d in documents if (s := reader.section_for(d, "outcome"))), 2),
        underlines=_most(map(_underlines, documents), "=-~") if suffix == ".rst" else "",
        bullet=_most((mark for d in documents for mark in _bullets(d)), "*"),
        status=status,
        date=_most(dates, status if status.kind == "front" else None),
        capital=_most((w.lstrip("*_")[:1].isupper() for w in words), status.kind == "section"),
        bold=_most((word.startswith("**") for word in words), False),
        front=_shared_front(pages),
    )


def _most(values: Iterable[T | None], otherwise: T) -> T:
    counted = Counter(value for value in values if value is not None).most_common(1)
    return counted[0][0] if counted else otherwise


def _digits(number: str) -> str:
    return f"{{number:0{len(number)}}}" if number.startswith("0") else "{number}"


def name_format(stem: str) -> str | None:
    if not (match := FILE_NAME.fullmatch(stem)):
        return None if is_template(stem) else "{slug}"
    if match["date"]:
        start = "{date:%Y-%m-%d}" if "-" in match["date"] else "{date:%Y%m%d}"
    else:
        start = (match["prefix"] or "") + _digits(match["number"])
    return f"{start}{match['separator']}{{slug}}" if match["slug"] else start


def _title_format(document: Outline) -> str:
    title = reader.title_section(document)
    match = reader.TITLE_NUMBER.match(document.plain(title.title)) if title else None
    return re.sub(r"(\d+)[a-z]?", lambda number: _digits(number[1]), match[0]) if match else ""


def _anchor_format(document: Outline) -> str:
    match = re.fullmatch(r"(\.\. _[A-Za-z_-]+)(\d+):\s*", document.lines[0])
    return f"{match[1]}{_digits(match[2])}:" if match else ""


def _headings(documents: Sequence[Outline]) -> dict[Role, str]:
    """The usual heading of each part that the records set beside their outcome."""
    seen: dict[Role, list[str]] = {}
    for document in documents:
        outcome = reader.section_for(document, "outcome")
        for section in document.root.walk():
            if section.level == (outcome.level if outcome else 2) and (r := role_of(section.title)):
                seen.setdefault(r, []).append(document.plain(section.title))
    usual = {
        r: _most(titles, "") for r, titles in seen.items() if len(titles) * 5 >= len(documents)
    }
    is_madr = "outcome" not in usual or "outcome" in usual["outcome"].lower()
    return {**(MADR if is_madr else NYGARD), **usual}


def _unlabelled(documents: Sequence[Outline]) -> Place:
    has_front = any(document.front_matter for document in documents)
    return Place("front") if has_front else Place("line", "* Status: ")


def _place(document: Outline, names: str) -> Place | None:
    if not (found := reader.field(document, names)):
        return None
    if any(document.front_matter.get(name) for name in names.split("|")):
        return Place("front")
    line = document.lines[min(found[1], len(document.lines)) - 1]
    if (label := _LABEL.match(line)) and re.search(names, label[0], re.IGNORECASE):
        return Place("line", label[0])
    if line.lstrip().startswith(("|", "#", "![", "[![")) or names.startswith("date"):
        return Place("line", f"* {names.partition('|')[0].title()}: ")
    return Place("section")


def _underlines(document: Outline) -> str:
    by_level = {s.level: document.lines[s.start][:1] for s in document.root.walk() if s.level}
    marks = "".join(mark for mark in by_level.values() if mark in "#*=-~^+\"'")
    return "".join(dict.fromkeys(marks + "=-~^"))[:3]


def _bullets(document: Outline) -> list[str]:
    items = (item for section in document.root.walk() for item in section.items)
    marks = (document.lines[min(item.start, len(document.lines)) - 1][:2] for item in items)
    return [mark[0] for mark in marks if mark in ("* ", "- ", "+ ")]


def _shared_front(pages: Mapping[str, Outline]) -> dict[str, str | None]:
    """Keys that place a page in a site. Who decided, and the like, is never copied."""
    seen: dict[str, list[str]] = {}
    for document in pages.values():
        for key, value in document.front_matter.items():
            if isinstance(value, str):
                seen.setdefault(key, []).append(value)
    shared: dict[str, str | None] = {}
    for key, values in seen.items():
        if len(values) * 2 <= len(pages):
            continue
        if key == "title":
            shared[key] = ""
        elif re.fullmatch(r"nav_order|sidebar_position|weight|order|number", key):
            shared[key] = None
        elif re.fullmatch(r"(?:grand_)?parent|layout|type|category|section", key):
            shared[key] = _most(values, "")
    return shared
