"""Follow-ups: a run's or a record's question again, with the old outcome sealed."""

import asyncio
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, Unpack, cast

from moot.brief import Brief, Notice, Option
from moot.decisions.accept import is_record
from moot.decisions.parents import Parent, of_record, of_run
from moot.decisions.recording import REVIEW_ITEM
from moot.errors import InputError
from moot.intake.user_input import UserInput
from moot.records.folder import on_disk, project_root, resolve
from moot.redact.leanings.names import Names
from moot.redact.secrets import mask
from moot.redact.types import EXHIBIT
from moot.result import AnyResult
from moot.run.prepare import Setup, given_backends, prepare
from moot.run.progress import Progress
from moot.run.rivals import listed
from moot.run.runner import launch
from moot.run.store import Run, find
from moot.settings import load_settings, validated
from moot.text import did_you_mean, fold, listing, one_line

_CODE = ("branches", "patches")


async def reopen(
    record: str | Path,
    *,
    options: Sequence[str | Option] = (),
    drop: Sequence[str] = (),
    facts: Sequence[str] = (),
    constraints: Sequence[str] = (),
    exhibits: Sequence[str | Path] = (),
    exclude: Sequence[str] = (),
    dry_run: bool = False,
    progress: Progress | None = None,
    **setup: Unpack[Setup],
) -> AnyResult:
    """Argue a record's or a run's question again, on today's code and with what is added.

    The result's `reopened` compares the two.
    """
    for unknown in setup.keys() - Setup.__annotations__.keys():
        raise TypeError(f"unexpected keyword argument {unknown!r}")
    asked = {"options": options, "constraints": constraints, "feature": "\n\n".join(listed(facts))}
    added = validated(UserInput, asked | {"exhibits": exhibits, "exclude": exclude}, "The request")
    run = await asyncio.to_thread(followed_up, str(record), added, listed(drop), setup)
    return await launch(run, given_backends(setup), dry_run=dry_run, progress=progress)


def followed_up(wanted: str, added: UserInput, drop: Sequence[str], given: Setup) -> Run:
    """`added.feature` holds the new facts."""
    parent = _parent(wanted, given, drop)
    brief, inherited, dropped = _without(parent, drop)
    if taken := [one for one in added.options if isinstance(one, str) and one in parent.patches]:
        inherited["patches"] = [*inherited["patches"], *(str(parent.patches[n]()) for n in taken)]
        added = added.model_copy(update={"options": [o for o in added.options if o not in taken]})
    new: dict[str, Any] = {key: value for key, value in given.items() if value not in (None, [])}
    merged = ({} if "model" in new else dict(parent.models)) | inherited | new | {"force": True}
    for key in (*_CODE, "checks", "carry"):
        merged[key] = list(dict.fromkeys([*inherited.get(key, ()), *listed(new.get(key))]))
    setup, code = cast(Setup, merged), [one for key in _CODE for one in listed(merged[key])]
    request = UserInput(exhibits=added.exhibits, exclude=(*parent.exclude, *added.exclude))
    if added.options or added.feature or added.constraints or dropped or code or "worktrees" in new:
        request = _amended(request, brief, added, parent.proposed)
    else:
        # The brief has been through the clerk once, and must not change.
        setup["clerk"] = False
    if parent.leaning in (*brief.names, *code):
        request = request.model_copy(update={"leaning": parent.leaning})
    run = prepare(
        parent.protocol,
        request,
        setup,
        frozen=brief,
        kept_exhibits=parent.exhibits,
        hidden=parent.hidden,
    )
    notices = (*run.header.notices, *parent.notices, *_missing(parent, run))
    run.header = run.header.model_copy(update={"notices": notices})
    said = (*_changes(added, given), *(f"Dropped: {name}" for name in dropped))
    earlier = parent.earlier.model_copy(update={"added": tuple(map(mask, said))})
    run.sealed = run.sealed.model_copy(update={"earlier": earlier})
    if parent.review_item:
        run.journal.put(REVIEW_ITEM, parent.review_item)
    return run


def _parent(wanted: str, given: Setup, drop: Sequence[str]) -> Parent:
    """A short number is a record's, though it could also start a run's ID."""
    repo = given.get("repo")
    if wanted == "last" or wanted.endswith(".json"):
        return of_run(find(wanted, repo), repo)
    found = None
    if not is_record(wanted) and re.fullmatch(r"(?!\d{1,5}$)[0-9a-fA-F]{3,}", wanted):
        with suppress(InputError):
            found = find(wanted, repo)
    if found:
        return of_run(found, repo)
    root = project_root(repo)
    path = resolve(root, wanted, on_disk(root, load_settings(root).records))
    return of_record(root, path, drop, has_check=bool(given.get("checks")))


def _without(parent: Parent, drop: Sequence[str]) -> tuple[Brief[Any], dict[str, Any], list[str]]:
    setup: dict[str, Any] = dict(parent.setup)
    names = [*parent.brief.names, *(one for key in _CODE for one in setup.get(key, ()))]
    dropped = []
    for typed in drop:
        if not (name := Names(sorted(names)).exactly(typed) if len(typed) > 1 else None):
            hint = did_you_mean(typed, names) or f" They are {listing(sorted(names))}."
            raise InputError(f"--drop {typed} is none of the options.{hint}")
        dropped.append(name)
    code = {key: [one for one in setup[key] if one not in dropped] for key in _CODE if key in setup}
    return parent.brief.without(dropped), setup | code, dropped


def _amended(
    request: UserInput, brief: Brief[Any], added: UserInput, proposed: Sequence[Option]
) -> UserInput:
    """What is new may lean, so the whole goes through intake again."""
    known = {fold(option.name): option for option in proposed}
    new = (known.get(fold(one), one) if isinstance(one, str) else one for one in added.options)
    options, terms = (*brief.options, *new), brief.terms.model_dump(mode="json")
    if "max_options" in terms:
        terms["max_options"] = 6
    update = {
        "question": brief.question,
        "feature": "\n\n".join(filter(None, (brief.feature, added.feature))),
        "constraints": (*brief.constraints, *added.constraints),
        "options": options,
        "terms": terms,
    }
    return request.model_copy(update=update)


def _changes(added: UserInput, given: Setup) -> Iterator[str]:
    yield from (f"New fact: {one_line(fact)}" for fact in added.feature.split("\n\n") if fact)
    yield from (f"New constraint: {text}" for text in added.constraints)
    yield from (f"New option: {getattr(option, 'name', option)}" for option in added.options)
    for key, label in (("branches", "option"), ("patches", "option"), ("checks", "check")):
        yield from (f"New {label}: {one}" for one in listed(dict(given).get(key)))
    yield from (f"New exhibit: {path.name}" for path in added.exhibits)
    yield from ["Seats could run experiments."] if given.get("experiments") else ()


def _missing(parent: Parent, run: Run) -> Iterator[Notice]:
    supplied = {exhibit.path for exhibit in run.header.exhibits}
    if lost := [name.removeprefix(EXHIBIT) for name in parent.lost if name not in supplied]:
        message = f"The first run also had {listing(lost)}, and no bundle here holds that."
        yield Notice(code="exhibit-missing", message=f"{message} Add it with --exhibit.")
