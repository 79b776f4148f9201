"""Which folder a run is about, and what of it no seat may see."""

from pathlib import Path
from typing import Any

from moot.brief import Brief
from moot.errors import InputError
from moot.files import home
from moot.protocols.debate_folders import earlier as earlier_debates
from moot.protocols.procedure import Procedure
from moot.repo.git import repository_root

_NEVER_EVIDENCE = ("*.moot.json",)
"""A bundle holds an earlier run's verdict and leaning."""


def root_for(repo: str | Path | None, known: Procedure[Any, Any]) -> Path | None:
    if repo is not None:
        if not Path(repo).is_dir():
            raise InputError(f"There is no folder {repo}. Give --repo the repository's path.")
        if all((Path(repo) / name).exists() for name in ("HEAD", "objects", "refs")):
            raise InputError(f"{repo} holds git's own files. Give --repo a checkout of it.")
        return Path(repo).resolve()
    root = repository_root(Path.cwd()).resolve()
    if (root / ".git").exists():
        return root
    # Nobody means to send their whole home folder to a model.
    too_wide = Path.home().resolve().is_relative_to(root)
    return root if known.needs_repository and not too_wide else None


def empty_folder() -> Path:
    home().mkdir(mode=0o700, parents=True, exist_ok=True)
    (home() / "empty").mkdir(exist_ok=True)
    return home() / "empty"


def relative(root: Path | None, path: Path | None) -> tuple[str, ...]:
    if root and path and path.resolve().is_relative_to(root):
        return (path.resolve().relative_to(root).as_posix(),)
    return ()


def pinned(file: str, root: Path | None) -> str:
    """A file may be named from the repository's root, from here, or in full."""
    name, colon, lines = file.rpartition(":")
    if not (colon and lines.replace("-", "").isdigit()):
        name, colon, lines = file, "", ""
    if root and (Path(name).is_absolute() or not (root / name).exists()) and Path(name).exists():
        for inner in relative(root, Path(name)):
            return inner + colon + lines
        raise InputError(f"{name} is outside the repository. Pass it with --exhibit.")
    return file


def moots_own(root: Path | None, known: Procedure[Any, Any], draft: Brief[Any]) -> list[str]:
    runs = [f"/{path}/" for path in relative(root, home())]
    papers = known.papers.hidden(draft) if known.papers else ()
    return [*_NEVER_EVIDENCE, *runs, *earlier_debates(draft), *papers]
