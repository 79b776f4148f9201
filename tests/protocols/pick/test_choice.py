"""The count among candidates."""

from hypothesis import given, settings
from hypothesis import strategies as st

from moot.compare.types import BASE, Row
from moot.protocols.pick.choice import Choice, Count
from moot.protocols.pick.types import Requirement, Review

NAMES = tuple("abcdef")
SIZES = {name: (10 + at % 3, f"digest-{at}") for at, name in enumerate(NAMES)}
quick = settings(max_examples=60, deadline=None)
orders = st.permutations(NAMES)
rankings = st.lists(st.sampled_from(NAMES), unique=True)
passing = st.lists(st.sets(st.sampled_from(NAMES)), max_size=2)


def review(ranking, **more):
    return Review(seat="seat", model="m", order=NAMES, ranking=tuple(ranking), **more)


def rows(*passed):
    return [
        Row(id="t", by=BASE, results={n: "passed" if n in p else "failed" for n in (*NAMES, BASE)})
        for p in passed
    ]


def decide(examiners, judge, tests=(), sizes=SIZES):
    """`judge` gives the two judges' rankings of the finalists."""
    count = Count(examiners, sizes, tests)
    if agreed := count.agreed(examiners):
        return agreed
    judges = [review(ranking) for ranking in judge(count.finalists())]
    return Count([*examiners, *judges], sizes, tests).judged(judges)


def among(*rankings):
    return lambda finalists: [[n for n in ranking if n in finalists] for ranking in rankings]


@quick
@given(rankings, rankings, rankings, rankings, passing)
def test_it_does_not_matter_which_seat_gave_which_ballot(one, two, three, four, passed):
    first = decide([review(one), review(two)], among(three, four), rows(*passed))
    assert first == decide([review(two), review(one)], among(four, three), rows(*passed))


@quick
@given(rankings, rankings, rankings, rankings, passing, orders)
def test_renaming_the_candidates_renames_the_winner(one, two, three, four, passed, new):
    to = dict(zip(NAMES, new, strict=True))

    def run(name):
        first, second, *judges = ([name(n) for n in r] for r in (one, two, three, four))
        tests = rows(*({name(n) for n in names} for names in passed))
        sizes = {name(n): size for n, size in SIZES.items()}
        return decide([review(first), review(second)], among(*judges), tests, sizes).winner

    assert run(to.get) == to.get(run(str))


@quick
@given(rankings, rankings, rankings, rankings, passing)
def test_at_least_two_seats_would_merge_the_winner(one, two, three, four, passed):
    winner = decide([review(one), review(two)], among(three, four), rows(*passed)).winner
    assert winner is None or sum(winner in r for r in (one, two, three, four)) >= 2


@quick
@given(orders, st.integers(1, 6), passing)
def test_seats_that_follow_position_name_a_winner_only_among_those_alike(order, depth, passed):
    def judge(chosen):
        first = [name for name in order if name in chosen[:2]]
        shown = [first[0], *chosen[2:], first[1]]
        return shown[:depth], shown[::-1][:depth]

    examiners = [review(order[:depth]), review(order[::-1][:depth])]
    winner = decide(examiners, judge, rows(*passed)).winner
    if winner:
        assert any(passed)
        assert all((winner in p) == (order[0] in p) == (order[-1] in p) for p in passed)


@quick
@given(orders)
def test_the_choice_among_equals_does_not_follow_the_order(order):
    examiners = [review(order), review(order[::-1])]
    assert decide(examiners, None, rows(NAMES)) == Choice("alike", "a", "content")


def test_one_first_choice_that_the_other_would_merge_is_enough_if_they_behave_alike():
    examiners = [review("b"), review("cb")]
    assert decide(examiners, None, rows("bc")).winner == "b"
    assert Count(examiners, SIZES, rows("b")).agreed(examiners) is None


def test_the_finalists_include_the_one_that_both_would_merge():
    assert Count([review("ac"), review("bc")], SIZES).finalists() == ["a", "b", "c"]


def test_nothing_is_ready_only_if_both_say_so():
    assert decide([review(""), review("")], None) == Choice("none-ready")
    assert decide([review(""), review("a")], among("a", "a")).winner == "a"
    assert decide([review(""), review("a")], among("", "a")) == Choice("undecided")


def test_where_judges_differ_the_one_that_more_seats_would_merge_wins():
    choice = decide([review("a"), review("ba")], among("ab", "ba"))
    assert choice == Choice("more-support", "a")


def test_where_judges_differ_over_two_that_meet_every_tested_requirement_the_smaller_wins():
    met = Requirement(id="r", text="It adds up.", met_by=("a", "b"), unmet_by=(BASE,))
    examiners = [review("ab", requirements=(met,)), review("ba")]
    assert decide(examiners, among("ab", "ba")) == Choice("both-sound", "a", "size")


def test_one_judge_alone_decides_nothing():
    assert decide([review("ab"), review("ba")], among("ab")) == Choice("undecided")
