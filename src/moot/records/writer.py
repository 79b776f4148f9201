"""Plans the changes that put a decision on record, or change a record's status."""

import posixpath
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import count
from pathlib import Path, PurePosixPath

from moot.errors import InputError
from moot.evidence.secrets import mask
from moot.records.changes import Change
from moot.records.code import Code
from moot.records.decision import Decision, Link
from moot.records.dialect import dialect
from moot.records.folder import (
    Disk,
    Folder,
    documents,
    find_folder,
    inside,
    is_index,
    is_template,
    read_records,
    resolve,
)
from moot.records.premises import premises_of
from moot.records.reader import FILE_NAME, Record, parse_record
from moot.records.render import render
from moot.records.stamp import Quoted, Stamp, read_stamp, with_stamp
from moot.records.status import with_status
from moot.records.style import Style, learn, tool_style
from moot.records.vocabulary import CLOSED, Status
from moot.text import listing, one_line, slug

SAMPLES = 12
_DEVICE = re.compile(r"con|prn|aux|nul|com\d|lpt\d")


def plan_record(
    root: Path, decision: Decision, *, folder: str | None = None, supersedes: str | None = None
) -> list[Change]:
    """The first change is the record. For a run that is on record already, it may change nothing.

    `supersedes` is a record's path, name or number. It is marked once the new one is accepted.
    A proposed record of the same run, with another choice, is marked rejected.
    """
    disk = Disk(root)
    place = find_folder(disk, folder)
    inside(root, place.path)
    records, _ = read_records(disk, place)
    decision = Decision.model_validate(_masked(decision.model_dump()))
    old = _link(disk, resolve(root, supersedes, folder)) if supersedes else None
    turned_down = []
    if known := _on_record(stamped(disk, records), decision, old):
        earlier, chosen = known
        accepting = earlier.status == "proposed" and decision.status == "accepted"
        if chosen == decision.chosen:
            return plan_status(root, earlier.path, "accepted" if accepting else earlier.status)
        turned_down = plan_status(root, earlier.path, "rejected")
    pages = documents(disk, place.path)
    samples = _samples(disk, records, pages)
    style = learn(samples, tool_style(place.tool))
    number = _next_number(records, pages)
    path = _free_path(root, place, style, decision, number)
    stamp = _stamp(decision, Code(root, pages), old)
    if stamp.premises or not decision.reopen_if:
        decision = decision.model_copy(update={"reopen_if": (*decision.reopen_if, _watch(stamp))})
    record = Change(
        path=path,
        before=None,
        after=with_stamp(render(decision, style, path, number, old), path, stamp),
        newline=_newline(root, list(samples)),
        number=number if "{number" in style.name else None,
    )
    replaced = _superseding(disk, record, stamp) if decision.status == "accepted" else []
    return [record, *turned_down, *replaced, *_indexed(disk, pages, records, record, style)]


def plan_status(root: Path, path: str, status: Status) -> list[Change]:
    """Accepting a proposed record also marks the record that it supersedes."""
    disk = Disk(root)
    text = disk.text(path)
    if parse_record(text, path).status == status:
        return [Change(path=path, before=text, after=text)]
    change = Change(path=path, before=text, after=with_status(text, path, status))
    stamp = read_stamp(text, path) if status == "accepted" else None
    return [change, *(_superseding(disk, change, stamp) if stamp else [])]


def _masked(value: object) -> object:
    if isinstance(value, dict):
        return {key: _masked(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_masked(item) for item in value]
    return mask(value) if isinstance(value, str) else value


def stamped(disk: Disk, records: Sequence[Record]) -> list[tuple[Record, Stamp]]:
    """The records that moot wrote: those in force first, and then the newest first."""
    found = []
    for record in reversed(records):
        with suppress(InputError):
            if stamp := read_stamp(disk.text(record.path), record.path):
                found.append((record, stamp))
    return sorted(found, key=lambda pair: pair[0].status in CLOSED)


def _on_record(
    written: Sequence[tuple[Record, Stamp]], decision: Decision, old: Link | None
) -> tuple[Record, str] | None:
    """The run's record and its choice. Only a proposed one gives way to another choice unasked."""
    for record, stamp in written:
        if stamp.run != decision.run:
            continue
        if stamp.chosen == decision.chosen and (not old or old.path == stamp.supersedes):
            return record, stamp.chosen
        if stamp.chosen != decision.chosen:
            if record.status == "rejected" or (old and old.path == record.path):
                return None
            if record.status == "proposed":
                return record, stamp.chosen
        advice = (
            f"To choose otherwise, add --supersedes {record.path}"
            if stamp.chosen != decision.chosen
            else "Link it to the record that it supersedes by hand."
        )
        raise InputError(
            f'This run is on record already, as "{one_line(stamp.chosen)}" in {record.path}. '
            + advice,
            code="already-recorded",
        )
    return None


def _samples(disk: Disk, records: Sequence[Record], pages: Sequence[str]) -> dict[str, str]:
    """The latest records show the habit best. With none, the template shows the intent."""
    samples = {}
    for path in [r.path for r in records[::-1][:SAMPLES]] or filter(is_template, pages):
        with suppress(InputError):
            samples[path] = disk.text(path)
    return samples


def _newline(root: Path, neighbours: Sequence[str]) -> str:
    """Zero bytes are dropped for the sake of UTF-16."""
    windows = sum(b"\r\n" in (root / p).read_bytes().replace(b"\0", b"") for p in neighbours)
    return "\r\n" if windows * 2 > len(neighbours) else "\n"


def _next_number(records: Sequence[Record], pages: Sequence[str]) -> int:
    """A file that could not be read still has its number."""
    names = (FILE_NAME.fullmatch(PurePosixPath(p).stem) for p in pages if not is_template(p))
    taken = [int(name["number"]) for name in names if name and name["number"]]
    return max([0, *taken, *(record.number or 0 for record in records)]) + 1


def _free_path(root: Path, place: Folder, style: Style, decision: Decision, number: int) -> str:
    def path_for(words: str) -> str:
        name = style.name.format(
            number=number, date=decision.date, slug=words.replace("-", style.joiner)
        )
        return posixpath.join(place.path, name + style.suffix)

    words = slug(decision.title, 60) or "decision"
    path = path_for(words)
    stem = PurePosixPath(path).stem
    numbered_by_chance = style.name == "{slug}" and FILE_NAME.fullmatch(stem)
    if is_index(path) or is_template(path) or _DEVICE.fullmatch(stem) or numbered_by_chance:
        words = f"on-{words}"
    path, again = path_for(words), count(2)
    while (root / path).exists() or (root / path).is_symlink():
        copy = f"{style.joiner}{next(again)}{style.suffix}"
        path = path_for(words).removesuffix(style.suffix) + copy
    return path


def _stamp(decision: Decision, code: Code, old: Link | None) -> Stamp:
    # A linked page, such as the plan, changes because of the decision.
    linked = {link.path for link in decision.links}
    premises = premises_of(decision.reasons, code)
    return Stamp(
        run=decision.run,
        protocol=decision.protocol,
        seed=decision.seed,
        chosen=decision.chosen,
        supersedes=old.path if old else "",
        unsearched=tuple(dict.fromkeys([*decision.unsearched, *(f"/{p}" for p in sorted(linked))])),
        premises=tuple(p for p in premises if not (isinstance(p, Quoted) and p.path in linked)),
        rerun=decision.rerun,
    )


def _watch(stamp: Stamp) -> str:
    """The premises, in the last of the reasons to reopen."""
    files = dict.fromkeys(f"`{p.path}`" for p in stamp.premises if isinstance(p, Quoted))
    events = [f"the lines quoted from {listing(files, 'or')} have changed"] if files else []
    if not all(isinstance(premise, Quoted) for premise in stamp.premises):
        events.append("a search above has begun to match")
    if not events:
        return "Its context changes. It has no premise in the code for `moot adr check` to watch."
    return f"`moot adr check` finds that {', or that '.join(events)}."


def _link(disk: Disk, path: str, text: str | None = None) -> Link:
    record = parse_record(text or disk.text(path), path)
    label = record.title if record.number is None else f"{record.number}. {record.title}"
    sphinx = path.endswith(".rst") and "index.rst" in disk.files(posixpath.dirname(path))
    return Link(label=label, path=path, sphinx=sphinx)


def _superseding(disk: Disk, new: Change, stamp: Stamp) -> list[Change]:
    if not (path := stamp.supersedes):
        return []
    text = disk.text(path)
    if parse_record(text, path).status == "superseded":
        raise InputError(f"{path} is superseded already. Supersede the record that replaced it.")
    by = _link(disk, new.path, new.after)
    return [Change(path=path, before=text, after=with_status(text, path, "superseded", by))]


def _indexed(
    disk: Disk, pages: Sequence[str], records: Sequence[Record], new: Change, style: Style
) -> Iterator[Change]:
    """An index that lists the latest record gets a like line for the new one."""
    folder = posixpath.dirname(new.path)
    indexes = [page for page in pages if is_index(page) and posixpath.dirname(page) == folder]
    for index in indexes if records else ():
        try:
            text = disk.text(index)
        except InputError:
            continue
        last, lines = records[-1], text.split("\n")
        name = re.compile(rf"(?<![\w-]){re.escape(PurePosixPath(last.path).stem)}(?![\w-])")
        at = next((n for n, line in enumerate(lines) if name.search(line)), None)
        if at is None:
            continue
        record = parse_record(new.after, new.path)
        title = dialect(style, index).text(record.title)
        if entry := _entry_like(lines[at], last, record, title):
            lines.insert(at + 1, entry)
            yield Change(path=index, before=text, after="\n".join(lines))


def _entry_like(line: str, last: Record, new: Record, title: str) -> str | None:
    """None if the line says more about its record than name, title and number."""
    swaps = {last.title: title, PurePosixPath(last.path).stem: PurePosixPath(new.path).stem}
    known = "|".join(map(re.escape, sorted(swaps, key=len, reverse=True)))
    parts = re.compile(rf"{known}|(?<!\d)0*{last.number}(?!\d)")
    if re.search(r"\w", re.sub(r"(?i)adr|\.md|\.rst", "", parts.sub("", line))):
        return None
    return parts.sub(lambda m: swaps.get(m[0]) or str(new.number).zfill(len(m[0])), line)
