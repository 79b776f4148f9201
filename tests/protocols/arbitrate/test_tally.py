from hypothesis import given
from hypothesis import strategies as st

from moot.protocols.arbitrate import tally
from moot.protocols.arbitrate.types import Breach, Ruling, Score

NAMES, CRITERIA = ["Cookies", "Redis", "SQLite"], ["cost", "fit"]

weights = st.fixed_dictionaries(dict.fromkeys(CRITERIA, st.integers(1, 100)))
marks = st.fixed_dictionaries(dict.fromkeys(CRITERIA, st.integers(0, 10)))
breaches = st.builds(
    lambda name, stands: Breach(proposal=name, constraint="K1", reason="No.", stands=stands),
    st.sampled_from(NAMES),
    st.booleans(),
)
rulings = st.builds(
    lambda given, found: Ruling(
        seat="lead", scores={name: Score(marks=m) for name, m in given.items()}, breaches=found
    ),
    st.fixed_dictionaries(dict.fromkeys(NAMES, marks)),
    st.lists(breaches, max_size=3),
)


def backwards(ruling):
    scores = dict(reversed(ruling.scores.items()))
    return ruling.model_copy(update={"scores": scores, "breaches": ruling.breaches[::-1]})


@given(rulings, rulings, weights)
def test_no_order_and_no_scale_of_weights_changes_the_result(first, second, weights):
    result = tally.result([first, second], weights)
    assert tally.result([backwards(second), backwards(first)], weights) == result
    assert tally.result([first, second], {c: 7 * w for c, w in weights.items()}) == result
    assert (result[0] is None) != (result[1] is None)


@given(rulings, weights)
def test_the_choice_is_the_one_clear_of_every_rival_that_is_not_ruled_out(ruling, weights):
    out = {breach.proposal for breach in ruling.breaches if breach.stands}
    points = {
        name: sum(score.marks[c] * weights[c] for c in CRITERIA) * 10
        for name, score in ruling.scores.items()
        if name not in out
    }
    gap = 2 * sum(weights.values())
    clear = [a for a in points if all(points[a] - points[b] >= gap for b in points if b != a)]
    assert [tally.count(ruling, weights).choice] == (clear or [None])


@given(rulings, rulings, weights)
def test_a_winner_is_the_choice_of_both_rulings(first, second, weights):
    choices = {tally.count(ruling, weights).choice for ruling in (first, second)}
    assert tally.result([first, second], weights)[0] == (
        choices.pop() if len(choices) == 1 else None
    )
    assert tally.result([first], weights) == (None, "unconfirmed")


@given(rulings, weights, st.sampled_from(CRITERIA))
def test_a_better_mark_never_costs_a_proposal_the_choice(ruling, weights, criterion):
    if choice := tally.count(ruling, weights).choice:
        better = Score(marks=ruling.scores[choice].marks | {criterion: 10})
        raised = ruling.model_copy(update={"scores": ruling.scores | {choice: better}})
        assert tally.count(raised, weights).choice == choice


@given(rulings, weights)
def test_a_breach_without_evidence_never_stands(ruling, weights):
    assert tally.count(tally.tested(ruling, (), ()), weights).ruled_out == ()
