"""What a run comes to. `--json` prints this."""

from typing import Any, Generic, Literal

from moot.backends.types import Usage
from moot.brief import Brief, Frozen, Notice, Option, Terms
from moot.compare.types import Matrix
from moot.panel.experiments import CheckResult
from moot.panel.seat_log import SeatReport
from moot.protocols import framing
from moot.protocols.account import Account, Audience
from moot.protocols.basis import Basis, VerdictBasis
from moot.protocols.by_check import account as by_check
from moot.protocols.by_check.flow import NOTHING, Flaw, remaining
from moot.protocols.comparison import Comparison, EarlierRun, earlier_tries, sections
from moot.protocols.procedure import Detail, Verdict
from moot.protocols.registry import procedure
from moot.redact.types import Cut
from moot.repo.types import Change
from moot.text import one_line, plural, shortened

Status = Literal["finished", "waiting", "stopped", "failed", "planned"]


class Span(Frozen):
    path: str
    start: int
    end: int


class Plan(Frozen):
    """The seats of a usual run, and a rough guess at its size. An unpriced `cost` is None."""

    seats: tuple[str, ...]
    input_tokens: int
    output_tokens: int
    cost: float | None


class OnRecord(Frozen):
    """A run's decision record, with its status today."""

    path: str
    status: str


class Patch(Frozen):
    """A candidate's change, redacted as for a seat. Each of `diffs` is a heading, then hunks.

    `versus` has the hunks to its version from the first candidate's, of files that both change.
    The first is the winner, if there is one.
    """

    name: str
    changes: tuple[Change, ...]
    diffs: dict[str, str]
    versus: dict[str, str] = {}


class Result(Frozen, Generic[Terms, Detail]):
    """`leaning`, `removed` and `reworded` stay sealed until the run has finished.

    `detail` is None until then too, and for a decision turned away at the gate: see `reason`.
    `renamed` maps an option's name, where the clerk changed it, to the one in `options`.
    `folder` is where in the repository the protocol's files are, if it writes any there.
    `turns_on` is the test that would settle an `unmeasured` verdict, or what would tip a close one.
    `checks` are the user's own. Where they leave one option, `flaws` takes the place of `detail`.
    `argued_to` is the protocol's own outcome, where that was to merge nothing.
    `parent` is the run that this one follows up, and `tries` are earlier runs on its options.
    """

    format: Literal[1] = 1
    run: str | None
    protocol: str
    status: Status
    outcome: str | None = None
    winner: str | None = None
    basis: Basis | None = None
    parent: str | None = None
    options: tuple[Option, ...]
    leaning: str | None = None
    dossier: tuple[Span, ...] = ()
    warnings: tuple[Notice, ...] = ()
    error: Notice | None = None
    usage: Usage = Usage()
    detail: Detail | None = None
    reason: str | None = None
    brief: Brief[Terms]
    created: str
    asker: str = ""
    seed: int
    commit: str | None = None
    models: tuple[str, ...] = ()
    seats: tuple[SeatReport, ...] = ()
    plan: Plan | None = None
    cuts: tuple[Cut, ...] = ()
    removed: tuple[str, ...] = ()
    reworded: tuple[str, ...] = ()
    renamed: dict[str, str] = {}
    folder: str | None = None
    reopened: Comparison | None = None
    record: OnRecord | None = None
    turns_on: str = ""
    lacks: str = ""
    argued_to: str = ""
    checks: tuple[CheckResult, ...] = ()
    matrix: Matrix | None = None
    candidates: tuple[Patch, ...] = ()
    flaws: tuple[Flaw, ...] = ()
    tries: tuple[EarlierRun, ...] = ()

    @property
    def exit_code(self) -> int:
        return {"failed": 1, "waiting": 3, "stopped": 3}.get(self.status, 0)

    @property
    def waiting(self) -> tuple[str, ...]:
        """The seats that the host must fill."""
        held = (seat for seat in self.seats if seat.status == "waiting" and seat.by_host)
        return tuple(seat.seat for seat in held) if self.status == "waiting" else ()

    @property
    def has_verdict(self) -> bool:
        """Whether seats or checks came to an outcome, be it a split."""
        return self.outcome is not None and (self.detail is not None or self.matrix is not None)

    @property
    def needs_choice(self) -> bool:
        """Whether there is no winner, or one whose own check is still red."""
        is_red = bool(self.matrix and self.matrix.red.get(self.winner or ""))
        return not self.winner or is_red or bool(self._red_checks)

    @property
    def _red_checks(self) -> list[str]:
        outputs = ((check.command, check.outputs.get(self.winner or "")) for check in self.checks)
        return [one_line(command) for command, output in outputs if output and not output.passed]

    @property
    def is_blind(self) -> bool:
        """Whether moot knows of no way in which a seat could see a preference."""
        return all(notice.code != "not-blind" for notice in self.warnings)

    def account(self, *, for_asker: bool = True) -> Account | None:
        """The verdict in words, if there is one. A reviewer reads of the asker, not of "you"."""
        if self.outcome is None or not self.has_verdict:
            return None
        # What a reopened run seals is the record's choice, which need not be this user's.
        leaning = None if self.reopened and self.reopened.record else self.leaning
        names, code = self.brief.names, [patch.name for patch in self.candidates]
        audience = Audience(leaning, names, for_asker, self.is_blind, code, self.run or "")
        verdict_basis = VerdictBasis(self.basis, self.turns_on, self.lacks)
        account = self._argued(self.outcome, verdict_basis, audience)
        said, has_grid = (self.detail, self.flaws), bool(self.matrix and self.matrix.groups)
        account = framing.with_findings(
            account, self.checks, said, self.winner, self.lacks, has_grid=has_grid
        )
        if self.detail is not None:
            account = framing.with_basis(account, verdict_basis, self.winner, audience)
            if self.matrix and self.matrix.all_fail:
                headline = f"Every candidate fails a test that another passes. {account.headline}"
                account = account.model_copy(update={"headline": headline, "tone": "bad"})
            elif self._red_checks:
                headline = (
                    f"{account.headline} It still fails `{shortened(self._red_checks[0], 80)}`."
                )
                account = account.model_copy(update={"headline": headline, "tone": "doubt"})
        then = self.reopened
        since = sections(then, self.outcome, self.winner, self.models) if then else ()
        tries = earlier_tries([t for t in self.tries if t.run != self.parent], self.brief.question)
        return account.model_copy(update={"sections": (*since, *account.sections, *tries)})

    def _argued(self, outcome: str, verdict_basis: VerdictBasis, audience: Audience) -> Account:
        """The account of the options that the checks left, and why the others are out."""
        matrix = self.matrix or Matrix()
        if self.detail is None:
            account = by_check.account(matrix, self.checks, self.flaws)
            headline = account.headline + audience.leaned(self.winner)
            return account.model_copy(update={"headline": headline})
        left = remaining(self.brief, self.matrix, self.protocol)
        came_to = (self.argued_to, NOTHING.name) if self.argued_to else (outcome, self.winner)
        verdict = Verdict(*came_to, self.detail, verdict_basis)
        account = procedure(self.protocol).account(left, verdict, audience)
        if self.winner in audience.candidates:
            account = framing.with_fixes(account, by_check.tests_to_fix(matrix, str(self.winner)))
        out = f"The tests ruled out {plural(len(matrix.out), 'candidate')}. " if matrix.out else ""
        grounds = by_check.grounds(matrix) | account.grounds
        return account.model_copy(
            update={"grounds": grounds, "reached_by": out + account.reached_by}
        )


AnyResult = Result[Any, Any]


def result_type(protocol: str) -> type[AnyResult]:
    known = procedure(protocol)
    return Result[known.terms, known.detail]  # type: ignore[name-defined]
