"""What every kind of report says of a run, apart from its protocol's account. Plain text."""

import shlex
import textwrap
from collections.abc import Iterator

from moot.backends.types import Usage
from moot.brief import SAYS_NOTHING, Notice
from moot.protocols import spanish
from moot.protocols.account import Account, Point, Section, Table, points
from moot.protocols.spanish import ENGLISH, Say
from moot.result import AnyResult
from moot.text import listing, one_line, plural

_OF_THE_RELAY = ("relay", "repo-unchanged")
_OF_THE_JUDGES = ("small-model", "no-experiments")
_BEFORE_SENDING = (
    "exclude-unmatched",
    "untracked",
    "untrusted",
    "repeated-flag",
    "not-blind",
    "code-options",
)


def speaker(result: AnyResult) -> Say:
    """Only a consultation answers in the question's language."""
    return Say(result.brief.language if result.protocol == "consult" and result.detail else "en")


def question(result: AnyResult) -> str:
    """A stock question says nothing alone, so the feature goes before it."""
    brief = result.brief
    if brief.question not in SAYS_NOTHING or not brief.feature.strip():
        return brief.question
    feature = textwrap.shorten(brief.feature, 200, placeholder=" …")
    return f"{feature}{'' if feature.endswith(tuple('.?!…')) else '.'} {brief.question}"


def account_of(result: AnyResult, *, for_asker: bool = True) -> Account:
    """The protocol's account, or one that says why there is none."""
    if account := result.account(for_asker=for_asker):
        return account
    if result.status == "finished":
        whose = "yours" if for_asker else "the asker’s"
        headline = (
            "Declined." if result.outcome == "declined" else f"This one is {whose} to decide."
        )
        return Account(headline=headline, tone="doubt", reached_by=result.reason or "")
    done = sum(seat.status == "done" for seat in result.seats)
    so_far = f"{plural(done, 'seat')} answered so far. To go on: moot resume {result.run}"
    said = result.error.message if result.error else so_far
    return Account(headline=f"No result yet: {result.status}.", tone="doubt", reached_by=said)


def tokens(usage: Usage, say: Say = ENGLISH) -> str:
    if usage.input_tokens is None:
        return ""
    cached = say(" ({} cached)", f"{usage.cached_tokens:,}") if usage.cached_tokens else ""
    out = usage.output_tokens
    written = "" if out is None else say(", {} out", f"{out:,}")
    return say("{} tokens in", f"{usage.input_tokens:,}") + cached + written


def dollars(cost: float) -> str:
    return "free" if not cost else "under $0.01" if cost < 0.005 else f"${cost:.2f}"


def provenance(result: AnyResult, seat: str = "seat") -> list[str]:
    """Which run this is, which models sat, and what they used."""
    cost, say = result.usage.cost, speaker(result)
    models = (say("a coding agent’s model") if name == "relay" else name for name in result.models)
    facts = (
        f"{result.protocol} {result.run or 'dry run'}",
        listing(models, say("and")),
        plural(len(result.seats), say(seat), say(f"{seat}s")) if result.seats else "",
        tokens(result.usage, say) if result.seats else "",
        say(dollars(cost)) if result.seats and cost is not None else "",
        f"commit {result.commit[:8]}" if result.commit else "",
    )
    return [one_line(fact) for fact in facts if fact]


def next_steps(result: AnyResult) -> Iterator[tuple[str, str]]:
    """After a choice between candidates: each purpose, with its command."""
    if not (result.has_verdict and result.candidates):
        return
    if result.protocol == "compare" and not result.winner:
        yield "To have a model judge", f"moot reopen {result.run} --model MODEL --fact TASK"
    names, apply = [patch.name for patch in result.candidates], f"moot apply {result.run}"
    if not result.winner:
        yield "To take one yourself", f"{apply} --choose OPTION"
    elif result.winner in names and result.needs_choice:
        yield "To take it as it is", f"{apply} --choose {shlex.quote(result.winner)}"
    elif result.winner in names:
        yield "To put it in the working tree", apply


def caveats(result: AnyResult) -> list[str]:
    """Every warning that bears on the result, and all that no seat could read."""
    by_tests = result.has_verdict and result.detail is None
    warnings = [n for n in result.warnings if not (by_tests and n.code in _OF_THE_JUDGES)]
    # What only found no room in the dossier is no loss, where seats have tools to open it.
    is_toolless = any(notice.code == "small-model" for notice in warnings)
    lost = (cut for cut in result.cuts if is_toolless or "no room" not in cut.reason)
    cuts = "; ".join(f"{cut.path} ({cut.reason.rstrip('.')})" for cut in lost)
    said = (
        *(_warning(result, n) for n in warnings if n.code not in _OF_THE_RELAY),
        " ".join(_warning(result, n) for n in warnings if n.code in _OF_THE_RELAY),
        cuts and speaker(result)("Cut: {}.", cuts),
    )
    return list(filter(None, said))


def _warning(result: AnyResult, notice: Notice) -> str:
    if speaker(result).language == "es":
        return spanish.table()["warnings"].get(notice.code, notice.message)
    if notice.code == "repo-unchanged" and result.folder:
        return "No file changed but those that moot wrote for the debate."
    return notice.message


def understood(result: AnyResult) -> Iterator[str]:
    """Before the first seat: the decision as it was understood, the seats and the likely cost."""
    yield one_line(result.brief.question)
    for option in result.options:
        yield "  - " + one_line(f"{option.name}: {option.description}".removesuffix(": "))
    # A relay's host may show this to anyone, so there it waits for the report.
    is_relayed = any(notice.code in _OF_THE_RELAY for notice in result.warnings)
    if result.removed and not (result.run and is_relayed):
        yield f"Sealed from the seats: {_quoted(result.removed)}"
    yield from (n.message for n in result.warnings if n.code in _BEFORE_SENDING)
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
    brief, say = result.brief, speaker(result)
    stated = [
        *([Point(label=say("feature"), text=brief.feature)] if brief.feature else []),
        *(Point(label=say("constraint"), text=text) for text in brief.constraints),
    ]
    # The standings name the candidates.
    shown = {patch.name for patch in result.candidates if not result.seats}
    options = [
        Point(label=o.name, text=o.description) for o in result.options if o.name not in shown
    ]
    changes = [
        *([Point(label=say("sealed"), text=_quoted(result.removed))] if result.removed else []),
        *(Point(label="clerk", text=change) for change in result.reworded),
    ]
    return [
        *points(say("Options"), options, summary=False),
        *points(say("Brief"), stated, summary=False),
        *points(say("What intake changed"), changes, summary=False),
    ]


def dossier_section(result: AnyResult) -> list[Section]:
    spans: dict[str, list[str]] = {}
    for span in result.dossier:
        spans.setdefault(span.path, []).append(f"{span.start}-{span.end}")
    for cut in result.cuts:
        spans.setdefault(cut.path, []).append(cut.reason)
    rows = tuple((path, ", ".join(lines)) for path, lines in spans.items())
    say = speaker(result)
    table = Table(columns=(say("file"), say("lines")), rows=rows)
    return [Section(title=say("Dossier"), block=table, summary=False)] if rows else []


def seats_section(result: AnyResult) -> list[Section]:
    say = speaker(result)
    rows = tuple(
        (s.seat, s.model, s.cause or say(s.status), ", ".join(s.beyond or [say("nothing more")]))
        for s in result.seats
    )
    columns = map(say, ("seat", "model", "status", "read beyond the dossier"))
    table = Table(columns=tuple(columns), rows=rows)
    return [Section(title=say("Seats"), block=table, summary=False)] if rows else []
