"""How long it takes to read many worktrees of a large repository, beside `git status` in each.

python -m bench.candidates [--files N] [--worktrees N]
"""

import argparse
import subprocess
import tempfile
import time
from pathlib import Path

from moot.repo.candidates import Wanted, read_candidates


def git(folder: Path, *arguments: str) -> None:
    who = ("-c", "user.name=bench", "-c", "user.email=bench@example.invalid", "-c", "gc.auto=0")
    subprocess.run(["git", *who, "-C", folder, *arguments], check=True, capture_output=True)


def project(root: Path, files: int, worktrees: int) -> list[Path]:
    """Main has moved on since the worktrees began, and each has an edit and a new file."""
    for number in range(files):
        (file := root / f"pkg{number % 200}/m{number}.py").parent.mkdir(parents=True, exist_ok=True)
        file.write_text(f"VALUE = {number}\n")
    git(root, "init", "-q", "-b", "main")
    git(root, "add", "-A")
    git(root, "commit", "-q", "-m", "Start")
    git(root, "gc", "-q")
    folders = [root.with_name(f"agent-{number}") for number in range(worktrees)]
    for folder in folders:
        git(root, "worktree", "add", "-q", str(folder))
        for name in ("pkg0/m0.py", "test_new.py"):
            (folder / name).write_text(f"VALUE = {folder.name!r}\n")
    (root / "pkg1/m1.py").write_text("VALUE = None\n")
    git(root, "commit", "-q", "-am", "Move on")
    return folders


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--files", type=int, default=5_000)
    parser.add_argument("--worktrees", type=int, default=24)
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        folders = project(root := Path(scratch, "project"), given.files, given.worktrees)
        # Git reads every file again until an index is newer than its files, as in any real one.
        time.sleep(1)
        for folder in (root, *folders):
            git(folder, "status")
        start = time.perf_counter()
        for folder in folders:
            git(folder, "status")
        by_hand, start = time.perf_counter() - start, time.perf_counter()
        found = read_candidates(root, Wanted(worktrees=True))
        found.store.save(Path(scratch, "trees"), found.candidates)
        taken = time.perf_counter() - start
    print(f"{len(found.candidates.options)} worktrees of {given.files:,} files")
    print(f"read, merged and stored in {taken:.2f} s; git status in each takes {by_hand:.2f} s")


if __name__ == "__main__":
    main()
