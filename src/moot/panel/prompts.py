"""Rendering of prompts from a seat's fields, and the fences that keep data from giving orders."""

import inspect
import json
import re
from dataclasses import fields
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

from moot.backends.types import JsonSchema, Traits
from moot.evidence.types import Excerpt
from moot.panel.seat import InformedSeat, Seat
from moot.text import one_line

if TYPE_CHECKING:
    from jinja2 import Environment

_COMMON = Path(__file__).parent / "templates"
_CHAT_MARKER = re.compile(r"<(?=[|｜][\w▁]+[|｜]>|/?(?:start|end)_of_turn>)|\[(?=/?INST\])")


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

    environment = Environment(
        loader=FileSystemLoader([folder, _COMMON]),
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    environment.filters.update(fence=fence, numbered=_numbered, line=one_line)
    return environment


def _render(folder: Path, template: str, **values: Any) -> str:
    return _unmarked(_environment(folder).get_template(template).render(values).strip())


def shared_part(seat: Seat[Any], traits: Traits) -> str:
    if not isinstance(seat, InformedSeat):
        return ""
    return _render(_COMMON, "shared.md.j2", matter=seat.matter, small=traits.small)


def own_part(seat: Seat[Any], traits: Traits, schema: JsonSchema) -> str:
    """The template gets the seat's fields, and `small` for the tier."""
    values = {field.name: getattr(seat, field.name) for field in fields(seat)}
    folder = Path(inspect.getfile(type(seat))).parent
    prompt = _render(folder, seat.template, **values, small=traits.small)
    if traits.small or traits.tools:
        return prompt
    # A server that enforces a schema by grammar doesn't show it to the model.
    shown = _unmarked(json.dumps(schema))
    return f"Reply with one JSON object of this schema:\n{shown}\n\n{prompt}"


def repair(faults: tuple[str, ...], *, evidence: bool = False) -> str:
    return _render(_COMMON, "repair.md.j2", faults=faults, evidence=evidence)
