"""The dossier of a run, with the team's earlier decisions in it."""

from collections.abc import Sequence

from moot.brief import Frozen, Notice
from moot.dossier.types import Dossier
from moot.errors import InputError
from moot.panel.experiments import Experiments
from moot.run.store import Run

_NOTHING_FOUND = Notice(
    code="empty-dossier",
    message="Nothing in the repository matches the question, so the dossier is empty. "
    "Name the files that matter with --file.",
)


class Gathered(Frozen):
    dossier: Dossier = Dossier()
    notices: tuple[Notice, ...] = ()
    removed: tuple[str, ...] = ()


def gather(run: Run, sizes: Sequence[int]) -> Gathered:
    """Built from the brief before the clerk, so a dry run shows the very dossier that seats get.

    A reading list that must go in whole may take one of the larger `sizes`.
    """
    return run.journal.model(
        f"gathered/{sizes[0]}-{sizes[-1]}", Gathered, lambda: _build(run, sizes)
    )


def _build(run: Run, sizes: Sequence[int]) -> Gathered:
    from moot.dossier.build import build_dossier
    from moot.records.precedents import precedents
    from moot.run.plans import without_leaning_commits

    header, draft, known = run.header, run.header.brief(), run.procedure
    records, notices = precedents(run.snapshot, draft, header.records)
    reading = known.reading(draft, run.snapshot, records)
    code = {
        option.name: {c.old_path or c.path: option.diffs.get(c.path, "") for c in option.changes}
        for option in Experiments(run.journal).options
    }
    worded = tuple(option for option in draft.options if option.name not in code)
    asked = draft.model_copy(update={"files": (*draft.files, *reading), "options": worded})
    size, *larger = sizes
    try:
        dossier = build_dossier(
            run.snapshot,
            asked,
            tokens=size,
            exhibits=header.exhibits,
            precedents=records,
            whole=known.whole,
            candidates=list(code.values()),
        )
    except InputError as error:
        if error.code == "too-large" and larger:
            return _build(run, larger)
        raise
    if header.root and known.needs_repository and not dossier.excerpts:
        notices = (*notices, _NOTHING_FOUND)
    dossier, removed = without_leaning_commits(dossier, draft, run.snapshot)
    return Gathered(dossier=dossier, notices=notices, removed=removed)
