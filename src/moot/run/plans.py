"""Sealing a run's snapshot, exhibits and commit subjects, and choosing the notes for the clerk."""

import posixpath
import shlex
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from moot.brief import Brief, Notice
from moot.dossier.types import Dossier
from moot.errors import InputError
from moot.intake.clerk_task import Text
from moot.records.precedents import PRESUMED, precedents, standing
from moot.records.reader import parse_record
from moot.redact.diffs import Redacted
from moot.redact.documents import is_convention, is_document, is_note
from moot.redact.exhibits import free_name
from moot.redact.files import UNTRACKED, read
from moot.redact.sealing import Sealer, joined, listed
from moot.redact.snapshot import Snapshot
from moot.redact.types import Exhibit
from moot.redact.untracked import is_code_or_record
from moot.redact.views import Span, blanked
from moot.text import decode, one_line

# Of notes, the clerk reads this many characters at most.
MOST_FOR_CLERK = 24_000
MOST_UNTRACKED_READ, MOST_NOTES = 100, 6


@dataclass
class Plans:
    """`notes` are those in which a clerk may find more."""

    snapshot: Snapshot
    removed: list[str] = field(default_factory=list)
    notes: list[Text] = field(default_factory=list)


def sealer_of(brief: Brief[Any], snapshot: Snapshot) -> Sealer:
    return Sealer(brief.names, brief.question, snapshot.state.aliases)


def sealed_plans(snapshot: Snapshot, brief: Brief[Any], records: str | None, room: int) -> Plans:
    """The records that are settled stay whole. A clerk has `room` for so many characters."""
    sealer = sealer_of(brief, snapshot)
    every = snapshot.unmasked(snapshot.paths() if brief.names else ())
    texts = {path: snapshot.text(path) or "" for path, text in every if sealer.reads(path, text)}
    known = precedents(snapshot, brief, records)[0] if texts else ()
    folders = {posixpath.dirname(record.path) for record in known}
    spans = {
        path: found
        for path, text in texts.items()
        if not _is_settled(path, text, folders)
        and ((found := sealer.spans(path, text)) or is_note(path, text))
    }
    left = snapshot.without(spans)
    notes = {
        path: list(sealer.about(path, left.text(path) or ""))
        for path in spans
        if is_document(path) and not is_convention(path)
    }
    # The clerk reads every note that names an option, since no list of words knows a leaning.
    # Those that have leaned once go first. In those that do not fit, an opinion is taken for one.
    for_clerk: list[Text] = []
    doubts = {}
    for path in sorted(notes, key=lambda path: not spans[path]):
        if (size := sum(len(text) for _, text in notes[path])) <= room:
            room, label = room - size, f"From the repository's {path}"
            for_clerk += (Text.of(label, text, path=path, start=at) for at, text in notes[path])
        else:
            doubts[path] = [
                (at + a, at + b) for at, text in notes[path] for a, b in sealer.doubtful(text)
            ]
    removed = [*withheld(snapshot, spans), *withheld(left, doubts)]
    return Plans(left.without(doubts), removed, for_clerk)


def sealed_exhibits(
    exhibits: Iterable[Exhibit], brief: Brief[Any], snapshot: Snapshot
) -> tuple[tuple[Exhibit, ...], list[str]]:
    """A plan is a plan wherever it comes from. Returns the exhibits, and what they lost."""
    sealer, hidden = sealer_of(brief, snapshot), snapshot.state.aliases.hidden
    kept: dict[str, Exhibit] = {}
    removed = []
    for exhibit in exhibits:
        path, text = free_name(hidden(exhibit.path), kept), hidden(exhibit.text)
        spans = sealer.spans(path, text) or ([] if is_document(path) else sealer.in_output(text))
        spans = joined([*spans, *(sealer.doubtful(text) if is_note(path, text) else ())])
        kept[path] = Exhibit(path=path, text=blanked(text, spans, path))
        removed += listed(path, text, spans)
    return tuple(kept.values()), removed


def held_notes(
    snapshot: Snapshot, brief: Brief[Any], candidates: Iterable[Redacted]
) -> tuple[str, ...]:
    """The untracked files that may hold a deciding fact: first those that name most options."""
    names, ranks = sealer_of(brief, snapshot).names, {}
    untracked = sorted(snapshot.left_out(UNTRACKED), key=lambda path: not is_document(path))
    for path in untracked[:MOST_UNTRACKED_READ]:
        with suppress(OSError):
            text = decode(read(f"{snapshot.state.root}/{path}", 64_000)) or ""
            if text.strip() and (rank := len(names.mentioned(text)) + is_document(path)):
                ranks[path] = rank
    ranks |= {path: 1 for one in candidates for path in one.held_back if is_document(path)}
    return tuple(sorted(ranks, key=lambda path: (-ranks[path], path))[:MOST_NOTES])


def notice_of(notes: Sequence[str]) -> Iterator[Notice]:
    if notes:
        flags = " ".join(f"--file {shlex.quote(one_line(path))}" for path in notes)
        message = f"An untracked note may hold a deciding fact. To let the seats read it: {flags}"
        yield Notice(code="untracked", message=message)


def withheld(snapshot: Snapshot, spans: Mapping[str, Sequence[Span]]) -> list[str]:
    return [s for path in spans for s in listed(path, snapshot.text(path) or "", spans[path])]


def without_leaning_commits(
    dossier: Dossier, brief: Brief[Any], snapshot: Snapshot
) -> tuple[Dossier, tuple[str, ...]]:
    sealer, subjects = sealer_of(brief, snapshot), dossier.commits
    shown = dict(zip(subjects, map(snapshot.state.aliases.hidden, subjects), strict=True))
    kept = tuple(said for said in shown.values() if not sealer.favours(said))
    removed = tuple(f"A commit: {subject}" for subject in subjects if shown[subject] not in kept)
    return dossier.model_copy(update={"commits": kept}), removed


def _is_settled(path: str, text: str, folders: set[str]) -> bool:
    if not is_document(path) or not (
        posixpath.dirname(path) in folders or is_code_or_record(path, b"")
    ):
        return False
    try:
        record = parse_record(text, path)
    except InputError:
        return False
    return record.status not in ("proposed", "unknown") or standing(record) == PRESUMED
