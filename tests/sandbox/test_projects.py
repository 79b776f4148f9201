"""Real projects, with dependencies from the package indexes, test the copy's code."""

import json
import os
import subprocess
import sys

import pytest

from moot.redact.snapshot import Snapshot
from moot.sandbox.sandbox import Sandbox

pytestmark = [pytest.mark.install, pytest.mark.sandbox]
# Read before HOME moves: the installers' settings and caches are there.
ENVIRONMENT = dict(os.environ)


def install(root, *command):
    subprocess.run(command, cwd=root, env=ENVIRONMENT, check=True, capture_output=True)


def passes_until_the_copy_is_edited(root, folder, command, edit):
    for mode in ("auto", "none"):
        sandbox = Sandbox.open(root, mode)
        copy = sandbox.fill(folder, Snapshot.take(root).export())
        done = sandbox.run(copy, command)
        assert done.exit_code == 0 and "1 passed" in done.output, done.output
        copy.write([(*edit, "100644")])
        done = sandbox.run(copy, command)
        assert done.exit_code == 1 and "1 failed" in done.output, done.output
        assert str(root) not in done.output and str(folder) not in done.output


@pytest.mark.parametrize("how", [["--editable"], []], ids=["editable", "copied"])
def test_pytest(make_repo, tmp_path, how):
    root = make_repo(
        {
            "pyproject.toml": '[project]\nname = "shop"\nversion = "1"\n',
            "src/shop/__init__.py": "TAX = 20\n",
            "tests/test_tax.py": "import shop\ndef test_tax(): assert shop.TAX == 20\n",
            ".gitignore": "build/\n",
        }
    )
    uv = (sys.executable, "-m", "uv")
    install(root, *uv, "venv", "--python", sys.executable)
    install(root, *uv, "pip", "install", "--python", ".venv", "pytest", *how, ".")
    edit = ("src/shop/__init__.py", b"TAX = 21\n")
    passes_until_the_copy_is_edited(root, tmp_path / "copy", "pytest -q", edit)


def test_vitest_in_a_workspace(make_repo, tmp_path):
    top = {"type": "module", "workspaces": ["tax"], "scripts": {"test": "vitest run"}}
    root = make_repo(
        {
            "package.json": json.dumps(top),
            "tax/package.json": '{"name": "tax", "version": "1.0.0", "type": "module"}',
            "tax/index.js": "export const TAX = 20\n",
            "tax.test.js": "import {test, expect} from 'vitest'\nimport {TAX} from 'tax'\n"
            "test('tax', () => expect(TAX).toBe(20))\n",
        }
    )
    install(root, "npm", "install", "--save-dev", "--no-audit", "--prefer-offline", "vitest")
    edit = ("tax/index.js", b"export const TAX = 21\n")
    passes_until_the_copy_is_edited(root, tmp_path / "copy", "npm test", edit)
