"""Carrying a run forward with its models, until it finishes, waits, stops or fails."""

import asyncio
import shutil
from collections.abc import Mapping
from contextlib import AsyncExitStack, suppress
from pathlib import Path
from typing import Any

from moot.backends.relay import Waiting
from moot.backends.types import Backend, Fault, Traits
from moot.brief import Notice
from moot.errors import InputError, MootError, Stopped
from moot.evidence.workbench import Workbench
from moot.panel.experiments import Experiments
from moot.panel.journalled_source import FILE, JournalledSource
from moot.panel.limits import Budget, slots_for
from moot.panel.model_client import ModelClient
from moot.panel.seat_log import turns
from moot.protocols.by_check import flow as by_check
from moot.protocols.registry import COMPARE
from moot.redact.documents import is_document
from moot.redact.types import EXHIBIT
from moot.result import AnyResult, Status, result_type
from moot.run import archive, audition_card, integrity, models, tries, upgrade
from moot.run.clerk_step import has_work, work_of
from moot.run.compare_step import run_checks
from moot.run.dossier_step import gather
from moot.run.progress import Progress
from moot.run.replay import Opening, Replay
from moot.run.store import Run, create, find, stored_result
from moot.settings import Models, validated
from moot.text import listing, plural


async def launch(
    run: Run, given: models.Given, *, dry_run: bool = False, progress: Progress | None = None
) -> AnyResult:
    """Start a run that `prepare` made."""
    run.warn(*progress.notices if progress else ())
    if dry_run:
        backends = models.backends_for(run.header.models, given)
        expected = {spec: backend.expected() for spec, backend in backends.items()}
        planned = Replay(run, _opening(run, backends, expected)).result("planned")
        return planned.model_copy(update={"run": None})
    if (execution := Experiments(run.journal).execution).runs_code:
        from moot.sandbox.sandbox import Sandbox

        # Before anything is stored or spent.
        await asyncio.to_thread(Sandbox.open, Path(run.snapshot.state.root), execution.sandbox)
    try:
        return await advance(create(run), given, progress)
    except InputError:
        if run.folder and not turns(run.journal):
            shutil.rmtree(run.folder, ignore_errors=True)
        raise


async def resume(
    name: str,
    *,
    model: Backend | None = None,
    budget: float | None = None,
    token_limit: int | None = None,
    timeout: float | None = None,
    progress: Progress | None = None,
) -> AnyResult:
    """Go on with the run's own models. A limit that is given replaces the run's."""
    run, given = find(name), {models.spec_of(model): model} if model else {}
    limits = {"budget": budget, "token_limit": token_limit, "timeout": timeout}
    if new := {key: value for key, value in limits.items() if value is not None}:
        changed = validated(Models, dict(run.header.models) | new, "resume")
        if "budget" in new:
            models.check_budget(models.backends_for(changed, given), changed)
        run.header = run.header.model_copy(update={"models": changed})
    run.warn(*progress.notices if progress else ())
    try:
        return await advance(run, given, progress)
    except Stopped as stop:  # The run could not be held, so it is not ours to write.
        so_far = await archive.so_far(run)
        return so_far.result("stopped", Notice(code=stop.code, message=stop.message))


async def advance(
    run: Run, given: models.Given, progress: Progress | None = None, *, executes: bool = True
) -> AnyResult:
    if run.is_finished:
        return integrity.trusted(run)
    progress = progress or Progress()
    # The wait lets `moot runs` look at the lock without turning a run away.
    with run.held(wait=0.2):
        # Whoever held the lock may have finished the run since it was read.
        if run.folder and (now := stored_result(run.folder)) and now.get("status") == "finished":
            return result_type(run.header.protocol).model_validate(now)
        run.journal.refresh()
        replay = Replay(run, Opening.of(run))
        async with AsyncExitStack() as stack:
            try:
                run.save("run", run.header)
                if not run.header.refusal:
                    upgrade.restore_trees(run)
                    if executes:
                        await run_checks(run, progress)
                    replay = Replay(run, Opening.of(run))
                if not run.header.refusal and _needs_models(replay, given):
                    workbench = run.workbench() if executes else None
                    stack.callback(_tidy, run, workbench)
                    replay = await _connect(run, given, progress, stack, workbench)
                    progress.planned(replay.result("planned"))
                await replay.play()
                if replay.verdict and replay.opening.traits:
                    await asyncio.to_thread(run.journal.once, "closing", lambda: _closing(replay))
                result = replay.result("finished")
                tries.note(run.header, result)
                integrity.keep(run, result)
            except Waiting:
                return _paused(replay, "waiting", None)
            except InputError as error:
                _paused(replay, "failed", error)
                raise
            except MootError as error:
                return _paused(replay, "stopped" if isinstance(error, Stopped) else "failed", error)
            except asyncio.CancelledError:
                _paused(replay, "stopped", Stopped("Interrupted.", code="interrupted"))
                raise
        return result


def _needs_models(replay: Replay, given: models.Given) -> bool:
    """No model is opened, or downloaded, for a run in which it would not sit."""
    chosen, matrix = replay.run.header.models, replay.experiments.matrix
    if replay.run.header.protocol == COMPARE:
        return False
    if not matrix:
        return True
    main = models.backends_for(chosen, given)[chosen.model]
    small = models.adjusted(main.expected(), chosen).small
    return by_check.seats(replay.brief, matrix, small=small) != []


def _tidy(run: Run, workbench: Workbench | None) -> None:
    """A seat that a host's agent holds keeps its copies."""
    if workbench:
        workbench.stop()
    if run.folder and (run.folder / "scratch").exists():
        is_waiting = (stored_result(run.folder) or {}).get("status") == "waiting"
        if not is_waiting and (bench := workbench or run.workbench()):
            bench.clear()


def _paused(replay: Replay, status: Status, error: MootError | None) -> AnyResult:
    is_final = error and error.code == "too-few-options"
    then = "" if is_final else f" Then: moot resume {replay.run.header.id}"
    notice = Notice(code=error.code, message=f"{error.message}{then}") if error else None
    result = replay.result(status, notice)
    with suppress(Stopped):  # On a full disk, the journal alone is enough to resume from.
        replay.run.save("result", result)
    return result


async def _connect(
    run: Run,
    given: models.Given,
    progress: Progress,
    stack: AsyncExitStack,
    workbench: Workbench | None,
) -> Replay:
    backends = models.backends_for(run.header.models, given, progress)
    found = {}
    for spec, backend in backends.items():
        stack.push_async_callback(backend.close)
        try:
            found[spec] = await backend.open()
        except Fault as fault:
            raise MootError(f"{spec}: {fault.message}", code="model-refused") from None
    resumed = "opening" in run.journal
    opening = await asyncio.to_thread(_open, run, backends, found)
    for spec, frozen in zip(models.specs(run.header.models), opening.traits, strict=True):
        if found[spec].name != frozen.name:
            message = f"This run began on {frozen.name}, but {spec} is now {found[spec].name}."
            raise Stopped(f"{message} Restore that model.", code="model-changed")
    if resumed and (changed := await asyncio.to_thread(run.snapshot.changed)):
        progress.say(f"{_named(changed)} changed since the run began. It sees the code as it was.")
    return Replay(
        run,
        opening,
        live=True,
        workbench=workbench,
        clients=clients(run, opening, backends),
        advances=True,
        leaves=run.is_seat_busy,
        watch=progress.seat,
    )


def _open(run: Run, backends: Mapping[str, Backend], found: Mapping[str, Traits]) -> Opening:
    opening = run.journal.model("opening", Opening, lambda: _opening(run, backends, found))
    # Seats quote these most, so they are kept before the repository can change.
    kept = JournalledSource(run.journal, run.snapshot)
    for excerpt in opening.gathered.dossier.excerpts:
        may_be_cut = opening.clerk and is_document(excerpt.path)
        if not excerpt.path.startswith(EXHIBIT) and not may_be_cut:
            kept.text(excerpt.path)
    return opening


def _opening(run: Run, backends: Mapping[str, Backend], found: Mapping[str, Traits]) -> Opening:
    chosen = run.header.models
    traits = [models.adjusted(found[spec], chosen) for spec in models.specs(chosen)]
    gathered = gather(run, models.dossier_sizes(traits, chosen))
    clerk = models.has_clerk(traits[0], run.header.clerk) and has_work(run, gathered.dossier)
    draft, matrix = run.header.brief(), Experiments(run.journal).matrix
    left = by_check.remaining(draft, matrix, run.header.protocol)
    panel = by_check.seats(draft, matrix, small=traits[0].small)
    panel = list(run.procedure.seats(left)) if panel is None else panel
    seats = ["clerk", *panel] if clerk else panel
    return Opening(
        traits=tuple(traits),
        gathered=gathered,
        clerk=clerk,
        plan=models.plan(seats, gathered.dossier, traits[0], list(backends.values())),
        notices=(
            *(() if clerk else work_of(run).unread),
            *models.unpriced(backends, chosen),
            *audition_card.notices(t.name for t in traits),
        ),
    )


def clients(
    run: Run, opening: Opening, backends: Mapping[str, Backend]
) -> list[ModelClient | None]:
    """One for each of the run's models, or None for a model that has no back end here."""
    chosen = run.header.models
    budget = Budget(chosen.budget, chosen.token_limit)
    for turn in turns(run.journal):
        budget.spend(turn.dollars, turn.tokens)
    made = {}
    for spec, frozen in zip(models.specs(chosen), opening.traits, strict=True):
        if spec in backends:
            traits = frozen.model_copy(update={"timeout": chosen.timeout or frozen.timeout})
            count = min(chosen.slots, traits.slots or chosen.slots)
            slots = slots_for(chosen.address(spec)[0] or spec, count)
            made[spec] = ModelClient(backends[spec], traits, slots, budget)
    return [made.get(spec) for spec in models.specs(chosen)]


def _named(paths: list[str]) -> str:
    more = [plural(len(paths) - 3, "more file")] if len(paths) > 3 else []
    return listing([*paths[:3], *more])


def _closing(replay: Replay) -> list[dict[str, Any]]:
    """Whether the code stayed as the seats saw it."""
    run = replay.run
    changed = run.snapshot.changed()
    notices = []
    if read := [path for path in changed if FILE + path in run.journal]:
        message = f"{_named(read)} changed during the run. The result is about the code as it was."
        notices.append(Notice(code="repo-changed", message=message))
    elif changed:
        message = f"{_named(changed)} changed during the run, outside what the seats read."
        notices.append(Notice(code="repo-changed", message=message))
    elif any(traits.by_host for traits in replay.opening.traits):
        notices.append(Notice(code="repo-unchanged", message="No file changed during the run."))
    return [notice.model_dump() for notice in notices]
