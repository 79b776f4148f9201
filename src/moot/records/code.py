"""Today's code, as a premise sees it: without the records and all else that moot wrote."""

from collections.abc import Collection, Sequence
from contextlib import closing
from functools import cached_property
from pathlib import Path
from tempfile import TemporaryDirectory

from moot.compare.types import BASE
from moot.errors import InputError
from moot.evidence.measurement import Reruns, Script
from moot.patterns import lazy
from moot.records.checkout import Checkout
from moot.records.folder import debate_folders
from moot.records.names import BUNDLE_SUFFIX, is_document
from moot.records.prefilter import Prefilter, words_needed, words_of
from moot.redact.search import search, under
from moot.redact.secrets import mask
from moot.redact.snapshot import Snapshot
from moot.redact.types import Matches
from moot.redact.views import as_seen
from moot.repo import git
from moot.repo.file_types import is_secret_file
from moot.repo.globs import matcher
from moot.repo.paths import normal_path
from moot.sandbox.types import CHECK_LIMITS, Mode
from moot.text import decode

_DEBATES = lazy(r"plans/(?:.*/)?(?:decisions/.*|proposed-backlog\.md)")


class Code:
    """Reads nothing until it is asked. `records` are paths, and `exclude` are globs.

    Nothing may be run unless a `sandbox` is named.
    """

    def __init__(
        self,
        checkout: Checkout,
        records: Collection[str],
        exclude: Sequence[str] = (),
        sandbox: Mode | None = None,
    ) -> None:
        self.sandbox, self.untracked = sandbox, checkout.untracked
        self._checkout, self._exclude = checkout, exclude
        self._records = frozenset(filter(is_document, records))
        self._scopes: dict[str, frozenset[str]] = {}
        self._read: dict[str, str] = {}

    @cached_property
    def _snapshot(self) -> Snapshot:
        return Snapshot.take(self._checkout.root, at=self._checkout.commit, exclude=self._exclude)

    @cached_property
    def _debates(self) -> tuple[str, ...]:
        return debate_folders(self._checkout.paths or self._snapshot.paths())

    def is_moots(self, path: str) -> bool:
        return (
            path in self._records
            or path.endswith(BUNDLE_SUFFIX)
            or path.startswith(self._debates)
            or bool(_DEBATES.fullmatch(path))
        )

    def has(self, path: str) -> bool:
        return self._checkout.has(path)

    def text(self, path: str) -> str:
        """With secrets still in it: show only what `shown` returns."""
        if path not in self._read:
            if is_secret_file(path) or (self._exclude and matcher(self._exclude)(path)):
                raise InputError(f"{path} is excluded, or holds secrets.")
            self._read[path] = as_seen(self._checkout.text(path), path)
        return self._read[path]

    def shown(self, path: str) -> str:
        return mask(self.text(path), path)

    @cached_property
    def texts(self) -> dict[str, str]:
        checkout, snapshot = self._checkout, self._snapshot
        paths = [p for p in snapshot.paths() if not checkout.closed or p in checkout.paths]
        texts = dict(snapshot.unmasked([path for path in paths if not self.is_moots(path)]))
        sparse = {} if checkout.commit else checkout.stored
        sparse = {p: n for p, n in sparse.items() if not (self.is_moots(p) or snapshot.hides(p))}
        blobs = git.blobs(checkout.root, list(sparse.values()))
        for path, name in sparse.items():
            if name not in blobs:
                raise InputError(f"This partial clone does not hold {path}. Check out every file.")
            texts[path] = as_seen(decode(blobs[name]) or "", path)
        self._read = texts | self._read
        return texts

    @cached_property
    def _prefilter(self) -> Prefilter:
        return Prefilter(self.texts)

    def trial(self, script: Script, runs: int) -> Reruns:
        from moot.evidence.workbench import Workbench

        assert self.sandbox
        with TemporaryDirectory(prefix="moot-check-") as folder:
            bench = Workbench(self._snapshot, (), Path(folder, "scratch"), self.sandbox)
            return bench.trial(script, runs, timed=True, limits=CHECK_LIMITS, bare=False)

    def check(self, command: str) -> Reruns:
        """A person's own command, in a true copy: masked files could fail it."""
        from moot.redact.redactor import Redactor
        from moot.repo.candidates import Wanted, read_candidates
        from moot.sandbox.true_copies import TrueCopies

        assert self.sandbox
        root = self._checkout.root
        store, trees, *_ = read_candidates(root, Wanted(base=self._checkout.commit))
        with (
            TemporaryDirectory(prefix="moot-check-") as folder,
            closing(TrueCopies(store, trees, Path(folder), self.sandbox, self._exclude)) as copies,
            copies.of(trees.base) as copy,
        ):
            output = copy.run(command)
        text = Redactor(root, trees, store, self._exclude, is_blind=False).output(output.text)
        return Reruns(outputs={BASE: (output.model_copy(update={"text": text}),)})

    def may_hold(self, quote: str) -> list[str]:
        return self._prefilter.holding(words_of(quote))

    def search(self, pattern: str, within: str, without: Sequence[str]) -> Matches:
        """As a snapshot's search, but for the speed."""
        glob = normal_path(within)
        if glob not in self._scopes:
            paths = list(self.texts)
            try:
                self._scopes[glob] = frozenset(under(paths, glob) if glob else paths)
            except ValueError as error:
                return Matches(error=f"the search is not valid: {error}")
        scope = self._scopes[glob]
        likely = {
            path for words in words_needed(pattern) for path in self._prefilter.holding(words)
        }
        found = search(
            sorted(likely & scope),
            lambda paths: ((path, self.texts[path]) for path in paths),
            pattern,
            without=without,
            masked=lambda path, text: mask(text, path),
        )
        return found.model_copy(update={"files": len(scope)})
