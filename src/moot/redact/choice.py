"""The passages of the base that were written about this choice of candidates.

They are known by their circumstances and not by their meaning, so a hint, a joke or another
language makes no difference. A sign that many files have tells nothing, and is not counted.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from itertools import islice

from moot.patterns import lazy
from moot.redact.aliases import AUTHOR, STAND_IN
from moot.redact.comments import only_comments
from moot.redact.documents import is_convention, is_document, is_note
from moot.redact.leanings import cues
from moot.redact.leanings.prose import sentence_spans, shadow, unbulleted, without_code
from moot.redact.types import Source
from moot.redact.views import WITHHELD, Span, is_notebook
from moot.repo.file_types import is_test, weight

MOST_FILES = 12
_NEAR, _NOT_WRITTEN = 200, 0.05

_PASSAGE = lazy(r"\S.*(?:\n(?![ \t]*(?:[-*+|#]|\d+[.)] ))[ \t]*\S.*)*")
_HEADING = lazy(r"(#+) |.*\n[=~-]{3,}$")
_MANUAL = lazy(r"(?i)/.*\.rst$|(?:^|/)(?:readme|docs?/(?:src|source)/)")
_VALUE = lazy(r'"((?:[^"\\\n]|\\.)*+)"')
_RIVALS = lazy(
    r"\b(?:prs?|mrs?|pull requests?|patches|submissions?|candidates?|attempts?|variants?|proposals?"
    r"|worktrees?|branch(?:es)?|fixes|approach(?:es)?|option \w|the other|merg\w+)\b|\B[#!]\d+"
)
_FACT = lazy(
    r"(?<![\w#!.-])(?<!option )(?<!pr )\d[\d.,]*(?:\w*|\s?%) ?[a-z]|[$€£]\d"
    r"|\b(?:must|shall|cannot|at (?:most|least))\b"
)
_STEM = lazy(r"(?<![a-z])(?=[a-z]{4})[a-z]{4,5}")
_COMMON = set(
    _STEM.findall(
        "which these changes should merged that this with from when than then into make work does "
        "have what where there their them they only also each every some more before after again "
        "update feature agent tests files"
    )
)


@dataclass(frozen=True)
class Choice:
    """`topic` is the task, and what the candidates are called.

    `earlier` has what a file was shortly before they forked, if it has changed since.
    """

    topic: str
    earlier: Mapping[str, str] = field(default_factory=dict)

    def passages(self, texts: Mapping[str, str], seen: Source) -> dict[str, list[Span]]:
        """Spans of what is `seen`. `texts` are the same files, less only the names."""
        texts = {path: text for path, text in texts.items() if weight(path) > _NOT_WRITTEN}

        def rare(has: Callable[[str, str], object]) -> set[str]:
            found = set(islice((p for p, text in texts.items() if has(p, text)), MOST_FILES + 1))
            return found if len(found) <= MOST_FILES else set()

        signed, informal = rare(lambda _, text: AUTHOR in text), rare(is_informal_note)
        spoken = rare(lambda path, text: speaks(shadow(prose_of(path, text))))
        marked = {*signed, *informal, *spoken, *self.earlier}
        found = {
            p: list(self._about(p, seen.text(p) or "", p in signed, p in informal, p in spoken))
            for p, text in texts.items()
            if p in marked or STAND_IN in text
        }
        return {path: spans for path, spans in found.items() if spans}

    def _about(
        self, path: str, text: str, is_signed: bool, is_informal: bool, is_spoken: bool
    ) -> Iterator[Span]:
        """A name is enough. Of the weaker signs it takes two. A heading speaks for its section."""
        topic, depth = set(_STEM.findall(shadow(self.topic))) - _COMMON, 0
        is_prose, earlier = is_document(path), self.earlier.get(path)
        for passage in _PASSAGE.finditer(prose_of(path, text)):
            (start, end), low = passage.span(), shadow(passage[0])
            around = low if is_prose else text[max(start - _NEAR, 0) : end + _NEAR]
            lines = map(str.strip, passage[0].split("\n"))
            is_new = earlier is not None and any(line not in earlier for line in lines)
            signs = (
                is_informal,
                is_new,
                not topic.isdisjoint(_STEM.findall(low)),
                (is_spoken or is_informal or is_new) and speaks(low),
            )
            is_named = STAND_IN in around or WITHHELD in low or (is_signed and AUTHOR in low)
            is_about = is_named or sum(map(bool, signs)) > 1
            if heading := is_prose and _HEADING.match(passage[0]):
                level = len(heading[1] or "#")
                if not 0 < depth < level:
                    depth = level if is_about and (is_informal or is_new) else 0
            if (is_about or depth) and any(map(str.isalpha, low)):
                yield start, end


def prose_of(path: str, text: str) -> str:
    """The text with spaces in place of all but its prose."""
    if is_notebook(path):
        return ""
    if is_document(path):
        return without_code(text)
    if not (path.endswith(".json") and STAND_IN in text):
        return only_comments(path, text)
    # JSON that names a candidate is a tool's notes on the work.
    parts = enumerate(_VALUE.split(text))
    return "\n".join(p if n % 2 and p.count(" ") > 2 else "\n" * len(p) for n, p in parts)


def all_but_facts(prose: str, passages: Iterable[Span]) -> Iterator[Span]:
    """What goes if no clerk reads them: each sentence but a bare measurement or requirement."""
    for at, stop in passages:
        for start, end in sentence_spans(prose[at:stop]):
            said = unbulleted(prose[at + start : at + end])[1]
            low = shadow(said)
            is_fact = _FACT.search(low) and not speaks(low)
            if not is_fact and any(map(str.isalpha, said)):
                yield at + end - len(said), at + end


def speaks(low: str) -> bool:
    """Whether it has a voice of its own, or speaks of a candidate, an author or rival changes."""
    return (
        STAND_IN in low
        or AUTHOR in low
        or any(cue.search(low) for cue in (_RIVALS, cues.OPINION, cues.LIKING))
    )


def is_informal_note(path: str, text: str) -> bool:
    """A page of a manual may be called "Release plan" too."""
    is_manual = is_test(path) or is_notebook(path) or _MANUAL.search(path)
    return is_convention(path) or (is_document(path) and not is_manual and is_note(path, text))
