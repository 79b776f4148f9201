"""What a report says must be true of the ballots, and said once."""

import pytest

import moot
from moot.brief import Notice
from moot.report.markdown import comment
from moot.report.terminal import plain
from moot.run import archive
from moot.testing import Scripted, prefers
from tests.support import consult, pick

SHARED = "Four workers each keep their own dictionary, so a retry is charged twice."
REWORDED = "A retry that reaches another of the four workers is charged twice."
SLOW = "Every start has to warm its entries again from nothing."


def flaw(text, severity="FATAL"):
    return {"what_goes_wrong": text, "evidence": [pick.WORKERS], "severity": severity}


def examiner(*flaws, on="Memory", **fields):
    return prefers("Table", evidence=[pick.WORKERS], flaws={on: list(flaws)}, **fields)


def quick(repo, first, second=None, **given):
    model = Scripted({"examiner-1": first, "examiner-2": second or first})
    return pick.pick(repo, model, quick=True, **given)


def section(result, title):
    return next(s for s in result.account().sections if s.title == title)


def test_a_flaw_that_both_examiners_found_is_given_once(repo):
    result = quick(repo, examiner(flaw(SHARED)), examiner(flaw(REWORDED), flaw(SLOW, "MINOR")))
    assert [point.label for point in section(result, "Attacks on Memory").points] == [
        "stands: fatal, both examiners",
        "stands: minor, by examiner-2",
    ]
    moot.accept(result.run)
    record = next(repo.glob("**/*.md")).read_text()
    assert record.count("charged twice") == 1 and "both examiners" in record


def test_all_the_winners_flaws_are_shown_with_the_gravest_first(repo):
    first = examiner(flaw(SLOW, "MINOR"), flaw(SHARED, "MAJOR"), on="Table")
    result = quick(repo, first, examiner(flaw("Nothing ever deletes a row.", "MAJOR"), on="Table"))
    against = section(result, "Still against Table").points
    assert [point.label[:5] for point in against] == ["major", "major", "minor"]
    assert len(result.account().grounds["Table"].against) == 3


def test_a_quick_pick_gives_the_losers_best_point(repo):
    scores = {
        "Table": {"marks": {"*": 9}},
        "Memory": {"marks": {"*": 4}, "best_point": "It needs no migration."},
    }
    assert "[Memory] It needs no migration." in plain(quick(repo, examiner(scores=scores)))


def test_a_severity_on_which_judges_differ_is_a_range(repo):
    def judge(severity):
        return prefers("Table", rulings={"*": pick.UPHELD | {"severity": severity}})

    script = {"advocate-table": pick.attack("Memory", pick.WORKERS), "judge-2": judge("MINOR")}
    result = pick.pick(repo, Scripted(script | {"judge-*": judge("MAJOR")}))
    assert "[minor to major, 3 of 3]" in plain(result)


def test_a_full_picks_reason_is_followed_by_the_claim_that_decided_it(repo):
    table = {"path": "app/db.py", "start": 2, "end": 2, "quote": "postgres_table('charges')"}
    claims = [
        {"why_it_works": "It is shared.", "evidence": [pick.WORKERS]},
        {"why_it_works": "The table is there.", "evidence": [table]},
    ]
    plea = {"claims": claims} | pick.attack("Memory", pick.WORKERS)
    judge = prefers("Table", decided_by=["table.2"], rulings={"*": pick.UPHELD})
    result = pick.pick(repo, Scripted({"advocate-table": plea, "judge-*": judge}))
    _, claim, *_ = section(result, "Why").points
    assert (claim.text, claim.checks[0].path) == ("The table is there.", "app/db.py")
    assert '<a href="#table-2">table.2</a>' in archive.html(result.run).split("</header>")[0]


def test_the_order_checks_judge_is_among_the_marks(repo):
    script = {"judge-1": prefers("Memory"), "judge-*": prefers("Table")}
    result = pick.pick(repo, Scripted(script))
    assert result.detail.order_checks
    assert "judge-4" in section(result, "Marks").block.marks["Table"]["fit"]


def test_a_close_call_has_a_short_headline_and_the_tipping_fact_below(repo):
    footing = {"rests_on": "trade-off", "turns_on": "Whether a second server is planned."}
    lines = plain(quick(repo, examiner(footing=footing))).split("\n")
    assert lines[:2] == [
        "Close call: Table is slightly ahead.",
        "What would tip it: Whether a second server is planned.",
    ]


def test_a_reviewer_reads_of_the_asker_and_a_seats_words_stay(repo):
    reason = "You leaned on one worker, and your leaning tower falls."
    result = quick(repo, examiner(deciding_reason=reason), leaning="Memory")
    assert "You leaned to Memory." in plain(result)
    for report in (archive.html(result.run), comment(result)):
        assert "The asker leaned to Memory." in report and reason in report


def test_the_spanish_page_does_not_address_the_reviewer_as_the_asker(repo):
    found = [consult.finding(area, "Es compartida.", "Tabla") for area in ("coste", "uso", "red")]
    model = consult.consult({"*": consult.proposes("Tabla", *found)})
    given = {"options": ["Tabla", "Memoria"], "leaning": "Memoria", "clerk": False}
    result = moot.consult("¿Dónde guardamos las claves?", repo=repo, model=model, **given)
    assert "Te inclinabas por Memoria." in plain(result)
    assert "Quien preguntó se inclinaba por Memoria." in archive.html(result.run)


def test_seats_are_not_called_blind_after_a_leak(decide, protocol):
    result = decide(protocol)
    leaked = result.model_copy(update={"warnings": (Notice(code="not-blind", message=""),)})
    assert "blind" not in leaked.account().reached_by
    assert protocol == "debate" or "blind" in result.account().reached_by


@pytest.mark.parametrize("leaning", [None, "Memory"])
def test_an_earlier_run_keeps_the_outcome_that_it_had(repo, leaning):
    both = {"Table": [flaw(SLOW)], "Memory": [flaw(SHARED)]}
    least_bad = prefers("Table", evidence=[pick.WORKERS], flaws=both)
    first = quick(repo, least_bad, leaning=leaning)
    [earlier] = section(quick(repo, examiner()), "Earlier runs on these options").points
    assert earlier.text == f"pick {first.run} of {first.created[:10]}: Table is the least bad, 2–0."


@pytest.mark.sandbox
def test_a_script_with_three_figures_is_named_once_by_its_question(repo):
    command = "grep work deploy/*.py\necho db: $(wc -l < app/db.py)\necho app: $(ls app | wc -l)"
    script = {"question": "How large is it?", "command": command}
    evidence = [script | {"shows": shows} for shows in ("workers = 4", "db: 2", "app: 2")]
    report = plain(quick(repo, prefers("Table", evidence=evidence), experiments=True))
    assert "experiment verified: How large is it?\n" in report and "grep" not in report
    assert report.count("workers = 4; db: 2; app: 2") == 1
