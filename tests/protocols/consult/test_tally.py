import pytest
from hypothesis import Phase, find, given, settings
from hypothesis import strategies as st

from moot.evidence.checks import CheckedEvidence, Quote
from moot.protocols.consult.tally import finding_id, held, merge, verdict
from moot.protocols.consult.types import Proposed, Stance

ALL = ("A", "B", "C")
ANY = settings(phases=[Phase.generate])
GOOD, BAD = (
    CheckedEvidence(evidence=Quote(path="a.py", quote=status), status=status)
    for status in ("verified", "failed")
)


def gave(by, area="cost", claim="It is cheap.", favours=None, checks=()):
    return Proposed(by=by, area=area, claim=claim, favours=favours or by, checks=checks)


def answer(by, to, accepts=True):
    return Stance(by=by, finding=finding_id(to.area, to.claim), accepts=accepts)


def test_an_id_ignores_case_accents_spacing_and_punctuation_around_words():
    assert finding_id("Operación", "¡Es  más “simple”, sin duda!") == finding_id(
        " operacion: ", "es mas simple sin duda"
    )


@pytest.mark.parametrize(
    ("one", "other"),
    [
        (("cost", "C++ is fast"), ("cost", "C is fast")),
        (("cost", "It takes 1.5 s"), ("cost", "It takes 15 s")),
        (("cost", "a != b"), ("cost", "a == b")),
        (("cost", "It is low"), ("risk", "It is low")),
        (("cost now", "is low"), ("cost", "now is low")),
    ],
)
def test_an_id_keeps_what_changes_the_meaning(one, other):
    assert finding_id(*one) != finding_id(*other)


@pytest.mark.parametrize(
    ("proposed", "stances", "status"),
    [
        ([gave(by, favours="A") for by in ALL], [], "agreed"),
        ([gave("A")], [("B", True), ("C", True)], "agreed"),
        ([gave("A"), gave("B", favours="A")], [("C", True)], "agreed"),
        ([gave("A")], [("B", True), ("C", False)], "disputed"),
        ([gave("A")], [("B", True)], "disputed"),
        ([gave("A")], [("B", True), ("B", True), ("A", True)], "disputed"),
        ([gave("A", checks=(GOOD, BAD))], [("B", True), ("C", True)], "rejected"),
        ([gave(by, checks=(BAD,)) for by in ALL], [], "rejected"),
    ],
)
def test_a_findings_status(proposed, stances, status):
    (finding,) = merge(proposed, [answer(by, proposed[0], yes) for by, yes in stances], ALL)
    assert finding.status == status


def judged(agreed, disputed=(), rejected=()):
    """The findings of two proposers. Each is (area, the option that it favours)."""
    proposed, stances = [], []
    for kind, made in (("agreed", agreed), ("disputed", disputed), ("rejected", rejected)):
        for area, option in made:
            checks = (BAD,) * (kind == "rejected")
            proposed.append(gave("A", area, f"{kind} for {option}", option, checks))
            stances.append(answer("B", proposed[-1], kind != "disputed"))
    return merge(proposed, stances, "AB")


@pytest.mark.parametrize(
    ("findings", "outcome"),
    [
        (judged([("cost", "A"), ("speed", "B")]), "hybrid"),
        (judged([("cost", "A"), ("speed", "B")], disputed=[("risk", "A")]), "hybrid"),
        (judged([("cost", "A"), ("speed", "B")], rejected=[("speed", "A")]), "hybrid"),
        (judged([("cost", "A"), ("speed", "B")], disputed=[("Speed", "A")]), "divergence"),
        (judged([("cost", "A"), ("speed", "A")]), "divergence"),
        (judged([("cost", "A"), ("cost", "B")]), "divergence"),
        (judged([("cost", "A")], rejected=[("speed", "B")]), "divergence"),
    ],
)
def test_a_hybrid_needs_two_options_that_each_hold_an_undisputed_area(findings, outcome):
    assert verdict(findings, {"A": "A", "B": "B"}, "AB") == (outcome, None)
    assert verdict(findings, {"A": "B", "B": "B"}, "AB") == ("consensus", "B")


def test_a_finding_that_each_side_claims_for_itself_holds_nothing():
    findings = merge([gave("A"), gave("B")], [], "AB")
    assert (findings[0].status, findings[0].favours, held(findings)) == ("agreed", None, {})


def test_no_findings_is_never_agreement():
    with pytest.raises(ValueError, match="without findings"):
        verdict((), {"A": "A", "B": "A"}, "AB")


@st.composite
def consultations(draw):
    names = ALL[: draw(st.integers(2, 3))]
    name = st.sampled_from(names)
    one = st.builds(
        gave,
        name,
        st.sampled_from(["cost", "Cost", "speed", "risk", "team"]),
        st.sampled_from(["It is low.", "it is LOW", "It is high.", "It varies."]),
        name,
        st.sampled_from([(), (), (), (GOOD,), (BAD,)]),
    )
    proposed = draw(st.lists(one, min_size=1, max_size=8))
    if draw(st.booleans()):  # Left to chance, two options seldom each hold an area.
        proposed += [gave(by, area) for by, area in zip(names, ("team", "fit"), strict=False)]
    mostly = st.sampled_from([True, True, True, False])
    stances = [answer(by, to, draw(mostly)) for to in proposed for by in names if by != to.by]
    return proposed, stances, {by: draw(name) for by in names}


def decided(proposed, stances, choices):
    findings = merge(proposed, stances, list(choices))
    return verdict(findings, choices, list(choices)), held(findings), findings


@given(consultations(), st.data())
def test_order_and_repetition_change_nothing(consultation, data):
    def scrambled(items):
        return data.draw(st.permutations([*items, *data.draw(st.lists(st.sampled_from(items)))]))

    proposed, stances, choices = consultation
    again = scrambled(proposed), scrambled(stances), dict(scrambled([*choices.items()]))
    assert decided(*again) == decided(*consultation)


@pytest.mark.parametrize("outcome", ["consensus", "hybrid", "divergence"])
def test_the_property_is_tried_on_every_verdict(outcome):
    find(
        consultations(), lambda consultation: decided(*consultation)[0][0] == outcome, settings=ANY
    )
