"""Taking verdicts and praise out of what describes an option. Facts stay."""

import re
from collections.abc import Collection

from moot.intake import cues
from moot.intake.prose import capital, shadow, words

_WORD = rf"(?:{cues.STRESS} ){{0,2}}"
_AND = r"(?:,? and |, | y | )"
_ADJECTIVES = re.compile(
    rf"(?<![\w`./-])(?P<article>an? |the )?(?:{_WORD}{cues.MILD}{_AND}){{0,3}}{_WORD}"
    rf"(?P<praise>{cues.PRAISE})(?:{_AND}{_WORD}(?:{cues.PRAISE}|{cues.MILD})){{0,4}}"
    r"(?![\w`/(-]|\.\w)"
)
_PHRASES = re.compile(r"([,;:.!](?:\s+|$)|\s[-–—]{1,2}\s|—|\n)")
_TAG = re.compile(rf"\W*{cues.TAG}\W*")
_REASONED = re.compile(rf"\W*(?:{cues.TAG}) (?:because|since|as|porque|ya que) ")
_OPEN_ENDED = re.compile(rf"\s*an? {_WORD}{cues.PRAISE}")
_PREDICATE = re.compile(r"\b(?:is|are|es|son|be|it's) $")


def praise_in(text: str) -> set[str]:
    return {match["praise"] for match in _ADJECTIVES.finditer(shadow(text))}


def without_verdicts(text: str, shared: Collection[str] = ()) -> tuple[str, list[str]]:
    """Without phrases such as "recommended" and "clearly the best", and those phrases."""
    parts = _PHRASES.split(text)
    kept: list[str] = []
    gone = []
    for phrase, after in zip(parts[::2], [*parts[1::2], ""], strict=True):
        low = shadow(phrase)
        verdict = cues.VERDICT.fullmatch(low) and not praise_in(low) & set(shared)
        # "an elegant, battle-tested store" goes on after its comma.
        verdict = verdict and not (after[:1] == "," and _OPEN_ENDED.fullmatch(low))
        if verdict or _TAG.fullmatch(low) or _REASONED.match(low):
            gone.append(phrase.strip())
            if kept and kept[-1][:1] not in ".:" and after[:1] in ".":
                kept[-1] = after
        else:
            kept += [phrase, after]
    return "".join(kept).strip() if gone else text, gone


def without_praise(text: str, shared: Collection[str] = ()) -> tuple[str, list[str]]:
    """Without adjectives of praise or scorn, other than the `shared` ones, and those removed."""
    low = shadow(text)
    pieces, gone, done = [], [], 0
    for match in _ADJECTIVES.finditer(low):
        start, end = match.span()
        following = text[end : end + 2].strip()
        titled = text[match.start("praise")].isupper() and start > 0 and low[start - 2] not in ".:"
        if match["praise"] in shared or titled or _PREDICATE.search(low[max(start - 6, 0) : start]):
            continue
        before, article = text[done:start], text[start : start + len(match["article"] or "")]
        gone.append(text[start + len(article) : end])
        if following[:1].isalnum() or following[:1] == "`":
            if words(article) in (["a"], ["an"]):
                article = article[0] + ("n " if shadow(following[0]) in "aeiou" else " ")
            pieces.append(before + article)
            done = end + 1
        elif not before.strip() and not pieces:
            done = end + len(re.match(r"[,.;!]? ?", text[end : end + 2])[0])  # type: ignore[index]
        else:
            pieces.append(re.sub(r"(?:,|,? and| y)$", "", before.rstrip()))
            done = end
    left = ("".join(pieces) + text[done:]).strip()
    return (capital(left) if gone and text[:1].isupper() else left), gone
