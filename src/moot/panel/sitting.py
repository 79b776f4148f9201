"""One seat's conversation with its model, from the first request to an accepted reply.

Every step looks in the journal first, so running a sitting again is how it is resumed.
"""

import asyncio
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from itertools import count
from typing import Any

from moot.backends.types import Exchange, Fault, Request
from moot.panel import prompts
from moot.panel.desk import Desk
from moot.panel.line import Line, Turn, size
from moot.panel.log import Accepted, SeatLog
from moot.panel.parsing import Invalid, parse
from moot.panel.reply import Form
from moot.panel.schema import schema_of, token_limit
from moot.panel.seat import Seat

STEPS, REPAIRS = 12, 2
# A host's agent makes one call a step, and its slips cost the user nothing.
RELAY_STEPS, RELAY_REPAIRS = 80, 8
DEADLINES_A_SEAT = 3
_NO_MORE_STEPS = "You have used all your steps. Give your reply now."


@dataclass
class Sitting:
    seat: Seat[Any]
    log: SeatLog
    desk: Desk
    line: Line
    changed_files: Callable[[], list[str]]
    tell: Callable[[str], None]

    @property
    def _form(self) -> Form:
        excerpts = [excerpt.id for excerpt in self.desk.dossier.excerpts]
        return Form(self.seat.names(), self.line.traits.small, excerpts)

    def open(self) -> None:
        if self.line.is_relay:
            self.log.journal.once(self.log.key("changed-before"), self.changed_files)
        self.log.open(self._render)

    def _render(self) -> Request:
        traits, schema = self.line.traits, schema_of(self.seat.reply_type, self._form)
        return Request(
            seat=self.seat.name,
            shared=prompts.shared_part(self.seat, traits),
            prompt=prompts.own_part(self.seat, traits, schema),
            reply_schema=schema,
            max_tokens=token_limit(schema),
            tools=self.desk.tools if traits.tools else (),
        )

    async def sit(self) -> None:
        """Ends with an answer or a final failure in the journal."""
        journal = self.log.journal
        while not self.log.failure:
            attempt = self.log.attempt
            try:
                accepted = await self._attempt(attempt)
            except Fault as fault:
                failure = {"kind": fault.kind, "cause": fault.message.rstrip(".")}
                journal.put(self.log.key(attempt, "failure"), failure)
                continue
            if self.line.is_relay:
                before = journal[self.log.key("changed-before")]
                changed = tuple(path for path in self.changed_files() if path not in before)
                accepted = accepted.model_copy(update={"changed": changed})
            journal.put(self.log.key("answer"), accepted.model_dump(mode="json"))
            return

    async def _attempt(self, attempt: int) -> Accepted:
        journal, request = self.log.journal, self.log.request
        steps, repairs = (RELAY_STEPS, RELAY_REPAIRS) if self.line.is_relay else (STEPS, REPAIRS)
        if journal.get(self.log.key(attempt - 1, "failure"), {}).get("kind") == "overflow":
            steps = 0  # Its reading filled the context, so this time it has the dossier alone.
        seconds = self.line.traits.timeout * DEADLINES_A_SEAT
        flawed: Accepted | None = None  # A valid reply that went back for its evidence.
        for number in count(1):
            key = partial(self.log.key, attempt, number)
            if request.tools and (steps <= 0 or seconds <= 0 or self._crowded(request)):
                request = request.model_copy(update={"must_reply": True})
            if key("turn") not in journal:
                try:
                    turn = await self.line.send(request, self.tell)
                except Fault:
                    if flawed:
                        return flawed
                    raise
                journal.put(key("turn"), turn.model_dump(mode="json"), paid=True)
            turn = Turn.model_validate(journal[key("turn")])
            response, seconds = turn.response, seconds - turn.seconds
            if response.calls and request.tools and not request.must_reply:
                run = partial(self.desk.run, response.calls)
                results = await asyncio.to_thread(journal.once, key("results"), run)
                exchange, steps = Exchange(response=response, results=tuple(results)), steps - 1
            else:
                try:
                    reply = parse(self.seat, response, self._form)
                except Invalid as invalid:
                    repairs -= 1
                    if repairs < 0 and flawed:
                        return flawed
                    if repairs < 0:
                        raise Fault("rejected", f"no usable reply: {invalid.faults[0]}") from None
                    feedback = partial(prompts.repair, invalid.faults)
                else:
                    checks = await asyncio.to_thread(self.desk.check, reply)
                    read = self.desk.files_read(request.history)
                    accepted = Accepted(
                        reply=reply.model_dump(mode="json"), checks=checks, read=read
                    )
                    faults = tuple(f"{c.place}: {c.note}" for c in checks if c.status == "failed")
                    if flawed or not faults:
                        return accepted
                    flawed, feedback = accepted, partial(prompts.repair, faults, evidence=True)
                if response.calls:
                    refusals = [_NO_MORE_STEPS] * len(response.calls)
                    results = journal.put(key("results"), refusals)
                    exchange = Exchange(response=response, results=tuple(results))
                else:
                    text = journal.once(key("feedback"), feedback)
                    exchange = Exchange(response=response, feedback=text)
            request = request.model_copy(update={"history": (*request.history, exchange)})
        raise AssertionError("unreachable")

    def _crowded(self, request: Request) -> bool:
        """Whether another tool result could leave no room for the reply."""
        context = self.line.traits.context
        return context is not None and size(request) + min(request.max_tokens, 4000) * 2 > context
