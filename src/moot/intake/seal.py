"""Cutting the leaning out of what the user wrote, and keeping the account of it."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from moot.redact.leanings import cues
from moot.redact.leanings.finder import Cut, Finder
from moot.redact.leanings.names import Names
from moot.redact.leanings.prose import capital, shadow, unbulleted
from moot.text import one_line, printable


@dataclass
class Seal:
    """`removed` is every passage that was cut, and `favoured` the option that each one favoured."""

    names: Names
    removed: list[str] = field(default_factory=list)
    favoured: list[str] = field(default_factory=list)

    def note(self, text: str, favours: str = "") -> None:
        self.removed.append(one_line(text).strip(",;: "))
        self.favoured += filter(None, [favours])

    def prose(self, text: str, owner: str = "", *, argues: bool = False) -> str:
        """Without marks and statements of preference, and with no trace of the options' order."""
        cuts = Finder(self.names, owner, argues).cuts(text)
        for cut in cuts:
            said = text[cut.start : cut.end]
            is_mark = cut.favours and not self.names.found(said, loosely=True)
            self.note(f"{cut.favours}: {said.strip(' ,;')}" if is_mark else said, cut.favours)
        return self.names.sorted_in(self.names.spelled_out(without(text, cuts)))

    def task(self, text: str) -> str:
        """What candidates were asked to do stays as typed, but for paragraphs that name one."""
        parts = printable(text.replace("\r\n", "\n")).split("\n\n")
        sealed = (
            self.prose(p, argues=True) if any(n in p for n in self.names.all) else p for p in parts
        )
        return "\n\n".join(
            left for left, part in zip(sealed, parts, strict=True) if left or not part
        )

    def description(self, text: str, owner: str) -> str:
        text = self.prose(text, owner)
        for word in reversed(list(cues.TASTE.finditer(shadow(text)))):
            before, after = text[: word.start()], text[word.end() :]
            if word[0] != text[slice(*word.span())] and after[0].isupper():
                continue  # Part of a proper name.
            self.note(f"{owner}: {word[0]}", owner if word["praise"] else "")
            if shadow(f" {before}").endswith((" a ", " an ")):
                before = before.rstrip("n ") + ("n " if shadow(after[0]) in "aeiou" else " ")
            text = before + after
        # A closing stop would show where a sentence had been removed.
        return text.rstrip(" \n.,;:!—–-").lstrip(" \n,;:—–")


def without(text: str, cuts: Iterable[Cut]) -> str:
    """The text less the cuts, closed up so that nothing shows where they were."""
    limit = len(text)
    for start, end, favours, _ in sorted(cuts, reverse=True):
        if start >= limit:
            continue
        before, after = text[:start], text[min(end, limit) :]
        head, _, line = before.rpartition("\n")
        rest, _, below = after.partition("\n")
        limit = start
        if not unbulleted(f"{line} ")[1].strip() and not rest.strip(" .*"):
            gap = "\n\n" if head.endswith("\n") or below.startswith("\n") else "\n"
            limit = len(head.rstrip("\n"))
            text = head.rstrip("\n") + gap + below.lstrip("\n")
        elif not unbulleted(line)[1].strip() or line.rstrip().endswith((".", "?", "!")):
            opens_clause = text[start:end].endswith(" ")
            after = after.lstrip(" ,;:")
            if opens_clause and favours and after.startswith("it "):
                after = favours + after[2:]
            after = capital(after) if after.partition(" ")[0].isalpha() else after
            text = before + after if rest.strip() else before.rstrip(" ") + after
        elif after[:1] in " \n.,;:?!)]":
            text = before.rstrip(" ") + after
        else:
            text = f"{before.rstrip(' ')} {after}" if line[-1] not in "([" else before + after
    return text.strip()
