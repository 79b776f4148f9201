"""Plans the changes that put a decision on record, or change a record's status."""

import datetime
import os
import posixpath
import re
import textwrap
import unicodedata
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import count
from pathlib import Path, PurePosixPath

from moot.errors import InputError
from moot.patterns import lazy
from moot.records import index, names
from moot.records.changes import Change
from moot.records.checkout import Checkout, inside
from moot.records.code import Code
from moot.records.decision import Decision, Link
from moot.records.dialect import dialect
from moot.records.folder import RecordFiles, on_disk, records_in, resolve
from moot.records.premises import premises_of
from moot.records.reader import Record, parse_record
from moot.records.render import UNACCEPTED, acceptance, render
from moot.records.stamp import Absent, Quoted, Stamp, Tested, read_stamp, with_stamp
from moot.records.status import with_status
from moot.records.style import Style, learn, name_format, tool_style
from moot.records.vocabulary import CLOSED, Status
from moot.redact.secrets import mask
from moot.text import listing, one_line, slug

SAMPLES = 12
_DEVICE = lazy(r"con|prn|aux|nul|com\d|lpt\d")


def plan_record(
    root: Path, decision: Decision, *, folder: str | None = None, supersedes: Sequence[str] = ()
) -> list[Change]:
    """The first change is the record. For a run that is on record already, it may change nothing.

    `supersedes` has records' paths, names or numbers. They are marked once the new one is accepted.
    A proposed record of the same run, with another choice, is marked rejected.
    """
    checkout = Checkout.of(root)
    files = records_in(checkout, folder)
    inside(root, files.folder)
    decision = Decision.model_validate(_masked(decision.model_dump()))
    old = tuple(dict.fromkeys(resolve(root, wanted, files) for wanted in supersedes))
    earlier, chosen = _on_record(files.stamped(), decision, old) or (None, None)
    if earlier and chosen == decision.chosen:
        if earlier.status == "proposed" and decision.status == "accepted":
            return plan_status(root, earlier.path, "accepted", folder, by=decision.accepted_by)
        text = files.text(earlier.path)
        return [Change(path=earlier.path, before=text, after=text)]
    turned_down = [_restated(files, earlier.path, "rejected")] if earlier else []
    everywhere = files.read()[0]
    # Each package numbers and styles its own records.
    home = f"{files.folder}/".lstrip("/")
    records = [record for record in everywhere if record.path.startswith(home)]
    pages = [path for path in files.files if path.startswith(home)]
    # The latest records show the habit best. With none, the template shows the intent.
    templates = filter(names.is_template, filter(names.is_document, pages))
    samples = dict(files.readable([record.path for record in records[::-1][:SAMPLES]] or templates))
    style = learn(samples, tool_style(files.tool))
    if not records and (unread := [path for path in files.unread if path in pages]):
        style = replace(style, name=name_format(PurePosixPath(unread[-1]).stem) or style.name)
    number = _next_number(records, pages, files.unread)
    path = _free_path(root, files.folder, style, decision, number)
    stamp = _stamp(decision, Code(checkout, files.files), old)
    if stamp.premises or not decision.reopen_if:
        decision = decision.model_copy(update={"reopen_if": (*decision.reopen_if, _watch(stamp))})
    replaced = [_link(files, parse_record(files.text(path), path)) for path in old]
    relied_on = [_link(files, r) for r in everywhere if r.path not in old and _cites(decision, r)]
    record = Change(
        path=path,
        before=None,
        after=with_stamp(render(decision, style, path, number, replaced, relied_on), path, stamp),
        newline=_newline(root, list(samples)),
        number=number if "{number" in style.name else None,
    )
    closed = _superseding(files, record, stamp) if decision.status == "accepted" else []
    return _indexed(files, [record, *turned_down, *closed], decision.date)


def plan_status(
    root: Path, path: str, status: Status, folder: str | None = None, *, by: str = ""
) -> list[Change]:
    """Accepting a proposed record also says who did, and marks the records that it supersedes."""
    files = on_disk(root, folder)
    today, change = datetime.date.today(), _restated(files, path, status)
    if status != "accepted" or change.before == change.after:
        return _indexed(files, [change], today)
    signed = acceptance(today, by, dialect(Style(), path))
    after = re.sub(rf"(?m)(?<=^[*+-] ){UNACCEPTED}$", lambda _: signed, change.after)
    change, stamp = change.model_copy(update={"after": after}), read_stamp(after, path)
    return _indexed(files, [change, *(_superseding(files, change, stamp) if stamp else [])], today)


def _restated(files: RecordFiles, path: str, status: Status, by: Link | None = None) -> Change:
    text = files.text(path)
    try:
        read_stamp(text, path)
        same = parse_record(text, path).status == status
    except InputError as error:
        raise InputError(f"Cannot change {path}. {error.message}") from None
    if same and by:
        raise InputError(f"{path} is superseded already. Supersede the record that replaced it.")
    after = text if same else with_status(text, path, status, by)
    return Change(path=path, before=text, after=after)


def _cites(decision: Decision, record: Record) -> bool:
    """Whether a reason quotes this record, or names it by its file or its number."""
    number = "" if record.number is None else rf"|\bADR[-_ #]*0*{record.number}\b"
    name = re.compile(rf"(?<![\w-]){re.escape(posixpath.basename(record.path))}{number}", re.I)
    return record.status not in CLOSED and any(
        name.search(point.text)
        or any(check.path == record.path and check.status != "failed" for check in point.checks)
        for point in decision.reasons
    )


def _masked(value: object) -> object:
    if isinstance(value, dict):
        return {key: _masked(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_masked(item) for item in value]
    return mask(value) if isinstance(value, str) else value


def _on_record(
    written: Sequence[tuple[Record, Stamp]], decision: Decision, old: Sequence[str]
) -> tuple[Record, str] | None:
    """The run's record and its choice. Only a proposed one gives way to another choice unasked."""
    for record, stamp in written:
        if stamp.run != decision.run:
            continue
        if stamp.chosen == decision.chosen:
            if set(old) <= set(stamp.supersedes):
                return record, stamp.chosen
            advice = "Link it to the record that it supersedes by hand."
        elif record.status == "rejected" or record.path in old:
            return None
        elif record.status == "proposed":
            return record, stamp.chosen
        else:
            advice = f"To choose otherwise, add --supersedes {record.path}"
        cause = f'This run is on record already, as "{one_line(stamp.chosen)}" in {record.path}.'
        raise InputError(f"{cause} {advice}", code="already-recorded")
    return None


def _newline(root: Path, neighbours: Sequence[str]) -> str:
    """Zero bytes are dropped for the sake of UTF-16."""
    there = [root / path for path in neighbours if (root / path).is_file()]
    windows = sum(b"\r\n" in file.read_bytes().replace(b"\0", b"") for file in there)
    return "\r\n" if windows * 2 > len(there) else "\n"


def _next_number(records: Sequence[Record], pages: Sequence[str], unread: Sequence[str]) -> int:
    """A file that could not be read still has its number."""
    documents = (p for p in pages if names.is_document(p) or p in unread)
    taken = [names.number_of(path) or 0 for path in documents if not names.is_template(path)]
    return max([0, *taken, *(record.number or 0 for record in records)]) + 1


def _name_for(title: str) -> str:
    """In ASCII, unless that would lose whole words of the title."""
    letters = unicodedata.normalize("NFC", title.lower())
    words = "".join(c if unicodedata.category(c)[0] in "LMN" else " " for c in letters).split()
    if all(len(slug(word)) * 2 >= len(word) for word in words if word.isalpha()):
        return slug(title, 60)
    return "".join(textwrap.wrap(" ".join(words), 50)[:1]).replace(" ", "-")


def _free_path(root: Path, folder: str, style: Style, decision: Decision, number: int) -> str:
    def path_for(words: str, copy: int = 1) -> str:
        joined = words.replace("-", style.joiner)
        name = style.name.format(number=number, date=decision.date, slug=joined)
        name += f"{style.joiner}{copy}" if copy > 1 else ""
        return posixpath.join(folder, name + style.suffix)

    words = _name_for(decision.title) or "decision"
    stem = PurePosixPath(path_for(words)).stem
    numbered_by_chance = style.name == "{slug}" and names.FILE_NAME.fullmatch(stem)
    if not names.is_record(path_for(words)) or _DEVICE.fullmatch(stem) or numbered_by_chance:
        words = f"on-{words}"
    paths = (path_for(words, copy) for copy in count(1))
    return next(path for path in paths if not os.path.lexists(root / path))


def _stamp(decision: Decision, code: Code, old: tuple[str, ...]) -> Stamp:
    # A linked page, such as the plan, changes because of the decision.
    linked = {link.path for link in decision.links}
    premises = premises_of(decision.reasons, code, decision.chosen)
    return Stamp(
        **decision.model_dump(include={"run", "protocol", "seed", "chosen", "rerun"}),
        supersedes=old,
        unsearched=tuple(dict.fromkeys([*decision.unsearched, *(f"/{p}" for p in sorted(linked))])),
        premises=tuple(p for p in premises if not (isinstance(p, Quoted) and p.path in linked)),
    )


def _watch(stamp: Stamp) -> str:
    """The premises, in the last of the reasons to reopen."""
    files = dict.fromkeys(f"`{p.path}`" for p in stamp.premises if isinstance(p, Quoted))
    events = [f"the lines quoted from {listing(files, 'or')} have changed"] if files else []
    if any(isinstance(premise, Absent) for premise in stamp.premises):
        events.append("a search above has begun to match")
    if any(isinstance(premise, Tested) for premise in stamp.premises):
        events.append("a command above, repeated with `--run`, gives another result")
    if not events:
        return "Its context changes. It has no premise in the code for `moot adr check` to watch."
    return f"`moot adr check` finds that {', or that '.join(events)}."


def _link(files: RecordFiles, record: Record) -> Link:
    label = record.title if record.number is None else f"{record.number}. {record.title}"
    site = posixpath.join(posixpath.dirname(record.path), "index.rst")
    sphinx = record.path.endswith(".rst") and site in files.files
    return Link(label=label, path=record.path, sphinx=sphinx)


def _superseding(files: RecordFiles, new: Change, stamp: Stamp) -> list[Change]:
    by = _link(files, parse_record(new.after, new.path))
    return [_restated(files, path, "superseded", by) for path in stamp.supersedes]


def _indexed(files: RecordFiles, changes: list[Change], date: datetime.date) -> list[Change]:
    """And the changes that keep each index of these records true."""
    made = [change for change in changes if change.after != change.before]
    folders = {posixpath.dirname(change.path) for change in made}
    pages = [p for p in filter(names.is_index, files.files) if posixpath.dirname(p) in folders]
    records, more = files.read()[0] if pages else [], []
    for path in filter(names.is_document, pages):
        with suppress(InputError):
            after = before = files.text(path)
            for change in made:
                record = parse_record(change.after, change.path)
                if change.before is None:
                    dated = record.model_copy(update={"date": date.isoformat()})
                    after = index.with_entry(after, path, records, dated)
                else:
                    after = index.with_status(after, record, records)
            more += [Change(path=path, before=before, after=after)] if after != before else []
    return [*changes, *more]
