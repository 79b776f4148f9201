import pytest

from moot.testing import Fault, Scripted
from tests.support.arbitrate import (
    ONE_HOST,
    THREE_HOSTS,
    arbitration,
    blend,
    breach,
    claim,
    contested,
    deferred,
    proposes,
    proves,
    quote,
    rules,
    selected,
    sorts,
    synthesized,
)

NO_SERVER = ["Needs no new server"]
BROKEN = Fault("rejected", "the server is down")


def names(result):
    return {proposal.name for proposal in result.detail.proposals}


def two(ruling, **changes):
    experts = proposes("SQLite", ONE_HOST), proposes("Redis", THREE_HOSTS)
    return arbitration(*experts, ruling=ruling, **changes)


def test_with_no_options_an_experts_own_proposal_is_selected(arbitrate):
    result = arbitrate(selected("SQLite"))
    assert (result.outcome, result.winner, result.options) == ("selected", "SQLite", ())
    assert names(result) == {"SQLite", "Flat files"}
    assert [seat.seat for seat in result.seats] == list(result.plan.seats)


def test_a_listed_option_that_no_expert_backs_can_win(arbitrate):
    result = arbitrate(two(rules("Cookies")), options=["Cookies", "SQLite"])
    assert (result.outcome, result.winner) == ("selected", "Cookies")
    assert names(result) == {"Cookies", "SQLite", "Redis"}


def test_a_synthesis_that_wins_both_rulings_is_synthesized(arbitrate):
    result = arbitrate(synthesized("Indexed files"))
    assert (result.outcome, result.winner) == ("synthesized", "Indexed files")


def test_a_synthesis_is_weighed_like_the_rest_and_can_lose(arbitrate):
    sorting = sorts(synthesis=blend("Both", "SQLite", "Redis"))
    result = arbitrate(two(rules("Redis"), sorting=sorting))
    assert (result.outcome, result.winner) == ("selected", "Redis")
    assert "Both" in names(result)


def test_a_synthesis_cannot_take_a_proposals_name(arbitrate):
    taken, new = (sorts(synthesis=blend(name, "SQLite", "Redis")) for name in ("redis", "Both"))
    model = two(rules("Both"), sorting=[taken, new])
    assert arbitrate(model).outcome == "synthesized"
    assert "already has this name" in model.sent("lead-ledger")[1].history[0].feedback


def test_a_closed_contract_admits_neither_a_new_proposal_nor_a_synthesis(arbitrate):
    model = arbitration(
        [proposes("Cookies"), proposes("SQLite")],
        proposes("Redis"),
        sorting=sorts(synthesis=blend("Both", "SQLite", "Redis")),
        ruling=rules("SQLite"),
    )
    result = arbitrate(model, options=["SQLite", "Redis"], closed=True)
    assert names(result) == {"SQLite", "Redis"}
    assert "is not one of" in model.sent("expert-maintainer")[1].history[0].feedback


def test_two_names_for_one_proposal_are_joined_and_do_not_tie(arbitrate):
    model = arbitration(
        proposes("A SQLite file"),
        proposes("Redis"),
        sorting=sorts(same_proposals=[["A SQLite file", "SQLite"], ["SQLite", "Redis"]]),
        ruling=rules("SQLite"),
    )
    result = arbitrate(model, options=["SQLite", "Redis"])
    assert (result.winner, names(result)) == ("SQLite", {"SQLite", "Redis"})
    assert result.detail.submissions[0].proposal == "SQLite"
    assert [o.name for p in result.detail.proposals for o in p.also] == ["A SQLite file"]


def test_a_proposal_with_no_rival_is_flagged(arbitrate):
    result = arbitrate(arbitration(proposes("SQLite"), proposes("sqlite")))
    assert result.outcome == "selected"
    assert "had no rival" in result.account().reached_by


def test_finalists_that_cannot_be_told_apart_are_deferred_with_a_test(arbitrate):
    result = arbitrate(deferred())
    assert (result.outcome, result.winner, result.detail.deferral) == (
        "deferred",
        None,
        "too-close",
    )
    test = next(s for s in result.account().sections if s.title.startswith("Cheapest test"))
    assert test.block.points[0].text == "Replay a day of traffic against each."


@pytest.mark.parametrize(("cost_now", "winner"), [(5, None), (6, "SQLite")])
def test_a_lead_of_under_two_points_is_no_lead(arbitrate, cost_now, winner):
    ruling = rules(marks={"SQLite": {"cost_now": cost_now, "*": 4}})
    assert arbitrate(two(ruling)).winner == winner


@pytest.mark.parametrize("place", [0, -1])
@pytest.mark.parametrize("options", [[], ["Cookies"], ["Cookies", "Memory"]])
def test_a_lead_that_follows_position_is_deferred(arbitrate, options, place):
    result = arbitrate(two(rules(lambda order: order[place])), options=options)
    assert (result.outcome, result.detail.deferral) == ("deferred", "order-dependent")


def test_the_lead_may_defer_for_want_of_proof(arbitrate):
    result = arbitrate(two(rules("SQLite", must_defer=True)))
    assert (result.outcome, result.detail.deferral) == ("deferred", "unproven")


def test_the_contracts_weights_decide(arbitrate):
    ruling = rules(marks={"SQLite": {"cost_now": 10, "*": 4}, "Redis": {"cost_now": 2, "*": 7}})
    assert arbitrate(two(ruling)).winner == "Redis"
    assert arbitrate(two(ruling), rubric={"cost_now": 80}).winner == "SQLite"


@pytest.mark.parametrize(
    ("shown", "winner"),
    [
        (breach("Redis", "one host"), "SQLite"),
        (breach("Redis", evidence=[quote("deploy.py", "WORKERS = 4")]), "SQLite"),
        (breach("Redis"), "Redis"),
        (breach("Redis", "three hosts"), "Redis"),
        (breach("Redis", "one host", evidence=[quote("deploy.py", "WORKERS = 9")]), "Redis"),
    ],
)
def test_a_breach_rules_out_the_best_marked_proposal_only_on_evidence(arbitrate, shown, winner):
    result = arbitrate(two(rules("Redis", breaches=[shown])), constraints=NO_SERVER)
    assert result.winner == winner
    assert any("without proof" in alert for alert in result.account().alerts) == (winner == "Redis")


def test_evidence_beside_the_point_rules_nothing_out(arbitrate):
    ruling = rules("Redis", breaches=[breach("Redis", "one host")], unshown=["one host"])
    assert arbitrate(two(ruling), constraints=NO_SERVER).winner == "Redis"


@pytest.mark.parametrize(
    ("upholds", "winner"), [("one host", "SQLite"), ("three hosts", "Redis"), (None, "Redis")]
)
def test_a_disputed_claim_rules_out_only_if_it_is_upheld(arbitrate, upholds, winner):
    model = contested(
        answer=proves(quote("ops/runbook.md", "A standby host takes over")),
        ruling=rules("Redis", upholds=upholds, breaches=[breach("Redis", "one host")]),
    )
    assert arbitrate(model, constraints=NO_SERVER).winner == winner


def test_when_all_break_a_constraint_none_is_selected(arbitrate):
    ruling = rules("Redis", breaches=[breach(name, "one host") for name in ("Redis", "SQLite")])
    result = arbitrate(two(ruling), constraints=NO_SERVER)
    assert (result.outcome, result.detail.deferral) == ("deferred", "all-ruled-out")


def test_the_lead_cannot_uphold_an_unproven_claim_however_many_made_it(arbitrate):
    model = contested(ruling=rules("Redis", upholds="three hosts"))
    result = arbitrate(model, experts=["maintainer", "operator", "tester"])
    popular = next(entry for entry in result.detail.ledger if len(entry.experts) == 2)
    findings = [(f.said, f.upheld) for ruling in result.detail.rulings for f in ruling.findings]
    assert findings == [(popular.id, None)] * 2


def test_the_run_goes_on_without_one_expert_of_three(arbitrate):
    model = selected("SQLite", seats={"expert-tester": BROKEN})
    result = arbitrate(model, experts=["maintainer", "operator", "tester"])
    assert result.winner == "SQLite"
    assert result.account().alerts == ("Only 2 of 3 experts submitted: tester failed.",)


@pytest.mark.parametrize("seat", ["expert-operator", "lead-ledger", "lead-[12]"])
def test_the_run_fails_without_two_experts_a_ledger_or_a_ruling(arbitrate, seat):
    result = arbitrate(selected("SQLite", seats={seat: BROKEN}))
    assert (result.status, result.error.code) == ("failed", "seats-failed")
    assert "the server is down" in result.error.message


def test_one_ruling_alone_selects_nothing(arbitrate):
    result = arbitrate(selected("SQLite", seats={"lead-1": BROKEN}))
    assert (result.outcome, result.detail.deferral) == ("deferred", "unconfirmed")
    assert result.account().headline == "Deferred: SQLite led, but one of the two rulings failed."


def test_a_failed_witness_leaves_its_claim_unanswered_and_no_blocker(arbitrate):
    result = arbitrate(contested(seats={"cross-operator": BROKEN}))
    assert (result.winner, result.detail.unanswered) == ("SQLite", ("operator",))
    assert not any(entry.blocker for entry in result.detail.ledger)


def test_a_small_models_least_replies_finish_and_are_asked_for_little(arbitrate):
    cited = claim("It is what the first excerpt shows.", {"excerpt": "E1"})
    model = Scripted({"expert-operator": {"claims": [cited]}}, small=True, context=8192)
    result = arbitrate(model, options=["SQLite", "Redis"], constraints=NO_SERVER)
    assert result.status == "finished"
    assert max(request.max_tokens for request in model.requests) < 1000
    assert {entry.best.confidence for entry in result.detail.ledger} == {"low", "medium"}


@pytest.mark.parametrize("draft", [("redis", "SQLite", "Redis"), ("Both", "Redis", "Redis")])
def test_a_synthesis_that_stays_unusable_is_dropped_and_the_run_goes_on(arbitrate, draft):
    result = arbitrate(two(rules("Redis"), sorting=sorts(synthesis=blend(*draft))))
    assert (result.outcome, sorted(names(result))) == ("selected", ["Redis", "SQLite"])
