"""The dossier where the options are code."""

from difflib import unified_diff

import pytest

from moot.dossier.build import build_dossier

FEES = """import math

RATE = 3


def fee(amount):
    base = amount * RATE
    return math.ceil(base / 100)


def refund(amount):
    return -amount


class Till:
    def __init__(self):
        self.total = 0
"""
FILES = {
    "shop/fees.py": FEES,
    "shop/cart.py": "def pay(items):\n    fee(sum(items))\n\n\ndef open():\n    Till()\n",
    "shop/other.py": "def merge_changes():\n    return 'which should be merged'\n",
    "tests/test_fees.py": "def test_fee():\n    assert fee(1) == 1\n\n\ndef test_b():\n    pass\n",
    "setup.py": "setup(name='fee', install_requires=['fee'])\n",
    "CHANGELOG.md": "# Changes\n\nThe fee is rounded.\n",
}


def edit(old, new, path="shop/fees.py"):
    before = FILES.get(path, "")
    after = before.replace(old, new)
    return {path: "\n".join(unified_diff(before.split("\n"), after.split("\n"), lineterm=""))}


ROUND, FLOOR = edit("math.ceil", "round"), edit("math.ceil", "math.floor")
REFUND = edit("    return -amount", "    assert amount\n    return -amount")


@pytest.fixture
def shown(snapshot_of, ask):
    snapshot = snapshot_of(FILES)

    def build(*candidates, options=()):
        brief = ask("Which of these changes should be merged?", options=options)
        return build_dossier(snapshot, brief, tokens=16_000, candidates=candidates).excerpts

    return build


def text(excerpts):
    return "\n".join(excerpt.text for excerpt in excerpts)


def test_it_holds_the_changed_definition_its_caller_and_its_test_and_no_more(shown):
    stray = edit("", "merge_changes()", "reproduce.py") | edit("The", "A", "CHANGELOG.md")
    assert [(e.path, e.start, e.end) for e in shown(ROUND | stray, FLOOR)] == [
        ("shop/cart.py", 1, 2),
        ("shop/fees.py", 6, 8),
        ("tests/test_fees.py", 1, 2),
    ]


def test_the_most_touched_comes_first_whatever_the_order_of_the_candidates(shown):
    late = edit("total = 0", "total = 1")
    excerpts = shown(ROUND, late, late, late)
    assert "self.total" in min(excerpts, key=lambda excerpt: excerpt.rank).text
    assert "Till()" in text(excerpts)
    assert excerpts == shown(late, late, ROUND, late)


def test_a_line_added_inside_a_definition_touches_it_and_one_added_beside_it_does_not(shown):
    beside = edit("class Till", "def tip():\n    pass\n\n\nclass Till")
    assert "def refund" in text(shown(REFUND, ROUND))
    assert "def refund" not in text(shown(beside, ROUND))


def test_new_files_and_options_in_words_are_searched_for(shown):
    assert "def refund" in text(shown(edit("", "refund(5)", "shop/undo.py")))
    assert "def refund" in text(shown(ROUND, options=["No refund"]))
