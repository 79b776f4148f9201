"""A decision as the text of a record, in a repository's style."""

import datetime
import re
from collections.abc import Iterator, Sequence

from moot.brief import Option
from moot.dossier.types import BRIEF
from moot.evidence.checks import CheckedEvidence
from moot.markup import document
from moot.protocols.account import Point, citations
from moot.records.decision import Decision, Link
from moot.records.dialect import Markdown, dialect, yaml_value
from moot.records.names import bundle_path
from moot.records.reader import OPTION_LABEL
from moot.records.status import status_text
from moot.records.style import MADR, Style
from moot.records.vocabulary import Role
from moot.text import listing, one_line

QUOTED_LINES = 12
UNACCEPTED = "Nobody has accepted it yet"


def render(
    decision: Decision,
    style: Style,
    path: str,
    number: int,
    old: Sequence[Link] = (),
    relied_on: Sequence[Link] = (),
) -> str:
    """`old` are the records that this one supersedes."""
    out = dialect(style, path)
    supersedes = f"Supersedes {listing(map(out.link, old))}" if old else ""
    depends = f"Depends on {listing(map(out.link, relied_on))}" if relied_on else ""
    beside_status = style.status.kind == "section"
    front = _front_matter(decision, style, number)
    parts = [
        front,
        style.anchor.format(number=number),
        out.heading(1, style.title.format(number=number) + out.text(decision.title)),
        _fields(decision, out),
    ]
    if beside_status:
        parts += _section(out, "status", status_text(decision.status, style), supersedes)
    related = [depends] if beside_status else [supersedes, depends]
    quoted: list[str] = []
    parts += [
        *_section(out, "context", *_prose(decision.context, out), out.text(decision.question)),
        *_section(out, "drivers", out.bullets(map(out.text, decision.constraints))),
        *_section(out, "options", out.bullets(_option(o, out) for o in decision.options)),
        *_section(out, "outcome", *_outcome(decision, out, quoted)),
        *_section(out, "consequences", *_consequences(decision, out, quoted)),
        *_section(out, "links", _about(decision, out, *related, has_front=bool(front))),
    ]
    return document(*parts)


def _front_matter(decision: Decision, style: Style, number: int) -> str:
    fields = {
        key: str(number) if value is None else yaml_value(value or decision.title)
        for key, value in style.front.items()
    }
    if style.status.kind == "front":
        fields["status"] = status_text(decision.status, style)
    if style.date and style.date.kind == "front":
        fields["date"] = decision.date.isoformat()
    if fields and decision.tags:
        fields["tags"] = f"[{', '.join(map(yaml_value, decision.tags))}]"
    lines = [f"{key}: {value}" for key, value in fields.items()]
    return "\n".join(["---", *lines, "---"]) if lines else ""


def _fields(decision: Decision, out: Markdown) -> str:
    style = out.style
    values = (style.status, status_text(decision.status, style)), (style.date, decision.date)
    lines = [f"{place.label}{value}" for place, value in values if place and place.kind == "line"]
    return ("\n" if all(re.match(r"[*+-] |:", line) for line in lines) else "\n\n").join(lines)


def _section(out: Markdown, role: Role, *blocks: str) -> list[str]:
    """A part that the neighbours have no heading for goes under the part before it."""
    if not any(blocks):
        return []
    usual = out.style.headings.get(role)
    title = out.text(usual or MADR.get(role, role.title()))
    return [out.heading(out.style.level + (not usual), title), *blocks]


def _prose(text: str, out: Markdown) -> Iterator[str]:
    """Paragraphs and simple lists keep their shape. Nothing else is markup."""
    for paragraph in re.split(r"\n\s*\n", text):
        lead, *items = re.split(r"(?m)^[ \t]*[*+-] ", paragraph)
        yield out.text(lead)
        yield out.bullets(map(out.text, items))


def _option(option: Option, out: Markdown) -> str:
    name = _undivided(option.name, out)
    if label := OPTION_LABEL.match(f"{name} "):
        mark = len(label[0].rstrip()) - 1
        name = name[:mark] + out.literal(name[mark]) + name[mark + 1 :]
    return f"{name} – {out.text(option.description)}" if one_line(option.description) else name


def _undivided(name: str, out: Markdown) -> str:
    """A dash between spaces would be read as the start of the description."""
    dash_or_code = r"\\.|`+[^`]*`+|(?<= )([–—])(?= |$)"
    return re.sub(dash_or_code, lambda m: out.literal(m[1]) if m[1] else m[0], out.text(name))


def _outcome(decision: Decision, out: Markdown, quoted: list[str]) -> Iterator[str]:
    lead = "Chosen option:" if "outcome" in out.style.headings["outcome"].lower() else "We chose"
    yield f'{lead} "{out.text(decision.chosen)}"' + (", because" if decision.reasons else ".")
    yield _points(decision.reasons, out, quoted)
    if decision.against_verdict:
        verdict = f', which was "{out.text(decision.verdict)}"' if decision.verdict else ""
        yield f"This choice was made against the verdict{verdict}."
    yield out.text(decision.reached_by)
    yield out.text(decision.basis and f"Basis: {decision.basis}")
    for note in decision.notes:
        yield from _prose(note, out)


def _consequences(decision: Decision, out: Markdown, quoted: list[str]) -> Iterator[str]:
    main = [p.model_copy(update={"text": f"Main cost: {p.text}"}) for p in decision.against[:1]]
    for lead, block in (
        ("What speaks against this choice:", _points([*main, *decision.against[1:]], out, quoted)),
        ("Dissent:", _points(decision.dissent, out, quoted)),
        ("Reopen this decision if:", out.bullets(map(out.text, decision.reopen_if))),
    ):
        if block:
            yield from (lead, block)


def _points(points: Sequence[Point], out: Markdown, quoted: list[str]) -> str:
    items = [
        out.item(
            out.text(_credited(point)),
            *filter(None, map(out.text, point.notes)),
            *_evidence(point.checks, out, quoted),
        )
        for point in points
    ]
    return ("\n\n" if any("\n" in item for item in items) else "\n").join(items)


def _credited(point: Point) -> str:
    if not point.label:
        return point.text
    return (
        f"{point.text} – {point.label}" if "(" in point.label else f"{point.text} ({point.label})"
    )


def _evidence(checks: Sequence[CheckedEvidence], out: Markdown, quoted: list[str]) -> Iterator[str]:
    """All places on one line, and the first quote from a file, unless it is among the `quoted`."""
    quotes = (c for c in checks if c.status == "verified" and c.path != BRIEF and one_line(c.text))
    first = next(quotes, None)
    shown = None if first and any(one_line(first.text) in text for text in quoted) else first

    def place(check: CheckedEvidence) -> str:
        below = " (below)" if shown and check.place == shown.place and len(checks) > 1 else ""
        return ("the brief" if check.path == BRIEF else out.code(check.place)) + below

    if checks:
        yield ". ".join(said[0].upper() + said[1:] for said in citations(checks, place))
    for check in (check for check in checks if check.status == "verified" and check.measured):
        trees = [tree.tree for tree in check.measured]
        results = (f"{tree}, " * bool(trees[1:]) + check.result_on(tree) for tree in trees)
        yield out.text(f"Measured: {'. '.join(results)}")
    if shown:
        lines = shown.text.split("\n")
        block = "\n".join([*lines[:QUOTED_LINES], "…"] if len(lines) > QUOTED_LINES else lines)
        quoted.append(one_line(block))
        yield out.block(block)


def acceptance(date: datetime.date, by: str, out: Markdown) -> str:
    return f"Accepted on {date}" + (f" by {out.text(by)}" if by else "")


def _origin(decision: Decision, out: Markdown) -> str:
    run = f"{out.code(f'moot {decision.protocol}')} (run {out.code(decision.run)})"
    if not decision.seats:
        return f"Recorded with {run}. No model took part"
    models = (
        f"{out.code(model) if model else 'a coding agent’s model'} as {out.text(listing(roles))}"
        for model, roles in decision.seats.items()
    )
    return f"Argued with {run} by language models: {'; '.join(models)}"


def _about(decision: Decision, out: Markdown, *related: str, has_front: bool) -> str:
    whole = Link(label="The whole run, for moot show", path=bundle_path(out.path))
    links = [*decision.links, whole] if decision.bundle else decision.links
    signed = acceptance(decision.date, decision.accepted_by, out)
    status = signed if decision.status == "accepted" else UNACCEPTED
    tags = f"Tags: {out.text(', '.join(decision.tags))}" if decision.tags and not has_front else ""
    return out.bullets([*related, status, _origin(decision, out), tags, *map(out.link, links)])
