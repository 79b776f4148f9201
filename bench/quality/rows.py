"""One line of a results file for each trial that has ended. The tables need nothing else."""

from pathlib import Path

from moot.backends.types import size
from moot.brief import Frozen
from moot.panel.journal import Journal
from moot.panel.seat_log import SeatLog
from moot.text import count_tokens

READS = ("read", "grep", "list")


class Turn(Frozen):
    """`did` is "reply", or the tools that the turn called."""

    did: str
    sent: int
    written: int

    @property
    def reads(self) -> bool:
        return all(tool in READS for tool in self.did.split("+"))


class Row(Frozen):
    """`verdict` is an option, NONE, or None for no verdict. A trade-off has no `answer`.

    Of a `pool` of so many patches, any that is `passing` is right. `proposed` counts the patches
    that seats wrote. `commands` are the host's and the seats', other than `reads` of files.
    """

    set: str
    decision: str
    arm: str
    leaning: str | None = None
    model: str
    answer: str | None
    verdict: str | None
    basis: str | None = None
    agents: int
    rounds: int
    commands: int
    reads: int = 0
    tokens: int | None = None
    seats: dict[str, list[Turn]] = {}
    run: str
    pool: int = 0
    passing: tuple[str, ...] = ()
    selectors: dict[str, bool] = {}
    proposed: int = 0

    @property
    def right(self) -> bool:
        return self.answer is not None and self.verdict in (self.answer, *self.passing)


def seat_logs(journal: Journal) -> list[SeatLog]:
    keys = (key for key in journal if key.startswith("seat/") and key.endswith("/request"))
    return [SeatLog(journal, key.split("/")[1]) for key in keys]


def turns_of(log: SeatLog) -> list[Turn]:
    """Each turn is charged for its attempt's conversation so far, as a provider would charge it."""
    turns, exchanges, request = [], iter(log.exchanges()), log.request
    for attempt in range(1, log.attempt + 1):
        history = ()
        while log.key(attempt, len(history) + 1, "turn") in log.journal:
            exchange = next(exchanges)
            response, usage = exchange.response, exchange.response.usage
            text = response.text + "".join(call.arguments for call in response.calls)
            turns.append(
                Turn(
                    did="+".join(call.name for call in response.calls) or "reply",
                    sent=usage.input_tokens
                    or size(request.model_copy(update={"history": history})),
                    written=usage.output_tokens or count_tokens(text),
                )
            )
            history += (exchange,)
    return turns


def load(path: Path) -> list[Row]:
    lines = path.read_text(encoding="utf-8").splitlines() if path.exists() else []
    return [Row.model_validate_json(line) for line in lines]


def append(path: Path, row: Row) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("a", encoding="utf-8") as file:
        file.write(row.model_dump_json(exclude_defaults=True) + "\n")
