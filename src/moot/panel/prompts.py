"""Rendering of prompts from a seat's fields, and the fences that keep data from giving orders."""

import inspect
import json
import re
from collections.abc import Sequence
from dataclasses import dataclass, fields
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

from moot.backends.types import JsonSchema, Traits
from moot.compare.types import BASE, Row
from moot.dossier.packing import best_of
from moot.dossier.types import Excerpt
from moot.evidence.checks.reference import rows_by_id
from moot.evidence.measurement import transcript
from moot.panel.diffs import Text, shown_diffs
from moot.panel.schema import outline
from moot.panel.seat import InformedSeat, Seat, SharedContext
from moot.patterns import lazy
from moot.text import count_tokens, ends, one_line

if TYPE_CHECKING:
    from jinja2 import Environment

_COMMON = Path(__file__).parent / "templates"
_CHAT_MARKER = lazy(r"<(?=[|｜][\w▁]+[|｜]>|/?(?:start|end)_of_turn>)|\[(?=/?INST\])")


USUAL_DOSSIER = 16_000
ONE_COMMAND = 27_800
"""Characters of a task that a host shows whole, less the relay's own instructions."""


@dataclass(frozen=True)
class Shown:
    """What a seat is told besides its own fields. `all_tried` is where the whole list is.

    `text` gives a file of a candidate's tree.
    """

    guides: Sequence[str] = ()
    may_run: bool = False
    tried: str = ""
    all_tried: str = ""
    text: Text = lambda _: None


def _unmarked(text: str) -> str:
    """Chat templates' markers are broken with a space: a local server reads them as a new turn."""
    return _CHAT_MARKER.sub(r"\g<0> ", text)


def fence(text: str) -> str:
    """Enclose data in a fence that is longer than any run of backticks inside it."""
    bar = "`" * max(3, max(map(len, re.findall("`+", text)), default=0) + 1)
    safe = _unmarked(text.strip("\n"))
    return f"{bar}data\n{safe}\n{bar}"


def _numbered(excerpt: Excerpt) -> str:
    lines = excerpt.text.split("\n")
    return "\n".join(f"{number}| {line}" for number, line in enumerate(lines, excerpt.start))


@cache
def _environment(folder: Path) -> "Environment":
    from jinja2 import Environment, FileSystemLoader, StrictUndefined

    from moot.panel.template_cache import TemplateCache

    environment = Environment(
        loader=FileSystemLoader([folder, _COMMON]),
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
        bytecode_cache=TemplateCache(),
    )
    environment.filters.update(fence=fence, numbered=_numbered, line=one_line)
    environment.filters.update(ends=ends, transcript=transcript)
    return environment


def _render(folder: Path, template: str, **values: Any) -> str:
    return _unmarked(_environment(folder).get_template(template).render(values).strip())


def rendered(seat: Seat[Any], traits: Traits, schema: JsonSchema, shown: Shown) -> tuple[str, str]:
    """The part that seats of one role share, and this seat's own."""
    values = {field.name: getattr(seat, field.name) for field in fields(seat)}
    folder = Path(inspect.getfile(type(seat))).parent
    own = _render(folder, seat.template, **values, small=traits.small, may_run=shown.may_run)
    if not isinstance(seat, InformedSeat):
        return "", _with_schema(own, traits, schema)
    common = {"context": seat.context, "small": traits.small, "tools": traits.tools, **vars(shown)}
    own = "\n\n".join(filter(None, [_code_part(seat.context, own, common), own]))
    dossier = seat.context.dossier

    def shared(tokens: int | None) -> str:
        sent = dossier if tokens is None else best_of(dossier, tokens)
        rest = [excerpt for excerpt in dossier.excerpts if excerpt not in sent.excerpts]
        return _render(_COMMON, "shared.md.j2", **common, dossier=sent, rest=rest)

    if not traits.tools:
        return shared(None), _with_schema(own, traits, schema)
    # Whoever asks for a large dossier gets a larger part of it sent.
    whole = sum(count_tokens(excerpt.text) for excerpt in dossier.excerpts)
    tokens = seat.dossier_tokens * max(whole, USUAL_DOSSIER) // USUAL_DOSSIER
    if not traits.by_host or whole > USUAL_DOSSIER:
        return shared(tokens), own
    room = ONE_COMMAND - len(own) - len(outline(schema))
    choices = [shared(tokens * sixths // 6) for sixths in range(6, 0, -1)]
    return next((text for text in choices if len(text) <= room), choices[0]), own


def _code_part(context: SharedContext, own: str, common: dict[str, Any]) -> str:
    """Options come in the order in which the seat's own part first names them."""
    out = context.matrix.out if context.matrix else ()
    named = (option for option in context.code if option.name in own and option.name not in out)
    diffs = shown_diffs(
        sorted(named, key=lambda option: own.index(option.name)),
        common["text"],
        small=common["small"],
    )
    trees = [*diffs, BASE]
    checks = [
        (check, {tree: check.outputs[tree] for tree in trees if tree in check.outputs})
        for check in context.checks
    ]
    rows = [
        (label, _by_status(row, trees))
        for label, row in rows_by_id(context.matrix).items()
        if len({row.results.get(tree) for tree in trees}) > 1
    ]
    # Rows that tell candidates apart come before those that only the base differs in.
    rows.sort(key=lambda row: len(row[1]) == 2 and BASE in (trees for _, trees, _ in row[1]))
    return _render(_COMMON, "code.md.j2", **common, diffs=diffs, checks=checks, rows=rows)


def _by_status(row: Row, trees: Sequence[str]) -> list[tuple[str, str, str]]:
    """Each status, the trees that have it, and the message of the first of them."""
    alike: dict[str, list[str]] = {}
    for tree in (tree for tree in trees if tree in row.results):
        alike.setdefault(row.results[tree], []).append(tree)
    return [(s, ", ".join(names), row.messages.get(names[0], "")) for s, names in alike.items()]


def _with_schema(prompt: str, traits: Traits, schema: JsonSchema) -> str:
    if traits.small or traits.tools:
        return prompt
    # A server that enforces a schema by grammar doesn't show it to the model.
    return (
        f"Reply with one JSON object of this schema:\n{_unmarked(json.dumps(schema))}\n\n{prompt}"
    )


def repair(faults: tuple[str, ...], *, evidence: bool = False) -> str:
    return _render(_COMMON, "repair.md.j2", faults=faults, evidence=evidence)
