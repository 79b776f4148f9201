"""The packaged skills, as they are written into a host's folder."""

import hashlib
from pathlib import Path

from moot import own_command
from moot.patterns import lazy

FOLDER = Path(__file__).parent / "skills"
PORTABLE = "The command is `moot`."
_STAMP = lazy(r"\n<!-- From moot install \((\w+)\)\. An edited copy is left alone\. -->\n\Z")


def packaged() -> dict[str, str]:
    """Each skill's text, by name."""
    return {p.parent.name: p.read_text("utf-8") for p in sorted(FOLDER.glob("*/SKILL.md"))}


def installable(text: str) -> str:
    """With this installation's absolute path, and a digest that shows a later edit."""
    here = (
        f"Wherever this page has the command `moot`, use `{own_command.absolute()}`.\n"
        "The lines that moot prints already call it rightly: use them as they stand."
    )
    text = text.replace(PORTABLE, here)
    return f"{text}\n<!-- From moot install ({_digest(text)}). An edited copy is left alone. -->\n"


def is_untouched(text: str) -> bool:
    """Whether some version of moot wrote this, and nobody has changed it."""
    stamp = _STAMP.search(text)
    return bool(stamp and stamp[1] == _digest(text[: stamp.start()]))


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:12]
