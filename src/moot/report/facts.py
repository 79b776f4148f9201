"""What every kind of report says of a run, apart from its protocol's account. Plain text."""

from collections.abc import Iterator

from moot.backends.types import Usage
from moot.protocols.account import Account, Point, Section, Table, points
from moot.result import AnyResult
from moot.text import listing, one_line, plural

_OF_THE_RELAY = ("relay", "repo-unchanged")


def account_of(result: AnyResult) -> Account:
    """The protocol's account, or one that says why there is none."""
    if account := result.account():
        return account
    if result.status == "finished":
        headline = "This one is yours to decide." if result.outcome != "declined" else "Declined."
        return Account(headline=headline, tone="doubt", reached_by=result.reason or "")
    done = sum(seat.status == "done" for seat in result.seats)
    so_far = f"{plural(done, 'seat')} answered so far. To go on: moot resume {result.run}"
    said = result.error.message if result.error else so_far
    return Account(headline=f"No result yet: {result.status}.", tone="doubt", reached_by=said)


def tokens(usage: Usage) -> str:
    if usage.input_tokens is None:
        return ""
    cached = f" ({usage.cached_tokens:,} cached)" if usage.cached_tokens else ""
    written = "" if usage.output_tokens is None else f", {usage.output_tokens:,} out"
    return f"{usage.input_tokens:,} tokens in{cached}{written}"


def dollars(cost: float) -> str:
    return "free" if not cost else "under $0.01" if cost < 0.005 else f"${cost:.2f}"


def provenance(result: AnyResult) -> list[str]:
    """Which run this is, which models sat, and what they used."""
    cost = result.usage.cost
    facts = (
        f"{result.protocol} {result.run or 'dry run'}",
        listing(result.models),
        plural(len(result.seats), "seat") if result.seats else "",
        tokens(result.usage),
        "" if cost is None else dollars(cost),
        f"commit {result.commit[:8]}" if result.commit else "",
    )
    return [one_line(fact) for fact in facts if fact]


def caveats(result: AnyResult) -> list[str]:
    """Every warning, and all that was cut or could not be read."""
    cuts = "; ".join(f"{cut.path} ({cut.reason.rstrip('.')})" for cut in result.cuts)
    relayed = [n.message for n in result.warnings if n.code in _OF_THE_RELAY]
    warnings = [n.message for n in result.warnings if n.code not in _OF_THE_RELAY]
    return list(filter(None, (*warnings, " ".join(relayed), cuts and f"Cut: {cuts}.")))


def understood(result: AnyResult) -> Iterator[str]:
    """Before the first seat: the decision as it was understood, the seats and the likely cost."""
    yield one_line(result.brief.question)
    for option in result.options:
        yield "  - " + one_line(f"{option.name}: {option.description}".removesuffix(": "))
    # A relay's host may show this to anyone, so there it waits for the report.
    if result.removed and "relay" not in result.models:
        yield f"Sealed from the seats: {_quoted(result.removed)}"
    yield estimate(result)


def _quoted(phrases: tuple[str, ...]) -> str:
    return ", ".join(f"“{one_line(phrase)}”" for phrase in phrases)


def estimate(result: AnyResult) -> str:
    plan, options = result.plan, plural(len(result.options), "option")
    if not plan:
        return f"{options}."
    size = f"about {round(plan.input_tokens + plan.output_tokens, -3):,} tokens"
    cost = "cost unknown" if plan.cost is None else dollars(plan.cost)
    cost = f"about {cost}" if cost.startswith("$") else cost
    seats = f"{plural(len(plan.seats), 'seat')} on {listing(result.models)}"
    return f"{options}, {seats}: {size}, {cost}."


def brief_sections(result: AnyResult) -> list[Section]:
    """The brief that the seats got, and what intake did to make it."""
    brief = result.brief
    stated = [
        *[Point(label="feature", text=brief.feature)] * bool(brief.feature),
        *(Point(label="constraint", text=text) for text in brief.constraints),
    ]
    options = [Point(label=option.name, text=option.description) for option in result.options]
    changes = [
        *[Point(label="sealed", text=_quoted(result.removed))] * bool(result.removed),
        *(Point(label="clerk", text=change) for change in result.reworded),
    ]
    return [
        *points("Options", options, summary=False),
        *points("Brief", stated, summary=False),
        *points("What intake changed", changes, summary=False),
    ]


def dossier_section(result: AnyResult) -> list[Section]:
    spans: dict[str, list[str]] = {}
    for span in result.dossier:
        spans.setdefault(span.path, []).append(f"{span.start}-{span.end}")
    rows = tuple((path, ", ".join(lines)) for path, lines in spans.items())
    table = Table(columns=("file", "lines"), rows=rows)
    return [Section(title="Dossier", block=table, summary=False)] if rows else []


def seats_section(result: AnyResult) -> list[Section]:
    rows = tuple(
        (seat.seat, seat.model, seat.cause or seat.status, ", ".join(seat.read) or "nothing more")
        for seat in result.seats
    )
    table = Table(columns=("seat", "model", "status", "read beyond the dossier"), rows=rows)
    return [Section(title="Seats", block=table, summary=False)] if rows else []
