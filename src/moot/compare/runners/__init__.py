"""A result for each test, from a command that is not changed.

Every runner is instrumented at once, so nothing is guessed from the command's text.
"""

import json
import shutil
from collections.abc import Mapping
from pathlib import Path
from typing import Protocol

from moot.compare.runners import cargo, ctest, events, go, java, junit, shims
from moot.compare.runners.likely import likely_command
from moot.compare.runners.results import Results, Written, plain
from moot.compare.runners.types import Report

__all__ = ["instrument", "likely_command", "read"]


class Reader(Protocol):
    """A module that adds to the results what one kind of runner left behind."""

    def read(self, results: Results) -> None: ...


# JUnit XML is last, since it may repeat what another has read.
_READERS: tuple[Reader, ...] = (events, go, cargo, java, ctest, junit)
_SELECTIONS = {"go": go.selection, "cargo": cargo.selection, "maven": java.selection}


def instrument(
    variables: Mapping[str, str],
    side: Path,
    side_inside: str | Path,
    root_inside: str | Path,
    only: Mapping[str, str] | None = None,
) -> dict[str, str]:
    """Puts the reporters in the empty folder `side`, and returns the environment that uses them.

    `only` maps IDs to files. At least those tests run, if the tree has them.
    """
    shutil.copytree(Path(__file__).parent / "injected", side, dirs_exist_ok=True)
    (side / "reports").mkdir()
    narrowed = only if only and all(only.values()) else None
    (side / "run.json").write_text(json.dumps({"root": str(root_inside), "only": narrowed}))
    for name, selection in _SELECTIONS.items():
        text = selection(narrowed, str(root_inside)) if narrowed else ""
        (side / f"only-{name}").write_text(text, "utf-8")
    changed = {**variables, **shims.install(variables, side, side_inside), "MOOT_TEST_RUNNER": ""}
    for name, (value, separator) in events.variables(str(side_inside)).items():
        changed[name] = separator.join(filter(None, [value, changed.get(name)]))
    return changed


def read(side: Path, root_inside: str | Path, output: str, written: Written) -> Report:
    """`written` gives the files with a suffix that the command made or changed."""
    results = Results(side, str(root_inside), plain(output), written)
    for reader in _READERS:
        reader.read(results)
    runners = tuple(dict.fromkeys(results.runners))
    # One run can leave any number of XML files.
    starts = len(runners) + sum(
        results.runners.count(r) - 1 for r in runners if r not in junit.NAMES
    )
    return Report(runners, results.tests, results.errors, results.complete, starts)
