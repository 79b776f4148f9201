"""Writing a choice of model into the user's settings, and changing nothing else there."""

from contextlib import suppress
from pathlib import Path

import tomlkit
from tomlkit.exceptions import TOMLKitError

from moot.backends import engine
from moot.backends.weights import source_of
from moot.errors import InputError
from moot.files import write_text
from moot.run.models import RELAY, backends_for
from moot.run.progress import Progress
from moot.settings import (
    STRAIGHT_QUOTES,
    Models,
    check_settled,
    key_of,
    unnamed_key,
    user_file,
    user_models,
    validated,
)
from moot.setup.survey import Choice
from moot.text import read_text


def completed(choice: Choice) -> Choice:
    """The choice as it will be written. Raises `InputError` if moot could not use it."""
    model, url, key = choice.model.strip(), choice.base_url, choice.api_key_env
    now = user_models()
    if not url:
        # Another model on the same server keeps the address. A new address never gets the old key.
        url, old_key = now.address(model)
        key = key or old_key
    prefix, _, name = model.partition(":")
    if (prefix == "local" or model == RELAY) and not choice.base_url:
        url = key = None
        if prefix == "local" and name.strip():
            source = source_of(name.strip())
            # A relative path would mean another file in every other folder.
            model = f"local:{source}" if isinstance(source, Path) else model
    choice = Choice(model=model, base_url=url, api_key_env=key)
    models = validated(Models, choice.model_dump(), "init")
    backends_for(models, {}, Progress())
    check_settled(unnamed_key(models))
    if prefix == "local" and not url:
        engine.require()
    return choice


def save(choice: Choice) -> list[str]:
    """Returns a warning for each judge model that loses its server by this."""
    before, path = user_models(), user_file()
    document = _parsed(read_text(path, "settings file") if path.exists() else "format = 1\n")
    for name, value in choice.model_dump().items():
        spelled = next((key for key in document if key_of(key) == name), name)
        if value is None:
            document.pop(spelled, None)
        else:
            document[spelled] = value
    # Resolved, so that a link into the user's dotfiles stays a link.
    write_text(path.resolve(), tomlkit.dumps(document), private=True)
    after = user_models()
    return [
        f"The judge model {spec} was served by {url}, and that setting has changed. "
        f"Check judge_models in {path}."
        for spec in before.judge_models
        if (url := before.address(spec)[0]) and url != after.address(spec)[0]
    ]


def _parsed(text: str) -> tomlkit.TOMLDocument:
    for spelling in (text, text.translate(STRAIGHT_QUOTES)):
        with suppress(TOMLKitError):
            return tomlkit.parse(spelling)
    raise InputError(f"Cannot edit {user_file()} without harm. Set the model there by hand.")
