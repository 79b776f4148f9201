"""The commands by which a coding agent's own subagents fill a run's seats."""

import shlex
from itertools import groupby
from pathlib import Path
from typing import Annotated, Any

import typer

from moot.cli.common import Home, Json, RunName, output, say, standard_input, text
from moot.errors import InputError
from moot.text import read_text, shortened

SeatName = Annotated[str, typer.Argument(metavar="SEAT", help="A seat's name, from `moot seats`.")]

_FORMS = {
    "read": (("path", "start", "end"), "read PATH [START [END]]"),
    "grep": (("pattern", "within"), "grep PATTERN [GLOB]"),
    "list": (("path",), "list [FOLDER]"),
}
_READS = f"{', '.join(usage for _, usage in _FORMS.values())}, joined with +"


def _actions(more: str) -> Any:
    return typer.Argument(metavar="ACTION...", help=f"part N; {_READS}; {more}.")


def relay(
    run: RunName = "last",
    seat: Annotated[str | None, typer.Argument(metavar="[SEAT]", help="A seat's name.")] = None,
    action: Annotated[list[str] | None, _actions("answer FILE|-; fail REASON")] = None,
    home: Home = None,
    as_json: Json = False,
) -> None:
    """Move a relay run on, or act as one of its seats. It never runs code or calls a model."""
    if seat is None:
        from moot.cli.present import carry_out
        from moot.run.relay import go_on

        carry_out(lambda live: go_on(run, live), as_json)
    _act(run, seat, action or ["part", "1"], executes=False)


def seats(run: RunName = "last", as_json: Json = False) -> None:
    """List the seats of a relay run that wait for an agent."""
    import asyncio

    from moot.report.relay import seat_orders
    from moot.run import relay, store

    found = store.find(run)
    waiting = asyncio.run(relay.waiting(found.header.id))
    orders = seat_orders(found.header.id, [one.seat for one in waiting], relay.all_by_host(found))
    output([{"seat": one.seat, "schema": one.reply_schema} for one in waiting], [orders], as_json)


def seat(
    run: RunName,
    seat: SeatName,
    action: Annotated[
        list[str] | None, _actions("run [on NAMES] COMMAND|-; answer FILE|-; fail REASON")
    ] = None,
    home: Home = None,
) -> None:
    """For a seat's agent: all that relay does, and with --experiments it runs commands."""
    _act(run, seat, action or ["part", "1"], executes=True)


def _act(run: str, seat: str, action: list[str], *, executes: bool) -> None:
    verb, *words = action
    if verb == "answer" and not words[1:]:
        _answer(run, seat, Path(words[0] if words else "-"), None, executes=executes)
    elif verb == "fail":
        _answer(run, seat, Path(), " ".join(words) or "no reason given", executes=False)
    else:
        _read(run, seat, action, executes=executes)


def _read(run: str, seat: str, action: list[str], *, executes: bool) -> None:
    import asyncio

    from moot.panel.experiments import Experiments
    from moot.report.relay import seat_task
    from moot.run import relay, store

    found = store.find(run)
    if action[0] != "part":
        typed = [list(words) for joins, words in groupby(action, "+".__eq__) if not joins]
        if not executes and any(words[0] == "run" for words in typed):
            raise InputError(f"moot relay runs no code. Use: moot seat {run} {seat} run COMMAND")
        uses = [_use(*words) for words in typed or [action]]
        results = asyncio.run(relay.use_tools(found.header.id, seat, uses))
        for words, result in zip(typed, results, strict=True):
            say(*([shortened(shlex.join(words), 200)] if typed[1:] else []), result)
        return
    request = asyncio.run(relay.request_of(found.header.id, seat))
    parts = seat_task(found.header.id, request, Experiments(found.journal).execution.experiments)
    if action[1:] not in ([str(number)] for number in range(1, len(parts) + 1)):
        raise InputError(f"The task has parts 1 to {len(parts)}. Write: part N")
    say(parts[int(action[1]) - 1])


def _use(verb: str, *words: str) -> tuple[str, dict[str, Any]]:
    if verb == "run":
        on = {"on": words[1].split(",")} if words[2:] and words[0] == "on" else {}
        words = words[2:] if on else words
        words = words[1:] if words[:1] == ("--",) else words
        command = shlex.join(words) if words[1:] else "".join(words)
        return verb, {"command": standard_input("The script") if command == "-" else command} | on
    if verb not in _FORMS:
        raise InputError(f"A seat has no action {verb!r}. It has: part N; {_READS}.")
    names, usage = _FORMS[verb]
    if verb == "read" and len(words) == 2:
        words = (words[0], *words[1].replace(":", "-").split("-"))
    if len(words) > len(names) or (verb != "list" and not words):
        raise InputError(f"Write it as: {usage}")
    return verb, dict(zip(names, words, strict=False))


def answer(
    run: RunName,
    seat: SeatName,
    file: Annotated[
        Path, typer.Argument(metavar="FILE | -", help="The reply, as JSON.", show_default=False)
    ] = Path("-"),
    fail: Annotated[
        str | None, text("--fail", "REASON", "Report that the seat's agent could not answer.")
    ] = None,
    home: Home = None,
) -> None:
    """For a seat's agent: hand in its reply. Exits 2, saying what to repair, if it is invalid."""
    _answer(run, seat, file, fail, executes=True)


def _answer(run: str, seat: str, file: Path, fail: str | None, *, executes: bool) -> None:
    from moot.run import relay
    from moot.run.loop import run_loop

    if fail is not None:
        receipt = run_loop(relay.fail(run, seat, fail))
    else:
        reply = standard_input("The reply") if str(file) == "-" else read_text(file, "reply")
        receipt = run_loop(relay.answer(run, seat, reply, executes=executes))
    say(receipt.message)
    raise typer.Exit(0 if receipt.accepted else 2)
