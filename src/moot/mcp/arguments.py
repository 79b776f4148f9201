"""What each tool takes. Every word here sits in the host's context, so there are few.

No tool takes a server's address or a key's name: only the user's settings say where code is sent.
"""

from typing import Any, Literal

from pydantic import ConfigDict, Field

from moot.brief import Frozen
from moot.protocols.registry import NAMES

LONGEST_WAIT = 40
"""Seconds. Hosts end a call after 60, and a busy machine needs the margin."""

MOST_CHARACTERS = 2_000_000
"""Of one call's arguments."""

TERMS = {
    "pick": "quick, max_options",
    "debate": "both_ways, plan",
    "council": "kind, roles[], stakes, negotiable[], ruled_out[], advisors",
    "consult": "debate, domain",
    "arbitrate": "experts[], withhold[], closed, proof, stop_when",
}


class Arguments(Frozen):
    # A run's ID can be all digits, which some hosts send as a number.
    model_config = ConfigDict(coerce_numbers_to_str=True)


class Paths(Arguments):
    paths: tuple[str, ...] = Field(min_length=1)
    repo: str = Field("", description="The project's absolute path")


class Start(Arguments):
    protocol: str = Field("pick", json_schema_extra={"enum": list(NAMES)})
    question: str
    options: tuple[str, ...] = Field((), description='Each "Name: neutral description"')
    feature: str = Field("", description="The whole feature and what is planned next, or @FILE")
    constraints: tuple[str, ...] = Field((), description="The user's. Add none")
    leaning: str = Field("", description="The favoured option. Say so nowhere else")
    repo: str = Field("", description="The project's absolute path. Give it if there is one")
    files: tuple[str, ...] = Field((), description="Files in it that matter")
    exhibits: tuple[str, ...] = Field((), description="Files from outside it")
    exclude: tuple[str, ...] = Field((), description="Globs to hide")
    at: str = Field("", description="A commit")
    branches: tuple[str, ...] = Field((), description="Refs, worktrees or globs, as options")
    worktrees: bool = Field(False, description="Every other worktree, as an option")
    patches: tuple[str, ...] = Field((), description="Diff files, as options")
    base: str = ""
    checks: tuple[str, ...] = Field((), description="The user's test commands")
    carry: tuple[str, ...] = Field((), description="Only if the user asks: secret files for checks")
    jobs: int | None = None
    terms: dict[str, Any] = Field(
        {}, description=". ".join(f"{name}: {terms}" for name, terms in TERMS.items())
    )
    rubric: dict[str, Any] = Field({}, description="name: {weight, description}")
    model: str = Field(
        "", description="Only if the user names one. Default: their settings, else your subagents"
    )
    budget: float | None = Field(None, description="USD")
    force: bool = Field(False, description="Only if the user insists after a refusal")
    dry_run: bool = Field(False, description="Show the brief and cost only")


class Compare(Arguments):
    checks: tuple[str, ...] = Field((), description="The user's test commands")
    worktrees: bool = Field(False, description="Every other worktree")
    branches: tuple[str, ...] = Field((), description="Refs, folders or globs")
    patches: tuple[str, ...] = ()
    base: str = ""
    carry: tuple[str, ...] = ()
    jobs: int | None = None
    repo: str = Field("", description="The project's absolute path")


class Reopen(Arguments):
    run: str = Field(description="A run, or a record's path")
    facts: tuple[str, ...] = ()
    constraints: tuple[str, ...] = ()
    options: tuple[str, ...] = ()
    drop: tuple[str, ...] = ()
    exhibits: tuple[str, ...] = ()
    repo: str = ""


class OfRun(Arguments):
    run: str


class Wait(OfRun):
    seconds: float = Field(LONGEST_WAIT, ge=0, description=f"At most {LONGEST_WAIT}")


class Resume(Wait):
    budget: float | None = Field(None, description="USD. Only if the user raises it")


class Show(Arguments):
    run: str = Field("", description="Omit to list recent runs")
    form: Literal["full", "json"] = "full"
    part: int = 1


class Seat(OfRun):
    seat: str
    part: int = 1
    action: Literal["task", "read", "grep", "list", "run"] = "task"
    path: str = ""
    start: int | None = None
    end: int | None = None
    pattern: str = ""
    command: str = ""
    on: tuple[str, ...] = ()


class Answer(OfRun):
    seat: str
    reply: str | dict[str, Any] = Field("", description="One JSON object, as text")
    fail: str = Field("", description="For the host: why the seat's agent could not answer")


def schema_of(kind: type[Arguments]) -> dict[str, Any]:
    """With no titles, empty defaults or unions, which cost tokens and trip some hosts."""

    def lean(field: dict[str, Any]) -> dict[str, Any]:
        merged = field | field.get("anyOf", [{}])[0]
        dropped = ("title", "anyOf", "additionalProperties", "minimum")
        return {key: value for key, value in merged.items() if value and key not in dropped}

    whole = kind.model_json_schema()
    fields = {name: lean(field) for name, field in whole["properties"].items()}
    return {"type": "object", "properties": fields, "required": whole.get("required", [])}
