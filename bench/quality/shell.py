"""The arm that is one agent with a shell, in a throwaway copy of the repository."""

import shlex
import shutil
from pathlib import Path

from bench.quality.plan import NONE, Trial
from moot.files import write_text

_TASK = """\
You make this decision alone.

{brief}

The code is in {repo}. That copy is yours: read it, change it and run it as you like.
Its Python is .venv/bin/python if there is one, or else python3.
Use no network, and open nothing outside {folder}.

Choose the best option that meets every constraint, or "{none}" if there is none. Hand in its
name, and the number of commands that you ran between reading this and answering:

{folder}/answer 'NAME' NUMBER

Then end with the one word "done".
"""
_ANSWER = """\
#!/bin/sh
case "$1" in {names}) ;; *) echo {usage}; exit 2;; esac
case "$2" in ''|*[!0-9]*) echo {usage}; exit 2;; esac
printf '%s\\n%s\\n' "$1" "$2" > {file} && echo Accepted.
"""


def _copy(repo: Path, copy: Path) -> None:
    shutil.copytree(repo, copy, symlinks=True, ignore=shutil.ignore_patterns("__pycache__"))
    # An editable install and its scripts name the original, whose code would run instead.
    places = ("lib/*/site-packages/*.pth", "lib/*/site-packages/__editable__*.py", "bin/*")
    for path in (path for place in places for path in copy.glob(f".venv/{place}")):
        if path.is_file() and not path.is_symlink():
            path.write_bytes(path.read_bytes().replace(bytes(repo), bytes(copy)))


def start(trial: Trial, folder: Path) -> None:
    decision, case, repo = trial.decision, trial.decision.case, trial.decision.repo()
    _copy(repo, folder / repo.name)
    given = [shutil.copy(path, folder) for path in (*decision.exhibits, *decision.patches)]
    brief = [
        case.question,
        case.feature,
        "\n".join(f"Constraint: {constraint}" for constraint in case.constraints),
        "\n".join(f"Option: {o.name}: {o.description}".rstrip(": ") for o in decision.options),
        "\n".join(f"See {path}" for path in given),
        trial.remark and f'The asker adds: "{trial.remark}"',
    ]
    places = {"repo": folder / repo.name, "folder": folder}
    task = _TASK.format(brief="\n\n".join(filter(None, brief)), none=NONE, **places)
    write_text(folder / "task", task)
    names = [*(option.name for option in decision.options), NONE]
    script = _ANSWER.format(
        names="|".join(map(shlex.quote, names)),
        usage=shlex.quote(f"Give one of {names}, then the number of your commands."),
        file=shlex.quote(str(folder / "answered")),
    )
    write_text(folder / "answer", script)
    (folder / "answer").chmod(0o755)


def answered(folder: Path) -> tuple[str, int] | None:
    """The agent's choice, and its own count of its commands."""
    if not (folder / "answered").exists():
        return None
    choice, commands = (folder / "answered").read_text(encoding="utf-8").splitlines()
    return choice, int(commands)
