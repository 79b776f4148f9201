"""A reply type and a form, as a JSON schema and a token limit.

Schemas are written inline and in the seat's order, since the order of fields and enums is
presentation too. pydantic's own schemas use references, and cannot vary by seat.
"""

import json
import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, TypeVar, Union, get_args, get_origin

from pydantic import BaseModel

from moot.backends.types import JsonSchema
from moot.evidence.checks import KINDS, Evidence
from moot.panel.reply import (
    WORD_MARKS,
    Ask,
    Each,
    ForCode,
    ForExperiments,
    Form,
    Full,
    Items,
    OneOf,
    Scale,
    Words,
    asked_fields,
)
from moot.text import count_tokens

A = TypeVar("A")
MAX_REPLY_TOKENS = 16_000
_WORTH_NAMING, _ONE_LINE = 110, 130


def schema_of(reply: type[BaseModel], form: Form) -> JsonSchema:
    fields = {
        name: schema
        for name, field in asked_fields(reply).items()
        if (schema := _schema(field.annotation, field.metadata, form))
    }
    return _object(fields)


def _object(fields: dict[str, JsonSchema]) -> JsonSchema:
    return {
        "type": "object",
        "properties": fields,
        "required": list(fields),
        "additionalProperties": False,
    }


def _find(kind: type[A], notes: Sequence[Any]) -> A | None:
    return next((note for note in reversed(notes) if isinstance(note, kind)), None)


def _schema(kind: Any, notes: Sequence[Any], form: Form) -> JsonSchema | None:
    """None where it is not asked, or no value is possible: providers refuse an empty enum."""
    if get_origin(kind) is Annotated:
        inner, *more = get_args(kind)
        return _schema(inner, [*more, *notes], form)
    asked = {Full: not form.small, ForCode: form.offer.code, ForExperiments: form.offer.experiments}
    if not all(asked.get(type(note), True) for note in notes):
        return None
    schema = _shape(kind, notes, form)
    # A schema cannot count words, and a limit that a seat meets by surprise costs it a turn.
    said = [ask.text] if (ask := _find(Ask, notes)) else []
    said += [f"At most {words.most} words."] if (words := _find(Words, notes)) else []
    if schema and said and not form.small:
        return {"description": " ".join(said)} | schema
    return schema


def _shape(kind: Any, notes: Sequence[Any], form: Form) -> JsonSchema | None:
    origin, arguments = get_origin(kind), get_args(kind)
    if kind == Evidence:
        return _evidence(form)
    if origin in (Union, UnionType):
        choices = [_schema(choice, (), form) for choice in arguments if choice is not NoneType]
        # Null comes first: what may be null is the exception, such as turning a question away.
        null = [{"type": "null"}] if NoneType in arguments else []
        possible = [*null, *filter(None, choices)]
        return ({"anyOf": possible} if possible[1:] else possible[0]) if any(choices) else None
    if origin is Literal:
        return _enum(arguments)
    if origin is tuple and (items := _find(Items, notes)):
        least, most = items.least, items.most
        if form.small:
            least, most = max(least, items.small_least), max(least, items.small)
        item = _schema(arguments[0], (), form)
        return item and {"type": "array", "items": item, "minItems": least, "maxItems": most}
    if origin is dict and (each := _find(Each, notes)):
        value, names = _schema(arguments[1], (), form), form.names[each.key]
        return _object(dict.fromkeys(names, value)) if value and names else None
    if isinstance(kind, type) and issubclass(kind, BaseModel):
        made = schema_of(kind, form)
        needed = (name for name, field in asked_fields(kind).items() if field.is_required())
        return made if all(name in made["properties"] for name in needed) else None
    return _scalar(kind, notes, form)


def _scalar(kind: Any, notes: Sequence[Any], form: Form) -> JsonSchema | None:
    if one_of := _find(OneOf, notes):
        return _enum(form.names[one_of.key])
    if words := _find(Words, notes):
        most = words.characters(form)
        # Unless held to a sentence, a small model answers with an option's name alone.
        least = 0 if words.may_be_empty else 20 if form.small and most > 70 else 1
        return {"type": "string", "minLength": least, "maxLength": most}
    if _find(Scale, notes):
        return (
            _enum([*WORD_MARKS]) if form.small else {"type": "integer", "minimum": 0, "maximum": 10}
        )
    if kind is bool:
        return {"type": "boolean"}
    raise TypeError(f"a reply's field of type {kind} needs a limit")


def _enum(values: Sequence[str]) -> JsonSchema | None:
    return {"type": "string", "enum": list(values)} if values else None


def _evidence(form: Form) -> JsonSchema | None:
    kinds = [_object(fields) for kind in KINDS if (fields := kind.fields_for(form.offer))]
    return {"anyOf": kinds} if len(kinds) > 1 else next(iter(kinds), None)


def lists_in(schema: Any) -> Iterator[list[str]]:
    """Each enum and each object's keys: all the places where a schema shows an order."""
    if isinstance(schema, dict):
        if isinstance(schema.get("type"), str):
            yield list(schema.get("enum") or schema.get("properties") or ())
        schema = list(schema.values())
    if isinstance(schema, list):
        for part in schema:
            yield from lists_in(part)


def token_limit(schema: JsonSchema) -> int:
    """Room for the longest reply that the schema allows, written with indentation."""
    return min(_longest(schema) + 32, MAX_REPLY_TOKENS)


def _longest(schema: JsonSchema) -> int:
    if "anyOf" in schema:
        return max(map(_longest, schema["anyOf"]))
    if "enum" in schema:
        return max(count_tokens(json.dumps(value)) for value in schema["enum"]) + 2
    if "properties" in schema:
        fields = schema["properties"].items()
        return 4 + sum(count_tokens(key) + 6 + _longest(value) for key, value in fields)
    if "items" in schema:
        return 4 + int(schema["maxItems"]) * (_longest(schema["items"]) + 2)
    return 4 + int(schema.get("maxLength", 0)) * 2 // 5


def outline(schema: JsonSchema) -> str:
    """The shape that a schema allows, for a reader. A long part that repeats is given once."""
    seen: Counter[str] = Counter()
    names: dict[str, str] = {}
    definitions: dict[str, str] = {}

    def note(part: JsonSchema) -> None:
        seen[text := json.dumps(part)] += 1
        if "items" in part:
            note(part["items"])
        elif seen[text] == 1:
            for inner in (*part.get("properties", {}).values(), *part.get("anyOf", ())):
                note(inner)

    def drawn(part: JsonSchema, field: str, indent: str) -> str:
        text = json.dumps(part)
        if seen[text] < 2 or len(text) < _WORTH_NAMING or "items" in part:
            return _drawn(part, field, indent, drawn)
        if text not in names:
            name = "NAME" if "enum" in part else re.sub(r"\W+", "_", field).upper()
            names[text] = name + "_" * sum(n.rstrip("_") == name for n in names.values())
            definitions[names[text]] = _drawn(part, field, "", drawn)
        return names[text]

    note(schema)
    whole = drawn(schema, "", "")
    return "\n".join([whole, *(f"where {name} is {shape}" for name, shape in definitions.items())])


def _drawn(
    part: JsonSchema, field: str, indent: str, inner: Callable[[JsonSchema, str, str], str]
) -> str:
    if "anyOf" in part:
        return f"\n{indent}  or ".join(
            inner(choice, field, f"{indent}  ") for choice in part["anyOf"]
        )
    if "enum" in part:
        return " | ".join(json.dumps(value, ensure_ascii=False) for value in part["enum"])
    if "items" in part:
        item = inner(part["items"], f"{field} item", indent)
        return f"[{part['minItems']} to {part['maxItems']} of {item}]"
    if "properties" in part:
        # Entries that are all alike are keyed by a name, which says nothing of what they are.
        shapes = list(part["properties"].values())
        keyed = len(shapes) > 1 and all(shape == shapes[0] for shape in shapes)
        fields = [
            f"{json.dumps(key, ensure_ascii=False)}: "
            + inner(shape, f"{field} entry" if keyed else key, f"{indent}  ")
            for key, shape in part["properties"].items()
        ]
        flat = f"{{{', '.join(fields)}}}"
        if len(flat) <= _ONE_LINE and "\n" not in flat:
            return flat
        return "{\n" + ",\n".join(f"{indent}  {line}" for line in fields) + f"\n{indent}}}"
    if "maximum" in part:
        return f"{part['minimum']} to {part['maximum']}"
    said = f" ({part['description'].rstrip('.')})" if "description" in part else ""
    return f"{part['type']}{said}"
