import pytest
from hypothesis import given
from hypothesis import strategies as st

from moot.evidence.checks import CheckedEvidence, Citation
from moot.protocols.arbitrate import ledger
from moot.protocols.arbitrate.types import Statement
from tests.support.arbitrate import (
    ONE_HOST,
    amends,
    arbitration,
    cannot,
    claim,
    conflict,
    contested,
    proposes,
    proves,
    quote,
    rules,
    sorts,
)

STANDBY = quote("ops/runbook.md", "A standby host takes over")
WORKERS = quote("deploy.py", "WORKERS = 4")


def entry(result, words):
    return next(e for e in result.detail.ledger if any(words in s.text for s in e.statements))


def examined(model):
    return sorted({request.seat for request in model.sent("cross-*")})


def statement(text, *statuses, expert="a", stated="high"):
    checks = tuple(
        CheckedEvidence(evidence=Citation(excerpt="E1"), status=status) for status in statuses
    )
    return Statement(expert=expert, text=text, checks=checks, stated=stated)


@pytest.mark.parametrize(
    ("statuses", "stated", "counted"),
    [
        (["verified"], "high", "high"),
        (["verified"], "low", "low"),
        (["cited"], "high", "medium"),
        ([], "high", "low"),
        (["verified", "failed"], "high", "low"),
    ],
)
def test_confidence_is_capped_by_the_evidence(statuses, stated, counted):
    (made,) = ledger.opened([statement("It is so.", *statuses, stated=stated)])
    assert (made.best.stated, made.best.confidence) == (stated, counted)


def test_claims_that_differ_in_an_operator_are_not_merged():
    texts = ["a == b.", "A  == b", "a != b."]
    assert sorted(len(e.statements) for e in ledger.opened(map(statement, texts))) == [1, 2]


statements = st.lists(
    st.builds(
        lambda text, statuses, expert: statement(text, *statuses, expert=expert),
        st.sampled_from(["One.", "one", "Two.", "Three.", "Four."]),
        st.lists(st.sampled_from(["verified", "cited", "failed"]), max_size=2),
        st.sampled_from("abc"),
    ),
    min_size=1,
    max_size=8,
    unique_by=lambda s: (s.text, s.expert),
)


@given(statements, st.data())
def test_merging_loses_no_statement_and_never_joins_a_conflict(made, data):
    opened = ledger.opened(made)
    assert ledger.opened(data.draw(st.permutations(made))) == opened
    ids = [e.id for e in opened]
    pairs = st.lists(st.tuples(st.sampled_from(ids), st.sampled_from(ids)), max_size=4)
    groups, apart = data.draw(pairs), data.draw(pairs)
    head = ledger.heads(ids, groups, apart)
    kept = [s for e in ledger.merged(opened, head) for s in e.statements]
    assert sorted((s.text, s.expert) for s in kept) == sorted((s.text, s.expert) for s in made)
    assert all(head[one] != head[other] for one, other in apart if one != other)
    assert apart or all(head[one] == head[other] for one, other in groups)


def test_duplicates_keep_each_wording_assumption_and_check(arbitrate):
    alike = claim("There is a single machine.", assumptions=["Staging is like production."])
    model = arbitration(
        proposes("SQLite", alike),
        proposes("Redis", ONE_HOST),
        sorting=sorts(duplicates=[["single machine", "one host"]]),
    )
    (merged,) = arbitrate(model).detail.ledger
    assert [(s.expert, s.confidence, s.assumptions) for s in merged.statements] == [
        ("operator", "high", ()),
        ("maintainer", "low", ("Staging is like production.",)),
    ]
    for words in ("single machine", "one host", "Staging is like production."):
        assert words in model.sent("lead-1")[0].prompt


@pytest.mark.parametrize(
    "found",
    [
        {"sorting": sorts(beside_the_point=["too slow"])},
        {"ruling": rules("SQLite", unshown=["too slow"])},
    ],
)
def test_padding_a_claim_with_a_true_quote_gains_nothing(arbitrate, found):
    model = arbitration(proposes("SQLite", claim("Redis is too slow.", WORKERS)), {}, **found)
    assert entry(arbitrate(model), "too slow").best.confidence == "low"


def test_each_side_of_a_conflict_is_the_others_dissent(arbitrate):
    result = arbitrate(contested())
    one, three = entry(result, "one host"), entry(result, "three hosts")
    assert (one.dissent, three.dissent) == ((three.id,), (one.id,))


def test_a_claim_cannot_conflict_with_itself_and_a_pair_counts_once(arbitrate):
    slight = conflict("three hosts", "one host", material=False)
    sorting = sorts(conflict("one host", "one host"), slight, conflict("one host", "three hosts"))
    assert [c.material for c in arbitrate(contested(sorting=sorting)).detail.conflicts] == [True]


@pytest.mark.parametrize(
    ("sorted_as", "crossed"),
    [
        ({}, True),
        ({"kind": "value"}, True),
        ({"material": False}, False),
        ({"material": False, "constraint": "K1"}, True),
        ({"decided_for": "one host"}, False),
        ({"decided_for": "three hosts"}, True),
    ],
)
def test_only_a_material_conflict_that_evidence_leaves_open_is_examined(
    arbitrate, sorted_as, crossed
):
    sorting = sorts(conflict("one host", "three hosts", **sorted_as))
    model = contested(sorting=sorting, ruling=rules("SQLite"))
    assert arbitrate(model, constraints=["No new server"]).winner == "SQLite"
    assert examined(model) == (["cross-maintainer", "cross-operator"] if crossed else [])


def test_an_expert_with_no_claim_in_the_conflict_is_not_examined(arbitrate):
    model = contested(seats={"expert-tester": proposes("Cookies")})
    arbitrate(model, experts=["maintainer", "operator", "tester"])
    assert [request.seat for request in model.sent("cross-*")] == examined(model)
    assert examined(model) == ["cross-maintainer", "cross-operator"]


def test_new_proof_replaces_one_that_failed(arbitrate):
    three = entry(arbitrate(contested(answer=proves(STANDBY))), "three hosts")
    assert (three.best.confidence, three.blocker) == ("high", None)
    assert [check.status for check in three.best.defence.first_checks] == ["failed"]


def test_an_amendment_keeps_the_first_wording_and_reaches_the_lead(arbitrate):
    model = contested(seats={"cross-operator": amends("There is a standby.", STANDBY)})
    amended = entry(arbitrate(model), "a standby").best
    assert (amended.verified, amended.defence.first_text) == (
        True,
        "The service runs on three hosts.",
    )
    assert "There is a standby." in model.sent("lead-2")[0].prompt


@pytest.mark.parametrize("obstacle", ["no access", "no such artifact", "needs an experiment"])
def test_a_proof_that_fails_twice_is_a_blocker_of_the_class_named(arbitrate, obstacle):
    model = contested(answer=cannot(obstacle))
    result = arbitrate(model)
    assert entry(result, "three hosts").blocker.obstacle == obstacle
    assert entry(result, "one host").blocker is None
    assert f"BLOCKER ({obstacle})" in model.sent("lead-1")[0].prompt
    assert "Already tried: deploy.py" in model.sent("lead-1")[0].prompt


@pytest.mark.parametrize(
    ("path", "obstacle"), [("ops/runbook.md", "no access"), ("hosts.ini", "no such artifact")]
)
def test_code_classes_a_second_proof_that_fails_its_check(arbitrate, path, obstacle):
    model = contested(seats={"cross-operator": proves(quote(path, "A standby host"))})
    blocker = entry(arbitrate(model, withhold=["operator:ops/"]), "three hosts").blocker
    assert (blocker.obstacle, blocker.tried) == (obstacle, ("deploy.py", path))


def test_giving_the_same_irrelevant_lines_again_is_no_other_path(arbitrate):
    model = arbitration(
        proposes("SQLite", ONE_HOST),
        proposes("Redis", claim("It runs on three hosts.", WORKERS)),
        sorting=sorts(conflict("one host", "three hosts"), beside_the_point=["three hosts"]),
        answer=proves(quote("deploy.py", "WORKERS =")),
    )
    assert entry(arbitrate(model), "three hosts").blocker.tried == ("deploy.py:2",)


@pytest.mark.parametrize(
    "script",
    [
        {"sorting": sorts(conflict("one host", "three hosts", kind="value")), "ruling": rules()},
        {"seats": {"cross-operator": amends("I don't know how many hosts there are.")}},
    ],
)
def test_a_matter_of_taste_or_a_retreat_is_no_blocker(arbitrate, script):
    assert not any(e.blocker for e in arbitrate(contested(**script)).detail.ledger)
