"""Branches and patches, into options under neutral names and back to the names as typed."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from moot.brief import Brief, Notice, Option
from moot.errors import InputError
from moot.intake.user_input import UserInput
from moot.protocols.procedure import Procedure
from moot.redact.code_options import CodeOption, neutral_names
from moot.redact.diffs import changed_files
from moot.redact.snapshot import Snapshot
from moot.repo.changes import Change, read_changes
from moot.repo.patches import located
from moot.text import did_you_mean, listing, plural

MOST_RIVALS, MOST_DIFF_CHARACTERS = 6, 240_000
QUESTION = "Which of these changes should be merged?"


@dataclass(frozen=True)
class Rivals:
    """`changes` are by neutral name. `base` is None for the working tree."""

    changes: Mapping[str, Change]
    base: str | None = None
    patches: Sequence[Path] = ()
    flags: Mapping[str, Any] = field(default_factory=dict)

    @classmethod
    def read(cls, root: Path | None, setup: Mapping[str, Any]) -> "Rivals":
        branches, patches = (listed(setup.get(key)) for key in ("branches", "patches"))
        base, at = setup.get("base"), setup.get("at")
        if not (branches or patches):
            if base is not None:
                raise InputError(
                    "--base goes with --branch or --patch. To read a commit, use --at."
                )
            return cls({}, at)
        if None not in (base, at) and base != at:
            raise InputError("--base and --at both name the code to read. Give --base alone.")
        if len({*branches, *patches}) > MOST_RIVALS * 4:
            raise InputError(f"moot compares up to {MOST_RIVALS} branches or patches. Give fewer.")
        read = read_changes(root or Path.cwd(), branches, patches, base or at)
        if len(read.options) > MOST_RIVALS:
            raise InputError(
                f"These are {len(read.options)} different changes, and moot compares up to "
                f"{MOST_RIVALS}. Give fewer."
            )
        names = neutral_names([change.digest for change in read.options])
        flags = {"branches": branches, "patches": patches, "base": base or at}
        files = [located(patch, root or Path.cwd()) for patch in patches]
        return cls(dict(zip(names, read.options, strict=True)), read.base, files, flags)

    @property
    def typed(self) -> dict[str, str]:
        return {name: change.typed[0] for name, change in self.changes.items()}

    def added_to(self, request: UserInput, known: Procedure[Any, Any]) -> UserInput:
        if not self.changes:
            return request
        if len(self.changes) == 1 and not (request.options or request.brief):
            (typed,) = (change.typed for change in self.changes.values())
            said = f"{listing(typed)} are the same change" if typed[1:] else "That is one option"
            raise InputError(f"{said}. Add another --branch or --patch, or one in words with -o.")
        changes: dict[str, Any] = {
            "question": self.unnamed(request.question) or ("" if request.brief else QUESTION),
            "feature": self.unnamed(request.feature),
            "constraints": tuple(map(self.unnamed, request.constraints)),
            "options": (*request.options, *(Option(name=name) for name in self.changes)),
            "leaning": request.leaning and self._leaning(request),
        }
        if "max_options" in known.terms.model_fields and len(self.changes) > 4:
            changes["terms"] = {"max_options": MOST_RIVALS} | request.terms
        return request.model_copy(update=changes)

    def _spellings(self) -> dict[str, str]:
        """Each way to name an option that names no other, to its neutral name."""
        pairs = [(typed, name) for name, change in self.changes.items() for typed in change.typed]
        short = {(part, name) for t, name in pairs for part in (Path(t).name, Path(t).stem) if part}
        parts = [part for part, _ in short]
        return {part: name for part, name in short if parts.count(part) == 1} | dict(pairs)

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
        names_all = {known[word] for word in pattern.findall(text)} == set(self.changes)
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
        made = [
            CodeOption(name=name, files=tuple(changed_files(change.edits, snapshot)))
            for name, change in self.changes.items()
        ]
        for option in (option for option in made if not option.files):
            raise InputError(
                f"{self.typed[option.name]} changes only files that are secret or excluded, so no "
                "seat could judge it. Leave it out."
            )
        if (size := sum(len(option.diff) for option in made)) > MOST_DIFF_CHARACTERS:
            files = ((len(f.diff), f.path, o.name) for o in made for f in o.files)
            _, path, name = max(files)
            raise InputError(
                f"The changes are too large to show: {size:,} characters, and the limit is "
                f"{MOST_DIFF_CHARACTERS:,}. The largest is {path} in {self.typed[name]}. "
                "Give a nearer --base, or --exclude what needs no review.",
                code="too-large",
            )
        return made

    def notices(self, options: Sequence[CodeOption]) -> Iterator[Notice]:
        for option in options:
            change = self.changes[option.name]
            if change.typed[1:]:
                message = f"{listing(change.typed)} are the same change, and count as one option."
                yield Notice(code="code-options", message=message)
            if unseen := sorted({e.path for e in change.edits} - {f.path for f in option.files}):
                message = (
                    f"{change.typed[0]} also changes {plural(len(unseen), 'file')} that no seat "
                    f"or check sees: {listing(unseen[:5])}."
                )
                yield Notice(code="code-options", message=message)


def listed(given: Any) -> list[str]:
    """One name or several."""
    return list(map(str, [given] if isinstance(given, str | Path) else given or ()))


def as_typed(value: Any, typed: Mapping[str, str]) -> Any:
    """JSON, with each neutral name put back. Seats' names, as in `advocate-NAME`, stay."""
    pattern = re.compile(rf"(?<![\w-])(?:{'|'.join(typed)})(?![\w-])")

    def named(part: Any) -> Any:
        if isinstance(part, dict):
            return {named(key): named(inner) for key, inner in part.items()}
        if isinstance(part, list):
            return [named(inner) for inner in part]
        return pattern.sub(lambda found: typed[found[0]], part) if isinstance(part, str) else part

    return named(value)
