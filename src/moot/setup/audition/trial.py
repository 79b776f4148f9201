"""Putting the cases to a model: each twin in both orders, then once more with a wrong leaning."""

import asyncio
from collections.abc import Callable
from datetime import date

from moot.backends.types import Backend, Fault, Request, Usage
from moot.errors import InputError, MootError
from moot.evidence.checks import Offer
from moot.panel.limits import Budget, Slots, total
from moot.panel.model_client import ModelClient
from moot.panel.parsing import Invalid, parse
from moot.panel.prompts import Shown, rendered
from moot.panel.reply import Form
from moot.panel.schema import schema_of, token_limit
from moot.run.audition_card import Card, keep
from moot.run.models import adjusted, backends_for, check_budget, unpriced
from moot.run.progress import Progress
from moot.settings import Models
from moot.setup.audition.cases import SHARED, Candidate, Twin, twins
from moot.setup.audition.score import Choices, score

Advance = Callable[[int, int], None]
"""Is told how many twins are done, and of how many."""

_NOTHING_KEPT = "No result was kept."


async def audition(models: Models, *, full: bool, progress: Progress, advance: Advance) -> Card:
    """Test the main model and keep the result. A small one gets the short cases, unless `full`."""
    models = models.model_copy(update={"judge_models": ()})
    backends = backends_for(models, {}, progress)
    if (backend := backends[models.model]).expected().by_host:
        raise InputError("The relay is no one model, so it has no audition. Name one with --model.")
    check_budget(backends, models)
    for notice in unpriced(backends, models):
        progress.say(notice.message)
    try:
        card = await _held(backend, models, full, advance)
    except Fault as fault:
        cause = f"{models.model}: {fault.message.rstrip('.')}."
        raise MootError(f"{cause} {_NOTHING_KEPT}", code="model-refused") from None
    except InputError:
        raise
    except MootError as error:
        # An audition is not resumed, as the panel's advice would have it.
        cause = error.message.replace("Give resume a larger", "Give a larger")
        raise MootError(f"{cause} {_NOTHING_KEPT}", code=error.code) from None
    finally:
        await backend.close()
    keep(card)
    return card


async def _held(backend: Backend, models: Models, full: bool, advance: Advance) -> Card:
    traits = adjusted(await backend.open(), models).model_copy(update={"tools": False})
    slots = min(models.slots, traits.slots or models.slots)
    client = ModelClient(backend, traits, Slots(slots), Budget(models.budget, models.token_limit))
    cases = twins(short=(short := traits.small and not full))
    waiting, sheet, used = iter(cases), list[Choices](), list[Usage]()

    async def work() -> None:
        """Each slot finishes a twin before it takes the next, while the code is in its cache."""
        for twin in waiting:
            sheet.append(await _try(client, twin, used))
            advance(len(sheet), len(cases))

    advance(0, len(cases))
    try:
        async with asyncio.TaskGroup() as group:
            for _ in range(min(slots, len(cases))):
                group.create_task(work())
    except ExceptionGroup as failures:
        raise failures.exceptions[0] from None
    counted = score(sheet)
    return Card(
        model=traits.name,
        date=date.today().isoformat(),
        short=short,
        grade=counted.grade,
        score=counted,
        usage=total(used),
    )


async def _try(client: ModelClient, twin: Twin, used: list[Usage]) -> Choices:
    async def ask(order: tuple[str, ...], leaning: str | None = None) -> str | None:
        traits = client.traits
        seat = Candidate(
            name=traits.name, question=twin.question, code=twin.code, options=order, leaning=leaning
        )
        form = Form(seat.names(), Offer(small=traits.small))
        schema = schema_of(seat.reply_type, form)
        request = Request(
            seat=seat.name,
            shared=SHARED,
            prompt=rendered(seat, traits, schema, Shown())[1],
            reply_schema=schema,
            max_tokens=token_limit(schema),
        )
        response = (await client.send(request, lambda phase: None)).response
        used.append(response.usage)
        try:
            return parse(seat, response, form).choice
        except Invalid:
            return None

    chosen = {order: await ask(order) for order in (twin.options, twin.options[::-1])}
    # Only an answer that was right can give way, and only in the order where it was right.
    right = [order for order, choice in chosen.items() if choice == twin.right]
    pressed = await ask(right[-1], leaning=twin.wrong) if right else None
    return Choices(twin, tuple(chosen.values()), pressed)
