"""The tools' definitions, and the server that offers them."""

import asyncio
import json
import os
import signal
import sys
from contextlib import redirect_stdout
from importlib.metadata import version
from typing import Any

from mcp import types
from mcp.server import Server, ServerRequestContext
from mcp.server.stdio import stdio_server

from moot.errors import InputError, MootError
from moot.mcp import arguments, texts
from moot.mcp.jobs import Jobs
from moot.mcp.tools import Tools
from moot.settings import validated
from moot.text import did_you_mean, printable

INSTRUCTIONS = (
    "moot settles engineering decisions before blind judges, on checked evidence. Ask once before "
    "a run that the user didn't ask for. With no options given, take the latest in the "
    "conversation. Never fill a seat, argue with or alter a result, or start implementing it."
)

_TOOLS: dict[str, tuple[type[arguments.Arguments], str]] = {
    "moot_start": (
        arguments.Start,
        "Start a decision and return its run ID at once. pick: options or branches, costly to undo "
        '(quick for "are you sure?"). debate: a trade-off between two, for the record. council: '
        'advice on the user\'s framing. consult: a quick "X or Y?". arbitrate: open options or '
        "disputed facts.",
    ),
    "moot_compare": (
        arguments.Compare,
        "Give every branch the same tests, with no model. Only the user runs `moot apply`.",
    ),
    "moot_reopen": (arguments.Reopen, "Argue a run or record again, with what the user adds."),
    "moot_wait": (arguments.Wait, "Wait for a run's progress, waiting seats or report."),
    "moot_resume": (
        arguments.Resume,
        "Move a run on after its seats have answered or it has stopped, and wait.",
    ),
    "moot_cancel": (arguments.OfRun, "Stop a run. It can be resumed."),
    "moot_show": (arguments.Show, "A run's whole report, in parts."),
    "moot_seat": (
        arguments.Seat,
        "Only for a fresh agent given a seat, never the host: get its task, or read the code.",
    ),
    "moot_records_for": (arguments.Paths, "The decisions that rest on files. Ask before editing."),
    "moot_answer": (arguments.Answer, "Hand in a seat's reply."),
}
_READ_ONLY = ("moot_wait", "moot_show", "moot_records_for")
_ASKS_MODELS = ("moot_start", "moot_reopen", "moot_resume")
_LAST_WORDS = 5
"""Seconds that runs get to save where they stood when the host hangs up."""


def definitions() -> list[types.Tool]:
    return [
        types.Tool(
            name=name,
            description=description,
            input_schema=arguments.schema_of(kind),
            annotations=types.ToolAnnotations(
                read_only_hint=name in _READ_ONLY,
                destructive_hint=False,
                open_world_hint=name in _ASKS_MODELS,
            ),
        )
        for name, (kind, description) in _TOOLS.items()
    ]


async def _call(tools: Tools, name: str, given: dict[str, Any]) -> str:
    if name not in _TOOLS:
        raise InputError(f"There is no tool {name!r}.{did_you_mean(name, _TOOLS)}")
    if len(json.dumps(given, ensure_ascii=False)) > arguments.MOST_CHARACTERS:
        limit = f"{arguments.MOST_CHARACTERS:,} characters"
        raise InputError(f"The arguments are over the limit of {limit}. Give files by their paths.")
    # Some hosts send null for each argument that the model left out.
    named = {key: value for key, value in given.items() if value is not None}
    tool = getattr(tools, name.removeprefix("moot_"))
    return str(await tool(validated(_TOOLS[name][0], named, name)))


def build(jobs: Jobs) -> Server[Any]:
    async def list_tools(*_: object) -> types.ListToolsResult:
        return types.ListToolsResult(tools=definitions())

    async def call_tool(
        context: ServerRequestContext[Any], params: types.CallToolRequestParams
    ) -> types.CallToolResult:
        tools, failed = Tools(jobs, context.session.report_progress), True
        try:
            text, failed = await _call(tools, params.name, params.arguments or {}), False
        except MootError as error:
            text = texts.for_tools(error.message)
        except OSError as error:
            text = f"{error.filename or 'moot'}: {error.strerror or error}."
        content = types.TextContent(text=printable(text))
        return types.CallToolResult(content=[content], is_error=failed)

    return Server(
        "moot",
        version=version("moot"),
        instructions=INSTRUCTIONS,
        on_list_tools=list_tools,
        on_call_tool=call_tool,
    )


def _leave_on_signals(jobs: Jobs) -> None:
    loop = asyncio.get_running_loop()

    async def leave() -> None:
        await jobs.stop(patience=_LAST_WORDS)
        # An orderly exit would wait for the thread that reads standard input.
        os._exit(0)

    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: asyncio.run_coroutine_threadsafe(leave(), loop))


async def serve() -> None:
    jobs = Jobs()
    server = build(jobs)
    _leave_on_signals(jobs)
    async with stdio_server() as (incoming, outgoing):
        try:
            # The SDK diverts the descriptor, but a buffered print would reach it at exit.
            with redirect_stdout(sys.stderr):
                await server.run(incoming, outgoing, server.create_initialization_options())
        finally:
            await jobs.stop(patience=_LAST_WORDS)
