"""The check that nothing the user wrote goes missing: a passage is sent, or it is listed."""

from collections.abc import Iterable

from moot.redact.leanings.prose import sentences, unbulleted, words
from moot.text import one_line

FORM = frozenset(
    """a an the and or vs v versus either than rather instead of over between among to with for
    against should shall do does would can could must is are be it we i you one they m re s t d am
    us me let need have use using choose choosing choice choices pick picking go adopt prefer select
    recommend get away make makes more sense better best wiser safer ok okay worth enough fine right
    fit which what about thoughts compare comparing comparison pros cons decide deciding decision
    torn stuck debating not sure unsure wondering whether if help please tell so well then now but
    hey hi just really maybe simply quick question option options approach alternative alternatives
    candidates considered first second third fourth last former latter here title name description
    notes feature context problem statement background drivers constraints requirements hard files
    exhibits exclude leaning el la los las lo o u y e bien entre con en que cual es seria mejor mas
    nos conviene deberia deberiamos debo debemos usar usamos uso utilizar elegir elegimos elijo
    escoger decidir dudo dudamos comparar opcion opciones alternativa pregunta restricciones
    """.split()  # noqa: SIM905
)
"""The words that frame a choice or head a part of a brief. Seats get the same in moot's words."""


def unaccounted(written: Iterable[str], accounted: Iterable[str]) -> list[str]:
    """The passages of `written` that hold a word which is in none of the `accounted` texts."""
    known = FORM.union("abcdefgh12345678", *map(words, accounted))
    passages = (unbulleted(sentence)[1] for text in written for sentence in sentences(text))
    return [one_line(passage) for passage in passages if not known.issuperset(words(passage))]
