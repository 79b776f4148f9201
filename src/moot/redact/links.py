"""Lines of prose that point at a hidden file, and could give away what it says."""

import posixpath
import re
from collections.abc import Sequence
from urllib.parse import quote

from moot.repo.file_types import PROSE


def without_links(text: str, path: str, hidden: Sequence[str]) -> str:
    """The text of `path`, with each line that links to or indexes a hidden file left empty."""
    if not path.lower().endswith(PROSE):
        return text
    for target in hidden:
        stem = posixpath.splitext(posixpath.basename(target))[0]
        if stem in text or quote(stem) in text:
            link = _link_to(target, posixpath.dirname(path))
            text = "\n".join("" if link.search(line) else line for line in text.split("\n"))
    return text


def _link_to(target: str, folder: str) -> re.Pattern[str]:
    relative = posixpath.relpath(f"/{target}", f"/{folder}")
    spellings = {spell(path) for path in (target, relative) for spell in (str, quote)}
    whole = "|".join(map(re.escape, spellings))
    bare = "|".join(re.escape(posixpath.splitext(path)[0]) for path in spellings)
    stem = re.escape(posixpath.splitext(posixpath.basename(target))[0])
    forms = (
        rf"(?<![\w./-])(?:\.?/)?(?:{whole})(?![\w-]|\.\w)",
        rf"/(?:blob|tree)/\S{{1,100}}/{re.escape(quote(target))}",
        # Site generators, :doc: roles and toctrees leave the suffix out.
        rf"(?:\]\(|<|:doc:`)(?:\.?/)?(?:{bare})(?:\.html|/)?[)>`#]",
        rf"^\s+(?:\.?/)?(?:{bare})\s*$",
        rf"\[\[{stem}[\]|#]",
    )
    return re.compile("|".join(forms))
