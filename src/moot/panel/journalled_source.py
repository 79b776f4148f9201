"""The repository as a run has seen it."""

import json
from collections.abc import Sequence

from moot.errors import MootError
from moot.panel.journal import Journal
from moot.redact.types import Matches, Source

FILE = "file/"


class JournalledSource:
    """Journals each file and search that a run uses, so that its checks can be made again.

    With no `source`, only what was kept can be read.
    """

    def __init__(self, journal: Journal, source: Source | None) -> None:
        self._journal = journal
        self._source = source

    def _live(self, wanted: str) -> Source:
        if self._source is None:
            raise MootError(f"The journal lacks {wanted}.", code="incomplete")
        return self._source

    def paths(self) -> Sequence[str]:
        return self._live("the list of files").paths()

    def text(self, path: str) -> str | None:
        return self._journal.once(FILE + path, lambda: self._live(f"the text of {path}").text(path))

    def search(self, pattern: str, within: str = "", without: Sequence[str] = ()) -> Matches:
        return self._journal.model(
            f"search/{json.dumps([pattern, within, list(without)])}",
            Matches,
            lambda: self._live(f"the search for {pattern}").search(pattern, within, without),
        )
