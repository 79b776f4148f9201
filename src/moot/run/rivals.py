"""Branches and patches, into options under neutral names and back to the names as typed."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from moot.brief import WHICH_CHANGE, Notice, Option
from moot.compare.types import BASE, Matrix
from moot.errors import InputError
from moot.files import home
from moot.intake.user_input import UserInput
from moot.protocols.procedure import Procedure
from moot.redact.aliases import Aliases
from moot.redact.diffs import Redacted, redacted
from moot.redact.redactor import Redactor
from moot.redact.sealing import Sealer
from moot.redact.snapshot import Snapshot
from moot.repo import git
from moot.repo.candidates import Found, Wanted, read_candidates
from moot.repo.paths import located
from moot.run.repo_root import empty_folder
from moot.text import listing, plural, some


@dataclass(frozen=True)
class Rivals:
    """Seats read the base in `root`: at the commit `at` or, if that is None, as it stands.

    Nothing is `found` unless there are candidates or checks. `flags` give them to a follow-up.
    """

    root: Path
    at: str | None
    found: Found | None = None
    patches: Sequence[Path] = ()
    flags: Mapping[str, Any] = field(default_factory=dict)

    @classmethod
    def read(cls, root: Path | None, setup: Mapping[str, Any]) -> "Rivals":
        branches, patches = (listed(setup.get(key)) for key in ("branches", "patches"))
        base, at, worktrees = setup.get("base"), setup.get("at"), bool(setup.get("worktrees"))
        if not (branches or patches or worktrees):
            if base is not None:
                raise InputError(
                    "--base goes with --branch or --patch. To read a commit, use --at."
                )
            root = root or empty_folder()
            if not setup.get("checks"):
                return cls(root, at)
            if at is not None:
                git.require_commit(root, at)
        elif not root:
            raise InputError("This folder is no repository. Give --repo the one that they change.")
        if None not in (base, at) and base != at:
            raise InputError("--base and --at both name the code to read. Give --base alone.")
        folders, skip = setup.get("folders", {}), [home().resolve()]
        found = read_candidates(
            root, Wanted(branches, patches, worktrees, base or at, folders, skip)
        )
        groups = found.sources.values()
        kept = [one for group in groups for one in group if one is group[0] or not one.matched]
        flags = {
            "branches": [source.typed for source in kept if source.commit],
            "patches": patches,
            "base": base or at,
        }
        candidates, files = found.candidates, [located(patch, root) for patch in patches]
        if candidates.as_it_stands:
            root = Path(candidates.base.checkout, found.store.prefix)
        commit = None if candidates.as_it_stands else candidates.commit
        return cls(root, commit, found, files, flags if kept else {})

    @property
    def typed(self) -> dict[str, str]:
        return {c.name: c.typed for c in self.found.candidates.options} if self.found else {}

    def added_to(self, request: UserInput, known: Procedure[Any, Any]) -> UserInput:
        if not (self.found and self.typed):
            return request
        if len(self.typed) == 1 and not (request.options or request.brief):
            (names,) = ([one.typed for one in group] for group in self.found.sources.values())
            said = (
                f"{listing(names)} are the same change"
                if names[1:]
                else f"{names[0]} is one option"
            )
            advice = "Add another --branch or --patch, or one in words with -o."
            raise InputError(" ".join([f"{said}.", advice, *self.found.left_out]))
        changes: dict[str, Any] = {
            "question": request.question or ("" if request.brief else WHICH_CHANGE),
            "options": (*request.options, *(Option(name=name) for name in self.typed)),
        }
        if "candidates" in known.terms.model_fields:
            changes["terms"] = request.terms | {"candidates": len(self.typed)}
        return request.model_copy(update=changes)

    def aliases(self, request: UserInput) -> Aliases:
        if not (found := self.found):
            return Aliases()
        task = request.model_dump(include={"question", "feature"})
        return Redactor(self.root, found.candidates, found.store, **task).aliases

    def in_base(self, pins: Sequence[str], snapshot: Snapshot) -> tuple[str, ...]:
        """Less the pins that only admit a candidate's own file, which its diff shows."""
        options = self.found.candidates.options if self.found else ()
        own = {path for option in options for path in option.paths} - {*snapshot.paths()}
        return tuple(pin for pin in pins if pin not in own)

    def options(self, snapshot: Snapshot, sealer: Sealer) -> list[Redacted]:
        if not (found := self.found):
            return []
        made = [redacted(c, found.store, snapshot, sealer) for c in found.candidates.options]
        named = {name for name, group in found.sources.items() if not group[0].matched}
        for option in (o.option for o in made if not o.option.changes and o.option.name in named):
            raise InputError(
                f"{self.typed[option.name]} changes only files that are secret or excluded, so no "
                "seat could judge it. Leave it out."
            )
        return made

    def notices(self, options: Sequence[Redacted] = ()) -> Iterator[Notice]:
        """What to say before anything is spent. `options` are what seats get, if any sit."""
        yield from self.found.notices if self.found else ()
        for one in options:
            typed = self.typed[one.option.name]
            if unseen := one.hidden:
                message = (
                    f"{typed} also changes {plural(len(unseen), 'file')} that no seat sees: "
                    f"{some(unseen)}."
                )
                yield Notice(code="code-options", message=message)


def listed(given: Any) -> list[str]:
    """One name or several."""
    return list(map(str, [given] if isinstance(given, str | Path) else given or ()))


def typed_matrix(matrix: Matrix, typed: Mapping[str, str]) -> Matrix:
    """As `as_typed`, but quick with many tests."""
    if not typed:
        return matrix
    names = {**typed, BASE: BASE}
    rows = (
        row.model_copy(
            update={
                "by": names[row.by],
                "results": {names[name]: got for name, got in row.results.items()},
                "messages": row.messages and as_typed(row.messages, typed),
            }
        )
        for row in matrix.tests
    )
    rest = as_typed(matrix.model_dump(mode="json", exclude={"tests"}), typed)
    return Matrix(tests=tuple(rows), **rest)


def as_typed(value: Any, typed: Mapping[str, str]) -> Any:
    """JSON, with each neutral name put back. Seats' names, as in `advocate-NAME`, stay."""
    # Seats also write the letters alone, and start a sentence with a capital.
    letters = {name.removeprefix("patch-"): given for name, given in typed.items()}
    pattern = re.compile(rf"(?<![\w-])(?:[Pp]atch[- ])?({'|'.join(letters)})(?![\w-])")

    def named(part: Any) -> Any:
        if isinstance(part, dict):
            return {named(key): named(inner) for key, inner in part.items()}
        if isinstance(part, list):
            return [named(inner) for inner in part]
        return pattern.sub(lambda found: letters[found[1]], part) if isinstance(part, str) else part

    return named(value)
