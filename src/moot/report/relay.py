"""What the relay says: to the host, which seats wait; to a seat's agent, its whole task."""

import os
from collections.abc import Sequence

from moot import own_command
from moot.backends.types import Request
from moot.files import home
from moot.panel.schema import outline
from moot.result import AnyResult
from moot.text import plural

PART_CHARACTERS = 29_400
"""Hosts cut a command's output, at 30,000 characters in Claude Code."""
_ROOM_FOR_LEAD = 3_000


def command(verb: str, run: str, *, absolute: bool = False) -> str:
    """The runs' folder is a flag, since a variable before the program defeats an allow rule."""
    start = own_command.absolute() if absolute else own_command.shortest()
    moved = ["--home", str(home().resolve())] if os.environ.get("MOOT_HOME") else []
    return f"{start} {own_command.quoted([verb, *moved, run])}"


def host_duties(result: AnyResult) -> str:
    by_host = any(notice.code == "relay" for notice in result.warnings)
    return seat_orders(result.run or "", result.waiting, by_host and len(result.models) == 1)


def seat_orders(run: str, seats: Sequence[str], all_by_host: bool) -> str:
    here = command("relay", run)
    go_on = here if all_by_host else command("resume", run)
    if not seats:
        return f"No seat of run {run} is waiting. To move on: {go_on}"
    return "\n".join(
        [
            f"Run {run} waits for {plural(len(seats), 'seat')}. Start one fresh agent for each, "
            "all at once.",
            "Give it its line below, and nothing else of this conversation:",
            "",
            *(f"  Run `{here} {seat}` and do as it says." for seat in seats),
            "",
            f"When all have finished, close them, and run: {go_on}",
            f'If an agent cannot answer: {here} SEAT fail "why"',
        ]
    )


def seat_task(run: str, request: Request, experiments: bool = False) -> list[str]:
    """The task in parts that a host shows whole."""
    here = f"{command('seat' if experiments else 'relay', run)} {request.seat}"
    pieces = [request.shared, request.prompt, _how_to_work(run, request, experiments)]
    if request.history and (feedback := request.history[-1].feedback):
        pieces.append(f"# A reply was sent back\n\n{feedback}")
    parts = in_parts("\n\n".join(filter(None, pieces)))
    if len(parts) == 1:
        return parts
    rest = "\n".join(f"  {here} part {number}" for number in range(2, len(parts) + 1))
    lead = (
        f"Your task comes in {len(parts)} parts, and your role is at the end. Read them all before "
        f"you do anything else. Use one command for each:\n{rest}"
    )
    parts[0] = f"{lead}\n\n{parts[0]}"
    return [f"{part}\n[End of part {n} of {len(parts)}]" for n, part in enumerate(parts, 1)]


def in_parts(text: str) -> list[str]:
    parts = []
    while len(text) > PART_CHARACTERS:
        window = text[: PART_CHARACTERS - _ROOM_FOR_LEAD]
        # After a closing fence if there is one near the end, else at a line's end.
        ends = (window.rfind("```\n\n") + 4, window.rfind("\n") + 1, len(window))
        cut = next(end for end in ends if end > len(window) * 0.7)
        parts.append(text[:cut])
        text = text[cut:]
    return [*parts, text]


def _how_to_work(run: str, request: Request, experiments: bool) -> str:
    """All of it goes by one verb: `seat` where code may run, and else `relay`, which runs none."""
    here = f"{command('seat' if experiments else 'relay', run)} {request.seat}"
    parts = ["# How to work"]
    if request.tools:
        parts += [
            "Your tools show the code as the run froze it: `read PATH [START END]`, "
            "`grep 'PATTERN' ['GLOB']` and `list [FOLDER]`. Each command is a turn, so join "
            "all that you need in one, with +:",
            f"{here} read a.py 1 80 + read b.py + grep 'name'",
        ]
    for tool in (tool for tool in request.tools if tool.name == "run"):
        some = " `run on NAME,NAME …` runs it on those alone, and the base is `base`."
        parts += [
            "`run 'COMMAND'`, or `run -` for a whole shell script, joins them too. "
            f"{tool.description}{some * ('on' in tool.parameters['properties'])}",
            *_fed(f"{here} run 'COMMAND' + read a.py 1 80 + run", "SCRIPT", "…")[:1],
        ]
    parts += [
        "Use nothing else: open no file yourself, change none, and run no other command of moot's. "
        "Your reply is one JSON object of this shape:",
        outline(request.reply_schema),
        "Hand it in like this:",
        *_fed(f"{here} answer", "REPLY", "{…}"),
        "If it is sent back, repair it and hand it in again. Once it is accepted, end with the one "
        'word "done". Tell whoever started you nothing of what you read or replied.',
    ]
    return "\n\n".join(parts)


def _fed(start: str, mark: str, text: str) -> list[str]:
    """PowerShell has no here-document, and Gemini CLI blocks one that holds a backtick."""
    if os.name != "nt" and not os.environ.get("GEMINI_CLI"):
        return [f"{start} - <<'{mark}'\n{text}\n{mark}", "Or give a file's path in place of -."]
    if mark == "SCRIPT":
        return []
    return [f"{start} FILE", "FILE is one that you write for this, outside the repository."]
