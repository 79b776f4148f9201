"""A flag that takes one value and is given several keeps the last, and the user is told."""

from contextvars import ContextVar
from copy import copy
from typing import Any

from typer.core import TyperCommand, TyperGroup, TyperOption

from moot.cli.common import tell
from moot.cli.expansions import flagged
from moot.text import listing, one_line, shortened

REPEATED: ContextVar[tuple[str, ...]] = ContextVar("repeated", default=())
"""The warnings about this command line, for a run to keep."""


class Commands(TyperGroup):
    def resolve_command(self, ctx: Any, args: list[str]) -> Any:
        resolved = super().resolve_command(ctx, flagged(args))
        _, command, rest = resolved
        while isinstance(command, TyperGroup) and rest and rest[0] in command.commands:
            command, rest = command.commands[rest[0]], rest[1:]
        if command and not ctx.resilient_parsing:
            REPEATED.set(_warnings(command, rest))
            tell(*(f"Warning: {message}" for message in REPEATED.get()))
        return resolved


def _warnings(command: Any, arguments: list[str]) -> tuple[str, ...]:
    """The line is parsed once more, as if every flag could be repeated."""
    flags = [copy(flag) for flag in command.params if isinstance(flag, TyperOption)]
    single = [flag for flag in flags if not (flag.multiple or flag.is_flag or flag.count)]
    for flag in single:
        flag.multiple = True
    twin = TyperCommand(command.name, params=[*flags])
    context = twin.context_class(twin, resilient_parsing=True, ignore_unknown_options=True)
    given, _, _ = twin.make_parser(context).parse_args(list(arguments))
    messages = []
    for flag in single:
        *earlier, last = given.get(str(flag.name)) or [""]
        if lost := [
            f"“{shortened(one_line(v), 200)}”" for v in dict.fromkeys(earlier) if v != last
        ]:
            name = max(flag.opts, key=len)
            messages.append(
                f"{name} takes one value, so the last counts. Ignored: {listing(lost)}."
            )
    return tuple(messages)
