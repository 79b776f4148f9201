"""The README's walks, and its example on a real model."""

import json
import re
import subprocess
from pathlib import Path

import pytest

import moot as library
from tests.support.command import MOOT, moot

EXAMPLES = Path(__file__).parents[1] / "examples"
README = (EXAMPLES.parent / "README.md").read_text()
COMPARED, APPLIED, DECIDED = re.findall(r"(?s)```text\n(.*?)```", README)
PATCHES = ("cache", "skip", "table")


@pytest.mark.model
def test_the_check_decides_the_example_against_the_leaning(small_model):
    patches = [f"--patch={EXAMPLES / name}.patch" for name in PATCHES]
    check = ["--check", "python3 -m unittest", "--sandbox", "none", "--leaning", "cache.patch"]
    asked = ["--repo", EXAMPLES / "tillbox", *patches, *check, "--model", small_model]
    result = moot("pick", *asked, "--json").json
    assert (Path(result["winner"]).name, result["basis"]) == ("table.patch", "measured")
    assert Path(result["leaning"]).name == "cache.patch"
    assert [(seat["seat"], seat["status"]) for seat in result["seats"]] == [("inspector", "done")]


@pytest.mark.slow
@pytest.mark.model
def test_a_whole_pick_on_the_embedded_model(small_model):
    asked = ["--brief", EXAMPLES / "idempotency.toml", "--repo", EXAMPLES / "tillbox"]
    command = [*MOOT, "pick", *asked, "--model", small_model, "--json"]
    result = json.loads(subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout)
    assert result["outcome"] in ("winner", "split", "order-dependent")
    assert result["models"] == ["HuggingFaceTB/SmolLM2-135M-Instruct"]
    assert {seat["status"] for seat in result["seats"]} == {"done"}
    assert "small-model" in {notice["code"] for notice in result["warnings"]}
    assert "deploy/gunicorn.conf.py" in {span["path"] for span in result["dossier"]}
    assert result["usage"]["cached_tokens"] > 0
    assert moot("verify", result["run"]).code == 0


def test_the_recorded_runs_verify_and_one_is_the_report_in_the_readme():
    assert [moot("verify", bundle).code for bundle in EXAMPLES.glob("*.moot.json")] == [0, 0]
    assert moot("show", EXAMPLES / "words.moot.json").out.startswith(DECIDED)


@pytest.mark.sandbox
def test_the_worktrees_walk_prints_what_the_readme_shows(tmp_path, monkeypatch):
    demo = tmp_path / "demo"
    subprocess.run(["sh", EXAMPLES / "worktrees.sh", demo], check=True)
    monkeypatch.chdir(demo / "tillbox")
    assert moot("compare", "--worktrees", "--check", "python3 -m unittest").out.startswith(COMPARED)
    assert moot("apply", "last").out == APPLIED.replace("/tmp/demo", str(demo))


def test_the_tests_name_the_table_and_catch_the_skip(monkeypatch):
    monkeypatch.chdir(EXAMPLES)
    patches, checks = [f"{name}.patch" for name in PATCHES], ["python3 -m unittest"]
    result = library.compare(repo="tillbox", patches=patches, checks=checks, sandbox="none", jobs=2)
    assert result.winner == "table.patch" and set(result.matrix.out) == {
        "cache.patch",
        "skip.patch",
    }
    assert result.matrix.reasons["skip.patch"].startswith("Drops")
    assert callable(library.compare)
