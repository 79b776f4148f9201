"""What a decision adds to the pages around its record: a plan, a design page and a backlog.

Each addition links to the decision's file. That is how it is found again, to be withdrawn, and
how it is hidden from the seats of a run that reopens the decision.
"""

import re
from collections.abc import Iterator, Sequence
from pathlib import PurePosixPath

from moot.patterns import lazy
from moot.records.decision import Link
from moot.records.dialect import Markdown, dialect
from moot.records.outline import Block, outline
from moot.records.style import Style

AMENDED = "*Amended*"
PROPOSED_NOTE = "*Proposed amendment, not yet accepted*"
PROPOSED_RULE = "*Proposed, not yet accepted:* "

_ITEM = lazy(r" *(?:[-*+]|\d+[.)]) +")
_RULES = lazy(r"(?i)\W*(?:[\d.]+ )?(?:design )?rules\W*|reglas(?: de diseño)?")
_BACKLOG = (
    "# Proposed backlog\n\n"
    "Work that the dissent in a decision calls for. None of it is planned until someone moves it.\n"
)


def _writer(text: str, path: str) -> Markdown:
    bullet = re.search(r"(?m)^([-*+]) ", text)
    underlines = "".join(dict.fromkeys([*re.findall(r"(?m)^([#*=~^-])\1{3,}$", text), *"=-~"]))
    return dialect(Style(bullet=bullet[1] if bullet else "-", underlines=underlines), path)


def with_note(text: str, path: str, line: int, note: str, decision: Link) -> str:
    """The plan, with a note on the table row, list item or heading at `line`."""
    out, lines = _writer(text, path), text.split("\n")
    said, row = f"{PROPOSED_NOTE} ({out.link(decision)}): {out.text(note)}", lines[line - 1]
    if marker := _ITEM.match(row):
        blocks = _nested([block for part in outline(text).root.walk() for block in part.blocks])
        item = next((block for block in blocks if block.start == line), None)
        below = line + (item.text.count("\n") if item else 0)
        lines.insert(below, " " * marker.end() + out.item(said))
    elif row.startswith("#"):
        crowded = line < len(lines) and bool(lines[line].strip())
        lines[line:line] = ["", said, ""] if crowded else ["", said]
    else:
        lines[line - 1] = _in_a_cell(row, said)
    return "\n".join(lines)


def _in_a_cell(row: str, note: str) -> str:
    """The wordiest cell after the ID takes it. A tool may read a short one, such as a state."""
    cells = re.split(r"(?<!\\)\|", row)
    first = next(at for at, cell in enumerate(cells) if cell.strip())
    at = max(range(first + 1, len(cells)), key=lambda at: len(cells[at].strip()), default=first)
    words = cells[at].rstrip()
    cells[at] = f"{words} {note}{cells[at][len(words) :]}"
    return "|".join(cells)


def _nested(blocks: Sequence[Block]) -> Iterator[Block]:
    for block in blocks:
        yield block
        yield from _nested(block.children)


def with_rule(text: str, path: str, rule: str, decision: Link) -> str:
    """The rule goes last in the page's list of rules, which is started if there is none."""
    out = _writer(text, path)
    entry = out.item(f"{PROPOSED_RULE}{out.text(rule)} ({out.link(decision)})")
    document = outline(text, PurePosixPath(path).suffix)
    section = next((s for s in document.root.walk() if _RULES.fullmatch(s.title)), None)
    if section is None:
        heading = out.heading(2 if text.strip() else 1, "Design rules")
        return "\n\n".join(filter(None, [text.rstrip("\n"), heading, entry])) + "\n"
    lines = text.split("\n")
    end = section.sections[0].start - 1 if section.sections else section.end
    if section.items:
        last = section.items[-1]
        end = last.end
        if numbered := re.match(r"(\d+)([.)]) ", lines[last.start - 1]):
            entry = f"{int(numbered[1]) + 1}{numbered[2]} {entry[2:]}"
    end = min(end, len(lines))
    while not lines[end - 1].strip():
        end -= 1
    crowded = end < len(lines) and bool(lines[end].strip())
    lines[end:end] = [*([] if section.items else [""]), entry, *([""] if crowded else [])]
    return "\n".join(lines)


def with_work(text: str, path: str, work: Sequence[str], decision: Link) -> str:
    out = _writer(text, path)
    page = (text if text.strip() else _BACKLOG).rstrip("\n")
    gap = "\n" if _ITEM.match(page.rpartition("\n")[2]) else "\n\n"
    entries = (out.item(f"[ ] {out.text(task)} ({out.link(decision)})") for task in work)
    return page + gap + "\n".join(entries) + "\n"


def confirmed(text: str, path: str, decision: Link) -> str:
    """Notes and rules land as proposals. This is the page once their decision is accepted."""
    link = f" ({_writer(text, path).link(decision)})"
    lines = text.replace(PROPOSED_NOTE + link, AMENDED + link).split("\n")
    return "\n".join(line.replace(PROPOSED_RULE, "", link in line) for line in lines)


def without(text: str, path: str, decision: Link) -> str:
    """The page as it would be had this decision added nothing. Work that is ticked stays."""
    link = re.escape(_writer(text, path).link(decision))
    mark = f"(?:{re.escape(AMENDED)}|{re.escape(PROPOSED_NOTE)})"
    for added in (
        rf"(?m)^{_ITEM.pattern}(?!\[[xX]\])(?:{mark} \({link}\): .*|.* \({link}\))(?:\n|\Z)",
        rf"(?m)\n^{mark} \({link}\): .*(?:\n|\Z)",
        rf"(?m) {mark} \({link}\): (?:\\.|[^\\|\n])*?(?= {mark} \(| *\|| *$)",
    ):
        text = re.sub(added, "", text)
    return text


def with_landing(text: str, path: str, pages: Sequence[str]) -> str:
    """A debate's decision.md, with the pages that it landed in on the line kept for them."""
    out = _writer(text, path)
    links = ", ".join(out.link(Link(label=page, path=page)) for page in pages)
    if found := list(re.finditer(r"(?m)^((?:[-*] )?\*\*Landed in:?\*\*:?).*$", text)):
        last = found[-1]
        return f"{text[: last.start()]}{last[1]} {links}{text[last.end() :]}"
    return f"{text.rstrip()}\n\n**Landed in**: {links}\n"
