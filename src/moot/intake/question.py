"""The grammar of a question that holds a choice, in English and Spanish."""

import re
from dataclasses import dataclass

from moot.brief import STOCK_QUESTION, Language
from moot.intake import grammar
from moot.intake.lists import first_separator, items_of, list_start, trimmed
from moot.intake.names import Names
from moot.intake.prose import capital, language_of, sentences, shadow, stretches, unbulleted, words

# No one lists options in a longer sentence, and the bound keeps the grammar linear.
LONGEST_SENTENCE = 600
_ATOM = re.compile(r"`[^`]*`|\"[^\"]*\"|\([^()]*\)|(?<!\w)'[^']*'(?!\w)")


@dataclass(frozen=True)
class Choice:
    """A sentence cut around its list of options."""

    head: str
    items: tuple[str, ...]
    tail: str


@dataclass(frozen=True)
class Parsed:
    """`question` has the list taken out. `in_order` keeps it, alphabetically."""

    question: str
    options: tuple[str, ...] = ()
    in_order: str = ""


def parse_question(text: str, known: Names | None = None) -> Parsed:
    """Find the choice in a question. With `known` options, their list is looked for first."""
    language = language_of(text) or "en"
    parts = [
        (part, code)
        for piece, code in stretches(text)
        for part in ([piece] if code else sentences(piece))
    ]
    alone = sum(bool(part.strip()) for part, _ in parts) == 1
    found: list[tuple[int, int, str, Choice]] = []
    for place, (part, code) in enumerate(parts):
        lead = unbulleted(part)[0]
        sentence = " ".join(part[len(lead) :].split())
        if code or len(sentence) > LONGEST_SENTENCE:
            continue
        asks = sentence.endswith("?") or bool(grammar.ANNOUNCES.search(shadow(sentence)))
        listed = _listed(sentence, known) if known and (asks or alone) else None
        choice = listed or _choice(sentence, language)
        if choice and (asks or alone or (place == 0 and not choice.head and not choice.tail)):
            found.append((2 * bool(listed) + asks, -place, lead, choice))
    if not found:
        return Parsed(text, in_order=text)
    _, back, lead, choice = max(found, key=lambda entry: entry[:2])
    before = "".join(part for part, _ in parts[:-back])
    after = "".join(part for part, _ in parts[1 - back :])
    asked = _asked(choice, language)
    if asked == STOCK_QUESTION[language] and before.endswith("?"):
        lead = asked = ""
    joined = f" {'o' if language == 'es' else 'or'} ".join(sorted(choice.items, key=shadow))
    in_order = f"{choice.head} {joined} {choice.tail}".strip(" ¿")
    return Parsed(
        f"{before}{lead}{asked}{after}".strip(),
        tuple(_unquoted(_completed(item, choice.items[0])) for item in choice.items),
        f"{before}{lead}{'¿' if language == 'es' else ''}{in_order}?{after}".strip(),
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
    if not (one := grammar.ONE_OF.fullmatch(shadow(first))) or not grammar.SEVERAL.fullmatch(item):
        return item
    noun = re.sub(r"(?<=[^aeiou])y$", "ie", first[one.start(1) :])
    return f"{item} {noun}{'es' if noun.endswith(('s', 'x', 'ch', 'sh')) else 's'}"


def _unquoted(item: str) -> str:
    wrapped = len(item) > 2 and item[0] == item[-1] and item[0] in "\"'`"
    return item[1:-1] if wrapped and item[0] not in item[1:-1] else item


def _bare(sentence: str) -> str:
    return sentence.replace("¿", "").rstrip("?!.… ").strip()


def _listed(sentence: str, known: Names) -> Choice | None:
    text = _bare(sentence)
    for start, end in known.runs(text):
        items = known.mentioned(text[start:end])
        if len(items) == len(known.all):
            return Choice(text[:start].strip(), tuple(items), text[end:].strip())
    return None


def _choice(sentence: str, language: Language) -> Choice | None:
    text = _bare(sentence)
    # What is quoted or bracketed is one word, and an idiom's "or" separates nothing.
    low = _ATOM.sub(lambda match: "_" * len(match[0]), shadow(text))
    low = grammar.IDIOM.sub(lambda match: "_" * len(match[0]), low)
    first = first_separator(low, language)
    start = list_start(low, first.start()) if first else None
    if not first or start is None:
        return None
    asks = "?" in sentence or grammar.INVERTED.match(low, start) or grammar.MODAL.match(low, start)
    if not asks and grammar.FINITE.search(low, start, first.start()):
        return None
    stop = grammar.STOP.search(low, first.end())
    end = stop.start() if stop else len(low)
    spans = items_of(low, start, end, first.re)
    if len(spans) < 2:
        return None
    spans = trimmed(low, spans)
    items = tuple(text[a:b].strip() for a, b in spans)
    if not all(words(item) for item in items) or any(len(item.split()) > 14 for item in items):
        return None
    head = text[: spans[0][0]].strip()
    if not head and any(grammar.FINITE.search(low[a:b]) for a, b in spans):
        return None
    real = tuple(item for item in items if not grammar.NO_OPTION.fullmatch(shadow(item)))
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
        context, core = (f"{context}{kept}: " if len(kept.split()) > 6 else context), ""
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
