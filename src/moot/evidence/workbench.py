"""Where seats' scripts run: redacted copies of the base and of each option's tree."""

import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import cached_property
from itertools import filterfalse
from pathlib import Path
from threading import Condition, Event, RLock
from typing import TYPE_CHECKING

from moot.compare.types import BASE
from moot.evidence.measurement import Reruns, Script
from moot.files import home
from moot.redact.code_options import CodeOption
from moot.redact.exhibits import withholds
from moot.redact.secrets import mask
from moot.redact.snapshot import Snapshot
from moot.repo.globs import matcher
from moot.repo.listing import JUNK
from moot.repo.paths import normal_path
from moot.repo.types import EXECUTABLE, PLAIN, File
from moot.sandbox import folders
from moot.sandbox.copies import COMMANDS_LOCK, Copy, locked
from moot.sandbox.types import SEAT_LIMITS, Limits, Mode, Output
from moot.text import ends

if TYPE_CHECKING:
    from moot.sandbox.sandbox import Sandbox
    from moot.sandbox.seat_copies import SeatCopies

KEPT_CHARACTERS = 12_000


class Workbench:
    """All that it writes is under `folder`. Safe to share between threads and processes.

    `checkouts` has the project's root in each option's own checkout, for its dependencies.
    """

    def __init__(
        self,
        snapshot: Snapshot,
        options: Sequence[CodeOption],
        folder: Path,
        mode: Mode,
        checkouts: Mapping[str, Path] | None = None,
    ) -> None:
        self._snapshot, self._folder, self._mode = snapshot, folder, mode
        self._files = {option.name: option.files for option in options} | {BASE: ()}
        self._checkouts = {name: path.resolve() for name, path in (checkouts or {}).items()}
        self._cancel, self._opening = Event(), RLock()
        self._busy, self._idle = 0, Condition()

    def trial(
        self,
        script: Script,
        runs: int,
        *,
        withheld: Sequence[str] = (),
        timed: bool = False,
        limits: Limits = SEAT_LIMITS,
        bare: bool = True,
        trees: Sequence[str] | None = None,
    ) -> Reruns:
        """Each run is in a fresh copy. Trees take turns, so a busy spell slows them alike."""

        def fresh(tree: str) -> Output:
            with self._turn("fresh", tree, alone=timed) as copy:
                self._copies.fill(copy, self._files[tree], withholds(withheld))
                return self._run(copy, script, limits)

        outputs: dict[str, tuple[Output, ...]] = dict.fromkeys(self._chosen(trees), ())
        for _ in range(runs):
            going = [tree for tree, so_far in outputs.items() if not any(o.stopped for o in so_far)]
            for tree, output in _each(fresh, going, side_by_side=not timed).items():
                outputs[tree] += (output,)
        if not bare:
            return Reruns(outputs=outputs)
        with self._turn("fresh", BASE) as copy:
            self._copies.fill(copy, (), lambda path: True)
            return Reruns(outputs=outputs, bare=self._run(copy, script, limits))

    def attempt(
        self,
        owner: str,
        script: Script,
        withheld: Sequence[str],
        trees: Sequence[str] | None = None,
    ) -> dict[str, Output]:
        """Once on each tree, in copies that are the owner's until `clear`."""

        def own(tree: str) -> Output:
            with self._turn(f"own/{owner}", tree) as copy:
                if not copy.filled:
                    self._copies.fill(copy, self._files[tree], withholds(withheld))
                return self._run(copy, script, SEAT_LIMITS)

        return _each(own, self._chosen(trees))

    def changed(self, owner: str, tree: str, withheld: Sequence[str] = ()) -> tuple[File, ...]:
        """What the owner has made, edited or deleted in its copy of a tree, less tools' caches."""
        with self._turn(f"own/{owner}", tree) as copy:
            if not copy.filled:
                return ()
            own, is_junk = {file.path: file for file in self._files[tree]}, matcher(JUNK)
            found = []
            for path, data in copy.written():
                based = self._copies.base / path
                was = own[path].data if path in own else based.is_file() and based.read_bytes()
                if data != was and not is_junk(path):
                    is_program = os.access(copy.tree / path, os.X_OK)
                    found.append(File(path, data, EXECUTABLE if is_program else PLAIN))
            had = {*self._copies.shared.paths, *own} - {p for p, f in own.items() if f.data is None}
            deleted = filterfalse(withholds(withheld), filterfalse(copy.has, had))
            return tuple(sorted([*found, *(File(path, None) for path in deleted)]))

    @cached_property
    def masked(self) -> tuple[str, ...]:
        """The files whose text in a copy is not the true one."""
        base, snapshot = self._copies.base, self._snapshot
        paths = [path for path in snapshot.paths() if (base / path).is_file()]
        return tuple(p for p, data in snapshot.contents(paths) if (base / p).read_bytes() != data)

    def see(self, snapshot: Snapshot, options: Sequence[CodeOption]) -> None:
        """Make later copies from these, which have more of the repository sealed."""
        with self._opening:
            self._snapshot = snapshot
            self._files |= {option.name: option.files for option in options}
            for name in ("_shared", "masked"):
                vars(self).pop(name, None)

    def has_scratch(self, owner: str) -> bool:
        return any((self._folder / "own" / owner).glob("*/filled"))

    def clear(self, owner: str = "") -> None:
        """Remove one owner's copies, or everything."""
        folders.remove(self._folder / "own" / owner if owner else self._folder)

    def stop(self) -> None:
        """End the commands under way, and wait for them. Their outputs are not kept."""
        self._cancel.set()
        with self._idle:
            self._idle.wait_for(lambda: not self._busy)

    @cached_property
    def _sandbox(self) -> "Sandbox":
        from moot.sandbox.sandbox import Sandbox

        return Sandbox.open(Path(self._snapshot.state.root), self._mode, [home(), self._folder])

    @cached_property
    def _shared(self) -> "SeatCopies":
        from moot.sandbox.seat_copies import SeatCopies

        folder = self._folder / f"base-{len(self._snapshot.state.sealed)}"
        return SeatCopies(self._sandbox, self._snapshot, folder, self._checkouts.values())

    @property
    def _copies(self) -> "SeatCopies":
        with self._opening:
            return self._shared

    def _chosen(self, trees: Sequence[str] | None) -> list[str]:
        return [tree for tree in self._files if not trees or tree in trees]

    def _run(self, copy: Copy, script: Script, limits: Limits) -> Output:
        files = (File(normal_path(f.path), f.text.encode(), EXECUTABLE) for f in script.files)
        folders.write(copy.tree, files)
        output = self._sandbox.run(copy, script.command, limits, self._cancel)
        self._copies.keep_bytecode(copy)
        # A candidate's own dependencies hold the name of its worktree.
        text = self._snapshot.state.aliases.hidden(ends(output.text, KEPT_CHARACTERS))
        return output.model_copy(update={"text": mask(text)})

    @contextmanager
    def _turn(self, group: str, tree: str, *, alone: bool = False) -> Iterator[Copy]:
        """Holds a copy. A timed command shares the machine with no other command of any run."""
        folder = self._folder / group / str([*self._files].index(tree))
        with self._idle:
            self._busy += 1
        try:
            with (
                locked(folder / "lock", self._cancel),
                locked(home() / COMMANDS_LOCK, self._cancel, shared=not alone),
            ):
                yield self._copies.at(folder, self._checkouts.get(tree))
        finally:
            with self._idle:
                self._busy -= 1
                self._idle.notify_all()


def _each(
    run: Callable[[str], Output], trees: Sequence[str], side_by_side: bool = True
) -> dict[str, Output]:
    with ThreadPoolExecutor(os.cpu_count() if side_by_side else 1) as pool:
        return dict(zip(trees, pool.map(run, trees), strict=True))
