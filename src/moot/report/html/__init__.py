"""A finished run as one page. It has no script, and its policy lets it load nothing."""

import hashlib
import json
from base64 import b64encode
from collections.abc import Sequence
from functools import cache, partial
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined, pass_context
from markupsafe import Markup

from moot.backends.types import Request
from moot.protocols.account import Diffs, Grid, place_of
from moot.report import facts, grid
from moot.report.candidates import Room, with_candidates
from moot.report.html import diffs, filters
from moot.report.html.addresses import Addresses
from moot.result import AnyResult
from moot.text import plural, printable

_HERE = Path(__file__).parent
_ROOM, _ROOM_FOR_NAMES = Room(rows=120, diffs=600_000), 1_000_000
_INTRODUCTION = (
    "Language models argued and judged this.",
    "They were not told which option the asker favoured.",
    "moot, a program, checked their evidence and did the counting.",
)


def page(result: AnyResult, conversations: Sequence[Request]) -> str:
    """`conversations` is what each seat was sent, with its turns as `history`."""
    account = with_candidates(facts.account_of(result, for_asker=False), result, _ROOM)
    style = (_HERE / "page.css").read_text("utf-8")
    digest = b64encode(hashlib.sha256(style.encode()).digest()).decode()
    rest = [section for section in account.sections if not section.leads]
    groups = {
        "Summary": [s for s in rest if s.summary or isinstance(s.block, Grid | Diffs)],
        "The record": [s for s in rest if not (s.summary or isinstance(s.block, Grid | Diffs))],
        "The setting": [*facts.brief_sections(result), *facts.dossier_section(result)],
    }
    sections = [*account.sections, *groups["The setting"]]
    said = _INTRODUCTION[:: 1 if result.is_blind else 2] if result.detail else ()
    template = _environment().get_template("page.html.j2")
    return template.render(
        result=result,
        account=account,
        caveats=facts.caveats(result),
        introduction=" ".join(map(facts.speaker(result), said)),
        next_steps=list(facts.next_steps(result)),
        name_room=_ROOM_FOR_NAMES // max(len(result.matrix.tests) if result.matrix else 0, 1),
        at=Addresses(sections, (request.seat for request in conversations)),
        say=facts.speaker(result),
        question=facts.question(result),
        provenance=facts.provenance(result, "conversation"),
        groups=[(title, sections) for title, sections in groups.items() if sections],
        conversations=conversations,
        shared=list(dict.fromkeys(request.shared for request in conversations if request.shared)),
        seats={seat.seat: seat for seat in result.seats},
        style=Markup(style),
        style_digest=digest,
    )


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=FileSystemLoader(_HERE),
        autoescape=True,
        finalize=lambda value: printable(value) if type(value) is str else value,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.globals["grids"] = grid
    environment.filters.update(
        diff_lines=diffs.lines,
        place=place_of,
        prose=pass_context(lambda context, text: context["at"].prose(text)),
        charts=filters.charts,
        exact=filters.exact,
        indented=filters.indented,
        numbered=filters.numbered,
        spread=filters.spread,
        markers=filters.markers,
        compact=partial(json.dumps, ensure_ascii=False),
        kind=lambda value: type(value).__name__,
        plural=plural,
        tokens=facts.tokens,
    )
    return environment
