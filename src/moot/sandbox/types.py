"""What a command may use, and what came of it."""

import math
from collections.abc import Callable
from typing import Literal

from moot.brief import Frozen

Mode = Literal["auto", "none"]
Kind = Literal["bubblewrap", "seatbelt", "none"]
Stop = Literal["time", "silence", "output", "memory", "processes", "disk"]


class Limits(Frozen):
    """`patience` gives the seconds for which a command may print nothing, and is asked anew."""

    seconds: float = 120
    output_bytes: int = 8_000_000
    memory_bytes: int = 4_000_000_000
    processes: int = 512
    disk_bytes: int = 2_000_000_000
    patience: Callable[[], float] = lambda: math.inf

    def reason(self, stop: Stop) -> str:
        """Completes "The command was stopped because …"."""
        return {
            "time": f"it ran for over {self.seconds:g} s",
            "silence": f"it seemed to hang, and printed nothing for {self.patience():.0f} s",
            "output": f"it printed over {self.output_bytes:,} bytes",
            "memory": f"it used over {self.memory_bytes:,} bytes of memory",
            "processes": f"it had over {self.processes:,} processes",
            "disk": f"it wrote over {self.disk_bytes:,} bytes to disk",
        }[stop]


SEAT_LIMITS = Limits()
CHECK_LIMITS = Limits(
    seconds=3600,
    output_bytes=64_000_000,
    memory_bytes=32_000_000_000,
    processes=8192,
    disk_bytes=50_000_000_000,
)


class Output(Frozen):
    """One run of a command. `stopped` says why moot ended it, if it did.

    `exit_code` is then None. It is 128 + N if signal N ended the command.
    """

    text: str
    exit_code: int | None = 0
    stopped: str = ""

    @property
    def passed(self) -> bool:
        return self.exit_code == 0 and not self.stopped

    @property
    def ending(self) -> str:
        return f"stopped: {self.stopped}" if self.stopped else f"exit {self.exit_code}"
