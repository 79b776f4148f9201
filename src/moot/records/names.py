"""What a file's name says: that it is a record, a template or an index, and its number."""

import re
from pathlib import PurePosixPath

from moot.patterns import lazy

SUFFIXES = (".md", ".markdown", ".mdx", ".rst")
BUNDLE_SUFFIX = ".moot.json"

FILE_NAME = lazy(
    r"(?:(?P<date>(?:19|20)\d\d-?[01]\d-?[0-3]\d)"
    r"|(?P<prefix>(?:[a-z]+[-_])?(?:[a-z]?dr|ad|decision|rfc)(?:[-_][a-z]+)?[-_ ]?)?"
    r"(?P<number>\d{1,6})(?P<letter>(?:(?<=\d{3})|(?<=0\d))[a-z])?)"
    r"(?:(?P<separator>[-_. ]+)(?P<slug>.*))?",
    re.IGNORECASE,
)
_INDEX = lazy(r"_?(?:index|readme|toc|summary|contributing|changelog|license)(?:\.\w+)?")
_TEMPLATE = lazy(r"[\W\d_xn]*(?:(?:m?adr|decision|record)[\W\d_xn]*)*template(?:[\W_].*)?")


def is_document(path: str) -> bool:
    return path.lower().endswith(SUFFIXES)


def named(path: str) -> re.Match[str] | None:
    """The parts of a numbered or dated name. `0007-queue/README.md` has those of its folder."""
    file = PurePosixPath(path)
    if file.stem.lower() in ("readme", "index"):
        folder = FILE_NAME.fullmatch(file.parent.name)
        return folder if folder and folder["slug"] else None
    return FILE_NAME.fullmatch(file.stem)


def number_of(path: str) -> int | None:
    name = named(path)
    return int(name["number"]) if name and name["number"] else None


def is_template(path: str) -> bool:
    file, name = PurePosixPath(path.lower()), named(path.lower())
    if name and (name["date"] or int(name["number"])):
        return name["slug"] in ("template", "adr-template")
    bare = (name["slug"] or "") if name else file.stem
    return bool(_TEMPLATE.fullmatch(bare)) or file.parent.name in ("template", "templates")


def is_index(path: str) -> bool:
    return bool(_INDEX.fullmatch(PurePosixPath(path.lower()).stem)) and not named(path)


def is_record(path: str) -> bool:
    return is_document(path) and not is_template(path) and not is_index(path)


def bundle_path(record: str) -> str:
    """Where a record's bundle goes: beside it, under the same name."""
    return record.rpartition(".")[0] + BUNDLE_SUFFIX


def sharing_a_number(paths: list[str]) -> list[list[str]]:
    """Each folder counts for itself. `7-a.es.md` is a translation of `7-a.md`, and no rival."""
    groups: dict[object, dict[str, str]] = {}
    for path in paths:
        if (name := named(path)) and name["number"]:
            series = path[: path.rindex(name[0])], (name["prefix"] or "").lower().strip("-_ ")
            original = re.sub(r"\.[a-z]{2}(?:[-_]\w+)?$", "", name[0])
            groups.setdefault((series, int(name["number"]), name["letter"]), {})[original] = path
    return [sorted(group.values()) for group in groups.values() if len(group) > 1]
