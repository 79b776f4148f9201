"""A result by its ID: of a command that a seat ran, or of a test in the matrix."""

from collections import Counter
from typing import Any

from moot.compare.types import Matrix, Row
from moot.evidence.checks.base import SHORT, Against, Kind, Offer, Verification, untrue_of
from moot.evidence.checks.experiment import Experiment
from moot.evidence.measurement import Measured, Script, transcript
from moot.sandbox.types import Output
from moot.text import did_you_mean, listing, one_line

SHOWN_MESSAGE = 300


class Reference(Kind):
    """A command's ID is checked as the `Experiment` that it stands for. This checks a test's."""

    noun = "test"
    guide = (
        "A result by its `id`: that of a command which was run, or of a test in the asker's "
        "checks. `question` is what it answers. For a test, `shows` is `passed` or `failed`. For a "
        "command, it is words that the output holds every time, or `exit 0`. For a figure that "
        "varies, print it on a line of its own, as `parse: 12.5 ms`, and give a bound: "
        "`parse < 20` or `rows / columns > 3`. Code runs the command once more in fresh copies, so "
        "it must write every file that it needs, and use the repository's own code or data."
    )

    id: str
    shows: str
    question: str = ""
    premise: bool = False

    @classmethod
    def fields_for(cls, offer: Offer) -> dict[str, Any] | None:
        fields = {"question": SHORT, "id": {"type": "string", "maxLength": 400}, "shows": SHORT}
        return fields | {"premise": {"type": "boolean"}} if offer.runs and not offer.small else None

    def experiment(self, script: Script) -> Experiment:
        return Experiment(**dict(script), **self.model_dump(exclude={"id"}))

    def check(self, against: Against) -> Verification:
        rows = rows_by_id(against.matrix)
        if (row := rows.get(self.id.strip())) is None:
            note = f"No command or test has this ID.{did_you_mean(self.id, list(rows))}"
            return Verification(status="failed", note=note)
        measured = tuple(
            Measured(
                tree=tree,
                holds=status == self.shows.strip(),
                runs=1,
                output=Output(
                    text=f"{status}\n{row.messages.get(tree, '')}".strip(),
                    exit_code=int(status != "passed"),
                ),
            )
            for tree, status in row.results.items()
        )
        if not any(tree.holds for tree in measured):
            note = f"Its only results are {listing(sorted({*row.results.values()}))}."
            return Verification(status="failed", note=note, measured=measured)
        untrue = untrue_of(measured, against)
        return Verification(status="verified", measured=measured, untrue_of=untrue)

    def place(self, found: Verification) -> str:
        trees = ", ".join(tree.tree for tree in found.measured if tree.holds)
        return f"{one_line(self.id)} → {one_line(self.shows)}{f' on {trees}' if trees else ''}"

    def shown(self, found: Verification) -> str:
        return transcript({tree.tree: tree.output for tree in found.measured}, SHOWN_MESSAGE)


def rows_by_id(matrix: Matrix | None) -> dict[str, Row]:
    """Where a test has several versions, the ID that a seat cites says whose it is."""
    rows = matrix.tests if matrix else ()
    versions = Counter(row.id for row in rows)
    return {row.id if versions[row.id] == 1 else f"{row.id} by {row.by}": row for row in rows}
