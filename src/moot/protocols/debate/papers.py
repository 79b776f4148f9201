"""The four files that a debate leaves in the repository. Seats' words are escaped in them."""

import posixpath
import re
from collections.abc import Callable, Iterator, Sequence

from moot.brief import Brief, Option
from moot.dossier.types import Dossier
from moot.evidence.checks import CheckedEvidence, failed
from moot.markup import Writer, blocks, code_block, code_span, document
from moot.protocols.debate.plan import plan_folder
from moot.protocols.debate.types import (
    TURNS_EACH,
    WORDS_A_TURN,
    Argument,
    Bout,
    Closing,
    DebateDetail,
    DebateTerms,
    Turn,
)
from moot.protocols.debate.wording import named, reached_by
from moot.protocols.debate_folders import folder_name, folders
from moot.redact.secrets import mask

SWAPPED = "swapped/"
NOT_LANDED = "**Landed in**: nothing yet."

_out = Writer()
_RULES = f"""\
- advocate-a argues for A and opens; advocate-b argues for B. Nobody else speaks to them.
- Turns alternate: at most {TURNS_EACH} each, of at most {WORDS_A_TURN} words.
- A turn first gives the opponent's best case. Then it argues with evidence, concedes, or
  proposes or accepts a hybrid. A last turn may hold.
- Code checks all evidence. An argument whose evidence fails cannot decide.
- A concession or an accepted hybrid is consensus. Otherwise two fresh judges, given the options
  in opposite orders, each rule A, B or a hybrid that was proposed. They must agree.
- An advocate who changes a file, leaves the protocol or fails twice aborts the debate."""


def sealed(brief: Brief[DebateTerms], seal: Callable[[str], str]) -> DebateTerms:
    """The slug is fixed before the clerk can reword the question, so that a rerun finds it."""
    terms = brief.terms
    return terms.model_copy(
        update={"slug": terms.slug or folder_name(brief), "item": seal(terms.item)}
    )


def folder(brief: Brief[DebateTerms]) -> str:
    return posixpath.normpath(f"{plan_folder(brief.terms)}/decisions/{brief.terms.slug}")


def hidden(brief: Brief[DebateTerms]) -> list[str]:
    """The debate's own folder, and the review with its unsealed item."""
    review = re.sub(r":\d+$", "", brief.terms.source).removeprefix("./")
    literal = "/" + re.sub(r"[\\*?\[\]]", r"\\\g<0>", review)
    return folders(brief.terms.slug) + ([literal] if review else [])


def cover(brief: Brief[DebateTerms], options: Sequence[Option], dossier: Dossier) -> dict[str, str]:
    terms = brief.terms
    typed = (mask(": ".join(filter(None, (o.name, o.description)))) for o in options)
    whole = [e for e in dossier.excerpts if e.kind in ("pinned", "exhibit")]
    reading = [code_span(e.path) + (f" ({_out.text(e.note)})" if e.note else "") for e in whole]
    found = sorted({e.path for e in dossier.excerpts} - {e.path for e in whole})
    page = document(
        f"# Brief: {terms.slug}",
        f"**Question**: {_out.text(brief.question)}",
        f"**Source**: {code_span(terms.source) or 'asked directly'}",
        _out.bullets([_out.text(brief.feature)], "## Feature"),
        _out.bullets(map(_out.text, brief.constraints), "## Constraints"),
        *(
            f"## Option {side}\n\n{code_block(text)}"
            for side, text in zip("AB", typed, strict=True)
        ),
        "## Reading list",
        _out.bullets(dict.fromkeys(reading), "Both advocates had these in full:")
        or "No file was pinned.",
        _out.bullets(map(code_span, found), "They had excerpts of:"),
        terms.item and f"## The item\n\n{code_block(terms.item, 'markdown')}",
        f"## Rules\n\n{_RULES}",
        "It is held twice, the second time with the sides swapped." if terms.both_ways else "",
    )
    return {"brief.md": page}


def _evidence(check: CheckedEvidence) -> str:
    if check.status == "failed":
        return f"- Evidence FAILED its check: {code_span(check.place)}: {_out.text(check.note)}"
    quoted = code_block(check.text) if check.text and check.status == "verified" else ""
    return _out.item(f"Evidence, {check.label}: {code_span(check.place)}", quoted)


def _argument(argument: Argument) -> str:
    checks = "\n".join(map(_evidence, argument.checks)) or "- No evidence given."
    return blocks(f"**{argument.id}** {_out.text(argument.text)}", checks)


def _turn(turn: Turn) -> Iterator[str]:
    yield f"### Turn {turn.number} — advocate-{turn.side} ({turn.kind})"
    yield f"**The opponent's best case**: {_out.text(turn.best_case)}"
    yield from map(_argument, turn.arguments)
    if hybrid := turn.hybrid:
        verb = "Proposes" if turn.kind == "propose" else "Accepts"
        yield f"**{verb} {hybrid.id}**, {_out.text(hybrid.name)}: {_out.text(hybrid.description)}"
    elif turn.kind != "argue":
        yield "**Concedes.**" if turn.kind == "concede" else "**Holds.**"


def transcript(name: str, bout: Bout) -> str:
    return document(
        f"# Debate: {name}",
        _out.text(f"advocate-a argues for {named(bout.a)}, and advocate-b for {named(bout.b)}."),
        *(block for turn in bout.turns for block in _turn(turn)),
        *(_consequences(bout.closing) if bout.closing and not bout.ruling else ()),
        bout.aborted and f"**Aborted**: {_out.text(bout.aborted)}.",
    )


def _choice(bout: Bout, closing: Closing) -> str:
    if hybrid := closing.hybrid:
        return f"{hybrid.id}, {_out.text(hybrid.name)}: {_out.text(hybrid.description)}"
    return f"{'A' if closing.chosen == bout.a else 'B'}, {_out.text(closing.chosen)}"


def _quoted(title: str, argument: Argument | None, where: str = "") -> str:
    if argument is None:
        return f"**{title}**: none."
    side = "a" if argument.turn % 2 else "b"
    places = ", ".join(f"{code_span(c.place)} ({c.label})" for c in argument.checks)
    origin = f"turn {argument.turn}{where}, advocate-{side} ({argument.id})"
    evidence = f"Evidence: {places}." if places else "It gave no evidence."
    return f"**{title}**: {origin}:\n\n> {_out.text(argument.text)}\n\n{evidence}"


def _consequences(closing: Closing | None) -> Iterator[str]:
    dissent = _out.text(closing.dissent) if closing else ""
    yield f"**Dissent to honour**: {dissent or 'none.'}"
    if closing:
        rows = [f"{code_span(a.row)}: {_out.text(a.note)}" for a in closing.amendments]
        yield _out.bullets(rows, "**Plan rows to amend**:")
        yield closing.design_rule and f"**Design rule**: {_out.text(closing.design_rule)}"
        yield _out.bullets(map(_out.text, closing.follow_up), "**Follow-up work**:")


def ruling(name: str, bout: Bout) -> str:
    ruled, closing = bout.ruling, bout.closing
    assert ruled and closing and bout.second
    other, its_closing = bout.second
    return document(
        f"# Ruling: {name}",
        f"**Decision**: {_choice(bout, closing)}",
        f"**Reason**: {_out.text(ruled.reason)}",
        _quoted("Decisive argument", closing.decisive),
        _quoted("Best argument rejected", ruled.rejected),
        ruled.why_rejected and f"**Why it was rejected**: {_out.text(ruled.why_rejected)}",
        *_consequences(closing),
        "## Facts checked",
        *([_argument(fact) for fact in ruled.facts] or ["None."]),
        "## The second judge, with the options the other way round",
        f"For {_choice(bout, its_closing)}. {_out.text(other.reason)}",
    )


def decision(name: str, outcome: str, detail: DebateDetail) -> str:
    first, closing = detail.bouts[0], detail.closing
    unsettled = _out.text(
        f"{outcome}. The user decides between {named(first.a)} and {named(first.b)}."
    )
    where = "" if closing == first.closing else " with the sides swapped"
    facts = (fact for bout in detail.bouts if bout.ruling for fact in bout.ruling.facts)
    doubt = closing and any(failed(fact.checks) for fact in facts)
    return document(
        f"# Decision: {name}",
        f"**Outcome**: {f'{outcome}: {_choice(first, closing)}' if closing else unsettled}",
        f"**Reached by**: {_out.text(reached_by(outcome, detail))}",
        "A fact that the judge gave failed its check: see the ruling." if doubt else "",
        _quoted("Decisive argument", closing.decisive if closing else None, where),
        *_consequences(closing),
        NOT_LANDED,
    )
