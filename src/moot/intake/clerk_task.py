"""What code could not read for certain, and so is the clerk's to read. It is fixed with the run."""

from collections.abc import Sequence
from typing import Any

from moot.brief import STOCK_QUESTION, Brief, Frozen, Notice
from moot.intake.balance import lopsided
from moot.intake.user_input import Understood
from moot.redact.aliases import Aliases
from moot.redact.code_options import are_code
from moot.redact.leanings import cues
from moot.redact.leanings.names import Names
from moot.redact.leanings.prose import passages, shadow, words
from moot.redact.sealing import Sealer
from moot.text import fold, one_line, shortened

# More words than this are prose, whatever they say.
PLAIN_WORDS = 80


class Text(Frozen):
    """One text of the brief, or of the repository's file `path`, from its character `start`."""

    label: str
    passages: tuple[str, ...]
    path: str = ""
    start: int = 0

    @classmethod
    def of(cls, label: str, text: str, **place: Any) -> "Text":
        parts: list[str] = []
        for passage, _ in passages(text):
            if parts and not (words(passage) and words(parts[-1])):
                parts[-1] += passage  # A heading's underline, or a blank line.
            else:
                parts.append(passage)
        return cls(label=label, passages=tuple(parts), **place)

    @property
    def whole(self) -> str:
        return "".join(self.passages)


class ClerkTask(Frozen):
    """`finds` is the most options that the clerk may name, and 0 if they are known.

    `asks` is whether it words the question. `unread` is what to say if no clerk reads the `texts`.
    """

    texts: tuple[Text, ...] = ()
    needed: bool = False
    document: bool = False
    finds: int = 0
    asks: bool = False
    unread: tuple[Notice, ...] = ()


def clerk_task(
    brief: Brief[Any], heard: Understood, terms: Sequence[str], notes: Sequence[Text], most: int
) -> ClerkTask:
    """`terms` are the protocol's settings that seats read, and `notes` the repository's."""
    sealer = Sealer(brief.names, brief.question, Aliases())
    names = sealer.names
    options = sorted(brief.options, key=lambda option: fold(option.name))
    question = "" if brief.question in STOCK_QUESTION.values() else brief.question
    # The task that candidates were set can lean only where it names one.
    is_task = are_code(options) and not heard.argues
    feature = "" if is_task and not any(n in brief.feature for n in brief.names) else brief.feature
    required = [Text.of("A constraint", text) for text in brief.constraints]
    shared = [
        asked := Text.of("The question", question),
        Text.of("The document" if heard.argues else "The feature", feature),
        *required,
        *(Text.of("More of the request", text) for text in terms),
    ]
    own = [Text.of("An option's name", o.name) for o in options if " " in o.name]
    own += (Text.of(f"The description of {o.name}", o.description) for o in options)
    unread = [
        _not_blind(text.whole[slice(*doubt)], text.path or "the request")
        for text in (*shared, *notes)
        for doubt in sealer.doubtful(text.whole)[:1]
    ]
    if heard.argues and heard.brief:
        message = f"{heard.brief.name} may argue for one option, and no clerk has read it."
        unread.insert(0, Notice(code="not-blind", message=message))
    needed = (
        bool(heard.lacks or notes or unread or lopsided(options) or asked.passages[1:])
        or len(feature.split()) > PLAIN_WORDS
        or any(_points(p, names) for text in shared if text not in required for p in text.passages)
        or any(cues.OPINION.search(shadow(text.whole)) for text in (*own, *required))
    )
    return ClerkTask(
        texts=tuple(text for text in (*shared, *own, *notes) if text.passages),
        needed=needed,
        document=heard.argues,
        finds=most if "options" in heard.lacks else 0,
        asks="question" in heard.lacks,
        unread=tuple(unread[:3]),
    )


def _points(passage: str, names: Names) -> bool:
    """Whether a passage singles out an option, or speaks of what someone would like."""
    low = shadow(passage)
    if passage.endswith("?"):
        low = low.replace(" i ", " we ").replace("best", "").replace("better", "")
    return bool(names.mentioned(passage) or cues.OPINION.search(low))


def _not_blind(passage: str, where: str) -> Notice:
    return Notice(
        code="not-blind",
        message=f'Seats can read "{shortened(one_line(passage), 200)}" in {where}. '
        "If that shows a preference, take it out, and use --leaning.",
    )
