"""What the journal holds of each seat, and under which keys.

seat/NAME/request           the rendered request, less the part under shared/DIGEST
seat/NAME/A/T/turn          the model's turn T of attempt A
seat/NAME/A/T/results       what its tool calls returned
seat/NAME/A/T/feedback      what it was asked to repair
seat/NAME/A/failure         why attempt A failed
seat/NAME/A/retry           the run failed for want of this seat, which gets two more attempts
seat/NAME/answer            the accepted reply and its checks
seat/NAME/outdated          what the seat was shown no longer holds
again/NAME/N                the seat is asked afresh, and its keys go on as seat/NAME~N/…
"""

import hashlib
from collections.abc import Callable, Iterator, Sequence
from itertools import count
from typing import Any, Literal

from pydantic import ValidationError

from moot.backends.types import Exchange, Request, Traits, Usage
from moot.brief import Frozen
from moot.evidence.checks import CheckedEvidence
from moot.panel.experiments import Probe
from moot.panel.journal import Journal
from moot.panel.limits import total
from moot.panel.model_client import PaidResponse
from moot.panel.reply import Form, Reply, asked_fields
from moot.panel.schema import lists_in, schema_of


class Accepted(Frozen):
    reply: dict[str, Any]
    checks: tuple[CheckedEvidence, ...]
    read: tuple[str, ...] = ()
    changed: tuple[str, ...] = ()
    matched: tuple[str, ...] = ()
    beyond: tuple[str, ...]


class SeatReport(Frozen):
    """`read` is the files that the seat opened with a tool.

    `beyond` is the lines that its tools showed and the dossier lacked, or None until it answers.
    """

    seat: str
    model: str
    status: Literal["done", "failed", "waiting"]
    cause: str | None = None
    read: tuple[str, ...] = ()
    usage: Usage = Usage()
    beyond: tuple[str, ...] | None = None
    tried: tuple[Probe, ...] = ()
    by_host: bool


class SeatLog:
    def __init__(self, journal: Journal, seat: str) -> None:
        self.journal = journal
        self.seat = seat
        self.repeats = next(n for n in count() if f"again/{seat}/{n + 1}" not in journal)

    def key(self, *parts: object) -> str:
        name = f"{self.seat}~{self.repeats}" if self.repeats else self.seat
        return "/".join(map(str, ("seat", name, *parts)))

    def ask_again(self) -> None:
        self.repeats += 1
        self.journal.put(f"again/{self.seat}/{self.repeats}", True)

    def fits(self, reply_type: type[Reply], form: Form) -> bool:
        """Whether the seat was asked for such a reply, with its names in the same order.

        A set of names may have grown since, as by "neither".
        """
        asked = self.journal[self.key("request")]["reply_schema"]
        has_fields = asked["properties"].keys() <= asked_fields(reply_type).keys()
        if self.key("outdated") in self.journal or not has_fields:
            return False
        shown = list(lists_in(asked))
        for names in map(list, filter(None, form.names.values())):
            grown = (order for order in shown if order[1:])
            was_shown = names in shown or any(o == [n for n in names if n in o] for o in grown)
            if not was_shown and names in lists_in(schema_of(reply_type, form)):
                return False
        try:
            if answer := self.journal.get(self.key("answer")):
                reply_type.model_validate(answer["reply"])
        except ValidationError:
            return False
        return True

    def is_older_than(self, repeated: set[str]) -> bool:
        """Whether it was asked before one of these seats, whose replies it may have seen, was."""
        keys = list(self.journal)
        later = (key.split("/") for key in keys[keys.index(self.key("request")) :])
        return any(parts[0] == "again" and parts[1] in repeated for parts in later)

    @property
    def opened(self) -> bool:
        return self.key("request") in self.journal

    def open(self, render: Callable[[], Request]) -> None:
        if not self.opened:
            request = render()
            shared = f"shared/{hashlib.sha256(request.shared.encode()).hexdigest()[:16]}"
            self.journal.put(shared, request.shared)
            self.journal.put(
                self.key("request"), request.model_dump(mode="json") | {"shared": shared}
            )

    @property
    def request(self) -> Request:
        stored = self.journal[self.key("request")]
        return Request.model_validate(stored | {"shared": self.journal[stored["shared"]]})

    @property
    def accepted(self) -> Accepted | None:
        stored = self.journal.get(self.key("answer"))
        return Accepted.model_validate(stored) if stored else None

    @property
    def attempt(self) -> int:
        """The first attempt that has not failed."""
        return next(n for n in count(1) if self.key(n, "failure") not in self.journal)

    @property
    def failure(self) -> str | None:
        """The cause, if the seat has used up its attempts. They come in pairs."""
        last = self.attempt - 1
        if not last or last % 2 or self.key(last, "retry") in self.journal:
            return None
        return str(self.journal[self.key(last, "failure")]["cause"])

    def allow_retry(self) -> None:
        self.journal.put(self.key(self.attempt - 1, "retry"), True)

    def _turn_keys(self) -> Iterator[str]:
        for attempt in range(1, self.attempt + 1):
            for number in count(1):
                if self.key(attempt, number, "turn") not in self.journal:
                    break
                yield self.key(attempt, number)

    def exchanges(self) -> list[Exchange]:
        """Every turn of every attempt, with moot's side of it."""
        return [
            Exchange(
                response=PaidResponse.model_validate(self.journal[f"{key}/turn"]).response,
                results=self.journal.get(f"{key}/results", ()),
                feedback=self.journal.get(f"{key}/feedback", ""),
            )
            for key in self._turn_keys()
        ]

    @property
    def usage(self) -> Usage:
        return total(exchange.response.usage for exchange in self.exchanges())

    def report(self, model: Traits, tried: Sequence[Probe]) -> SeatReport:
        accepted, cause = self.accepted, self.failure
        return SeatReport(
            seat=self.seat,
            model=model.name,
            by_host=model.by_host,
            status="done" if accepted else "failed" if cause else "waiting",
            cause=cause,
            read=accepted.read if accepted else (),
            usage=self.usage,
            beyond=accepted.beyond if accepted else None,
            tried=tuple(tried),
        )


def turns(journal: Journal) -> list[PaidResponse]:
    keys = (key for key in journal if key.startswith("seat/") and key.endswith("/turn"))
    return [PaidResponse.model_validate(journal[key]) for key in keys]
