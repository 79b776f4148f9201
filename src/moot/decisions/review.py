"""The tagged items of a review, each debated and landed in turn, up to the pipeline's cap."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath
from typing import Any, Literal, Unpack

from moot.brief import Frozen, Notice
from moot.decisions.accept import accept
from moot.decisions.recording import REVIEW_ITEM, settled
from moot.decisions.review_items import Asked, ReviewItem, parse_review
from moot.decisions.review_log import Entry, ReviewLog, key_of, review_log
from moot.errors import InputError
from moot.intake.user_input import UserInput
from moot.protocols.debate.plan import plan_file
from moot.protocols.debate.types import MAX_ITEM, DebateTerms
from moot.records.folder import on_disk, project_root
from moot.result import AnyResult, Status
from moot.run.prepare import Setup, given_backends, prepare
from moot.run.progress import Progress
from moot.run.runner import advance, launch
from moot.run.store import Run, new_id
from moot.settings import Settings, load_settings, validated
from moot.text import plural, read_text

MAX_DEBATES = 2
MAX_ITEMS = 200

_UNCLEAR = ("too-few-options", "too-many-options", "duplicate-options", "too-long")
_PAUSED: tuple[Status, ...] = ("failed", "stopped", "waiting")
_TAGGED = "It is tagged user-decision."

State = Literal[
    "proposed", "decided", "yours", "held", "queued", "planned", "waiting", "stopped", "failed"
]


class Item(Asked):
    """`proposed` was landed by this call, and `decided` earlier. `yours` is for the user to settle.

    `held` is over the cap, and `queued` waits for an earlier debate. `waiting` lists relay seats.
    """

    state: State
    reason: str | None = None
    run: str | None = None
    outcome: str | None = None
    chosen: str | None = None
    record: str | None = None
    folder: str | None = None
    waiting: tuple[str, ...] = ()


class Reviewed(Frozen):
    """`debates` counts those of the whole pipeline run, `run_id`."""

    format: Literal[1] = 1
    review: str
    run_id: str
    status: Status
    debates: int
    max_debates: int
    items: tuple[Item, ...]
    warnings: tuple[Notice, ...] = ()

    @property
    def exit_code(self) -> int:
        return {"failed": 1, "waiting": 3, "stopped": 3}.get(self.status, 0)


async def review(
    file: str | Path,
    *,
    run_id: str | None = None,
    max_debates: int = MAX_DEBATES,
    plan: str | None = None,
    both_ways: bool | None = None,
    files: Sequence[str] = (),
    exhibits: Sequence[str | Path] = (),
    exclude: Sequence[str] = (),
    bundle: bool = False,
    dry_run: bool = False,
    progress: Progress | None = None,
    **setup: Unpack[Setup],
) -> Reviewed:
    """Debate a review's tagged items, and land each as a proposed record. Call again to go on."""
    for unknown in setup.keys() - Setup.__annotations__.keys():
        raise TypeError(f"unexpected keyword argument {unknown!r}")
    if max_debates < 0:
        raise InputError("--max-debates cannot be below 0.")
    root = project_root(setup.get("repo"))
    path = Path(file) if Path(file).exists() else root / file
    items, settings = parse_review(read_text(path, "review")), load_settings(root)
    if len(items) > MAX_ITEMS:
        count = f"{len(items):,} tagged items"
        raise InputError(f"{file} has {count}, over the limit of {MAX_ITEMS}. Split it.")
    inside = path.resolve().is_relative_to(root)
    source = path.resolve().relative_to(root).as_posix() if inside else path.name
    terms = {"plan": plan or _plan_of(root, source, settings), "both_ways": both_ways}
    shared = {"files": files, "exhibits": exhibits, "exclude": exclude}
    shared_terms = {key: value for key, value in terms.items() if value is not None}
    request = validated(UserInput, shared | {"terms": shared_terms}, "The request")
    with review_log(root) as listed:
        pipeline = _Pipeline(
            source=source,
            request=request,
            setup=setup | {"repo": root},
            log=listed,
            pipeline=run_id or _unfinished(listed, items) or new_id(),
            cap=max_debates,
            on_record=_on_record(root, settings),
            bundle=bundle,
            dry_run=dry_run,
            progress=progress or Progress(),
        )
        for item in items:
            await pipeline.take(item)
    return pipeline.report()


def _plan_of(root: Path, source: str, settings: Settings) -> str | None:
    """A review that lies in a plan's folder is about that plan."""
    terms = validated(DebateTerms, settings.tables.get("debate", {}), "debate")
    if terms.plan or not PurePosixPath(source).parent.is_relative_to(terms.plans):
        return None
    name, *deeper = PurePosixPath(source).relative_to(terms.plans).parts
    folder = f"{terms.plans}/{name}"
    pages = [f"{folder}.md"] if (root / f"{folder}.md").is_file() else []
    pages += (f"{folder}/{page.name}" for page in sorted((root / folder).glob("*.*")))
    return name if deeper and plan_file(terms.model_copy(update={"plan": name}), pages) else None


def _unfinished(listed: ReviewLog, items: Sequence[ReviewItem]) -> str | None:
    """A call that goes on with a waiting debate is part of that debate's pipeline run."""
    entries = (listed.entries.get(key_of(item)) for item in items)
    return next((entry.pipeline for entry in entries if entry and entry.open), None)


def _on_record(root: Path, settings: Settings) -> dict[str, dict[str, Any]]:
    written = on_disk(root, settings.records).stamped()
    return {
        key: {
            "record": record.path,
            "run": stamp.run,
            "chosen": stamp.chosen,
            "reason": f"Its record is {record.status}.",
        }
        for record, stamp in reversed(written)
        if isinstance(key := stamp.rerun.get("review_item"), str)
    }


@dataclass(kw_only=True)
class _Pipeline:
    source: str
    request: UserInput
    setup: Setup
    log: ReviewLog
    pipeline: str
    cap: int
    on_record: dict[str, dict[str, Any]]
    bundle: bool
    dry_run: bool
    progress: Progress
    items: list[Item] = field(default_factory=list)
    warnings: list[Notice] = field(default_factory=list)

    def _count(self, *states: str) -> int:
        return sum(item.state in states for item in self.items)

    async def take(self, item: ReviewItem) -> None:
        about = item.model_dump(include=set(Asked.model_fields))
        self.items.append(Item(**about, **await self._settle(item, key_of(item))))

    async def _settle(self, item: ReviewItem, key: str) -> dict[str, Any]:
        if key in self.on_record:
            return {"state": "decided", **self.on_record[key]}
        tagged = item.tag == "user-decision"
        # A landing changes files, which would abort a debate that is under way.
        if not tagged and self._count(*_PAUSED):
            return {"state": "queued"}
        run = self.log.run(key)
        if run and self._outdated(key, run, tagged):
            run = None
        if run and self.dry_run and not run.is_finished:
            return {"state": "queued", "run": run.header.id, "reason": "Its debate has begun."}
        if run:
            result = await advance(run, given_backends(self.setup), self.progress)
            return await self._ended(key, result)
        if not tagged and self._count("held"):
            return self._held()
        try:
            run = await asyncio.to_thread(self._prepare, item, key)
        except InputError as error:
            if not tagged and error.code not in _UNCLEAR:
                raise
            unclear = f"It cannot be debated as written. {error.message}"
            return {"state": "yours", "reason": _TAGGED if tagged else unclear}
        return await self._begin(key, run)

    def _held(self) -> dict[str, Any]:
        reason = f"A pipeline run holds at most {plural(self.cap, 'debate')}."
        return {"state": "held", "reason": reason}

    def _outdated(self, key: str, run: Run, tagged: bool) -> bool:
        """The item's tag has changed, or --force now overrules the rule that turned it away."""
        if tagged != run.header.draft["terms"]["user_decision"]:
            return True
        turned_away = not tagged and not self.log.entries[key].debated
        return turned_away and self.setup.get("force", False)

    def _prepare(self, item: ReviewItem, key: str) -> Run:
        if len(item.verbatim) > MAX_ITEM:
            message = f"It is over the limit of {MAX_ITEM:,} characters. Shorten it."
            raise InputError(message, code="too-long")
        own = {
            "item": item.verbatim,
            "source": f"{self.source}:{item.line}",
            "user_decision": item.tag == "user-decision",
        }
        asked = {"question": item.question, "options": item.options}
        request = self.request.model_copy(update=asked | {"terms": self.request.terms | own})
        run = prepare("debate", request, self.setup)
        run.journal.put(REVIEW_ITEM, key)
        return run

    async def _begin(self, key: str, run: Run) -> dict[str, Any]:
        refusal = run.header.refusal
        if not refusal and self.log.debates(self.pipeline) + self._count("planned") >= self.cap:
            return self._held()
        if self.dry_run:
            return {"state": "yours" if refusal else "planned", "reason": refusal}
        self.log.put(key, Entry(run=run.header.id, pipeline=self.pipeline, debated=not refusal))
        try:
            result = await launch(run, given_backends(self.setup), progress=self.progress)
        except InputError:
            if not self.log.run(key):
                self.log.put(key, None)
            raise
        return await self._ended(key, result)

    async def _ended(self, key: str, result: AnyResult) -> dict[str, Any]:
        self.warnings += result.warnings
        facts = {"run": result.run, "outcome": result.outcome, "folder": result.folder}
        if result.status != "finished":
            reason = result.error and result.error.message
            return facts | {"state": result.status, "reason": reason, "waiting": result.waiting}
        if self.dry_run and settled(result):
            return facts | {"state": "queued", "reason": "It is debated, and has yet to land."}
        ended = facts | await asyncio.to_thread(self._land, key, result)
        if not self.dry_run:
            closed = {"open": False, "debated": result.detail is not None}
            self.log.put(key, self.log.entries[key].model_copy(update=closed))
        return ended

    def _land(self, key: str, result: AnyResult) -> dict[str, Any]:
        account = result.account()
        if not (result.run and account and settled(result)):
            reason = _TAGGED if result.brief.terms.user_decision else result.reason
            return {"state": "yours", "reason": account.headline if account else reason}
        landed = accept(result.run, proposed=True, bundle=self.bundle, repo=self.setup["repo"])
        self.warnings += landed.warnings
        known = {"record": landed.record, "run": result.run, "chosen": landed.chosen}
        self.on_record[key] = known | {"reason": "Its record is proposed."}
        return known | {"state": "proposed", "reason": account.reached_by}

    def report(self) -> Reviewed:
        otherwise: Status = "stopped" if self._count("held") else "finished"
        status = next((status for status in _PAUSED if self._count(status)), otherwise)
        return Reviewed(
            review=self.source,
            run_id=self.pipeline,
            status="planned" if self.dry_run else status,
            debates=self.log.debates(self.pipeline),
            max_debates=self.cap,
            items=tuple(self.items),
            warnings=tuple(dict.fromkeys(self.warnings)),
        )
