"""What the tools say. Each text ends with the next step, in terms of the tools."""

import json
import re
from collections.abc import Sequence

from moot.backends.types import Request
from moot.errors import InputError
from moot.panel.schema import outline
from moot.patterns import lazy
from moot.report import facts, terminal
from moot.report.relay import command, in_parts
from moot.result import AnyResult
from moot.text import plural

_COMMANDS = lazy(r"\bmoot (resume|seats|runs|answer)\b(?: ([0-9a-f]{10})\b)?")
_TOOLS = {"resume": "resume", "seats": "wait", "runs": "show", "answer": "answer"}


def call(tool: str, run: str, **more: object) -> str:
    given = " ".join(f"{key}={json.dumps(value)}" for key, value in {"run": run, **more}.items())
    return f"moot_{tool} with {given}"


def for_tools(message: str) -> str:
    """A message written for the command, with the tool in place of each command that has one."""

    def tool(match: re.Match[str]) -> str:
        return call(_TOOLS[match[1]], match[2]) if match[2] else f"moot_{_TOOLS[match[1]]}"

    return _COMMANDS.sub(tool, message)


def running(run: str, lines: Sequence[str]) -> str:
    return "\n".join([f"Run {run} is running.", *lines, f"Next: {call('wait', run)}"])


def halted(result: AnyResult) -> str:
    """A run that is not going on: its report, its waiting seats, or why it stopped."""
    run = result.run or ""
    if result.status == "planned":
        return in_parts(terminal.plain(result))[0]
    if result.status == "finished":
        return _report(result, run)
    if result.status == "waiting":
        return _orders(result, run)
    cause = result.error.message if result.error else ""
    return f"Run {run} has {result.status}. {for_tools(cause)}"


def _report(result: AnyResult, run: str) -> str:
    lines = [
        f"Run {run} has finished. Show the user this report as it is. Don't argue with it, judge "
        "it or alter it, and don't start implementing.",
        "",
        in_parts(terminal.plain(result))[0],
        "",
        f"For all of it: {call('show', run)}",
        "Only once the user has decided, this command records it: "
        + command("accept", run, absolute=True),
    ]
    return "\n".join(lines)


def _orders(result: AnyResult, run: str) -> str:
    if not result.waiting:
        return f"No seat of run {run} is waiting. Next: {call('resume', run)}"
    lines = [
        f"Run {run} waits for {plural(len(result.waiting), 'seat')}. Start one fresh subagent for "
        "each, all at once, with none of this conversation: never a fork (in Codex, set "
        'fork_turns="none"). Tell it its line and nothing else:',
        "",
        *(f"  Call {call('seat', run, seat=seat)} and do as it says." for seat in result.waiting),
        "",
        "For a subagent with a shell but not these tools: "
        f"Run `{command('relay', run, absolute=True)} SEAT` and do as it says.",
        "Never fill a seat yourself. With no subagents, give the user these lines for new chats.",
        "If one ends without answering, call moot_answer with its seat and `fail`.",
        f"When all have ended: {call('resume', run)}",
    ]
    first = len(result.seats) == len(result.waiting)
    return "\n".join([*(facts.understood(result) if first else ()), *lines])


def part_of(text: str, number: int) -> str:
    """Hosts cut a long result without a word, so it goes in parts."""
    parts = in_parts(text)
    if not 1 <= number <= len(parts):
        raise InputError(f"There is no part {number}. The last is {len(parts)}.")
    if len(parts) == 1:
        return text
    more = (
        f" Before anything else, call again with part={number + 1}." if number < len(parts) else ""
    )
    return f"{parts[number - 1]}\n[End of part {number} of {len(parts)}.{more}]"


def task(run: str, request: Request) -> str:
    tools = (
        f"To see the code as the run froze it, call {call('seat', run, seat=request.seat)} and:\n\n"
        '  action="read", path, and optionally start and end lines\n'
        '  action="grep", pattern, and optionally path: a file, folder or glob\n'
        '  action="list", and optionally path\n'
        + '  action="run", command: a shell script, and optionally on: a list of options\n'
        * any(tool.name == "run" for tool in request.tools)
        + "\n"
    )
    how = (
        f"# How to work\n\n{tools if request.tools else ''}"
        "Open no file yourself, change none, and use no tool that is not named here. "
        f"Your reply is one JSON object of this shape:\n\n{outline(request.reply_schema)}\n\n"
        f"Hand it in as `reply` to {call('answer', run, seat=request.seat)}. If it is sent back, "
        'repair it and hand it in again. Once it is accepted, end with the one word "done". Tell '
        "whoever started you nothing of what you read or replied."
    )
    feedback = request.history[-1].feedback if request.history else ""
    back = feedback and f"# A reply was sent back\n\n{feedback}"
    return "\n\n".join(filter(None, (request.shared, request.prompt, how, back)))
