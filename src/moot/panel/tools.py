"""The three read-only tools of a seat. Their output is bounded, and not yet fenced."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any

from moot.backends.types import Tool
from moot.evidence.checks.absence import not_searched
from moot.redact.search import clipped
from moot.redact.types import Source
from moot.repo.paths import leaves_root, normal_path
from moot.text import did_you_mean, listing, plural

MAX_LINES = 200
"""Of a file that is read with no last line given."""
MAX_CHARACTERS, MAX_RANGE_CHARACTERS = 10_000, 27_000
MAX_LINE = 1_000
MAX_ENTRIES = 150


def _tool(name: str, description: str, required: list[str], **fields: tuple[str, str]) -> Tool:
    properties = {key: {"type": kind, "description": text} for key, (kind, text) in fields.items()}
    schema = {"type": "object", "properties": properties, "required": required}
    return Tool(name=name, description=description, parameters=schema)


TOOLS: tuple[Tool, ...] = (
    _tool(
        "read",
        f"Read a file or an exhibit with line numbers: the range given, or else {MAX_LINES} lines.",
        ["path"],
        path=("string", "Relative to the repository"),
        start=("integer", "First line, from 1"),
        end=("integer", "Last line"),
    ),
    _tool(
        "grep",
        "Find the lines that match a regular expression. Start it with (?i) to ignore case.",
        ["pattern"],
        pattern=("string", "A regular expression for one line"),
        within=("string", "A file, folder or glob such as src/**/*.py; omit for all files"),
    ),
    _tool(
        "list",
        "List the files and folders in a folder.",
        [],
        path=("string", "A folder; omit for the top of the repository"),
    ),
)


class _BadCall(Exception):
    """What to tell the model."""


def run_tool(source: Source, name: str, arguments: Mapping[str, Any]) -> str:
    """The tool's output, or what was wrong with the call."""
    try:
        given = _understood(name, arguments)
        if name == "read":
            return _read(source, **given)
        return _grep(source, **given) if name == "grep" else _list(source, **given)
    except _BadCall as problem:
        return clipped(str(problem), most=MAX_LINE).encode(errors="replace").decode()


def _understood(name: str, arguments: Mapping[str, Any]) -> dict[str, Any]:
    tools = {tool.name: tool.parameters for tool in TOOLS}
    if name not in tools:
        raise _BadCall(f"There is no tool {name}. The tools are {listing(tools)}.")
    fields = tools[name]["properties"]
    given = {key: value for key, value in arguments.items() if value not in (None, "")}
    if unknown := sorted(given.keys() - fields.keys()):
        raise _BadCall(f"{name} has no argument {unknown[0]}. It takes {listing(fields)}.")
    if missing := [key for key in tools[name]["required"] if key not in given]:
        raise _BadCall(f"{name} needs the argument {missing[0]}.")
    for key, value in given.items():
        if fields[key]["type"] == "integer":
            given[key] = _line_number(key, value)
        elif not isinstance(value, str):
            raise _BadCall(f"{key} must be a string.")
        elif key != "pattern" and leaves_root(value):
            raise _BadCall(f"{key} must be relative to the repository, and hold no '..'.")
    return given


def _line_number(key: str, value: Any) -> int:
    try:
        return int(value)
    except (TypeError, ValueError, OverflowError):
        raise _BadCall(f"{key} must be a line number, such as 40.") from None


def _read(source: Source, path: str, start: int = 1, end: int = -1) -> str:
    path = normal_path(path)
    text = source.text(path)
    if text is None:
        raise _BadCall(_not_found(source.paths(), path))
    if not text:
        return f"{path} is empty."
    lines = text.removesuffix("\n").split("\n")
    ranged = end > 0
    start, end = max(start, 1), min(end, len(lines)) if end > 0 else len(lines)
    if start > end:
        raise _BadCall(f"{path} has {plural(len(lines), 'line')}. Give a start and a later end.")
    numbers = range(start, (end if ranged else min(end, start + MAX_LINES - 1)) + 1)
    rows = [f"{n}| {clipped(lines[n - 1], most=MAX_LINE)}" for n in numbers]
    rows = _bounded(rows, MAX_RANGE_CHARACTERS if ranged else MAX_CHARACTERS)
    last = start + len(rows) - 1
    if any(len(line) > MAX_LINE for line in lines[start - 1 : last]):
        rows.append("Long lines are cut at …; grep shows the part around a match.")
    if last < end:
        rows.append(f"There is more: read again with start={last + 1}.")
    return "\n".join([f"{path}, lines {start}-{last} of {len(lines)}", *rows])


def _not_found(paths: Sequence[str], path: str) -> str:
    if not path or any(known.startswith(f"{path}/") for known in paths):
        return f"{path or 'That'} is a folder. Use list."
    folder, _, name = path.rpartition("/")
    namesakes = [known for known in paths if known.rpartition("/")[2] == name]
    beside = [known for known in paths if known.rpartition("/")[0] == folder][:MAX_ENTRIES]
    hint = f" Did you mean {namesakes[0]}?" if namesakes else did_you_mean(path, beside)
    return f"There is no {path}, or it is hidden.{hint or ' Use list or grep to find a file.'}"


def _grep(source: Source, pattern: str, within: str = "") -> str:
    found = source.search(pattern, within)
    if found.error:
        raise _BadCall(f"No result, because {found.error}.")
    if not found.files:
        raise _BadCall(f"No file is under {within or 'the repository'}. Use list to see the files.")
    if not found.hits:
        return f"No match in {plural(found.files, 'file')}.{not_searched(found)}"
    rows = _bounded([f"{hit.path}:{hit.line}| {hit.text}" for hit in found.hits])
    if found.more or len(rows) < len(found.hits):
        rows.append("There are more matches: narrow the pattern, or give within.")
    return "\n".join(rows) + not_searched(found)


def _list(source: Source, path: str = "") -> str:
    folder = normal_path(path)
    prefix = f"{folder}/" if folder else ""
    paths = source.paths()
    below = (known.removeprefix(prefix) for known in paths if known.startswith(prefix))
    entries = Counter("".join(rest.partition("/")[:2]) for rest in below)
    if not entries:
        if folder in paths:
            raise _BadCall(f"{folder} is a file. Use read.")
        raise _BadCall(_not_found(paths, folder) if folder else "There are no files.")
    names = sorted(entries, key=lambda name: (not name.endswith("/"), name))[:MAX_ENTRIES]
    rows = _bounded(
        [prefix + n + (f" ({plural(entries[n], 'file')})" if n[-1] == "/" else "") for n in names]
    )
    if left := len(entries) - len(rows):
        rows.append(f"There are {left:,} more: use grep, with a glob as within.")
    return "\n".join(rows)


def _bounded(rows: list[str], most: int = MAX_CHARACTERS) -> list[str]:
    total = 0
    for count, row in enumerate(rows):
        total += len(row) + 1
        if total > most:
            return rows[: max(count, 1)]
    return rows
