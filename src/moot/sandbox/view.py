"""All that a command sees of this machine, worked out in the same way for every sandbox."""

import os
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from moot.sandbox import dependencies, toolchains, variables
from moot.sandbox.copies import Layout
from moot.sandbox.types import Kind


@dataclass(frozen=True)
class View:
    """`readable` maps a path inside to the real one. `hidden` holds real paths within those.

    `aliases` are other checkouts' paths that lead to the copy. `sources` are the project's
    folders that Python must be told of, for the copy's code to be the one that runs.
    """

    readable: dict[Path, Path]
    hidden: list[Path]
    aliases: list[Path]
    programs: list[Path]
    sources: list[Path]
    active: list[Path]
    caches: dict[str, Path]


def survey(layout: Layout, kind: Kind, checkouts: Sequence[Path], unseen: Sequence[Path]) -> View:
    """`checkouts` has the folder that answers to the copy's top in each of the repository's."""
    top, root, is_mounted = layout.top, layout.top / layout.prefix, kind == "bubblewrap"
    outer = next((folder for folder in (top, *top.parents) if (folder / ".git").exists()), top)
    # A package of a monorepo has its dependencies further up.
    above = [p for up in top.parents if up.is_relative_to(outer) for p in dependencies.found_in(up)]
    own = dict(layout.installs)
    active = dependencies.active()
    # A program that a check names by its path is as one on the PATH.
    named = [path for path in layout.named if not _within(path, checkouts)]
    prefixes = toolchains.installations(named)

    tools = [*toolchains.in_home(layout.is_true), *toolchains.installed()]
    tools += [part for path in named for part in toolchains.program(path)]
    tools += [part for folder in (*above, *active, *prefixes) for part in _parts(folder)]
    for environment in (*own.values(), *above, *active, *prefixes):
        tools += [part for layer in dependencies.layers(environment) for part in _parts(layer)]
        python = environment / "bin" / "python"
        # A repository can hold a link of that name, to any program.
        if any(Path(os.path.realpath(python)).parent.parent.glob("lib*/p*/os.py")):
            tools += toolchains.program(python)
    if layout.is_true:
        tools += [*toolchains.named_in(variables.tool_paths()), *active]
        # A worktree's node_modules may be a link to one that is in no checkout.
        tools += own.values()
    system = toolchains.system()
    every = [path for path in dict.fromkeys(tools) if not _within(path, checkouts)]
    real = {path: path.resolve() for path in (*system, *every)}
    covered = [outer, *checkouts, Path.home().resolve()]
    every = [p for p in every if not any(_within(c, [real[p]]) for c in covered)]
    readable = {p: real[p] for p in _outermost([*system, *every], covered) if p.exists()}
    for name, folder in own.items() if not layout.in_place else ():
        seen_at = dependencies.seen_at(name, folder, kind)
        parts = [folder] if layout.is_true else _parts(folder)
        readable |= {seen_at / part.relative_to(folder): part.resolve() for part in parts}
    readable = {seen: path for seen, path in readable.items() if not _within(path, unseen)}

    folders = list(dict.fromkeys([*readable.values(), *(real[path] for path in every)]))
    libraries = [folder for folder in folders if folder.name == "lib"]
    libraries += [folder / "lib" for folder in own.values()]
    libraries += [lib for p in readable.values() if "pyenv" in p.name for lib in p.glob("*/*/lib")]
    # The name of a worktree's folder could tell a seat whose work it is.
    aliases = [c for c in checkouts if layout.is_true or any(_within(p, [c]) for p in own.values())]
    aliases = [alias for alias in aliases if not _within(alias, [top])]
    led = [top, *aliases] if is_mounted else []
    sources, duplicates = dependencies.own_installs(libraries, checkouts, led)
    hidden = [*covered, *unseen, *toolchains.private()]
    if not layout.is_true:
        hidden += [*duplicates, *(p for folder in folders for p in dependencies.private(folder))]

    # A check has the environment that the user chose. A seat has the project's, if there is one.
    chosen = active[:1] if layout.is_true and os.environ.get("VIRTUAL_ENV") else []
    near = [p for p in (*(top / name for name in own), *above) if root.is_relative_to(p.parent)]
    first = [*chosen, *sorted(near, key=lambda path: -len(path.parts)), *active]
    programs = [p / (".bin" if p.name == dependencies.MODULES else "bin") for p in first]
    programs += [*toolchains.search_path(), toolchains.own_python().parent]
    programs += [Path("/usr/bin"), Path("/bin")]
    return View(
        readable | dict(layout.shown),
        [path.resolve() for path in hidden if os.access(path, os.F_OK)],
        aliases,
        list(dict.fromkeys(programs)),
        [top / source for source in sources],
        [path for path in active if not _within(path, [outer, *checkouts])],
        toolchains.caches(layout.is_true),
    )


def _parts(folder: Path) -> list[Path]:
    is_whole = folder.name in (dependencies.MODULES, dependencies.VENDOR)
    return [folder] if is_whole else toolchains.parts(folder)


def _within(path: Path, folders: Iterable[Path]) -> bool:
    return any(f"{path}/".startswith(f"{folder}/".replace("//", "/")) for folder in folders)


def _outermost(paths: list[Path], covered: list[Path]) -> list[Path]:
    """Without those that another already shows, unless a covered folder lies between the two."""
    kept: list[Path] = []
    for path in sorted(set(paths)):
        around = [folder for folder in covered if _within(path, [folder])]
        if not _within(path, (k for k in kept if all(_within(k, [a]) for a in around))):
            kept.append(path)
    return kept
