"""The grammar of a question that holds a choice, in English and Spanish."""

import re
from dataclasses import dataclass

from moot.brief import STOCK_QUESTION, Language
from moot.intake import grammar
from moot.intake.faithful import FORM
from moot.intake.lists import first_separator, items_of, list_start, trimmed
from moot.patterns import lazy
from moot.redact.leanings import cues
from moot.redact.leanings.names import Names
from moot.redact.leanings.prose import (
    ATOM,
    capital,
    language_of,
    passages,
    sentences,
    shadow,
    unbulleted,
    words,
)

# No one lists options in a longer sentence, and the bound keeps the grammar linear.
LONGEST_SENTENCE = 600
_TOPIC = lazy(r"(?:\[[^\[\]]{2,30}\]:? *)*")


@dataclass(frozen=True)
class Choice:
    """A sentence cut around its list of options."""

    head: str
    items: tuple[str, ...]
    tail: str


@dataclass(frozen=True)
class Parsed:
    """`question` has the list of `options` taken out."""

    question: str
    options: tuple[str, ...] = ()


def parse_question(text: str, known: Names | None = None) -> Parsed:
    """Find the choice in a question. With `known` options, their list is looked for first."""
    language = language_of(text) or "en"
    parts = list(passages(text))
    alone = sum(bool(part.strip()) for part, _ in parts) == 1
    found: list[tuple[int, int, str, Choice]] = []
    for place, (part, code) in enumerate(parts):
        lead = unbulleted(part)[0]
        topic = _TOPIC.match(part, len(lead))
        if topic and not cues.TAG.fullmatch(shadow(topic[0]).strip("[]: ")):
            lead += topic[0]
        sentence = " ".join(part[len(lead) :].split())
        if code or len(sentence) > LONGEST_SENTENCE:
            continue
        asks = sentence.endswith("?") or bool(grammar.ANNOUNCES.search(shadow(sentence)))
        listed = _listed(sentence, known) if known and (asks or alone) else None
        choice = listed or _choice(sentence, language)
        closes = place == len(parts) - 1 and "?" not in text and not sentence.endswith(".")
        bare = choice and not choice.head and (closes or (place == 0 and not choice.tail))
        if choice and (asks or alone or bare):
            found.append((2 * bool(listed) + asks, -place, lead, choice))
    if not found:
        return Parsed(text)
    _, back, lead, choice = max(found, key=lambda entry: entry[:2])
    before = "".join(part for part, _ in parts[:-back])
    after = "".join(part for part, _ in parts[1 - back :])
    asked = _asked(choice, language)
    if asked == STOCK_QUESTION[language] and before.endswith("?"):
        lead = asked = ""
    return Parsed(
        f"{before}{lead}{asked}{after}".strip(),
        tuple(_unquoted(_completed(item, choice.items[0])) for item in choice.items),
    )


def put_forward(text: str, known: Names) -> tuple[str, str] | None:
    """For "Should we use Redis here?" beside other options: the neutral question, and Redis."""
    first, *others = sentences(text) or [""]
    asked, named = _bare(first), known.mentioned(first)
    lead = grammar.PROPOSES.match(shadow(asked))
    if not lead or len(named) != 1 or len(known.all) < 2:
        return None
    if not shadow(asked).startswith(shadow(named[0]), lead.end()):
        return None
    tail = asked[lead.end() + len(named[0]) :]
    if tail and not (grammar.TAIL.match(shadow(tail)) or grammar.SHORT_TAIL.match(shadow(tail))):
        return None
    neutral = _asked(Choice("", (named[0],), tail.strip()), language_of(text) or "en")
    return neutral + "".join(others), named[0]


def _completed(item: str, first: str) -> str:
    """After "one table", "two" is "two tables"."""
    if not (one := grammar.ONE_OF.fullmatch(shadow(first))) or item not in grammar.SEVERAL:
        return item
    noun = first[one.start(1) :]
    if noun.endswith("y") and noun[-2:-1] not in "aeiou":
        noun = f"{noun[:-1]}ie"
    return f"{item} {noun}{'es' if noun.endswith(('s', 'x', 'ch', 'sh')) else 's'}"


def _unquoted(item: str) -> str:
    wrapped = len(item) > 2 and item[0] == item[-1] and item[0] in "\"'`"
    return item[1:-1] if wrapped and item[0] not in item[1:-1] else item


def _bare(sentence: str) -> str:
    return sentence.replace("¿", "").rstrip("?!.… ").strip()


def _listed(sentence: str, known: Names) -> Choice | None:
    text = _bare(sentence)
    for run in known.runs(text):
        head, tail = text[: run[0].start].rstrip(' `"'), text[run[-1].end :].lstrip(' `"')
        if sorted(mention.name for mention in run) == sorted(known.all):
            return Choice(head, tuple(mention.name for mention in run), tail)
    return None


def _choice(sentence: str, language: Language) -> Choice | None:
    text = _bare(sentence)
    # What is quoted or bracketed is one word, and an idiom's "or" separates nothing.
    low = ATOM.sub(lambda match: "_" * len(match[0]), shadow(text))
    low = grammar.IDIOM.sub(lambda match: "_" * len(match[0]), low)
    first = first_separator(low, language)
    start = list_start(low, first.start()) if first else None
    if not first or start is None:
        return None
    asks = "?" in sentence or grammar.INVERTED.match(low, start) or grammar.MODAL.match(low, start)
    if not asks and grammar.FINITE.search(low, start, first.start()):
        return None
    stop = grammar.DELIMITER.search(low, first.end())
    end = stop.start() if stop else len(low)
    spans = items_of(low, start, end, first.re)
    if len(spans) < 2:
        return None
    spans = trimmed(low, spans)
    items = tuple(text[a:b].strip() for a, b in spans)
    # "… or will it hold?" is a second question, and no name for a course of action.
    long = (a for a, b in spans[1:] if len(low[a:b].split()) > 2)
    if any(grammar.INVERTED.match(low, a) and not low.startswith("do ", a) for a in long):
        return None
    if not all(words(item) for item in items) or any(len(item.split()) > 14 for item in items):
        return None
    head = text[: spans[0][0]].strip()
    if not head and any(grammar.FINITE.search(low[a:b]) for a, b in spans):
        return None
    real = tuple(item for item in items if shadow(item) not in grammar.NO_OPTION)
    return Choice(head, real, text[spans[-1][1] :].strip()) if real else None


def _asked(choice: Choice, language: Language) -> str:
    """The question again, with "which option" for its list."""
    head, tail = choice.head.rstrip(" ,:;-–—?"), choice.tail
    tail = tail if tail[:1] in ",;:" else f" {tail}"
    low = shadow(head)
    marks = [mark.end() for mark in re.finditer(r"[,:;?] | [-–—] ", low)]
    context, clause = (head[: marks[-1]], head[marks[-1] :]) if marks else ("", head)
    low, spanish = shadow(clause) + " ", language == "es"
    which, opening = ("qué opción", "¿") if spanish else ("which option", "")
    lead, pair = grammar.LEAD_IN.match(low), grammar.PAIRING.search(low)
    if grammar.OPEN.match(low) and not (lead and lead.end() == len(low)) and not pair:
        core = clause
    elif head != choice.head and clause and not (lead and lead.end() == len(low)):
        context, core = f"{head}{', ' if choice.head.endswith(',') else ': '}", ""
    elif pair and pair.end() == len(low):
        kept = clause[: pair.start()].strip()
        context, core = (f"{context}{kept}: " if set(words(kept)) - FORM else context), ""
    elif grammar.PLAIN.fullmatch(low) or not clause:
        core = ""
    elif grammar.INVERTED.match(low) and not spanish:
        acts = grammar.VERB.match(shadow(choice.items[0])) and not grammar.VERB.search(low)
        core = f"{which} {clause[0].lower()}{clause[1:]}{' choose' if acts else ''}"
    else:
        core = f"{clause} {which}"
    if not core:
        if compared := grammar.COMPARED.match(shadow(tail)):
            tail = tail[compared.end() :]
        default = STOCK_QUESTION[language].strip("¿?")
        core = default[0].lower() + default[1:]
    core = core if context and not context.endswith("? ") else capital(core)
    return f"{capital(context)}{opening}{core}{tail}".rstrip(" ,;:") + "?"
