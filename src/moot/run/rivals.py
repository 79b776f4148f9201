"""Branches and patches, into options under neutral names and back to the names as typed."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from moot.brief import Brief, Notice, Option
from moot.errors import InputError
from moot.files import home
from moot.intake.user_input import UserInput
from moot.protocols.procedure import Procedure
from moot.redact.code_options import CodeOption
from moot.redact.diffs import code_option
from moot.redact.snapshot import Snapshot
from moot.repo import git
from moot.repo.candidates import Found, Wanted, read_candidates
from moot.repo.paths import located
from moot.run.repo_root import empty_folder
from moot.text import did_you_mean, listing, plural, some

QUESTION = "Which of these changes should be merged?"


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
            "question": self.unnamed(request.question) or ("" if request.brief else QUESTION),
            "feature": self.unnamed(request.feature),
            "constraints": tuple(map(self.unnamed, request.constraints)),
            "options": (*request.options, *(Option(name=name) for name in self.typed)),
            "leaning": request.leaning and self._leaning(request),
        }
        if "candidates" in known.terms.model_fields:
            changes["terms"] = request.terms | {"candidates": len(self.typed)}
        return request.model_copy(update=changes)

    def _spellings(self) -> dict[str, str]:
        """Each way to name an option that names no other, to its neutral name."""
        groups = self.found.sources.items() if self.found else ()
        pairs = [(source, name) for name, group in groups for source in group]
        others = {
            (spelling, name)
            for source, name in pairs
            for whole in source.names
            for spelling in (whole, Path(whole).name, Path(whole).stem)
            if spelling
        }
        counts = Counter(spelling for spelling, _ in others)
        unique = {spelling: name for spelling, name in sorted(others) if counts[spelling] == 1}
        return unique | {source.typed: name for source, name in pairs}

    def _leaning(self, request: UserInput) -> str:
        leaning, known = str(request.leaning), self._spellings()
        if leaning not in known and not (request.options or request.brief):
            names = list(self.typed.values())
            hint = did_you_mean(leaning, names) or f" They are {listing(names)}."
            raise InputError(f"--leaning {leaning} is none of the options.{hint}")
        return known.get(leaning, leaning)

    def unnamed(self, text: str) -> str:
        """A name that is a plain word is taken for one only in a text that names every option."""
        known = {word: name for word, name in self._spellings().items() if word.strip("./")}
        if not known:
            return text
        words = "|".join(map(re.escape, sorted(known, key=len, reverse=True)))
        pattern = re.compile(rf"(?<![\w./-])(?:{words})(?![\w/-]|\.\w)")
        names_all = {known[word] for word in pattern.findall(text)} == set(self.typed)
        return pattern.sub(lambda m: known[m[0]] if names_all or not m[0].isalpha() else m[0], text)

    def unnamed_in(self, brief: Brief[Any]) -> Brief[Any]:
        """For what came from a brief file."""
        changes = {
            "question": self.unnamed(brief.question),
            "feature": self.unnamed(brief.feature),
            "constraints": tuple(map(self.unnamed, brief.constraints)),
        }
        if twice := set(brief.names) & set(self.typed.values()):
            raise InputError(
                f"{listing(sorted(twice))} is given both as code and with -o. Drop -o."
            )
        return brief.model_copy(update=changes)

    def options(self, snapshot: Snapshot) -> list[CodeOption]:
        if not self.found:
            return []
        made = [code_option(c, self.found.store, snapshot) for c in self.found.candidates.options]
        for option in (option for option in made if not option.files):
            raise InputError(
                f"{self.typed[option.name]} changes only files that are secret or excluded, so no "
                "seat could judge it. Leave it out."
            )
        return made

    def notices(self, options: Sequence[CodeOption] = ()) -> Iterator[Notice]:
        """What to say before anything is spent. `options` are what seats get, if any sit."""
        if not self.found:
            return
        yield from self.found.notices
        paths = {candidate.name: candidate.paths for candidate in self.found.candidates.options}
        for option in options:
            if unseen := sorted({*paths[option.name]} - {file.path for file in option.files}):
                message = (
                    f"{self.typed[option.name]} also changes {plural(len(unseen), 'file')} that "
                    f"no seat sees: {some(unseen)}."
                )
                yield Notice(code="code-options", message=message)


def listed(given: Any) -> list[str]:
    """One name or several."""
    return list(map(str, [given] if isinstance(given, str | Path) else given or ()))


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
