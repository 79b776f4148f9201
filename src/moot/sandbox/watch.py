"""Runs a confined command to its end, or to the first limit that it passes."""

import os
import select
import shutil
import signal
import subprocess
import time
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from threading import Event

from moot.errors import Stopped
from moot.sandbox import folders, processes
from moot.sandbox.copies import Copy
from moot.sandbox.types import Limits, Stop
from moot.text import one_line, shortened

POLL = 0.05
MEASURE = 0.25
WALK = 2.0
OTHERS_WRITE = 8_000_000_000
FULL = 4_000_000
_STARTED = b"\0started\0"


def shell(command: str, limits: Limits) -> list[str]:
    """The mark tells a sandbox that failed from a command that did.

    Printing it also fails if moot died before the sandbox could tie its own life to moot's.
    """
    blocks = limits.disk_bytes // 512 + 1
    script = (
        f"{{ ulimit -c 0; ulimit -f {blocks}; }} 2>/dev/null; "
        'printf "\\0started\\0" || exit; "$0" -c "$1" </dev/null; exit $?'
    )
    return ["/bin/sh", "-c", script, "/bin/bash" if Path("/bin/bash").exists() else "sh", command]


class Disk:
    """Walks the folder when the disk has lost enough room to matter, and now and then.

    `outside` are the command's folders that are not in its copy.
    """

    def __init__(self, copy: Copy, outside: Sequence[Path], limit: int) -> None:
        self._folder, self._since, self._limit = copy.folder, copy.filled, limit
        self._walked = [copy.folder, *outside]
        self._free = shutil.disk_usage(self._folder).free
        self._next_walk = time.monotonic() + WALK

    def exceeded(self) -> bool:
        now, free = time.monotonic(), shutil.disk_usage(self._folder).free
        if free < FULL:
            raise Stopped(f"The disk that holds {self._folder} is full. Make room, and retry.")
        lost = self._free - free
        if lost < self._limit / 2 and now < self._next_walk:
            return False
        size = sum(folders.written_bytes(folder, self._since) for folder in self._walked)
        self._next_walk = now + max(WALK, 20 * (time.monotonic() - now))
        # A walk misses locked folders, and files that are deleted but still open.
        return size > self._limit or lost > self._limit + OTHERS_WRITE


def watch(
    words: list[str],
    variables: dict[str, str],
    folder: Path,
    disk: Disk,
    limits: Limits,
    cancel: Event | None,
) -> tuple[int, bytes, Stop | None]:
    """Exit code, output and the limit passed. Every process has ended by then."""
    output = bytearray()
    stop: Stop | None = None
    pipe, began = subprocess.PIPE, time.monotonic()
    with subprocess.Popen(
        words,
        stdin=pipe,
        stdout=pipe,
        stderr=subprocess.STDOUT,
        env=variables,
        cwd=folder,
        start_new_session=True,
    ) as process:
        assert process.stdout
        measured, heard, stream = began, began, select.poll()
        stream.register(process.stdout)
        try:
            while stop is None:
                if stream.poll(POLL * 1000):
                    if not (chunk := os.read(process.stdout.fileno(), 1 << 16)):
                        with suppress(subprocess.TimeoutExpired):
                            process.wait(1)
                        break
                    output += chunk
                    heard = time.monotonic()
                elif process.poll() is not None and not stream.poll(0):
                    break
                now = time.monotonic()
                if cancel and cancel.is_set():
                    raise Stopped("Interrupted.", code="interrupted")
                if now - began > limits.seconds:
                    stop = "time"
                elif now - heard > limits.patience():
                    stop = "silence"
                elif len(output) - len(_STARTED) > limits.output_bytes:
                    stop = "output"
                elif now - measured > MEASURE:
                    stop, measured = _overuse(process.pid, disk, limits), time.monotonic()
        finally:
            while process.poll() is None:
                processes.kill_descendants(process.pid)
                with suppress(subprocess.TimeoutExpired):
                    process.wait(POLL)
    before, started, after = bytes(output).partition(_STARTED)
    if not (started or stop):
        cause = shortened(one_line(before.decode(errors="replace")), 200).rstrip(".")
        raise Stopped(f"The sandbox did not start ({cause}).", code="no-sandbox")
    if stop is None and (process.returncode == 128 + signal.SIGXFSZ or disk.exceeded()):
        stop = "disk"
    code = process.returncode
    return code if code >= 0 else 128 - code, after, stop


def _overuse(pid: int, disk: Disk, limits: Limits) -> Stop | None:
    resident = processes.descendants(pid)
    if len(resident) > limits.processes:
        return "processes"
    # Resident sizes count a shared page once for each process, but are far quicker to get.
    if sum(resident.values()) > limits.memory_bytes < processes.memory_in_use(resident):
        return "memory"
    return "disk" if disk.exceeded() else None
