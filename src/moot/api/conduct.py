"""Carrying a run forward with its models, until it finishes, waits, stops or fails."""

import asyncio
import shutil
from collections.abc import Mapping
from contextlib import AsyncExitStack, suppress
from typing import Any

from moot.api import models
from moot.api.audition import cards
from moot.api.gather import draft_of, gather
from moot.api.hearing import Hearing, Opening
from moot.api.prepare import Setup, given_backends, prepare
from moot.api.progress import Progress
from moot.api.store import Run, create, find, stored_result
from moot.backends.relay import Waiting
from moot.backends.types import Backend, Fault, Traits
from moot.brief import Notice
from moot.errors import InputError, MootError, Stopped
from moot.evidence.types import EXHIBIT
from moot.intake.request import Request
from moot.panel.kept import FILE, Kept
from moot.panel.limits import Budget, slots_for
from moot.panel.line import Line
from moot.panel.log import turns
from moot.protocols.registry import procedure
from moot.result import AnyResult, Status, result_type
from moot.settings import Models, validated
from moot.text import listing, plural


async def start(
    protocol: str,
    request: Request,
    setup: Setup,
    *,
    dry_run: bool = False,
    progress: Progress | None = None,
) -> AnyResult:
    """Raises `InputError` for bad input. Whatever else goes wrong is in the result."""
    run = await asyncio.to_thread(prepare, protocol, request, setup)
    return await launch(run, given_backends(setup), dry_run=dry_run, progress=progress)


async def launch(
    run: Run, given: models.Given, *, dry_run: bool = False, progress: Progress | None = None
) -> AnyResult:
    """Start a run that `prepare` made."""
    if dry_run:
        backends = models.backends_for(run.header.models, given, Progress())
        expected = {spec: backend.expected() for spec, backend in backends.items()}
        planned = Hearing(run, _opening(run, backends, expected)).result("planned")
        return planned.model_copy(update={"run": None})
    try:
        return await conduct(create(run), given, progress)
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
    run = find(name)
    limits = {"budget": budget, "token_limit": token_limit, "timeout": timeout}
    if new := {key: value for key, value in limits.items() if value is not None}:
        changed = validated(Models, dict(run.header.models) | new, "resume")
        run.header = run.header.model_copy(update={"models": changed})
    return await conduct(run, {models.spec_of(model): model} if model else {}, progress)


async def conduct(run: Run, given: models.Given, progress: Progress | None = None) -> AnyResult:
    if run.is_finished:
        return result_type(run.header.protocol).model_validate(run.stored)
    progress = progress or Progress()
    # The wait lets `moot runs` look at the lock without turning a run away.
    with run.held(wait=0.2):
        # Whoever held the lock may have finished the run since it was read.
        if run.folder and (now := stored_result(run.folder)) and now.get("status") == "finished":
            return result_type(run.header.protocol).model_validate(now)
        run.journal.refresh()
        hearing = Hearing(run, Opening.of(run))
        async with AsyncExitStack() as stack:
            try:
                run.save("run", run.header)
                if not run.header.refusal:
                    hearing = await _convene(run, given, progress, stack)
                    progress.planned(hearing.result("planned"))
                await hearing.hold()
                if hearing.verdict:
                    await asyncio.to_thread(run.journal.once, "closing", lambda: _closing(hearing))
                result = hearing.result("finished")
                run.save("result", result)
            except Waiting:
                return _paused(hearing, "waiting", None)
            except InputError as error:
                _paused(hearing, "failed", error)
                raise
            except MootError as error:
                return _paused(
                    hearing, "stopped" if isinstance(error, Stopped) else "failed", error
                )
            except asyncio.CancelledError:
                _paused(hearing, "stopped", Stopped("Interrupted.", code="interrupted"))
                raise
        return result


def _paused(hearing: Hearing, status: Status, error: MootError | None) -> AnyResult:
    then = f"Then: moot resume {hearing.run.header.id}"
    notice = Notice(code=error.code, message=f"{error.message} {then}") if error else None
    result = hearing.result(status, notice)
    with suppress(Stopped):  # On a full disk, the journal alone is enough to resume from.
        hearing.run.save("result", result)
    return result


async def _convene(
    run: Run, given: models.Given, progress: Progress, stack: AsyncExitStack
) -> Hearing:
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
    if run.header.models.budget is not None:
        for notice in models.unpriced(backends, run.header.models):
            progress.say(notice.message)
    if resumed and (changed := await asyncio.to_thread(run.snapshot.changed)):
        progress.say(f"{_named(changed)} changed since the run began. It sees the code as it was.")
    return Hearing(
        run,
        opening,
        live=True,
        lines=lines(run, opening, backends),
        advances=True,
        changed_files=run.snapshot.changed,
        watch=progress.seat,
    )


def _open(run: Run, backends: Mapping[str, Backend], found: Mapping[str, Traits]) -> Opening:
    opening = run.journal.model("opening", Opening, lambda: _opening(run, backends, found))
    # Seats quote these most, so they are kept before the repository can change.
    kept = Kept(run.journal, run.snapshot)
    for excerpt in opening.gathered.dossier.excerpts:
        if not excerpt.path.startswith(EXHIBIT):
            kept.text(excerpt.path)
    return opening


def _opening(run: Run, backends: Mapping[str, Backend], found: Mapping[str, Traits]) -> Opening:
    chosen = run.header.models
    traits = [models.adjusted(found[spec], chosen) for spec in models.specs(chosen)]
    gathered = gather(run, models.dossier_sizes(traits, chosen))
    clerk = models.has_clerk(traits[0], run.header.clerk)
    panel = procedure(run.header.protocol).seats(draft_of(run))
    seats = ["clerk", *panel] if clerk else panel
    return Opening(
        traits=tuple(traits),
        gathered=gathered,
        clerk=clerk,
        plan=models.plan(seats, gathered.dossier, traits[0], list(backends.values())),
        notices=(*models.unpriced(backends, chosen), *cards.notices(t.name for t in traits)),
    )


def lines(run: Run, opening: Opening, backends: Mapping[str, Backend]) -> list[Line | None]:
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
            made[spec] = Line(backends[spec], traits, slots, budget)
    return [made.get(spec) for spec in models.specs(chosen)]


def _named(paths: list[str]) -> str:
    more = [plural(len(paths) - 3, "more file")] if len(paths) > 3 else []
    return listing([*paths[:3], *more])


def _closing(hearing: Hearing) -> list[dict[str, Any]]:
    """Whether the code stayed as the seats saw it."""
    run = hearing.run
    changed = run.snapshot.changed()
    notices = []
    if read := [path for path in changed if FILE + path in run.journal]:
        message = f"{_named(read)} changed during the run. The result is about the code as it was."
        notices.append(Notice(code="repo-changed", message=message))
    elif changed:
        message = f"{_named(changed)} changed during the run, outside what the seats read."
        notices.append(Notice(code="repo-changed", message=message))
    elif "relay" in models.specs(run.header.models):
        notices.append(Notice(code="repo-unchanged", message="No file changed during the run."))
    return [notice.model_dump() for notice in notices]
