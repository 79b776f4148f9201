"""Keeps a page that lists the records up to date, in the form that its lines have."""

import re
from collections.abc import Sequence
from pathlib import PurePosixPath
from urllib.parse import quote

from moot.patterns import lazy
from moot.records.dialect import dialect
from moot.records.reader import Record
from moot.records.status import CELL_EDGE, swapped
from moot.records.style import Style
from moot.records.vocabulary import Status, status_of, status_word

_MARKER = lazy(r"\s*(?:[*+-] +|(\d+)[.)] +)?")
_LABEL = lazy(r"(?<=\[)(?:[^\[\]\\]|\\.)+(?=\]\()")


def _stem(record: Record) -> str:
    file = PurePosixPath(record.path)
    return file.parent.name if file.stem.lower() in ("readme", "index") else file.stem


def listed_in(text: str, records: Sequence[Record]) -> dict[int, Record]:
    """The record that each line of a list or table is about: the first that it links to."""
    by_name = {_stem(record): record for record in records}
    found = {}
    for at, line in enumerate(text.split("\n")):
        named = [by_name[word] for word in re.findall(r"[\w-]+", line) if word in by_name]
        if named and re.match(r"\s*(?:[*+-] |\d+[.)] |[\[<])|.*\||\s+\S", line):
            found[at] = named[0]
    return found


def with_entry(text: str, path: str, records: Sequence[Record], new: Record) -> str:
    """With a line like that of the latest record, under the heading of its status if any."""
    lines, listed = text.split("\n"), listed_in(text, records)
    age = {record.path: at for at, record in enumerate(records)}
    starts = [at for at, line in enumerate(lines) if line.startswith("#")]
    headed = {at: status for at in starts if (status := status_of(lines[at])) != "unknown"}
    under = {at: headed.get(max((s for s in starts if s < at), default=-1)) for at in listed}
    heading = next((at for at, status in headed.items() if status == new.status), None)
    fitting = [at for at in listed if under[at] == (None if heading is None else new.status)]
    if not listed or (not fitting and heading is None):
        return text
    model = max(fitting or listed, key=lambda at: (age[listed[at].path], -at))
    entry = _like(lines[model], listed[model], new, dialect(Style(), path).text(new.title))
    if heading is not None and not fitting:
        if "|" in entry:
            return text
        lines[heading + 1 : heading + 1] = ["", entry]
        return "\n".join(lines)
    newest_first = model + 1 in listed and model - 1 not in listed
    marker = _MARKER.match(entry)
    repeats = marker and any(lines[at].startswith(marker[0]) for at in fitting if at != model)
    if marker and marker[1] and not repeats and not newest_first:
        entry = entry.replace(marker[1], str(int(marker[1]) + 1), 1)
    lines.insert(model + (not newest_first), entry)
    return "\n".join(lines)


def _like(line: str, old: Record, new: Record, title: str) -> str:
    """What the line says of its own record alone, such as an author, is left out."""
    stems = {_stem(old): _stem(new) if line[:1].isspace() else quote(_stem(new), safe="")}
    swaps = {old.title: title, dialect(Style(), old.path).text(old.title): title, **stems}
    known = "|".join(map(re.escape, sorted(swaps, key=len, reverse=True)))
    parts = re.compile(
        rf"(?P<known>{known})|(?P<date>\d{{4}}-\d\d-\d\d)|(?<!\d)0*{old.number}[a-z]?(?![^\W_])"
    )

    def swap(found: re.Match[str]) -> str:
        if found["date"]:
            return new.date
        if not found["known"]:
            return str(new.number).zfill(len(found[0].rstrip("abcdefgh")))
        quoted = found.string[: found.start()].count('"') % 2
        return swaps[found[0]].replace('"', "&quot;") if quoted else swaps[found[0]]

    def says_more(text: str) -> bool:
        bare = re.sub(r"\]\([^()]*\)|<[^<>]*>|(?i:adr|\.mdx?|\.rst|:doc:)", "", parts.sub("", text))
        return bool(re.search(r"[^\W_]", bare))

    def cell(text: str) -> str:
        if _stem(old) not in text:
            if not says_more(text):
                return parts.sub(swap, text)
            return f" {_cased(new.status, text)} " if _is_status(text) else " "
        text = _LABEL.sub(lambda label: old.title if says_more(label[0]) else label[0], text, 1)
        end = re.compile(r"[^)>]*[)>]?[*_`]*").match(text, text.rindex(_stem(old)))
        link, rest = text[: end.end() if end else None], text[end.end() :] if end else ""
        if _is_status(rest):
            return parts.sub(swap, link + swapped(rest, _cased(new.status, rest)))
        return parts.sub(swap, link + (" " * ("|" in line) if says_more(rest) else rest))

    marker = _MARKER.match(line)
    start = marker.end() if marker else 0
    return line[:start] + "|".join(map(cell, CELL_EDGE.split(line[start:])))


def _is_status(text: str) -> bool:
    word = status_word(text)
    return bool(word and not re.search(r"[^\W_]", text[: word[0]])) and (
        len(text.split()) <= 3 or " by " in text
    )


def _cased(status: Status, like: str) -> str:
    return status if like.islower() else status.upper() if like.isupper() else status.capitalize()


def with_status(text: str, record: Record, records: Sequence[Record]) -> str:
    """With the status cell of this record's row as it is now."""
    lines = text.split("\n")
    for at in (at for at, one in listed_in(text, records).items() if one.path == record.path):
        cells = CELL_EDGE.split(lines[at])
        for place, cell in enumerate(cells):
            if _is_status(cell) and len(cell.split()) <= 2 and record.title not in cell:
                cells[place] = swapped(cell, _cased(record.status, cell))
        lines[at] = "|".join(cells) if len(cells) > 1 else lines[at]
    return "\n".join(lines)
