"""Options that exist as code, as seats see them: a neutral name, a diff and a tree."""

import re
from collections.abc import Callable, Mapping, Sequence

from pydantic import ConfigDict

from moot.brief import Frozen, Option
from moot.redact.search import also_in
from moot.redact.types import Matches, Source
from moot.redact.views import as_seen, rewritten, with_lines
from moot.repo.types import LINK, Change, File
from moot.text import decode, some

NAME = r"patch-[a-z]{4,}"


class CodeOption(Frozen):
    """`files` are masked as the snapshot's are. Each of `diffs` is a heading, then git's hunks.

    `full_diffs` are for the user alone: those that differ, with the candidate's own comments.
    """

    model_config = ConfigDict(ser_json_bytes="base64", val_json_bytes="base64")

    name: str
    files: tuple[File, ...]
    changes: tuple[Change, ...] = ()
    diffs: dict[str, str] = {}
    full_diffs: dict[str, str] = {}

    @property
    def diff(self) -> str:
        return "\n".join(self.diffs.values())

    @property
    def summary(self) -> str:
        added = sum(change.added for change in self.changes)
        removed = sum(change.removed for change in self.changes)
        return f"Changes {some([c.path for c in self.changes], 4)} (+{added:,} −{removed:,})."

    def without(self, hidden: Callable[[str], bool]) -> "CodeOption":
        return CodeOption(
            name=self.name,
            files=tuple(file for file in self.files if not hidden(file.path)),
            changes=tuple(change for change in self.changes if not hidden(change.path)),
            diffs={path: diff for path, diff in self.diffs.items() if not hidden(path)},
        )

    def with_lines(self, sealed: Mapping[str, Mapping[str, str]]) -> "CodeOption":
        """Less what was sealed in the base later. `sealed` has, by path, what is left of a line."""
        files, diffs = {file.path: file for file in self.files}, dict(self.diffs)
        for path in sealed.keys() & diffs.keys() & files.keys():
            signed = {s + old: s + new for old, new in sealed[path].items() for s in " +-"}
            diffs[path], file = with_lines(diffs[path], signed), files[path]
            if file.data and (text := text_of(file)):
                files[path] = file._replace(
                    data=rewritten(file.data, text, with_lines(text, sealed[path]))
                )
        return self.model_copy(update={"files": tuple(files.values()), "diffs": diffs})


def are_code(options: Sequence[Option]) -> bool:
    return bool(options) and all(re.fullmatch(NAME, option.name) for option in options)


def text_of(file: File) -> str | None:
    """As a seat reads it. None if it is deleted, a link or binary."""
    text = None if file.data is None or file.mode == LINK else decode(file.data)
    return text and as_seen(text, file.path)


class OptionTrees:
    """A `Source` in which `NAME:PATH` is a file of that option's tree. A bare path: the base."""

    def __init__(self, base: Source, options: Sequence[CodeOption]) -> None:
        self._base = base
        self._changed = {o.name: {file.path: file for file in o.files} for o in options}

    def _split(self, path: str) -> tuple[str, str]:
        name, _, rest = path.partition(":")
        return (name, rest.lstrip("/")) if name in self._changed else ("", path)

    def paths(self) -> Sequence[str]:
        """Of an option's files, only those that it changes."""
        changed = (
            f"{name}:{path}"
            for name, files in self._changed.items()
            for path, file in files.items()
            if file.data is not None
        )
        return sorted([*self._base.paths(), *changed]) if self._changed else self._base.paths()

    def text(self, path: str) -> str | None:
        name, path = self._split(path)
        file = self._changed.get(name, {}).get(path)
        return text_of(file) if file else self._base.text(path)

    def search(self, pattern: str, within: str = "", without: Sequence[str] = ()) -> Matches:
        name, within = self._split(within)
        if not name:
            return self._base.search(pattern, within, without)
        files = self._changed[name]
        exactly = ("/" + re.sub(r"[][*?\\{}, ]", r"\\\g<0>", path) for path in files)
        rest = self._base.search(pattern, within, (*without, *exactly))
        texts = {path: text for path, file in files.items() if (text := text_of(file)) is not None}
        found = also_in(rest, texts, pattern, within, without)
        hits = (hit.model_copy(update={"path": f"{name}:{hit.path}"}) for hit in found.hits)
        return found.model_copy(update={"hits": tuple(hits)})
