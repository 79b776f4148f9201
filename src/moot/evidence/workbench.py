"""Where scripts run: copies of the snapshot and of each option's tree, in the sandbox."""

import marshal
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from threading import Condition, Event, Lock
from typing import TYPE_CHECKING, Literal
from uuid import uuid4

from moot.compare.types import BASE
from moot.errors import Stopped
from moot.evidence.measurement import Output, Reruns, Script
from moot.files import home
from moot.redact.code_options import CodeOption
from moot.redact.exhibits import withholds
from moot.redact.secrets import mask
from moot.redact.snapshot import Snapshot
from moot.repo.paths import normal_path
from moot.repo.types import LINK
from moot.sandbox.types import File, Limits

if TYPE_CHECKING:
    from moot.sandbox.copies import Copy
    from moot.sandbox.sandbox import Sandbox

SEAT_LIMITS = Limits()
CHECK_LIMITS = Limits(seconds=900)


class Workbench:
    """All that it writes is under `folder`. Safe to share between threads and processes."""

    def __init__(
        self,
        snapshot: Snapshot,
        options: Sequence[CodeOption],
        folder: Path,
        mode: Literal["auto", "none"],
    ) -> None:
        self._snapshot = snapshot
        self._options = {option.name: option for option in options}
        self._trees = [*self._options, BASE]
        self._folder = folder
        self._mode = mode
        self._cancel = Event()
        self._exporting = Lock()
        self._busy, self._idle = 0, Condition()

    @cached_property
    def sandbox(self) -> "Sandbox":
        from moot.sandbox.sandbox import Sandbox

        return Sandbox.open(Path(self._snapshot.state.root), self._mode, unseen=[home()])

    def trial(
        self,
        script: Script,
        runs: int,
        *,
        withheld: Sequence[str] = (),
        timed: bool = False,
        limits: Limits = SEAT_LIMITS,
        bare: bool = True,
    ) -> Reruns:
        """Each run is in a fresh copy. Trees take turns, so a busy spell slows them alike."""
        outputs: dict[str, tuple[Output, ...]] = dict.fromkeys(self._trees, ())
        for _ in range(runs):
            for tree, earlier in outputs.items():
                if not (earlier and earlier[-1].stopped):
                    files = self._files(tree, withheld)
                    outputs[tree] += (self._fresh(files, script, limits, timed),)
        return Reruns(
            outputs=outputs, bare=self._fresh([], script, limits, False) if bare else None
        )

    def see(self, snapshot: Snapshot) -> None:
        """Make later copies from this one, which has more of the repository sealed."""
        with self._exporting:
            self._snapshot = snapshot
            vars(self).pop("_base", None)

    def has_scratch(self, owner: str) -> bool:
        return self._scratch(owner, BASE).filled

    def attempt(self, owner: str, script: Script, withheld: Sequence[str]) -> dict[str, Output]:
        """Once on each tree, in copies that are the owner's until `clear`."""
        outputs = {}
        for tree in self._trees:
            copy = self._scratch(owner, tree)
            files = None if copy.filled else self._files(tree, withheld)
            with self._turn(alone=False):
                if files is not None:
                    self.sandbox.fill(copy.folder, files)
                outputs[tree] = self._run(copy, script, SEAT_LIMITS)
        return outputs

    def clear(self, owner: str = "") -> None:
        """Remove one owner's copies, or everything."""
        if (folder := self._folder / "own" / owner if owner else self._folder).exists():
            from moot.sandbox.folders import remove

            remove(folder)

    def stop(self) -> None:
        """End the commands under way, and wait for them. Their outputs are not kept."""
        self._cancel.set()
        with self._exporting, self._idle:
            self._idle.wait_for(lambda: not self._busy)

    def _scratch(self, owner: str, tree: str) -> "Copy":
        from moot.sandbox.copies import Copy

        return Copy(self._folder / "own" / owner / str(self._trees.index(tree)))

    def _fresh(self, files: list[File], script: Script, limits: Limits, timed: bool) -> Output:
        from moot.sandbox.copies import Copy

        copy = Copy(self._folder / uuid4().hex)
        with self._turn(alone=timed):
            try:
                return self._run(self.sandbox.fill(copy.folder, files), script, limits)
            finally:
                copy.remove()

    def _run(self, copy: "Copy", script: Script, limits: Limits) -> Output:
        copy.write((normal_path(f.path), f.text.encode(), "100755") for f in script.files)
        outcome = self.sandbox.run(copy, script.command, limits, self._cancel)
        self._go_on()
        stopped = limits.reason(outcome.stopped) if outcome.stopped else ""
        return Output(text=mask(outcome.output), exit_code=outcome.exit_code, stopped=stopped)

    def _go_on(self) -> None:
        if self._cancel.is_set():
            raise Stopped("Interrupted.", code="interrupted")

    @contextmanager
    def _turn(self, *, alone: bool) -> Iterator[None]:
        """A timed command shares the machine with no other command of any run."""
        import fcntl

        home().mkdir(mode=0o700, parents=True, exist_ok=True)
        with self._counted(), (home() / "commands.lock").open("a") as lock:
            while True:
                self._go_on()
                try:
                    fcntl.flock(lock, (fcntl.LOCK_EX if alone else fcntl.LOCK_SH) | fcntl.LOCK_NB)
                    break
                except BlockingIOError:
                    time.sleep(0.02)
            yield

    @contextmanager
    def _counted(self) -> Iterator[None]:
        with self._idle:
            self._busy += 1
        try:
            yield
        finally:
            with self._idle:
                self._busy -= 1
                self._idle.notify_all()

    def _files(self, tree: str, withheld: Sequence[str]) -> list[File]:
        with self._exporting:
            self._go_on()
            files = {file[0]: file for file in self._base}
        for changed in self._options[tree].files if tree != BASE else ():
            files.pop(changed.path, None)
            if changed.data is not None:
                files[changed.path] = (changed.path, changed.data, changed.mode)
        hidden = withholds(withheld)
        kept = (file for file in files.values() if not (withheld and hidden(file[0])))
        return sorted(kept, key=lambda file: (file[2] == LINK, file[0]))

    @cached_property
    def _base(self) -> list[File]:
        """Masking every file is slow, and each command of a relay is a new process."""
        kept = self._folder / f"files-{len(self._snapshot.state.sealed)}"
        if not kept.exists():
            self._folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            draft = self._folder / uuid4().hex
            draft.write_bytes(marshal.dumps([tuple(file) for file in self._snapshot.export()]))
            draft.replace(kept)
        files: list[File] = marshal.loads(kept.read_bytes())
        return files
