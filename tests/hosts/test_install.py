import json
import os
import subprocess
import tomllib
from pathlib import Path

import pytest
from skills_ref import validate

from moot.cli import common, run
from moot.hosts import jsonc

PLACES = {
    "claude": (".claude/skills", ".claude.json", ".mcp.json"),
    "codex": (".agents/skills", ".codex/config.toml", ".codex/config.toml"),
    "gemini": (".agents/skills", ".gemini/settings.json", ".gemini/settings.json"),
    "cursor": (".agents/skills", ".cursor/mcp.json", ".cursor/mcp.json"),
}
JSON = """{
\t// Dark, "always"
\t"theme": "dark",
\t"mcpServers": {
\t\t"other": {"url": "https://example.com/a//b", "env": {"KEY": "s3cret"}} // mine
\t}
}
"""
TOML = """# Mine
model = "big"  # the best

[mcp_servers.other]
command = "other"
env = { KEY = "s3cret" }

# Trusted
[projects."/a"]
trust_level = "trusted"
"""


def files(root):
    return {p: p.read_bytes() for p in root.rglob("*") if p.is_file() and ".git" not in p.parts}


def servers(path):
    text = path.read_text("utf-8-sig")
    if path.suffix == ".toml":
        return tomllib.loads(text)["mcp_servers"]
    return jsonc.parse(text)["mcpServers"]


def settings(home, host, content):
    path = home / PLACES[host][1]
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content.encode())
    return path


@pytest.mark.parametrize("project", [False, True])
@pytest.mark.parametrize("host", PLACES)
def test_install_is_idempotent_and_undone_without_a_trace(
    isolated, make_repo, monkeypatch, capsys, host, project
):
    repo = make_repo({"src/a.py": ""})
    monkeypatch.chdir(repo / "src")
    root, command = (repo if project else isolated), ["install", host, *["--project"] * project]
    before = files(repo) | files(isolated)
    assert run([*command, "--yes"]) == 0
    written, shown = files(repo) | files(isolated), capsys.readouterr().out
    assert all(str(path) in shown for path in written.keys() - before.keys())
    assert [validate(skill) for skill in (root / PLACES[host][0]).iterdir()] == [[]] * 5
    entry = servers(root / PLACES[host][1 + project])["moot"]
    assert Path(entry["command"]).is_absolute() and entry["args"][-1] == "mcp"
    assert entry["env"] == {"MOOT_HOME": os.environ["MOOT_HOME"]}
    assert run(command) == 0
    assert "Nothing to change" in capsys.readouterr().out
    assert run([*command, "--undo", "--yes"]) == 0
    assert files(repo) | files(isolated) == before


def test_a_skills_command_works_with_an_empty_path(isolated):
    run(["install", "claude", "--yes"])
    text = (isolated / ".claude/skills/moot-pick/SKILL.md").read_text("utf-8")
    command = text.partition("`moot`, use `")[2].partition("`")[0]
    bare = os.environ | {"PATH": ""}
    assert subprocess.check_output(f"{command} --version", shell=True, env=bare).startswith(b"moot")


@pytest.mark.parametrize(
    ("host", "content"),
    [
        ("gemini", JSON),
        ("gemini", "\ufeff" + JSON.replace("\n", "\r\n")),
        ("claude", '{\n  "name": "é",\n  "big": 1.50e3\n}'),
        ("cursor", '{\n  "mcpServers": {\n    "a": {},\n  },\n}\n'),
        ("codex", TOML),
        ("codex", TOML.replace("\n", "\r\n")),
        ("codex", 'model = "big"\n'),
    ],
)
def test_other_settings_and_comments_stay_byte_for_byte(isolated, capsys, host, content):
    path = settings(isolated, host, content)
    path.chmod(0o600)
    mode = path.stat().st_mode
    assert run(["install", host, "--yes"]) == 0
    assert "moot" in servers(path) and path.stat().st_mode == mode
    rest = iter(path.read_bytes())
    assert all(byte in rest for byte in content.encode())
    assert run(["install", host, "--undo", "--yes"]) == 0
    assert path.read_bytes() == content.encode()
    assert "s3cret" not in capsys.readouterr().out


@pytest.mark.parametrize(
    "content",
    ['mcp_servers = { a = { command = "a" } }\n', 'mcp_servers.a.command = "a"\nmodel = "big"'],
)
def test_other_ways_of_writing_a_toml_table(isolated, content):
    path = settings(isolated, "codex", content)
    assert run(["install", "codex", "--yes"]) == 0
    assert servers(path).keys() == {"a", "moot"}
    assert run(["install", "codex", "--undo", "--yes"]) == 0
    assert tomllib.loads(path.read_text()) == tomllib.loads(content)


def test_undo_keeps_what_was_added_after_the_entry(isolated):
    path = settings(isolated, "codex", TOML)
    run(["install", "codex", "--yes"])
    later = "\n# Added later\n[tui]\nanimations = false\n"
    path.write_text(path.read_text() + later)
    run(["install", "codex", "--undo", "--yes"])
    assert path.read_text() == TOML + later


@pytest.mark.parametrize(
    ("host", "content"),
    [
        (
            "cursor",
            '{"mcpServers": {"moot": {"command": "/old/bin/moot", "args": ["mcp"], '
            '"env": {"K": "v"}}}}',
        ),
        (
            "codex",
            '[mcp_servers.moot]\ncommand = "/old/bin/moot"\nargs = ["mcp"]\n'
            '[mcp_servers.moot.env]\nK = "v"\n',
        ),
    ],
)
def test_a_moved_moot_is_updated_and_the_users_additions_stay(isolated, host, content):
    path = settings(isolated, host, content)
    assert run(["install", host, "--yes"]) == 0
    entry = servers(path)["moot"]
    assert Path(entry["command"]).exists() and entry["env"].keys() == {"K", "MOOT_HOME"}


@pytest.mark.parametrize(
    ("host", "content", "words"),
    [
        ("gemini", '{\n"a": 1\n"b": 2}', "line 3"),
        ("gemini", "[]", "no place"),
        ("gemini", '{"mcpServers": null}', "no place"),
        ("cursor", '{"mcpServers": {"moot": {"url": "x"}}}', "another server"),
        ("codex", "model = ", "not valid"),
    ],
)
def test_a_file_that_cannot_be_edited_stops_everything(isolated, capsys, host, content, words):
    path = settings(isolated, host, content)
    assert run(["install", host, "--yes"]) == 2
    assert words in capsys.readouterr().err
    assert files(isolated) == {path: content.encode()}


def test_an_edited_skill_is_neither_replaced_nor_removed(isolated, capsys):
    run(["install", "claude", "--yes"])
    skill = isolated / ".claude/skills/moot-pick/SKILL.md"
    edited = skill.read_bytes().replace(b"Ask once", b"Ask twice")
    skill.write_bytes(edited)
    run(["install", "claude", "--yes"])
    run(["install", "claude", "--undo", "--yes"])
    assert files(isolated) == {skill: edited}
    assert "left alone" in capsys.readouterr().err


def test_shared_skills_go_with_the_last_host_that_uses_them(isolated):
    run(["install", "codex", "--yes"])
    run(["install", "gemini", "--yes"])
    run(["install", "codex", "--undo", "--yes"])
    assert len(files(isolated / ".agents")) == 5
    run(["install", "gemini", "--undo", "--yes"])
    assert not files(isolated)


def test_an_older_versions_skill_is_replaced(isolated, monkeypatch):
    with monkeypatch.context() as older:
        older.setattr("moot.hosts.skillset.packaged", lambda: {"moot-pick": "Old.\n"})
        run(["install", "claude", "--yes"])
    run(["install", "claude", "--yes"])
    assert validate(isolated / ".claude/skills/moot-pick") == []


def test_nothing_is_written_without_consent(isolated, monkeypatch, capsys):
    assert run(["install", "codex", "--dry-run"]) == 0
    assert "[mcp_servers.moot]" in capsys.readouterr().out
    assert run(["install", "codex"]) == 2
    monkeypatch.setattr(common, "interactive", lambda: True)
    monkeypatch.setattr(common, "confirm", lambda _: False)
    assert run(["install", "codex"]) == 0
    assert not files(isolated)
    monkeypatch.setattr(common, "confirm", lambda _: True)
    assert run(["install", "codex"]) == 0
    assert len(files(isolated)) == 6


@pytest.mark.parametrize(
    ("host", "variable", "moved"),
    [
        ("claude", "CLAUDE_CONFIG_DIR", [".claude.json", "skills/moot-pick/SKILL.md"]),
        ("codex", "CODEX_HOME", ["config.toml"]),
        ("gemini", "GEMINI_CLI_HOME", [".gemini/settings.json", ".agents/skills/moot-pick"]),
    ],
)
def test_a_hosts_own_variable_moves_its_files(tmp_path, monkeypatch, host, variable, moved):
    monkeypatch.setenv(variable, str(tmp_path))
    run(["install", host, "--yes"])
    assert all((tmp_path / path).exists() for path in moved)


def test_a_linked_settings_file_stays_a_link(isolated, tmp_path):
    (real := tmp_path / "dotfile.json").write_text("{}\n")
    (isolated / ".claude.json").symlink_to(real)
    run(["install", "claude", "--yes"])
    assert "moot" in servers(real)
    run(["install", "claude", "--undo", "--yes"])
    assert json.loads((isolated / ".claude.json").read_text()) == {}


def test_a_projects_link_cannot_lead_outside_it(make_repo, tmp_path, monkeypatch):
    repo, outside = make_repo({}), tmp_path / "outside"
    outside.mkdir()
    (repo / ".cursor").symlink_to(outside)
    monkeypatch.chdir(repo)
    assert run(["install", "cursor", "--project", "--yes"]) == 2
    assert not files(outside)


def test_an_unknown_host_gets_a_hint(capsys):
    assert run(["install", "claud"]) == 2
    assert "Did you mean claude?" in capsys.readouterr().err


def test_the_allow_rule_is_for_the_relay_alone_and_only_on_request(isolated):
    settings = isolated / ".claude/settings.json"
    assert run(["install", "claude", "--yes"]) == 0
    assert not settings.exists()
    assert run(["install", "claude", "--allow", "--yes"]) == 0
    rules = json.loads(settings.read_text())["permissions"]["allow"]
    assert "Bash(moot relay *)" in rules
    assert all(rule.endswith(" relay *)") for rule in rules)
    assert run(["install", "claude", "--undo", "--yes"]) == 0
    assert not settings.exists()


@pytest.mark.parametrize("allowed", [{}, {"allow": []}, {"allow": ["Bash(ls)"]}])
def test_undo_leaves_the_same_rule_alone_where_it_allows_nothing(isolated, allowed):
    settings = isolated / ".claude/settings.json"
    assert run(["install", "claude", "--yes"]) == 0
    settings.write_text(
        text := json.dumps({"permissions": allowed | {"ask": ["Bash(moot relay *)"]}})
    )
    assert run(["install", "claude", "--undo", "--yes"]) == 0
    assert settings.read_text() == text


def test_another_makers_server_of_the_same_name_is_left_alone(isolated):
    theirs = '{"mcpServers": {"moot": {"command": "npx", "args": ["moot-chat"]}}}'
    (isolated / ".claude.json").write_text(theirs)
    assert run(["install", "claude", "--yes"]) == 2
    assert (isolated / ".claude.json").read_text() == theirs


def test_the_plugin_has_no_version_to_pin_its_users_to():
    for manifest in (Path(__file__).parents[2] / ".claude-plugin").glob("*.json"):
        assert '"version"' not in manifest.read_text()
