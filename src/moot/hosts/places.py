"""Where each host looks for skills and MCP servers."""

import os
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from moot.errors import InputError
from moot.text import did_you_mean, listing


@dataclass(frozen=True, kw_only=True)
class Host:
    """`skills` and `servers` are relative to the project or to the user's home folder.

    `extra` is what the host needs in an MCP entry beside the command.
    """

    title: str
    skills: str
    servers: str
    table: str = "mcpServers"
    extra: Mapping[str, Any] = field(default_factory=dict)
    check: str


# Three hosts share one folder of skills: Gemini CLI and Cursor would each read a second copy.
HOSTS = {
    "claude": Host(
        title="Claude Code",
        skills=".claude/skills",
        servers=".mcp.json",
        extra={"type": "stdio"},
        check="claude mcp list",
    ),
    "codex": Host(
        title="Codex",
        skills=".agents/skills",
        servers=".codex/config.toml",
        table="mcp_servers",
        # Its default of 10 s is short for a first start, when Python compiles everything.
        extra={"startup_timeout_sec": 60},
        check="codex mcp list",
    ),
    "gemini": Host(
        title="Gemini CLI",
        skills=".agents/skills",
        servers=".gemini/settings.json",
        check="gemini mcp list",
    ),
    "cursor": Host(
        title="Cursor",
        skills=".agents/skills",
        servers=".cursor/mcp.json",
        extra={"type": "stdio"},
        check="the MCP page of Cursor's settings",
    ),
}


def host_named(name: str) -> Host:
    if name not in HOSTS:
        hint = did_you_mean(name, HOSTS) or f" Choose {listing(HOSTS, 'or')}."
        raise InputError(f"There is no host {name!r}.{hint}")
    return HOSTS[name]


def places(name: str, project: Path | None) -> tuple[Path, Path]:
    """The folder of skills and the file of servers. A host's own variables move the user's."""
    host, home = host_named(name), Path.home()
    if project:
        return project / host.skills, project / host.servers
    if name == "claude":
        moved = _folder("CLAUDE_CONFIG_DIR")
        return (moved or home / ".claude") / "skills", (moved or home) / ".claude.json"
    if name == "codex":
        return home / host.skills, (_folder("CODEX_HOME") or home / ".codex") / "config.toml"
    if name == "gemini":
        home = _folder("GEMINI_CLI_HOME") or home
    return home / host.skills, home / host.servers


def _folder(variable: str) -> Path | None:
    value = os.environ.get(variable)
    return Path(value).expanduser().absolute() if value else None
