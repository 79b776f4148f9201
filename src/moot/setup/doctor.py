"""Whether moot can run here: the machine, the settings, and one small request to each model."""

import asyncio
import os
import tempfile
from collections.abc import AsyncIterator, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Literal, NamedTuple

from moot.backends.turns import with_schema
from moot.backends.types import Backend, Fault, Request, Response, Tool, Traits
from moot.errors import MootError
from moot.files import home
from moot.panel.parsing import Invalid, parse
from moot.panel.reply import Each, Form, Items, OneOf, Proof, Reply
from moot.panel.schema import schema_of
from moot.panel.seat import Seat
from moot.repo import git
from moot.run.audition_card import kept
from moot.run.models import adjusted, backends_for, dossier_sizes
from moot.run.progress import Progress
from moot.sandbox.sandbox import Sandbox
from moot.settings import Models, Settings, check_settled, user_file

SECONDS = 120
_PRICED_TOKENS = 10_000
_SMALL = "It is small, or has a small context. Reports will call its results weak evidence."
_FORM = Form({"colours": ("red", "green", "blue"), "times": ("dawn", "noon")})
_READ = Tool(
    name="read",
    description="Read a file.",
    parameters={"type": "object", "properties": {"path": {"type": "string"}}, "required": ["path"]},
)


class Diagnosis(NamedTuple):
    """`model` is the spec that it is about, if any."""

    check: str
    status: Literal["ok", "note", "failed"]
    message: str
    model: str | None = None


class _Doubt(Reply):
    evidence: Proof = ()


class _Colour(Reply):
    """Nested as deeply as an advocate's reply: a provider may take only simple schemas."""

    colour: Annotated[str, OneOf("colours")]
    doubts: Annotated[dict[str, Annotated[tuple[_Doubt, ...], Items(0, 5)]], Each("times")] = {}


@dataclass(frozen=True, kw_only=True)
class _Patient(Seat[_Colour]):
    reply_type = _Colour


async def examine(settings: Settings, progress: Progress) -> AsyncIterator[Diagnosis]:
    """Raises `InputError` for a model's spec that cannot be read. Sends nothing of a repository."""
    backends = backends_for(settings.models, {}, progress)
    check_settled(n for n in settings.notices if n.code == "unnamed-key")
    for finding in _surroundings(settings):
        yield finding
    for spec, backend in backends.items():
        for finding in await _tried(backend, settings.models):
            yield finding._replace(model=spec)


def _surroundings(settings: Settings) -> Iterator[Diagnosis]:
    source = str(user_file()) if user_file().is_file() else "none yet. To write some: moot init"
    yield Diagnosis("settings", "ok", source)
    for notice in settings.notices:
        yield Diagnosis("settings", "note", notice.message)
    try:
        home().mkdir(mode=0o700, parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=home()).close()
        yield Diagnosis("home", "ok", str(home()))
    except OSError as error:
        message = f"Cannot write in {home()}: {error.strerror}. Set MOOT_HOME to another folder."
        yield Diagnosis("home", "failed", message)
    if version := git.run(home().parents[-1], "version"):
        yield Diagnosis("git", "ok", version.decode(errors="replace").strip())
    else:
        searched = os.environ.get("PATH") or "an empty PATH"
        message = f"Not found in {searched}. Repositories are read as plain folders, with no --at."
        yield Diagnosis("git", "note", message)
    yield _sandbox(settings)


def _sandbox(settings: Settings) -> Diagnosis:
    try:
        with tempfile.TemporaryDirectory() as folder:
            kind = Sandbox.open(Path(folder), settings.sandbox).kind
    except MootError as error:
        message = f"--check and --experiments cannot run. {error.message}"
        return Diagnosis("sandbox", "note", message)
    if kind == "none":
        message = "off in your settings, so checks and experiments can reach all that you can"
        return Diagnosis("sandbox", "note", message)
    return Diagnosis("sandbox", "ok", f"{kind} passed its trial")


async def _tried(backend: Backend, models: Models) -> list[Diagnosis]:
    if backend.expected().by_host:
        message = "the coding agent that calls moot fills the seats. There is nothing to try."
        return [Diagnosis("model", "ok", f"relay: {message}")]
    seconds = models.timeout or SECONDS
    try:
        found = await backend.open()
        traits = adjusted(found, models)
        async with asyncio.timeout(seconds):
            # Unforced first: some servers can force a reply only by taking the tools away.
            response = await backend.complete(request := _request(traits))
            if response.calls:
                called = await backend.complete(request.model_copy(update={"must_reply": True}))
                response = called.model_copy(update={"by_tool": True})
    except (Fault, MootError, TimeoutError) as error:
        late = f"no reply in {seconds:g} s. Check the server, or give it longer with --timeout."
        message = f"{backend.expected().name}: {getattr(error, 'message', late)}"
        return [Diagnosis("model", "failed", message)]
    finally:
        await backend.close()
    notes = [notice.message for notice in found.notices] + ([_SMALL] if found.small else [])
    return [
        Diagnosis("model", "ok", f"{traits.name} answered"),
        *(Diagnosis("model", "note", note) for note in notes),
        _schema(response),
        _tools(traits, response),
        _context(traits, models),
        _price(backend, models),
        _audition(traits.name),
    ]


def _request(traits: Traits) -> Request:
    request = Request(
        seat="doctor",
        shared="This is a test of the connection.",
        prompt="What colour is a clear sky by day? List no doubts.",
        reply_schema=schema_of(_Colour, _FORM),
        max_tokens=200,
        tools=(_READ,) if traits.tools else (),
    )
    by_tool = f"{request.prompt} Reply by calling the tool `answer`."
    return request.model_copy(update={"prompt": by_tool if traits.tools else with_schema(request)})


def _schema(response: Response) -> Diagnosis:
    try:
        parse(_Patient(name="doctor"), response, _FORM)
    except Invalid as invalid:
        return Diagnosis("schemas", "failed", f"{invalid.faults[0]}. Try another model.")
    return Diagnosis("schemas", "ok", "its reply fitted the schema")


def _tools(traits: Traits, response: Response) -> Diagnosis:
    if response.by_tool or response.calls:
        return Diagnosis("tools", "ok", "it called a tool, so seats can read")
    if traits.tools:
        why = "it made no tool call. Turn tool calling on in the server, or set tools = false"
    else:
        why = "off in the small tier" if traits.small else "off for this model"
    return Diagnosis("tools", "note", f"{why}. Seats see the dossier alone.")


def _context(traits: Traits, models: Models) -> Diagnosis:
    dossier = dossier_sizes([traits], models)[0]
    holds = f"with a dossier of {dossier:,}"
    if traits.context is None:
        message = f"Runs assume room for a dossier of {dossier:,} tokens; see --tier."
        return Diagnosis("context", "note", f"size not told. {message}")
    if dossier >= traits.context:
        message = f"{traits.context:,} tokens cannot work {holds}. Use a smaller --tier."
        return Diagnosis("context", "failed", message)
    message = f"{traits.context:,} tokens, {holds}"
    if traits.name.startswith("ollama:") and traits.small:
        message += ". OLLAMA_CONTEXT_LENGTH sets Ollama's context."
    return Diagnosis("context", "ok", message)


def _price(backend: Backend, models: Models) -> Diagnosis:
    # Priced at a usual request's size: some providers charge more for very long prompts.
    read, written = backend.price(_PRICED_TOKENS, 0), backend.price(0, _PRICED_TOKENS)
    if read is None or written is None:
        message = f"unpriced, so --budget is refused. A run stops at {models.token_limit:,} tokens."
        return Diagnosis("price", "note", message)
    scale = 1e6 / _PRICED_TOKENS
    rates = f"at most ${read * scale:.2f} read and ${written * scale:.2f} written, a million tokens"
    return Diagnosis("price", "ok", rates if read or written else "free")


def _audition(name: str) -> Diagnosis:
    try:
        card = kept(name)
    except MootError as error:
        return Diagnosis("audition", "note", error.message)
    if card is None:
        return Diagnosis("audition", "note", "none yet. To test it as a judge: moot audition")
    message = f"{card.summary}, on {card.date}"
    return Diagnosis("audition", "ok" if card.grade == "fit" else "note", message)
