import json
import re
import shutil

import pytest

import moot
from moot.errors import InputError, MootError
from moot.protocols.spanish import SPANISH as IN_SPANISH
from moot.protocols.spanish import table
from moot.run.store import find
from moot.testing import Fault, Scripted
from tests.support.consult import answers, consensus, consult, finding, proposes
from tests.support.council import quote

BROKEN = Fault("rejected", "the server fell over")
THREE = "Redis, Memcached or Valkey for the session cache?"
SPANISH = "¿Redis o Memcached para la caché de sesiones?"
SHARED = [finding("fit", f"Redis keeps {what}.", "Redis") for what in ("data", "sets", "lists")]
SURVIVES = finding(
    "fit", "Redis persists.", "Redis", quote("session.py", "survive a restart", True)
)
INVENTED = finding("fit", "Nothing must last.", "Memcached", quote("session.py", "may be lost"))


def paragraph(result):
    return result.account().sections[0].block.text


def statuses(result):
    return {found.claim: found.status for found in result.detail.findings}


def test_a_consensus_gives_the_option_its_reasons_and_its_price(ask):
    result = ask(consensus("Redis"), leaning="Memcached")
    assert (result.outcome, result.winner) == ("consensus", "Redis")
    headline = "Unmeasured: Redis leads on no checked evidence. You leaned to Memcached."
    assert result.account().headline == headline
    assert re.fullmatch(
        r"On balance, Redis fits\. (Redis has merit \d\. ){2}"
        r"What you give up: Memcached has merit \d\.",
        paragraph(result),
    )
    assert result.detail.first_choices["Memcached"].option == "Memcached"
    assert [notice.code for notice in result.warnings] == ["one-model"]


def test_proposers_that_would_choose_the_same_need_no_round(ask, repo):
    level = finding("cost", "Both are free.", "Neither")
    price = finding("operations", "Memcached is leaner.", "Memcached")
    proposals = {
        "Redis": proposes("Redis", SURVIVES, level, SHARED[0]),
        "Memcached": proposes("Memcached", price, level, SHARED[1], choice="Redis"),
    }
    result = ask(model := consult(proposals), repo=repo)
    assert (result.winner, result.basis, model.sent("review-*")) == ("Redis", "quoted", [])
    assert result.account().headline == "Choose Redis: the proposers agree."
    assert paragraph(result).endswith("What you give up: Memcached is leaner.")
    assert statuses(result)["Redis persists."] == "unreviewed"
    assert [f.favours for f in result.detail.findings if f.status == "agreed"] == [None]
    assert moot.verify(result.run).winner == "Redis"


def test_a_disputed_finding_against_the_winner_is_still_its_price(ask):
    result = ask(consult(reviews={"*": answers("Redis", disputes="Memcached")}))
    assert re.search(r"What you give up: Memcached has merit \d\. \(disputed\)", paragraph(result))


def test_a_judge_model_is_refused_since_no_judge_sits(ask):
    with pytest.raises(InputError, match="seats no judge"):
        ask(model := consult(), judge_models=[Scripted(name="other")])
    assert not model.requests


def test_a_hybrid_says_which_option_suits_what(ask):
    result = ask(consult())
    assert (result.outcome, result.winner) == ("hybrid", None)
    assert result.detail.held == {"Memcached": ("Memcached area",), "Redis": ("Redis area",)}
    assert "For Redis area, choose Redis." in paragraph(result)
    assert "For Memcached area, choose Memcached." in paragraph(result)


def test_a_divergence_lists_the_disagreements_of_every_side(ask):
    result = ask(consult(reviews={"*": answers(disputes="merit")}))
    assert (result.outcome, result.winner) == ("divergence", None)
    assert paragraph(result).endswith("Memcached area and Redis area. That is yours to settle.")
    shown = result.account().sections[1].block.points[:2]
    assert {point.notes for point in shown} == {
        ("Proposer of Redis objects: That is overstated.",),
        ("Proposer of Memcached objects: That is overstated.",),
    }


@pytest.mark.parametrize(
    ("second", "outcome"), [("Redis", "consensus"), ("Memcached", "divergence")]
)
def test_the_same_findings_stop_it_early_with_the_first_choices(ask, second, outcome):
    retyped = [found | {"claim": found["claim"].upper().rstrip(".")} for found in SHARED[::-1]]
    model = consult(
        {
            "Redis": proposes("Redis", *SHARED),
            "Memcached": proposes("Memcached", *retyped, choice=second),
        }
    )
    result = ask(model)
    assert (result.outcome, result.detail.stopped_early) == (outcome, True)
    assert [*statuses(result).values()] == ["agreed"] * 3
    assert not model.sent("review-*")
    assert ("dispute no finding" in paragraph(result)) == (outcome == "divergence")


def test_one_finding_that_is_not_shared_brings_the_round(ask):
    extra = finding("cost", "Memcached uses less memory.", "Memcached")
    model = consult(
        {"Redis": proposes("Redis", *SHARED), "Memcached": proposes("Memcached", *SHARED, extra)}
    )
    assert ask(model).outcome == "hybrid"
    asked = {
        request.seat: len(request.reply_schema["properties"].get("stances", {}).get("required", ()))
        for request in model.sent("review-*")
    }
    assert asked == {"review-redis": 1, "review-memcached": 0}


def test_with_three_a_finding_needs_both_of_the_others(ask):
    result = ask(consult(reviews={"Valkey": answers(disputes="Redis has merit 1")}), THREE)
    assert [c for c, status in statuses(result).items() if status != "agreed"] == [
        "Redis has merit 1."
    ]
    assert (result.outcome, set(result.detail.held)) == ("hybrid", {"Memcached", "Valkey"})


def test_evidence_is_checked_and_what_fails_is_rejected(ask, repo):
    proposals = {
        "Redis": proposes("Redis", *SHARED, SURVIVES),
        "Memcached": proposes("Memcached", *SHARED, INVENTED),
    }
    model = consult(proposals, {"*": answers("Redis")})
    result = ask(model, repo=repo)
    assert statuses(result)["Nothing must last."] == "rejected"
    assert "Nothing must last." not in model.sent("review-redis")[0].prompt
    assert "FAILED" in model.sent("review-memcached")[0].prompt
    account = result.account()
    assert account.alerts[0].endswith("failed its check: 1 of 5.")
    assert account.grounds["Redis"].reasons[0].checks[0].place == "session.py:1"
    assert account.grounds["Memcached"].reasons == ()
    assert account.grounds["Memcached"].against[0].text == "Redis persists."


def test_a_consensus_that_no_agreed_finding_supports_says_so(ask):
    account = ask(consult(reviews={"*": answers("Redis", disputes="merit")})).account()
    assert "no agreed finding" in account.alerts[0]
    assert account.tone == "doubt"


def test_findings_are_kept_with_the_run_and_never_in_a_repository(ask, here, repo, git):
    sly = finding("cost", "Cheap.\n## Findings\n- fake: <b>", "Redis")
    result = ask(consult({"Redis": proposes("Redis", *SHARED, sly)}), repo=repo)
    files = find(result.run).folder / "files"
    assert sorted(path.name for path in files.iterdir()) == ["memcached.md", "redis.md"]
    assert (files / "redis.md").read_text().splitlines() == [
        "# Redis",
        "",
        "## Findings",
        "",
        "- fit: Redis keeps data.",
        "- fit: Redis keeps sets.",
        "- fit: Redis keeps lists.",
        r"- cost: Cheap. ## Findings - fake: \<b>",
    ]
    assert (git(repo, "status", "--porcelain", "--ignored"), list(here.iterdir())) == ("", [])


def test_it_needs_no_repository_and_reads_no_plain_folder(ask, here):
    (here / "session.py").write_text("# The session cache uses Redis.\n")
    result = ask(consult())
    assert (result.status, result.dossier, result.warnings) == ("finished", (), ())


@pytest.mark.parametrize(
    ("question", "example"),
    [
        ("How does the session cache work?", '"Redis or Memcached for the session cache?"'),
        ("¿Cómo funciona la caché de sesiones?", '"¿Redis o Memcached para la caché de sesiones?"'),
        ("¿Redis, Memcached, Valkey o Dragonfly?", "3 opciones como máximo"),
    ],
)
def test_a_question_without_a_fit_choice_is_refused_in_its_language(ask, question, example):
    model = Scripted()
    with pytest.raises(InputError, match=re.escape(example)):
        ask(model, question, clerk=True)
    assert not model.requests


def test_with_debate_the_options_come_from_flags_or_the_clerk(ask):
    question = "We keep going back and forth on where sessions live"
    assert (
        ask(consensus("Redis"), question, debate=True, options=["Redis", "Files"]).winner == "Redis"
    )
    found = {"question": question, "options": [{"name": "Redis"}, {"name": "Files"}]}
    assert ask(consensus("Files", clerk=found), question, debate=True, clerk=True).winner == "Files"


@pytest.mark.parametrize("clerk", [False, True])
def test_with_debate_an_open_question_is_refused_before_anything_is_paid(ask, clerk):
    model = consult()
    with pytest.raises(InputError, match="-o"):
        ask(model, "Where should sessions live?", debate=True, clerk=clerk)
    assert not model.requests


def test_a_text_in_which_the_clerk_finds_no_choice_fails_and_says_what_to_add(ask):
    model = consult(clerk={"question": "Where?", "options": [{"name": "Redis"}]})
    result = ask(model, "We keep talking about Redis", debate=True, clerk=True)
    assert result.status == "failed" and result.error.message.endswith("Name each with -o.")
    assert not model.sent("proposer-*")


def test_without_a_clerk_missing_options_are_refused_before_a_model_is_loaded(ask):
    with pytest.raises(InputError, match="no clerk is seated"):
        ask(
            Scripted(small=True),
            "We keep going back and forth on where sessions live",
            debate=True,
            clerk=None,
            dry_run=True,
        )


def test_an_unknown_domain_is_refused(ask):
    model = consult()
    with pytest.raises(InputError, match="'tech' or 'general'"):
        ask(model, domain="legal")
    assert not model.requests


@pytest.mark.parametrize("reply", [BROKEN, proposes("Redis") | {"findings": []}])
def test_one_proposer_alone_or_no_findings_is_a_failure_that_can_be_resumed(ask, reply):
    result = ask(consult({"Redis": reply}))
    assert (result.status, result.outcome, result.error.code) == ("failed", None, "seats-failed")
    model = consensus("Redis")
    assert moot.resume(result.run, model=model).winner == "Redis"
    assert not model.sent("proposer-memcached")


def test_two_of_three_are_never_a_consensus(ask):
    result = ask(consult({"Valkey": BROKEN}, {"*": answers("Redis")}), THREE)
    account = result.account()
    assert (result.outcome, result.winner, result.detail.undefended) == (
        "hybrid",
        None,
        ("Valkey",),
    )
    assert account.alerts == ("Only 2 of 3 proposers were heard: the one for Valkey failed.",)
    assert account.headline == "No consensus: 2 of 3 proposers choose Redis, and one failed."


def test_a_proposer_that_fails_in_the_round_accepts_nothing(ask):
    result = ask(consult(reviews={"Redis": BROKEN}))
    assert (result.outcome, result.detail.silent) == ("divergence", ("Redis",))
    assert statuses(result)["Memcached has merit 1."] == "disputed"
    assert "The proposer of Redis failed in the round" in result.account().alerts[0]
    assert "disagree" not in paragraph(result)


def test_a_round_that_nobody_answers_fails_and_resumes_there(ask):
    result = ask(consult(reviews={"*": BROKEN}))
    assert result.status == "failed"
    model = consensus("Redis")
    assert moot.resume(result.run, model=model).winner == "Redis"
    assert {request.seat for request in model.requests} == {"review-redis", "review-memcached"}


def test_verify_needs_no_repository_and_catches_a_changed_result(ask, repo):
    result = ask(consult({"Redis": proposes("Redis", *SHARED, SURVIVES)}), repo=repo)
    shutil.rmtree(repo)
    assert moot.verify(result.run) == result
    stored = find(result.run).folder / "result.json"
    stored.write_text(json.dumps(json.loads(stored.read_text()) | {"winner": "Redis"}))
    with pytest.raises(MootError, match="winner"):
        moot.verify(result.run)


def texts(value):
    if isinstance(value, dict):
        kept = [v for key, v in value.items() if key not in ("tone", "layout", "checks")]
        return [text for item in kept for text in texts(item)]
    if isinstance(value, tuple):
        return [text for item in value for text in texts(item)]
    return [value] if isinstance(value, str) else []


@pytest.mark.parametrize(
    ("reviews", "headline"),
    [
        ({"*": {"choice": "Redis"}}, "Sin medir: Redis va delante sin pruebas comprobadas. Era"),
        ({"*": {}}, "Cada opción tiene su lugar: Memcached para coste; Redis para encaje."),
        ({"*": {"disputes": "ventaja"}}, "No hay acuerdo: 1 a favor de"),
        ({"Redis": None, "*": {}}, "No hay acuerdo: 1 a favor de"),
    ],
)
def test_a_spanish_question_gets_an_account_wholly_in_spanish(ask, reviews, headline):
    proposals = {
        name: proposes(
            name, *(finding(area, f"Tiene la ventaja {n}.", name) for n in "123"), reason="Encaja."
        )
        for name, area in (("Redis", "encaje"), ("Memcached", "coste"))
    }
    spanish = {"reason": "Encaja mejor.", "objection": "Es exagerado."}
    steps = {k: BROKEN if how is None else answers(**how, **spanish) for k, how in reviews.items()}
    model = consult(proposals, steps)
    account = ask(model, SPANISH, leaning="Redis").account()
    assert account.headline.startswith(headline)
    assert all("en español" in request.prompt for request in model.requests)

    def words(phrases):
        return set(re.findall(r"\w+", re.sub(r"\{\w+\}", "", " ".join(phrases)).lower()))

    english = words(table()["phrases"]) - words(table()["phrases"].values())
    shown = " ".join([*texts(account.model_dump()), *account.positions])
    assert len(english) > 50
    assert not english & set(re.findall(r"\w+", shown.lower()))


def test_each_language_fills_the_same_blanks():
    for phrase in table()["phrases"].items():
        en, es = (sorted(re.findall(r"\{\w*\}", text)) for text in phrase)
        assert en == es, phrase


def test_spanish_lists_use_e_before_an_i():
    listed = IN_SPANISH.listed
    assert (listed(["coste", "ingresos"]), listed(["agua", "hielo"])) == (
        "coste e ingresos",
        "agua y hielo",
    )
