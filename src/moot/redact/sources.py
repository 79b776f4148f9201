"""The texts that a check could print, each with its path from the top of the repository."""

import os
import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from itertools import islice
from pathlib import Path

from moot.redact.files import MAX_FILE_BYTES, read
from moot.repo import git
from moot.repo.file_types import is_generated, is_secret_file, weight
from moot.repo.listing import JUNK, listing
from moot.repo.store import Store
from moot.repo.types import Candidate, Candidates
from moot.text import decode, is_binary

MOST_COMMITS, MOST_FILES, MOST_BYTES = 1_000, 20_000, 8_000_000
"""The last two bound each of a checkout's untracked and ignored files, and its history."""
JUST_BEFORE = 3

# Lock files, pictures, translations and licences weigh no more than this.
_NOT_WRITTEN = 0.05
_NOT_OURS = {glob.strip("/") for glob in JUNK} - {"__pycache__"}

Texts = Iterator[tuple[str, str]]


def tracked(top: Path) -> Texts:
    for path in listing(top).tracked:
        if not (data := _read(top, path)) and (top / path / ".git").exists():
            yield from ((f"{path}/{inner}", text) for inner, text in tracked(top / path))
        elif (weight(path) > _NOT_WRITTEN or is_secret_file(path)) and not is_binary(data):
            yield path, decode(data) or ""


def changed(candidates: Candidates, trees: Store) -> Texts:
    """Candidates' files, and the base's where they differ from its checkout's last commit."""
    base = candidates.base
    wanted = [(option.tree.id, option.paths) for option in candidates.options]
    if head := candidates.commit and git.commit_of(Path(base.checkout), "HEAD"):
        edited = [path for path in trees.differing(head, base.id) if path not in base.untracked]
        wanted += [(head, edited), (base.id, edited)]
    for tree, paths in wanted:
        for path, data, _ in trees.files(tree, paths).values():
            yield trees.from_top(path), _text((data or b"")[:MAX_FILE_BYTES])


def authors(candidates: Candidates, option: Candidate) -> set[str]:
    """The names and handles in its own commits, and the first part of a branch: `ana/fix`."""
    found = {
        name.split("/")[-2]
        for name in option.names
        if re.fullmatch(r"\w[^/]*/[^/]+", name) and option.commit
    }
    if option.commit and candidates.commit:
        who = "--format=%an <%ae>%n%(trailers:key=Co-authored-by,valueonly)"
        commits = (f"-n{MOST_COMMITS}", f"{candidates.commit}..{option.commit}", "--")
        log = _log(Path(candidates.base.checkout), who, *commits)
        found.update(*re.findall(r"(?m)^(.+) <(?:\d+\+)?([^@>]*)", log))
    return found


def subjects(candidates: Candidates) -> str:
    """Of the candidates' last commits."""
    tips = [option.commit for option in candidates.options if option.commit]
    commits = (f"-n{len(tips) * JUST_BEFORE}", *tips, f"^{candidates.commit}", "--")
    return _log(Path(candidates.base.checkout), "--format=%s", *commits) if tips else ""


def earlier(root: Path, candidates: Candidates, digests: Mapping[str, str]) -> dict[str, str]:
    """What each file was a few commits before the candidates forked, if it has changed since."""
    if not (base := candidates.commit):
        return {}
    tips = (option.commit for option in candidates.options if option.commit)
    fork = git.line(root, "merge-base", "--octopus", base, *tips) or base
    commits = git.run(root, "rev-list", "--first-parent", f"-n{JUST_BEFORE + 1}", fork, "--")
    then = {
        p: e.name for p, e in git.tree(root, _text(commits or base.encode()).split()[-1]).items()
    }
    paths = [path for path, digest in digests.items() if then.get(path) != digest]
    blobs = git.blobs(root, [then[path] for path in paths if path in then])
    return {path: _text(blobs.get(then.get(path, ""), b"")) for path in paths}


def ignored_paths(top: Path, skip: Iterable[str] = ()) -> Iterator[str]:
    """Less dependencies and tools' caches. The files nearest to the top come first."""
    pending = git.listed(top, "--others", "--ignored", "--exclude-standard", "--directory") or []
    for path in pending:
        if not path.endswith("/"):
            yield path
        elif _NOT_OURS.union(skip).isdisjoint(path.split("/")) and ".egg-info" not in path:
            with suppress(OSError):
                entries = os.scandir(top / path)
                inside = {e.name + "/" * e.is_dir(follow_symlinks=False) for e in entries}
                if inside.isdisjoint(("pyvenv.cfg", ".git")):
                    pending.extend(path + name for name in sorted(inside))


def history(top: Path, commit: str | None) -> Texts:
    """Commits' messages, and the lines that they removed. The others are still in some file."""
    patches = ("-p", "-U0", "--diff-filter=a", "--no-textconv", "--no-ext-diff", "--no-color")
    config = ("-c", "core.bigFileThreshold=1m", "-c", "core.quotePath=false")
    commits = (f"-n{MOST_COMMITS}", commit or "HEAD", "--")
    yield "", _log(top, "--format=%B", *commits)
    out = git.run(top, *config, "log", *patches, "--no-prefix", "--format=", *commits) or b""
    room = MOST_BYTES
    for part in out.decode(errors="replace").split("\ndiff --git "):
        path, *removed = re.findall(r"\n-(.*)", part) or [""]
        path, text = path.removeprefix("-- ").strip('"\t'), "\n".join(removed)
        if is_secret_file(path) or (not is_generated(path) and (room := room - len(text)) > 0):
            yield path, text


def within_limits(top: Path, paths: Iterable[str]) -> Texts:
    sizes = {}
    for path in islice(paths, MOST_FILES):
        with suppress(OSError):
            sizes[path] = min((top / path).stat().st_size, MAX_FILE_BYTES)
    room = MOST_BYTES
    for path in sorted(sizes, key=lambda path: (not is_secret_file(path), sizes[path])):
        if (room := room - sizes[path]) > 0:
            yield path, _text(_read(top, path))


def _log(top: Path, *arguments: str) -> str:
    return _text(git.run(top, "log", *arguments) or b"")


def _read(top: Path, path: str) -> bytes:
    try:
        return read(f"{top}/{path}")
    except OSError:
        return b""


def _text(data: bytes) -> str:
    """Compiled code holds its strings as they are."""
    return "\0" + data.decode("latin-1") if is_binary(data) else decode(data) or ""
