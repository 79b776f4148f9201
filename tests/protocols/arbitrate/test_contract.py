import asyncio
import json
import os
from pathlib import Path

import pytest

import moot
from moot.errors import InputError, MootError
from moot.run import archive, relay
from moot.testing import Fault, Scripted, call
from tests.support.arbitrate import (
    arbitration,
    claim,
    contested,
    proposes,
    quote,
    rules,
    selected,
)

BROKEN = Fault("rejected", "the server is down")


def stored(result, name):
    return next(Path(os.environ["MOOT_HOME"]).glob(f"**/{result.run}/{name}"))


def edit(path, change):
    values = json.loads(path.read_text())
    change(values)
    path.write_text(json.dumps(values))


@pytest.mark.parametrize(
    ("terms", "said"),
    [
        ({"experts": ["dba: databases"]}, "needs 2 to 6, and has 1"),
        ({"experts": list("abcdefg")}, "needs 2 to 6, and has 7"),
        ({"experts": ["dba: indexes", "DBA: backups"]}, "two are named"),
        ({"experts": ["a: Databases", "b: databases"]}, "two have the expertise"),
        ({"experts": [": databases", "b: queues"]}, "each needs a name"),
        ({"experts": "dba"}, "experts: .*list"),
        ({"withhold": ["ops/"]}, "is not EXPERT:GLOB"),
        ({"withhold": ["operator:!ops/"]}, "is not EXPERT:GLOB"),
        ({"withhold": ["operater:ops/"]}, "no expert 'operater'. Did you mean operator?"),
        ({"proof": " "}, "proof: is empty"),
        ({"stop_when": "x" * 3000}, "stop_when: is over the limit"),
        ({"closed": True}, "needs 2 options.*leave out --closed"),
        ({"options": ["Redis", "SQLite", "Cookies", "Memory", "Files"]}, "at most 4 options"),
    ],
)
def test_bad_terms_are_refused_before_anything_is_spent(arbitrate, terms, said):
    model = Scripted()
    with pytest.raises(InputError, match=said):
        arbitrate(model, **terms)
    assert not model.requests


def test_the_hash_follows_every_term_and_neither_seed_nor_typed_order(arbitrate):
    def digest(**changes):
        arguments = {"options": ["SQLite", "Redis"]} | changes
        return arbitrate(selected("SQLite", "Redis"), **arguments).detail.contract.digest

    assert digest() == digest(options=["Redis", "SQLite"], seed=2, leaning="Redis")
    changes = [
        {},
        {"question": "Where should carts be kept?"},
        {"options": ["SQLite", "Redis", "Cookies"]},
        {"closed": True},
        {"rubric": {"fit": 31}},
        {"constraints": ["No new server"]},
        {"proof": "A passing test."},
        {"stop_when": "One is proved."},
    ]
    assert len({digest(**change) for change in changes}) == len(changes)


def test_a_brief_file_gives_the_terms(arbitrate, tmp_path):
    brief = tmp_path / "brief.toml"
    brief.write_text('[arbitrate]\nexperts = ["dba: indexes", "sre: uptime"]\nproof = "A test."\n')
    result = arbitrate(Scripted(), brief=brief)
    assert [expert.name for expert in result.detail.experts] == ["dba", "sre"]
    assert result.detail.contract.proof == "A test."


def test_resume_pays_for_no_seat_twice_and_ignores_new_settings(arbitrate, repo):
    whole = arbitrate(contested())
    failed = arbitrate(contested(seats={"lead-[12]": BROKEN}))
    (repo / "moot.toml").write_text('[arbitrate]\nproof = "Anything."\n[rubric]\nfit = 1\n')
    model = contested()
    resumed = moot.resume(failed.run, model=model)
    assert sorted(request.seat for request in model.requests) == ["lead-1", "lead-2"]
    assert resumed.detail == whole.detail


def test_a_run_whose_contract_was_edited_does_not_resume(arbitrate):
    failed = arbitrate(contested(seats={"lead-ledger": BROKEN}))
    edit(stored(failed, "run.json"), lambda run: run["draft"]["criteria"][0].update(weight=99))
    model = contested()
    assert moot.resume(failed.run, model=model).error.code == "contract-changed"
    assert not model.requests


def test_verify_recomputes_without_the_repository_and_sees_an_edit(arbitrate, repo):
    result = arbitrate(contested(), withhold=["operator:ops/"])
    repo.rename(repo.with_name("gone"))
    assert moot.verify(result.run) == result
    edit(stored(result, "result.json"), lambda r: r["detail"]["ledger"][0].update(dissent=[]))
    with pytest.raises(MootError, match=r"detail\.ledger"):
        moot.verify(result.run)


def test_with_too_few_slots_experts_go_in_waves_and_the_report_says_so(arbitrate):
    experts = ["maintainer", "operator", "tester"]
    at_once, in_waves = selected("SQLite"), selected("SQLite")
    assert "waves" not in arbitrate(at_once, experts=experts).account().reached_by
    result = arbitrate(in_waves, experts=experts, slots=2)
    assert result.detail.waves == (("maintainer", "operator"), ("tester",))
    assert "in 2 waves" in result.account().reached_by
    assert in_waves.sent("expert-tester") == at_once.sent("expert-tester")


def test_a_host_is_handed_one_wave_at_a_time(arbitrate):
    assert arbitrate("relay", slots=1).waiting == ("expert-maintainer",)
    assert arbitrate("relay").waiting == ("expert-maintainer", "expert-operator")


def test_what_an_expert_says_it_checked_is_compared_with_the_journal(make_repo, arbitrate):
    repo = make_repo(
        {"a.txt": "FIRST = 1\n", "b.py": "SECOND = 2\n", "c.txt": "THIRD = 3\n"}, "other"
    )
    said = proposes("SQLite", files_checked=["./a.txt:1-2", "b.py", "c.txt", "nowhere.py"])
    model = arbitration(
        [call("read", path="a.txt"), said], proposes("Redis"), ruling=rules("SQLite"), tools=True
    )
    result = arbitrate(model, repo=repo, files=["b.py"])
    assert [span.path for span in result.dossier] == ["b.py"]
    assert result.detail.submissions[0].unconfirmed == ("c.txt", "nowhere.py")
    searches = [call("grep", pattern="THIRD"), said]
    model = arbitration(searches, proposes("Redis"), ruling=rules("SQLite"), tools=True)
    result = arbitrate(model, repo=repo, files=["b.py"])
    assert result.detail.submissions[0].unconfirmed == ("a.txt", "nowhere.py")


def test_withheld_files_are_recorded_and_a_glob_that_matches_none_is_flagged(arbitrate):
    result = arbitrate(selected("SQLite"), withhold=["Operator:ops/", "operator:opps/"])
    assert result.detail.withheld == {"operator": ("ops/runbook.md",)}
    assert [w.message for w in result.warnings if w.code == "nothing-withheld"] == [
        "opps/ matches no file, so it kept nothing from operator."
    ]


def test_a_search_that_is_empty_only_because_its_match_was_withheld_fails(arbitrate):
    def absent(pattern):
        return claim(f"There is no {pattern}.", {"no_match_for": pattern, "within": ""})

    seen = claim("The runbook says so.", quote("ops/runbook.md", "A standby host"))
    operator = proposes("Redis", absent("standby"), absent("replica"), seen)
    result = arbitrate(arbitration(proposes("SQLite"), operator), withhold=["operator:ops/"])
    proved = [entry.best.text for entry in result.detail.ledger if entry.best.proved]
    assert proved == ["There is no replica."]
    assert moot.verify(result.run) == result


def test_a_file_that_changes_while_a_hosts_expert_sits_breaks_the_contract(arbitrate, repo):
    result, host = arbitrate("relay", slots=1), contested()

    async def fill():
        for request in await relay.waiting(result.run):
            if request.seat == "expert-operator":
                (repo / "store.py").write_text("SESSIONS = {}\n")
            await relay.answer(result.run, request.seat, (await host.complete(request)).text)

    for _ in range(8):
        asyncio.run(fill())
        result = moot.resume(result.run)
    assert result.winner == "SQLite"
    assert result.account().alerts == (
        "Against the contract, store.py changed while operator sat.",
    )


def test_a_bundle_of_a_run_with_a_clerk_and_no_options_verifies(arbitrate, tmp_path):
    result = arbitrate(contested(), clerk=True, withhold=["operator:ops/"])
    bundle = tmp_path / "run.moot.json"
    bundle.write_text(archive.export(result.run))
    assert (result.seats[0].seat, moot.verify(bundle).detail) == ("clerk", result.detail)
