"""The panel: all that a protocol can do."""

import asyncio
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any, TypeVar, cast

from moot.backends.relay import Waiting
from moot.backends.types import Traits, Usage
from moot.brief import Brief, Notice
from moot.dossier.types import BRIEF, Dossier
from moot.errors import MootError, Stopped
from moot.evidence.checks import Experiment, Quote, failed
from moot.panel.conversation import Conversation
from moot.panel.experiments import Experiments, Probe
from moot.panel.journal import Journal
from moot.panel.model_client import ModelClient
from moot.panel.seat import Answer, InformedSeat, R, Seat, SharedContext
from moot.panel.seat_log import SeatLog, SeatReport
from moot.panel.seat_tools import SeatTools
from moot.panel.verification import verify_answer
from moot.redact.secrets import MASK
from moot.redact.types import Exhibit, Source

K = TypeVar("K")
CLERK = "clerk"

Watch = Callable[[str, str, Usage], None]
"""Gets a seat's name, its phase (waiting, reading, retrying, done, failed) and usage so far."""


def _ignore(*_: object) -> None:
    pass


@dataclass(kw_only=True)
class Panel:
    """Fills seats, and skips what the journal already holds.

    `traits` and `clients` go together: the main model first, then the judge models. A seat with no
    client stays waiting. So does a seat that the journal has not opened, unless the panel
    `advances`, and one that it `leaves` to another process. With `recheck`, each stored answer
    is verified. `publish` puts a named file in the run's folder, for people to read.
    """

    journal: Journal
    source: Source
    dossier: Dossier
    exhibits: Sequence[Exhibit]
    traits: Sequence[Traits]
    slots: int
    experiments: Experiments
    clients: Sequence[ModelClient | None] = ()
    advances: bool = False
    leaves: Callable[[str], bool] = lambda seat: False
    recheck: bool = False
    changed_files: Callable[[], list[str]] = list
    watch: Watch = _ignore
    publish: Callable[[str, str], None] = _ignore
    notices: list[Notice] = field(default_factory=list)
    _seated: dict[str, Traits] = field(default_factory=dict)
    _asked_again: set[str] = field(default_factory=set)
    _outdated: set[str] = field(default_factory=set)
    _unoffered: list[Probe] = field(default_factory=list)

    def context(self, brief: Brief[Any]) -> SharedContext:
        options = sorted(f"{option.name}: {option.description}" for option in brief.options)
        return SharedContext(
            question=brief.question,
            feature=brief.feature,
            constraints=brief.constraints,
            dossier=self.dossier,
            quotable="\n".join([brief.question, brief.feature, *brief.constraints, *options]),
            code=self.experiments.options,
            checks=self.experiments.checks,
            matrix=self.experiments.matrix,
        )

    async def ask(self, seat: Seat[R]) -> Answer[R] | None:
        return (await self.blind({seat.name: seat})).get(seat.name)

    async def blind(self, seats: Mapping[K, Seat[R]], *, needs: int = 0) -> dict[K, Answer[R]]:
        """Fill the seats at once. No reply is returned until all have finished.

        A seat that failed twice has no entry. With fewer answers than it `needs`, the run gives up.
        """
        await self._fill(seats.values())
        answers = {key: answer for key, seat in seats.items() if (answer := self._answer(seat))}
        self._note_commands(seats.values())
        if len(answers) < needs:
            raise self.give_up(seats.values())
        return answers

    async def _fill(self, seats: Collection[Seat[Any]]) -> None:
        for seat in seats:
            if seat.name in self._seated:
                raise ValueError(f"{seat.name} was seated twice")
            self._seated[seat.name] = self.traits[self._model(seat)]
        self._renew(seats)
        conversations = [self._conversation(seat) for seat in seats if not self._settled(seat)]
        tasks = [
            asyncio.ensure_future(self._converse(conversation)) for conversation in conversations
        ]
        try:
            stops = [stop for stop in await asyncio.gather(*tasks) if stop]
        finally:
            for task in tasks:
                task.cancel()
            await asyncio.gather(*tasks, return_exceptions=True)
        for stop in stops:
            if not isinstance(stop, Waiting):
                raise stop
        if stops:
            raise Waiting([request for stop in stops for request in cast(Waiting, stop).requests])

    def _renew(self, seats: Iterable[Seat[Any]]) -> None:
        """A reply to a request that today's flow would not make could give a false winner."""
        repeated = set(self._asked_again)
        for seat in seats:
            log = SeatLog(self.journal, seat.name)
            if not log.opened:
                continue
            form = self._tools(seat).form(self._seated[seat.name])
            if not log.fits(seat.reply_type, form) or (repeated and log.is_older_than(repeated)):
                if self.advances:
                    log.ask_again()
                else:
                    self._outdated.add(seat.name)
            if log.repeats:
                if seat.name != CLERK:  # No seat reads the clerk's reply.
                    self._asked_again.add(seat.name)
                why = "moot's procedure has changed since this run began"
                self.warn("asked-again", f"{seat.name} was asked again: {why}.")

    def _note_commands(self, seats: Iterable[Seat[Any]]) -> None:
        """What a seat ran and did not offer goes to later judges, with no word of whose it is."""
        for seat in seats:
            accepted = SeatLog(self.journal, seat.name).accepted
            pieces = [check.evidence for check in accepted.checks] if accepted else []
            given = {piece.script for piece in pieces if isinstance(piece, Experiment)}
            tried = self.experiments.tried([seat.name])
            self._unoffered += (one for one in tried if one.script not in given)
        self._unoffered.sort(key=lambda one: one.script.listed())

    def recheck_evidence(self, brief: Brief[Any], seats: Sequence[str]) -> None:
        """For seats that today's flow does not fill: what they quoted of files must be there."""
        for name in seats:
            tools = self._tools(InformedSeat(name=name, context=self.context(brief)))
            accepted = SeatLog(self.journal, name).accepted
            found = (c for c in (accepted.checks if accepted else ()) if c.status == "verified")
            quotes = (
                c.evidence for c in found if isinstance(c.evidence, Quote) and c.path != BRIEF
            )
            if failed(tools.check(quote for quote in quotes if MASK not in quote.quote)):
                message = f"{name}: its evidence does not check as the journal says it did."
                raise MootError(message, code="mismatch")

    def failure(self, seat: Seat[Any]) -> str | None:
        return SeatLog(self.journal, seat.name).failure

    def give_up(self, seats: Iterable[Seat[Any]]) -> MootError:
        """The error to raise when a round's failures leave nothing to go on with.

        Those seats are tried afresh on resume.
        """
        by_cause: dict[str, list[str]] = {}
        for seat in seats:
            if cause := self.failure(seat):
                by_cause.setdefault(cause, []).append(seat.name)
                if self.advances:
                    SeatLog(self.journal, seat.name).allow_retry()
        causes = (f"{', '.join(names)}: {cause}." for cause, names in by_cause.items())
        return MootError(" ".join(causes), code="seats-failed")

    def warn(self, code: str, message: str) -> None:
        self.notices.append(Notice(code=code, message=message))

    def reports(self) -> tuple[SeatReport, ...]:
        """Every seat so far, in the protocol's order."""
        logs = ((SeatLog(self.journal, seat), model) for seat, model in self._seated.items())
        return tuple(log.report(model, self.experiments.tried([log.seat])) for log, model in logs)

    def _model(self, seat: Seat[Any]) -> int:
        judges = len(self.traits) - 1
        return 0 if seat.bench is None or not judges else 1 + seat.bench % judges

    def _tools(self, seat: Seat[Any]) -> SeatTools:
        tried = () if seat.bench is None else tuple(self._unoffered)
        return SeatTools(seat, self.source, self.exhibits, self.experiments, tried)

    def _settled(self, seat: Seat[Any]) -> bool:
        log = SeatLog(self.journal, seat.name)
        ended = log.key("answer") in self.journal or log.failure
        return bool(ended) and seat.name not in self._outdated

    def _conversation(self, seat: Seat[Any]) -> Conversation | None:
        log = SeatLog(self.journal, seat.name)
        client = self.clients[self._model(seat)] if self.clients else None
        is_open = self.advances or (log.opened and seat.name not in self._outdated)
        if not client or self.leaves(seat.name) or not is_open:
            return None
        tell, tools = partial(self._tell, log), self._tools(seat)
        conversation = Conversation(seat, log, tools, client, self.changed_files, tell)
        conversation.open()
        tell("waiting")
        return conversation

    def _tell(self, log: SeatLog, phase: str) -> None:
        if self.watch is not _ignore:
            self.watch(log.seat, phase, log.usage)

    async def _converse(self, conversation: Conversation | None) -> Stopped | None:
        """A stop is returned, not raised, so that replies in flight still reach the journal."""
        if conversation is None:
            return Waiting()
        try:
            await conversation.finish()
        except Stopped as stop:
            if stop.code == "disk":
                raise  # Any further reply would be paid for and lost.
            return stop
        conversation.tell("failed" if conversation.log.failure else "done")
        return None

    def _answer(self, seat: Seat[R]) -> Answer[R] | None:
        log, model = SeatLog(self.journal, seat.name), self._seated[seat.name].name
        accepted = log.accepted
        if accepted is None:
            self.warn("seat-failed", f"{seat.name} failed twice: {log.failure}.")
            return None
        reply = cast(R, seat.reply_type.model_validate(accepted.reply))
        if self.recheck:
            verify_answer(seat, log, self._tools(seat), self._seated[seat.name])
        by_evidence = {check.given: check for check in accepted.checks}
        return Answer(
            seat.name, model, reply, by_evidence, accepted.read, accepted.changed, accepted.matched
        )
