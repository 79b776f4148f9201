"""Which decisions in force bear on a file, for whoever is about to change it."""

import os
import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from moot.brief import Frozen
from moot.errors import InputError
from moot.records.check import Audit, Examined, place_of
from moot.records.checkout import Checkout
from moot.records.folder import project_root
from moot.records.stamp import Absent, Quoted, lines_before_stamp
from moot.records.vocabulary import CLOSED, Status
from moot.redact.search import under
from moot.repo.globs import matcher
from moot.repo.paths import normal_path
from moot.settings import load_settings
from moot.text import one_line, shortened


class Bearing(Frozen):
    """A record, and the `reasons` why it bears on the paths that were asked about."""

    path: str
    title: str
    status: Status
    reasons: tuple[str, ...]


def records_for(*paths: str | Path, repo: str | Path | None = None) -> list[Bearing]:
    """The records in force that rest on these files or folders, or name them.

    A path is taken from the current folder if that is in the repository. It need not exist yet.
    """
    root = project_root(repo)
    settings, wanted = load_settings(root), [_relative(root, path) for path in paths]
    audit = Audit(Checkout.of(root), settings.records, settings.exclude)
    for problem in audit.problems:
        if problem.code in ("records-folder", "no-git"):
            raise InputError(problem.message)
    files = [*wanted, *(path for path in audit.checkout.paths if _is_among(path, wanted))]
    rests = {one.path: list(_premises(one, wanted, files)) for one in audit.examined}
    found = {}
    for record in audit.files.read(list({*audit.files.paths, *rests}))[0]:
        text = audit.files.text(record.path)
        prose = "\n".join(text.split("\n")[: lines_before_stamp(text, record.path)])
        named = [f"names {path}" for path in wanted if _names(prose, path)]
        if (reasons := rests.get(record.path) or named) and record.status not in CLOSED:
            about = record.model_dump(include={"path", "title", "status"})
            found[record.path] = Bearing(**about, reasons=tuple(reasons))
    for problem in audit.problems:
        if problem.code == "unreadable-record":
            reason = f"may bear on it. {problem.message}"
            found[problem.path] = Bearing(
                path=problem.path, title="Unreadable", status="unknown", reasons=(reason,)
            )
    return list(found.values())


def _relative(root: Path, typed: str | Path) -> str:
    here = Path.cwd().resolve()
    name = re.sub(r":\d+(?:[-:]\d+)?$", "", str(typed).replace("\\", "/"))
    places = [Path(os.path.realpath(start / name)) for start in (here, root)]
    places = [place for place in places if place.is_relative_to(root)]
    if not places:
        raise InputError(f"{typed} is outside the repository, {root}. Give a path inside it.")
    return next(filter(os.path.lexists, places), places[0]).relative_to(root).as_posix()


def _is_among(path: str, wanted: Sequence[str]) -> bool:
    return any(one in (".", path) or path.startswith(f"{one}/") for one in wanted)


def _names(prose: str, path: str) -> bool:
    """A bare word, such as `src`, counts only as the start of a path."""
    end = r"(?![\w-]|\.\w)" if re.search(r"[./]", path) else r"/"
    return path != "." and bool(re.search(rf"(?<![\w.-]){re.escape(path)}{end}", prose))


def _premises(one: Examined, wanted: Sequence[str], files: Sequence[str]) -> Iterator[str]:
    spared = matcher(one.stamp.unsearched)
    for premise, found in one.findings:
        stale = " (stale now)" if found.state == "stale" else ""
        today = found.renewed if found.state == "holds" else premise
        if isinstance(today, Quoted) and _is_among(today.path, wanted):
            words = shortened(one_line(today.clause or today.quote), 200)
            yield f"rests on {place_of(today)}{stale}: {words}"
        elif isinstance(today, Absent) and found.state != "unchecked":
            scope = under(files, within) if (within := normal_path(today.within)) else files
            if not all(map(spared, scope)):
                yield f"rests on there being {place_of(today)}{stale}"
