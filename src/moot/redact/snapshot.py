"""One state of the code, which another process can restore."""

import os
import posixpath
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import cached_property
from itertools import chain
from pathlib import Path, PurePosixPath
from typing import Literal

from moot.brief import Frozen, Notice
from moot.errors import InputError, Stopped
from moot.redact import files
from moot.redact.aliases import Aliases
from moot.redact.documents import is_document
from moot.redact.links import without_links
from moot.redact.own_output import holds_report
from moot.redact.search import search
from moot.redact.secrets import in_a_copy, mask
from moot.redact.types import Matches
from moot.redact.untracked import is_code_or_record
from moot.redact.views import Span, as_seen, blanked, rewritten
from moot.repo import git, globs
from moot.repo.file_types import is_secret_file
from moot.repo.paths import leaves_root, normal_path
from moot.repo.types import EXECUTABLE, LINK, PLAIN, File
from moot.text import decode, some

BATCH = 64


class SnapshotState(Frozen):
    """`files` maps each visible path to its git blob ID; `unreadable` maps a path to the reason.

    `commit` is HEAD when the snapshot was taken or, with `from_commit`, the commit that was read.
    `sealed` has the spans of each call of `without`. `links` maps a link to its target, and
    `bulky` a binary or large file to its blob ID in that commit: these serve `export`.
    """

    root: str
    commit: str | None = None
    from_commit: bool = False
    algorithm: Literal["sha1", "sha256"] = "sha1"
    files: dict[str, str] = {}
    unreadable: dict[str, str] = {}
    exclude: tuple[str, ...] = ()
    hide: tuple[str, ...] = ()
    pinned: tuple[str, ...] = ("*",)
    sealed: tuple[dict[str, tuple[Span, ...]], ...] = ()
    executable: tuple[str, ...] = ()
    links: dict[str, str] = {}
    bulky: dict[str, str] = {}
    aliases: Aliases = Aliases()


class Snapshot:
    """A `Source` that holds every read against its digest. Safe to share between threads."""

    def __init__(self, state: SnapshotState) -> None:
        self.state = state
        self._paths = tuple(sorted(state.files))
        self._kept: dict[str, bytes] = {}
        self._excluded: Sequence[str] = ()
        # None stands for a file with nothing to mask, which is nearly every file.
        self._masked: dict[str, str | None] = {}

    @classmethod
    def take(
        cls,
        root: Path,
        *,
        at: str | None = None,
        exclude: Sequence[str] = (),
        hide: Sequence[str] = (),
        pinned: Sequence[str] = ("*",),
        aliases: Aliases | None = None,
    ) -> "Snapshot":
        """`exclude` holds globs. `hide` holds exact paths, and links to those are blanked too.

        Of untracked files it sees code, records and the `pinned` paths or globs.
        """
        if not root.is_dir():
            raise InputError(f"There is no folder {root}. Give --repo the project's folder.")
        root = root.resolve()
        commit = git.commit_of(root, "HEAD") if at is None else git.require_commit(root, at)
        plan = SnapshotState(
            root=str(root),
            commit=commit,
            from_commit=at is not None,
            algorithm="sha256" if commit and len(commit) == 64 else "sha1",
            exclude=globs.rooted(exclude, root),
            hide=tuple(sorted(set(map(normal_path, hide)) - {""})),
            pinned=globs.rooted(pinned, root),
            aliases=aliases or Aliases(),
        )
        survey = _survey(plan)
        found = {
            "files": survey.digests,
            "unreadable": dict(sorted(survey.unreadable.items())),
            "executable": tuple(sorted(survey.executable)),
            "links": survey.links,
            "bulky": survey.bulky,
        }
        snapshot = cls(plan.model_copy(update=found))
        snapshot._kept, snapshot._excluded = survey.kept, survey.excluded
        return snapshot

    def notices(self, typed: Sequence[str] = ()) -> list[Notice]:
        """What to say after `take`, before anything is sent. `typed` are this run's excludes."""
        missed = globs.unmatched(globs.rooted(typed, Path(self.state.root)), self._excluded)
        reports = self.left_out(files.OWN)
        named = [path for path in self._excluded if _is_named(path, self.state)]
        said = {
            "code-options": named
            and f"No seat sees a file that is named after a candidate: {some(named)}. "
            "To show one under another name, pass it with --exhibit.",
            "exclude-unmatched": missed
            and f"--exclude {some(missed)} matches no file that a run could see, so it hides "
            "nothing. Write it from the top of the repository, as in .gitignore.",
            "own-reports": reports and f"No seat sees moot's earlier reports: {some(reports)}.",
        }
        return [Notice(code=code, message=message) for code, message in said.items() if message]

    def left_out(self, reason: str) -> list[str]:
        return [path for path, why in self.state.unreadable.items() if why == reason]

    def without(self, spans: Mapping[str, Iterable[Span]]) -> "Snapshot":
        """This snapshot, less some (start, end) spans of what its `text` returns."""
        sealed = {path: found for path in spans if (found := tuple(sorted(spans[path])))}
        for link, target in self.state.links.items():
            if found := sealed.get(target) or sealed.get(link) or ():
                sealed = {link: found, target: found} | sealed
        other = Snapshot(self.state.model_copy(update={"sealed": (*self.state.sealed, sealed)}))
        other._kept, other._excluded = self._kept, self._excluded
        return other if sealed else self

    def hides(self, path: str, data: bytes = b"") -> bool:
        """Whether a file with this path and content would be kept from every seat."""
        by_name = self._is_hidden(path) or is_secret_file(path) or files.is_crafted(path)
        return by_name or holds_report(data)

    def holds_back(self, path: str, data: bytes) -> bool:
        """Whether such a file is kept from seats if git does not track it."""
        return not (self.is_pinned(path) or is_code_or_record(path, data[:64_000]))

    def sealed_lines(self, path: str, since: int = 0) -> dict[str, str]:
        """Each line of a file that lost a passage in the layers `since`, and what is left of it."""
        if not any(path in layer for layer in self.state.sealed[since:]):
            return {}
        whole = Snapshot(self.state.model_copy(update={"sealed": self.state.sealed[:since]}))
        texts = (in_a_copy(one.text(path) or "").split("\n") for one in (whole, self))
        return {old: new for old, new in zip(*texts, strict=True) if old != new}

    def paths(self) -> Sequence[str]:
        return self._paths

    def text(self, path: str) -> str | None:
        if path not in self.state.files:
            return None
        return self._mask(*next(self.unmasked([path])))

    def search(self, pattern: str, within: str = "", without: Sequence[str] = ()) -> Matches:
        unread = [path for path, why in self.state.unreadable.items() if files.may_hold_text(why)]
        return search(self._paths, self.unmasked, pattern, within, without, self._mask, unread)

    def changed(self) -> list[str]:
        """Files edited, removed or added since the snapshot was taken."""
        if self.state.from_commit:
            return []
        then, now = self.state, _survey(self.state, keep=False)
        differ = (path for path in then.files if then.files[path] != now.digests.get(path))
        # An older snapshot may show a file that is hidden today.
        edited = (p for p in differ if p not in now.unreadable or self._on_disk(p) is None)
        untracked = (path for path, why in now.unreadable.items() if why == files.UNTRACKED)
        new = {*now.digests, *untracked} - then.files.keys() - then.unreadable.keys()
        return sorted({*edited, *new})

    def unmasked(self, paths: Sequence[str]) -> Iterator[tuple[str, str]]:
        """Texts that may have secrets still in them: for ranking, never for showing."""
        for path, data in self.contents(paths):
            text = as_seen(decode(data) or "", path)
            is_sealed = any(path in layer for layer in self.state.sealed)
            yield path, (self._shown if is_sealed else self._unlinked)(path, text)

    def contents(self, paths: Sequence[str]) -> Iterator[tuple[str, bytes]]:
        """The bytes of visible files, as they were."""
        for start in range(0, len(paths), BATCH):
            batch = {p: self._kept.get(p) or self._on_disk(p) for p in paths[start : start + BATCH]}
            lost = [path for path, data in batch.items() if data is None]
            recovered = self._from_git(lost) if lost else {}
            for path, data in batch.items():
                if data is None and (data := recovered.get(path)) is None:
                    raise Stopped(
                        f"{path} has changed since the run began, and git holds no copy of it as "
                        "it was. Put it back and resume, or start a new run.",
                        code="repo-changed",
                    )
                yield path, data

    def export(self) -> Iterator[File]:
        """Every file for a sandbox's copy. Links come last, and hold a relative target."""
        state, executable, there = self.state, set(self.state.executable), set()
        paths = [path for path in self._paths if path not in state.links]
        for path, data in chain(self.contents(paths), self._bulky()):
            there.add(path)
            mode = EXECUTABLE if path in executable else PLAIN
            yield File(path, self.exported(path, data), mode)
        for folder in {posixpath.dirname(path) for path in there}:
            there |= {folder or ".", *map(str, PurePosixPath(folder).parents)}
        for path, target in state.links.items():
            if target in there and path not in there:
                relative = posixpath.relpath(f"/{target}", f"/{posixpath.dirname(path)}")
                yield File(path, os.fsencode(relative), LINK)

    def exported(self, path: str, data: bytes, *, new: bool = False) -> bytes:
        """The bytes of a file, masked and sealed as a seat would read it.

        `new` content is not the snapshot's, so the sealed spans are not of it.
        """
        if (text := decode(data)) is None:
            return data
        seen = as_seen(text, path)
        is_clean = self._masked.get(path, "") is None and self._kept.get(path) is data
        shown = mask(self._unlinked(path, seen), path) if new else self._shown(path, seen, is_clean)
        return rewritten(data, seen, seen if shown == seen else in_a_copy(shown))

    @cached_property
    def is_pinned(self) -> Callable[[str], bool]:
        return _pins(self.state)

    @cached_property
    def _is_hidden(self) -> Callable[[str], bool]:
        return _hidden(self.state)

    def _bulky(self) -> Iterator[tuple[str, bytes]]:
        root, most = Path(self.state.root), files.MAX_COPIED_BYTES
        bulky = list(self.state.bulky.items())
        for start in range(0, len(bulky), BATCH // 4):
            batch = dict(bulky[start : start + BATCH // 4])
            blobs = git.blobs(root, [name for name in batch.values() if name])
            for path, name in batch.items():
                source = git.lfs_object(root, blobs[name]) if name else root / path
                with suppress(OSError):
                    if source and not name and source.resolve() != source:
                        continue
                    data = files.read(str(source), most) if source else blobs[name]
                    if len(data) <= most and not holds_report(data):
                        yield path, data

    def _on_disk(self, path: str) -> bytes | None:
        try:
            data = files.read(f"{self.state.root}/{path}")
        except OSError:
            return None
        return data if self._is_as_it_was(path, data) else None

    def _from_git(self, paths: Sequence[str]) -> dict[str, bytes]:
        """Git may hold a file with other line ends than the checkout's, or as an LFS pointer."""
        state, root, found = self.state, Path(self.state.root), {}
        names = {}
        for path in paths:
            real = state.links.get(path, path)
            names[path] = (state.files[path], f"{state.commit or 'HEAD'}:./{real}", f":./{real}")
        blobs = git.blobs(root, [name for three in names.values() for name in three])
        for path, three in names.items():
            for data in (blobs[name] for name in three if name in blobs):
                stored = git.lfs_object(root, data)
                other = files.read(str(stored)) if stored else re.sub(rb"\r?\n", b"\r\n", data)
                for form in (data, other):
                    if self._is_as_it_was(path, form):
                        found[path] = form
        return found

    def _is_as_it_was(self, path: str, data: bytes) -> bool:
        return files.digest(data, self.state.algorithm) == self.state.files[path]

    def _unlinked(self, path: str, text: str) -> str:
        return self.state.aliases.hidden(without_links(text, path, self.state.hide))

    def _shown(self, path: str, text: str, is_clean: bool = False) -> str:
        text = self._unlinked(path, text)
        text = text if is_clean else mask(text, path)
        for layer in self.state.sealed:
            text = blanked(text, layer[path], path) if path in layer else text
        return text

    def _mask(self, path: str, text: str) -> str:
        if any(path in layer for layer in self.state.sealed):
            return text
        if path not in self._masked:
            masked = mask(text, path)
            self._masked[path] = None if masked == text else masked
        return self._masked[path] or text


def _hidden(state: SnapshotState) -> Callable[[str], bool]:
    excluded, hide = _matcher(state.exclude, "An --exclude"), frozenset(state.hide)
    return lambda path: path in hide or excluded(path) or _is_named(path, state)


def _is_named(path: str, state: SnapshotState) -> bool:
    return is_document(path) and state.aliases.hidden(path) != path


def _matcher(patterns: Iterable[str], which: str) -> Callable[[str], bool]:
    try:
        return globs.matcher(patterns)
    except ValueError as error:
        raise InputError(f"{which} pattern is not valid: {error}. Correct it.") from error


def _as_glob(pin: str, root: str) -> str:
    path = normal_path(re.sub(r"^/|(?::|#L)\d+(?:[-–]L?\d+)?$", "", pin))
    is_real = not leaves_root(pin.lstrip("/")) and os.path.lexists(f"{root}/{path}")
    return "/" + (re.sub(r"[^\w/.]", r"\\\g<0>", path) or "*") if is_real else pin


def _survey(state: SnapshotState, keep: bool = True) -> files.Survey:
    survey = files.Survey(Path(state.root), _hidden(state), state.algorithm, keep)
    if state.from_commit and state.commit:
        survey.of_commit(state.commit)
    else:
        survey.of_folder(_pins(state), bool(state.commit))
    return survey


def _pins(state: SnapshotState) -> Callable[[str], bool]:
    return _matcher([_as_glob(pin, state.root) for pin in state.pinned], "A --file")
