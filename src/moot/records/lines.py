"""What `moot adr` prints."""

from collections.abc import Iterator, Sequence
from itertools import accumulate
from typing import TYPE_CHECKING

from moot import markup
from moot.records.reader import Record
from moot.text import plural, shortened

if TYPE_CHECKING:
    from moot.records.by_path import Bearing
    from moot.records.check import Checked, StalePremise, StaleRecord

SHOWN = 8
COMMENT = 60_000
"""GitHub refuses a comment of over 65,536 characters."""
ANNOTATIONS = 10
"""GitHub shows no more errors than this from one step."""

_IN_MESSAGE = "%\r\n"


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
        yield f"  Or keep it:     {_reaffirm(record)}"
        yield ""
    yield from (f"Failed: {problem.message}" for problem in checked.problems)
    yield _summary(checked)


def annotations(checked: "Checked", prefix: str = "") -> Iterator[str]:
    """GitHub's workflow commands. `prefix` leads from the top of the repository to the project.

    What went unchecked comes first, and then one premise of each record before a second of any.
    """
    problems = sorted(checked.problems, key=lambda problem: problem.code == "duplicate-number")
    errors = [_error(p.message, file=p.path and prefix + p.path, title="moot") for p in problems]
    stale = [(n, record, p) for record in checked.stale for n, p in enumerate(record.premises)]
    for _, record, premise in sorted(stale, key=lambda one: one[0]):
        said = [f"{record.path} rests on this.", *_then_and_now(premise)]
        said += [f"Argue it again: {record.reopen}", f"Or keep it: {_reaffirm(record)}"]
        at, title = premise.at, f"Stale decision: {record.title}"
        errors.append(
            _error("\n".join(said), file=prefix + at.path, line=str(at.line), title=title)
        )
    if len(errors) > ANNOTATIONS:
        more = f"And {len(errors) - ANNOTATIONS + 1} more. `moot adr check` lists them all."
        errors[ANNOTATIONS - 1 :] = [_error(more, title="moot")]
    yield from errors
    yield _summary(checked)


def _error(message: str, **properties: str) -> str:
    def escaped(text: str, special: str) -> str:
        return "".join(f"%{ord(c):02X}" if c in special else c for c in text)

    given = (f"{k}={escaped(v, _IN_MESSAGE + ':,')}" for k, v in properties.items() if v)
    return f"::error {','.join(given)}::{escaped(message, _IN_MESSAGE)}"


def comment(checked: "Checked") -> Iterator[str]:
    """Markdown, short enough for a comment on a pull request."""
    yield f"**moot adr check:** {_summary(checked)}"
    parts = [f"\n- {markup.escape(problem.message)}" for problem in checked.problems]
    for record in checked.stale:
        lines = [f"\n### {markup.escape(record.title, keep_code=True)}"]
        for premise in record.premises:
            diff = [f"- {line}" for line in _then(premise)] + [f"+ {n}" for n in _now(premise)]
            lines += [f"\n{markup.code_span(premise.place)}: {markup.escape(premise.reason)}.\n"]
            lines += [markup.code_block("\n".join(diff), "diff")]
        again, keep = map(markup.code_span, (record.reopen, _reaffirm(record)))
        parts.append("\n".join([*lines, f"\nArgue it again with {again}, or keep it with {keep}."]))
    fitting = sum(size <= COMMENT for size in accumulate(map(len, parts)))
    yield from parts[:fitting]
    if fitting < len(parts):
        yield f"\nRun `moot adr check` for the other {len(parts) - fitting}."


def _reaffirm(record: "StaleRecord") -> str:
    return record.reopen.replace("reopen", "adr reaffirm", 1)


def _summary(checked: "Checked") -> str:
    counted = f"{plural(checked.premises, 'premise')} in {plural(checked.records, 'record')}"
    other = f", and {plural(len(checked.problems), 'other problem')}" if checked.problems else ""
    skipped = f" Skipped {len(checked.skipped)} no longer in force." if checked.skipped else ""
    earlier = f" Left out {checked.earlier} from before this change." if checked.earlier else ""
    unrun = plural(checked.not_run, "experiment")
    unrun = f" To repeat {unrun}, add --run." if checked.not_run else ""
    stale = plural(len(checked.stale), "stale record")
    return f"Checked {counted}: {stale}{other}.{skipped}{earlier}{unrun}"


def bearing_report(found: Sequence["Bearing"]) -> Iterator[str]:
    if not found:
        yield "No decision in force rests on that."
    for record in found:
        yield f"{record.path} ({record.status}): {record.title}"
        yield from (f"  {reason}" for reason in record.reasons)


def reaffirm_report(was: "Checked") -> Iterator[str]:
    yield from (f"Failed: {problem.message}" for problem in was.problems)
    if was.passed:
        yield "Nothing is stale, so nothing was changed."
    for record in was.stale:
        yield f"Reaffirmed: {record.path} ({record.title})"
        for premise in record.premises:
            yield from _then_and_now(premise)
            if not premise.replaceable:
                yield "    Nothing can take its place, so this premise is no longer checked."


def _then(premise: "StalePremise") -> list[str]:
    lines = (shortened(line.strip(), 300) for line in premise.then.split("\n"))
    return _few(list(filter(None, lines)))


def _now(premise: "StalePremise") -> list[str]:
    lines = [f"{hit.path}:{hit.line}: {hit.text.strip()}" for hit in premise.now]
    return [premise.measured] if premise.measured else _few(lines)


def _few(lines: list[str]) -> list[str]:
    return lines[:SHOWN] + ([f"and {len(lines) - SHOWN} more"] if len(lines) > SHOWN else [])


def _then_and_now(premise: "StalePremise") -> Iterator[str]:
    yield f"  {premise.place}: {premise.reason}"
    for label, lines in (("then:", _then(premise)), ("now:", _now(premise) or ["gone"])):
        for index, line in enumerate(lines):
            yield f"    {'' if index else label:<6}{line}"
