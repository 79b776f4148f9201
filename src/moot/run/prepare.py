"""From a request to a run that is ready to start. All bad input is refused here."""

import os
import secrets
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any, Literal, TypedDict

from moot.backends.types import Backend, Traits
from moot.brief import Brief, Notice
from moot.errors import InputError
from moot.intake.clerk_task import clerk_task
from moot.intake.gate import gate, redirect
from moot.intake.limits import check_without_clerk
from moot.intake.user_input import Understood, UserInput
from moot.panel.experiments import Execution, Experiments
from moot.panel.journal import Journal
from moot.protocols.procedure import Procedure
from moot.protocols.registry import NAMES, procedure
from moot.redact.documents import is_document
from moot.redact.exhibits import load_exhibits
from moot.redact.snapshot import Snapshot
from moot.redact.types import Exhibit
from moot.repo import git, globs
from moot.repo.paths import located
from moot.run import held_back, models, repo_root, tries
from moot.run.clerk_step import WORK
from moot.run.compare_step import commands_of
from moot.run.dossier_step import gather
from moot.run.neutral_brief import as_frozen, drafted, without_doubts
from moot.run.plans import MOST_FOR_CLERK, sealed_exhibits, sealed_plans, sealer_of
from moot.run.rivals import Rivals, listed
from moot.run.store import Run, new_header
from moot.settings import Settings, Tier, check_settled, load_settings
from moot.text import did_you_mean, read_text

MAX_JOBS = 256


class Setup(TypedDict, total=False):
    """Where and how a run is made. Each is the flag of the same name."""

    repo: str | Path | None
    at: str | None
    model: str | Backend | None
    judge_models: Sequence[str | Backend]
    base_url: str | None
    api_key_env: str | None
    budget: float | None
    token_limit: int | None
    slots: int | None
    timeout: float | None
    tier: Tier | None
    tools: bool | None
    seed: int | None
    clerk: bool | None
    force: bool
    branches: Sequence[str | Path]
    patches: Sequence[str | Path]
    worktrees: bool | None
    base: str | None
    checks: Sequence[str]
    carry: Sequence[str]
    jobs: int | None
    experiments: bool | None
    sandbox: Literal["auto", "none"] | None


def given_backends(setup: Setup) -> models.Given:
    chosen = (setup.get("model"), *setup.get("judge_models", ()))
    return {
        models.spec_of(model): model for model in chosen if model and not isinstance(model, str)
    }


def prepare(
    protocol: str,
    request: UserInput,
    setup: Setup,
    *,
    frozen: Brief[Any] | None = None,
    kept_exhibits: Sequence[Exhibit] = (),
    hidden: Sequence[str] = (),
) -> Run:
    """A run in memory, with its dossier. No model is asked, and nothing is stored.

    A `frozen` brief skips intake, unless the request asks anew: then only its rubric and pinned
    files are kept. No seat sees the `hidden` paths, or lines that link to them.
    """
    known = procedure(protocol)
    if setup.get("judge_models") and not known.has_judges:
        raise InputError(f"{protocol} seats no judge, so --judge-model would go unused. Drop it.")
    root = repo_root.root_for(setup.get("repo"), known)
    settings = _settings(root, setup)
    if not known.has_judges:
        settings = settings.model_copy(update={"judge_models": ()})
    backends = models.backends_for(settings, given_backends(setup))
    models.check_budget(backends, settings)
    seed, force = setup.get("seed"), setup.get("force", False)
    seed = secrets.randbelow(1_000_000) if seed is None else seed
    if task := _feature_file(request.feature, root):
        request = request.model_copy(update={"feature": read_text(task, "feature's file")})
    rivals = Rivals.read(root, setup)
    request = rivals.added_to(request, known)
    aliases = rivals.aliases(request)
    is_same = frozen and not request.question
    made = (
        as_frozen(frozen, request)
        if frozen and is_same
        else drafted(known, request, settings, root, seed, aliases)
    )
    traits = [models.adjusted(backend.expected(), settings) for backend in backends.values()]
    has_clerk = models.has_clerk(traits[0], setup.get("clerk"))
    made = made if has_clerk or is_same else without_doubts(made)
    heard, draft = made.heard, made.brief
    if frozen:
        draft = draft.model_copy(update={"criteria": frozen.criteria, "files": frozen.files})
    exhibits = load_exhibits(heard.exhibits)
    exclude = (*settings.exclude, *heard.exclude)
    given = (heard.brief, task, *rivals.patches)
    hide = (*hidden, *(path for file in given for path in repo_root.relative(root, file)))
    take = partial(
        Snapshot.take,
        rivals.root,
        at=rivals.at,
        exclude=(*exclude, *repo_root.moots_own(root, known, draft)),
        hide=hide,
        aliases=aliases,
    )
    # A reading list pins what it names, tracked or not.
    reading = known.reading(draft, take(), ()) if known.whole else ()
    snapshot = take(pinned=[*draft.files, *reading, *filter(None, [settings.records])])
    draft = draft.model_copy(update={"files": rivals.in_base(draft.files, snapshot)})
    exhibits, unshown = sealed_exhibits(exhibits, draft, snapshot)
    exhibits = (*(e for e in kept_exhibits if e.path not in {n.path for n in exhibits}), *exhibits)
    candidates = rivals.found.candidates if rivals.found else None
    plans = sealed_plans(snapshot, draft, settings.records, MOST_FOR_CLERK * has_clerk, candidates)
    redacted = rivals.options(plans.snapshot, sealer_of(draft, snapshot))
    code, untracked = [one.option for one in redacted], held_back.untracked(snapshot, redacted)
    shown = {path.resolve() for path in heard.exhibits}
    ignored = [p for p in held_back.ignored(snapshot, candidates) if Path(p).resolve() not in shown]
    unread = sorted({*plans.unread, *(path for one in redacted for path in one.unread)})
    checks = commands_of(setup.get("checks", ()), root, confined=settings.sandbox != "none")
    execution = Execution(
        experiments=settings.experiments, sandbox=settings.sandbox, checks=checks, **running(setup)
    )
    said = (
        *_advice(known, heard, root),
        *snapshot.notices(heard.exclude),
        *rivals.notices(redacted),
        *held_back.notices(untracked, ignored, unread),
        *execution.notices(may_run=traits[0].tools),
    )
    header = new_header(
        draft,
        settings,
        root,
        snapshot,
        protocol=protocol,
        seed=seed,
        clerk=setup.get("clerk"),
        force=force,
        refusal=gate(protocol, heard) if known.gate and not force else None,
        exhibits=exhibits,
        exclude=exclude,
        hide=hide,
        notices=(*settings.notices, *heard.notices, *said),
    )
    in_code = (passage for one in redacted for passage in one.removed)
    removed = (*made.sealed.removed, *unshown, *plans.removed, *in_code)
    kept = {"removed": removed, "rivals": rivals.typed, "code": rivals.flags}
    sealed = made.sealed.model_copy(update=kept | {"tries": tries.before(header)})
    notes = tuple(filter(is_document, untracked))[: held_back.MOST_OFFERED]
    run = Run(header, sealed, Journal(), held_notes=notes)
    run.snapshot = plans.snapshot
    if rivals.found:
        run.trees, run.candidates = rivals.found.store, rivals.found.candidates
    work = clerk_task(draft, heard, made.said, plans.notes, known.options(draft.terms)[1])
    run.journal.put(WORK, work.model_dump(mode="json"))
    Experiments.begin(run.journal, execution, code)
    _admit(run, heard, draft, traits)
    return run


def running(setup: Setup) -> dict[str, Any]:
    """--carry and --jobs, as `Execution` takes them."""
    carry, jobs = listed(setup.get("carry")), setup.get("jobs")
    if jobs is not None and not (isinstance(jobs, int) and 1 <= jobs <= MAX_JOBS):
        raise InputError(f"--jobs takes a number from 1 to {MAX_JOBS}, not {jobs}.")
    try:
        globs.matcher(carry)
    except ValueError as error:
        raise InputError(f"A --carry pattern is not valid: {error}. Correct it.") from error
    return {"carry": carry, "jobs": jobs}


def _feature_file(feature: str, root: Path | None) -> Path | None:
    """`@FILE` stands for that file's text. A sentence that starts with `@` is only a sentence."""
    if not feature.startswith("@"):
        return None
    path = located(feature[1:], root or Path.cwd())
    return path if len(feature.split()) == 1 or os.path.lexists(path) else None


def _admit(run: Run, heard: Understood, draft: Brief[Any], traits: Sequence[Traits]) -> None:
    """The checks that depend on the models, or on the dossier."""
    header, known = run.header, run.procedure
    if not models.has_clerk(traits[0], header.clerk):
        check_without_clerk(heard, known.name, known.options(draft.terms)[0])
    dossier = gather(run, models.dossier_sizes(traits, header.models)).dossier
    if known.gate and not header.refusal:
        refusal = known.gate.rules(draft, dossier, header.force)
        run.header = header.model_copy(update={"refusal": refusal})


def _settings(root: Path | None, setup: Setup) -> Settings:
    flags: dict[str, Any] = {k: v for k, v in setup.items() if k in Settings.model_fields}
    if model := setup.get("model"):
        flags["model"] = models.spec_of(model)
    flags["judge_models"] = [models.spec_of(judge) for judge in setup.get("judge_models", ())]
    settings = load_settings(root, flags)
    check_settled(settings.notices)
    for table in settings.tables.keys() - set(NAMES):
        hint = did_you_mean(table, (*NAMES, "rubric"))
        raise InputError(f"Settings: unknown table [{table}].{hint}")
    return settings


def _advice(known: Procedure[Any, Any], heard: Understood, root: Path | None) -> list[Notice]:
    advice = [redirect(known.name, heard)]
    if known.needs_repository and not root:
        message = "This folder is no repository, so no code was read. Name one with --repo."
        advice.append(Notice(code="no-repository", message=message))
    return [notice for notice in advice if notice] + (git.notices(root) if root else [])
