import json
import re
import shlex
from pathlib import Path

import pytest
import typer
from skills_ref import read_properties, validate

from moot.cli import run
from moot.cli.app import app_for
from moot.hosts.skillset import FOLDER, PORTABLE, packaged
from moot.protocols.registry import NAMES
from tests.support.command import moot
from tests.support.shop import FILES, RIGHT

ROOT = Path(__file__).parents[2]
PHRASES = {
    "pick": ["blind pick", "make the options fight", "second opinion", "branches"],
    "debate": ["argue both sides"],
    "council": ["decision council"],
    "consult": ["X or Y?"],
    "arbitrate": ["blind arbitration"],
}


@pytest.mark.parametrize("protocol", NAMES)
def test_each_protocol_has_a_short_valid_skill_that_says_when(protocol):
    folder = FOLDER / f"moot-{protocol}"
    assert validate(folder) == []
    description = read_properties(folder).description
    assert all(phrase in description for phrase in [*PHRASES[protocol], "Not for"])
    text = packaged()[folder.name]
    assert len(text.split()) < 820 and text.count(PORTABLE) == 1


def test_the_hosts_duties_are_the_same_in_every_skill():
    """A skill is installed alone, so each must carry them."""
    shared = re.compile(r"You are the host(.*)## Start.*(`--file PATH`.*)", re.S)
    assert len({shared.search(text).groups() for text in packaged().values()}) == 1


@pytest.mark.parametrize("protocol", NAMES)
def test_a_skills_example_reaches_the_relay(protocol, make_repo, monkeypatch, capsys):
    monkeypatch.chdir(make_repo({"app.py": "sessions = {}\nexport = 'csv'\n"}))
    example = packaged()[f"moot-{protocol}"].partition("```sh\n")[2].partition("```")[0]
    assert run(shlex.split(example.replace("\\\n", ""))[1:]) == 3
    assert "and do as it says." in capsys.readouterr().out


@pytest.mark.parametrize("protocol", NAMES)
def test_a_skill_names_only_real_commands_and_flags(protocol):
    text, commands = packaged()[f"moot-{protocol}"], typer.main.get_command(app_for()).commands
    named = [commands[name] for name in {protocol, *re.findall(r"[`\n]moot (\w+)", text)}]
    flags = {flag for command in named for option in command.params for flag in option.opts}
    assert set(re.findall(r"(?<![\w-])--[a-z][a-z-]+", text)) <= flags | {"--help"}


def test_branches_take_the_tests_first_and_then_the_seats(make_repo, git, monkeypatch):
    monkeypatch.chdir(root := make_repo(FILES))
    for name in "ab":
        git(root, "worktree", "add", "-qb", name, root.with_name(name))
        (root.with_name(name) / "price.py").write_text(f"{RIGHT}# {name}\n")
    _, compare, reopen = re.findall(r"```sh\nmoot (.*?)```", packaged()["moot-pick"], re.S)
    compare = shlex.split(compare.replace("TEST COMMAND", "python3 check.py"))
    left = moot(*compare, "--sandbox", "none", "--json").json
    assert left["outcome"] == "undecided"
    judged = moot(*shlex.split(reopen.replace("RUN", left["run"])), "--sandbox", "none")
    assert judged.code == 3 and "examiner-2` and do as it says." in judged.out


def test_the_plugin_points_at_the_packaged_skills():
    plugin = json.loads((ROOT / ".claude-plugin/plugin.json").read_text())
    assert sorted(path.name for path in (ROOT / plugin["skills"]).iterdir()) == list(packaged())
    assert "version" not in plugin, "a fixed version would keep users from every update"
