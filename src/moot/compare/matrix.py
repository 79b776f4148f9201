"""One check's rows. Each change is split into its code and its tests, and those are crossed."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from concurrent.futures import Future
from functools import cache, cached_property

from moot.compare.commands import Commands, Ran
from moot.compare.installed import Installed
from moot.compare.parts import TestParts, examples
from moot.compare.results import BUILD, COMMAND, Cell, Results, error_over
from moot.compare.types import BASE, NOT_CROSSED, Row, Status
from moot.repo.store import Store
from moot.repo.types import Candidates, File, Tree
from moot.text import decode

REPEATS = (1, 2)
Tests = dict[str, str]
"""Each test's ID, and its file."""
_WHOLE = {COMMAND: "", BUILD: ""}


class Sheet:
    """`crossed(code, tests)` is the tree with one's code and another's version of the tests."""

    def __init__(
        self,
        number: int,
        command: str,
        candidates: Candidates,
        store: Store,
        commands: Commands,
        installed: Installed,
    ) -> None:
        self._number, self.command = number, command
        self._store, self._commands, self._installed = store, commands, installed
        self._changes = {option.name: option.changes for option in candidates.options}
        self._trees = {o.name: o.tree for o in candidates.options} | {BASE: candidates.base}
        self._files = dict(_WHOLE)
        self._titles = {COMMAND: command, BUILD: f"{command} (before its tests)"}
        self._repeated: set[tuple[str, str, str]] = set()
        self._crossed, self._swapped = cache(self._cross), cache(self._swap)
        self._text = cache(self._read)
        # The base goes first, since what else must run depends on it.
        self._own = {name: self._start(name, name) for name in reversed(self._trees)}

    @cached_property
    def own(self) -> dict[str, Results]:
        """The command on each tree, as by hand."""
        return {name: self._results(name, self._own[name]) for name in self._trees}

    def edited(self, name: str) -> list[str]:
        """The files whose tests this candidate changed, less those that it added."""
        return sorted(path for path, file in self._swapped(name).items() if file.data is not None)

    def rows(self) -> list[Row]:
        own, names = self.own, list(self._changes)
        old = {name: self._start_bases(name) for name in names}
        taken = {name: self._bases(name, *old[name]) for name in names}
        of_base = self._tests_of_base(taken.values())
        new = {name: self._tests_of(name, of_base, taken[name]) for name in names}
        crossed = {
            by: {name: self._start(name, by, tests) for name in self._takers(by, tests)}
            for by, tests in new.items()
        }
        moved = {name: self._moved(name, of_base) for name in names}

        rows = {}
        for test, file in of_base.items():
            cells = {BASE: own[BASE].of(test, file)}
            for name in names:
                cells[name] = self._old(name, test, taken[name], cells[BASE], test in moved[name])
            is_only = test == COMMAND and not self._runners
            if is_only or test not in _WHOLE or any(c.status == "failed" for c in cells.values()):
                rows[test] = self._row(test, BASE, cells)
        made = list(rows.values())
        for by, started in crossed.items():
            runs = {name: self._results(name, run) for name, run in started.items()}
            made += self._rows_of(by, new[by], runs, rows, {b: a for a, b in moved[by].items()})
        return made

    def repeat(self, deciding: Iterable[tuple[Row, str]]) -> bool:
        """Run twice more what has run once, and mark what varies. False if there was nothing."""
        due: dict[tuple[str, str], dict[str, Row]] = {}
        untitled = {title: test for test, title in self._titles.items()}
        for row, name in deciding:
            test = untitled.get(row.id, row.id)
            if row.check == self._number and (test, row.by, name) not in self._repeated:
                self._repeated.add((test, row.by, name))
                if row.results[name] in ("passed", "failed"):
                    due.setdefault((name, row.by), {})[test] = row
        only = {pair: {test: self._files[test] for test in rows} for pair, rows in due.items()}
        again = {pair: [self._start(*pair, only[pair], n) for n in REPEATS] for pair in due}
        for (name, by), rows in due.items():
            for test, row in rows.items():
                seen = self._statuses(name, test, again[name, by])
                if len(seen) == 1 and seen != {row.results[name]}:
                    # It may need the tests that run before it.
                    whole = [self._start(name, by, None, n) for n in REPEATS]
                    seen = self._statuses(name, test, whole)
                if seen != {row.results[name]}:
                    row.results[name] = "unknown" if "unknown" in seen else "flaky"
                    row.messages.setdefault(name, "It gave another result when it ran again.")
        return bool(due)

    def _statuses(self, name: str, test: str, runs: Sequence[Future[Ran]]) -> set[Status | None]:
        return {self._results(name, run).of(test, self._files[test]).status for run in runs}

    def _start(
        self, code: str, tests: str, only: Tests | None = None, repeat: int = 0
    ) -> Future[Ran]:
        tree = self._trees[code] if code == tests else self._crossed(code, tests)
        only = None if only and _WHOLE.keys() & only.keys() else only
        return self._commands.start(code, tree, self.command, only, repeat)

    def _results(self, name: str, run: Future[Ran]) -> Results:
        ran = run.result()
        return Results(ran, *self._installed.doubts(self._trees[name], ran), self._runners)

    @cached_property
    def _runners(self) -> int:
        return max(run.result().report.starts for run in self._own.values())

    @cached_property
    def _parts(self) -> TestParts:
        reports = [results.ran.report for results in self.own.values()]
        files = {test.file for report in reports for test in report.tests.values()} - {""}
        known = set(self._store.paths(self._trees[BASE].id))

        def read(path: str) -> str | None:
            return self._text(BASE, path) if path in known else None

        return TestParts(self.command, read, files, bool(self._runners))

    def _read(self, name: str, path: str) -> str | None:
        data = self._store.files(self._trees[name].id, [path])[path].data
        return None if data is None else decode(data)

    def _swap(self, name: str) -> dict[str, File]:
        """Each file whose tests this candidate changed, as it is with the base's put back."""
        paths = [path for change in self._changes.get(name, ()) for path in change.paths]
        return self._with_tests(self._trees[name].id, self._trees[BASE].id, paths)

    def _with_tests(self, tree: str, other: str, paths: Sequence[str]) -> dict[str, File]:
        mine, theirs = self._store.files(tree, paths), self._store.files(other, paths)
        changed = {}
        for path in paths:
            old, new = mine[path], theirs[path]
            if (data := self._parts.swapped(path, old.data, new.data)) != old.data:
                changed[path] = new if data == new.data else old._replace(data=data)
        return changed

    def _cross(self, code: str, tests: str) -> Tree:
        if tests == BASE:
            tree, files = self._trees[code], self._swapped(code)
        else:
            tree, paths = self._crossed(code, BASE), list(self._swapped(tests))
            files = self._with_tests(tree.id, self._trees[tests].id, paths)
        made = self._store.with_files(tree.id, files.values()) if files else tree.id
        return tree.model_copy(update={"id": made})

    def _start_bases(self, name: str) -> tuple[Future[Ran] | None, Tests | None]:
        """The base's set, and the tests that it was narrowed to.

        Nobody can win on a base that passes everything. A candidate that then changed only files
        of tests has taken the base's other files in its own run.
        """
        base, paths = self.own[BASE], self._swapped(name).keys()
        plain = all(path in self._parts.files and self._parts.is_whole(path) for path in paths)
        if not (paths and plain and base.ran.output.passed and not base.has_failures):
            return self._start(name, BASE), None
        own = self.own[name]
        only = {
            test: file
            for test, file in base.files.items()
            if file in paths or own.of(test, file).status != base.of(test, file).status
        }
        return self._start(name, BASE, only) if only else None, only

    def _bases(self, name: str, run: Future[Ran] | None, only: Tests | None) -> "_Taken":
        return _Taken(self._results(name, run) if run else self.own[name], only, self.own[name])

    def _tests_of_base(self, taken: Iterable["_Taken"]) -> Tests:
        """Those that the base cannot load are known from the candidates that can."""
        base = self.own[BASE]
        tests = dict(base.files)
        for results in (one.results for one in taken if one.only is None):
            tests |= {t: f for t, f in results.files.items() if base.of(t, f).status is not None}
        tests = _with_errors(tests, base) | _WHOLE
        self._files |= tests
        return tests

    def _tests_of(self, name: str, of_base: Tests, taken: "_Taken") -> Tests:
        """The tests of which this candidate may have a version of its own."""
        own, paths = self.own[name], self._swapped(name)
        tests = {
            test: file
            for test, file in own.files.items()
            if test not in of_base
            or (file in paths and self._parts.is_whole(file))
            or own.of(test, file).status != taken.of(test, file).status
            or self._edited_example(name, file)
        }
        for test in _WHOLE:
            if {own.of(test, "").status, taken.of(test, "").status} == {"passed", "failed"}:
                tests[test] = ""
        tests |= {scope: scope for scope in own.ran.report.errors if scope in paths}
        self._files |= tests
        return tests

    def _takers(self, by: str, tests: Tests) -> list[str]:
        others = [name for name in self._trees if name != by]
        return [] if not tests else others if tests.keys() - _WHOLE.keys() else [BASE]

    def _edited_example(self, name: str, file: str) -> bool:
        if file not in self._changed_code[name]:
            return False
        return not examples(self._text(BASE, file)) <= examples(self._text(name, file))

    @cached_property
    def _changed_code(self) -> dict[str, set[str]]:
        return {
            name: {change.path for change in changes if not self._parts.is_whole(change.path)}
            for name, changes in self._changes.items()
        }

    def _moved(self, name: str, of_base: Tests) -> dict[str, str]:
        """The new ID of each test that this candidate keeps under its name in another place."""
        own = self.own[name].files
        new = {_leaf(test): test for test in own if test not in of_base}
        lost = (test for test in of_base if test not in own) if new else ()
        return {test: new[_leaf(test)] for test in lost if _leaf(test) in new}

    def _old(self, name: str, test: str, taken: "_Taken", base: Cell, moved: bool) -> Cell:
        """What became of the base's version of a test on a candidate."""
        file = self._files[test]
        cell = taken.of(test, file)
        if cell.status == "passed" and self._edited_example(name, file):
            return Cell("dropped", "It changed the examples in this file.")
        if cell.status in ("passed", "unknown"):
            return cell
        if cell.status != "failed":
            is_run = base.status in ("passed", "failed") and not _is_error(test, file)
            why = "Its run skips it." if cell.status else "Its run lacks it."
            return Cell("dropped", why) if is_run else Cell("skipped")
        own = self.own[name].of(test, file)
        if own.status in ("failed", "unknown"):
            return own
        if cell.missing and not base.missing:
            return cell._replace(status="inapplicable")
        return cell if own.status == "passed" or moved else cell._replace(status="dropped")

    def _rows_of(
        self,
        by: str,
        tests: Tests,
        runs: Mapping[str, Results],
        of_base: Mapping[str, Row],
        moved_from: Mapping[str, str],
    ) -> Iterator[Row]:
        """A version of a test is a row if the test is new, or if it tells trees apart anew."""
        unloaded = {file for test, file in tests.items() if _is_error(test, file)}
        for results in runs.values() if unloaded else ():
            tests |= {t: f for t, f in results.files.items() if f in unloaded and t not in of_base}
        self._files |= tests
        for test, file in tests.items():
            cells = dict.fromkeys(self._trees, Cell("unknown", NOT_CROSSED))
            cells |= {name: _anothers(results.of(test, file)) for name, results in runs.items()}
            cells[by] = self.own[by].of(test, file)
            old = of_base[test].results if test in of_base else {}
            if any(
                cell.status != old.get(name) and cell.status in ("passed", "failed")
                for name, cell in cells.items()
            ):
                yield self._row(test, by, cells, moved_from.get(test, ""))

    def _row(self, test: str, by: str, cells: Mapping[str, Cell], moved_from: str = "") -> Row:
        check = f"check {self._number + 1}" if self._number else "the check"
        return Row.model_construct(
            id=self._titles.get(test, test),
            by=by,
            results={name: cells[name].status or "skipped" for name in self._trees},
            messages={
                name: cell.message
                for name, cell in cells.items()
                if cell.message and cell.status not in ("passed", "skipped")
            },
            check=self._number,
            moved_from=moved_from,
            alias={COMMAND: check, BUILD: f"{check} (before its tests)"}.get(test, ""),
        )


class _Taken:
    """A candidate's results in the base's version. Outside `only`, its `own` run gave them."""

    def __init__(self, results: Results, only: Tests | None, own: Results) -> None:
        self.results, self.only, self._own = results, only, own

    def of(self, test: str, file: str) -> Cell:
        return (self.results if self.only is None or test in self.only else self._own).of(
            test, file
        )


def _with_errors(tests: Tests, results: Results) -> Tests:
    """What did not load is a test itself, until some tree shows which tests it holds."""
    errors = results.ran.report.errors
    covered = {id(error_over(file, errors)) for file in set(tests.values())}
    return tests | {scope: scope for scope in errors if scope and id(errors[scope]) not in covered}


def _is_error(test: str, file: str) -> bool:
    return test == file != COMMAND


def _anothers(cell: Cell) -> Cell:
    return cell._replace(status="inapplicable") if cell.missing or not cell.status else cell


def _leaf(test: str) -> str:
    name, bracket, case = test.partition("[")
    return re.split(r"::| > |[.#/]", name)[-1] + bracket + case
