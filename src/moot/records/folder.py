"""Finds a repository's decision records, on disk or in a snapshot."""

import os
import posixpath
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path, PurePosixPath, PureWindowsPath
from typing import Protocol

from moot.brief import Notice
from moot.errors import InputError
from moot.evidence.git import repository_root
from moot.records.reader import FILE_NAME, Record, parse_record
from moot.text import did_you_mean, listing, read_text

DEFAULT_FOLDER = "docs/adr"
SUFFIXES = (".md", ".markdown", ".mdx", ".rst")

_FOLDER = re.compile(r"adrs?|(?:architect\w+[-_ ])?decisions?(?:[-_ ](?:records|log))?", re.I)
_PARENT = re.compile(r"docs?|documentation|architecture|design|dev\w*|source|src|\.github", re.I)
_INDEX = re.compile(r"_?(?:index|readme|toc|summary|contributing|changelog|license)(?:\.\w+)?")
_TEMPLATE = re.compile(r"[\W\d_xn]*(?:(?:m?adr|decision|record)[\W\d_xn]*)*template(?:[\W_].*)?")
_NAMED_ADR = re.compile(r"adr[-_]?\d", re.I)
_LOG4BRAINS = re.compile(r"""^[ \t]*adrFolder:[ \t]*["']?([^"'#\n]+)""", re.MULTILINE)


class Tree(Protocol):
    """Files by relative path. The root folder is the empty string."""

    def folders(self, parent: str) -> Sequence[str]:
        """The names of the folders directly inside."""

    def files(self, parent: str) -> Sequence[str]:
        """The names of the files directly inside."""

    def text(self, path: str) -> str:
        """Raises InputError if the file cannot be read."""


@dataclass(frozen=True)
class Disk:
    root: Path

    def _entries(self, parent: str) -> list[os.DirEntry[str]]:
        try:
            with os.scandir(inside(self.root, parent)) as entries:
                return sorted(entries, key=lambda entry: entry.name)
        except (OSError, InputError):
            return []

    def folders(self, parent: str) -> list[str]:
        return [e.name for e in self._entries(parent) if e.is_dir(follow_symlinks=False)]

    def files(self, parent: str) -> list[str]:
        return [e.name for e in self._entries(parent) if e.is_symlink() or e.is_file()]

    def text(self, path: str) -> str:
        return read_text(inside(self.root, path), "record")


@dataclass(frozen=True)
class Folder:
    """`tool` is the program whose settings named the folder, if one did."""

    path: str
    tool: str = ""
    notices: tuple[Notice, ...] = ()


def project_root(repo: str | Path | None) -> Path:
    """The folder that was named, or else the repository that holds the current one."""
    if repo is None:
        return repository_root(Path.cwd()).resolve()
    if not Path(repo).is_dir():
        raise InputError(f"There is no folder {repo}. Give --repo the project's folder.")
    return Path(repo).resolve()


def inside(root: Path, path: str) -> Path:
    """Where a relative path really is, provided that it is in the repository's own files."""
    try:
        base = root.resolve()
        target = (base / path).resolve()
    except (OSError, RuntimeError, ValueError) as error:
        raise InputError(f"Cannot follow the path {path!r}. Check its links.") from error
    if not target.is_relative_to(base) or ".git" in map(str.lower, target.relative_to(base).parts):
        raise InputError(f"{path} is outside the repository's files. Give a path inside it.")
    return target


def _relative(folder: str) -> str | None:
    path = posixpath.normpath(folder.strip().replace("\\", "/"))
    if PureWindowsPath(path).anchor or path.split("/")[0] == "..":
        return None
    return "" if path == "." else path


def find_folder(tree: Tree, setting: str | None = None) -> Folder:
    """Where the records are, or where the first one would go."""
    if setting:
        if (path := _relative(setting)) is None:
            raise InputError(
                f"The records folder {setting} is not inside the repository. "
                "Set `records` to a relative path."
            )
        return Folder(path)
    notices = []
    for file, tool in ((".adr-dir", "adr-tools"), (".log4brains.yml", "log4brains")):
        try:
            if file in tree.files("") and (path := _configured(tree, file)) is not None:
                return Folder(path, tool)
        except InputError as error:
            notices.append(Notice(code="records-folder", message=error.message))
    usual = [place for place in _usual_places(tree, "", depth=4) if not _is_code(tree, place)]
    if not usual and any(map(_NAMED_ADR.match, record_paths(tree, ""))):
        usual = [""]
    best = max(usual, key=lambda place: len(record_paths(tree, place)), default=DEFAULT_FOLDER)
    return Folder(best, notices=tuple(notices))


def _configured(tree: Tree, file: str) -> str | None:
    text = tree.text(file)
    named = text.strip().split("\n") if file == ".adr-dir" else _LOG4BRAINS.findall(text)
    if not named or not named[0]:
        return None
    if (path := _relative(named[0])) is None:
        raise InputError(f"{file} names a folder outside the repository, and is ignored.")
    return path


def _usual_places(tree: Tree, parent: str, depth: int) -> Iterator[str]:
    for name in tree.folders(parent) if depth else ():
        if _FOLDER.fullmatch(name):
            yield posixpath.join(parent, name)
        elif _PARENT.fullmatch(name):
            yield from _usual_places(tree, posixpath.join(parent, name), depth - 1)


def _is_code(tree: Tree, folder: str) -> bool:
    """A package can be called `decisions` too."""
    others = (name for name in tree.files(folder) if not name.lower().endswith(SUFFIXES))
    return any(not name.startswith(".") for name in others) and not record_paths(tree, folder)


def documents(tree: Tree, folder: str) -> list[str]:
    """Records, templates and indexes. Subfolders are categories, except those of the root."""
    names = (name for name in tree.files(folder) if name.lower().endswith(SUFFIXES))
    paths = [posixpath.join(folder, name) for name in names if not name.startswith(".")]
    for name in tree.folders(folder) if folder else ():
        if not name.startswith("."):
            paths += documents(tree, f"{folder}/{name}")
    return paths


def is_template(path: str) -> bool:
    file = PurePosixPath(path.lower())
    named = FILE_NAME.fullmatch(file.stem)
    if named and (named["date"] or int(named["number"])):
        return named["slug"] in ("template", "adr-template")
    bare = (named["slug"] or "") if named else file.stem
    return bool(_TEMPLATE.fullmatch(bare)) or file.parent.name in ("template", "templates")


def is_index(path: str) -> bool:
    return bool(_INDEX.fullmatch(PurePosixPath(path.lower()).stem))


def record_paths(tree: Tree, folder: str) -> list[str]:
    return [p for p in documents(tree, folder) if not is_template(p) and not is_index(p)]


def unreadable(path: str, error: InputError) -> Notice:
    return Notice(code="unreadable-record", message=f"Skipped {path}. {error.message}")


def read_records(tree: Tree, folder: Folder) -> tuple[list[Record], list[Notice]]:
    """Oldest first. A page with no number, date, status or outcome is not a record."""
    records, notices = [], list(folder.notices)
    for path in record_paths(tree, folder.path):
        try:
            record = parse_record(tree.text(path), path)
        except InputError as error:
            notices.append(unreadable(path, error))
            continue
        if FILE_NAME.fullmatch(PurePosixPath(path).stem) or record.outcome or record.status_line:
            records.append(record)
    return sorted(records, key=_age), notices


def _age(record: Record) -> tuple[int, str, str]:
    named = FILE_NAME.fullmatch(PurePosixPath(record.path).stem)
    date = (named and named["date"]) or record.date
    return -1 if record.number is None else record.number, date.replace("-", ""), record.path


def load_records(root: Path, folder: str | None = None) -> tuple[list[Record], list[Notice]]:
    disk = Disk(root)
    return read_records(disk, find_folder(disk, folder))


def resolve(root: Path, wanted: str, folder: str | None = None) -> str:
    """The record that someone means by a path, a file name or a number such as `7` or `ADR-7`."""
    disk = Disk(root)
    paths = record_paths(disk, find_folder(disk, folder).path)
    typed = wanted.replace("\\", "/")
    places = {os.path.realpath(root / typed), os.path.realpath(typed)}
    number = re.fullmatch(r"(?i)(?:adr[-_ ]?)?(\d{1,6})", typed)

    def is_meant(path: str) -> bool:
        file = PurePosixPath(path)
        named = FILE_NAME.fullmatch(file.stem)
        if number and named and named["number"]:
            return int(number[1]) == int(named["number"])
        return typed in (file.name, file.stem) or os.path.realpath(root / path) in places

    found = list(filter(is_meant, paths))
    if len(found) > 1:
        raise InputError(f"{wanted} could be {listing(found, 'or')}. Give its whole path.")
    if not found:
        hint = did_you_mean(typed, paths) or " `moot adr list` shows them all."
        raise InputError(f"There is no record {wanted}.{hint}")
    return found[0]
