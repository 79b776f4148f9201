"""Apply a patch, as people save one, to a scratch repository's index."""

import codecs
import glob
import os
import re
from collections.abc import Iterator
from pathlib import Path

from moot.errors import InputError
from moot.repo.file_types import is_secret_file
from moot.repo.scratch_repo import GitFailed, ScratchRepo, fields
from moot.text import encoding_of

MAX_PATCH_BYTES = 30_000_000

_HEADER = rb"(?m)^(?:diff --git |\+\+\+ ).*"
_UNPREFIXED = re.compile(rb"(?m)^diff --git (.+) \1\r?$|^--- ([^\t\n]+).*\n\+\+\+ \2(?:\t|$)")
_COLOUR = re.compile(rb"\x1b\[[0-9;]*m")


def located(name: str | Path, root: Path) -> Path:
    """A path as typed: from the current folder or, failing that, from the repository."""
    path = Path(os.path.expanduser(name))  # noqa: PTH111 (pathlib's raises)
    return root / path if not os.path.lexists(path) and os.path.lexists(root / path) else path


class Patch:
    """`prefix` is the project's folder within its repository: empty, or ending in a slash."""

    def __init__(self, path: Path | str, repo: ScratchRepo, root: Path, prefix: str) -> None:
        self.name, self.repo, self.root, self.prefix = str(path), repo, root, prefix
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
        # Any other patch keeps its bytes, which are in the encodings of the files that it changes.
        if b"\0" in data and not re.search(_HEADER, data):
            data = data.decode(encoding_of(data), errors="replace").encode()
        data = data.removeprefix(codecs.BOM_UTF8)
        if b"\n" not in data:
            data = data.replace(b"\r", b"\n")
        if not re.search(_HEADER, data):
            data = _COLOUR.sub(b"", data)
        if not re.search(_HEADER, data):
            raise InputError(f"{path} holds no unified diff. Save one with: git diff --binary")
        self.data = data if data.endswith(b"\n") else data + b"\n"

    def apply(self, base: str | None) -> tuple[str, str]:
        """The trees before and after. With no `base`, it is applied to the files as they are."""
        reasons = []
        for data, options in self._readings():
            try:
                return self._apply(data, options, base)
            except GitFailed as error:
                reasons.append(str(error))
        # A reading with the wrong folder finds no file, which says the least.
        reason = min(reasons, key=lambda text: "does not exist" in text)
        if re.search(rb"(?m)^diff --git .* \r?$", self.data):
            advice = "Spaces were added to the ends of its lines. Save it again, unedited."
        elif "corrupt patch" in reason:
            advice = "Save it again with: git diff --binary"
        elif "binary patch" in reason:
            advice = "Make it with: git diff --binary"
        else:
            advice = "Give --base the commit that it was made against."
        onto = f"commit {base[:12]}" if base else "the working tree"
        raise InputError(f"The patch {self.name} does not apply to {onto} ({reason}). {advice}")

    def _readings(self) -> Iterator[tuple[bytes, list[str]]]:
        """As written, then with plain line ends, then as UTF-8; from the top, then the folder."""
        plain = re.sub(rb"(?<!\r)\r+\n", b"\n", self.data)
        resaved = re.search(_HEADER + rb"\r$", self.data)
        recoded = plain.decode(encoding_of(plain), errors="replace").encode()
        texts = dict.fromkeys([plain if resaved else self.data, plain, recoded])
        for strip in ["-p0"] if _UNPREFIXED.search(plain) else ["-p1", "-p0"]:
            places = [f"--directory={self.prefix}"] if self.prefix else []
            if self.prefix and os.fsencode(self.prefix) in plain:
                places.insert(0, f"--include={glob.escape(self.prefix)}*")
            for place in [[place] for place in places] or [[]]:
                for data in texts:
                    yield data, [strip, *place]

    def _apply(self, data: bytes, options: list[str], base: str | None) -> tuple[str, str]:
        repo, command = self.repo, ("apply", "--whitespace=nowarn", *options)
        new, old = (
            [row.split("\t", 2)[2] for row in fields(repo.run(*command, *listing, feed=data))]
            for listing in (("--numstat", "-z"), ("--numstat", "-z", "--reverse"))
        )
        if not new:
            raise GitFailed(f"what it changes does not exist in {self.root}")
        if secret := next((p for p in old if p not in new and is_secret_file(p)), None):
            raise InputError(
                f"The patch {self.name} copies or moves {secret}, which holds secrets. "
                "Take that part out of it."
            )
        repo.run("read-tree", base or "--empty")
        if base is None:
            repo.put({path: entry for path in {*old, *new} if (entry := self._on_disk(path))})
        before = repo.tree()
        # Where the patch has lost its carriage returns, the files lose theirs while it is applied.
        crlf = set() if b"\r\n" in data else self._convert(set(old), b"\r\n", b"\n")
        repo.run(*command, "--cached", feed=data)
        # The reverse listing names the same changes, last first.
        moved = {to for to, source in zip(new, reversed(old), strict=True) if source in crlf}
        self._convert(crlf | moved, b"\n", b"\r\n")
        return before, repo.tree()

    def _on_disk(self, path: str) -> tuple[str, str] | None:
        file = self.root / path.removeprefix(self.prefix)
        if Path(os.path.realpath(file.parent)) != file.parent or self.root not in file.parents:
            return None
        if file.is_symlink():
            return "120000", self.repo.store(os.fsencode(file.readlink()))
        if not file.is_file():
            return None
        name = self.repo.line("hash-object", "-w", "--no-filters", "--", str(file))
        return "100755" if file.stat().st_mode & 0o100 else "100644", name

    def _convert(self, paths: set[str], end: bytes, to: bytes) -> set[str]:
        """Change the line ends of those text files in which every line has `end`."""
        files = {p: e for p, e in self.repo.entries().items() if p in paths and e[0][:3] == "100"}
        contents = self.repo.blobs([name for _, name in files.values()])
        converted = {
            path: (mode, self.repo.store(data.replace(end, to)))
            for (path, (mode, _)), data in zip(files.items(), contents, strict=True)
            if b"\0" not in data and 0 < data.count(end) == data.count(b"\n")
        }
        self.repo.put(converted)
        return set(converted)
