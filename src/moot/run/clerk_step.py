"""The first step of a run: the clerk reads what is prose, and its cuts are made everywhere."""

from collections import defaultdict
from typing import Any

from moot.brief import Brief, Frozen, Notice
from moot.dossier.types import Dossier, Excerpt
from moot.intake.balance import base_order, lopsided
from moot.intake.clerk import Changes, Clerk, FullClerk, applied
from moot.intake.clerk_task import ClerkTask
from moot.panel.panel import CLERK, Panel
from moot.redact.views import Span
from moot.run.store import Run
from moot.text import fold

WORK = "work"
_RESEALED = "resealed"


class Resealed(Frozen):
    """The repository after the clerk: its `dossier`, the spans, and the `lines` that they cut."""

    dossier: Dossier
    layers: tuple[dict[str, tuple[Span, ...]], ...]
    removed: tuple[str, ...]
    notices: tuple[Notice, ...] = ()
    lines: dict[str, dict[str, str]] = {}


def work_of(run: Run) -> ClerkTask:
    return ClerkTask.model_validate(run.journal[WORK])


def clerk_for(run: Run, dossier: Dossier) -> Clerk:
    work, draft, gate = work_of(run), run.header.brief(), run.procedure.gate
    turn_away = gate.criteria(draft) if gate and not run.header.force else ""
    reads = bool(turn_away and gate and gate.reads_records)
    return (FullClerk if work.finds or work.asks or work.document else Clerk)(
        name=CLERK,
        work=work,
        options=tuple(sorted(draft.names, key=fold)),
        lopsided=bool(lopsided(draft.options)) and not run.procedure.as_listed,
        turn_away=turn_away,
        records=tuple(e for e in dossier.excerpts if reads and e.note),
    )


def has_work(run: Run, dossier: Dossier) -> bool:
    """`--clerk` seats one even for a plain request."""
    clerk = clerk_for(run, dossier)
    return bool(run.header.clerk or clerk.work.needed or clerk.records)


async def ask_clerk(run: Run, panel: Panel) -> tuple[Brief[Any], Changes, str | None] | None:
    """The brief, what changed, and any reason to turn the request away. None if it failed."""
    known, draft = run.procedure, run.header.brief()
    clerk = clerk_for(run, panel.dossier)
    answer = await panel.ask(clerk)
    if not answer:
        if clerk.work.finds:
            raise panel.give_up([clerk])
        return None
    brief, changes = applied(draft, clerk, answer.reply)
    if known.seal and changes.left:
        terms = known.seal(draft, lambda text: changes.left.get(text, text))
        brief = brief.model_copy(update={"terms": terms})
    if not known.as_listed:
        brief = brief.model_copy(update={"options": base_order(brief.options, run.header.seed)})
    return brief, changes, answer.reply.turn_away_because if clerk.turn_away else None


def resealed(run: Run, brief: Brief[Any], changes: Changes, dossier: Dossier) -> Resealed | None:
    """Plans lose what the clerk pointed at, and what favours an option that it found."""
    if not changes.spans and not work_of(run).finds:
        return None
    from moot.run import plans

    def make() -> Resealed:
        spans = defaultdict[str, list[Span]](list)
        for path, start, end in changes.spans:
            spans[path] += plans.in_prose(run.snapshot, path, [(start, end)])
        found = plans.Plans(run.snapshot.without(spans))
        if work_of(run).finds:
            found = plans.sealed_plans(found.snapshot, brief, run.header.records, room=0)
        layers = found.snapshot.state.sealed[(since := len(run.snapshot.state.sealed)) :]

        def again(excerpt: Excerpt) -> Excerpt:
            if not any(excerpt.path in layer for layer in layers):
                return excerpt
            lines = (found.snapshot.text(excerpt.path) or "").split("\n")
            text = "\n".join(lines[excerpt.start - 1 : excerpt.end])
            return excerpt.model_copy(update={"text": text})

        left, commits = plans.without_leaning_commits(dossier, brief, run.snapshot)
        return Resealed(
            dossier=left.model_copy(update={"excerpts": tuple(map(again, left.excerpts))}),
            layers=layers,
            lines={p: found.snapshot.sealed_lines(p, since) for layer in layers for p in layer},
            removed=(*plans.withheld(run.snapshot, spans), *found.removed, *commits),
        )

    return run.journal.model(_RESEALED, Resealed, make)
