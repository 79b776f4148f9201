"""A brief in Markdown or reStructuredText: a plain brief, a decision record or a design document.

Only structure is read here. A design document states its options in prose, and so gives none.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from textwrap import dedent

from moot.brief import Option
from moot.intake.options import split_option
from moot.intake.pasted import labelled, parse_pasted, without_struck
from moot.intake.user_input import Draft
from moot.patterns import lazy
from moot.records.outline import Block, Outline, Section, outline
from moot.records.reader import Record, parse_record, section_for, title_section
from moot.records.stamp import lines_before_stamp
from moot.records.vocabulary import role_of
from moot.redact.leanings.prose import passages, sentences, tidy, unbulleted, words

_ROLES = {
    "question": r"(?:the )?question|decision (?:to make|needed|required)|pregunta",
    "feature": r"(?:the )?feature|planned next|what s next|roadmap|funcionalidad|decision drivers",
    "constraints": r"(?:hard )?(?:constraints?|requirements?)|restricciones|requisitos",
    "options": r"choices|candidates",
    "rivals": r"(?:\w+ ){0,2}alternativ[ae]s?(?: \w+){0,3}|rejected \w+|other options",
    "case": r"abstract|summary|motivation|rationale|specification|drawbacks|proposal"
    r"|proposed \w+|(?:detailed )?design(?: details)?|\w+ level explanation",
    "files": r"(?:relevant |key )?files(?: that matter)?|reading list|archivos|ficheros",
    "exhibits": r"exhibits?|anexos",
    "exclude": r"excluded?|excluir",
    "leaning": r"(?:my |our |mi )?(?:leaning|preference|recommendation|gut feeling|inclinacion"
    r"|preferencia|recomendacion)",
}
_ROLE = lazy("|".join(f"(?P<{role}>{names})" for role, names in _ROLES.items()))
_LABEL = lazy(r"[*_:]{0,2}([^\W\d_][\w' ]{2,30})(?:[*_]{0,2}:[*_]{0,2}(?: +|$)|\*\*$)")
_HEADER = lazy(r"^[ *:-]{0,4}(title|status|resolution)\**:\** *(\S.*)\n?", re.I | re.M)
_ARGUES = lazy(
    r"\W*(?:(?:good|bad|neutral),? because"
    r"|(?:pros?|cons?|(?:dis)?advantages?|drawbacks)\W*(?::|$))",
    re.I,
)
_TYPED_BULLET = lazy(r"^( {0,8})[•◦▪·][ \t]+", re.M)
_COMMENT = lazy(r"<!--((?:(?!<!--).)*?)-->", re.S)
_PATH = lazy(r"`+([^`]+)`+|\]\((?!\w+://)([^()]+)\)")
_HEADER_LINES = 30


@dataclass(frozen=True)
class _Part:
    """What stands under one heading or label. `role` is empty for one that a brief doesn't know."""

    role: str
    title: str
    text: str

    @property
    def headed(self) -> str:
        return f"{self.title}:\n{self.text}" if self.role in ("", "case", "rivals") else self.text


def read_document(text: str, path: Path) -> Draft:
    stamp = lines_before_stamp(text, path.name)
    text = _TYPED_BULLET.sub(r"\1- ", tidy("\n".join(text.split("\n")[:stamp])))
    removed = [comment for comment in _COMMENT.findall(text) if comment.strip()]
    written = tidy(_COMMENT.sub("", text)) + "\n"
    whole = outline(without_struck(written), path.suffix)
    fields, body = _header(whole)
    document = outline(body, path.suffix) if fields else whole
    heading = None if "title" in fields else _title_section(document)
    title = fields.get("title") or (document.plain(heading.title) if heading else "")
    parts = list(_parts(document, heading))
    roles = {part.role for part in parts}
    record = (
        parse_record("\n".join(whole.lines), path.name) if _is_record(document, roles) else None
    )
    if record and "options" not in roles and record.chosen is None:
        record = None  # Its alternatives may be the losers alone.
    argues = not record and bool(roles & {"case", "rivals", "outcome"} or "status" in fields)
    if roles <= {"rivals", "intro", "question", "feature", "constraints", "files", "leaning"}:
        # Beside a question and nothing that proposes, the alternatives are all of the options.
        proposes = any(part.role == "intro" and part.text for part in parts)
        if "rivals" in roles and ("question" in roles or title.endswith("?")) and not proposes:
            parts = [_Part("options", p.title, p.text) if p.role == "rivals" else p for p in parts]
            argues = False

    def under(role: str) -> str:
        return "\n\n".join(part.text for part in parts if part.role == role and part.text)

    def listed(role: str) -> tuple[str, ...]:
        return tuple(_entries(outline(under(role), path.suffix).root)) if under(role) else ()

    def paths(role: str) -> tuple[str, ...]:
        return tuple(name for entry in listed(role) for name in _paths(entry))

    options, beside = _options(under("options"), path.suffix)
    constraints, question = listed("constraints"), under("question")
    context = _context(parts, record, stamped=stamp is not None)
    removed += (f"{key.title()}: {value}" for key, value in fields.items() if key != "title")
    removed += (
        f"{part.title}: {part.text}"
        for part in parts
        if part not in context and part.role in ("", "outcome", "consequences", "links", "status")
    )
    feature = "\n\n".join(filter(None, [*(p.headed for p in context if p.text), beside]))
    if record:
        options = _record_options(record, whole)
        constraints += record.drivers if stamp is not None else ()
        feature = _without_arguments(feature, record.title if record.outcome else "")
        if record.chosen is not None or (record.outcome and "?" in feature):
            removed, title = [title, *removed], ""
    if not question and title.endswith("?"):
        question, title = title, ""
    if not question and not argues:
        question, feature = _question_in(feature, feature if record else under("intro"))
    if not question and not argues and not record:
        question = title or under("intro")
        title, feature = "", feature if title else feature.replace(question, "", 1).strip()
    if not options and not argues and (pasted := parse_pasted(feature, sure=True)):
        options = tuple(map(split_option, pasted.items))
        feature = f"{pasted.question} {pasted.prose}".strip()
    return Draft(
        question=question,
        title=title,
        feature=feature,
        options=options,
        constraints=constraints,
        files=paths("files"),
        exhibits=tuple(path.parent / name for name in paths("exhibits")),
        exclude=paths("exclude"),
        leaning=" ".join(listed("leaning")) or None,
        outcome=str(record.chosen + 1) if record and record.chosen is not None else "",
        removed=tuple(" ".join(passage.split()) for passage in removed),
        written=("\n".join(_unheaded(written.split("\n"), title, question)),),
        argues=argues,
    )


def _header(document: Outline) -> tuple[dict[str, str], str]:
    """The title and the status, from the lines that open a document, and the text without them."""
    head, rest = document.lines[:_HEADER_LINES], document.lines[_HEADER_LINES:]
    top = "".join(f"{line}\n" for line in head)
    fields = {key.lower(): value.strip("\"'* ") for key, value in reversed(_HEADER.findall(top))}
    return fields, _HEADER.sub("", top) + "\n".join(rest)


def _unheaded(lines: list[str], title: str, question: str) -> Iterator[str]:
    """The lines that say something. A known heading or label only says what follows it."""
    heading = title if question and title and len(words(title)) < 3 else None
    for line in lines:
        said = unbulleted(line)[1]
        if (label := _LABEL.match(said)) and _role(label[1]):
            yield said[label.end() :]
        elif not _role(said) and said != heading:
            yield line


def _role(title: str) -> str:
    known = _ROLE.fullmatch(" ".join(word for word in words(title) if not word.isdigit()))
    recorded = role_of(title) or ""
    return (known and known.lastgroup) or ("feature" if recorded == "context" else recorded)


def _title_section(document: Outline) -> Section | None:
    title = title_section(document)
    return None if title and _role(title.title) == "case" else title


def _headings(section: Section, title: Section | None) -> Iterator[tuple[int, int, str, str]]:
    """Each heading and label: its line, its body's first line, its role and its words."""
    # Items too: a label straight under a list is, to Markdown, more of its last item.
    for block in section.blocks:
        for offset, line in enumerate(block.text.split("\n")):
            label = _LABEL.match(line.strip())
            if label and (role := _role(label[1])):
                yield block.start + offset, block.start + offset, role, label[1]
    for child in section.sections:
        role = "intro" if child is title else _role(child.title)
        yield child.start, child.heading_end + 1, role, child.title
        if role in ("intro", "feature") or (not role and section.level < 2 and not title):
            inner = _headings(child, title)
            yield from (mark for mark in inner if role != "feature" or mark[2])


def _parts(document: Outline, title: Section | None) -> Iterator[_Part]:
    first = min((b.start for b in document.root.blocks), default=len(document.lines) + 1)
    above = title.start if title else 0
    marks = sorted(_headings(document.root, title))
    # What stands above the title is a banner, unless it is labelled.
    marks = [mark for mark in marks if mark[0] >= above or mark[2]]
    if not title and (not marks or first < marks[0][0]):
        marks.insert(0, (first, first, "intro", ""))
    ends = [*(mark[0] for mark in marks[1:]), len(document.lines) + 1]
    for (line, start, role, name), end in zip(marks, ends, strict=False):
        text = "\n".join(document.lines[start - 1 : end - 1])
        if line == start and name:
            label, _, rest = unbulleted(text)[1].partition("\n")
            text = f"{_LABEL.sub('', label, 1)}\n{rest}"
        text = dedent(text).strip("\n")
        asks = role == "outcome" and text.rstrip().endswith("?") and "\n\n" not in text
        drives = "drivers" if role == "feature" and role_of(name) == "drivers" else role
        yield _Part("question" if asks else drives, name, text)


def _is_record(document: Outline, roles: set[str]) -> bool:
    options = section_for(document, "options")
    considered = options is not None and "consider" in options.title.lower()
    concluded = "outcome" in roles and section_for(document, "outcome") is not None
    return (considered and "options" in roles) or concluded or "details" in roles


def _context(parts: list[_Part], record: Record | None, *, stamped: bool) -> list[_Part]:
    """The parts that join the feature. What follows a record's choice takes that for granted."""
    if not record:
        own = ("question", "options", "constraints", "files", "exhibits", "exclude", "leaning")
        return [
            _Part("", part.title, part.text) if part.role in ("outcome", "consequences") else part
            for part in parts
            if part.role not in (*own, "status")
        ]
    outcome = next((n for n, part in enumerate(parts) if part.role == "outcome"), len(parts))
    return [
        part
        for number, part in enumerate(parts)
        if part.role in (("feature",) if stamped else ("feature", "drivers"))
        or (part.role in ("", "case") and (number < outcome or record.chosen is None))
    ]


def _entries(section: Section, above: str = "") -> Iterator[str]:
    """Each item, after the heading or line that introduces it: "Not allowed: Docker"."""

    def flat(block: Block) -> str:
        return " ".join([block.text, "; ".join(map(flat, block.children))]).strip()

    above = lead = f"{above}{section.title.rstrip(':')}: " if section.title else above
    for block, following in zip(section.blocks, [*section.blocks[1:], None], strict=False):
        text, _, last = flat(block).rpartition("\n")
        introduces = last.strip("*_ ").endswith(":") or (last[:2] == last[-2:] == "**")
        if introduces and following and following.kind == "item" and not block.children:
            if block.kind == "paragraph":
                text, last = "", flat(block)
            yield from [lead + " ".join(text.split())] if text else []
            lead = f"{above}{' '.join(last.split()).strip('*_: ')}: "
        else:
            lead = lead if block.kind == "item" else above
            yield lead + " ".join(flat(block).split())
    for inner in section.sections:
        yield from _entries(inner, above)


def _paths(entry: str) -> list[str]:
    if marked := [code or link for code, link in _PATH.findall(entry)]:
        return marked if "," in entry else marked[:1]
    named = [piece for piece in entry.split(": ") if "/" in piece or "." in piece] or [entry]
    return [name.strip() for name in split_option(named[0]).name.split(", ") if name.strip()]


def _options(text: str, suffix: str) -> tuple[tuple[Option, ...], str]:
    """The options under their heading, and the prose around them."""
    document = outline(text, suffix)
    root, lines = document.root, document.lines
    beside = "\n\n".join(map(document.source, root.paragraphs))
    if root.sections:
        typed = ["\n".join([s.title, *lines[s.heading_end : s.end]]) for s in root.sections]
        beside = root.text
    elif root.items:
        typed = ["\n".join([" ".join(item.text.split()), *_nested(item)]) for item in root.items]
    elif rows := [block.text.split(" | ") for block in root.blocks if block.kind == "row"]:
        typed = [_row(rows[0], row) for row in rows[1:] if any(cell.strip("| ") for cell in row)]
    elif pasted := parse_pasted(text):
        typed, beside = list(pasted.items), f"{pasted.question} {pasted.prose}".strip()
    else:
        typed = [line for line in lines if line.strip()]
        if any(len(sentences(line)) > 1 and ": " not in line for line in typed):
            return (), text
        typed = re.split(r",? or |, | vs\.? ", typed[0]) if len(typed) == 1 else typed
        beside = ""
    return tuple(split_option(_unlabelled(item)) for item in typed if item.strip()), beside


def _nested(item: Block) -> Iterator[str]:
    for child in item.children:
        yield from (child.text, *_nested(child))


def _row(header: list[str], row: list[str]) -> str:
    cells = zip(header[1:], row[1:], strict=False)
    notes = (f"{title}: {cell}" if header[2:] else cell for title, cell in cells if cell.strip())
    return f"{row[0]}: {'; '.join(notes)}"


def _unlabelled(text: str) -> str:
    first, newline, rest = text.partition("\n")
    item = labelled(first)
    return f"{item.text}{newline}{rest}".strip() if item else text


def _question_in(feature: str, opening: str) -> tuple[str, str]:
    """The last question in the `opening` of the feature, and the feature without it."""
    asked = [passage for passage, code in passages(opening) if passage.endswith("?") and not code]
    if not asked:
        return "", feature
    before, _, after = feature.rpartition(asked[-1])
    return " ".join(unbulleted(asked[-1])[1].split()), f"{before}{after}".strip()


def _without_arguments(text: str, title: str) -> str:
    """Without "Good, because …", and without a sentence that repeats the record's title."""
    verdict = " ".join(words(title)) if len(words(title)) > 2 and "?" not in title else "\0"
    kept = (
        sentence
        for sentence in sentences(text)
        if not _ARGUES.match(sentence) and (verdict not in " ".join(words(sentence)))
    )
    return "".join(kept).strip()


def _record_options(record: Record, document: Outline) -> tuple[Option, ...]:
    details = section_for(document, "details")
    headed = {
        " ".join(words(_unlabelled(document.plain(section.title)))): section
        for section in (details.sections if details else ())
    }
    split = [split_option(option.name) for option in record.options]
    if len({option.name for option in split}) < len(split):
        split = [Option(name=option.name) for option in record.options]
    options = []
    for short, option in zip(split, record.options, strict=True):
        more = option.description
        if not more and (section := headed.get(" ".join(words(short.name)))) and section.paragraphs:
            more = document.plain(section.paragraphs[0].text)
        described = [short.description.rstrip("."), _without_arguments(more, "")]
        options.append(Option(name=short.name, description=". ".join(filter(None, described))))
    return tuple(options)
