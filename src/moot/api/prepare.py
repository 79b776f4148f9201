"""From a request to a run that is ready to start. All bad input is refused here."""

import secrets
from collections.abc import Sequence
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, TypedDict

from moot.api import models
from moot.api.gather import gather
from moot.api.progress import Progress
from moot.api.store import Header, Run, Sealed, new_id
from moot.backends.types import Backend
from moot.brief import Brief, Notice, Option
from moot.errors import InputError
from moot.evidence.exhibits import load_exhibits
from moot.evidence.git import notices as git_notices
from moot.evidence.git import repository_root
from moot.evidence.secrets import mask
from moot.evidence.snapshot import Snapshot
from moot.evidence.types import Exhibit
from moot.files import home
from moot.intake.balance import base_order
from moot.intake.gate import gate, redirect
from moot.intake.item import ItemSeal
from moot.intake.request import Request, Understood
from moot.intake.understand import understand
from moot.panel.journal import Journal
from moot.protocols.debate.papers import earlier as earlier_debates
from moot.protocols.procedure import Procedure
from moot.protocols.registry import NAMES, procedure
from moot.settings import Settings, Tier, load_settings, rubric, validated
from moot.text import did_you_mean

_NEVER_EVIDENCE = ("*.moot.json",)
"""A bundle holds an earlier run's verdict and leaning."""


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


def given_backends(setup: Setup) -> models.Given:
    chosen = (setup.get("model"), *setup.get("judge_models", ()))
    return {
        models.spec_of(model): model for model in chosen if model and not isinstance(model, str)
    }


def prepare(
    protocol: str,
    request: Request,
    setup: Setup,
    *,
    frozen: Brief[Any] | None = None,
    kept_exhibits: Sequence[Exhibit] = (),
    hidden: Sequence[str] = (),
) -> Run:
    """A run in memory, with its dossier. No model is asked, and nothing is stored.

    A `frozen` brief skips intake. No seat sees the `hidden` paths, or lines that link to them.
    """
    known = procedure(protocol)
    root = _root(setup.get("repo"), known)
    settings = _settings(root, setup)
    backends = models.backends_for(settings, given_backends(setup), Progress())
    heard, terms = _as_frozen(frozen, request) if frozen else _understood(known, request, settings)
    seed = setup.get("seed")
    seed = secrets.randbelow(1_000_000) if seed is None else seed
    options = tuple(Option(name=o.name, description=mask(o.description)) for o in heard.options)
    draft = frozen or Brief[known.terms](  # type: ignore[name-defined]
        question=mask(heard.question),
        feature=mask(heard.feature),
        constraints=tuple(map(mask, heard.constraints)),
        options=options if known.as_listed else base_order(options, seed),
        files=tuple(_pinned(file, root) for file in heard.files),
        criteria=rubric(settings.rubric, heard.rubric, request.rubric),
        language=heard.language,
        terms=terms,
    )
    sealed = Sealed(leaning=heard.leaning, removed=heard.removed, typed=heard.typed)
    if not frozen:
        draft, sealed = _seal_terms(known, draft, sealed, options)
    exhibits, cuts = load_exhibits(heard.exhibits)
    exhibits = (*(e for e in kept_exhibits if e.path not in {n.path for n in exhibits}), *exhibits)
    exclude, hide = (*settings.exclude, *heard.exclude), (*hidden, *_relative(root, heard.source))
    snapshot = Snapshot.take(
        root or _empty_folder(),
        at=setup.get("at"),
        exclude=(*exclude, *_moots_own(root, known, draft)),
        hide=hide,
    )
    force = setup.get("force", False)
    header = Header(
        id=new_id(),
        protocol=protocol,
        created=datetime.now(UTC).isoformat(timespec="seconds"),
        seed=seed,
        root=str(root) if root else None,
        commit=snapshot.state.commit,
        draft=draft.model_dump(mode="json"),
        models=settings.models,
        clerk=setup.get("clerk"),
        force=force,
        refusal=gate(protocol, heard) if known.gate and not force else None,
        exhibits=exhibits,
        exclude=exclude,
        hide=hide,
        records=settings.records,
        cuts=cuts,
        notices=(*settings.notices, *heard.notices, *_advice(known, heard, root)),
    )
    run = Run(header, sealed, Journal())
    run.snapshot = snapshot
    traits = [models.adjusted(backend.expected(), settings) for backend in backends.values()]
    clerk = not traits[0].small if header.clerk is None else header.clerk
    if not clerk and len(draft.options) < (least := known.options(terms)[0]):
        message = f"{protocol} needs {least} options, and no clerk is seated to find them."
        raise InputError(f"{message} Name each with -o.", code="too-few-options")
    dossier = gather(run, models.dossier_sizes(traits, settings)).dossier
    if known.gate and not header.refusal:
        run.header = header.model_copy(update={"refusal": known.gate.rules(draft, dossier, force)})
    return run


def _root(repo: str | Path | None, known: Procedure[Any, Any]) -> Path | None:
    if repo is not None:
        if not Path(repo).is_dir():
            raise InputError(f"There is no folder {repo}. Give --repo the repository's path.")
        return Path(repo).resolve()
    root = repository_root(Path.cwd()).resolve()
    if (root / ".git").exists():
        return root
    # Nobody means to send their whole home folder to a model.
    too_wide = Path.home().resolve().is_relative_to(root)
    return root if known.needs_repository and not too_wide else None


def _empty_folder() -> Path:
    home().mkdir(mode=0o700, parents=True, exist_ok=True)
    (home() / "empty").mkdir(exist_ok=True)
    return home() / "empty"


def _settings(root: Path | None, setup: Setup) -> Settings:
    flags: dict[str, Any] = {k: v for k, v in setup.items() if k in Settings.model_fields}
    if model := setup.get("model"):
        flags["model"] = models.spec_of(model)
    flags["judge_models"] = [models.spec_of(judge) for judge in setup.get("judge_models", ())]
    settings = load_settings(root, flags)
    for table in settings.tables.keys() - set(NAMES):
        hint = did_you_mean(table, (*NAMES, "rubric"))
        raise InputError(f"Settings: unknown table [{table}].{hint}")
    return settings


def _understood(
    known: Procedure[Any, Any], request: Request, settings: Settings
) -> tuple[Understood, Any]:
    def terms_with(given: dict[str, Any]) -> Any:
        return validated(known.terms, settings.tables.get(known.name, {}) | given, known.name)

    # A brief file can hold terms that change how many options it may hold, so it is read first.
    in_file = {}
    if request.brief:
        in_file = understand(request, protocol=known.name, least=0, most=100).terms
    terms = terms_with(in_file | request.terms)
    least, most = known.options(terms)
    least = 0 if known.clerk_finds_options(terms) else least
    return understand(request, protocol=known.name, least=least, most=most), terms


def _as_frozen(brief: Brief[Any], request: Request) -> tuple[Understood, Any]:
    given = request.model_dump(include={"leaning", "exhibits", "exclude"})
    heard = Understood(question=brief.question, options=brief.options, typed=brief.options, **given)
    return heard, brief.terms


def _seal_terms(
    known: Procedure[Any, Any], draft: Brief[Any], sealed: Sealed, listed: Sequence[Option]
) -> tuple[Brief[Any], Sealed]:
    """Terms can hold text that leans too, such as a review's item."""
    if not known.seal:
        return draft, sealed
    item = ItemSeal(listed)
    names = item.seal.names

    def shuffled(text: str) -> str:
        return names.sorted_in(names.spelled_out(item.seal.prose(text)))

    terms = known.seal(draft, lambda text: mask(item(text) if known.as_listed else shuffled(text)))
    texts = ((key, was) for key, was in draft.terms if isinstance(was, str))
    return draft.model_copy(update={"terms": terms}), Sealed(
        leaning=sealed.leaning or next(iter(item.seal.favoured), None),
        removed=tuple(dict.fromkeys((*sealed.removed, *item.seal.removed))),
        typed=sealed.typed,
        terms={key: mask(was) for key, was in texts if was and was != getattr(terms, key)},
    )


def _relative(root: Path | None, path: Path | None) -> tuple[str, ...]:
    if root and path and path.resolve().is_relative_to(root):
        return (path.resolve().relative_to(root).as_posix(),)
    return ()


def _pinned(file: str, root: Path | None) -> str:
    """A file may be named from the repository's root, from here, or in full."""
    name, colon, lines = file.rpartition(":")
    if not (colon and lines.replace("-", "").isdigit()):
        name, colon, lines = file, "", ""
    if root and (Path(name).is_absolute() or not (root / name).exists()) and Path(name).exists():
        for relative in _relative(root, Path(name)):
            return relative + colon + lines
        raise InputError(f"{name} is outside the repository. Pass it with --exhibit.")
    return file


def _moots_own(root: Path | None, known: Procedure[Any, Any], draft: Brief[Any]) -> list[str]:
    runs = [f"/{path}/" for path in _relative(root, home())]
    papers = known.papers.hidden(draft) if known.papers else ()
    return [*_NEVER_EVIDENCE, *runs, *earlier_debates(draft), *papers]


def _advice(known: Procedure[Any, Any], heard: Understood, root: Path | None) -> list[Notice]:
    advice = [redirect(known.name, heard)]
    if known.needs_repository and not root:
        message = "This folder is no repository, so no code was read. Name one with --repo."
        advice.append(Notice(code="no-repository", message=message))
    return [notice for notice in advice if notice] + (git_notices(root) if root else [])
