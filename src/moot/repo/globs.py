"""Patterns for paths, read as in a .gitignore file, and matched without backtracking."""

import posixpath
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

from moot.patterns import lazy

MAX_GLOB = 1_000
MAX_SPELLINGS = 1_000

LAYER = "#"
"""Stands between the globs of two sources: a `!` undoes only what its own source said.

`#pkg/api/` also says that the next source's globs were written for the folder that holds `pkg`.
"""

_PIECE = lazy(r"\\(.)|\[([!^]?)(\]?(?:\[:\w+:\]|[^\]])*+)(?<!\[)\]|(.)", re.DOTALL)
_BRACES = lazy(r"(?<!\\)\{([^{}]*,[^{}]*)\}")
_CLASSES = {"alpha": "a-zA-Z", "digit": "0-9", "alnum": "a-zA-Z0-9", "upper": "A-Z"}
_CLASSES |= {"lower": "a-z", "xdigit": "0-9a-fA-F", "space": r"\s", "blank": r" \t"}


class Rule(NamedTuple):
    """`pattern` matches a whole path. A folder's path ends with a slash."""

    pattern: re.Pattern[str]
    negated: bool


def rule(line: str) -> Rule | None:
    """One line of a .gitignore file. None for a comment, and ValueError if it is not valid."""
    if len(line) > MAX_GLOB:
        raise ValueError(f"{line[:40]}… is over the limit of {MAX_GLOB:,} characters")
    glob = (line if line.endswith("\\ ") else line.rstrip()).removeprefix("!")
    if line.startswith("#") or not glob.strip("/"):
        return None
    names = [name for name in glob.split("/") if name]
    if "/" not in glob.rstrip("/"):
        names.insert(0, "**")
    if names[-1] == "**":
        names.append("*")
    # The earliest match between two wildcards is as good as any, so it is never taken back.
    runs = [""]
    for name in names:
        runs[-1:] = [runs[-1], ""] if name == "**" else [f"{runs[-1]}{_name(name)}/"]
    skip, end = "(?:[^/]*+/)*?", r"\Z" if glob.endswith("/") else r"?\Z"
    middle = "".join(f"(?>{skip}{run})" for run in runs[1:-1])
    last = skip + runs[-1] if len(runs) > 1 else ""
    try:
        return Rule(re.compile(runs[0] + middle + last + end), line.startswith("!"))
    except re.error as error:
        raise ValueError(f"{line} has a range that runs backwards") from error


def _name(glob: str) -> str:
    runs = [""]
    for escaped, negated, members, plain in _PIECE.findall(glob):
        if plain == "*":
            runs += [""] if runs[-1] or len(runs) == 1 else []
        elif members:
            members = re.sub(r"\[:(\w+):\]|\\?([^\w-])|--+", _member, members)
            runs[-1] += f"(?!/)[{'^' if negated else ''}{members}]"
        else:
            runs[-1] += "[^/]" if plain == "?" else re.escape(escaped or plain)
    middle = "".join(f"(?>[^/]*?{run})" for run in runs[1:-1])
    return "(?=[^/])" + runs[0] + middle + (f"[^/]*{runs[-1]}" if len(runs) > 1 else "")


def _member(found: re.Match[str]) -> str:
    return _CLASSES.get(found[1], "") if found[1] else re.escape(found[2] or "-")


def rooted(globs: Iterable[str], root: Path | None) -> tuple[str, ...]:
    """With each path on this machine that leads into `root` written from there."""

    def inner(glob: str) -> str:
        sign, path = ("!", glob[1:]) if glob.startswith("!") else ("", glob)
        if root and (path.startswith(("~/", "../")) or Path(path).is_absolute()):
            full = (Path.home() / path[2:] if path[0] == "~" else Path(path)).resolve()
            if root in full.parents:
                return f"{sign}/{full.relative_to(root).as_posix()}"
        return glob

    def listed(glob: str) -> list[str]:
        return parts if (parts := _commas(glob)) != [*map(inner, parts)] else [glob]

    return tuple(inner(part) for glob in globs for part in listed(glob))


def matcher(globs: Iterable[str]) -> Callable[[str], bool]:
    """Whether a relative path is under any of the globs. A folder's name covers its files."""
    sources: list[tuple[str, list[str]]] = [("", [])]
    for glob in globs:
        if glob == LAYER or (glob.startswith(LAYER) and glob.endswith("/")):
            sources.append((glob[1:], []))
        else:
            sources[-1][1].append(glob)
    layers = [_seen_from(folder, _layer(own)) for folder, own in sources if own]
    return layers[0] if len(layers) == 1 else lambda path: any(layer(path) for layer in layers)


def _seen_from(folder: str, under: Callable[[str], bool]) -> Callable[[str], bool]:
    def is_under(path: str) -> bool:
        return under(posixpath.normpath(folder + path) + "/" * path.endswith("/"))

    return is_under if folder else under


def unmatched(globs: Iterable[str], paths: Sequence[str]) -> list[str]:
    """The globs, and the items of a list with commas, that cover none of the paths."""

    def covers(glob: str) -> bool:
        return any(map(matcher([glob]), paths))

    missed: list[str] = []
    for glob in globs:
        if glob.strip() and not glob.startswith(("!", LAYER)):
            whole = "," in glob and covers(glob.replace(",", r"\,"))
            missed += [] if whole else [part for part in _commas(glob) if not covers(part)]
    return missed


def _layer(globs: Sequence[str]) -> Callable[[str], bool]:
    rules = [found for glob in globs for line in _spellings(glob) if (found := rule(line))]

    def deciding(path: str) -> int:
        """The last rule that matches the path. Of a folder's rules, only one that covers counts."""
        above = folder(path.rstrip("/").rpartition("/")[0])
        own = (at for at in range(len(rules) - 1, above, -1) if rules[at].pattern.match(path))
        return next(own, above)

    @cache
    def folder(path: str) -> int:
        at = -1
        for end in (found.end() for found in re.finditer("/", f"{path}/" if path else "")):
            for later in range(at + 1, len(rules)):
                at = later if rules[later].pattern.match(f"{path}/", 0, end) else at
            at = -1 if at >= 0 and rules[at].negated else at
        return at

    return lambda path: bool(rules) and (at := deciding(path)) >= 0 and not rules[at].negated


def _commas(glob: str) -> list[str]:
    """`a, b{c,d}` is two globs."""
    if len(glob) > MAX_GLOB or not re.search(r"(?<!\\),", glob):
        return [glob]
    parts = re.findall(r"(?:\{(?:[^{}]|\{[^{}]*\})*+\}|\[[^\]]*+\]|[^,])+", glob)
    return [part.strip() for part in parts if part.strip()]


def _spellings(glob: str) -> Iterator[str]:
    """As written, and as a list, with braces, with Windows' slashes or with `[id]` as a name."""
    sign, rest = ("!", glob[1:]) if glob.startswith("!") else ("", glob)
    pending, count = [*dict.fromkeys([rest, *_commas(rest)])], 0
    while pending:
        one = pending.pop()
        if (count := count + 1) > MAX_SPELLINGS:
            raise ValueError(f"the braces of {glob[:40]} give over {MAX_SPELLINGS:,} patterns")
        slashed = one if one.startswith("/") else re.sub(r"(?<=[\w.*])\\(?=[\w*.]|$)", "/", one)
        for form in dict.fromkeys([one, slashed, re.sub(r"(?<!\\)\[", r"\\[", one)]):
            form = form.removeprefix("./")
            yield sign + (f"\\{form}" if form.startswith("!") else form)
        if found := _BRACES.search(one):
            before, after = one[: found.start()], one[found.end() :]
            pending += [before + choice.strip() + after for choice in found[1].split(",")]
