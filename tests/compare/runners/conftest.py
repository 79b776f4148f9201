import os
import subprocess
import sys
import tempfile
from pathlib import Path
from textwrap import dedent

import pytest

from moot.compare import runners


def write(root, files):
    for name, text in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(dedent(text))


@pytest.fixture
def run(tmp_path):
    """Runs a command for real in a project of these files, and gives its report and exit code."""
    root = tmp_path / "my project"

    def run(command, files, only=None, **variables):
        write(root, files)
        side = Path(tempfile.mkdtemp(dir=tmp_path, prefix="side "))
        path = f"{Path(sys.executable).parent}:{os.environ['PATH']}"
        given = {**os.environ, "PATH": path, "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1", **variables}
        environment = runners.instrument(given, side, side, root, only)
        done = subprocess.run(
            command, shell=True, cwd=root, env=environment, capture_output=True, text=True
        )

        def written(suffix):
            paths = (path for path in root.rglob(f"*{suffix}") if path.is_file())
            return [(str(path.relative_to(root)), path.read_bytes()) for path in paths]

        return runners.read(side, root, done.stdout + done.stderr, written), done.returncode

    return run


@pytest.fixture
def parse(tmp_path):
    """Reads these logs and written files as those of a command that ran in /p."""

    def parse(logs=None, files=None, output=""):
        side = Path(tempfile.mkdtemp(dir=tmp_path))
        write(side / "reports", logs or {})

        def written(suffix):
            return [(n, text.encode()) for n, text in (files or {}).items() if n.endswith(suffix)]

        return runners.read(side, "/p", output, written)

    return parse
