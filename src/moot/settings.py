"""Settings: the user's own, then the repository's moot.toml, then the environment, then flags."""

import hashlib
import json
import os
import re
import tomllib
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any, Literal, TypeVar
from urllib.parse import urlsplit

from pydantic import Field, ValidationError

from moot.brief import RUBRIC, Criterion, Frozen, Notice
from moot.errors import InputError
from moot.files import home, write_text
from moot.patterns import lazy
from moot.text import did_you_mean, listing, one_line, read_text, shortened

T = TypeVar("T", bound=Frozen)
Tier = Literal["small", "medium", "standard", "large"]

REPOSITORY_FILE = "moot.toml"
NEEDS_TRUST = frozenset(
    {"model", "judge_models", "base_url", "api_key_env", "after_land"}
    | {"budget", "token_limit", "tier", "slots", "timeout"}
)
"""What decides where code is sent, what is spent and what is executed."""
USERS_OWN = frozenset({"experiments", "sandbox"})
"""What lets a model run code. No repository sets these, trusted or not."""

MAX_BYTES = 64_000
MAX_KEY_PARTS = 32
MAX_CRITERIA = 50
MAX_WEIGHT = 1_000_000
_STOPS = ("untrusted-model", "unnamed-key")

STRAIGHT_QUOTES = str.maketrans("“”‘’\xa0", "\"\"'' ")
_PROVIDER = lazy(r"(local|relay)$|(local|anthropic|openai|google|openrouter|ollama):")
_KEYED = ("anthropic", "openai", "google", "openrouter")
# tomllib takes time and memory by the square of a key's parts.
_LONG_KEY = lazy(
    rf"""(?:\.[ \t]*+(?:[\w-]++|"(?:[^"\\\n]|\\.)*+"|'[^'\n]*+')[ \t]*+){{{MAX_KEY_PARTS}}}"""
)


def _provider(spec: str) -> str | None:
    """None for a bare name, which means nothing without `base_url`."""
    found = _PROVIDER.match(spec.strip().lower())
    return found[1] or found[2] if found else None


class Models(Frozen):
    """Who fills the seats, and within what limits. A run keeps its own copy."""

    model: str = "local"
    judge_models: tuple[str, ...] = ()
    base_url: str | None = None
    api_key_env: str | None = Field(None, pattern=r"^[A-Za-z_][A-Za-z0-9_]*$")
    budget: float | None = Field(None, ge=0, allow_inf_nan=False)
    token_limit: int = Field(3_000_000, gt=0)
    slots: int = Field(8, gt=0)
    timeout: float | None = Field(None, gt=0, allow_inf_nan=False)
    tier: Tier | None = None
    tools: bool | None = None

    def address(self, spec: str) -> tuple[str | None, str | None]:
        """The URL and key name for one model. A judge at another provider gets neither."""
        if _provider(spec) not in (None, _provider(self.model)):
            return None, None
        return self.base_url, self.api_key_env


class Settings(Models):
    """`tables` holds each protocol's table, which that protocol validates."""

    format: Literal[1] = 1
    token_limit: int = Field(Models.model_fields["token_limit"].default, gt=0, le=10**15)
    slots: int = Field(Models.model_fields["slots"].default, gt=0, le=100_000)
    exclude: tuple[str, ...] = ()
    records: str | None = None
    after_land: tuple[str, ...] = ()
    experiments: bool = False
    sandbox: Literal["auto", "none"] = "auto"
    rubric: dict[str, Any] = {}
    tables: dict[str, dict[str, Any]] = {}
    notices: tuple[Notice, ...] = ()

    @property
    def models(self) -> Models:
        return Models(**{name: getattr(self, name) for name in Models.model_fields})


_KEYS = [name for name in Settings.model_fields if name not in ("tables", "notices")]


def user_file() -> Path:
    return home() / "settings.toml"


def user_models() -> Models:
    """What the user's own file says, before any other layer."""
    return validated(Settings, _read(user_file()), str(user_file())).models


def key_of(typed: str) -> str:
    return re.sub(r"[- ]", "_", typed.lower())


def parse_toml(text: str, what: str) -> dict[str, Any]:
    """TOML as people type it: curly quotes, and keys in any letter case or with hyphens."""
    for spelling in (text, text.translate(STRAIGHT_QUOTES)):
        if _LONG_KEY.search(spelling):
            raise InputError(f"{what} has a key of over {MAX_KEY_PARTS} parts. Shorten it.")
    try:
        try:
            table = tomllib.loads(text)
        except tomllib.TOMLDecodeError:
            table = tomllib.loads(text.translate(STRAIGHT_QUOTES))
    except tomllib.TOMLDecodeError as error:
        raise InputError(f"{what} is not valid TOML: {shortened(str(error), 200)}.") from None
    except (ValueError, RecursionError):
        raise InputError(f"{what} has a number too long, or lists too deep. Shorten it.") from None

    def keyed(part: dict[str, Any]) -> dict[str, Any]:
        values: dict[str, Any] = {}
        for key, value in part.items():
            if key_of(key) in values:
                raise InputError(f"{what} sets {shortened(key_of(key), 80)!r} twice. Keep one.")
            values[key_of(key)] = value
        return values

    # Keys under [options] are the options' names.
    return {
        key: keyed(value) if isinstance(value, dict) and key != "options" else value
        for key, value in keyed(table).items()
    }


def validated(kind: type[T], values: Mapping[str, Any], what: str) -> T:
    """Build `kind`, or name the first wrong key in one line."""
    try:
        return kind.model_validate(values)
    except ValidationError as error:
        first = error.errors()[0]
        key = shortened(".".join(map(str, first["loc"])), 80)
        if first["type"] == "extra_forbidden":
            hint = did_you_mean(key, kind.model_fields)
            raise InputError(f"{what}: unknown key {key!r}.{hint}") from None
        cause = first["msg"].removeprefix("Value error, ").replace("valid tuple", "list")
        raise InputError(f"{what}: {key + ': ' if key else ''}{cause.rstrip('.')}.") from None


def _read(path: Path) -> dict[str, Any]:
    if not path.exists():
        return {}
    if not path.is_file():
        raise InputError(f"{path} is not a plain file. Replace it with one, or remove it.")
    values = parse_toml(read_text(path, "settings file", MAX_BYTES), str(path))
    if values.pop("format", 1) not in (1, "1", "1.0"):
        raise InputError(f"{path} is not of format 1, which this moot reads. Upgrade moot.")
    if isinstance(debate := values.get("debate"), dict) and "after_land" in debate:
        # Commands need trust, which only keys at the top get.
        values["after_land"] = debate.pop("after_land")
    tables = {k: v for k, v in values.items() if k not in _KEYS and isinstance(v, dict)}
    plain = {k: v for k, v in values.items() if k not in tables}
    for key in (shortened(key, 80) for key in plain if key not in _KEYS):
        raise InputError(f"{path}: unknown key {key!r}.{did_you_mean(key, _KEYS)}")
    # A table is read only by its own protocol, so a line added at the end would be lost on others.
    for name, table in values.items():
        for key in _KEYS if isinstance(table, dict) else ():
            if key in table and not (name == "rubric" and isinstance(table[key], dict | int)):
                where = f"under [{shortened(one_line(name), 80)}], where it has no effect"
                raise InputError(f"{path}: {key} is {where}. Move it above the first table.")
    layer = plain | {"tables": tables}
    validated(Settings, layer, str(path))
    return layer


def _over(lower: dict[str, Any], upper: Mapping[str, Any]) -> dict[str, Any]:
    merged, before = dict(lower), lower.get("model", "local")
    model = upper.get("model", before)
    provider = _provider(model)
    if model != before and provider and (provider != _provider(before) or provider == "local"):
        # The lower layer's server was for its own kind of model.
        merged.update(base_url=None, api_key_env=None)
    url, old_url = upper.get("base_url"), lower.get("base_url") or ""
    if url and url.rstrip("/") != old_url.rstrip("/"):
        # A key belongs to the address that it was named with.
        merged.update(api_key_env=None)
    for key, value in upper.items():
        if key == "tables":
            old = merged.get(key, {})
            merged[key] = old | {name: old.get(name, {}) | table for name, table in value.items()}
        elif key == "rubric":
            merged[key] = merged.get(key, {}) | value
        elif key == "exclude" and merged.get(key):
            # A `!` undoes nothing that stands before a "#": see LAYER in repo/globs.py.
            gap = ["#"] if any("!" in glob for glob in value) else []
            merged[key] = [*merged[key], *gap, *value]
        else:
            merged[key] = value
    return merged


def load_settings(root: Path | None, flags: Mapping[str, Any] | None = None) -> Settings:
    """The settings in force for a repository. Flags that are None or empty are not given.

    Pass their notices to `check_settled` before anything is sent.
    """
    own, unread, held, allowed = _read(user_file()), set[str](), dict[str, Any](), []
    for folder, repository in _repository_layers(root) if root else ():
        unread |= USERS_OWN & repository.keys()
        guarded = _guarded(_read(folder / REPOSITORY_FILE), own)
        asked = {} if not guarded or is_trusted(folder) else guarded
        asked = {key: value for key, value in asked.items() if not _narrows(key, value, own)}
        allowed.append({k: v for k, v in repository.items() if k not in (*USERS_OWN, *asked)})
        held |= asked
    given = [
        {key: value for key, value in layer.items() if value not in (None, (), [])}
        for layer in (own, *allowed, {"model": os.environ.get("MOOT_MODEL") or None}, flags or {})
    ]
    values: dict[str, Any] = {}
    for layer in given:
        validated(Settings, layer, "Settings")
        values = _over(values, layer)
    settings = validated(Settings, values, "Settings")
    named = any("model" in layer for layer in given[-2:])
    together = next(("model" in layer for layer in reversed(given) if "base_url" in layer), False)
    notices = (
        *_ignored(
            sorted(unread), "not-for-repositories", "Only a flag or your own settings can set that."
        ),
        *_ignored(held, "untrusted", "To allow that: moot trust"),
        *_untrusted_model({} if named else held, settings),
        *unnamed_key(settings, together=together),
    )
    return settings.model_copy(update={"notices": notices})


def _repository_layers(root: Path) -> Iterator[tuple[Path, dict[str, Any]]]:
    """From the repository's top down to `root`, each as it applies there."""
    above = (root := root.resolve(), *root.parents)
    top = next((depth for depth, folder in enumerate(above) if (folder / ".git").exists()), 0)
    for folder in reversed(above[1 : top + 1]):
        layer = _read(folder / REPOSITORY_FILE)
        if layer.get("exclude"):
            # Its globs are for paths from its own folder: see LAYER in repo/globs.py.
            layer["exclude"] = [f"#{root.relative_to(folder).as_posix()}/", *layer["exclude"], "#"]
        if (records := layer.pop("records", None)) and root in (folder / records).parents:
            layer["records"] = (folder / records).relative_to(root).as_posix()
        # Its commands were written to run in its own folder.
        yield folder, {key: value for key, value in layer.items() if key != "after_land"}
    yield root, _read(root / REPOSITORY_FILE)


def _narrows(key: str, value: Any, own: Mapping[str, Any]) -> bool:
    """A lower limit on spending needs no trust."""
    if key not in ("budget", "token_limit"):
        return False
    mine = getattr(validated(Settings, own, "Settings"), key)
    return mine is None or float(value) <= mine


def _ignored(keys: Iterable[str], code: str, step: str) -> Iterator[Notice]:
    if names := listing(keys):
        yield Notice(code=code, message=f"Ignored {names} in {REPOSITORY_FILE}. {step}")


def _untrusted_model(held: Mapping[str, Any], used: Models) -> Iterator[Notice]:
    """The repository may have named a private model to keep its code from the user's usual one."""
    if keys := [k for k in ("model", "base_url") if k in held and held[k] != getattr(used, k)]:
        message = (
            f"{REPOSITORY_FILE} asks for {keys[0]} = {shortened(one_line(held[keys[0]]), 80)!r}, "
            "and is not trusted. Allow it with moot trust, or name a model with --model."
        )
        yield Notice(code="untrusted-model", message=message)


def unnamed_key(models: Models, *, together: bool = True) -> Iterator[Notice]:
    """A provider's usual key goes only to it, or to a local proxy given along with the model."""
    provider = _provider(models.model)
    if provider not in _KEYED or not models.base_url or models.api_key_env:
        return
    try:
        host = urlsplit(models.base_url.strip()).hostname
    except ValueError:
        host = None
    if not (together and host in ("localhost", "127.0.0.1", "::1")):
        message = (
            f"Your {provider} key would go to another server, at base_url. Name the variable that "
            "holds that server's key, with --api-key-env or api_key_env."
        )
        yield Notice(code="unnamed-key", message=message)


def check_settled(notices: Iterable[Notice]) -> None:
    """Refuse to go on where code or a key would go to a server that the user did not choose."""
    for notice in notices:
        if notice.code in _STOPS:
            raise InputError(f"Nothing was sent. {notice.message}", code=notice.code)


def rubric(*layers: Mapping[str, Any]) -> tuple[Criterion, ...]:
    """The default rubric under `name = weight` or `name = {weight = …}` entries. 0 removes one."""
    criteria = {criterion.name: criterion for criterion in RUBRIC}
    for name, entry in (item for layer in layers for item in layer.items()):
        if not isinstance(entry, dict) and name not in criteria:
            raise InputError(
                f"rubric: unknown criterion {name!r}.{did_you_mean(name, criteria)} A new one is "
                f'written {name} = {{weight = 20, description = "…"}}.'
            )
        base = criteria[name].model_dump() if name in criteria else {}
        given = entry if isinstance(entry, dict) else {"weight": entry}
        criteria[name] = validated(Criterion, base | given | {"name": name}, f"rubric.{name}")
        if criteria[name].weight > MAX_WEIGHT:
            raise InputError(f"rubric.{name}: the weight is over {MAX_WEIGHT:,}. Scale them down.")
        if len(criteria) > MAX_CRITERIA:
            raise InputError(f"rubric: over the limit of {MAX_CRITERIA} criteria. Merge some.")
    if kept := tuple(criterion for criterion in criteria.values() if criterion.weight):
        return kept
    raise InputError("rubric: every weight is 0. Give at least one criterion a weight.")


def _guarded(layer: Mapping[str, Any], own: Mapping[str, Any]) -> dict[str, Any]:
    def tools(values: Mapping[str, Any]) -> bool | None:
        return Models(tools=values.get("tools")).tools

    widens = {"tools"} if tools(layer) and tools(own) is False else set()
    return {key: layer[key] for key in sorted((NEEDS_TRUST | widens) & layer.keys())}


def needing_trust(root: Path) -> dict[str, Any]:
    """What the repository's settings ask for that applies only once it is trusted."""
    return _guarded(_read(root / REPOSITORY_FILE), _read(user_file()))


def _trust_file(root: Path) -> Path:
    return home() / "trust" / f"{hashlib.sha256(os.fsencode(root.resolve())).hexdigest()}.json"


def _trust_text(root: Path, values: Mapping[str, Any]) -> str:
    return json.dumps({"format": 1, "root": str(root.resolve()), "values": values}, sort_keys=True)


def is_trusted(root: Path) -> bool:
    """Trust is for the values that the user saw, so it lapses when they change."""
    path = _trust_file(root)
    return path.is_file() and path.read_text("utf-8") == _trust_text(root, needing_trust(root))


def trust(root: Path, values: Mapping[str, Any]) -> None:
    write_text(_trust_file(root), _trust_text(root, values), private=True)


def distrust(root: Path) -> None:
    _trust_file(root).unlink(missing_ok=True)
