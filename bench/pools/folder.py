"""A pool as a folder that `bench.quality` reads, and the hidden tests of its task."""

import hashlib
import json
import os
import re
import subprocess
from contextlib import suppress
from pathlib import Path

from bench.pools.data import Task, git
from moot.errors import MootError

_OLD_SPHINX = (
    "Jinja2<3 markupsafe<=2.0.1 alabaster<0.7.12 sphinxcontrib-applehelp<=1.0.2 "
    "sphinxcontrib-devhelp<=1.0.2 sphinxcontrib-qthelp<=1.0.3 sphinxcontrib-htmlhelp<=2.0.0 "
    "sphinxcontrib-serializinghtml<=1.1.5 docutils<0.17 pygments<2.12 pytest<8 html5lib"
)


def _packages(task: Task) -> list[str]:
    """What the project's tests ran on at the time."""
    if task.project == "sphinx":
        return (_OLD_SPHINX if task.version < "5.2" else "pytest<8 html5lib filelock").split()
    if task.project == "pytest":
        return ["attrs<23.2", "hypothesis<6.30", "xmlschema", "mock", "nose", "requests"]
    return ["mpmath==1.3.0", "pytest<8", "py"]


def _checkout(task: Task, sources: Path, repo: Path, python: str) -> None:
    repo.mkdir(parents=True)
    git(repo, "init", "-q", "-b", "main")
    git(repo, "fetch", "-q", "--depth=1", (sources / task.project).resolve().as_uri(), task.base)
    git(repo, "reset", "-q", "--hard", "FETCH_HEAD")
    (repo / ".git/FETCH_HEAD").unlink()
    subprocess.run(["uv", "venv", "-q", "--python", python], cwd=repo, check=True)
    install = ["uv", "pip", "install", "-q", "--python", ".venv", "--link-mode=copy", "-e", "."]
    subprocess.run(
        [*install, "--compile-bytecode", "setuptools<70", *_packages(task)],
        cwd=repo,
        env=os.environ | {"SETUPTOOLS_SCM_PRETEND_VERSION_FOR_PYTEST": f"{task.version}.0"},
        check=True,
    )


def mended(diff: str, repo: Path) -> str | None:
    """With the blank context lines that were stripped from its end. None if it does not apply."""
    for ending in ("", *("\n" + " \n" * lost for lost in range(4))):
        with suppress(MootError):
            git(repo, "apply", "--check", given=diff + ending)
            return diff + ending
    return None


def write(task: Task, sources: Path, case: Path, python: str, *, only_failing: bool) -> str:
    """Writes the case, and returns its table for answers.toml."""
    _checkout(task, sources, case / task.project, python)
    (case / "problem.md").write_bytes(task.problem.encode())
    passing = []
    for diff, passed in task.pool.items():
        if not (passed and only_failing) and (whole := mended(diff, case / task.project)):
            name = f"p{hashlib.sha256(whole.encode()).hexdigest()[:5]}.diff"
            (case / name).write_bytes(whole.encode())
            passing += [name] * passed
    selectors = ", ".join(f'"{name}" = {json.dumps(ok)}' for name, ok in task.selectors.items())
    return f"[{case.name}]\npassing = {json.dumps(sorted(passing))}\nselectors = {{{selectors}}}\n"


def hidden_failures(task: Task, sources: Path, case: Path, diffs: list[str]) -> list[str]:
    """The hidden tests that pass here with the project's own fix, and not with these diffs.

    The fix and the tests are those of the pull request that the task is named for.
    """
    project, repo = sources / task.project, case / task.project
    number = case.name.rpartition("-")[2]
    merged = f"--grep=^Merge pull request #{number} \\|(#{number})$"
    if not (merges := git(project, "log", "--all", "--format=%H %P", merged).splitlines()):
        raise MootError(f"No commit in {project} merges pull request {number}.")
    merge, before, *branch = merges[-1].split()
    fixed = branch[0] if branch else merge
    change = ("diff", "--diff-filter=d", f"{before}...{fixed}")
    changed = git(project, *change, "--name-only").split()
    tests = [path for path in changed if re.search(r"(^|/)(tests|testing)/", path)]
    code = [path for path in changed if path.endswith(".py") and path not in tests]
    modules = {p for p in tests if re.search(r"/test_\w+\.py$", p) and "/roots/" not in p}
    modules |= {name.split("::")[0] for name in task.tests if "::" in name}

    def passing(laid: list[str]) -> set[str]:
        try:
            for diff in laid:
                git(repo, "apply", given=diff)
            for path in tests:
                (repo / path).parent.mkdir(parents=True, exist_ok=True)
                (repo / path).write_bytes(git(project, "show", f"{fixed}:{path}").encode())
            pytest = [".venv/bin/python", "-m", "pytest", "-rA", *sorted(modules)]
            output = subprocess.run(pytest, cwd=repo, capture_output=True, text=True).stdout
        finally:
            git(repo, "reset", "-q", "--hard")
            git(repo, "clean", "-qfd")
        passed = re.findall(r"^(?:PASSED|XFAIL) (\S+)", output, re.MULTILINE)
        return {*task.tests} & {*passed, *(name.rpartition("::")[2] for name in passed)}

    if not (with_fix := passing([git(project, *change, "--", *code)])):
        raise MootError(f"No hidden test passes in {repo}, even with the project's own fix.")
    return sorted(with_fix - passing(diffs))
