"""One seat's conversation with its model, from the first request to an accepted reply.

Every step looks in the journal first, so running a conversation again is how it is resumed.
"""

import asyncio
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

from moot.backends.types import Exchange, Fault, Request, Response, size
from moot.evidence.checks import CheckedEvidence, Experiment
from moot.panel import prompts
from moot.panel.model_client import ModelClient, PaidResponse
from moot.panel.parsing import Invalid, evidence_in, parse
from moot.panel.reply import Reply
from moot.panel.schema import schema_of, token_limit
from moot.panel.seat import Seat
from moot.panel.seat_log import Accepted, SeatLog
from moot.panel.seat_tools import SeatTools, files_seen

STEPS, REPAIRS = 12, 2
# Gemini CLI ends a subagent after 20 turns. An agent's slips cost the user nothing.
RELAY_STEPS, RELAY_REPAIRS = 15, 8
DEADLINES_A_SEAT = 3
_NO_MORE_STEPS = "You have used all your steps. Give your reply now."


@dataclass
class _Attempt:
    """The conversation so far, and the steps, repairs and seconds that it has left.

    `flawed` is a valid reply that went back to be bettered. It stands if no better one comes.
    A reply goes back once for what needs no run to see, and once for what a run shows.
    """

    log: SeatLog
    number: int
    request: Request
    steps: int
    repairs: int
    seconds: float
    flawed: Callable[[], Accepted] | None = None
    was_run: bool = False

    def key(self, part: str) -> str:
        """In the journal, for the turn under way."""
        return self.log.key(self.number, len(self.request.history) + 1, part)

    def change(self, **fields: Any) -> None:
        self.request = self.request.model_copy(update=fields)

    def call_for_reply(self) -> None:
        """Also in words, which stay in the history: not every model can be forced."""
        if self.request.must_reply:
            return
        if not self.request.history:
            self.change(must_reply=True, prompt=f"{self.request.prompt}\n\n{_NO_MORE_STEPS}")
            return
        *earlier, last = self.request.history
        told = last.model_copy(update={"feedback": f"{last.feedback}\n\n{_NO_MORE_STEPS}".strip()})
        self.change(must_reply=True, history=(*earlier, told))


@dataclass
class Conversation:
    seat: Seat[Any]
    log: SeatLog
    tools: SeatTools
    client: ModelClient
    changed_files: Callable[[], list[str]]
    tell: Callable[[str], None]

    def open(self) -> None:
        if self.client.traits.by_host:
            self.log.journal.once(self.log.key("changed-before"), self.changed_files)
        self.log.open(self._render)

    def _render(self) -> Request:
        traits = self.client.traits
        schema = schema_of(self.seat.reply_type, self.tools.form(traits))
        shared, prompt = prompts.rendered(self.seat, traits, schema, self.tools.shown(traits))
        return Request(
            seat=self.seat.name,
            shared=shared,
            prompt=prompt,
            reply_schema=schema,
            max_tokens=token_limit(schema),
            tools=self.tools.offered if traits.tools else (),
        )

    async def finish(self) -> None:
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
            if self.client.traits.by_host:
                before = journal[self.log.key("changed-before")]
                changed = tuple(path for path in self.changed_files() if path not in before)
                accepted = accepted.model_copy(update={"changed": changed})
            journal.put(self.log.key("answer"), accepted.model_dump(mode="json"))
            break
        await asyncio.to_thread(self.tools.finish)

    async def _attempt(self, number: int) -> Accepted:
        attempt = self._begin(number)
        while True:
            try:
                step = await self._step(attempt)
            except Fault:
                if attempt.flawed:
                    return await asyncio.to_thread(attempt.flawed)
                raise
            if isinstance(step, Accepted):
                return step
            attempt.change(history=(*attempt.request.history, step))

    def _begin(self, number: int) -> _Attempt:
        by_host = self.client.traits.by_host
        steps, repairs = (RELAY_STEPS, RELAY_REPAIRS) if by_host else (STEPS, REPAIRS)
        if self.log.journal.get(self.log.key(number - 1, "failure"), {}).get("kind") == "overflow":
            steps = 0  # Its reading filled the context, so this time it has the dossier alone.
        seconds = self.client.traits.timeout * DEADLINES_A_SEAT
        return _Attempt(self.log, number, self.log.request, steps, repairs, seconds)

    async def _step(self, attempt: _Attempt) -> Accepted | Exchange:
        """One turn of the model, and moot's side of it. Raises `Fault` if the attempt is over."""
        spent = attempt.steps <= 0 or attempt.seconds <= 0
        if attempt.request.tools and (spent or self._crowded(attempt.request)):
            attempt.call_for_reply()
        response = await self._hear(attempt)
        # The relay hands in no call that it has not allowed.
        allowed = self.client.traits.by_host or not attempt.request.must_reply
        if response.calls and attempt.request.tools and allowed:
            return await self._run_tools(attempt, response)
        return await self._read_reply(attempt, response)

    async def _hear(self, attempt: _Attempt) -> Response:
        journal, key = self.log.journal, attempt.key("turn")
        if key not in journal:
            sent = await self.client.send(attempt.request, self.tell)
            journal.put(key, sent.model_dump(mode="json"), paid=True)
        turn = PaidResponse.model_validate(journal[key])
        attempt.seconds -= turn.seconds
        return turn.response

    async def _run_tools(self, attempt: _Attempt, response: Response) -> Exchange:
        run = partial(self.tools.run, response.calls, attempt.key("turn"))
        results = await asyncio.to_thread(self.log.journal.once, attempt.key("results"), run)
        attempt.steps -= 1
        return Exchange(response=response, results=tuple(results))

    async def _read_reply(self, attempt: _Attempt, response: Response) -> Accepted | Exchange:
        try:
            reply = parse(self.seat, response, self.tools.form(self.client.traits))
        except Invalid as invalid:
            attempt.repairs -= 1
            if attempt.repairs < 0:
                raise Fault("rejected", f"no usable reply: {invalid.faults[0]}") from None
            return self._send_back(attempt, response, partial(prompts.repair, invalid.faults))
        accept = partial(self._accepted, reply, attempt.request.history)
        if not attempt.flawed:
            look = partial(self._unrun_faults, reply)
            short, void = await asyncio.to_thread(
                self.log.journal.once, attempt.key("faults"), look
            )
            if short or void:
                attempt.flawed = accept
                why = partial(prompts.repair, (*short, *void), evidence=not short)
                return self._send_back(attempt, response, why)
        accepted = await asyncio.to_thread(accept)
        ran = [check for check in accepted.checks if isinstance(check.evidence, Experiment)]
        faults = self._faults(reply, [check for check in ran if check.measured])
        if attempt.was_run or not faults:
            return accepted
        attempt.flawed, attempt.was_run = accept, True
        return self._send_back(attempt, response, partial(prompts.repair, faults, evidence=True))

    def _accepted(self, reply: Reply, history: Sequence[Exchange]) -> Accepted:
        if edited := self.seat.edited(reply):
            self.tools.keep_edit(*edited)
        return Accepted(
            reply=reply.model_dump(mode="json"),
            checks=self.tools.check(evidence_in(reply)),
            read=files_seen(history, "read"),
            matched=files_seen(history, "grep"),
            beyond=self.tools.beyond(history),
        )

    def _unrun_faults(self, reply: Reply) -> list[list[str]]:
        """Its shortcomings, and the faults of its evidence. Neither takes a run to find."""
        # A small model only repeats its reply.
        short = [] if self.client.traits.small else list(self.seat.shortcomings(reply))
        if (edited := self.seat.edited(reply)) and not self.tools.keep_edit(*edited):
            short.append(f"You changed none of those files in your copy of {edited[0]}.")
        return [short, list(self._faults(reply, self.tools.check_unrun(evidence_in(reply))))]

    def _faults(self, reply: Reply, checks: Sequence[CheckedEvidence]) -> tuple[str, ...]:
        """Evidence for a statement about several options must hold in one of them at least."""
        subjects = list(self.seat.subjects(reply))
        faults = []
        for check in checks:
            for names in [names for names, proof in subjects if check.given in proof] or [[""]]:
                each = [check.about(name) for name in names]
                if check.detached or all(one.status == "failed" for one in each):
                    faults.append(f"{check.place}: {each[0].note}")
        return tuple(dict.fromkeys(faults))

    def _send_back(self, attempt: _Attempt, response: Response, why: Callable[[], str]) -> Exchange:
        journal = self.log.journal
        if response.calls:
            refusals = journal.put(attempt.key("results"), [_NO_MORE_STEPS] * len(response.calls))
            return Exchange(response=response, results=tuple(refusals))
        return Exchange(response=response, feedback=journal.once(attempt.key("feedback"), why))

    def _crowded(self, request: Request) -> bool:
        """Whether another tool result could leave no room for the reply."""
        context = self.client.traits.context
        return context is not None and size(request) + min(request.max_tokens, 4000) * 2 > context
