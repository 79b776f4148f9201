"""A true copy's `.git`: the base's history, and one neutral commit that holds the copy's tree."""

import shutil
from contextlib import suppress
from pathlib import Path
from uuid import uuid4

from moot.repo import git
from moot.repo.git import GitFailed
from moot.repo.objects import Objects

BRANCH = "work"
_OBJECTS = Path("/.moot/objects")
_MAIN_LINES = ("main", "master", "trunk", "develop", "HEAD")
# The copy's files keep their times and sizes, but are other files than the index was made from.
_SETTINGS = """\
[core]
bare = false
checkStat = minimal
trustctime = false
[submodule]
active = .
"""


class History:
    """The repository's objects are borrowed, and no ref leads to a candidate's commits.

    A command finds those `objects` at `seen_at`, since a copy that `is_mounted` covers their place.
    """

    def __init__(self, top: Path, commit: str | None, is_mounted: bool) -> None:
        self._commit = commit
        self._common = (top / (git.line(top, "rev-parse", "--git-common-dir") or ".git")).resolve()
        self.objects = self._common / "objects"
        self.seen_at = _OBJECTS / uuid4().hex[:8] if is_mounted else self.objects
        lines = [f"refs/{at}/{name}" for at in ("heads", "remotes/*") for name in _MAIN_LINES]
        listed = ("for-each-ref", f"--merged={commit}", "--format=%(objectname) %(refname)")
        self._refs = (commit and git.run(top, *listed, "refs/tags", *lines)) or b""

    def write(self, top: Path, store: Objects, checkout: Path, tree: str | None = None) -> None:
        """Make `top/.git`. The files of `tree` that are not as in `checkout` are in `top` already.

        A submodule has no `tree`, and stays at its commit.
        """
        own = Objects(top / ".git")
        for name in ("objects/info", "objects/pack", "refs/heads", "refs/tags", "info", "hooks"):
            (own.folder / name).mkdir(parents=True)
        shared = (self._common / name for name in ("shallow", "info/exclude", "info/attributes"))
        for file in filter(Path.is_file, shared):
            shutil.copyfile(file, own.folder / file.relative_to(self._common))
        (own.folder / "config").write_text((store.folder / "config").read_text() + _SETTINGS)
        (own.folder / "HEAD").write_text(f"ref: refs/heads/{BRANCH}\n")
        (own.folder / "packed-refs").write_bytes(self._refs)
        alternates = own.folder / "objects/info/alternates"
        alternates.write_bytes(bytes(store.folder / "objects" if tree else self.objects))

        commit = own.commit(tree, self._commit) if tree else str(self._commit)
        (own.folder / "refs/heads" / BRANCH).write_text(f"{commit}\n")
        new = git.joined([commit, *([f"^{self._commit}"] if self._commit else [])], "\n")
        pack = ("pack-objects", "-q", "--revs", "--window=0", "--missing=allow-any")
        own.run(*pack, f"{own.folder}/objects/pack/pack", feed=new)
        index = checkout / (git.line(checkout, "rev-parse", "--git-path", "index") or "")
        try:
            # The checkout's index spares reading each file, and knows a filtered one as unedited.
            shutil.copy2(index, own.folder / "index")
            own.run("read-tree", "--reset", "-i", commit)
        except (OSError, GitFailed):
            own.run("read-tree", commit)
        for folder in (checkout, top):
            with suppress(GitFailed):
                own.run("update-index", "-q", "--ignore-submodules", "--refresh", within=folder)
        alternates.write_bytes(bytes(self.seen_at))


def user_settings() -> str:
    """A `.gitconfig` with which a test can commit, as it can by hand."""
    branch = git.line(Path("/"), "config", "init.defaultBranch") or "master"
    return f"[user]\nname = user\nemail = user@invalid\n[init]\ndefaultBranch = {branch}\n"
