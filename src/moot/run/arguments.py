"""What every protocol's Python function takes, and how it is called from plain code."""

import asyncio
from collections.abc import Callable, Coroutine, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import wraps
from pathlib import Path
from typing import Any, ParamSpec, TypeVar, cast

from moot.brief import Option
from moot.intake.user_input import UserInput
from moot.result import AnyResult
from moot.run.loop import run_loop
from moot.run.prepare import Setup, given_backends, prepare
from moot.run.progress import Progress
from moot.run.runner import launch
from moot.settings import validated

P = ParamSpec("P")
T = TypeVar("T")


class Arguments(Setup, total=False):
    """The keywords of all five protocols. Each is the flag of the same name."""

    options: Sequence[str | Option]
    feature: str
    constraints: Sequence[str]
    leaning: str | None
    brief: str | Path | None
    files: Sequence[str | Path]
    exhibits: Sequence[str | Path]
    exclude: Sequence[str]
    dry_run: bool
    progress: Progress | None


async def decide(protocol: str, question: str, arguments: Arguments, **terms: Any) -> AnyResult:
    """Raises `InputError` for bad input. Whatever else goes wrong is in the result.

    `terms` are the protocol's own keywords. Those that are None or empty were not given.
    """
    for unknown in arguments.keys() - Arguments.__annotations__.keys():
        raise TypeError(f"unexpected keyword argument {unknown!r}")
    setup = cast(Setup, {k: v for k, v in arguments.items() if k in Setup.__annotations__})
    request, progress = _request(question, arguments, terms), arguments.get("progress")
    run = await asyncio.to_thread(prepare, protocol, request, setup)
    if progress and (admitted := progress.admit(run.held_notes)):
        request = request.model_copy(update={"files": (*request.files, *admitted)})
        run = await asyncio.to_thread(prepare, protocol, request, setup)
    dry_run = arguments.get("dry_run", False)
    return await launch(run, given_backends(setup), dry_run=dry_run, progress=progress)


def _request(question: str, arguments: Mapping[str, Any], terms: dict[str, Any]) -> UserInput:
    asked = {k: v for k, v in arguments.items() if k in UserInput.model_fields and v is not None}
    asked["rubric"] = terms.pop("rubric", None) or {}
    if not isinstance(files := asked.get("files", ()), str):
        asked["files"] = [str(file) for file in files]
    given = {key: value for key, value in terms.items() if value not in (None, (), [])}
    return validated(UserInput, asked | {"question": question, "terms": given}, "The request")


def blocking(awaitable: Callable[P, Coroutine[Any, Any, T]]) -> Callable[P, T]:
    """The plain form of an awaitable function. It also works inside a notebook's loop."""

    @wraps(awaitable)
    def call(*args: P.args, **kwargs: P.kwargs) -> T:
        try:
            asyncio.get_running_loop()
        except RuntimeError:
            pass
        else:
            with ThreadPoolExecutor(1) as thread:
                return thread.submit(run_loop, awaitable(*args, **kwargs)).result()
        return run_loop(awaitable(*args, **kwargs))

    return call
