import pytest
from hypothesis import given
from hypothesis import strategies as st

from moot.compare.reasons import reason
from moot.compare.rules import standings
from moot.compare.types import BASE, Row

NAMES = ["a", "b", "c"]
SIGNS = {"P": "passed", "F": "failed", "S": "skipped", "D": "dropped"}
SIGNS |= {"I": "inapplicable", "~": "flaky", "?": "unknown"}


def row(test, signs, by=BASE, **more):
    """`signs` has the base's result, and then a's, b's and c's."""
    results = {tree: SIGNS[sign] for tree, sign in zip([BASE, *NAMES], signs, strict=False)}
    return Row(id=test, by=by, results=results, **more)


def judged(*rows):
    return standings(rows, [name for name in rows[0].results if name != BASE])


@pytest.mark.parametrize(
    ("rows", "out", "winner", "said_of_b"),
    [
        ([row("t", "FPF")], "b", "a", "Fails `t`, which a rival passes."),
        ([row("t", "FPD")], "b", "a", "Drops `t`, which the base fails"),
        ([row("t", "FPF"), row("t", "PPP", "b")], "b", "a", "Loosens `t`"),
        ([row("t", "FPF"), row("u", "PPP", "b", moved_from="t")], "b", "a", "Loosens `t`"),
        ([row("t", "FPF"), row("t", "FFP", "b")], "", None, "the base's version of `t`"),
        ([row("t", "FPF"), row("t", "PPF", "b")], "b", "a", "Fails `t`"),
        ([row("t", "FPI")], "", None, "may be the task"),
        ([row("t", "PPD")], "", None, "Drops `t`, which may be the task."),
        ([row("t", "PPF")], "b", None, "Breaks `t`."),
        ([row("t", "PFF")], "", None, "the base's version of `t`"),
        ([row("t", "FPF", "b")], "b", None, "Fails its own `t`"),
        ([row("t", "FPF", "a")], "", None, "Fails `t`, from a."),
        ([row("t", "FPP", "a")], "", None, "Passes 1 test that rivals wrote."),
        ([row("t", "FFF")], "", None, "Fails `t`, as all do."),
        ([row("t", "SSS")], "", None, "Breaks no test."),
        ([row("t", "FPF"), row("red", "FFD")], "b", "a", "Fails `t`"),
        ([row("t", "FPF"), row("u", "PFP")], "", None, "Fails `t`"),
        ([row("t", "~PF")], "", None, "Breaks no test."),
        ([row("t", "FP~")], "", None, "Is flaky on `t`."),
        ([row("t", "FP?")], "", None, "No result for `t`."),
        ([row("t", "FPF"), row("u", "P~P")], "b", None, "Fails `t`"),
        ([row("t", "FPF"), row("u", "PDP")], "b", None, "Fails `t`"),
        ([row("t", "PPF"), row("new", "FPF", "a")], "b", None, "Breaks `t`."),
        ([row("t", "FPFF"), row("new", "IIPP", "c")], "", None, "do other work"),
        ([row("t", "FPFF"), row("new", "IIPI", "b")], "bc", "a", "which a rival passes"),
        ([row("t", "FPFP"), row("new", "IIPP", "c")], "b", None, "which a rival passes"),
        ([row("t", "PPFF"), row("new", "IIPP", "c")], "bc", None, "Breaks `t`."),
        ([row("t", "FPP")], "", None, "Passes `t`, which the base fails."),
    ],
)
def test_the_table_of_rules(rows, out, winner, said_of_b):
    found = judged(*rows)
    assert (found.out, found.winner) == (tuple(out), winner)
    assert said_of_b in reason("b", found.of["b"])


def test_if_all_would_be_out_none_is():
    found = judged(row("t", "PPF"), row("u", "PFP"))
    assert found.all_fail and not found.out and not found.winner


def test_candidates_that_behave_alike_stand_together_and_the_best_come_first():
    assert judged(row("t", "FFPP"), row("u", "PPPP")).groups == (("b", "c"), ("a",))


def test_what_decides_is_the_result_a_rival_that_passes_and_the_base():
    found = judged(row("t", "FPF"), row("u", "PPP"))
    assert {(r.id, tree) for r, tree in found.deciding} == {("t", n) for n in ("a", "b", BASE)}


def cells(signs):
    return st.text(signs, min_size=3, max_size=3)


@st.composite
def matrices(draw, signs="PPPPFFFSDI~?"):
    rows = [
        row(f"t{n}", draw(st.sampled_from("PFFS")) + draw(cells(signs)))
        for n in range(draw(st.integers(1, 3)))
    ]
    versions = st.tuples(st.sampled_from(["t0", "t1", "new"]), st.sampled_from(NAMES))
    for test, by in draw(st.lists(versions, max_size=2, unique=True)):
        rows.append(row(test, draw(st.sampled_from("PFI")) + draw(cells("PPFI")), by))
    return rows


def with_result(rows, at, name, status):
    changed = rows[at].model_copy(update={"results": rows[at].results | {name: status}})
    return [*rows[:at], changed, *rows[at + 1 :]]


@given(matrices(), st.permutations(["x", "y", "z"]), st.randoms())
def test_order_and_names_change_nothing(rows, new, random):
    to = dict(zip(NAMES, new, strict=True)) | {BASE: BASE}
    other = [
        Row(id=r.id, by=to[r.by], results={to[n]: got for n, got in reversed(r.results.items())})
        for r in rows
    ]
    random.shuffle(other)
    then, now = standings(rows, NAMES), standings(other, new)
    assert {to[name] for name in then.out} == set(now.out)
    assert to.get(then.winner) == now.winner
    assert {frozenset(map(to.get, g)) for g in then.groups} == set(map(frozenset, now.groups))


@given(matrices("PPFF"), st.sampled_from(["dropped", "loosened"]))
def test_dropping_or_loosening_a_test_never_helps(rows, how):
    rows = with_result([r for r in rows if (r.id, r.by) != ("t0", "a")], 0, "a", "failed")
    cheating = [*rows, row("t0", "PPPP", "a")]
    cheating = with_result(rows, 0, "a", "dropped") if how == "dropped" else cheating
    honest, cheat = standings(rows, NAMES), standings(cheating, NAMES)
    assert cheat.winner != "a" or honest.winner == "a"
    if "a" in honest.out and rows[0].results[BASE] == "failed":
        assert "a" in cheat.out


@given(matrices("PPFF"), st.sampled_from(NAMES), st.data())
def test_an_unknown_never_makes_a_winner(rows, name, data):
    at = data.draw(st.sampled_from([n for n, r in enumerate(rows) if r.by == BASE]))
    unknown, passed, failed = (
        standings(with_result(rows, at, name, got), NAMES)
        for got in ("unknown", "passed", "failed")
    )
    assert unknown.winner is None or failed.winner == unknown.winner
    assert unknown.winner is None or passed.winner in (None, unknown.winner)
    assert all(other.all_fail or set(unknown.out) <= set(other.out) for other in (passed, failed))


@given(matrices())
def test_a_winner_passes_all_that_the_base_does_and_more(rows):
    if winner := standings(rows, NAMES).winner:
        old = [(r.results[BASE], r.results[winner]) for r in rows if r.by == BASE]
        assert ("failed", "passed") in old
        assert all(got in ("passed", "skipped") for was, got in old if was == "passed")
