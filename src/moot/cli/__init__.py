"""The command. Modules here import the library inside their functions, so that help is quick."""

import contextlib
import gc
import io
import os
import signal
import sys
import time
from typing import NoReturn

from moot.errors import InputError, MootError, Stopped


def _as_ctrl_c(*_: object) -> None:
    if signal.getsignal(signal.SIGINT) != signal.SIG_IGN:
        signal.raise_signal(signal.SIGINT)
        return
    # A script's background job, which ignores Ctrl-C.
    import asyncio

    try:
        loop = asyncio.get_running_loop()
    except RuntimeError:
        raise KeyboardInterrupt from None
    # Raised here, it could land in a seat's task, and asyncio would print that task's traceback.
    loop.call_soon_threadsafe(signal.default_int_handler, signal.SIGINT, None)


def main() -> NoReturn:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            # A pipe on Windows would otherwise be in a code page that lacks most characters.
            stream.reconfigure(encoding=None if stream.isatty() else "utf-8", errors="replace")
    signal.signal(signal.SIGTERM, _as_ctrl_c)
    # Imports make many objects and little garbage, and at exit nothing is worth collecting.
    gc.set_threshold(500_000)
    try:
        code = run(sys.argv[1:])
        sys.stdout.flush()
    except BrokenPipeError:
        with contextlib.suppress(OSError):
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        code = 1
    if os.environ.get("GEMINI_CLI") and sys.stdout.isatty():
        # It loses what it has not read from its terminal when a command ends, but for 4,095 bytes.
        time.sleep(0.3)
    gc.freeze()
    sys.exit(code)


def run(arguments: list[str]) -> int:
    """Carry out one command line, and return its exit code."""
    import typer

    from moot.cli.app import app_for

    app = app_for(*arguments[:1])
    try:
        code = app(arguments or ["--help"], prog_name="moot", standalone_mode=False)
    except MootError as error:
        return _report(error, arguments)
    except typer.TyperException as error:
        message = error.format_message()
        if "Usage:" in message:  # A group of commands, called with none.
            typer.echo(message)
            return 2
        return _report(InputError(f"{message} For help, add --help.", code="usage"), arguments)
    except typer.Abort:
        code = _INTERRUPTED
    except BrokenPipeError:
        raise
    except OSError as error:
        place = f"{error.filename}: " if error.filename else ""
        return _report(MootError(f"{place}{error.strerror or error}.", code="system"), arguments)
    if code == _INTERRUPTED:
        return _report(Stopped("Interrupted.", code="interrupted"), arguments)
    return code if isinstance(code, int) else 0


_INTERRUPTED = 130


def _report(error: MootError, arguments: list[str]) -> int:
    from moot.cli.common import print_json, tell
    from moot.text import one_line

    tell(f"moot: {one_line(error.message)}")
    if "--json" in arguments:
        unknown = dict.fromkeys(("input_tokens", "cached_tokens", "output_tokens", "cost"))
        print_json(
            {
                "format": 1,
                "run": None,
                "protocol": arguments[0],
                "status": "stopped" if isinstance(error, Stopped) else "failed",
                "outcome": None,
                "winner": None,
                "options": [],
                "leaning": None,
                "dossier": [],
                "warnings": [],
                "error": {"code": error.code, "message": error.message},
                "usage": {"requests": 0, **unknown},
                "detail": None,
            }
        )
    return error.exit_code
