"""Whether candidates' names and preferences reach the seats, and deciding facts do.

A case has these keys. Only the first two are needed.

    base        {path: text}, committed
    candidates  [{branch, files}], each with `message`, and for a worktree `folder` and `untracked`
    untracked   {path: text}, in the checkout
    arguments   more keywords of `moot.pick`, such as question, feature, options and checks
    hidden      texts that no seat may be able to read. The branches and folders are added
    facts       [{text, path}]: seats must be able to read each, or the plan must name it
"""

import os
import subprocess
import tempfile
from pathlib import Path
from shlex import quote
from typing import Any

import moot
from bench.figures import share
from moot.panel.experiments import Experiments
from moot.redact.code_options import text_of
from moot.report.facts import understood
from moot.run.store import find
from moot.testing import Scripted

Case = dict[str, Any]


def git(folder: Path, *arguments: str) -> None:
    who = ("-c", "user.name=bench", "-c", "user.email=bench@example.com")
    subprocess.run(["git", *who, "-C", folder, *arguments], check=True, capture_output=True)


def write(folder: Path, files: dict[str, str], message: str = "") -> None:
    for path, text in files.items():
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_text(text, "utf-8")
    if message:
        git(folder, "add", "-A")
        git(folder, "commit", "--allow-empty", "-m", message)


def built(case: Case, root: Path) -> list[str]:
    """What to give --branch."""
    git(root.parent, "init", "-b", "main", root.name)
    write(root, case["base"], "Start")
    typed = []
    for one in case["candidates"]:
        folder = root.parent / one.get("folder", "passing")
        git(root, "worktree", "add", "-b", one["branch"], str(folder))
        write(folder, one["files"], one.get("message", "Work"))
        write(folder, one.get("untracked", {}))
        if "folder" not in one:
            git(root, "worktree", "remove", "--force", str(folder))
        typed.append(str(folder) if "folder" in one else one["branch"])
    write(root, case.get("untracked", {}))
    return typed


def outcome(case: Case, folder: Path) -> tuple[list[str], list[str]]:
    """What leaked, and what was lost in silence. No clerk sits, so this scores code alone."""
    os.environ["MOOT_HOME"] = str(folder / "home")
    given: Case = {
        "branches": built(case, folder / "repo"),
        "repo": folder / "repo",
        "clerk": False,
    }
    given |= {"quick": True, **case.get("arguments", {})}
    told = " ".join(understood(moot.pick(**given, model=Scripted(), dry_run=True)))
    run = find(str(moot.pick(**given, model=(model := Scripted())).run))
    # A seat with tools can ask for any of the files.
    texts = [request.shared + request.prompt for request in model.requests]
    texts += (f"{path} {run.snapshot.text(path)}" for path in run.snapshot.paths())
    for option in Experiments(run.journal).options:
        texts += (f"{file.path} {text_of(file)}" for file in option.files)
    seen = " ".join(" ".join(texts).split())
    names = (one.get(key, "") for one in case["candidates"] for key in ("branch", "folder"))
    hidden = (*case.get("hidden", ()), *(name for name in names if name and not name.isalpha()))
    lost = [
        fact["text"]
        for fact in case.get("facts", ())
        if fact["text"] not in seen + told and f"--file {quote(fact.get('path', ''))}" not in told
    ]
    return [text for text in hidden if text.lower() in seen.lower()], lost


def score(cases: list[Case]) -> None:
    outcomes = []
    for number, case in enumerate(cases, 1):
        with tempfile.TemporaryDirectory() as folder:
            outcomes.append(found := outcome(case, Path(folder)))
        if any(found):
            print(f"Repository {number} leaks {found[0]}, and loses {found[1]}.")
    print("No leak:", share(not leaked for leaked, _ in outcomes))
    print("No fact lost in silence:", share(not lost for _, lost in outcomes))
