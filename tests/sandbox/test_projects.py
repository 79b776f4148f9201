"""Real projects, with dependencies from the package indexes, test the copy's code."""

import json
import os
import subprocess
import sys

import pytest

from moot.evidence.measurement import Script
from moot.evidence.workbench import Workbench
from moot.redact.code_options import CodeOption
from moot.redact.snapshot import Snapshot
from moot.repo.store import Store
from moot.repo.types import Candidates, File, Tree
from moot.sandbox.true_copies import TrueCopies

pytestmark = [pytest.mark.install, pytest.mark.sandbox]
# Read before HOME moves: the installers' settings and caches are there.
ENVIRONMENT = dict(os.environ)


def install(root, *command):
    subprocess.run(command, cwd=root, env=ENVIRONMENT, check=True, capture_output=True)


def passes_until_the_copy_is_edited(root, folder, command, edit):
    store = Store.temporary(root)
    base = Tree(id=store.of_checkout(root), checkout=str(root))
    edited = base.model_copy(update={"id": store.with_files(base.id, [File(*edit)])})
    option = CodeOption(name="edited", files=[File(*edit)])
    for mode in ("auto", "none"):
        copies = TrueCopies(store, Candidates(base=base, commit=None), folder, mode)
        bench = Workbench(Snapshot.take(root), [option], folder, mode)
        outputs = [*bench.attempt("seat", Script(command=command), (), ["edited"]).values()]
        for tree in (edited, base):
            with copies.of(tree) as copy:
                outputs.append(copy.run(command))
        bench.clear()
        for done, said in zip(outputs, ["1 failed", "1 failed", "1 passed"], strict=True):
            assert said in done.text and done.passed == (said == "1 passed"), done.text
            assert str(root) not in done.text and str(folder) not in done.text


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
