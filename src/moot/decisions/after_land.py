"""The commands that run once a record is written."""

import os
import signal
import subprocess
import sys
import threading
from collections import deque
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from moot.brief import Notice
from moot.redact.secrets import mask
from moot.text import one_line

COMMAND_SECONDS = 600


def after_land(root: Path, commands: Sequence[str], record: str) -> Iterator[Notice]:
    """Run the user's own or trusted commands. No word of a model's is part of one."""
    for command in commands:
        try:
            cause = _failure(command, root, record)
        except subprocess.TimeoutExpired:
            cause = f"took over {COMMAND_SECONDS} s"
        except (OSError, ValueError) as error:
            cause = f"could not start ({error})"
        if cause:
            message = f"after_land: `{command}` {cause}. The record is written; run that by hand."
            yield Notice(code="after-land-failed", message=one_line(message))


def _failure(command: str, root: Path, record: str) -> str:
    """Only the shell is waited for: what it leaves in the background may hold the pipe open."""
    shell = subprocess.Popen(
        command,
        shell=True,
        cwd=root,
        env=os.environ | {"MOOT_RECORD": record},
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        bufsize=0,
        start_new_session=True,
    )
    tail: deque[bytes] = deque(maxlen=8)

    def drain() -> None:
        assert shell.stdout
        with shell.stdout as output:
            while chunk := output.read(65_536):
                tail.append(chunk)

    reader = threading.Thread(target=drain, daemon=True)
    reader.start()
    try:
        code = shell.wait(COMMAND_SECONDS)
    except BaseException:
        with suppress(OSError):
            shell.kill() if sys.platform == "win32" else os.killpg(shell.pid, signal.SIGKILL)
        shell.wait()
        raise
    if not code:
        return ""
    reader.join(1)
    last = b"".join(list(tail)).decode(errors="replace").strip().rpartition("\n")[2]
    return f"exited {code}" + (f" ({mask(last[:4000])[:200]})" if last else "")
