"""Files from outside the repository, and the view that one seat has of everything."""

import posixpath
from collections.abc import Callable, Container, Sequence
from pathlib import Path

from moot.errors import InputError
from moot.redact.search import also_in
from moot.redact.secrets import mask
from moot.redact.types import EXHIBIT, Exhibit, Matches, Source
from moot.redact.views import as_seen
from moot.repo.file_types import is_secret_file
from moot.repo.globs import matcher
from moot.repo.paths import normal_path
from moot.text import MAX_INPUT_BYTES, decode_input, is_binary, one_line

_NOT_TEXT = (b"%PDF-", b"\x89PNG", b"\xff\xd8\xff", b"GIF87a", b"GIF89a", b"PK\x03\x04")


def load_exhibits(paths: Sequence[Path]) -> tuple[Exhibit, ...]:
    """The exhibits under their file names. One that no seat could be shown is refused."""
    exhibits: dict[str, Exhibit] = {}
    for path in {path.resolve(): path for path in paths}.values():
        name = free_name(EXHIBIT + one_line(path.name), exhibits)
        exhibits[name] = Exhibit(path=name, text=mask(as_seen(_text(path), path.name), path.name))
    return tuple(exhibits.values())


def _text(path: Path) -> str:
    data, what = _read(path), f"The exhibit {path}"
    if any(is_secret_file(p.as_posix()) for p in (path, path.resolve())):
        raise InputError(f"{what} is named like a file of secrets. Copy out the part that matters.")
    if data.startswith(_NOT_TEXT) or is_binary(data):
        raise InputError(f"{what} is not text, so no seat could read it. Save its text to a file.")
    if not (text := decode_input(data, what)).strip():
        raise InputError(f"{what} is empty. Give --exhibit a file with text in it.")
    return text


def _read(path: Path) -> bytes:
    try:
        with path.open("rb") as file:
            return file.read(MAX_INPUT_BYTES + 1)
    except OSError as error:
        raise InputError(
            f"Cannot read the exhibit {path}: {error.strerror}. Give --exhibit a file."
        ) from error


def free_name(wanted: str, taken: Container[str]) -> str:
    name, copy, (stem, suffix) = wanted, 1, posixpath.splitext(wanted)
    while name in taken:
        copy += 1
        name = f"{stem}-{copy}{suffix}"
    return name


def withholds(globs: Sequence[str]) -> Callable[[str], bool]:
    """Whether the globs cover a path. An exhibit may be named with or without its prefix."""
    under = matcher(globs)
    return lambda path: under(path) or under(path.removeprefix(EXHIBIT))


class SeatSource:
    """A `Source` and the exhibits, less what is withheld from this seat."""

    def __init__(
        self, source: Source, exhibits: Sequence[Exhibit], withheld: Sequence[str] = ()
    ) -> None:
        self._source = source
        self._withheld = tuple(withheld)
        self._is_withheld = withholds(withheld)
        self._exhibits = {
            exhibit.path: exhibit.text
            for exhibit in exhibits
            if not self._is_withheld(exhibit.path)
        }

    def paths(self) -> Sequence[str]:
        paths = self._source.paths()
        if self._withheld:
            paths = [path for path in paths if not self._is_withheld(path)]
        return sorted({*paths, *self._exhibits})

    def text(self, path: str) -> str | None:
        if path in self._exhibits:
            return self._exhibits[path]
        return None if self._is_withheld(normal_path(path)) else self._source.text(path)

    def search(self, pattern: str, within: str = "", without: Sequence[str] = ()) -> Matches:
        code = self._source.search(pattern, within, (*without, *self._withheld))
        if code.error or not self._exhibits:
            return code
        both = also_in(code, self._exhibits, pattern, within, without)
        return Matches(error=both.error) if both.error else both
