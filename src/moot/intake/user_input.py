"""What the user gave, and what intake made of it."""

from pathlib import Path
from typing import Any, Literal

from moot.brief import Frozen, Language, Notice, Option


class UserInput(Frozen):
    """What the user gave, leaning included. It never passes intake.

    `question` is one line or a whole pasted text. `terms` are the protocol's own settings.
    """

    question: str = ""
    options: tuple[str | Option, ...] = ()
    feature: str = ""
    constraints: tuple[str, ...] = ()
    leaning: str | None = None
    brief: Path | None = None
    files: tuple[str, ...] = ()
    exhibits: tuple[Path, ...] = ()
    exclude: tuple[str, ...] = ()
    terms: dict[str, Any] = {}
    rubric: dict[str, Any] = {}


class Understood(UserInput):
    """A request after sealing, with its options in the order typed.

    `typed`, `leaning`, `removed`, `notices` and `brief` are for the user, never for a seat.
    `lacks` is what only a clerk could find in the prose, and `argues` is true of a document that
    makes the case for a choice.
    """

    options: tuple[Option, ...] = ()
    typed: tuple[Option, ...] = ()
    language: Language = "en"
    removed: tuple[str, ...] = ()
    notices: tuple[Notice, ...] = ()
    lacks: tuple[Literal["options", "question"], ...] = ()
    argues: bool = False


class Draft(UserInput):
    """A request with its brief file, read but not yet sealed.

    `outcome` is what a finished record chose, and `written` all that the user wrote. `title` is
    the heading of a document that asks no question.
    """

    tables: dict[str, dict[str, Any]] = {}
    outcome: str = ""
    removed: tuple[str, ...] = ()
    written: tuple[str, ...] = ()
    title: str = ""
    argues: bool = False
