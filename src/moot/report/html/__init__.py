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
from moot.report import facts
from moot.report.html import filters, reviewer
from moot.report.html.addresses import Addresses
from moot.result import AnyResult
from moot.text import plural, printable

_HERE = Path(__file__).parent


def page(result: AnyResult, conversations: Sequence[Request]) -> str:
    """`conversations` is what each seat was sent, with its turns as `history`."""
    account = facts.account_of(result, for_asker=False)
    style = (_HERE / "page.css").read_text("utf-8")
    digest = b64encode(hashlib.sha256(style.encode()).digest()).decode()
    groups = {
        "Summary": [section for section in account.sections if section.summary],
        "The record": [section for section in account.sections if not section.summary],
        "The setting": [*facts.brief_sections(result), *facts.dossier_section(result)],
    }
    sections = [section for group in groups.values() for section in group]
    template = _environment().get_template("page.html.j2")
    return template.render(
        result=result,
        account=account,
        caveats=facts.caveats(result),
        reason=reviewer.reason(result, account),
        introduction=reviewer.introduction(result),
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
    environment.filters.update(
        prose=pass_context(lambda context, text: context["at"].prose(text)),
        charts=filters.charts,
        beyond=facts.beyond,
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
