"""From the user's choice of models to back ends, a tier and an estimate."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from moot.backends.connect import connect
from moot.backends.relay import Relay
from moot.backends.types import Backend, Traits
from moot.brief import Notice
from moot.dossier.types import Dossier
from moot.errors import InputError
from moot.files import home
from moot.panel.seat import FOR_RESEARCH
from moot.result import Plan
from moot.run.progress import Progress
from moot.settings import Models, Tier
from moot.text import count_tokens

DOSSIER_TOKENS: dict[Tier, int] = {"small": 1000, "medium": 4000, "standard": 16000, "large": 48000}
_ROOMY_CONTEXT = 48_000
RELAY = "relay"
_OBJECT = "object:"
_QUIET = Progress()

Given = Mapping[str, Backend]
"""Back ends that a Python caller passed as objects, by the spec that the run records."""


def spec_of(model: str | Backend) -> str:
    return model if isinstance(model, str) else _OBJECT + model.expected().name


def specs(models: Models) -> tuple[str, ...]:
    return (models.model, *models.judge_models)


def backends_for(models: Models, given: Given, progress: Progress = _QUIET) -> dict[str, Backend]:
    """One for each distinct spec. Nothing is loaded or asked yet."""
    return {spec: given.get(spec) or _backend(spec, models, progress) for spec in specs(models)}


def _backend(spec: str, models: Models, progress: Progress) -> Backend:
    if spec == RELAY:
        return Relay()
    if spec.startswith(_OBJECT):
        raise InputError(f"This run's model was a Python {spec}. Pass it to moot.resume(model=…).")
    url, key = models.address(spec)
    return connect(
        spec, base_url=url, api_key_env=key, home=home(), say=progress.say, progress=progress.bars
    )


def adjusted(traits: Traits, models: Models) -> Traits:
    """What the model says of itself, under what the user asked for."""
    changes: dict[str, Any] = {"timeout": models.timeout or traits.timeout}
    if models.tier:
        changes["small"] = models.tier == "small"
    if changes.get("small", traits.small):
        changes["tools"] = False
    elif models.tools is not None:
        changes["tools"] = models.tools
    if traits.small:
        weak = (
            f"{traits.name} is a small model, so this result is weak evidence. For a stronger one, "
            "use --model anthropic:NAME or openai:NAME, or --model relay from a coding agent."
        )
        changes["notices"] = (*traits.notices, Notice(code="small-model", message=weak))
    return traits.model_copy(update=changes)


def has_clerk(traits: Traits, asked: bool | None) -> bool:
    return not traits.small if asked is None else asked


def dossier_sizes(traits: Sequence[Traits], models: Models) -> list[int]:
    """The dossier's size for these models, then the larger ones that their contexts would hold."""
    context = min((t.context for t in traits if t.context), default=1_000_000)
    fitting: Tier = "standard" if context >= _ROOMY_CONTEXT else "medium"
    usual = DOSSIER_TOKENS[models.tier or ("small" if any(t.small for t in traits) else fitting)]
    return [usual, *(size for size in DOSSIER_TOKENS.values() if usual < size <= context // 2)]


def _unpriced(backends: Mapping[str, Backend]) -> list[str]:
    paid = {spec: backend for spec, backend in backends.items() if not backend.expected().by_host}
    return [spec for spec, backend in paid.items() if backend.price(1, 1) is None]


def check_budget(backends: Mapping[str, Backend], models: Models) -> None:
    if models.budget is not None and (unknown := _unpriced(backends)):
        raise InputError(
            f"A budget of ${models.budget:g} cannot be kept: {unknown[0]} has no known price. "
            "Leave out --budget and the budget setting, and use --token-limit.",
            code="unpriced",
        )


def unpriced(backends: Mapping[str, Backend], models: Models) -> Iterator[Notice]:
    for spec in _unpriced(backends):
        message = f"{spec} is unpriced. Its limit is {models.token_limit:,} tokens."
        yield Notice(code="unpriced", message=message)


def plan(
    seats: Sequence[str], dossier: Dossier, traits: Traits, backends: Sequence[Backend]
) -> Plan:
    """A guess, at the dearest model's price. A seat with tools is taken to make three requests."""
    shared = sum(count_tokens(excerpt.text) for excerpt in dossier.excerpts)
    shared = min(shared, max(FOR_RESEARCH, shared * 3 // 8)) if traits.tools else shared
    read = (shared + 600) if traits.small else (shared + 4000) * (3 if traits.tools else 1)
    written = 200 if traits.small else 2000
    prices = [backend.price(read, written) for backend in backends if seats]
    known = [price * len(seats) for price in prices if price is not None]
    cost = round(max(known), 4) if known and len(known) == len(prices) else None
    read, written = read * len(seats), written * len(seats)
    return Plan(seats=tuple(seats), input_tokens=read, output_tokens=written, cost=cost)
