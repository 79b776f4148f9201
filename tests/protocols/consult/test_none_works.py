"""A consultation names no choice where no option works."""

import pytest

import moot
from tests.support.consult import answers, consult, proposes

WHY = "Neither keeps a job across a restart."


def ask(model):
    return moot.consult("Redis or Memcached for jobs?", model=model, clerk=False, seed=1)


def finds_none(own):
    return proposes(own, choice="Redis", reason=WHY) | {"none_works": True}


@pytest.fixture(autouse=True)
def elsewhere(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_the_headline_says_that_none_works_and_the_answer_why():
    result = ask(consult({own: finds_none(own) for own in ("Redis", "Memcached")}))
    assert (result.outcome, result.winner) == ("none-works", None)
    assert result.account().headline == "None of the options works."
    assert WHY in result.account().sections[0].block.text
    assert moot.verify(result.run) == result


def test_one_proposer_that_finds_none_works_prevents_a_consensus_on_the_nearest_miss():
    footing = {"turns_on": "Whether jobs may be lost."}

    def holds_out(request):
        return answers("Redis")(request) | {"none_works": True, "footing": footing}

    proposals = {"Redis": proposes("Redis"), "Memcached": finds_none("Memcached")}
    result = ask(consult(proposals, {"Redis": answers("Redis"), "Memcached": holds_out}))
    assert (result.outcome, result.winner) == ("divergence", None)
    assert "1 for none of them" in result.account().headline
    assert result.turns_on == footing["turns_on"]
    assert result.account().rider == "What would tip it: Whether jobs may be lost."
