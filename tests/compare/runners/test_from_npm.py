"""The reporters for Vitest and Jest, inside their real runners."""

import os
import subprocess

import pytest

pytestmark = pytest.mark.install
# Read before HOME moves: npm's settings and cache are there.
ENVIRONMENT = dict(os.environ)
FILES = {
    "a.test.js": """
        describe("s", () => {
          test("good", () => expect(1).toBe(1));
          test("bad", () => expect(1).toBe(2));
          test.skip("later", () => {});
        });
    """,
    "b.test.js": 'throw new Error("broken")',
}


@pytest.mark.parametrize(("runner", "flags"), [("vitest", "run --globals"), ("jest", "")])
def test_a_runner_from_npm_reports_each_test(run, tmp_path, runner, flags):
    (tmp_path / "package.json").write_text("{}")
    install = ["npm", "install", "--no-audit", "--prefer-offline", runner]
    subprocess.run(install, cwd=tmp_path, env=ENVIRONMENT, check=True, capture_output=True)
    report, code = run(f"../node_modules/.bin/{runner} {flags}", FILES | {"package.json": "{}"})
    assert {name: test.status for name, test in report.tests.items()} == {
        "a.test.js > s > good": "passed",
        "a.test.js > s > bad": "failed",
        "a.test.js > s > later": "skipped",
    }
    assert "broken" in report.errors["b.test.js"].message
    assert report.runners == (runner,) and report.complete and code == 1
