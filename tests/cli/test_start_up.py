"""A command imports only what it uses."""

import re
import subprocess
import sys

from moot.patterns import lazy
from tests.support.command import moot
from tests.support.shop import FILES

_LISTING = """
import sys
from moot.cli import run
run(sys.argv[1:])
print(*sys.modules, file=sys.stderr)
"""


def imported(*arguments):
    done = subprocess.run([sys.executable, "-c", _LISTING, *arguments], capture_output=True)
    return done.stdout.decode(), set(done.stderr.decode().split())


def test_a_seats_command_loads_nothing_that_starts_or_reports_a_run(make_repo, monkeypatch):
    monkeypatch.chdir(make_repo(FILES))
    started = moot("pick", "Memory or Table?", "--quick", "--no-clerk", "-m", "relay", "--json")
    task, modules = imported("relay", started.json["run"], "examiner-1")
    ours = ("cli.protocols", "run.prepare", "dossier.build", "records", "protocols.debate")
    unwanted = {"jinja2", "rich", "httpx2", "pygments", *(f"moot.{name}" for name in ours)}
    assert ("Memory" in task, modules & unwanted) == (True, set())


def test_a_pattern_is_compiled_when_it_is_first_used():
    assert lazy("(").pattern == "("
    assert lazy("a+", re.IGNORECASE).findall("Aa a") == ["Aa", "a"]
