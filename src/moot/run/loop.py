"""The event loop of a command or a plain function whose work uses threads."""

import asyncio
import socket
from collections.abc import Coroutine
from typing import Any, TypeVar

from moot.errors import MootError

T = TypeVar("T")


def run_loop(work: Coroutine[Any, Any, T]) -> T:
    """A thread wakes the loop through a socket. Where that is forbidden, asyncio waits for ever."""
    try:
        sender, receiver = socket.socketpair()
        with sender, receiver:
            sender.send(b"\0")
    except PermissionError:
        work.close()
        raise MootError(
            "A sandbox forbids the local socket that moot needs. In a coding agent, ask to run "
            "moot outside it, or use moot's MCP tools.",
            code="system",
        ) from None
    return asyncio.run(work)
