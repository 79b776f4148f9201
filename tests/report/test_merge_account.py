"""What a report says when examiners chose among candidates."""

from types import SimpleNamespace

import pytest

from moot.compare.types import BASE, Matrix, Row
from moot.evidence.checks import CheckedEvidence, Experiment
from moot.evidence.measurement import Measured
from moot.protocols.pick.findings import assess
from moot.report.markdown import comment
from moot.report.terminal import plain
from moot.run import archive
from moot.sandbox.types import Output
from moot.testing import Scripted, call, prefers
from tests.protocols.pick.test_candidates import cites, known_as, pick, ranks, root
from tests.support.shop import QUOTE

__all__ = ["root"]


def flat(result):
    return " ".join(plain(result).split())


@pytest.mark.sandbox
def test_it_says_what_to_merge_why_this_one_and_why_each_other_lost(root):
    script = {"examiner-1": cites("plain", "listed"), "examiner-2": cites("listed", "plain")}
    report = flat(pick(Scripted(script), experiments=True))
    assert report.startswith("Merge plain. Basis: measured.")
    assert "tells it from listed. It was chosen because it is the smallest change." in report
    assert "Fix before merging - No flaw was found in it." in report
    assert "listed +2 −1 Behaves like plain." in report
    assert "Misses the requirement “An empty basket is free.”" in report
    assert "from price import" not in report and report.count("2 items: 10") == 1


def test_the_winners_flaws_and_failing_tests_are_to_be_fixed_first(root):
    def review(request):
        own = {"options": [known_as(request, "list(")], "evidence": []}
        flaws = [
            own | {"what_goes_wrong": "The name hides a builtin.", "severity": "MINOR"},
            own | {"what_goes_wrong": "It copies the whole basket.", "severity": "MAJOR"},
        ]
        return ranks("listed", flaws=flaws)

    result = pick(Scripted({"*": review}))
    row = Row(id="test_tax", by=BASE, results={BASE: "failed", "listed": "failed"})
    matrix = Matrix(tests=(row,), groups=(("listed",),))
    fixes = result.model_copy(update={"matrix": matrix}).account().sections[1]
    assert [point.text.split()[1] for point in fixes.points] == ["copies", "name", "fails"]
    assert fixes.points[0].label == "major, both examiners, unproven"


@pytest.mark.parametrize(
    ("holds_on", "text", "count"),
    [
        ("ab", "With an aliased module the Literal value is still looked up.", 1),
        ("a", "With an aliased module the Literal value is still looked up.", 2),
        ("ab", "Negative numbers crash the text builder.", 2),
    ],
)
def test_a_flaw_that_two_examiners_show_by_different_probes_is_listed_once(holds_on, text, count):
    def review(seat, text, trees, severity):
        ran = (Measured(tree=t, holds=t in trees, runs=2, output=Output(text="")) for t in "abc")
        probe = Experiment(command=seat, shows="warns")
        check = CheckedEvidence(evidence=probe, status="verified", measured=tuple(ran))
        flaw = SimpleNamespace(target="a", text=text, severity=severity, checks=(check,))
        return SimpleNamespace(seat=seat, ranking=(), requirements=(), merits={}, flaws=[flaw])

    first = "Literal written through a module alias is not recognised and still warns about True."
    reviews = [review("one", first, "ab", "MAJOR"), review("two", text, holds_on, "MINOR")]
    assert len(assess("a", reviews).findings) == count


def test_an_option_in_words_is_not_merged(root):
    model = Scripted({"*": prefers("Rewrite", evidence=[QUOTE])})
    report = flat(pick(model, ["plain"], options=["Rewrite: keep a running total"], clerk=False))
    assert report.startswith("Choose Rewrite, and merge none.") and "moot apply" not in report


@pytest.mark.sandbox
@pytest.mark.parametrize("both", [False, True])
def test_when_none_is_ready_an_examiners_edit_is_shown_once_with_how_it_fared(root, both):
    probe, reply = cites()

    def edit(request):
        script = "sed -i 's/prices.0. + sum(prices.1:.)/sum(prices) + 0/' price.py"
        return call("run", command=script, on=[known_as(request, "prices[0]")])

    def propose(request):
        patch = {"amends": known_as(request, "prices[0]"), "files": ["price.py"]}
        return reply(request)(request) | {"patch": patch}

    editing = [probe, edit, propose]
    script = {"examiner-1": editing, "examiner-2": [*editing] if both else [probe, reply]}
    result = pick(Scripted(script), ["indexed", "doubled"], experiments=True)
    assert flat(result).startswith("None is ready to merge.")
    assert flat(result).count("Now passes: An empty basket is free.") == 1
    assert ("examiner-1 and examiner-2 each made this same edit." in flat(result)) == both
    assert f"moot apply {result.run} --choose examiner-1-patch" in flat(result)
    assert "+    return sum(prices) + 0" in comment(result)
    assert "The examiner’s edit" in archive.html(result.run)
