"""A finished run as one JSON text, with secrets masked and no local path or address."""

import json
import os
import re
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

from moot.panel.experiments import CODE_OPTIONS
from moot.panel.journal import FORMAT, entry
from moot.panel.journalled_source import FILE
from moot.panel.seat_log import SeatLog
from moot.patterns import lazy
from moot.redact.secrets import mask
from moot.result import AnyResult
from moot.run.store import Run

Mask = Callable[[str], str]

_STRING = lazy(r'"(?:[^"\\\n]|\\.)*+"?')
_SEARCH = "search/"


def bundle(run: Run, result: AnyResult) -> str:
    private = _private(run, result)

    @cache
    def public(text: str) -> str:
        for own, shown in private.items():
            text = text.replace(own, shown)
        return mask(text)

    def public_json(text: str) -> str:
        return _within_json(text, public)

    def line(key: str, value: Any) -> dict[str, Any]:
        masked = _masked(value, public_json if key.endswith("/turn") else public)
        if key == CODE_OPTIONS:  # Their files are masked already, and base64 looks like a key.
            masked = [new | {"files": old["files"]} for new, old in zip(masked, value, strict=True)]
        return entry(public_json(key) if '"' in key else key, masked)

    needed = _needed(run, result)
    header = run.header.model_copy(update={"root": None})
    whole = {
        "format": FORMAT,
        "run": _masked(header.model_dump(mode="json"), public),
        "sealed": _masked(run.sealed.model_dump(mode="json"), public),
        "result": _masked(run.stored, public),
        "journal": [line(key, value) for key, value in run.journal.items() if needed(key, value)],
    }
    return json.dumps(whole, indent=1, ensure_ascii=False) + "\n"


def _private(run: Run, result: AnyResult) -> dict[str, str]:
    """Words that tell of this machine, and what stands in for each."""
    chosen = run.header.models
    overruled = {
        notice.message: notice.message.partition(". ")[0] + "."
        for notice in result.warnings
        if notice.code == "repeated-flag" and re.search(r"[/\\]", notice.message)
    }
    local = {
        spec: f"local:{Path(spec.removeprefix('local:')).name}"
        for spec in (chosen.model, *chosen.judge_models)
        if spec.startswith("local:") and Path(spec.removeprefix("local:")).is_absolute()
    }
    typed = (*run.sealed.code.get("branches", ()), *run.sealed.code.get("patches", ()))
    paths = sorted((name for name in typed if Path(name).is_absolute()), key=len, reverse=True)
    shared = os.path.commonpath([Path(name).parent for name in paths]) if paths else ""
    local |= {name: Path(name).relative_to(shared).as_posix() for name in paths}
    return overruled | local | ({chosen.base_url: "[server]"} if chosen.base_url else {})


def _needed(run: Run, result: AnyResult) -> Callable[[str, Any], bool]:
    answers = filter(None, (SeatLog(run.journal, seat.seat).accepted for seat in result.seats))
    quoted = {FILE + check.path for answer in answers for check in answer.checks}
    searches = {
        key: json.loads(key.removeprefix(_SEARCH))[0]
        for key in run.journal
        if key.startswith(_SEARCH)
    }
    # A pattern is also tried as plain text, and its backslashes would hide a secret from the mask.
    escaped = {re.escape(text) for text in searches.values() if mask(text) != text}
    escaped = {text for text in escaped if "\\" in text}

    def needed(key: str, value: Any) -> bool:
        unquoted = key.startswith(FILE) and value is not None and key not in quoted
        return not (unquoted or key.startswith("gathered/") or searches.get(key) in escaped)

    return needed


def _masked(value: Any, public: Mask) -> Any:
    if isinstance(value, dict):
        # `native` is a provider's own state, of use only to resume.
        return {public(k): None if k == "native" else _masked(v, public) for k, v in value.items()}
    if isinstance(value, list | tuple):
        return [_masked(item, public) for item in value]
    return public(value) if isinstance(value, str) else value


def _within_json(text: str, public: Mask) -> str:
    """Mask each string of a raw reply or a key as its typed twin is masked, so that they agree."""

    def string(found: re.Match[str]) -> str:
        try:
            value = json.loads(found[0])
        except ValueError:
            return found[0]
        return found[0] if public(value) == value else json.dumps(public(value))

    opening = re.search(r'\{\s*"|\["', text)
    try:
        start = opening.start() if opening else 0
        _, end = json.JSONDecoder().raw_decode(text, start)
    except (ValueError, RecursionError):
        start = end = 0
    # What is not JSON may still hold such strings, as a reply that was cut off does.
    before, after = (public(_STRING.sub(string, part)) for part in (text[:start], text[end:]))
    return before + _STRING.sub(string, text[start:end]) + after
