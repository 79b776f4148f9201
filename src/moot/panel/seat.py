"""A seat, and what comes of filling it."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import ClassVar, Generic, TypeVar

from moot.brief import Frozen
from moot.compare.types import Matrix
from moot.dossier.types import Dossier
from moot.evidence.checks import CheckedEvidence, Evidence
from moot.panel.experiments import CheckResult
from moot.panel.reply import Reply
from moot.redact.code_options import CodeOption
from moot.redact.exhibits import withholds

R = TypeVar("R", bound=Reply)
F = TypeVar("F", bound=Frozen)

FOR_RESEARCH, FOR_RULING = 6_000, 2_000
"""Tokens of dossier: for a seat that finds the evidence, and one that is handed it."""


@dataclass(frozen=True, kw_only=True)
class SharedContext:
    """The part of a prompt that comes first, and is the same for all seats that have it.

    `quotable` is the brief's words, options included, for checking a quote from it. `code` has the
    options that exist as code, those that are out too. `checks` and `matrix` are what the asker's
    own checks gave, and `found` is the verified evidence of an earlier round.
    """

    question: str
    feature: str
    constraints: tuple[str, ...]
    dossier: Dossier
    quotable: str
    withheld: tuple[str, ...] = ()
    code: tuple[CodeOption, ...] = ()
    checks: tuple[CheckResult, ...] = ()
    matrix: Matrix | None = None
    found: tuple[CheckedEvidence, ...] = ()

    def without(self, globs: Sequence[str]) -> "SharedContext":
        """For a seat that must not see some files: in the dossier, by tools or through checks."""
        if not globs:
            return self
        hidden = withholds(globs)
        excerpts = tuple(e for e in self.dossier.excerpts if not hidden(e.path))
        code = tuple(option.without(hidden) for option in self.code)
        return replace(self, dossier=Dossier(excerpts=excerpts), withheld=tuple(globs), code=code)


@dataclass(frozen=True, kw_only=True)
class Seat(Generic[R]):
    """One role in one run. Its fields are all that it may see.

    `template` names a Jinja file beside the subclass's module, rendered from the fields alone.
    `name` is unique in the run. `bench` is None for the run's main model; a judging seat gives a
    number, which counts round the judge models.
    """

    template: ClassVar[str]
    reply_type: ClassVar[type[Reply]]

    name: str
    bench: int | None = None

    def names(self) -> Mapping[str, Sequence[str]]:
        """The sets that the reply's `OneOf` and `Each` fields refer to, in this seat's order."""
        return {}

    def faults(self, reply: R) -> Iterable[str]:
        """Rules that span fields. Each line goes back to the model for repair."""
        return ()

    def shortcomings(self, reply: R) -> Iterable[str]:
        """Faults that the protocol can live with. They go back once, and then the reply stands."""
        return ()

    def subjects(self, reply: R) -> Iterable[tuple[Sequence[str], Sequence[Evidence]]]:
        """For each statement that is about certain options: their names, and its evidence."""
        return ()

    def edited(self, reply: R) -> tuple[str, Sequence[str]] | None:
        """The tree and the files, if the reply proposes what the seat changed in its copy."""
        return None


@dataclass(frozen=True, kw_only=True)
class InformedSeat(Seat[R]):
    """A seat that gets the dossier and, if its model can call them, the tools."""

    context: SharedContext

    @property
    def dossier_tokens(self) -> int:
        """A seat with tools is sent only this much, the best first, and the places of the rest."""
        return FOR_RESEARCH


@dataclass(frozen=True)
class Answer(Generic[R]):
    """A valid reply, with the check of each piece of evidence in it.

    `read` lists the files that the seat opened with a tool, and `matched` those that its searches
    showed lines of. `changed` lists the files that changed while a host's agent held the seat: no
    other seat can write.
    """

    seat: str
    model: str
    reply: R
    checks: Mapping[Evidence, CheckedEvidence]
    read: tuple[str, ...] = ()
    changed: tuple[str, ...] = ()
    matched: tuple[str, ...] = ()

    def checked(self, proof: Iterable[Evidence], about: str = "") -> tuple[CheckedEvidence, ...]:
        """Evidence for a statement `about` a candidate must hold in that candidate."""
        return tuple(self.checks[evidence].about(about) for evidence in dict.fromkeys(proof))

    def filed(self, kind: type[F], part: Reply, about: str = "", **by_code: object) -> F:
        """A part of the reply as a result keeps it: with checks in place of its evidence."""
        said = dict(part)
        said["checks"] = self.checked(said.get("evidence", ()), about)
        return kind(**{name: said[name] for name in said.keys() & kind.model_fields} | by_code)
