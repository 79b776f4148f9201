"""What `moot adr` prints. It is plain text, since it is mostly read in the log of a CI job."""

import textwrap
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from moot.records.reader import Record
from moot.text import plural

if TYPE_CHECKING:
    from moot.records.check import Checked, StalePremise

SHOWN = 8


def rows(records: Sequence[Record]) -> list[dict[str, object]]:
    return [
        record.model_dump(include={"path", "number", "title", "status"})
        | {"options": [option.name for option in record.options], "chosen": record.chosen}
        for record in records
    ]


def listed(records: Sequence[Record]) -> Iterator[str]:
    if not records:
        yield "No decision records found. If you have some, set `records` in moot.toml."
    for record in records:
        number = "" if record.number is None else record.number
        yield f"{number:>4}  {record.status:<10}  {record.title}"
        chosen = "" if record.chosen is None else f"  (chose {record.options[record.chosen].name})"
        yield f"{'':18}{record.path}{chosen}"


def check_report(checked: "Checked") -> Iterator[str]:
    for record in checked.stale:
        yield f"Stale: {record.path} ({record.title})"
        for premise in record.premises:
            yield from _then_and_now(premise)
        yield f"  Argue it again: {record.reopen}"
        yield f"  Or keep it:     {record.reopen.replace('reopen', 'adr reaffirm', 1)}"
        yield ""
    skipped = f" Skipped {len(checked.skipped)} no longer in force." if checked.skipped else ""
    counted = f"{plural(checked.premises, 'premise')} in {plural(checked.records, 'record')}"
    yield f"Checked {counted}: {plural(len(checked.stale), 'stale record')}.{skipped}"


def reaffirm_report(was: "Checked") -> Iterator[str]:
    if not was.stale:
        yield "Nothing is stale, so nothing was changed."
    for record in was.stale:
        yield f"Reaffirmed: {record.path} ({record.title})"
        for premise in record.premises:
            yield from _then_and_now(premise)
            if not premise.replaceable:
                yield "    Nothing can take its place, so this premise is no longer checked."


def _then_and_now(premise: "StalePremise") -> Iterator[str]:
    yield f"  {premise.place}: {premise.reason}"
    then = textwrap.dedent(premise.then).strip("\n").split("\n")
    now = [f"{hit.path}:{hit.line}: {hit.text.strip()}" for hit in premise.now]
    for label, lines in (("then:", then), ("now:", now or ["nothing like it"])):
        more = [f"and {len(lines) - SHOWN} more"] if len(lines) > SHOWN else []
        for index, line in enumerate(lines[:SHOWN] + more):
            yield f"    {'' if index else label:<6}{line}"
