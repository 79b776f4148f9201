"""A project's installed dependencies, and what in them is not a dependency."""

import json
import os
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from urllib.parse import unquote, urlsplit

from moot.sandbox.copies import Places
from moot.sandbox.mirror import Entry
from moot.sandbox.types import Kind

INSTALLS = Path("/.moot/installed")
MODULES, VENDOR = "node_modules", "vendor"
_PACKAGE_MANAGERS = (".bin", ".pnpm", ".bun", ".deno", ".store", ".prisma")
_ENVIRONMENT_SIGNS = ("pyvenv.cfg", "conda-meta")
_VENDOR_SIGNS = ("modules.txt", "composer/installed.json", "bundle")
_MENTION = re.compile(r"""(?:^|['"])(/[^'"\n]*)(?:$|['"])""", re.M)
_LAYER = re.compile(r"""(?:^|['"])(/[^'"\n]*)/lib/python[\w.]+/site-packages""", re.M)


def is_install(path: Path) -> bool:
    """Whether a package manager filled this folder. A link counts only if it leads to one."""
    if path.name == MODULES == Path(os.path.realpath(path)).name:
        # A test runner leaves its cache in a node_modules of its own making.
        return not all(map(_is_cache, path.glob("*")))
    signs = _VENDOR_SIGNS if path.name == VENDOR else _ENVIRONMENT_SIGNS
    return any(os.access(path / sign, os.R_OK) for sign in signs)


def active() -> list[Path]:
    return [Path(v) for name in ("VIRTUAL_ENV", "CONDA_PREFIX") if (v := os.environ.get(name))]


def found_in(folder: Path) -> list[Path]:
    return sorted(filter(is_install, folder.glob("*")))


def seen_at(name: str, real: Path, kind: Kind) -> Path:
    """Where a command finds a dependency folder that its copy links to."""
    return INSTALLS / name if kind == "bubblewrap" else real


def links(installs: Places, kind: Kind) -> dict[str, Entry]:
    """What stands for each dependency folder in a copy that has it read-only.

    node_modules becomes a folder of links, since test runners write there. Its own relative links
    are repeated, so that a workspace's packages are the copy's.
    """
    found = {}
    for name, real in installs:
        place = seen_at(name, real, kind)
        if real.name != MODULES:
            found[name] = Entry.link(place)
            continue
        pending = [path for path in real.iterdir() if not _is_cache(path)]
        while pending:
            path = pending.pop()
            within = path.relative_to(real)
            if path.is_symlink():
                target = Path(os.path.normpath(path.parent / path.readlink()))
                found[f"{name}/{within}"] = Entry.link(os.path.relpath(target, path.parent))
            elif path.parent == real and path.name.startswith(("@", ".bin")) and path.is_dir():
                pending += path.iterdir()
            else:
                found[f"{name}/{within}"] = Entry.link(place / within)
    return found


def _is_cache(path: Path) -> bool:
    return path.name.startswith(".") and path.name not in _PACKAGE_MANAGERS


def private(folder: Path) -> list[Path]:
    """Caches hold the project's real source, and people keep keys in activation scripts."""
    if folder.name == MODULES:
        return list(filter(_is_cache, folder.glob(".*")))
    scripts = ("activate", "activate.*", "Activate.ps1", "p*activate")
    return [path for name in scripts for path in folder.glob(name)] if folder.name == "bin" else []


def layers(environment: Path) -> Iterator[Path]:
    """Other environments whose packages this one takes in, as `uv run --with` does."""
    for file in environment.glob("lib/python*/site-packages/*.pth"):
        with suppress(OSError, ValueError):
            yield from map(Path, _LAYER.findall(file.read_text()))


def own_installs(
    libraries: Iterable[Path], checkouts: Sequence[Path], led: Sequence[Path]
) -> tuple[list[Path], list[Path]]:
    """How the project itself is installed in these `lib` folders, from any of its checkouts.

    Returns the project's folders that Python must search for the copy's code to be the one that
    runs, and the installed duplicates of its real source. An editable install needs no help if it
    is from a checkout whose path is `led` to the copy.
    """
    editable: list[Path] = []
    copied: list[Path] = []
    duplicates: list[Path] = []
    for site in (site for lib in set(libraries) for site in lib.glob("python*/*-packages")):
        for entry in site.iterdir() if os.access(site, os.R_OK) else ():
            with suppress(OSError, ValueError, KeyError):
                if entry.suffix == ".pth":
                    editable += map(Path, _MENTION.findall(entry.read_text()))
                elif entry.suffix == ".py" and "editable" in entry.name:
                    editable += [Path(path).parent for path in _MENTION.findall(entry.read_text())]
                elif entry.suffix == ".dist-info" and holder(at := _copied_from(entry), checkouts):
                    copied.append(at / "src" if (at / "src").is_dir() else at)
                    duplicates += _packages(entry)
    needed = [*copied, *(path for path in editable if holder(path, checkouts) not in led)]
    sources = {path.relative_to(top) for path in needed if (top := holder(path, checkouts))}
    return sorted(sources), duplicates


def holder(path: Path, checkouts: Iterable[Path]) -> Path | None:
    """The innermost, since a worktree may lie within another."""
    return max(filter(path.is_relative_to, checkouts), default=None)


def _copied_from(info: Path) -> Path:
    """The folder that a package was installed from, unless that was editable."""
    origin = json.loads((info / "direct_url.json").read_bytes())
    is_editable = origin["dir_info"].get("editable")
    return Path() if is_editable else Path(unquote(urlsplit(origin["url"]).path)).resolve()


def _packages(info: Path) -> list[Path]:
    names = [line.split(",")[0] for line in (info / "RECORD").read_text().splitlines()]
    code = [info.parent / name for name in names if ".dist-info/" not in name and ".." not in name]
    packages = {path.parent for path in code if path.name == "__init__.py"}
    return [path for path in (*packages, *code) if packages.isdisjoint(path.parents)]
