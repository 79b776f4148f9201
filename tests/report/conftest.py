import asyncio
import os
import shutil
import sys

import pytest

import moot
from moot import library
from moot.testing import Scripted, call, prefers
from tests.support import arbitrate, consult, council, debate, pick

PROTOCOLS = ("pick", "debate", "council", "consult", "arbitrate")
# Read before each test clears its environment.
CHROMIUM, FIREFOX, IN_CI = shutil.which("chromium"), shutil.which("firefox-esr"), "CI" in os.environ
_COMPARED = []
FEES = "def fee(amount):\n    return max(30, int(amount * 0.029{}))\n"
TESTS = """import unittest
from fees import fee
class Fees(unittest.TestCase):
    def test_minimum(self): self.assertEqual(fee(1), 30)
    {}
    def test_half(self): self.assertEqual(fee(2500), 73, "<img src=x> @octocat")
"""


def _model(protocol, text):
    proof = pick.WORKERS
    if protocol == "pick":
        return Scripted(
            {
                "advocate-table": [
                    call("read", path="app/db.py"),
                    pick.attack("Memory", proof, text=text),
                ],
                "advocate-memory": pick.attack("Table", pick.INVENTED, text="One worker does."),
                "judge-3": prefers("Memory", rulings={"*": pick.UPHELD | {"ruling": "fails"}}),
                "judge-*": prefers("Table", rulings={"*": pick.UPHELD}),
            }
        )
    if protocol == "debate":
        return debate.debate(debate.argue(text, proof), ruling=debate.rules("Table"))
    if protocol == "council":
        return council.council(council.recommends("Table", proof, main_reason=text))
    if protocol == "consult":
        found = [consult.finding(area, text, "Table", proof) for area in ("cost", "risk", "speed")]
        return consult.consult({"Table": consult.proposes("Table", *found)})
    return arbitrate.arbitration(
        arbitrate.proposes("Table", arbitrate.claim(text, proof)),
        arbitrate.proposes("Memory", arbitrate.claim("One worker does.", pick.INVENTED)),
        ruling=arbitrate.rules("Table"),
    )


@pytest.fixture
def repo(make_repo):
    return make_repo(pick.FILES)


@pytest.fixture(params=PROTOCOLS)
def protocol(request):
    return request.param


@pytest.fixture
def decide(repo):
    """A whole run, in which a seat says `text` and quotes the number of workers."""

    def run(protocol, text="Four workers do not share memory.", **given):
        options = list(pick.OPTIONS.values())[:2]
        usual = {"model": _model(protocol, text), "options": options, "clerk": False, "seed": 1}
        return getattr(moot, protocol)(pick.QUESTION, repo=repo, **usual | given)

    return run


@pytest.fixture
def compared(make_repo, git):
    """A real comparison, made once. One candidate mends a test, one does not, and one skips it."""
    if _COMPARED:
        return _COMPARED[0]
    root = make_repo({"fees.py": FEES.format(""), "test_fees.py": TESTS.format("")}, "fees")
    branches = {
        "agent/half": ("fees.py", FEES.format(" + 0.5")),
        "agent/lower": ("fees.py", FEES.format(" - 1").rstrip() + "  # </pre><script>\n"),
        "agent/skips": ("test_fees.py", TESTS.format("@unittest.skip('later')")),
    }
    for name, (path, text) in branches.items():
        git(root, "switch", "-qc", name)
        (root / path).write_text(text)
        git(root, "commit", "-qam", "Round")
        git(root, "switch", "-q", "-")
    check = f"{sys.executable} -B -m unittest"
    _COMPARED.append(
        library.compare(repo=root, branches=[*branches], checks=[check], sandbox="none")
    )
    return _COMPARED[0]


@pytest.fixture(scope="session")
def browser():
    if not CHROMIUM and not IN_CI:
        pytest.skip("there is no chromium on PATH")
    assert CHROMIUM, "CI must install chromium"
    from playwright.async_api import async_playwright

    # Playwright's blocking API keeps a loop running in this thread, which would break
    # asyncio.run in every later test. This loop runs only while a test waits on it.
    loop = asyncio.new_event_loop()
    driver = loop.run_until_complete(async_playwright().start())
    chromium = loop.run_until_complete(driver.chromium.launch(executable_path=CHROMIUM))
    yield chromium, loop.run_until_complete
    loop.run_until_complete(chromium.close())
    loop.run_until_complete(driver.stop())
    loop.close()
