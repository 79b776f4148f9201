from moot.brief import STOCK_QUESTION, WHICH_CHANGE, Notice
from moot.redact.types import Cut
from moot.report import facts
from moot.report.markdown import comment
from moot.report.terminal import plain


def test_every_cut_is_listed_and_only_what_no_seat_could_read_is_a_warning(decide, repo):
    (repo / "long.py").write_text("".join(f"WORKERS_{n} = {n}\n" for n in range(20_000)))
    result = decide("pick", files=["long.py"])
    image = Cut(path="a.png", reason="left out: it is not text")
    result = result.model_copy(update={"cuts": (*result.cuts, image)})
    assert facts.caveats(result)[-1] == "Cut: a.png (left out: it is not text)."
    assert "no room" not in plain(result) + comment(result).split("<details>")[0]
    assert all("no room" in report for report in (plain(result, full=True), comment(result)))
    small = result.model_copy(update={"warnings": (Notice(code="small-model", message="Weak."),)})
    assert "long.py" in facts.caveats(small)[1]


def test_a_stock_question_is_shown_with_its_feature(decide):
    result = decide("council", feature="The clients drift apart")
    assert facts.question(result) == result.brief.question
    stock = result.brief.model_copy(update={"question": STOCK_QUESTION["en"]})
    asked = facts.question(result.model_copy(update={"brief": stock}))
    assert asked == "The clients drift apart. Which option should we choose?"
    merging = result.brief.model_copy(update={"question": WHICH_CHANGE})
    asked = facts.question(result.model_copy(update={"brief": merging}))
    assert asked == "The clients drift apart. Which of these changes should be merged?"
