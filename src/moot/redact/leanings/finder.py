"""Where a text shows a leaning: its marks, and the clauses that state a preference."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from moot.patterns import lazy
from moot.redact.leanings import cues
from moot.redact.leanings.names import OPTION, Names
from moot.redact.leanings.prose import sentence_spans, shadow, unbulleted

# No one states a preference in a longer clause, and the bound keeps the patterns linear.
LONGEST_CLAUSE = 400
_MARK = lazy(
    r" ?(?:(?P<star>[⭐🌟★👍👈👉🏆🥇❤]+|:star:|\(\*\))|(?P<tick>[✓✔✅☑]+|(?<!\S)\[[xX]\])"
    r"|[*_]{0,2}(?<![\w\]])[(\[](?P<inner>[^()\[\]\n]{1,200})[)\]](?!\()[*_]{0,2}"
    r"|(?:<-{1,2}|←|⬅) ?(?P<arrow>(?:(?:my|our|this) )?\w+))"
)
_LINK = lazy(
    r"(?:[,;:]\**\s| [-–—]{1,2}\s|—|\s(?=(?:but|because|since|so|although|though|pero|porque"
    r"|and (?:i|we))\b))\s*(?:(?:and|but|because|since|so|although|though|y|pero|porque)\b:?\s*)?"
)
_PRONOUN = lazy(r"\b(?:(?:this|that)(?: one| \w+(?= was))?|it)\b(?! we\b)")
_PROPER = lazy(r"(?<=\w )[A-Z]\w+")
_TRIM = " \n.,;:!?…*_\"'()[]>|"


class Cut(NamedTuple):
    """`favours` is an option's name, if the words show one. Only a `plain` cut is beyond doubt."""

    start: int
    end: int
    favours: str = ""
    plain: bool = True


class _Clause(NamedTuple):
    start: int
    end: int
    link: str
    low: str
    named: str


@dataclass
class Finder:
    """`owner` is the option that the text describes. A text that `argues` is read more widely."""

    names: Names
    owner: str = ""
    argues: bool = False
    _heading: Cut | None = None
    _since_heading: int = 0
    _last_named: str = ""
    _section_names_one: bool = False
    _reasons_follow: str = ""

    def cuts(self, text: str) -> list[Cut]:
        found: list[Cut] = []
        for start, end in sentence_spans(text):
            lead, body = unbulleted(text[start:end])
            if "\n\n" in lead or "#" in lead:
                self._last_named = ""
            self._section_names_one &= "#" not in lead
            self._section_names_one |= bool(self.names.mentioned(body))
            marks = list(self.marks(body))
            for cut in marks:
                body = body[: cut.start] + " " * (cut.end - cut.start) + body[cut.end :]
            at = start + len(lead)
            found += (cut._replace(start=at + cut.start, end=at + cut.end) for cut in marks)
            found += self._statements(body, at, lead)
        return sorted(found)

    def marks(self, text: str) -> Iterator[Cut]:
        """Tags, stars and ticks that stand beside an option."""
        for mark in _MARK.finditer(text):
            before, after = (
                text[max(mark.start() - 200, 0) : mark.start()],
                text[mark.end() :][:200],
            )
            left = self.names.mentioned(before)[-1:]
            right = [m for m in self.names.found(after) if not after[: m.start].strip(" *")]
            near = self.owner or next(iter([*left, *(m.name for m in right)]), "")
            if mark["inner"]:
                yield from self._bracketed(mark, near)
            elif mark["tick"]:
                # Beside other words, a tick says that something is done, or is supported.
                rest = after[right[0].end :] if right else after
                touches = right or self.names.masked(before).rstrip(" *").endswith(OPTION)
                if (touches or self.owner) and rest.strip(" *")[:1] in ".:?(—–-":
                    yield Cut(*mark.span(), near)
            elif near and (mark["star"] or cues.TAG.fullmatch(shadow(mark["arrow"]))):
                yield Cut(*mark.span(), near)

    def _bracketed(self, mark: re.Match[str], near: str) -> Iterator[Cut]:
        inner = Finder(self.names, near, self.argues)
        clauses = inner._clauses(mark["inner"])
        if not near and not any(clause.named for clause in clauses):
            return
        for cut in inner._leaning(mark["inner"], clauses):
            whole = (cut.start, cut.end) == (0, len(mark["inner"]))
            at = mark.start("inner")
            start, end = mark.span() if whole else (at + cut.start, at + cut.end)
            yield cut._replace(start=start, end=end)

    def _clauses(self, body: str) -> list[_Clause]:
        links = list(_LINK.finditer(shadow(body)))
        starts, ends = [0, *(m.end() for m in links)], [*(m.start() for m in links), len(body)]
        clauses = []
        for start, end, link in zip(starts, ends, ["", *(m[0] for m in links)], strict=True):
            said = " ".join(body[start:end].replace("**", "").split())
            # With no options yet, whatever has a name of its own could be one.
            low = self.names.masked(said) if self.names.all else shadow(_PROPER.sub(OPTION, said))
            named = self.names.mentioned(said, loosely=True)
            if low.strip(_TRIM):
                clauses.append(
                    _Clause(start, end, link, low.strip(_TRIM), named[0] if named else "")
                )
        return clauses

    def _statements(self, body: str, at: int, lead: str) -> list[Cut]:
        clauses = self._clauses(body)
        self._since_heading += 1
        if self._since_heading > 3 or "#" in lead:
            self._heading = None
        if len(clauses) == 1 and not body.endswith(".") and self._announces(clauses[0]):
            self._heading, self._since_heading = Cut(at, at + len(body), plain=False), 0
            return []
        cuts = self._leaning(body, clauses, announced=bool(self._heading))
        follows = self._reasons_follow
        if not cuts and clauses and follows and all(map(_idle, clauses)) and "?" not in body:
            is_item, refers = lead.strip() and "#" not in lead, _PRONOUN.match(clauses[0].low)
            if is_item if follows == ":" else refers and cues.OPINION.search(clauses[0].low):
                return [Cut(at, at + len(body), plain=False)]
        self._reasons_follow = body.rstrip("* ")[-1:] if cuts else ""
        self._last_named = next((c.named for c in clauses if c.named), self._last_named)
        cuts = [cut._replace(start=at + cut.start, end=at + cut.end) for cut in cuts]
        if cuts and self._heading:
            cuts, self._heading = [self._heading, *cuts], None
        return cuts

    def _announces(self, clause: _Clause) -> bool:
        heading = cues.HEADING.fullmatch(clause.low.lstrip("0123456789. "))
        return bool(heading and not self.owner and (self.argues or not heading["argued"]))

    def _leaning(self, body: str, clauses: list[_Clause], announced: bool = False) -> list[Cut]:
        """The clauses that lean, with their neighbours that add no fact."""
        subject = next((clause.named for clause in clauses if clause.named), self.owner)
        subject = subject or (self._last_named if self.argues else "")
        leaning: dict[int, bool] = {}
        for number, clause in enumerate(clauses):
            asks = body[clause.start : clause.end].rstrip().endswith("?")
            labelled = number and self._announces(clauses[number - 1]) and ":" in clause.link
            if self._is_plain(clause, subject):
                leaning[number] = True
            elif OPTION in clause.low and (announced or labelled) and not asks:
                if not cues.HARD.search(clause.low) and not leaning:
                    leaning[number] = True
            elif self.argues and not asks and _favours(clause, subject):
                leaning[number] = False
        if not leaning:
            return []
        first = clauses[min(leaning)]
        against = {"not", "don't", "never", "against"} & set(first.low.partition(OPTION)[0].split())
        favours = "" if against else first.named or subject
        gone = set(leaning)
        for step, order in ((1, range(len(clauses))), (-1, range(len(clauses) - 1, -1, -1))):
            for number in order:
                clause = clauses[number]
                asks = body[clause.start : clause.end].endswith("?")
                described = self.owner and step < 0 and not cues.OPINION.search(clause.low)
                if number - step in gone and _idle(clause) and not asks and not described:
                    gone.add(number)
        return [
            Cut(*span, favours, any(leaning.values())) for span in self._spans(body, clauses, gone)
        ]

    def _is_plain(self, clause: _Clause, subject: str) -> bool:
        low = clause.low
        if len(low) > LONGEST_CLAUSE:
            return False
        if self.owner and (cues.TAG.fullmatch(low) or cues.VERDICT.fullmatch(low)):
            return True
        if (self.owner or self._section_names_one) and cues.CHOSEN.fullmatch(low):
            return True
        if subject and OPTION not in low:
            low = _PRONOUN.sub(OPTION, low, 1)
        return bool(cues.PLAIN.fullmatch(low))

    def _spans(
        self, body: str, clauses: list[_Clause], gone: set[int]
    ) -> Iterator[tuple[int, int]]:
        """Each run of clauses goes with the link that joins it to what stays."""
        for first in sorted(number for number in gone if number - 1 not in gone):
            last = next(n for n in range(first, len(clauses)) if n + 1 not in gone)
            start, closing = clauses[first].start, clauses[last]
            named = self.names.found(body[closing.start : closing.end])
            tail = closing.start + named[-1].end if named else closing.end
            if cues.HARD.search(OPTION + shadow(body[tail : closing.end])):
                yield start, tail
            elif last + 1 < len(clauses):
                yield start, clauses[last + 1].start
            elif first:
                yield clauses[first - 1].end, len(body.rstrip(".?!"))
            else:
                yield 0, len(body)


def _favours(clause: _Clause, subject: str) -> bool:
    low = clause.low[:LONGEST_CLAUSE]
    cue = cues.FAVOURS.search(low)
    if not cue or cues.REPORTS.search(low, 0, cue.end()) or cues.HARD.search(low):
        return False
    return OPTION in low or bool(subject and (cues.OPINION.search(low) or _PRONOUN.search(low)))


def _idle(clause: _Clause) -> bool:
    """Whether a clause beside a leaning is more of that leaning, and no fact."""
    if cues.HARD.search(clause.low):
        return False
    size = len(clause.low.split())
    apart = any(word in clause.link for word in (";", "but", "pero", "and", "because", "since"))
    says = {"is", "are", "has", "no", "not", "only"} & set(clause.low.split())
    brief = size < 4 and not says and (size < 3 or not apart)
    return brief or (size < 10 and bool(cues.OPINION.search(clause.low)))
