import pytest

from moot.evidence.checks import Absence, Quote
from moot.protocols.spanish import SpanishEvidence
from moot.report.markdown import comment
from moot.report.terminal import plain
from tests.support.consult import answers, consensus, consult, finding, proposes

RESTART = {"path": "session.py", "quote": "The session cache must survive a restart."}


def test_a_point_that_both_proposers_made_is_said_once(ask, repo):
    first = finding("fit", "Redis keeps sessions on disk through a restart.", "Redis", RESTART)
    again = finding("fit", "After a restart, only Redis still has the sessions.", "Redis", RESTART)
    other = finding("operations", "Redis comes with replication and failover.", "Redis")
    costs = [finding("cost", f"Memcached {does}.", "Memcached") for does in ("is lean", "scales")]
    model = consult(
        {
            "Redis": proposes("Redis", first, other, costs[0]),
            "Memcached": proposes("Memcached", again, *costs),
        },
        {"*": answers("Redis", reason="Sessions must survive a restart.")},
    )
    account = ask(model, repo=repo).account()
    paragraph = account.sections[0].block.text
    assert paragraph.count("restart") == 1 and "replication" in paragraph
    assert [point.label for point in account.grounds["Redis"].reasons].count("fit") == 1


def test_the_whole_report_of_a_spanish_question_is_in_spanish(ask, repo):
    found = [finding(area, f"Redis gana en {area}.", "Redis", RESTART) for area in "abc"]
    model = consult({"Redis": proposes("Redis", *found)}, {"*": answers("Redis")})
    result = ask(model, "¿Redis o Memcached para la caché de sesiones?", repo=repo)
    for report in (plain(result, full=True), comment(result)):
        assert "cita verificada" in report and "4 puestos" in report and "Opciones" in report
        assert not any(word in report for word in ("verified", "seats", "To record", "all of it"))


@pytest.mark.parametrize(
    ("question", "domain"),
    [
        ("A wrapper or hooks, to measure each timeout?", "tech"),
        ("¿Un envoltorio o hooks para medir la latencia?", "tech"),
        ("Trains or buses for the team's transport?", "general"),
    ],
)
def test_common_stack_terms_call_for_backend_experts(ask, question, domain):
    assert ask(consensus(None), question).detail.domain == domain


def test_a_search_in_spanish_still_says_what_it_left_out():
    note = "2 files searched. Not searched: big.bin."
    check = SpanishEvidence(evidence=Absence(no_match_for="a{2}"), status="verified", note=note)
    assert check.place == "sin coincidencias de /a{2}/ en el repositorio, salvo big.bin"


def test_a_label_in_spanish_may_name_a_candidate_with_braces():
    quote, untrue = Quote(**RESTART), (("fix/{id}", "It lacks them."),)
    check = SpanishEvidence(evidence=quote, status="verified", untrue_of=untrue)
    assert check.label.startswith("cita verificada") and "fix/{id}" in check.label
