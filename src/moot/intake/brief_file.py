"""Brief files. TOML is read here; Markdown and reStructuredText in brief_document.py."""

import re
from pathlib import Path
from typing import Any

from moot.brief import Option
from moot.errors import InputError
from moot.intake.user_input import Draft
from moot.patterns import lazy
from moot.settings import parse_toml
from moot.text import did_you_mean, listing, read_text

_DOCUMENTS = (".md", ".markdown", ".rst")
_KEY = lazy(r"^(?:question|options) *=", re.I | re.M)
_PROTOCOLS = ("pick", "debate", "council", "consult", "arbitrate")
_TEXTS = ("question", "feature", "leaning")
_LISTS = ("constraints", "files", "exhibits", "exclude")
_KEYS = ("format", *_TEXTS, "options", *_LISTS, "rubric", *_PROTOCOLS)
_MEANT = {"context": "feature", "title": "question", "decision": "question"}


def read_brief(path: Path) -> Draft:
    text = read_text(path, "brief")
    if not text.strip():
        raise InputError(f"The brief {path} is empty. Write the question and the options in it.")
    if path.suffix.lower() != ".toml" and (
        path.suffix.lower() in _DOCUMENTS or not _KEY.search(text)
    ):
        from moot.intake.brief_document import read_document

        return read_document(text, path)
    return _from_toml(parse_toml(text, f"The brief {path}"), path)


def _from_toml(data: dict[str, Any], path: Path) -> Draft:
    _check_keys(data, _KEYS, path)
    if data.get("format", 1) != 1:
        raise InputError(
            f"The brief {path} has format {data['format']!r}, and this moot reads format 1. "
            "Upgrade moot."
        )
    texts = {key: _text(data.get(key, ""), key, path) for key in _TEXTS}
    lists = {key: _texts(data.get(key, []), key, path) for key in _LISTS}
    return Draft(
        question=texts["question"],
        feature=texts["feature"],
        leaning=texts["leaning"] or None,
        options=_options(data.get("options", []), path),
        constraints=lists["constraints"],
        files=lists["files"],
        exhibits=tuple(path.parent / name for name in lists["exhibits"]),
        exclude=lists["exclude"],
        tables={name: _table(data, name, path) for name in _PROTOCOLS},
        rubric=_table(data, "rubric", path),
    )


def _check_keys(data: dict[str, Any], known: tuple[str, ...], path: Path, where: str = "") -> None:
    for key in data:
        if key not in known:
            hint = did_you_mean(_MEANT.get(key, key), known)
            if where and key in _KEYS:
                hint = " Move it above the first table."
            raise InputError(
                f'The brief {path} has an unknown key "{key}"{where}.'
                + (hint or f" The keys are {listing(known)}.")
            )


def _text(value: object, key: str, path: Path) -> str:
    if isinstance(value, bool) or not isinstance(value, str | int):
        raise InputError(f'In the brief {path}, {key} must be text. Write {key} = "…".')
    return str(value)


def _texts(value: object, key: str, path: Path) -> tuple[str, ...]:
    values = [value] if isinstance(value, str) else value
    if not isinstance(values, list) or not all(isinstance(item, str) for item in values):
        raise InputError(f'In the brief {path}, {key} must be a list. Write {key} = ["…", "…"].')
    return tuple(values)


def _table(data: dict[str, Any], key: str, path: Path) -> dict[str, Any]:
    table = data.get(key, {})
    if not isinstance(table, dict):
        raise InputError(f"In the brief {path}, {key} must be a table. Put it under [{key}].")
    return table


def _options(value: object, path: Path) -> tuple[str | Option, ...]:
    if isinstance(value, dict):
        for key in sorted(value.keys() & {*_TEXTS, *_LISTS}):
            raise InputError(
                f'In the brief {path}, "{key}" is under [options]. Move it above the first table.'
            )
        value = [
            {"name": name, **(entry if isinstance(entry, dict) else {"description": entry})}
            for name, entry in value.items()
        ]
    if not isinstance(value, list):
        raise InputError(
            f"In the brief {path}, options must be a list. Write options = "
            '["Name: description", …], or an [[options]] table for each.'
        )
    return tuple(_option(item, path) for item in value)


def _option(value: object, path: Path) -> str | Option:
    if not isinstance(value, dict):
        return _text(value, "options", path)
    table = {key.lower(): item for key, item in value.items()}
    _check_keys(table, ("name", "description"), path, " in an option")
    if "name" not in table:
        raise InputError(f'An option in the brief {path} has no name. Add name = "…".')
    return Option(
        name=_text(table["name"], "name", path),
        description=_text(table.get("description", ""), "description", path),
    )
