"""Outputs on several trees, and the figures in them."""

import pytest

from moot.evidence.checks import Against, Experiment
from moot.evidence.measurement import Reruns, Script, figures_in, grouped, transcript
from moot.sandbox.types import Output


def outputs(**texts):
    return {tree: Output(text=text) for tree, text in texts.items()}


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("3 passed in 0.12s", "3 passed in 1.40s"),
        ("<Fee object at 0x7f3a9c001230>", "<Fee object at 0x7f3a9c00ff10>"),
        ("id 0079f5b7501d44dbb9b9b9b8fcd187b2", "id ceaf6314-40b2-4fb6-9d02-57cf875cb8c3"),
        ("wrote /tmp/tmpab12/out.txt", "wrote /tmp/tmpzz99/out.txt"),
        ('File "fee.py", line 12, in total', 'File "fee.py", line 15, in total'),
        ("src/fee.go:12:3: undefined", "src/fee.go:40:3: undefined"),
    ],
)
def test_outputs_that_differ_only_in_noise_are_one_group(one, other):
    assert grouped(outputs(a=one, b=other)) == (("a", "b"),)


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("3 passed in 0.12s", "2 passed in 0.12s"),
        ("mask: 0xdeadbeef", "mask: 0xdeadbeee"),
        ("md5 d41d8cd98f00b204e9800998ecf8427e", "md5 0cc175b9c0f1b6a831c399e269772661"),
        ("index.rst:4: WARNING", "index.rst:5: WARNING"),
        ("SKIPPED test_it.py:3", "SKIPPED test_it.py:4"),
        ("age: 3 seconds", "age: 4 seconds"),
    ],
)
def test_a_real_difference_is_kept(one, other):
    assert grouped(outputs(a=one, b=other)) == (("a",), ("b",))


def test_a_time_that_is_a_figure_is_still_given_for_each_tree():
    said = transcript(outputs(a="parse: 12.5 ms", b="parse: 900 ms"), 1000)
    assert "12.5 ms on a, 900 ms on b" in said


def test_a_long_output_is_given_as_its_difference_from_the_first():
    text = "".join(f"case {n}: fine\n" for n in range(40))
    said = transcript(outputs(a=text, b=text.replace("7: fine", "7: wrong", 1)), 1000)
    assert said.endswith("as on a, but for:\n+case 7: wrong")


def test_the_difference_is_from_the_nearest_output_that_is_shown_whole():
    fine, wrong = ("".join(f"case {n}: {word}\n" for n in range(40)) for word in ("fine", "wrong"))
    said = transcript(outputs(a=fine, b=wrong, c=wrong.replace("39: wrong", "39: odd")), 1000)
    assert said.endswith("as on b, but for:\n+case 39: odd")


def test_a_line_whose_label_is_shared_is_not_taken_as_replaced():
    text = "".join(f"render: {n} items\n" for n in range(40))
    said = transcript(outputs(a=text, b=text.replace(": 7 items", ": none")), 1000)
    assert said.endswith("-render: 7 items\n+render: none")


def test_short_differences_leave_their_room_to_the_output_that_they_refer_to():
    text = "".join(f"case {n}: fine\n" for n in range(100))
    near = {f"t{n}": text.replace(f"case {n}: fine", f"case {n}: odd") for n in range(12)}
    assert text in transcript(outputs(first=text, **near), 2000, 2000)
    far = {f"t{n}": text.replace("fine", f"odd {n}") for n in range(12)}
    assert len(transcript(outputs(**far), 2000, 2000)) < 2000 + 12 * 60


@pytest.mark.parametrize(
    ("shows", "printed", "said"),
    [
        ("all: [x (dict)]", "all: [twice; wrong]\nall other: [x (dict)]", "all: [twice; wrong]"),
        ("[x (dict)]", "all: [twice; wrong]\nsome: [x (dict)!]", "all: [twice; wrong]"),
        ("all: [x (dict)]", "some: [x (dict)]", "no line for all"),
    ],
)
def test_a_tree_that_differs_is_given_its_line_for_the_same_case(shows, printed, said):
    made = Experiment(command="probe", shows=shows)
    ran = {tree: (one,) for tree, one in outputs(a="all: [x (dict)]", b=printed).items()}
    measured = made.measured(Reruns(outputs=ran))
    assert [made.result(tree, measured) for tree in measured] == [shows, said]


def test_the_figure_that_a_claim_names_is_given_and_a_probes_other_cases_are_not():
    early = "".join(f"case {n}: {n}\n" for n in range(8))
    made = Experiment(command="probe", shows="mismatches: 0")
    printed = outputs(a=f"{early}mismatches: 0", b=f"{early}mismatches: 186")
    measured = made.measured(Reruns(outputs={tree: (one,) for tree, one in printed.items()}))
    assert [made.result(tree, measured) for tree in measured] == [
        "mismatches: 0",
        "mismatches: 186",
    ]


def test_a_test_runners_summary_is_no_figure():
    assert figures_in("FAILED (failures=2)\nrate: 3 %") == {"rate": (3, "%")}


@pytest.mark.parametrize(
    ("command", "detached"),
    [("echo calls: $(grep -rs old src | wc -l)", False), ("echo calls: 0", True)],
)
def test_a_zero_counts_if_the_script_looked_at_the_repository(command, detached):
    zero, looked = Output(text="calls: 0"), Script(command=command).names_any(["src/a.py"])
    trial = Reruns(outputs={"the base": (zero, zero)}, bare=zero, names_files=looked)
    found = Experiment(command=command, shows="calls: 0").check(
        Against(None, trial=lambda *_: trial)
    )
    assert (found.status, found.detached) == ("verified", detached)


def test_a_whole_line_on_one_tree_is_not_shown_by_a_longer_one_on_another():
    trial = Reruns(outputs={"a": (Output(text="sum: x\n"),), "b": (Output(text="sum: x + 1\n"),)})
    measured = Experiment(command="make", shows="sum: x").measured(trial)
    assert [tree.holds for tree in measured] == [True, False]


def test_a_line_is_found_by_its_label_whatever_rule_is_drawn_before_it():
    made = Experiment(command="probe", shows="225 passed")
    printed = outputs(a="== finished: 225 passed ==", b="= finished: 9 failed =\nbye")
    measured = made.measured(Reruns(outputs={tree: (one,) for tree, one in printed.items()}))
    assert made.result(measured[1], measured) == "= finished: 9 failed ="
