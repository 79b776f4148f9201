"""A `--check` command, with the files that it needs and the options that edit them."""

import os
import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path, PurePosixPath

from moot.errors import InputError
from moot.evidence.checks.experiment import unfit
from moot.evidence.measurement import File, Script
from moot.panel.experiments import UserCheck
from moot.redact.code_options import CodeOption, text_of
from moot.redact.snapshot import Snapshot
from moot.repo.file_types import is_prose, is_test

MOST_CHECKS = 12
_WORD = re.compile(r""""([^"\n]{1,250})"|'([^'\n]{1,250})'|([^\s"'=;&|()<>:]{1,250})""")
_SCRIPTS = (".py", ".sh", ".js", ".mjs", ".ts", ".rb")
# What tells a runner which tests to run, and how.
_SETTINGS = {
    "make": ("Makefile",),
    "pytest": ("conftest.py", "pytest.ini"),
    "tox": ("tox.ini",),
    **dict.fromkeys(("npm", "pnpm", "yarn"), ("package.json",)),
}


@dataclass
class UserChecks:
    snapshot: Snapshot
    options: Sequence[CodeOption]
    confined: bool

    def of(self, commands: Sequence[str]) -> tuple[UserCheck, ...]:
        commands = [commands] if isinstance(commands, str) else list(dict.fromkeys(commands))
        if len(commands) > MOST_CHECKS:
            raise InputError(f"A run takes up to {MOST_CHECKS} checks. Join some with &&.")
        for fault in filter(None, (unfit(Script(command=command)) for command in commands)):
            raise InputError(f"--check: {fault}")
        return tuple(map(self._check, commands))

    def _check(self, command: str) -> UserCheck:
        root = Path(self.snapshot.state.root)
        words = dict.fromkeys("".join(found) for found in _WORD.findall(command))
        named = list(dict.fromkeys(filter(None, map(self._named, words))))
        files = {path: file for path in named if (file := self._newer(path))}
        folders = [path for path in named if (root / path).is_dir()]
        settings = {name for word in words for name in _SETTINGS.get(PurePosixPath(word).name, ())}

        def is_its_own(path: str) -> bool:
            in_scope = not named or any(map(PurePosixPath(path).is_relative_to, folders))
            old_test = in_scope and is_test(path) and path in self.snapshot.state.files
            own = path in named or PurePosixPath(path).name in settings or old_test
            return own and path not in files

        edits = {o.name: tuple(f.path for f in o.files if is_its_own(f.path)) for o in self.options}
        return UserCheck(
            # Seats see the command, and no request holds a path of this machine.
            command=command if "cd" in words else command.replace(f"{root}/", "./"),
            files=tuple(files.values()),
            edited={name: paths for name, paths in edits.items() if paths},
        )

    def _named(self, word: str) -> str | None:
        """The file or folder that a word names, as a path or as a Python module."""
        root = Path(self.snapshot.state.root)
        added = {file.path for option in self.options for file in option.files}
        for name in (word, word.replace(".", "/") + ".py"):
            place = Path(os.path.normpath(root / name))
            path = place.relative_to(root).as_posix() if place.is_relative_to(root) else None
            if path and (path in added or os.path.lexists(place)):
                return None if {".venv", "venv", "node_modules"} & set(path.split("/")) else path
            if self.confined and not path and word.endswith(_SCRIPTS) and os.path.lexists(place):
                raise InputError(
                    f"The check names {word}, which is outside the repository, so the sandbox "
                    "lacks it. Put it in the repository: it need not be committed."
                )
        return None

    def _newer(self, path: str) -> File | None:
        """A file of the check's as the user has it now, where the base is a commit without it."""
        if not self.snapshot.state.from_commit or is_prose(path):
            return None
        text, based = self._checkout.text(path), self.snapshot.text(path)
        # With an option checked out, its edit of the check would otherwise pass for the user's.
        theirs = [text_of(file) for o in self.options for file in o.files if file.path == path]
        is_newer = text is not None and text != based and (based is None or text not in theirs)
        return File(path=path, text=text or "") if is_newer else None

    @cached_property
    def _checkout(self) -> Snapshot:
        state = self.snapshot.state
        return Snapshot.take(Path(state.root), exclude=state.exclude, hide=state.hide, pinned=())
