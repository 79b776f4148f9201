"""Apply a patch, as people save one, to a tree. It applies whole, or is refused."""

import codecs
import os
import re
from collections.abc import Iterator
from pathlib import Path

from moot.errors import InputError
from moot.repo.file_types import is_secret_file
from moot.repo.git import GitFailed, fields
from moot.repo.hunks import Unsound, checked, commits
from moot.repo.objects import Blob
from moot.repo.paths import leaves_root, located
from moot.repo.store import Store
from moot.text import encoding_of

MAX_PATCH_BYTES = 30_000_000

_HEADER = rb"(?m)^(?:diff --git |\+\+\+ ).*"
_UNPREFIXED = re.compile(rb"(?m)^diff --git (.+) \1\r?$|^--- ([^\t\n]+).*\n\+\+\+ \2(?:\t|$)")
_COLOUR = re.compile(rb"\x1b\[[0-9;]*m")


class Patch:
    def __init__(self, name: str, data: bytes, store: Store) -> None:
        self.name, self.objects, self.prefix = name, store.objects, store.prefix
        # Any other patch keeps its bytes, which are in the encodings of the files that it changes.
        if b"\0" in data and not re.search(_HEADER, data):
            data = data.decode(encoding_of(data), errors="replace").encode()
        data = data.removeprefix(codecs.BOM_UTF8)
        if b"\n" not in data:
            data = data.replace(b"\r", b"\n")
        if not re.search(_HEADER, data):
            data = _COLOUR.sub(b"", data)
        if not re.search(_HEADER, data):
            raise InputError(f"{name} holds no unified diff. Save one with: git diff --binary")
        if re.search(rb"(?m)^diff --git .* \r?$", data):
            raise InputError(
                f"Spaces were added to the ends of the lines of {name}. Save it again, unedited."
            )
        self.data = data if data.endswith(b"\n") else data + b"\n"

    @classmethod
    def read(cls, path: str, root: Path, store: Store) -> "Patch":
        try:
            with located(path, root).open("rb") as file:
                data = file.read(MAX_PATCH_BYTES + 1)
        except OSError as error:
            raise InputError(f"Cannot read the patch {path}: {error.strerror}.") from error
        if len(data) > MAX_PATCH_BYTES:
            raise InputError(
                f"The patch {path} is over the limit of {MAX_PATCH_BYTES:,} bytes. "
                "Leave generated files out of it.",
                code="too-large",
            )
        return cls(path, data, store)

    def apply(self, tree: str, onto: str) -> str:
        """The tree that results. `onto` is what to call the one that was given."""
        reasons = []
        for data, options in self._readings():
            try:
                after = tree
                for part in commits(data):
                    after = self._apply(part, options, after)
            except GitFailed as error:
                reasons.append(error.reason)
            except Unsound as error:
                raise InputError(
                    f"The patch {self.name} would not apply whole: {error}. "
                    "Save it again with git diff --binary, or with diff -ruN."
                ) from error
            else:
                return after
        # A reading with the wrong folder finds no file, which says the least.
        reason = min(reasons, key=lambda text: "does not exist" in text)
        if "corrupt patch" in reason or "without header" in reason:
            advice = "Save it again with: git diff --binary"
        elif "binary patch" in reason:
            advice = "Make it with: git diff --binary"
        else:
            advice = "Give --base the commit that it was made against."
        raise InputError(f"The patch {self.name} does not apply to {onto} ({reason}). {advice}")

    def _readings(self) -> Iterator[tuple[bytes, list[str]]]:
        """As written, then with plain line ends, then as UTF-8; from the top or the subfolder."""
        plain = re.sub(rb"(?<!\r)\r+\n", b"\n", self.data)
        resaved = re.search(_HEADER + rb"\r$", self.data)
        recoded = plain.decode(encoding_of(plain), errors="replace").encode()
        texts = dict.fromkeys([plain if resaved else self.data, plain, recoded])
        places = [[f"--directory={self.prefix}"], []] if self.prefix else [[]]
        if re.search(_HEADER + re.escape(os.fsencode(self.prefix)), plain):
            places.reverse()
        for strip in ["-p0"] if _UNPREFIXED.search(plain) else ["-p1", "-p0"]:
            for place in places:
                for data in texts:
                    yield data, [strip, *place]

    def _apply(self, text: bytes, options: list[str], tree: str) -> str:
        data, unanchored = checked(text)
        objects, command = self.objects, ["apply", "--whitespace=nowarn", *options]
        new, old = (
            [row.split("\t", 2)[2] for row in fields(objects.run(*command, *listing, feed=data))]
            for listing in (("--numstat", "-z"), ("--numstat", "-z", "--reverse"))
        )
        if secret := next((p for p in old if p not in new and is_secret_file(p)), None):
            raise InputError(
                f"The patch {self.name} copies or moves {secret}, which holds secrets. "
                "Take that part out of it."
            )
        if unanchored is not None and self._is_made_from(data, tree):
            command.append("--unidiff-zero")
        elif unanchored:
            raise Unsound(f"nothing shows where the hunk {unanchored} goes, as it has no context")
        # Where the patch has lost its carriage returns, the files lose theirs while it is applied.
        crlf = {} if b"\r\n" in data else self._converted(tree, old, b"\r\n", b"\n")
        with objects.staged(objects.edited(tree, crlf)) as staged:
            staged.run(*command, "--cached", feed=data)
            after = staged.write_tree()
        # The reverse listing names the same changes, last first.
        moved = [to for to, source in zip(new, reversed(old), strict=True) if source in crlf]
        return objects.edited(after, self._converted(after, [*crlf, *moved], b"\n", b"\r\n"))

    def _is_made_from(self, data: bytes, tree: str) -> bool:
        """Whether git's record of each file that it was made from names one of this tree's."""
        named = [name.decode() for name in re.findall(rb"(?m)^index (\w+)\.\.", data)]
        ids = [blob.id for blob in self.objects.blobs(tree).values()]
        found = (not name.strip("0") or any(i.startswith(name) for i in ids) for name in named)
        return bool(named) and all(found)

    def _converted(self, tree: str, paths: list[str], end: bytes, to: bytes) -> dict[str, Blob]:
        """Those text files in which every line has `end`, with other line ends."""
        inside = [path for path in paths if not leaves_root(path)]
        blobs = self.objects.blobs(tree, inside) if inside else {}
        files = {path: blob for path, blob in blobs.items() if blob.mode.startswith("100")}
        contents = self.objects.read([blob.id for blob in files.values()])
        return {
            path: Blob(blob.mode, *self.objects.write([data.replace(end, to)]))
            for (path, blob), data in zip(files.items(), contents, strict=True)
            if b"\0" not in data and 0 < data.count(end) == data.count(b"\n")
        }
