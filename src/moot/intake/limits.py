"""What a request may hold, and what to say when it holds too much or too little."""

from collections.abc import Sequence

from moot.brief import STOCK_QUESTION, Language, Option
from moot.errors import InputError
from moot.intake.user_input import Understood, UserInput
from moot.text import fold, listing, one_line, plural

MAX_TEXT = 50_000
MAX_DOCUMENT = 200_000
MAX_TERM = 20_000
MAX_ITEM = 10_000
MAX_ITEMS = 200
MAX_LIFTED = 6


def check_sizes(request: UserInput, feature: int = MAX_TEXT) -> None:
    if len(request.options) > MAX_ITEMS:
        raise InputError(
            f"There are {len(request.options):,} options. Keep the strongest {MAX_LIFTED}.",
            code="too-many-options",
        )
    options = [o if isinstance(o, str) else o.name + o.description for o in request.options]
    for what, texts, limit in (
        ("The question", [request.question], MAX_TEXT),
        ("The feature", [request.feature], feature),
        ("An option", options, MAX_ITEM),
        ("A constraint", request.constraints, MAX_ITEM),
        ("The leaning", [request.leaning or ""], MAX_ITEM),
        *((f"The {k}", [v], MAX_TERM) for k, v in request.terms.items() if isinstance(v, str)),
    ):
        if any(len(text) > limit for text in texts):
            raise InputError(
                f"{what} is over the limit of {limit:,} characters. "
                "Shorten it, and give the long material with --exhibit FILE.",
                code="too-long",
            )
    if len(request.constraints) > MAX_ITEMS:
        raise InputError(
            f"There are more than {MAX_ITEMS} constraints. Keep those that rule an option out.",
            code="too-long",
        )


def check_count(
    names: Sequence[str], protocol: str, least: int, most: int, language: Language | None = None
) -> None:
    count = len(names)
    if protocol == "consult" and language == "es" and not least <= count <= most:
        code = "too-few-options" if count < least else "too-many-options"
        raise InputError(_in_spanish(count, least, most), code=code)
    if count < least:
        raise InputError(_too_few(names, protocol, least), code="too-few-options")
    if count > most:
        if count <= 4 and protocol != "pick":
            advice = "Drop the weakest, or use moot pick, which takes 4."
        elif count <= MAX_LIFTED:
            advice = f"Drop the weakest, or use moot pick --max-options {MAX_LIFTED}."
        else:
            advice = "Keep the strongest, or give none and let moot arbitrate propose some."
        shown = [one_line(name)[:40] for name in names[:7]] + (["more"] if count > 7 else [])
        raise InputError(
            f"{protocol} takes at most {most} options, and there are {count}: "
            f"{listing(shown)}. {advice}",
            code="too-many-options",
        )


def check_without_clerk(heard: Understood, protocol: str, least: int) -> None:
    """Code never guesses options from prose, nor a question from a document's first lines."""
    flags = ["each option with -o"] if len(heard.options) < least else []
    if heard.argues and "question" in heard.lacks:
        is_titled = heard.options and heard.question not in STOCK_QUESTION.values()
        flags += [] if is_titled else [f'the question, as in moot {protocol} "QUESTION"']
    if flags:
        raise InputError(
            f"{heard.brief.name if heard.brief else 'The request'} is prose, and no clerk is "
            f"seated to read it. Give {listing(flags)}, or use --clerk with a capable model.",
            code="too-few-options",
        )


def _in_spanish(count: int, least: int, most: int) -> str:
    if count > most:
        return (
            f"consult admite {most} opciones como máximo, y hay {count}. "
            "Quita las más débiles, o usa moot pick."
        )
    return (
        f"consult necesita {least} opciones, y {'solo hay una' if count else 'no hay ninguna'}. "
        'Nómbralas, como en moot consult "¿Redis o Memcached para la caché de sesiones?", o con '
        "-o para cada una. Para una pregunta abierta, usa moot arbitrate."
    )


def _too_few(names: Sequence[str], protocol: str, least: int) -> str:
    if names:
        return (
            f"{protocol} needs {least} options, and found only {one_line(listing(names))[:80]}. "
            'What is the alternative? Add it, for example: -o "Keep things as they are".'
        )
    instead = "leave out --closed" if protocol == "arbitrate" else "use moot arbitrate"
    return (
        f"{protocol} needs {plural(least, 'option')}, and found none. Name them, as in "
        f'moot {protocol} "Redis or Memcached for the session cache?", or with -o for each. '
        f"For an open question, {instead}."
    )


def check_distinct(options: Sequence[Option]) -> None:
    seen = set()
    for option in options:
        if fold(option.name) in seen:
            raise InputError(
                f'Two options are the same: "{option.name}". Give each a name of its own.',
                code="duplicate-options",
            )
        seen.add(fold(option.name))
