"""A command's processes. Run as a script, it starts a command and leaves none of them behind.

Bubblewrap does that with a PID namespace, so the script serves Seatbelt and no sandbox. It imports
only the standard library, and ends everything when the command ends or its own input closes.
"""

import os
import select
import signal
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

PR_SET_CHILD_SUBREAPER = 36


def _table() -> list[tuple[int, int, int]]:
    """ID, parent and resident bytes of each process that has not ended."""
    if sys.platform != "linux":
        command = ["/bin/ps", "-axo", "pid=,ppid=,rss=,stat="]
        lines = map(bytes.split, subprocess.run(command, capture_output=True).stdout.splitlines())
        return [(int(a), int(b), int(c) * 1024) for a, b, c, d in lines if d[:1] != b"Z"]
    rows, page = [], os.sysconf("SC_PAGE_SIZE")
    for process in Path("/proc").glob("[0-9]*"):
        with suppress(OSError, IndexError):
            facts = (process / "stat").read_bytes().rpartition(b")")[2].split()
            # A process whose first thread has ended shows as a zombie while others run on.
            if facts[0] != b"Z" or facts[17] != b"1":
                rows.append((int(process.name), int(facts[1]), int(facts[21]) * page))
    return rows


def descendants(ancestor: int) -> dict[int, int]:
    """The resident bytes of each, parents first."""
    children: dict[int, dict[int, int]] = {}
    for pid, parent, resident in _table():
        children.setdefault(parent, {})[pid] = resident
    found, pending = {}, [ancestor]
    while pending:
        below = children.pop(pending.pop(), {})
        found.update(below)
        pending += below
    return found


def memory_in_use(resident: dict[int, int]) -> int:
    """Of these processes together. Linux says what share of each page is whose."""
    total = 0
    for pid, size in resident.items():
        try:
            rollup = Path(f"/proc/{pid}/smaps_rollup").read_bytes()
            total += int(rollup.partition(b"\nPss:")[2].split()[0]) * 1024
        except (OSError, IndexError):
            total += size if sys.platform != "linux" or Path(f"/proc/{pid}").exists() else 0
    return total


def kill_descendants(ancestor: int) -> int:
    """How many were there to kill."""
    killed = 0
    for pid in descendants(ancestor):
        with suppress(OSError):
            os.kill(pid, signal.SIGKILL)
            killed += 1
    return killed


def _supervise(command: list[str]) -> int:
    if sys.platform == "linux":
        import ctypes

        ctypes.CDLL(None).prctl(PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
    woken, wake = os.pipe()
    os.set_blocking(wake, False)
    signal.set_wakeup_fd(wake)
    signal.signal(signal.SIGCHLD, lambda *_: None)
    child = subprocess.Popen(command, stdin=subprocess.DEVNULL, start_new_session=True)
    while child.poll() is None and woken in select.select([0, woken], [], [])[0]:
        os.read(woken, 4096)
    while kill_descendants(os.getpid()):
        pass
    # On macOS an orphan is no descendant, but is still in the group.
    with suppress(OSError):
        os.killpg(child.pid, signal.SIGKILL)
    code = child.wait()
    return code if code >= 0 else 128 - code


if __name__ == "__main__":
    sys.exit(_supervise(sys.argv[1:]))
