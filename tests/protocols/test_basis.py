"""What makes a verdict among candidates `measured`, in every protocol."""

import pytest

from moot.compare.types import BASE
from moot.evidence.checks import CheckedEvidence, Experiment
from moot.evidence.measurement import Measured
from moot.protocols.basis import StatedBasis, Support, verdict_basis
from moot.sandbox.types import Output


@pytest.mark.parametrize(
    ("holds_on", "about", "rivals", "basis"),
    [
        ("a", "", None, "measured"),
        ("abc", "", None, "unmeasured"),
        ("b", "", None, "unmeasured"),
        ("b", "b", None, "measured"),
        ("ab", "", ["b"], "unmeasured"),
        ("ab", "", ["c"], "measured"),
        ("c", "c", ["b"], "unmeasured"),
    ],
)
def test_a_result_must_set_the_winner_apart_from_the_runner_up(holds_on, about, rivals, basis):
    measured = [
        Measured(tree=tree, holds=tree in holds_on, runs=2, output=Output(text=""))
        for tree in (*"abc", BASE)
    ]
    evidence = Experiment(command="make", shows="done")
    check = CheckedEvidence(evidence=evidence, status="verified", measured=measured, subject=about)
    assert verdict_basis([Support(StatedBasis(), [check])], "a", rivals).basis == basis
