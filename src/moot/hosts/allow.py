"""The rule by which Claude Code runs the relay's commands without asking.

It covers `moot relay` alone, which runs no code, calls no model and starts no run.
"""

from pathlib import Path

from moot import own_command
from moot.errors import InputError
from moot.hosts import jsonc
from moot.hosts.places import places
from moot.text import one_line

HOST = "claude"
_KEYS = ("permissions", "allow")


def rules() -> list[str]:
    """moot prints its bare name where the PATH has it, and otherwise its whole path."""
    return [f"Bash({start} relay *)" for start in ("moot", own_command.absolute())]


def file_of(project: Path | None) -> Path:
    return places(HOST, project)[0].with_name("settings.local.json" if project else "settings.json")


def edited(text: str | None, path: Path, *, undo: bool) -> str | None:
    """None if nothing is left in the file."""
    if undo and not any(rule in (text or "") for rule in rules()):
        return text
    try:
        old = jsonc.parse(text or "").get(_KEYS[0], {}).get(_KEYS[1], [])
    except (ValueError, RecursionError, AttributeError) as error:
        raise InputError(f"{path} is not valid: {one_line(str(error))}. Mend it first.") from None
    if not isinstance(old, list):
        raise InputError(f"In {path}, permissions.allow is not a list. Mend it first.")
    kept = [rule for rule in old if rule not in rules()]
    if not undo:
        is_there = len(old) - len(kept) == len(rules())
        return text if is_there else jsonc.put(text or "", _KEYS, kept + rules())
    if kept == old:
        return text
    rest = jsonc.put(text or "", _KEYS, kept) if kept else jsonc.drop(text or "", _KEYS)
    return None if rest.strip() == "{}" and not path.is_symlink() else rest
