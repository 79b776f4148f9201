"""Keeping the presentation of the options even."""

import hashlib
from collections.abc import Sequence

from moot.brief import Notice, Option
from moot.text import fold, plural


def lopsided(options: Sequence[Option]) -> Notice | None:
    """A warning if one option has over three times the words of another, and 12 more."""
    sizes = sorted((len(f"{o.name} {o.description}".split()), o.name) for o in options)
    if not sizes:
        return None
    (least, short), (most, long) = sizes[0], sizes[-1]
    if most <= 3 * least or most - least < 12:
        return None
    return Notice(
        code="lopsided",
        message=f"{long} is described in {plural(most, 'word')} and {short} in {least}. "
        "Judges favour detail: describe the options alike.",
    )


def base_order(options: Sequence[Option], seed: int) -> tuple[Option, ...]:
    """An order that depends on the names and the seed alone."""
    ordered = sorted(options, key=lambda o: (fold(o.name), o.name, o.description))
    # A hash and not random.shuffle, whose algorithm may change between Python versions.
    places = sorted(
        range(len(ordered)), key=lambda place: hashlib.sha256(f"{seed}:{place}".encode()).digest()
    )
    return tuple(ordered[place] for place in places)
