"""Options that exist as code, as seats see them: a neutral name, a diff and a tree."""

import re
from collections.abc import Callable, Sequence

from pydantic import ConfigDict

from moot.brief import Frozen
from moot.redact.search import MAX_HITS, search
from moot.redact.types import Matches, Source
from moot.redact.views import as_seen
from moot.text import decode, listing, plural

NAME = r"patch-[a-z]{4,}"
LINK = "120000"
_LETTERS = "bcdfghjkmnpqrstvwxz"


class ChangedFile(Frozen):
    """`data` is masked as the snapshot's files are, and None if the file is deleted."""

    model_config = ConfigDict(ser_json_bytes="base64", val_json_bytes="base64")

    path: str
    data: bytes | None
    mode: str = "100644"
    diff: str = ""

    @property
    def text(self) -> str | None:
        text = None if self.data is None or self.mode == LINK else decode(self.data)
        return text and as_seen(text, self.path)


class CodeOption(Frozen):
    name: str
    files: tuple[ChangedFile, ...]

    @property
    def diff(self) -> str:
        return "\n".join(file.diff for file in self.files if file.diff)

    @property
    def summary(self) -> str:
        paths = [file.path for file in self.files]
        named = [*paths[:4], *([plural(len(paths) - 4, "more file")] if paths[4:] else [])]
        added, removed = (len(re.findall(rf"(?m)^{sign}", self.diff)) for sign in (r"\+", "-"))
        return f"Changes {listing(named)} (+{added:,} −{removed:,})."

    def without(self, hidden: Callable[[str], bool]) -> "CodeOption":
        return self.model_copy(update={"files": tuple(f for f in self.files if not hidden(f.path))})


def neutral_names(digests: Sequence[str]) -> list[str]:
    """Letters that follow from the content. They spell no word, and suggest no rank or age."""

    def name(digest: str, length: int) -> str:
        number, base = int(digest, 16), len(_LETTERS)
        return "patch-" + "".join(_LETTERS[number // base**at % base] for at in range(length))

    lengths = ([name(digest, length) for digest in digests] for length in range(4, 64))
    return next(names for names in lengths if len(set(names)) == len(names))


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
        return file.text if file else self._base.text(path)

    def search(self, pattern: str, within: str = "", without: Sequence[str] = ()) -> Matches:
        name, within = self._split(within)
        if not name:
            return self._base.search(pattern, within, without)
        files = self._changed[name]
        exactly = ("/" + re.sub(r"[][*?\\{}, ]", r"\\\g<0>", path) for path in files)
        rest = self._base.search(pattern, within, (*without, *exactly))
        texts = {path: text for path, file in files.items() if (text := file.text) is not None}
        own = search(
            sorted(texts), lambda paths: [(p, texts[p]) for p in paths], pattern, within, without
        )
        hits = [h.model_copy(update={"path": f"{name}:{h.path}"}) for h in (*own.hits, *rest.hits)]
        return Matches(
            hits=tuple(hits[:MAX_HITS]),
            more=own.more or rest.more or len(hits) > MAX_HITS,
            files=own.files + rest.files,
            error=own.error or rest.error,
            unsearched=rest.unsearched,
        )
