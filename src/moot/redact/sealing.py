"""What in a file, a commit's subject or a command's output favours one of a run's options."""

import re
from collections.abc import Callable, Iterable, Iterator

from moot.patterns import lazy
from moot.redact.aliases import AUTHOR, STAND_IN, Aliases
from moot.redact.choice import is_informal_note, speaks
from moot.redact.comments import only_comments
from moot.redact.documents import is_convention, is_document, is_note
from moot.redact.leanings import cues
from moot.redact.leanings.finder import Cut, Finder
from moot.redact.leanings.names import Names
from moot.redact.leanings.prose import (
    sentence_spans,
    shadow,
    unbulleted,
    without_code,
    words,
)
from moot.redact.views import Span, is_notebook, markdown_cells
from moot.repo.file_types import is_changelog
from moot.text import one_line

# A note of this many paragraphs or cells is read whole.
_READ_WHOLE = 40

_MAY_LEAN = lazy(
    r"\b(?:i|we|my|our|imh?o|let's|recom\w+|prefer\w*|chosen|selected|verdict|favou?r\w*|lean\w*)\b|⭐"
)
_PARAGRAPH = lazy(r"(?:^[^\S\n]*\S.*\n?)+", re.M)
_WORDS = lazy(r"\S+(?: {1,2}\S+)*")
_BEFORE_WORDS = lazy(r".*(?:\d\S*\s|[:#\"'>|])\s*|[^\w]+")
_ONE_PERSON = {"i", "my", "me", "imo", "imho"}


class Sealer:
    """Finds the spans to blank. The texts that it reads have candidates' names hidden already."""

    def __init__(self, options: Iterable[str], subject: str, aliases: Aliases) -> None:
        self._aliases, self._judges_code = aliases, bool(aliases.spellings)
        self.names = Names(sorted({*options} - {*aliases.spellings.values()}), subject=subject)

    def reads(self, path: str, text: str) -> bool:
        """Whether there is something to seal, or a note for the clerk. Most files fail at once."""
        low = shadow(text)
        if self.names.may_be_in(low) and self.names.pattern.search(low):
            return is_note(path, text) or bool(self.spans(path, text))
        if not self._judges_code:
            return False
        # A manual or a comment that names no candidate may recommend what it likes.
        is_named = cues.may_be_personal(low) and self._aliases.plain.search(low)
        may_lean = STAND_IN in low or is_named or is_informal_note(path, text)
        return bool(may_lean and self.spans(path, text))

    def spans(self, path: str, text: str) -> list[Span]:
        """Conventions and comments lose what someone would like, and keep the project's rules."""
        if not is_document(path):
            return by_line(view := only_comments(path, text), self._held(path, view))
        if is_convention(path):
            return self._held(path, without_code(text))
        favouring = ((cut.start, cut.end) for cut in self._favouring(path, text))
        return joined([*favouring, *self._of_candidates(path, text)])

    def in_change(self, path: str, text: str, old: str) -> list[Span]:
        """Also what a candidate's new lines say for it, against a rival, or of who wrote it.

        `old` is the base's version as seats read it. A note of its own keeps only plain facts.
        """
        view = text if is_document(path) or is_changelog(path) else only_comments(path, text)
        known, lines = set(old.split("\n")), zip(text.split("\n"), view.split("\n"), strict=False)
        view = "\n".join(" " * len(said) if line in known else said for line, said in lines)
        patterns = [cues.SELLING, cues.PERSONAL]
        if is_note(path, text) or is_convention(path):
            patterns += [cues.OPINION, cues.FAVOURS, cues.ABOUT_ITSELF]

        def sells(low: str) -> bool:
            return STAND_IN in low or AUTHOR in low or any(cue.search(low) for cue in patterns)

        prefers = [span for span in self.spans(path, text) if text[slice(*span)] not in old]
        return joined(
            [*prefers, *by_line(view, () if is_notebook(path) else _sentences(view, sells))]
        )

    def in_output(self, text: str) -> list[Span]:
        """A command can print any note, or a preference of its own."""
        spans = []
        for line in re.finditer(r".+", text) if self.names.all or self._judges_code else ():
            if cue := cues.HELD.search(shadow(line[0])):
                # What stands before the words may be a path, a line's number or a commit's ID.
                lead = _BEFORE_WORDS.match(line[0], max(cue.start() - 200, 0), cue.start())
                at = line.start() + (lead.end() if lead else 0)
                spans += [
                    (at + start, at + end) for start, end in self._held("", text[at : line.end()])
                ]
        return spans

    def favours(self, subject: str) -> bool:
        """A commit's subject such as "Move sessions to Redis" tells what was done, and stays."""
        low = self.names.masked(subject)
        done = low.rpartition(": ")[2].startswith(("mov", "migrat", "switch", "use", "adopt"))
        found = self.names.mentioned(subject) and Finder(self.names, argues=True).cuts(subject)
        leans = bool(found) and not (done and not cues.OPINION.search(low))
        return leans or (self._judges_code and speaks(low))

    def doubtful(self, text: str) -> list[Span]:
        """The sentences that give an opinion of an option, and no figure. A clerk does better."""

        def is_opinion(said: str) -> bool:
            low = self.names.masked(said)
            is_statement = not said.endswith("?") and not cues.HARD.search(low)
            return bool(is_statement and self.names.mentioned(said) and cues.OPINION.search(low))

        spans = ((end - len(unbulleted(text[at:end])[1]), end) for at, end in sentence_spans(text))
        return [span for span in spans if is_opinion(text[slice(*span)])]

    def about(self, path: str, text: str) -> Iterator[tuple[int, str]]:
        """Each run of paragraphs that name an option or stand beside one, and its start."""
        if not (pattern := self.names.pattern).search(shadow(text)):
            return
        if is_notebook(path):
            few = len(cells := list(markdown_cells(text))) <= _READ_WHOLE
            yield from (cell for cell in cells if few or pattern.search(shadow(cell[1])))
            return
        low = without_code(shadow(text))
        spans = [match.span() for match in _PARAGRAPH.finditer(low)]
        short = len(spans) <= _READ_WHOLE
        naming = {n for n, span in enumerate(spans) if short or pattern.search(low, *span)}
        near = {n + step for n in naming for step in (-1, 0, 1) if 0 <= n + step < len(spans)}
        for first in sorted(n for n in near if n - 1 not in near):
            last = next(n for n in range(first, len(spans)) if n + 1 not in near)
            yield spans[first][0], text[spans[first][0] : spans[last][1]]

    def _favouring(self, path: str, text: str) -> list[Cut]:
        """A manual may recommend what it likes, unless it is a note or weighs the options."""
        low, noted = shadow(text), is_note(path, text)
        cuts = [
            cut._replace(start=start + cut.start, end=start + cut.end)
            for start, stretch in self.about(path, text)
            if noted or _MAY_LEAN.search(shadow(stretch))
            for cut in Finder(self.names, argues=True).cuts(stretch)
        ]
        said = [set(words(text[cut.start : cut.end])) for cut in cuts]
        if noted or any(_ONE_PERSON & own for own in said):
            return cuts
        ours = any(
            c.plain or {"we", "our", "team"} & own for c, own in zip(cuts, said, strict=True)
        )
        # Manuals are full of single words of names, such as "client" or "cache".
        in_full = sum(shadow(name) in low for name in self.names.all)
        if ours and in_full > 1:
            return cuts
        return [cut for cut in cuts if in_full and _is_held(low, cut)]

    def _of_candidates(self, path: str, prose: str) -> list[Span]:
        """Each sentence that names a candidate, or prefers one that it calls by what it does.

        With its name hidden, even a fact about one could not be laid at the right door.
        """
        if not self._judges_code:
            return []
        is_informal = (is_note(path, prose) and not is_notebook(path)) or is_convention(path)

        def leans(low: str) -> bool:
            if STAND_IN in low or cues.PERSONAL.search(low):
                return True
            if not cues.LIKING.search(low):
                return False
            signs = (is_informal, self._aliases.plain.search(low), cues.CHOOSING.search(low))
            return sum(map(bool, signs)) > 1

        def may_lean(low: str) -> bool:
            is_named = STAND_IN in low or self._aliases.plain.search(low)
            return bool(is_informal or is_named or cues.may_be_personal(low))

        paragraphs = ((found.start(), found[0]) for found in _PARAGRAPH.finditer(prose))
        return [
            (at + start, at + end)
            for at, piece in (markdown_cells(prose) if is_notebook(path) else paragraphs)
            if may_lean(shadow(piece))
            for start, end in _sentences(piece, leans)
        ]

    def _held(self, path: str, prose: str) -> list[Span]:
        spans = self._of_candidates(path, prose)
        for paragraph in _PARAGRAPH.finditer(prose):
            text, low, at = paragraph[0], shadow(paragraph[0]), paragraph.start()
            if self.names.may_be_in(low) and cues.HELD.search(low) and self._is_about(path, text):
                cuts = Finder(self.names, argues=True).cuts(text)
                spans += ((at + cut.start, at + cut.end) for cut in cuts if _is_held(low, cut))
        return joined(spans)

    def _is_about(self, path: str, text: str) -> bool:
        """Comments are full of single words of names, such as "cache" or "table"."""
        found = self.names.found(text)
        if is_convention(path) or cues.PERSONAL.search(shadow(text)):
            return bool(found)
        return any(text[m.start].isupper() or m.end - m.start >= len(m.name) > 0 for m in found)


def listed(path: str, text: str, spans: Iterable[Span]) -> list[str]:
    """What was sealed, for the user."""
    return [f"{path}: {one_line(text[start:end]).strip(' ,;')}" for start, end in spans]


def joined(spans: Iterable[Span]) -> list[Span]:
    """In order, and with those that overlap as one."""
    apart: list[Span] = []
    for start, end in sorted(spans):
        if apart and start < apart[-1][1]:
            start, end = apart[-1][0], max(end, apart.pop()[1])
        apart.append((start, end))
    return apart


def _is_held(low: str, cut: Cut) -> bool:
    said = low[cut.start : cut.end].lstrip(" \n*_")
    return bool(cues.HELD.search(said)) and not cues.RULE.match(said)


def _sentences(prose: str, leans: Callable[[str], bool]) -> Iterator[Span]:
    """Those that lean, without their bullets. None runs across a blank line."""
    for paragraph in _PARAGRAPH.finditer(prose):
        text, at = paragraph[0], paragraph.start()
        for start, end in sentence_spans(text.replace("```", "   ")):
            lead, said = unbulleted(text[start:end])
            if leans(shadow(" ".join(said.split()))):
                yield at + start + len(lead), at + end


def by_line(view: str, spans: Iterable[Span]) -> list[Span]:
    """So that the marks which make each line a comment stay."""
    return [part.span() for span in spans for part in _WORDS.finditer(view, *span)]
