"""What the relay says: to the host, which seats wait; to a seat's agent, its whole task."""

import json
import os
import shlex
import shutil
import sys
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from moot.backends.types import JsonSchema, Request
from moot.result import AnyResult
from moot.text import plural

PART_CHARACTERS = 26_000
"""Hosts cut a command's output, at 30,000 characters in Claude Code."""

_WORTH_NAMING = 150


def command(*, absolute: bool = False) -> str:
    """How another process calls this very moot, on these runs. `absolute` suits any PATH."""
    beside = shutil.which("moot", path=str(Path(sys.executable).parent))
    on_path = None if absolute else shutil.which("moot")
    if on_path and (not beside or Path(on_path).resolve() == Path(beside).resolve()):
        words = ["moot"]
    else:
        words = [beside] if beside else [sys.executable, "-m", "moot"]
    if os.name == "nt":
        return " ".join(f'"{word}"' if " " in word else word for word in words)
    if home := os.environ.get("MOOT_HOME"):
        return f"MOOT_HOME={shlex.quote(str(Path(home).resolve()))} {shlex.join(words)}"
    return shlex.join(words)


def host_duties(result: AnyResult) -> str:
    return seat_orders(result.run or "", result.waiting)


def seat_orders(run: str, seats: Sequence[str]) -> str:
    moot = command()
    if not seats:
        return f"No seat of run {run} is waiting. To move on: {moot} resume {run}"
    return "\n".join(
        [
            f"Run {run} waits for {plural(len(seats), 'seat')}. Start one fresh agent for each, "
            "all at once.",
            "Give it its line below, and nothing else of this conversation:",
            "",
            *(f"  Run `{moot} seat {run} {seat}` and do as it says." for seat in seats),
            "",
            f"When all have finished: {moot} resume {run}",
            f'If an agent cannot answer: {moot} answer {run} SEAT --fail "why"',
        ]
    )


def seat_task(run: str, request: Request) -> list[str]:
    """The task in parts that a host shows whole."""
    here = f"moot seat {run} {request.seat}"
    pieces = [request.shared, request.prompt, _how_to_work(run, request)]
    if request.history and (feedback := request.history[-1].feedback):
        pieces.append(f"# A reply was sent back\n\n{feedback}")
    parts = in_parts("\n\n".join(filter(None, pieces)))
    if len(parts) == 1:
        return parts
    rest = "\n".join(f"  {here} part {number}" for number in range(2, len(parts) + 1))
    lead = (
        f"Your task comes in {len(parts)} parts, and your role is at the end. Read them all before "
        f"you do anything else. Call moot as you did just now, with one command for each:\n{rest}"
    )
    parts[0] = f"{lead}\n\n{parts[0]}"
    return [f"{part}\n[End of part {n} of {len(parts)}]" for n, part in enumerate(parts, 1)]


def in_parts(text: str) -> list[str]:
    parts = []
    while len(text) > PART_CHARACTERS:
        window = text[:PART_CHARACTERS]
        # After a closing fence if there is one near the end, else at a line's end.
        ends = (window.rfind("```\n\n") + 4, window.rfind("\n") + 1, PART_CHARACTERS)
        cut = next(end for end in ends if end > PART_CHARACTERS * 0.7)
        parts.append(text[:cut])
        text = text[cut:]
    return [*parts, text]


def _how_to_work(run: str, request: Request) -> str:
    here = f"moot seat {run} {request.seat}"
    tools = (
        "Your tools are these commands. They show the code as the run froze it:\n\n"
        f"  {here} read PATH [START END]\n"
        f"  {here} grep 'PATTERN' ['GLOB']\n"
        f"  {here} list [FOLDER]\n\n"
    )
    return (
        f"# How to work\n\n{tools if request.tools else ''}"
        "Use nothing else: open no file yourself, change none, and run no other command of moot's. "
        "Call moot as you did to get this text. Your reply is one JSON object of this schema:\n\n"
        f"{json.dumps(with_definitions(request.reply_schema), ensure_ascii=False)}\n\n"
        "Hand it in on standard input, or give the path of a file outside the repository:\n\n"
        f"moot answer {run} {request.seat} - <<'REPLY'\n{{…}}\nREPLY\n\n"
        "If it is sent back, repair it and hand it in again. Once it is accepted, end with the one "
        'word "done". Tell whoever started you nothing of what you read or replied.'
    )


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
