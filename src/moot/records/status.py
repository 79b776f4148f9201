"""Changes a record's status where it stands, and leaves the rest of the text alone."""

import re
from dataclasses import replace
from pathlib import PurePosixPath

from moot.errors import InputError
from moot.patterns import lazy
from moot.records.decision import Link
from moot.records.dialect import dialect, yaml_value
from moot.records.outline import Outline, outline
from moot.records.reader import field, parse_record, title_section
from moot.records.style import Style, learn
from moot.records.vocabulary import STATUS_LABEL, Status, badge, status_of, status_word

CELL_EDGE = lazy(r"(?<!\\)\|")

_LABEL = lazy(rf"[\W_]*(?:{STATUS_LABEL})[*_ ]*(?:[:：](?:[*_]+(?= |$))? *|$)", re.IGNORECASE)
_FRONT = lazy(r"""([^:]*:(?= *[^\s#])|\s*-) *\[?(["']?)(.*?)\2\]?(\s+#.*|\s*)""")


def status_text(status: Status, style: Style) -> str:
    word = status.capitalize() if style.capital else status
    return f"**{word}**" if style.bold else word


def with_status(text: str, path: str, status: Status, by: Link | None = None) -> str:
    """`by` is the record that supersedes this one."""
    document = outline(text, PurePosixPath(path).suffix)
    style = learn({path: text}, Style())
    value = status_text(status, replace(style, bold=False))
    if by:
        value += f" by {dialect(style, path).link(by)}"
    lines = list(document.lines)
    if not (found := field(document, STATUS_LABEL)):
        _add(lines, document, value)
    elif style.status.kind == "front":
        _change_front(lines, found[1] - 1, value)
    elif not found[0].strip() and lines[found[1] - 1].startswith("#"):
        lines[found[1] - 1] += f"\n\n{value}"
    else:
        _change_line(lines, found[1] - 1, value)
    changed = "\n".join(lines)
    if parse_record(changed, path).status != status:
        raise InputError(f"Cannot change the status of {path}. Set it to {status} by hand.")
    return changed


def swapped(old: str, value: str) -> str:
    """Only the status itself gives way, so that a date or a remark beside it stays."""
    start, end = status_word(old) or (len(old) - len(old.lstrip()), len(old.rstrip()))
    if found := badge(old):
        _, start, end = found
    return old[:start] + value + old[end:]


def _change_front(lines: list[str], at: int, value: str) -> None:
    at += not _FRONT.fullmatch(lines[at])
    if match := _FRONT.fullmatch(lines[at]):
        lines[at] = f"{match[1]} {yaml_value(swapped(match[3], value))}{match[4]}"
    else:
        lines[at] = swapped(lines[at], value)


def _change_line(lines: list[str], at: int, value: str) -> None:
    cells = CELL_EDGE.split(lines[at])
    place = next((n for n, cell in enumerate(cells) if _LABEL.match(cell.rstrip())), None)
    if place is not None and (label := _LABEL.match(cells[place].rstrip())):
        if rest := cells[place][label.end() :].strip() and cells[place][label.end() :]:
            cells[place] = label[0] + swapped(rest, value)
        elif place + 1 < len(cells):
            cells[place + 1] = swapped(cells[place + 1], value)
        else:
            below = next((n for n in range(at + 1, len(lines)) if lines[n].strip()), at)
            if status_word(lines[below]) and not lines[below].startswith("#"):
                lines[below] = swapped(lines[below], value)
            else:
                cells[place] = f"{cells[place].rstrip()} {value}"
    elif len(cells) > 1:
        headings = (_LABEL.fullmatch(cell.strip()) for cell in CELL_EDGE.split(lines[at - 2]))
        for place in [n for n, heading in enumerate(headings) if heading and n < len(cells)][:1]:
            cells[place] = swapped(cells[place], value)
    elif badge(cells[0]) or status_of(cells[0]) != "unknown" or len(cells[0].split()) == 1:
        cells[0] = swapped(cells[0], value)
    else:
        cells[0] = f"{value}\n\n{cells[0]}"
    lines[at] = "|".join(cells)


def _add(lines: list[str], document: Outline, value: str) -> None:
    if document.front_matter:
        fences = [n for n, line in enumerate(lines) if line.strip() in ("---", "...")]
        lines.insert(fences[1], f"status: {yaml_value(value)}")
        return
    title = title_section(document)
    at = title.heading_end if title else 0
    label = ":Status:" if document.rst else "* Status:"
    gap = [""] if at < len(lines) and lines[at].strip() else []
    lines[at:at] = [*([""] if at else []), f"{label} {value}", *gap]
