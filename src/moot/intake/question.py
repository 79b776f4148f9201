"""The grammar of a question that holds a choice, in English and Spanish."""

import re
from dataclasses import dataclass

from moot.brief import Language
from moot.intake import grammar
from moot.intake.names import Names
from moot.intake.prose import capital, language_of, sentences, shadow, stretches, unbulleted, words

# No one lists options in a longer sentence, and the bound keeps the grammar linear.
LONGEST_SENTENCE = 600
DEFAULT: dict[Language, str] = {
    "en": "Which option should we choose?",
    "es": "¿Qué opción conviene elegir?",
}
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
    if asked == DEFAULT[language] and before.endswith("?"):
        lead = asked = ""
    joined = f" {'o' if language == 'es' else 'or'} ".join(sorted(choice.items, key=shadow))
    in_order = f"{choice.head} {joined} {choice.tail}".strip(" ¿")
    return Parsed(
        f"{before}{lead}{asked}{after}".strip(),
        tuple(_unquoted(item) for item in choice.items),
        f"{before}{lead}{'¿' * (language == 'es')}{in_order}?{after}".strip(),
    )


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
    pair = grammar.PAIRING.search(low)
    separator = grammar.SEPARATOR[language]
    first = separator.search(low)
    if pair and (not first or first.start() > pair.end()) and not grammar.OPEN.match(low):
        separator = first and separator or grammar.PAIRED
        first = separator.search(low, pair.end())
    if not first:
        return None
    start = _list_start(low, first.start())
    if start is None:
        return None
    stop = grammar.STOP.search(low, first.end())
    end = stop.start() if stop else len(low)
    spans = _items(low, start, end, separator)
    if len(spans) < 2:
        return None
    spans = _trimmed(low, spans)
    items = tuple(text[a:b].strip() for a, b in spans)
    if not all(words(item) for item in items) or any(len(item.split()) > 14 for item in items):
        return None
    head = text[: spans[0][0]].strip()
    if not head and any(grammar.FINITE.search(low[a:b]) for a, b in spans):
        return None
    real = tuple(item for item in items if not grammar.NO_OPTION.fullmatch(shadow(item)))
    return Choice(head, real, text[spans[-1][1] :].strip()) if real else None


def _list_start(low: str, separator: int) -> int | None:
    """Where the clause that holds the list begins, after its lead-in. None if it holds no choice."""
    start = 0
    for mark in grammar.DELIMITER.finditer(low, 0, separator + 1):
        start = mark.end()
    while (comma := low.find(", ", start, separator)) >= 0:
        clause = low[start:comma]
        lead = grammar.LEAD_IN.match(clause)
        rest = clause[lead.end() :] if lead else clause
        asks_next = grammar.LEAD_IN.match(low, comma + 2) or grammar.MODAL.match(low, comma + 2)
        if rest.strip() and not grammar.CONTEXT.match(rest.strip()) and not asks_next:
            break
        start = comma + 2
    if start > separator:
        return None
    if pair := grammar.PAIRING.search(low, start, separator):
        return pair.end()
    if lead := grammar.LEAD_IN.match(low, start, separator + 1):
        return lead.end()
    return None if grammar.OPEN.match(low, start) else start


def _items(low: str, start: int, end: int, separator: re.Pattern[str]) -> list[tuple[int, int]]:
    """The spans between separators, and between the commas before the last separator."""
    found = list(separator.finditer(low, max(start - 1, 0), end))
    if not found or found[0].start() < start:
        return []
    cuts = [match.span() for match in found]
    commas = re.compile(", ").finditer(low, start, found[-1].start())
    cuts += [m.span() for m in commas if not any(a <= m.start() < b for a, b in cuts)]
    cuts.sort()
    if (comma := low.find(", ", cuts[-1][1], end)) >= 0:
        end = comma
    return list(zip([start, *(b for _, b in cuts)], [*(a for a, _ in cuts), end], strict=True))


def _trimmed(low: str, spans: list[tuple[int, int]]) -> list[tuple[int, int]]:
    """Without the words before the first option and after the last that belong to them all."""
    (start, stop), *rest = spans
    rest = [(m.end() if (m := grammar.ASKS_AGAIN.match(low, a, b)) else a, b) for a, b in rest]
    modal = grammar.MODAL.match(low, start, stop + 1)
    start = modal.end() if modal else start
    verbs = [grammar.VERB.match(low, a, b) for a, b in [(start, stop), *rest]]
    actions = all(verbs) or bool(grammar.NO_OPTION.fullmatch(low[slice(*rest[-1])]))
    if actions and len({verb[0] for verb in verbs if verb}) == 1 and all(verbs):
        # "use X or use Y"
        if all(
            verb and grammar.USE.fullmatch(verb[0]) and verb.end() < verb.endpos for verb in verbs
        ):
            actions = False
            rest = [(v.end() + 1, b) for v, (_, b) in zip(verbs[1:], rest, strict=True) if v]
    if not actions and (modal or verbs[0] or grammar.SUBJECT.match(low, start)):
        start, rest = _after_shared_words(low, start, stop, rest)
    last, end = rest[-1]
    others = {word for a, b in [(start, stop), *rest[:-1]] for word in low[a:b].split()}
    for pattern in (grammar.TAIL,) if actions else (grammar.TAIL, grammar.SHORT_TAIL):
        for tail in pattern.finditer(low, last, end):
            if tail[0].strip() not in others:
                end = tail.start()
                break
            others.discard(tail[0].strip())
    return [(start, stop), *rest[:-1], (last, end)]


def _after_shared_words(
    low: str, start: int, stop: int, rest: list[tuple[int, int]]
) -> tuple[int, list[tuple[int, int]]]:
    """In "store sessions in Redis or in Postgres", the options start after each "in"."""
    if again := grammar.PREPOSITION.match(low, *rest[-1]):
        same = list(re.compile(rf"\b{again[0]}").finditer(low, start, stop))
        if same:
            cut = [(a + len(again[0]) * low.startswith(again[0], a), b) for a, b in rest]
            return same[-1].end(), cut
        if other := list(grammar.PREPOSITION.finditer(low, start, stop)):
            return other[-1].start(), rest
    verb = next((v for v in grammar.VERB.finditer(low, start, stop) if v.end() < stop), None)
    if verb and grammar.USE.fullmatch(verb[0]):
        return verb.end() + 1, rest
    bounds = [match.end() for match in grammar.PREPOSITION.finditer(low, start, stop)]
    if bounds:
        return bounds[-1], rest
    if verb:
        start = verb.end() + 1
    elif not grammar.SUBJECT.match(low, start):
        return start, rest
    # "deploy the service weekly or daily": the first option is as long as the next one.
    following = grammar.TAIL.split(low[slice(*rest[0])])[0].split()
    own = [word.start() for word in re.compile(r"\S+").finditer(low, start, stop)]
    determined = grammar.SUBJECT.match(low, start) and not grammar.SUBJECT.match(low, rest[0][0])
    return (own[-len(following)] if determined and 0 < len(following) < len(own) else start), rest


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
        core = f"{which} {clause[0].lower()}{clause[1:]}"
    else:
        core = f"{clause} {which}"
    if not core:
        if compared := grammar.COMPARED.match(shadow(tail)):
            tail = tail[compared.end() :]
        default = DEFAULT[language].strip("¿?")
        core = default[0].lower() + default[1:]
    core = core if context and not context.endswith("? ") else capital(core)
    return f"{capital(context)}{opening}{core}{tail}".rstrip(" ,;:") + "?"
