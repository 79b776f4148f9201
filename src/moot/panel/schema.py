"""A reply type and a form, as a JSON schema and a token limit.

Schemas are written inline and in the seat's order, since the order of fields and enums is
presentation too. pydantic's own schemas use references, and cannot vary by seat.
"""

import json
from collections import Counter
from collections.abc import Iterator, Sequence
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
_WORTH_NAMING = 150


def schema_of(reply: type[BaseModel], form: Form) -> JsonSchema:
    fields = {
        name: schema
        for name, field in asked_fields(reply).items()
        if (not form.small or _find(Full, field.metadata) is None)
        and (form.offer.code or _find(ForCode, field.metadata) is None)
        and (schema := _schema(field.annotation, field.metadata, form))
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
    """None where no value is possible: providers refuse an empty enum."""
    if get_origin(kind) is Annotated:
        inner, *more = get_args(kind)
        return _schema(inner, [*more, *notes], form)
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
        return {"anyOf": [*null, *filter(None, choices)]} if any(choices) else None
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


def with_definitions(schema: JsonSchema) -> JsonSchema:
    """The same schema, with each large part that repeats given once under `$defs`."""
    seen: Counter[str] = Counter()
    names: dict[str, str] = {}
    definitions: dict[str, Any] = {}

    def note(part: Any) -> None:
        if isinstance(part, dict):
            seen[text := json.dumps(part)] += 1
            if seen[text] == 1:
                note(list(part.values()))
        elif isinstance(part, list):
            for item in part:
                note(item)

    def shortened(part: Any) -> Any:
        if isinstance(part, list):
            return [shortened(item) for item in part]
        if not isinstance(part, dict):
            return part
        text, inner = json.dumps(part), {key: shortened(value) for key, value in part.items()}
        if seen[text] < 2 or len(text) < _WORTH_NAMING or not isinstance(part.get("type"), str):
            return inner
        name = names.setdefault(text, f"part{len(names) + 1}")
        definitions[name] = inner
        return {"$ref": f"#/$defs/{name}"}

    note(schema)
    short: JsonSchema = shortened(schema)
    return short | {"$defs": definitions} if definitions else short
