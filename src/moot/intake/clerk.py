"""The clerk: the seat that reads prose. It answers in spans, which code checks and cuts."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate
from typing import Annotated, Any

from moot.brief import STOCK_QUESTION, Brief, Frozen, Option
from moot.dossier.types import Excerpt
from moot.intake.clerk_task import ClerkTask
from moot.intake.seal import without
from moot.panel.reply import Ask, Items, Reply, Words
from moot.panel.seat import Seat
from moot.patterns import lazy
from moot.redact.leanings import cues
from moot.redact.leanings.finder import Cut
from moot.redact.leanings.names import Names
from moot.redact.leanings.prose import unbulleted, words
from moot.text import fold, one_line

_NUMBERS = lazy(r"\[?(\d{1,6})\]?(?: ?[-–] ?\[?(\d{1,6})\]?)?")

Spans = Annotated[tuple[Annotated[str, Words(80)], ...], Items(0, 60)]
Place = tuple[int, int, int]
"""The number of a text in the work, and a start and an end in it."""


class Reading(Reply):
    leaning: Annotated[Spans, Ask('Each is "7", "3-5, 9" or "7: exact words of passage 7".')] = ()
    favours: Annotated[str, Words(20)] | None = None
    surplus: Spans = ()
    turn_away_because: Annotated[
        Annotated[str, Words(50)] | None, Ask("null, unless your instructions say to turn it away.")
    ] = None


class Found(Reply):
    name: Annotated[str, Words(10)]
    description: Annotated[str, Words(50, may_be_empty=True)] = ""
    passages: Spans = ()


class FullReading(Reading):
    question: Annotated[str, Words(60)] | None = None
    options: Annotated[tuple[Found, ...], Items(0, 6)] = ()
    boilerplate: Spans = ()


class Changes(Frozen):
    """What the clerk did. `renamed` maps an option's name to its new one.

    `removed` lists the passages that it withheld, and `shown` its other changes. `left` maps a
    text to what remains of it. `spans` are those that it withheld of the repository's files.
    """

    renamed: dict[str, str] = {}
    shown: tuple[str, ...] = ()
    removed: tuple[str, ...] = ()
    leaning: str | None = None
    left: dict[str, str] = {}
    spans: tuple[tuple[str, int, int], ...] = ()


@dataclass(frozen=True, kw_only=True)
class Clerk(Seat[Reading]):
    """`turn_away` describes what the protocol doesn't take. It is empty in a forced run."""

    template = "clerk.md.j2"
    reply_type = Reading

    work: ClerkTask
    options: tuple[str, ...]
    lopsided: bool
    turn_away: str
    records: tuple[Excerpt, ...]

    @cached_property
    def _passages(self) -> list[Place]:
        places = []
        for number, text in enumerate(self.work.texts):
            ends = list(accumulate(map(len, text.passages)))
            places += [(number, a, b) for a, b in zip([0, *ends], ends, strict=False)]
        return places

    def said(self, place: Place) -> str:
        return self.work.texts[place[0]].whole[place[1] : place[2]]

    def places(self, spans: Iterable[str]) -> list[Place]:
        """Raises ValueError for a span that is not in the source."""
        return sorted({place for span in spans for place in self._places(span)})

    def _places(self, span: str) -> Iterator[Place]:
        numbers, _, quote = span.partition(":")
        if words(_NUMBERS.sub("", numbers)) or not (ranges := _NUMBERS.findall(numbers)):
            raise ValueError(f'"{span}" must start with the number of a passage')
        for first, last in ranges:
            if not 1 <= int(first) <= int(last or first) <= len(self._passages):
                raise ValueError(f'"{span}": the passages run from 1 to {len(self._passages)}')
            for text, start, end in self._passages[int(first) - 1 : int(last or first)]:
                passage = self.said((text, start, end))
                if not quote.strip():
                    yield text, start + len(unbulleted(passage)[0]), end
                elif found := re.search(r"\s+".join(map(re.escape, quote.split())), passage):
                    yield text, start + found.start(), start + found.end()
                else:
                    raise ValueError(f'"{span}": passage {first} does not hold those exact words')

    def faults(self, reply: Reading) -> Iterable[str]:
        full = _full(reply)
        own = (span for option in full.options for span in option.passages)
        for span in (*full.leaning, *full.surplus, *full.boilerplate, *own):
            try:
                self.places([span])
            except ValueError as error:
                yield str(error)
        found = {fold(option.name) for option in full.options}
        if len(found) < len(full.options):
            yield "options: two have the same name"
        if 0 < self.work.finds < len(found.union(map(fold, self.options))):
            yield f"options: give at most {self.work.finds}, those that the text weighs most"
        if found and self.work.asks and not full.question:
            yield "question: say what is being decided"

    def shortcomings(self, reply: Reading) -> Iterable[str]:
        for said in () if self.work.document else map(self.said, self.places(reply.leaning)):
            if len(said.split()) > 5 and cues.HARD.search(Names(self.options).masked(said)):
                yield (
                    f'leaning: "{one_line(said)}" holds a figure or a requirement. If that is a '
                    "fact, give only the words that lean. If not, send the same reply again."
                )


@dataclass(frozen=True, kw_only=True)
class FullClerk(Clerk):
    """For a text whose question or options are not known, or a whole document."""

    reply_type = FullReading


def _full(reply: Reading) -> FullReading:
    return reply if isinstance(reply, FullReading) else FullReading(**dict(reply))


def applied(draft: Brief[Any], clerk: Clerk, reading: Reading) -> tuple[Brief[Any], Changes]:
    """The brief after the clerk's cuts."""
    work, texts, reply = clerk.work, clerk.work.texts, _full(reading)

    def within(text: str, spans: Iterable[str]) -> set[Place]:
        return {p for p in clerk.places(spans) if texts[p[0]].whole == text}

    leans = [p for p in clerk.places(reply.leaning) if clerk.said(p) not in draft.names]
    withheld = {*leans, *within(draft.feature, reply.boilerplate if work.document else ())}
    found = sorted(reply.options if work.finds else (), key=lambda option: fold(option.name))
    found = [option for option in found if fold(option.name) not in map(fold, draft.names)]
    # What is about one option goes under its name, so that the text's own order shows nothing.
    about = {o.name: within(o.description, reply.surplus) for o in draft.options if clerk.lopsided}
    for option in found if work.document else ():
        about[option.name] = within(draft.feature, option.passages).difference(*about.values())

    def less(places: Iterable[Place], number: int, start: int = 0, end: int | None = None) -> str:
        part = texts[number].whole[start:end]
        inside = (p for p in places if p[0] == number and start < p[2] and p[1] < start + len(part))
        return without(part, (Cut(max(a - start, 0), b - start) for _, a, b in inside))

    gone = withheld.union(*about.values())
    left = {texts[n].whole: less(gone, n) for n in {p[0] for p in gone} if not texts[n].path}

    def cut(text: str) -> str:
        return left.get(text, text)

    question, context, shown = cut(draft.question), [cut(draft.feature)], []
    if work.asks and reply.question:
        shown.append(f"Question: {reply.question}")
        context.insert(0, "" if question in STOCK_QUESTION.values() else question)
        question = reply.question
    for name in sorted(about, key=fold):
        said = (less(withheld, *place) for place in _joined(about[name], clerk))
        if kept := "\n\n".join(filter(None, said)):
            context.append(f"About {cut(name)}:\n{kept}")
            shown += [] if work.document else [f"Moved from {name} to the feature: {kept}"]
    renamed = {name: cut(name) for name in draft.names}
    if len({fold(name) for name in renamed.values() if name}) < len(renamed):
        renamed = {name: name for name in draft.names}
    options = [Option(name=renamed[o.name], description=cut(o.description)) for o in draft.options]
    options += (Option(name=one_line(o.name), description=o.description) for o in found)
    update = {
        "question": question if words(question) else STOCK_QUESTION[draft.language],
        "feature": "\n\n".join(filter(None, context)),
        "constraints": tuple(filter(words, map(cut, draft.constraints))),
        "options": tuple(options),
    }
    # A plan's author need not be the asker.
    favours = reply.favours if work.document or any(not texts[p[0]].path for p in leans) else None
    names = Names([*draft.names, *(option.name for option in found)])
    joined = [(texts[place[0]], place) for place in _joined(withheld, clerk)]
    return draft.model_copy(update=update), Changes(
        renamed=renamed,
        shown=(*shown, *(f"Option found: {option.name}" for option in found)),
        removed=tuple(one_line(clerk.said(place)) for text, place in joined if not text.path),
        leaning=favours and (names.meant(favours) if names.all else favours),
        left=left,
        spans=tuple((t.path, t.start + a, t.start + b) for t, (_, a, b) in joined if t.path),
    )


def _joined(places: Iterable[Place], clerk: Clerk) -> list[Place]:
    """With neighbours as one."""
    joined: list[Place] = []
    for number, start, end in sorted(places):
        last = joined[-1] if joined else None
        if last and last[0] == number and not unbulleted(clerk.said((number, last[2], start)))[1]:
            joined[-1] = (number, last[1], max(end, last[2]))
        else:
            joined.append((number, start, end))
    return joined
