"""The list of options in a pasted text, such as an assistant's "A) … B) … (Recommended)"."""

import re
from dataclasses import dataclass
from itertools import pairwise

from moot.patterns import lazy
from moot.redact.leanings.prose import FENCE, sentences, shadow, unbulleted

_SIGN = r"(?:[⭐🌟★✓✔✅☑👉🏆❯→]|\[[ xX]\])"
_ITEM = lazy(
    rf"(?P<indent> {{0,8}})(?P<bullet>[-*+•] |#{{1,6}} )? ?(?P<sign>{_SIGN} ?)?(?P<bold>\*\*)?(?:"
    r"(?P<noun>(?:option|opci[oó]n|approach|alternativ[ae]|enfoque) )\(?(?P<named>[a-h1-9])\b\)?"
    r"|[(\[]?(?P<label>[a-h1-9])(?:[)\]]|[.:](?=[ *])|(?= [-–—] )))"
    r"(?P<tag> ?\([^()]{1,40}\))?(?P<shut>\*\*)?(?:[.:]| ?[-–—](?= ))?(?P<close>\*\*)? *",
    re.I,
)
_BULLET = lazy(rf"(?P<indent> {{0,8}})(?:[-*+•] +|(?={_SIGN} ))")
_INLINE = lazy(r"(?<!\S)(?:\*\*)?(?:\(?([A-Ha-h1-9])\)|(?:Option|Opci[oó]n) ([A-H1-9]):)[ *]")
# A terminal menu, as coding agents draw it: its cursor, and the entries that it always ends with.
_CURSOR = lazy(r"^[❯›] (?=\d\. )", re.M)
_STRUCK = lazy(r"^ {0,8}(?:[-*+•]|\w[.)]|\||#{1,6}) +~~[^~\n]+~~.*\n?(?: {2,}\S.*\n?)*", re.M)
_MENU = lazy(r"^ {0,8}\d\. (?:type something|chat about this|other)\.?$", re.I | re.M)
_TABLE = lazy(r"^\|.*\n\|[-:| ]+\n(?:\|.*(?:\n|\Z)){2,}", re.M)
_COLUMN = lazy(r"\W*(?:option|choice|alternativ[ae]|approach|opcion|enfoque)s?\W*")
_OFFERS = lazy(
    r"\b(?:options?|choices?|alternatives?|approaches|ways|candidates|paths|either|which"
    r"|opciones|alternativas|enfoques|formas|cual)\b"
)
_OTHER = lazy(
    r"\b(?:constraints?|requirements?|steps?|facts?|context|notes?|files?|pros|cons|because"
    r"|reasons?|symptoms|goals?|needs?|must|tried|restricciones|requisitos|pasos|porque)\W*$"
)
_CHATTER = lazy(
    r"\W*(?:(?:which|what)(?: \w+){0,3} (?:do|would) you (?:prefer|like|want|think)|let me know"
    r"|(?:do you )?want me to|would you like|shall i (?:proceed|go)|should i proceed|thoughts\W*$"
    r"|great question|sure\W*$|cual prefieres|que prefieres|quieres que|dime |avisame)"
)


@dataclass(frozen=True)
class Pasted:
    question: str
    prose: str
    items: tuple[str, ...]
    labels: tuple[str, ...]


@dataclass(frozen=True)
class Item:
    line: int
    indent: int
    label: str
    text: str
    rank: int


def labelled(line: str, number: int = 0) -> Item | None:
    """A line that opens with "A)", "**B:", "(A)", "1." or "Option A —", without that label."""
    match = _ITEM.match(line)
    if not match:
        return None
    label, text = (match["named"] or match["label"]).lower(), line[match.end() :]
    if match["bold"] and not (match["shut"] or match["close"]):
        text = f"**{text}"
    text = f"{match['sign'] or ''}{(match['tag'] or '').strip()} {text}".strip()
    rank = 3 if match["noun"] else 2 if label.isalpha() else 1
    return Item(number, len(match["indent"]), label, text, rank)


def _lists(lines: list[str]) -> list[list[Item]]:
    """Every run of labels that count up, and every run of bullets."""
    found: list[list[Item]] = []
    growing: dict[tuple[int, int], list[Item]] = {}
    for number, line in enumerate(lines):
        item = labelled(line, number)
        if not item and (bullet := _BULLET.match(line)):
            item = Item(number, len(bullet["indent"]), "", line[bullet.end() :], 0)
        if line[:1].strip() and (not item or item.rank):
            growing = {key: run for key, run in growing.items() if key[0]}
        if not item:
            continue
        key = (item.rank, item.indent if item.rank < 2 else 0)
        run = growing.get(key)
        if run and (not item.rank or item.label not in {other.label for other in run}):
            run.append(item)
        else:
            growing[key] = [item]
            found.append(growing[key])
    return [run for run in found if len(run) > 1]


def _introduction(lines: list[str], run: list[Item]) -> str:
    above = lines[max(run[0].line - 3, 0) : run[0].line]
    return shadow(next((line for line in reversed(above) if line.strip()), ""))[-300:]


def _offered(lines: list[str], *, sure: bool) -> list[Item] | None:
    scored = []
    for run in _lists(lines):
        introduction = _introduction(lines, run)
        announced = bool(_OFFERS.search(introduction))
        other = _OTHER.search(introduction) and not introduction.endswith("?")
        if run[0].rank < 3 and other:
            continue
        if announced or run[0].rank > 1 or not sure:
            weight = (max(run[0].rank, 1), announced, introduction.endswith("?"), run[0].rank)
            scored.append(((run[0].indent < 2, *weight), run))
    return max(scored, key=lambda entry: entry[0])[1] if scored else None


def _unfolded(text: str) -> str:
    """With "A) x B) y" on lines of their own."""
    lines = []
    for line in text.split("\n"):
        marks = list(_INLINE.finditer(line))
        labels = "".join((mark[1] or mark[2]).lower() for mark in marks)
        if len(labels) < 2 or not ("abcdefgh".startswith(labels) or "12345678".startswith(labels)):
            lines.append(line)
            continue
        cuts = [0, *(mark.start() for mark in marks), len(line)]
        head, *items, last = (line[a:b].strip() for a, b in pairwise(cuts))
        last, *after = sentences(last)
        spoken = max(len(sentences(item)) for item in items) - 1
        items = [re.sub(r"[,;]?(?: (?:or|o|vs\.?))?$", "", item) for item in items]
        last = (last + "".join(after[:spoken])).rstrip("?")
        lines += [head, *items, last, "", "".join(after[spoken:]).strip()]
    return "\n".join(lines)


def _body(lines: list[str], paragraphs: int | None = None) -> list[str]:
    """The lines under an item: all that are indented, and so many `paragraphs` that are not."""
    taken, fresh = 0, True
    for count, line in enumerate(lines):
        if line[:1].strip() and (fresh or not line[0].islower()) and not _BULLET.match(line):
            taken += fresh or lines[count - 1].endswith((".", "?", "!"))
            if paragraphs is not None and (taken > paragraphs or line.startswith("#")):
                return lines[:count]
        fresh = not line.strip()
    return lines


def _paragraphs(lines: list[str]) -> int:
    return next((n for n in range(8) if len(_body(lines, n)) == len(lines)), 8)


def _only_announces(sentence: str) -> bool:
    low = shadow(sentence).strip()
    heading = low.rstrip("*").endswith(":") or (low[:1] in "#*" and len(low.split()) < 4)
    return heading and bool(_OFFERS.search(low)) and len(low.split()) <= 7


def _untabled(table: re.Match[str]) -> str:
    """A table with an option in each row, as a numbered list of options."""
    header, _, *rows = (
        [cell.strip() for cell in line.strip().strip("|").split("|")]
        for line in table[0].strip().split("\n")
    )
    if len(rows) > 9 or not any(_COLUMN.fullmatch(shadow(cell)) for cell in header[:2]):
        return table[0]
    lines = []
    for number, row in enumerate(filter(any, rows), 1):
        cells = [(title, cell) for title, cell in zip(header, row, strict=False) if cell]
        if len(cells) > 1 and cells[0][1].strip("*().") in (str(number), chr(64 + number)):
            cells.pop(0)
        notes = [f"{title}: {cell}" if len(header) > 2 else cell for title, cell in cells[1:]]
        name = cells[0][1] if cells else ""
        lines.append(f"Option {number}: {name}{': ' if notes else ''}{'; '.join(notes)}\n")
    return "".join(lines)


def without_struck(text: str) -> str:
    """Without the items and rows that their author has struck out."""
    return _STRUCK.sub("", text)


def parse_pasted(text: str, *, sure: bool = False) -> Pasted | None:
    """`sure` takes only a list that is lettered or announced as options."""
    text = _MENU.sub("", _CURSOR.sub("  ", without_struck(text)))
    lines = _unfolded(_TABLE.sub(_untabled, text)).split("\n")
    hidden = FENCE.sub(lambda match: "\n" * match[0].count("\n"), "\n".join(lines)).split("\n")
    run = _offered(hidden, sure=sure)
    if not run:
        return None
    bodies = [lines[item.line + 1 : following.line] for item, following in pairwise(run)]
    bodies.append(_body(lines[run[-1].line + 1 :], max(map(_paragraphs, bodies))))
    items = tuple(
        "\n".join([item.text, *(line.strip() for line in body if line.strip(" -*_"))]).strip()
        for item, body in zip(run, bodies, strict=True)
    )
    before = sentences("\n".join(lines[: run[0].line]).strip())
    before = [sentence for sentence in before if not _CHATTER.match(shadow(sentence))]
    if before and _only_announces(before[-1]):
        before.pop()
    after = "\n".join(lines[run[-1].line + 1 + len(bodies[-1]) :]).strip()
    said = [s for s in [*before, *sentences(f"\n\n{after}")] if not _CHATTER.match(shadow(s))]
    asked = next((s for s in said if s.rstrip("*").endswith("?")), "")
    if not asked and len(before) == 1:
        asked = before[0]
    if asked:
        said.remove(asked)
    question = unbulleted(asked)[1].strip(" :")
    return Pasted(question, "".join(said).strip(), items, tuple(item.label for item in run))
