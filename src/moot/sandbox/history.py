"""A true copy's `.git`: the base's history, and one neutral commit that holds the copy's tree."""

import shutil
from contextlib import suppress
from pathlib import Path

from moot.repo import git
from moot.repo.git import GitFailed
from moot.repo.objects import Objects

BRANCH = "work"
OBJECTS = Path("/.moot/objects")
_MAIN_LINES = ("main", "master", "trunk", "develop", "HEAD")
# The copy's files keep their times and sizes, but are other files than the index was made from.
_SETTINGS = "[core]\nbare = false\ncheckStat = minimal\ntrustctime = false\n[gc]\nauto = 0\n"


class History:
    """The repository's objects are borrowed, and no ref leads to a candidate's commits."""

    def __init__(self, top: Path, commit: str | None) -> None:
        self._commit = commit
        self._common = (top / (git.line(top, "rev-parse", "--git-common-dir") or ".git")).resolve()
        self.objects = self._common / "objects"
        lines = [f"refs/{at}/{name}" for at in ("heads", "remotes/*") for name in _MAIN_LINES]
        listed = ("for-each-ref", f"--merged={commit}", "--format=%(objectname) %(refname)")
        self._refs = (commit and git.run(top, *listed, "refs/tags", *lines)) or b""

    def write(self, top: Path, store: Objects, tree: str, checkout: Path, borrowed: Path) -> None:
        """Make `top/.git`. The files that are not as in `checkout` are in `top` already.

        `borrowed` is where a command finds the repository's objects.
        """
        own = Objects(top / ".git")
        for name in ("objects/info", "objects/pack", "refs/heads", "refs/tags", "info", "hooks"):
            (own.folder / name).mkdir(parents=True)
        index = checkout / (git.line(checkout, "rev-parse", "--git-path", "index") or "")
        shared = (self._common / name for name in ("shallow", "info/exclude", "info/attributes"))
        for file in filter(Path.is_file, shared):
            shutil.copyfile(file, own.folder / file.relative_to(self._common))
        (own.folder / "config").write_text((store.folder / "config").read_text() + _SETTINGS)
        (own.folder / "HEAD").write_text(f"ref: refs/heads/{BRANCH}\n")
        (own.folder / "packed-refs").write_bytes(self._refs)
        alternates = own.folder / "objects/info/alternates"
        alternates.write_bytes(bytes(store.folder / "objects"))

        commit = own.commit(tree, self._commit)
        (own.folder / "refs/heads" / BRANCH).write_text(f"{commit}\n")
        new = git.joined([commit, *([f"^{self._commit}"] if self._commit else [])], "\n")
        pack = ("pack-objects", "-q", "--revs", "--window=0", "--missing=allow-any")
        own.run(*pack, f"{own.folder}/objects/pack/pack", feed=new)
        try:
            # The checkout's index spares reading each file, and knows a filtered one as unedited.
            shutil.copy2(index, own.folder / "index")
            own.run("read-tree", "--reset", "-i", tree)
        except (OSError, GitFailed):
            own.run("read-tree", tree)
        for folder in (checkout, top):
            with suppress(GitFailed):
                own.run("update-index", "-q", "--ignore-submodules", "--refresh", within=folder)
        alternates.write_bytes(bytes(borrowed))


def user_settings() -> str:
    """A `.gitconfig` with which a test can commit, as it can by hand."""
    branch = git.line(Path("/"), "config", "init.defaultBranch") or "master"
    return f"[user]\nname = user\nemail = user@invalid\n[init]\ndefaultBranch = {branch}\n"
