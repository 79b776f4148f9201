"""Runs on disk, and runs exported as one file.

run.json        what was asked, sealed, and with which models: `Header`
sealed.json     the leaning, and all else that would show it: `Sealed`
snapshot.json   a digest of each file of the repository
candidates.json the base and the candidates, by their real names: `Candidates`
trees/          a private git repository with their files: `Store`
journal.jsonl   everything that happened
scratch/        copies in which commands run, until the run ends
result.json     where the run stood when it last ended or paused
"""

import json
import secrets
import shutil
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import cache, cached_property, partial
from pathlib import Path
from typing import Any, TypeVar

from pydantic import Field
from pydantic_core import to_json

from moot.brief import Brief, Frozen, Notice, Option
from moot.errors import InputError, MootError, Stopped
from moot.evidence.workbench import Workbench
from moot.files import held, home, unwritable, write_text
from moot.panel.experiments import Experiments
from moot.panel.journal import FORMAT, Journal
from moot.protocols.comparison import Earlier, EarlierRun
from moot.protocols.procedure import Procedure
from moot.protocols.registry import COMPARE, NAMES, procedure
from moot.redact.redactor import Redactor
from moot.redact.snapshot import Snapshot, SnapshotState
from moot.redact.types import Cut, Exhibit
from moot.repo.git import author, repository_root
from moot.repo.store import Store
from moot.repo.types import Candidates
from moot.run import upgrade
from moot.settings import Models, Settings
from moot.text import read_text

MAX_BUNDLE_BYTES = 50_000_000
MAX_BUNDLE_MARKS = 2_000_000
"""Commas and opening brackets. Parsing costs memory by the value, and `{},` is only three bytes."""

F = TypeVar("F", bound=Frozen)


class Header(Frozen):
    """`draft` is the brief before the clerk. `refusal` is the gate's reason, if it gave one."""

    id: str = Field(pattern=r"^[\w-]+$")
    protocol: str
    created: str
    seed: int
    asker: str = ""
    root: str | None
    commit: str | None
    draft: dict[str, Any]
    models: Models
    clerk: bool | None = None
    force: bool = False
    refusal: str | None = None
    exhibits: tuple[Exhibit, ...] = ()
    exclude: tuple[str, ...] = ()
    hide: tuple[str, ...] = ()
    records: str | None = None
    cuts: tuple[Cut, ...] = ()
    notices: tuple[Notice, ...] = ()

    def brief(self) -> Brief[Any]:
        terms = procedure(self.protocol).terms
        return Brief[terms].model_validate(self.draft)  # type: ignore[valid-type]


class Sealed(Frozen):
    """`rivals` has the name that the user typed for each option that exists as code.

    `code` has the flags that gave those, for a follow-up. `tries` are earlier runs on them.
    """

    leaning: str | None = None
    removed: tuple[str, ...] = ()
    typed: tuple[Option, ...] = ()
    terms: dict[str, str] = {}
    earlier: Earlier | None = None
    rivals: dict[str, str] = {}
    code: dict[str, Any] = {}
    tries: tuple[EarlierRun, ...] = ()


@dataclass
class Run:
    """A run's folder, or with no `folder` one that lives in memory: a bundle or a dry run."""

    header: Header
    sealed: Sealed
    journal: Journal
    folder: Path | None = None
    stored: dict[str, Any] | None = None
    held_notes: tuple[str, ...] = ()

    @property
    def procedure(self) -> Procedure[Any, Any]:
        return procedure(self.header.protocol)

    @property
    def _own_folder(self) -> Path:
        if self.folder is None:
            raise InputError("A bundle can be shown, verified and reopened, but not continued.")
        return self.folder

    @cached_property
    def snapshot(self) -> Snapshot:
        return Snapshot(_typed(SnapshotState, self._own_folder / "snapshot.json"))

    @cached_property
    def redactor(self) -> Redactor:
        header, draft = self.header, self.header.draft
        return Redactor(
            Path(header.root) if header.root else None,
            self.candidates,
            self.trees if self.candidates else None,
            exclude=(*header.exclude, *(f"/{path}" for path in header.hide)),
            pinned=draft.get("files", ()),
            options=[option["name"] for option in draft.get("options", ())],
            question=draft.get("question", ""),
            feature=draft.get("feature", ""),
            sealed=self.sealed.removed,
            is_blind=header.protocol != COMPARE,
        )

    @cached_property
    def candidates(self) -> Candidates | None:
        """None if it has neither candidates nor checks, and in a bundle."""
        file = self.folder and self.folder / "candidates.json"
        return _typed(Candidates, file) if file and file.exists() else None

    @cached_property
    def trees(self) -> Store:
        """Where the trees of its `candidates` are."""
        if not (self.folder and (self.folder / "trees/prefix").is_file()):
            raise MootError(f"Run {self.header.id} has lost its trees. Start anew.", code="damaged")
        return Store(self.folder / "trees")

    @property
    def roots(self) -> dict[str, Path]:
        """The project's root in each candidate's checkout."""
        rivals = self.candidates.options if self.candidates else ()
        return {rival.name: Path(rival.tree.checkout, self.trees.prefix) for rival in rivals}

    def workbench(self) -> Workbench | None:
        """Where its commands run, if the user allowed any."""
        kept = Experiments(self.journal)
        if self.folder is None or not kept.execution.runs_code:
            return None
        folder, mode = self.folder / "scratch", kept.execution.sandbox
        return Workbench(self.snapshot, kept.options, folder, mode, self.roots)

    def save(self, name: str, value: Frozen) -> None:
        if self.folder is None:
            return
        text = to_json(value.model_dump(mode="json") | {"format": FORMAT}).decode()
        try:
            write_text(self.folder / f"{name}.json", text, private=True)
        except OSError as error:
            raise Stopped(unwritable(error), code="disk") from error

    def warn(self, *notices: Notice) -> None:
        self.header = self.header.model_copy(update={"notices": (*self.header.notices, *notices)})

    def held(self, name: str = "run", *, wait: float) -> AbstractContextManager[None]:
        """One process at a time. The system frees the lock if its holder is killed."""
        return _locked(self._own_folder, name, wait)

    @property
    def is_finished(self) -> bool:
        return (self.stored or {}).get("status") == "finished"

    def is_running(self) -> bool:
        return self.folder is not None and is_running(self.folder)

    def held_seat(self, seat: str) -> AbstractContextManager[None]:
        return self.held(f"seat-{seat}", wait=60)

    def is_seat_busy(self, seat: str) -> bool:
        """Its agent's command is under way. To take it over would run that command twice."""
        return self.folder is not None and is_running(self.folder, f"seat-{seat}")


def _locked(folder: Path, name: str, wait: float) -> AbstractContextManager[None]:
    message = f"Another process is working on run {folder.name}. Wait for it to end."
    return held(folder / f"{name}.lock", wait, Stopped(message, code="busy"))


def is_running(folder: Path, lock: str = "run") -> bool:
    """False too where the lock cannot be tried, as in a read-only home."""
    if not (folder / f"{lock}.lock").exists():
        return False
    try:
        with _locked(folder, lock, 0):
            return False
    except Stopped as stop:
        return stop.code == "busy"


def new_id() -> str:
    return secrets.token_hex(5)


def new_header(
    draft: Brief[Any], settings: Settings, root: Path | None, snapshot: Snapshot, **fields: Any
) -> Header:
    return Header(
        id=new_id(),
        created=datetime.now(UTC).isoformat(timespec="seconds"),
        asker=author(root) if root else "",
        root=str(root) if root else None,
        commit=snapshot.state.commit,
        draft=draft.model_dump(mode="json"),
        models=settings.models,
        records=settings.records,
        **fields,
    )


def create(planned: Run) -> Run:
    """Give a planned run its folder. It appears whole or not at all."""
    runs = home() / "runs"
    draft = runs / f".{planned.header.id}"
    try:
        home().mkdir(mode=0o700, parents=True, exist_ok=True)
        runs.mkdir(mode=0o700, exist_ok=True)
        draft.mkdir(mode=0o700)
        planned.folder = draft
        planned.save("run", planned.header)
        planned.save("sealed", planned.sealed)
        planned.save("snapshot", planned.snapshot.state)
        if candidates := planned.candidates:
            planned.trees.save(draft / "trees", candidates)
            planned.save("candidates", candidates)
            del planned.trees
        write_text(draft / "journal.jsonl", "", private=True)
        journal = Journal(draft / "journal.jsonl")
        for key, value in planned.journal.items():
            journal.put(key, value)
        planned.folder = draft.rename(runs / planned.header.id)
    except (OSError, Stopped) as error:
        shutil.rmtree(draft, ignore_errors=True)
        cause = error if isinstance(error, OSError) else error.__cause__
        assert isinstance(cause, OSError)
        raise MootError(unwritable(cause)) from error
    planned.journal = Journal(planned.folder / "journal.jsonl")
    return planned


@contextmanager
def _reading(path: Path, fault: MootError | None = None) -> Iterator[None]:
    """Whatever is stored may have any shape. A failed validation is a `ValueError` too."""
    try:
        yield
    except (LookupError, TypeError, ValueError, AttributeError, RecursionError):
        raise fault or MootError(f"{path} is damaged.", code="damaged") from None
    except OSError as error:
        raise MootError(f"Cannot read {path}: {error.strerror}.", code="damaged") from error


def _current(path: Path, name: str, value: dict[str, Any]) -> dict[str, Any]:
    """One of a run's files, or that part of a bundle, in today's format."""
    if (found := value.pop("format", 1)) == 1:
        value = upgrade.file(name, value)
    elif found != FORMAT:
        raise InputError(f"{path} has format {found}; this moot reads {FORMAT}. Upgrade.")
    # A result's own `format` is that of `--json`.
    return {"format": 1} | value if name == "result" else value


def _load(path: Path) -> dict[str, Any]:
    with _reading(path):
        return _current(path, path.stem, json.loads(path.read_bytes()))


def _typed(kind: type[F], path: Path) -> F:
    with _reading(path):
        return kind.model_validate(_load(path))


def header_of(folder: Path) -> Header:
    with _reading(folder / "run.json"):
        return _header(_load(folder / "run.json"))


def _header(value: dict[str, Any]) -> Header:
    header = Header.model_validate(value)
    if header.protocol not in (*NAMES, COMPARE):
        raise ValueError(f"there is no protocol {header.protocol}")
    header.brief()
    return header


def stored_result(folder: Path) -> dict[str, Any] | None:
    return _load(folder / "result.json") if (folder / "result.json").exists() else None


def folders() -> list[Path]:
    """Every run's folder, newest first."""
    found = (path for path in (home() / "runs").glob("[!.]*/sealed.json"))
    return [path.parent for path in sorted(found, key=lambda p: -p.stat().st_mtime_ns)]


def find(name: str | Path, repo: str | Path | None = None) -> Run:
    """By ID, a unique prefix of one, or the path of a bundle.

    `last` is the newest run about `repo`, or about the repository that we are in. If that has
    none, it is the newest of all: see `elsewhere`.
    """
    matching = [] if isinstance(name, Path) else _matching(name, repo)
    if not matching and Path(name).is_file():
        return _bundled(Path(name))
    if not matching:
        raise InputError(f"There is no run or bundle {str(name)!r}. To list runs: moot runs")
    if len(matching) > 1:
        ids = ", ".join(folder.name for folder in matching[:4])
        raise InputError(f"{name!r} starts several runs' IDs ({ids}). Give more of it.")
    (folder,) = matching
    header, sealed = header_of(folder), _typed(Sealed, folder / "sealed.json")
    stored, path = stored_result(folder), folder / "journal.jsonl"
    with _reading(path):
        journal = Journal(path, partial(upgrade.entry, header.draft))
    return Run(header, sealed, journal, folder, stored)


def _is_about(repo: str | Path | None) -> Callable[[str | None], bool]:
    """Whether a run with some root belongs to this repository, or to this plain folder."""
    here = Path(repo or Path.cwd()).resolve()
    top = repository_root(here).resolve()
    in_git = (top / ".git").exists()

    @cache
    def about(root: str | None) -> bool:
        if root is None:
            return not in_git
        if not in_git:
            return here.is_relative_to(root)
        return Path(root).is_relative_to(top) and repository_root(Path(root)).resolve() == top

    return about


def elsewhere(run: Run, repo: str | Path | None = None) -> str | None:
    """The other repository that a stored run is about, if it is not about this one."""
    return None if run.folder is None or _is_about(repo)(run.header.root) else run.header.root


def _last(repo: str | Path | None) -> list[Path]:
    every, about = folders(), _is_about(repo)
    for folder in every:
        with suppress(MootError):
            if about(_typed(Header, folder / "run.json").root):
                return [folder]
    return every[:1]


def _matching(name: str, repo: str | Path | None) -> list[Path]:
    if name == "last":
        return _last(repo)
    if not name.isalnum():
        return []
    return [path.parent for path in (home() / "runs").glob(f"{name.lower()}*/sealed.json")]


def _bundled(path: Path) -> Run:
    text = read_text(path, "bundle", MAX_BUNDLE_BYTES)
    if sum(map(text.count, ",{[")) > MAX_BUNDLE_MARKS:
        raise InputError(
            f"The bundle {path} is over the limit of {MAX_BUNDLE_MARKS:,} commas and opening "
            "brackets. To make a true one: moot export RUN"
        )
    broken = InputError(f"{path} is not a whole bundle. To make one: moot export RUN")
    with _reading(path, broken):
        bundle = json.loads(text)
        run, sealed, stored = (
            _current(path, name, bundle.get(name, {}) | {"format": bundle["format"]})
            for name in ("run", "sealed", "result")
        )
        if stored["status"] != "finished":
            raise broken
        header = _header(run)
        journal = Journal.of(bundle["journal"], partial(upgrade.entry, header.draft))
        return Run(header, Sealed.model_validate(sealed), journal, stored=stored)
