"""Taking the leaning out of prose: tags, stars and ticks, and the clauses that state it."""

import re
from dataclasses import dataclass, field

from moot.intake import cues
from moot.intake.names import Names
from moot.intake.prose import capital, sentences, shadow, stretches, unbulleted

_SIGNS = re.compile(
    r"(?:[⭐🌟★☆✓✔✅☑👍👈👉🏆🥇❤]|:star:|:white_check_mark:|\(\*\)|(?<!\S)\[[xX]\])+"
)
_BLANKS = re.compile(r"(?<!\S)\[ \]|[☐❌✗✘👎]")
_BOLD = re.compile(r"(?<![\w*/])(\*\*\*?)(?=[^\s*])([^*\n]{1,300})(?<![\s(])\1(?!\w)")
_ITALIC = re.compile(
    r"(?<![\w*`/])(\*|__(?=[A-Z])|_(?=[A-Z(]))([^\s*_][^*_\n]{0,200})(?<!\s)\1(?![\w*])"
)
_STAR = re.compile(r"(?<![\w*`./-])\*?([A-Z]\w*[a-z]\w*|[A-Z]{3,})\*(?=[\s,?:.]|$)")
_BRACKETS = re.compile(r"(?<![\w\]])[(\[]([^()\[\]\n]{1,200})[)\]](?!\()|\(([^()\n]{1,40})\)")
_CODE = re.compile(r"`[^`\n]{1,300}`")
_AKIN = re.compile(r"\b\w{1,40}-(?:compatible|like|style)\b", re.I)
# With no bracket to close it, "for sessions" belongs to the question and not to the tag.
_ARROW = re.compile(
    rf"(?:<-{{1,2}}|←|⬅) ?(?:{cues.TAG.replace('by|for', 'by')}|this one|esta)(?!\w)"
)
_TAG = re.compile(rf"\W*{cues.TAG}\W*")
_REASONED_TAG = re.compile(rf"\W*{cues.TAG}(?::| [-–—]| because| since| as| porque) ")
_CLAUSE = re.compile(
    r"(?:[,;]| [-–—]{1,2})\s+(?:(?:and|but|so|though|although|y|pero|asi que|aunque)\s+)?|—"
    r"|(?<=\w)\s(?:but|so|pero|asi que|and(?= i\b| we\b)"
    r"|(?=because|since|although|porque|ya que))\s?(?<=\s)"
)
_REASON = re.compile(r"(?:because|since|given(?: that)?|as|porque|ya que|como|dado que)\s")
_BACK = re.compile(r"\b(?:it|its|they|them|their|this one|that one|which|ell[oa]|sus?|esta|ese)\b")
_FOLLOWS = re.compile(
    r"\W*(?:it|its|they|that|this (?:is|way|keeps|gives|avoids|one|option|approach|would|will)"
    r"|mainly|mostly|because|plus|es|eso|asi|porque|tiene)\b"
)
_ASKS = re.compile(
    r"\W*(?:should|shall|which|what|how|where|is it|do (?:we|you)|would you|cual|que|conviene)\b"
)
_CHOOSES = re.compile(r"\s(?:or|vs\.?|versus|o|u)\s|\b(?:between|entre)\s")


@dataclass
class Seal:
    """Removes what leans, and keeps the account: what was removed and whom it favoured."""

    names: Names
    removed: list[str] = field(default_factory=list)
    favoured: list[str] = field(default_factory=list)

    def note(self, text: str, *favoured: str) -> None:
        self.removed.append(" ".join(text.split()))
        self.favoured += favoured[:1]

    def leans(self, clause: str, owner: str = "") -> bool:
        """`owner` is the option that the text describes, if any: it needs no naming."""
        low = shadow(" ".join(clause.split()))
        if cues.SURE.search(low):
            return True
        if not cues.LIKELY.search(low) or _ASKS.match(low) or clause.lstrip().startswith("¿"):
            return False
        if _CHOOSES.search(low) and (not self.names.all or self.names.runs(clause)):
            return False
        if owner and re.search(r"\b(?:i|my|our|me|mi|yo|this(?: one)?|it|lo|esta|esto)\b", low):
            return not cues.REQUIRED.search(low) and bool(cues.PERSONAL.search(low))
        named = not self.names.all or bool(self.names.mentioned(_AKIN.sub("", clause)))
        return named and not cues.REQUIRED.search(_REASON.split(low)[0])

    def marks(self, text: str, owner: str = "") -> str:
        """Without tags, stars, ticks and emphasis."""
        bold = [m[2] for m in _BOLD.finditer(text) if m[2] in self.names.all]
        if len(set(bold)) == 1 and not owner:
            self.note(f"**{bold[0]}**", bold[0])
        for emphasis, plain in ((_BOLD, r"\2"), (_ITALIC, r"\2"), (_STAR, r"\1(*)")):
            text = _outside_code(emphasis, plain, text)
        text = _cut(text, [(*m.span(), "") for m in _BLANKS.finditer(text)])
        for find in (_signs, self._tags):
            cuts = find(text, owner)
            for start, end, _ in cuts:
                near = owner or self._beside(text, start, end)
                self.note(f"{near} {text[start:end]}", *filter(None, [near]))
            text = _cut(text, cuts)
        return text

    def _tags(self, text: str, owner: str) -> list[tuple[int, int, str]]:
        cuts = []
        for match in _BRACKETS.finditer(text):
            inner = match[1] or match[2]
            parts = re.split(r"[,;] ", inner)
            kept = [
                part
                for part in parts
                if not _TAG.fullmatch(shadow(part))
                and not (match[1] and self.leans(part, owner or "this"))
            ]
            if kept != parts:
                kept = [part for part in kept if not cues.BEST_AT.fullmatch(shadow(part))]
            if _REASONED_TAG.match(shadow(inner)) or not kept:
                cuts.append((*match.span(), ""))
            elif kept != parts:
                cuts.append((*match.span(), f"{match[0][0]}{', '.join(kept)}{match[0][-1]}"))
        return cuts

    def _beside(self, text: str, start: int, end: int) -> str:
        """The option that a mark names, or else the one that it touches."""
        before, after = text[max(start - 200, 0) : start].rstrip(), text[end : end + 200].lstrip()
        longest = sorted(self.names.all, key=len, reverse=True)
        found = self.names.mentioned(text[start:end], favoured=True)
        found += [name for name in longest if shadow(before).endswith(shadow(name))]
        found += [name for name in longest if shadow(after).startswith(shadow(name))]
        found += self.names.mentioned(before.rpartition("\n")[2])[-1:]
        return found[0] if found else ""

    def prose(self, text: str, owner: str = "") -> str:
        """Without its marks and the statements of a leaning. Fenced code stays as it is."""
        pieces = (
            piece if code else self._statements(self.marks(piece, owner), owner)
            for piece, code in stretches(text)
        )
        return re.sub(r"\n{3,}", "\n\n", "".join(pieces)).strip()

    def _statements(self, text: str, owner: str) -> str:
        kept: list[str] = []
        gap = ""
        # After a leaning come its reasons: "It is simpler", or the block under "My pick:".
        after_leaning = in_block = opens_block = False
        for sentence in sentences(text):
            lead = unbulleted(sentence)[0]
            body, low = sentence[len(lead) :], shadow(sentence[len(lead) :])
            in_block = opens_block or (in_block and "\n\n" not in lead and "#" not in lead)
            reason = in_block or (after_leaning and "\n" not in lead and _FOLLOWS.match(low))
            if body and reason and not body.endswith("?") and not self._binds(body):
                self.note(body, *(self.names.mentioned(body) if opens_block else ()))
                left = ""
            else:
                left = self._clauses(body, owner)
            after_leaning = left != body
            heading = "#" in lead or (len(body.split()) < 3 and not self.names.mentioned(body))
            opens_block = after_leaning and not left and (body.endswith(":") or heading)
            opens_block = opens_block and not reason and not owner and body[-1] not in ".!"
            if left or not body:
                kept.append((gap if gap.count("\n") > lead.count("\n") else lead) + left)
                gap = ""
            elif lead.count("\n") > gap.count("\n"):
                gap = lead
        return "".join(kept)

    def _binds(self, clause: str) -> bool:
        """Whether this is a requirement on every option, and so must stay."""
        low = shadow(clause)
        return bool(cues.REQUIRED.search(low)) and not self.names.mentioned(clause)

    def _clauses(self, sentence: str, owner: str) -> str:
        """The sentence without the clause that leans and the reasons given for it."""
        low = shadow(sentence)
        flat = " ".join(low.split())
        if not (cues.SURE.search(flat) or cues.LIKELY.search(flat) or "lean" in flat):
            return sentence
        joins = list(_CLAUSE.finditer(low))
        starts, ends = [0, *(j.end() for j in joins)], [*(j.start() for j in joins), len(low)]
        clauses = [sentence[a:b] for a, b in zip(starts, ends, strict=True)]
        links = ["", *(join[0] for join in joins), ""]
        first = next((n for n, clause in enumerate(clauses) if self.leans(clause, owner)), None)
        if first is None:
            # "Redis, I think." leans only as a whole.
            if len(flat.split()) > 12 or sentence.endswith("?") or not self.leans(sentence, owner):
                return sentence
            self.note(sentence, *self.names.mentioned(sentence, favoured=True) or [owner])
            return ""
        start = first
        while start and self._leads_up(clauses[start - 1], links[start], owner):
            start -= 1
        stop = next(
            (n for n in range(first + 1, len(clauses)) if self._stands(clauses, links, n)),
            len(clauses),
        )
        gone = sentence[starts[start] : ends[stop - 1]]
        named = self.names.mentioned(clauses[first], favoured=True) or [owner]
        self.note(gone, *filter(None, [*named, *self.names.mentioned(gone, favoured=True)]))
        head = sentence[: ends[start - 1]] if start else ""
        rest = [c for c in clauses[stop:] if not self.leans(c, owner)]
        tail = sentence[starts[stop] :] if rest and rest == clauses[stop:] else ", ".join(rest)
        if reason := _REASON.match(shadow(tail)):
            tail = tail[reason.end() :]
        if head and tail:
            return f"{head}; {tail}"
        return head + re.search(r"[.?!]?$", sentence)[0] if head else capital(tail)  # type: ignore[index]

    def _leads_up(self, clause: str, link: str, owner: str) -> bool:
        """Whether a clause before a leaning is only its opening or its reason."""
        low = shadow(clause)
        if self._binds(clause) or _CHOOSES.search(low) or _ASKS.match(low):
            return False
        if _REASON.match(low) or re.match(r"if |si ", low):
            return True
        if owner:
            return False
        concludes = bool(re.search(r"\b(?:so|asi que)\b", link))
        return len(low.split()) < 4 or (concludes and bool(self.names.mentioned(clause)))

    def _stands(self, clauses: list[str], links: list[str], at: int) -> bool:
        """Whether a clause after a leaning says something of its own."""
        clause, low = clauses[at], shadow(clauses[at])
        if _ASKS.match(low) and clauses[-1].endswith("?") and not low.startswith("which is "):
            return True
        if clause.startswith("¿") or (clause.endswith("?") and _CHOOSES.search(low)):
            return True
        if self._binds(clause):
            return True
        apart = re.search(r";|\b(?:but|pero|and we)\b", f"{links[at]}{low[:3]}")
        return bool(apart) and not _BACK.search(low) and not self.names.mentioned(clause)


def _outside_code(pattern: re.Pattern[str], instead: str, text: str) -> str:
    code = {at for span in _CODE.finditer(text) for at in range(*span.span())}
    return pattern.sub(lambda m: m[0] if m.start() in code else m.expand(instead), text)


def _signs(text: str, _owner: str) -> list[tuple[int, int, str]]:
    found = [*_SIGNS.finditer(text), *_ARROW.finditer(shadow(text))]
    return sorted((*match.span(), "") for match in found)


def _cut(text: str, cuts: list[tuple[int, int, str]]) -> str:
    """Replace spans. One that goes altogether takes a space with it."""
    pieces: list[str] = []
    done = 0
    for start, end, instead in cuts:
        before = text[done:start]
        if not instead:
            opens = (
                start == done == 0 or text[start - 1] == "\n" or (start == done and not pieces[-1])
            )
            if opens and text[end : end + 1] == " ":
                end += 1
            elif not text[end : end + 1].isalnum():
                before = before.rstrip(" ")
        pieces.append(before + instead)
        done = max(end, done)
    return "".join(pieces) + text[done:]
