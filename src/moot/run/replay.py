"""One pass of a protocol over a run's journal: to start, resume, look at or verify it."""

from collections.abc import Sequence
from contextlib import suppress
from functools import reduce
from itertools import count
from pathlib import Path
from typing import Any

from moot.backends.types import Traits
from moot.brief import Frozen, Notice, Option
from moot.errors import MootError
from moot.evidence.workbench import Workbench
from moot.files import drop_drafts, inside, write_text
from moot.intake.balance import lopsided
from moot.intake.clerk import Changes
from moot.panel.experiments import Experiments
from moot.panel.journalled_source import JournalledSource
from moot.panel.limits import total
from moot.panel.panel import Panel
from moot.panel.seat_log import turns
from moot.protocols.by_check import flow as by_check
from moot.protocols.comparison import compare
from moot.protocols.procedure import Verdict
from moot.redact.leanings.names import Names
from moot.redact.snapshot import Snapshot
from moot.result import AnyResult, Plan, Span, Status, result_type
from moot.run.clerk_step import ask_clerk, resealed, work_of
from moot.run.dossier_step import Gathered
from moot.run.store import Run


class Opening(Frozen):
    """What a run fixes once its models are known. `traits` has the main model first."""

    traits: tuple[Traits, ...] = ()
    gathered: Gathered = Gathered()
    clerk: bool = False
    plan: Plan | None = None
    notices: tuple[Notice, ...] = ()

    @classmethod
    def of(cls, run: Run) -> "Opening":
        """Empty for a run that has not reached its models."""
        return cls.model_validate(run.journal.get("opening", {}))


class Replay:
    """`panel_options` say what the panel may do. With none, it only reads the journal.

    With `live` it may read the repository, and with a `workbench` run commands.
    """

    def __init__(
        self,
        run: Run,
        opening: Opening,
        *,
        live: bool = False,
        workbench: Workbench | None = None,
        **panel_options: Any,
    ):
        self.run = run
        self.opening = opening
        self.experiments = Experiments(run.journal, workbench)
        self.flaws: tuple[by_check.Flaw, ...] = ()
        self.known = run.procedure
        self.brief = run.header.brief()
        self.changes = Changes()
        self.live = live
        self.refusal = run.header.refusal
        self.verdict: Verdict[Any] | None = None
        self.panel = Panel(
            journal=run.journal,
            source=JournalledSource(run.journal, run.snapshot if live else None),
            dossier=opening.gathered.dossier,
            exhibits=run.header.exhibits,
            traits=opening.traits,
            slots=run.header.models.slots,
            publish=self._publish,
            experiments=self.experiments,
            changed_files=run.snapshot.changed if live else list,
            **panel_options,
        )

    def skip_clerk(self, result: AnyResult) -> None:
        """Start from the brief that a finished run's clerk left."""
        self.opening = self.opening.model_copy(update={"clerk": False})
        self.brief, self.changes = result.brief, Changes(renamed=result.renamed)

    async def play(self) -> None:
        """Ends with a verdict or a refusal, or raises why it cannot."""
        if self.refusal:
            return
        matrix, traits = self.experiments.matrix, self.opening.traits
        if self.experiments.execution.checks and not matrix:
            message = "The checks have yet to run, and this step runs no code. Use moot resume."
            raise MootError(message, code="incomplete")
        if not traits:
            self.verdict = by_check.by_tests(matrix)
            return
        if not self.opening.clerk or not await self._consult_clerk():
            self.panel.notices += filter(None, [lopsided(self.brief.options)])
        if self.refusal:
            return
        least, most = self.known.options(self.brief.terms)
        if not least <= len(self.brief.options) <= most:
            wanted = f"{self.known.name} needs {least} to {most} options"
            message = f"The clerk found no such choice in the text: {wanted}. Name each with -o."
            raise MootError(message, code="too-few-options")
        if by_check.seats(self.brief, matrix, small=traits[0].small) is not None:
            self.verdict, self.flaws = await by_check.inspect(self.brief, matrix, self.panel)
            return
        left = by_check.remaining(self.brief, matrix, self.known.name)
        self._cover(left.options, {})
        self.verdict = await self.known.run(left, self.panel)
        self._cover(self.run.sealed.typed, self.run.sealed.terms)

    async def _consult_clerk(self) -> bool:
        run, panel = self.run, self.panel
        if not (read := await ask_clerk(run, panel)):
            panel.notices += work_of(run).unread
            return False
        self.brief, self.changes, self.refusal = read
        if left := resealed(run, self.brief, self.changes, panel.dossier):
            panel.dossier = left.dossier
            panel.notices += left.notices
            removed = (*self.changes.removed, *left.removed)
            self.changes = self.changes.model_copy(update={"removed": removed})
            self.experiments.options = tuple(
                o.with_lines(left.lines) for o in self.experiments.options
            )
            if self.live:
                snapshot = reduce(Snapshot.without, left.layers, run.snapshot)
                panel.source = JournalledSource(run.journal, snapshot)
                if self.experiments.workbench:
                    self.experiments.workbench.see(snapshot, self.experiments.options)
        return True

    def _cover(self, options: Sequence[Option], typed_terms: dict[str, str]) -> None:
        if papers := self.known.papers:
            terms = self.brief.terms.model_copy(update=typed_terms)
            brief = self.brief.model_copy(update={"terms": terms})
            for name, text in papers.cover(brief, options, self.panel.dossier).items():
                self._publish(name, text)

    def _publish(self, name: str, text: str) -> None:
        run = self.run
        if not self.panel.advances or run.folder is None:
            return
        try:
            if self.known.papers and run.header.root:
                root = Path(run.header.root)
                folder = inside(root, run.journal.once("folder", lambda: self._new_folder(root)))
            else:
                folder = run.folder / "files"
            drop_drafts(inside(folder, name))
            write_text(inside(folder, name), text)
        except OSError as error:
            raise MootError(f"Cannot write {error.filename or name}: {error.strerror}.") from error

    def _new_folder(self, root: Path) -> str:
        assert self.known.papers
        wanted = self.known.papers.folder(self.run.header.brief())
        for number in count(1):
            folder = wanted if number == 1 else f"{wanted}-{number}"
            place, claim = inside(root, folder), f"claim/{folder}"
            # A run that was killed just after it made its folder finds it empty, and takes it up.
            ours = claim in self.run.journal
            if not place.exists() or (ours and not any(place.iterdir())):
                self.run.journal.put(claim, True)
                with suppress(FileExistsError):
                    place.mkdir(parents=True, exist_ok=ours)
                    break
        return folder

    def result(self, status: Status, error: Notice | None = None) -> AnyResult:
        from moot.run.rivals import typed_matrix

        run, header, opening = self.run, self.run.header, self.opening
        finished, dossier = status == "finished", opening.gathered.dossier
        values: dict[str, Any] = {}
        if finished and self.verdict:
            values = {**vars(self.verdict), "flaws": self.flaws}
            values |= values.pop("verdict_basis")._asdict()
            if self.verdict.winner == by_check.NOTHING.name not in self.brief.names:
                values |= {"outcome": "none-ready", "winner": None, "argued_to": values["outcome"]}
        if self.refusal and (finished or status == "planned") and self.known.gate:
            values = {
                "outcome": self.known.gate.outcome if finished else None,
                "reason": self.refusal,
            }
        if finished:
            leaning = run.sealed.leaning or self.changes.leaning
            if leaning and work_of(run).finds:
                leaning = Names(self.brief.names).meant(leaning) or leaning
            values["tries"] = run.sealed.tries
            values["leaning"] = leaning and self.changes.renamed.get(leaning, leaning)
        if finished or status == "planned":
            removed = (*run.sealed.removed, *opening.gathered.removed, *self.changes.removed)
            values |= {"removed": removed, "reworded": self.changes.shown}
        warnings = (
            *(notice for traits in opening.traits for notice in traits.notices),
            *header.notices,
            *opening.notices,
            *opening.gathered.notices,
            *self.panel.notices,
            *(Notice(**notice) for notice in run.journal.get("closing", ())),
        )
        result = result_type(header.protocol)(
            run=header.id,
            protocol=header.protocol,
            status=status,
            options=self.brief.options,
            dossier=tuple(Span(path=e.path, start=e.start, end=e.end) for e in dossier.excerpts),
            warnings=tuple(dict.fromkeys(warnings)),
            error=error,
            usage=total(turn.response.usage for turn in turns(run.journal)),
            brief=self.brief,
            renamed={old: new for old, new in self.changes.renamed.items() if old != new},
            created=header.created,
            asker=header.asker,
            seed=header.seed,
            commit=header.commit,
            models=tuple(dict.fromkeys(traits.name for traits in opening.traits)),
            seats=self.panel.reports(),
            plan=opening.plan,
            cuts=(*header.cuts, *dossier.cuts),
            folder=run.journal.get("folder"),
            checks=self.experiments.checks,
            parent=run.sealed.earlier.run if run.sealed.earlier else None,
            **values,
        )
        result = self._as_typed(result)
        if matrix := self.experiments.matrix:
            result = result.model_copy(update={"matrix": typed_matrix(matrix, run.sealed.rivals)})
        if run.sealed.earlier and (account := result.account()):
            reopened = compare(run.sealed.earlier, account.positions)
            return result.model_copy(update={"reopened": reopened})
        return result

    def _as_typed(self, result: AnyResult) -> AnyResult:
        if not (typed := self.run.sealed.rivals):
            return result
        from moot.run.patches import patches
        from moot.run.rivals import as_typed

        if result.status == "finished":
            matrix = self.experiments.matrix
            best = matrix.groups[0] if matrix and matrix.groups else ()
            made = patches(self.experiments.options, [result.winner, *best])
            result = result.model_copy(update={"candidates": made})
        value = as_typed(result.model_dump(mode="json"), typed)
        about = {
            typed[o.name]: f"{o.summary} Seats knew it as {o.name}."
            for o in self.experiments.options
        }
        for option in (*value["options"], *value["brief"]["options"]):
            option["description"] = about.get(option["name"], option["description"])
        return type(result).model_validate(value)
