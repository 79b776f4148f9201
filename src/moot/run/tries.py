"""Earlier runs on the same options, so that nobody quietly runs again for another answer.

Each set of options in a repository has a file under `tries/`, which pruning runs leaves alone.
"""

import hashlib
import json
from contextlib import suppress
from pathlib import Path

from pydantic import ValidationError

from moot.files import home
from moot.protocols.comparison import EarlierRun
from moot.result import AnyResult
from moot.run.store import Header
from moot.text import fold


def _file(header: Header) -> Path:
    names = sorted(fold(option["name"]) for option in header.draft["options"])
    key = json.dumps([header.root, names or fold(header.draft["question"])])
    return home() / "tries" / f"{hashlib.sha256(key.encode()).hexdigest()[:24]}.jsonl"


def before(header: Header) -> tuple[EarlierRun, ...]:
    found = {}
    with suppress(OSError):
        for line in _file(header).read_bytes().splitlines():
            with suppress(ValidationError):
                one = EarlierRun.model_validate_json(line)
                found[one.run] = one
    return tuple(found.values())


def note(header: Header, result: AnyResult) -> None:
    if account := result.model_copy(update={"leaning": None}).account():
        fields = result.model_dump(include={"run", "protocol", "created", "outcome", "winner"})
        one = EarlierRun(**fields, question=result.brief.question, said=account.headline)
        with suppress(OSError):
            _file(header).parent.mkdir(mode=0o700, exist_ok=True)
            with _file(header).open("a", encoding="utf-8") as file:
                file.write(f"\n{one.model_dump_json()}")
