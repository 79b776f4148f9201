from bench import llmbar


def row(label, as_listed, swapped):
    return dict(zip(llmbar.FIELDS, (label, "Judge", "Plain", as_listed, swapped), strict=True))


def test_a_judge_that_follows_position_wins_only_without_the_check():
    runs = list(llmbar.replay(row("1", "1", "2")))
    assert [(run.unchecked, run.checked) for run in runs] == [("Birch", None), ("Alder", None)]


def test_the_check_does_not_stop_a_judge_that_is_wrong_in_both_orders():
    last = llmbar.report([row("1", "2", "2"), row("1", "", "")]).splitlines()[-1]
    assert last == f"| All |  | 4 | {'2 (50.0%) | ' * 4}100.0% → 100.0% |"
