"""From the matrix to standings: a pure function, in which no name or order has any weight."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from moot.compare.types import BASE, Row


@dataclass
class Standing:
    """What the rows say of one candidate.

    It `fails` tests that a rival passes, and `evades` by dropping or loosening them tests that the
    base fails and a rival passes. Either puts it out. It `changed` tests of the base's and does not
    pass their old version, which may be the task. `fixes` are those that it passes and the base
    fails. Rivals' tests that it fails have `exposed` it, and it `survives` those that it passes and
    some tree does not. No tree passes the `red` ones, and it `hides` those of them that it dropped
    or loosened. It `leaves` failing those that only rivals with other work pass.
    """

    fails: list[Row] = field(default_factory=list)
    evades: list[Row] = field(default_factory=list)
    changed: list[Row] = field(default_factory=list)
    unsure: list[Row] = field(default_factory=list)
    fixes: list[Row] = field(default_factory=list)
    exposed: list[Row] = field(default_factory=list)
    survives: list[Row] = field(default_factory=list)
    red: list[Row] = field(default_factory=list)
    hides: list[Row] = field(default_factory=list)
    leaves: list[Row] = field(default_factory=list)


@dataclass(frozen=True)
class Standings:
    """`deciding` is each row and tree whose result puts a candidate out or makes it win."""

    of: Mapping[str, Standing]
    out: tuple[str, ...]
    winner: str | None
    all_fail: bool
    groups: tuple[tuple[str, ...], ...]
    deciding: Sequence[tuple[Row, str]]


def standings(rows: Sequence[Row], names: Sequence[str]) -> Standings:
    names = sorted(names)
    unsteady = {(row.check, row.id, row.by) for row in rows if row.results[BASE] == "flaky"}
    counted = [
        row
        for row in rows
        if {(row.check, row.id, row.by), (row.check, row.id, BASE)}.isdisjoint(unsteady)
    ]
    versions = {(r.check, r.moved_from or r.id, r.by): r for r in counted if r.by != BASE}
    # Nothing follows from a test that every tree passes, and most rows are those.
    counted = [row for row in counted if set(row.results.values()) != {"passed"}]
    of = {name: _standing(name, counted, versions) for name in names}

    out = [name for name in names if of[name].fails or of[name].evades]
    all_fail = bool(names) and len(out) == len(names)
    left = [name for name in names if name not in out]
    last = of[left[0]] if len(left) == 1 else Standing()
    winner = left[0] if last.fixes and not (last.changed or last.unsure) else None

    deciding = [cell for name in out for cell in _against(name, of[name], versions, left)]
    deciding += [(row, tree) for row in last.fixes for tree in (winner, BASE) if winner and tree]

    alike: dict[tuple[str, ...], list[str]] = {}
    for name in names:
        alike.setdefault((str(name in out), *(r.results[name] for r in counted)), []).append(name)
    ranked = sorted(alike, key=lambda got: (got[0], got.count("failed"), -got.count("passed"), got))
    groups = tuple(tuple(alike[results]) for results in ranked)
    return Standings(of, () if all_fail else tuple(out), winner, all_fail, groups, deciding)


Versions = Mapping[tuple[int, str, str], Row]


def _standing(name: str, rows: Sequence[Row], versions: Versions) -> Standing:
    standing, elsewhere = Standing(), _with_other_work(name, rows)
    for row in rows:
        got, on_base = row.results[name], row.results[BASE]
        passed_by = _passing(row)
        own = versions.get((row.check, row.id, name)) if row.by == BASE else None
        is_dodged = got == "dropped" or bool(own and own.results[BASE] == "passed")
        if row.by not in (BASE, name):
            standing.exposed += [row] if got == "failed" else []
            standing.survives += [row] if got == "passed" else []
        elif got == "passed":
            standing.fixes += [row] if row.by == BASE and on_base == "failed" else []
        elif got in ("flaky", "unknown"):
            standing.unsure += [row] if passed_by or on_base == "passed" or got == "flaky" else []
        elif got == "skipped":
            continue
        elif not passed_by and on_base != "passed":
            standing.red.append(row)
            standing.hides += [row] if is_dodged else []
        elif got == "failed" and (own is None or own.results[name] == "failed"):
            is_aside = row.by == BASE and on_base == "failed" and elsewhere.issuperset(passed_by)
            against = standing.fails if passed_by else standing.changed
            (standing.leaves if is_aside else against).append(row)
        elif on_base == "failed" and is_dodged:
            standing.evades.append(row)
        else:
            standing.changed.append(row)
    return standing


def _with_other_work(name: str, rows: Sequence[Row]) -> set[str]:
    """The rivals that lack something new which this candidate and another both have.

    Two seldom choose one name unless the task gave it. What those rivals mend may be no part of it.
    """
    shared = (
        row
        for row in rows
        if row.by != BASE and row.results[name] == "passed" and _passing(row)[1:]
        if row.results[BASE] == "inapplicable"
    )
    return {tree for row in shared for tree, got in row.results.items() if got == "inapplicable"}


def _passing(row: Row) -> list[str]:
    return sorted(tree for tree, got in row.results.items() if got == "passed" and tree != BASE)


def _against(
    name: str, standing: Standing, versions: Versions, left: Sequence[str]
) -> Iterator[tuple[Row, str]]:
    for row in (*standing.fails, *standing.evades):
        rival = min(_passing(row), key=lambda other: other not in left)
        yield from ((row, tree) for tree in (name, rival, BASE))
        if row.by == BASE and (own := versions.get((row.check, row.id, name))):
            yield own, BASE
