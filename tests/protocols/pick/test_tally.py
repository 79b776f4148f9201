from fractions import Fraction
from itertools import combinations, permutations

import pytest
from hypothesis import given
from hypothesis import strategies as st

from moot.brief import RUBRIC
from moot.protocols.pick import tally
from moot.protocols.pick.orders import first_orders, further_judges, order_proof
from moot.protocols.pick.types import Ballot, Ruling
from moot.protocols.weighing import smallest_shift, total, weights_of

NAMES = ("A", "B", "C", "D")
WEIGHTS = weights_of(RUBRIC)
MARKS = st.fixed_dictionaries(dict.fromkeys(WEIGHTS, st.integers(0, 10)))


def ballot(marks, fatal=()):
    rulings = tuple(
        Ruling(attack=name, said="stands", status="stands", severity="FATAL", hits=(name,))
        for name in fatal
    )
    return Ballot(judge="j", model="m", order=tuple(marks), rulings=rulings, marks=marks)


BALLOTS = st.builds(
    ballot, st.fixed_dictionaries(dict.fromkeys(NAMES, MARKS)), st.sets(st.sampled_from(NAMES))
)
BENCHES = st.lists(BALLOTS, min_size=1, max_size=3)


@given(MARKS)
def test_a_total_is_mark_times_weight_over_ten(marks):
    expected = sum(Fraction(marks[c.name] * int(c.weight), 10) for c in RUBRIC)
    assert total(marks, WEIGHTS) == expected


@given(BALLOTS, st.permutations(NAMES))
def test_a_vote_ignores_the_order_of_the_options(cast, order):
    shuffled = ballot({name: cast.marks[name] for name in order}, tally.fatal(cast))
    assert tally.vote(shuffled, WEIGHTS) == tally.vote(cast, WEIGHTS)


@given(BALLOTS)
def test_a_fatal_flaw_loses_to_any_option_without_one(cast):
    flawed = tally.fatal(cast)
    assert len(flawed) == len(NAMES) or tally.vote(cast, WEIGHTS) not in flawed


@given(BALLOTS, st.sampled_from(list(WEIGHTS)))
def test_a_higher_mark_never_costs_an_option_the_vote(cast, criterion):
    if chosen := tally.vote(cast, WEIGHTS):
        marks = cast.marks | {chosen: cast.marks[chosen] | {criterion: 10}}
        assert tally.vote(ballot(marks, tally.fatal(cast)), WEIGHTS) == chosen


@given(BENCHES)
def test_the_leader_is_the_option_with_two_votes_in_any_order_of_ballots(ballots):
    two = [name for name, count in tally.votes(ballots, WEIGHTS, NAMES).items() if count >= 2]
    assert {tally.leader(order, WEIGHTS) for order in permutations(ballots)} == set(two or [None])


@given(BENCHES, BALLOTS)
def test_an_order_check_can_only_take_a_win_away(ballots, check):
    assert tally.winner(ballots, [check], WEIGHTS) in (tally.leader(ballots, WEIGHTS), None)


def test_fit_settles_equal_totals_and_an_exact_tie_abstains():
    even = dict.fromkeys(WEIGHTS, 5)
    assert tally.vote(ballot({"A": even, "B": even | {"fit": 6, "cost_now": 2}}), WEIGHTS) == "B"
    assert tally.vote(ballot({"A": even, "B": even}), WEIGHTS) is None


def test_the_smallest_shift_is_the_first_weight_that_changes_the_vote():
    even = dict.fromkeys(WEIGHTS, 5)
    cast = ballot({"A": even | {"correctness": 6}, "B": even | {"cost_now": 7}})
    shift = smallest_shift(WEIGHTS, lambda weights: tally.vote(cast, weights))
    assert (shift.criterion, shift.weight, shift.to, shift.winner) == ("cost_now", 10, 13, "B")


@pytest.mark.parametrize("count", [2, 3, 4, 5, 6])
def test_further_judges_are_the_fewest_that_complete_the_proof(count):
    base = tuple("ABCDEF"[:count])
    for leader in base:
        for shown in (*combinations(first_orders(base), 2), first_orders(base)):
            _, more = further_judges(leader, [("m", order) for order in shown])
            assert order_proof(leader, [*shown, *more])
            assert len(more) == (0 if order_proof(leader, shown) else 1)


def test_two_models_that_each_saw_one_order_prove_nothing():
    assert further_judges("A", [("one", ("A", "B")), ("other", ("B", "A"))]) == (
        "one",
        [("B", "A")],
    )
