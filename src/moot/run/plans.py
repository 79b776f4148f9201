"""Sealing a run's snapshot, exhibits and commit subjects, and choosing the notes for the clerk."""

import posixpath
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from moot.brief import Brief
from moot.dossier.types import Dossier
from moot.errors import InputError
from moot.intake.clerk_task import Text
from moot.records.precedents import PRESUMED, precedents, standing
from moot.records.reader import parse_record
from moot.redact import sources
from moot.redact.choice import Choice, all_but_facts, prose_of
from moot.redact.documents import is_convention, is_document, is_note
from moot.redact.exhibits import free_name
from moot.redact.sealing import Sealer, by_line, joined, listed
from moot.redact.snapshot import Snapshot
from moot.redact.types import Exhibit
from moot.redact.untracked import is_code_or_record
from moot.redact.views import Span, blanked
from moot.repo.types import Candidates

# Of notes, the clerk reads this many characters at most.
MOST_FOR_CLERK = 24_000
# The first words of a task say what it is about.
_TOPIC = 300


@dataclass
class Plans:
    """A clerk may find more in the `notes`. The `unread` paths lost some for want of one."""

    snapshot: Snapshot
    removed: list[str] = field(default_factory=list)
    notes: list[Text] = field(default_factory=list)
    unread: list[str] = field(default_factory=list)


def sealer_of(brief: Brief[Any], snapshot: Snapshot) -> Sealer:
    return Sealer(brief.names, brief.question, snapshot.state.aliases)


def sealed_plans(
    snapshot: Snapshot,
    brief: Brief[Any],
    records: str | None,
    room: int,
    candidates: Candidates | None = None,
) -> Plans:
    """The records that are settled stay whole. A clerk has `room` for so many characters."""
    sealer = sealer_of(brief, snapshot)
    every = dict(snapshot.unmasked(snapshot.paths() if brief.names else ()))
    texts = {p: snapshot.text(p) or "" for p, text in every.items() if sealer.reads(p, text)}
    choice = candidates and candidates.options and _choice(brief, snapshot, candidates)
    known = precedents(snapshot, brief, records)[0] if texts or choice else ()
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
    prose, about = {}, choice.passages(every, left) if choice else {}
    for path in [p for p in about if not _is_settled(p, every[p], folders, presumes=False)]:
        prose[path] = prose_of(path, left.text(path) or "")
        notes[path] = notes.get(path) or [(a, prose[path][a:b]) for a, b in about[path]]
    # The clerk reads every note that names an option, since no list of words knows a leaning.
    # Those that have leaned once go first. In those that do not fit, an opinion is taken for one.
    for_clerk: list[Text] = []
    doubts, unread = dict[str, list[Span]](), list[str]()
    for path in sorted(notes, key=lambda path: not spans.get(path)):
        if (size := sum(len(text) for _, text in notes[path])) <= room:
            room, label = room - size, f"From the repository's {path}"
            for_clerk += (Text.of(label, text, path=path, start=at) for at, text in notes[path])
            continue
        cuts = [(at + a, at + b) for at, text in notes[path] for a, b in sealer.doubtful(text)]
        if path in prose and path not in brief.files:
            cuts += (own := list(all_but_facts(prose[path], about[path])))
            unread += [path] * bool(own)
        doubts[path] = in_prose(left, path, joined(cuts))
    removed = [*withheld(snapshot, spans), *withheld(left, doubts)]
    return Plans(left.without(doubts), removed, for_clerk, unread)


def in_prose(snapshot: Snapshot, path: str, spans: list[Span]) -> list[Span]:
    """Less the code and the marks between the lines of a comment."""
    return spans if is_document(path) else by_line(prose_of(path, snapshot.text(path) or ""), spans)


def _choice(brief: Brief[Any], snapshot: Snapshot, found: Candidates) -> Choice:
    state = snapshot.state
    called = (Path(name).name for option in found.options if option.commit for name in option.names)
    topic = [brief.question[:_TOPIC], brief.feature[:_TOPIC], sources.subjects(found), *called]
    earlier = sources.earlier(Path(state.root), found, state.files)
    return Choice(" ".join(topic), {p: state.aliases.hidden(text) for p, text in earlier.items()})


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


def _is_settled(path: str, text: str, folders: set[str], presumes: bool = True) -> bool:
    """With `presumes`, so is a record that gives an outcome and no status."""
    if not is_document(path) or not (
        posixpath.dirname(path) in folders or is_code_or_record(path, b"")
    ):
        return False
    try:
        record = parse_record(text, path)
    except InputError:
        return False
    return record.status not in ("proposed", "unknown") or (
        presumes and standing(record) == PRESUMED
    )
