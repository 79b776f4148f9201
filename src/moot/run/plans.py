"""What in a repository's plans, notes and commit subjects favours one of a run's options."""

import posixpath
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import islice
from typing import Any

from moot.brief import Brief, Notice
from moot.dossier.index import COMMENT
from moot.dossier.types import Dossier
from moot.errors import InputError
from moot.intake.clerk_task import Text, doubts, not_blind
from moot.records.precedents import PRESUMED, precedents, standing
from moot.records.reader import parse_record
from moot.redact.leanings import cues
from moot.redact.leanings.finder import Cut, Finder
from moot.redact.leanings.names import Names
from moot.redact.leanings.prose import FENCE, shadow, words
from moot.redact.snapshot import Snapshot
from moot.redact.types import Exhibit
from moot.redact.untracked import is_code_or_record
from moot.redact.views import Span, blanked, is_notebook, markdown_cells
from moot.repo.file_types import CONVENTIONS, is_changelog, is_manifest, is_prose
from moot.text import one_line

# Of notes, the clerk reads this many characters at most.
MOST_FOR_CLERK = 24_000
# A note of this many paragraphs or cells is read whole.
_READ_WHOLE = 40

_NOTE = re.compile(
    r"(?<![a-z])(?:plan(?:s|ning)?|(?<!release.)notes?|todos?|scratch\w*|proposals?|drafts?"
    r"|meetings?|minutes|hand-?o(?:ff|ver)|thoughts|ideas?|spikes?|rfcs?|research|roadmap|journal"
    r"|standups?|retros?|memos?|brainstorm\w*|decisions?|adrs?|comparison|evaluation|analysis|wip"
    r"|investigations?|findings|recommendations?|next.steps|sync|threads?|claude|cursor|agents?)"
    r"(?![a-z])"
)
_DOCUMENT = re.compile(
    r"\.(?:mdc|org|eml)$|(?:^|[/:])(?i:plan|notes|todo|ideas|roadmap)(?:\.ya?ml)?$"
)
_MAY_LEAN = re.compile(r"\b(?:i|we|my|our|imh?o|let's|recom\w+|prefer\w+|chosen|verdict)\b|⭐")
_PARAGRAPH = re.compile(r"(?:^[^\S\n]*\S.*\n?)+", re.M)
_ONE_PERSON = {"i", "my", "me", "imo", "imho"}


@dataclass
class Plans:
    """`notes` are those in which a clerk may find more, and `notices` the leaks that stay."""

    snapshot: Snapshot
    removed: list[str] = field(default_factory=list)
    notes: list[Text] = field(default_factory=list)
    notices: list[Notice] = field(default_factory=list)


def names_of(brief: Brief[Any]) -> Names:
    return Names(sorted(brief.names), subject=brief.question)


def is_document(path: str) -> bool:
    """A changelog tells what was done, as code does."""
    is_text = is_prose(path) and not is_manifest(path) and not is_changelog(path)
    return is_text or is_notebook(path) or bool(_DOCUMENT.search(path))


def sealed_plans(snapshot: Snapshot, brief: Brief[Any], records: str | None) -> Plans:
    """Conventions, code and the records that are settled stay whole."""
    names, notices = names_of(brief), []
    documents = [path for path in snapshot.paths() if is_document(path)] if names.all else []
    texts = {
        path: snapshot.text(path) or ""
        for path, text in snapshot.unmasked(documents)
        if names.pattern.search(low := shadow(text))
        and (_is_note(path, low) or _MAY_LEAN.search(low))
    }
    listed = precedents(snapshot, brief, records)[0] if texts else ()
    folders = {posixpath.dirname(record.path) for record in listed}
    spans: dict[str, list[Span]] = {}
    for path, text in texts.items():
        is_record = posixpath.dirname(path) in folders or is_code_or_record(path, b"")
        if is_record and _is_settled(path, text):
            continue
        cuts = _favouring(path, text, names)
        if posixpath.basename(path) in CONVENTIONS:
            own = [text[c.start : c.end] for c in cuts if c.plain and _is_personal(text, c)]
            notices += [not_blind(said, path) for said in own[:1]]
        elif cuts or _is_note(path, shadow(text)):
            spans[path] = [(cut.start, cut.end) for cut in cuts]
    left = snapshot.without(spans)
    # The clerk reads every note that names an option, since no list of words knows a leaning.
    # If they do not all fit, those that have leaned once, or sound as if they do, go first.
    notes = [
        Text.of(f"From the repository's {path}", stretch, path=path, start=start)
        for path in spans
        for start, stretch in _about(path, left.text(path) or "", names)
    ]
    notes.sort(key=lambda note: (not spans[note.path], not doubts(note.passages, names)))
    room, plans = MOST_FOR_CLERK, Plans(left, withheld(snapshot, spans), notices=notices)
    for note in notes:
        if len(note.whole) <= room:
            room -= len(note.whole)
            plans.notes.append(note)
        elif len(plans.notices) < 3:
            plans.notices += [not_blind(p, note.path) for p in doubts(note.passages, names)[:1]]
    return plans


def sealed_exhibits(
    exhibits: Iterable[Exhibit], brief: Brief[Any]
) -> tuple[tuple[Exhibit, ...], list[str]]:
    """A plan is a plan wherever it comes from. Returns the exhibits, and what they lost."""
    names, kept, removed = names_of(brief), [], []
    for exhibit in exhibits:
        path, text = exhibit.path, exhibit.text
        reads = is_document(path) and names.pattern.search(shadow(text))
        spans = [(c.start, c.end) for c in _favouring(path, text, names)] if reads else []
        kept.append(Exhibit(path=path, text=blanked(text, spans, path)))
        removed += _listed(path, text, spans)
    return tuple(kept), removed


def withheld(snapshot: Snapshot, spans: Mapping[str, Sequence[Span]]) -> list[str]:
    return [s for path in spans for s in _listed(path, snapshot.text(path) or "", spans[path])]


def without_leaning_commits(dossier: Dossier, brief: Brief[Any]) -> tuple[Dossier, tuple[str, ...]]:
    names = names_of(brief)
    kept = tuple(subject for subject in dossier.commits if not _favours(subject, names))
    removed = tuple(f"A commit: {subject}" for subject in dossier.commits if subject not in kept)
    return dossier.model_copy(update={"commits": kept}), removed


def leaning_comments(dossier: Dossier, brief: Brief[Any]) -> list[Notice]:
    """Code stays whole, so a comment that takes a side can only be pointed out."""
    names = names_of(brief)
    comments = (
        (excerpt.path, comment.strip('#/*" \t\n'))
        for excerpt in dossier.excerpts
        if not is_document(excerpt.path)
        for comment in COMMENT.findall(excerpt.text)
        if _named_in_full(shadow(comment), names)
    )
    found = (
        not_blind(said, path)
        for path, said in comments
        for cut in Finder(names, argues=True).cuts(said)[:1]
        if cut.plain or doubts([said], names)
    )
    return list(islice(found, 3))


def _favours(subject: str, names: Names) -> bool:
    """A subject such as "Move sessions to Redis" tells what was done, and stays."""
    low = names.masked(subject)
    done = low.rpartition(": ")[2].startswith(("mov", "migrat", "switch", "use", "adopt"))
    found = names.mentioned(subject) and Finder(names, argues=True).cuts(subject)
    return bool(found) and not (done and not cues.OPINION.search(low))


def _listed(path: str, text: str, spans: Iterable[Span]) -> list[str]:
    return [f"{path}: {one_line(text[start:end]).strip(' ,;')}" for start, end in spans]


def _is_note(path: str, low: str) -> bool:
    title = low[:200].lstrip().partition("\n")[0]
    named = _NOTE.search(f"{path.lower()} {title if len(title) < 80 else ''}")
    return bool(named) or is_notebook(path)


def _is_settled(path: str, text: str) -> bool:
    try:
        record = parse_record(text, path)
    except InputError:
        return False
    return record.status not in ("proposed", "unknown") or standing(record) == PRESUMED


def _is_personal(text: str, cut: Cut) -> bool:
    return not _ONE_PERSON.isdisjoint(words(text[cut.start : cut.end]))


def _favouring(path: str, text: str, names: Names) -> list[Cut]:
    """A manual may recommend what it likes, unless it speaks as a note or weighs these options."""
    low = shadow(text)
    is_note = _is_note(path, low)
    cuts = [
        cut._replace(start=start + cut.start, end=start + cut.end)
        for start, stretch in _about(path, text, names)
        if is_note or _MAY_LEAN.search(shadow(stretch))
        for cut in Finder(names, argues=True).cuts(stretch)
    ]
    if is_note or any(_is_personal(text, cut) for cut in cuts):
        return cuts
    ours = (c.plain or {"we", "our", "team"} & set(words(text[c.start : c.end])) for c in cuts)
    return cuts if _named_in_full(low, names) > 1 and any(ours) else []


def _named_in_full(low: str, names: Names) -> int:
    """Manuals and comments are full of single words of names, such as "client" or "cache"."""
    return sum(shadow(name) in low for name in names.all)


def _about(path: str, text: str, names: Names) -> Iterator[tuple[int, str]]:
    """Each run of paragraphs that name an option or stand beside one that does, and its start."""
    if is_notebook(path):
        short = len(cells := list(markdown_cells(text))) <= _READ_WHOLE
        yield from (cell for cell in cells if short or names.pattern.search(shadow(cell[1])))
        return
    low = FENCE.sub(lambda code: "\n" * len(code[0]), shadow(text))
    spans = [match.span() for match in _PARAGRAPH.finditer(low)]
    short = len(spans) <= _READ_WHOLE
    naming = {n for n, span in enumerate(spans) if short or names.pattern.search(low, *span)}
    near = {n + step for n in naming for step in (-1, 0, 1) if 0 <= n + step < len(spans)}
    for first in sorted(n for n in near if n - 1 not in near):
        last = next(n for n in range(first, len(spans)) if n + 1 not in near)
        yield spans[first][0], text[spans[first][0] : spans[last][1]]
