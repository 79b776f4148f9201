"""A candidate's standing, in a sentence or two that stand beside its name."""

from collections.abc import Iterator, Sequence

from moot.compare.rules import Standing
from moot.compare.types import BASE, Row, named
from moot.text import listing, plural


def reason(name: str, standing: Standing) -> str:
    otherwise = f"Fails {named(standing.red)}, as all do." if standing.red else "Breaks no test."
    if standing.survives and not standing.exposed:
        otherwise += f" Passes {plural(len(standing.survives), 'test')} that rivals wrote."
    return " ".join(list(_said(name, standing))[:2]) or otherwise


def _said(name: str, standing: Standing) -> Iterator[str]:
    def dodges(rows: Sequence[Row]) -> str:
        return f"{'Drops' if rows[0].results[name] == 'dropped' else 'Loosens'} {named(rows)}"

    if rows := standing.evades:
        yield f"{dodges(rows)}, which the base fails and a rival passes."
    if rows := standing.fails:
        broken = [row for row in rows if row.by == BASE and row.results[BASE] == "passed"]
        whose = "" if rows[0].by == BASE else "its own "
        fails = f"Fails {whose}{named(rows)}, which a rival passes."
        yield f"Breaks {named(broken)}." if broken else fails
    if standing.evades or standing.fails:
        return
    if rows := standing.unsure:
        is_flaky = rows[0].results[name] == "flaky"
        why = f"No result for {named(rows)}. {rows[0].messages.get(name, '')}".strip()
        yield f"Is flaky on {named(rows)}." if is_flaky else why
    if rows := standing.changed:
        is_dropped = rows[0].results[name] == "dropped"
        verb = "Drops" if is_dropped else "Does not pass the base's version of"
        yield f"{verb} {named(rows)}, which may be the task."
    if rows := standing.leaves:
        yield f"Fails {named(rows)}, as the base does. The rivals that pass it do other work."
    if rows := standing.fixes:
        yield f"Passes {named(rows)}, which the base fails."
    if rows := standing.hides:
        yield f"{dodges(rows)}, which no tree passes."
    if rows := standing.exposed:
        yield f"Fails {named(rows)}, from {listing(dict.fromkeys(row.by for row in rows))}."
