"""Finds a repository's decision records, on disk or in a snapshot."""

import os
import posixpath
import re
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cache, cached_property
from pathlib import Path, PurePosixPath

from moot.brief import Notice
from moot.errors import InputError
from moot.patterns import lazy
from moot.records import names
from moot.records.checkout import Checkout, inside
from moot.records.reader import Record, parse_record
from moot.records.stamp import Stamp, read_stamp
from moot.records.vocabulary import CLOSED
from moot.repo import git
from moot.repo.paths import leaves_root
from moot.text import did_you_mean, listing

DEFAULT_FOLDER = "docs/adr"
SEARCH_DEPTH = 5

_FOLDER = lazy(
    r"(?:[._]|\d+[-_. ]+)?(?:adrs?|(?:(?:architect\w+|design|tech\w*)[-_ ]?)?decisions?"
    r"(?:[-_ ]?(?:records?|logs?))?)",
    re.I,
)
_PARENT = lazy(r"docs?|documentation|architecture|design|dev\w*|source|src|\.github", re.I)
_FOREIGN = lazy(
    r"_*(?:tests?|testdata|fixtures|examples?|samples|templates?|vendor|third.party)_*"
    r"|[\w-]*[-_]tests?|node_modules|venv|\.(?!github$|docs?$).*",
    re.I,
)
_UNREAD = (".adoc", ".asciidoc", ".asc", ".org", ".txt", ".html", ".docx", ".pdf")
_TOOLS = {".adr-dir": "adr-tools", ".log4brains.yml": "log4brains"}
_LOG4BRAINS = lazy(r"""^[ \t]*adrFolder:[ \t]*["']?([^"'#\n]+)""", re.MULTILINE)


@dataclass(frozen=True)
class RecordFiles:
    """`files` are all in the records' folders, and `folder` is where a new record goes.

    `tool` is the program whose settings named it. `elsewhere` are files in other folders of
    records, which the `records` setting leaves out. `text` raises InputError.
    """

    text: Callable[[str], str]
    folder: str
    tool: str
    files: tuple[str, ...]
    elsewhere: tuple[str, ...]
    notices: tuple[Notice, ...]

    @cached_property
    def paths(self) -> list[str]:
        return list(filter(names.is_record, self.files))

    @cached_property
    def unread(self) -> list[str]:
        """Records in a format that moot does not read."""
        others = (path for path in self.files if path.lower().endswith(_UNREAD))
        return [path for path in others if names.named(path) and not names.is_template(path)]

    @property
    def everywhere(self) -> list[str]:
        return [*self.paths, *filter(names.is_record, self.elsewhere)]

    def readable(self, paths: Iterable[str]) -> Iterator[tuple[str, str]]:
        for path in paths:
            with suppress(InputError):
                yield path, self.text(path)

    def read(self, paths: Sequence[str] | None = None) -> tuple[list[Record], list[Notice]]:
        """Oldest first. A page with no number, date, status or outcome is not a record."""
        records, notices = [], list(self.notices)
        for path in self.paths if paths is None else paths:
            try:
                record = parse_record(self.text(path), path)
            except InputError as error:
                message = f"Skipped {path}. {error.message}"
                notices.append(Notice(code="unreadable-record", message=message))
                continue
            if names.named(path) or record.outcome or record.status_line:
                records.append(record)
        if self.unread:
            message = f"Only Markdown and reStructuredText are read, not {listing(self.unread)}."
            notices.append(Notice(code="unreadable-record", message=message))
        replaced = self.replaced_by(records)
        today = (
            r.model_copy(update={"status": "superseded"})
            if r.path in replaced and r.status not in CLOSED
            else r
            for r in records
        )
        return sorted(today, key=_age), notices

    def replaced_by(self, records: Sequence[Record]) -> set[str]:
        """The records that these say they supersede, which may not say so themselves."""
        known: dict[str, list[str]] = {}
        for path in self.paths:
            by_number = posixpath.join(posixpath.dirname(path), str(names.number_of(path)))
            for key in {path, by_number}:
                known.setdefault(key, []).append(path)
        found = set()
        for record in records:
            for target in () if record.status in ("proposed", "rejected") else record.supersedes:
                key = posixpath.normpath(posixpath.join(posixpath.dirname(record.path), target))
                if len(meant := known.get(key, [])) == 1 and meant != [record.path]:
                    found.add(meant[0])
        return found

    def stamped(self) -> list[tuple[Record, Stamp]]:
        """The records that moot wrote: those in force first, and then the newest first."""
        found = []
        for record in reversed(self.read()[0]):
            with suppress(InputError):
                if stamp := read_stamp(self.text(record.path), record.path):
                    found.append((record, stamp))
        return sorted(found, key=lambda pair: pair[0].status in CLOSED)


def _age(record: Record) -> tuple[int, str, str]:
    name = names.named(record.path)
    date = (name and name["date"]) or record.date
    return -1 if record.number is None else record.number, date.replace("-", ""), record.path


def debate_folders(paths: Collection[str]) -> tuple[str, ...]:
    """Their root is a setting, so they are known by what they hold. Each ends in a slash."""
    folders = [path.removesuffix("debate.md") for path in paths if path.endswith("/debate.md")]
    present = set(paths) if folders else ()
    return tuple(folder for folder in folders if f"{folder}brief.md" in present)


def locate(paths: Sequence[str], text: Callable[[str], str], setting: str | None) -> RecordFiles:
    """`paths` are a repository's files."""
    if setting and leaves_root(setting.strip().replace("\\", "/")):
        raise InputError(
            f"The records folder {setting} is not inside the repository. "
            "Set `records` to a relative path."
        )
    tools, notices = _configured(paths, text)
    packages = [folder for folder, (_, home) in tools.items() if home]
    chosen = [_folder("", setting)] if setting else [f for f in tools if f not in packages]
    debates, usual = debate_folders(paths), [*_usual_folders(paths), *packages]
    folders = (chosen if setting else [*chosen, *packages]) if chosen else usual
    folder = (folders or [DEFAULT_FOLDER])[0]

    def held(folders: Sequence[str]) -> list[str]:
        prefixes, top = tuple(f"{folder}/" for folder in folders), "" in folders
        found = (p for p in paths if p.startswith(prefixes) or (top and "/" not in p))
        return sorted(
            path
            for path in found
            if not path.startswith(debates) and not posixpath.basename(path).startswith(".")
        )

    files = held(folders)
    return RecordFiles(
        text=text,
        folder=folder,
        tool=tools[folder][0] if folder in tools and not setting else "",
        files=tuple(files),
        elsewhere=tuple(sorted(set(held(usual)) - set(files))) if chosen else (),
        notices=tuple(notices),
    )


def _folder(home: str, typed: str) -> str:
    return posixpath.normpath(f"/{home}/{typed.strip()}".replace("\\", "/")).strip("/")


def _configured(
    paths: Sequence[str], text: Callable[[str], str]
) -> tuple[dict[str, tuple[str, str]], list[Notice]]:
    """Each folder that a tool's settings name, with the tool and where those settings lie."""
    tools: dict[str, tuple[str, str]] = {}
    notices: list[Notice] = []
    for path in (path for path in paths if path.endswith((*_TOOLS,)) and not is_foreign(path)):
        home, name = posixpath.split(path)
        if not (tool := _TOOLS.get(name)):
            continue
        try:
            said = text(path).strip()
            for typed in (
                said.splitlines()[:1] if tool == "adr-tools" else _LOG4BRAINS.findall(said)
            ):
                if leaves_root(posixpath.normpath(posixpath.join(home, typed.replace("\\", "/")))):
                    raise InputError(f"{path} names a folder outside the repository. Correct it.")
                tools.setdefault(_folder(home, typed), (tool, home))
        except InputError as error:
            notices.append(Notice(code="records-folder", message=error.message))
    return tools, notices


def _usual_folders(paths: Sequence[str]) -> list[str]:
    """The repository's own come before those of its packages, and then the fullest."""
    held: dict[str, list[str]] = {}
    homes: dict[str, str | None] = {}
    debates = debate_folders(paths)
    for path in paths:
        parent = path.rpartition("/")[0]
        if parent not in homes:
            homes[parent] = _home(parent)
        home = "" if not parent and re.match(r"(?i)adr[-_]?\d", path) else homes[parent]
        if home is not None and not path.startswith(debates):
            held.setdefault(home, []).append(path)
    ranks = {}
    for folder, files in held.items():
        *above, name = folder.split("/")
        records = [p for p in files if names.is_record(p) or p.lower().endswith(_UNREAD)]
        own = all(map(_PARENT.fullmatch, above))
        # A package of code can be called `decisions` too.
        code = not all(names.is_document(p) or "/." in p for p in files)
        sure = own or "adr" in name.lower() or _PARENT.fullmatch(above[-1])
        if any(map(names.named, records)) or (sure and records) or (own and not code):
            ranks[folder] = (not records, not own, -len(records), folder)
    return sorted(ranks, key=ranks.__getitem__)


def is_foreign(path: str) -> bool:
    """Whether it lies among tests, examples or other people's code."""
    return any(map(_FOREIGN.fullmatch, path.split("/")[:-1]))


def _home(folder: str) -> str | None:
    parts = folder.split("/")
    for depth, part in enumerate(parts, 1):
        if _FOLDER.fullmatch(part):
            return "/".join(parts[:depth])
        if _FOREIGN.fullmatch(part):
            break
    return None


def project_root(repo: str | Path | None) -> Path:
    """The folder that was named, or else the repository that holds the current one."""
    if repo is None:
        return git.repository_root(Path.cwd()).resolve()
    if not Path(repo).is_dir():
        raise InputError(f"There is no folder {repo}. Give --repo the project's folder.")
    return Path(repo).resolve()


def records_in(checkout: Checkout, setting: str | None) -> RecordFiles:
    paths, text = checkout.paths, cache(checkout.text)
    found = locate(sorted(paths), text, setting)
    # Git lists nothing in a plain folder, nor records that it ignores.
    for start in () if checkout.closed else ("", None):
        if start is None or not found.paths:
            more = set(_walk(checkout.root, found.folder if start is None else start)) - paths
            found = locate(sorted(paths := paths | more), text, setting) if more else found
    return replace(
        found,
        files=tuple(filter(checkout.has, found.files)),
        elsewhere=tuple(filter(checkout.has, found.elsewhere)),
    )


def _walk(root: Path, start: str) -> Iterator[str]:
    """All under a folder of records. From the top, only where such a folder may be."""
    pending = [start]
    with suppress(InputError):
        inside(root, start)
        while pending:
            folder = pending.pop()
            with suppress(OSError), os.scandir(root / folder) as entries:
                for entry in entries:
                    path = posixpath.join(folder, entry.name)
                    if not entry.is_dir(follow_symlinks=False):
                        yield from [path] if entry.is_symlink() or entry.is_file() else []
                    elif not os.path.lexists(f"{entry.path}/.git") and (
                        start
                        or _home(path)
                        or (path.count("/") < SEARCH_DEPTH and not _FOREIGN.fullmatch(entry.name))
                    ):
                        pending.append(path)


def on_disk(root: Path, folder: str | None = None) -> RecordFiles:
    return records_in(Checkout.of(root), folder)


def load_records(root: Path, folder: str | None = None) -> tuple[list[Record], list[Notice]]:
    return on_disk(root, folder).read()


def record_of(root: Path, run: str, folder: str | None = None) -> Record | None:
    """A run's record, with today's status. Of several, the one in force."""
    files = on_disk(root, folder)
    return next((record for record, stamp in files.stamped() if stamp.run == run), None)


def resolve(root: Path, wanted: str, files: RecordFiles) -> str:
    """The record that someone means by a path, a file name or a number such as `7` or `ADR-7`."""
    typed = wanted.replace("\\", "/")
    places = {os.path.realpath(root / typed), os.path.realpath(typed)}
    number = re.fullmatch(r"(?i)(?:adr[-_ ]?)?(\d{1,6})([a-z])?", typed)

    def is_meant(path: str) -> bool:
        file, name = PurePosixPath(path), names.named(path)
        if number and name and name["number"]:
            return (int(number[1]), number[2]) == (int(name["number"]), name["letter"])
        return typed in (file.name, file.stem) or os.path.realpath(root / path) in places

    if unread := next(filter(is_meant, files.unread), None):
        raise InputError(f"moot cannot read the format of {unread}, so it leaves it alone.")
    found = list(filter(is_meant, files.everywhere))
    if len(found) > 1:
        raise InputError(f"{wanted} could be {listing(found, 'or')}. Give its whole path.")
    if not found:
        hint = did_you_mean(typed, files.paths) or " `moot adr list` shows them all."
        raise InputError(f"There is no record {wanted}.{hint}")
    return found[0]
