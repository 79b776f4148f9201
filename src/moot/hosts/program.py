"""How another program starts this installation of moot, whatever its PATH holds."""

import os
import shlex
import subprocess
import sys
import sysconfig
from pathlib import Path


def argv() -> list[str]:
    """The command, by absolute path."""
    script = Path(sysconfig.get_path("scripts")) / ("moot.exe" if os.name == "nt" else "moot")
    # Without -P, a moot.py in the current folder would run in its place.
    return [str(script)] if script.is_file() else [sys.executable, "-P", "-m", "moot"]


def absolute() -> str:
    """The same, as typed in a shell."""
    return subprocess.list2cmdline(argv()) if os.name == "nt" else shlex.join(argv())
