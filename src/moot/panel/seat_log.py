"""What the journal holds of each seat, and under which keys.

seat/NAME/request           the rendered request, less the part under shared/DIGEST
seat/NAME/A/T/turn          the model's turn T of attempt A
seat/NAME/A/T/results       what its tool calls returned
seat/NAME/A/T/feedback      what it was asked to repair
seat/NAME/A/failure         why attempt A failed
seat/NAME/A/pardon          the run failed for want of this seat, which gets two more attempts
seat/NAME/answer            the accepted reply and its checks
seat/NAME/version           the protocol's version when the seat was asked, unless that was 1
again/NAME/N                the seat is asked afresh, and its keys go on as seat/NAME~N/…
"""

import hashlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import count
from typing import Any, Literal

from pydantic import Field

from moot.backends.types import Exchange, Request, Traits, Usage
from moot.brief import Frozen
from moot.evidence.checks import CheckedEvidence
from moot.panel.experiments import Probe
from moot.panel.journal import Journal
from moot.panel.limits import total
from moot.panel.model_client import PaidResponse
from moot.panel.schema import lists_in


class Accepted(Frozen):
    reply: dict[str, Any]
    checks: tuple[CheckedEvidence, ...]
    read: tuple[str, ...] = ()
    changed: tuple[str, ...] = ()
    matched: tuple[str, ...] = ()
    beyond: tuple[str, ...] | None = None


class SeatReport(Frozen):
    """`read` is the files that the seat opened with a tool.

    `beyond` is the lines that its tools showed and the dossier lacked, or None if not recorded.
    """

    seat: str
    model: str
    status: Literal["done", "failed", "waiting"]
    cause: str | None = None
    read: tuple[str, ...] = ()
    usage: Usage = Usage()
    beyond: tuple[str, ...] | None = None
    tried: tuple[Probe, ...] = ()
    # Results that were stored without this field know the relay by its name.
    by_host: bool = Field(default_factory=lambda given: given["model"] == "relay")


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

    def is_outdated(self, names: Iterable[Sequence[str]], version: int, since: set[str]) -> bool:
        """Whether the seat was asked in another order or by another version of its protocol, or
        before one of the seats in `since`, whose replies it may have seen, was asked again."""
        if not self.opened:
            return False
        shown = list(lists_in(self.journal[self.key("request")]["reply_schema"]))
        alike = [sorted(order) for order in shown]
        if any(sorted(order) in alike and list(order) not in shown for order in names):
            return True
        keys = list(self.journal) if since else [self.key("request")]
        later = (key.split("/") for key in keys[keys.index(self.key("request")) :])
        if any(parts[0] == "again" and parts[1] in since for parts in later):
            return True
        return bool(self.journal.get(self.key("version"), 1) != version)

    @property
    def opened(self) -> bool:
        return self.key("request") in self.journal

    def open(self, render: Callable[[], Request], version: int) -> None:
        if not self.opened:
            request = render()
            if version != 1:
                self.journal.put(self.key("version"), version)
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
        if not last or last % 2 or self.key(last, "pardon") in self.journal:
            return None
        return str(self.journal[self.key(last, "failure")]["cause"])

    def allow_retry(self) -> None:
        self.journal.put(self.key(self.attempt - 1, "pardon"), True)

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
