"""Changes a record's status where it stands, and leaves the rest of the text alone."""

import re
from dataclasses import replace
from pathlib import PurePosixPath

from moot.errors import InputError
from moot.records.decision import Link
from moot.records.dialect import dialect, yaml_value
from moot.records.outline import Outline, outline
from moot.records.reader import field, parse_record, title_section
from moot.records.style import Style, learn
from moot.records.vocabulary import Status, status_of

_LABELLED = re.compile(r"([\W_]*(?:status|estado)[*_ ]*:(?:[*_]+(?= ))? *)(.*)", re.IGNORECASE)
_ONLY_STATUS = re.compile(r"([*+-] )?[\W_]*\w+[\W\d_]*")


def status_text(status: Status, style: Style) -> str:
    word = status.capitalize() if style.capital else status
    return f"**{word}**" if style.bold else word


def with_status(text: str, path: str, status: Status, by: Link | None = None) -> str:
    """`by` is the record that supersedes this one."""
    document = outline(text, PurePosixPath(path).suffix)
    style = learn({path: text}, Style())
    found = field(document, "status|estado")
    in_front = style.status.kind == "front"
    value = status_text(status, replace(style, bold=style.bold and not in_front))
    if by:
        value += f" by {dialect(style, path).link(by)}"
    lines = list(document.lines)
    if found:
        at = found[1] - 1
        lines[at] = _front_line(found[0], value) if in_front else _line(lines[at], value, found[0])
    else:
        _add(lines, document, value)
    changed = "\n".join(lines)
    if parse_record(changed, path).status != status:
        raise InputError(f"Cannot change the status of {path}. Set it to {status} by hand.")
    return changed


def _keeping_remarks(old: str, value: str) -> str:
    """`accepted; supersedes ADR-45` still supersedes it."""
    _, semicolon, remarks = old.partition(";")
    return value + semicolon + remarks


def _front_line(old: str, value: str) -> str:
    return f"status: {yaml_value(_keeping_remarks(old, value))}"


def _line(line: str, value: str, old: str) -> str:
    if match := _LABELLED.fullmatch(line):
        return match[1].rstrip() + " " + _keeping_remarks(match[2], value)
    if "|" in line:
        cells = line.split("|")
        at = next((i for i, cell in enumerate(cells) if status_of(cell) != "unknown"), -2)
        return "|".join([*cells[:at], f" {value} ", *cells[at + 1 :]])
    if not old:
        return f"{line}\n\n{value}"
    if (match := _ONLY_STATUS.fullmatch(line)) and status_of(line) != "unknown":
        return (match[1] or "") + value
    return f"{value}\n\n{line}"


def _add(lines: list[str], document: Outline, value: str) -> None:
    if document.front_matter:
        fences = [n for n, line in enumerate(lines) if line.strip() in ("---", "...")]
        lines.insert(fences[1], _front_line("", value))
        return
    title = title_section(document)
    at = title.heading_end if title else 0
    label = ":Status:" if document.rst else "* Status:"
    gap = [""] if at < len(lines) and lines[at].strip() else []
    lines[at:at] = [*([""] if at else []), f"{label} {value}", *gap]
