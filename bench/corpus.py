"""The quality benchmark's decisions, and the code bases that they are about.

Every case is model-labelled. `python -m bench.corpus` checks each label against the real code.
"""

import argparse
import hashlib
import json
import os
import subprocess
import sys
import sysconfig
import tarfile
import tempfile
import tomllib
import venv
from collections.abc import Iterator
from functools import cache
from pathlib import Path, PurePosixPath
from typing import Any, Literal, Self

from filelock import FileLock
from platformdirs import user_cache_path
from pydantic import Field, model_validator

from moot.brief import Frozen, Option
from moot.errors import MootError
from moot.text import plural

CASES = Path(__file__).parent / "cases"
PROBE_SECONDS = 120

Tag = Literal["easy", "hard", "two-files", "docs-contradict", "no-option", "three-options"]

# Some of these packages are also installed beside moot: a probe must not test that copy.
_PROBE_START = """\
import ast, json, pathlib, sys
ROOT = pathlib.Path(sys.argv[3])
sys.path.insert(0, sys.argv[1])
assert pathlib.Path(__import__(sys.argv[2]).__file__).is_relative_to(sys.argv[1])
def report(works):
    print(json.dumps(works))
def least(figures):
    print(figures)
    report({name: figure == min(figures.values()) for name, figure in figures.items()})
"""


class Span(Frozen):
    """Text in a file: `anchor`, or from it to the end of the next `through`.

    The anchor occurs once in the file, or is the first that follows `after`, which occurs once.
    """

    path: str
    anchor: str = Field(min_length=1)
    after: str = ""
    through: str = ""

    def find(self, text: str) -> tuple[int, int]:
        unique = self.after or self.anchor
        if (count := text.count(unique)) != 1:
            raise MootError(f"{self.path} has {unique!r} {count} times. Anchor on unique text.")
        start = text.find(self.anchor, text.index(unique) + len(self.after))
        end = text.find(self.through, start + len(self.anchor))
        if start < 0 or end < 0:
            raise MootError(f"{self.path} has no match for {self!r}. Correct the anchor.")
        return start, end + len(self.through)

    def lines(self, tree: Path) -> tuple[str, int, int]:
        text = (tree / self.path).read_bytes().decode()
        start, end = self.find(text)
        return self.path, text.count("\n", 0, start) + 1, text.count("\n", 0, end - 1) + 1


class Edit(Span):
    replacement: str

    def apply(self, text: str) -> str:
        start, end = self.find(text)
        return text[:start] + self.replacement + text[end:]


class Variant(Frozen):
    """`answer` is None when no option works. `misleading` is docs that the code contradicts."""

    answer: str | None = None
    deciding: tuple[Span, ...] = Field(min_length=1)
    misleading: tuple[Span, ...] = ()
    edits: tuple[Edit, ...] = ()


class CodeBase(Frozen):
    """A pinned sdist. `omit` is left out of both variants, since it would betray the patch.

    `requires` is what the package needs in order to run.
    """

    name: str
    version: str
    sha256: str
    held_out: bool
    package: str
    import_root: str
    omit: tuple[str, ...]
    prelude: str
    requires: tuple[str, ...] = ()


class Question(Frozen):
    id: str
    question: str
    feature: str = ""
    constraints: tuple[str, ...] = ()
    options: tuple[Option, ...] = Field(min_length=2)

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(option.name for option in self.options)


class Rivals(Question):
    """Patches for one problem. Each option is named by its file, which lies beside `repo`.

    `selectors` says of other selectors whether their choice passed.
    """

    repo: Path
    passing: tuple[str, ...]
    selectors: dict[str, bool] = {}


class Single(Question):
    """A case with no twin. A close trade-off has neither `answer` nor `probe`."""

    code_base: CodeBase
    answer: str | None = None
    probe: str = ""


class Case(Question):
    """A decision that reading settles, and its twin."""

    code_base: CodeBase
    tags: tuple[Tag, ...]
    probe: str
    original: Variant
    twin: Variant

    @property
    def held_out(self) -> bool:
        return self.code_base.held_out

    def variant(self, twin: bool) -> Variant:
        return self.twin if twin else self.original

    @model_validator(mode="after")
    def _is_consistent(self) -> Self:
        variants = (self.original, self.twin)
        answers = {variant.answer for variant in variants}
        if len(answers) != 2 or not answers <= {*self.names, None}:
            raise ValueError(f"{self.id}: the answers must differ, and name an option or none")
        if self.original.edits or not self.twin.edits:
            raise ValueError(f"{self.id}: the twin, and only the twin, has edits")
        earned: dict[Tag, bool] = {
            "two-files": all(len({span.path for span in v.deciding}) > 1 for v in variants),
            "docs-contradict": any(variant.misleading for variant in variants),
            "no-option": None in answers,
            "three-options": len(self.options) == 3,
        }
        if wrong := [tag for tag, holds in earned.items() if holds != (tag in self.tags)]:
            raise ValueError(f"{self.id}: the tags {wrong} do not match the case")
        return self


def load_cases() -> list[Case]:
    """The cases that reading settles, by code base. Nothing is downloaded."""
    cases: list[Case] = []
    for path in sorted(CASES.glob("*.toml")):
        data: dict[str, Any] = tomllib.loads(path.read_text(encoding="utf-8"))
        cases += (Case(code_base=data["code_base"], **case) for case in data["case"])
    if len({case.id for case in cases}) != len(cases):
        raise MootError(f"Two cases in {CASES} have the same id. Rename one.")
    return cases


def load_set(name: str) -> list[Single]:
    """The `measured` or the `close` cases."""
    bases = {case.code_base.name: case.code_base for case in load_cases()}
    data = tomllib.loads((CASES / "sets" / f"{name}.toml").read_text(encoding="utf-8"))
    return [Single(**case | {"code_base": bases[case["code_base"]]}) for case in data["case"]]


def load_rivals(folder: Path) -> list[Rivals]:
    """From a folder in the format that bench/README.md gives."""
    if not (key := folder / "answers.toml").is_file():
        raise MootError(f"There is no {key}. Name the folder of rival patches with --rivals.")
    cases = []
    for name, labels in tomllib.loads(key.read_text(encoding="utf-8")).items():
        case = folder.resolve() / name
        patches = sorted(patch.name for patch in case.glob("*.diff"))
        repos = [git.parent for git in case.glob("*/.git")]
        is_whole = {*labels["passing"]} <= {*patches} and (case / "problem.md").is_file()
        if not is_whole or len(repos) != 1:
            raise MootError(f"{case} needs problem.md, one repository, and each patch as a .diff.")
        cases.append(
            Rivals(
                id=name,
                question="Which patch should we merge to fix this problem?",
                options=tuple(Option(name=patch) for patch in patches),
                repo=repos[0],
                **labels,
            )
        )
    return cases


def cache_folder() -> Path:
    folder = Path(os.environ.get("MOOT_BENCH_CACHE") or user_cache_path("moot-bench")).resolve()
    folder.mkdir(parents=True, exist_ok=True)
    return folder


def _download(base: CodeBase, target: Path) -> None:
    with tempfile.TemporaryDirectory(dir=target.parent) as scratch:
        # With the hash in a requirements file, pip checks it before it runs any build code.
        pin = Path(scratch, "pin.txt")
        pin.write_text(f"{base.name}=={base.version} --hash=sha256:{base.sha256}\n")
        pip = [sys.executable, "-m", "pip", "download", "--no-deps", "--no-binary", base.name]
        done = subprocess.run(
            [*pip, "-r", str(pin), "-d", scratch], capture_output=True, text=True, check=False
        )
        if done.returncode:
            raise MootError(
                f"pip could not download {base.name} {base.version}: {_last_line(done.stderr)} "
                "Check that pip is installed and can reach its index."
            )
        next(Path(scratch).glob("*.tar.gz")).replace(target)


def _sdist(base: CodeBase) -> Path:
    path = cache_folder() / f"{base.name}-{base.version}.tar.gz"
    if not path.exists():
        _download(base, path)
    if hashlib.sha256(path.read_bytes()).hexdigest() != base.sha256:
        raise MootError(f"{path} does not have the pinned sha256. Delete it and run again.")
    return path


@cache
def _files(base: CodeBase) -> dict[str, bytes]:
    files = {}
    with tarfile.open(_sdist(base)) as archive:
        for member in archive:
            path = PurePosixPath(*PurePosixPath(member.name).parts[1:])
            omitted = ".." in path.parts or any(map(path.is_relative_to, base.omit))
            if member.isfile() and not omitted and (file := archive.extractfile(member)):
                files[str(path)] = file.read()
    return files


def _write_tree(base: CodeBase, edits: tuple[Edit, ...], folder: Path) -> None:
    # Patched in memory and written in one pass, so that no file's time shows the patch.
    files = dict(_files(base))
    for edit in edits:
        files[edit.path] = edit.apply(files[edit.path].decode()).encode()
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)


def _write_environment(base: CodeBase, folder: Path, tree: Path) -> None:
    """A virtual environment with an editable install of `tree`."""
    venv.create(folder, symlinks=os.name != "nt")
    packages = Path(sysconfig.get_path("purelib", "venv", {"base": str(folder)}))
    (packages / "project.pth").write_text(f"{tree / base.import_root}\n")
    (folder / ".gitignore").write_text("*\n")
    pip = [sys.executable, "-m", "pip", "install", "-qq", "--no-deps", "--target", str(packages)]
    if base.requires and subprocess.run([*pip, *base.requires], check=False).returncode:
        raise MootError(f"pip could not install what {base.name} needs. See its message above.")


def checkout(case: Case | Single, twin: bool = False) -> Path:
    """The variant's repository, as a cached plain folder. Treat it as read-only.

    Originals get a folder each too: one that many cases shared would show which variant it is.
    """
    base, edits = case.code_base, case.variant(twin).edits if isinstance(case, Case) else ()
    recipe = json.dumps([case.id, base.sha256, base.omit, [edit.model_dump() for edit in edits]])
    root = cache_folder()
    tree = root / hashlib.sha256(recipe.encode()).hexdigest()[:16] / base.name
    with FileLock(root / "lock"):
        if not tree.exists():
            with tempfile.TemporaryDirectory(dir=root) as scratch:
                _write_tree(base, edits, Path(scratch, base.name))
                if isinstance(case, Single):
                    _write_environment(base, Path(scratch, base.name, ".venv"), tree)
                tree.parent.mkdir(exist_ok=True)
                Path(scratch, base.name).rename(tree)
    return tree


def deciding_lines(case: Case, twin: bool) -> list[tuple[str, int, int]]:
    """Path, first line and last line (from 1, inclusive) of each fact that decides the case."""
    tree = checkout(case, twin)
    return sorted(span.lines(tree) for span in case.variant(twin).deciding)


def _last_line(output: str) -> str:
    return output.strip().rpartition("\n")[2]


def probe_script(case: Case | Single) -> str:
    return "\n".join([_PROBE_START, case.code_base.prelude, case.probe])


def working_options(case: Case | Single, twin: bool) -> list[str]:
    """Run the case's probe against the variant: the options that meet the constraints."""
    base = case.code_base
    tree = checkout(case, twin)
    python = str(tree / ".venv/bin/python") if isinstance(case, Single) else sys.executable
    with tempfile.TemporaryDirectory() as scratch:
        done = subprocess.run(
            [python, "-IB", "-X", "utf8", "-", tree / base.import_root, base.package, tree],
            input=probe_script(case),
            cwd=scratch,
            capture_output=True,
            encoding="utf-8",
            timeout=PROBE_SECONDS,
            check=False,
        )
    if done.returncode:
        raise MootError(f"The probe crashed: {_last_line(done.stderr)}")
    works = json.loads(_last_line(done.stdout) or "{}")
    if set(works) != set(case.names):
        raise MootError(f"The probe reported on {sorted(works)}. Report on every option.")
    return [name for name in case.names if works[name]]


def faults(case: Case | Single, twin: bool) -> Iterator[str]:
    """What is wrong with a variant's label or anchors."""
    variant = case.variant(twin) if isinstance(case, Case) else case
    try:
        if isinstance(variant, Variant):
            for span in variant.deciding + variant.misleading:
                span.lines(checkout(case, twin))
        working = working_options(case, twin)
    except (MootError, subprocess.TimeoutExpired) as error:
        yield str(error)
        return
    if working != ([variant.answer] if variant.answer else []):
        yield f"Labelled {variant.answer!r}, but the probe found that {working} work."


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m bench.corpus", description=__doc__)
    parser.add_argument("prefix", nargs="?", default="", help="check only ids that start so")
    prefix = parser.parse_args().prefix
    labels: list[tuple[Case | Single, bool]] = [(case, False) for case in load_set("measured")]
    labels += [(case, twin) for case in load_cases() for twin in (False, True)]
    labels = [(case, twin) for case, twin in labels if case.id.startswith(prefix)]
    if not labels:
        parser.error(f"no case's id starts with {prefix!r}")
    failed = 0
    for case, twin in labels:
        for fault in faults(case, twin):
            failed += 1
            print(f"{case.id}{' (twin)' * twin}: {fault}", file=sys.stderr)
    print(f"{plural(len(labels), 'label')}: {len(labels) - failed} hold, {failed} fail")
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main())
